/* The forms that loop transformations start from.
 *
 * A loop is *simple* if it has a preheader, one latch, and dedicated exits: blocks that only the loop leads
 * to. It is *closed* (in LCSSA form) if its values are used outside only by phis on its exit edges. Edges
 * that cannot be split, such as those of `indirectbr` or into exception pads, may keep a loop from being
 * simple.
 *
 * The pass `simplify_loops` makes every loop as simple as it can be; call `loops_of` after it.
 *
 * The functions for one loop need only that loop's blocks to be as the analysis saw them, and the blocks that
 * they add belong to no loop until it is redone. So a pass may go through all innermost loops with one
 * analysis. */
#pragma once

#include "pass/pass.h"

/* None if the loop cannot have one. */
Block loop_ensure_preheader(Function *fn, const Loop *loop, Arena *arena);
/* None if the loop cannot have just one. A new latch outdates the analysis of this very loop. */
Block loop_ensure_latch(Function *fn, const Loop *loop, Arena *arena);
/* Returns whether all exits are now dedicated. */
bool loop_ensure_dedicated_exits(Function *fn, const Loop *loop, Arena *arena);

typedef struct LoopShape {
  Block preheader, latch;
  EdgeArray exit_edges;
  BlockArray exits; /* Their distinct targets. */
  bool has_dedicated_exits;
} LoopShape;

LoopShape loop_shape(const Function *fn, const Loop *loop, Arena *arena);

static inline bool shape_is_simple(const LoopShape *shape) {
  return shape->preheader && shape->latch && shape->has_dedicated_exits;
}

static inline bool loop_is_simple(const Function *fn, const Loop *loop, Arena *arena) {
  LoopShape shape = loop_shape(fn, loop, arena);
  return shape_is_simple(&shape);
}

/* Closes a loop that has dedicated exits, and returns whether that changed anything. Tokens, which no phi may
 * carry, stay as they are. The tree only saves time, and may be older than the exit blocks. */
bool loop_close(Function *fn, const Dominators *tree, const Loop *loop, Arena *arena);
