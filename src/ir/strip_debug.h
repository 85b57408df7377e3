/* Removes a module's debug information, as `opt -strip-debug` does. */
#pragma once

#include "ir/module.h"

/* Returns whether there was any. The debug nodes themselves need not be valid. */
bool module_strip_debug(Module *module);
