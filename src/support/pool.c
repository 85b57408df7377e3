#include "support/pool.h"

static uint64_t row_hash(RowBytes bytes) {
  return hash_bytes(hash_bytes(0, bytes.head, bytes.head_size), bytes.tail, bytes.tail_size);
}

static void *row_copy(Arena *arena, RowBytes bytes) {
  char *row = arena_allocate(arena, bytes.head_size + bytes.tail_size);
  memcpy(row, bytes.head, bytes.head_size);
  if (bytes.tail_size) memcpy(row + bytes.head_size, bytes.tail, bytes.tail_size);
  return row;
}

static uint32_t find_hashed(const Pool *pool, RowBytes bytes, uint64_t hash) {
  HashProbe probe = hash_probe(&pool->interned, hash);
  for (uint32_t index; (index = hash_probe_next(&pool->interned, &probe));) {
    const char *row = pool->rows.items[index];
    if (memcmp(row, bytes.head, bytes.head_size) != 0) continue;
    if (!bytes.tail_size || !memcmp(row + bytes.head_size, bytes.tail, bytes.tail_size)) return index;
  }
  return 0;
}

void pool_start(Arena *arena, Pool *pool, size_t head_size) {
  table_push(arena->heap, &pool->rows, arena_allocate_zeroed(arena, head_size));
}

uint32_t pool_find(const Pool *pool, RowBytes bytes) { return find_hashed(pool, bytes, row_hash(bytes)); }

uint32_t pool_add(Arena *arena, Pool *pool, RowBytes bytes) {
  table_push(arena->heap, &pool->rows, row_copy(arena, bytes));
  return pool->rows.count - 1;
}

uint32_t pool_intern(Arena *arena, Pool *pool, RowBytes bytes) { return pool_adopt(arena, pool, 0, bytes); }

void pool_replace(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes) {
  pool->rows.items[index] = row_copy(arena, bytes);
}

uint32_t pool_adopt(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes) {
  uint64_t hash = row_hash(bytes);
  uint32_t found = find_hashed(pool, bytes, hash);
  if (found) return found;
  if (!index) index = pool_add(arena, pool, bytes);
  hash_set_reserve_in_heap(arena->heap, &pool->interned, pool->interned.count + 1);
  hash_set_add(arena, &pool->interned, hash, index);
  return index;
}
