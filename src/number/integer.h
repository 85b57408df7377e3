/* Two's complement integers of any width, as small immutable values.
 *
 * Up to 64 bits an integer holds its own word, and operations never touch their arena, which may then be
 * null. A wider one points at little-endian words that live in the arena of the operation that made it, or
 * wherever `integer_from_words` found them. Bits above the width are always zero.
 *
 * An integer has no sign of its own: operations say how they read it. Two operands have the same width. */
#pragma once

#include "support/arena.h"
#include "support/buffer.h"

enum { INTEGER_MAX_WIDTH = 1 << 23 };

typedef struct Integer {
  union {
    uint64_t word;         /* If the width is at most 64. */
    const uint64_t *words; /* Otherwise. */
  };
  uint32_t width;
} Integer;

typedef enum Signedness { AS_UNSIGNED, AS_SIGNED } Signedness;

/* ---- Making and reading ---- */

static inline uint32_t words_for_width(uint32_t width) { return (width + 63) / 64; }
static inline bool integer_is_narrow(Integer a) { return a.width <= 64; }

/* Keeps the low bits of `word`. */
static inline Integer integer_narrow(uint32_t width, uint64_t word) {
  assert(width >= 1 && width <= 64);
  return (Integer){.word = word & low_bits(width), .width = width};
}

/* A wide result borrows the words. */
static inline Integer integer_from_words(uint32_t width, const uint64_t *words) {
  return width <= 64 ? (Integer){.word = words[0], .width = width}
                     : (Integer){.words = words, .width = width};
}

/* Valid as long as `*a` is. */
static inline const uint64_t *integer_words(const Integer *a) { return a->width <= 64 ? &a->word : a->words; }
static inline uint64_t integer_low_word(Integer a) { return integer_words(&a)[0]; }

static inline bool integer_bit(Integer a, uint32_t position) {
  assert(position < a.width);
  return integer_words(&a)[position / 64] >> (position % 64) & 1;
}

/* These two keep the low bits of a number that does not fit. */
Integer integer_from_unsigned(Arena *arena, uint32_t width, uint64_t number);
Integer integer_from_signed(Arena *arena, uint32_t width, int64_t number);
static inline Integer integer_from_bool(bool truth) { return integer_narrow(1, truth); }
static inline Integer integer_zero(Arena *arena, uint32_t width) {
  return integer_from_signed(arena, width, 0);
}
static inline Integer integer_all_ones(Arena *arena, uint32_t width) {
  return integer_from_signed(arena, width, -1);
}
/* Ones in the bits from `start` up to but not including `end`. */
Integer integer_mask(Arena *arena, uint32_t width, uint32_t start, uint32_t end);
Integer integer_smallest(Arena *arena, uint32_t width, Signedness signedness);
Integer integer_largest(Arena *arena, uint32_t width, Signedness signedness);
/* The same value, with its words in `arena`. */
Integer integer_copy(Arena *arena, Integer a);

/* The unsigned value, or `limit` if that is less. */
uint64_t integer_clamp(Integer a, uint64_t limit);
/* The signed value, which must fit in 64 bits. */
static inline int64_t integer_to_signed(Integer a) {
  return sign_extend(integer_low_word(a), MIN(a.width, 64));
}

/* ---- Counting and testing ---- */

uint32_t integer_leading_zeros(Integer a);
uint32_t integer_leading_ones(Integer a);
uint32_t integer_trailing_zeros(Integer a);
uint32_t integer_trailing_ones(Integer a);
uint32_t integer_population(Integer a);
/* The least width that holds the value; 0 for an unsigned zero. */
uint32_t integer_needed_width(Integer a, Signedness signedness);

static inline bool integer_fits(Integer a, uint32_t width, Signedness signedness) {
  return integer_needed_width(a, signedness) <= width;
}

static inline bool integer_is_negative(Integer a) { return integer_bit(a, a.width - 1); }
static inline bool integer_is_zero(Integer a) {
  return integer_is_narrow(a) ? !a.word : !integer_population(a);
}
static inline bool integer_is_one(Integer a) { return integer_clamp(a, 2) == 1; }
static inline bool integer_is_all_ones(Integer a) { return integer_trailing_ones(a) == a.width; }
static inline bool integer_is_power_of_two(Integer a) { return integer_population(a) == 1; }
static inline bool integer_is_sign_mask(Integer a) { return integer_trailing_zeros(a) == a.width - 1; }

/* -1, 0 or 1. */
int integer_compare(Integer a, Integer b, Signedness signedness);
static inline bool integer_equal(Integer a, Integer b) { return !integer_compare(a, b, AS_UNSIGNED); }

static inline Integer integer_min(Integer a, Integer b, Signedness signedness) {
  return integer_compare(a, b, signedness) <= 0 ? a : b;
}

static inline Integer integer_max(Integer a, Integer b, Signedness signedness) {
  return integer_compare(a, b, signedness) >= 0 ? a : b;
}

/* ---- Changing width ---- */

/* Extends as `signedness` says, or truncates. */
Integer integer_resize(Arena *arena, Integer a, uint32_t width, Signedness signedness);
/* The `width` bits that begin at bit `start`. */
Integer integer_extract(Arena *arena, Integer a, uint32_t start, uint32_t width);
Integer integer_concatenate(Arena *arena, Integer high, Integer low);

/* ---- Arithmetic, which wraps ---- */

Integer integer_add(Arena *arena, Integer a, Integer b);
Integer integer_subtract(Arena *arena, Integer a, Integer b);
Integer integer_multiply(Arena *arena, Integer a, Integer b);
Integer integer_negate(Arena *arena, Integer a);
Integer integer_absolute(Arena *arena, Integer a);
/* Division rounds toward zero, and `b` is not zero. */
Integer integer_divide(Arena *arena, Integer a, Integer b, Signedness signedness);
Integer integer_remainder(Arena *arena, Integer a, Integer b, Signedness signedness);

Integer integer_and(Arena *arena, Integer a, Integer b);
Integer integer_or(Arena *arena, Integer a, Integer b);
Integer integer_xor(Arena *arena, Integer a, Integer b);
Integer integer_not(Arena *arena, Integer a);

/* A count of the width or more shifts every bit out. */
Integer integer_shift_left(Arena *arena, Integer a, uint32_t count);
Integer integer_shift_right(Arena *arena, Integer a, uint32_t count, Signedness signedness);
/* Reverses the order of the groups of `group_width` bits: 1 for bits, 8 for bytes. */
Integer integer_reverse(Arena *arena, Integer a, uint32_t group_width);

/* ---- Overflow and saturation ---- */

bool integer_add_overflows(Arena *arena, Integer a, Integer b, Signedness signedness);
bool integer_subtract_overflows(Arena *arena, Integer a, Integer b, Signedness signedness);
bool integer_multiply_overflows(Arena *arena, Integer a, Integer b, Signedness signedness);
bool integer_shift_left_overflows(Integer a, uint32_t count, Signedness signedness);

static inline bool integer_divide_overflows(Integer a, Integer b, Signedness signedness) {
  return signedness == AS_SIGNED && integer_is_sign_mask(a) && integer_is_all_ones(b);
}

Integer integer_add_saturating(Arena *arena, Integer a, Integer b, Signedness signedness);
Integer integer_subtract_saturating(Arena *arena, Integer a, Integer b, Signedness signedness);
Integer integer_shift_left_saturating(Arena *arena, Integer a, uint32_t count, Signedness signedness);
/* The nearest value that `width` bits hold. */
Integer integer_resize_saturating(Arena *arena, Integer a, uint32_t width, Signedness signedness);

/* ---- Text ---- */

/* Reads an optional `-` and one or more digits of base 10 or 16, keeping the low `width` bits as LLVM does.
 * False if the text is anything else. */
bool integer_parse(Arena *arena, String text, unsigned base, uint32_t width, Integer *result);
void integer_print(Buffer *buffer, Integer a, Signedness signedness);
/* Upper-case digits without a prefix, padded with zeros to at least `digit_count`. */
void integer_print_hex(Buffer *buffer, Integer a, uint32_t digit_count);

extern const uint8_t hex_digit_table[256];

/* 0 to 15 for a digit of either case, and 16 for any other character. */
static inline unsigned hex_digit_value(char character) {
  return hex_digit_table[(unsigned char)character] ^ 16U;
}
