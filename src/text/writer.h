/* Prints IR as LLVM does. */
#pragma once

#include "ir/module.h"
#include "support/buffer.h"

void text_write_module(Module *module, Buffer *out);

/* Parts of a module, for dumps and messages. An instruction has no indentation or newline. */
void text_write_function(Function *fn, Buffer *out);
void text_write_instruction(Function *fn, Value instruction, Buffer *out);
void text_write_constant(Module *module, Constant constant, Buffer *out);
void text_write_type(Module *module, Type type, Buffer *out);
