/* Local simplification: constant folding and the algebraic rules, one instruction at a time. */
#pragma once

#include "simplify/builder.h"

/* A constant or an existing value that refines the operation on these operands, or none. It creates no
 * instruction, and the result is available wherever all the operands are. Not for phis. */
Value simplify_operation(Function *fn, Operation operation, const Value *operands, uint32_t count);

/* Rewrites an instruction into a simpler or more canonical form, with the builder placed before it.
 * Returns none if nothing applies, the instruction itself if it was changed in place, and otherwise the value
 * with which the caller is to replace it. New instructions are the rows that were added to the function. */
Value combine_instruction(Builder *builder, Value instruction);
