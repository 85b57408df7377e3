/* Keeps a variable visible after the instruction that computed it is erased, by having the debugger compute
 * it from that instruction's operand. */
#pragma once

#include "ir/ir.h"

/* What an erased instruction did to `source`, as DWARF operations. */
typedef struct Recipe {
  Value source;
  uint32_t length;
  uint64_t operations[6];
} Recipe;

/* Zero-initialized, it is empty. */
typedef struct Salvage {
  Map by_value; /* Positions in `recipes`, from 1. */
  Array(Recipe) recipes;
} Salvage;

/* Call this before erasing an instruction that nothing replaces. */
void salvage_note(Salvage *salvage, Arena *arena, Function *fn, Value instruction);
/* Rewrites the records that name the noted instructions. */
void salvage_records(const Salvage *salvage, Function *fn);
