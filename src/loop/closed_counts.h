/* Counts ahead the iterations of a loop that only looks for a NUL or uses up the bits of a number. */
#pragma once

#include "analysis/evolution.h"

/* For a simple loop of one block that leaves only at its end. It then ends by that count, and so is for
 * `loop-deletion` to remove. */
bool count_loop_ahead(Evolutions *all, const Loop *loop, bool may_call_strlen);
