/* What the host cannot check: NaN payloads, ppc_fp128, odd encodings, very wide integers, and MPFR's state.
 */
#include "number/float_text.h"
#include "support/unit.h"

#include <mpfr.h>

static Heap heap;
static Arena arena = {.heap = &heap};

static Float literal(FloatFormat format, const char *text) {
  ParsedFloat parsed = float_parse(&arena, format, string_from(text));
  assert_null(parsed.error);
  return parsed.value;
}

static Float single(const char *text) { return literal(FLOAT_SINGLE, text); }
static Float pair(const char *text) { return literal(FLOAT_PPC_FP128, text); }

#define assert_float(value, text)                                                                            \
  do {                                                                                                       \
    Float actual = (value);                                                                                  \
    assert_true(float_identical(actual, literal(actual.format, text)));                                      \
  } while (0)

TEST(nans_propagate_quietly) {
  FloatEnvironment environment = {.rounding = ROUND_NEAREST_EVEN};
  assert_float(float_add(single("1.0"), single("-nan(0x5)"), &environment), "-nan(0x5)");
  assert_float(float_binary(FLOAT_POW, single("1.0"), single("+qnan"), &environment), "1.0");
  assert_int_equal(environment.raised, 0);
  assert_float(float_multiply(single("+nan(0x1)"), single("+snan(0x2)"), &environment), "+nan(0x1)");
  assert_int_equal(environment.raised, FLOAT_INVALID);
  assert_float(float_subtract(single("+inf"), single("+inf"), nullptr), "+qnan");
  assert_float(float_convert(single("-snan(0x1)"), FLOAT_DOUBLE, nullptr), "-nan(0x20000000)");
  assert_float(float_convert(single("+snan(0x1)"), FLOAT_HALF, nullptr), "+qnan");
  assert_float(float_max(single("2.0"), single("+snan(0x3)"), NAN_WINS_IF_SIGNALING), "+nan(0x3)");
  assert_float(float_max(single("+qnan"), single("2.0"), NAN_WINS_IF_SIGNALING), "2.0");
}

TEST(functions_saturate_far_outside_the_range) {
  FloatEnvironment environment = {.rounding = ROUND_UPWARD};
  assert_float(float_unary(FLOAT_EXP, single("-1.0e38"), &environment), "f0x00000001");
  assert_int_equal(environment.raised, FLOAT_UNDERFLOW | FLOAT_INEXACT);
  environment = (FloatEnvironment){.rounding = ROUND_NEAREST_EVEN};
  assert_float(float_unary(FLOAT_EXP, single("1.0e38"), &environment), "+inf");
  assert_int_equal(environment.raised, FLOAT_OVERFLOW | FLOAT_INEXACT);
  assert_float(float_scale(single("1.0"), INT64_MIN, nullptr), "0.0");
}

TEST(neighbours_cross_zero_and_reach_infinity) {
  for (FloatFormat format = 0; format < FLOAT_PPC_FP128; format++) {
    assert_float(float_next(float_largest(format, true), false), "-inf");
    assert_float(float_next(float_infinity(format, false), true), "+inf");
    assert_float(float_next(float_next(float_zero(format, false), false), true), "-0.0");
    Float subnormal = float_next(float_smallest_normal(format, false), false);
    assert_true(float_is_subnormal(subnormal) && float_is_canonical(subnormal));
  }
}

TEST(wide_integers_round_once) {
  /* Half a unit above 2^300, and one more far below. */
  Integer tie = integer_or(&arena, integer_mask(&arena, 400, 300, 301), integer_mask(&arena, 400, 247, 248));
  Integer above = integer_add(&arena, tie, integer_from_unsigned(&arena, 400, 1));
  assert_float(float_from_integer(FLOAT_DOUBLE, tie, AS_UNSIGNED, nullptr), "0x1.0p300");
  assert_float(float_from_integer(FLOAT_DOUBLE, integer_negate(&arena, tie), AS_SIGNED, nullptr),
               "-0x1.0p300");
  assert_float(float_from_integer(FLOAT_DOUBLE, integer_negate(&arena, above), AS_SIGNED, nullptr),
               "-0x1.0000000000001p300");
  assert_float(float_from_integer(FLOAT_SINGLE, above, AS_SIGNED, nullptr), "+inf");
  Float smallest = literal(FLOAT_DOUBLE, "-0x1.0p399");
  assert_true(integer_is_sign_mask(float_to_integer(&arena, smallest, 400, AS_SIGNED, nullptr)));
}

TEST(pairs_hold_every_integer_of_106_bits) {
  Random random = {1};
  for (int i = 0; i < 5000; i++) {
    uint64_t words[2] = {random_next(&random), i % 2 ? random_next(&random) : UINT64_MAX};
    Integer a = integer_extract(&arena, integer_from_words(128, words), 22, 1 + random_below(&random, 106));
    FloatEnvironment environment = {.rounding = ROUND_NEAREST_EVEN};
    Signedness sign = (Signedness)random_below(&random, 2);
    Float converted = float_from_integer(FLOAT_PPC_FP128, a, sign, &environment);
    assert_true(integer_equal(float_to_integer(&arena, converted, a.width, sign, &environment), a));
    assert_int_equal(converted.words[0], float_from_integer(FLOAT_DOUBLE, a, sign, nullptr).words[0]);
    assert_int_equal(environment.raised, 0);
  }
}

TEST(pairs_are_specified_only_where_libraries_agree) {
  Float below_one = pair("0xM3FF00000000000008000000000000001");
  assert_int_equal(float_compare(below_one, pair("1.0")), FLOAT_ORDER_LESS);
  assert_true(integer_is_zero(float_to_integer(nullptr, below_one, 32, AS_SIGNED, nullptr)));
  assert_float(float_largest(FLOAT_PPC_FP128, false), "0xM7FEFFFFFFFFFFFFF7C8FFFFFFFFFFFFE");
  FloatEnvironment environment = {.rounding = ROUND_NEAREST_EVEN};
  assert_float(float_multiply(pair("1.5"), pair("3.0"), &environment), "4.5");
  assert_int_equal(environment.raised, 0);
  float_divide(pair("1.0"), pair("3.0"), &environment);
  assert_true(environment.raised & FLOAT_UNSPECIFIED);
}

TEST(odd_encodings_are_not_canonical) {
  static const char *const odd[] = {"0xK7FFF4000000000000000", "0xK7FFF0000000000000000",
                                    "0xK3FFF4000000000000000", "0xK00008000000000000001"};
  for (size_t i = 0; i < COUNT_OF(odd); i++)
    assert_false(float_is_canonical(literal(FLOAT_X86_FP80, odd[i])));
  assert_false(float_is_canonical(pair("0xM3FF00000000000003FF0000000000000")));
  assert_false(float_is_canonical(pair("0xM3FF00000000000013CA0000000000000")));
  assert_true(float_is_canonical(pair("0xM3FF00000000000003CA0000000000000")));
}

TEST(the_callers_mpfr_state_is_neither_used_nor_changed) {
  mpfr_exp_t greatest = mpfr_get_emax();
  mpfr_set_emax(4);
  mpfr_clear_flags();
  assert_float(float_divide(single("1000.0"), single("3.0"), nullptr), "333.33333");
  assert_int_equal(mpfr_get_emax(), 4);
  assert_int_equal(mpfr_flags_save(), 0);
  mpfr_set_emax(greatest);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nans_propagate_quietly),
      cmocka_unit_test(functions_saturate_far_outside_the_range),
      cmocka_unit_test(neighbours_cross_zero_and_reach_infinity),
      cmocka_unit_test(wide_integers_round_once),
      cmocka_unit_test(pairs_hold_every_integer_of_106_bits),
      cmocka_unit_test(pairs_are_specified_only_where_libraries_agree),
      cmocka_unit_test(odd_encodings_are_not_canonical),
      cmocka_unit_test(the_callers_mpfr_state_is_neither_used_nor_changed),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  heap_destroy(&heap);
  return failures;
}
