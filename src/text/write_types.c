/* Writes types, and the definitions of identified structs. */
#include "number/float.h"
#include "text/struct_order.h"
#include "text/writing.h"

static const char *const simple_type_keywords[] = {
    [KIND_NONE] = "<no type>",    [KIND_VOID] = "void",   [KIND_LABEL] = "label",
    [KIND_METADATA] = "metadata", [KIND_TOKEN] = "token", [KIND_X86_AMX] = "x86_amx",
};

void put_address_space(Writer *writer, uint32_t address_space) {
  put_text(writer, " addrspace(");
  put_number(writer, address_space);
  put_char(writer, ')');
}

static void put_members(Writer *writer, const TypeRow *row) {
  for (uint32_t i = 0; i < row->member_count; i++) {
    put_comma(writer, i);
    put_type(writer, row->members[i]);
  }
}

static void put_struct_body(Writer *writer, const TypeRow *row) {
  if (row->is_packed) put_char(writer, '<');
  put_text(writer, row->member_count ? "{ " : "{");
  put_members(writer, row);
  put_text(writer, row->member_count ? " }" : "}");
  if (row->is_packed) put_char(writer, '>');
}

static uint32_t struct_number(Writer *writer, Type type) {
  Map *numbers = &writer->struct_numbers;
  if (!map_get(numbers, type)) map_set(&writer->arena, numbers, type, numbers->count + 1);
  return map_get(numbers, type) - 1;
}

static void put_struct(Writer *writer, Type type, const TypeRow *row) {
  if (!row->is_identified) {
    put_struct_body(writer, row);
  } else if (row->name) {
    put_name(writer, '%', row->name);
  } else {
    put_char(writer, '%');
    put_number(writer, struct_number(writer, type));
  }
}

static void put_sequence(Writer *writer, const TypeRow *row) {
  put_text(writer, row->kind == KIND_ARRAY ? "[" : row->is_scalable ? "<vscale x " : "<");
  put_number(writer, row->length);
  put_text(writer, " x ");
  put_type(writer, row->element);
  put_char(writer, row->kind == KIND_ARRAY ? ']' : '>');
}

static void put_function_type(Writer *writer, const TypeRow *row) {
  put_type(writer, row->element);
  put_text(writer, " (");
  put_members(writer, row);
  if (row->is_variadic) put_text(writer, row->member_count ? ", ..." : "...");
  put_char(writer, ')');
}

static void put_target_type(Writer *writer, const TypeRow *row) {
  put_text(writer, "target(");
  put_quoted(writer, symbol_text(writer->module, row->name));
  put_comma(writer, row->member_count);
  put_members(writer, row);
  for (uint32_t i = 0; i < row->length; i++) {
    put_text(writer, ", ");
    put_number(writer, type_target_integer(row, i));
  }
  put_char(writer, ')');
}

void spell_type(Writer *writer, uint32_t type) {
  const TypeRow *row = type_row(writer->module, (Type)type);
  switch (row->kind) {
  case KIND_FLOAT: put_text(writer, float_formats[type - TYPE_HALF].name); break;
  case KIND_INTEGER:
  case KIND_BYTE:
    put_char(writer, row->kind == KIND_BYTE ? 'b' : 'i');
    put_number(writer, row->width);
    break;
  case KIND_POINTER:
    put_text(writer, "ptr");
    if (row->address_space) put_address_space(writer, row->address_space);
    break;
  case KIND_VECTOR:
  case KIND_ARRAY: put_sequence(writer, row); break;
  case KIND_STRUCT: put_struct(writer, (Type)type, row); break;
  case KIND_FUNCTION: put_function_type(writer, row); break;
  case KIND_TARGET: put_target_type(writer, row); break;
  default: put_text(writer, simple_type_keywords[row->kind]);
  }
}

static void put_struct_definition(Writer *writer, Type type) {
  const TypeRow *row = type_row(writer->module, type);
  put_type(writer, type);
  put_text(writer, " = type ");
  if (row->is_opaque) put_text(writer, "opaque");
  else put_struct_body(writer, row);
  put_char(writer, '\n');
}

void put_struct_definitions(Writer *writer) {
  TypeArray structs = structs_in_order_of_use(writer->module, &writer->arena);
  if (structs.count) put_char(writer, '\n');
  for (uint32_t i = 0; i < structs.count; i++)
    if (!type_row(writer->module, structs.items[i])->name) struct_number(writer, structs.items[i]);
  for (uint32_t i = 0; i < structs.count; i++)
    if (!type_row(writer->module, structs.items[i])->name) put_struct_definition(writer, structs.items[i]);
  for (uint32_t i = 0; i < structs.count; i++)
    if (type_row(writer->module, structs.items[i])->name) put_struct_definition(writer, structs.items[i]);
}
