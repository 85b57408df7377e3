/* Numbered rows that never move, interned by their bytes.
 *
 * A row is a fixed-size head and a variable tail. Heads must have no padding, and equal heads must imply
 * tails of equal size. Row 0 stands for "none". */
#pragma once

#include "support/array.h"
#include "support/hash.h"

typedef struct Pool {
  Array(void *)rows;
  HashSet interned;
} Pool;

typedef struct RowBytes {
  const void *head;
  size_t head_size;
  const void *tail;
  size_t tail_size;
} RowBytes;

/* Creates row 0, all zero, so that "none" reads as an empty row. */
void pool_start(Arena *arena, Pool *pool, size_t head_size);
/* Adds a row that has an identity of its own: no search finds it, so its owner may change it. */
uint32_t pool_add(Arena *arena, Pool *pool, RowBytes bytes);
/* Gives new contents to a row made by `pool_add`. */
void pool_replace(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes);
/* Lets searches find a row that `pool_add` made. */
uint32_t pool_enter(Arena *arena, Pool *pool, uint32_t index, uint64_t hash);

/* The searches are inline so that each caller's head, whose size it knows, stays in registers. */
#define POOL_SEARCH [[gnu::always_inline]] static inline

POOL_SEARCH uint64_t pool_hash(RowBytes bytes) {
  return hash_bytes(hash_bytes(0, bytes.head, bytes.head_size), bytes.tail, bytes.tail_size);
}

POOL_SEARCH uint32_t pool_find_hashed(const Pool *pool, RowBytes bytes, uint64_t hash) {
  HashProbe probe = hash_probe(&pool->interned, hash);
  for (uint32_t index; (index = hash_probe_next(&pool->interned, &probe));) {
    const char *row = pool->rows.items[index];
    if (bytes_equal(row, bytes.head, bytes.head_size) &&
        bytes_equal(row + bytes.head_size, bytes.tail, bytes.tail_size))
      return index;
  }
  return 0;
}

/* The interned row with these bytes, or 0. */
POOL_SEARCH uint32_t pool_find(const Pool *pool, RowBytes bytes) {
  return pool_find_hashed(pool, bytes, pool_hash(bytes));
}

/* Interns a row made by `pool_add`, whose contents `bytes` describes. If an equal row is interned already,
 * returns that one instead. */
POOL_SEARCH uint32_t pool_adopt(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes) {
  uint64_t hash = pool_hash(bytes);
  uint32_t found = pool_find_hashed(pool, bytes, hash);
  return found ? found : pool_enter(arena, pool, index ? index : pool_add(arena, pool, bytes), hash);
}

POOL_SEARCH uint32_t pool_intern(Arena *arena, Pool *pool, RowBytes bytes) {
  return pool_adopt(arena, pool, 0, bytes);
}
