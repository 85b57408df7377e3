#include "support/array.h"

enum { FIRST_CAPACITY = 8 };

static uint32_t grown_capacity(Heap *heap, uint32_t capacity, size_t needed) {
  if (needed > INT32_MAX) heap_exhausted(heap);
  size_t doubled = capacity ? 2 * (size_t)capacity : FIRST_CAPACITY;
  return (uint32_t)MAX(doubled, needed);
}

void *array_grow(Arena *arena, const void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  uint32_t new_capacity = grown_capacity(arena->heap, *capacity, needed);
  void *moved = arena_allocate(arena, new_capacity * item_size);
  if (*capacity) memcpy(moved, items, *capacity * item_size);
  *capacity = new_capacity;
  return moved;
}

void *table_grow(Heap *heap, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  uint32_t new_capacity = grown_capacity(heap, *capacity, needed);
#ifdef NANOPT_CHECK_MEMORY
  /* Small tables move at every insertion, so that a pointer kept across one is caught at once. */
  enum { EAGER_MOVE_LIMIT = 512 };
  if (needed < EAGER_MOVE_LIMIT) new_capacity = (uint32_t)needed;
#endif
  items = heap_resize(heap, items, new_capacity * item_size);
  *capacity = new_capacity;
  return items;
}
