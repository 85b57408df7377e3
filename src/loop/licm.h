/* Hoisting of loop-invariant code, for other passes. */
#pragma once

#include "analysis/alias.h"
#include "analysis/loops.h"

/* Only from the header of a loop that has a preheader. */
bool hoist_from_header(Aliases *aliases, const Dominators *tree, const Loop *loop);
