/* The seven float formats of LLVM IR, computed to the same bits on every host.
 *
 * A float is its bit pattern. No operation uses the host's floating-point unit or its libm, so the host's
 * rounding and flushing modes do not matter. Every result is rounded once. An operation on NaNs gives the
 * first of them, made quiet; an invalid one gives the positive quiet NaN without payload. */
#pragma once

#include "number/integer.h"

typedef enum FloatFormat {
  FLOAT_HALF,
  FLOAT_BFLOAT,
  FLOAT_SINGLE,
  FLOAT_DOUBLE,
  FLOAT_X86_FP80,
  FLOAT_FP128,
  FLOAT_PPC_FP128
} FloatFormat;

enum { FLOAT_FORMAT_COUNT = FLOAT_PPC_FP128 + 1 };

typedef struct FloatFormatInfo {
  const char *name;     /* As in IR text. */
  uint32_t width;       /* In bits. */
  uint32_t precision;   /* The bits of the significand, with its leading one. */
  int32_t max_exponent; /* Also the bias. The least normal exponent is `1 - max_exponent`. */
  char hex_letter;      /* What follows `0x` in the format's own literals, if it has any. */
} FloatFormatInfo;

extern const FloatFormatInfo float_formats[FLOAT_FORMAT_COUNT];

/* The words are in the order of a bitcast to an integer, and unused bits are zero. A ppc_fp128 is the sum of
 * two doubles, of which the leading one is `words[0]`. */
typedef struct Float {
  uint64_t words[2];
  FloatFormat format;
} Float;

/* The numbers are those of `llvm.get.rounding`. */
typedef enum Rounding {
  ROUND_TOWARD_ZERO,
  ROUND_NEAREST_EVEN,
  ROUND_UPWARD,
  ROUND_DOWNWARD,
  ROUND_NEAREST_AWAY
} Rounding;

/* The exceptions of IEEE 754, and one more. */
enum {
  FLOAT_INVALID = 1 << 0,
  FLOAT_DIVIDED_BY_ZERO = 1 << 1,
  FLOAT_OVERFLOW = 1 << 2,
  FLOAT_UNDERFLOW = 1 << 3, /* Inexact, and below the normal range before rounding. */
  FLOAT_INEXACT = 1 << 4,
  /* A machine may give another result: an operand is not canonical, or the result is up to the run-time
   * library's ppc_fp128 arithmetic. */
  FLOAT_UNSPECIFIED = 1 << 5,
};

/* Operations read `rounding` and add to `raised`. A null environment rounds to nearest even. */
typedef struct FloatEnvironment {
  Rounding rounding;
  unsigned raised;
} FloatEnvironment;

/* ---- Making and reading ---- */

static inline Float float_from_words(FloatFormat format, const uint64_t *words) {
  return (Float){{words[0], float_formats[format].width > 64 ? words[1] : 0}, format};
}

static inline Float float_from_bits(FloatFormat format, Integer bits) {
  assert(bits.width == float_formats[format].width);
  return float_from_words(format, integer_words(&bits));
}

/* Valid as long as `*a` is. */
static inline Integer float_bits(const Float *a) {
  return integer_from_words(float_formats[a->format].width, a->words);
}

static inline bool float_identical(Float a, Float b) {
  return a.format == b.format && a.words[0] == b.words[0] && a.words[1] == b.words[1];
}

Float float_zero(FloatFormat format, bool negative);
Float float_infinity(FloatFormat format, bool negative);
Float float_largest(FloatFormat format, bool negative);
Float float_smallest_normal(FloatFormat format, bool negative);
/* A positive quiet NaN with as many low bits of the payload as fit. */
Float float_nan(FloatFormat format, uint64_t payload);
/* Rounds to nearest even. */
Float float_from_signed(FloatFormat format, int64_t number);

/* ---- Classes ---- */

/* The bits are those of `llvm.is.fpclass` and `nofpclass`. */
typedef enum FloatClass {
  FLOAT_CLASS_SIGNALING_NAN = 1 << 0,
  FLOAT_CLASS_QUIET_NAN = 1 << 1,
  FLOAT_CLASS_NEGATIVE_INFINITY = 1 << 2,
  FLOAT_CLASS_NEGATIVE_NORMAL = 1 << 3,
  FLOAT_CLASS_NEGATIVE_SUBNORMAL = 1 << 4,
  FLOAT_CLASS_NEGATIVE_ZERO = 1 << 5,
  FLOAT_CLASS_POSITIVE_ZERO = 1 << 6,
  FLOAT_CLASS_POSITIVE_SUBNORMAL = 1 << 7,
  FLOAT_CLASS_POSITIVE_NORMAL = 1 << 8,
  FLOAT_CLASS_POSITIVE_INFINITY = 1 << 9,

  FLOAT_CLASS_NAN = FLOAT_CLASS_SIGNALING_NAN | FLOAT_CLASS_QUIET_NAN,
  FLOAT_CLASS_INFINITY = FLOAT_CLASS_NEGATIVE_INFINITY | FLOAT_CLASS_POSITIVE_INFINITY,
  FLOAT_CLASS_NORMAL = FLOAT_CLASS_NEGATIVE_NORMAL | FLOAT_CLASS_POSITIVE_NORMAL,
  FLOAT_CLASS_SUBNORMAL = FLOAT_CLASS_NEGATIVE_SUBNORMAL | FLOAT_CLASS_POSITIVE_SUBNORMAL,
  FLOAT_CLASS_ZERO = FLOAT_CLASS_NEGATIVE_ZERO | FLOAT_CLASS_POSITIVE_ZERO,
  FLOAT_CLASS_FINITE = FLOAT_CLASS_NORMAL | FLOAT_CLASS_SUBNORMAL | FLOAT_CLASS_ZERO,
  FLOAT_CLASS_NEGATIVE = 0xF << 2, /* Neither this nor the next includes a NaN. */
  FLOAT_CLASS_POSITIVE = 0xF << 6,
  FLOAT_CLASS_ALL = 0x3FF,
} FloatClass;

/* Exactly one class. A ppc_fp128 has that of its leading double. */
FloatClass float_classify(Float a);
static inline bool float_is_nan(Float a) { return float_classify(a) & FLOAT_CLASS_NAN; }
static inline bool float_is_signaling(Float a) { return float_classify(a) & FLOAT_CLASS_SIGNALING_NAN; }
static inline bool float_is_infinite(Float a) { return float_classify(a) & FLOAT_CLASS_INFINITY; }
static inline bool float_is_finite(Float a) { return float_classify(a) & FLOAT_CLASS_FINITE; }
static inline bool float_is_subnormal(Float a) { return float_classify(a) & FLOAT_CLASS_SUBNORMAL; }
static inline bool float_is_zero(Float a) { return float_classify(a) & FLOAT_CLASS_ZERO; }
/* The sign bit, which NaNs and zeros have too. */
bool float_is_negative(Float a);
/* False for x86_fp80's pseudo-NaNs, pseudo-infinities, unnormals and pseudo-denormals, and for a ppc_fp128
 * whose leading double is not its rounded value. */
bool float_is_canonical(Float a);

/* ---- Signs and order: nothing is rounded or raised ---- */

Float float_negate(Float a);
Float float_absolute(Float a);
Float float_copy_sign(Float magnitude, Float sign);
/* Any other value than a signaling NaN stays as it is. */
Float float_quiet(Float a);

/* An `fcmp` predicate, as LLVM numbers them, is the set of the orders in which it holds. */
typedef enum FloatOrder {
  FLOAT_ORDER_EQUAL = 1,
  FLOAT_ORDER_GREATER = 2,
  FLOAT_ORDER_LESS = 4,
  FLOAT_ORDER_UNORDERED = 8
} FloatOrder;

FloatOrder float_compare(Float a, Float b);

/* When a NaN wins against a number. */
typedef enum NanRule {
  NAN_WINS,              /* `minimum` and `maximum` */
  NAN_WINS_IF_SIGNALING, /* `minnum` and `maxnum` */
  NAN_LOSES              /* `minimumnum` and `maximumnum` */
} NanRule;

/* These order -0 below +0. */
Float float_min(Float a, Float b, NanRule rule);
Float float_max(Float a, Float b, NanRule rule);

/* ---- Conversions and scaling ---- */

Float float_convert(Float a, FloatFormat format, FloatEnvironment *environment);
/* True if the format holds `a` exactly. A NaN keeps its payload and, unlike above, stays signaling. */
bool float_convert_exactly(Float a, FloatFormat format, Float *result);
Float float_from_integer(FloatFormat format, Integer a, Signedness signedness, FloatEnvironment *environment);
/* Rounds toward zero. Out of range it raises `FLOAT_INVALID` and saturates, with 0 for a NaN. */
Integer float_to_integer(Arena *arena, Float a, uint32_t width, Signedness signedness,
                         FloatEnvironment *environment);
/* Like `rint`, raises `FLOAT_INEXACT` if the value changes. */
Float float_round_to_integral(Float a, FloatEnvironment *environment);
/* `ldexp` */
Float float_scale(Float a, int64_t exponent, FloatEnvironment *environment);
/* `frexp`: the fraction. The exponent is 0 for zeros, infinities and NaNs. */
Float float_split_exponent(Float a, int32_t *exponent, FloatEnvironment *environment);
/* The neighbour of a number in one direction. Not for ppc_fp128. */
Float float_next(Float a, bool upward);

/* ---- Arithmetic ---- */

Float float_add(Float a, Float b, FloatEnvironment *environment);
Float float_subtract(Float a, Float b, FloatEnvironment *environment);
Float float_multiply(Float a, Float b, FloatEnvironment *environment);
Float float_divide(Float a, Float b, FloatEnvironment *environment);
Float float_fused_multiply_add(Float a, Float b, Float c, FloatEnvironment *environment);

/* The functions of <math.h> that MPFR rounds correctly, as X(NAME, MPFR's name). */
/* clang-format off */
#define FLOAT_UNARY_FUNCTIONS(X) \
  X(SQRT, sqrt) X(CBRT, cbrt) X(EXP, exp) X(EXP2, exp2) X(EXP10, exp10) X(EXPM1, expm1) \
  X(LOG, log) X(LOG2, log2) X(LOG10, log10) X(LOG1P, log1p) X(SIN, sin) X(COS, cos) \
  X(TAN, tan) X(ASIN, asin) X(ACOS, acos) X(ATAN, atan) X(SINH, sinh) X(COSH, cosh) \
  X(TANH, tanh) X(ASINH, asinh) X(ACOSH, acosh) X(ATANH, atanh) X(ERF, erf) X(ERFC, erfc) \
  X(TGAMMA, gamma)
/* clang-format on */
#define FLOAT_BINARY_FUNCTIONS(X)                                                                            \
  X(FMOD, fmod) X(REMAINDER, remainder) X(POW, pow) X(ATAN2, atan2) X(HYPOT, hypot) X(FDIM, dim)

#define X(NAME, name) FLOAT_##NAME,
typedef enum FloatUnaryFunction { FLOAT_UNARY_FUNCTIONS(X) } FloatUnaryFunction;
typedef enum FloatBinaryFunction { FLOAT_BINARY_FUNCTIONS(X) } FloatBinaryFunction;
#undef X

Float float_unary(FloatUnaryFunction function, Float a, FloatEnvironment *environment);
/* `frem` is `FLOAT_FMOD`. */
Float float_binary(FloatBinaryFunction function, Float a, Float b, FloatEnvironment *environment);
