#include "analysis/range.h"

Range range_where(Predicate predicate, uint32_t width, uint64_t constant) {
  uint64_t least = predicate_is_signed(predicate) ? sign_bit(width) : 0;
  switch (predicate_outcomes(predicate)) {
  case OUTCOME_EQUAL: return range_between(width, constant, constant);
  case OUTCOME_LESS | OUTCOME_EQUAL: return range_between(width, least, constant);
  case OUTCOME_GREATER | OUTCOME_EQUAL: return range_between(width, constant, least - 1);
  default: return range_complement(range_where(predicate_inverse(predicate), width, constant));
  }
}

bool range_includes(Range outer, Range inner) {
  if (inner.is_empty || range_is_full(outer)) return true;
  uint64_t start = (inner.first - outer.first) & low_bits(outer.width);
  return !outer.is_empty && start <= outer.span && inner.span <= outer.span - start;
}

Range range_complement(Range range) {
  if (range.is_empty) return range_full(range.width);
  if (range_is_full(range)) return range_empty(range.width);
  return range_between(range.width, range_last(range) + 1, range.first - 1);
}

bool range_union(Range a, Range b, Range *result) {
  if (range_includes(a, b)) *result = a;
  else if (range_includes(b, a)) *result = b;
  else if (range_includes(a, range_complement(b))) *result = range_full(a.width);
  else if (range_has(b, range_last(a) + 1)) *result = range_between(a.width, a.first, range_last(b));
  else if (range_has(a, range_last(b) + 1)) *result = range_between(a.width, b.first, range_last(a));
  else return false;
  return true;
}

bool range_intersection(Range a, Range b, Range *result) {
  if (!range_union(range_complement(a), range_complement(b), result)) return false;
  *result = range_complement(*result);
  return true;
}

RangeTest range_test(Range range) {
  assert(!range.is_empty && !range_is_full(range));
  uint64_t mask = low_bits(range.width), sign = sign_bit(range.width);
  uint64_t before = (range.first - 1) & mask, after = (range_last(range) + 1) & mask;
  if (!range.span) return (RangeTest){ICMP_EQ, 0, range.first};
  if (before == after) return (RangeTest){ICMP_NE, 0, after};
  if (range.first == sign) return (RangeTest){ICMP_SLT, 0, after};
  if (after == sign) return (RangeTest){ICMP_SGT, 0, before};
  if (!range.first) return (RangeTest){ICMP_ULT, 0, after};
  if (!after) return (RangeTest){ICMP_UGT, 0, before};
  return (RangeTest){ICMP_ULT, -range.first & mask, range.span + 1};
}
