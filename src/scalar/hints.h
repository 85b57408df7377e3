#pragma once

#include "ir/ir.h"

/* The result of a call of `llvm.is.constant` or `llvm.objectsize`; none for any other value. Unless
 * `is_final`, also none where further optimization may give a better answer. */
Value answer_question(Function *fn, Value call, bool is_final);
