/* Types and their definitions. The typed pointers of LLVM 14 to 16, such as `i8*`, are read as `ptr`. */
#include "text/parser.h"

enum {
  LARGEST_ADDRESS_SPACE = (1 << 24) - 1,
  /* An alias such as `%pair = type [2 x i8]` is spelled out wherever it is printed. */
  ALIAS_SIZE_LIMIT = NESTING_LIMIT,
};

uint32_t parse_address_space(Parser *parser, uint32_t otherwise) {
  if (!accept_word(parser, "addrspace")) return otherwise;
  expect(parser, '(');
  const DataLayout *layout = parser->module->layout;
  uint32_t space;
  if (at(parser, TOKEN_STRING)) {
    if (at_text(parser, TOKEN_STRING, "A")) space = layout->alloca_address_space;
    else if (at_text(parser, TOKEN_STRING, "G")) space = layout->globals_address_space;
    else if (at_text(parser, TOKEN_STRING, "P")) space = layout->program_address_space;
    else fail_expecting(parser, "a number, \"A\", \"G\" or \"P\"");
    advance(parser);
  } else {
    space = (uint32_t)parse_unsigned(parser, LARGEST_ADDRESS_SPACE);
  }
  expect(parser, ')');
  return space;
}

static Type parse_member(Parser *parser, TypeKind container) {
  const char *position = here(parser);
  Type member = parse_type(parser);
  if (!type_can_be_member(parser->module, container, member))
    fail_at(parser, position, "'%s' cannot be %s", type_name(parser, member),
            container == KIND_FUNCTION ? "a parameter" : "an element");
  return member;
}

/* Leaves the fields on the stack, and returns their number. A packed struct's `<` has been read. */
static uint32_t parse_fields(Parser *parser, bool is_packed) {
  uint32_t count = 0;
  expect(parser, '{');
  for (; list_continues(parser, count, '}'); count++) stack_push(parser, parse_member(parser, KIND_STRUCT));
  if (is_packed) expect(parser, '>');
  return count;
}

static const Type *pop_types(Parser *parser, uint32_t count) {
  return (const Type *)stack_pop_to(parser, parser->stack.count - count);
}

static Type parse_literal_struct(Parser *parser, bool is_packed) {
  uint32_t count = parse_fields(parser, is_packed);
  return type_struct(parser->module, pop_types(parser, count), count, is_packed);
}

/* After the `[`. */
static Type parse_array(Parser *parser) {
  uint64_t length = parse_unsigned(parser, UINT64_MAX);
  expect_word(parser, "x");
  Type element = parse_member(parser, KIND_ARRAY);
  expect(parser, ']');
  return type_array(parser->module, element, length);
}

/* After the `<`. */
static Type parse_vector(Parser *parser) {
  bool is_scalable = accept_word(parser, "vscale");
  if (is_scalable) expect_word(parser, "x");
  const char *position = here(parser);
  uint32_t lanes = parse_uint32(parser);
  if (!lanes) fail_at(parser, position, "a vector needs at least one lane");
  expect_word(parser, "x");
  Type element = parse_member(parser, KIND_VECTOR);
  expect(parser, '>');
  return (is_scalable ? type_scalable_vector : type_vector)(parser->module, element, lanes);
}

/* ("name", type..., integer...) */
static Type parse_target_type(Parser *parser) {
  expect(parser, '(');
  Symbol name = parse_string(parser);
  uint32_t base = parser->stack.count, type_count = 0, integer_count = 0;
  while (accept(parser, ',')) {
    if (integer_count || at(parser, TOKEN_INTEGER)) {
      stack_push(parser, parse_uint32(parser));
      integer_count++;
    } else {
      stack_push(parser, parse_result_type(parser));
      type_count++;
    }
  }
  expect(parser, ')');
  const uint32_t *items = stack_pop_to(parser, base);
  return type_target(parser->module, name, (const Type *)items, type_count, items + type_count,
                     integer_count);
}

static Type parse_function_type(Parser *parser, Type result) {
  if (!type_can_be_result(parser->module, result))
    fail(parser, "a function cannot return '%s'", type_name(parser, result));
  expect(parser, '(');
  uint32_t count = 0;
  bool is_variadic = false;
  for (; list_continues(parser, count, ')'); count++) {
    if ((is_variadic = accept(parser, TOKEN_ELLIPSIS))) {
      expect(parser, ')');
      break;
    }
    stack_push(parser, parse_member(parser, KIND_FUNCTION));
  }
  return type_function(parser->module, result, pop_types(parser, count), count, is_variadic);
}

static void name_type(Parser *parser, Name name, Type type) {
  if (name.symbol) {
    array_extend(&parser->arena, &parser->types_by_name, name.symbol + 1);
    parser->types_by_name.items[name.symbol] = type;
  } else {
    numbering_set(parser, &parser->numbered_types, parser->lexer.text.bytes, name.number, type);
  }
}

/* A name that is not defined yet is a struct's. */
static Type mention_type(Parser *parser, Name name) {
  Type type = find_named_type(parser, name);
  if (type) return type;
  type = type_identified_struct(parser->module, name.symbol);
  name_type(parser, name, type);
  note_mention(parser, &parser->struct_mentions, name.position, type);
  return type;
}

/* iN, or LLVM 23's bN. */
static Type parse_sized_word(Parser *parser) {
  String text = token_of(parser)->text;
  if (!at(parser, TOKEN_WORD) || text.length < 2 || !strchr("ib", text.bytes[0]))
    fail_expecting(parser, "a type");
  uint32_t width = 0;
  for (size_t i = 1; i < text.length; i++) {
    if (hex_digit_value(text.bytes[i]) > 9) fail_expecting(parser, "a type");
    width = MIN(width * 10 + hex_digit_value(text.bytes[i]), MAX_INTEGER_WIDTH + 1u);
  }
  if (!width || width > MAX_INTEGER_WIDTH)
    fail(parser, "a width must be from 1 to %d bits", MAX_INTEGER_WIDTH);
  advance(parser);
  if (text.bytes[0] == 'i') return type_integer(parser->module, width);
  parser->module->producer_version = 23;
  return type_byte(parser->module, width);
}

static Type parse_composite_type(Parser *parser) {
  if (at(parser, TOKEN_LOCAL)) return mention_type(parser, parse_name(parser, TOKEN_LOCAL, "a type"));
  if (at(parser, '{')) return parse_literal_struct(parser, false);
  if (accept(parser, '[')) return parse_array(parser);
  if (accept(parser, '<')) return at(parser, '{') ? parse_literal_struct(parser, true) : parse_vector(parser);
  if (accept_word(parser, "target")) return parse_target_type(parser);
  if (accept_word(parser, "x86_mmx")) return type_vector(parser->module, TYPE_I64, 1);
  return parse_sized_word(parser);
}

/* Parameter lists and stars. */
static Type parse_suffixes(Parser *parser, Type type) {
  enter_nested(parser);
  while (at_type_suffix(parser)) {
    if (at(parser, '(')) {
      type = parse_function_type(parser, type);
      continue;
    }
    if (type >= TYPE_VOID && type <= TYPE_X86_AMX)
      fail(parser, "nothing can point to '%s'", type_name(parser, type));
    type = type_pointer(parser->module, parse_address_space(parser, 0));
    expect(parser, '*');
  }
  leave_nested(parser);
  return type;
}

Type parse_rest_of_type(Parser *parser, Type built_in) {
  Type type = built_in;
  if (built_in == TYPE_PTR) {
    type = type_pointer(parser->module, parse_address_space(parser, 0));
    if (at(parser, '*')) fail(parser, "'ptr' takes no '*'");
  } else if (!built_in) {
    enter_nested(parser);
    type = parse_composite_type(parser);
    leave_nested(parser);
  }
  return parse_suffixes(parser, type);
}

/* ---- Definitions ---- */

/* What is left of the budget after each type that is spelled out has taken one; 0 if it is spent. */
static uint32_t spend_on_spelling(const Module *module, Type type, uint32_t budget) {
  const TypeRow *row = type_row(module, type);
  if (!budget || !--budget || row->is_identified) return budget;
  if (row->element) budget = spend_on_spelling(module, row->element, budget);
  for (uint32_t i = 0; i < row->member_count; i++)
    budget = spend_on_spelling(module, row->members[i], budget);
  return budget;
}

static void define_alias(Parser *parser, Name name, Type type) {
  if (find_named_type(parser, name))
    fail_on_name(parser, name.position, "is no struct, so it must be defined once, before any use");
  if (!spend_on_spelling(parser->module, type, ALIAS_SIZE_LIMIT))
    fail_at(parser, name.position, "a named type that is no struct is limited to %d parts", ALIAS_SIZE_LIMIT);
  name_type(parser, name, type);
}

void parse_type_definition(Parser *parser) {
  Name name = parse_name(parser, TOKEN_LOCAL, "a type name");
  expect(parser, '=');
  expect_word(parser, "type");
  bool is_opaque = accept_word(parser, "opaque"), is_packed = !is_opaque && accept(parser, '<');
  if (!is_opaque && !at(parser, '{')) {
    define_alias(parser, name, is_packed ? parse_vector(parser) : parse_type(parser));
    return;
  }
  Type type = mention_type(parser, name);
  if (!type_row(parser->module, type)->is_identified || map_get(&parser->defined_structs, type))
    fail_on_name(parser, name.position, "is defined twice");
  map_set(&parser->arena, &parser->defined_structs, type, true);
  if (is_opaque) return;
  uint32_t count = parse_fields(parser, is_packed);
  type_set_body(parser->module, type, pop_types(parser, count), count, is_packed);
}

/* The levels of types within this one. It passes the limit, as that of a struct that contains itself does,
 * exactly if the result is more than `room`. */
static uint32_t nesting_of(const Module *module, Type type, uint32_t room, uint32_t *known) {
  if (known[type]) return known[type];
  if (!room) return 1;
  const TypeRow *row = type_row(module, type);
  uint32_t deepest = row->element ? nesting_of(module, row->element, room - 1, known) : 0;
  for (uint32_t i = 0; i < row->member_count && deepest < room; i++) {
    uint32_t nesting = nesting_of(module, row->members[i], room - 1, known);
    deepest = MAX(deepest, nesting);
  }
  return known[type] = deepest + 1;
}

void finish_types(Parser *parser) {
  uint32_t *known = arena_new(&parser->arena, uint32_t, parser->module->types.rows.count);
  for (uint32_t i = 0; i < parser->struct_mentions.count; i++) {
    Mention mention = parser->struct_mentions.items[i];
    const char *position = mention_position(parser, mention);
    if (!map_get(&parser->defined_structs, mention.handle))
      fail_on_name(parser, position, "is not a defined type");
    if (nesting_of(parser->module, (Type)mention.handle, NESTING_LIMIT, known) > NESTING_LIMIT)
      fail_on_name(
          parser, position,
          arena_format(&parser->arena, "contains itself, or more than %d levels of types", NESTING_LIMIT)
              .bytes);
  }
}
