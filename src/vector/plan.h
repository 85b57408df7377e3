/* Everything that is decided about a loop before any of it is changed. */
#pragma once

#include "vector/memory.h"

enum {
  MAX_LANES = 64,
  MAX_PARTS = 16,
  SEGMENT_BITS = 128, /* The narrowest vector register; wider ones are made of such segments. */
};

/* How the iterations that fill no vector are run. */
typedef enum Tail {
  TAIL_SCALAR,
  TAIL_OVERLAPPED, /* One vector that ends with the last iteration; the lanes that have run already are off.
                    */
  TAIL_MASKED,     /* One vector that hangs over the end, with masked loads. */
} Tail;

/* What the user has asked for. 0 leaves a choice to the cost model. */
typedef struct Request {
  uint32_t lanes, parts;
  bool is_forced; /* Vectorize wherever it is correct, whatever the cost. */
  bool is_eager;  /* Also where it pays only on long runs, at some cost in size. */
} Request;

typedef struct Plan {
  Model *model;
  Target target;
  Strategies strategies;
  Memory memory;
  Evaluated evaluated;

  uint32_t lanes, parts; /* A block of the main loop has `parts` vectors of `lanes` iterations each. */
  uint32_t search_lanes;
  uint32_t minimum; /* Fewer iterations than this are left to scalar code. */
  Tail tail;
  uint32_t fewest_lanes;   /* If below `lanes`, ever shorter vectors precede a scalar tail. */
  bool has_single_vectors; /* A loop of single vectors follows the main loop. */
  const Stream *aligned;   /* If set, a long run starts with a partial vector that aligns this stream. */

  bool pairs_in_segments; /* Lanes are in the order in which pairs are quickest to take apart. */

  bool may_stop;      /* A block may turn out to be for scalar code to run. */
  bool reenters;      /* Vector code then takes over again. */
  bool has_stretches; /* It pauses at the end of a page, or where two streams cross. */
  bool may_finish;    /* Vector code may run the last iteration, and leave the loop by itself. */
} Plan;

bool plan_loop(Plan *plan, Model *model, const Target *target, Request request);

/* The fewest iterations that gain what aligning them costs. */
static inline uint64_t shortest_aligned_run(const Plan *plan) {
  return (uint64_t)plan->lanes * MAX(2 * plan->parts, 16U);
}

/* cost.c: rough counts of machine operations, for one scalar iteration and for one vector of them. */
uint32_t scalar_cost(const Plan *plan);
uint32_t vector_cost(const Plan *plan, uint32_t lanes);
/* The registers that a vector of the type fills. */
uint32_t registers_for(const Plan *plan, Type type, uint32_t lanes);
/* Whether the target has an instruction that packs the lanes of a mask together. */
bool compresses(const Plan *plan, Type element);
/* Whether appending looks its permutations up in a table, for want of an instruction that compresses. */
bool packs_by_table(const Plan *plan, Type element, uint32_t lanes);
