/* Applies the options that describe the target: mtriple, data-layout, mcpu and mattr. */
#include "api/context.h"

/* The parts that can stand second in a triple whose vendor was left out, as in "aarch64-linux-gnu". */
static const char *const systems[] = {"linux",   "windows", "darwin", "macos", "ios",    "freebsd", "netbsd",
                                      "openbsd", "fuchsia", "wasi",   "cuda",  "amdhsa", "amdpal"};

/* Spells out an omitted vendor, as LLVM does. */
static Symbol normalized_triple(Module *module, String triple) {
  String rest = triple, architecture = string_split(&rest, '-');
  for (size_t i = 0; i < COUNT_OF(systems); i++)
    if (string_starts_with(rest, string_from(systems[i])))
      triple = arena_format(&module->arena, "%.*s-unknown-%.*s", STRING_ARGUMENTS(architecture),
                            STRING_ARGUMENTS(rest));
  return symbol_intern(module, triple);
}

const char *override_target(Module *module, const Options *options) {
  if (options->triple.length) module->triple = normalized_triple(module, options->triple);
  return options->layout.length ? module_set_layout(module, options->layout) : nullptr;
}

static AttributeSet with_string(Module *module, AttributeSet set, const char *key, String value) {
  Attribute attribute = {ATTRIBUTE_STRING, symbol_intern(module, string_from(key)),
                         symbol_intern(module, value)};
  return attributes_with(module, set, attribute);
}

/* The new features go last, where they win. One without a sign is turned on. */
static AttributeSet with_features(Module *module, AttributeSet set, String features) {
  Buffer all = {.heap = module->heap};
  buffer_add(&all, attributes_string(module, set, "target-features"));
  while (features.length) {
    String feature = string_split(&features, ',');
    if (!feature.length) continue;
    if (all.length) buffer_add_char(&all, ',');
    if (*feature.bytes != '+' && *feature.bytes != '-') buffer_add_char(&all, '+');
    buffer_add(&all, feature);
  }
  set = with_string(module, set, "target-features", buffer_contents(&all));
  buffer_free(&all);
  return set;
}

void add_target_attributes(Module *module, const Options *options) {
  if (!options->processor.length && !options->features.length) return;
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    GlobalRow *row = global_row(module, global);
    AttributeSet set = attribute_slot(module, row->attributes, SLOT_FUNCTION);
    if (options->processor.length && !attributes_find_string(module, set, "target-cpu"))
      set = with_string(module, set, "target-cpu", options->processor);
    if (options->features.length) set = with_features(module, set, options->features);
    row->attributes = attribute_list_with_slot(module, row->attributes, SLOT_FUNCTION, set);
  }
}
