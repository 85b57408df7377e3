#include "ir/constant.h"

static Constant intern(Module *module, ConstantRow head, const void *payload, size_t size) {
  return pool_intern(&module->arena, &module->constants, (RowBytes){&head, sizeof head, payload, size});
}

static Constant without_payload(Module *module, ConstantKind kind, Type type) {
  return intern(module, (ConstantRow){.kind = kind, .type = type}, nullptr, 0);
}

Constant constant_compose(Module *module, ConstantRow head, const Constant *operands) {
  return intern(module, head, operands, head.count * sizeof *operands);
}

uint32_t constant_operand_count(const ConstantRow *row) {
  bool holds_other = row->kind == CONSTANT_INTEGER || row->kind == CONSTANT_FLOAT ||
                     row->kind == CONSTANT_DATA || row->kind == CONSTANT_INLINE_ASM;
  return holds_other ? 0 : row->count;
}

/* The number made of `given` words, and then as many of `fill` as the type has room for. */
static Constant number(Module *module, Type type, const uint64_t *words, uint32_t given, uint64_t fill) {
  Type scalar = type_scalar(module, type);
  uint32_t width = type_row(module, scalar)->width, count = (width + 63) / 64;
  assert(width);
  ConstantRow head = {
      .kind = type_is_float(scalar) ? CONSTANT_FLOAT : CONSTANT_INTEGER, .type = scalar, .count = count};
  ArenaMark mark = arena_mark(&module->scratch);
  uint64_t one_word;
  uint64_t *clean = count == 1 ? &one_word : arena_new(&module->scratch, uint64_t, count);
  for (uint32_t i = 0; i < count; i++) clean[i] = (i < given ? words[i] : fill) & low_bits(width - 64 * i);
  Constant constant = intern(module, head, clean, count * sizeof *clean);
  if (count > 1) arena_release(&module->scratch, mark);
  return scalar == type ? constant : constant_splat(module, type, constant);
}

Constant constant_from_words(Module *module, Type type, const uint64_t *words) {
  return number(module, type, words, UINT32_MAX, 0);
}
Constant constant_unsigned(Module *module, Type type, uint64_t bits) {
  return number(module, type, &bits, 1, 0);
}

Constant constant_signed(Module *module, Type type, int64_t value) {
  uint64_t bits = (uint64_t)value;
  return number(module, type, &bits, 1, value < 0 ? UINT64_MAX : 0);
}

Constant constant_zero(Module *module, Type type) {
  return type_row(module, type)->width ? constant_unsigned(module, type, 0)
                                       : without_payload(module, CONSTANT_ZERO, type);
}

Constant constant_undef(Module *module, Type type) { return without_payload(module, CONSTANT_UNDEF, type); }
Constant constant_poison(Module *module, Type type) { return without_payload(module, CONSTANT_POISON, type); }

/* ZERO, UNDEF or POISON if the constant is wholly that, and otherwise NONE. */
static ConstantKind uniform_kind(const Module *module, Constant constant) {
  if (constant_is_undef_or_poison(module, constant)) return constant_kind(module, constant);
  return constant_is_zero(module, constant) ? CONSTANT_ZERO : CONSTANT_NONE;
}

Constant constant_splat(Module *module, Type vector, Constant element) {
  ConstantKind uniform = uniform_kind(module, element);
  if (uniform) return without_payload(module, uniform, vector);
  return constant_compose(module, (ConstantRow){.kind = CONSTANT_SPLAT, .type = vector, .count = 1},
                          &element);
}

bool type_packs_as_data(Type element) {
  return (element >= TYPE_I8 && element <= TYPE_I64) || (element >= TYPE_HALF && element <= TYPE_DOUBLE);
}

Constant constant_data(Module *module, Type array, String bytes) {
  if (bytes.length > UINT32_MAX) heap_exhausted(module->heap);
  size_t zeros = 0;
  while (zeros < bytes.length && !bytes.bytes[zeros]) zeros++;
  if (zeros == bytes.length) return constant_zero(module, array);
  ConstantRow head = {.kind = CONSTANT_DATA, .type = array, .count = (uint32_t)bytes.length};
  return intern(module, head, bytes.bytes, bytes.length);
}

/* None unless every element is a number. */
static Constant pack_as_data(Module *module, Type array, const Constant *elements, uint32_t count) {
  size_t size = type_width(module, type_row(module, array)->element) / 8;
  for (uint32_t i = 0; i < count; i++) {
    ConstantKind kind = constant_kind(module, elements[i]);
    if (kind != CONSTANT_INTEGER && kind != CONSTANT_FLOAT) return NO_CONSTANT;
  }
  ArenaMark mark = arena_mark(&module->scratch);
  char *bytes = arena_allocate(&module->scratch, count * size);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t bits = *constant_words(constant_row(module, elements[i]));
    for (size_t byte = 0; byte < size; byte++) bytes[i * size + byte] = (char)(bits >> 8 * byte);
  }
  Constant data = constant_data(module, array, (String){bytes, count * size});
  arena_release(&module->scratch, mark);
  return data;
}

Constant constant_aggregate(Module *module, Type type, const Constant *elements) {
  const TypeRow *row = type_row(module, type);
  uint32_t count = (uint32_t)type_element_count(module, type);
  ConstantKind uniform = count ? uniform_kind(module, elements[0]) : CONSTANT_ZERO;
  bool all_equal = true;
  for (uint32_t i = 1; i < count && (uniform || all_equal); i++) {
    if (elements[i] == elements[0]) continue;
    all_equal = false;
    if (uniform != uniform_kind(module, elements[i])) uniform = CONSTANT_NONE;
  }
  if (uniform) return without_payload(module, uniform, type);
  if (row->kind == KIND_VECTOR && all_equal) return constant_splat(module, type, elements[0]);
  if (row->kind == KIND_ARRAY && type_packs_as_data(row->element)) {
    Constant data = pack_as_data(module, type, elements, count);
    if (data) return data;
  }
  return constant_compose(module, (ConstantRow){.kind = CONSTANT_AGGREGATE, .type = type, .count = count},
                          elements);
}

bool opcode_has_constant_form(Opcode op) {
  static const Opcode opcodes[] = {
      OP_GEP, OP_PTRTOINT, OP_PTRTOADDR, OP_INTTOPTR,       OP_BITCAST,       OP_ADDRSPACECAST, OP_TRUNC,
      OP_ADD, OP_SUB,      OP_XOR,       OP_EXTRACTELEMENT, OP_INSERTELEMENT, OP_SHUFFLEVECTOR};
  return memchr(opcodes, op, sizeof opcodes);
}

/* IR with typed pointers is full of these, and an address must have only one form. */
static bool is_identity(const Module *module, Operation operation, const Constant *operands, uint32_t count) {
  if (operation.op != OP_BITCAST && operation.op != OP_GEP) return false;
  for (uint32_t i = 1; i < count; i++)
    if (!constant_is_zero(module, operands[i])) return false;
  return operation.type == constant_type(module, operands[0]);
}

/* shufflevector (insertelement (any, x, 0), any, zeroinitializer)  =>  x; otherwise none. */
static Constant splatted_element(const Module *module, Opcode op, const Constant *operands) {
  if (op != OP_SHUFFLEVECTOR || !constant_is_zero(module, operands[2])) return NO_CONSTANT;
  const ConstantRow *source = constant_row(module, operands[0]);
  if (source->op != OP_INSERTELEMENT || !constant_is_zero(module, constant_operands(source)[2]))
    return NO_CONSTANT;
  return constant_operands(source)[1];
}

Constant constant_expression(Module *module, Operation operation, Constant in_range, const Constant *operands,
                             uint32_t count) {
  if (!in_range && is_identity(module, operation, operands, count)) return operands[0];
  Constant element = splatted_element(module, operation.op, operands);
  if (element) return constant_splat(module, operation.type, element);
  ConstantRow head = {.kind = CONSTANT_EXPRESSION,
                      .op = operation.op,
                      .flags = operation.flags,
                      .type = operation.type,
                      .count = count,
                      .source_type = operation.source_type,
                      .in_range = in_range};
  return constant_compose(module, head, operands);
}

Constant constant_inline_asm(Module *module, InlineAsm assembly) {
  Symbol strings[] = {assembly.text, assembly.constraints};
  ConstantRow head = {.kind = CONSTANT_INLINE_ASM,
                      .flags = assembly.options,
                      .type = TYPE_PTR,
                      .count = COUNT_OF(strings),
                      .source_type = assembly.function_type};
  return intern(module, head, strings, sizeof strings);
}

InlineAsm constant_as_inline_asm(const ConstantRow *row) {
  assert(row->kind == CONSTANT_INLINE_ASM);
  const Symbol *strings = (const void *)(row + 1);
  return (InlineAsm){row->source_type, strings[0], strings[1], row->flags};
}

Constant constant_metadata(Module *module, Metadata metadata) {
  return intern(module, (ConstantRow){.kind = CONSTANT_METADATA, .type = TYPE_METADATA, .metadata = metadata},
                nullptr, 0);
}

static Constant data_element(Module *module, const ConstantRow *row, Type element, uint64_t position) {
  size_t size = type_width(module, element) / 8;
  const unsigned char *bytes = (const unsigned char *)constant_bytes(row).bytes + position * size;
  uint64_t bits = 0;
  while (size) bits = bits << 8 | bytes[--size];
  return constant_unsigned(module, element, bits);
}

Constant constant_element(Module *module, Constant constant, uint64_t position) {
  const ConstantRow *row = constant_row(module, constant);
  if (!type_is_aggregate(module, row->type) && !type_is_vector(module, row->type)) return NO_CONSTANT;
  if (position >= type_element_count(module, row->type)) return NO_CONSTANT;
  Type element = type_element(module, row->type, position);
  switch (row->kind) {
  case CONSTANT_ZERO: return constant_zero(module, element);
  case CONSTANT_UNDEF:
  case CONSTANT_POISON: return without_payload(module, row->kind, element);
  case CONSTANT_SPLAT: return constant_operands(row)[0];
  case CONSTANT_AGGREGATE: return constant_operands(row)[position];
  case CONSTANT_DATA: return data_element(module, row, element, position);
  default: return NO_CONSTANT;
  }
}

Constant constant_scalar(Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  if (!type_is_vector(module, row->type)) return constant;
  return row->kind == CONSTANT_AGGREGATE ? NO_CONSTANT : constant_element(module, constant, 0);
}

static const ConstantRow *look_through_splat(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  return row->kind == CONSTANT_SPLAT ? constant_row(module, constant_operands(row)[0]) : row;
}

static bool is_number_filled_with(const Module *module, const ConstantRow *row, uint64_t fill) {
  if (row->kind != CONSTANT_INTEGER && row->kind != CONSTANT_FLOAT) return false;
  uint32_t width = type_row(module, row->type)->width;
  for (uint32_t i = 0; i < row->count; i++)
    if (constant_words(row)[i] != (fill & low_bits(width - 64 * i))) return false;
  return true;
}

bool constant_is_zero(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  return row->kind == CONSTANT_ZERO || is_number_filled_with(module, row, 0);
}

bool constant_is_all_ones(const Module *module, Constant constant) {
  return is_number_filled_with(module, look_through_splat(module, constant), UINT64_MAX);
}

bool constant_as_unsigned(const Module *module, Constant constant, uint64_t *value) {
  const ConstantRow *row = look_through_splat(module, constant);
  if (row->kind == CONSTANT_INTEGER && row->count == 1) {
    *value = *constant_words(row);
    return true;
  }
  if (row->kind != CONSTANT_ZERO || type_scalar_kind(module, row->type) != KIND_INTEGER) return false;
  *value = 0;
  return type_width(module, row->type) <= 64;
}

bool constant_as_signed(const Module *module, Constant constant, int64_t *value) {
  uint64_t bits;
  if (!constant_as_unsigned(module, constant, &bits)) return false;
  *value = sign_extend(bits, type_width(module, constant_type(module, constant)));
  return true;
}
