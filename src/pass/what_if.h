/* Constant folding on suppositions, for estimating what a copy of some code would shrink to. `supposed` is
 * indexed by Value, and holds none where nothing is known. */
#pragma once

#include "ir/cfg.h"

static inline Constant supposed_constant(const Function *fn, const Constant *supposed, Value value) {
  return is_constant(fn, value) ? constant_of(fn, value) : supposed[value];
}

/* None for a phi, and for whatever does not fold. */
Constant fold_supposing(const Function *fn, const Constant *supposed, Value instruction);
/* Where a terminator is sure to go, if it had a choice; otherwise none. */
Block target_supposing(const Function *fn, const Constant *supposed, Value terminator);
/* Whether it is a `getelementptr` whose indices would all be constant. */
bool is_constant_offset_supposing(const Function *fn, const Constant *supposed, Value value);
