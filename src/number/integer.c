/* Integer arithmetic: one machine word up to 64 bits, and GMP's functions on limbs beyond. */
#include "number/integer.h"

#include <gmp.h>

static_assert(_Generic((mp_limb_t)0, uint64_t: true, default: false) && !GMP_NAIL_BITS,
              "words serve as limbs");

static mp_size_t limb_count(Integer a) { return words_for_width(a.width); }
static uint64_t *new_words(Arena *arena, uint32_t width) {
  return arena_new(arena, uint64_t, words_for_width(width));
}
static uint32_t unused_bits(uint32_t width) { return -width % 64; }

/* Makes a wide integer of fresh words, whose unused bits may hold anything. */
static Integer finish(uint64_t *words, uint32_t width) {
  words[words_for_width(width) - 1] &= UINT64_MAX >> unused_bits(width);
  return integer_from_words(width, words);
}

static bool reads_negative(Integer a, Signedness signedness) {
  return signedness == AS_SIGNED && integer_is_negative(a);
}

/* Word `index` of `a` extended without end. */
static uint64_t extended_word(Integer a, uint64_t index, Signedness signedness) {
  uint64_t fill = reads_negative(a, signedness) ? UINT64_MAX : 0, count = words_for_width(a.width);
  if (index >= count) return fill;
  uint64_t word = integer_words(&a)[index];
  return index + 1 < count ? word : word | (fill & ~(UINT64_MAX >> unused_bits(a.width)));
}

/* The 64 bits from bit `start` of `a`, which is extended above and has zeros below. */
static uint64_t window(Integer a, int64_t start, Signedness signedness) {
  if (start < 0) return start <= -64 ? 0 : extended_word(a, 0, signedness) << -start;
  uint64_t index = (uint64_t)start / 64, shift = (uint64_t)start % 64,
           low = extended_word(a, index, signedness);
  return shift ? low >> shift | extended_word(a, index + 1, signedness) << (64 - shift) : low;
}

/* The `width` bits from bit `start`, likewise. Every shift, extension and truncation is one of these. */
static Integer slice(Arena *arena, Integer a, int64_t start, uint32_t width, Signedness signedness) {
  if (width <= 64) return integer_narrow(width, window(a, start, signedness));
  uint64_t *words = new_words(arena, width);
  for (uint32_t i = 0; i < words_for_width(width); i++)
    words[i] = window(a, start + (int64_t)i * 64, signedness);
  return finish(words, width);
}

/* ---- Making and reading ---- */

Integer integer_from_unsigned(Arena *arena, uint32_t width, uint64_t number) {
  return integer_resize(arena, integer_narrow(64, number), width, AS_UNSIGNED);
}

Integer integer_from_signed(Arena *arena, uint32_t width, int64_t number) {
  return integer_resize(arena, integer_narrow(64, (uint64_t)number), width, AS_SIGNED);
}

Integer integer_mask(Arena *arena, uint32_t width, uint32_t start, uint32_t end) {
  assert(start <= end && end <= width);
  if (width <= 64) return integer_narrow(width, low_bits(end) & ~low_bits(start));
  if (start == end) return integer_zero(arena, width);
  return slice(arena, integer_all_ones(arena, end - start), -(int64_t)start, width, AS_UNSIGNED);
}

Integer integer_smallest(Arena *arena, uint32_t width, Signedness signedness) {
  return integer_mask(arena, width, width - (signedness == AS_SIGNED), width);
}

Integer integer_largest(Arena *arena, uint32_t width, Signedness signedness) {
  return integer_mask(arena, width, 0, width - (signedness == AS_SIGNED));
}

Integer integer_copy(Arena *arena, Integer a) { return slice(arena, a, 0, a.width, AS_UNSIGNED); }

uint64_t integer_clamp(Integer a, uint64_t limit) {
  if (!integer_is_narrow(a) && !integer_fits(a, 64, AS_UNSIGNED)) return limit;
  return MIN(integer_low_word(a), limit);
}

/* ---- Counting and comparing ---- */

/* How many bits at the top equal those of `fill`, a word of zeros or of ones. */
static uint32_t leading_run(Integer a, uint64_t fill) {
  const uint64_t *words = integer_words(&a);
  uint64_t used = UINT64_MAX >> unused_bits(a.width);
  for (uint32_t i = words_for_width(a.width); i--; used = UINT64_MAX) {
    uint64_t differing = (words[i] ^ fill) & used;
    if (differing) return a.width - 1 - (i * 64 + floor_log2(differing));
  }
  return a.width;
}

static uint32_t trailing_run(Integer a, uint64_t fill) {
  const uint64_t *words = integer_words(&a);
  for (uint32_t i = 0; i < words_for_width(a.width); i++)
    if (words[i] != fill) return i * 64 + trailing_zeros(words[i] ^ fill);
  return a.width;
}

uint32_t integer_leading_zeros(Integer a) { return leading_run(a, 0); }
uint32_t integer_leading_ones(Integer a) { return leading_run(a, UINT64_MAX); }
uint32_t integer_trailing_zeros(Integer a) { return trailing_run(a, 0); }
uint32_t integer_trailing_ones(Integer a) { return trailing_run(a, UINT64_MAX); }

uint32_t integer_population(Integer a) {
  if (integer_is_narrow(a)) return count_ones(a.word);
  return (uint32_t)mpn_popcount(a.words, limb_count(a));
}

uint32_t integer_needed_width(Integer a, Signedness signedness) {
  return a.width - leading_run(a, reads_negative(a, signedness) ? UINT64_MAX : 0) + (signedness == AS_SIGNED);
}

int integer_compare(Integer a, Integer b, Signedness signedness) {
  assert(a.width == b.width);
  int order = reads_negative(b, signedness) - reads_negative(a, signedness);
  if (order) return order;
  if (integer_is_narrow(a)) return (a.word > b.word) - (a.word < b.word);
  order = mpn_cmp(a.words, b.words, limb_count(a));
  return (order > 0) - (order < 0);
}

/* ---- Moving bits ---- */

Integer integer_resize(Arena *arena, Integer a, uint32_t width, Signedness signedness) {
  if (width > 64) return width == a.width ? a : slice(arena, a, 0, width, signedness);
  return integer_narrow(width,
                        signedness == AS_SIGNED ? (uint64_t)integer_to_signed(a) : integer_low_word(a));
}

Integer integer_extract(Arena *arena, Integer a, uint32_t start, uint32_t width) {
  return slice(arena, a, start, width, AS_UNSIGNED);
}

Integer integer_concatenate(Arena *arena, Integer high, Integer low) {
  uint32_t width = high.width + low.width;
  return integer_or(arena, slice(arena, high, -(int64_t)low.width, width, AS_UNSIGNED),
                    integer_resize(arena, low, width, AS_UNSIGNED));
}

Integer integer_shift_left(Arena *arena, Integer a, uint32_t count) {
  if (integer_is_narrow(a)) return integer_narrow(a.width, count < 64 ? a.word << count : 0);
  return slice(arena, a, -(int64_t)count, a.width, AS_UNSIGNED);
}

Integer integer_shift_right(Arena *arena, Integer a, uint32_t count, Signedness signedness) {
  if (!integer_is_narrow(a)) return slice(arena, a, count, a.width, signedness);
  if (signedness == AS_SIGNED)
    return integer_narrow(a.width, (uint64_t)(integer_to_signed(a) >> MIN(count, 63)));
  return integer_narrow(a.width, count < 64 ? a.word >> count : 0);
}

Integer integer_reverse(Arena *arena, Integer a, uint32_t group_width) {
  assert(64 % group_width == 0 && a.width % group_width == 0);
  uint64_t word = 0, *words = integer_is_narrow(a) ? &word : new_words(arena, a.width);
  for (uint32_t from = 0; from < a.width; from += group_width) {
    uint32_t to = a.width - group_width - from;
    words[to / 64] |= (integer_words(&a)[from / 64] >> (from % 64) & low_bits(group_width)) << (to % 64);
  }
  return integer_from_words(a.width, words);
}

/* ---- Arithmetic ---- */

#define DEFINE_WORDWISE(name, operator, on_limbs)                                                            \
  Integer name(Arena *arena, Integer a, Integer b) {                                                         \
    assert(a.width == b.width);                                                                              \
    if (integer_is_narrow(a)) return integer_narrow(a.width, a.word operator b.word);                        \
    uint64_t *words = new_words(arena, a.width);                                                             \
    on_limbs(words, a.words, b.words, limb_count(a));                                                        \
    return finish(words, a.width);                                                                           \
  }

DEFINE_WORDWISE(integer_add, +, mpn_add_n)
DEFINE_WORDWISE(integer_subtract, -, mpn_sub_n)
DEFINE_WORDWISE(integer_and, &, mpn_and_n)
DEFINE_WORDWISE(integer_or, |, mpn_ior_n)
DEFINE_WORDWISE(integer_xor, ^, mpn_xor_n)

Integer integer_not(Arena *arena, Integer a) {
  return integer_xor(arena, a, integer_all_ones(arena, a.width));
}
Integer integer_negate(Arena *arena, Integer a) {
  return integer_subtract(arena, integer_zero(arena, a.width), a);
}

static Integer negate_if(Arena *arena, Integer a, bool condition) {
  return condition ? integer_negate(arena, a) : a;
}

Integer integer_absolute(Arena *arena, Integer a) { return negate_if(arena, a, integer_is_negative(a)); }

Integer integer_multiply(Arena *arena, Integer a, Integer b) {
  assert(a.width == b.width);
  if (integer_is_narrow(a)) return integer_narrow(a.width, a.word * b.word);
  uint64_t *words = arena_new(arena, uint64_t, 2 * limb_count(a));
  mpn_mul_n(words, a.words, b.words, limb_count(a));
  return finish(words, a.width);
}

typedef struct Division {
  Integer quotient, remainder;
} Division;

/* Divides the absolute values. */
static Division divide_magnitudes(Arena *arena, Integer a, Integer b, Signedness signedness) {
  assert(a.width == b.width && !integer_is_zero(b));
  uint32_t width = a.width;
  a = negate_if(arena, a, reads_negative(a, signedness));
  b = negate_if(arena, b, reads_negative(b, signedness));
  if (width <= 64)
    return (Division){integer_narrow(width, a.word / b.word), integer_narrow(width, a.word % b.word)};
  uint64_t *quotient = new_words(arena, width), *remainder = new_words(arena, width);
  mpn_tdiv_qr(quotient, remainder, 0, a.words, limb_count(a), b.words,
              words_for_width(integer_needed_width(b, AS_UNSIGNED)));
  return (Division){finish(quotient, width), finish(remainder, width)};
}

Integer integer_divide(Arena *arena, Integer a, Integer b, Signedness signedness) {
  return negate_if(arena, divide_magnitudes(arena, a, b, signedness).quotient,
                   reads_negative(a, signedness) != reads_negative(b, signedness));
}

Integer integer_remainder(Arena *arena, Integer a, Integer b, Signedness signedness) {
  return negate_if(arena, divide_magnitudes(arena, a, b, signedness).remainder,
                   reads_negative(a, signedness));
}

/* ---- Overflow and saturation ---- */

bool integer_add_overflows(Arena *arena, Integer a, Integer b, Signedness signedness) {
  return (integer_compare(integer_add(arena, a, b), a, signedness) < 0) != reads_negative(b, signedness);
}

bool integer_subtract_overflows(Arena *arena, Integer a, Integer b, Signedness signedness) {
  return (integer_compare(integer_subtract(arena, a, b), a, signedness) > 0) != reads_negative(b, signedness);
}

bool integer_multiply_overflows(Arena *arena, Integer a, Integer b, Signedness signedness) {
  uint32_t width = a.width;
  if (width > 64) {
    Integer product = integer_multiply(arena, integer_resize(arena, a, 2 * width, signedness),
                                       integer_resize(arena, b, 2 * width, signedness));
    return !integer_fits(product, width, signedness);
  }
  if (signedness == AS_SIGNED) {
    int64_t product = 0;
    return ckd_mul(&product, integer_to_signed(a), integer_to_signed(b)) ||
           product != sign_extend((uint64_t)product, width);
  }
  uint64_t product = 0;
  return ckd_mul(&product, a.word, b.word) || product > low_bits(width);
}

bool integer_shift_left_overflows(Integer a, uint32_t count, Signedness signedness) {
  return !integer_is_zero(a) && count > a.width - integer_needed_width(a, signedness);
}

static Integer extreme(Arena *arena, uint32_t width, Signedness signedness, bool is_smallest) {
  return is_smallest ? integer_smallest(arena, width, signedness) : integer_largest(arena, width, signedness);
}

Integer integer_add_saturating(Arena *arena, Integer a, Integer b, Signedness signedness) {
  if (!integer_add_overflows(arena, a, b, signedness)) return integer_add(arena, a, b);
  return extreme(arena, a.width, signedness, reads_negative(b, signedness));
}

Integer integer_subtract_saturating(Arena *arena, Integer a, Integer b, Signedness signedness) {
  if (!integer_subtract_overflows(arena, a, b, signedness)) return integer_subtract(arena, a, b);
  return extreme(arena, a.width, signedness, !reads_negative(b, signedness));
}

Integer integer_shift_left_saturating(Arena *arena, Integer a, uint32_t count, Signedness signedness) {
  if (!integer_shift_left_overflows(a, count, signedness)) return integer_shift_left(arena, a, count);
  return extreme(arena, a.width, signedness, reads_negative(a, signedness));
}

Integer integer_resize_saturating(Arena *arena, Integer a, uint32_t width, Signedness signedness) {
  if (integer_fits(a, width, signedness)) return integer_resize(arena, a, width, signedness);
  return extreme(arena, width, signedness, reads_negative(a, signedness));
}

/* ---- Text ---- */

/* A table, because digits and letters alternate too randomly for a branch. Digits have 16 added. */
const uint8_t hex_digit_table[256] = {['0'] = 16, 17, 18, 19, 20, 21,         22, 23, 24, 25, ['A'] = 26,
                                      27,         28, 29, 30, 31, ['a'] = 26, 27, 28, 29, 30, 31};

/* The digits are valid. */
static Integer parse_wide(Arena *arena, String digits, unsigned base, uint32_t width) {
  /* Both bases are even, so only the last `width` digits reach the low `width` bits. */
  if (digits.length > width) digits = string_skip(digits, digits.length - width);
  unsigned char *values = arena_allocate(arena, digits.length);
  for (size_t i = 0; i < digits.length; i++) values[i] = (unsigned char)hex_digit_value(digits.bytes[i]);
  size_t capacity = MAX(digits.length / 16 + 2, words_for_width(width));
  uint64_t *words = arena_new(arena, uint64_t, capacity);
  size_t used = (size_t)mpn_set_str(words, values, digits.length, (int)base);
  memset(words + used, 0, (capacity - used) * sizeof *words);
  return finish(words, width);
}

bool integer_parse(Arena *arena, String text, unsigned base, uint32_t width, Integer *result) {
  assert(base == 10 || base == 16);
  bool negative = text.length && text.bytes[0] == '-';
  if (text.length == negative) return false;
  String digits = string_skip(text, negative);
  uint64_t word = 0;
  for (size_t i = 0; i < digits.length; i++) {
    unsigned digit = hex_digit_value(digits.bytes[i]);
    if (digit >= base) return false;
    word = word * base + digit;
  }
  if (width <= 64) *result = integer_narrow(width, negative ? -word : word);
  else *result = negate_if(arena, parse_wide(arena, digits, base, width), negative);
  return true;
}

void integer_print(Buffer *buffer, Integer a, Signedness signedness) {
  if (integer_is_narrow(a) || integer_fits(a, 64, signedness)) {
    if (signedness == AS_SIGNED) buffer_add_signed(buffer, integer_to_signed(a));
    else buffer_add_unsigned(buffer, integer_low_word(a));
    return;
  }
  Arena arena = {.heap = buffer->heap};
  bool negative = reads_negative(a, signedness);
  mpz_t storage;
  mpz_srcptr number =
      mpz_roinit_n(storage, negate_if(&arena, a, negative).words, negative ? -limb_count(a) : limb_count(a));
  buffer->length += strlen(mpz_get_str(buffer_reserve(buffer, mpz_sizeinbase(number, 10) + 2), 10, number));
  arena_destroy(&arena);
}

void integer_print_hex(Buffer *buffer, Integer a, uint32_t digit_count) {
  uint32_t count = MAX((integer_needed_width(a, AS_UNSIGNED) + 3) / 4, MAX(digit_count, 1));
  char *digits = buffer_reserve(buffer, count);
  uint64_t word = 0;
  for (uint32_t i = 0; i < count; i++, word >>= 4) {
    if (i % 16 == 0) word = extended_word(a, i / 16, AS_UNSIGNED);
    digits[count - 1 - i] = "0123456789ABCDEF"[word & 15];
  }
  buffer->length += count;
}
