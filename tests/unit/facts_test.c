/* Holds the transfer functions of integer facts, and the arithmetic of ranges, against every value at small
 * widths and against samples at 64 bits. */
#include "analysis/integer_facts.h"
#include "fold/primitive.h"
#include "support/unit.h"

enum { MAX_MEMBERS = 4, ROUNDS = 1500 };
static const uint32_t widths[] = {1, 2, 3, 4, 8, 63, 64};

/* A few values, and the tightest facts that cover them. */
typedef struct Sample {
  uint64_t members[MAX_MEMBERS + 16];
  uint32_t count;
  IntegerFacts facts;
} Sample;

static bool covers(IntegerFacts facts, uint64_t bits) {
  int64_t number = sign_extend(bits, facts.width);
  return !(bits & facts.zeros) && !(~bits & facts.ones) && bits >= facts.unsigned_min &&
         bits <= facts.unsigned_max && number >= facts.signed_min && number <= facts.signed_max;
}

/* At small widths the members are all the values that the facts allow. */
static Sample random_sample(Random *random, uint32_t width) {
  Sample sample = {.count = 1 + random_below(random, MAX_MEMBERS)};
  uint64_t base = random_next(random) >> random_below(random, 64);
  for (uint32_t i = 0; i < sample.count; i++) {
    uint64_t bits = random_below(random, 2) ? base + random_below(random, 8)
                                            : random_next(random) >> random_below(random, 64);
    sample.members[i] = (random_below(random, 4) ? bits : ~bits) & low_bits(width);
    IntegerFacts exact = facts_exactly(width, sample.members[i]);
    sample.facts = i ? facts_either(sample.facts, exact) : exact;
  }
  if (width > 4) return sample;
  sample.count = 0;
  for (uint64_t bits = 0; bits >> width == 0; bits++)
    if (covers(sample.facts, bits)) sample.members[sample.count++] = bits;
  return sample;
}

typedef struct Bench {
  Heap heap;
  Module *module;
  Random random;
} Bench;

static void bench_start(Bench *bench) {
  *bench = (Bench){.random = {1}};
  bench->module = module_create(&bench->heap);
}

static Computed compute(Bench *bench, Operation operation, uint32_t width, const Integer *operands) {
  Type type = type_integer(bench->module, width);
  Computation computation =
      computation_start(bench->module, primitive_of(operation), operation.flags, type, NO_ATTRIBUTES);
  return compute_integer(
      &computation, (Scalar[]){{.integer = operands[0]}, {.integer = operands[1]}, {.integer = operands[2]}});
}

/* The result lies within `facts` for all members, and `safe` flags create no poison. */
static void check_members(Bench *bench, Operation operation, const Sample operands[3], IntegerFacts facts,
                          Flags safe) {
  for (uint32_t i = 0; i < operands[0].count * operands[1].count; i++) {
    Integer values[] = {integer_narrow(operands[0].facts.width, operands[0].members[i % operands[0].count]),
                        integer_narrow(operands[1].facts.width, operands[1].members[i / operands[0].count]),
                        integer_narrow(operands[2].facts.width, operands[2].members[i % operands[2].count])};
    Computed result = compute(bench, operation, facts.width, values);
    if (result.verdict != VERDICT_DEFINED) continue;
    assert_true(covers(facts, result.value.integer.word));
    Operation stricter = operation;
    stricter.flags |= safe;
    assert_int_equal(compute(bench, stricter, facts.width, values).verdict, VERDICT_DEFINED);
  }
}

static uint32_t random_operands(Bench *bench, Sample operands[3]) {
  uint32_t width = widths[random_below(&bench->random, COUNT_OF(widths))];
  for (int i = 0; i < 3; i++) operands[i] = random_sample(&bench->random, width);
  return width;
}

static Flags random_flags(Bench *bench, Opcode op) {
  return (Flags)random_next(&bench->random) & opcode_table[op].allowed_flags;
}

TEST(binary_operations) {
  Bench bench;
  bench_start(&bench);
  for (Opcode op = OP_ADD; op <= (Opcode)OP_XOR; op++)
    for (int round = 0; round < ROUNDS; round++) {
      Sample x[3];
      random_operands(&bench, x);
      Operation operation = {.op = op, .flags = random_flags(&bench, op)};
      check_members(&bench, operation, x, facts_binary(op, operation.flags, x[0].facts, x[1].facts),
                    facts_binary_flags(op, x[0].facts, x[1].facts));
    }
  heap_destroy(&bench.heap);
}

TEST(casts) {
  Bench bench;
  bench_start(&bench);
  for (int round = 0; round < 3 * ROUNDS; round++) {
    Sample x[3];
    uint32_t from = random_operands(&bench, x), to = widths[random_below(&bench.random, COUNT_OF(widths))];
    Operation operation = {.op = to < from ? OP_TRUNC : round % 2 ? OP_ZEXT : OP_SEXT};
    operation.flags = random_flags(&bench, operation.op);
    check_members(&bench, operation, x, facts_cast(operation.op, operation.flags, x[0].facts, to),
                  facts_cast_flags(operation.op, x[0].facts, to));
  }
  heap_destroy(&bench.heap);
}

TEST(intrinsics) {
  Bench bench;
  bench_start(&bench);
  for (Intrinsic intrinsic = INTRINSIC_ABS; intrinsic <= (Intrinsic)INTRINSIC_USHL_SAT; intrinsic++)
    for (int round = 0; round < ROUNDS / 2; round++) {
      Sample x[3];
      uint32_t width = random_operands(&bench, x);
      if (intrinsic == INTRINSIC_BSWAP && width % 16) continue;
      if (intrinsic == INTRINSIC_SCMP || intrinsic == INTRINSIC_UCMP) width = MAX(width, 2);
      if (intrinsic == INTRINSIC_ABS || intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTTZ)
        x[1] = random_sample(&bench.random, 1);
      IntegerFacts arguments[] = {x[0].facts, x[1].facts, x[2].facts};
      check_members(&bench, (Operation){.op = OP_CALL, .intrinsic = intrinsic}, x,
                    facts_intrinsic(intrinsic, arguments, width), 0);
    }
  heap_destroy(&bench.heap);
}

TEST(comparisons) {
  Bench bench;
  bench_start(&bench);
  for (Predicate predicate = ICMP_EQ; predicate <= (Predicate)ICMP_SLE; predicate++)
    for (int round = 0; round < ROUNDS; round++) {
      Sample x[3];
      uint32_t width = random_operands(&bench, x);
      check_members(&bench, (Operation){.op = OP_ICMP, .predicate = predicate}, x,
                    facts_of_truth(facts_compare(predicate, x[0].facts, x[1].facts)), 0);
      IntegerFacts where = facts_where(x[0].facts, predicate, x[1].facts);
      Range range = range_where(predicate, width, x[1].members[0]);
      for (uint32_t i = 0; i < x[0].count; i++) {
        uint64_t bits = x[0].members[i];
        bool holds = integer_predicate_holds(predicate, integer_narrow(width, bits),
                                             integer_narrow(width, x[1].members[0]));
        assert_true(!holds || covers(where, bits));
        assert_int_equal(range_has(range, bits), holds);
        assert_int_not_equal(facts_within(x[0].facts, range), truth_from(!holds));
      }
    }
  heap_destroy(&bench.heap);
}

TEST(facts_are_sharp_where_it_is_plain) {
  IntegerFacts byte = facts_cast(OP_ZEXT, 0, facts_unknown(8), 32);
  IntegerFacts scaled = facts_binary(OP_MUL, 0, byte, facts_exactly(32, 12));
  assert_int_equal(scaled.unsigned_max, 255 * 12);
  assert_int_equal(facts_trailing_zeros(scaled), 2);
  assert_int_equal(facts_sign_bits(facts_cast(OP_SEXT, 0, facts_unknown(8), 32)), 25);
  assert_int_equal(facts_binary_flags(OP_ADD, scaled, byte), WRAP_FLAGS);
}

enum { RANGE_WIDTH = 3, RANGE_VALUES = 1 << RANGE_WIDTH, RANGE_COUNT = RANGE_VALUES * RANGE_VALUES + 1 };

static Range nth_range(unsigned n) {
  return n ? range_between(RANGE_WIDTH, (n - 1) / RANGE_VALUES, (n - 1) % RANGE_VALUES)
           : range_empty(RANGE_WIDTH);
}

static unsigned members_of(Range range) {
  unsigned members = 0;
  for (unsigned i = 0; i < RANGE_VALUES; i++) members |= (unsigned)range_has(range, i) << i;
  return members;
}

static bool is_some_range(unsigned members) {
  for (unsigned n = 0; n < RANGE_COUNT; n++)
    if (members_of(nth_range(n)) == members) return true;
  return false;
}

TEST(ranges_are_exact) {
  for (unsigned n = 0; n < RANGE_COUNT * RANGE_COUNT; n++) {
    Range a = nth_range(n / RANGE_COUNT), b = nth_range(n % RANGE_COUNT), result;
    unsigned left = members_of(a), right = members_of(b);
    assert_int_equal(range_includes(a, b), !(right & ~left));
    assert_true(range_union(a, b, &result) ? members_of(result) == (left | right)
                                           : !is_some_range(left | right));
    assert_true(range_intersection(a, b, &result) ? members_of(result) == (left & right)
                                                  : !is_some_range(left & right));
    if (a.is_empty || range_is_full(a)) continue;
    RangeTest test = range_test(a);
    assert_int_equal(
        members_of(range_plus(range_where(test.predicate, RANGE_WIDTH, test.constant), -test.offset)), left);
    for (unsigned i = 0; i < RANGE_VALUES; i++) assert_true(!range_has(a, i) || covers(facts_of_range(a), i));
  }
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(binary_operations),
      cmocka_unit_test(casts),
      cmocka_unit_test(intrinsics),
      cmocka_unit_test(comparisons),
      cmocka_unit_test(facts_are_sharp_where_it_is_plain),
      cmocka_unit_test(ranges_are_exact),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
