/* What the C and C++ libraries promise about their functions. */
#pragma once

#include "ir/ir.h"

/* Gives a declaration the attributes that its name and type imply. Returns whether it gained any. */
bool infer_library_attributes(Module *module, Global declaration);

/* For a call that the module did not make. None if the target may lack a C library, or the name means
 * something else. */
Global declare_library_function(Module *module, const char *name, Type type);

/* The ALLOCATION bits of a call; 0 for any other value. With ALLOCATION_FREE, the first argument is freed. */
uint64_t allocation_kind(const Function *fn, Value value);
