/* Unrolls loops in full. Each round plans on one analysis, and then peels every chosen loop to its end. */
#include "analysis/code_size.h"
#include "analysis/evolution.h"
#include "loop/hints.h"
#include "loop/peel.h"
#include "loop/rehearsal.h"
#include "loop/unroll.h"

typedef struct Unroller {
  PassContext *context;
  Function *fn;
  bool is_before_vectorization;
  Evolutions *all;
  Rehearsal rehearsal;
} Unroller;

typedef struct Plan {
  const Loop *loop;
  const LoopCounts *counts;
  uint32_t trips;
} Plan;

/* How often the header runs at most, by an exit with a constant count; 0 if there is none. */
static uint64_t constant_trips(const LoopCounts *counts) {
  if (!counts->most) return 1;
  for (uint32_t i = 0; i < counts->exit_count; i++)
    if (expression_is_constant(counts->exits[i].count) && !counts->exits[i].is_lower_bound)
      return counts->most + 1;
  return 0;
}

/* A loop that only reads a short row, inside one that stores: the vectorizer does best with a row in each
 * lane. */
static bool summarizes_row(const Function *fn, const Loop *loop) {
  if (!loop->parent || loop->parent->first_child != loop || loop->next_sibling) return false;
  bool parent_stores = false;
  FOR_EACH_LOOP_BLOCK (block, loop->parent)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      if (!(effects_of(fn, value) & EFFECT_WRITES)) continue;
      if (loop_contains(loop, block) || opcode_of(fn, value) != OP_STORE) return false;
      parent_stores = true;
    }
  return parent_stores;
}

/* How much code may replace a loop of this size. */
static uint32_t size_budget(const Unroller *unroller, const Loop *loop, uint64_t trips, uint32_t size) {
  UnrollHints hints = unroll_hints(unroller->fn, loop);
  const PassOptions *options = unroller->context->options;
  if (hints.is_disabled) return 0; /* A loop that leaves nothing is evaluated rather than unrolled. */
  if (hints.is_requested && (!hints.count || (trips && trips <= hints.count)))
    return LIMIT_REQUESTED_UNROLLING;
  if (hints.count || options->disable_unrolling || size_level_of(unroller->context, unroller->fn))
    return size;
  uint32_t budget = options->speed_level > 2 ? 2 * LIMIT_UNROLLED_SIZE : LIMIT_UNROLLED_SIZE;
  if (!unroller->is_before_vectorization) return MAX(budget, size);
  if (hints.wants_vectors || trips >= LIMIT_INTERLEAVE_FACTOR) return size;
  if (trips > LIMIT_EARLY_UNROLL_TRIPS && !summarizes_row(unroller->fn, loop)) return size;
  return trips ? MAX(budget + budget / 2, size) : MAX(budget, size);
}

/* 0 to leave the loop. */
static uint32_t trips_to_unroll(Unroller *unroller, const Loop *loop, const LoopCounts *counts) {
  uint64_t trips = constant_trips(counts);
  if (trips > LIMIT_REHEARSAL_STEPS) return 0;
  uint32_t size = loop_size(unroller->fn, loop);
  if (size == UINT32_MAX) return 0;
  if (trips == 1) return 1;
  return rehearse_loop(&unroller->rehearsal, loop, (uint32_t)trips, size_budget(unroller, loop, trips, size))
      .trips;
}

static void unroll(Function *fn, Plan plan, Arena *arena) {
  const Loop *loop = plan.loop;
  Block entering = loop_preheader(fn, loop), latch = loop_latch(fn, loop);
  for (uint32_t iteration = 0; entering && iteration < plan.trips; iteration++) {
    ArenaMark mark = arena_mark(arena);
    Cloner cloner = iteration_cloner(fn, loop, arena);
    for (uint32_t i = 0; i < plan.counts->exit_count; i++) {
      const LoopExit *exit = &plan.counts->exits[i];
      uint64_t count;
      if (!exit->is_lower_bound && expression_as_unsigned(exit->count, &count) && iteration <= count)
        clone_map(&cloner, exit->condition, value_bool(fn, (iteration == count) == exit->leaves_if));
    }
    entering = peel_iteration(&cloner, loop, entering, latch);
    arena_release(arena, mark);
  }
  if (!entering) return;
  Block nowhere = block_create(fn, loop->header);
  append_unreachable(fn, nowhere);
  phis_remove_edge(fn, loop->header, entering);
  edges_retarget(fn, entering, loop->header, nowhere);
}

/* Returns whether another round may find more. */
static bool unroll_round(Unroller *unroller) {
  PassContext *context = unroller->context;
  Function *fn = unroller->fn;
  Arena *arena = context->scratch;
  simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  unroller->all = evolutions_create(fn, tree, forest, arena);
  unroller->rehearsal = (Rehearsal){.fn = fn, .arena = arena};

  Array(Plan) plans = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    if (loop->height || !loop_is_simple(fn, loop, arena)) continue;
    const LoopCounts *counts = loop_counts(unroller->all, loop);
    uint32_t trips = trips_to_unroll(unroller, loop, counts);
    if (REWRITE(context, trips)) array_push(arena, &plans, (Plan){loop, counts, trips});
  }
  bool frees_outer_loops = false;
  for (uint32_t i = 0; i < plans.count; i++) loop_close(fn, tree, plans.items[i].loop, arena);
  for (uint32_t i = 0; i < plans.count; i++) {
    Plan plan = plans.items[i];
    remark(context, fn, notes_of(fn, block_terminator(fn, loop_latch(fn, plan.loop)))->location,
           REMARK_PASSED, "FullyUnrolled", "completely unrolled loop with %u iterations", plan.trips);
    unroll(fn, plan, arena);
    frees_outer_loops |= plan.loop->parent != nullptr;
  }
  if (plans.count) prune_unreachable(context, fn);
  return frees_outer_loops;
}

bool unroll_in_full(PassContext *context, Function *fn, bool is_before_vectorization) {
  uint32_t version = fn->cfg_version;
  Unroller unroller = {.context = context, .fn = fn, .is_before_vectorization = is_before_vectorization};
  for (uint32_t round = 0; round < LIMIT_NEST_HEIGHT && unroll_round(&unroller);) round++;
  return fn->cfg_version != version;
}

bool unroll_short_loops(PassContext *context, Function *fn) { return unroll_in_full(context, fn, true); }
