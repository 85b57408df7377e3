#include "loop/peel.h"

#include "analysis/code_size.h"
#include "loop/hints.h"

Cloner iteration_cloner(Function *fn, const Loop *loop, Arena *arena) {
  assert(!loop->height);
  bool is_reducible = loop->block_count <= 2 || !loop->forest->has_irreducible_cycle;
  return (Cloner){.fn = fn, .arena = arena, .folds = true, .prunes = is_reducible};
}

Block peel_iteration(Cloner *cloner, const Loop *loop, Block entering, Block latch) {
  Function *fn = cloner->fn;
  Block header = loop->header;
  FOR_EACH_PHI (phi, fn, header) clone_map(cloner, phi, phi_value_from(fn, phi, entering));
  clone_blocks(cloner, loop->blocks, loop->block_count, header);

  Block header_copy = cloned_block(cloner, header), latch_copy = sole_predecessor(fn, header_copy);
  phis_remove_edge(fn, header, entering);
  edges_retarget(fn, entering, header, header_copy);
  if (!latch_copy) return NO_BLOCK;
  edges_retarget(fn, latch_copy, header_copy, header);
  FOR_EACH_PHI (phi, fn, header)
    phi_add(fn, phi, cloned_value(cloner, phi_value_from(fn, phi, latch)), latch_copy);
  attachment_set(fn, block_terminator(fn, latch_copy), ATTACHMENT_LOOP, NO_METADATA);
  return latch_copy;
}

/* ---- The first iterations ---- */

static bool is_header_phi(const Function *fn, const Loop *loop, Value value) {
  return opcode_of(fn, value) == OP_PHI && block_of(fn, value) == loop->header;
}

static bool is_tested_for(const Function *fn, const Loop *loop, Value phi, Value start) {
  FOR_EACH_USE (use, fn, phi) {
    Value user = use_user(fn, use);
    if (opcode_of(fn, user) == OP_ICMP && predicate_is_equality(predicate_of(fn, user)) &&
        operand(fn, user, 1) == start && !is_loop_invariant(fn, loop, user))
      return true;
  }
  return false;
}

/* By how many iterations the phi trails a counter, as `before = previous; previous = i;` does; or 0. */
static uint32_t distance_behind_counter(const Function *fn, const Loop *loop, Value phi, Block latch) {
  for (uint32_t distance = 1; distance <= LIMIT_PEELED_ITERATIONS; distance++) {
    phi = phi_value_from(fn, phi, latch);
    if (!is_header_phi(fn, loop, phi)) break;
    if (phi_increment(fn, loop, phi)) return distance;
  }
  return 0;
}

/* After this many iterations, a phi is invariant or trails a counter, or a counter's test is decided. */
static uint32_t differing_iterations(const Function *fn, const Loop *loop, Block preheader, Block latch) {
  uint32_t count = 0;
  FOR_EACH_PHI (phi, fn, loop->header) {
    Value start = phi_value_from(fn, phi, preheader), next = phi_value_from(fn, phi, latch);
    bool is_tested = flags_of(fn, phi_increment(fn, loop, phi)) & WRAP_FLAGS && is_constant(fn, start) &&
                     is_tested_for(fn, loop, phi, start);
    if (is_tested || (next != start && is_loop_invariant(fn, loop, next))) count = MAX(count, 1U);
    uint32_t distance = loop->block_count == 1 && type_is_integer(fn->module, type_of(fn, phi))
                            ? distance_behind_counter(fn, loop, phi, latch)
                            : 0;
    if (distance && phi_value_from(fn, next, preheader) != start) count = MAX(count, distance);
  }
  return count;
}

bool peel_first_iterations(PassContext *context, Function *fn) {
  if (size_level_of(context, fn) || context->options->disable_unrolling) return false;
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  Array(const Loop *)chosen = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    Block preheader = loop_preheader(fn, loop), latch = loop_latch(fn, loop);
    if (loop->height || !preheader || !latch || !differing_iterations(fn, loop, preheader, latch)) continue;
    if (loop_size(fn, loop) > LIMIT_PEELED_SIZE || unroll_hints(fn, loop).is_disabled ||
        !REWRITE(context, loop_is_simple(fn, loop, context->scratch)))
      continue;
    loop_close(fn, tree, loop, context->scratch);
    array_push(context->scratch, &chosen, loop);
  }
  for (uint32_t i = 0; i < chosen.count; i++) {
    const Loop *loop = chosen.items[i];
    Block entering = loop_preheader(fn, loop), latch = loop_latch(fn, loop);
    for (uint32_t left = differing_iterations(fn, loop, entering, latch); left && entering; left--) {
      Cloner cloner = iteration_cloner(fn, loop, context->scratch);
      entering = peel_iteration(&cloner, loop, entering, latch);
    }
  }
  if (chosen.count) prune_unreachable(context, fn);
  return changed || chosen.count;
}
