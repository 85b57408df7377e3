/* Float encodings and rounding, and the operations that only move bits. */
#include "number/unpacked.h"

const FloatFormatInfo float_formats[FLOAT_FORMAT_COUNT] = {
    [FLOAT_HALF] = {"half", 16, 11, 15, 'H'},
    [FLOAT_BFLOAT] = {"bfloat", 16, 8, 127, 'R'},
    [FLOAT_SINGLE] = {"float", 32, 24, 127, 0},
    [FLOAT_DOUBLE] = {"double", 64, 53, 1023, 0},
    [FLOAT_X86_FP80] = {"x86_fp80", 80, 64, 16383, 'K'},
    [FLOAT_FP128] = {"fp128", 128, 113, 16383, 'L'},
    [FLOAT_PPC_FP128] = {"ppc_fp128", 128, 106, 1023, 'M'},
};

/* ---- Encodings ---- */

/* The parts of a pattern of any format but ppc_fp128. */
typedef struct Fields {
  Uint128 fraction; /* Without the leading bit, which only x86_fp80 stores. */
  uint32_t biased_exponent;
  bool negative;
} Fields;

static uint32_t special_exponent(FloatFormat format) {
  return 2 * (uint32_t)float_formats[format].max_exponent + 1;
}
static uint32_t fraction_width(FloatFormat format) { return float_formats[format].precision - 1; }
static uint32_t exponent_position(FloatFormat format) {
  return fraction_width(format) + (format == FLOAT_X86_FP80);
}
static Uint128 fraction_mask(FloatFormat format) { return ((Uint128)1 << fraction_width(format)) - 1; }

static Fields fields_of(Float a) {
  Uint128 bits = uint128_from_words(a.words);
  uint32_t top = (uint32_t)(bits >> exponent_position(a.format)), special = special_exponent(a.format);
  return (Fields){bits & fraction_mask(a.format), top & special, top > special};
}

static Float from_fields(FloatFormat format, Fields fields) {
  uint32_t top = fields.biased_exponent + (fields.negative ? special_exponent(format) + 1 : 0);
  if (format == FLOAT_X86_FP80) top = top << 1 | (fields.biased_exponent != 0);
  return float_from_uint128(format, (Uint128)top << fraction_width(format) | fields.fraction);
}

static Float double_from_word(uint64_t word) { return (Float){{word, 0}, FLOAT_DOUBLE}; }
static Float pair_of(Float leading, Float trailing) {
  return (Float){{leading.words[0], trailing.words[0]}, FLOAT_PPC_FP128};
}

/* What decides the class and the sign. */
static Float leading_part(Float a) { return a.format == FLOAT_PPC_FP128 ? double_from_word(a.words[0]) : a; }

static Unpacked unpack_fields(Float a) {
  Fields fields = fields_of(a);
  uint32_t width = fraction_width(a.format);
  if (fields.biased_exponent == special_exponent(a.format))
    return (Unpacked){.significand = fields.fraction << (128 - width),
                      .kind = fields.fraction ? UNPACKED_NAN : UNPACKED_INFINITY,
                      .negative = fields.negative};
  int64_t exponent = (int64_t)MAX(fields.biased_exponent, 1) - float_formats[a.format].max_exponent;
  Uint128 leading_bit = (Uint128)(fields.biased_exponent != 0) << width;
  return unpacked_number(fields.negative, leading_bit | fields.fraction, exponent - width);
}

/* The sum of two numbers, of which `small` has the lower exponent and leaves the top bit at most one lower.
 */
static Unpacked add_smaller(Unpacked large, Unpacked small) {
  int64_t distance = large.exponent - small.exponent;
  Uint128 aligned = distance < 128 ? small.significand >> distance : 0;
  bool sticky = distance >= 128 || aligned << distance != small.significand;
  Uint128 sum =
      large.negative == small.negative ? large.significand + aligned : large.significand - aligned - sticky;
  Unpacked result = unpacked_number(large.negative, sum, large.exponent - 127);
  result.sticky = sticky;
  return result;
}

Unpacked float_unpack(Float a) {
  Unpacked leading = unpack_fields(leading_part(a));
  if (a.format != FLOAT_PPC_FP128 || leading.kind != UNPACKED_NUMBER) return leading;
  Unpacked trailing = unpack_fields(double_from_word(a.words[1]));
  bool is_below = trailing.kind == UNPACKED_NUMBER && trailing.exponent <= leading.exponent - 53;
  return is_below ? add_smaller(leading, trailing) : leading;
}

Unpacked float_unpack_operand(Float a, FloatEnvironment *environment) {
  Unpacked value = float_unpack(a);
  if (!float_is_canonical(a)) float_raise(environment, FLOAT_UNSPECIFIED);
  if (value.kind == UNPACKED_NAN && value.significand < UINT128_TOP_BIT) {
    float_raise(environment, FLOAT_INVALID);
    value.significand |= UINT128_TOP_BIT;
  }
  return value;
}

/* ---- Rounding ---- */

Rounded unpacked_round(Unpacked value, int64_t unit, Rounding rounding) {
  int64_t dropped = unit - (value.exponent - 127);
  assert(dropped >= 1);
  Uint128 kept = dropped < 128 ? value.significand >> dropped : 0;
  Uint128 rest = dropped <= 128 ? value.significand << (128 - dropped) | value.sticky : 1;
  bool away = false;
  switch (rounding) {
  case ROUND_TOWARD_ZERO: break;
  case ROUND_NEAREST_EVEN: away = (rest | (kept & 1)) > UINT128_TOP_BIT; break;
  case ROUND_NEAREST_AWAY: away = rest >= UINT128_TOP_BIT; break;
  case ROUND_UPWARD: away = rest && !value.negative; break;
  case ROUND_DOWNWARD: away = rest && value.negative; break;
  }
  return (Rounded){kept + away, rest != 0};
}

static Fields overflowed_fields(FloatFormat format, bool negative, FloatEnvironment *environment) {
  float_raise(environment, FLOAT_OVERFLOW | FLOAT_INEXACT);
  Rounding rounding = float_rounding(environment);
  if (rounding == ROUND_TOWARD_ZERO || rounding == (negative ? ROUND_UPWARD : ROUND_DOWNWARD))
    return (Fields){fraction_mask(format), special_exponent(format) - 1, negative};
  return (Fields){0, special_exponent(format), negative};
}

static Fields round_to_fields(FloatFormat format, Unpacked value, FloatEnvironment *environment) {
  uint32_t width = fraction_width(format), special = special_exponent(format);
  if (value.kind == UNPACKED_ZERO) return (Fields){0, 0, value.negative};
  if (value.kind == UNPACKED_INFINITY) return (Fields){0, special, value.negative};
  if (value.kind == UNPACKED_NAN)
    return (Fields){value.significand >> (128 - width), special, value.negative};

  int64_t least = 1 - float_formats[format].max_exponent, exponent = MAX(value.exponent, least);
  Rounded rounded = unpacked_round(value, exponent - width, float_rounding(environment));
  /* The leading bit adds one to the exponent field, and a carry out of it adds two. */
  int64_t biased = exponent - least + (int64_t)(rounded.magnitude >> width);
  if (biased >= special) return overflowed_fields(format, value.negative, environment);
  if (rounded.inexact)
    float_raise(environment, FLOAT_INEXACT | (value.exponent < least ? FLOAT_UNDERFLOW : 0));
  return (Fields){rounded.magnitude & fraction_mask(format), (uint32_t)biased, value.negative};
}

/* The nearest double, and the nearest double to what remains. */
static Float pack_pair(Unpacked value, FloatEnvironment *environment) {
  FloatEnvironment nearest = {.rounding = ROUND_NEAREST_EVEN};
  Float leading = from_fields(FLOAT_DOUBLE, round_to_fields(FLOAT_DOUBLE, value, &nearest));
  Float trailing = double_from_word(0);
  if (nearest.raised == FLOAT_INEXACT) {
    Unpacked rounded = unpack_fields(leading);
    /* If rounding carried into the next binade, its significand stands for 2^128, which wraps to zero. */
    Uint128 taken = rounded.exponent == value.exponent ? rounded.significand : 0;
    bool overshot = !taken || taken > value.significand;
    Uint128 rest = overshot ? taken - value.significand - value.sticky : value.significand - taken;
    Unpacked remainder = unpacked_number(value.negative != overshot, rest, value.exponent - 127);
    remainder.sticky = value.sticky;
    nearest.raised = value.sticky ? FLOAT_INEXACT : 0;
    trailing = from_fields(FLOAT_DOUBLE, round_to_fields(FLOAT_DOUBLE, remainder, &nearest));
  }
  if (nearest.raised) float_raise(environment, nearest.raised | FLOAT_UNSPECIFIED);
  return pair_of(leading, trailing);
}

Float float_pack(FloatFormat format, Unpacked value, FloatEnvironment *environment) {
  if (format == FLOAT_PPC_FP128) return pack_pair(value, environment);
  return from_fields(format, round_to_fields(format, value, environment));
}

/* ---- Particular values ---- */

Float float_zero(FloatFormat format, bool negative) {
  return float_pack(format, (Unpacked){.kind = UNPACKED_ZERO, .negative = negative}, nullptr);
}

Float float_infinity(FloatFormat format, bool negative) {
  return float_pack(format, (Unpacked){.kind = UNPACKED_INFINITY, .negative = negative}, nullptr);
}

Float float_largest(FloatFormat format, bool negative) {
  /* In a pair, a zero bit parts the two doubles' ones, so that the leading one does not round up. */
  uint32_t precision = float_formats[format].precision;
  Uint128 ones = ~(Uint128)0 << (128 - precision);
  if (format == FLOAT_PPC_FP128) ones ^= UINT128_TOP_BIT >> 53;
  return float_pack(format, unpacked_number(negative, ones, float_formats[format].max_exponent - 127),
                    nullptr);
}

Float float_smallest_normal(FloatFormat format, bool negative) {
  return float_pack(format, unpacked_number(negative, 1, 1 - float_formats[format].max_exponent), nullptr);
}

Float float_nan(FloatFormat format, uint64_t payload) {
  uint32_t width = fraction_width(format == FLOAT_PPC_FP128 ? FLOAT_DOUBLE : format);
  Unpacked nan = {.significand = UINT128_TOP_BIT | (Uint128)payload << (128 - width), .kind = UNPACKED_NAN};
  return float_pack(format, nan, nullptr);
}

Float float_from_signed(FloatFormat format, int64_t number) {
  return float_from_integer(format, integer_narrow(64, (uint64_t)number), AS_SIGNED, nullptr);
}

/* ---- Classes, signs and order ---- */

FloatClass float_classify(Float a) {
  a = leading_part(a);
  Fields fields = fields_of(a);
  if (fields.biased_exponent == special_exponent(a.format)) {
    if (!fields.fraction)
      return fields.negative ? FLOAT_CLASS_NEGATIVE_INFINITY : FLOAT_CLASS_POSITIVE_INFINITY;
    return fields.fraction >> (fraction_width(a.format) - 1) ? FLOAT_CLASS_QUIET_NAN
                                                             : FLOAT_CLASS_SIGNALING_NAN;
  }
  if (fields.biased_exponent)
    return fields.negative ? FLOAT_CLASS_NEGATIVE_NORMAL : FLOAT_CLASS_POSITIVE_NORMAL;
  if (fields.fraction)
    return fields.negative ? FLOAT_CLASS_NEGATIVE_SUBNORMAL : FLOAT_CLASS_POSITIVE_SUBNORMAL;
  return fields.negative ? FLOAT_CLASS_NEGATIVE_ZERO : FLOAT_CLASS_POSITIVE_ZERO;
}

static uint32_t sign_position(FloatFormat format) {
  return format == FLOAT_PPC_FP128 ? 63 : float_formats[format].width - 1;
}

bool float_is_negative(Float a) { return integer_bit(float_bits(&a), sign_position(a.format)); }

bool float_is_canonical(Float a) {
  if (a.format == FLOAT_X86_FP80) return float_identical(a, from_fields(a.format, fields_of(a)));
  if (a.format != FLOAT_PPC_FP128) return true;
  Unpacked leading = unpack_fields(leading_part(a)), trailing = unpack_fields(double_from_word(a.words[1]));
  if (leading.kind == UNPACKED_NAN || trailing.kind == UNPACKED_ZERO) return true;
  return leading.kind == UNPACKED_NUMBER && trailing.kind == UNPACKED_NUMBER &&
         trailing.exponent <= leading.exponent - 53 &&
         float_pack(FLOAT_DOUBLE, add_smaller(leading, trailing), nullptr).words[0] == a.words[0];
}

Float float_negate(Float a) {
  uint32_t position = sign_position(a.format);
  a.words[position / 64] ^= UINT64_C(1) << (position % 64);
  if (a.format == FLOAT_PPC_FP128) a.words[1] ^= UINT64_C(1) << 63;
  return a;
}

Float float_absolute(Float a) { return float_is_negative(a) ? float_negate(a) : a; }

Float float_copy_sign(Float magnitude, Float sign) {
  return float_is_negative(magnitude) == float_is_negative(sign) ? magnitude : float_negate(magnitude);
}

Float float_quiet(Float a) {
  if (!float_is_signaling(a)) return a;
  uint32_t position = fraction_width(leading_part(a).format) - 1;
  a.words[position / 64] |= UINT64_C(1) << (position % 64);
  return a;
}

/* Not for ppc_fp128. */
static FloatOrder compare_patterns(Float a, Float b) {
  if (float_is_nan(a) || float_is_nan(b)) return FLOAT_ORDER_UNORDERED;
  __int128 keys[2];
  for (int i = 0; i < 2; i++) {
    Float value = i ? b : a, absolute = float_absolute(value);
    __int128 magnitude = (__int128)uint128_from_words(absolute.words);
    keys[i] = float_is_negative(value) ? -magnitude : magnitude;
  }
  if (keys[0] == keys[1]) return FLOAT_ORDER_EQUAL;
  return keys[0] < keys[1] ? FLOAT_ORDER_LESS : FLOAT_ORDER_GREATER;
}

FloatOrder float_compare(Float a, Float b) {
  assert(a.format == b.format);
  FloatOrder order = compare_patterns(leading_part(a), leading_part(b));
  if (a.format != FLOAT_PPC_FP128 || order != FLOAT_ORDER_EQUAL) return order;
  return compare_patterns(double_from_word(a.words[1]), double_from_word(b.words[1]));
}

static bool nan_wins(Float a, NanRule rule) {
  return rule == NAN_WINS ? float_is_nan(a) : rule == NAN_WINS_IF_SIGNALING && float_is_signaling(a);
}

/* `b` if it stands in the order `wanted` to `a`. */
static Float choose_extreme(Float a, Float b, NanRule rule, FloatOrder wanted) {
  FloatOrder order = float_compare(b, a);
  if (order == FLOAT_ORDER_UNORDERED) {
    if (nan_wins(a, rule)) return float_quiet(a);
    return nan_wins(b, rule) || float_is_nan(a) ? float_quiet(b) : a;
  }
  if (order == FLOAT_ORDER_EQUAL && float_is_negative(a) != float_is_negative(b))
    order = float_is_negative(b) ? FLOAT_ORDER_LESS : FLOAT_ORDER_GREATER;
  return order == wanted ? b : a;
}

Float float_min(Float a, Float b, NanRule rule) { return choose_extreme(a, b, rule, FLOAT_ORDER_LESS); }
Float float_max(Float a, Float b, NanRule rule) { return choose_extreme(a, b, rule, FLOAT_ORDER_GREATER); }

/* ---- Conversions and scaling ---- */

Float float_convert(Float a, FloatFormat format, FloatEnvironment *environment) {
  return float_pack(format, float_unpack_operand(a, environment), environment);
}

bool float_convert_exactly(Float a, FloatFormat format, Float *result) {
  if (a.format == format) {
    *result = a;
    return true;
  }
  Unpacked value = float_unpack(a);
  FloatEnvironment environment = {.rounding = ROUND_NEAREST_EVEN};
  *result = float_pack(format, value, &environment);
  if (value.kind == UNPACKED_NAN && float_unpack(*result).significand != value.significand) return false;
  return !environment.raised && float_is_canonical(a);
}

Float float_from_integer(FloatFormat format, Integer a, Signedness signedness,
                         FloatEnvironment *environment) {
  bool negative = signedness == AS_SIGNED && integer_is_negative(a);
  uint32_t needed = integer_needed_width(a, signedness), dropped = needed > 127 ? needed - 127 : 0;
  Uint128 bits = negative ? ~(Uint128)0 : 0;
  if (integer_is_narrow(a)) bits = negative ? (Uint128)integer_to_signed(a) : a.word;
  else
    for (uint32_t i = needed; i-- > dropped;) bits = bits << 1 | integer_bit(a, i);
  /* Dropping bits rounded downward, which for a negative number is away from zero. */
  bool sticky = dropped && integer_trailing_zeros(a) < dropped;
  Unpacked value = unpacked_number(negative, negative ? -bits - sticky : bits, dropped);
  value.sticky = sticky;
  return float_pack(format, value, environment);
}

static Unpacked round_to_integral(Unpacked value, Rounding rounding, FloatEnvironment *environment) {
  if (value.kind != UNPACKED_NUMBER) return value;
  if (value.sticky && value.exponent >= 125) float_raise(environment, FLOAT_UNSPECIFIED);
  if (value.exponent >= 127) return value;
  Rounded rounded = unpacked_round(value, 0, rounding);
  if (rounded.inexact) float_raise(environment, FLOAT_INEXACT);
  return unpacked_number(value.negative, rounded.magnitude, 0);
}

Float float_round_to_integral(Float a, FloatEnvironment *environment) {
  Unpacked value = float_unpack_operand(a, environment);
  return float_pack(a.format, round_to_integral(value, float_rounding(environment), environment),
                    environment);
}

static bool fits_integer(Unpacked integral, uint32_t width, Signedness signedness) {
  if (integral.kind != UNPACKED_NUMBER) return integral.kind == UNPACKED_ZERO;
  if (signedness == AS_UNSIGNED) return !integral.negative && integral.exponent < width;
  bool may_be_smallest = integral.negative && integral.significand == UINT128_TOP_BIT;
  return integral.exponent < width - 1 + may_be_smallest;
}

Integer float_to_integer(Arena *arena, Float a, uint32_t width, Signedness signedness,
                         FloatEnvironment *environment) {
  FloatEnvironment local = {.rounding = ROUND_TOWARD_ZERO};
  Unpacked value = round_to_integral(float_unpack_operand(a, &local), local.rounding, &local);
  if (!fits_integer(value, width, signedness)) {
    float_raise(environment, FLOAT_INVALID | (local.raised & FLOAT_UNSPECIFIED));
    if (value.kind == UNPACKED_NAN) return integer_zero(arena, width);
    return value.negative ? integer_smallest(arena, width, signedness)
                          : integer_largest(arena, width, signedness);
  }
  float_raise(environment, local.raised);
  Uint128 bits = value.significand >> MAX(127 - value.exponent, 0);
  uint64_t words[2] = {(uint64_t)bits, (uint64_t)(bits >> 64)};
  Integer magnitude = integer_extract(arena, integer_from_words(128, words), 0, width);
  magnitude = integer_shift_left(arena, magnitude, (uint32_t)MAX(value.exponent - 127, 0));
  return value.negative ? integer_negate(arena, magnitude) : magnitude;
}

Float float_scale(Float a, int64_t exponent, FloatEnvironment *environment) {
  Unpacked value = float_unpack_operand(a, environment);
  value.exponent += MAX(MIN(exponent, INT32_MAX), INT32_MIN);
  return float_pack(a.format, value, environment);
}

Float float_split_exponent(Float a, int32_t *exponent, FloatEnvironment *environment) {
  Unpacked value = float_unpack_operand(a, environment);
  *exponent = value.kind == UNPACKED_NUMBER ? (int32_t)value.exponent + 1 : 0;
  value.exponent = -1;
  return float_pack(a.format, value, environment);
}

Float float_next(Float a, bool upward) {
  assert(a.format != FLOAT_PPC_FP128 && !float_is_nan(a));
  Fields fields = fields_of(a);
  uint32_t width = fraction_width(a.format);
  Uint128 rank = (Uint128)fields.biased_exponent << width | fields.fraction;
  bool negative = rank ? fields.negative : !upward, away = upward != negative;
  if (away && float_is_infinite(a)) return a;
  rank = away ? rank + 1 : rank - 1;
  return from_fields(a.format, (Fields){rank & fraction_mask(a.format), (uint32_t)(rank >> width), negative});
}
