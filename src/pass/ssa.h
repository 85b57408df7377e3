/* Repairs SSA form for a variable that has gained several definitions.
 *
 * Give the variable's value at the end of each block that defines it, then ask for its value elsewhere. Phis
 * appear where definitions meet, and on reducible graphs nowhere else. It needs no dominators, so it works in
 * the midst of edits, as long as every block on the way has its terminator. A question costs time in
 * proportion to the blocks between it and the definitions that no earlier question has visited. */
#pragma once

#include "ir/cfg.h"

typedef struct SsaUpdater {
  Function *fn;
  Arena *arena;
  Type type;
  Symbol name;     /* For the new phis. */
  Value undefined; /* What a path without a definition gives: poison, unless it is set before any question. */
  ValueArray phis; /* Those made so far. */
  Map at_end, at_start;
} SsaUpdater;

static inline SsaUpdater ssa_start(Function *fn, Arena *arena, Type type, Symbol name) {
  return (SsaUpdater){.fn = fn, .arena = arena, .type = type, .name = name};
}

/* All definitions come before the first question. A later one for the same block replaces the earlier. */
void ssa_define(SsaUpdater *ssa, Block block, Value value);

Value ssa_value_at_end(SsaUpdater *ssa, Block block);
/* Before the block's own definition, if it has one. */
Value ssa_value_at_start(SsaUpdater *ssa, Block block);
/* A phi's operand gets the value at the end of its incoming block, and any other the value at the start of
 * its user's block. So leave alone the uses that follow a definition within its block. */
void ssa_rewrite_use(SsaUpdater *ssa, Use use);

/* The usual case: an instruction now has a twin, which is its value at the end of another block. Rewrites
 * the uses that its own block does not cover, and returns how many blocks that searched. */
uint32_t ssa_merge_twin(Function *fn, Arena *arena, Value original, Block twin_block, Value twin);
