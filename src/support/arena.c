#include "support/arena.h"

#include <stdio.h>

struct ArenaChunk {
  ArenaChunk *next;
  size_t size;
};

/* Sanitized builds give each allocation its own chunk, so that overruns and use after release are caught. */
#ifdef NANOPT_CHECK_MEMORY
enum { CHUNK_SIZE = 0 };
#else
enum { CHUNK_SIZE = 64 * 1024 };
#endif

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
  if (size > PTRDIFF_MAX) heap_exhausted(arena->heap);
  size = round_up(size, ARENA_ALIGNMENT);
  ArenaChunk *chunk = arena->spare_chunks;
  if (chunk && size <= chunk->size) {
    arena->spare_chunks = chunk->next;
  } else {
    size_t chunk_size = MAX(size, (size_t)CHUNK_SIZE);
    chunk = heap_resize(arena->heap, nullptr, sizeof *chunk + chunk_size);
    chunk->size = chunk_size;
  }
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  /* A large request leaves the current chunk open for the small ones that follow. */
  if (chunk->size - size > arena->room) {
    arena->next = (char *)(chunk + 1) + size;
    arena->room = chunk->size - size;
  }
  return chunk + 1;
}

String arena_format_list(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)vsnprintf(nullptr, 0, format, again);
  va_end(again);
  char *bytes = arena_allocate(arena, length + 1);
  vsnprintf(bytes, length + 1, format, arguments);
  return (String){bytes, length};
}

String arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  String text = arena_format_list(arena, format, arguments);
  va_end(arguments);
  return text;
}

void arena_release(Arena *arena, ArenaMark mark) {
  while (arena->chunks != mark.chunk) {
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = chunk->next;
    if (chunk->size == CHUNK_SIZE) {
      chunk->next = arena->spare_chunks;
      arena->spare_chunks = chunk;
    } else {
      heap_free(arena->heap, chunk);
    }
  }
  arena->next = mark.next;
  arena->room = mark.room;
}

void arena_destroy(Arena *arena) {
  arena_release(arena, (ArenaMark){});
  while (arena->spare_chunks) {
    ArenaChunk *chunk = arena->spare_chunks;
    arena->spare_chunks = chunk->next;
    heap_free(arena->heap, chunk);
  }
}
