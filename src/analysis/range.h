/* Sets of consecutive integers of at most 64 bits, which may wrap around: exactly the sets that one
 * comparison of `x + offset` with a constant can test for. Nothing here approximates. */
#pragma once

#include "ir/operation.h"

typedef struct Range {
  uint64_t first, span; /* It holds `first + n` for each n from 0 to `span`, modulo the width. */
  uint32_t width;
  bool is_empty;
} Range;

static inline uint64_t sign_bit(uint32_t width) { return UINT64_C(1) << (width - 1); }

static inline Range range_empty(uint32_t width) { return (Range){0, 0, width, true}; }
static inline Range range_between(uint32_t width, uint64_t first, uint64_t last) {
  return (Range){first & low_bits(width), (last - first) & low_bits(width), width, false};
}
static inline Range range_full(uint32_t width) { return range_between(width, 0, UINT64_MAX); }
/* The x for which `x predicate constant` holds. */
Range range_where(Predicate predicate, uint32_t width, uint64_t constant);

static inline uint64_t range_last(Range range) { return (range.first + range.span) & low_bits(range.width); }
static inline bool range_is_full(Range range) {
  return !range.is_empty && range.span == low_bits(range.width);
}
static inline bool range_has(Range range, uint64_t number) {
  return !range.is_empty && ((number - range.first) & low_bits(range.width)) <= range.span;
}
bool range_includes(Range outer, Range inner);

static inline Range range_plus(Range range, uint64_t offset) {
  range.first = (range.first + offset) & low_bits(range.width);
  return range;
}
Range range_complement(Range range);
/* Whether it is the negative numbers, or the others. */
static inline bool is_sign_test(Range range) {
  return range.span == sign_bit(range.width) - 1 && !(range.first & range.span);
}
/* These two fail if the result would have two parts. */
bool range_union(Range a, Range b, Range *result);
bool range_intersection(Range a, Range b, Range *result);

/* `x + offset predicate constant` */
typedef struct RangeTest {
  Predicate predicate;
  uint64_t offset, constant;
} RangeTest;

/* The canonical test for a range that is neither empty nor full, without an offset if there is one. */
RangeTest range_test(Range range);
