/* Operations on undef and poison, and `freeze`.
 *
 * Each use of undef may be given any one value. A result may be undef only if every value can come out. */
#include "simplify/subject.h"

/* Whether some lane makes a division undefined. */
static bool is_invalid_divisor(const Function *fn, Value divisor) {
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, divisor));
  for (uint32_t i = 0; row->kind == CONSTANT_AGGREGATE && i < row->count; i++)
    if (constant_is_undef_or_poison(fn->module, constant_operands(row)[i]) ||
        constant_is_zero(fn->module, constant_operands(row)[i]))
      return true;
  return is_undef(fn, divisor);
}

static Value quiet_nan(const Subject *subject) {
  Function *fn = subject->fn;
  Type type = subject->operation.type;
  if (subject->operation.flags & (FLAG_NNAN | FLAG_NINF)) return value_poison(fn, type);
  Float nan = float_nan((FloatFormat)(type_scalar(fn->module, type) - TYPE_HALF), 0);
  return value_constant(fn, constant_from_words(fn->module, type, nan.words));
}

static Value intrinsic_of_undef(const Subject *subject, uint32_t position) {
  Function *fn = subject->fn;
  Type type = subject->operation.type;
  switch (subject->operation.intrinsic) {
  case INTRINSIC_SMAX:
  case INTRINSIC_SMIN:
  case INTRINSIC_UMAX:
  case INTRINSIC_UMIN:
  case INTRINSIC_MINNUM:
  case INTRINSIC_MAXNUM:
  case INTRINSIC_MINIMUM:
  case INTRINSIC_MAXIMUM:
  case INTRINSIC_MINIMUMNUM:
  case INTRINSIC_MAXIMUMNUM:
  case INTRINSIC_COPYSIGN:
    return position || subject->operation.intrinsic != INTRINSIC_COPYSIGN ? subject->operands[!position]
                                                                          : NO_VALUE;
  case INTRINSIC_SADD_SAT:
  case INTRINSIC_UADD_SAT: return value_signed(fn, type, -1);
  case INTRINSIC_SSUB_SAT:
  case INTRINSIC_USUB_SAT:
  case INTRINSIC_SCMP:
  case INTRINSIC_UCMP: return value_zero(fn, type);
  case INTRINSIC_FSHL: return position == 2 ? subject->operands[0] : NO_VALUE;
  case INTRINSIC_FSHR: return position == 2 ? subject->operands[1] : NO_VALUE;
  case INTRINSIC_LDEXP: return position ? subject->operands[0] : quiet_nan(subject);
  case INTRINSIC_FMA:
  case INTRINSIC_FMULADD: return quiet_nan(subject);
  default: return NO_VALUE;
  }
}

static Value operation_of_undef(const Subject *subject, uint32_t position) {
  Function *fn = subject->fn;
  Operation operation = subject->operation;
  switch (operation.op) {
  case OP_ADD:
  case OP_SUB:
  case OP_XOR: return value_undef(fn, operation.type);
  case OP_OR: return value_signed(fn, operation.type, -1);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: return position ? value_poison(fn, operation.type) : value_zero(fn, operation.type);
  case OP_ICMP:
    return boolean_like(fn, operation.type, predicate_outcomes(operation.predicate) & OUTCOME_EQUAL);
  case OP_FCMP:
    return boolean_like(fn, operation.type, predicate_outcomes(operation.predicate) & OUTCOME_UNORDERED);
  case OP_CALL: return intrinsic_of_undef(subject, position);
  default:
    if (opcode_form(operation.op) == FORM_FLOAT_BINARY) return quiet_nan(subject);
    return opcode_form(operation.op) == FORM_BINARY ? value_zero(fn, operation.type) : NO_VALUE;
  }
}

Value reduce_undefined(const Subject *subject) {
  Function *fn = subject->fn;
  Operation operation = subject->operation;
  if (!is_lanewise(fn->module, operation)) return NO_VALUE;
  if (opcode_has(operation.op, OPCODE_DIVIDES) && is_invalid_divisor(fn, subject->operands[1]))
    return value_poison(fn, operation.type);
  for (uint32_t i = 0; i < subject->count; i++)
    if (is_poison(fn, subject->operands[i]) && operation_spreads_poison(operation, i))
      return value_poison(fn, operation.type);
  for (uint32_t i = subject->count; i--;)
    if (is_undef(fn, subject->operands[i])) return operation_of_undef(subject, i);
  return NO_VALUE;
}

Value reduce_freeze(const Subject *subject) {
  return is_well_defined(subject->fn, subject->operands[0]) ? subject->operands[0] : NO_VALUE;
}

/* freeze(x + 1) becomes freeze(x) + 1, where other rules can see the sum. */
Value combine_freeze(Builder *builder, Value freeze) {
  Function *fn = builder->fn;
  Value source = operand(fn, freeze, 0), doubtful = NO_VALUE;
  SubjectCopy copy;
  if (!is_instruction(fn, source) || !has_one_use(fn, source) ||
      block_of(fn, source) != block_of(fn, freeze) || !copy_subject(fn, source, 0, &copy) ||
      !is_lanewise(fn->module, copy.subject.operation) || can_create_poison(fn, source, false) ||
      opcode_of(fn, source) == OP_SELECT)
    return NO_VALUE;
  for (uint32_t i = 0; i < copy.subject.count; i++) {
    if (copy.operands[i] == doubtful || is_well_defined(fn, copy.operands[i])) continue;
    if (doubtful || is_constant(fn, copy.operands[i])) return NO_VALUE;
    doubtful = copy.operands[i];
  }
  Value frozen = doubtful ? build_unary(builder, OP_FREEZE, doubtful, 0) : NO_VALUE;
  for (uint32_t i = 0; i < copy.subject.count; i++)
    if (copy.operands[i] == doubtful) copy.operands[i] = frozen;
  copy.subject.operation.flags = 0;
  return build_like(builder, copy.subject.operation, type_of(fn, freeze), copy.operands, copy.subject.count);
}
