#include "fold/fold.h"
#include "simplify/subject.h"

enum { MAX_FOLDED_OPERANDS = 16 };

Value simplify_operation(Function *fn, Operation operation, const Value *operands, uint32_t count) {
  Constant constants[MAX_FOLDED_OPERANDS];
  if (!count || count > MAX_FOLDED_OPERANDS) return NO_VALUE;
  for (uint32_t i = 0; i < count; i++)
    if (!(constants[i] = constant_of(fn, operands[i])))
      return reduce_by_rules(&(Subject){fn, operation, operands, count});
  Constant folded = fold_operation(fn, operation, constants, count);
  return folded ? value_constant(fn, folded) : NO_VALUE;
}

/* Moves a constant to the right. */
Value combine_instruction(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Operation *operation = operation_of(fn, instruction);
  bool is_compare = opcode_form(operation->op) == FORM_COMPARE;
  if (!is_compare && !opcode_has(operation->op, OPCODE_COMMUTES))
    return combine_by_rules(builder, instruction);
  Value left = operand(fn, instruction, 0), right = operand(fn, instruction, 1);
  if (!is_constant(fn, left) || is_constant(fn, right)) return combine_by_rules(builder, instruction);
  if (is_compare) operation->predicate = predicate_swapped(operation->predicate);
  operand_set(fn, instruction, 0, right);
  operand_set(fn, instruction, 1, left);
  return instruction;
}
