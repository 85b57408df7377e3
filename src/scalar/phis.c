/* Simplifies phis, and moves operations through them where that leaves fewer instructions. */
#include "analysis/poison.h"
#include "pass/limits.h"
#include "scalar/walk.h"
#include "simplify/simplify.h"

static bool is_available_on_entry(const Walk *walk, Value value, Block block) {
  const Function *fn = walk->fn;
  return !is_instruction(fn, value) || (block_of(fn, value) != block &&
                                        is_available_at(fn, walk->tree, value, position_at_start(fn, block)));
}

/* phi(x, x, itself, undef) is x, if x is at hand and undef does not become poison. */
static Value common_input(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  Value common = NO_VALUE;
  bool has_undef = false, has_poison = false;
  for (uint32_t position = 0; position < operand_count(fn, phi); position++) {
    Value input = operand(fn, phi, position);
    ConstantKind kind = constant_kind(fn->module, constant_of(fn, input));
    if (kind == CONSTANT_UNDEF) has_undef = true;
    else if (kind == CONSTANT_POISON) has_poison = true;
    else if (input == phi || input == common) continue;
    else if (common) return NO_VALUE;
    else common = input;
  }
  if (!common) return has_undef ? value_undef(fn, type_of(fn, phi)) : value_poison(fn, type_of(fn, phi));
  if (block_of(fn, common) == block_of(fn, phi)) return NO_VALUE;
  if ((has_undef || has_poison) && !is_available_on_entry(walk, common, block_of(fn, phi))) return NO_VALUE;
  return has_undef && !is_never_poison(fn, common) ? NO_VALUE : common;
}

typedef struct Web {
  Value members[LIMIT_PHI_WEB];
  uint32_t count;
} Web;

static bool web_add(Web *web, Value value) {
  for (uint32_t position = 0; position < web->count; position++)
    if (web->members[position] == value) return true;
  if (web->count == LIMIT_PHI_WEB) return false;
  web->members[web->count++] = value;
  return true;
}

/* Phis that feed one another and take in only one other value all equal that value. */
static Value web_input(const Function *fn, Value phi) {
  Web web = {{phi}, 1};
  Value outside = NO_VALUE;
  for (uint32_t next = 0; next < web.count; next++) {
    Value member = web.members[next];
    if (operand_count(fn, member) > LIMIT_PHI_WEB) return NO_VALUE;
    for (uint32_t position = 0; position < operand_count(fn, member); position++) {
      Value input = operand(fn, member, position);
      if (opcode_of(fn, input) == OP_PHI ? !web_add(&web, input) : outside && outside != input)
        return NO_VALUE;
      if (opcode_of(fn, input) != OP_PHI) outside = input;
    }
  }
  return outside;
}

/* Whether the phi feeds only a cycle of instructions without effects. */
static bool feeds_only_itself(const Function *fn, Value phi) {
  Web web = {{phi}, 1};
  uint32_t steps = 0;
  for (uint32_t next = 0; next < web.count; next++)
    FOR_EACH_USE (use, fn, web.members[next]) {
      Value user = use_user(fn, use);
      bool is_pure = opcode_of(fn, user) == OP_PHI || opcode_has(opcode_of(fn, user), OPCODE_PURE);
      if (!is_pure || ++steps > 2 * LIMIT_PHI_WEB || !web_add(&web, user)) return false;
    }
  return true;
}

/* phi(true, false) below `br c` is c. */
static Value mirrored_condition(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  Block block = block_of(fn, phi), head = immediate_dominator(walk->tree, block);
  if (type_of(fn, phi) != TYPE_I1 || !head || operand_count(fn, phi) > LIMIT_PHI_WEB) return NO_VALUE;
  Value branch = block_terminator(fn, head);
  if (opcode_of(fn, branch) != OP_BRANCH || operand(fn, branch, 1) == operand(fn, branch, 2)) return NO_VALUE;
  bool agrees = true, disagrees = true;
  for (uint32_t position = 0; position < operand_count(fn, phi); position++) {
    uint64_t bit;
    if (!value_as_unsigned(fn, operand(fn, phi, position), &bit)) return NO_VALUE;
    Block source = phi_block(fn, phi, position);
    bool is_on_side[2];
    for (uint32_t truth = 0; truth < 2; truth++) {
      Block side = label_operand(fn, branch, 2 - truth);
      is_on_side[truth] = source == head
                              ? side == block
                              : sole_predecessor(fn, side) == head && dominates(walk->tree, side, source);
    }
    agrees &= is_on_side[bit];
    disagrees &= is_on_side[!bit];
  }
  if (agrees) return operand(fn, branch, 0);
  if (!disagrees || block_is_pad(fn, block)) return NO_VALUE;
  return build_not(&(Builder){.fn = fn, .position = position_after_phis(fn, block)}, operand(fn, branch, 0));
}

static bool is_only_used_by(const Function *fn, Value value, Value user) {
  FOR_EACH_USE (use, fn, value)
    if (use_user(fn, use) != user) return false;
  return true;
}

/* The one operand in which the phi's inputs, all like `model`, differ; or the operand count if there is none.
 */
static uint32_t differing_operand(const Function *fn, Value phi, Value model) {
  uint32_t count = operand_count(fn, model), differing = count;
  for (uint32_t edge = 0; edge < operand_count(fn, phi); edge++) {
    Value input = operand(fn, phi, edge);
    if (!operation_equal(*operation_of(fn, input), *operation_of(fn, model)) ||
        operand_count(fn, input) != count || !is_only_used_by(fn, input, phi))
      return count;
    for (uint32_t position = 0; position < count; position++) {
      Value mine = operand(fn, input, position), theirs = operand(fn, model, position);
      if (mine == theirs && block_of(fn, mine) != block_of(fn, phi)) continue;
      /* A constant operand is worth more than one instruction fewer, and so is an address on the stack. */
      if ((differing != count && differing != position) || type_of(fn, mine) != type_of(fn, theirs) ||
          is_constant(fn, mine) || is_constant(fn, theirs) || opcode_of(fn, mine) == OP_ALLOCA || mine == phi)
        return count;
      differing = position;
    }
  }
  return differing;
}

static bool is_awkward_integer(const Module *module, Type type) {
  return type_is_integer(module, type) && type != TYPE_I1 && type != TYPE_I8 && type != TYPE_I16 &&
         type != TYPE_I32 && !width_is_native(module, type_width(module, type));
}

/* phi(a + k, b + k) becomes phi(a, b) + k. */
static Value sink_common_operation(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  Value model = operand(fn, phi, 0), operands[3];
  Block block = block_of(fn, phi);
  Operation operation = *operation_of(fn, model);
  uint32_t count = operand_count(fn, model), edges = operand_count(fn, phi);
  if (!opcode_has(operation.op, OPCODE_PURE) || operation.op == OP_FREEZE || operation.op == OP_SELECT ||
      count > COUNT_OF(operands) || edges > LIMIT_PHI_SIZE || block_is_pad(fn, block))
    return NO_VALUE;
  uint32_t differing = differing_operand(fn, phi, model);
  if (differing == count || is_awkward_integer(fn->module, type_of(fn, operand(fn, model, differing))))
    return NO_VALUE;
  for (uint32_t position = 0; position < count; position++) operands[position] = operand(fn, model, position);
  operands[differing] = phi_create(fn, block, type_of(fn, operands[differing]));
  for (uint32_t edge = 0; edge < edges; edge++) {
    Value input = operand(fn, phi, edge);
    operation.flags &= flags_of(fn, input);
    phi_add(fn, operands[differing], operand(fn, input, differing), phi_block(fn, phi, edge));
  }
  return build(&(Builder){.fn = fn, .position = position_after_phis(fn, block)}, operation, operands, count);
}

/* The constant that a value equals on an edge, by the branch there or just above; or none. */
static Value constant_on_edge(Function *fn, Value value, Block source, Block target) {
  if (jump_target(fn, source) && sole_predecessor(fn, source))
    target = source, source = sole_predecessor(fn, source);
  Value branch = block_terminator(fn, source);
  Comparison test;
  if (opcode_of(fn, branch) != OP_BRANCH || operand(fn, branch, 1) == operand(fn, branch, 2)) return NO_VALUE;
  bool truth = label_operand(fn, branch, 1) == target;
  if (operand(fn, branch, 0) == value) return value_bool(fn, truth);
  return as_comparison(fn, operand(fn, branch, 0), truth, &test) && test.predicate == ICMP_EQ &&
                 test.left == value
             ? test.right
             : NO_VALUE;
}

/* phi(x, 0 where x == 0) is x. */
static Value common_input_by_edges(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  Value common = NO_VALUE;
  for (uint32_t position = 0; position < operand_count(fn, phi) && !common; position++)
    if (!is_constant(fn, operand(fn, phi, position))) common = operand(fn, phi, position);
  for (uint32_t position = 0; common && position < operand_count(fn, phi); position++) {
    Value input = operand(fn, phi, position);
    if (input == common) continue;
    if (!is_constant(fn, input) ||
        constant_on_edge(fn, common, phi_block(fn, phi, position), block_of(fn, phi)) != input ||
        (!type_is_integer(fn->module, type_of(fn, phi)) &&
         !(value_is_zero(fn, input) && null_is_invalid(fn, type_of(fn, phi)))))
      return NO_VALUE;
  }
  return common && is_available_on_entry(walk, common, block_of(fn, phi)) ? common : NO_VALUE;
}

/* A boolean input that the way in has just tested is a constant, and an input that selects by it is one arm.
 */
static Value decide_inputs(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  Value result = NO_VALUE;
  for (uint32_t position = 0; position < operand_count(fn, phi); position++) {
    Value input = operand(fn, phi, position),
          condition = opcode_of(fn, input) == OP_SELECT ? operand(fn, input, 0) : input;
    if (type_of(fn, condition) != TYPE_I1 || is_constant(fn, condition)) continue;
    Value known = constant_on_edge(fn, condition, phi_block(fn, phi, position), block_of(fn, phi));
    if (constant_kind(fn->module, constant_of(fn, known)) != CONSTANT_INTEGER) continue;
    walk_set_operand(walk, phi, position,
                     condition == input ? known : operand(fn, input, value_is_zero(fn, known) ? 2 : 1));
    result = phi;
  }
  return result;
}

Value simplify_phi(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  Value result = common_input(walk, phi);
  if (result || !walk->parts) return result;
  if (feeds_only_itself(fn, phi)) return value_poison(fn, type_of(fn, phi));
  if ((result = web_input(fn, phi)) && is_available_on_entry(walk, result, block_of(fn, phi))) return result;
  if (walk->parts & PART_BRANCH_FACTS &&
      ((result = common_input_by_edges(walk, phi)) || (result = decide_inputs(walk, phi))))
    return result;
  if (!(walk->parts & PART_COMBINE)) return NO_VALUE;
  return (result = mirrored_condition(walk, phi)) ? result : sink_common_operation(walk, phi);
}

/* ---- Operations on a phi ---- */

/* The phi among the operands, if all the others are constant. */
static Value sole_phi_operand(const Function *fn, Value instruction) {
  Value phi = NO_VALUE;
  for (uint32_t position = 0; position < operand_count(fn, instruction); position++) {
    Value input = operand(fn, instruction, position);
    if (is_constant(fn, input)) continue;
    if (opcode_of(fn, input) != OP_PHI || phi) return NO_VALUE;
    phi = input;
  }
  return phi;
}

/* A computation may move to the end of a predecessor that has no other successor and is no latch. */
static bool can_compute_in(const Walk *walk, Block source, Block block) {
  return jump_target(walk->fn, source) && is_reachable(walk->tree, source) &&
         dominator_node(walk->tree, source)->order < dominator_node(walk->tree, block)->order;
}

/* phi(1, x) + 2 becomes phi(3, x + 2), if all inputs but one simplify. Phis of aggregates are taken apart
 * this way, and never made. */
Value fold_into_phi(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  Operation operation = *operation_of(fn, instruction);
  Value operands[3], inputs[LIMIT_PHI_WEB], phi;
  uint32_t count = operand_count(fn, instruction), slot = 0;
  if (!opcode_has(operation.op, OPCODE_PURE) || operation.op == OP_FREEZE || count > COUNT_OF(operands) ||
      type_is_aggregate(fn->module, operation.type) || !(phi = sole_phi_operand(fn, instruction)) ||
      !(has_one_use(fn, phi) || operation.op == OP_EXTRACTVALUE) ||
      operand_count(fn, phi) > COUNT_OF(inputs) || is_awkward_integer(fn->module, operation.type))
    return NO_VALUE;
  for (uint32_t position = 0; position < count; position++)
    if ((operands[position] = operand(fn, instruction, position)) == phi) slot = position;
  Block block = block_of(fn, phi);
  uint32_t edges = operand_count(fn, phi), left_over = edges;
  for (uint32_t edge = 0; edge < edges; edge++) {
    operands[slot] = operand(fn, phi, edge);
    if (operands[slot] == instruction) return NO_VALUE;
    if ((inputs[edge] = simplify_operation(fn, operation, operands, count))) continue;
    if (left_over != edges || !has_one_use(fn, phi) ||
        !can_compute_in(walk, phi_block(fn, phi, edge), block) || is_terminator(fn, operands[slot]))
      return NO_VALUE;
    left_over = edge;
  }
  if (left_over != edges) {
    Builder builder = {fn, position_before_terminator(fn, phi_block(fn, phi, left_over)),
                       notes_of(fn, instruction)->location};
    operands[slot] = operand(fn, phi, left_over);
    inputs[left_over] = build(&builder, operation, operands, count);
  }
  Value folded = phi_create(fn, block, operation.type);
  for (uint32_t edge = 0; edge < edges; edge++) phi_add(fn, folded, inputs[edge], phi_block(fn, phi, edge));
  return folded;
}
