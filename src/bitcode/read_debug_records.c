/* What ties a function's instructions and values to metadata: locations, debug records, the calls of
 * llvm.dbg.* that stood for those up to LLVM 18, and other arguments of type `metadata`. */
#include "bitcode/body_reader.h"

#include "upgrade/upgrade.h"

/* Locations */

static void take_location(Reader *reader, uint32_t *fields) {
  StreamReader *stream = &reader->stream;
  fields[DI_LOCATION_LINE] = take_32(stream, "line");
  fields[DI_LOCATION_COLUMN] = take_below(stream, UINT16_MAX + 1, "column");
  fields[DI_LOCATION_SCOPE] = node_numbered(reader, take(stream) - 1);
  uint64_t inlined_at = take(stream);
  fields[DI_LOCATION_INLINED_AT] = inlined_at ? node_numbered(reader, inlined_at - 1) : NO_METADATA;
  fields[DI_LOCATION_IS_IMPLICIT_CODE] = take_optional(stream) != 0;
  uint64_t atom_group = take_optional(stream);
  fields[DI_LOCATION_ATOM_GROUP] = (uint32_t)atom_group;
  fields[DI_LOCATION_ATOM_GROUP + 1] = (uint32_t)(atom_group >> 32);
  fields[DI_LOCATION_ATOM_RANK] = take_optional_below(stream, UINT8_MAX + 1, "atom rank");
}

void bitcode_read_location(Reader *reader) {
  BodyReader *body = &reader->body;
  if (!body->instructions.count) fail(reader, "a location follows no instruction");
  array_push(
      &reader->arena, &body->locations,
      (PendingLocation){.instruction = array_last(&body->instructions), .record = body->intrinsic_record});
  if (reader->stream.code == BODY_LOCATION) take_location(reader, array_last(&body->locations).fields);
}

void bitcode_finish_locations(Reader *reader) {
  BodyReader *body = &reader->body;
  const PendingLocation *first = body->locations.items;
  MetadataRow head = {.kind = METADATA_LOCATION, .count = COUNT_OF(first->fields)};
  for (uint32_t i = 0; i < body->locations.count; i++)
    if (first[i].fields[DI_LOCATION_SCOPE])
      metadata_prefetch(reader->module, head.kind, first[i].fields, head.count);
  Metadata location = NO_METADATA;
  for (uint32_t i = 0; i < body->locations.count; i++) {
    if (first[i].fields[DI_LOCATION_SCOPE])
      location = settle_or_defer(reader, NO_METADATA, &head, first[i].fields);
    if (first[i].instruction) notes_of(body->fn, first[i].instruction)->location = location;
    else record_row(body->fn, first[i].record)->location = location;
  }
  body->locations.count = 0;
}

/* Values within metadata */

/* What a debug record holds for metadata that is no list. */
static Value unwrap_value(Reader *reader, uint64_t number) {
  const LocalMetadata *local = local_metadata_numbered(reader, number);
  if (local && local->is_list) fail(reader, "a list of values stands where one value should");
  if (local) return value_of_type(reader, local->value, local->type);
  Metadata metadata = metadata_numbered(reader, number);
  Constant constant = metadata_as_constant(reader->module, metadata);
  return value_constant(reader->body.fn, constant ? constant : constant_metadata(reader->module, metadata));
}

/* An argument names metadata as if it were a value. */
Value take_metadata_argument(Reader *reader) {
  Function *fn = reader->body.fn;
  uint32_t number = take_value_number(reader);
  if (!local_metadata_numbered(reader, number))
    return value_constant(fn, constant_metadata(reader->module, metadata_numbered(reader, number)));
  return value_create(
      fn, (Operation){.op = OP_LOCAL_METADATA, .type = TYPE_METADATA, .local = unwrap_value(reader, number)});
}

/* Debug records. Their values collect in the body's `operands`. */

static void add_described_values(Reader *reader, RecordRow *row, uint64_t number) {
  const LocalMetadata *local = local_metadata_numbered(reader, number);
  row->is_list = local && local->is_list;
  if (!row->is_list) {
    add_operand(reader, unwrap_value(reader, number));
    return;
  }
  charge_allowance(reader, local->count * sizeof(Value));
  for (uint32_t i = 0; i < local->count; i++) add_operand(reader, unwrap_value(reader, local->members[i]));
}

static Record insert_record(Reader *reader, RecordRow row, Position position) {
  ValueArray *values = &reader->body.operands;
  row.value_count = values->count;
  values->count = 0;
  return record_insert(reader->body.fn, row, values->items, position);
}

static Metadata take_node(Reader *reader) { return node_numbered(reader, take(&reader->stream)); }

void bitcode_read_debug_record(Reader *reader) {
  BodyReader *body = &reader->body;
  StreamReader *stream = &reader->stream;
  if (!body->instructions.count || !array_last(&body->instructions))
    fail(reader, "a debug record follows no instruction");
  RecordRow row = {.kind = RECORD_VALUE};
  for (unsigned kind = RECORD_VALUE; kind < RECORD_KIND_COUNT; kind++)
    if (debug_record_codes[kind] == stream->code) row.kind = (RecordKind)kind;
  row.location = take_node(reader);
  row.variable = take_node(reader);
  if (row.kind != RECORD_LABEL) {
    row.expression = take_node(reader);
    if (stream->code == BODY_DEBUG_DIRECT_VALUE) add_operand(reader, take_typed(reader));
    else add_described_values(reader, &row, take(stream));
  }
  if (row.kind == RECORD_ASSIGN) {
    row.assign_id = take_node(reader);
    row.address_expression = take_node(reader);
    row.address = unwrap_value(reader, take(stream));
  }
  insert_record(reader, row, position_before(body->fn, array_last(&body->instructions)));
}

static Metadata take_node_argument(Reader *reader) {
  return node_numbered(reader, take_value_number(reader));
}

bool take_debug_intrinsic(Reader *reader, Value callee) {
  BodyReader *body = &reader->body;
  String name = symbol_text(reader->module, global_row(reader->module, global_of(body->fn, callee))->name);
  RecordRow row = {.kind = record_kind_of_intrinsic(name)};
  if (!row.kind) return false;
  if (!body->block) fail(reader, "an instruction stands in no block");
  if (row.kind != RECORD_LABEL) add_described_values(reader, &row, take_value_number(reader));
  row.variable = take_node_argument(reader);
  if (row.kind != RECORD_LABEL) row.expression = take_node_argument(reader);
  if (row.kind == RECORD_ASSIGN) {
    row.assign_id = take_node_argument(reader);
    row.address = unwrap_value(reader, take_value_number(reader));
    row.address_expression = take_node_argument(reader);
  }
  body->intrinsic_record = insert_record(reader, row, position_at_end(body->block));
  array_push(&reader->arena, &body->instructions, NO_VALUE);
  return true;
}
