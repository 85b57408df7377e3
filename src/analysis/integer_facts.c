/* Each transfer function states what it can about bits and bounds separately, and `sharpened` then carries
 * each view into the others. Bounds are computed without wrapping, in 128 bits. */
#include "analysis/integer_facts.h"

typedef __int128 Wide;

typedef struct Bounds {
  Wide min, max;
} Bounds;

static uint32_t bit_length(uint64_t bits) { return bits ? floor_log2(bits) + 1 : 0; }

static Bounds bounds_of(IntegerFacts facts, bool is_signed) {
  return is_signed ? (Bounds){facts.signed_min, facts.signed_max}
                   : (Bounds){facts.unsigned_min, facts.unsigned_max};
}

static void limit_unsigned(IntegerFacts *facts, uint64_t min, uint64_t max) {
  facts->unsigned_min = MAX(facts->unsigned_min, min);
  facts->unsigned_max = MIN(facts->unsigned_max, max);
}

static void limit_signed(IntegerFacts *facts, int64_t min, int64_t max) {
  facts->signed_min = MAX(facts->signed_min, min);
  facts->signed_max = MIN(facts->signed_max, max);
}

/* Contradictory facts describe only poison, for which any facts will do. */
static IntegerFacts sharpened(const IntegerFacts *rough) {
  uint32_t width = rough->width;
  uint64_t mask = low_bits(width), sign = sign_bit(width);
  uint64_t zeros = rough->zeros & mask, ones = rough->ones & mask, possible = ~zeros & mask;
  uint64_t min = MAX(rough->unsigned_min, ones), max = MIN(rough->unsigned_max, possible);
  int64_t signed_min = MAX(rough->signed_min, sign_extend(ones | (possible & sign), width));
  int64_t signed_max = MIN(rough->signed_max, sign_extend(possible & (~sign | ones), width));

  uint64_t low = (uint64_t)signed_min & mask, high = (uint64_t)signed_max & mask;
  if (low <= high) min = MAX(min, low), max = MIN(max, high);
  else if (max < low) max = MIN(max, high);
  else if (min > high) min = MAX(min, low);
  if (!((min ^ max) & sign)) {
    signed_min = MAX(signed_min, sign_extend(min, width));
    signed_max = MIN(signed_max, sign_extend(max, width));
  }

  uint64_t shared = mask & ~low_bits(bit_length(min ^ max));
  zeros |= shared & ~min;
  ones |= shared & min;
  if (min > max || signed_min > signed_max || zeros & ones) return facts_exactly(width, 0);
  return (IntegerFacts){zeros, ones, min, max, signed_min, signed_max, width};
}

static bool bounds_fit(Bounds bounds, uint32_t width, bool is_signed) {
  Bounds limits = bounds_of(facts_unknown(width), is_signed);
  return bounds.min >= limits.min && bounds.max <= limits.max;
}

/* Adds what the bounds of an unwrapped result say. With `saturates`, it is never beyond the type's limits. */
static void limit_to(IntegerFacts *facts, Bounds bounds, bool is_signed, bool saturates) {
  uint32_t width = facts->width;
  if (saturates) {
    Bounds limits = bounds_of(facts_unknown(width), is_signed);
    bounds.min = MIN(MAX(bounds.min, limits.min), limits.max);
    bounds.max = MAX(MIN(bounds.max, limits.max), limits.min);
  }
  if (bounds.max - bounds.min > (Wide)low_bits(width)) return;
  uint64_t low = (uint64_t)bounds.min & low_bits(width), high = (uint64_t)bounds.max & low_bits(width);
  if (low <= high) limit_unsigned(facts, low, high);
  if (sign_extend(low, width) <= sign_extend(high, width))
    limit_signed(facts, sign_extend(low, width), sign_extend(high, width));
}

static void limit_sign_bits(IntegerFacts *facts, uint32_t count) {
  IntegerFacts narrow = facts_unknown(facts->width - count + 1);
  limit_signed(facts, narrow.signed_min, narrow.signed_max);
}

IntegerFacts facts_of_bits(uint32_t width, uint64_t zeros, uint64_t ones) {
  IntegerFacts facts = facts_unknown(width);
  facts.zeros = zeros;
  facts.ones = ones;
  return sharpened(&facts);
}

IntegerFacts facts_of_range(Range range) {
  IntegerFacts facts = facts_unknown(range.width);
  limit_to(&facts, (Bounds){range.first, (Wide)range.first + range.span}, false, false);
  return sharpened(&facts);
}

uint32_t facts_sign_bits(IntegerFacts facts) {
  int64_t magnitudes =
      (facts.signed_min ^ facts.signed_min >> 63) | (facts.signed_max ^ facts.signed_max >> 63);
  return facts.width - bit_length((uint64_t)magnitudes);
}

static bool always_within(IntegerFacts facts, Range range) {
  Range outside = range_complement(range);
  if (!outside.is_empty && !outside.span && (outside.first & facts.zeros || ~outside.first & facts.ones))
    return true;
  return range_includes(range, range_between(facts.width, facts.unsigned_min, facts.unsigned_max)) ||
         range_includes(range,
                        range_between(facts.width, (uint64_t)facts.signed_min, (uint64_t)facts.signed_max));
}

Truth facts_within(IntegerFacts facts, Range range) {
  if (always_within(facts, range)) return KNOWN_TRUE;
  return always_within(facts, range_complement(range)) ? KNOWN_FALSE : NOT_KNOWN;
}

IntegerFacts facts_either(IntegerFacts a, IntegerFacts b) {
  return (IntegerFacts){a.zeros & b.zeros,
                        a.ones & b.ones,
                        MIN(a.unsigned_min, b.unsigned_min),
                        MAX(a.unsigned_max, b.unsigned_max),
                        MIN(a.signed_min, b.signed_min),
                        MAX(a.signed_max, b.signed_max),
                        a.width};
}

IntegerFacts facts_both(IntegerFacts a, IntegerFacts b) {
  a.zeros |= b.zeros;
  a.ones |= b.ones;
  limit_unsigned(&a, b.unsigned_min, b.unsigned_max);
  limit_signed(&a, b.signed_min, b.signed_max);
  return sharpened(&a);
}

IntegerFacts facts_where(IntegerFacts a, Predicate predicate, IntegerFacts b) {
  if (predicate == ICMP_EQ) return facts_both(a, b);
  if (predicate == ICMP_NE) {
    if (!facts_are_exact(b) || facts_are_exact(a)) return a;
    a.unsigned_min += a.unsigned_min == b.ones;
    a.unsigned_max -= a.unsigned_max == b.ones;
    a.signed_min += a.signed_min == b.signed_min;
    a.signed_max -= a.signed_max == b.signed_min;
    return sharpened(&a);
  }
  bool is_signed = predicate_is_signed(predicate);
  unsigned outcomes = predicate_outcomes(predicate);
  Bounds bounds = bounds_of(facts_unknown(a.width), is_signed), other = bounds_of(b, is_signed);
  if (outcomes & OUTCOME_LESS) bounds.max = other.max - !(outcomes & OUTCOME_EQUAL);
  else bounds.min = other.min + !(outcomes & OUTCOME_EQUAL);
  limit_to(&a, bounds, is_signed, true);
  return sharpened(&a);
}

Truth facts_compare(Predicate predicate, IntegerFacts a, IntegerFacts b) {
  bool is_signed = predicate_is_signed(predicate);
  Bounds left = bounds_of(a, is_signed), right = bounds_of(b, is_signed);
  bool differ = a.zeros & b.ones || a.ones & b.zeros || a.unsigned_max < b.unsigned_min ||
                b.unsigned_max < a.unsigned_min || a.signed_max < b.signed_min || b.signed_max < a.signed_min;
  unsigned possible = (left.min < right.max ? OUTCOME_LESS : 0U) |
                      (left.max > right.min ? OUTCOME_GREATER : 0U) | (differ ? 0U : OUTCOME_EQUAL);
  unsigned outcomes = predicate_outcomes(predicate);
  if (!(possible & ~outcomes)) return KNOWN_TRUE;
  return possible & outcomes ? NOT_KNOWN : KNOWN_FALSE;
}

/* ---- Arithmetic ---- */

/* Saturates far beyond 64 bits, where only the fact of overflow matters. */
static Wide product(Wide a, Wide b) {
  const Wide limit = (Wide)1 << 100;
  Wide result;
  if (ckd_mul(&result, a, b)) return (a < 0) == (b < 0) ? limit : -limit;
  return MAX(MIN(result, limit), -limit);
}

static Bounds bounds_of_corners(Wide a, Wide b, Wide c, Wide d) {
  return (Bounds){MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d))};
}

static uint32_t least_shift(IntegerFacts count) { return (uint32_t)MIN(count.unsigned_min, count.width - 1); }
static uint32_t greatest_shift(IntegerFacts count) {
  return (uint32_t)MIN(count.unsigned_max, count.width - 1);
}

/* For add, sub, mul and shl. */
static Bounds unwrapped_bounds(Opcode op, IntegerFacts a, IntegerFacts b, bool is_signed) {
  Bounds x = bounds_of(a, is_signed), y = bounds_of(b, is_signed);
  if (op == OP_ADD) return (Bounds){x.min + y.min, x.max + y.max};
  if (op == OP_SUB) return (Bounds){x.min - y.max, x.max - y.min};
  if (op == OP_SHL) y = (Bounds){(Wide)1 << least_shift(b), (Wide)1 << greatest_shift(b)};
  return bounds_of_corners(product(x.min, y.min), product(x.min, y.max), product(x.max, y.min),
                           product(x.max, y.max));
}

static void limit_arithmetic(IntegerFacts *result, Opcode op, Flags flags, IntegerFacts a, IntegerFacts b) {
  for (int is_signed = 0; is_signed < 2; is_signed++) {
    Bounds bounds = unwrapped_bounds(op, a, b, is_signed);
    bool never_wraps = flags & (is_signed ? FLAG_NSW : FLAG_NUW);
    bool is_exact = bounds.max < (Wide)1 << 99 && bounds.min > -((Wide)1 << 99);
    if (never_wraps || is_exact) limit_to(result, bounds, is_signed, never_wraps);
  }
}

/* A bit of a sum is known if both inputs are, and the carry into it is the same for the least and the
 * greatest inputs. */
static void add_bits(IntegerFacts *result, IntegerFacts a, uint64_t zeros, uint64_t ones, bool carry) {
  uint64_t least = a.ones + ones + carry, greatest = ~a.zeros + ~zeros + carry;
  uint64_t known = (a.zeros | a.ones) & (zeros | ones) & ~(least ^ greatest);
  result->zeros = known & ~least;
  result->ones = known & least;
}

/* The low bits of a product depend only on the low bits of its factors. */
static void multiply_bits(IntegerFacts *result, IntegerFacts a, IntegerFacts b) {
  uint32_t known_a = MIN(trailing_zeros(~(a.zeros | a.ones)), a.width);
  uint32_t known_b = MIN(trailing_zeros(~(b.zeros | b.ones)), a.width);
  uint64_t known = low_bits(MIN(known_a + facts_trailing_zeros(b), known_b + facts_trailing_zeros(a)));
  uint64_t bits = (a.ones & low_bits(known_a)) * (b.ones & low_bits(known_b));
  result->zeros = known & ~bits;
  result->ones = known & bits;
}

static uint64_t shifted(Opcode op, uint64_t bits, uint32_t count, uint32_t width) {
  if (op == OP_ASHR) return (uint64_t)(sign_extend(bits, width) >> count);
  return op == OP_SHL ? bits << count : bits >> count;
}

/* What holds for every possible count. */
static void shift_bits(IntegerFacts *result, Opcode op, IntegerFacts a, IntegerFacts b) {
  uint64_t possible = 0, ones = UINT64_MAX, mask = low_bits(a.width);
  for (uint32_t count = least_shift(b); count <= greatest_shift(b) && ((possible & mask) != mask || ones);
       count++) {
    if (count & b.zeros || ~(uint64_t)count & b.ones) continue;
    possible |= shifted(op, facts_possible_ones(a), count, a.width);
    ones &= shifted(op, a.ones, count, a.width);
  }
  result->zeros = ~possible;
  result->ones = ones;
}

static void limit_right_shift(IntegerFacts *result, bool is_signed, IntegerFacts a, IntegerFacts b) {
  Bounds x = bounds_of(a, is_signed);
  uint32_t least = least_shift(b), most = greatest_shift(b);
  limit_to(result, bounds_of_corners(x.min >> least, x.min >> most, x.max >> least, x.max >> most), is_signed,
           true);
}

static Wide greatest_magnitude(IntegerFacts facts) {
  return MAX(-(Wide)facts.signed_min, (Wide)facts.signed_max);
}

static void limit_quotient(IntegerFacts *result, bool is_signed, IntegerFacts a, IntegerFacts b) {
  Bounds x = bounds_of(a, is_signed), y = bounds_of(b, is_signed);
  y.min += !y.min;
  y.max -= !y.max;
  Bounds bounds = {-greatest_magnitude(a), greatest_magnitude(a)};
  if (y.min > y.max) return;
  if (y.min > 0 || y.max < 0)
    bounds = bounds_of_corners(x.min / y.min, x.min / y.max, x.max / y.min, x.max / y.max);
  limit_to(result, bounds, is_signed, true);
}

static void limit_remainder(IntegerFacts *result, bool is_signed, IntegerFacts a, IntegerFacts b) {
  Bounds x = bounds_of(a, is_signed);
  Wide most = MAX(is_signed ? greatest_magnitude(b) : (Wide)b.unsigned_max, 1) - 1;
  limit_to(result, (Bounds){MAX(MIN(x.min, 0), -most), MIN(MAX(x.max, 0), most)}, is_signed, true);
  uint64_t kept = low_bits(facts_trailing_zeros(b));
  result->zeros = a.zeros & kept;
  result->ones = a.ones & kept;
}

static void combine_bits(IntegerFacts *result, Opcode op, IntegerFacts a, IntegerFacts b) {
  if (op == OP_AND) {
    result->zeros = a.zeros | b.zeros;
    result->ones = a.ones & b.ones;
    result->unsigned_max = MIN(a.unsigned_max, b.unsigned_max);
  } else if (op == OP_OR) {
    result->zeros = a.zeros & b.zeros;
    result->ones = a.ones | b.ones;
    result->unsigned_min = MAX(a.unsigned_min, b.unsigned_min);
  } else {
    result->zeros = (a.zeros & b.zeros) | (a.ones & b.ones);
    result->ones = (a.zeros & b.ones) | (a.ones & b.zeros);
    if (b.ones == low_bits(b.width)) limit_arithmetic(result, OP_SUB, 0, b, a);
  }
  limit_sign_bits(result, MIN(facts_sign_bits(a), facts_sign_bits(b)));
}

/* Whether the result is nonzero for a reason that neither bits nor bounds show. */
static bool stays_nonzero(Opcode op, Flags flags, IntegerFacts a, IntegerFacts b) {
  if (op == OP_SUB || op == OP_XOR) return facts_compare(ICMP_NE, a, b) == KNOWN_TRUE;
  if (op == OP_MUL) return a.unsigned_min && b.unsigned_min && (flags & WRAP_FLAGS || (a.ones | b.ones) & 1);
  if (op == OP_SHL) return a.ones & 1 || (a.unsigned_min && flags & WRAP_FLAGS);
  return a.unsigned_min && flags & FLAG_EXACT;
}

IntegerFacts facts_binary(Opcode op, Flags flags, IntegerFacts a, IntegerFacts b) {
  IntegerFacts result = facts_unknown(a.width);
  switch (op) {
  case OP_ADD: add_bits(&result, a, b.zeros, b.ones, false); break;
  case OP_SUB: add_bits(&result, a, b.ones, b.zeros, true); break;
  case OP_MUL: multiply_bits(&result, a, b); break;
  case OP_SHL: shift_bits(&result, op, a, b); break;
  case OP_LSHR:
  case OP_ASHR:
    shift_bits(&result, op, a, b);
    limit_right_shift(&result, op == OP_ASHR, a, b);
    break;
  case OP_UDIV:
  case OP_SDIV: limit_quotient(&result, op == OP_SDIV, a, b); break;
  case OP_UREM:
  case OP_SREM: limit_remainder(&result, op == OP_SREM, a, b); break;
  default: combine_bits(&result, op, a, b);
  }
  if (opcode_table[op].allowed_flags == WRAP_FLAGS) limit_arithmetic(&result, op, flags, a, b);
  if (!result.unsigned_min && stays_nonzero(op, flags, a, b)) result.unsigned_min = 1;
  return sharpened(&result);
}

IntegerFacts facts_cast(Opcode op, Flags flags, IntegerFacts a, uint32_t width) {
  IntegerFacts result = facts_unknown(width);
  if (flags & FLAG_NNEG) a = facts_both(a, facts_of_bits(a.width, sign_bit(a.width), 0));
  result.zeros = op == OP_SEXT ? (uint64_t)sign_extend(a.zeros, a.width) : ~facts_possible_ones(a);
  result.ones = op == OP_SEXT ? (uint64_t)sign_extend(a.ones, a.width) : a.ones;
  if (op != OP_SEXT) limit_to(&result, bounds_of(a, false), false, flags & FLAG_NUW);
  if (op != OP_ZEXT) limit_to(&result, bounds_of(a, true), true, flags & FLAG_NSW);
  if (a.unsigned_min && (op == OP_SEXT || flags & FLAG_NSW)) limit_unsigned(&result, 1, UINT64_MAX);
  return sharpened(&result);
}

Flags facts_binary_flags(Opcode op, IntegerFacts a, IntegerFacts b) {
  if (op == OP_OR) return facts_possible_ones(a) & facts_possible_ones(b) ? 0 : FLAG_DISJOINT;
  if (op == OP_LSHR || op == OP_ASHR) return greatest_shift(b) <= facts_trailing_zeros(a) ? FLAG_EXACT : 0;
  if (op == OP_UDIV || op == OP_SDIV)
    return facts_are_exact(b) && is_power_of_two(b.ones) && floor_log2(b.ones) <= facts_trailing_zeros(a)
               ? FLAG_EXACT
               : 0;
  if (opcode_table[op].allowed_flags != WRAP_FLAGS) return 0;
  return (Flags)((bounds_fit(unwrapped_bounds(op, a, b, false), a.width, false) ? FLAG_NUW : 0) |
                 (bounds_fit(unwrapped_bounds(op, a, b, true), a.width, true) ? FLAG_NSW : 0));
}

Flags facts_cast_flags(Opcode op, IntegerFacts a, uint32_t width) {
  if (op != OP_TRUNC) return a.signed_min >= 0 ? opcode_table[op].allowed_flags & FLAG_NNEG : 0;
  return (Flags)((bounds_fit(bounds_of(a, false), width, false) ? FLAG_NUW : 0) |
                 (bounds_fit(bounds_of(a, true), width, true) ? FLAG_NSW : 0));
}

/* ---- Intrinsics ---- */

static IntegerFacts facts_between(uint32_t width, Wide min, Wide max) {
  IntegerFacts result = facts_unknown(width);
  limit_to(&result, (Bounds){min, max}, false, false);
  return sharpened(&result);
}

static IntegerFacts facts_extreme(Predicate wins, IntegerFacts a, IntegerFacts b) {
  return facts_where(facts_where(facts_either(a, b), wins, a), wins, b);
}

static IntegerFacts facts_saturating(Opcode op, bool is_signed, IntegerFacts a, IntegerFacts b) {
  IntegerFacts result = facts_unknown(a.width);
  limit_to(&result, unwrapped_bounds(op, a, b, is_signed), is_signed, true);
  return sharpened(&result);
}

static IntegerFacts facts_absolute(IntegerFacts a, bool least_is_poison) {
  Wide least = MAX(MAX((Wide)a.signed_min, -(Wide)a.signed_max), a.unsigned_min ? 1 : 0);
  Wide most = MIN(greatest_magnitude(a), (Wide)sign_bit(a.width) - least_is_poison);
  uint64_t lowest_unknown = low_bits(facts_trailing_zeros(a) + 1);
  return facts_both(facts_between(a.width, least, MAX(least, most)),
                    facts_of_bits(a.width, a.zeros & lowest_unknown, a.ones & lowest_unknown));
}

static uint64_t reverse_groups(uint64_t bits, uint32_t width, uint32_t group) {
  uint64_t reversed = 0;
  for (uint32_t start = 0; start < width; start += group)
    reversed = reversed << group | (bits >> start & low_bits(group));
  return reversed;
}

static IntegerFacts facts_reversed(IntegerFacts a, uint32_t group) {
  IntegerFacts result =
      facts_of_bits(a.width, reverse_groups(a.zeros, a.width, group), reverse_groups(a.ones, a.width, group));
  return a.unsigned_min ? facts_where(result, ICMP_NE, facts_exactly(a.width, 0)) : result;
}

static IntegerFacts facts_funnel(bool is_left, IntegerFacts high, IntegerFacts low, IntegerFacts count) {
  uint32_t width = high.width, amount = (uint32_t)(count.ones % width);
  if (!facts_are_exact(count)) return facts_unknown(width);
  if (!amount) return is_left ? high : low;
  uint32_t left = is_left ? amount : width - amount, right = width - left;
  return facts_of_bits(width, high.zeros << left | low.zeros >> right, high.ones << left | low.ones >> right);
}

static IntegerFacts facts_three_way(bool is_signed, IntegerFacts a, IntegerFacts b, uint32_t width) {
  Bounds x = bounds_of(a, is_signed), y = bounds_of(b, is_signed);
  return facts_between(width, (x.min > y.max) - (x.min < y.max), (x.max > y.min) - (x.max < y.min));
}

IntegerFacts facts_intrinsic(Intrinsic intrinsic, const IntegerFacts *arguments, uint32_t width) {
  IntegerFacts a = arguments[0];
  switch (intrinsic) {
  case INTRINSIC_SMAX: return facts_extreme(ICMP_SGE, a, arguments[1]);
  case INTRINSIC_SMIN: return facts_extreme(ICMP_SLE, a, arguments[1]);
  case INTRINSIC_UMAX: return facts_extreme(ICMP_UGE, a, arguments[1]);
  case INTRINSIC_UMIN: return facts_extreme(ICMP_ULE, a, arguments[1]);
  case INTRINSIC_SADD_SAT: return facts_saturating(OP_ADD, true, a, arguments[1]);
  case INTRINSIC_UADD_SAT: return facts_saturating(OP_ADD, false, a, arguments[1]);
  case INTRINSIC_SSUB_SAT: return facts_saturating(OP_SUB, true, a, arguments[1]);
  case INTRINSIC_USUB_SAT: return facts_saturating(OP_SUB, false, a, arguments[1]);
  case INTRINSIC_SSHL_SAT: return facts_saturating(OP_SHL, true, a, arguments[1]);
  case INTRINSIC_USHL_SAT: return facts_saturating(OP_SHL, false, a, arguments[1]);
  case INTRINSIC_SCMP: return facts_three_way(true, a, arguments[1], width);
  case INTRINSIC_UCMP: return facts_three_way(false, a, arguments[1], width);
  case INTRINSIC_ABS: return facts_absolute(a, arguments[1].ones);
  case INTRINSIC_BSWAP: return facts_reversed(a, 8);
  case INTRINSIC_BITREVERSE: return facts_reversed(a, 1);
  case INTRINSIC_FSHL: return facts_funnel(true, a, arguments[1], arguments[2]);
  case INTRINSIC_FSHR: return facts_funnel(false, a, arguments[1], arguments[2]);
  case INTRINSIC_CTPOP:
    return facts_between(width, MAX(count_ones(a.ones), a.unsigned_min ? 1U : 0U),
                         count_ones(facts_possible_ones(a)));
  case INTRINSIC_CTLZ:
    return facts_between(width, width - bit_length(a.unsigned_max),
                         width - bit_length(MAX(a.unsigned_min, arguments[1].ones)));
  case INTRINSIC_CTTZ: {
    uint32_t most = a.unsigned_min || arguments[1].ones ? bit_length(a.unsigned_max >> 1) : width;
    return facts_between(width, facts_trailing_zeros(a), MIN(trailing_zeros(a.ones), most));
  }
  default: return facts_unknown(width);
  }
}
