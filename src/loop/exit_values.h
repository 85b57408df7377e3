/* Replaces the uses after a loop of the values that it computes by their closed forms. */
#pragma once

#include "analysis/evolution.h"

/* The value in the iteration that leaves a loop with one exit; null if that is not known. */
Expression exit_value(Evolutions *all, const Loop *loop, Value value);
/* Whether an instruction of the loop is used outside it, other than by an unused phi. */
bool leaves_loop(const Function *fn, const Loop *loop, Value value);
/* For a loop with one exit, to which nothing else leads. */
void replace_after_loop(Function *fn, const Loop *loop, Value value, Value replacement);

/* Does so for the values whose forms cost at most so many instructions. */
bool replace_exit_values(Evolutions *all, const Loop *loop, uint32_t cost_limit);
