/* Reads LLVM IR text. */
#pragma once

#include "ir/module.h"
#include "support/diagnostic.h"

/* Fills an empty module, whose `identifier` names the file in messages. A triple or data layout that the
 * module has already overrides the text's. On bad input, reports the first error and returns false. */
bool text_read(Module *module, String text, const DiagnosticSink *sink);
