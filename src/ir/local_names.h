/* Makes the names within a function unique, as any output needs them to be.
 *
 * Passes name values freely. Of those that share a name the oldest keeps it, and each of the others gets the
 * next number that makes it new, as in LLVM. The function itself does not change. */
#pragma once

#include "ir/function.h"

/* Start one as `(LocalNames){.arena = arena}`, and use it for any number of functions of one module. */
typedef struct LocalNames {
  Arena *arena;
  Array(Symbol) names;
  IndexArray claims; /* By Symbol: the last round in which a value took the name. */
  uint32_t round;
} LocalNames;

/* By Value: the name of each argument, label and placed instruction with a result, and otherwise none. Valid
 * until the next call. */
const Symbol *local_names_assign(LocalNames *state, const Function *fn);
