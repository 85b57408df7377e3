/* The intrinsics that rules cannot describe: those on memory, on pointers, on whole vectors, and with
 * operands of several types. */
#include "analysis/alias.h"
#include "pass/limits.h"
#include "simplify/subject.h"

static Value float_of_number(Function *fn, Type type, int number) {
  Float real = float_from_signed((FloatFormat)(type_scalar(fn->module, type) - TYPE_HALF), number);
  return value_constant(fn, constant_from_words(fn->module, type, real.words));
}

static Value reduce_by_result_facts(const Subject *subject) {
  Function *fn = subject->fn;
  IntegerFacts arguments[3];
  uint32_t width = facts_width(fn->module, subject->operation.type);
  if (!width || !is_lanewise(fn->module, subject->operation) || subject->count - 1 > COUNT_OF(arguments))
    return NO_VALUE;
  for (uint32_t i = 0; i + 1 < subject->count; i++) {
    if (!has_facts(fn, subject->operands[i])) return NO_VALUE;
    arguments[i] = value_facts(fn, subject->operands[i]);
  }
  IntegerFacts facts = facts_intrinsic(subject->operation.intrinsic, arguments, width);
  return facts_are_exact(facts) ? value_unsigned(fn, subject->operation.type, facts.ones) : NO_VALUE;
}

/* The mask changes nothing if it keeps every bit that the pointer can have. */
static Value reduce_pointer_mask(const Subject *subject) {
  Function *fn = subject->fn;
  Value pointer = subject->operands[0], mask = subject->operands[1];
  if (is_poison(fn, pointer) || is_poison(fn, mask)) return value_poison(fn, subject->operation.type);
  if (value_is_all_ones(fn, mask) || is_undef(fn, mask) || value_is_zero(fn, pointer) ||
      (intrinsic_of(fn, pointer) == INTRINSIC_PTRMASK && operand(fn, pointer, 1) == mask))
    return pointer;
  if (!has_facts(fn, pointer) || !has_facts(fn, mask)) return NO_VALUE;
  return facts_possible_ones(value_facts(fn, pointer)) & ~value_facts(fn, mask).ones &
                 low_bits(width_of(fn, mask))
             ? NO_VALUE
             : pointer;
}

Value reduce_intrinsic(const Subject *subject) {
  Function *fn = subject->fn;
  const Value *operands = subject->operands;
  uint64_t number;
  if (subject->operation.intrinsic == INTRINSIC_IS_FPCLASS) return reduce_by_class(subject);
  if (!is_ordinary_call(fn->module, subject->operation)) return NO_VALUE;
  switch (subject->operation.intrinsic) {
  case INTRINSIC_PTRMASK: return reduce_pointer_mask(subject);
  case INTRINSIC_VECTOR_REVERSE:
    if (opcode_of(fn, operands[0]) == OP_SHUFFLEVECTOR && value_is_zero(fn, operand(fn, operands[0], 2)))
      return operands[0];
    return intrinsic_of(fn, operands[0]) == INTRINSIC_VECTOR_REVERSE ? operand(fn, operands[0], 0) : NO_VALUE;
  case INTRINSIC_MASKED_LOAD:
  case INTRINSIC_MASKED_GATHER:
  case INTRINSIC_MASKED_EXPANDLOAD: return value_is_zero(fn, operands[1]) ? operands[2] : NO_VALUE;
  case INTRINSIC_LDEXP:
    if (value_is_zero(fn, operands[1])) return operands[0];
    return float_classes(fn, operands[0]) & ~(FloatClasses)(FLOAT_CLASS_ZERO | FLOAT_CLASS_INFINITY)
               ? NO_VALUE
               : operands[0];
  case INTRINSIC_POWI:
    if (!as_bits(fn, operands[1], &number) || number > 1 || width_of(fn, operands[1]) == 1) return NO_VALUE;
    return number ? operands[0] : float_of_number(fn, subject->operation.type, 1);
  default: break;
  }
  Value result = reduce_checked_arithmetic(subject);
  return result ? result : reduce_by_result_facts(subject);
}

static uint8_t argument_align_log2(const Function *fn, Value call, uint32_t position) {
  return (uint8_t)floor_log2(call_attribute_value(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_ALIGN, 1));
}

/* Whether clang says that the copied struct is one pointer, as an iterator is. Copying that as an integer
 * would leave a trail of casts that hide where the pointer came from. */
static bool copies_pointer(const Function *fn, Value call) {
  enum { FIELD_TAG = 2, OPERANDS_PER_FIELD, ACCESS_TYPE = 1, TYPE_NAME = 0, TYPE_PARENT };
  const Module *module = fn->module;
  Metadata fields = attachment_of(fn, call, ATTACHMENT_TBAA_STRUCT);
  if (metadata_operand_count(module, fields) != OPERANDS_PER_FIELD) return false;
  Metadata type = metadata_operand(module, metadata_operand(module, fields, FIELD_TAG), ACCESS_TYPE);
  for (unsigned depth = 0; type && depth < LIMIT_TYPE_DEPTH;
       depth++, type = metadata_operand(module, type, TYPE_PARENT))
    if (string_is(metadata_as_string(module, metadata_operand(module, type, TYPE_NAME)), "any pointer"))
      return true;
  return false;
}

/* A copy or fill of one machine word becomes a store, which other passes see through. */
static Value combine_copy_or_fill(Builder *builder, Value call) {
  Function *fn = builder->fn;
  uint64_t size, byte;
  if (!value_as_unsigned(fn, operand(fn, call, 2), &size) || !is_power_of_two(size) ||
      size > sizeof(uint64_t) || attachment_of(fn, call, ATTACHMENT_ASSIGN_ID))
    return NO_VALUE;
  Type type = type_integer(fn->module, (uint32_t)size * 8);
  Value contents = operand(fn, call, 1);
  if (is_memory_copy(fn, call) && size == type_size(fn->module, TYPE_PTR) && copies_pointer(fn, call))
    type = TYPE_PTR;
  if (is_memory_copy(fn, call))
    contents = build_load(builder, type, contents, argument_align_log2(fn, call, 1));
  else if (value_as_unsigned(fn, contents, &byte))
    contents = value_unsigned(fn, type, byte * (UINT64_MAX / UINT8_MAX));
  else if (size > 1) return NO_VALUE;
  return build_store(builder, contents, operand(fn, call, 0), argument_align_log2(fn, call, 0));
}

/* A reduction of integers does not depend on the order of the lanes. */
static Value combine_reduction(Builder *builder, Value call) {
  Function *fn = builder->fn;
  Value vector = operand(fn, call, 0);
  if (intrinsic_of(fn, vector) != INTRINSIC_VECTOR_REVERSE) return NO_VALUE;
  return build_intrinsic(builder, intrinsic_of(fn, call), type_of(fn, call),
                         (Value[]){operand(fn, vector, 0)}, 1, 0);
}

static bool is_number(Function *fn, Value value, int number) {
  int64_t integer;
  if (!type_is_float(type_scalar(fn->module, type_of(fn, value))))
    return value_as_signed(fn, value, &integer) && integer == number;
  return is_constant(fn, value) && value == float_of_number(fn, type_of(fn, value), number);
}

/* The powers that one correctly rounded instruction gives. A base that gains a use must not be undef. */
static Value combine_power(Builder *builder, Value call) {
  Function *fn = builder->fn;
  Value base = operand(fn, call, 0), exponent = operand(fn, call, 1);
  if (is_number(fn, exponent, -1))
    return build_binary(builder, OP_FDIV, float_of_number(fn, type_of(fn, call), 1), base,
                        flags_of(fn, call));
  if (!is_number(fn, exponent, 2)) return NO_VALUE;
  base = build_unary(builder, OP_FREEZE, base, 0);
  return build_binary(builder, OP_FMUL, base, base, flags_of(fn, call));
}

Value combine_intrinsic(Builder *builder, Value call) {
  Function *fn = builder->fn;
  Intrinsic intrinsic = intrinsic_of(fn, call);
  if (is_plain_copy_or_fill(fn, call)) return combine_copy_or_fill(builder, call);
  if (intrinsic >= INTRINSIC_REDUCE_ADD && intrinsic <= INTRINSIC_REDUCE_UMIN)
    return combine_reduction(builder, call);
  switch (intrinsic) {
  case INTRINSIC_MASKED_LOAD:
    if (!value_is_all_ones(fn, operand(fn, call, 1))) return NO_VALUE;
    return build_load(builder, type_of(fn, call), operand(fn, call, 0), argument_align_log2(fn, call, 0));
  case INTRINSIC_MASKED_STORE:
    if (!value_is_all_ones(fn, operand(fn, call, 2))) return NO_VALUE;
    return build_store(builder, operand(fn, call, 0), operand(fn, call, 1), argument_align_log2(fn, call, 1));
  case INTRINSIC_PTRMASK: {
    Value inner = operand(fn, call, 0);
    if (intrinsic_of(fn, inner) != INTRINSIC_PTRMASK || !has_one_use(fn, inner)) return NO_VALUE;
    Value mask = build_binary(builder, OP_AND, operand(fn, inner, 1), operand(fn, call, 1), 0);
    return build_intrinsic(builder, intrinsic, type_of(fn, call), (Value[]){operand(fn, inner, 0), mask}, 2,
                           0);
  }
  case INTRINSIC_POW:
  case INTRINSIC_POWI: return combine_power(builder, call);
  default: return NO_VALUE;
  }
}
