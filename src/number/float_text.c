/* Reading and printing float literals. Short decimals are converted in machine words, and others by MPFR
 * and GMP. */
#include "number/float_text.h"

#include "number/unpacked.h"

#include <gmp.h>
#include <inttypes.h>
#include <stdio.h>

/* ---- Decimals ---- */

/* The value `digits * 10^exponent`. */
typedef struct Decimal {
  uint64_t digits;
  int64_t exponent;
  bool negative;
} Decimal;

enum { LARGEST_WORD_POWER_OF_FIVE = 27 };

static uint64_t power(uint64_t base, int64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent /= 2, base *= base)
    if (exponent % 2) result *= base;
  return result;
}

/* Has enough bits to be packed into `format`. */
static Unpacked unpack_decimal(Decimal decimal, FloatFormat format) {
  int64_t magnitude = decimal.exponent < 0 ? -decimal.exponent : decimal.exponent;
  if (!decimal.digits) return unpacked_number(decimal.negative, 0, 0);
  if (magnitude > LARGEST_WORD_POWER_OF_FIVE || format > FLOAT_DOUBLE) {
    char text[48];
    (void)snprintf(text, sizeof text, "%c%" PRIu64 "e%" PRId64, decimal.negative ? '-' : '+', decimal.digits,
                   decimal.exponent);
    return unpacked_from_text(text);
  }
  uint64_t fives = power(5, magnitude);
  if (decimal.exponent >= 0)
    return unpacked_number(decimal.negative, (Uint128)decimal.digits * fives, magnitude);
  unsigned shift = uint128_leading_zeros(decimal.digits);
  Uint128 dividend = (Uint128)decimal.digits << shift, quotient = dividend / fives;
  Unpacked value = unpacked_number(decimal.negative, quotient, decimal.exponent - shift);
  value.sticky = quotient * fives != dividend;
  return value;
}

/* LLVM rounds the literal of a ppc_fp128 to 106 bits before it splits it in two. */
static Float pack_literal(FloatFormat format, Unpacked value) {
  if (format == FLOAT_PPC_FP128 && value.kind == UNPACKED_NUMBER) {
    int64_t unit = value.exponent + 1 - float_formats[format].precision;
    value = unpacked_number(value.negative, unpacked_round(value, unit, ROUND_NEAREST_EVEN).magnitude, unit);
  }
  return float_pack(format, value, nullptr);
}

/* ---- Measuring a literal ---- */

static char peek(String text, size_t position) {
  return position < text.length ? text.bytes[position] : '\0';
}
static bool is_sign(char character) { return character == '+' || character == '-'; }

static bool has_at(String text, size_t position, String word) {
  return position <= text.length && string_starts_with(string_skip(text, position), word);
}

static size_t skip_digits(String text, size_t position, unsigned base) {
  while (hex_digit_value(peek(text, position)) < base) position++;
  return position;
}

/* The end of the digits at `position`, or 0 if there are none. */
static size_t require_digits(String text, size_t position, unsigned base) {
  size_t end = skip_digits(text, position, base);
  return end > position ? end : 0;
}

/* The end of the exponent that `letter` starts at `position`, or 0 if there is none. */
static size_t require_exponent(String text, size_t position, char letter) {
  if ((peek(text, position) | 0x20) != letter) return 0;
  return require_digits(text, position + 1 + is_sign(peek(text, position + 1)), 10);
}

/* The format whose bit patterns have this letter; without one they are doubles. */
static FloatFormat format_of_letter(char letter) {
  for (int format = 0; letter && format < FLOAT_FORMAT_COUNT; format++)
    if (float_formats[format].hex_letter == letter) return (FloatFormat)format;
  return FLOAT_DOUBLE;
}

static size_t special_length(String text) {
  if (has_at(text, 1, STRING("inf"))) return 4;
  if (has_at(text, 1, STRING("qnan"))) return 5;
  size_t start = 1 + (peek(text, 1) == 's');
  if (!has_at(text, start, STRING("nan(0x"))) return 0;
  size_t end = require_digits(text, start + 6, 16);
  return end && peek(text, end) == ')' ? end + 1 : 0;
}

size_t float_literal_length(String text) {
  if (has_at(text, 0, STRING("f0x"))) return require_digits(text, 3, 16);
  size_t start = is_sign(peek(text, 0));
  if (has_at(text, start, STRING("0x"))) {
    size_t point = require_digits(text, start + 2, 16);
    if (point && peek(text, point) == '.')
      return require_exponent(text, skip_digits(text, point + 1, 16), 'p');
    return start ? 0 : require_digits(text, 2 + (format_of_letter(peek(text, 2)) != FLOAT_DOUBLE), 16);
  }
  size_t point = require_digits(text, start, 10);
  if (!point) return start ? special_length(text) : 0;
  if (peek(text, point) != '.') return 0;
  size_t end = skip_digits(text, point + 1, 10), exponent_end = require_exponent(text, end, 'e');
  return exponent_end ? exponent_end : end;
}

/* ---- Reading ---- */

static ParsedFloat parse_error(const char *message) { return (ParsedFloat){.error = message}; }

/* Keeps the low bits. */
static Uint128 hex_value(String digits) {
  Uint128 bits = 0;
  for (size_t i = 0; i < digits.length; i++) bits = bits << 4 | hex_digit_value(digits.bytes[i]);
  return bits;
}

/* The 0xK, 0xL and 0xM forms are two words, one after the other; either may be cut short. */
static ParsedFloat parse_two_words(FloatFormat format, String digits) {
  if (digits.length > float_formats[format].width / 4)
    return parse_error("hexadecimal constant too large for type");
  bool is_x86 = format == FLOAT_X86_FP80;
  size_t split = is_x86 ? MIN(digits.length, 4) : (digits.length >= 16 ? 16 : 0);
  Float value = {.format = format};
  value.words[is_x86] = (uint64_t)hex_value((String){digits.bytes, split});
  value.words[!is_x86] = (uint64_t)hex_value(string_skip(digits, split));
  return (ParsedFloat){.value = value};
}

/* What follows `0x`. */
static ParsedFloat parse_lettered_bits(FloatFormat format, String text) {
  FloatFormat written = format_of_letter(peek(text, 0));
  String digits = string_skip(text, written != FLOAT_DOUBLE);
  if (written != format && (written != FLOAT_DOUBLE || format > FLOAT_DOUBLE))
    return parse_error("floating point constant does not have the expected type");
  if (written > FLOAT_DOUBLE) return parse_two_words(format, digits);
  while (peek(digits, 0) == '0') digits = string_skip(digits, 1);
  if (digits.length > float_formats[written].width / 4)
    return parse_error("hexadecimal constant too large for type");
  ParsedFloat parsed = {};
  if (!float_convert_exactly(float_from_uint128(written, hex_value(digits)), format, &parsed.value))
    return parse_error("floating point constant invalid for type");
  return parsed;
}

/* What follows `f0x`. */
static ParsedFloat parse_own_bits(FloatFormat format, String digits) {
  if (digits.length != float_formats[format].width / 4)
    return parse_error("float hex literal has incorrect number of bits");
  return (ParsedFloat){float_from_uint128(format, hex_value(digits)), FLOAT_SPELLING_LLVM_23, nullptr};
}

/* How far a NaN's payload lies from the bottom of an unpacked significand. */
static uint32_t payload_position(FloatFormat format) {
  return 129 - float_formats[format == FLOAT_PPC_FP128 ? FLOAT_DOUBLE : format].precision;
}

static ParsedFloat parse_special(FloatFormat format, String literal) {
  char initial = literal.bytes[1];
  Unpacked value = {.kind = initial == 'i' ? UNPACKED_INFINITY : UNPACKED_NAN,
                    .negative = literal.bytes[0] == '-'};
  string_split(&literal, 'x');
  Uint128 payload = hex_value(string_split(&literal, ')')) << payload_position(format) & ~UINT128_TOP_BIT;
  if (initial != 's') value.significand = UINT128_TOP_BIT | payload;
  else value.significand = payload ? payload : UINT128_TOP_BIT >> 1;
  return (ParsedFloat){float_pack(format, value, nullptr), FLOAT_SPELLING_LLVM_23, nullptr};
}

/* False if the literal is hexadecimal, or its digits or exponent are too long. */
static bool parse_short_decimal(String literal, Decimal *decimal) {
  *decimal = (Decimal){.negative = literal.bytes[0] == '-'};
  size_t position = is_sign(literal.bytes[0]);
  for (bool after_point = false; position < literal.length && (literal.bytes[position] | 0x20) != 'e';
       position++) {
    char character = literal.bytes[position];
    if (character == 'x' || decimal->digits >= UINT64_MAX / 10) return false;
    if (character != '.') decimal->digits = decimal->digits * 10 + hex_digit_value(character);
    decimal->exponent -= after_point;
    after_point |= character == '.';
  }
  if (position == literal.length) return true;
  String exponent = string_skip(literal, position + 1 + (peek(literal, position + 1) == '+'));
  Integer value;
  if (exponent.length > 9 || !integer_parse(nullptr, exponent, 10, 64, &value)) return false;
  decimal->exponent += integer_to_signed(value);
  return true;
}

static Unpacked unpack_literal(Arena *scratch, FloatFormat format, String literal) {
  Decimal decimal;
  if (parse_short_decimal(literal, &decimal)) return unpack_decimal(decimal, format);
  ArenaMark mark = arena_mark(scratch);
  Unpacked value = unpacked_from_text(arena_format(scratch, "%.*s", STRING_ARGUMENTS(literal)).bytes);
  arena_release(scratch, mark);
  return value;
}

static ParsedFloat parse_number(Arena *scratch, FloatFormat format, String literal) {
  Unpacked value = unpack_literal(scratch, format, literal);
  ParsedFloat parsed = {};
  if (format <= FLOAT_DOUBLE && !memchr(literal.bytes, 'x', literal.length) &&
      float_convert_exactly(float_pack(FLOAT_DOUBLE, value, nullptr), format, &parsed.value))
    return parsed;
  parsed = (ParsedFloat){pack_literal(format, value), FLOAT_SPELLING_LLVM_23, nullptr};
  if (float_is_infinite(parsed.value)) return parse_error("floating-point constant overflowed type");
  if (float_is_zero(parsed.value) && value.kind != UNPACKED_ZERO)
    return parse_error("floating-point constant underflowed type");
  return parsed;
}

ParsedFloat float_parse(Arena *scratch, FloatFormat format, String literal) {
  assert(literal.length && float_literal_length(literal) == literal.length);
  if (literal.bytes[0] == 'f') return parse_own_bits(format, string_skip(literal, 3));
  if (memchr(literal.bytes, '.', literal.length)) return parse_number(scratch, format, literal);
  if (is_sign(literal.bytes[0])) return parse_special(format, literal);
  return parse_lettered_bits(format, string_skip(literal, 2));
}

/* ---- Printing ---- */

/* LLVM writes a number out as an integer times a power of ten, cuts the integer down to about the bits that
 * six digits need, and only then rounds to six digits. Cutting sometimes leaves nothing to round by, which
 * is why 1.0e23 is printed in hexadecimal. Users' tests match the text, so the same is done here. */
enum { SHOWN_DIGITS = 6, SHOWN_LIMIT = 1000000, KEPT_BITS = 20 };

static int64_t digits_to_cut(size_t bit_count) {
  return bit_count > KEPT_BITS ? (int64_t)(bit_count - KEPT_BITS) * 59 / 196 : 0;
}

/* `odd * 2^scale`, cut down. */
static Decimal cut_decimal(Uint128 odd, int64_t scale) {
  enum { MOST_LIMBS = 608 }; /* For 2^113 * 5^16494, the longest fp128. */
  mp_limb_t limbs[MOST_LIMBS];
  limbs[0] = (uint64_t)odd;
  limbs[1] = (uint64_t)(odd >> 64);
  mp_size_t count = limbs[1] ? 2 : 1;
  for (int64_t left = scale < 0 ? -scale : scale; left > 0; left -= LARGEST_WORD_POWER_OF_FIVE) {
    limbs[count] =
        mpn_mul_1(limbs, limbs, count, power(scale < 0 ? 5 : 2, MIN(left, LARGEST_WORD_POWER_OF_FIVE)));
    count += limbs[count] != 0;
  }
  int64_t cut = digits_to_cut(64 * (size_t)(count - 1) + floor_log2(limbs[count - 1]) + 1);
  /* Dividing by 2^cut first leaves fewer limbs to divide by 5^cut. */
  mp_limb_t *kept = limbs + cut / 64;
  count -= cut / 64;
  if (cut % 64) mpn_rshift(kept, kept, count, (unsigned)(cut % 64));
  for (int64_t left = cut; left > 0; left -= LARGEST_WORD_POWER_OF_FIVE) {
    count -= !kept[count - 1];
    mpn_divrem_1(kept, 0, kept, count, power(5, MIN(left, LARGEST_WORD_POWER_OF_FIVE)));
  }
  return (Decimal){.digits = kept[0], .exponent = MIN(scale, 0) + cut};
}

/* Exactly six digits, unless the value is zero. */
static Decimal shown_decimal(Unpacked value) {
  if (value.kind == UNPACKED_ZERO) return (Decimal){0, 1 - SHOWN_DIGITS, value.negative};
  unsigned zeros = uint128_trailing_zeros(value.significand);
  Decimal decimal = cut_decimal(value.significand >> zeros, value.exponent - 127 + zeros);
  decimal.negative = value.negative;
  for (; decimal.digits >= SHOWN_LIMIT; decimal.exponent++)
    decimal.digits = (decimal.digits + (decimal.digits / 10 < SHOWN_LIMIT ? 5 : 0)) / 10;
  for (; decimal.digits < SHOWN_LIMIT / 10; decimal.exponent--) decimal.digits *= 10;
  return decimal;
}

/* A quick way to see that most computed doubles are far from any decimal of six digits: scaled by a power of
 * ten to at least six digits, such a decimal is an integer. Half a unit of a double is below 2^-29 there. */
static bool is_far_from_short_decimals(Unpacked value) {
  if (value.kind != UNPACKED_NUMBER || value.exponent > 16 || value.exponent < -64) return false;
  int64_t tens = (17 - value.exponent) * 77 / 256 + 1; /* The product lies between 10^5 and 2^22. */
  Uint128 scaled = (value.significand >> 64) * power(5, tens);
  uint32_t fraction = (uint32_t)(scaled >> (63 - value.exponent - tens - 24)) << 8;
  return fraction && fraction != UINT32_MAX << 8;
}

/* Prints `a` if it is finite and six digits read back as the same value. */
static bool print_decimal(Buffer *buffer, Float a) {
  if (!float_is_finite(a)) return false;
  Unpacked value = float_unpack(a);
  if (a.format == FLOAT_DOUBLE && is_far_from_short_decimals(value)) return false;
  Decimal decimal = shown_decimal(value);
  if (!float_identical(a, pack_literal(a.format, unpack_decimal(decimal, a.format)))) return false;
  int64_t exponent = decimal.exponent + SHOWN_DIGITS - 1;
  char text[] = "-0.000000e+0";
  for (int i = SHOWN_DIGITS; i--; decimal.digits /= 10)
    text[i ? i + 2 : 1] = (char)('0' + decimal.digits % 10);
  if (exponent < 0) text[sizeof text - 3] = '-';
  uint64_t magnitude = (uint64_t)(exponent < 0 ? -exponent : exponent);
  buffer_add(buffer, string_skip((String){text, sizeof text - 1 - (magnitude >= 10)}, !decimal.negative));
  buffer_add_unsigned(buffer, magnitude);
  return true;
}

static void print_as_llvm_22(Buffer *buffer, Float a) {
  const FloatFormatInfo *format = &float_formats[a.format];
  if (!format->hex_letter) {
    float_convert_exactly(a, FLOAT_DOUBLE, &a);
    if (print_decimal(buffer, a)) return;
  }
  buffer_add(buffer, STRING("0x"));
  if (format->hex_letter) buffer_add_char(buffer, format->hex_letter);
  if (format->width == 128) { /* The low word comes first. */
    uint64_t low = a.words[0];
    a.words[0] = a.words[1];
    a.words[1] = low;
  }
  integer_print_hex(buffer, float_bits(&a), format->hex_letter ? format->width / 4 : 1);
}

static bool print_special(Buffer *buffer, Float a) {
  if (float_is_finite(a)) return false;
  Unpacked value = float_unpack(a);
  buffer_add_char(buffer, value.negative ? '-' : '+');
  Float payload =
      float_from_uint128(FLOAT_FP128, (value.significand & ~UINT128_TOP_BIT) >> payload_position(a.format));
  if (float_is_zero(payload)) {
    buffer_add_text(buffer, value.kind == UNPACKED_INFINITY ? "inf" : "qnan");
    return true;
  }
  buffer_add_text(buffer, float_is_signaling(a) ? "snan(0x" : "nan(0x");
  integer_print_hex(buffer, float_bits(&payload), 1);
  buffer_add_char(buffer, ')');
  return true;
}

static void print_as_llvm_23(Buffer *buffer, Float a) {
  bool has_trailing_double = a.format == FLOAT_PPC_FP128 && a.words[1];
  if (float_is_canonical(a) &&
      ((!has_trailing_double && print_special(buffer, a)) || print_decimal(buffer, a)))
    return;
  buffer_add(buffer, STRING("f0x"));
  integer_print_hex(buffer, float_bits(&a), float_formats[a.format].width / 4);
}

void float_print(Buffer *buffer, Float a, FloatSpelling spelling) {
  if (spelling == FLOAT_SPELLING_LLVM_22) print_as_llvm_22(buffer, a);
  else print_as_llvm_23(buffer, a);
}
