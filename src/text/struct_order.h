/* Finds the identified structs that a module uses, in the order in which LLVM's text defines them. */
#pragma once

#include "ir/module.h"

TypeArray structs_in_order_of_use(Module *module, Arena *arena);
