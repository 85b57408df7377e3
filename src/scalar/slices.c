/* An alloca is cut wherever an access begins or ends, except inside an access that cannot be cut: one of a
 * float, pointer or vector. Copies, fills and plain integers are cut freely. */
#include "scalar/slices.h"

#include <stdlib.h>

#include "analysis/alias.h"
#include "pass/limits.h"
#include "scalar/bytes.h"

/* ---- Uses ---- */

static bool add_access(Function *fn, Arena *arena, Use use, uint64_t offset, uint64_t limit, Slices *slices) {
  Slice slice = {.begin = offset, .user = use_user(fn, use), .position = use_position(fn, use)};
  uint64_t size;
  if (is_plain_access(fn, slice.user)) {
    slice.type = access_type(fn, slice.user);
    if (slice.position != (opcode_of(fn, slice.user) == OP_STORE) ||
        !type_has_fixed_size(fn->module, slice.type))
      return false;
    size = type_store_size(fn->module, slice.type);
    slices->has_aggregate_access |= type_is_aggregate(fn->module, slice.type);
  } else if (!is_plain_copy_or_fill(fn, slice.user) || slice.position > 1 ||
             !value_as_unsigned(fn, operand(fn, slice.user, 2), &size)) {
    return false;
  }
  if (offset > limit || size > limit - offset || (!size && !type_is_aggregate(fn->module, slice.type)))
    return false;
  slice.end = offset + size;
  array_push(arena, &slices->accesses, slice);
  return true;
}

static bool copies_within(Function *fn, const Slice *slice, Value alloca) {
  return is_memory_copy(fn, slice->user) &&
         (strip_constant_offsets(fn, operand(fn, slice->user, !slice->position)).base == alloca ||
          underlying_object(fn, operand(fn, slice->user, !slice->position)) == alloca);
}

bool find_slices(Function *fn, Arena *arena, Value alloca, uint64_t size, Slices *slices) {
  Array(PointerOffset) pending = {};
  *slices = (Slices){};
  array_push(arena, &pending, (PointerOffset){alloca, 0});
  while (pending.count) {
    PointerOffset address = array_pop(&pending);
    FOR_EACH_USE (use, fn, address.base) {
      Value user = use_user(fn, use);
      Opcode op = opcode_of(fn, user);
      int64_t step = 0;
      bool derives = op == OP_GEP || op == OP_ADDRSPACECAST;
      if (derives) {
        if ((op == OP_GEP && !gep_constant_offset(fn, user, &step)) ||
            llabs(address.offset + step) > (int64_t)size)
          return false;
        array_push(arena, &pending, (PointerOffset){user, address.offset + step});
      }
      if (derives || (op == OP_CALL && is_lifetime_marker(fn, user)))
        array_push(arena, &slices->addresses, user);
      else if (op == OP_PHI || op == OP_SELECT) array_push(arena, &slices->choices, user);
      else if (!add_access(fn, arena, use, (uint64_t)address.offset, size, slices) ||
               copies_within(fn, &array_last(&slices->accesses), alloca))
        return false;
    }
  }
  return true;
}

/* ---- Boundaries ---- */

/* Where accesses begin or end, and how that changes the count of those in progress. */
typedef struct Boundary {
  uint64_t offset;
  int32_t accesses, rigid_starts, rigid_ends;
} Boundary;

static int compare_boundaries(const void *a, const void *b) {
  uint64_t left = ((const Boundary *)a)->offset, right = ((const Boundary *)b)->offset;
  return (left > right) - (left < right);
}

static bool is_rigid(Module *module, Type type) {
  return type &&
         !(type_is_integer(module, type) && type_width(module, type) % 8 == 0 && type_is_bytes(module, type));
}

static void cut_pieces(Function *fn, Arena *arena, Slices *slices) {
  uint32_t count = 2 * slices->accesses.count;
  Boundary *boundaries = arena_new(arena, Boundary, count);
  for (uint32_t position = 0; position < slices->accesses.count; position++) {
    const Slice *slice = &slices->accesses.items[position];
    bool rigid = is_rigid(fn->module, slice->type);
    boundaries[2 * position] = (Boundary){slice->begin, 1, rigid, 0};
    boundaries[2 * position + 1] = (Boundary){slice->end, -1, 0, rigid};
  }
  qsort(boundaries, count, sizeof *boundaries, compare_boundaries);
  int32_t accesses = 0, rigid = 0;
  for (uint32_t next = 0; next < count;) {
    uint64_t offset = boundaries[next].offset;
    int32_t starts = 0;
    bool was_open = accesses;
    for (; next < count && boundaries[next].offset == offset; next++) {
      accesses += boundaries[next].accesses;
      starts += boundaries[next].rigid_starts;
      rigid -= boundaries[next].rigid_ends;
    }
    if (!rigid && was_open) array_last(&slices->pieces).end = offset;
    if (!rigid && accesses) array_push(arena, &slices->pieces, (Piece){.begin = offset});
    rigid += starts;
  }
}

uint32_t piece_at(const Slices *slices, uint64_t offset) {
  uint32_t low = 0, high = slices->pieces.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (slices->pieces.items[middle].end <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/* ---- Types ---- */

/* What the accesses to one piece have in common. */
typedef struct Votes {
  Type whole;  /* Of a load or store of exactly the piece: a vector or pointer if there is one. */
  bool differ; /* Such accesses have several types. */
  bool has_partial_access, has_wider_access;
} Votes;

static void vote(Module *module, Votes *votes, const Piece *piece, const Slice *slice) {
  if (slice->begin > piece->begin || slice->end < piece->end) {
    votes->has_partial_access = true;
  } else if (!slice->type || slice->begin < piece->begin || slice->end > piece->end) {
    votes->has_wider_access = true;
  } else {
    votes->differ |= votes->whole && votes->whole != slice->type;
    if (!votes->whole || type_is_integer(module, votes->whole) || type_is_vector(module, slice->type))
      votes->whole = slice->type;
  }
}

/* The scalar or vector field that lies exactly there, or none. */
static Type declared_field(Module *module, Type type, uint64_t offset, uint64_t size) {
  for (unsigned depth = 0; depth < LIMIT_TYPE_DEPTH && type_is_aggregate(module, type); depth++) {
    uint64_t count = type_element_count(module, type), position = 0;
    if (!count || !type_size(module, type)) return NO_TYPE;
    if (type_kind(module, type) == KIND_ARRAY) {
      offset %= type_size(module, type_element(module, type, 0));
    } else {
      const uint64_t *offsets = type_layout(module, type)->offsets;
      while (position + 1 < count && position < LIMIT_SPLIT_PIECES && offsets[position + 1] <= offset)
        position++;
      offset -= offsets[position];
    }
    type = type_element(module, type, position);
  }
  return !offset && type_is_bytes(module, type) && type_layout(module, type)->bits == 8 * size ? type
                                                                                               : NO_TYPE;
}

static Type elect_type(Module *module, Votes votes, const Piece *piece, Type declared) {
  uint64_t size = piece->end - piece->begin;
  Type integer = size <= LIMIT_VALUE_BYTES ? type_of_bytes(module, size) : NO_TYPE;
  if (!votes.whole && !votes.has_partial_access) {
    Type field = declared_field(module, declared, piece->begin, size);
    return field ? field : size <= sizeof(uint64_t) ? integer : NO_TYPE;
  }
  if (!votes.whole) return size <= 2 * sizeof(uint64_t) ? integer : NO_TYPE;
  if (!votes.differ && !votes.has_partial_access && !votes.has_wider_access) return votes.whole;
  if (!type_is_bytes(module, votes.whole)) return NO_TYPE;
  if (type_is_vector(module, votes.whole)) return votes.whole;
  bool is_uniform = !votes.has_partial_access && (!votes.differ || type_is_pointer(module, votes.whole));
  return is_uniform && type_layout(module, votes.whole)->bits == 8 * size ? votes.whole : integer;
}

Type shared_type(Module *module, const Slice *slice, const Piece *piece) {
  uint64_t begin = MAX(slice->begin, piece->begin), end = MIN(slice->end, piece->end);
  if (slice->type && begin == slice->begin && end == slice->end) return slice->type;
  if (piece->type && begin == piece->begin && end == piece->end) return piece->type;
  return type_of_bytes(module, end - begin);
}

bool choose_pieces(Function *fn, Arena *arena, Value alloca, Slices *slices) {
  Module *module = fn->module;
  cut_pieces(fn, arena, slices);
  if (slices->pieces.count > LIMIT_SPLIT_PIECES) return false;
  Piece *pieces = slices->pieces.items;
  Votes *votes = arena_new(arena, Votes, slices->pieces.count);
  const Slice *end = slices->accesses.items + slices->accesses.count;
  for (const Slice *slice = slices->accesses.items; slice < end; slice++) {
    bool reads = slice->type ? opcode_of(fn, slice->user) == OP_LOAD : slice->position;
    FOR_EACH_PIECE (piece, slices, slice) {
      vote(module, &votes[piece - pieces], piece, slice);
      *(reads ? &piece->is_read : &piece->is_written) = true;
    }
  }
  for (Piece *piece = pieces; piece < pieces + slices->pieces.count; piece++)
    piece->type = elect_type(module, votes[piece - pieces], piece, operation_of(fn, alloca)->source_type);
  for (const Slice *slice = slices->accesses.items; slice < end; slice++)
    FOR_EACH_PIECE (piece, slices, slice)
      if (piece->type && !can_take_part(module, piece->type, MAX(slice->begin, piece->begin) - piece->begin,
                                        shared_type(module, slice, piece)))
        piece->type = NO_TYPE;
  return true;
}
