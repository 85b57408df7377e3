#include "support/map.h"

enum { FIRST_CAPACITY = 16 };

static void grow(Arena *arena, Map *map) {
  if (map->capacity > INT32_MAX / 2) heap_exhausted(arena->heap);
  Map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
  grown.slots = arena_new(arena, MapSlot, grown.capacity);
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->slots[i].used) *map_slot(&grown, map->slots[i].key) = map->slots[i];
  *map = grown;
}

void map_set(Arena *arena, Map *map, uint64_t key, uint32_t value) {
  if (map->count >= map->capacity - map->capacity / 4) grow(arena, map);
  MapSlot *slot = map_slot(map, key);
  map->count += !slot->used;
  *slot = (MapSlot){key, value, true};
}
