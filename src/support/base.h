/* The standard headers and small helpers that every file uses. */
#pragma once

#include <assert.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define SWAP(a, b)                                                                                           \
  do {                                                                                                       \
    typeof(a) swapped_ = (a);                                                                                \
    (a) = (b);                                                                                               \
    (b) = swapped_;                                                                                          \
  } while (0)

/* Checked in debug builds; a trap in release builds, so that a broken invariant never becomes wrong code. */
#define UNREACHABLE() (assert(false), __builtin_trap())

/* How many items ahead a loop should fetch. */
enum { PREFETCH_LEAD = 8 };

/* Without the empty statement, GCC deletes the calls of a function that does nothing else. */
static inline void prefetch(const void *address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

static inline bool is_power_of_two(uint64_t number) { return number && !(number & (number - 1)); }

static inline unsigned floor_log2(uint64_t number) {
  assert(number);
  return 63 - (unsigned)__builtin_clzg(number);
}

/* Of zero, all 64. */
static inline unsigned trailing_zeros(uint64_t bits) { return (unsigned)__builtin_ctzg(bits, 64); }
static inline unsigned count_ones(uint64_t bits) { return (unsigned)__builtin_popcountg(bits); }

static inline uint64_t round_up(uint64_t number, uint64_t power_of_two) {
  return (number + power_of_two - 1) & ~(power_of_two - 1);
}

/* A word with its low `width` bits set. */
static inline uint64_t low_bits(unsigned width) {
  return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline int64_t sign_extend(uint64_t bits, unsigned width) {
  assert(width >= 1 && width <= 64);
  return (int64_t)(bits << (64 - width)) >> (64 - width);
}

/* Bytes that someone else owns. They need not end in NUL and may contain it. */
typedef struct String {
  const char *bytes;
  size_t length;
} String;

#define STRING(literal) ((String){"" literal, sizeof(literal) - 1})
/* The arguments for a "%.*s" conversion. */
#define STRING_ARGUMENTS(string) (int)(string).length, (string).bytes

static inline String string_from(const char *text) { return (String){text, strlen(text)}; }

static inline bool string_starts_with(String string, String prefix) {
  return string.length >= prefix.length &&
         (!prefix.length || !memcmp(string.bytes, prefix.bytes, prefix.length));
}

static inline bool string_equal(String a, String b) {
  return a.length == b.length && string_starts_with(a, b);
}
static inline bool string_is(String string, const char *text) {
  return string_equal(string, string_from(text));
}

static inline String string_skip(String string, size_t count) {
  assert(count <= string.length);
  return (String){string.bytes + count, string.length - count};
}

/* Orders by bytes, with a prefix before the longer string. */
static inline int string_compare(String a, String b) {
  size_t common = MIN(a.length, b.length);
  int order = common ? memcmp(a.bytes, b.bytes, common) : 0;
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

/* Returns what precedes the first `separator` in `*rest`, and leaves what follows it there. */
static inline String string_split(String *rest, char separator) {
  const char *found = rest->length ? memchr(rest->bytes, separator, rest->length) : nullptr;
  String head = {rest->bytes, found ? (size_t)(found - rest->bytes) : rest->length};
  if (rest->length) *rest = string_skip(*rest, head.length + (found != nullptr));
  return head;
}
