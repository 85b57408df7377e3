#include "support/heap.h"

#include <stdint.h>
#include <stdlib.h>

struct HeapBlock {
  alignas(max_align_t) HeapBlock *previous;
  HeapBlock *next;
};

static HeapBlock *header_of(void *memory) { return memory ? (HeapBlock *)memory - 1 : nullptr; }

void heap_exhausted(Heap *heap) {
  if (heap->on_exhaustion) longjmp(*heap->on_exhaustion, 1);
  abort();
}

void *heap_resize(Heap *heap, void *memory, size_t size) {
  HeapBlock *block = size < PTRDIFF_MAX / 2 ? realloc(header_of(memory), sizeof *block + size) : nullptr;
  if (!block) heap_exhausted(heap);
  if (!memory) *block = (HeapBlock){.next = heap->blocks};
  *(block->previous ? &block->previous->next : &heap->blocks) = block;
  if (block->next) block->next->previous = block;
  return block + 1;
}

void heap_free(Heap *heap, void *memory) {
  HeapBlock *block = header_of(memory);
  if (!block) return;
  *(block->previous ? &block->previous->next : &heap->blocks) = block->next;
  if (block->next) block->next->previous = block->previous;
  free(block);
}

void heap_destroy(Heap *heap) {
  while (heap->blocks) heap_free(heap, heap->blocks + 1);
}
