/* Evaluates formulas for a window of iterations, on demand and each once. */
#pragma once

#include "vector/emitter.h"

/* `parts` vectors of `lanes` consecutive iterations each. */
typedef struct Window {
  Value index; /* The first. */
  uint32_t lanes, parts;
  Value mask;     /* If there is one, there is one part, and only these lanes count. */
  bool overhangs; /* The other lanes are no iterations at all, so they must not even load. */
} Window;

/* One value for each part. */
typedef const Value *Parts;

typedef struct Widener {
  Emitter *emitter;
  Window window;
  Value *slots;            /* What the groups carry from block to block: see carry.h. Null in a search. */
  Parts *formulas;         /* By id. */
  Parts *loaded;           /* By stream: the whole accesses, or something not null once it is stored. */
  ValueArray slot_vectors; /* What interleaved loads were taken apart into. */
  Map first_slots;         /* By such a load: where its vectors start, from 1. */
  Parts *before; /* By group: the value that its state has in each lane, or for COMPRESS in each part. */
} Widener;

Widener widener_start(Emitter *emitter, Window window, Value *slots);
static inline Value *new_parts(const Widener *widener) {
  return arena_new(widener->emitter->arena, Value, widener->window.parts);
}

Parts same_in_all_parts(const Widener *widener, Value vector);

/* Which of its vector's iterations a lane holds. */
uint32_t lane_iteration(const Widener *widener, uint32_t lane);
/* Gives each lane the element `first + step * iteration` of the vector. */
Value deal_lanes(Widener *widener, Value vector, uint32_t first, uint32_t step);

Parts widen(Widener *widener, Formula formula);
/* Adds to `lanes`, which may be none, those in which some part passes the condition. */
Value lanes_passing(Widener *widener, Formula condition, Value lanes);
/* The lanes of one part that count and pass the condition, which may be null; none if all do. */
Value widen_mask(Widener *widener, Formula condition, uint32_t part);

/* The formula in one iteration, with the given scalar states. A load under the mask `known` is sure to run.
 */
Value evaluate(Emitter *emitter, Formula formula, Value iteration, const Value *states, Formula known);
/* `start + step * iteration` */
Value emit_affine(Emitter *emitter, Type type, Value start, Value step, Value iteration);
/* The operation, or its vector form if the operands are vectors. */
Value emit_operation(Emitter *emitter, Operation operation, const Value *operands, uint32_t count);

/* lockstep.c */
bool moves_in_lockstep(const Memory *memory, const Stream *store);
/* One part of such an interleaved store, whose loads have been emitted. */
Value widen_in_lockstep(Widener *widener, const Stream *store, uint32_t part);

/* access.c */
Parts widen_load(Widener *widener, Formula load);
void widen_stores(Widener *widener);
/* The address of a transfer with a constant stride. */
Value transfer_address(Emitter *emitter, const Transfer *transfer, Value iteration, Flags flags);
Value emit_masked_load(Emitter *emitter, Type vector, Value address, Value mask, uint8_t align_log2);
