/* What one walk over a loop learns about its memory accesses and about which of its instructions are sure to
 * run. Hoisting and promotion both start from it. */
#pragma once

#include "analysis/alias.h"
#include "loop/form.h"

typedef struct LoopAccess {
  Value instruction; /* None once it has left the loop. */
  Effects effects;
  bool is_certain;          /* It runs in the first iteration, whatever happens. */
  const Location *location; /* Of a plain load or store, once someone has asked. */
} LoopAccess;

typedef struct LoopSurvey {
  Function *fn;
  const Dominators *tree;
  const Loop *loop;
  Aliases *aliases;
  Arena *arena;
  LoopShape shape;

  Array(
      LoopAccess) accesses;  /* All that reads or writes, inner loops included, in the order of the blocks. */
  IndexArray writers;   /* Positions in `accesses`. */
  bool may_unwind;      /* Other than through an `invoke`. */
  bool declares_scopes; /* If so, alias scopes say nothing between iterations. */
  uint32_t queries_left;

  Block funnel;          /* The last block through which every exit and back edge is reached. */
  uint32_t last_certain; /* In reverse postorder: the first block in which execution may stop or leave. */
} LoopSurvey;

LoopSurvey survey_loop(Function *fn, const Dominators *tree, const Loop *loop, Aliases *aliases,
                       Arena *arena);

/* Whether the start of one of the loop's own blocks is reached in the first iteration. */
bool block_is_certain(const LoopSurvey *survey, Block block);

/* Of a load or store, as it may be compared with the accesses of any iteration if its address is invariant.
 */
Location invariant_location(const LoopSurvey *survey, Value access);
/* Null unless it is a plain load or store. */
const Location *access_location(const LoopSurvey *survey, LoopAccess *access);
/* The ways, of those asked about, in which the access may touch the location. */
Access access_conflict(LoopSurvey *survey, LoopAccess *access, const Location *location, Access ways);
