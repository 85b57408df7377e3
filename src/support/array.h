/* Growable arrays of any element type. Zero-initialized, an array is empty.
 *
 * The `array_` macros keep the items in an arena, and the `table_` macros keep them in a heap, for large or
 * long-lived arrays that should give their old storage back. One array sticks to one family. Growth moves
 * the items, and the macros evaluate the array argument more than once. */
#pragma once

#include "support/arena.h"

#define Array(T)                                                                                             \
  struct {                                                                                                   \
    T *items; /* NOLINT(bugprone-macro-parentheses): a type */                                               \
    uint32_t count, capacity;                                                                                \
  }

typedef Array(uint32_t) IndexArray;

void *array_grow(Arena *arena, const void *items, uint32_t *capacity, size_t needed, size_t item_size);
void *table_grow(Heap *heap, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define ARRAY_RESERVE_WITH(grow, owner, array, extra)                                                        \
  ((size_t)(array)->count + (extra) > (array)->capacity                                                      \
       ? (void)((array)->items =                                                                             \
                    (typeof((array)->items))grow(owner, (void *)(array)->items, &(array)->capacity,          \
                                                 (size_t)(array)->count + (extra), sizeof *(array)->items))  \
       : (void)0)

/* The item is computed before the array grows, so it may read from or add to the array. */
#define ARRAY_PUSH_WITH(grow, owner, array, ...)                                                             \
  do {                                                                                                       \
    typeof(*(array)->items) pushed_ = (__VA_ARGS__);                                                         \
    ARRAY_RESERVE_WITH(grow, owner, array, 1);                                                               \
    (array)->items[(array)->count++] = pushed_;                                                              \
  } while (0)

/* Lengthens the array to at least `length` with zeroed items: the way to keep a side table over a growing
 * set of indices. */
#define ARRAY_EXTEND_WITH(grow, owner, array, length)                                                        \
  do {                                                                                                       \
    size_t length_ = (length);                                                                               \
    if (length_ > (array)->count) {                                                                          \
      ARRAY_RESERVE_WITH(grow, owner, array, length_ - (array)->count);                                      \
      memset((void *)((array)->items + (array)->count), 0,                                                   \
             (length_ - (array)->count) * sizeof *(array)->items);                                           \
      (array)->count = (uint32_t)length_;                                                                    \
    }                                                                                                        \
  } while (0)

#define array_reserve(arena, array, extra) ARRAY_RESERVE_WITH(array_grow, arena, array, extra)
#define array_push(arena, array, ...) ARRAY_PUSH_WITH(array_grow, arena, array, __VA_ARGS__)
#define array_extend(arena, array, length) ARRAY_EXTEND_WITH(array_grow, arena, array, length)
#define array_pop(array) (assert((array)->count), (array)->items[--(array)->count])
#define array_last(array) ((array)->items[(array)->count - 1])

#define table_reserve(heap, array, extra) ARRAY_RESERVE_WITH(table_grow, heap, array, extra)
#define table_push(heap, array, ...) ARRAY_PUSH_WITH(table_grow, heap, array, __VA_ARGS__)
#define table_extend(heap, array, length) ARRAY_EXTEND_WITH(table_grow, heap, array, length)
#define table_free(heap, array)                                                                              \
  (heap_free(heap, (void *)(array)->items), (void)memset(array, 0, sizeof *(array)))

/* Gives back the room beyond the last item. */
#define table_trim(heap, array)                                                                              \
  ((array)->count < (array)->capacity                                                                        \
       ? (void)((array)->items = (typeof((array)->items))heap_resize(                                        \
                    heap, (void *)(array)->items, (array)->count * sizeof *(array)->items),                  \
                (array)->capacity = (array)->count)                                                          \
       : (void)0)

/* Moves the items to an empty table with no spare room. The source keeps its storage. */
#define table_drain(heap, array, source)                                                                     \
  ((source)->count ? (void)((array)->items = memcpy(                                                         \
                                heap_resize(heap, nullptr, (source)->count * sizeof *(source)->items),       \
                                (source)->items, (source)->count * sizeof *(source)->items),                 \
                            (array)->count = (array)->capacity = (source)->count, (source)->count = 0)       \
                   : (void)0)
