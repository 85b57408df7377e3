/* If-conversion: runs the cheap arms of a branch unconditionally, and chooses among their results. */
#include "analysis/alias.h"
#include "analysis/conditions.h"
#include "analysis/escape.h"
#include "pass/limits.h"
#include "scalar/flow.h"

enum { TOO_COSTLY = 1000, DIVISION_COST = 4 };

/* Only the intrinsics that are an instruction or two on common targets. */
static uint32_t call_cost(const Function *fn, Value call) {
  static const uint8_t costs[INTRINSIC_COUNT] = {
      [INTRINSIC_ABS] = 1,     [INTRINSIC_SMAX] = 1,       [INTRINSIC_SMIN] = 1,     [INTRINSIC_UMAX] = 1,
      [INTRINSIC_UMIN] = 1,    [INTRINSIC_CTLZ] = 2,       [INTRINSIC_CTTZ] = 2,     [INTRINSIC_BSWAP] = 1,
      [INTRINSIC_FSHL] = 1,    [INTRINSIC_FSHR] = 1,       [INTRINSIC_UADD_SAT] = 2, [INTRINSIC_USUB_SAT] = 2,
      [INTRINSIC_FABS] = 1,    [INTRINSIC_COPYSIGN] = 2,   [INTRINSIC_MINNUM] = 2,   [INTRINSIC_MAXNUM] = 2,
      [INTRINSIC_FMULADD] = 2, [INTRINSIC_IS_FPCLASS] = 1,
  };
  return costs[intrinsic_of(fn, call)] ? costs[intrinsic_of(fn, call)] : TOO_COSTLY;
}

/* What running the instruction at the position in any case would waste. */
static uint32_t speculation_cost(Function *fn, Value instruction, Position position) {
  int64_t offset;
  Opcode op = opcode_of(fn, instruction);
  if (op == OP_LOAD) return can_speculate_load(fn, instruction, position) ? 1 : TOO_COSTLY;
  if (!can_speculate(fn, instruction)) return TOO_COSTLY;
  switch (op) {
  case OP_TRUNC:
  case OP_BITCAST:
  case OP_PTRTOINT:
  case OP_INTTOPTR:
  case OP_FREEZE:
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: return 0;
  case OP_GEP: return !gep_constant_offset(fn, instruction, &offset);
  case OP_FDIV:
  case OP_FREM: return TOO_COSTLY;
  case OP_CALL: return call_cost(fn, instruction);
  case OP_SDIV:
  case OP_SREM:
    return is_known_power_of_two(fn, operand(fn, instruction, 1), false) ? DIVISION_COST / 2 : DIVISION_COST;
  default: return opcode_has(op, OPCODE_DIVIDES) ? DIVISION_COST : 1;
  }
}

/* Of all but the terminator. */
static uint32_t block_cost(Function *fn, Block block, Position position) {
  uint32_t cost = block_row(fn, block)->address ? TOO_COSTLY : 0, steps = 0;
  for (Value value = block_first(fn, block); !is_terminator(fn, value) && cost < TOO_COSTLY;
       value = next_instruction(fn, value))
    cost += ++steps > LIMIT_SPECULATED_STEPS ? TOO_COSTLY : speculation_cost(fn, value, position);
  return cost;
}

/* The debug records stay behind: their assignments do not happen on every path. */
static void speculate_block(Function *fn, Block block, Position position) {
  for (Value value; !is_terminator(fn, value = block_first(fn, block));) {
    prepare_for_speculation(fn, value);
    notes_of(fn, value)->location = notes_of(fn, position.before)->location;
    instruction_move(fn, value, position);
  }
}

static Value choose(Builder *builder, Value branch, Value if_true, Value if_false, Flags flags) {
  Function *fn = builder->fn;
  Value first_new = (Value)fn->nodes.count, operands[] = {operand(fn, branch, 0), if_true, if_false};
  Value select = build(builder, (Operation){.op = OP_SELECT, .flags = flags, .type = type_of(fn, if_true)},
                       operands, COUNT_OF(operands));
  if (select >= first_new && opcode_of(fn, select) == OP_SELECT) {
    attachment_set(fn, select, ATTACHMENT_PROF, attachment_of(fn, branch, ATTACHMENT_PROF));
    attachment_set(fn, select, ATTACHMENT_UNPREDICTABLE, attachment_of(fn, branch, ATTACHMENT_UNPREDICTABLE));
  }
  return select;
}

static uint32_t count_differing_phis(const Function *fn, Block join, Block a, Block b) {
  uint32_t count = 0;
  FOR_EACH_PHI (phi, fn, join) count += phi_value_from(fn, phi, a) != phi_value_from(fn, phi, b);
  return count;
}

/* Gives both edges the value that the branch would have chosen. */
static void select_phi_inputs(Function *fn, Value branch, Block join, Block true_source, Block false_source) {
  Builder builder = builder_before(fn, branch);
  FOR_EACH_PHI (phi, fn, join) {
    Value if_true = phi_value_from(fn, phi, true_source), if_false = phi_value_from(fn, phi, false_source);
    if (if_true == if_false) continue;
    Value select = choose(&builder, branch, if_true, if_false, flags_of(fn, phi));
    use_set(fn, phi_use_from(fn, phi, true_source), select);
    use_set(fn, phi_use_from(fn, phi, false_source), select);
  }
}

/* ---- Triangles and diamonds ---- */

/* Where an arm of a branch leads if it is a single block, and otherwise none. */
static Block arm_exit(const Function *fn, Block arm) {
  return sole_predecessor(fn, arm) ? jump_target(fn, arm) : NO_BLOCK;
}

bool convert_to_selects(Flow *flow, Block head) {
  Function *fn = flow->fn;
  Value branch = block_terminator(fn, head);
  if (opcode_of(fn, branch) != OP_BRANCH) return false;
  Block sources[] = {label_operand(fn, branch, 1), label_operand(fn, branch, 2)};
  Block exits[] = {arm_exit(fn, sources[0]), arm_exit(fn, sources[1])};
  Block join = exits[0] == sources[1] || exits[0] == exits[1] ? exits[0]
               : exits[1] == sources[0]                       ? exits[1]
                                                              : NO_BLOCK;
  if (!join || join == head || has_huge_phis(fn, join)) return false;
  Position position = position_before(fn, branch);
  uint32_t cost = 0;
  for (uint32_t side = 0; side < 2; side++) {
    if (sources[side] == join) sources[side] = head;
    else if (is_nearly_always(fn, branch, side)) return false;
    else cost += block_cost(fn, sources[side], position);
  }
  if (cost > LIMIT_SPECULATED_COST || count_differing_phis(fn, join, sources[0], sources[1]) > LIMIT_SELECTS)
    return false;
  for (uint32_t side = 0; side < 2; side++)
    if (sources[side] != head) speculate_block(fn, sources[side], position);
  select_phi_inputs(fn, branch, join, sources[0], sources[1]);
  Block kept = sources[sources[0] == head], dropped = sources[sources[0] != head];

  FOR_EACH_RECORD (record, fn, block_terminator(fn, kept)) record_row(fn, record)->kind = RECORD_ERASED;
  if (has_loop_hints(fn, branch))
    attachment_set(fn, block_terminator(fn, kept), ATTACHMENT_LOOP,
                   attachment_of(fn, branch, ATTACHMENT_LOOP));
  fold_terminator(fn, head, kept);
  if (dropped != head) block_erase(fn, dropped);
  block_merge_into_predecessor(fn, kept);

  flow_revisit(flow, join);
  return true;
}

/* ---- Conditional stores ---- */

/* What the location of a store holds at the branch, if storing that again is harmless: the program has just
 * stored it, or has loaded it from a local that no other thread can see. Otherwise none. */
static Value harmless_contents(Function *fn, Value store, Value branch) {
  Value pointer = access_pointer(fn, store), earlier = previous_instruction(fn, branch);
  for (unsigned step = 0; earlier && step < LIMIT_NEARBY;
       step++, earlier = previous_instruction(fn, earlier)) {
    if (is_plain_access(fn, earlier) && access_pointer(fn, earlier) == pointer &&
        access_type(fn, earlier) == access_type(fn, store) &&
        operation_of(fn, earlier)->align_log2 >= operation_of(fn, store)->align_log2) {
      if (opcode_of(fn, earlier) == OP_STORE) return operand(fn, earlier, 0);
      Value object = underlying_object(fn, pointer);
      return opcode_of(fn, object) == OP_ALLOCA && escape_of(fn, object) == ESCAPES_NEVER ? earlier
                                                                                          : NO_VALUE;
    }
    if (effects_of(fn, earlier) & EFFECTS_OBSERVABLE) break;
  }
  return NO_VALUE;
}

/* `*p = a; if (c) *p = b;` becomes `*p = a; *p = c ? b : a;` */
bool speculate_store(Flow *flow, Block arm) {
  Function *fn = flow->fn;
  Value store = block_first(fn, arm);
  Block join = arm_exit(fn, arm), head = sole_predecessor(fn, arm);
  if (!join || opcode_of(fn, store) != OP_STORE || !is_plain_access(fn, store) ||
      !is_terminator(fn, next_instruction(fn, store)))
    return false;
  Value branch = block_terminator(fn, head), old;
  if (opcode_of(fn, branch) != OP_BRANCH) return false;
  bool is_true_arm = label_operand(fn, branch, 1) == arm;
  if (label_operand(fn, branch, is_true_arm ? 2 : 1) != join || is_nearly_always(fn, branch, !is_true_arm) ||
      has_huge_phis(fn, join) || count_differing_phis(fn, join, head, arm) >= LIMIT_SELECTS ||
      !(old = harmless_contents(fn, store, branch)))
    return false;
  Builder builder = builder_before(fn, branch);
  Value stored = operand(fn, store, 0);
  if (opcode_of(fn, old) == OP_LOAD) drop_poison_annotations(fn, old);
  operand_set(fn, store, 0,
              choose(&builder, branch, is_true_arm ? stored : old, is_true_arm ? old : stored, 0));
  prepare_for_speculation(fn, store);
  instruction_move(fn, store, builder.position);
  return true;
}

/* ---- && and || ---- */

static void merge_weights(Function *fn, Value outer, uint32_t outer_side, Value inner, uint32_t inner_side) {
  uint64_t first[2] = {1, 1}, second[2] = {1, 1}, merged[2];
  bool outer_is_known = branch_weights(fn, outer, first);
  if (!branch_weights(fn, inner, second) && !outer_is_known) return;
  double share = (double)first[!outer_side] / (double)(first[0] + first[1] + 1) *
                 (double)second[!inner_side] / (double)(second[0] + second[1] + 1);
  merged[!inner_side] = (uint64_t)(share * INT32_MAX) + 1;
  merged[inner_side] = (uint64_t)INT32_MAX + 1 - merged[!inner_side];
  set_branch_weights(fn, inner, merged[0], merged[1]);
}

/* Two branches in a row that share a target become one: `if (a) if (b) X` is `if (a && b) X`. */
bool merge_conditions(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Block head = sole_predecessor(fn, block);
  Value inner = block_terminator(fn, block), outer = head ? block_terminator(fn, head) : NO_VALUE;
  if (opcode_of(fn, inner) != OP_BRANCH || opcode_of(fn, outer) != OP_BRANCH) return false;
  /* The sides, 0 for true, on which each goes to the shared target. */
  uint32_t outer_side = label_operand(fn, outer, 1) == block;
  Block shared = label_operand(fn, outer, 1 + outer_side);
  uint32_t inner_side = label_operand(fn, inner, 1) != shared;
  Position position = position_before(fn, outer);
  if (label_operand(fn, inner, 1 + inner_side) != shared ||
      label_operand(fn, inner, 2 - inner_side) == head || is_nearly_always(fn, outer, !outer_side) ||
      has_huge_phis(fn, shared) || has_loop_hints(fn, outer) ||
      block_cost(fn, block, position) + count_differing_phis(fn, shared, head, block) >
          LIMIT_MERGED_CONDITION_COST)
    return false;
  speculate_block(fn, block, position);
  select_phi_inputs(fn, outer, shared, outer_side ? block : head, outer_side ? head : block);
  Builder builder = builder_before(fn, outer);
  Value first = operand(fn, outer, 0), second = operand(fn, inner, 0), settled = value_bool(fn, !inner_side);
  if (outer_side != inner_side) first = build_not(&builder, first);
  /* A select, unlike `and` and `or`, ignores poison in the condition that was not reached. */
  operand_set(fn, inner, 0,
              inner_side ? build_select(&builder, first, second, settled)
                         : build_select(&builder, first, settled, second));
  merge_weights(fn, outer, outer_side, inner, inner_side);
  FOR_EACH_RECORD (record, fn, inner) record_row(fn, record)->kind = RECORD_ERASED;
  fold_terminator(fn, head, block);
  flow_revisit(flow, shared);
  flow_revisit(flow, head);
  return true;
}
