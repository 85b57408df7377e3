/* What the files that emit vector code share: a builder, and structured control flow on top of it.
 *
 * Values that change along the way live in plain arrays. A fork, repeat or landing takes such an array and
 * makes the phis for it, skipping entries that are NO_VALUE. */
#pragma once

#include "simplify/builder.h"
#include "vector/plan.h"

typedef struct Emitter {
  Builder builder; /* Always at the end of an open block. */
  Function *fn;
  Arena *arena;
  const Plan *plan;
  const Model *model;
  Block setup;  /* Dominates all vector code, and takes whatever is invariant. */
  Block anchor; /* New blocks are placed before it. */
  Map hoisted;  /* What `setup` has computed. */

  /* The stretch of iterations that vector code is working on, and the scalar states at its start. */
  Value begin, limit;
  const Value *entering;
} Emitter;

static inline Block current_block(const Emitter *emitter) { return emitter->builder.position.block; }
Block new_block(Emitter *emitter, const char *name);
static inline void continue_in(Emitter *emitter, Block block) {
  emitter->builder.position = position_at_end(block);
}
Value emit_jump(Emitter *emitter, Block target);
Value emit_branch(Emitter *emitter, Value condition, Block if_true, Block if_false);

/* Shorthands for arithmetic on iteration numbers and conditions. */

static inline Value emit_index(Emitter *emitter, uint64_t number) {
  return value_unsigned(emitter->fn, emitter->model->index_type, number);
}
static inline Value emit_binary(Emitter *emitter, Opcode op, Value a, Value b) {
  return build_binary(&emitter->builder, op, a, b, 0);
}
static inline Value emit_compare(Emitter *emitter, Predicate predicate, Value a, Value b) {
  return build_compare(&emitter->builder, predicate, a, b);
}
static inline Value emit_select(Emitter *emitter, Value condition, Value a, Value b) {
  return build_select(&emitter->builder, condition, a, b);
}

static inline Value emit_freeze(Emitter *emitter, Value value) {
  return build_unary(&emitter->builder, OP_FREEZE, value, 0);
}
static inline Value emit_intrinsic(Emitter *emitter, Intrinsic intrinsic, Value a, Value b) {
  return build_intrinsic(&emitter->builder, intrinsic, type_of(emitter->fn, a), (Value[]){a, b}, 2, 0);
}

/* `a ? b : 0`, so that `b` may be poison where `a` is false. Either may be none, for true. */
Value emit_and(Emitter *emitter, Value a, Value b);
/* `a ? true : b` */
Value emit_or(Emitter *emitter, Value a, Value b);
/* Adds to `lanes`, which may be none, those of a mask that may hold poison. */
Value add_lanes(Emitter *emitter, Value lanes, Value mask);
/* Whether any lane of a mask is set. */
Value emit_any(Emitter *emitter, Value mask);
/* The lanes as integers. */
Value emit_lane_bits(Emitter *emitter, Value vector);
/* A mask as the bits of an integer, with lane 0 the lowest. */
Value emit_mask_bits(Emitter *emitter, Value mask);
/* The number of zeros below the lowest or above the highest set bit, as an index. */
Value emit_zero_count(Emitter *emitter, Intrinsic counter, Value bits);
/* The mask of the first `count` lanes, from none to all. */
Value emit_first_lanes(Emitter *emitter, Value count, uint32_t lanes);
/* The vector <0, 1, 2, ...> plus `first`. */
Value lane_numbers(Emitter *emitter, Type element, uint32_t lanes, uint64_t first);
/* `lanes` lanes of the two vectors joined, from `first` on and `step` apart. */
Value emit_slice(Emitter *emitter, Value a, Value b, uint32_t lanes, int32_t first, int32_t step);

/* These compute in `setup`, once. */
Value hoist_expression(Emitter *emitter, Expression expression, Type type);
Value hoist_load(Emitter *emitter, Expression address, Type type, uint8_t align_log2);
Value hoist_splat(Emitter *emitter, Value invariant, uint32_t lanes);

/* A block that several paths lead to. */
typedef struct Landing {
  Block block;
  Value *phis;
  uint32_t count;
} Landing;

/* `like` gives the types. */
Landing landing_create(Emitter *emitter, const char *name, const Value *like, uint32_t count);
/* Notes an edge from the current block, which the caller is about to add. */
void landing_note(Emitter *emitter, const Landing *landing, const Value *values);
void landing_jump(Emitter *emitter, const Landing *landing, const Value *values);
/* Goes there if the condition holds, and otherwise on in a new block. Gives the branch, if one is needed. */
Value landing_jump_if(Emitter *emitter, Value condition, const Landing *landing, const Value *values,
                      const char *otherwise);
/* Continues there, with the phis as the values. */
void landing_enter(Emitter *emitter, const Landing *landing, Value *values);

/*   if (fork_open(emitter, &fork, condition, name, values, count)) {
 *     ...
 *     fork_close(emitter, &fork);
 *   }
 * A constant condition makes no blocks. */
typedef struct Fork {
  Landing join;
  const char *name;
  Value *values;
  uint32_t count;
  Block outer_anchor;
} Fork;

bool fork_open(Emitter *emitter, Fork *fork, Value condition, const char *name, Value *values,
               uint32_t count);
/* Ends the current block by skipping the rest of the fork, with other values. */
void fork_leave(Emitter *emitter, Fork *fork, const Value *values);
void fork_close(Emitter *emitter, Fork *fork);

/* A loop that runs at least once. Closing it leaves the values as its last round made them. */
Landing repeat_open(Emitter *emitter, const char *name, Value *values, uint32_t count);
void repeat_close(Emitter *emitter, const Landing *header, const Value *values, Value leaves,
                  const char *after);

/* Keeps later passes from vectorizing or unrolling the loop that this latch closes. */
void mark_as_vectorized(Function *fn, Value latch_terminator, Metadata id);
/* Says that a branch's or select's condition seldom holds. */
void mark_unlikely(Function *fn, Value branch);
