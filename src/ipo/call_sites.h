/* All the calls of each function that the module keeps to itself. */
#pragma once

#include "ir/ir.h"

typedef struct CallSite {
  Function *fn;
  Value call;
} CallSite;

typedef struct Callers {
  Array(CallSite) sites;
  /* The list is complete, and the callee and the calls may be changed together: it is a local function whose
   * address is only ever called, with its own type and without `musttail` on either side. */
  bool is_complete;
} Callers;

/* Indexed by Global. */
Callers *find_callers(Module *module, Arena *arena);
