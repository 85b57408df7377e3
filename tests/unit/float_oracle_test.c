/* Float operations against an oracle that shares no code with them: the processor, the compiler's
 * `_Float16`, `long double` and `__float128`, and the C library.
 *
 * Each operation runs in every format that the host has, in all four of the host's rounding modes, and the
 * exceptions are compared too. The 16-bit formats are computed in double and narrowed by rounding to odd.
 * NANOPT_FULL_ORACLE=1 raises the counts from a quick slice to every 16-bit value for unary operations and
 * a million cases for each other operation and format. */
#include "number/float.h"
#include "support/unit.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#if defined(__x86_64__) && defined(__GLIBC__)

typedef __float128 Quad;

/* The C library's headers declare these only for some compilers, so they go by other names here. */
#define QUAD_FUNCTION(result, name, ...) result quad_##name(__VA_ARGS__) __asm__(#name "f128")
QUAD_FUNCTION(Quad, sqrt, Quad);
QUAD_FUNCTION(Quad, rint, Quad);
QUAD_FUNCTION(Quad, round, Quad);
QUAD_FUNCTION(Quad, fmod, Quad, Quad);
QUAD_FUNCTION(Quad, remainder, Quad, Quad);
QUAD_FUNCTION(Quad, fma, Quad, Quad, Quad);
QUAD_FUNCTION(Quad, scalbn, Quad, int);
QUAD_FUNCTION(Quad, frexp, Quad, int *);

typedef enum Operation {
  SQRT,
  RINT,
  ROUND,
  FREXP,
  NEGATE,
  ABSOLUTE,
  LAST_UNARY = ABSOLUTE,
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  FMOD,
  REMAINDER,
  FMA,
  SCALE,
  OPERATION_COUNT
} Operation;

typedef struct Case {
  Float a, b, c;
  int exponent;
} Case;

typedef union Host {
  uint64_t words[2];
  _Float16 half;
  float single;
  double twice;
  long double extended;
  Quad quad;
} Host;

static const int host_roundings[] = {[ROUND_TOWARD_ZERO] = FE_TOWARDZERO,
                                     [ROUND_NEAREST_EVEN] = FE_TONEAREST,
                                     [ROUND_UPWARD] = FE_UPWARD,
                                     [ROUND_DOWNWARD] = FE_DOWNWARD};
static bool is_full;
static Heap heap;
static Arena arena = {.heap = &heap};

/* ---- The oracle ---- */

static Host to_host(Float a) { return (Host){{a.words[0], a.words[1]}}; }

static Float from_host(FloatFormat format, Host host) {
  uint32_t width = float_formats[format].width;
  return (Float){{host.words[0] & low_bits(width), width > 64 ? host.words[1] & low_bits(width - 64) : 0},
                 format};
}

static Quad widen(Float a) {
  volatile Host host = to_host(a);
  switch (a.format) {
  case FLOAT_HALF: return (float)host.half;
  case FLOAT_BFLOAT: host.words[0] <<= 16; return host.single;
  case FLOAT_SINGLE: return host.single;
  case FLOAT_DOUBLE: return host.twice;
  case FLOAT_X86_FP80: return host.extended;
  default: return host.quad;
  }
}

/* Rounds to a format of 16 bits by adding and taking away a number whose last place is the format's. Not
 * every compiler has bfloat, or converts to half in the current rounding mode. */
static Float narrow_to_16_bits(FloatFormat format, Quad value) {
  int exponent = 0, precision = (int)float_formats[format].precision,
      limit = float_formats[format].max_exponent;
  volatile Quad rounded = value;
  if (value != 0 && value == value && value + value != value) {
    quad_frexp(value, &exponent);
    Quad sign = value < 0 ? -1 : 1,
         bias = quad_scalbn(sign, MIN(MAX(exponent, 2 - limit), limit + 2) - precision + 112);
    rounded = value + bias;
    rounded = rounded == bias ? sign * 0 : rounded - bias;
    if (sign * rounded >= quad_scalbn(1, limit + 1)) {
      volatile float huge = 0x1p127F;
      bool is_infinite = isinf((float)sign * huge * huge);
      rounded =
          sign * (is_infinite ? (Quad)INFINITY : quad_scalbn((1 << precision) - 1, limit + 1 - precision));
    }
  }
  Host host = {.single = (float)rounded};
  if (format == FLOAT_HALF) host.half = (_Float16)host.single;
  else host.words[0] >>= 16;
  return from_host(format, host);
}

static Float narrow(FloatFormat format, Quad value) {
  volatile Quad input = value;
  volatile Host host = {.quad = input};
  if (format <= FLOAT_BFLOAT) return narrow_to_16_bits(format, value);
  if (format == FLOAT_SINGLE) host.single = (float)input;
  if (format == FLOAT_DOUBLE) host.twice = (double)input;
  if (format == FLOAT_X86_FP80) host.extended = (long double)input;
  return from_host(format, host);
}

#define DEFINE_ORACLE(name, Type, member, call)                                                              \
  static Host name(Operation operation, Case *operands) {                                                    \
    volatile Type a = to_host(operands->a).member, b = to_host(operands->b).member;                          \
    volatile Host result = {};                                                                               \
    switch (operation) {                                                                                     \
    case SQRT: result.member = call(sqrt)(a); break;                                                         \
    case RINT: {                                                                                             \
      Type (*volatile function)(Type) = call(rint);                                                          \
      result.member = function(a);                                                                           \
      break;                                                                                                 \
    }                                                                                                        \
    case ROUND: result.member = call(round)(a); break;                                                       \
    case FREXP: result.member = call(frexp)(a, &operands->exponent); break;                                  \
    case NEGATE: result.member = -a; break;                                                                  \
    case ABSOLUTE: result.member = __builtin_signbit((long double)a) ? -a : a; break;                        \
    case ADD: result.member = a + b; break;                                                                  \
    case SUBTRACT: result.member = a - b; break;                                                             \
    case MULTIPLY: result.member = a * b; break;                                                             \
    case DIVIDE: result.member = a / b; break;                                                               \
    case FMOD: result.member = call(fmod)(a, b); break;                                                      \
    case REMAINDER: result.member = call(remainder)(a, b); break;                                            \
    case FMA: result.member = call(fma)(a, b, to_host(operands->c).member); break;                           \
    default: result.member = call(scalbn)(a, operands->exponent); break;                                     \
    }                                                                                                        \
    return result;                                                                                           \
  }

#define SINGLE_NAME(name) name##f
#define DOUBLE_NAME(name) name
#define EXTENDED_NAME(name) name##l
#define QUAD_NAME(name) quad_##name
DEFINE_ORACLE(in_single, float, single, SINGLE_NAME)
DEFINE_ORACLE(in_double, double, twice, DOUBLE_NAME)
DEFINE_ORACLE(in_extended, long double, extended, EXTENDED_NAME)
DEFINE_ORACLE(in_quad, Quad, quad, QUAD_NAME)

static Float in_16_bits(Operation operation, Case *operands) {
  Case wide = {narrow(FLOAT_DOUBLE, widen(operands->a)), narrow(FLOAT_DOUBLE, widen(operands->b)),
               narrow(FLOAT_DOUBLE, widen(operands->c)), operands->exponent};
  feclearexcept(FE_ALL_EXCEPT);
  Host result = in_double(operation, &wide);
  if (operation != RINT && fetestexcept(FE_INEXACT)) {
    int rounding = fegetround();
    fesetround(FE_TOWARDZERO);
    result = in_double(operation, &wide);
    result.words[0] |= 1;
    fesetround(rounding);
  }
  operands->exponent = wide.exponent;
  return narrow(operands->a.format, result.twice);
}

static Float expected_result(Operation operation, Case *operands) {
  static Host (*const oracles[])(Operation, Case *) = {[FLOAT_SINGLE] = in_single,
                                                       [FLOAT_DOUBLE] = in_double,
                                                       [FLOAT_X86_FP80] = in_extended,
                                                       [FLOAT_FP128] = in_quad};
  FloatFormat format = operands->a.format;
  return oracles[format] ? from_host(format, oracles[format](operation, operands))
                         : in_16_bits(operation, operands);
}

static unsigned host_exceptions() {
  return (fetestexcept(FE_INVALID) ? FLOAT_INVALID : 0) |
         (fetestexcept(FE_DIVBYZERO) ? FLOAT_DIVIDED_BY_ZERO : 0) |
         (fetestexcept(FE_OVERFLOW) ? FLOAT_OVERFLOW : 0) |
         (fetestexcept(FE_UNDERFLOW) ? FLOAT_UNDERFLOW : 0) | (fetestexcept(FE_INEXACT) ? FLOAT_INEXACT : 0);
}

/* ---- Cases ---- */

/* Noise, or runs of equal bits, which make ties and carries. */
static uint64_t random_bits(Random *random) {
  uint64_t bits = random_below(random, 3) ? 0 : random_next(random);
  for (uint32_t flips = random_below(random, 4); flips--;) bits ^= low_bits(random_below(random, 96));
  return bits;
}

/* Exponents cluster at both ends of the range, and near those of 1 and of the narrower formats' ends. */
static Float random_float(Random *random, FloatFormat format) {
  const FloatFormatInfo *info = &float_formats[format],
                        *other = &float_formats[random_below(random, FLOAT_PPC_FP128)];
  int64_t bias = info->max_exponent, spread = random_below(random, 2) ? 2 : info->precision + 3;
  int64_t centers[] = {0,
                       2 * bias + 1,
                       bias,
                       bias,
                       bias / 2,
                       bias + other->max_exponent,
                       bias - other->max_exponent,
                       random_below(random, 2 * (uint32_t)bias)};
  int64_t exponent =
      centers[random_below(random, COUNT_OF(centers))] - spread + random_below(random, 2 * (uint32_t)spread);
  uint64_t top = (uint64_t)MAX(MIN(exponent, 2 * bias + 1), 0);
  bool stores_leading_bit = format == FLOAT_X86_FP80, is_normal = top != 0;
  top += random_below(random, 2) * (2 * (uint64_t)bias + 2);
  if (stores_leading_bit) top = top << 1 | is_normal;
  unsigned __int128 fraction = (unsigned __int128)random_bits(random) << 64 | random_bits(random);
  unsigned __int128 bits =
      (unsigned __int128)top << (info->precision - 1) | fraction >> (129 - info->precision);
  return (Float){{(uint64_t)bits, (uint64_t)(bits >> 64)}, format};
}

static uint32_t case_count(bool is_exhaustive) {
  if (is_exhaustive) return is_full ? 4 << 16 : 1 << 13;
  return is_full ? 1000000 : 2000;
}

/* Case `index` of an exhaustive run takes every value once in each rounding mode. */
static Float first_operand(Random *random, FloatFormat format, bool is_exhaustive, uint32_t index) {
  return is_exhaustive ? (Float){{index / 4 * 40503 % 65536, 0}, format} : random_float(random, format);
}

static void check_same(const char *what, int detail, Case operands, Float actual, Float expected) {
  if (float_identical(actual, expected) || (float_is_nan(actual) && isnan((double)widen(expected)))) return;
  fail_msg("%s %d, %s, rounding %d: %016lx:%016lx, %016lx:%016lx gives %016lx:%016lx, not %016lx:%016lx",
           what, detail, float_formats[operands.a.format].name, fegetround(), operands.a.words[1],
           operands.a.words[0], operands.b.words[1], operands.b.words[0], actual.words[1], actual.words[0],
           expected.words[1], expected.words[0]);
}

/* ---- Tests ---- */

static Float actual_result(Operation operation, Case *operands, FloatEnvironment *environment) {
  Float a = operands->a, b = operands->b;
  switch (operation) {
  case SQRT: return float_unary(FLOAT_SQRT, a, environment);
  case RINT: return float_round_to_integral(a, environment);
  case ROUND: return float_round_to_integral(a, &(FloatEnvironment){.rounding = ROUND_NEAREST_AWAY});
  case FREXP: return float_split_exponent(a, &operands->exponent, environment);
  case NEGATE: return float_negate(a);
  case ABSOLUTE: return float_absolute(a);
  case ADD: return float_add(a, b, environment);
  case SUBTRACT: return float_subtract(a, b, environment);
  case MULTIPLY: return float_multiply(a, b, environment);
  case DIVIDE: return float_divide(a, b, environment);
  case FMOD: return float_binary(FLOAT_FMOD, a, b, environment);
  case REMAINDER: return float_binary(FLOAT_REMAINDER, a, b, environment);
  case FMA: return float_fused_multiply_add(a, b, operands->c, environment);
  default: return float_scale(a, operands->exponent, environment);
  }
}

static void check_operation(Operation operation, Case operands, Rounding rounding) {
  FloatEnvironment environment = {.rounding = rounding};
  Case for_host = operands;
  fesetround(host_roundings[rounding]);
  feclearexcept(FE_ALL_EXCEPT);
  Float expected = expected_result(operation, &for_host);
  unsigned raised = host_exceptions();
  /* IEEE 754 gives a zero remainder the sign of the dividend, which glibc 2.36 does not always do. */
  if (operation == REMAINDER && float_is_zero(expected)) expected = float_copy_sign(expected, operands.a);
  Float actual = actual_result(operation, &operands, &environment);
  check_same("operation", (int)operation, operands, actual, expected);
  assert_int_equal(operands.exponent, for_host.exponent);

  bool has_exceptions = operation <= RINT || (operation >= ADD && operation <= DIVIDE);
  if (!has_exceptions || actual.format <= FLOAT_BFLOAT) return;
  /* x86 looks for underflow after rounding. */
  if (!(float_classify(actual) & (FLOAT_CLASS_SUBNORMAL | FLOAT_CLASS_ZERO)))
    raised |= environment.raised & FLOAT_UNDERFLOW;
  assert_int_equal(environment.raised, raised);
}

TEST(arithmetic_agrees_with_the_host) {
  Random random = {1};
  for (FloatFormat format = 0; format < FLOAT_PPC_FP128; format++)
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++) {
      bool is_exhaustive = format <= FLOAT_BFLOAT && operation <= LAST_UNARY;
      for (uint32_t i = 0; i < case_count(is_exhaustive); i++) {
        Case operands = {.a = first_operand(&random, format, is_exhaustive, i)};
        operands.b = random_float(&random, format);
        operands.c = random_below(&random, 4) ? random_float(&random, format)
                                              : float_negate(float_multiply(operands.a, operands.b, nullptr));
        uint32_t range = random_below(&random, 2) ? 64 : 3 * (uint32_t)float_formats[format].max_exponent;
        operands.exponent = (int)random_below(&random, 2 * range) - (int)range;
        check_operation(operation, operands, (Rounding)(i % 4));
      }
    }
}

TEST(conversions_between_formats_agree_with_the_host) {
  Random random = {2};
  for (FloatFormat from = 0; from < FLOAT_PPC_FP128; from++)
    for (FloatFormat to = 0; to < FLOAT_PPC_FP128; to++)
      for (uint32_t i = 0; from != to && i < case_count(from <= FLOAT_BFLOAT); i++) {
        Float a = first_operand(&random, from, from <= FLOAT_BFLOAT, i);
        FloatEnvironment environment = {.rounding = (Rounding)(i % 4)};
        fesetround(host_roundings[environment.rounding]);
        check_same("conversion to", (int)to, (Case){.a = a}, float_convert(a, to, &environment),
                   narrow(to, widen(a)));
      }
}

static void check_to_integer(Float a, uint32_t width, Signedness sign) {
  Quad value = widen(a), limit = quad_scalbn(1, (int)width - (sign == AS_SIGNED));
  bool fits = value < limit && value > (sign == AS_SIGNED ? -limit - 1 : -1);
  FloatEnvironment environment = {};
  Integer result = integer_resize(&arena, float_to_integer(&arena, a, width, sign, &environment), 128, sign);
  assert_int_equal(!(environment.raised & FLOAT_INVALID), fits);
  if (!fits) return;
  __int128 expected = (__int128)value;
  assert_memory_equal(result.words, &expected, sizeof expected);
}

static void check_from_integer(Random *random, FloatFormat format, uint32_t width, Signedness sign,
                               Rounding rounding) {
  uint64_t words[2] = {random_bits(random), random_bits(random)};
  Integer a = integer_resize(&arena, integer_from_words(128, words), width, sign);
  __int128 value = 0;
  memcpy(&value, integer_resize(&arena, a, 128, sign).words, sizeof value);
  fesetround(host_roundings[rounding]);
  Float actual = float_from_integer(format, a, sign, &(FloatEnvironment){.rounding = rounding});
  check_same("integer of width", (int)width, (Case){.a = {{words[0], words[1]}, format}}, actual,
             narrow(format, value ? (Quad)value : 0));
}

TEST(integer_conversions_agree_with_the_host) {
  Random random = {3};
  for (FloatFormat format = 0; format < FLOAT_PPC_FP128; format++)
    for (uint32_t i = 0; i < 2 * case_count(false); i++) {
      ArenaMark mark = arena_mark(&arena);
      uint32_t width = 1 + random_below(&random, 112); /* A `Quad` holds all of these. */
      Signedness sign = (Signedness)random_below(&random, 2);
      check_to_integer(first_operand(&random, format, format <= FLOAT_BFLOAT, i), width, sign);
      check_from_integer(&random, format, width, sign, (Rounding)(i % 4));
      arena_release(&arena, mark);
    }
}

static bool has_sign_bit(Quad value) { return ((Host){.quad = value}).words[1] >> 63; }

static void check_order(Float a, Float b) {
  Quad x = widen(a), y = widen(b);
  unsigned order =
      (x == y ? FLOAT_ORDER_EQUAL : 0) | (x > y ? FLOAT_ORDER_GREATER : 0) | (x < y ? FLOAT_ORDER_LESS : 0);
  assert_int_equal(float_compare(a, b), order ? order : FLOAT_ORDER_UNORDERED);
  assert_int_equal(float_is_nan(a), x != x);
  assert_int_equal(float_is_zero(a), x == 0);
  assert_int_equal(float_is_infinite(a), x == (Quad)INFINITY || x == -(Quad)INFINITY);
  Quad normal = quad_scalbn(1, 1 - float_formats[a.format].max_exponent);
  assert_int_equal(float_is_subnormal(a), x != 0 && x < normal && x > -normal);
  Case operands = {.a = a, .b = b};
  if (!order) {
    assert_true(float_is_nan(float_min(a, b, NAN_WINS)) && float_is_nan(float_max(a, b, NAN_WINS)));
    check_same("minimumnum", 0, operands, float_min(a, b, NAN_LOSES), x == x ? a : b);
    check_same("maximumnum", 0, operands, float_max(a, b, NAN_LOSES), x == x ? a : b);
    return;
  }
  bool a_is_less = x < y || (x == y && has_sign_bit(x));
  for (NanRule rule = NAN_WINS; rule <= NAN_LOSES; rule++) {
    check_same("min", (int)rule, operands, float_min(a, b, rule), a_is_less ? a : b);
    check_same("max", (int)rule, operands, float_max(a, b, rule), a_is_less ? b : a);
  }
  check_same("copysign", 0, operands, float_copy_sign(a, b),
             narrow(a.format, has_sign_bit(x) == has_sign_bit(y) ? x : -x));
}

TEST(order_and_classes_agree_with_the_host) {
  Random random = {4};
  fesetround(FE_TONEAREST);
  for (FloatFormat format = 0; format < FLOAT_PPC_FP128; format++)
    for (uint32_t i = 0; i < case_count(false); i++) {
      Float a = first_operand(&random, format, format <= FLOAT_BFLOAT, i);
      check_order(a, random_below(&random, 8) ? random_float(&random, format) : float_absolute(a));
    }
}

int main() {
  is_full = getenv("NANOPT_FULL_ORACLE") != nullptr;
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arithmetic_agrees_with_the_host),
      cmocka_unit_test(conversions_between_formats_agree_with_the_host),
      cmocka_unit_test(integer_conversions_agree_with_the_host),
      cmocka_unit_test(order_and_classes_agree_with_the_host),
  };
  int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
  heap_destroy(&heap);
  return failures;
}

#else

TEST(the_oracle_needs_x86_64_and_glibc) { skip(); }

int main() {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_oracle_needs_x86_64_and_glibc)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}

#endif
