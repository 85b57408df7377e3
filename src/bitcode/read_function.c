/* The block of a function's body: its values and their numbers, its names and its attachments. */
#include "bitcode/body_reader.h"

/* Values */

/* An old constant expression becomes an instruction at the start of the function, where it serves every use.
 * The limit on a constant's nesting bounds the recursion. */
static Value expand_expression(Reader *reader, const Draft *draft) {
  Function *fn = reader->body.fn;
  if (opcode_has(draft->operation.op, OPCODE_DIVIDES) || !fn->entry)
    fail(reader, "LLVM 22 cannot express a constant '%s' here", opcode_table[draft->operation.op].keyword);
  Value *operands = arena_new(&reader->arena, Value, draft->count);
  for (uint32_t i = 0; i < draft->count; i++)
    operands[i] = value_numbered(reader, draft->operands[i], NO_TYPE);
  Value instruction = instruction_create(fn, draft->operation, operands, draft->count);
  Value last = reader->body.last_expansion;
  instruction_insert(fn, instruction, last ? position_after(fn, last) : position_at_start(fn, fn->entry));
  return reader->body.last_expansion = instruction;
}

static Value borrow_constant(Reader *reader, uint32_t number) {
  const ConstantEntry *entry = &reader->constants.items[number];
  if (number < reader->body.first_value) array_push(&reader->arena, &reader->body.borrowed, number);
  return entry->constant ? value_constant(reader->body.fn, entry->constant)
                         : expand_expression(reader, entry->draft);
}

static Value create_placeholder(Reader *reader, uint32_t number, Type type) {
  if (!type || number - reader->next_value > stream_bits_left(&reader->stream))
    stream_fail_range(&reader->stream, number, "value number");
  reader->body.placeholder_count++;
  return value_create(reader->body.fn, (Operation){.op = OP_PLACEHOLDER, .type = type});
}

Value find_or_await_value(Reader *reader, uint32_t number, Type type) {
  Value value = number < reader->next_value ? borrow_constant(reader, number)
                                            : create_placeholder(reader, number, type);
  array_extend(&reader->arena, &reader->values, (size_t)number + 1);
  return reader->values.items[number] = value;
}

static inline void define_value(Reader *reader, Value value) {
  Function *fn = reader->body.fn;
  uint32_t number = reader->next_value++;
  if (number == reader->values.count) {
    array_push(&reader->arena, &reader->values, value);
    return;
  }
  array_extend(&reader->arena, &reader->values, (size_t)number + 1);
  Value placeholder = reader->values.items[number];
  reader->values.items[number] = value;
  if (!placeholder) return;
  if (type_of(fn, placeholder) != type_of(fn, value))
    fail(reader, "a value has another type than its earlier uses gave it");
  instruction_replace(fn, placeholder, value);
  reader->body.placeholder_count--;
}

Value finish_instruction(Reader *reader, Operation operation) {
  BodyReader *body = &reader->body;
  if (!body->block) fail(reader, "an instruction stands in no block");
  Value instruction =
      instruction_append(body->fn, body->block, operation, body->operands.items, body->operands.count);
  body->operands.count = 0;
  array_push(&reader->arena, &body->instructions, instruction);
  if (opcode_has(operation.op, OPCODE_TERMINATES))
    body->block = body->block < body->block_count ? body->block + 1 : NO_BLOCK;
  if (operation.type != TYPE_VOID) define_value(reader, instruction);
  return instruction;
}

/* The parts of a body */

static void read_block_count(Reader *reader) {
  BodyReader *body = &reader->body;
  uint64_t count = take(&reader->stream);
  if (body->block_count || !count ||
      count > stream_bits_left(&reader->stream) / reader->stream.scope.id_width)
    stream_fail_range(&reader->stream, count, "block count");
  body->block_count = (uint32_t)count;
  for (uint32_t i = 0; i < count; i++) block_create(body->fn, NO_BLOCK);
  assert(body->fn->last_block == count);
  body->block = body->fn->entry;
  bind_requested_blocks(reader);
}

static Value take_named_value(Reader *reader) {
  if (reader->stream.code == NAME_OF_BLOCK) return take_label(reader);
  if (reader->stream.code != NAME_OF_VALUE) fail_on_code(reader, "a name");
  Value value = reader->values.items[take_below(&reader->stream, reader->values.count, "value number")];
  if (!value || is_constant(reader->body.fn, value))
    fail(reader, "only arguments and instructions can be named");
  return value;
}

static void read_names(Reader *reader) {
  for (stream_enter(&reader->stream); stream_next_record(&reader->stream);) {
    Value value = take_named_value(reader);
    notes_of(reader->body.fn, value)->name = take_symbol(reader);
  }
}

static void read_instruction_attachments(Reader *reader) {
  BodyReader *body = &reader->body;
  Value instruction =
      body->instructions.items[take_below(&reader->stream, body->instructions.count, "instruction number")];
  Attachments attachments = take_attachments(reader);
  const AttachmentsRow *row = attachments_row(reader->module, attachments);
  for (uint32_t i = 0; i < row->count; i++)
    if (row->items[i].kind == (i ? row->items[i - 1].kind : ATTACHMENT_DBG))
      fail(reader, "an instruction has two attachments of one kind, or a location among them");
  if (instruction) notes_of(body->fn, instruction)->attachments = attachments;
}

static void read_attachments(Reader *reader) {
  StreamReader *stream = &reader->stream;
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code != NODES_ATTACHMENTS) fail_on_code(reader, "an attachment");
    if (operands_left(stream) % 2) read_instruction_attachments(reader);
    else function_global(reader->body.fn)->attachments = take_attachments(reader);
  }
}

static void read_body_block(Reader *reader) {
  switch (reader->stream.code) {
  case BLOCK_CONSTANTS: bitcode_read_constants(reader); break;
  case BLOCK_METADATA: bitcode_read_metadata(reader); break;
  case BLOCK_NAMES: read_names(reader); break;
  case BLOCK_ATTACHMENTS: read_attachments(reader); break;
  default: stream_skip(&reader->stream); /* Orders of use lists. */
  }
}

static inline void read_body_record(Reader *reader) {
  switch (reader->stream.code) {
  case BODY_BLOCK_COUNT: read_block_count(reader); break;
  case BODY_LOCATION:
  case BODY_SAME_LOCATION: bitcode_read_location(reader); break;
  case BODY_DEBUG_VALUE:
  case BODY_DEBUG_DIRECT_VALUE:
  case BODY_DEBUG_DECLARE:
  case BODY_DEBUG_DECLARE_VALUE:
  case BODY_DEBUG_ASSIGN:
  case BODY_DEBUG_LABEL: bitcode_read_debug_record(reader); break;
  case BODY_BUNDLE: bitcode_read_bundle(reader); break;
  case BODY_CALL:
  case BODY_INVOKE:
  case BODY_CALLBR: bitcode_read_call(reader); break;
  case BODY_BLOCK_ADDRESS_USERS: break; /* For readers that load one function at a time. */
  default: bitcode_read_instruction(reader);
  }
}

/* The body as a whole */

static void begin_body(Reader *reader, Global global) {
  BodyReader *body = &reader->body;
  const TypeRow *signature = type_row(reader->module, global_row(reader->module, global)->value_type);
  charge_allowance(reader, signature->member_count * sizeof(Node));
  body->fn = function_create_in(reader->module, global, &body->workspace);
  body->first_value = reader->next_value;
  body->block_count = body->instructions.count = body->local_metadata.count = 0;
  body->last_expansion = NO_VALUE;
  array_extend(&reader->arena, &reader->values, reader->next_value);
  for (uint32_t i = 0; i < body->fn->argument_count; i++)
    define_value(reader, function_argument(body->fn, i));
}

static void end_body(Reader *reader) {
  BodyReader *body = &reader->body;
  if (body->block || !body->block_count) fail(reader, "a function ends before its last block does");
  if (body->placeholder_count) fail(reader, "a function uses a value that it never defines");
  if (body->bundles.count) fail(reader, "an operand bundle belongs to no call");
  bitcode_finish_locations(reader);
  for (uint32_t i = 1; i < body->fn->records.count; i++)
    if (!record_row(body->fn, i)->location) fail(reader, "a debug intrinsic has no location");
  function_leave_workspace(body->fn, &body->workspace);
  body->fn = nullptr;
  while (body->borrowed.count) reader->values.items[array_pop(&body->borrowed)] = NO_VALUE;
  reader->next_value = reader->values.count = reader->constants.count = body->first_value;
}

void bitcode_read_function(Reader *reader, Global global) {
  uint32_t first_node = reader->next_node;
  begin_body(reader, global);
  stream_enter(&reader->stream);
  for (Entry entry; (entry = stream_next(&reader->stream)) != ENTRY_END;) {
    if (entry == ENTRY_RECORD) read_body_record(reader);
    else read_body_block(reader);
  }
  end_body(reader);
  reader->next_node = reader->nodes.count = first_node;
}
