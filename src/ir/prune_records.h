/* Erases the debug records that no debugger could tell from their absence. */
#pragma once

#include "ir/function.h"

void function_prune_records(Function *fn);
