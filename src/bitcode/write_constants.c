/* The block of constants. Each `put_` function that returns a number puts the operands of one record, and
 * returns its code. */
#include "bitcode/writer.h"

/* Numbers */

uint32_t significant_word_count(const ConstantRow *integer) {
  uint32_t count = integer->count;
  while (count > 1 && !constant_words(integer)[count - 1]) count--;
  return count;
}

void put_significant_words(Writer *writer, const ConstantRow *integer) {
  for (uint32_t i = 0, count = significant_word_count(integer); i < count; i++)
    put(&writer->stream, encode_signed((int64_t)constant_words(integer)[i]));
}

static void put_integer(Writer *writer, const ConstantRow *row) {
  if (row->count > 1) put_significant_words(writer, row);
  else
    put(&writer->stream,
        encode_signed(sign_extend(constant_words(row)[0], type_width(writer->module, row->type))));
}

void put_bounds(Writer *writer, Constant bounds, uint64_t position) {
  Module *module = writer->module;
  const ConstantRow *lower = constant_row(module, constant_element(module, bounds, position));
  const ConstantRow *upper = constant_row(module, constant_element(module, bounds, position + 1));
  if (lower->count > 1)
    put(&writer->stream, significant_word_count(lower) | (uint64_t)significant_word_count(upper) << 32);
  put_integer(writer, lower);
  put_integer(writer, upper);
}

void put_width_and_bounds(Writer *writer, Constant bounds) {
  Module *module = writer->module;
  put(&writer->stream, type_width(module, type_element(module, constant_type(module, bounds), 0)));
  put_bounds(writer, bounds, 0);
}

static uint32_t put_integer_or_byte(Writer *writer, const ConstantRow *row) {
  put_integer(writer, row);
  if (type_kind(writer->module, row->type) == KIND_BYTE)
    return row->count > 1 ? CONSTANTS_WIDE_BYTE : CONSTANTS_BYTE;
  return row->count > 1 ? CONSTANTS_WIDE_INTEGER : CONSTANTS_INTEGER;
}

static uint32_t put_float(Writer *writer, const ConstantRow *row) {
  uint64_t words[2] = {};
  memcpy(words, constant_words(row), row->count * sizeof *words);
  encode_float_words(row->type, words);
  for (uint32_t i = 0; i < row->count; i++) put(&writer->stream, words[i]);
  return CONSTANTS_FLOAT;
}

static uint32_t put_data(Writer *writer, const ConstantRow *row) {
  String bytes = constant_bytes(row);
  Type element = type_element(writer->module, row->type, 0);
  bool is_terminated = element == TYPE_I8 && bytes.length > 1 && !bytes.bytes[bytes.length - 1];
  bytes.length -= is_terminated;
  put_packed(&writer->stream, bytes, type_width(writer->module, element) / 8);
  return is_terminated ? CONSTANTS_TERMINATED_STRING : element == TYPE_I8 ? CONSTANTS_STRING : CONSTANTS_DATA;
}

/* Constants with operands */

static void put_operands(Writer *writer, const ConstantRow *row) {
  for (uint32_t i = 0; i < row->count; i++) put_constant(writer, constant_operands(row)[i]);
}

static void put_typed_constant(Writer *writer, Constant constant) {
  put_type(writer, constant_type(writer->module, constant));
  put_constant(writer, constant);
}

static uint32_t put_expression(Writer *writer, const ConstantRow *row) {
  StreamWriter *stream = &writer->stream;
  const Constant *operands = constant_operands(row);
  switch (row->op) {
  case OP_GEP:
    put_type(writer, row->source_type);
    put(stream, encode_flags(row->op, row->flags));
    if (row->in_range) put_width_and_bounds(writer, row->in_range);
    for (uint32_t i = 0; i < row->count; i++) put_typed_constant(writer, operands[i]);
    return row->in_range ? CONSTANTS_RANGED_GEP : CONSTANTS_GEP;
  case OP_EXTRACTELEMENT:
    put_typed_constant(writer, operands[0]);
    put_typed_constant(writer, operands[1]);
    return CONSTANTS_EXTRACTELEMENT;
  case OP_INSERTELEMENT:
    put_constant(writer, operands[0]);
    put_constant(writer, operands[1]);
    put_typed_constant(writer, operands[2]);
    return CONSTANTS_INSERTELEMENT;
  case OP_SHUFFLEVECTOR:
    put_type(writer, constant_type(writer->module, operands[0]));
    put_operands(writer, row);
    return CONSTANTS_RESIZING_SHUFFLE;
  default: break;
  }
  put(stream, encode_opcode(row->op));
  if (opcode_form(row->op) == FORM_CAST) {
    put_typed_constant(writer, operands[0]);
    return CONSTANTS_CAST;
  }
  assert(opcode_form(row->op) == FORM_BINARY);
  put_operands(writer, row);
  put_optional(stream, encode_flags(row->op, row->flags));
  return CONSTANTS_BINARY;
}

static void put_counted_text(Writer *writer, Symbol symbol) {
  String text = symbol_text(writer->module, symbol);
  put(&writer->stream, text.length);
  put_text(&writer->stream, text);
}

static uint32_t put_inline_asm(Writer *writer, InlineAsm assembly) {
  put_type(writer, assembly.function_type);
  put(&writer->stream, assembly.options);
  put_counted_text(writer, assembly.text);
  put_counted_text(writer, assembly.constraints);
  return CONSTANTS_INLINE_ASM;
}

static uint32_t put_definition(Writer *writer, const ConstantRow *row) {
  switch (row->kind) {
  case CONSTANT_INTEGER: return put_integer_or_byte(writer, row);
  case CONSTANT_FLOAT: return put_float(writer, row);
  case CONSTANT_ZERO: return CONSTANTS_ZERO;
  case CONSTANT_UNDEF: return CONSTANTS_UNDEF;
  case CONSTANT_GLOBAL: /* Erased, and yet named by something that metadata mentions. */
  case CONSTANT_POISON: return CONSTANTS_POISON;
  case CONSTANT_SPLAT:
    for (uint32_t lane = type_lanes(writer->module, row->type); lane; lane--) put_operands(writer, row);
    return CONSTANTS_AGGREGATE;
  case CONSTANT_AGGREGATE: put_operands(writer, row); return CONSTANTS_AGGREGATE;
  case CONSTANT_DATA: return put_data(writer, row);
  case CONSTANT_EXPRESSION: return put_expression(writer, row);
  case CONSTANT_BLOCK_ADDRESS:
    put_typed_constant(writer, global_row(writer->module, row->global)->address);
    put(&writer->stream, map_get(&writer->block_numbers, map_key_pair(row->global, row->block)));
    return CONSTANTS_BLOCK_ADDRESS;
  case CONSTANT_DSO_LOCAL_EQUIVALENT:
  case CONSTANT_NO_CFI:
    put_typed_constant(writer, constant_operands(row)[0]);
    return row->kind == CONSTANT_NO_CFI ? CONSTANTS_NO_CFI : CONSTANTS_DSO_LOCAL_EQUIVALENT;
  case CONSTANT_PTRAUTH: put_operands(writer, row); return CONSTANTS_PTRAUTH;
  case CONSTANT_INLINE_ASM: return put_inline_asm(writer, constant_as_inline_asm(row));
  case CONSTANT_NONE:
  case CONSTANT_METADATA: break;
  }
  UNREACHABLE();
}

void bitcode_write_constants(Writer *writer) {
  StreamWriter *stream = &writer->stream;
  Type current = NO_TYPE;
  stream_begin_block(stream, BLOCK_CONSTANTS);
  for (uint32_t i = writer->global_count; i < writer->values.handles.count; i++) {
    Constant constant = (Constant)writer->values.handles.items[i];
    Type type = constant_type(writer->module, constant);
    if (type != current) emit_number(stream, CONSTANTS_SET_TYPE, enumerate_type(writer, type));
    current = type;
    emit_record(stream, put_definition(writer, storable_constant(writer->module, constant)));
  }
  stream_end_block(stream);
}
