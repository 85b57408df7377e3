/* The owner of all memory that belongs to one module.
 *
 * A heap remembers its blocks, so destroying it frees everything, whatever state the work was left in. That
 * is why no allocation can fail in the caller's eyes: when memory runs out, the heap jumps to the public
 * entry point that armed `on_exhaustion`, and readers may leave by `longjmp` without leaking. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

typedef struct HeapBlock HeapBlock;

/* Zero-initialized, a heap is empty and aborts on exhaustion. */
typedef struct Heap {
  HeapBlock *blocks;
  jmp_buf *on_exhaustion;
} Heap;

/* Like realloc. The result is aligned for any type, and new bytes are uninitialized. */
void *heap_resize(Heap *heap, void *memory, size_t size);
void heap_free(Heap *heap, void *memory);
void heap_destroy(Heap *heap);
[[noreturn]] void heap_exhausted(Heap *heap);
