/* The mechanics of inlining one call, and what forbids it. inline.c decides which calls are worth it. */
#pragma once

#include "analysis/call_graph.h"
#include "analysis/loops.h"
#include "analysis/pointer.h"

/* What is known of a function whose body no longer changes. */
typedef struct CalleeSummary {
  const char *obstacle; /* Why it can never be inlined, or null. */
  uint32_t size;
  uint64_t stack_bytes;
  bool has_static_alloca, has_dynamic_alloca, computes_floats, has_musttail_call, has_noduplicate_call;
  bool passes_vectors; /* To a call, whose convention then depends on the target's features. */
  bool has_cycle, is_reducible;
  bool is_straight;    /* One block that ends in `ret`. */
  const Block *blocks; /* The reachable ones, in reverse postorder. */
  uint32_t block_count;
  uint32_t expanding_size; /* Of the loops that are likely to be unrolled or vectorized. */
} CalleeSummary;

/* What an instruction counts for in a callee's size. */
uint32_t inlined_size(const Function *fn, Value value);

/* The summary lives in `arena`. */
const CalleeSummary *summarize_callee(Function *callee, Arena *arena);

/* Why inlining this direct call would be wrong, or null. `alwaysinline` vouches for the target's features. */
const char *inlining_obstacle(const Function *caller, Value call, const Function *callee,
                              const CalleeSummary *summary, bool is_forced);
/* Changes the caller's attributes so that they hold for the callee's code too. */
void merge_inlined_attributes(Function *caller, const Function *callee, const CalleeSummary *summary);

/* Replaces the call by a copy of the callee, and returns the calls in that copy. Code that the
 * callee never returns to is left unreachable. */
ValueArray inline_call(Function *caller, Value call, Function *callee, const CalleeSummary *summary,
                       Arena *arena);
