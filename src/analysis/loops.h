/* The natural loops of a function, as a forest. Irreducible cycles are not loops.
 *
 * A snapshot: blocks that were created later belong to no loop. */
#pragma once

#include "analysis/dominators.h"
#include "pass/limits.h"

typedef struct Loop {
  Block header;
  struct Loop *parent, *first_child, *next_sibling;
  uint32_t depth;  /* From 1. */
  uint32_t height; /* Of the nest within it: 0 for an innermost loop. */
  uint32_t index;  /* In `Loops.loops`. Its descendants are the `descendant_count` loops before it. */
  uint32_t descendant_count;
  /* The header first, and every block after its dominators. An inner loop's blocks stand together, and an
   * innermost loop's are in reverse postorder. */
  const Block *blocks;
  uint32_t block_count;
  const struct Loops *forest;
} Loop;

typedef struct Loops {
  Loop **loops; /* Inner loops before the loops around them. */
  uint32_t count;
  Loop **innermost; /* By Block. */
  uint32_t block_limit;
  bool has_irreducible_cycle;
} Loops;

const Loops *loops_compute(const Function *fn, const Dominators *tree, Arena *arena);

/* Null outside loops. */
static inline const Loop *innermost_loop(const Loops *forest, Block block) {
  return block < forest->block_limit ? forest->innermost[block] : nullptr;
}

static inline bool loop_contains(const Loop *loop, Block block) {
  const Loop *inner = innermost_loop(loop->forest, block);
  return inner && loop->index - inner->index <= loop->descendant_count;
}

/* Work on a whole loop revisits its inner loops, so passes stay linear by leaving such loops alone. */
static inline bool loop_is_too_tall(const Loop *loop) { return loop->height >= LIMIT_NEST_HEIGHT; }

static inline bool is_loop_invariant(const Function *fn, const Loop *loop, Value value) {
  return !loop_contains(loop, block_of(fn, value));
}

#define FOR_EACH_LOOP_BLOCK(block, loop)                                                                     \
  for (Block block, block##_position = NO_BLOCK;                                                             \
       block##_position < (loop)->block_count && (block = (loop)->blocks[block##_position], true);           \
       block##_position++)

/* The source of the only edge into the loop, or none. */
Block loop_entering_block(const Function *fn, const Loop *loop);
/* That block, if it leads nowhere else. */
Block loop_preheader(const Function *fn, const Loop *loop);
/* The source of the only back edge, or none. */
Block loop_latch(const Function *fn, const Loop *loop);

/* The `add`, `sub` or `getelementptr` that steps a header phi with two operands by an invariant amount, which
 * is its second operand; or none. */
Value phi_increment(const Function *fn, const Loop *loop, Value phi);

typedef Array(Use) EdgeArray;
/* The edges that leave the loop, in the order of its blocks. */
EdgeArray loop_exit_edges(const Function *fn, const Loop *loop, Arena *arena);

/* The loop's !llvm.loop node, or none. */
Metadata loop_id(const Function *fn, const Loop *loop);
/* The entry of a loop's node with this name, such as "llvm.loop.mustprogress", or none. */
Metadata loop_hint(const Module *module, Metadata id, const char *name);
/* A new node with the entries of `id`, which may be none, and `hint` in place of any of its name. */
Metadata loop_id_with_hint(Module *module, Metadata id, Metadata hint);
