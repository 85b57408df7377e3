/* Prints IR as LLVM does. */
#pragma once

#include "ir/module.h"
#include "support/buffer.h"

void text_write_module(Module *module, Buffer *out);

/* Parts of a module, for dumps and messages. An instruction has no indentation or newline, a constant has its
 * type, and metadata and attribute groups are numbered as if nothing else were printed. */
void text_write_function(Function *fn, Buffer *out);
void text_write_instruction(Function *fn, Value instruction, Buffer *out);
void text_write_constant(Module *module, Constant constant, Buffer *out);
void text_write_type(Module *module, Type type, Buffer *out);
void text_write_global_name(Module *module, Global global, Buffer *out);
void text_write_metadata(Module *module, Metadata node, Buffer *out);
