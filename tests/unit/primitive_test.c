/* The poison and undefined behaviour of the primitives, which the folder does not show: every pair of 5-bit
 * operands against the Language Reference's definitions, written in ordinary arithmetic. */
#include "fold/primitive.h"
#include "support/unit.h"

enum { WIDTH = 5, MODULUS = 1 << WIDTH };

static Heap heap;
static Module *module;

static Verdict verdict_of(Operation operation, Scalar a, Scalar b) {
  Computation computation =
      computation_start(module, primitive_of(operation), operation.flags, operation.type, NO_ATTRIBUTES);
  return primitive_compute(&computation, (Scalar[]){a, b}).verdict;
}

static bool outside_signed(int64_t number) { return number < -MODULUS / 2 || number >= MODULUS / 2; }
static bool outside_unsigned(int64_t number) { return number < 0 || number >= MODULUS; }

static void check_pair(int64_t a, int64_t b) {
  int64_t x = sign_extend((uint64_t)a, WIDTH), y = sign_extend((uint64_t)b, WIDTH), power = INT64_C(1) << b;
  bool too_far = b >= WIDTH, traps = !y || outside_signed(x / y);
  const struct {
    Opcode op;
    Flags flags;
    bool is_poison, is_undefined;
  } cases[] = {
      {OP_ADD, FLAG_NUW, outside_unsigned(a + b), false},
      {OP_ADD, FLAG_NSW, outside_signed(x + y), false},
      {OP_SUB, FLAG_NUW, outside_unsigned(a - b), false},
      {OP_SUB, FLAG_NSW, outside_signed(x - y), false},
      {OP_MUL, WRAP_FLAGS, outside_unsigned(a * b) || outside_signed(x * y), false},
      {OP_SHL, 0, too_far, false},
      {OP_SHL, FLAG_NUW, too_far || outside_unsigned(a * power), false},
      {OP_SHL, FLAG_NSW, too_far || outside_signed(x * power), false},
      {OP_LSHR, FLAG_EXACT, too_far || a % power, false},
      {OP_ASHR, FLAG_EXACT, too_far || x % power, false},
      {OP_UDIV, FLAG_EXACT, b && a % b, !b},
      {OP_SDIV, FLAG_EXACT, y && x % y, traps},
      {OP_SREM, 0, false, traps},
      {OP_OR, FLAG_DISJOINT, a & b, false},
      {OP_ICMP, FLAG_SAMESIGN, (x < 0) != (y < 0), false},
      {OP_ZEXT, FLAG_NNEG, x < 0, false},
      {OP_UITOFP, FLAG_NNEG, x < 0, false},
      {OP_TRUNC, FLAG_NUW, a > 1, false},
      {OP_TRUNC, FLAG_NSW, x < -1 || x > 0, false},
  };
  const Type types[OPCODE_COUNT] = {
      [OP_ICMP] = TYPE_I1, [OP_TRUNC] = TYPE_I1, [OP_ZEXT] = TYPE_I8, [OP_UITOFP] = TYPE_HALF};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Operation operation = {
        .op = cases[i].op, .predicate = ICMP_ULT, .flags = cases[i].flags, .type = types[cases[i].op]};
    if (!operation.type) operation.type = type_integer(module, WIDTH);
    Verdict expected = cases[i].is_poison ? VERDICT_POISON : VERDICT_DEFINED;
    assert_int_equal(verdict_of(operation, (Scalar){.integer = integer_narrow(WIDTH, (uint64_t)a)},
                                (Scalar){.integer = integer_narrow(WIDTH, (uint64_t)b)}),
                     cases[i].is_undefined ? VERDICT_UNDEFINED_BEHAVIOR : expected);
  }
}

TEST(integer_flags_make_poison) {
  for (int64_t a = 0; a < MODULUS; a++)
    for (int64_t b = 0; b < MODULUS; b++) check_pair(a, b);
}

TEST(fast_math_flags_cover_operands_and_results) {
  Scalar zero = {.real = float_zero(FLOAT_HALF, false)}, one = {.real = float_from_signed(FLOAT_HALF, 1)};
  Scalar infinity = {.real = float_infinity(FLOAT_HALF, false)};
  Operation no_nans = {.op = OP_FDIV, .flags = FLAG_NNAN, .type = TYPE_HALF};
  Operation no_infinities = {.op = OP_FDIV, .flags = FLAG_NINF, .type = TYPE_HALF};
  assert_int_equal(verdict_of(no_nans, zero, zero), VERDICT_POISON);
  assert_int_equal(verdict_of(no_nans, one, zero), VERDICT_DEFINED);
  assert_int_equal(verdict_of(no_infinities, one, zero), VERDICT_POISON);
  assert_int_equal(verdict_of(no_infinities, one, infinity), VERDICT_POISON);
  assert_int_equal(verdict_of(no_infinities, zero, zero), VERDICT_DEFINED);
}

int main() {
  module = module_create(&heap);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integer_flags_make_poison),
      cmocka_unit_test(fast_math_flags_cover_operands_and_results),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  heap_destroy(&heap);
  return failures;
}
