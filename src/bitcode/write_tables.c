/* The tables that other records refer to: types, attributes, bundle tags and synchronization scopes. */
#include "bitcode/writer.h"

/* Types */

static void put_members(Writer *writer, const TypeRow *row) {
  for (uint32_t i = 0; i < row->member_count; i++) put_type(writer, row->members[i]);
}

/* Puts the operands, and returns the code. */
static uint32_t put_type_definition(Writer *writer, Type type) {
  StreamWriter *stream = &writer->stream;
  const TypeRow *row = type_row(writer->module, type);
  switch (row->kind) {
  case KIND_INTEGER:
  case KIND_BYTE: put(stream, row->width); return row->kind == KIND_BYTE ? TYPES_BYTE : TYPES_INTEGER;
  case KIND_POINTER: put(stream, row->address_space); return TYPES_POINTER;
  case KIND_VECTOR:
  case KIND_ARRAY:
    put(stream, row->length);
    put_type(writer, row->element);
    put_optional(stream, row->is_scalable);
    return row->kind == KIND_VECTOR ? TYPES_VECTOR : TYPES_ARRAY;
  case KIND_STRUCT:
    put(stream, row->is_packed);
    put_members(writer, row);
    return row->is_opaque       ? TYPES_OPAQUE
           : row->is_identified ? TYPES_IDENTIFIED_STRUCT
                                : TYPES_LITERAL_STRUCT;
  case KIND_FUNCTION:
    put(stream, row->is_variadic);
    put_type(writer, row->element);
    put_members(writer, row);
    return TYPES_FUNCTION;
  case KIND_TARGET:
    put(stream, row->member_count);
    put_members(writer, row);
    for (uint32_t i = 0; i < row->length; i++) put(stream, type_target_integer(row, i));
    return TYPES_TARGET;
  default: return plain_type_codes[type];
  }
}

static void write_types(Writer *writer) {
  StreamWriter *stream = &writer->stream;
  stream_begin_block(stream, BLOCK_TYPES);
  emit_number(stream, TYPES_COUNT, writer->types.handles.count);
  for (uint32_t i = 0; i < writer->types.handles.count; i++) {
    Type type = (Type)writer->types.handles.items[i];
    Symbol name = type_row(writer->module, type)->name;
    if (name) emit_text(stream, TYPES_NAME, symbol_text(writer->module, name));
    emit_record(stream, put_type_definition(writer, type));
  }
  stream_end_block(stream);
}

/* Attributes. A list is stored as groups, each of which is a set together with its slot. */

typedef struct AttributeGroup {
  AttributeSet set;
  uint32_t slot;
} AttributeGroup;

typedef struct AttributeGroups {
  Array(AttributeGroup) groups;
  Map numbers; /* By set and slot, from 1. */
} AttributeGroups;

static const AttributeListRow *numbered_list(const Writer *writer, uint32_t number) {
  return attribute_list_row(writer->module, (AttributeList)writer->attribute_lists.handles.items[number]);
}

static void enumerate_group(Writer *writer, AttributeGroups *all, AttributeGroup group) {
  uint64_t key = map_key_pair(group.set, group.slot);
  if (!group.set || map_get(&all->numbers, key)) return;
  array_push(&writer->arena, &all->groups, group);
  map_set(&writer->arena, &all->numbers, key, all->groups.count);
  const AttributeSetRow *row = attribute_set_row(writer->module, group.set);
  for (const Attribute *attribute = row->items; attribute < row->items + row->count; attribute++)
    if (attribute->kind != ATTRIBUTE_STRING && attribute_table[attribute->kind].form == ATTRIBUTE_FORM_TYPE)
      enumerate_type(writer, (Type)attribute->value);
}

static void put_string_attribute(Writer *writer, Attribute attribute) {
  StreamWriter *stream = &writer->stream;
  put(stream, attribute.value ? STORED_KEY_AND_VALUE : STORED_KEY);
  put_text(stream, symbol_text(writer->module, attribute.key));
  put(stream, 0);
  if (!attribute.value) return;
  put_text(stream, symbol_text(writer->module, (Symbol)attribute.value));
  put(stream, 0);
}

static void put_range_list(Writer *writer, Constant bounds) {
  const TypeRow *array = type_row(writer->module, constant_type(writer->module, bounds));
  put(&writer->stream, array->length / 2);
  put(&writer->stream, type_width(writer->module, array->element));
  for (uint64_t i = 0; i < array->length; i += 2) put_bounds(writer, bounds, i);
}

static void put_keyword_attribute(Writer *writer, Attribute attribute) {
  static const uint8_t stored_forms[] = {[ATTRIBUTE_FORM_FLAG] = STORED_FLAG,
                                         [ATTRIBUTE_FORM_NUMBER] = STORED_NUMBER,
                                         [ATTRIBUTE_FORM_TYPE] = STORED_TYPE,
                                         [ATTRIBUTE_FORM_RANGE] = STORED_RANGE,
                                         [ATTRIBUTE_FORM_RANGE_LIST] = STORED_RANGE_LIST};
  StreamWriter *stream = &writer->stream;
  const AttributeInfo *info = &attribute_table[attribute.kind];
  put(stream, stored_forms[info->form]);
  put(stream, info->bitcode_code);
  if (attribute.kind == ATTRIBUTE_MEMORY) {
    uint64_t version =
        writer->module->producer_version > BASE_RELEASE ? MEMORY_VERSION_NEWEST : MEMORY_VERSION_BASE;
    attribute.value |= version << MEMORY_VERSION_SHIFT;
  }
  switch (info->form) {
  case ATTRIBUTE_FORM_FLAG: break;
  case ATTRIBUTE_FORM_NUMBER: put(stream, attribute.value); break;
  case ATTRIBUTE_FORM_TYPE: put_type(writer, (Type)attribute.value); break;
  case ATTRIBUTE_FORM_RANGE: put_width_and_bounds(writer, (Constant)attribute.value); break;
  case ATTRIBUTE_FORM_RANGE_LIST: put_range_list(writer, (Constant)attribute.value); break;
  }
}

static void write_attributes(Writer *writer, const AttributeGroups *all) {
  StreamWriter *stream = &writer->stream;
  stream_begin_block(stream, BLOCK_ATTRIBUTE_GROUPS);
  for (uint32_t i = 0; i < all->groups.count; i++) {
    const AttributeSetRow *row = attribute_set_row(writer->module, all->groups.items[i].set);
    put(stream, i + 1);
    put(stream, all->groups.items[i].slot - 1);
    for (uint32_t j = 0; j < row->count; j++) {
      if (row->items[j].kind == ATTRIBUTE_STRING) put_string_attribute(writer, row->items[j]);
      else put_keyword_attribute(writer, row->items[j]);
    }
    emit_record(stream, ATTRIBUTES_GROUP);
  }
  stream_end_block(stream);

  stream_begin_block(stream, BLOCK_ATTRIBUTE_LISTS);
  for (uint32_t i = 0; i < writer->attribute_lists.handles.count; i++) {
    const AttributeListRow *row = numbered_list(writer, i);
    for (uint32_t slot = 0; slot < row->count; slot++)
      if (row->slots[slot]) put(stream, map_get(&all->numbers, map_key_pair(row->slots[slot], slot)));
    emit_record(stream, ATTRIBUTES_LIST);
  }
  stream_end_block(stream);
}

static void write_symbols(Writer *writer, uint32_t block, const Enumeration *symbols) {
  stream_begin_block(&writer->stream, block);
  for (uint32_t i = 0; i < symbols->handles.count; i++)
    emit_text(&writer->stream, TABLE_ENTRY, symbol_text(writer->module, (Symbol)symbols->handles.items[i]));
  stream_end_block(&writer->stream);
}

void bitcode_write_tables(Writer *writer) {
  AttributeGroups groups = {};
  for (uint32_t i = 0; i < writer->attribute_lists.handles.count; i++) {
    const AttributeListRow *row = numbered_list(writer, i);
    for (uint32_t slot = 0; slot < row->count; slot++)
      enumerate_group(writer, &groups, (AttributeGroup){row->slots[slot], slot});
  }
  write_types(writer);
  write_attributes(writer, &groups);
  write_symbols(writer, BLOCK_BUNDLE_TAGS, &writer->bundle_tags);
  write_symbols(writer, BLOCK_SYNC_SCOPES, &writer->sync_scopes);
}
