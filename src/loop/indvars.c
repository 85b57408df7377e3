/* Simplifies what depends on a loop's counters: decides comparisons that they settle, computes their final
 * values without the loop, makes exit tests equalities, widens narrow counters and merges equal ones. */
#include "loop/exit_values.h"
#include "loop/form.h"
#include "loop/widen.h"

static bool is_exit_condition(const LoopCounts *counts, Value compare) {
  return counts->exit_count == 1 && counts->exits[0].condition == compare;
}

/* A comparison that is decided stays, unused, for the analysis' sake; `decided` collects them. */
static void decide_comparisons(Evolutions *all, const Loop *loop, ValueArray *decided) {
  Function *fn = all->fn;
  FOR_EACH_LOOP_BLOCK (block, loop) {
    if (innermost_loop(loop->forest, block) != loop) continue;
    FOR_EACH_INSTRUCTION (value, fn, block) {
      if (opcode_of(fn, value) != OP_ICMP || is_exit_condition(loop_counts(all, loop), value)) continue;
      Value left = operand(fn, value, 0), right = operand(fn, value, 1);
      if (!evolution_of(all, loop, left).start || !evolution_of(all, loop, right).start) continue;
      Predicate predicate = predicate_of(fn, value);
      bool holds = holds_throughout(all, loop, predicate, left, right);
      if (!holds && !holds_throughout(all, loop, predicate_inverse(predicate), left, right)) continue;
      value_replace_uses(fn, value, value_bool(fn, holds));
      array_push(all->expressions.arena, decided, value);
    }
  }
}

/* `i < n` becomes `i != n` where i rises by one from at most n: the form that the back end counts down. */
static bool exits_on_equality(Evolutions *all, const Loop *loop, const LoopExit *exit) {
  Function *fn = all->fn;
  if (!exit->count || predicate_is_equality(predicate_of(fn, exit->condition))) return false;
  Predicate stays = predicate_of(fn, exit->condition);
  if (exit->leaves_if) stays = predicate_inverse(stays);
  if (predicate_outcomes(stays) & OUTCOME_EQUAL) return false;
  Value low = operand(fn, exit->condition, 0), high = operand(fn, exit->condition, 1);
  if (predicate_outcomes(stays) == OUTCOME_GREATER) SWAP(low, high);
  Expression distance =
      expression_subtract(&all->expressions, expression_of(all, high), expression_of(all, low));
  Evolution gap = evolution_in(all, loop, distance);
  /* The gap closes in the very iteration that leaves, and in no earlier one. */
  return expression_is(gap.step, -1) && gap.start == exit->count;
}

static bool make_exits_equalities(Evolutions *all, const Loop *loop) {
  const LoopCounts *counts = loop_counts(all, loop);
  bool changed = false;
  for (uint32_t i = 0; i < counts->exit_count; i++) {
    const LoopExit *exit = &counts->exits[i];
    if (!exits_on_equality(all, loop, exit) || !has_one_use(all->fn, exit->condition)) continue;
    Operation *compare = operation_of(all->fn, exit->condition);
    compare->predicate = exit->leaves_if ? ICMP_EQ : ICMP_NE;
    compare->flags = 0;
    changed = true;
  }
  return changed;
}

/* An equality no longer shows that its counter stops before wrapping, so the increment has to say it. */
static bool mark_increments(Evolutions *all, const Loop *loop) {
  Function *fn = all->fn;
  bool changed = false;
  FOR_EACH_PHI (phi, fn, loop->header) {
    Value next = phi_increment(fn, loop, phi);
    int64_t step;
    if (opcode_of(fn, next) != OP_ADD || !value_as_signed(fn, operand(fn, next, 1), &step)) continue;
    for (Signedness signedness = step < 0 ? AS_SIGNED : AS_UNSIGNED; signedness <= AS_SIGNED; signedness++) {
      Flags flag = signedness == AS_SIGNED ? FLAG_NSW : FLAG_NUW;
      if (flags_of(fn, next) & flag || !can_add_without_wrapping(all, loop, phi, step, signedness)) continue;
      operation_of(fn, next)->flags |= flag;
      changed = true;
    }
  }
  return changed;
}

/* Of two phis with one start and one step, the second becomes the first. Value numbering then merges their
 * increments. */
static bool merge_equal_counters(Function *fn, const Loop *loop, Arena *arena) {
  Block preheader = loop_preheader(fn, loop);
  Map by_start_and_step = {};
  bool changed = false;
  FOR_EACH_PHI (phi, fn, loop->header) {
    Value next = preheader ? phi_increment(fn, loop, phi) : NO_VALUE;
    if (!next) continue;
    uint64_t key = map_key_pair(phi_value_from(fn, phi, preheader), operand(fn, next, 1));
    Value kept_next = (Value)map_get(&by_start_and_step, key);
    if (!kept_next) map_set(arena, &by_start_and_step, key, next);
    if (!kept_next || !operation_equal(*operation_of(fn, kept_next), *operation_of(fn, next))) continue;
    operation_of(fn, kept_next)->flags &= flags_of(fn, next);
    instruction_replace(fn, phi, operand(fn, kept_next, 0));
    changed = true;
  }
  return changed;
}

/* A counter that only counts. */
static bool erase_dead_counters(Function *fn, const Loop *loop) {
  bool changed = false;
  FOR_EACH_PHI (phi, fn, loop->header) {
    Value next = phi_increment(fn, loop, phi);
    if (!next || !has_one_use(fn, phi) || !has_one_use(fn, next)) continue;
    operand_set(fn, next, 0, value_poison(fn, type_of(fn, phi)));
    instruction_erase(fn, phi);
    instruction_erase(fn, next);
    changed = true;
  }
  return changed;
}

/* Once the analysis is done with, what has lost its uses can go. */
static bool tidy_loop(Function *fn, const Loop *loop, Arena *arena) {
  ValueArray unused = {};
  Block latch = loop_latch(fn, loop);
  if (!latch) return false;
  FOR_EACH_SUCCESSOR (successor, fn, latch)
    FOR_EACH_PHI (phi, fn, successor)
      if (!has_uses(fn, phi)) array_push(arena, &unused, phi);
  for (uint32_t i = 0; i < unused.count; i++) erase_if_dead(fn, unused.items[i]);
  bool changed = merge_equal_counters(fn, loop, arena);
  return erase_dead_counters(fn, loop) || changed || unused.count;
}

bool simplify_inductions(PassContext *context, Function *fn) {
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  Evolutions *all = evolutions_create(fn, dominators_of(context, fn), forest, context->scratch);
  ValueArray decided = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    if (loop_is_too_tall(loop)) continue;
    changed |= REWRITE(context, replace_exit_values(all, loop, LIMIT_EXIT_VALUE_COST));
    changed |= REWRITE(context, mark_increments(all, loop));
    if (context->rewrites_left) decide_comparisons(all, loop, &decided);
    changed |= REWRITE(context, make_exits_equalities(all, loop));
  }
  changed |= REWRITE(context, widen_counters(all));
  for (uint32_t i = 0; i < decided.count; i++) erase_if_dead(fn, decided.items[i]);
  for (uint32_t i = 0; i < forest->count; i++) changed |= tidy_loop(fn, forest->loops[i], context->scratch);
  return changed || decided.count;
}
