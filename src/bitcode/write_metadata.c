/* The module's metadata: the kinds of attachment, the nodes, and what names or carries them outside bodies.
 */
#include "bitcode/writer.h"

static void write_attachment_kinds(Writer *writer) {
  Module *module = writer->module;
  stream_begin_block(&writer->stream, BLOCK_ATTACHMENT_KINDS);
  for (uint32_t kind = 0; kind < module->attachment_names.count; kind++) {
    put(&writer->stream, kind);
    emit_text(&writer->stream, NODES_ATTACHMENT_KIND,
              symbol_text(module, module->attachment_names.items[kind]));
  }
  stream_end_block(&writer->stream);
}

void put_attachment_pairs(Writer *writer, Attachments attachments) {
  const AttachmentsRow *row = attachments_row(writer->module, attachments);
  for (uint32_t i = 0; i < row->count; i++) {
    put(&writer->stream, row->items[i].kind);
    put_node(writer, row->items[i].node);
  }
}

/* They are numbered first, and share one record. Returns how many there are. */
static uint32_t write_strings(Writer *writer) {
  Module *module = writer->module;
  const Metadata *nodes = (const Metadata *)writer->metadata.handles.items;
  uint32_t count = 0;
  while (count < writer->metadata.handles.count && metadata_kind(module, nodes[count]) == METADATA_STRING)
    count++;
  if (!count) return 0;

  String *parts = arena_allocate(&writer->arena, (count + 1) * sizeof *parts);
  for (uint32_t i = 0; i < count; i++) parts[i + 1] = metadata_as_string(module, nodes[i]);
  parts[0] = pack_lengths(&writer->arena, parts + 1, count, WIDTH_STRING_LENGTH);
  put(&writer->stream, count);
  put(&writer->stream, parts[0].length);
  emit_with_blob(&writer->stream, NODES_STRINGS, parts, count + 1);
  return count;
}

static void put_nodes_from(Writer *writer, const MetadataRow *row, uint32_t position) {
  for (; position < row->count; position++) put_optional_node(writer, (Metadata)row->fields[position]);
}

/* Debug information */

/* One that is missing is a zero of one bit. */
static const ConstantRow *integer_field(Module *module, uint32_t field) {
  Constant constant = metadata_as_constant(module, (Metadata)field);
  return constant_row(module, constant ? constant : constant_bool(module, false));
}

static uint64_t packed_ptrauth(const uint32_t *fields) {
  uint64_t packed = 0;
  for (uint32_t i = PTRAUTH_FIELD_COUNT; i--;) packed = packed << ptrauth_widths[i] | fields[i];
  return packed;
}

static void put_slot(Writer *writer, const MetadataRow *row, DebugSlot slot) {
  Module *module = writer->module;
  StreamWriter *stream = &writer->stream;
  const uint32_t *field = row->fields + slot.position;
  switch (slot.form) {
  case SLOT_NUMBER: put(stream, *field); break;
  case SLOT_SIGNED: put(stream, (uint64_t)sign_extend(*field, 32)); break;
  case SLOT_WIDE: put(stream, debug_wide(row, slot.position)); break;
  case SLOT_NODE:
  case SLOT_STRING:
  case SLOT_SIZE: put_optional_node(writer, (Metadata)*field); break;
  case SLOT_INTEGER: {
    const ConstantRow *integer = integer_field(module, *field);
    put(stream, (uint64_t)significant_word_count(integer) << 32 | type_width(module, integer->type));
    put_significant_words(writer, integer);
    break;
  }
  case SLOT_LIST: put_nodes_from(writer, row, slot.position); break;
  case SLOT_UNUSED: put(stream, 0); break;
  case SLOT_PRESENT_NODE: put_node(writer, (Metadata)*field); break;
  case SLOT_PLUS_ONE: put(stream, *field == DEBUG_ABSENT ? 0 : *field + 1); break;
  case SLOT_OR_ALL_ONES: put(stream, *field == DEBUG_ABSENT ? UINT64_MAX : *field); break;
  case SLOT_LANGUAGE: put(stream, field[1] ? field[1] | LANGUAGE_IS_NAME : field[0]); break;
  case SLOT_PTRAUTH: put(stream, packed_ptrauth(field)); break;
  case SLOT_INTEGER_WIDTH: put(stream, type_width(module, integer_field(module, *field)->type)); break;
  case SLOT_INTEGER_WORDS: put_significant_words(writer, integer_field(module, *field)); break;
  }
}

static void write_debug_node(Writer *writer, const MetadataRow *row) {
  StreamWriter *stream = &writer->stream;
  const DebugLayout **known = &writer->debug_layouts[row->kind];
  const DebugLayout *layout = *known ? *known : (*known = debug_layout_create(&writer->arena, row->kind));
  uint64_t header = layout->version | layout->size_bit;
  if (row->is_distinct) header |= NODE_IS_DISTINCT;
  if (layout->has_header_field && row->fields[layout->header_position]) header |= NODE_HEADER_FIELD;
  put(stream, header);
  uint32_t count =
      writer->module->producer_version > BASE_RELEASE ? layout->slot_count : layout->base_slot_count;
  for (uint32_t i = 0; i < count; i++) put_slot(writer, row, layout->slots[i]);
  if (row->kind == METADATA_EXPRESSION)
    for (uint32_t i = 0; i < debug_expression_length(row); i++) put(stream, debug_expression_element(row, i));
  emit_record(stream, layout->code);
}

static void write_node(Writer *writer, const MetadataRow *row) {
  if (row->kind == METADATA_CONSTANT) {
    put_type(writer, constant_type(writer->module, (Constant)row->fields[0]));
    put_constant(writer, (Constant)row->fields[0]);
    emit_record(&writer->stream, NODES_VALUE);
  } else if (row->kind == METADATA_TUPLE) {
    put_nodes_from(writer, row, 0);
    emit_record(&writer->stream, row->is_distinct ? NODES_DISTINCT_TUPLE : NODES_TUPLE);
  } else {
    write_debug_node(writer, row);
  }
}

/* The order of the numbers is not that of the rows in memory, so each row is fetched ahead, in two steps. */
static void write_nodes(Writer *writer, uint32_t first) {
  const uint32_t *nodes = writer->metadata.handles.items;
  for (uint32_t i = first, count = writer->metadata.handles.count; i < count; i++) {
    if (i + 2 * PREFETCH_LEAD < count) {
      prefetch(&writer->module->metadata.rows.items[nodes[i + 2 * PREFETCH_LEAD]]);
      prefetch(metadata_row(writer->module, nodes[i + PREFETCH_LEAD]));
    }
    write_node(writer, metadata_row(writer->module, nodes[i]));
  }
}

static void write_named_metadata(Writer *writer, const NamedMetadata *named) {
  emit_text(&writer->stream, NODES_NAME, symbol_text(writer->module, named->name));
  for (uint32_t i = 0; i < named->operands.count; i++) put_node(writer, named->operands.items[i]);
  emit_record(&writer->stream, NODES_NAMED);
}

void bitcode_write_metadata(Writer *writer) {
  Module *module = writer->module;
  StreamWriter *stream = &writer->stream;
  write_attachment_kinds(writer);
  stream_begin_block(stream, BLOCK_METADATA);
  write_nodes(writer, write_strings(writer));
  for (uint32_t i = 0; i < module->named_metadata.count; i++)
    write_named_metadata(writer, &module->named_metadata.items[i]);
  for (uint32_t i = 0; i < writer->global_count; i++) {
    const GlobalRow *row =
        global_row(module, constant_row(module, (Constant)writer->values.handles.items[i])->global);
    if (!row->attachments || row->body) continue;
    put(stream, i);
    put_attachment_pairs(writer, row->attachments);
    emit_record(stream, NODES_GLOBAL_ATTACHMENTS);
  }
  stream_end_block(stream);
}
