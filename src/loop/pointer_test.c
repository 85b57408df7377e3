/* Warns of a loop that tests a pointer where it means what the pointer points to.
 *
 *   while (p) value = 10 * value + *p++ - '0';
 *
 * A pointer that only advances in bounds never becomes null, so that exit is dead and the optimizer drops
 * all that was computed for it. The pass changes nothing. It must run before `simplify` removes the test, and
 * keeps quiet about defensive tests, as in `while (p && *p)`, whose exit others share or which carries no
 * result. */
#include "pass/limits.h"
#include "pass/pass.h"

/* Whether the value is the phi after any number of steps in bounds. */
static bool advances(const Function *fn, const Loop *loop, Value value, Value phi, uint32_t *fuel) {
  while (opcode_of(fn, value) == OP_GEP && flags_of(fn, value) & FLAG_INBOUNDS) value = operand(fn, value, 0);
  if (value == phi) return true;
  if (opcode_of(fn, value) != OP_PHI || innermost_loop(loop->forest, block_of(fn, value)) != loop ||
      block_of(fn, value) == loop->header)
    return false;
  for (uint32_t i = 0; i < operand_count(fn, value); i++)
    if (!*fuel || (--*fuel, !advances(fn, loop, operand(fn, value, i), phi, fuel))) return false;
  return true;
}

static bool only_advances(const Function *fn, const Loop *loop, Value phi) {
  uint32_t fuel = LIMIT_OBJECT_STEPS;
  bool moves = false;
  for (uint32_t i = 0; i < operand_count(fn, phi); i++) {
    if (!loop_contains(loop, phi_block(fn, phi, i))) continue;
    if (!advances(fn, loop, operand(fn, phi, i), phi, &fuel)) return false;
    moves |= operand(fn, phi, i) != phi;
  }
  return moves;
}

/* Whether something that the loop carries is used only once that exit has been taken. */
static bool exit_carries_result(const Function *fn, const Dominators *tree, Value pointer, Block exit) {
  FOR_EACH_PHI (phi, fn, block_of(fn, pointer))
    FOR_EACH_USE (use, fn, phi)
      if (dominates(tree, exit, use_block(fn, use))) return true;
  return false;
}

/* The phi of its own block that the block's branch compares with null, and where it goes if that is null. */
static Value tested_pointer(const Function *fn, Block block, Block *if_null) {
  Value branch = block_terminator(fn, block),
        test = opcode_of(fn, branch) == OP_BRANCH ? operand(fn, branch, 0) : NO_VALUE;
  if (opcode_of(fn, test) != OP_ICMP || !predicate_is_equality(predicate_of(fn, test))) return NO_VALUE;
  Value pointer = operand(fn, test, 0);
  if (opcode_of(fn, pointer) != OP_PHI || block_of(fn, pointer) != block ||
      !type_is_pointer(fn->module, type_of(fn, pointer)))
    return NO_VALUE;
  *if_null = label_operand(fn, branch, predicate_of(fn, test) == ICMP_EQ ? 1 : 2);
  return value_is_zero(fn, operand(fn, test, 1)) ? pointer : NO_VALUE;
}

static bool has_stepped_operand(const Function *fn, Value phi) {
  for (uint32_t i = 0; i < operand_count(fn, phi); i++)
    if (opcode_of(fn, operand(fn, phi, i)) == OP_GEP || opcode_of(fn, operand(fn, phi, i)) == OP_PHI)
      return true;
  return false;
}

bool warn_of_pointer_tests(PassContext *context, Function *fn) {
  if (function_has(fn, ATTRIBUTE_NULL_POINTER_IS_VALID)) return false;
  FOR_EACH_BLOCK (block, fn) {
    Block exit;
    Value pointer = tested_pointer(fn, block, &exit);
    if (!pointer || !has_stepped_operand(fn, pointer) || !sole_predecessor(fn, exit)) continue;
    const Loop *loop = innermost_loop(loops_of(context, fn), block);
    if (!loop || loop->header != block || loop_contains(loop, exit) || !only_advances(fn, loop, pointer))
      continue;
    if (!exit_carries_result(fn, dominators_of(context, fn), pointer, exit)) continue;
    remark(context, fn, notes_of(fn, block_terminator(fn, block))->location, REMARK_WARNING, "PointerTest",
           "this loop ends when a pointer is null, but the pointer only advances, and so never becomes null; "
           "did you mean to test what it points to?");
  }
  return false;
}
