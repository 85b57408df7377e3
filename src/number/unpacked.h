/* Floats taken apart, for the files of this folder.
 *
 * Every operation unpacks its operands, works out the leading bits of the exact result and whether any bit
 * follows them, and leaves the one rounding to `float_pack`. Subnormals, overflow, the rounding modes and
 * the exceptions are thus handled in one place for all formats. */
#pragma once

#include "number/float.h"

typedef unsigned __int128 Uint128;

typedef enum UnpackedKind { UNPACKED_ZERO, UNPACKED_NUMBER, UNPACKED_INFINITY, UNPACKED_NAN } UnpackedKind;

typedef struct Unpacked {
  /* A number's leading one, or a NaN's quiet bit, is the top bit. */
  Uint128 significand;
  int64_t exponent; /* Of the leading one. */
  UnpackedKind kind;
  bool negative;
  /* The exact magnitude is a little more, by less than a quarter of a unit in the last place of the format
   * that it is packed into. */
  bool sticky;
} Unpacked;

constexpr Uint128 UINT128_TOP_BIT = (Uint128)1 << 127;

static inline Uint128 uint128_from_words(const uint64_t words[2]) {
  return (Uint128)words[1] << 64 | words[0];
}

static inline unsigned uint128_leading_zeros(Uint128 bits) {
  return bits >> 64 ? 63 - floor_log2((uint64_t)(bits >> 64)) : 127 - floor_log2((uint64_t)bits);
}

static inline unsigned uint128_trailing_zeros(Uint128 bits) {
  return 127 - uint128_leading_zeros(bits & -bits);
}

static inline Float float_from_uint128(FloatFormat format, Uint128 bits) {
  return (Float){{(uint64_t)bits, (uint64_t)(bits >> 64)}, format};
}

/* The value `magnitude * 2^scale`. */
static inline Unpacked unpacked_number(bool negative, Uint128 magnitude, int64_t scale) {
  if (!magnitude) return (Unpacked){.kind = UNPACKED_ZERO, .negative = negative};
  unsigned shift = uint128_leading_zeros(magnitude);
  return (Unpacked){magnitude << shift, scale + 127 - shift, UNPACKED_NUMBER, negative, false};
}

static inline void float_raise(FloatEnvironment *environment, unsigned exceptions) {
  if (environment) environment->raised |= exceptions;
}

static inline Rounding float_rounding(const FloatEnvironment *environment) {
  return environment ? environment->rounding : ROUND_NEAREST_EVEN;
}

typedef struct Rounded {
  Uint128 magnitude;
  bool inexact;
} Rounded;

/* Rounds a number to a count of units of 2^`unit`, which must drop at least one bit. */
Rounded unpacked_round(Unpacked value, int64_t unit, Rounding rounding);

/* Exact, except that a ppc_fp128 may be sticky. */
Unpacked float_unpack(Float a);
/* For an operand of a computation: raises what the operand calls for, and makes a NaN quiet. */
Unpacked float_unpack_operand(Float a, FloatEnvironment *environment);
Float float_pack(FloatFormat format, Unpacked value, FloatEnvironment *environment);

/* The value of a decimal or hexadecimal literal as C writes them. The text ends in NUL. */
Unpacked unpacked_from_text(const char *text);

/* Within 2^-80 of the result, relatively, for operands of at most 53 bits. Zero if there is no quick way. */
Unpacked estimate_unary(FloatUnaryFunction function, Unpacked a);
Unpacked estimate_power(Unpacked base, Unpacked exponent);
