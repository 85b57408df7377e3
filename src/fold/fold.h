/* Constant folding: exact, and the same on every host. */
#pragma once

#include "ir/call.h"

/* The result of an operation whose operands are all constant, given in the instruction's order (so a call's
 * callee is last), or none if it cannot or may not be folded. A call folds only if it may then be erased.
 * The function supplies the floating-point environment and says which library calls are built in.
 *
 * The result refines the operation. Undefined behaviour folds to poison, but a broken flag does not: as in
 * LLVM, `add nsw i8 127, 1` gives -128. primitive.h has the precise semantics. */
Constant fold_operation(const Function *fn, Operation operation, const Constant *operands, uint32_t count);

/* The simplest form of a constant expression; any other constant itself. */
Constant fold_expression(Module *module, Constant constant);

/* What a load of this type gives from a constant address, or none. */
Constant fold_load(Module *module, Type type, Constant address);
/* What a load gives at a byte offset into memory that holds `contents`, or none. */
Constant fold_load_from(Module *module, Type type, Constant contents, int64_t offset);

/* The text before the first NUL at an address in constant data, which that NUL follows. False if that is not
 * known. */
bool fold_string(Module *module, Constant address, String *text);

/* Whether a direct call means what the C library's function of that name does. */
bool is_builtin_call(const Function *fn, const CallShapeRow *shape, const GlobalRow *callee);
/* Turns the name of a mathematical function on `type` into that of the one on double. */
bool remove_type_suffix(String *name, Type type);
