/* What a pointer is made of, what it points into, and what may be read through it.
 *
 * Finding the global behind a constant expression may add a constant row to the function. */
#pragma once

#include "ir/ir.h"

enum { ADDRESS_TERM_LIMIT = 3 };

/* `scale` times an integer that is extended to the index width, with its sign unless `is_unsigned`. */
typedef struct AddressTerm {
  int64_t scale;
  Value index;
  bool is_unsigned;
} AddressTerm;

/* `base + offset + terms`, wrapping at the index width. Terms are sorted by index. */
typedef struct Address {
  Value base;
  uint32_t term_count;
  int64_t offset;
  AddressTerm terms[ADDRESS_TERM_LIMIT];
} Address;

/* The `find_` functions here and in alias.h fill a result in place: copying one that was just written stalls
 * the processor. */
void find_address(Function *fn, Value pointer, Address *address);
static inline Address address_of(Function *fn, Value pointer) {
  Address address = {};
  find_address(fn, pointer, &address);
  return address;
}
/* Replaces the phis of `block` in an address of this pointer type by what they take from a predecessor.
 * On failure the address is spoiled. */
bool address_cross_edge(Function *fn, Address *address, Type pointer, Block block, Block predecessor);
/* Whether the two differ only in their constant offsets. */
bool addresses_are_parallel(const Address *a, const Address *b);

static inline bool address_mentions(const Address *address, Value value) {
  for (uint32_t position = 0; position < address->term_count; position++)
    if (address->terms[position].index == value) return true;
  return address->base == value;
}

typedef struct PointerOffset {
  Value base;
  int64_t offset;
} PointerOffset;

/* Looks through every `getelementptr` whose indices are constant. */
PointerOffset strip_constant_offsets(Function *fn, Value pointer);
/* The bytes that a scalar `getelementptr` instruction adds, if its indices are constant. */
bool gep_constant_offset(const Function *fn, Value gep, int64_t *offset);

/* The pointer from which this one derives by address arithmetic, also through phis and selects whose inputs
 * all derive from the same one. */
Value underlying_object(Function *fn, Value pointer);

/* An alloca that is part of the fixed frame, and so lives as long as the call. */
static inline bool is_static_alloca(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_ALLOCA && block_of(fn, value) == fn->entry &&
         is_constant(fn, operand(fn, value, 0)) && !operation_of(fn, value)->is_inalloca;
}

/* An alloca, the result of an allocator, or a `noalias` or `byval` argument: on entry to the function
 * nothing else leads to it. */
bool is_local_object(const Function *fn, Value object);
/* That, or a global variable or function. Two different identified objects never overlap. */
bool is_identified_object(const Function *fn, Value object);
/* Whether nothing writes the object while the function runs. */
bool is_constant_object(const Function *fn, Value object);
/* Whether a store into the object's dereferenceable bytes cannot fault. */
bool is_writable_object(const Function *fn, Value object);
/* The exact size of an alloca, global, `byval` argument or allocation, if it is a constant. */
bool object_size(const Function *fn, Value object, uint64_t *size);

/* The two integers whose product is the size of an alloca or allocation. */
bool object_size_factors(Function *fn, Value object, Value *count, Value *element);

uint8_t known_align_log2(Function *fn, Value pointer);
/* Whether `size` bytes may be read at the pointer wherever it is available. */
bool is_dereferenceable(Function *fn, Value pointer, uint64_t size, uint8_t align_log2);
/* Whether the load could run at the position without faulting, after `prepare_for_speculation`: its address
 * is dereferenceable, or was accessed shortly before. It says nothing about the value that is read. */
bool can_speculate_load(Function *fn, Value load, Position position);
/* The same for a load like this one from another address. */
bool can_speculate_load_from(Function *fn, Value load, Value pointer, Position position);
