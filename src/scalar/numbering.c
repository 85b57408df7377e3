/* Value numbering: an instruction is replaced by a dominating one that computes the same, its leader.
 *
 * One table serves the whole walk. A leader that does not dominate the cursor never will again, so it is
 * dropped when a search meets it. An entry may be outdated, as instructions are compared as they now stand.
 */
#include "pass/limits.h"
#include "scalar/paths.h"
#include "scalar/walk.h"

static bool can_be_numbered(const Function *fn, Value instruction) {
  Opcode op = opcode_of(fn, instruction);
  if (opcode_has(op, OPCODE_PURE | OPCODE_DIVIDES) || op == OP_PHI) return true;
  return op == OP_CALL && type_of(fn, instruction) != TYPE_VOID &&
         !(effects_of(fn, instruction) & (EFFECT_WRITES | EFFECT_CONVERGENT | EFFECT_PINNED)) &&
         !call_has(fn, instruction, SLOT_RESULT, ATTRIBUTE_NOALIAS) &&
         !function_has(fn, ATTRIBUTE_PRESPLITCOROUTINE);
}

/* Sums over the operands, so that their order does not matter where it may differ. */
static uint64_t hash_instruction(const Function *fn, Value instruction) {
  Operation operation = *operation_of(fn, instruction);
  uint64_t hash = hash_mix(operation.op, operation.type);
  if (operation.op == OP_PHI) hash = hash_mix(hash, block_of(fn, instruction));
  else if (operation.op == OP_GEP) hash = hash_mix(hash, operation.source_type);
  else if (operation.op == OP_EXTRACTVALUE) hash = hash_mix(hash, operation.path);
  for (uint32_t position = 0; position < operand_count(fn, instruction); position++) {
    const UseRow *use = use_row(fn, operand_use(fn, instruction, position));
    hash += hash_mix(0, map_key_pair(use->incoming, use->value));
  }
  return hash;
}

static bool phis_are_equal(const Function *fn, Value a, Value b) {
  if (block_of(fn, a) != block_of(fn, b)) return false;
  for (uint32_t position = 0; position < operand_count(fn, a); position++) {
    Block source = phi_block(fn, a, position);
    bool is_aligned = phi_block(fn, b, position) == source;
    if (!is_aligned && operand_count(fn, a) > LIMIT_PHI_SIZE) return false;
    if (operand(fn, a, position) != (is_aligned ? operand(fn, b, position) : phi_value_from(fn, b, source)))
      return false;
  }
  return true;
}

static bool are_equivalent(const Function *fn, Value a, Value b) {
  Operation left = *operation_of(fn, a), right = *operation_of(fn, b);
  uint32_t count = operand_count(fn, a), first_fixed = 0;
  if (left.op != right.op || count != operand_count(fn, b)) return false;
  if (left.op == OP_PHI) return left.type == right.type && phis_are_equal(fn, a, b);
  if (count >= 2 && operand(fn, a, 0) != operand(fn, b, 0)) {
    if (operand(fn, a, 0) != operand(fn, b, 1) || operand(fn, a, 1) != operand(fn, b, 0)) return false;
    if (opcode_form(left.op) == FORM_COMPARE) left.predicate = predicate_swapped(left.predicate);
    else if (!opcode_has(left.op, OPCODE_COMMUTES) && !intrinsic_has(left.intrinsic, INTRINSIC_COMMUTES))
      return false;
    first_fixed = 2;
  }
  for (uint32_t position = first_fixed; position < count; position++)
    if (operand(fn, a, position) != operand(fn, b, position)) return false;
  if (left.op == OP_CALL) left.tail = right.tail;
  if (left.intrinsic) left.shape = right.shape;
  return operation_equal(left, right);
}

static bool can_lead(Walk *walk, Value leader, Value instruction) {
  Function *fn = walk->fn;
  if (opcode_of(fn, leader) != OP_PHI && !walk_dominates(walk, leader, instruction)) return false;
  bool reads = opcode_of(fn, leader) == OP_CALL && effects_of(fn, leader) & EFFECT_READS;
  return (!reads || reads_the_same_since(&walk->aliases, leader, instruction)) &&
         intersect_annotations(fn, leader, instruction);
}

Value find_leader(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  if (!can_be_numbered(fn, instruction)) return NO_VALUE;
  uint64_t hash = hash_instruction(fn, instruction);
  Value outdated = NO_VALUE;
  bool is_listed = false;
  HashProbe probe = hash_probe(&walk->leaders, hash);
  for (Value leader; (leader = (Value)hash_probe_next(&walk->leaders, &probe));) {
    if (leader == instruction) {
      is_listed = true;
    } else if (!is_instruction(fn, leader)) {
      outdated = leader;
    } else if (are_equivalent(fn, leader, instruction)) {
      if (can_lead(walk, leader, instruction)) return leader;
      if (block_of(fn, instruction) == walk->block) outdated = leader;
    } else if (!dominates(walk->tree, block_of(fn, leader), walk->block)) {
      outdated = leader;
    }
  }
  if (outdated) hash_set_remove(&walk->leaders, hash, outdated);
  if (!is_listed) hash_set_add(walk->arena, &walk->leaders, hash, instruction);
  return NO_VALUE;
}
