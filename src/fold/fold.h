/* Constant folding: exact, and the same on every host. */
#pragma once

#include "ir/function.h"

/* The result of an operation whose operands are all constant, given in the instruction's order (so a call's
 * callee is last), or none if it cannot or may not be folded. Undefined behaviour folds to poison. A call
 * folds only if it may then be erased. The function supplies the floating-point environment and says which
 * library calls are built in. */
Constant fold_operation(const Function *fn, Operation operation, const Constant *operands, uint32_t count);

/* What a load of this type gives from a constant address, or none. */
Constant fold_load(Module *module, Type type, Constant address);
/* What a load gives at a byte offset into memory that holds `contents`, or none. */
Constant fold_load_from(Module *module, Type type, Constant contents, int64_t offset);
