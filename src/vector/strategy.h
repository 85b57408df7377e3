/* How each part of a loop's state is carried through vector code. */
#pragma once

#include "simplify/builder.h"
#include "target/target.h"
#include "vector/model.h"
#include "vector/relation.h"

typedef enum Strategy {
  /* An associative operation. Each lane folds its share of `input`, and the lanes are folded at the end. */
  STRATEGY_REDUCE,
  /* The greatest or least key, and nothing else. Like REDUCE, but of two zeros a search picks the right one.
   */
  STRATEGY_EXTREME,
  /* The same with payloads. Only the key is reduced, while the block that holds the winner is remembered. One
   * search of that block finds the winning iteration, and the payloads are computed for it alone. */
  STRATEGY_LOCATE,
  /* The best few keys. Each lane keeps its own, and those are merged at the end. */
  STRATEGY_RANK,
  /* Payloads from the last iteration that passes `guard`: one search from the end. */
  STRATEGY_LAST,
  /* An associative operation whose running value is used: log-step shuffles within each vector. */
  STRATEGY_SCAN,
  /* `input` of the latest iteration that passed `guard`, where that is used: the same shuffles. */
  STRATEGY_FILL,
  /* `input` of the previous iteration. */
  STRATEGY_RECURRENCE,
  /* The end of a list to which stores append when `guard` holds. */
  STRATEGY_COMPRESS,
  /* Anything that seldom changes. Vector code holds it constant, and hands over to scalar code at the first
   * block in which it would change. */
  STRATEGY_QUIET,
  STRATEGY_COUNT
} Strategy;

/* An associative way to combine an earlier value with a later one. */
typedef struct Combiner {
  Operation operation; /* A binary operation, an intrinsic, or a comparison `later P earlier` that selects. */
  Intrinsic reduction; /* Does it across a vector. */
  Constant identity;
  bool is_idempotent;
  bool may_skip; /* Some iterations leave the state alone. */
} Combiner;

/* Which of several equal keys wins. */
typedef enum Tie {
  TIE_FIRST,
  TIE_LAST,
  TIE_BY_SIGN, /* As the `maxnum` family decides between zeros. */
} Tie;

/* Sums whose terms a machine computes and adds up several at a time, from narrow inputs. */
typedef enum GroupedSum {
  SUM_PLAIN,
  SUM_COUNT,          /* Of conditions: the bits of a mask are counted into a single lane. */
  SUM_BYTE_DISTANCES, /* |a - b| of unsigned bytes: eight make one 64-bit lane. */
  SUM_SHORT_PRODUCTS, /* a * b of signed 16-bit numbers: two make one 32-bit lane. */
} GroupedSum;

/* States that are carried together. */
typedef struct Group {
  Strategy strategy;
  StateSet members;
  Formula input; /* What an iteration contributes: the identity where `guard` fails. */
  Formula guard;
  Combiner combiner;
  GroupedSum sum;
  Formula second_input;

  /* Selections: an iteration that passes `guard` wins if `key P held`. */
  Formula key, held;
  Opcode extension; /* If set, it makes the key as wide as `held`. */
  Predicate wins;
  Tie tie;
  Operation by_sign;     /* The intrinsic, for TIE_BY_SIGN. */
  bool needs_search;     /* It reads memory a second time. */
  bool stops_at_nan;     /* A NaN `key` calls for scalar code. */
  bool waits_for_number; /* So does a NaN in `held`. */

  uint32_t places[MAX_RANKED], place_count; /* RANK: the members, best first. */
  int64_t bytes_per_step;                   /* COMPRESS: what a pointer advances by, or 0 for an index. */
} Group;

/* The vectors that each part of a block accumulates into. */
static inline uint32_t accumulator_count(const Group *group) {
  return group->strategy == STRATEGY_REDUCE || group->strategy == STRATEGY_EXTREME ? 1 : group->place_count;
}

typedef struct Strategies {
  Array(Group) groups;
  StateSet assigned, quiet;
  Formula payloads[MAX_STATES]; /* By state: what a winning iteration leaves there. */
  Formula stops;                /* An iteration for which this holds is for scalar code to run. */
  /* If set: after an iteration for which this holds and one for which it does not, the state is the same
   * whatever came before. */
  Formula restart;
} Strategies;

typedef struct Permissions {
  const Target *target;
  bool may_search; /* False once it has turned out that the loop overwrites what a search would read. */
} Permissions;

bool choose_strategies(Model *model, Permissions permissions, Strategies *strategies);

/* Whether it finds each lane's value of the state by log-step shuffles. */
static inline bool strategy_scans(Strategy strategy) {
  return strategy == STRATEGY_SCAN || strategy == STRATEGY_FILL;
}

static inline uint32_t first_member(StateSet set) { return trailing_zeros(set); }
static inline bool is_single_state(StateSet set) { return is_power_of_two(set); }
const Group *group_of(const Strategies *strategies, uint32_t state);
void strategies_add(const Model *model, Strategies *strategies, Group group);

/* The states that the stores depend on. */
StateSet states_stored(const Model *model);

/* reduction.c */

/* The combiner that is this binary operation or intrinsic, if it is associative as it stands. */
bool combiner_for(Module *module, Operation operation, Combiner *combiner);
/* Combines the lanes of a vector. One that compares must have no NaN among them. */
Value build_reduction(Builder *builder, const Combiner *combiner, Value vector);
/* Whether `next` is `self` combined with an input that does not depend on it. */
bool match_reduction(const Model *model, const Target *target, const State *state, Group *group);

/* ranking.c */

bool match_ranking(const Model *model, const Contest *contest, StateSet members, Group *group);

/* `if (x < low) low = x; else if (x > high) high = x;` needs no `else` as long as `low <= high`. Makes that
 * the model's precondition, and the two updates independent. */
void untangle_bounds(Model *model);

/* selection.c */

/* Keeps the better of two keys by a strict order. */
Combiner key_combiner(Module *module, Type type, Predicate beats);

/* Finds the states that follow the greatest or least of some key, and gives them groups. */
void match_selections(Model *model, Permissions permissions, Strategies *strategies);
/* Whether `next` is `guard ? payload : self`, where neither depends on any state. */
bool match_conditional_update(Formulas *all, Formula next, Formula self, Formula *guard, Formula *payload);
/* Whether subnormal numbers may compare as zeros, so that equal keys can differ in more than a sign. */
bool may_flush_inputs(const Function *fn, Type type);
