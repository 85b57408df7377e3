/* Which globals a function mentions, and an order of functions in which callees come first.
 *
 * Any mention counts as a possible call, since an address that is passed on may be called after inlining. */
#pragma once

#include "ir/function.h"

/* Finds the globals within constants, and looks into each compound constant only once. Start one as
 * `(GlobalFinder){.module = module, .arena = arena}`. */
typedef struct GlobalFinder {
  const Module *module;
  Arena *arena;
  GlobalArray found; /* In order, with repeats. The caller may empty it. */
  ConstantArray pending;
  Map is_seen;
} GlobalFinder;

void find_globals_in_constant(GlobalFinder *finder, Constant constant);
/* In its initializer, personality, prefix and prologue. */
void find_globals_in_fields(GlobalFinder *finder, Global global);
/* In those and its body. */
void find_globals_in_global(GlobalFinder *finder, Global global);

typedef struct CallNode {
  uint32_t position;    /* In `order`, from 1; 0 for what had no body. */
  uint32_t references;  /* An estimate, good only for choosing what to inline, which keeps it up to date. */
  uint32_t merge_depth; /* How many times over its code has been inlined only for being a last call. */
  bool is_recursive;    /* It lies at either end of a call that closes a cycle. */
  const struct CalleeSummary *summary; /* The inliner's, made once the function is finished. */
} CallNode;

typedef struct CallGraph {
  Arena *arena;
  GlobalArray order; /* Each function after those that it mentions, cycles aside. */
  Array(CallNode) nodes; /* By Global. */
} CallGraph;

CallGraph *call_graph_compute(const Module *module, Arena *arena);

/* The pointer dies at the next call. */
static inline CallNode *call_node(CallGraph *graph, Global global) {
  array_extend(graph->arena, &graph->nodes, global + 1);
  return &graph->nodes.items[global];
}

/* Adds one to, or takes one from, the references to a function for each operand that is its address. */
void count_references(CallGraph *graph, const Function *fn, int change);
