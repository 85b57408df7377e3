/* What can happen between an instruction and a later one that it dominates.
 *
 * These search backward from the later one over every path, and answer false past a limit. Both ends are left
 * out, unless a cycle leads through the later one. */
#pragma once

#include "analysis/alias.h"

typedef bool (*Obstacle)(Value instruction, void *state);
bool paths_are_clear(const Function *fn, Value earlier, Value later, Obstacle is_obstacle, void *state);

/* Whether nothing between the two accesses the location, whose address is known at `earlier`, in these ways.
 */
bool is_untouched_between(Aliases *aliases, Value earlier, Value later, const Location *location,
                          Access ways);
/* Whether `reader` would have read the same right after `earlier`. */
bool reads_the_same_since(Aliases *aliases, Value earlier, Value reader);
