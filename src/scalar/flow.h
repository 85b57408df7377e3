/* The state of `simplifycfg`, which flow.c drives, and its rewrites.
 *
 * Each rewrite looks at one block, returns whether it changed anything, and queues the other blocks that may
 * now simplify. A block may have become unreachable without anyone noticing. */
#pragma once

#include "pass/pass.h"
#include "scalar/control.h"
#include "simplify/builder.h"

typedef struct BlockFlags {
  bool is_queued, is_loop_header;
} BlockFlags;

typedef struct Flow {
  Function *fn;
  Arena *arena;
  const PassOptions *options;
  bool shares_code;            /* Hoists and sinks what both arms of a branch do. */
  bool builds_tables;          /* Turns switches into lookup tables. */
  bool threads_conditions;     /* Threads jumps by what branches imply, and not only by constant phis. */
  bool has_convergence_cycles; /* The module uses `llvm.experimental.convergence.loop`. */
  uint32_t copies_left;        /* For threading. */
  int64_t repair_steps_left;   /* Blocks that threading may yet search to repair SSA form. */
  BlockArray queue;
  Array(BlockFlags) flags;            /* By Block. */
  Map switch_cases;            /* By switch and constant: nonzero if that was ever one of its cases. */
} Flow;

static inline BlockFlags *flow_flags(Flow *flow, Block block) {
  array_extend(flow->arena, &flow->flags, block + 1);
  return &flow->flags.items[block];
}

void flow_revisit(Flow *flow, Block block);
void flow_revisit_successors(Flow *flow, Block block);
/* `fold_terminator`, with the successors queued. */
void flow_fold(Flow *flow, Block block, Block successor);

/* unreachable.c */
bool cut_undefined_tail(Flow *flow, Block block);
bool remove_edges_to_unreachable(Flow *flow, Block block);
bool remove_empty_cleanup(Flow *flow, Block block);

/* speculate.c */
bool convert_to_selects(Flow *flow, Block head);
bool speculate_store(Flow *flow, Block arm);
bool merge_conditions(Flow *flow, Block block);

/* threading.c */
bool thread_jumps(Flow *flow, Block block);

/* switches.c and lookup_tables.c */
bool form_switch(Flow *flow, Block head);
bool simplify_switch(Flow *flow, Block block);
bool build_lookup_tables(Flow *flow, Block block);

/* common_code.c */
bool hoist_common_code(Flow *flow, Block head);
bool sink_common_code(Flow *flow, Block join);
