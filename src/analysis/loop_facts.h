/* What the three parts of the evolution analysis share: evolution.c reads instructions and recurrences,
 * loop_bounds.c proves inequalities, and loop_counts.c solves exit conditions.
 *
 * An *exact* expression has EXACT_WIDTH. It is a true integer, so inequalities between such expressions are
 * settled by subtracting them. */
#pragma once

#include "analysis/evolution.h"
#include "pass/limits.h"

/* By Signedness. */
typedef struct Bounds {
  Interval as[2];
} Bounds;

typedef struct LoopFacts {
  Map evolutions; /* Positions in `evolution_list`, by the atom's number. */
  Array(Evolution) evolution_list;

  bool has_guards;
  Map guarded_bounds; /* Positions in `Evolutions.bounds`, by the number of a narrow expression. */
  Array(Expression) guards; /* Exact expressions that are not negative once the loop is reached. */

  Map operation_bounds; /* Positions in `Evolutions.bounds`, by lessons, depth and atom. */

  bool is_counting;
  const LoopCounts *counts;
} LoopFacts;

LoopFacts *loop_facts(Evolutions *all, const Loop *loop);

static inline Signedness other_signedness(Signedness signedness) {
  return signedness == AS_SIGNED ? AS_UNSIGNED : AS_SIGNED;
}

static inline Interval whole_interval(uint32_t width, Signedness signedness) {
  Wide least = signedness == AS_SIGNED ? -((Wide)1 << (width - 1)) : 0;
  return (Interval){least, least + low_bits(width)};
}

static inline Expression make_exact(Evolutions *all, Expression narrow, Signedness signedness) {
  return expression_resize(&all->expressions, narrow, EXACT_WIDTH, signedness);
}

/* The value as a true integer, taken apart as far as wrap flags allow. */
Expression exact_value(Evolutions *all, Value value, Signedness signedness);
/* The exact evolution of one of the loop's phis, if wrap flags alone show it. */
Evolution flagged_recurrence(Evolutions *all, const Loop *loop, Value phi, Signedness signedness);
/* The loop whose header holds this phi; null for any other value. */
const Loop *loop_of_phi(const Evolutions *all, Value value);
bool expression_is_invariant(const Evolutions *all, const Loop *loop, Expression expression);

/* `left P right` for an ordering P is `difference >= 0`, with this exact difference. */
Expression comparison_margin(Evolutions *all, Predicate predicate, Value left, Value right);

typedef struct ConditionPart {
  Value condition;
  bool truth;
} ConditionPart;

/* Splits "`condition` is `truth`" into parts that must all hold, and returns their number. */
uint32_t condition_parts(Function *fn, Value condition, bool truth,
                         ConditionPart parts[LIMIT_CONDITION_PARTS]);

/* The next three hold within the loop, which may be null. */

/* `make_exact`, distributed over a sum that provably does not wrap. */
Expression lift_expression(Evolutions *all, const Loop *loop, Expression narrow, Signedness signedness);
Interval exact_interval(Evolutions *all, const Loop *loop, Expression exact);
bool is_nonnegative(Evolutions *all, const Loop *loop, Expression exact);

/* Whether an exact expression stays at or below `most`. */
static inline bool is_at_most(Evolutions *all, const Loop *loop, Expression exact, Wide most) {
  Expression limit = expression_constant(&all->expressions, EXACT_WIDTH, most);
  return is_nonnegative(all, loop, expression_subtract(&all->expressions, limit, exact));
}

static inline bool is_at_least(Evolutions *all, const Loop *loop, Expression exact, Wide least) {
  return is_nonnegative(all, loop, expression_offset(&all->expressions, exact, -least));
}
