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

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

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
