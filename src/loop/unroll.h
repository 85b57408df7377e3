/* The parts of unrolling. `loop-unroll-full` runs before the vectorizer, and `loop-unroll` after it. */
#pragma once

#include "pass/pass.h"

/* 0 for speed, 1 for -Os and 2 for -Oz, by the options or the function's attributes. */
static inline unsigned size_level_of(const PassContext *context, const Function *fn) {
  if (function_has(fn, ATTRIBUTE_MINSIZE)) return 2;
  return MAX(context->options->size_level, (unsigned)function_has(fn, ATTRIBUTE_OPTSIZE));
}

/* Replaces short innermost loops by straight code, and then the loops that this makes innermost. Before
 * vectorization it spares the longer ones, unless they fold away. */
bool unroll_in_full(PassContext *context, Function *fn, bool is_before_vectorization);
