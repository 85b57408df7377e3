/* Tests of 16 characters at a time, for whole lines, and for mangled names, which are often very long. */
#pragma once

#include "support/base.h"

#include <endian.h>

typedef unsigned char Chunk __attribute__((vector_size(16)));
typedef uint64_t ChunkHalves __attribute__((vector_size(16)));

static inline Chunk chunk_at(const char *bytes) {
  Chunk chunk;
  memcpy(&chunk, bytes, sizeof chunk);
  return chunk;
}

/* All ones for each character that is one of the `count` from `first` on. */
static inline Chunk chunk_within(Chunk chunk, unsigned char first, unsigned char count) {
  return (Chunk)((Chunk)(chunk - first) < count);
}

/* The first character of a half is its lowest byte. */
static inline uint64_t chunk_half(Chunk chunk, unsigned half) { return le64toh(((ChunkHalves)chunk)[half]); }

static inline Chunk chunk_of_halves(uint64_t first, uint64_t second) {
  return (Chunk)(ChunkHalves){htole64(first), htole64(second)};
}

static inline bool chunk_is_all_ones(Chunk chunk) {
  return (chunk_half(chunk, 0) & chunk_half(chunk, 1)) == UINT64_MAX;
}

/* The position of the first character that is all ones, or the chunk's size. */
static inline unsigned chunk_first_marked(Chunk marks) {
  uint64_t first = chunk_half(marks, 0), second = chunk_half(marks, 1);
  if (!(first | second)) return sizeof marks;
  return trailing_zeros(first ? first : second) / 8 + (first ? 0 : 8);
}

/* With zeros after the position. */
static inline Chunk chunk_up_to(Chunk chunk, unsigned position) {
  static const unsigned char masks[2 * sizeof chunk + 1] = {[0 ... sizeof chunk] = UINT8_MAX};
  return chunk & chunk_at((const char *)masks + sizeof chunk - position);
}

static inline bool chunks_equal(const Chunk *chunks, const char *bytes, size_t count) {
  Chunk difference = {};
  for (size_t i = 0; i < count; i++) difference |= chunks[i] ^ chunk_at(bytes + i * sizeof(Chunk));
  return !(chunk_half(difference, 0) | chunk_half(difference, 1));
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
