#include "support/hash.h"

enum { FIRST_CAPACITY = 16 };

/* Two independent chains, whose last words may overlap the ones before. */
uint64_t hash_long_bytes(uint64_t hash, const void *bytes, size_t length) {
  uint64_t other = length;
  for (size_t offset = 0; offset + 16 < length; offset += 16) {
    hash = hash_mix(hash, bytes_word(bytes, offset));
    other = hash_mix(other, bytes_word(bytes, offset + 8));
  }
  return hash_mix(hash_mix(hash, bytes_word(bytes, length - 16)),
                  hash_mix(other, bytes_word(bytes, length - 8)) >> 1);
}

static void place(HashSet *set, HashSlot slot) {
  uint32_t mask = set->capacity - 1, position = slot.hash & mask;
  while (set->slots[position].index) position = (position + 1) & mask;
  set->slots[position] = slot;
}

static bool has_room_for(const HashSet *set, uint32_t count) {
  return count <= set->capacity - set->capacity / 4;
}

static uint32_t capacity_for(Heap *heap, uint32_t count) {
  if (count > INT32_MAX / 2) heap_exhausted(heap);
  HashSet grown = {.capacity = FIRST_CAPACITY};
  while (!has_room_for(&grown, count)) grown.capacity *= 2;
  return grown.capacity;
}

static void move_to(HashSet *set, HashSlot *slots, uint32_t capacity) {
  HashSet grown = {memset(slots, 0, capacity * sizeof *slots), set->count, capacity};
  for (uint32_t i = 0; i < set->capacity; i++)
    if (set->slots[i].index) place(&grown, set->slots[i]);
  *set = grown;
}

void hash_set_reserve(Arena *arena, HashSet *set, uint32_t count) {
  if (has_room_for(set, count)) return;
  uint32_t capacity = capacity_for(arena->heap, count);
  move_to(set, arena_allocate(arena, capacity * sizeof(HashSlot)), capacity);
}

void hash_set_reserve_in_heap(Heap *heap, HashSet *set, uint32_t count) {
  if (has_room_for(set, count)) return;
  uint32_t capacity = capacity_for(heap, count);
  HashSlot *old = set->slots;
  move_to(set, heap_resize(heap, nullptr, capacity * sizeof(HashSlot)), capacity);
  heap_free(heap, old);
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
  set->slots[hole] = (HashSlot){};
  set->count--;
}
