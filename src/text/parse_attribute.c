/* Attributes, their groups, and calling conventions.
 *
 * Groups are defined after their uses, so each use is noted, and the group is added to its owner at the end.
 * The spellings that `memory` and `captures` replaced are read as those. */
#include "text/parser.h"

#include "number/float.h"
#include "upgrade/upgrade.h"

/* ---- Payloads ---- */

/* `argmem:`, which is one token unless a space precedes the colon. Returns the bits that it covers, if any.
 */
static MemoryEffects parse_memory_locations(Parser *parser) {
  const Token *token = token_of(parser);
  bool has_colon = token->kind == TOKEN_LABEL && !token->is_numbered;
  if (!has_colon && token->kind != TOKEN_WORD) return 0;
  uint32_t location;
  MemoryEffects bits =
      MEMORY_ONLY(MEMORY_TARGET_0, ACCESS_READ_WRITE) | MEMORY_ONLY(MEMORY_TARGET_1, ACCESS_READ_WRITE);
  if (keyword_find(KEYWORDS_MEMORY_LOCATION, token->text, &location))
    bits = MEMORY_ONLY(location, ACCESS_READ_WRITE);
  else if (!string_is(token->text, "target_mem")) return 0;
  advance(parser);
  if (!has_colon) expect(parser, ':');
  return bits;
}

static uint64_t parse_memory(Parser *parser) {
  MemoryEffects effects = 0;
  bool has_location = false;
  do {
    MemoryEffects locations = parse_memory_locations(parser);
    if (!locations && has_location)
      fail_expecting(parser, "a location, since the default access must come first");
    has_location = locations;
    Access access =
        expect_listed(parser, KEYWORDS_ACCESS, "a location, 'none', 'read', 'write' or 'readwrite'");
    if (!locations) locations = MEMORY_ANYTHING;
    effects = (effects & ~locations) | (MEMORY_READS_ALL * access & locations);
  } while (accept(parser, ','));
  return effects;
}

static uint32_t parse_capture_set(Parser *parser) {
  uint32_t set = 0, part;
  do {
    const char *position = here(parser);
    if (set && at_text(parser, TOKEN_LABEL, "ret")) break;
    part = expect_listed(parser, KEYWORDS_CAPTURES, "what is captured, such as 'address' or 'none'");
    if (set && !part) fail_at(parser, position, "'none' must stand alone");
    set |= part;
  } while (accept(parser, ',') && part);
  return set;
}

static uint64_t parse_captures(Parser *parser) {
  uint32_t other = at_text(parser, TOKEN_LABEL, "ret") ? 0 : parse_capture_set(parser), returned = other;
  if (at_text(parser, TOKEN_LABEL, "ret") && accept(parser, TOKEN_LABEL))
    returned = parse_capture_set(parser);
  return other << CAPTURES_OTHER_SHIFT | returned;
}

/* `output|input`, or one mode for both. */
static uint32_t parse_denormal_pair(Parser *parser) {
  uint32_t output = expect_listed(parser, KEYWORDS_DENORMAL_MODE, "a denormal mode");
  uint32_t input =
      accept(parser, '|') ? expect_listed(parser, KEYWORDS_DENORMAL_MODE, "a denormal mode") : output;
  return output | input << DENORMAL_MODE_BITS;
}

static uint64_t parse_denormal_modes(Parser *parser) {
  bool has_usual = !at_text(parser, TOKEN_LABEL, "float");
  uint32_t usual = has_usual ? parse_denormal_pair(parser) : 0, of_float = usual;
  if (!has_usual || accept(parser, ',')) {
    if (!at_text(parser, TOKEN_LABEL, "float")) fail_expecting_word(parser, "float:");
    advance(parser);
    of_float = parse_denormal_pair(parser);
  }
  return usual | of_float << DENORMAL_FLOAT_SHIFT;
}

static uint64_t parse_float_classes(Parser *parser) {
  if (at(parser, TOKEN_INTEGER)) return parse_unsigned(parser, FLOAT_CLASS_ALL);
  uint32_t classes = 0;
  do classes |= expect_listed(parser, KEYWORDS_FLOAT_CLASS, "a class of floats");
  while (!at(parser, ')'));
  return classes;
}

static uint64_t parse_allocation_kind(Parser *parser) {
  const char *position = here(parser);
  uint32_t kinds = 0, kind;
  for (String rest = symbol_text(parser->module, parse_string(parser)); rest.length; kinds |= kind) {
    String word = string_split(&rest, ',');
    if (!keyword_find(KEYWORDS_ALLOCATION_KIND, word, &kind))
      fail_at(parser, position, "'%.*s' is no kind of allocation", STRING_ARGUMENTS(word));
  }
  return kinds;
}

static uint64_t parse_pair(Parser *parser, AttributeKind kind) {
  uint32_t first = parse_uint32(parser), second = kind == ATTRIBUTE_ALLOCSIZE ? UINT32_MAX : first;
  if (accept(parser, ',')) second = parse_uint32(parser);
  if (kind == ATTRIBUTE_ALLOCSIZE && first == second)
    fail(parser, "'allocsize' needs two different parameters");
  return map_key_pair(first, second);
}

static uint64_t parse_range(Parser *parser) {
  Module *module = parser->module;
  const char *position = here(parser);
  Type type = parse_type(parser);
  if (!type_is_integer(module, type)) fail_at(parser, position, "a range needs an integer type");
  Constant bounds[2];
  for (uint32_t i = 0; i < 2; i++) {
    if (i) expect(parser, ',');
    if (!at(parser, TOKEN_INTEGER)) fail_expecting(parser, "an integer");
    const Token *token = token_of(parser);
    uint32_t width = type_width(module, type);
    uint64_t largest = token->is_negative ? low_bits(width - 1) + (width <= 64) : low_bits(width);
    if (!token->is_wide && token->number > largest) fail(parser, "this bound does not fit the type");
    bounds[i] = parse_constant(parser, type);
  }
  if (bounds[0] == bounds[1] && !constant_is_zero(module, bounds[0]))
    fail_at(parser, position, "the bounds of a range must differ, or both be 0");
  return constant_aggregate(module, type_array(module, type, 2), bounds);
}

static uint64_t parse_range_list(Parser *parser) {
  Module *module = parser->module;
  uint32_t base = parser->stack.count;
  int64_t previous = 0;
  do {
    expect(parser, '(');
    for (const char *mark = ",)"; *mark; mark++) {
      const char *position = here(parser);
      int64_t bound = parse_signed(parser);
      if (parser->stack.count > base && bound <= previous)
        fail_at(parser, position, "the ranges must be in order, apart and not empty");
      stack_push(parser, constant_signed(module, TYPE_I64, previous = bound));
      expect(parser, *mark);
    }
  } while (accept(parser, ','));
  Type type = type_array(module, TYPE_I64, parser->stack.count - base);
  return constant_aggregate(module, type, (const Constant *)stack_pop_to(parser, base));
}

/* Those for which 0 would mean that the attribute is absent. */
static uint64_t parse_positive_payload(Parser *parser, AttributeKind kind) {
  const char *position = here(parser);
  uint64_t value = kind == ATTRIBUTE_NOFPCLASS   ? parse_float_classes(parser)
                   : kind == ATTRIBUTE_ALLOCKIND ? parse_allocation_kind(parser)
                                                 : parse_unsigned(parser, UINT64_MAX);
  if (!value) fail_at(parser, position, "'%s' cannot be zero or empty", attribute_table[kind].keyword);
  return value;
}

/* What stands between the parentheses. */
static uint64_t parse_payload(Parser *parser, AttributeKind kind) {
  switch (kind) {
  case ATTRIBUTE_ALIGN:
  case ATTRIBUTE_ALIGNSTACK: return parse_alignment(parser);
  case ATTRIBUTE_ALLOCSIZE:
  case ATTRIBUTE_VSCALE_RANGE: return parse_pair(parser, kind);
  case ATTRIBUTE_CAPTURES: return parse_captures(parser);
  case ATTRIBUTE_DENORMAL_FPENV: return parse_denormal_modes(parser);
  case ATTRIBUTE_MEMORY: return parse_memory(parser);
  case ATTRIBUTE_UWTABLE: return expect_listed(parser, KEYWORDS_UNWIND_TABLE, "'sync' or 'async'");
  case ATTRIBUTE_RANGE: return parse_range(parser);
  case ATTRIBUTE_INITIALIZES: return parse_range_list(parser);
  default:
    return attribute_table[kind].form == ATTRIBUTE_FORM_TYPE ? parse_type(parser)
                                                             : parse_positive_payload(parser, kind);
  }
}

static Attribute parse_keyword_attribute(Parser *parser, AttributeKind kind) {
  advance(parser);
  if (kind == ATTRIBUTE_DEAD_ON_RETURN && at(parser, '(')) kind = ATTRIBUTE_DEAD_ON_RETURN_BYTES;
  Attribute attribute = {.kind = kind};
  if (attribute_table[kind].form == ATTRIBUTE_FORM_FLAG) return attribute;
  if (kind == ATTRIBUTE_UWTABLE && !at(parser, '(')) {
    attribute.value = UNWIND_TABLE_ASYNC;
  } else if ((kind == ATTRIBUTE_ALIGN || kind == ATTRIBUTE_ALIGNSTACK) && !at(parser, '(')) {
    accept(parser, '=');
    attribute.value = parse_alignment(parser);
  } else {
    expect(parser, '(');
    attribute.value = parse_payload(parser, kind);
    expect(parser, ')');
  }
  return attribute;
}

/* ---- Lists ---- */

static void add_attribute(Parser *parser, Attribute attribute) {
  array_push(&parser->arena, &parser->attributes, attribute);
}

static bool accept_attribute(Parser *parser, unsigned places) {
  const Token *token = token_of(parser);
  if (token->meaning.attribute) {
    AttributeKind kind = token->meaning.attribute - 1;
    /* The alignment of a function is written among its attributes. */
    if (!(attribute_table[kind].places & places) && kind != ATTRIBUTE_ALIGN)
      fail(parser, "'%s' does not apply to a %s", attribute_table[kind].keyword,
           places == PLACE_FUNCTION ? "function"
           : places == PLACE_RESULT ? "result"
                                    : "parameter");
    add_attribute(parser, parse_keyword_attribute(parser, kind));
  } else if (token->kind == TOKEN_STRING) {
    Symbol key = parse_string(parser);
    add_attribute(parser,
                  (Attribute){ATTRIBUTE_STRING, key, accept(parser, '=') ? parse_string(parser) : NO_SYMBOL});
  } else if (places == PLACE_PARAMETER && accept_word(parser, "nocapture")) {
    add_attribute(parser, (Attribute){.kind = ATTRIBUTE_CAPTURES});
  } else {
    return false;
  }
  return true;
}

static AttributeSet set_with(Parser *parser, AttributeSet set, Attribute attribute) {
  enum { KIND_BITS = 8 };
  if (attribute.key || attribute.value >> (64 - KIND_BITS))
    return attributes_with(parser->module, set, attribute);
  Memo *memo = memo_for(parser->attribute_memos, set, attribute.value << KIND_BITS | attribute.kind);
  if (!memo->result) memo->result = attributes_with(parser->module, set, attribute);
  return (AttributeSet)memo->result;
}

static AttributeSet collected_attributes(Parser *parser) {
  enum { LONGEST_MEMOIZED = 6 };
  uint32_t count = parser->attributes.count;
  parser->attributes.count = 0;
  if (count > LONGEST_MEMOIZED) return attribute_set(parser->module, parser->attributes.items, count);
  AttributeSet set = NO_ATTRIBUTES;
  for (uint32_t i = 0; i < count; i++) set = set_with(parser, set, parser->attributes.items[i]);
  return set;
}

AttributeSet parse_attributes(Parser *parser, unsigned place) {
  if (!at(parser, TOKEN_WORD) && !at(parser, TOKEN_STRING)) return NO_ATTRIBUTES;
  while (accept_attribute(parser, place)) continue;
  return collected_attributes(parser);
}

static bool accept_old_memory_attribute(Parser *parser, MemoryEffects *effects) {
  for (size_t i = 0; i < OLD_MEMORY_ATTRIBUTE_COUNT; i++) {
    if (!accept_word(parser, old_memory_attributes[i].keyword)) continue;
    *effects &= old_memory_attributes[i].allowed;
    return true;
  }
  return false;
}

static bool accept_group_use(Parser *parser) {
  enum { GROUP_LIMIT = 64 };
  if (!at(parser, TOKEN_GROUP)) return false;
  uint32_t count = parser->group_uses.count;
  if (count >= GROUP_LIMIT && !parser->group_uses.items[count - GROUP_LIMIT].global)
    fail(parser, "a function or call is limited to %d attribute groups", GROUP_LIMIT);
  array_push(&parser->arena, &parser->group_uses, (GroupUse){.group = (uint32_t)token_of(parser)->number});
  advance(parser);
  return true;
}

static AttributeSet parse_function_attribute_list(Parser *parser, bool may_use_groups) {
  MemoryEffects effects = MEMORY_ANYTHING;
  while ((may_use_groups && accept_group_use(parser)) || accept_old_memory_attribute(parser, &effects) ||
         accept_attribute(parser, PLACE_FUNCTION))
    continue;
  if (effects != MEMORY_ANYTHING)
    add_attribute(parser, (Attribute){.kind = ATTRIBUTE_MEMORY, .value = effects});
  return collected_attributes(parser);
}

AttributeSet parse_function_attributes(Parser *parser) { return parse_function_attribute_list(parser, true); }

/* ---- Groups ---- */

void claim_groups(Parser *parser, Global global, Value call) {
  for (uint32_t i = parser->group_uses.count; i-- && !parser->group_uses.items[i].global;) {
    parser->group_uses.items[i].global = global;
    parser->group_uses.items[i].call = call;
  }
}

/* Where they disagree, the later set wins. */
static AttributeSet merged(Parser *parser, AttributeSet earlier, AttributeSet later) {
  if (!earlier) return later;
  AttributeSet sets[] = {earlier, later};
  for (size_t i = 0; i < COUNT_OF(sets); i++) {
    const AttributeSetRow *row = attribute_set_row(parser->module, sets[i]);
    for (uint32_t j = 0; j < row->count; j++) add_attribute(parser, row->items[j]);
  }
  return collected_attributes(parser);
}

void parse_attribute_group(Parser *parser) {
  if (!at(parser, TOKEN_GROUP)) fail_expecting(parser, "the number of a group, such as #0");
  uint32_t number = (uint32_t)token_of(parser)->number;
  advance(parser);
  expect(parser, '=');
  expect(parser, '{');
  AttributeSet set = parse_function_attribute_list(parser, false);
  if (!set) fail_expecting(parser, "an attribute");
  if (!accept(parser, '}')) fail_expecting(parser, "an attribute or '}'");
  numbering_set(parser, &parser->groups, parser->lexer.text.bytes, number, set);
}

static AttributeList with_group(Parser *parser, AttributeList list, AttributeSet group) {
  AttributeSet set = merged(parser, attribute_slot(parser->module, list, SLOT_FUNCTION), group);
  return attribute_list_with_slot(parser->module, list, SLOT_FUNCTION, set);
}

/* As in LLVM, a group that is never defined is empty. */
void finish_attribute_groups(Parser *parser) {
  Module *module = parser->module;
  Map new_shapes = {};
  for (uint32_t i = 0; i < parser->group_uses.count; i++) {
    GroupUse use = parser->group_uses.items[i];
    GroupUse later = parser->group_uses.items[MIN(i + PREFETCH_LEAD, parser->group_uses.count - 1)];
    if (later.call) prefetch(node_of(global_row(module, later.global)->body, later.call));
    AttributeSet group = (AttributeSet)numbering_get(&parser->groups, use.group);
    GlobalRow *row = global_row(module, use.global);
    if (!use.call) {
      row->attributes = with_group(parser, row->attributes, group);
      continue;
    }
    CallShape *shape = &operation_of(row->body, use.call)->shape;
    uint64_t key = map_key_pair(*shape, group);
    CallShape known = (CallShape)map_get(&new_shapes, key);
    if (known) {
      *shape = known;
    } else {
      call_set_attributes(row->body, use.call,
                          with_group(parser, call_shape_row(module, *shape)->attributes, group));
      map_set(&parser->arena, &new_shapes, key, *shape);
    }
  }
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    GlobalRow *row = global_row(module, global);
    AttributeSet set = attribute_slot(module, row->attributes, SLOT_FUNCTION);
    if (!attributes_have(module, set, ATTRIBUTE_ALIGN)) continue;
    row->alignment = attributes_value(module, set, ATTRIBUTE_ALIGN, 0);
    row->attributes = attribute_list_without(module, row->attributes, SLOT_FUNCTION, ATTRIBUTE_ALIGN);
  }
}

/* ---- Calling conventions ---- */

static uint32_t parse_vector_length_convention(Parser *parser) {
  enum { USUAL_LENGTH = 128 };
  const char *position = here(parser);
  uint32_t length = USUAL_LENGTH, convention;
  if (accept(parser, '(')) {
    length = parse_uint32(parser);
    expect(parser, ')');
  }
  if (!keyword_find(KEYWORDS_CONVENTION, arena_format(&parser->arena, "riscv_vls_cc(%u)", length),
                    &convention))
    fail_at(parser, position, "the vector length must be a power of two from 32 to 65536");
  return convention;
}

uint16_t parse_calling_convention(Parser *parser) {
  const Token *token = token_of(parser);
  uint32_t convention = CONVENTION_C;
  if (token->kind != TOKEN_WORD || token->meaning.type || token->meaning.attribute) return CONVENTION_C;
  if (accept_listed(parser, KEYWORDS_CONVENTION, &convention)) return (uint16_t)convention;
  if (accept_word(parser, "riscv_vls_cc")) return (uint16_t)parse_vector_length_convention(parser);
  if (!string_starts_with(token->text, STRING("cc"))) return CONVENTION_C;
  /* The number may follow without a space. */
  go_back_to(parser, token->start + strlen("cc"));
  return (uint16_t)parse_unsigned(parser, MAX_CALLING_CONVENTION);
}
