/* Numbers and writes metadata. The fields of debug information follow the schema in debug_nodes.def. */
#include "number/integer.h"
#include "text/writing.h"

/* Strings, constants and expressions are written out wherever they are used. */
static bool has_number(MetadataKind kind) { return kind >= METADATA_TUPLE && kind != METADATA_EXPRESSION; }

void number_metadata(Writer *writer, Metadata root) {
  metadata_walk_add(&writer->metadata_walk, root);
  for (Metadata node; (node = metadata_walk_next(&writer->metadata_walk));) {
    if (!has_number(metadata_kind(writer->module, node))) continue;
    array_push(&writer->arena, &writer->numbered_metadata, node);
    writer->metadata_numbers[node] = writer->numbered_metadata.count;
  }
}

static void put_keyword_or_number(Writer *writer, KeywordTable table, uint64_t number) {
  String keyword = keyword_for(table, number);
  if (keyword.length) put(writer, keyword);
  else put_number(writer, number);
}

static void put_debug_expression(Writer *writer, const MetadataRow *row) {
  /* Bare numbers keep an invalid expression as it is. */
  bool is_valid = debug_expression_is_valid(row);
  uint32_t next_operation = 0;
  uint64_t operation = 0;
  put_text(writer, "!DIExpression(");
  for (uint32_t i = 0; i < debug_expression_length(row); i++) {
    uint64_t element = debug_expression_element(row, i);
    put_comma(writer, i);
    if (is_valid && i == next_operation) {
      operation = element;
      next_operation += debug_operation_length(operation);
      put_keyword_or_number(writer, KEYWORDS_DWARF_OPERATION, operation);
    } else if (operation == DW_OP_LLVM_convert && i + 1 == next_operation) {
      put_keyword_or_number(writer, KEYWORDS_DWARF_ENCODING, element);
    } else {
      put_number(writer, element);
    }
  }
  put_char(writer, ')');
}

static void put_unnumbered(Writer *writer, Metadata metadata) {
  const MetadataRow *row = metadata_row(writer->module, metadata);
  Constant constant = metadata_as_constant(writer->module, metadata);
  if (constant) {
    put_typed_constant(writer, constant);
  } else if (row->kind == METADATA_STRING) {
    put_char(writer, '!');
    put_quoted(writer, metadata_as_string(writer->module, metadata));
  } else if (row->kind == METADATA_EXPRESSION) {
    put_debug_expression(writer, row);
  } else {
    put_text(writer, "null");
  }
}

void put_metadata(Writer *writer, Metadata metadata) {
  if (!writer->metadata_walk.is_seen[metadata]) number_metadata(writer, metadata);
  uint32_t number = writer->metadata_numbers[metadata];
  if (number) {
    put_char(writer, '!');
    put_number(writer, number - 1);
  } else {
    put_unnumbered(writer, metadata);
  }
}

static void spell_attachment_kind(Writer *writer, uint32_t kind) {
  put_metadata_name(writer, writer->module->attachment_names.items[kind]);
  put_char(writer, ' ');
}

void put_attachments(Writer *writer, Attachments attachments, const char *separator) {
  const AttachmentsRow *row = attachments_row(writer->module, attachments);
  for (uint32_t i = 0; i < row->count; i++) {
    put_text(writer, separator);
    put_cached(writer, &writer->attachment_kinds, row->items[i].kind, spell_attachment_kind);
    put_metadata(writer, row->items[i].node);
  }
}

/* `{a, b}` */
static void put_operands(Writer *writer, const uint32_t *operands, uint32_t count) {
  put_char(writer, '{');
  for (uint32_t i = 0; i < count; i++) {
    put_comma(writer, i);
    put_metadata(writer, (Metadata)operands[i]);
  }
  put_char(writer, '}');
}

/* Debug information */

static bool as_integer(const Module *module, Metadata metadata, Integer *integer) {
  const ConstantRow *row = constant_row(module, metadata_as_constant(module, metadata));
  if (row->kind != CONSTANT_INTEGER) return false;
  *integer = integer_from_words(type_width(module, row->type), constant_words(row));
  return true;
}

typedef enum Presence { IF_GIVEN, PRESENT, ABSENT } Presence;

/* The few fields that come and go with another field of their node. */
static Presence linked_presence(const MetadataRow *row, uint32_t position) {
  const uint32_t *fields = row->fields;
  switch (row->kind) {
  case METADATA_SUBPROGRAM:
    return position == DI_SUBPROGRAM_VIRTUAL_INDEX &&
                   fields[DI_SUBPROGRAM_SP_FLAGS] & (DISPFlagVirtual | DISPFlagPureVirtual)
               ? PRESENT
               : IF_GIVEN;
  case METADATA_DERIVED_TYPE:
    return fields[DI_DERIVED_TAG] == DW_TAG_LLVM_ptrauth_type &&
                   (position == DI_DERIVED_PTR_AUTH_IS_ADDRESS_DISCRIMINATED ||
                    position == DI_DERIVED_PTR_AUTH_ISA_POINTER ||
                    position == DI_DERIVED_PTR_AUTH_AUTHENTICATES_NULL_VALUES)
               ? PRESENT
               : IF_GIVEN;
  case METADATA_COMPILE_UNIT:
    return position == DI_UNIT_LANGUAGE && !fields[DI_UNIT_SOURCE_LANGUAGE_NAME] ? PRESENT : IF_GIVEN;
  case METADATA_FIXED_POINT_TYPE:
    if (position != DI_FIXED_POINT_NUMERATOR && position != DI_FIXED_POINT_DENOMINATOR) return IF_GIVEN;
    return fields[DI_FIXED_POINT_KIND] == FIXED_POINT_RATIONAL ? PRESENT : ABSENT;
  case METADATA_MACRO_FILE: return position == DI_MACRO_FILE_TYPE ? ABSENT : IF_GIVEN;
  default: return IF_GIVEN;
  }
}

static bool is_given(const Module *module, const MetadataRow *row, const DebugField *field) {
  uint64_t number;
  switch (field->kind) {
  case FIELD_LIST: return row->count > field->position;
  case FIELD_WIDE: return debug_wide(row, field->position);
  case FIELD_SIZE:
    if (metadata_as_unsigned(module, (Metadata)row->fields[field->position], &number)) return number;
    break;
  default: break;
  }
  return row->fields[field->position] != field->preset;
}

static bool is_printed(const Module *module, const MetadataRow *row, const DebugField *field) {
  if (field->rules & (FIELD_ALWAYS | FIELD_REQUIRED)) return true;
  Presence presence = field->rules & FIELD_LINKED ? linked_presence(row, field->position) : IF_GIVEN;
  return presence == IF_GIVEN ? is_given(module, row, field) : presence == PRESENT;
}

static void put_debug_flags(Writer *writer, KeywordTable table, uint32_t flags) {
  uint32_t unnamed = put_keyword_set(writer, table, flags, " | ");
  if (unnamed && unnamed != flags) put_text(writer, " | ");
  if (unnamed || !flags) put_number(writer, unnamed);
}

static void put_integer_or_metadata(Writer *writer, Metadata metadata, Signedness signedness) {
  Integer integer;
  if (as_integer(writer->module, metadata, &integer)) integer_print(writer->out, integer, signedness);
  else put_metadata(writer, metadata);
}

static void put_expression_bound(Writer *writer, Metadata bound) {
  const MetadataRow *row = metadata_row(writer->module, bound);
  if (row->kind == METADATA_EXPRESSION && debug_expression_length(row) == 2 &&
      debug_expression_element(row, 0) == DW_OP_consts)
    buffer_add_signed(writer->out, (int64_t)debug_expression_element(row, 1));
  else put_metadata(writer, bound);
}

static void put_field_value(Writer *writer, const MetadataRow *row, const DebugField *field) {
  const uint32_t *value = &row->fields[field->position];
  switch (field->kind) {
  case FIELD_UNSIGNED: put_number(writer, *value); break;
  case FIELD_SIGNED: buffer_add_signed(writer->out, (int32_t)*value); break;
  case FIELD_WIDE: put_number(writer, debug_wide(row, field->position)); break;
  case FIELD_BOOL: put_text(writer, *value ? "true" : "false"); break;
  case FIELD_KEYWORD: put_keyword_or_number(writer, field->keywords, *value); break;
  case FIELD_FLAGS: put_debug_flags(writer, field->keywords, *value); break;
  case FIELD_NODE:
  case FIELD_TYPED_BOUND: put_metadata(writer, (Metadata)*value); break;
  case FIELD_STRING: put_quoted(writer, metadata_as_string(writer->module, (Metadata)*value)); break;
  case FIELD_SIZE: put_integer_or_metadata(writer, (Metadata)*value, AS_UNSIGNED); break;
  case FIELD_BOUND: put_integer_or_metadata(writer, (Metadata)*value, AS_SIGNED); break;
  case FIELD_EXPRESSION_BOUND: put_expression_bound(writer, (Metadata)*value); break;
  case FIELD_INTEGER: {
    bool is_unsigned = row->kind == METADATA_ENUMERATOR && row->fields[DI_ENUMERATOR_IS_UNSIGNED];
    if (*value) put_integer_or_metadata(writer, (Metadata)*value, is_unsigned ? AS_UNSIGNED : AS_SIGNED);
    else put_char(writer, '0');
    break;
  }
  case FIELD_LIST: put_operands(writer, value, row->count - field->position); break;
  }
}

/* The handle is the kind's number times MAX_DEBUG_POSITIONS, plus the field's place in printing order. */
static void spell_field_name(Writer *writer, uint32_t handle) {
  put(writer, debug_node_table[handle / MAX_DEBUG_POSITIONS].fields[handle % MAX_DEBUG_POSITIONS].keyword);
  put_text(writer, ": ");
}

static void put_debug_node(Writer *writer, const MetadataRow *row) {
  put(writer, debug_node_table[row->kind].keyword);
  put_char(writer, '(');
  uint32_t written = 0, handle = row->kind * MAX_DEBUG_POSITIONS;
  for (const DebugField *field = debug_node_table[row->kind].fields; field->keyword.length;
       field++, handle++) {
    if (!is_printed(writer->module, row, field)) continue;
    put_comma(writer, written++);
    put_cached(writer, &writer->debug_fields, handle, spell_field_name);
    put_field_value(writer, row, field);
  }
  put_char(writer, ')');
}

void put_metadata_node(Writer *writer, Metadata node) {
  const MetadataRow *row = metadata_row(writer->module, node);
  if (!has_number(row->kind)) {
    put_unnumbered(writer, node);
    return;
  }
  if (row->is_distinct) put_text(writer, "distinct ");
  put_char(writer, '!');
  if (row->kind == METADATA_TUPLE) put_operands(writer, row->fields, row->count);
  else put_debug_node(writer, row);
}

void put_metadata_definitions(Writer *writer) {
  const Module *module = writer->module;
  if (module->named_metadata.count) put_char(writer, '\n');
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    const NamedMetadata *named = &module->named_metadata.items[i];
    put_metadata_name(writer, named->name);
    put_text(writer, " = !");
    put_operands(writer, (const uint32_t *)named->operands.items, named->operands.count);
    put_char(writer, '\n');
  }
  if (writer->numbered_metadata.count) put_char(writer, '\n');
  for (uint32_t number = 0; number < writer->numbered_metadata.count; number++) {
    put_char(writer, '!');
    put_number(writer, number);
    put_text(writer, " = ");
    put_metadata_node(writer, writer->numbered_metadata.items[number]);
    put_char(writer, '\n');
  }
}
