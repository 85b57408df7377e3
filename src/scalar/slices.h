/* How an alloca is used, and the pieces into which that lets it be cut. */
#pragma once

#include "ir/ir.h"

/* The bytes that one load, store, memset or side of a copy accesses. */
typedef struct Slice {
  uint64_t begin, end;
  Value user;
  uint32_t position; /* Of the pointer among the user's operands. */
  Type type;         /* None for a copy or fill. */
} Slice;

typedef struct Piece {
  uint64_t begin, end;
  Type type; /* None if it has to stay in memory. */
  bool is_read, is_written;
  Value alloca; /* For the rewriter. */
} Piece;

typedef struct Slices {
  Array(Slice) accesses;
  ValueArray addresses; /* The GEPs, each after its base, and the lifetime markers. */
  ValueArray choices; /* Phis and selects of addresses, beyond which nothing is listed. */
  Array(Piece) pieces;         /* In order; bytes that nothing accesses are in none. */
  bool has_aggregate_access;
} Slices;

/* Lists the uses of an alloca of this size. Fails if any is at an unknown offset, out of bounds, volatile, or
 * lets the address escape. */
bool find_slices(Function *fn, Arena *arena, Value alloca, uint64_t size, Slices *slices);
/* Chooses the pieces. Fails if they would be too many. */
bool choose_pieces(Function *fn, Arena *arena, Value alloca, Slices *slices);
/* The position of the first piece that ends after the offset. */
uint32_t piece_at(const Slices *slices, uint64_t offset);
/* The type in which a slice meets a piece: that of whichever they share whole, or else an integer. */
Type shared_type(Module *module, const Slice *slice, const Piece *piece);

#define FOR_EACH_PIECE(piece, slices, slice)                                                                 \
  for (Piece *piece = (slices)->pieces.items + piece_at(slices, (slice)->begin);                             \
       piece < (slices)->pieces.items + (slices)->pieces.count && piece->begin < (slice)->end; piece++)
