/* Constants. The type always comes first in the text, so each literal is made directly in its final form. */
#include "text/parser.h"

#include "number/float_text.h"

#include <inttypes.h>

/* A few characters can spell an integer of a megabyte. */
enum { WIDE_LITERAL_MEGABYTES = 256 };

[[noreturn]] static void fail_on_literal(Parser *parser, const char *position, Type type) {
  fail_on_name(
      parser, position,
      arena_format(&parser->arena, "cannot begin a constant of type '%s'", type_name(parser, type)).bytes);
}

/* ---- Scalars ---- */

static uint64_t parse_narrow_integer(Parser *parser) {
  uint64_t bits = token_of(parser)->is_negative ? -token_of(parser)->number : token_of(parser)->number;
  advance(parser);
  return bits;
}

static Constant parse_integer_constant(Parser *parser, Type type) {
  Module *module = parser->module;
  const TypeRow *row = type_row(module, type);
  const Token *token = token_of(parser);
  if (row->kind != KIND_INTEGER && row->kind != KIND_BYTE) fail_on_literal(parser, token->start, type);
  if (row->width <= 64 && !token->is_wide) return small_integer(parser, type, parse_narrow_integer(parser));
  ArenaMark mark = arena_mark(&module->scratch);
  uint32_t known = module->constants.rows.count;
  Integer number = integer_resize(&module->scratch, parse_integer(parser), row->width, AS_SIGNED);
  Constant constant = constant_from_words(module, type, integer_words(&number));
  arena_release(&module->scratch, mark);
  if (constant >= known) parser->wide_literal_bytes += row->width / 8;
  if (parser->wide_literal_bytes >> 20 >= WIDE_LITERAL_MEGABYTES)
    fail(parser, "integers of more than 64 bits are limited to %d MiB in all", WIDE_LITERAL_MEGABYTES);
  return constant;
}

static Float parse_float(Parser *parser, Type type) {
  Module *module = parser->module;
  if (!type_is_float(type)) fail_on_literal(parser, here(parser), type);
  ParsedFloat parsed = float_parse(&module->scratch, (FloatFormat)(type - TYPE_HALF), token_of(parser)->text);
  if (parsed.error) fail(parser, "%s", parsed.error);
  if (parsed.spelling == FLOAT_SPELLING_LLVM_23) module->producer_version = 23;
  advance(parser);
  return parsed.value;
}

/* ---- Aggregates ---- */

static Constant parse_string_constant(Parser *parser, Type type) {
  if (!at(parser, TOKEN_STRING)) fail_expecting(parser, "a string");
  Module *module = parser->module;
  String bytes = token_of(parser)->text;
  const TypeRow *row = type_row(module, type);
  bool holds_bytes = type_kind(module, row->element) == KIND_BYTE && type_width(module, row->element) == 8;
  if (row->kind != KIND_ARRAY || row->length != bytes.length || (row->element != TYPE_I8 && !holds_bytes))
    fail_on_type(parser, here(parser), type_array(module, TYPE_I8, bytes.length), type);
  Constant constant;
  if (holds_bytes) {
    uint32_t base = parser->stack.count;
    for (size_t i = 0; i < bytes.length; i++)
      stack_push(parser, constant_unsigned(module, row->element, (unsigned char)bytes.bytes[i]));
    constant = constant_aggregate(module, type, (const Constant *)stack_pop_to(parser, base));
  } else {
    constant = constant_data(module, type, bytes);
  }
  advance(parser);
  return constant;
}

static void expect_type(Parser *parser, Type expected) {
  const char *position = here(parser);
  Type type = parse_type(parser);
  if (type != expected) fail_on_type(parser, position, type, expected);
}

static Constant parse_element(Parser *parser, Type type) {
  expect_type(parser, type);
  return parse_constant(parser, type);
}

/* A table of numbers is read straight into bytes, without a constant for each. If the elements turn out to be
 * anything else, this returns none and goes back to the first, having read no constant that could nest. */
static Constant parse_table(Parser *parser, Type type) {
  Module *module = parser->module;
  const TypeRow *row = type_row(module, type);
  const char *first = here(parser);
  uint32_t size = type_width(module, row->element) / 8;
  Buffer *table = &parser->table;
  for (table->length = 0; token_of(parser)->meaning.type == row->element;) {
    advance(parser);
    if (type_is_float(row->element) ? !at(parser, TOKEN_FLOAT)
                                    : !at(parser, TOKEN_INTEGER) || token_of(parser)->is_wide)
      break;
    uint64_t bits =
        at(parser, TOKEN_FLOAT) ? parse_float(parser, row->element).words[0] : parse_narrow_integer(parser);
    for (uint32_t i = 0; i < size; i++) buffer_add_char(table, (char)(bits >> 8 * i));
    if (table->length / size == row->length && accept(parser, ']'))
      return constant_data(module, type, buffer_contents(table));
    if (!accept(parser, ',')) break;
  }
  go_back_to(parser, first);
  return NO_CONSTANT;
}

/* [elements], <elements>, {elements} or <{elements}> */
static Constant parse_aggregate(Parser *parser, Type type) {
  Module *module = parser->module;
  const char *position = here(parser);
  const TypeRow *row = type_row(module, type);
  const char *brackets = row->kind == KIND_ARRAY ? "[]" : row->kind == KIND_VECTOR ? "<>" : "{}";
  if ((row->kind != KIND_VECTOR && !type_is_aggregate(module, type)) || row->is_scalable ||
      (row->is_packed && !accept(parser, '<')) || !accept(parser, brackets[0]))
    fail_on_literal(parser, position, type);
  Constant table =
      row->kind == KIND_ARRAY && type_packs_as_data(row->element) ? parse_table(parser, type) : NO_CONSTANT;
  if (table) return table;
  uint64_t length = type_element_count(module, type);
  uint32_t base = parser->stack.count, count = 0;
  for (; list_continues(parser, count, brackets[1]); count++) {
    if (count == length) fail(parser, "'%s' has only %u elements", type_name(parser, type), count);
    stack_push(parser, parse_element(parser, type_element(module, type, count)));
  }
  if (row->is_packed) expect(parser, '>');
  if (count < length)
    fail_at(parser, position, "'%s' has %" PRIu64 " elements, not %u", type_name(parser, type), length,
            count);
  if (!count && row->kind == KIND_ARRAY) return constant_poison(module, type);
  return constant_aggregate(module, type, (const Constant *)stack_pop_to(parser, base));
}

static Constant parse_splat(Parser *parser, Type type) {
  if (type_lanes(parser->module, type) > SPLAT_LANE_LIMIT)
    fail(parser, "a 'splat' is limited to %d lanes", SPLAT_LANE_LIMIT);
  expect(parser, '(');
  Constant element = parse_element(parser, type_scalar(parser->module, type));
  expect(parser, ')');
  return constant_splat(parser->module, type, element);
}

/* ---- Expressions ---- */

Flags parse_flags(Parser *parser, Flags allowed) {
  Flags flags = 0;
  for (; token_of(parser)->meaning.flags & allowed; advance(parser)) flags |= token_of(parser)->meaning.flags;
  return flags;
}

/* (start, end), as a constant array of the two. */
static Constant parse_in_range(Parser *parser) {
  Module *module = parser->module;
  const char *position = here(parser);
  expect(parser, '(');
  int64_t start = parse_signed(parser);
  expect(parser, ',');
  int64_t end = parse_signed(parser);
  expect(parser, ')');
  if (end <= start) fail_at(parser, position, "a range must end after its start");
  Constant bounds[] = {constant_signed(module, TYPE_I64, start), constant_signed(module, TYPE_I64, end)};
  return constant_aggregate(module, type_array(module, TYPE_I64, 2), bounds);
}

/* The bounds of `inrange` have the width of the base's indices. */
static Constant fit_in_range(Module *module, Constant range, Type base) {
  Type type = pointer_index_type(module, base);
  Constant bounds[2];
  for (uint32_t i = 0; i < 2; i++) {
    int64_t bound = 0;
    constant_as_signed(module, constant_element(module, range, i), &bound);
    bounds[i] = constant_signed(module, type, bound);
  }
  return constant_aggregate(module, type_array(module, type, 2), bounds);
}

static void check_expression(Parser *parser, const char *position, Operation *operation,
                             const Constant *operands, uint32_t count) {
  Module *module = parser->module;
  Opcode op = operation->op;
  uint32_t wanted = opcode_form(op) == FORM_CAST                       ? 1
                    : op == OP_INSERTELEMENT || op == OP_SHUFFLEVECTOR ? 3
                                                                       : 2;
  if (op != OP_GEP && count != wanted) fail_at(parser, position, "this expression takes %u operands", wanted);
  ArenaMark mark = arena_mark(&module->scratch);
  TypedOperand *typed = arena_new(&module->scratch, TypedOperand, count);
  for (uint32_t i = 0; i < count; i++)
    typed[i] = (TypedOperand){constant_type(module, operands[i]), operands[i]};
  const char *error = operation_check_types(module, operation, typed, count);
  if (error) fail_at(parser, position, "%s", error);
  if (!operation_has_constant_form(module, *operation))
    fail_at(parser, position, "a constant cannot step over a scalable type; use an instruction");
  arena_release(&module->scratch, mark);
}

Constant parse_constant_expression(Parser *parser) {
  Module *module = parser->module;
  const char *position = here(parser);
  Operation operation = {.op = token_of(parser)->meaning.op};
  if (!opcode_has_constant_form(operation.op))
    fail(parser, "LLVM 22 has no constant '%s' expression; use an instruction",
         opcode_table[operation.op].keyword);
  advance(parser);
  if (opcode_form(operation.op) != FORM_CAST)
    operation.flags = parse_flags(parser, opcode_table[operation.op].allowed_flags);
  Constant in_range =
      operation.op == OP_GEP && accept_word(parser, "inrange") ? parse_in_range(parser) : NO_CONSTANT;
  expect(parser, '(');
  if (operation.op == OP_GEP) {
    operation.source_type = parse_type(parser);
    expect(parser, ',');
  }
  uint32_t base = parser->stack.count;
  do {
    /* Up to LLVM 18 the word marked an index. Dropping the promise is always correct. */
    if (operation.op == OP_GEP) accept_word(parser, "inrange");
    stack_push(parser, parse_typed_constant(parser));
  } while (accept(parser, ','));
  if (opcode_form(operation.op) == FORM_CAST) {
    expect_word(parser, "to");
    operation.type = parse_type(parser);
  }
  expect(parser, ')');
  uint32_t count = parser->stack.count - base;
  const Constant *operands = (const Constant *)stack_pop_to(parser, base);
  check_expression(parser, position, &operation, operands, count);
  if (in_range) in_range = fit_in_range(module, in_range, constant_type(module, operands[0]));
  return constant_expression(module, operation, in_range, operands, count);
}

/* ---- Addresses ---- */

static Constant parse_global_address(Parser *parser, Type type) {
  Global global = mention_global(parser, parse_name(parser, TOKEN_GLOBAL, "the name of a global"), type);
  return global_row(parser->module, global)->address;
}

static Constant parse_wrapped_global(Parser *parser, ConstantKind kind, Type type) {
  Constant address = parse_global_address(parser, type);
  return constant_compose(parser->module, (ConstantRow){.kind = kind, .type = type, .count = 1}, &address);
}

/* (pointer, key[, discriminator[, address discriminator[, deactivation symbol]]]) */
static Constant parse_signed_pointer(Parser *parser, Type type) {
  Module *module = parser->module;
  Type types[] = {type, TYPE_I32, TYPE_I64, TYPE_PTR, TYPE_PTR};
  Constant operands[COUNT_OF(types)];
  expect(parser, '(');
  for (uint32_t i = 0; i < COUNT_OF(types); i++) {
    operands[i] = constant_zero(module, types[i]);
    if (i > 1 && at(parser, ')')) continue;
    if (i) expect(parser, ',');
    const char *position = here(parser);
    operands[i] = types[i] == TYPE_PTR && i ? parse_typed_constant(parser) : parse_element(parser, types[i]);
    if (type_is_pointer(module, types[i]) ? !type_is_pointer(module, constant_type(module, operands[i]))
                                          : constant_kind(module, operands[i]) != CONSTANT_INTEGER)
      fail_at(parser, position, "expected a constant of type '%s'", type_name(parser, types[i]));
  }
  expect(parser, ')');
  return constant_compose(
      module, (ConstantRow){.kind = CONSTANT_PTRAUTH, .type = type, .count = COUNT_OF(types)}, operands);
}

static uint64_t label_key(Global function, Name label) {
  return map_key_pair(function << 1 | !label.symbol, label.symbol ? label.symbol : label.number);
}

Block find_finished_block(Parser *parser, Function *fn, Name label) {
  if (!label.symbol)
    fail_on_name(parser, label.position, "needs a name for its address to be taken after its function");
  Map *blocks = &parser->blocks_by_name;
  if (!map_get(blocks, map_key_pair(fn->global, NO_SYMBOL))) {
    FOR_EACH_BLOCK (block, fn)
      map_set(&parser->arena, blocks, map_key_pair(fn->global, notes_of(fn, block_label(fn, block))->name),
              block);
    map_set(&parser->arena, blocks, map_key_pair(fn->global, NO_SYMBOL), true);
  }
  Block block = (Block)map_get(blocks, map_key_pair(fn->global, label.symbol));
  if (!block) fail_on_name(parser, label.position, "is not a block of that function");
  return block;
}

/* (@function, %label) */
static Constant parse_block_address(Parser *parser, Type type) {
  expect(parser, '(');
  Global function = mention_global(parser, parse_name(parser, TOKEN_GLOBAL, "the name of a function"), type);
  expect(parser, ',');
  Name label = parse_name(parser, TOKEN_LOCAL, "the name of a block");
  expect(parser, ')');
  Function *fn = global_row(parser->module, function)->body;
  if (fn && fn != parser->body.fn) return block_address(fn, find_finished_block(parser, fn, label));

  Constant address = (Constant)map_get(&parser->block_addresses, label_key(function, label));
  if (address) return address;
  address = block_address_reserve(parser->module, function, type);
  map_set(&parser->arena, &parser->block_addresses, label_key(function, label), address);
  array_push(&parser->arena, &parser->block_requests,
             (BlockRequest){label, address, map_get(&parser->last_block_request, function)});
  map_set(&parser->arena, &parser->last_block_request, function, parser->block_requests.count);
  return address;
}

void bind_block_addresses(Parser *parser) {
  Function *fn = parser->body.fn;
  for (uint32_t next = map_get(&parser->last_block_request, fn->global); next;) {
    BlockRequest request = parser->block_requests.items[next - 1];
    Value label = find_local(parser, request.label);
    if (opcode_of(fn, label) != OP_LABEL)
      fail_on_name(parser, request.label.position, "is not a block of that function");
    block_address_bind(fn, block_of(fn, label), request.address);
    next = request.previous;
  }
}

void finish_block_addresses(Parser *parser) {
  for (uint32_t i = 0; i < parser->block_requests.count; i++) {
    BlockRequest request = parser->block_requests.items[i];
    if (!constant_row(parser->module, request.address)->block)
      fail_on_name(parser, request.label.position, "is not in a function that has a body");
  }
}

/* ---- Any constant ---- */

/* Returns none if the word does not suit the type. */
static Constant parse_word_constant(Parser *parser, Type type) {
  Module *module = parser->module;
  TypeKind kind = type_kind(module, type);
  if (kind == KIND_POINTER) {
    if (accept_word(parser, "null")) return constant_zero(module, type);
    if (accept_word(parser, "blockaddress")) return parse_block_address(parser, type);
    if (accept_word(parser, "dso_local_equivalent"))
      return parse_wrapped_global(parser, CONSTANT_DSO_LOCAL_EQUIVALENT, type);
    if (accept_word(parser, "no_cfi")) return parse_wrapped_global(parser, CONSTANT_NO_CFI, type);
    if (accept_word(parser, "ptrauth")) return parse_signed_pointer(parser, type);
  }
  if (type == TYPE_I1 && accept_word(parser, "true")) return constant_bool(module, true);
  if (type == TYPE_I1 && accept_word(parser, "false")) return constant_bool(module, false);
  if (kind == KIND_TOKEN && accept_word(parser, "none")) return constant_zero(module, type);
  if (kind == KIND_VECTOR && accept_word(parser, "splat")) return parse_splat(parser, type);
  if (accept_word(parser, "c")) return parse_string_constant(parser, type);
  if (!type_is_first_class(module, type) || kind == KIND_LABEL || kind == KIND_METADATA) return NO_CONSTANT;
  if (accept_word(parser, "poison")) return constant_poison(module, type);
  if (accept_word(parser, "undef")) return constant_undef(module, type);
  if (kind != KIND_X86_AMX && accept_word(parser, "zeroinitializer")) return constant_zero(module, type);
  return token_of(parser)->meaning.op ? parse_constant_expression(parser) : NO_CONSTANT;
}

Constant parse_constant(Parser *parser, Type type) {
  const char *position = here(parser);
  switch (token_of(parser)->kind) {
  case TOKEN_INTEGER: return parse_integer_constant(parser, type);
  case TOKEN_FLOAT: {
    Float number = parse_float(parser, type);
    return constant_from_words(parser->module, type, number.words);
  }
  case TOKEN_GLOBAL: return parse_global_address(parser, type);
  case TOKEN_WORD:
  case '[':
  case '<':
  case '{': break;
  default: fail_expecting(parser, parser->body.fn && !at(parser, TOKEN_LOCAL) ? "a value" : "a constant");
  }
  enter_nested(parser);
  Constant constant =
      at(parser, TOKEN_WORD) ? parse_word_constant(parser, type) : parse_aggregate(parser, type);
  leave_nested(parser);
  if (!constant) fail_on_literal(parser, position, type);
  if (constant_type(parser->module, constant) != type)
    fail_on_type(parser, position, constant_type(parser->module, constant), type);
  return constant;
}

Constant parse_typed_constant(Parser *parser) { return parse_constant(parser, parse_type(parser)); }
