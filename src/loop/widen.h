/* Widens narrow counters that are extended to 64 bits, so that the extensions leave the loop:
 *
 *   i = phi i32 [0, i + 1]; x[sext(2 * i + k)]    =>    w = phi i64 [0, w + 1]; x[2 * w + sext(k)]
 *
 * Comparisons of the counter are widened too, and its other uses get a truncation. */
#pragma once

#include "analysis/evolution.h"

/* For all simple loops of the function. It outdates the analysis. */
bool widen_counters(Evolutions *all);
