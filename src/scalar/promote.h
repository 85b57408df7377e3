/* Turning allocas into SSA values. */
#pragma once

#include "pass/pass.h"
#include "scalar/variables.h"

/* The one type with which an alloca is plainly loaded and stored, if lifetime markers are its only other
 * uses; otherwise none. */
Type promoted_type(const Function *fn, Value alloca);

/* The allocas have a `promoted_type`, and all blocks are reachable. */
void promote_allocas(PassContext *context, Function *fn, ValueArray allocas,
                     const Declarations *declarations);
