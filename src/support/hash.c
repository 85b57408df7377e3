#include "support/hash.h"

enum { FIRST_CAPACITY = 16 };

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
  const unsigned char *next = bytes;
  hash = hash_mix(hash, length);
  for (; length >= sizeof(uint64_t); next += sizeof(uint64_t), length -= sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, next, sizeof word);
    hash = hash_mix(hash, word);
  }
  uint64_t tail = 0;
  while (length) tail = tail << 8 | next[--length];
  return hash_mix(hash_mix(hash, tail), 0);
}

static void place(HashSet *set, HashSlot slot) {
  uint32_t mask = set->capacity - 1, position = slot.hash & mask;
  while (set->slots[position].index) position = (position + 1) & mask;
  set->slots[position] = slot;
}

void hash_set_reserve(Arena *arena, HashSet *set, uint32_t count) {
  if (count <= set->capacity - set->capacity / 4) return;
  if (count > INT32_MAX / 2) heap_exhausted(arena->heap);
  HashSet grown = {.count = set->count, .capacity = MAX(set->capacity, (uint32_t)FIRST_CAPACITY)};
  while (count > grown.capacity - grown.capacity / 4) grown.capacity *= 2;
  grown.slots = arena_new(arena, HashSlot, grown.capacity);
  for (uint32_t i = 0; i < set->capacity; i++)
    if (set->slots[i].index) place(&grown, set->slots[i]);
  *set = grown;
}

void hash_set_add(Arena *arena, HashSet *set, uint64_t hash, uint32_t index) {
  assert(index);
  hash_set_reserve(arena, set, set->count + 1);
  place(set, (HashSlot){(uint32_t)hash, index});
  set->count++;
}

void hash_set_remove(HashSet *set, uint64_t hash, uint32_t index) {
  if (!set->count) return;
  uint32_t mask = set->capacity - 1, hole = (uint32_t)hash & mask;
  for (; set->slots[hole].index != index; hole = (hole + 1) & mask)
    if (!set->slots[hole].index) return;
  /* Pull back each later entry whose probe sequence passes through the hole. */
  for (uint32_t later = (hole + 1) & mask; set->slots[later].index; later = (later + 1) & mask) {
    if (((later - set->slots[later].hash) & mask) < ((later - hole) & mask)) continue;
    set->slots[hole] = set->slots[later];
    hole = later;
  }
  set->slots[hole] = (HashSlot){0};
  set->count--;
}
