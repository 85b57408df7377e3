/* Tests of 16 characters at a time, for mangled names, which are often hundreds of characters long. */
#pragma once

#include "support/base.h"

typedef unsigned char Chunk __attribute__((vector_size(16)));

static inline Chunk chunk_at(const char *bytes) {
  Chunk chunk;
  memcpy(&chunk, bytes, sizeof chunk);
  return chunk;
}

/* All ones for each character that is one of the `count` from `first` on. */
static inline Chunk chunk_within(Chunk chunk, unsigned char first, unsigned char count) {
  return (Chunk)((Chunk)(chunk - first) < count);
}

static inline bool chunk_is_all_ones(Chunk chunk) {
  uint64_t halves[2];
  memcpy(halves, &chunk, sizeof halves);
  return (halves[0] & halves[1]) == UINT64_MAX;
}

/* The length of the whole chunks at the start that hold only letters, digits, `_`, `-` and `.`. */
static inline size_t bare_chunks_length(String text) {
  size_t length = 0;
  for (; length + sizeof(Chunk) <= text.length; length += sizeof(Chunk)) {
    Chunk chunk = chunk_at(text.bytes + length);
    if (!chunk_is_all_ones(chunk_within(chunk | ' ', 'a', 26) | chunk_within(chunk, '0', 10) |
                           chunk_within(chunk, '_', 1) | chunk_within(chunk, '-', 2)))
      break;
  }
  return length;
}

/* Likewise for the characters that need no escape in a string. */
static inline size_t printable_chunks_length(String text) {
  size_t length = 0;
  for (; length + sizeof(Chunk) <= text.length; length += sizeof(Chunk)) {
    Chunk chunk = chunk_at(text.bytes + length);
    if (!chunk_is_all_ones(chunk_within(chunk, ' ', '~' - ' ' + 1) & ~chunk_within(chunk, '"', 1) &
                           ~chunk_within(chunk, '\\', 1)))
      break;
  }
  return length;
}
