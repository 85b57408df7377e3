/* Peeling: a copy of one iteration, placed in front of the loop. Unrolling in full is peeling until no loop
 * is left. */
#pragma once

#include "loop/form.h"
#include "pass/clone.h"

/* A cloner that folds all it may in an innermost loop. Map the conditions whose values are known. */
Cloner iteration_cloner(Function *fn, const Loop *loop, Arena *arena);

/* The loop is closed, and `entering` and `latch` are its header's only predecessors. Returns the block that
 * enters it now, or none if the copy never goes round. */
Block peel_iteration(Cloner *cloner, const Loop *loop, Block entering, Block latch);
