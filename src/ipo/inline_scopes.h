/* Keeps what a callee's `noalias` arguments promised, as alias scopes on the copies of its accesses. */
#pragma once

#include "ipo/inline_call.h"
#include "pass/clone.h"

/* After the callee is copied, and while the call still stands. */
void add_argument_scopes(const Cloner *cloner, Value call, const CalleeSummary *summary);
