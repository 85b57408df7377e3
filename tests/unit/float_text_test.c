/* Float literals and NaN tags. The expected spellings are those that LLVM 22 and 23 print. */
#include "nanopt/nan_tag.h"
#include "number/float_text.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static Heap heap;
static Arena arena = {.heap = &heap};

static const char *print(Float a, FloatSpelling spelling) {
  Buffer buffer = {.heap = &heap};
  float_print(&buffer, a, spelling);
  const char *text = arena_format(&arena, "%.*s", STRING_ARGUMENTS(buffer_contents(&buffer))).bytes;
  buffer_free(&buffer);
  return text;
}

static ParsedFloat parse(FloatFormat format, const char *literal) {
  assert_int_equal(float_literal_length(string_from(literal)), strlen(literal));
  return float_parse(&arena, format, string_from(literal));
}

TEST(literals_print_as_in_llvm) {
  static const struct {
    FloatFormat format;
    bool needs_23;
    const char *literal, *in_22, *in_23;
  } cases[] = {
      {FLOAT_DOUBLE, false, "0.1", "1.000000e-01", "1.000000e-01"},
      {FLOAT_DOUBLE, false, "-0.", "-0.000000e+00", "-0.000000e+00"},
      {FLOAT_DOUBLE, false, "1234567.0", "0x4132D68700000000", "f0x4132D68700000000"},
      {FLOAT_DOUBLE, false, "1.0e23", "0x44B52D02C7E14AF6", "f0x44B52D02C7E14AF6"},
      {FLOAT_DOUBLE, false, "0x1", "4.940660e-324", "4.940660e-324"},
      {FLOAT_DOUBLE, false, "0x000FFFFFFFFFFFFF", "0xFFFFFFFFFFFFF", "f0x000FFFFFFFFFFFFF"},
      {FLOAT_DOUBLE, false, "1.0e400", "0x7FF0000000000000", "+inf"},
      {FLOAT_DOUBLE, true, "-0x1.8p-3", "-1.875000e-01", "-1.875000e-01"},
      {FLOAT_SINGLE, true, "0.1", "0x3FB99999A0000000", "1.000000e-01"},
      {FLOAT_SINGLE, false, "0x7FF0000020000000", "0x7FF0000020000000", "+snan(0x1)"},
      {FLOAT_SINGLE, true, "+nan(0x123)", "0x7FF8002460000000", "+nan(0x123)"},
      {FLOAT_SINGLE, true, "+snan(0x0)", "0x7FF4000000000000", "+snan(0x200000)"},
      {FLOAT_SINGLE, true, "f0xffc00000", "0xFFF8000000000000", "-qnan"},
      {FLOAT_HALF, true, "0.1", "0xH2E66", "9.997550e-02"},
      {FLOAT_BFLOAT, false, "1.5", "0xR3FC0", "1.500000e+00"},
      {FLOAT_X86_FP80, true, "-inf", "0xKFFFF8000000000000000", "-inf"},
      {FLOAT_X86_FP80, false, "0xK00008000000000000001", "0xK00008000000000000001",
       "f0x00008000000000000001"},
      {FLOAT_FP128, true, "1.0", "0xL00000000000000003FFF000000000000", "1.000000e+00"},
      {FLOAT_PPC_FP128, true, "0.1", "0xM3FB999999999999ABC5999999999999A",
       "f0xBC5999999999999A3FB999999999999A"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    ParsedFloat parsed = parse(cases[i].format, cases[i].literal);
    assert_null(parsed.error);
    assert_int_equal(parsed.spelling == FLOAT_SPELLING_LLVM_23, cases[i].needs_23);
    assert_string_equal(print(parsed.value, FLOAT_SPELLING_LLVM_22), cases[i].in_22);
    assert_string_equal(print(parsed.value, FLOAT_SPELLING_LLVM_23), cases[i].in_23);
  }
}

TEST(bad_literals_are_refused) {
  static const char *const not_single[] = {
      "0x3FB999999999999A", "0x7FF8000000000001", "0xH3C00", "f0x1", "1.0e50", "1.0e-50",
      "0x10000000000000000"};
  for (size_t i = 0; i < COUNT_OF(not_single); i++) assert_non_null(parse(FLOAT_SINGLE, not_single[i]).error);
  static const char *const not_literals[] = {"",     "1",       "-1",       "1e5", ".5",  "inf",
                                             "+nan", "+nan(1)", "+nan(0x1", "0x",  "-0x1"};
  for (size_t i = 0; i < COUNT_OF(not_literals); i++)
    assert_int_equal(float_literal_length(string_from(not_literals[i])), 0);
  assert_int_equal(float_literal_length(STRING("1.5e, x")), 3);
}

TEST(every_bit_pattern_survives_printing) {
  Random random = {1};
  for (int i = 0; i < 7000; i++) {
    FloatFormat format = (FloatFormat)(i % FLOAT_FORMAT_COUNT);
    uint64_t words[2] = {random_next(&random) << random_below(&random, 64), random_next(&random)};
    Float a = float_from_bits(
        format, integer_extract(&arena, integer_from_words(128, words), 0, float_formats[format].width));
    assert_true(float_identical(parse(format, print(a, FLOAT_SPELLING_LLVM_22)).value, a));
    assert_true(float_identical(parse(format, print(a, FLOAT_SPELLING_LLVM_23)).value, a));
  }
}

/* From 5.24288 up, LLVM sometimes falls back on hexadecimal. */
TEST(short_decimals_print_as_decimals) {
  Random random = {3};
  for (int i = 0; i < 20000; i++) {
    char text[32];
    snprintf(text, sizeof text, "%u.%05u0e%+03d", 1 + random_below(&random, 4), random_below(&random, 100000),
             i % 80 - 40);
    assert_string_equal(print(parse(FLOAT_DOUBLE, text).value, FLOAT_SPELLING_LLVM_22), text);
  }
  assert_string_equal(print(parse(FLOAT_DOUBLE, "9.53125").value, FLOAT_SPELLING_LLVM_22), "9.531250e+00");
}

TEST(decimals_round_as_in_the_c_library) {
  Random random = {2};
  for (int i = 0; i < 20000; i++) {
    char text[64];
    int range = i % 8 ? 30 : 330;
    snprintf(text, sizeof text, "%u.%llue%d", random_below(&random, 100),
             (unsigned long long)(random_next(&random) >> random_below(&random, 64)),
             (int)random_below(&random, 2 * (uint32_t)range) - range);
    double expected = strtod(text, nullptr);
    assert_memory_equal(parse(FLOAT_DOUBLE, text).value.words, &expected, sizeof expected);
  }
}

TEST(nan_tags_give_their_payloads) {
  static const struct {
    const char *tag;
    uint64_t payload;
    NanoptNanTagForm form;
  } cases[] = {
      {"", 0, NANOPT_NAN_TAG_VALID},
      {"0", 0, NANOPT_NAN_TAG_VALID},
      {"291", 0x123, NANOPT_NAN_TAG_VALID},
      {"0443", 0x123, NANOPT_NAN_TAG_VALID},
      {"0x123", 0x123, NANOPT_NAN_TAG_VALID},
      {"0XaBcDeF012", 0xABCDEF012, NANOPT_NAN_TAG_VALID},
      {"18446744073709551615", 0x7FFFFFFFFFFFF, NANOPT_NAN_TAG_VALID},
      {"18446744073709551616", 0x7FFFFFFFFFFFF, NANOPT_NAN_TAG_TOO_LARGE},
      {"0x10000000000000000g", 0, NANOPT_NAN_TAG_MALFORMED},
      {"0x", 0, NANOPT_NAN_TAG_MALFORMED},
      {"08", 0, NANOPT_NAN_TAG_MALFORMED},
      {"0o17", 0, NANOPT_NAN_TAG_MALFORMED},
      {"-1", 0, NANOPT_NAN_TAG_MALFORMED},
      {"1 ", 0, NANOPT_NAN_TAG_MALFORMED},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    assert_int_equal(nanopt_nan_tag_parse(cases[i].tag).form, cases[i].form);
    assert_int_equal(nanopt_nan_payload_double(cases[i].tag), cases[i].payload);
    assert_int_equal(nanopt_nan_payload_float(cases[i].tag), cases[i].payload & 0x3FFFFF);
#ifdef __GLIBC__
    double expected = nan(cases[i].tag);
    assert_memory_equal(float_nan(FLOAT_DOUBLE, cases[i].payload).words, &expected, sizeof expected);
#endif
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(literals_print_as_in_llvm),
      cmocka_unit_test(bad_literals_are_refused),
      cmocka_unit_test(every_bit_pattern_survives_printing),
      cmocka_unit_test(short_decimals_print_as_decimals),
      cmocka_unit_test(decimals_round_as_in_the_c_library),
      cmocka_unit_test(nan_tags_give_their_payloads),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  heap_destroy(&heap);
  return failures;
}
