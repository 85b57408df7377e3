/* Deletes loops that are sure to end and have no effect, once the values that they leave have closed forms.
 *
 * Nothing is erased until every loop has been judged, since the analysis may describe one loop in terms of
 * another's values. */
#include "loop/exit_values.h"
#include "loop/form.h"

static bool has_effects(const Function *fn, const Loop *loop) {
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Opcode op = opcode_of(fn, value);
      if (op == OP_JUMP || op == OP_BRANCH || op == OP_SWITCH) continue;
      Intrinsic intrinsic = intrinsic_of(fn, value);
      if (intrinsic == INTRINSIC_ASSUME || intrinsic == INTRINSIC_NOALIAS_SCOPE_DECL) continue;
      if (effects_of(fn, value) & EFFECTS_OBSERVABLE) return true;
    }
  return false;
}

static bool nest_ends(Evolutions *all, const Loop *loop) {
  if (loop->forest->has_irreducible_cycle && loop->block_count > 2) return false;
  for (uint32_t i = loop->index - loop->descendant_count; i <= loop->index; i++) {
    const Loop *inner = loop->forest->loops[i];
    if (!loop_must_progress(all->fn, inner) && !loop_counts(all, inner)->limit) return false;
  }
  return true;
}

/* Whether what follows the loop depends neither on the edge by which it leaves nor on its values, except
 * for those with closed forms if `all` is given. */
static bool leaves_nothing(const Function *fn, Evolutions *all, const Loop *loop, Block exit) {
  FOR_EACH_PHI (phi, fn, exit)
    for (uint32_t i = 1; i < operand_count(fn, phi); i++)
      if (operand(fn, phi, i) != operand(fn, phi, 0)) return false;
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (leaves_loop(fn, loop, value) && !(all && exit_value(all, loop, value))) return false;
  return true;
}

typedef struct DeadLoop {
  const Loop *loop;
  Block preheader, exit;
} DeadLoop;

static void bypass(Function *fn, DeadLoop dead) {
  FOR_EACH_PHI (phi, fn, dead.exit) instruction_replace(fn, phi, operand(fn, phi, 0));
  phis_remove_edge(fn, dead.loop->header, dead.preheader);
  edges_retarget(fn, dead.preheader, dead.loop->header, dead.exit);
}

bool delete_dead_loops(PassContext *context, Function *fn) {
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  Evolutions *all = evolutions_create(fn, dominators_of(context, fn), forest, context->scratch);
  Array(DeadLoop) dead = {};
  for (uint32_t i = forest->count; i-- > 0;) {
    const Loop *loop = forest->loops[i];
    if (loop_is_too_tall(loop) || has_effects(fn, loop)) continue;
    LoopShape shape = loop_shape(fn, loop, context->scratch);
    if (!shape_is_simple(&shape) || shape.exits.count != 1) continue;
    if (!leaves_nothing(fn, all, loop, shape.exits.items[0]) || !REWRITE(context, nest_ends(all, loop)))
      continue;
    changed |= replace_exit_values(all, loop, UINT32_MAX);
    array_push(context->scratch, &dead, (DeadLoop){loop, shape.preheader, shape.exits.items[0]});
    i -= loop->descendant_count;
  }
  for (uint32_t i = 0; i < dead.count; i++)
    if (leaves_nothing(fn, nullptr, dead.items[i].loop, dead.items[i].exit)) bypass(fn, dead.items[i]);
  return (dead.count && prune_unreachable(context, fn)) || changed;
}
