/* The one walk behind `simplify` and LLVM's names for its parts. walk.c drives it; each part has a file.
 *
 * Blocks are visited in dominator preorder, so an instruction's operands are already as simple as they will
 * get. Whatever an edit disturbs behind the cursor is queued and visited again at once. The rules, which cost
 * the most, skip what is settled since an earlier walk. */
#pragma once

#include "analysis/alias.h"
#include "analysis/conditions.h"
#include "pass/pass.h"
#include "scalar/salvage.h"
#include "simplify/builder.h"

typedef unsigned Parts;
enum {
  PART_COMBINE = 1 << 0,       /* Rewrites that create instructions. */
  PART_NUMBER = 1 << 1,        /* Reuse of a dominating instruction that computes the same. */
  PART_BRANCH_FACTS = 1 << 2,  /* What dominating branches and assumptions imply. */
  PART_NARROW = 1 << 3,        /* Flags and unsigned forms from those facts. */
  PART_LOCAL_MEMORY = 1 << 4,  /* Forwarding to loads along a single path. */
  PART_GLOBAL_MEMORY = 1 << 5, /* And across joins. */
  PART_PARTIAL_LOADS = 1 << 6, /* And where one incoming path needs a load of its own. */
  PART_PRUNE = 1 << 7,         /* Removal of edges that are never taken. */
  PART_THOROUGH = 1 << 8,      /* Memory and narrowing also for what has not changed since an earlier walk. */
};

typedef struct ValueState {
  uint32_t stamp; /* 0 until visited. Never decreases along a block; new neighbours share one. */
  uint32_t fact;  /* The latest fact about the value, or 0. */
  bool is_queued;
  uint8_t freshness; /* For how many levels of users a change to it may matter. */
  bool is_placed;    /* A load that was put on an edge, and is not to be moved further. */
} ValueState;

/* A comparison that holds in all that `block` dominates, and within it after `stamp`. */
typedef struct Fact {
  Comparison comparison;
  Block block;
  uint32_t stamp;
  uint32_t outer; /* The nearest dominating fact about the same value, or 0. */
} Fact;

typedef struct Walk {
  PassContext *context;
  Function *fn;
  Arena *arena;
  const Dominators *tree; /* From before the walk, which only removes and splits edges. */
  Parts parts;
  bool changed;

  Block block;  /* Where the cursor is. */
  Value cursor; /* The next instruction to visit for the first time. */
  uint32_t clock;
  bool is_fresh; /* The instruction at hand, or one close above it, has changed since it was last visited. */
  Array(ValueState) states; /* By Value. */
  ValueArray queue;
  ValueArray postponed; /* Huge phis and switches, which are visited again only at the end. */
  uint64_t visits_left;
  Block *only_successor; /* By Block: where a terminator with a constant condition goes. */
  bool *is_dead;         /* By Block. */

  HashSet leaders;
  Array(Fact) facts;
  Aliases aliases;
  Salvage salvage;
  struct LoadSearch *load_search;
} Walk;

/* The pointer dies at the next call. */
static inline ValueState *walk_state(Walk *walk, Value value) {
  if (value >= walk->states.count) array_extend(walk->arena, &walk->states, walk->fn->nodes.count);
  return &walk->states.items[value];
}

/* Visits an instruction again, if the cursor has passed it. */
void walk_revisit(Walk *walk, Value value);
void walk_set_operand(Walk *walk, Value user, uint32_t position, Value value);
void walk_erase(Walk *walk, Value instruction);
/* Whether one visited instruction dominates another. */
bool walk_dominates(Walk *walk, Value above, Value below);

/* Each of the parts that follow answers as `combine_instruction` does: none, the instruction itself after a
 * change in place, or its replacement. */

/* numbering.c */
Value find_leader(Walk *walk, Value instruction);

/* branch_facts.c */
void learn_from_entry(Walk *walk, Block block);
void learn_from_assumption(Walk *walk, Value assumption);
Value apply_facts(Walk *walk, Value instruction);

/* phis.c */
Value simplify_phi(Walk *walk, Value phi);
Value fold_into_phi(Walk *walk, Value instruction);

/* accesses.c */
Value simplify_load(Walk *walk, Value load);
bool store_is_needless(Walk *walk, Value store);
/* An unused allocation, `assume(true)`, an empty copy or lifetime, and the like. */
bool call_is_needless(Walk *walk, Value call);

/* load_search.c */
Value find_loaded_value(Walk *walk, Value load);
/* Whether the memory is known to hold already what the store would write. */
bool store_repeats_contents(Walk *walk, Value store);
