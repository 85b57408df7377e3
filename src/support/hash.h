/* Hashing, and an open-addressed set of nonzero indices whose keys live elsewhere.
 *
 * The set stores only hashes and indices; the caller compares the rows:
 *
 *   HashProbe probe = hash_probe(&set, hash);
 *   for (uint32_t index; (index = hash_probe_next(&set, &probe));)
 *     if (row_matches(index)) return index;
 *   hash_set_add(arena, &set, hash, new_index);
 */
#pragma once

#include "support/arena.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ (hash >> 32);
}

static inline uint64_t bytes_word(const void *bytes, size_t offset) {
  uint64_t word;
  memcpy(&word, (const char *)bytes + offset, sizeof word);
  return word;
}

/* Up to 8 bytes as a word that tells them from any others of their length. */
static inline uint64_t short_bytes_as_word(const void *bytes, size_t length) {
  const unsigned char *start = bytes;
  uint32_t first, last;
  if (length < sizeof first)
    return length ? start[0] | (uint32_t)start[length / 2] << 8 | (uint32_t)start[length - 1] << 16 : 0;
  memcpy(&first, start, sizeof first);
  memcpy(&last, start + length - sizeof last, sizeof last);
  return (uint64_t)last << 32 | first;
}

uint64_t hash_long_bytes(uint64_t hash, const void *bytes, size_t length);

/* Most keys are short, and for them these two are much quicker than a call. */

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
  if (length <= 8) return hash_mix(hash + length, short_bytes_as_word(bytes, length));
  if (length <= 16)
    return hash_mix(hash_mix(hash + length, bytes_word(bytes, 0)), bytes_word(bytes, length - 8));
  return hash_long_bytes(hash, bytes, length);
}

static inline bool bytes_equal(const void *a, const void *b, size_t length) {
  if (length <= 8) return short_bytes_as_word(a, length) == short_bytes_as_word(b, length);
  if (length <= 16)
    return bytes_word(a, 0) == bytes_word(b, 0) && bytes_word(a, length - 8) == bytes_word(b, length - 8);
  return !memcmp(a, b, length);
}

typedef struct HashSlot {
  uint32_t hash, index;
} HashSlot;

/* Zero-initialized, a set is empty. */
typedef struct HashSet {
  HashSlot *slots;
  uint32_t count, capacity; /* The capacity is zero or a power of two. */
} HashSet;

typedef struct HashProbe {
  uint32_t hash, position;
} HashProbe;

static inline HashProbe hash_probe(const HashSet *set, uint64_t hash) {
  return (HashProbe){(uint32_t)hash, (uint32_t)hash & (set->capacity - 1)};
}

static inline void hash_set_prefetch(const HashSet *set, uint64_t hash) {
  if (set->count) prefetch(&set->slots[hash_probe(set, hash).position]);
}

/* The next index that was added under the probe's hash, or 0. */
static inline uint32_t hash_probe_next(const HashSet *set, HashProbe *probe) {
  if (!set->count) return 0;
  for (;;) {
    HashSlot slot = set->slots[probe->position];
    probe->position = (probe->position + 1) & (set->capacity - 1);
    if (!slot.index || slot.hash == probe->hash) return slot.index;
  }
}

/* Makes room for `count` indices in all. */
void hash_set_reserve(Arena *arena, HashSet *set, uint32_t count);
/* Likewise for a large set that should give its old storage back. It must never grow in an arena. */
void hash_set_reserve_in_heap(Heap *heap, HashSet *set, uint32_t count);
void hash_set_add(Arena *arena, HashSet *set, uint64_t hash, uint32_t index);
/* Removes an index if it was added under this hash. */
void hash_set_remove(HashSet *set, uint64_t hash, uint32_t index);
