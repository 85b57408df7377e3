#include "api/options.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_COUNT = 1024, MAX_NUMBER = 1000000000 };

#define AT(field) offsetof(Options, field)

const OptionInfo option_table[] = {
    {"mtriple", "TRIPLE", OPTION_TEXT, AT(triple), "Override the input's target triple"},
    {"data-layout", "LAYOUT", OPTION_TEXT, AT(layout), "Override the input's data layout"},
    {"mcpu", "NAME", OPTION_TEXT, AT(processor), "Set the processor of functions that name none"},
    {"mattr", "+A,-B", OPTION_LIST, AT(features), "Add target features to every function"},
    {"force-vector-width", "N", OPTION_COUNT, AT(pipeline.passes.force_vector_width),
     "Vectorize loops with N lanes"},
    {"force-vector-interleave", "N", OPTION_COUNT, AT(pipeline.passes.force_vector_interleave),
     "Process N vectors in each iteration"},
    {"disable-loop-vectorization", nullptr, OPTION_SWITCH, AT(pipeline.passes.disable_loop_vectorization),
     "Vectorize only loops with a hint"},
    {"disable-slp-vectorization", nullptr, OPTION_SWITCH, AT(pipeline.passes.disable_slp_vectorization),
     "Leave straight-line code scalar"},
    {"disable-loop-unrolling", nullptr, OPTION_SWITCH, AT(pipeline.passes.disable_unrolling),
     "Unroll only loops with a hint"},
    {"disable-verify", nullptr, OPTION_SWITCH, AT(disable_verify),
     "Trust that the input and the result are valid"},
    {"verify-each", nullptr, OPTION_SWITCH, AT(pipeline.verify_each), "Verify the IR after every pass"},
    {"validate", nullptr, OPTION_SWITCH, AT(validate), "Test that the result does what the input does"},
    {"compare-inputs", "N", OPTION_NUMBER, AT(pipeline.compare.input_count),
     "Test each function on up to N inputs (default: 256)"},
    {"compare-seed", "N", OPTION_NUMBER, AT(pipeline.compare.seed), "Test on another series of inputs"},
    {"print-before", "PASS,...", OPTION_PASS_LIST, AT(pipeline.print_before),
     "Print the IR before these passes"},
    {"print-after", "PASS,...", OPTION_PASS_LIST, AT(pipeline.print_after),
     "Print the IR after these passes"},
    {"print-before-all", nullptr, OPTION_SWITCH, AT(pipeline.print_before_all),
     "Print the IR before every pass"},
    {"print-after-all", nullptr, OPTION_SWITCH, AT(pipeline.print_after_all),
     "Print the IR after every pass"},
    {"filter-print-funcs", "NAME,...", OPTION_LIST, AT(pipeline.printed_functions),
     "Print only these functions"},
    {"time-passes", nullptr, OPTION_SWITCH, AT(pipeline.time_passes), "Report the time spent in each pass"},
    {"opt-bisect-limit", "N[.M]", OPTION_LIMIT, AT(pipeline.bisect_limit),
     "List each run of a pass; stop after N (never for -1) and M more rewrites"},
};

const size_t option_count = COUNT_OF(option_table);

const OptionInfo *find_option(String name) {
  for (size_t i = 0; i < option_count; i++)
    if (string_is(name, option_table[i].name)) return &option_table[i];
  return nullptr;
}

void consider_options(Nearest *nearest) {
  for (size_t i = 0; i < option_count; i++) nearest_consider(nearest, option_table[i].name);
}

static bool parse_number(const char *text, int64_t least, int64_t most, int64_t *number) {
  char *end;
  errno = 0;
  *number = strtoll(text, &end, 10);
  return end != text && !*end && !errno && *number >= least && *number <= most;
}

static const char *check_passes(Arena *arena, String names) {
  while (names.length) {
    Nearest nearest = {.wanted = string_split(&names, ',')};
    if (find_pass(nearest.wanted)) continue;
    consider_passes(&nearest);
    return arena_format(arena, "the names of passes, and '%.*s' is none%s", STRING_ARGUMENTS(nearest.wanted),
                        nearest_suggestion(arena, &nearest, ""))
        .bytes;
  }
  return nullptr;
}

/* Returns null, or what the option takes instead of this value. */
static const char *store(Arena *arena, OptionKind kind, void *field, String value) {
  int64_t number;
  String *text = field;
  const char *wanted = kind == OPTION_PASS_LIST ? check_passes(arena, value) : nullptr;
  if (wanted) return wanted;
  switch (kind) {
  case OPTION_SWITCH: {
    bool on = string_is(value, "true") || string_is(value, "1");
    if (!on && !string_is(value, "false") && !string_is(value, "0")) return "true or false";
    *(bool *)field = on;
    return nullptr;
  }
  case OPTION_COUNT:
  case OPTION_NUMBER: {
    int most = kind == OPTION_COUNT ? MAX_COUNT : MAX_NUMBER;
    if (!parse_number(value.bytes, 0, most, &number))
      return arena_format(arena, "a number from 0 to %d", most).bytes;
    *(unsigned *)field = (unsigned)number;
    return nullptr;
  }
  case OPTION_LIMIT: {
    String runs = string_split(&value, '.');
    int64_t rewrites = 0;
    if (!parse_number(arena_format(arena, "%.*s", STRING_ARGUMENTS(runs)).bytes, -1, INT64_MAX, &number) ||
        (value.length && !parse_number(value.bytes, 0, INT64_MAX, &rewrites)))
      return "a number, two joined by a dot, or -1";
    *(BisectLimit *)field = (BisectLimit){number < 0 ? INT64_MAX : number, rewrites};
    return nullptr;
  }
  case OPTION_TEXT: *text = value; return nullptr;
  case OPTION_LIST:
  case OPTION_PASS_LIST:
    *text = text->length ? arena_format(arena, "%s,%s", text->bytes, value.bytes) : value;
    return nullptr;
  }
  UNREACHABLE();
}

const char *set_option(Arena *arena, Options *options, String setting) {
  String value = arena_format(arena, "%.*s", STRING_ARGUMENTS(setting)), name = string_split(&value, '=');
  const OptionInfo *option = find_option(name);
  if (!option) {
    Nearest nearest = {.wanted = name};
    consider_options(&nearest);
    return arena_format(arena, "unknown option '%.*s'%s", STRING_ARGUMENTS(name),
                        nearest_suggestion(arena, &nearest, ""))
        .bytes;
  }
  const char *wanted = "a value";
  if (name.length < setting.length)
    wanted = store(arena, option->kind, (char *)options + option->offset, value);
  else if (option->kind == OPTION_SWITCH)
    wanted = store(arena, option->kind, (char *)options + option->offset, STRING("true"));
  return wanted ? arena_format(arena, "the option '%s' takes %s", option->name, wanted).bytes : nullptr;
}
