/* The records of debug information nodes, as debug_layout.h lays them out. */
#include "bitcode/reader.h"

static const DebugLayout *layout_of_record(Reader *reader) {
  uint32_t code = reader->stream.code;
  if (code < DEBUG_CODE_LIMIT && reader->debug_layouts[code]) return reader->debug_layouts[code];
  MetadataKind kind = debug_kind_of_code(code);
  if (!kind) fail_on_code(reader, "metadata");
  return reader->debug_layouts[code] = debug_layout_create(&reader->arena, kind);
}

static void split_wide(uint32_t *field, uint64_t number) {
  field[0] = (uint32_t)number;
  field[1] = (uint32_t)(number >> 32);
}

static Metadata take_string(Reader *reader) {
  uint64_t stored = take(&reader->stream);
  Metadata string = stored ? metadata_numbered(reader, stored - 1) : NO_METADATA;
  if (string && metadata_kind(reader->module, string) != METADATA_STRING)
    fail(reader, "expected a string of metadata");
  return string;
}

static Metadata take_plain_size(Reader *reader) {
  return metadata_constant(reader->module,
                           constant_unsigned(reader->module, TYPE_I64, take(&reader->stream)));
}

static Metadata take_counted_integer(Reader *reader) {
  StreamReader *stream = &reader->stream;
  uint64_t *stored = &stream->operands.items[stream->taken], count = *stored >> 32;
  *stored &= UINT32_MAX;
  Type type = take_integer_type(reader);
  return metadata_constant(reader->module, take_words(reader, type, count));
}

static void take_ptrauth(StreamReader *stream, uint32_t *fields) {
  uint64_t packed = take(stream);
  for (uint32_t i = 0; i < PTRAUTH_FIELD_COUNT; packed >>= ptrauth_widths[i++])
    fields[i] = (uint32_t)(packed & low_bits(ptrauth_widths[i]));
}

/* The record has at least one more operand. */
static void take_slot(Reader *reader, DebugSlot slot, bool sizes_are_nodes) {
  StreamReader *stream = &reader->stream;
  uint32_t *field = reader->handles.items + slot.position;
  switch (slot.form) {
  case SLOT_NUMBER: *field = take_below(stream, slot.largest + UINT64_C(1), "a debug node's number"); break;
  case SLOT_SIGNED:
  case SLOT_OR_ALL_ONES: *field = (uint32_t)take(stream); break;
  case SLOT_WIDE: split_wide(field, take(stream)); break;
  case SLOT_NODE: *field = take_optional_field(reader); break;
  case SLOT_STRING: *field = take_string(reader); break;
  case SLOT_SIZE: *field = sizes_are_nodes ? take_optional_field(reader) : take_plain_size(reader); break;
  case SLOT_INTEGER: *field = take_counted_integer(reader); break;
  case SLOT_LIST:
    while (operands_left(stream)) push_handle(reader, take_optional_field(reader));
    break;
  case SLOT_UNUSED: take_below(stream, 1, "an unused field's value"); break;
  case SLOT_PRESENT_NODE: *field = field_numbered(reader, take(stream)); break;
  case SLOT_PLUS_ONE: *field = take_32(stream, "a debug node's number") - 1; break;
  case SLOT_LANGUAGE: {
    uint64_t stored = take(stream);
    field[stored >= LANGUAGE_IS_NAME] =
        check_below(stream, stored & ~LANGUAGE_IS_NAME, UINT16_MAX + 1, "language");
    break;
  }
  case SLOT_PTRAUTH: take_ptrauth(stream, field); break;
  /* The field holds the type in between. */
  case SLOT_INTEGER_WIDTH:
    *field = take_integer_type(reader);
    if (operands_left(stream) < 2) fail(reader, "an enumerator has no value");
    break;
  case SLOT_INTEGER_WORDS:
    *field = metadata_constant(reader->module, take_words(reader, *field, operands_left(stream)));
    break;
  }
}

MetadataKind take_debug_node(Reader *reader, bool *is_distinct) {
  StreamReader *stream = &reader->stream;
  IndexArray *fields = &reader->handles;
  const DebugLayout *layout = layout_of_record(reader);
  String keyword = debug_node_table[layout->kind].keyword;
  uint64_t header = take(stream);
  if ((header & layout->version) != layout->version)
    fail(reader, "a %.*s has a layout from before LLVM %d", STRING_ARGUMENTS(keyword), OLDEST_RELEASE);
  *is_distinct = header & NODE_IS_DISTINCT;

  fields->count = 0;
  array_reserve(&reader->arena, fields, MAX_DEBUG_POSITIONS + 2 * (size_t)operands_left(stream));
  memcpy(fields->items, layout->presets, sizeof layout->presets);
  fields->count = layout->position_count;
  if (layout->has_header_field) fields->items[layout->header_position] = (header & NODE_HEADER_FIELD) != 0;
  for (uint32_t i = 0; i < layout->slot_count && operands_left(stream); i++)
    take_slot(reader, layout->slots[i], header & layout->size_bit);
  if (layout->kind == METADATA_EXPRESSION)
    for (; operands_left(stream); fields->count += 2) split_wide(fields->items + fields->count, take(stream));
  while (operands_left(stream))
    if (take(stream)) fail(reader, "a %.*s has a field that is unknown to nanopt", STRING_ARGUMENTS(keyword));
  if ((layout->kind == METADATA_LOCATION && !fields->items[DI_LOCATION_SCOPE]) ||
      (layout->kind == METADATA_ENUMERATOR && !fields->items[DI_ENUMERATOR_VALUE]))
    fail(reader, "a %.*s is too short", STRING_ARGUMENTS(keyword));
  return layout->kind;
}
