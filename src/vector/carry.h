/* What each group of states carries through vector code, and how it starts, steps and ends.
 *
 * Each group owns SLOTS_PER_GROUP entries of one array of values, and uses as many as it needs. */
#pragma once

#include "vector/widen.h"

enum { SLOTS_PER_GROUP = MAX_PARTS };

static inline uint32_t carry_slot_count(const Plan *plan) {
  return SLOTS_PER_GROUP * plan->strategies.groups.count;
}

/* From the emitter's entering states. */
void carry_start(Emitter *emitter, Value *slots);
/* Around a loop whose blocks have several parts, each with an accumulator of its own. */
void carry_split(Emitter *emitter, Value *slots, uint32_t parts);
void carry_merge(Emitter *emitter, Value *slots, uint32_t parts);
/* Takes in the widener's window. */
void carry_step(Widener *widener);
/* Closes a block, which ends before iteration `end`, for the groups that remember the winning one. */
void carry_settle(Emitter *emitter, Value *slots, Value end);
/* Clears the slots that are the same after every closed block. */
void carry_hide_settled(Emitter *emitter, Value *slots);
/* Gives the scalar states before iteration `end`. */
void carry_finish(Emitter *emitter, Value *slots, Value end, Value *states);
/* Whether, given the finished states, scalar code must do the stretch again. */
Value carry_is_in_doubt(Emitter *emitter, const Value *states);

/* Whether vector code that has got to `end` has run any iteration. */
Value has_run(Emitter *emitter, Value end);

/* See `Widener.before`. */
Parts carry_before(Widener *widener, const Group *group);
/* The formula's lanes if it is the update of a scanned state; otherwise null. */
Parts carry_scanned(Widener *widener, Formula formula);

/* How many lanes of a mask are set, as an index. */
Value emit_lane_count(Emitter *emitter, Value mask);

/* search.c */

typedef struct Search {
  Formula guard, key;
  Value target; /* An iteration is a hit if it passes the guard and its key equals this, if there is one. */
  bool is_bitwise; /* The sign of a zero counts. */
  bool is_backward;
  bool may_be_long; /* Only backward, and without a target. */
  Value from;       /* Where to start; going backward, the iteration after that. */
  Value end;        /* The search covers the emitter's `begin` up to here. */
} Search;

typedef struct Found {
  Value exists, iteration;
} Found;

/* The range must not be empty. */
Found emit_search(Emitter *emitter, const Search *search);
