/* A rough measure of machine code, the same for all targets, for the passes that copy code. */
#pragma once

#include "analysis/loops.h"

/* About how many machine instructions it becomes: 0 for what only renames a value or folds into an address.
 */
uint32_t instruction_size(const Function *fn, Value instruction);
/* UINT32_MAX if the loop holds something that may not be copied. */
uint32_t loop_size(const Function *fn, const Loop *loop);
