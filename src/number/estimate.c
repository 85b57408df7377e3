/* Quick estimates of the commonest functions, which spare MPFR nearly all of its slowest work.
 *
 * Each reduces its argument and sums a Taylor series in 128-bit integers. A product is off by less than
 * 2^-124 of itself, so the error comes from the cut series and from the reductions; the comments bound both.
 * Every estimate is within 2^-80 of the truth, relatively. Arguments are numbers of at most 53 bits. */
#include "number/unpacked.h"

#define CONSTANT(high, low, exponent) {(Uint128)(high) << 64 | (low), exponent, UNPACKED_NUMBER, false, false}

static const Unpacked one = CONSTANT(0x8000000000000000, 0x0000000000000000, 0);
static const Unpacked ln_2 = CONSTANT(0xB17217F7D1CF79AB, 0xC9E3B39803F2F6AF, -1);
static const Unpacked log2_e = CONSTANT(0xB8AA3B295C17F0BB, 0xBE87FED0691D3E88, 0);
static const Unpacked log2_10 = CONSTANT(0xD49A784BCD1B8AFE, 0x492BF6FF4DAFDB4C, 1);
static const Unpacked log10_2 = CONSTANT(0x9A209A84FBCFF798, 0x8F8959AC0B7C9178, -2);
static const Unpacked half_pi = CONSTANT(0xC90FDAA22168C234, 0xC4C6628B80DC1CD1, 0);
static const Unpacked two_over_pi = CONSTANT(0xA2F9836E4E441529, 0xFC2757D1F534DDC0, -1);

/* A product with it is none either. */
static const Unpacked no_estimate = {.kind = UNPACKED_ZERO};

/* Coefficients have 127 bits after the point. */
constexpr Uint128 ONE = UINT128_TOP_BIT;
constexpr uint64_t FACTORIAL_20 = 2'432'902'008'176'640'000;
static const Uint128 inverse_factorials[26] = {ONE / 1,
                                               ONE / 1,
                                               ONE / 2,
                                               ONE / 6,
                                               ONE / 24,
                                               ONE / 120,
                                               ONE / 720,
                                               ONE / 5040,
                                               ONE / 40320,
                                               ONE / 362880,
                                               ONE / 3628800,
                                               ONE / 39916800,
                                               ONE / 479001600,
                                               ONE / 6227020800,
                                               ONE / 87178291200,
                                               ONE / 1307674368000,
                                               ONE / 20922789888000,
                                               ONE / 355687428096000,
                                               ONE / 6402373705728000,
                                               ONE / 121645100408832000,
                                               ONE / FACTORIAL_20,
                                               ONE / FACTORIAL_20 / 21,
                                               ONE / FACTORIAL_20 / 462,
                                               ONE / FACTORIAL_20 / 10626,
                                               ONE / FACTORIAL_20 / 255024,
                                               ONE / FACTORIAL_20 / 6375600};
static const Uint128 inverse_odds[19] = {ONE / 1,  ONE / 3,  ONE / 5,  ONE / 7,  ONE / 9,  ONE / 11, ONE / 13,
                                         ONE / 15, ONE / 17, ONE / 19, ONE / 21, ONE / 23, ONE / 25, ONE / 27,
                                         ONE / 29, ONE / 31, ONE / 33, ONE / 35, ONE / 37};

/* ---- Arithmetic ---- */

/* The high half of the product, too small by less than 3. */
static Uint128 high_product(Uint128 a, Uint128 b) {
  Uint128 a_high = a >> 64, b_high = b >> 64;
  return a_high * b_high + (a_high * (uint64_t)b >> 64) + (b_high * (uint64_t)a >> 64);
}

static Unpacked times(Unpacked a, Unpacked b) {
  return unpacked_number(a.negative != b.negative, high_product(a.significand, b.significand),
                         a.exponent + b.exponent - 126);
}

/* The magnitude with `point` bits after the point. It must fit. */
static Uint128 to_fixed(Unpacked a, int64_t point) {
  int64_t shift = 127 - point - a.exponent;
  return a.kind == UNPACKED_NUMBER && shift < 128 ? a.significand >> shift : 0;
}

static __int128 to_signed_fixed(Unpacked a, int64_t point) {
  __int128 magnitude = (__int128)to_fixed(a, point);
  return a.negative ? -magnitude : magnitude;
}

static Unpacked from_signed_fixed(__int128 fixed, int64_t point) {
  return unpacked_number(fixed < 0, (Uint128)(fixed < 0 ? -fixed : fixed), -point);
}

/* The sum of `coefficients[k * stride] * x^k` over `count` terms, for |x| < 1. It must lie between 0 and 2.
 */
static Unpacked series(const Uint128 *coefficients, uint32_t stride, uint32_t count, Unpacked x) {
  Uint128 sum = 0, magnitude = to_fixed(x, 128);
  for (uint32_t k = count; k--;) {
    Uint128 tail = high_product(sum, magnitude);
    sum = coefficients[k * stride] + (x.negative ? -tail : tail);
  }
  return unpacked_number(false, sum, -127);
}

/* ---- Functions ---- */

/* 2^x = 2^n * e^r, with 0 <= r < ln 2. The series leaves out less than 2^-90, and an error in x grows by
 * less than 2^11. */
static Unpacked power_of_two(Unpacked x) {
  enum { POINT = 116 };
  if (x.kind != UNPACKED_NUMBER || x.exponent >= 127 - POINT) return no_estimate;
  __int128 fixed = to_signed_fixed(x, POINT);
  Unpacked fraction = unpacked_number(false, (Uint128)fixed << (128 - POINT), -128);
  Unpacked power = series(inverse_factorials, 1, 24, times(fraction, ln_2));
  power.exponent += (int64_t)(fixed >> POINT);
  return power;
}

/* log2 x = n + 2 atanh(s) / ln 2, where x = 2^n * (1 + s) / (1 - s) and |s| < 0.172. The series leaves out
 * less than 2^-100, and the second term is too small to cancel much of a nonzero n. */
static Unpacked binary_logarithm(Unpacked x) {
  enum { POINT = 116 };
  if (x.negative) return no_estimate;
  bool is_above_root_of_two = x.significand >> 112 > 0xB504;
  uint64_t mantissa = (uint64_t)(x.significand >> 66), unit = UINT64_C(1) << (61 + is_above_root_of_two);
  int64_t whole = x.exponent + is_above_root_of_two;
  if (mantissa == unit) return from_signed_fixed(whole, 0);

  /* Long division in two steps, of a numerator scaled so that the quotient has at least 124 bits. */
  uint64_t numerator = is_above_root_of_two ? unit - mantissa : mantissa - unit,
           denominator = mantissa + unit;
  unsigned shift = 60 - floor_log2(numerator);
  Uint128 dividend = (Uint128)numerator << (64 + shift);
  Uint128 quotient = dividend / denominator << 64 | (dividend % denominator << 64) / denominator;
  Unpacked s = unpacked_number(is_above_root_of_two, quotient, -128 - (int64_t)shift);

  Unpacked part = times(times(s, log2_e), series(inverse_odds, 1, COUNT_OF(inverse_odds), times(s, s)));
  part.exponent++;
  return whole ? from_signed_fixed(whole * ((__int128)1 << POINT) + to_signed_fixed(part, POINT), POINT)
               : part;
}

/* sin(x + quarter_turns * pi/2), from the remainder r of x after whole quarter turns. That is off by less
 * than 2^-102, so it must not be tiny; with |r| <= pi/4 the series leave out less than 2^-96. */
static Unpacked sine(Unpacked x, uint32_t quarter_turns) {
  enum { POINT = 107, LEAST_REMAINDER_EXPONENT = -20 };
  if (x.exponent >= 127 - POINT) return no_estimate;
  if (x.exponent >= -1) {
    __int128 unit = (__int128)1 << POINT, turns = to_signed_fixed(times(x, two_over_pi), POINT);
    __int128 nearest = (turns + unit / 2) >> POINT;
    quarter_turns += (uint32_t)nearest;
    x = times(from_signed_fixed(turns - nearest * unit, POINT), half_pi);
    if (x.kind != UNPACKED_NUMBER || x.exponent < LEAST_REMAINDER_EXPONENT) return no_estimate;
  }
  Unpacked minus_square = times(x, x);
  minus_square.negative = true;
  bool is_cosine = quarter_turns % 2;
  Unpacked value = times(is_cosine ? one : x, series(inverse_factorials + !is_cosine, 2, 13, minus_square));
  value.negative ^= quarter_turns / 2 % 2;
  return value;
}

Unpacked estimate_unary(FloatUnaryFunction function, Unpacked a) {
  if (a.kind != UNPACKED_NUMBER) return no_estimate;
  switch (function) {
  case FLOAT_EXP: return power_of_two(times(a, log2_e));
  case FLOAT_EXP2: return power_of_two(a);
  case FLOAT_EXP10: return power_of_two(times(a, log2_10));
  case FLOAT_LOG: return times(binary_logarithm(a), ln_2);
  case FLOAT_LOG2: return binary_logarithm(a);
  case FLOAT_LOG10: return times(binary_logarithm(a), log10_2);
  case FLOAT_SIN: return sine(a, 0);
  case FLOAT_COS: return sine(a, 1);
  default: return no_estimate;
  }
}

Unpacked estimate_power(Unpacked base, Unpacked exponent) {
  if (base.kind != UNPACKED_NUMBER || exponent.kind != UNPACKED_NUMBER) return no_estimate;
  return power_of_two(times(binary_logarithm(base), exponent));
}
