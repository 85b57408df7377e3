/* Bitcasts that cancel, and sign operations that are spelled on a float's bits. */
#include "simplify/subject.h"

/* The value of this type that a bitcast came from, or none. */
static Value cast_from(const Function *fn, Value value, Type type) {
  return opcode_of(fn, value) == OP_BITCAST && type_of(fn, operand(fn, value, 0)) == type
             ? operand(fn, value, 0)
             : NO_VALUE;
}

Value reduce_bitcast(const Subject *subject) {
  Value source = subject->operands[0];
  return type_of(subject->fn, source) == subject->operation.type
             ? source
             : cast_from(subject->fn, source, subject->operation.type);
}

/* bitcast(bitcast(x) ^ sign) is -x, and likewise fabs(x) and -fabs(x). */
static Value combine_sign_logic(Builder *builder, Value logic, Type type) {
  Function *fn = builder->fn;
  Value number = cast_from(fn, operand(fn, logic, 0), type);
  Opcode op = opcode_of(fn, logic);
  uint32_t width = width_of(fn, logic);
  uint64_t mask;
  if (!number || width != type_width(fn->module, type) || !as_bits(fn, operand(fn, logic, 1), &mask) ||
      mask != sign_bit(width) - (op == OP_AND) || function_has(fn, ATTRIBUTE_NOIMPLICITFLOAT) ||
      function_has(fn, ATTRIBUTE_STRICTFP))
    return NO_VALUE;
  if (op != OP_XOR) number = build_intrinsic(builder, INTRINSIC_FABS, type, &number, 1, 0);
  return op == OP_AND ? number : build_unary(builder, OP_FNEG, number, 0);
}

/* bitcast(bitcast(x) & y) is x & bitcast(y), and the same for the arms of a select. Poison spreads no
 * further: a new lane overlaps the same old lanes as before. */
static Value combine_in_own_type(Builder *builder, Value source, Type type) {
  Function *fn = builder->fn;
  SubjectCopy copy;
  copy_subject(fn, source, 0, &copy);
  uint32_t first = opcode_of(fn, source) == OP_SELECT;
  bool cancels = false;
  for (uint32_t i = first; i < copy.subject.count; i++)
    cancels |= cast_from(fn, copy.operands[i], type) && has_one_use(fn, copy.operands[i]);
  if (!cancels || is_vector(fn, source) != type_is_vector(fn->module, type) ||
      (first && is_vector(fn, copy.operands[0]) &&
       type_lanes(fn->module, type) != type_lanes(fn->module, type_of(fn, source))))
    return NO_VALUE;
  for (uint32_t i = first; i < copy.subject.count; i++)
    copy.operands[i] = build_cast(builder, OP_BITCAST, copy.operands[i], type, 0);
  return build(builder, (Operation){.op = copy.subject.operation.op, .type = type}, copy.operands,
               copy.subject.count);
}

Value combine_bitcast(Builder *builder, Value cast) {
  Function *fn = builder->fn;
  Value source = operand(fn, cast, 0);
  Type type = type_of(fn, cast);
  Opcode op = opcode_of(fn, source);
  TypeKind kind = type_scalar_kind(fn->module, type),
           source_kind = type_scalar_kind(fn->module, type_of(fn, source));
  if ((kind != KIND_INTEGER && kind != KIND_FLOAT) ||
      (source_kind != KIND_INTEGER && source_kind != KIND_FLOAT))
    return NO_VALUE;
  if (op == OP_BITCAST && width_of(fn, operand(fn, source, 0)))
    return build_cast(builder, OP_BITCAST, operand(fn, source, 0), type, 0);
  bool is_logic = op == OP_AND || op == OP_OR || op == OP_XOR;
  if ((!is_logic && op != OP_SELECT) || !has_one_use(fn, source)) return NO_VALUE;
  return is_logic && kind == KIND_FLOAT ? combine_sign_logic(builder, source, type)
                                        : combine_in_own_type(builder, source, type);
}
