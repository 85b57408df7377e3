/* The block of each function body: the metadata that wraps its values, its instructions with their locations
 * and debug records, and then its names and attachments. */
#include "bitcode/body_writer.h"

#include "ir/local_names.h"

typedef struct AttachedInstruction {
  uint32_t index; /* Among all instructions, with a result or not. */
  Attachments attachments;
} AttachedInstruction;

/* The arrays are reused from one function to the next. */
typedef struct FunctionWriter {
  BodyWriter body;
  uint32_t next_node;
  IndexArray wrappers; /* By Value: the number of the metadata that wraps it, plus one. */
  IndexArray
      record_nodes; /* By Record: the number of its first operand, plus one; or 0 if that is in line. */
  ValueArray local_metadata; /* The call arguments that are OP_LOCAL_METADATA. */
  ValueArray named;
  LocalNames names;
  Array(AttachedInstruction) attached;
} FunctionWriter;

static void clear_to_length(Arena *arena, IndexArray *array, uint32_t length) {
  array->count = 0;
  array_extend(arena, array, length);
}

/* Numbers */

/* 0 for a constant that nothing uses any more. */
static uint32_t constant_number(const Writer *writer, Constant constant, Type type) {
  const Enumeration *enumeration = type == TYPE_METADATA ? &writer->metadata : &writer->values;
  uint32_t handle = type == TYPE_METADATA ? (uint32_t)storable_argument(writer->module, constant) : constant;
  return is_enumerated(enumeration, handle) ? number_in(enumeration, handle) : 0;
}

static inline void give_number(FunctionWriter *function, Value value, uint32_t number) {
  function->body.numbers.items[value] = number;
  if (notes_of(function->body.fn, value)->name)
    array_push(&function->body.writer->arena, &function->named, value);
}

/* Returns the number of blocks. */
static uint32_t number_values(FunctionWriter *function) {
  BodyWriter *body = &function->body;
  Writer *writer = body->writer;
  Function *fn = body->fn;
  clear_to_length(&writer->arena, &body->numbers, fn->nodes.count);
  for (Value value = 1; value < fn->nodes.count; value++) {
    const Operation *operation = operation_of(fn, value);
    if (operation->op == OP_CONSTANT)
      body->numbers.items[value] = constant_number(writer, operation->constant, operation->type);
    else if (operation->op == OP_LOCAL_METADATA && has_uses(fn, value))
      array_push(&writer->arena, &function->local_metadata, value);
  }

  uint32_t number = writer->values.handles.count, block_count = 0;
  for (uint32_t i = 0; i < fn->argument_count; i++) give_number(function, function_argument(fn, i), number++);
  body->next_number = number;
  FOR_EACH_BLOCK (block, fn) {
    give_number(function, block_label(fn, block), block_count++);
    FOR_EACH_INSTRUCTION (instruction, fn, block)
      if (type_of(fn, instruction) != TYPE_VOID) give_number(function, instruction, number++);
  }
  return block_count;
}

/* Metadata of the function's own */

/* Call it before putting the operands of each record, so that a function that needs no block has none. */
static uint32_t begin_local_node(FunctionWriter *function) {
  if (function->next_node == function->body.writer->metadata.handles.count)
    stream_begin_block(function->body.stream, BLOCK_METADATA);
  return function->next_node++;
}

/* The number of a value as metadata. Writes that if it is new. */
static uint32_t wrap(FunctionWriter *function, Value value) {
  BodyWriter *body = &function->body;
  if (type_of(body->fn, value) == TYPE_METADATA && is_constant(body->fn, value))
    return number_of(body, value);
  uint32_t *wrapper = &function->wrappers.items[value];
  if (!*wrapper) {
    *wrapper = begin_local_node(function) + 1;
    put_type(body->writer, type_of(body->fn, value));
    emit_number(body->stream, NODES_VALUE, number_of(body, value));
  }
  return *wrapper - 1;
}

static uint32_t write_argument_list(FunctionWriter *function, Record record) {
  Function *fn = function->body.fn;
  uint32_t count = record_row(fn, record)->value_count;
  for (uint32_t i = 0; i < count; i++) wrap(function, record_value(fn, record, i));
  uint32_t number = begin_local_node(function);
  for (uint32_t i = 0; i < count; i++)
    put(function->body.stream, wrap(function, record_value(fn, record, i)));
  emit_record(function->body.stream, NODES_ARGUMENT_LIST);
  return number;
}

/* Values numbered below `known` are defined by the time that a reader meets the record. */
static void wrap_record_values(FunctionWriter *function, Record record, uint32_t known) {
  Function *fn = function->body.fn;
  const RecordRow *row = record_row(fn, record);
  if (row->kind == RECORD_LABEL) return;
  if (row->kind == RECORD_ASSIGN) wrap(function, value_survivor(fn, row->address));
  if (row->is_list) {
    function->record_nodes.items[record] = write_argument_list(function, record) + 1;
    return;
  }
  Value value = record_value(fn, record, 0);
  bool is_in_line = row->kind == RECORD_VALUE && type_of(fn, value) != TYPE_METADATA &&
                    number_of(&function->body, value) < known;
  if (!is_in_line) function->record_nodes.items[record] = wrap(function, value) + 1;
}

static void write_local_metadata(FunctionWriter *function) {
  BodyWriter *body = &function->body;
  Writer *writer = body->writer;
  Function *fn = body->fn;
  if (!function->local_metadata.count && !fn->records.count) return;
  function->next_node = writer->metadata.handles.count;
  clear_to_length(&writer->arena, &function->wrappers, fn->nodes.count);
  clear_to_length(&writer->arena, &function->record_nodes, fn->records.count);
  for (uint32_t i = 0; i < function->local_metadata.count; i++) {
    Value argument = function->local_metadata.items[i];
    body->numbers.items[argument] = wrap(function, value_survivor(fn, operation_of(fn, argument)->local));
  }
  uint32_t known = body->next_number;
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      known += type_of(fn, instruction) != TYPE_VOID;
      FOR_EACH_RECORD (record, fn, instruction) wrap_record_values(function, record, known);
    }
  if (function->next_node > writer->metadata.handles.count) stream_end_block(body->stream);
}

/* Instructions */

static void write_record(FunctionWriter *function, Record record) {
  BodyWriter *body = &function->body;
  Writer *writer = body->writer;
  const RecordRow *row = record_row(body->fn, record);
  uint32_t code = debug_record_codes[row->kind], node = function->record_nodes.items[record];
  put_node(writer, row->location);
  put_node(writer, row->variable);
  if (row->kind != RECORD_LABEL) put_node(writer, row->expression);
  if (node) {
    put(body->stream, node - 1);
  } else if (row->kind != RECORD_LABEL) {
    put_value(body, record_value(body->fn, record, 0));
    code = BODY_DEBUG_DIRECT_VALUE;
  }
  if (row->kind == RECORD_ASSIGN) {
    put_node(writer, row->assign_id);
    put_node(writer, row->address_expression);
    put(body->stream, wrap(function, value_survivor(body->fn, row->address)));
  }
  emit_record(body->stream, code);
}

static void write_location(Writer *writer, Metadata location) {
  StreamWriter *stream = &writer->stream;
  const MetadataRow *row = metadata_row(writer->module, location);
  put(stream, row->fields[DI_LOCATION_LINE]);
  put(stream, row->fields[DI_LOCATION_COLUMN]);
  put_optional_node(writer, (Metadata)row->fields[DI_LOCATION_SCOPE]);
  put_optional_node(writer, (Metadata)row->fields[DI_LOCATION_INLINED_AT]);
  put(stream, row->fields[DI_LOCATION_IS_IMPLICIT_CODE]);
  put(stream, debug_wide(row, DI_LOCATION_ATOM_GROUP));
  put(stream, row->fields[DI_LOCATION_ATOM_RANK]);
  emit_record(stream, BODY_LOCATION);
}

static void write_instructions(FunctionWriter *function) {
  BodyWriter *body = &function->body;
  Writer *writer = body->writer;
  Function *fn = body->fn;
  Metadata last_location = NO_METADATA;
  uint32_t index = 0;
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      bitcode_write_instruction(body, instruction);
      const NodeNotes *notes = notes_of(fn, instruction);
      if (notes->attachments)
        array_push(&writer->arena, &function->attached, (AttachedInstruction){index, notes->attachments});
      index++;
      if (notes->location && notes->location == last_location) emit_record(body->stream, BODY_SAME_LOCATION);
      else if (metadata_kind(fn->module, notes->location) == METADATA_LOCATION)
        write_location(writer, last_location = notes->location);
      FOR_EACH_RECORD (record, fn, instruction) write_record(function, record);
    }
}

/* Names and attachments */

static void write_names(FunctionWriter *function) {
  BodyWriter *body = &function->body;
  if (!function->named.count) return;
  const Symbol *names = local_names_assign(&function->names, body->fn);
  stream_begin_block(body->stream, BLOCK_NAMES);
  for (uint32_t i = 0; i < function->named.count; i++) {
    Value value = function->named.items[i];
    put(body->stream, number_of(body, value));
    emit_text(body->stream, opcode_of(body->fn, value) == OP_LABEL ? NAME_OF_BLOCK : NAME_OF_VALUE,
              symbol_text(body->fn->module, names[value]));
  }
  stream_end_block(body->stream);
}

static void write_attachments(FunctionWriter *function) {
  Writer *writer = function->body.writer;
  StreamWriter *stream = &writer->stream;
  Attachments own = function_global(function->body.fn)->attachments;
  if (!own && !function->attached.count) return;
  stream_begin_block(stream, BLOCK_ATTACHMENTS);
  if (own) {
    put_attachment_pairs(writer, own);
    emit_record(stream, NODES_ATTACHMENTS);
  }
  for (uint32_t i = 0; i < function->attached.count; i++) {
    put(stream, function->attached.items[i].index);
    put_attachment_pairs(writer, function->attached.items[i].attachments);
    emit_record(stream, NODES_ATTACHMENTS);
  }
  stream_end_block(stream);
}

void bitcode_write_functions(Writer *writer) {
  StreamWriter *stream = &writer->stream;
  FunctionWriter function = {.body = {.writer = writer, .stream = stream}, .names.arena = &writer->arena};
  FOR_EACH_GLOBAL (global, writer->module, GLOBAL_FUNCTION) {
    prefetch_functions_after(writer->module, global);
    if (!(function.body.fn = global_row(writer->module, global)->body)) continue;
    function.local_metadata.count = function.named.count = function.attached.count = 0;
    stream_begin_block(stream, BLOCK_FUNCTION);
    emit_number(stream, BODY_BLOCK_COUNT, number_values(&function));
    write_local_metadata(&function);
    write_instructions(&function);
    write_names(&function);
    write_attachments(&function);
    stream_end_block(stream);
  }
}
