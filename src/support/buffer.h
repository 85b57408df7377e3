/* A growable run of output bytes, optionally drained into a sink so that large output needs little memory. */
#pragma once

#include "support/base.h"
#include "support/heap.h"

/* Start one as `(Buffer){.heap = heap}`. */
typedef struct Buffer {
  Heap *heap;
  char *bytes;
  size_t length, capacity;
  /* If set, receives the bytes whenever the buffer fills up, and at `buffer_flush`. */
  void (*sink)(void *sink_state, String bytes);
  void *sink_state;
} Buffer;

void buffer_make_room(Buffer *buffer, size_t size);

/* Room for `size` more bytes; the caller writes there and adds what it used to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t size) {
  if (size >= buffer->capacity - buffer->length) buffer_make_room(buffer, size);
  return buffer->bytes + buffer->length;
}

static inline void buffer_add(Buffer *buffer, String string) {
  if (!string.length) return;
  memcpy(buffer_reserve(buffer, string.length), string.bytes, string.length);
  buffer->length += string.length;
}

static inline void buffer_add_text(Buffer *buffer, const char *text) {
  buffer_add(buffer, string_from(text));
}

static inline void buffer_add_char(Buffer *buffer, char character) {
  *buffer_reserve(buffer, 1) = character;
  buffer->length++;
}

void buffer_add_unsigned(Buffer *buffer, uint64_t number);
void buffer_add_signed(Buffer *buffer, int64_t number);
[[gnu::format(printf, 2, 3)]] void buffer_add_format(Buffer *buffer, const char *format, ...);

/* What has not been drained yet. */
static inline String buffer_contents(const Buffer *buffer) { return (String){buffer->bytes, buffer->length}; }

void buffer_flush(Buffer *buffer);
void buffer_free(Buffer *buffer);
