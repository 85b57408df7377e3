/* A hash map from 64-bit keys to 32-bit indices, for keys too sparse for an array.
 *
 * An absent key reads as 0. There is no iteration, so output cannot come to depend on hash order. */
#pragma once

#include "support/hash.h"

typedef struct MapSlot {
  uint64_t key;
  uint32_t value;
  bool used;
} MapSlot;

/* Zero-initialized, a map is empty. */
typedef struct Map {
  MapSlot *slots;
  uint32_t count, capacity; /* The capacity is zero or a power of two. */
} Map;

static inline uint64_t map_key_pair(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

/* The slot that holds the key, or the free one where it belongs. */
static inline MapSlot *map_slot(const Map *map, uint64_t key) {
  uint32_t mask = map->capacity - 1, position = (uint32_t)hash_mix(0, key) & mask;
  while (map->slots[position].used && map->slots[position].key != key) position = (position + 1) & mask;
  return &map->slots[position];
}

static inline uint32_t map_get(const Map *map, uint64_t key) {
  return map->count ? map_slot(map, key)->value : 0;
}

void map_set(Arena *arena, Map *map, uint64_t key, uint32_t value);
