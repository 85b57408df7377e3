/* Integers of every size class, against the compiler's own 128-bit arithmetic and against identities. */
#include "number/integer.h"
#include "support/unit.h"

typedef unsigned __int128 Unsigned;
typedef __int128 Signed;

static Heap heap;
static Arena arena = {.heap = &heap};

/* Runs of equal bits provoke carries and overflows far more often than noise does. */
static Integer random_integer(Random *random, uint32_t width) {
  uint64_t *words = arena_new(&arena, uint64_t, words_for_width(width));
  uint32_t mean_run = 1 + random_below(random, 2 * width);
  bool bit = random_below(random, 2);
  for (uint32_t i = 0; i < width; i++) {
    words[i / 64] |= (uint64_t)bit << (i % 64);
    bit ^= random_below(random, mean_run + 1) == 0;
  }
  return integer_from_words(width, words);
}

static Unsigned as_unsigned(Integer a) {
  return a.width > 64 ? (Unsigned)a.words[1] << 64 | a.words[0] : a.word;
}
static Signed wrap_signed(Unsigned bits, uint32_t width) {
  return (Signed)(bits << (128 - width)) >> (128 - width);
}
static Unsigned wrap(Unsigned bits, uint32_t width) { return bits << (128 - width) >> (128 - width); }

/* For widths below 128, whose every reading fits. */
static Signed value_of(Integer a, Signedness signedness) {
  return signedness == AS_SIGNED ? wrap_signed(as_unsigned(a), a.width) : (Signed)as_unsigned(a);
}

#define assert_bits(result, expected)                                                                        \
  assert_true(as_unsigned(result) == wrap((Unsigned)(expected), (result).width))

static void check_with_sign(Integer a, Integer b, uint32_t count, Signedness sign) {
  Signed x = value_of(a, sign), y = value_of(b, sign), product = 0;
  Signed largest = (Signed)(((Unsigned)1 << (a.width - (sign == AS_SIGNED))) - 1);
  Signed smallest = sign == AS_SIGNED ? -largest - 1 : 0;
  assert_int_equal(integer_compare(a, b, sign), (x > y) - (x < y));
  assert_bits(integer_shift_right(&arena, a, count, sign), x >> count);
  assert_bits(integer_resize(&arena, a, count + 1, sign), x);
  assert_bits(integer_add_saturating(&arena, a, b, sign), MAX(MIN(x + y, largest), smallest));
  assert_bits(integer_subtract_saturating(&arena, a, b, sign), MAX(MIN(x - y, largest), smallest));
  assert_int_equal(integer_add_overflows(&arena, a, b, sign), x + y > largest || x + y < smallest);
  assert_int_equal(integer_subtract_overflows(&arena, a, b, sign), x - y > largest || x - y < smallest);
  assert_int_equal(integer_multiply_overflows(&arena, a, b, sign),
                   ckd_mul(&product, x, y) || product > largest || product < smallest);
  assert_int_equal(integer_shift_left_overflows(a, count, sign),
                   value_of(integer_shift_left(&arena, a, count), sign) >> count != x);
  if (!y) return;
  assert_bits(integer_divide(&arena, a, b, sign), x / y);
  assert_bits(integer_remainder(&arena, a, b, sign), x % y);
}

static void check_counts(Integer a) {
  uint32_t population = 0, lowest = a.width, length = 0;
  Unsigned reversed = 0;
  for (uint32_t i = 0; i < a.width; i++) {
    bool bit = as_unsigned(a) >> i & 1;
    reversed = reversed << 1 | bit;
    if (!bit) continue;
    population++;
    lowest = MIN(lowest, i);
    length = i + 1;
  }
  assert_int_equal(integer_population(a), population);
  assert_int_equal(integer_trailing_zeros(a), lowest);
  assert_int_equal(integer_trailing_ones(integer_not(&arena, a)), lowest);
  assert_int_equal(integer_leading_zeros(a), a.width - length);
  assert_int_equal(integer_leading_ones(integer_not(&arena, a)), a.width - length);
  assert_bits(integer_reverse(&arena, a, 1), reversed);
}

TEST(operations_agree_with_native_arithmetic) {
  Random random = {1};
  for (int i = 0; i < 20000; i++) {
    ArenaMark mark = arena_mark(&arena);
    uint32_t width = 1 + random_below(&random, 126), count = random_below(&random, 128);
    Integer a = random_integer(&random, width), b = random_integer(&random, width);
    Unsigned x = as_unsigned(a), y = as_unsigned(b);
    assert_bits(integer_add(&arena, a, b), x + y);
    assert_bits(integer_subtract(&arena, a, b), x - y);
    assert_bits(integer_multiply(&arena, a, b), x * y);
    assert_bits(integer_and(&arena, a, b), x & y);
    assert_bits(integer_or(&arena, a, b), x | y);
    assert_bits(integer_xor(&arena, a, b), x ^ y);
    assert_bits(integer_shift_left(&arena, a, count), x << count);
    check_with_sign(a, b, count, AS_UNSIGNED);
    check_with_sign(a, b, count, AS_SIGNED);
    check_counts(a);
    arena_release(&arena, mark);
  }
}

static void check_text_round_trip(Integer a) {
  Buffer buffer = {.heap = &heap};
  for (int form = 0; form < 3; form++, buffer.length = 0) {
    if (form == 2) integer_print_hex(&buffer, a, 1);
    else integer_print(&buffer, a, (Signedness)form);
    Integer parsed;
    assert_true(integer_parse(&arena, buffer_contents(&buffer), form == 2 ? 16 : 10, a.width, &parsed));
    assert_true(integer_equal(parsed, a));
  }
  buffer_free(&buffer);
}

TEST(wide_operations_keep_their_identities) {
  Random random = {2};
  for (int i = 0; i < 1000; i++) {
    uint32_t width = 2 + random_below(&random, 700), cut = 1 + random_below(&random, width - 1);
    Integer a = random_integer(&random, width), b = random_integer(&random, width);
    check_text_round_trip(a);
    Integer high = integer_extract(&arena, a, cut, width - cut), low = integer_extract(&arena, a, 0, cut);
    assert_true(integer_equal(integer_concatenate(&arena, high, low), a));
    assert_true(integer_equal(integer_shift_left(&arena, a, cut),
                              integer_multiply(&arena, a, integer_mask(&arena, width, cut, cut + 1))));
    if (integer_is_zero(b)) continue;
    Signedness sign = (Signedness)random_below(&random, 2);
    Integer multiple = integer_multiply(&arena, integer_divide(&arena, a, b, sign), b);
    assert_true(integer_equal(integer_add(&arena, multiple, integer_remainder(&arena, a, b, sign)), a));
  }
}

TEST(text_wraps_and_bad_text_is_refused) {
  Integer parsed;
  assert_true(integer_parse(&arena, STRING("-170141183460469231731687303715884105728"), 10, 128, &parsed));
  assert_true(integer_is_sign_mask(parsed));
  assert_true(integer_parse(&arena, STRING("000340282366920938463463374607431768211457"), 10, 128, &parsed));
  assert_true(integer_is_one(parsed));
  assert_true(integer_parse(nullptr, STRING("257"), 10, 8, &parsed));
  assert_true(integer_is_one(parsed));
  static const char *const bad[] = {"", "-", "+1", "1a", "1 ", "--1"};
  for (size_t i = 0; i < COUNT_OF(bad); i++)
    assert_false(integer_parse(&arena, string_from(bad[i]), 10, 99, &parsed));
}

TEST(the_widest_integers_work) {
  Integer ones = integer_all_ones(&arena, INTEGER_MAX_WIDTH);
  assert_true(integer_is_one(integer_multiply(&arena, ones, ones)));
  assert_int_equal(integer_population(integer_shift_right(&arena, ones, 5, AS_UNSIGNED)),
                   INTEGER_MAX_WIDTH - 5);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(operations_agree_with_native_arithmetic),
      cmocka_unit_test(wide_operations_keep_their_identities),
      cmocka_unit_test(text_wraps_and_bad_text_is_refused),
      cmocka_unit_test(the_widest_integers_work),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  heap_destroy(&heap);
  return failures;
}
