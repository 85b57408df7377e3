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
/* The interned row with these bytes, or 0. */
uint32_t pool_find(const Pool *pool, RowBytes bytes);
uint32_t pool_intern(Arena *arena, Pool *pool, RowBytes bytes);
/* Adds a row that has an identity of its own: no search finds it, so its owner may change it. */
uint32_t pool_add(Arena *arena, Pool *pool, RowBytes bytes);
/* Gives new contents to a row made by `pool_add`. */
void pool_replace(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes);
/* Interns a row made by `pool_add`, whose contents `bytes` describes. If an equal row is interned already,
 * returns that one instead. */
uint32_t pool_adopt(Arena *arena, Pool *pool, uint32_t index, RowBytes bytes);
