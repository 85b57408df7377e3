/* Bump allocation with stack-like release.
 *
 * Releasing to a mark frees everything allocated since, including the new storage of an older array or map
 * that grew in between. Released chunks are kept for reuse. */
#pragma once

#include "support/base.h"
#include "support/heap.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

/* Start one as `(Arena){.heap = heap}`. */
typedef struct Arena {
  Heap *heap;
  char *next;
  size_t room;
  ArenaChunk *chunks, *spare_chunks;
} Arena;

typedef struct ArenaMark {
  ArenaChunk *chunk;
  char *next;
  size_t room;
} ArenaMark;

enum { ARENA_ALIGNMENT = 8 };

void *arena_allocate_in_new_chunk(Arena *arena, size_t size);

/* Uninitialized memory, never null. */
static inline void *arena_allocate(Arena *arena, size_t size) {
  if (size >= arena->room) return arena_allocate_in_new_chunk(arena, size);
  size = round_up(size, ARENA_ALIGNMENT);
  arena->next += size;
  arena->room -= size;
  return arena->next - size;
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size) {
  return memset(arena_allocate(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *source, size_t size) {
  void *copy = arena_allocate(arena, size);
  return size ? memcpy(copy, source, size) : copy;
}

/* `count` zeroed objects of a type. */
#define arena_new(arena, T, count) ((T *)arena_allocate_zeroed(arena, sizeof(T) * (size_t)(count)))

/* A NUL-terminated formatted string. */
[[gnu::format(printf, 2, 3)]] String arena_format(Arena *arena, const char *format, ...);
[[gnu::format(printf, 2, 0)]] String arena_format_list(Arena *arena, const char *format, va_list arguments);

static inline ArenaMark arena_mark(const Arena *arena) {
  return (ArenaMark){arena->chunks, arena->next, arena->room};
}

void arena_release(Arena *arena, ArenaMark mark);
/* Gives all of the arena's memory back to its heap, and leaves it empty. */
void arena_destroy(Arena *arena);
