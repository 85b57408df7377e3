/* The whole IR core, for code that works on function bodies. Start reading at function.h. */
#pragma once

#include "ir/call.h"
#include "ir/cfg.h"
#include "ir/effects.h"
#include "ir/intrinsic.h"
#include "ir/layout.h"
#include "ir/record.h"
