/* Whether a pointer, or one derived from it, can come to be used by code that we do not see.
 *
 * Only provenance counts: comparing a pointer tells nobody how to access its object. */
#pragma once

#include "ir/ir.h"

typedef enum Escape { ESCAPES_NEVER = 1, ESCAPES_BY_RETURN, ESCAPES_ANYHOW } Escape;

Escape escape_of(const Function *fn, Value pointer);
/* Whether a callee may keep this argument's provenance, or return it. */
bool call_captures(const Function *fn, Value call, uint32_t position);
