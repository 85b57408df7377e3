/* Simplifies formulas under an assumption about how a few values compare. */
#pragma once

#include "number/float.h"
#include "vector/formula.h"

enum { MAX_RANKED = 4, RANK_NAN = -1 };

/* The values compare as their ranks do. */
typedef struct Assumption {
  Formulas *all;
  Predicate family; /* Gives the kind and signedness of the order. */
  uint32_t count;
  Formula values[MAX_RANKED]; /* Where two would do equally, the earlier is chosen. */
  int ranks[MAX_RANKED];
  bool ignores_zero_signs; /* So that `maxnum` of equal values is either. */
} Assumption;

/* Rewrites each of the formulas in place. */
void assume(const Assumption *assumption, Formula *formulas, uint32_t count);
/* The position of a formula among the values, or `count`. */
uint32_t assumed_position(const Assumption *assumption, Formula formula);

/* For a minimum or maximum intrinsic, the comparison of its operands under which it gives the first; for
 * anything else FCMP_FALSE. */
Predicate extremum_order(Formula formula);
/* The `smax`, `maxnum` or the like for a strict order. */
Intrinsic extremum_for(Predicate order);

/* Two formulas that are put in order by a comparison or an extremum: one that depends on no state, and one
 * that depends on nothing else. */
typedef struct Contest {
  Formula key, held;
  Predicate family;
} Contest;

bool as_contest(Formula formula, Contest *contest);

/* Whether a formula is a float constant other than a NaN. */
bool formula_as_number(const Formulas *all, Formula formula, Float *number);
