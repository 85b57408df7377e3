/* Unrolls loops by a factor. A new loop runs the copies, and the original stays behind it for the last trips:
 *
 *   for (rounds = count / 4; rounds; rounds--) { body; body; body; body; }
 *   do body; while (test);
 *
 * Since the original always gets the last trip, no copy takes the counted exit. A loop without a count keeps
 * its tests in the copies and needs no original; only a pragma makes that worth while. */
#include "analysis/code_size.h"
#include "analysis/evolution.h"
#include "loop/hints.h"
#include "loop/peel.h"
#include "loop/unroll.h"
#include "pass/emit.h"

typedef struct Plan {
  const Loop *loop;
  uint32_t factor;
  Value condition; /* Of the counted exit; none if there is none. */
  bool leaves_if;
  Expression count; /* Of rounds. */
  Value rounds; /* A quotient, so a constant or a new instruction, which closing other loops leaves valid. */
} Plan;

static bool has_call(const Function *fn, const Loop *loop) {
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (is_call(fn, value) &&
          (intrinsic_of(fn, value) <= INTRINSIC_UNKNOWN || instruction_size(fn, value) > 1))
        return true;
  return false;
}

/* Only in a very small loop is the test a good part of the work. */
static uint32_t factor_for(PassContext *context, const Function *fn, const Loop *loop, UnrollHints hints) {
  uint32_t size = loop_size(fn, loop), factor = LIMIT_UNROLL_FACTOR;
  if (hints.is_disabled || hints.wants_all || size > LIMIT_REQUESTED_UNROLLING) return 1;
  size = MAX(size, 1U);
  if (hints.count) return MIN(hints.count, LIMIT_REQUESTED_UNROLLING / size);
  if (!hints.is_requested && (context->options->speed_level < 2 || context->options->disable_unrolling ||
                              size_level_of(context, fn) || hints.is_vectorized || has_call(fn, loop)))
    return 1;
  while (factor > 1 &&
         factor * size > (hints.is_requested ? LIMIT_UNROLLED_SIZE : LIMIT_PARTLY_UNROLLED_SIZE))
    factor /= 2;
  return factor;
}

static bool make_plan(PassContext *context, Evolutions *all, Plan *plan) {
  UnrollHints hints = unroll_hints(all->fn, plan->loop);
  plan->factor = factor_for(context, all->fn, plan->loop, hints);
  if (plan->factor < 2 || !loop_is_simple(all->fn, plan->loop, context->scratch)) return false;
  const LoopCounts *counts = loop_counts(all, plan->loop);
  const LoopExit *last = counts->exit_count ? &counts->exits[counts->exit_count - 1] : nullptr;
  if (last && last->count && !hints.forbids_remainder && plan->factor <= low_bits(last->count->width)) {
    plan->condition = last->condition, plan->leaves_if = last->leaves_if;
    /* A call or an earlier exit may leave before the count is ever needed. */
    bool is_certain = counts->exit_count == 1 && !has_call(all->fn, plan->loop);
    plan->count = is_certain ? last->count : expression_freeze(&all->expressions, last->count);
    plan->count = expression_divide(&all->expressions, plan->count, plan->factor);
    if (!plan->count) plan->condition = NO_VALUE;
  }
  if (hints.count) return true;
  return plan->count && counts->exit_count == 1 && likely_most(all, plan->loop) >= LIMIT_SHORT_LOOP &&
         expression_cost(plan->count) <= 2 * LIMIT_EXIT_VALUE_COST;
}

/* A block before the header, with a phi for each of the header's. */
static Block create_top(Function *fn, const Loop *loop, Block preheader) {
  Block top = edge_split(fn, preheader, loop->header);
  FOR_EACH_PHI (phi, fn, loop->header) {
    Use use = phi_use_from(fn, phi, top);
    Value carried = phi_create(fn, top, type_of(fn, phi));
    notes_of(fn, carried)->name = notes_of(fn, phi)->name;
    phi_add(fn, carried, use_row(fn, use)->value, preheader);
    use_set(fn, phi_use_from(fn, phi, top), carried);
  }
  return top;
}

/* Makes the new loop run `rounds` times, and be skipped if that is none. */
static void count_rounds(Function *fn, const Plan *plan, Block preheader, Block top, Block bottom) {
  Block header = plan->loop->header;
  Value carried = block_first(fn, top);
  FOR_EACH_PHI (phi, fn, header) {
    phi_add(fn, phi, operand(fn, carried, 0), preheader);
    carried = next_instruction(fn, carried);
  }
  Type type = type_of(fn, plan->rounds);
  Value left = phi_create(fn, top, type);
  Builder builder = builder_before(fn, block_terminator(fn, bottom));
  Value fewer = build_binary(&builder, OP_ADD, left, value_signed(fn, type, -1), 0);
  phi_add(fn, left, plan->rounds, preheader);
  phi_add(fn, left, fewer, bottom);

  const Block ends[] = {preheader, bottom};
  const Value remaining[] = {plan->rounds, fewer};
  for (unsigned i = 0; i < 2; i++) {
    builder = builder_before(fn, block_terminator(fn, ends[i]));
    Value is_done = build_compare(&builder, ICMP_EQ, remaining[i], value_zero(fn, type));
    instruction_erase(fn, block_terminator(fn, ends[i]));
    Value branch = append_branch(fn, ends[i], is_done, header, top);
    notes_of(fn, branch)->location = builder.location;
  }
}

static void unroll(Function *fn, const Plan *plan, Arena *arena) {
  const Loop *loop = plan->loop;
  Block preheader = loop_preheader(fn, loop), latch = loop_latch(fn, loop);
  Block top = create_top(fn, loop, preheader), entering = top;
  for (uint32_t i = 0; i < plan->factor; i++) {
    Cloner cloner = iteration_cloner(fn, loop, arena);
    if (plan->condition) clone_map(&cloner, plan->condition, value_bool(fn, !plan->leaves_if));
    cloner.prunes = false; /* So that every copy leads on to the next. */
    entering = peel_iteration(&cloner, loop, entering, latch);
  }
  Block bottom = edge_split(fn, entering, loop->header);
  Value carried = block_first(fn, top);
  FOR_EACH_PHI (phi, fn, loop->header) {
    phi_add(fn, carried, phi_value_from(fn, phi, bottom), bottom);
    carried = next_instruction(fn, carried);
  }
  if (plan->condition) {
    count_rounds(fn, plan, preheader, top, bottom);
  } else {
    phis_remove_edge(fn, loop->header, bottom);
    edges_retarget(fn, bottom, loop->header, top);
  }
  attachment_set(fn, block_terminator(fn, bottom), ATTACHMENT_LOOP,
                 attachment_of(fn, block_terminator(fn, latch), ATTACHMENT_LOOP));
  disable_unrolling(fn, bottom);
  disable_unrolling(fn, latch);
}

static bool unroll_partly(PassContext *context, Function *fn) {
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  Evolutions *all = evolutions_create(fn, tree, forest, context->scratch);
  Array(Plan) plans = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    Plan plan = {.loop = forest->loops[i]};
    if (plan.loop->height || !REWRITE(context, make_plan(context, all, &plan))) continue;
    Builder builder = builder_before(fn, block_terminator(fn, loop_preheader(fn, plan.loop)));
    if (plan.condition)
      plan.rounds = emit_expression(&builder, &all->expressions, plan.count,
                                    type_integer(fn->module, plan.count->width));
    array_push(context->scratch, &plans, plan);
  }
  for (uint32_t i = 0; i < plans.count; i++) loop_close(fn, tree, plans.items[i].loop, context->scratch);
  for (uint32_t i = 0; i < plans.count; i++) {
    const Plan *plan = &plans.items[i];
    remark(context, fn, notes_of(fn, block_terminator(fn, loop_latch(fn, plan->loop)))->location,
           REMARK_PASSED, "PartialUnrolled", "unrolled loop by a factor of %u", plan->factor);
    unroll(fn, plan, context->scratch);
  }
  if (plans.count) prune_unreachable(context, fn);
  return plans.count;
}

bool unroll_loops(PassContext *context, Function *fn) {
  bool changed = unroll_in_full(context, fn, false);
  changed |= simplify_loops(context, fn);
  return unroll_partly(context, fn) || changed;
}
