/* Comparisons that facts decide, and comparisons of a monotonic function with a constant.
 *
 * `f(x) < C` tests whether f(x) lies in a range. If f never falls, or never rises, the x that pass form a
 * range too, and a binary search finds its ends. That covers every predicate on sums, products, shifts,
 * quotients, masks, clamps and conversions without a formula for each. */
#include "simplify/subject.h"

static Comparison comparison_of(const Subject *subject) {
  Comparison comparison = {subject->operation.predicate, subject->operands[0], subject->operands[1]};
  return is_constant(subject->fn, comparison.left) ? comparison_swapped(comparison) : comparison;
}

/* With false below true, `a <= b` says that a implies b. */
static Truth boolean_comparison_truth(const Function *fn, Comparison comparison) {
  unsigned outcomes = predicate_outcomes(comparison.predicate);
  if (predicate_is_equality(comparison.predicate)) return NOT_KNOWN;
  bool is_strict = !(outcomes & OUTCOME_EQUAL), is_less = outcomes & OUTCOME_LESS;
  if ((is_less == is_strict) != predicate_is_signed(comparison.predicate))
    SWAP(comparison.left, comparison.right);
  return condition_implies(fn, comparison.left, true, comparison.right) == KNOWN_TRUE ? truth_from(!is_strict)
                                                                                      : NOT_KNOWN;
}

Value reduce_comparison(const Subject *subject) {
  Function *fn = subject->fn;
  Comparison comparison = comparison_of(subject);
  if (predicate_is_float(comparison.predicate)) return reduce_by_class(subject);
  Truth truth = comparison_truth(fn, comparison);
  Type type = type_of(fn, comparison.left);
  if (truth == NOT_KNOWN && type_is_pointer(fn->module, type))
    truth = pointer_comparison_truth(fn, comparison);
  if (truth == NOT_KNOWN && is_boolean(fn, comparison.left)) truth = boolean_comparison_truth(fn, comparison);
  return value_of_truth(fn, subject->operation.type, truth);
}

Value build_range_test(Builder *builder, Value subject, Range range) {
  Function *fn = builder->fn;
  Type type = type_of(fn, subject);
  if (range.is_empty || range_is_full(range))
    return boolean_like(fn, type_with_scalar(fn->module, type, TYPE_I1), !range.is_empty);
  RangeTest test = range_test(range);
  if (test.offset) subject = build_binary(builder, OP_ADD, subject, value_unsigned(fn, type, test.offset), 0);
  return build_compare(builder, test.predicate, subject, value_unsigned(fn, type, test.constant));
}

static bool needs_offset(Range range) {
  return !range.is_empty && !range_is_full(range) && range_test(range).offset;
}

/* ---- Monotonic functions ---- */

typedef __int128 Wide;

/* A function of `source`, computed without wrapping. Where it would wrap, the instruction is poison. */
typedef struct Ramp {
  Operation operation;
  Value source;
  Wide constant;
  bool is_signed, constant_is_first;
  uint32_t width, source_width;
} Ramp;

static Wide least_of(uint32_t width, bool is_signed) { return is_signed ? -(Wide)sign_bit(width) : 0; }
static Wide greatest_of(uint32_t width, bool is_signed) { return low_bits(width - is_signed); }
static Wide number_of(uint64_t bits, uint32_t width, bool is_signed) {
  return is_signed ? (Wide)sign_extend(bits, width) : (Wide)bits;
}

static Wide saturating_product(Wide a, Wide b) {
  Wide product;
  return ckd_mul(&product, a, b) ? (Wide)1 << 126 : product;
}

static Wide ramp_at(const Ramp *ramp, Wide x) {
  Wide a = ramp->constant_is_first ? ramp->constant : x, b = ramp->constant_is_first ? x : ramp->constant;
  Wide least = least_of(ramp->width, ramp->is_signed), greatest = greatest_of(ramp->width, ramp->is_signed);
  int count = (int)MIN(b, (Wide)ramp->width - 1);
  switch (ramp->operation.op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return saturating_product(a, b);
  case OP_SHL: return saturating_product(a, (Wide)1 << count);
  case OP_LSHR:
  case OP_ASHR: return a >> count;
  case OP_UDIV:
  case OP_SDIV: return a / (b ? b : 1);
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_ZEXT:
  case OP_SEXT: return x;
  default: break;
  }
  switch (ramp->operation.intrinsic) {
  case INTRINSIC_SMAX:
  case INTRINSIC_UMAX: return MAX(a, b);
  case INTRINSIC_SMIN:
  case INTRINSIC_UMIN: return MIN(a, b);
  case INTRINSIC_SADD_SAT:
  case INTRINSIC_UADD_SAT: return MAX(MIN(a + b, greatest), least);
  case INTRINSIC_SSUB_SAT:
  case INTRINSIC_USUB_SAT: return MAX(MIN(a - b, greatest), least);
  default: return ramp->width - (x ? floor_log2((uint64_t)x) + 1 : 0);
  }
}

/* The orders in which an operation with this constant is monotonic, as FLAG_NUW and FLAG_NSW. */
static Flags monotonic_orders(Operation operation, uint64_t constant, bool is_first, uint32_t width) {
  uint64_t cleared = ~constant & low_bits(width);
  switch (operation.op) {
  case OP_SHL:
    if (is_first) return constant == 1 ? FLAG_NUW : operation.flags & FLAG_NUW;
    return constant < width ? operation.flags : 0;
  case OP_ADD:
  case OP_SUB:
  case OP_MUL: return operation.flags;
  case OP_LSHR:
  case OP_UDIV: return FLAG_NUW;
  case OP_ASHR: return !is_first && constant < width ? FLAG_NSW : 0;
  case OP_SDIV: return is_first ? 0 : FLAG_NSW;
  case OP_AND: return constant && !(cleared & (cleared + 1)) ? WRAP_FLAGS : 0;
  case OP_OR: return cleared && !(constant & (constant + 1)) ? WRAP_FLAGS : 0;
  default: break;
  }
  switch (operation.intrinsic) {
  case INTRINSIC_SMAX:
  case INTRINSIC_SMIN:
  case INTRINSIC_SADD_SAT:
  case INTRINSIC_SSUB_SAT: return FLAG_NSW;
  case INTRINSIC_UMAX:
  case INTRINSIC_UMIN:
  case INTRINSIC_UADD_SAT:
  case INTRINSIC_USUB_SAT:
  case INTRINSIC_CTLZ: return FLAG_NUW;
  default: return 0;
  }
}

static bool as_ramp(const Function *fn, Value value, bool prefers_signed, Ramp *ramp) {
  Operation operation = *operation_of(fn, value);
  if (!operand_count(fn, value) || operation.op == OP_PHI) return false;
  *ramp = (Ramp){operation, operand(fn, value, 0), 0, operation.op == OP_SEXT, false, width_of(fn, value), 0};
  ramp->source_width = width_of(fn, ramp->source);
  if (operation.op == OP_ZEXT || operation.op == OP_SEXT) return true;
  uint64_t constant;
  if (operand_count(fn, value) < 2) return false;
  ramp->constant_is_first = is_constant(fn, ramp->source);
  ramp->source = operand(fn, value, ramp->constant_is_first);
  if (!as_bits(fn, operand(fn, value, !ramp->constant_is_first), &constant)) return false;
  Flags orders = monotonic_orders(operation, constant, ramp->constant_is_first, ramp->width);
  ramp->is_signed = orders == WRAP_FLAGS ? prefers_signed : orders == FLAG_NSW;
  ramp->constant = number_of(constant, ramp->width, ramp->is_signed);
  return orders;
}

/* The first x from `low` to `high` that passes a test which all later ones pass too, or `high` + 1. */
static Wide first_passing(Wide low, Wide high, bool (*passes)(const void *state, Wide x), const void *state) {
  for (high++; low < high;) {
    Wide middle = low + (high - low) / 2;
    if (passes(state, middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

static Range range_from(uint32_t width, Wide first, Wide end) {
  return first < end ? range_between(width, (uint64_t)first, (uint64_t)(end - 1)) : range_empty(width);
}

typedef struct Threshold {
  const Ramp *ramp;
  Wide level;
  bool falls;
} Threshold;

static bool crosses(const void *state, Wide x) {
  const Threshold *threshold = state;
  return (ramp_at(threshold->ramp, x) >= threshold->level) != threshold->falls;
}

/* The sources whose results lie in a range that is neither empty nor full. */
static Range preimage(const Ramp *ramp, Range range) {
  bool is_signed = ramp->is_signed;
  Wide first = number_of(range.first, range.width, is_signed),
       last = number_of(range_last(range), range.width, is_signed);
  if (first > last) return range_complement(preimage(ramp, range_complement(range)));
  Wide low = least_of(ramp->source_width, is_signed), high = greatest_of(ramp->source_width, is_signed);
  Wide at_low = ramp_at(ramp, low), at_high = ramp_at(ramp, high);
  /* Results beyond the type are poison, so they may join whichever side makes the test simpler. */
  if (range.span && first == least_of(range.width, is_signed)) first = MIN(at_low, at_high);
  if (range.span && last == greatest_of(range.width, is_signed)) last = MAX(at_low, at_high);
  bool falls = at_low > at_high;
  return range_from(ramp->source_width,
                    first_passing(low, high, crosses, &(Threshold){ramp, falls ? last + 1 : first, falls}),
                    first_passing(low, high, crosses, &(Threshold){ramp, falls ? first : last + 1, falls}));
}

/* Through an operation that maps ranges to ranges even when it wraps. */
static bool wrapping_preimage(const Function *fn, Value value, Value *source, Range *range) {
  Opcode op = opcode_of(fn, value);
  uint64_t constant;
  if ((op != OP_ADD && op != OP_SUB && op != OP_XOR) ||
      !as_bits(fn, operand(fn, value, op != OP_SUB), &constant))
    return false;
  *source = operand(fn, value, op == OP_SUB);
  if (op == OP_ADD || (op == OP_XOR && constant == sign_bit(range->width)))
    *range = range_plus(*range, -constant);
  else if (op == OP_SUB || (constant | sign_bit(range->width)) == low_bits(range->width))
    *range = range_between(range->width, constant - range_last(*range), constant - range->first);
  else return false;
  return true;
}

static bool feeds_branch(const Function *fn, Value compare) {
  FOR_EACH_USE (use, fn, compare)
    if (opcode_of(fn, use_user(fn, use)) == OP_BRANCH) return true;
  return false;
}

/* A loop's test stays on its incremented counter, and shifts and masks stay rather than become a sum. */
static Value compare_source(Builder *builder, Value compare, Value value, Range range) {
  Function *fn = builder->fn;
  Opcode op = opcode_of(fn, value);
  bool is_sole_use = has_one_use(fn, value), is_sum = op == OP_ADD || op == OP_SUB;
  if (is_sum && !is_sole_use &&
      (predicate_is_equality(predicate_of(fn, compare)) || feeds_branch(fn, compare)))
    return NO_VALUE;
  Value source;
  Range before = range;
  if (wrapping_preimage(fn, value, &source, &before) &&
      (!needs_offset(before) || (is_sole_use && op == OP_SUB)))
    return build_range_test(builder, source, before);
  Ramp ramp;
  if (!as_ramp(fn, value, predicate_is_signed(predicate_of(fn, compare)), &ramp)) return NO_VALUE;
  before = preimage(&ramp, range);
  bool may_offset = is_sole_use && (op == OP_CALL || op == OP_MUL || opcode_has(op, OPCODE_DIVIDES));
  return may_offset || !needs_offset(before) ? build_range_test(builder, ramp.source, before) : NO_VALUE;
}

/* x < 5 is x == 4 if x is at least 4. */
static Range sharpened(const Function *fn, Value value, Range range, bool is_signed) {
  IntegerFacts facts = value_facts(fn, value);
  Range bounds = is_signed
                     ? range_between(range.width, (uint64_t)facts.signed_min, (uint64_t)facts.signed_max)
                     : range_between(range.width, facts.unsigned_min, facts.unsigned_max);
  Range part;
  if (range_intersection(bounds, range, &part) && !part.is_empty && !part.span) return part;
  if (range_intersection(bounds, range_complement(range), &part) && !part.is_empty && !part.span)
    return range_complement(part);
  return range;
}

static Value combine_integer_comparison(Builder *builder, Value compare) {
  Function *fn = builder->fn;
  Value left = operand(fn, compare, 0);
  Predicate predicate = predicate_of(fn, compare);
  uint64_t constant;
  if (!as_bits(fn, operand(fn, compare, 1), &constant)) return NO_VALUE;
  Range range = range_where(predicate, facts_width(fn->module, type_of(fn, left)), constant);
  if (range.is_empty || range_is_full(range) || !is_narrow_integer(fn, left)) return NO_VALUE;
  Value result = compare_source(builder, compare, left, range);
  if (result || predicate_is_equality(predicate)) return result;
  if (!feeds_branch(fn, compare) && !is_sign_test(range))
    range = sharpened(fn, left, range, predicate_is_signed(predicate));
  RangeTest test = range_test(range);
  return test.predicate != predicate ? build_range_test(builder, left, range) : NO_VALUE;
}

/* ---- Integers converted to floats ---- */

typedef struct Conversion {
  Float constant;
  uint32_t width;
  bool is_signed;
  unsigned outcomes;
} Conversion;

static bool converts_beyond(const void *state, Wide x) {
  const Conversion *conversion = state;
  Float converted =
      float_from_integer(conversion->constant.format, integer_narrow(conversion->width, (uint64_t)x),
                         conversion->is_signed ? AS_SIGNED : AS_UNSIGNED, nullptr);
  return float_compare(converted, conversion->constant) & conversion->outcomes;
}

static Value combine_float_comparison(Builder *builder, Value compare) {
  Function *fn = builder->fn;
  Value left = operand(fn, compare, 0);
  Conversion conversion = {.is_signed = opcode_of(fn, left) == OP_SITOFP,
                           .outcomes = OUTCOME_EQUAL | OUTCOME_GREATER};
  if ((!conversion.is_signed && opcode_of(fn, left) != OP_UITOFP) ||
      !is_narrow_integer(fn, operand(fn, left, 0)) ||
      !as_float(fn, operand(fn, compare, 1), &conversion.constant) || float_is_nan(conversion.constant) ||
      float_is_subnormal(conversion.constant) || conversion.constant.format == FLOAT_PPC_FP128)
    return NO_VALUE;
  uint32_t width = conversion.width = width_of(fn, operand(fn, left, 0));
  Wide low = least_of(width, conversion.is_signed), high = greatest_of(width, conversion.is_signed);
  Wide equal = first_passing(low, high, converts_beyond, &conversion);
  conversion.outcomes = OUTCOME_GREATER;
  Wide greater = first_passing(equal, high, converts_beyond, &conversion);
  unsigned outcomes = predicate_of(fn, compare);
  bool is_inverted = outcomes & OUTCOME_GREATER;
  if (is_inverted) outcomes = ~outcomes;
  Range range =
      range_from(width, outcomes & OUTCOME_LESS ? low : equal, outcomes & OUTCOME_EQUAL ? greater : equal);
  if (needs_offset(range)) return NO_VALUE;
  return build_range_test(builder, operand(fn, left, 0), is_inverted ? range_complement(range) : range);
}

Value combine_comparison(Builder *builder, Value compare) {
  return (opcode_of(builder->fn, compare) == OP_ICMP ? combine_integer_comparison
                                                     : combine_float_comparison)(builder, compare);
}
