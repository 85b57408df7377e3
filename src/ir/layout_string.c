/* Parses the data layout string (Language Reference, "Data Layout").
 *
 * Rules are appended after the defaults, and lookups take the last match. */
#include "ir/layout.h"

enum { MAX_FIELD = (1 << 24) - 1, MAX_ALIGNMENT_BITS = (1 << 16) - 1 };

static const char DEFAULTS[] =
    "i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64-p:64:64";

/* One specification, such as "p270:32:32", consumed field by field. */
typedef struct Specification {
  String rest;
  const char *error; /* The first. */
} Specification;

static void require(Specification *spec, bool condition, const char *error) {
  if (!condition && !spec->error) spec->error = error;
}

static uint32_t read_number(Specification *spec) {
  bool ends_in_colon = spec->rest.length && spec->rest.bytes[spec->rest.length - 1] == ':';
  String digits = string_split(&spec->rest, ':');
  require(spec, digits.length && !ends_in_colon, "a number is missing");
  uint32_t number = 0;
  for (size_t i = 0; i < digits.length && !spec->error; i++) {
    require(spec, digits.bytes[i] >= '0' && digits.bytes[i] <= '9', "a field is not a number");
    number = number * 10 + (uint32_t)(digits.bytes[i] - '0');
    require(spec, number <= MAX_FIELD, "a number does not fit in 24 bits");
  }
  return number;
}

static uint32_t read_width(Specification *spec) {
  uint32_t width = read_number(spec);
  require(spec, width, "a size is zero");
  return width;
}

static bool accept(Specification *spec, char character) {
  if (!spec->rest.length || spec->rest.bytes[0] != character) return false;
  spec->rest = string_skip(spec->rest, 1);
  return true;
}

static uint8_t read_alignment(Specification *spec, bool may_be_zero) {
  uint32_t bits = read_number(spec);
  if (!bits && may_be_zero) return 0;
  bool is_valid = bits >= 8 && bits <= MAX_ALIGNMENT_BITS && is_power_of_two(bits);
  require(spec, is_valid, "an alignment is not a power of two times 8 bits");
  return is_valid ? (uint8_t)floor_log2(bits / 8) : 0;
}

static uint8_t read_preferred_alignment(Specification *spec, uint8_t required) {
  uint8_t preferred = spec->rest.length ? read_alignment(spec, false) : required;
  require(spec, preferred >= required, "a preferred alignment is less than the required one");
  return preferred;
}

static void read_alignment_rule(Arena *arena, DataLayout *layout, Specification *spec, char kind) {
  AlignmentRule rule = {.kind = kind, .width = read_width(spec)};
  rule.align_log2 = read_alignment(spec, false);
  rule.preferred_align_log2 = read_preferred_alignment(spec, rule.align_log2);
  require(spec, kind != 'i' || rule.width != 8 || !rule.align_log2, "i8 must be aligned to 8 bits");
  array_push(arena, &layout->alignments, rule);
}

static void read_pointer_rule(Arena *arena, DataLayout *layout, Specification *spec) {
  PointerRule rule = {};
  while (accept(spec, 'u') || accept(spec, 'e')) rule.is_non_integral = true;
  /* An address space may be given a name, in parentheses, which only the text format cares about. */
  String space = string_split(&spec->rest, ':');
  Specification number = {string_split(&space, '('), nullptr};
  if (number.rest.length) rule.address_space = read_number(&number);
  require(spec, !number.error, number.error);
  rule.width = read_width(spec);
  rule.align_log2 = read_alignment(spec, false);
  rule.preferred_align_log2 = read_preferred_alignment(spec, rule.align_log2);
  rule.index_width = spec->rest.length ? read_width(spec) : rule.width;
  require(spec, rule.index_width <= rule.width, "an index is wider than its pointer");
  require(spec, rule.width <= MAX_INTEGER_WIDTH, "a pointer is wider than any integer");
  array_push(arena, &layout->pointers, rule);
}

static void read_native_widths(Arena *arena, DataLayout *layout, Specification *spec) {
  do array_push(arena, &layout->native_widths, read_width(spec));
  while (spec->rest.length);
}

static void read_non_integral_spaces(Arena *arena, IndexArray *spaces, Specification *spec) {
  require(spec, accept(spec, ':'), "`ni` lists no address space");
  do {
    array_push(arena, spaces, read_number(spec));
    require(spec, array_last(spaces), "address space 0 cannot be non-integral");
  } while (spec->rest.length);
}

static void read_specification(Arena *arena, DataLayout *layout, IndexArray *non_integral,
                               Specification *spec) {
  char kind = spec->rest.bytes[0];
  spec->rest = string_skip(spec->rest, 1);
  switch (kind) {
  case 'e':
  case 'E': layout->is_big_endian = kind == 'E'; break;
  case 'i':
  case 'f':
  case 'v': read_alignment_rule(arena, layout, spec, kind); break;
  case 'p': read_pointer_rule(arena, layout, spec); break;
  case 'a':
    accept(spec, '0');
    require(spec, accept(spec, ':'), "the aggregate rule has a size");
    layout->aggregate_align_log2 = read_alignment(spec, true);
    layout->aggregate_preferred_align_log2 = read_preferred_alignment(spec, layout->aggregate_align_log2);
    break;
  case 'n':
    if (accept(spec, 'i')) read_non_integral_spaces(arena, non_integral, spec);
    else read_native_widths(arena, layout, spec);
    break;
  case 'S': layout->stack_alignment = 1U << read_alignment(spec, false); break;
  case 'A': layout->alloca_address_space = read_number(spec); break;
  case 'P': layout->program_address_space = read_number(spec); break;
  case 'G': layout->globals_address_space = read_number(spec); break;
  case 'F':
    require(spec, accept(spec, 'i') || accept(spec, 'n'), "a function pointer alignment is of unknown kind");
    read_alignment(spec, false);
    break;
  case 'm':
    require(spec, accept(spec, ':') && spec->rest.length == 1 && strchr("elmoxwa", spec->rest.bytes[0]),
            "the mangling mode is unknown");
    return;
  case 's': return; /* Obsolete, and ignored. */
  default: require(spec, false, "a specification is of unknown kind");
  }
  require(spec, !spec->rest.length, "a specification has too many fields");
}

static const char *read_specifications(Arena *arena, DataLayout *layout, String text) {
  IndexArray non_integral = {};
  if (text.length && text.bytes[text.length - 1] == '-') return "a specification is empty";
  while (text.length) {
    Specification spec = {string_split(&text, '-'), nullptr};
    if (!spec.rest.length) return "a specification is empty";
    read_specification(arena, layout, &non_integral, &spec);
    if (spec.error) return spec.error;
  }
  for (uint32_t i = 0; i < non_integral.count; i++) {
    PointerRule rule = *address_space_rule(layout, non_integral.items[i]);
    rule.address_space = non_integral.items[i];
    rule.is_non_integral = true;
    array_push(arena, &layout->pointers, rule);
  }
  return nullptr;
}

const char *module_set_layout(Module *module, String text) {
  DataLayout *layout = arena_new(&module->arena, DataLayout, 1);
  read_specifications(&module->arena, layout, string_from(DEFAULTS));
  const char *error = read_specifications(&module->arena, layout, text);
  if (error) return error;
  module->layout = layout;
  module->layout_text = symbol_intern(module, text);
  return nullptr;
}
