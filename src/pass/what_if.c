#include "pass/what_if.h"

#include "fold/fold.h"

Constant fold_supposing(const Function *fn, const Constant *supposed, Value instruction) {
  enum { MOST_OPERANDS = 6 };
  Constant operands[MOST_OPERANDS];
  uint32_t count = operand_count(fn, instruction);
  if (!count || count > MOST_OPERANDS || type_of(fn, instruction) == TYPE_VOID ||
      opcode_of(fn, instruction) == OP_PHI)
    return NO_CONSTANT;
  for (uint32_t i = 0; i < count; i++)
    if (!(operands[i] = supposed_constant(fn, supposed, operand(fn, instruction, i)))) return NO_CONSTANT;
  return fold_operation(fn, *operation_of(fn, instruction), operands, count);
}

Block target_supposing(const Function *fn, const Constant *supposed, Value terminator) {
  Opcode op = opcode_of(fn, terminator);
  if (op != OP_BRANCH && op != OP_SWITCH) return NO_BLOCK;
  return target_for_constant(fn, terminator, supposed_constant(fn, supposed, operand(fn, terminator, 0)));
}

bool is_constant_offset_supposing(const Function *fn, const Constant *supposed, Value value) {
  if (opcode_of(fn, value) != OP_GEP) return false;
  for (uint32_t i = 1; i < operand_count(fn, value); i++)
    if (!supposed_constant(fn, supposed, operand(fn, value, i))) return false;
  return true;
}
