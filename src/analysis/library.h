/* What the C and C++ libraries promise about their functions. */
#pragma once

#include "ir/ir.h"

/* Gives a declaration the attributes that its name and type imply. Returns whether it gained any. */
bool infer_library_attributes(Module *module, Global declaration);

/* The ALLOCATION bits of a call; 0 for any other value. With ALLOCATION_FREE, the first argument is freed. */
uint64_t allocation_kind(const Function *fn, Value value);
