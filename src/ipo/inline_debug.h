/* Moves the source locations of inlined code under the location of the call. */
#pragma once

#include "ir/ir.h"

typedef struct Relocator {
  Function *fn;
  Arena *arena;
  Metadata call_location;
  bool callee_has_locations;
  Metadata site; /* A distinct copy of the call's location, which tells this inlining from others there. */
  Map inlined_chains, locations;
} Relocator;

Relocator relocator_for(Function *caller, Value call, const Function *callee, Arena *arena);
/* For each new instruction, and each new debug record. */
void relocate_instruction(Relocator *relocator, Value instruction);
void relocate_record(Relocator *relocator, Record record);
