#include "loop/exit_values.h"

#include "pass/emit.h"

/* The target of the loop's only exit edge, if the count is known and nothing else leads there. */
static Block counted_exit(Evolutions *all, const Loop *loop) {
  const LoopCounts *counts = loop_counts(all, loop);
  if (!counts->is_exact) return NO_BLOCK;
  for (uint32_t i = 1; i < counts->exit_count; i++)
    if (counts->exits[i].edge != counts->exits[0].edge) return NO_BLOCK;
  Block exit = edge_target(all->fn, counts->exits[0].edge);
  return sole_predecessor(all->fn, exit) ? exit : NO_BLOCK;
}

Expression exit_value(Evolutions *all, const Loop *loop, Value value) {
  Evolution evolution = counted_exit(all, loop) ? evolution_of(all, loop, value) : (Evolution){};
  /* A loop that runs once never adds its step, which may be poison. */
  evolution.step = expression_freeze(&all->expressions, evolution.step);
  Expression last = evolution_at(all, evolution, loop_counts(all, loop)->limit);
  bool is_pointer = type_is_pointer(all->fn->module, type_of(all->fn, value));
  return !is_pointer || expression_base(&all->expressions, last) ? last : nullptr;
}

bool leaves_loop(const Function *fn, const Loop *loop, Value value) {
  FOR_EACH_USE (use, fn, value) {
    Value user = use_user(fn, use);
    if (is_loop_invariant(fn, loop, user) && (opcode_of(fn, user) != OP_PHI || has_uses(fn, user)))
      return true;
  }
  return false;
}

void replace_after_loop(Function *fn, const Loop *loop, Value value, Value replacement) {
  FOR_EACH_USE (use, fn, value) {
    Value user = use_user(fn, use);
    if (!is_loop_invariant(fn, loop, user)) continue;
    if (opcode_of(fn, user) == OP_PHI && loop_contains(loop, use_block(fn, use))) {
      /* The phi stays, unused, since the analysis may still mention it. */
      value_replace_uses(fn, user, replacement);
    } else {
      use_set(fn, use, replacement);
    }
  }
}

bool replace_exit_values(Evolutions *all, const Loop *loop, uint32_t cost_limit) {
  Function *fn = all->fn;
  Block exit = counted_exit(all, loop);
  if (!exit) return false;
  bool changed = false;
  Builder builder = builder_before(fn, position_after_phis(fn, exit).before);
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Expression last = leaves_loop(fn, loop, value) ? exit_value(all, loop, value) : nullptr;
      if (!last || expression_cost(last) > cost_limit) continue;
      replace_after_loop(fn, loop, value,
                         emit_expression(&builder, &all->expressions, last, type_of(fn, value)));
      changed = true;
    }
  return changed;
}
