/* What both readers do to the IR of older producers, so that the rest of nanopt sees only LLVM 22's. */
#pragma once

#include "ir/module.h"

/* Call it once the whole module is read. It gives the modelled intrinsics today's names, signatures and
 * attributes, drops the declarations of debug intrinsics (readers turn their calls into records), and
 * rewrites old attributes, module flags and access tags. What it does not recognize is left to the verifier.
 */
void upgrade_module(Module *module);

/* The data layout that LLVM 22 assumes for a triple, in `arena`; empty if the architecture is unknown. */
String layout_for_triple(Arena *arena, String triple);
