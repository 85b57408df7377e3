/* What a comparison's operands, or a condition that is known to be true or false, say about other values and
 * conditions. As with all facts, an answer holds unless the value in question is poison, and lane by lane. */
#pragma once

#include "analysis/value_facts.h"

/* An icmp or fcmp, which need not exist as an instruction. */
typedef struct Comparison {
  Predicate predicate;
  Value left, right;
} Comparison;

static inline Comparison comparison_swapped(Comparison comparison) {
  return (Comparison){predicate_swapped(comparison.predicate), comparison.right, comparison.left};
}

static inline Comparison comparison_inverse(Comparison comparison) {
  return (Comparison){predicate_inverse(comparison.predicate), comparison.left, comparison.right};
}

/* Reads an icmp or fcmp, or if `truth` is false its inverse, with any constant on the right. */
bool as_comparison(const Function *fn, Value value, bool truth, Comparison *comparison);
/* Reads `and` or `select a, b, false` of booleans if `truth`, and otherwise `or` or `select a, true, b`: the
 * forms whose two parts must both be `truth` for the whole to be. */
bool as_junction(const Function *fn, Value value, bool truth, Value parts[2]);
/* The x of `xor x, -1`, or none. */
Value as_not(const Function *fn, Value value);
/* Like `value_as_unsigned`, but it also reads null, and a splat with poison lanes. */
bool as_bits(const Function *fn, Value value, uint64_t *bits);
/* Reads a comparison with a constant as "`subject` lies in `range`", looking through an added constant. */
bool as_range_test(const Function *fn, Comparison comparison, Value *subject, Range *range);

/* From the operands alone. */
Truth comparison_truth(const Function *fn, Comparison comparison);

/* What follows for `query` where the boolean `known` is `truth`. */
Truth condition_implies(const Function *fn, Value known, bool truth, Value query);
Truth condition_implies_comparison(const Function *fn, Value known, bool truth, Comparison query);
Truth comparison_implies(const Function *fn, Comparison known, Comparison query);

/* Sharpens the facts of a value for where `known` is `truth`. The value must not be undef, as one that a
 * branch has tested never is. `depth` is as for `value_facts_at_depth`. */
IntegerFacts facts_given(const Function *fn, Value value, IntegerFacts facts, Value known, bool truth,
                         unsigned depth);
