/* Interns metadata nodes that were defined before their operands were. */
#pragma once

#include "ir/metadata.h"

/* Interns each node that `metadata_define` made and whose entry is set; those from `count` on have none.
 * Where two turn out equal, every reference in the module is pointed at one of them. As in LLVM, a node that
 * is its own operand becomes distinct. No interned node may refer to one that is listed. */
void metadata_settle(Module *module, const bool *is_unsettled, uint32_t count);
