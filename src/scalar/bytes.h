/* Values seen as the bytes that a store would leave in memory: what lets a load take its value from a store
 * of another type or size. Offsets count bytes in memory order, on targets of either endianness. */
#pragma once

#include "simplify/builder.h"

/* Whether values of the type convert to an integer of their store size and back. */
bool type_is_bytes(Module *module, Type type);
/* Whether the next two work for a `part` at this offset within a `whole`, without poison in one lane
 * spreading to bytes outside it. */
bool can_take_part(Module *module, Type whole, uint64_t offset, Type part);

Value build_extract_bytes(Builder *builder, Value whole, uint64_t offset, Type part);
Value build_insert_bytes(Builder *builder, Value whole, uint64_t offset, Value part);
/* A value that has this i8 in each of its bytes. The type passes `type_is_bytes`. */
Value build_repeated_byte(Builder *builder, Value byte, Type type);
/* The i8 that fills every byte of the value, or none. */
Value repeated_byte_of(Function *fn, Value value);

static inline Type type_of_bytes(Module *module, uint64_t size) {
  return type_integer(module, (uint32_t)size * 8);
}

/* The alignment of an address that lies `offset` bytes after an aligned one. */
static inline uint8_t align_log2_after(uint8_t align_log2, uint64_t offset) {
  return (uint8_t)trailing_zeros(UINT64_C(1) << align_log2 | offset);
}

/* `pointer + offset`, which stays within the object. */
Value build_byte_offset(Builder *builder, Value pointer, uint64_t offset);

/* A pointer with the alignment that is known for it. */
typedef struct AlignedPointer {
  Value pointer;
  uint8_t align_log2;
} AlignedPointer;

/* The destination (0) or source (1) of a memcpy, memmove or memset. */
AlignedPointer aligned_argument(const Function *fn, Value call, uint32_t position);
void set_aligned_argument(Function *fn, Value call, uint32_t position, AlignedPointer argument);
static inline AlignedPointer build_aligned_offset(Builder *builder, AlignedPointer base, uint64_t offset) {
  return (AlignedPointer){build_byte_offset(builder, base.pointer, offset),
                          align_log2_after(base.align_log2, offset)};
}
/* A memcpy or memmove, or a memset whose byte is `source.pointer`. */
Value build_memory_call(Builder *builder, Intrinsic intrinsic, AlignedPointer destination,
                        AlignedPointer source, Value length);
