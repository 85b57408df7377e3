/* The quick estimates against MPFR, which computes everything in fp128: their error bound, and the results
 * and exceptions that come of them. NANOPT_FULL_ORACLE=1 takes a million cases for each function. */
#include "number/unpacked.h"
#include "support/unit.h"

#include <stdlib.h>

/* An index past these stands for `pow`. */
static const FloatUnaryFunction functions[] = {FLOAT_EXP,  FLOAT_EXP2,  FLOAT_EXP10, FLOAT_LOG,
                                               FLOAT_LOG2, FLOAT_LOG10, FLOAT_SIN,   FLOAT_COS};

static Float evaluate(size_t index, Float a, Float b, FloatEnvironment *environment) {
  return index < COUNT_OF(functions) ? float_unary(functions[index], a, environment)
                                     : float_binary(FLOAT_POW, a, b, environment);
}

static Float to_quad(Float a) { return float_convert(a, FLOAT_FP128, nullptr); }

/* Of any size, or close to where a reduction is hardest: an integer, a multiple of pi/4, or the root of 2. */
static Float random_double(Random *random) {
  uint32_t range = random_below(random, 8) ? 24 : 1100;
  uint64_t bits = random_next(random) << random_below(random, 2) * random_below(random, 64);
  int64_t scale = (int64_t)random_below(random, 2 * range) - range - 64;
  Float noise = float_pack(FLOAT_DOUBLE, unpacked_number(!random_below(random, 4), bits, scale), nullptr);
  if (random_below(random, 2)) return noise;
  static const uint64_t units[] = {0x3FF0000000000000, 0x3FE921FB54442D18, 0x3FF6A09E667F3BCD};
  Float unit = float_from_words(FLOAT_DOUBLE, &units[random_below(random, COUNT_OF(units))]);
  Float multiple = float_from_signed(FLOAT_DOUBLE, 1 + random_below(random, 1U << random_below(random, 21)));
  return float_fused_multiply_add(unit, multiple, float_scale(noise, -24, nullptr), nullptr);
}

/* Whether there was an estimate. */
static bool check_error(size_t index, Float a, Float b) {
  Unpacked estimate = index < COUNT_OF(functions) ? estimate_unary(functions[index], float_unpack(a))
                                                  : estimate_power(float_unpack(a), float_unpack(b));
  if (estimate.kind == UNPACKED_ZERO) return false;
  Float truth = evaluate(index, to_quad(a), to_quad(b), nullptr);
  Float error = float_subtract(float_pack(FLOAT_FP128, estimate, nullptr), truth, nullptr);
  assert_int_equal(float_compare(float_absolute(float_scale(error, 80, nullptr)), float_absolute(truth)),
                   FLOAT_ORDER_LESS);
  return true;
}

static void check_result(size_t index, Float a, Float b, Rounding rounding) {
  FloatEnvironment wide = {.rounding = ROUND_TOWARD_ZERO}, expected = {.rounding = rounding},
                   actual = expected;
  Float odd = evaluate(index, to_quad(a), to_quad(b), &wide);
  odd.words[0] |= (wide.raised & FLOAT_INEXACT) != 0;
  assert_true(float_identical(evaluate(index, a, b, &actual), float_convert(odd, a.format, &expected)));
  assert_int_equal(actual.raised, expected.raised | wide.raised);
}

TEST(estimates_keep_their_bound_and_round_correctly) {
  Random random = {1};
  uint32_t count = getenv("NANOPT_FULL_ORACLE") ? 1000000 : 3000;
  for (size_t index = 0; index <= COUNT_OF(functions); index++) {
    uint32_t estimated = 0;
    for (uint32_t i = 0; i < count; i++) {
      Float a = random_double(&random), b = random_double(&random);
      estimated += check_error(index, a, b);
      FloatFormat format = (FloatFormat)random_below(&random, FLOAT_DOUBLE + 1);
      check_result(index, float_convert(a, format, nullptr), float_convert(b, format, nullptr),
                   (Rounding)(i % 5));
    }
    assert_true(estimated > count / 3);
  }
}

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(estimates_keep_their_bound_and_round_correctly)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
