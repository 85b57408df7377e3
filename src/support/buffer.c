#include "support/buffer.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 256, DRAINED_CAPACITY = 128 * 1024 };

void buffer_flush(Buffer *buffer) {
  if (!buffer->sink || !buffer->length) return;
  buffer->sink(buffer->sink_state, buffer_contents(buffer));
  buffer->length = 0;
}

void buffer_make_room(Buffer *buffer, size_t size) {
  if (buffer->capacity >= DRAINED_CAPACITY) buffer_flush(buffer);
  if (size < buffer->capacity - buffer->length) return;
  if (size > PTRDIFF_MAX / 2) heap_exhausted(buffer->heap);
  size_t capacity = MAX(2 * buffer->capacity, buffer->length + size + FIRST_CAPACITY);
  buffer->bytes = heap_resize(buffer->heap, buffer->bytes, capacity);
  buffer->capacity = capacity;
}

/* The eight decimal digits of a number below 10^8, one in each byte, the leading one lowest. The number is
 * split in halves three times, with all parts divided at once by multiplication. */
static uint64_t spread_digits(uint32_t number) {
  uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
  uint64_t high = fours * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
  uint64_t twos = high | (fours - 100 * high) << 16;
  high = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);
  return high | (twos - 10 * high) << 8;
}

/* The last `count` of eight digits. */
static inline void add_digits(Buffer *buffer, uint64_t digits, unsigned count) {
  uint64_t text = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * (8 - count));
  memcpy(buffer_reserve(buffer, sizeof text), &text, sizeof text);
  buffer->length += count;
}

void buffer_add_unsigned(Buffer *buffer, uint64_t number) {
  enum { EIGHT_DIGITS = 100000000 };
  if (number < 10) {
    buffer_add_char(buffer, (char)('0' + number));
  } else if (number < EIGHT_DIGITS) {
    uint64_t digits = spread_digits((uint32_t)number);
    add_digits(buffer, digits, 8 - trailing_zeros(digits) / 8);
  } else {
    buffer_add_unsigned(buffer, number / EIGHT_DIGITS);
    add_digits(buffer, spread_digits((uint32_t)(number % EIGHT_DIGITS)), 8);
  }
}

void buffer_add_signed(Buffer *buffer, int64_t number) {
  if (number < 0) buffer_add_char(buffer, '-');
  buffer_add_unsigned(buffer, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void buffer_add_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(nullptr, 0, format, arguments);
  va_end(arguments);
  char *room = buffer_reserve(buffer, length + 1);
  va_start(arguments, format);
  vsnprintf(room, length + 1, format, arguments);
  va_end(arguments);
  buffer->length += length;
}

void buffer_free(Buffer *buffer) {
  heap_free(buffer->heap, buffer->bytes);
  buffer->bytes = nullptr;
  buffer->length = buffer->capacity = 0;
}
