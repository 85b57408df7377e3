/* Whether a call is worth inlining: the size of what its arguments leave of the callee, against a threshold
 * that depends on the level, on hints, and on whether the call is the callee's last. */
#pragma once

#include "ipo/inline_call.h"
#include "pass/pass.h"

/* Why not, or null if it is. */
const char *inlining_drawback(PassContext *context, Function *caller, Value call, Function *callee,
                              const CalleeSummary *summary);
