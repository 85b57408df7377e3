/* Alias analysis: whether two stretches of memory may overlap, and what an instruction may do to one.
 *
 * It reasons from distinct objects, offsets, escape, `noalias` scopes and type-based metadata. A query
 * assumes that an SSA value has one value in both locations. That is false between the iterations of a loop,
 * so for those ask about `location_anywhere`. */
#pragma once

#include "analysis/loops.h"
#include "analysis/pointer.h"

/* Sizes that are not known: the access begins at the pointer, or may lie on either side of it. */
constexpr uint64_t SIZE_ONWARD = UINT64_MAX - 1;
constexpr uint64_t SIZE_ANYWHERE = UINT64_MAX;

/* Taking an address apart is the costly step, so keep a location that is asked about repeatedly. */
typedef struct Location {
  Value pointer, object;
  uint64_t size;
  Metadata type_tag, scopes, excluded_scopes; /* !tbaa, !alias.scope and !noalias. */
  bool is_at_any_time;
  Address address;
} Location;

/* `size` bytes at a pointer, with the metadata of the instruction `access`, which may be none. */
Location location_at(Function *fn, Value pointer, uint64_t size, Value access);
/* What a load, store, `atomicrmw` or `cmpxchg` accesses. */
void find_location(Function *fn, Value access, Location *location);
static inline Location location_of(Function *fn, Value access) {
  Location location = {};
  find_location(fn, access, &location);
  return location;
}
/* What a call may access through one pointer argument: exact for memcpy, memmove and memset. */
Location location_of_argument(Function *fn, Value call, uint32_t position);

static inline bool location_has_size(const Location *location) { return location->size < SIZE_ONWARD; }

/* Whether `inner` is certain to lie within `outer`, and at which offset. */
static inline bool location_covers(const Location *outer, const Location *inner, uint64_t *offset) {
  *offset = (uint64_t)(inner->address.offset - outer->address.offset);
  return location_has_size(outer) && *offset <= outer->size && inner->size <= outer->size - *offset &&
         addresses_are_parallel(&outer->address, &inner->address);
}

/* All that the same access may touch at any other time, as in other iterations. */
static inline Location location_anywhere(Location location) {
  location.size = SIZE_ANYWHERE;
  location.is_at_any_time = true;
  return location;
}

/* Start one as `(Aliases){.fn = fn, .arena = arena}`. It remembers which objects escape, so it stays valid
 * under any edit that lets no further object escape. */
typedef struct Aliases {
  Function *fn;
  Arena *arena;
  /* If set, "any other time" means within one run of this loop, which lets more `noalias` scopes count. */
  const Loop *loop;
  Map escapes, type_pairs, scope_declarations;
  bool knows_scopes;
} Aliases;

typedef enum Overlap {
  OVERLAP_NONE,
  OVERLAP_POSSIBLE,
  OVERLAP_CERTAIN, /* Both have sizes, and their addresses are parallel: compare the offsets. */
} Overlap;

Overlap overlap_of(Aliases *aliases, const Location *a, const Location *b);
static inline bool may_alias(Aliases *aliases, const Location *a, const Location *b) {
  return overlap_of(aliases, a, b) != OVERLAP_NONE;
}

/* By their !tbaa tags alone, which is much quicker than taking addresses apart. */
bool types_keep_apart(Aliases *aliases, Metadata a, Metadata b);

/* Whether the instruction may access the location in these ways. Ordered atomics and fences count as reading
 * and writing whatever another thread can reach, and a lifetime marker as writing its object. A volatile
 * access counts like a plain one: keeping those in order is the caller's job. */
bool may_access(Aliases *aliases, Value instruction, const Location *location, Access ways);
static inline bool may_read(Aliases *aliases, Value instruction, const Location *location) {
  return may_access(aliases, instruction, location, ACCESS_READ);
}
static inline bool may_write(Aliases *aliases, Value instruction, const Location *location) {
  return may_access(aliases, instruction, location, ACCESS_WRITE);
}

/* Whether `writer` may change what `reader`, a load or any call, reads; at any time, if `anywhere`. */
bool may_clobber(Aliases *aliases, Value writer, Value reader, bool anywhere);

/* Whether this is a local object whose address no callee, caller or thread learns before the function
 * returns. */
bool is_private_object(Aliases *aliases, Value object);

/* A load or store that is neither volatile nor atomic. */
static inline bool is_plain_access(const Function *fn, Value value) {
  const Operation *operation = operation_of(fn, value);
  return (operation->op == OP_LOAD || operation->op == OP_STORE) && !operation->is_volatile &&
         !operation->ordering;
}

/* Of a load or store. */
static inline Value access_pointer(const Function *fn, Value access) {
  return operand(fn, access, opcode_of(fn, access) == OP_STORE);
}
static inline Type access_type(const Function *fn, Value access) {
  return type_of(fn, opcode_of(fn, access) == OP_STORE ? operand(fn, access, 0) : access);
}

/* Both take the destination, the source or the byte, the length, and whether they are volatile. */
static inline bool is_memory_copy(const Function *fn, Value value) {
  Intrinsic intrinsic = intrinsic_of(fn, value);
  return intrinsic == INTRINSIC_MEMCPY || intrinsic == INTRINSIC_MEMCPY_INLINE ||
         intrinsic == INTRINSIC_MEMMOVE;
}
static inline bool is_memory_fill(const Function *fn, Value value) {
  return intrinsic_of(fn, value) == INTRINSIC_MEMSET || intrinsic_of(fn, value) == INTRINSIC_MEMSET_INLINE;
}
static inline bool is_plain_copy_or_fill(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_CALL && (is_memory_copy(fn, value) || is_memory_fill(fn, value)) &&
         value_is_zero(fn, operand(fn, value, 3));
}

static inline bool is_lifetime_marker(const Function *fn, Value value) {
  return intrinsic_of(fn, value) == INTRINSIC_LIFETIME_START ||
         intrinsic_of(fn, value) == INTRINSIC_LIFETIME_END;
}
