/* The parts of unrolling. `loop-unroll-full` runs before the vectorizer, and `loop-unroll` after it. */
#pragma once

#include "pass/pass.h"

/* Replaces short innermost loops by straight code, and then the loops that this makes innermost. Before
 * vectorization it spares the longer ones, unless they fold away. */
bool unroll_in_full(PassContext *context, Function *fn, bool is_before_vectorization);
