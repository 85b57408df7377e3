/* What a loop's `llvm.loop` node asks of unrolling. */
#pragma once

#include "analysis/loops.h"

typedef struct UnrollHints {
  bool is_disabled;
  bool is_requested;      /* By `#pragma unroll` in any form. */
  bool wants_all;         /* `unroll(full)`, so a part will not do. */
  bool forbids_remainder; /* No unrolling by a count that is known only at run time. */
  uint32_t count;         /* 0 if none is given. */
  bool is_vectorized, wants_vectors;
} UnrollHints;

UnrollHints unroll_hints(const Function *fn, const Loop *loop);
/* Marks the loop whose back edge leaves this block as unrolled. */
void disable_unrolling(Function *fn, Block latch);
