#include "support/pool.h"

static void *row_copy(Arena *arena, RowBytes bytes) {
  char *row = arena_allocate(arena, bytes.head_size + bytes.tail_size);
  memcpy(row, bytes.head, bytes.head_size);
  if (bytes.tail_size) memcpy(row + bytes.head_size, bytes.tail, bytes.tail_size);
  return row;
}

void pool_start(Arena *arena, Pool *pool, size_t head_size) {
  table_push(arena->heap, &pool->rows, arena_allocate_zeroed(arena, head_size));
}

uint32_t pool_add(Arena *arena, Pool *pool, RowBytes bytes) {
  table_push(arena->heap, &pool->rows, row_copy(arena, bytes));
  return pool->rows.count - 1;
}

void pool_replace(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes) {
  pool->rows.items[index] = row_copy(arena, bytes);
}

uint32_t pool_enter(Arena *arena, Pool *pool, uint32_t index, uint64_t hash) {
  hash_set_reserve_in_heap(arena->heap, &pool->interned, pool->interned.count + 1);
  hash_set_add(arena, &pool->interned, hash, index);
  return index;
}
