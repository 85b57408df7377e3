#include "support/buffer.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 256, DRAINED_CAPACITY = 128 * 1024, MAX_DIGITS = 20 };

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

void buffer_add_unsigned(Buffer *buffer, uint64_t number) {
  char *digits = buffer_reserve(buffer, MAX_DIGITS);
  size_t count = 1;
  for (uint64_t rest = number; rest >= 10; rest /= 10) count++;
  buffer->length += count;
  for (; count; number /= 10) digits[--count] = (char)('0' + number % 10);
}

void buffer_add_signed(Buffer *buffer, int64_t number) {
  if (number < 0) buffer_add_char(buffer, '-');
  buffer_add_unsigned(buffer, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void buffer_add_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = buffer_reserve(buffer, length + 1);
  va_start(arguments, format);
  vsnprintf(room, length + 1, format, arguments);
  va_end(arguments);
  buffer->length += length;
}

void buffer_free(Buffer *buffer) {
  heap_free(buffer->heap, buffer->bytes);
  buffer->bytes = NULL;
  buffer->length = buffer->capacity = 0;
}
