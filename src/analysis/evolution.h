/* How integers and addresses evolve in loops, and how often loops run.
 *
 * `expression_of` writes a value as a sum over phis and opaque values, whatever the loop. `evolution_in` then
 * reads each of a loop's own phis as `start + step * iteration`. The phis of the loops around it stay atoms,
 * so the evolution of a start in the outer loop is one more call of `evolution_in`.
 *
 * An answer about a value holds whenever that value is not poison. Answers are computed on demand and kept:
 * they stay good while the instructions that they mention exist and compute what they did. Only loops with
 * one entering edge and one back edge are understood. pass/emit.h turns expressions into instructions. */
#pragma once

#include "analysis/expression.h"
#include "analysis/loops.h"

typedef struct Evolutions {
  Expressions expressions;
  Function *fn;
  const Dominators *tree;
  const Loops *forest;
  Map known; /* Numbers of expressions, by value and reading. */
  Map atom_bounds; /* Positions in `bounds`, by the atom's number. */
  Array(struct Bounds) bounds;
  struct LoopFacts **loops; /* By the loop's index. */
  uint32_t depth;           /* Of the recursion under way. */
  uint32_t atom_depth;      /* Of the atoms whose operands are being bounded. */
  uint32_t lessons;         /* How often a guard, a recurrence or a count has narrowed some bounds. */
} Evolutions;

Evolutions *evolutions_create(Function *fn, const Dominators *tree, const Loops *forest, Arena *arena);

/* Null unless the value is a scalar integer of at most 64 bits or a pointer. */
Expression expression_of(Evolutions *all, Value value);

/* In iteration k, counted from 0, the value is `start + step * k` modulo its width. Both are invariant in
 * the loop, or else both are null. For a pointer they count bytes, and `start` includes the base: see
 * `expression_base`. An invariant value has step 0; `expression_as_signed` reads a constant step. */
typedef struct Evolution {
  Expression start, step;
} Evolution;

Evolution evolution_in(Evolutions *all, const Loop *loop, Expression expression);

static inline Evolution evolution_of(Evolutions *all, const Loop *loop, Value value) {
  return evolution_in(all, loop, expression_of(all, value));
}

/* The value in one iteration, whose number is unsigned and of any width. */
Expression evolution_at(Evolutions *all, Evolution evolution, Expression iteration);
/* The evolution of a value read as a signed or an unsigned number, in EXACT_WIDTH. It exists only if the
 * value never wraps in that reading. */
Evolution exact_evolution_of(Evolutions *all, const Loop *loop, Value value, Signedness signedness);
/* Whether `a - b` is the same constant throughout the loop. They need not be affine. */
bool values_differ_by(Evolutions *all, const Loop *loop, Value a, Value b, int64_t *difference);
/* Whether an integer comparison is true wherever the loop evaluates it. */
bool holds_throughout(Evolutions *all, const Loop *loop, Predicate predicate, Value left, Value right);

/* Whether `value + number` stays in the value's range throughout the loop. */
bool can_add_without_wrapping(Evolutions *all, const Loop *loop, Value value, int64_t number,
                              Signedness signedness);

/* One reason to leave a loop. A branch that leaves on `a || b` has two. */
typedef struct LoopExit {
  Use edge;
  Value condition; /* None unless the edge belongs to a two-way branch. */
  bool leaves_if;  /* The value of the condition that takes the edge. */
  /* The iteration in which this first holds, which is the number of back edges taken before; unsigned, in the
   * width of the comparison. Null if unknown, or if some iterations skip the test. It may be poison if an
   * earlier exit leaves in the first iteration, so freeze it when there is one. */
  Expression count;
  /* The exit is not taken before `count`, but may be missed then, as by `p != end` with a stride of 4. */
  bool is_lower_bound;
} LoopExit;

typedef struct LoopCounts {
  const LoopExit *exits; /* In the order of the loop's blocks. */
  uint32_t exit_count;
  /* The least of the exits' counts that are known and no lower bounds, frozen as needed; null if there are
   * none. The loop takes at most this many back edges. */
  Expression limit;
  /* Every exit has such a count, so the loop takes exactly `limit` back edges unless a call leaves it. */
  bool is_exact;
  uint64_t most; /* A constant bound on the back edges; UINT64_MAX if there is none. */
} LoopCounts;

const LoopCounts *loop_counts(Evolutions *all, const Loop *loop);

/* Like `most`, but also bounded by the small objects that the loop walks through and the distances that it
 * shifts by. It is a guess, for weighing costs. */
uint64_t likely_most(Evolutions *all, const Loop *loop);

/* `count + 1` in the given width: how often the header runs. It is 0 if that does not fit. */
Expression trip_count(Evolutions *all, const Loop *loop, Expression count, uint32_t width);

/* The numbers, both included, between which an expression lies. */
typedef struct Interval {
  Wide least, most;
} Interval;

/* Holds within the loop, given the branches that lead to it. The loop may be null. */
Interval expression_interval(Evolutions *all, const Loop *loop, Expression expression, Signedness signedness);

/* Whether the loop may be assumed to end or have an effect, by its own or its function's `mustprogress`. */
bool loop_must_progress(const Function *fn, const Loop *loop);
