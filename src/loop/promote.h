/* Scalar promotion: memory at an invariant address lives in a register while the loop runs.
 *
 *   do *sum += x[i]; while (...);    =>    s = *sum; do s += x[i]; while (...); *sum = s;
 *
 * Where the stores may not move, because the loop may leave without one or something else may read what they
 * write, they stay and only the loads go. */
#pragma once

#include "loop/survey.h"

/* Needs a preheader, and leaves the control-flow graph as it was. */
bool promote_locations(LoopSurvey *survey);
