/* Moves branches on invariant conditions out of innermost loops.
 *
 * One that leaves the loop before anything has happened simply moves in front of it. For any other, the loop
 * is copied, and each copy knows the condition; that is done at -O3, or with `<nontrivial>`. */
#include "analysis/code_size.h"
#include "analysis/conditions.h"
#include "analysis/poison.h"
#include "loop/peel.h"
#include "simplify/builder.h"

static bool is_unswitchable(const Function *fn, const Loop *loop, Value condition) {
  return type_of(fn, condition) == TYPE_I1 && !is_constant(fn, condition) &&
         is_loop_invariant(fn, loop, condition);
}

/* ---- Without a copy ---- */

/* What a value is in the first iteration, if that is known before the loop. */
static Value value_on_entry(const Function *fn, const Loop *loop, Block entering, Value value) {
  if (is_loop_invariant(fn, loop, value)) return value;
  bool is_header_phi = opcode_of(fn, value) == OP_PHI && block_of(fn, value) == loop->header;
  return is_header_phi ? phi_value_from(fn, value, entering) : NO_VALUE;
}

/* The first branch of the loop, if it is an invariant exit that no effect precedes. */
static Value leading_exit(const Function *fn, const Loop *loop) {
  Block block = loop->header;
  for (uint32_t steps = 0; steps < loop->block_count && loop_contains(loop, block); steps++) {
    Value terminator = block_terminator(fn, block);
    if (!jump_target(fn, block) &&
        (opcode_of(fn, terminator) != OP_BRANCH || !is_unswitchable(fn, loop, operand(fn, terminator, 0))))
      break;
    for (Value value = block_first(fn, block); value != terminator; value = next_instruction(fn, value))
      if (effects_of(fn, value) & EFFECTS_OBSERVABLE || !can_duplicate(fn, value)) return NO_VALUE;
    if (!jump_target(fn, block))
      return loop_contains(loop, label_operand(fn, terminator, 1)) !=
                     loop_contains(loop, label_operand(fn, terminator, 2))
                 ? terminator
                 : NO_VALUE;
    block = jump_target(fn, block);
  }
  return NO_VALUE;
}

static bool move_exit_in_front(Function *fn, const Loop *loop, Value branch) {
  uint32_t leaving = loop_contains(loop, label_operand(fn, branch, 1)) ? 2 : 1;
  Block block = block_of(fn, branch), exit = label_operand(fn, branch, leaving),
        preheader = loop_preheader(fn, loop);
  FOR_EACH_PHI (phi, fn, exit)
    if (!value_on_entry(fn, loop, preheader, phi_value_from(fn, phi, block))) return false;
  FOR_EACH_PHI (phi, fn, exit)
    phi_add(fn, phi, value_on_entry(fn, loop, preheader, phi_value_from(fn, phi, block)), preheader);

  Block entering = edge_split(fn, preheader, loop->header);
  instruction_erase(fn, block_terminator(fn, preheader));
  Value moved = instruction_copy(fn, branch);
  operand_set(fn, moved, 3 - leaving, block_label(fn, entering));
  attachment_set(fn, moved, ATTACHMENT_LOOP, NO_METADATA);
  instruction_insert(fn, moved, position_at_end(preheader));
  terminator_become_jump(fn, block, label_operand(fn, branch, 3 - leaving));
  return true;
}

/* ---- With a copy ---- */

static Value invariant_condition(const Function *fn, const Loop *loop) {
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Opcode op = opcode_of(fn, value);
      if (op != OP_BRANCH && op != OP_SELECT) continue;
      Value condition = operand(fn, value, 0), parts[2];
      if (is_unswitchable(fn, loop, condition)) return condition;
      if (op != OP_BRANCH ||
          !(as_junction(fn, condition, true, parts) || as_junction(fn, condition, false, parts)))
        continue;
      for (unsigned i = 0; i < 2; i++)
        if (is_unswitchable(fn, loop, parts[i])) return parts[i];
    }
  return NO_VALUE;
}

static void assume_false(Function *fn, const Loop *loop, Value condition) {
  Value no = value_bool(fn, false);
  FOR_EACH_LOOP_BLOCK (block, loop) {
    FOR_EACH_INSTRUCTION (value, fn, block)
      for (uint32_t i = 0; i < operand_count(fn, value); i++)
        if (operand(fn, value, i) == condition &&
            loop_contains(loop, use_block(fn, operand_use(fn, value, i))))
          operand_set(fn, value, i, no);
    Value branch = block_terminator(fn, block);
    if (opcode_of(fn, branch) == OP_BRANCH && operand(fn, branch, 0) == no)
      terminator_become_jump(fn, block, label_operand(fn, branch, 2));
  }
}

/* The loop may never have reached the branch, so a condition that may be poison is frozen. */
static void copy_for_condition(Function *fn, const Loop *loop, Value condition, Arena *arena) {
  Block preheader = loop_preheader(fn, loop);
  Cloner cloner = iteration_cloner(fn, loop, arena);
  clone_map(&cloner, condition, value_bool(fn, true));
  clone_blocks(&cloner, loop->blocks, loop->block_count, loop->header);
  assume_false(fn, loop, condition);

  Builder builder = builder_before(fn, block_terminator(fn, preheader));
  if (!is_well_defined(fn, condition)) condition = build_unary(&builder, OP_FREEZE, condition, 0);
  instruction_erase(fn, block_terminator(fn, preheader));
  Value choice = append_branch(fn, preheader, condition, cloned_block(&cloner, loop->header), loop->header);
  notes_of(fn, choice)->location = builder.location;
}

typedef struct Plan {
  const Loop *loop;
  Value exit, condition;
} Plan;

/* Each round may double the loops, so it takes only those half as large as the round before. */
static bool unswitch_round(PassContext *context, Function *fn, uint32_t size_limit) {
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  Array(Plan) plans = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    Plan plan = {.loop = forest->loops[i]};
    if (plan.loop->height) continue;
    plan.exit = leading_exit(fn, plan.loop);
    if (size_limit && loop_size(fn, plan.loop) <= size_limit)
      plan.condition = invariant_condition(fn, plan.loop);
    if ((plan.exit || plan.condition) && REWRITE(context, loop_is_simple(fn, plan.loop, context->scratch)))
      array_push(context->scratch, &plans, plan);
  }
  for (uint32_t i = 0; i < plans.count; i++) loop_close(fn, tree, plans.items[i].loop, context->scratch);
  for (uint32_t i = 0; i < plans.count; i++) {
    Plan plan = plans.items[i];
    if (plan.exit && move_exit_in_front(fn, plan.loop, plan.exit)) continue;
    /* Closing the loops may have given the condition another name. */
    if (plan.condition)
      copy_for_condition(fn, plan.loop, invariant_condition(fn, plan.loop), context->scratch);
  }
  return plans.count;
}

bool unswitch_loops(PassContext *context, Function *fn) {
  bool copies = string_is(context->parameters, "nontrivial") ||
                (context->options->speed_level > 2 && !context->parameters.length);
  /* A copy makes a branch of what may be uninitialized, which that sanitizer would report. */
  if (size_level_of(context, fn) || function_has(fn, ATTRIBUTE_SANITIZE_MEMORY)) copies = false;
  bool changed = simplify_loops(context, fn);
  for (uint32_t round = 0; round < LIMIT_UNSWITCH_ROUNDS; round++) {
    uint32_t version = fn->cfg_version;
    changed |= unswitch_round(context, fn, copies ? LIMIT_UNSWITCHED_SIZE >> round : 0);
    if (fn->cfg_version == version) break;
    prune_unreachable(context, fn);
    simplify_loops(context, fn);
  }
  return changed;
}
