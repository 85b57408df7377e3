/* Reads and writes LLVM bitcode. */
#pragma once

#include "ir/module.h"
#include "support/buffer.h"
#include "support/diagnostic.h"

/* Whether the bytes begin with bitcode's magic number, or its wrapper's. */
bool bitcode_recognize(String bytes);
/* Fills an empty module, on the same terms as `text_read`. */
bool bitcode_read(Module *module, String bytes, const DiagnosticSink *sink);
void bitcode_write(Module *module, Buffer *out);
