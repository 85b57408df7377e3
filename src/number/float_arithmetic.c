/* Float arithmetic and the functions of <math.h>, on MPFR.
 *
 * MPFR computes two bits more than the format holds, rounding toward zero in an exponent range far wider
 * than any format's, and says whether that was exact. That is all `float_pack` needs to round once.
 * The commonest functions first try an estimate, which settles nearly every inexact case. */
#include "number/unpacked.h"

#include <mpfr.h>

/* An MPFR number with its own limbs, so that it is never allocated and must not be copied. */
typedef struct Number {
  mpfr_t value;
  mp_limb_t limbs[2];
} Number;

/* MPFR keeps its flags and exponent range per thread, and the program around us may be using them. */
typedef struct SavedState {
  mpfr_flags_t flags;
  mpfr_exp_t least_exponent, greatest_exponent;
} SavedState;

static bool is_default_range(SavedState state) {
  return state.least_exponent == MPFR_EMIN_DEFAULT && state.greatest_exponent == MPFR_EMAX_DEFAULT;
}

static SavedState enter_mpfr() {
  SavedState saved = {mpfr_flags_save(), mpfr_get_emin(), mpfr_get_emax()};
  if (is_default_range(saved)) return saved;
  mpfr_set_emin(MPFR_EMIN_DEFAULT);
  mpfr_set_emax(MPFR_EMAX_DEFAULT);
  return saved;
}

static void leave_mpfr(SavedState saved) {
  mpfr_flags_restore(saved.flags, MPFR_FLAGS_ALL);
  if (is_default_range(saved)) return;
  mpfr_set_emin(saved.least_exponent);
  mpfr_set_emax(saved.greatest_exponent);
}

static void set_number(Number *number, Unpacked value, uint32_t precision) {
  static const int kinds[] = {[UNPACKED_ZERO] = MPFR_ZERO_KIND,
                              [UNPACKED_NUMBER] = MPFR_REGULAR_KIND,
                              [UNPACKED_INFINITY] = MPFR_INF_KIND,
                              [UNPACKED_NAN] = MPFR_NAN_KIND};
  number->limbs[0] = (uint64_t)value.significand;
  number->limbs[1] = (uint64_t)(value.significand >> 64);
  int kind = value.negative ? -kinds[value.kind] : kinds[value.kind];
  (mpfr_custom_init_set)(number->value, kind, value.exponent + 1, precision,
                         number->limbs + (precision <= 64));
}

/* `number` was rounded toward zero, and is not a NaN. */
static Unpacked unpack_number(const Number *number, bool inexact) {
  bool negative = (mpfr_signbit)(number->value);
  if (mpfr_inf_p(number->value)) return (Unpacked){.kind = UNPACKED_INFINITY, .negative = negative};
  Unpacked value =
      unpacked_number(negative, inexact, MPFR_EMIN_DEFAULT); /* Zero, or too small even for MPFR. */
  if (!mpfr_zero_p(number->value))
    value = unpacked_number(negative, uint128_from_words(number->limbs), (mpfr_get_exp)(number->value) - 128);
  value.sticky = inexact;
  return value;
}

Unpacked unpacked_from_text(const char *text) {
  SavedState saved = enter_mpfr();
  Number number;
  set_number(&number, (Unpacked){}, 128);
  Unpacked value = unpack_number(&number, mpfr_strtofr(number.value, text, nullptr, 0, MPFR_RNDZ));
  leave_mpfr(saved);
  return value;
}

enum { MAX_OPERANDS = 3 };

/* Exactly one of the three functions is set. */
typedef struct Operation {
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  int (*ternary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
} Operation;

static int run(Operation operation, Number *result, const Number *operands, mpfr_rnd_t rounding) {
  if (operation.unary) return operation.unary(result->value, operands[0].value, rounding);
  if (operation.binary)
    return operation.binary(result->value, operands[0].value, operands[1].value, rounding);
  return operation.ternary(result->value, operands[0].value, operands[1].value, operands[2].value, rounding);
}

/* A run-time library is trusted with ppc_fp128 only where every value involved is a single double. */
static void check_pair(Float a, FloatEnvironment *environment) {
  if (a.format == FLOAT_PPC_FP128 && a.words[1] << 1) float_raise(environment, FLOAT_UNSPECIFIED);
}

static Float compute(Operation operation, const Float *operands, uint32_t count,
                     FloatEnvironment *environment) {
  FloatFormat format = operands[0].format;
  uint32_t precision = format == FLOAT_PPC_FP128 ? 128 : float_formats[format].precision + 2;
  Number numbers[MAX_OPERANDS], result;
  const Float *first_nan = nullptr;
  bool signals = false, all_finite = true;
  for (uint32_t i = count; i--;) {
    assert(operands[i].format == format);
    Unpacked value = float_unpack_operand(operands[i], environment);
    check_pair(operands[i], environment);
    set_number(&numbers[i], value, precision);
    all_finite &= value.kind <= UNPACKED_NUMBER;
    if (value.kind != UNPACKED_NAN) continue;
    first_nan = &operands[i];
    signals |= float_is_signaling(operands[i]);
  }
  set_number(&result, (Unpacked){}, precision);

  SavedState saved = enter_mpfr();
  bool inexact = run(operation, &result, numbers, MPFR_RNDZ);
  /* The sign of an exact cancellation is the one thing that depends on the direction. */
  if (!inexact && float_rounding(environment) == ROUND_DOWNWARD) run(operation, &result, numbers, MPFR_RNDD);
  leave_mpfr(saved);

  /* A quiet NaN does not always give a NaN: `pow(1, NaN)` is 1. */
  if (first_nan && (signals || mpfr_nan_p(result.value))) return float_quiet(*first_nan);
  if (mpfr_nan_p(result.value)) {
    float_raise(environment, FLOAT_INVALID);
    return float_nan(format, 0);
  }
  if (all_finite && mpfr_inf_p(result.value)) float_raise(environment, FLOAT_DIVIDED_BY_ZERO);
  Float packed = float_pack(format, unpack_number(&result, inexact), environment);
  check_pair(packed, environment);
  return packed;
}

Float float_add(Float a, Float b, FloatEnvironment *environment) {
  return compute((Operation){.binary = mpfr_add}, (Float[]){a, b}, 2, environment);
}

Float float_subtract(Float a, Float b, FloatEnvironment *environment) {
  return compute((Operation){.binary = mpfr_sub}, (Float[]){a, b}, 2, environment);
}

Float float_multiply(Float a, Float b, FloatEnvironment *environment) {
  return compute((Operation){.binary = mpfr_mul}, (Float[]){a, b}, 2, environment);
}

Float float_divide(Float a, Float b, FloatEnvironment *environment) {
  return compute((Operation){.binary = mpfr_div}, (Float[]){a, b}, 2, environment);
}

Float float_fused_multiply_add(Float a, Float b, Float c, FloatEnvironment *environment) {
  return compute((Operation){.ternary = mpfr_fma}, (Float[]){a, b, c}, 3, environment);
}

/* An estimate rounds as the truth does, in every mode, if no number of 54 bits lies near it: if the 20 bits
 * that follow are not all alike. Exact results never pass. */
static bool round_estimate(FloatFormat format, Unpacked estimate, FloatEnvironment *environment,
                           Float *result) {
  uint64_t following = (uint64_t)(estimate.significand >> (128 - 54 - 20)) & low_bits(20);
  if (!following || following == low_bits(20)) return false;
  *result = float_pack(format, estimate, environment);
  return true;
}

Float float_unary(FloatUnaryFunction function, Float a, FloatEnvironment *environment) {
#define X(NAME, name) {.unary = mpfr_##name},
  static const Operation operations[] = {FLOAT_UNARY_FUNCTIONS(X)};
#undef X
  Float result;
  if (a.format <= FLOAT_DOUBLE &&
      round_estimate(a.format, estimate_unary(function, float_unpack(a)), environment, &result))
    return result;
  return compute(operations[function], &a, 1, environment);
}

Float float_binary(FloatBinaryFunction function, Float a, Float b, FloatEnvironment *environment) {
#define X(NAME, name) {.binary = mpfr_##name},
  static const Operation operations[] = {FLOAT_BINARY_FUNCTIONS(X)};
#undef X
  Float result;
  if (function == FLOAT_POW && a.format <= FLOAT_DOUBLE &&
      round_estimate(a.format, estimate_power(float_unpack(a), float_unpack(b)), environment, &result))
    return result;
  return compute(operations[function], (Float[]){a, b}, 2, environment);
}
