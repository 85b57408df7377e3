/* What is known of an integer of at most 64 bits: some of its bits, and its bounds in both orders. The three
 * views sharpen one another, and the count of sign bits follows from the signed bounds.
 *
 * This file is the arithmetic on such facts; value_facts.h derives them from code. Facts describe every
 * value except poison, so a result's facts may rely on the operation's flags. */
#pragma once

#include "analysis/range.h"

enum { MAX_FACTS_WIDTH = 64 };

typedef struct IntegerFacts {
  uint64_t zeros, ones; /* The bits that are known to be clear, and to be set. */
  uint64_t unsigned_min, unsigned_max;
  int64_t signed_min, signed_max;
  uint32_t width;
} IntegerFacts;

typedef enum Truth { KNOWN_FALSE, KNOWN_TRUE, NOT_KNOWN } Truth;

static inline Truth truth_from(bool truth) { return truth ? KNOWN_TRUE : KNOWN_FALSE; }
static inline Truth truth_not(Truth truth) {
  return truth == NOT_KNOWN ? truth : truth_from(truth == KNOWN_FALSE);
}

static inline IntegerFacts facts_unknown(uint32_t width) {
  int64_t largest = (int64_t)(sign_bit(width) - 1);
  return (IntegerFacts){0, 0, 0, low_bits(width), -largest - 1, largest, width};
}

static inline IntegerFacts facts_exactly(uint32_t width, uint64_t bits) {
  bits &= low_bits(width);
  int64_t number = sign_extend(bits, width);
  return (IntegerFacts){~bits & low_bits(width), bits, bits, bits, number, number, width};
}

static inline IntegerFacts facts_of_truth(Truth truth) {
  return truth == NOT_KNOWN ? facts_unknown(1) : facts_exactly(1, truth == KNOWN_TRUE);
}

IntegerFacts facts_of_bits(uint32_t width, uint64_t zeros, uint64_t ones);
IntegerFacts facts_of_range(Range range);

static inline bool facts_are_unknown(IntegerFacts facts) {
  return !(facts.zeros | facts.ones | facts.unsigned_min) && facts.unsigned_max == low_bits(facts.width) &&
         (uint64_t)facts.signed_max - (uint64_t)facts.signed_min == facts.unsigned_max;
}

/* If so, the value is `ones`. */
static inline bool facts_are_exact(IntegerFacts facts) { return facts.unsigned_min == facts.unsigned_max; }
static inline uint64_t facts_possible_ones(IntegerFacts facts) {
  return ~facts.zeros & low_bits(facts.width);
}
static inline uint32_t facts_trailing_zeros(IntegerFacts facts) { return trailing_zeros(~facts.zeros); }
/* How many of the top bits are equal: at least 1. */
uint32_t facts_sign_bits(IntegerFacts facts);
/* Whether the value lies in the range. */
Truth facts_within(IntegerFacts facts, Range range);

/* Of a value that fits one or the other, and of one that fits both. */
IntegerFacts facts_either(IntegerFacts a, IntegerFacts b);
IntegerFacts facts_both(IntegerFacts a, IntegerFacts b);
/* What is known of `a` where `a predicate b` holds. */
IntegerFacts facts_where(IntegerFacts a, Predicate predicate, IntegerFacts b);

IntegerFacts facts_binary(Opcode op, Flags flags, IntegerFacts a, IntegerFacts b);
/* trunc, zext and sext. The width may stay the same. */
IntegerFacts facts_cast(Opcode op, Flags flags, IntegerFacts a, uint32_t width);
/* For an integer intrinsic whose arguments, `immarg` ones included, have these facts. */
IntegerFacts facts_intrinsic(Intrinsic intrinsic, const IntegerFacts *arguments, uint32_t width);
Truth facts_compare(Predicate predicate, IntegerFacts a, IntegerFacts b);

/* The flags that a binary operation, or a cast to `width`, could be given without creating poison. */
Flags facts_binary_flags(Opcode op, IntegerFacts a, IntegerFacts b);
Flags facts_cast_flags(Opcode op, IntegerFacts a, uint32_t width);
