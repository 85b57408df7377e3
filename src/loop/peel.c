#include "loop/peel.h"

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
