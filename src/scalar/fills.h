#pragma once

#include "ir/ir.h"

/* Returns whether it made any memset. */
bool merge_fills(Function *fn, Block block);
