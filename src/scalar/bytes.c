#include "scalar/bytes.h"

#include "analysis/alias.h"
#include "pass/limits.h"

bool type_is_bytes(Module *module, Type type) {
  const TypeLayout *layout = type_layout(module, type);
  TypeKind kind = type_scalar_kind(module, type);
  if (!layout->is_sized || layout->is_scalable || layout->store_size > LIMIT_VALUE_BYTES) return false;
  if (kind == KIND_POINTER)
    return !type_is_vector(module, type) && !pointer_rule(module, type)->is_non_integral;
  if (type_scalar(module, type) == TYPE_PPC_FP128) return false;
  return (kind == KIND_INTEGER || kind == KIND_FLOAT) &&
         (!type_is_vector(module, type) || is_power_of_two(type_width(module, type) / 8)) &&
         (!type_is_vector(module, type) || type_width(module, type) % 8 == 0);
}

static uint64_t lane_size(Module *module, Type type) {
  return type_store_size(module, type_scalar(module, type));
}

bool can_take_part(Module *module, Type whole, uint64_t offset, Type part) {
  if (whole == part) return !offset;
  if (!type_is_bytes(module, whole) || !type_is_bytes(module, part)) return false;
  uint64_t size = type_store_size(module, part), lane = lane_size(module, whole);
  if (offset + size > type_store_size(module, whole)) return false;
  return offset % lane + size <= lane || (offset % lane == 0 && size % lane == 0);
}

static Value to_integer(Builder *builder, Value value) {
  Module *module = builder->fn->module;
  Type type = type_of(builder->fn, value), integer = type_of_bytes(module, type_store_size(module, type));
  TypeKind kind = type_kind(module, type);
  Opcode op = kind == KIND_POINTER ? OP_PTRTOINT : kind == KIND_INTEGER ? OP_ZEXT : OP_BITCAST;
  return build_cast(builder, op, value, integer, 0);
}

/* The integer is at least as wide as the type, whose bytes are its lowest. */
static Value from_integer(Builder *builder, Value integer, Type type) {
  Module *module = builder->fn->module;
  if (type_is_integer(module, type)) return build_cast(builder, OP_TRUNC, integer, type, 0);
  integer = build_cast(builder, OP_TRUNC, integer, type_of_bytes(module, type_store_size(module, type)), 0);
  return build_cast(builder, type_is_pointer(module, type) ? OP_INTTOPTR : OP_BITCAST, integer, type, 0);
}

/* Between types of one store size. */
static Value reinterpret(Builder *builder, Value value, Type type) {
  Module *module = builder->fn->module;
  Type old = type_of(builder->fn, value);
  if (old == type) return value;
  if (!type_is_pointer(module, old) && !type_is_pointer(module, type) &&
      type_layout(module, old)->bits == type_layout(module, type)->bits)
    return build_cast(builder, OP_BITCAST, value, type, 0);
  return from_integer(builder, to_integer(builder, value), type);
}

/* Where a part's lowest bit lies in the integer that holds the whole. */
static uint64_t bit_position(Module *module, Type whole, uint64_t offset, Type part) {
  if (module->layout->is_big_endian)
    offset = type_store_size(module, whole) - type_store_size(module, part) - offset;
  return 8 * offset;
}

static Value extract_from_scalar(Builder *builder, Value whole, uint64_t offset, Type part) {
  Function *fn = builder->fn;
  Type type = type_of(fn, whole);
  if (type_store_size(fn->module, type) == type_store_size(fn->module, part))
    return reinterpret(builder, whole, part);
  Value integer = to_integer(builder, whole);
  Value shift = value_unsigned(fn, type_of(fn, integer), bit_position(fn->module, type, offset, part));
  return from_integer(builder, build_binary(builder, OP_LSHR, integer, shift, 0), part);
}

Value build_extract_bytes(Builder *builder, Value whole, uint64_t offset, Type part) {
  Module *module = builder->fn->module;
  Type type = type_of(builder->fn, whole);
  if (type == part) return whole;
  uint64_t size = type_store_size(module, part), lane = lane_size(module, type);
  if (!type_is_vector(module, type) || size == type_store_size(module, type))
    return extract_from_scalar(builder, whole, offset, part);
  uint32_t first = (uint32_t)(offset / lane), count = (uint32_t)(size / lane);
  if (size <= lane)
    return extract_from_scalar(builder, build_extract_element(builder, whole, first), offset % lane, part);
  int32_t mask[LIMIT_VALUE_BYTES];
  for (uint32_t position = 0; position < count; position++) mask[position] = (int32_t)(first + position);
  return reinterpret(builder, build_shuffle(builder, whole, NO_VALUE, mask, count), part);
}

static Value insert_into_scalar(Builder *builder, Value whole, uint64_t offset, Value part) {
  Function *fn = builder->fn;
  Module *module = fn->module;
  Type type = type_of(fn, whole), part_type = type_of(fn, part);
  uint64_t size = type_store_size(module, part_type);
  if (type_store_size(module, type) == size) return reinterpret(builder, part, type);
  Value integer = to_integer(builder, whole);
  Type wide = type_of(fn, integer);
  Value shift = value_unsigned(fn, wide, bit_position(module, type, offset, part_type));
  Value ones = build_cast(builder, OP_ZEXT, value_signed(fn, type_of_bytes(module, size), -1), wide, 0);
  Value kept = build_binary(builder, OP_AND, integer,
                            build_not(builder, build_binary(builder, OP_SHL, ones, shift, 0)), 0);
  Value added = build_binary(builder, OP_SHL,
                             build_cast(builder, OP_ZEXT, to_integer(builder, part), wide, 0), shift, 0);
  return from_integer(builder, build_binary(builder, OP_OR, kept, added, 0), type);
}

Value build_insert_bytes(Builder *builder, Value whole, uint64_t offset, Value part) {
  Module *module = builder->fn->module;
  Type type = type_of(builder->fn, whole), element = type_scalar(module, type);
  if (type == type_of(builder->fn, part)) return part;
  uint64_t size = type_store_size(module, type_of(builder->fn, part)), lane = lane_size(module, type);
  if (type == element || size == type_store_size(module, type))
    return insert_into_scalar(builder, whole, offset, part);
  uint32_t first = (uint32_t)(offset / lane), count = (uint32_t)(size / lane),
           lanes = type_lanes(module, type);
  if (size <= lane) {
    Value old =
        size < lane ? build_extract_element(builder, whole, first) : value_poison(builder->fn, element);
    return build_insert_element(builder, whole, insert_into_scalar(builder, old, offset % lane, part), first);
  }
  int32_t widen[LIMIT_VALUE_BYTES], blend[LIMIT_VALUE_BYTES];
  for (uint32_t position = 0; position < lanes; position++) {
    bool is_replaced = position - first < count;
    widen[position] = is_replaced ? (int32_t)(position - first) : -1;
    blend[position] = (int32_t)(is_replaced ? lanes + position : position);
  }
  part = reinterpret(builder, part, type_vector(module, element, count));
  return build_shuffle(builder, whole, build_shuffle(builder, part, NO_VALUE, widen, lanes), blend, lanes);
}

Value build_repeated_byte(Builder *builder, Value byte, Type type) {
  Function *fn = builder->fn;
  if (value_is_zero(fn, byte)) return value_zero(fn, type);
  Type scalar = type_scalar(fn->module, type), wide = type_of_bytes(fn->module, lane_size(fn->module, type));
  uint64_t words[LIMIT_VALUE_BYTES / sizeof(uint64_t)];
  memset(words, 1, sizeof words);
  Value ones = value_constant(fn, constant_from_words(fn->module, wide, words));
  Value lane = from_integer(
      builder, build_binary(builder, OP_MUL, build_cast(builder, OP_ZEXT, byte, wide, 0), ones, 0), scalar);
  return scalar == type ? lane : build_splat(builder, lane, type_lanes(fn->module, type));
}

Value repeated_byte_of(Function *fn, Value value) {
  Type type = type_of(fn, value);
  if (type == TYPE_I8) return value;
  if (!is_constant(fn, value) || !type_is_bytes(fn->module, type) || width_of(fn, value) % 8) return NO_VALUE;
  if (value_is_zero(fn, value)) return value_zero(fn, TYPE_I8);
  const ConstantRow *row = constant_row(fn->module, constant_scalar(fn->module, constant_of(fn, value)));
  uint32_t width = width_of(fn, value);
  if ((row->kind != CONSTANT_INTEGER && row->kind != CONSTANT_FLOAT) || width > 64) return NO_VALUE;
  uint64_t bits = constant_words(row)[0], byte = bits & UINT8_MAX;
  return bits == (byte * (UINT64_MAX / UINT8_MAX) & low_bits(width)) ? value_unsigned(fn, TYPE_I8, byte)
                                                                     : NO_VALUE;
}

Value build_byte_offset(Builder *builder, Value pointer, uint64_t offset) {
  if (!offset) return pointer;
  Function *fn = builder->fn;
  Value index = value_unsigned(fn, pointer_index_type(fn->module, type_of(fn, pointer)), offset);
  return build_gep(builder, TYPE_I8, pointer, index, INBOUNDS_FLAGS);
}

AlignedPointer aligned_argument(const Function *fn, Value call, uint32_t position) {
  uint64_t alignment = call_attribute_value(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_ALIGN, 1);
  return (AlignedPointer){operand(fn, call, position), (uint8_t)floor_log2(alignment)};
}

void set_aligned_argument(Function *fn, Value call, uint32_t position, AlignedPointer argument) {
  Attribute alignment = {.kind = ATTRIBUTE_ALIGN, .value = UINT64_C(1) << argument.align_log2};
  AttributeSet set = attribute_set(fn->module, &alignment, 1);
  operand_set(fn, call, position, argument.pointer);
  call_set_attributes(fn, call,
                      attribute_list_with_slot(fn->module, call_shape_of(fn, call)->attributes,
                                               SLOT_PARAMETER + position, set));
}

Value build_memory_call(Builder *builder, Intrinsic intrinsic, AlignedPointer destination,
                        AlignedPointer source, Value length) {
  Function *fn = builder->fn;
  Value arguments[] = {destination.pointer, source.pointer, length, value_bool(fn, false)};
  Value call = build_intrinsic(builder, intrinsic, TYPE_VOID, arguments, COUNT_OF(arguments), 0);
  set_aligned_argument(fn, call, 0, destination);
  if (is_memory_copy(fn, call)) set_aligned_argument(fn, call, 1, source);
  return call;
}
