/* Function bodies: blocks, and the names of local values.
 *
 * A value that is used before its definition is a placeholder until then. A block is created at its first
 * mention and moved into place at its label, so that its uses, which give the order of its predecessors,
 * stand in the order of the text. */
#include "text/parser.h"

/* ---- Names ---- */

static inline void name_local(Parser *parser, Name name, Value value) {
  Body *body = &parser->body;
  if (!name.symbol) {
    numbering_set(parser, &body->numbered, body->start, name.number, value);
    return;
  }
  array_extend(&parser->arena, &body->by_name, name.symbol + 1);
  body->by_name.items[name.symbol] = value;
  array_push(&parser->arena, &body->names, name.symbol);
  notes_of(body->fn, value)->name = name.symbol;
}

Value mention_local_early(Parser *parser, Name name, Type type) {
  Function *fn = parser->body.fn;
  if (!name.symbol && name.number == IMPLICIT_NUMBER)
    fail_at(parser, name.position, "a name cannot be empty");
  if (!type_is_first_class(parser->module, type) || type == TYPE_METADATA)
    fail_at(parser, name.position, "a local value cannot have type '%s'", type_name(parser, type));
  Value value = type == TYPE_LABEL ? block_label(fn, block_create(fn, NO_BLOCK))
                                   : value_create(fn, (Operation){.op = OP_PLACEHOLDER, .type = type});
  name_local(parser, name, value);
  note_mention(parser, &parser->body.forward, name.position, value);
  return value;
}

static inline Value parse_local(Parser *parser, Type type) {
  return mention_local(parser, parse_name(parser, TOKEN_LOCAL, "the name of a block"), type);
}

Value parse_value(Parser *parser, Type type) {
  /* Every use of a label is an edge. */
  if (type == TYPE_LABEL) fail(parser, "a label can only be the target of a terminator");
  return at(parser, TOKEN_LOCAL) ? parse_local(parser, type)
                                 : value_constant(parser->body.fn, parse_constant(parser, type));
}

Block parse_block_name(Parser *parser) { return block_of(parser->body.fn, parse_local(parser, TYPE_LABEL)); }

static inline void define_value(Parser *parser, Name name, Value value) {
  Function *fn = parser->body.fn;
  numbering_claim(parser, &parser->body.numbered, &name);
  Value earlier = find_local(parser, name);
  if (earlier) {
    if (opcode_of(fn, earlier) != OP_PLACEHOLDER && opcode_of(fn, earlier) != OP_LABEL)
      fail_on_name(parser, name.position, "is defined twice");
    if (type_of(fn, earlier) != type_of(fn, value))
      fail_at(parser, name.position, "this has type '%s', but its name was used earlier with '%s'",
              type_name(parser, type_of(fn, value)), type_name(parser, type_of(fn, earlier)));
    instruction_replace(fn, earlier, value);
  }
  name_local(parser, name, value);
}

/* Every block that has been defined has a terminator by the time this is asked. */
static bool is_defined(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_LABEL ? block_first(fn, block_of(fn, value)) != NO_VALUE
                                          : opcode_of(fn, value) != OP_PLACEHOLDER;
}

/* ---- Blocks ---- */

static Name parse_optional_name(Parser *parser, TokenKind kind) {
  return at(parser, (int)kind) ? parse_name(parser, kind, "a name")
                               : (Name){here(parser), NO_SYMBOL, IMPLICIT_NUMBER};
}

static Block parse_block_label(Parser *parser) {
  Function *fn = parser->body.fn;
  Name name = parse_optional_name(parser, TOKEN_LABEL);
  numbering_claim(parser, &parser->body.numbered, &name);
  Value label = find_local(parser, name);
  if (!label) {
    Block block = block_create(fn, NO_BLOCK);
    name_local(parser, name, block_label(fn, block));
    return block;
  }
  if (is_defined(fn, label)) fail_on_name(parser, name.position, "is defined twice");
  if (opcode_of(fn, label) != OP_LABEL)
    fail_at(parser, name.position, "this block's name was used earlier for a value");
  block_move(fn, block_of(fn, label), NO_BLOCK);
  return block_of(fn, label);
}

static void parse_block(Parser *parser) {
  Function *fn = parser->body.fn;
  parser->body.block = parse_block_label(parser);
  for (;;) {
    while (at(parser, '#')) parse_record(parser);
    bool is_named = at(parser, TOKEN_LOCAL);
    Name name = parse_optional_name(parser, TOKEN_LOCAL);
    if (is_named && !at(parser, '=')) fail_expecting_mark(parser, '=');
    Value instruction = parse_instruction_at(parser, is_named ? parser->lexer.next : here(parser));
    if (instruction && type_of(fn, instruction) != TYPE_VOID) define_value(parser, name, instruction);
    else if (is_named) fail_at(parser, name.position, "an instruction without a result cannot have a name");
    if (is_terminator(fn, instruction)) return;
  }
}

/* ---- Use-list orders, which are checked and then ignored: no pass may depend on them ---- */

/* Returns its length. */
static uint32_t parse_permutation(Parser *parser) {
  const char *position = here(parser);
  uint32_t base = parser->stack.count, count = 0;
  expect(parser, '{');
  for (; list_continues(parser, count, '}'); count++) stack_push(parser, parse_uint32(parser));
  const uint32_t *order = stack_pop_to(parser, base);
  bool *is_taken = arena_new(&parser->module->scratch, bool, count), moves_any = false;
  for (uint32_t i = 0; i < count; i++) {
    if (order[i] >= count || is_taken[order[i]])
      fail_at(parser, position, "an order must list each position once");
    is_taken[order[i]] = true;
    moves_any |= order[i] != i;
  }
  if (!moves_any) fail_at(parser, position, "an order must move at least two uses");
  return count;
}

void parse_use_list_order(Parser *parser) {
  Function *fn = parser->body.fn;
  Value local = NO_VALUE;
  if (accept_word(parser, "uselistorder_bb")) {
    Name function = parse_name(parser, TOKEN_GLOBAL, "the name of a function");
    expect(parser, ',');
    Name label = parse_name(parser, TOKEN_LOCAL, "the name of a block");
    fn = global_row(parser->module, find_global(parser, function))->body;
    if (!fn) fail_on_name(parser, function.position, "is not a function with a body");
    find_finished_block(parser, fn, label);
  } else {
    expect_word(parser, "uselistorder");
    Type type = parse_type(parser);
    if (fn && at(parser, TOKEN_LOCAL)) local = parse_local(parser, type);
    else parse_constant(parser, type);
  }
  expect(parser, ',');
  const char *position = here(parser);
  uint32_t count = parse_permutation(parser), uses = 0;
  if (!local || type_of(fn, local) == TYPE_LABEL) return;
  FOR_EACH_USE (use, fn, local) uses++;
  if (uses != count)
    fail_at(parser, position, "the order has %u positions, but the value has %u uses", count, uses);
}

/* ---- Bodies ---- */

static void finish_body(Parser *parser) {
  Body *body = &parser->body;
  for (uint32_t i = 0; i < body->forward.count; i++)
    if (!is_defined(body->fn, (Value)body->forward.items[i].handle))
      fail_on_name(parser, mention_position(parser, body->forward.items[i]), "is not defined");
  bind_block_addresses(parser);
  function_leave_workspace(body->fn, &body->workspace);

  for (uint32_t i = 0; i < body->names.count; i++) body->by_name.items[body->names.items[i]] = NO_VALUE;
  body->names.count = body->forward.count = body->numbered.dense.count = 0;
  body->numbered = (Numbering){.dense = body->numbered.dense};
  body->fn = nullptr;
}

void parse_body(Parser *parser, Global global) {
  Function *fn = parser->body.fn = function_create_in(parser->module, global, &parser->body.workspace);
  parser->body.start = here(parser);
  for (uint32_t i = 0; i < fn->argument_count; i++)
    define_value(parser, parser->parameter_names.items[i], function_argument(fn, i));
  expect(parser, '{');
  do parse_block(parser);
  while (!at(parser, '}') && !at_word(parser, "uselistorder"));
  while (at_word(parser, "uselistorder")) parse_use_list_order(parser);
  expect(parser, '}');
  finish_body(parser);
}
