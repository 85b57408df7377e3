/* The loop vectorizer's pass: for each innermost loop, a model, a plan, and then code.
 *
 *   model.c                  what the loop computes, as formulas; helped by cells.c, reshape.c and warm_up.c
 *   strategy.c               how to carry each part of its state; helped by reduction.c, selection.c
 *                            and ranking.c
 *   streams.c, dependence.c  how to access memory, and in which order
 *   plan.c, cost.c           whether it pays, and the shape of the loops
 *   skeleton.c, blocks.c     the control flow; widen.c, access.c, carry.c and search.c fill it
 *
 * docs/vectorizer.md explains the strategies. */
#include "loop/form.h"
#include "vector/skeleton.h"

enum { MAX_MODELS = 3 };

/* The number in a hint, or 0. `is_present` may be null. */
static uint32_t hinted_number(const Module *module, Metadata id, const char *name, bool *is_present) {
  uint64_t number = 0;
  bool has_number =
      metadata_as_unsigned(module, metadata_operand(module, loop_hint(module, id, name), 1), &number);
  if (is_present) *is_present = has_number;
  return (uint32_t)MIN(number, UINT32_MAX);
}

/* Whether the loop is to be tried at all. */
static bool read_request(const PassContext *context, const Function *fn, const Target *target, Metadata id,
                         Request *request) {
  const Module *module = fn->module;
  const PassOptions *options = context->options;
  bool has_switch;
  bool is_enabled = hinted_number(module, id, "llvm.loop.vectorize.enable", &has_switch);
  uint32_t lanes = hinted_number(module, id, "llvm.loop.vectorize.width", nullptr);
  uint32_t parts = hinted_number(module, id, "llvm.loop.interleave.count", nullptr);
  if (!lanes) lanes = options->force_vector_width;
  if (options->force_vector_interleave) parts = options->force_vector_interleave;
  if ((has_switch && !is_enabled) || lanes == 1 ||
      hinted_number(module, id, "llvm.loop.isvectorized", nullptr))
    return false;
  *request = (Request){
      .lanes = is_power_of_two(lanes) && lanes <= MAX_LANES ? lanes : 0,
      .parts = MIN(parts, MAX_PARTS),
      .is_forced = is_enabled || lanes,
      .is_eager = is_enabled || lanes || options->speed_level >= 3,
  };
  if (target->name && !target->register_bits) return false;
  bool wants_small =
      options->size_level || function_has(fn, ATTRIBUTE_OPTSIZE) || function_has(fn, ATTRIBUTE_MINSIZE);
  return request->is_forced || (target->name && !options->disable_loop_vectorization && !wants_small);
}

static String describe(const Plan *plan, Arena *arena) {
  static const char *const phrases[STRATEGY_COUNT] = {
      [STRATEGY_REDUCE] = "a reduction",
      [STRATEGY_EXTREME] = "an extreme",
      [STRATEGY_LOCATE] = "an extreme and where it is",
      [STRATEGY_RANK] = "the best few",
      [STRATEGY_LAST] = "the last match",
      [STRATEGY_SCAN] = "a running value",
      [STRATEGY_FILL] = "the latest match",
      [STRATEGY_RECURRENCE] = "the previous value",
      [STRATEGY_COMPRESS] = "a filter",
      [STRATEGY_QUIET] = "a value that seldom changes",
  };
  String text = arena_format(arena, "vectorized loop (vectorization width: %u, interleaved count: %u)",
                             plan->lanes, plan->parts);
  unsigned seen = 0;
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++) {
    Strategy strategy = plan->strategies.groups.items[i].strategy;
    if (!(seen >> strategy & 1))
      text = arena_format(arena, "%s%s %s", text.bytes, seen ? "," : ", carrying", phrases[strategy]);
    seen |= 1U << strategy;
  }
  const Model *model = plan->model;
  return arena_format(arena, "%s%s%s%s%s%s", text.bytes,
                      model->awaited.count ? "; it starts in scalar code" : "",
                      model->cells.count ? "; stores to fixed places wait until it ends" : "",
                      model_leaves_early(model) ? "; it may leave early" : "",
                      model->row_length ? "; its rows are run as one" : "",
                      plan->memory.checks.count ? "; overlap is checked at run time" : "");
}

/* The start of the loop's source range, or else where it branches. */
static Metadata loop_location(const Function *fn, const Loop *loop, Metadata id) {
  Metadata first = metadata_operand(fn->module, id, 1);
  return metadata_kind(fn->module, first) == METADATA_LOCATION
             ? first
             : notes_of(fn, block_terminator(fn, loop->header))->location;
}

typedef struct Vectorizer {
  PassContext *context;
  Function *fn;
  Target target;
  Evolutions *evolutions;
} Vectorizer;

/* A loop for which there is a plan. */
typedef struct Candidate {
  Block header;
  Request request;
  Metadata location;
  Plan *plan;
} Candidate;

static void analyze_function(Vectorizer *vectorizer) {
  PassContext *context = vectorizer->context;
  Function *fn = vectorizer->fn;
  vectorizer->evolutions =
      evolutions_create(fn, dominators_of(context, fn), loops_of(context, fn), context->scratch);
}

/* Plans for the longest scan that allows it, or else says why not. */
static bool find_plan(Vectorizer *vectorizer, Candidate *candidate, bool may_flatten) {
  Arena *arena = vectorizer->context->scratch;
  const Loop *loop = innermost_loop(vectorizer->evolutions->forest, candidate->header);
  Model *models = arena_new(arena, Model, MAX_MODELS);
  uint32_t count = model_build(&models[0], vectorizer->evolutions, loop, arena);
  if (count) {
    count += model_reroll(&models[0], &models[count]);
    count += may_flatten && model_flatten(&models[count - 1], &models[count]);
    candidate->plan = arena_new(arena, Plan, 1);
  }
  const Model *last_tried = &models[0];
  while (count) {
    if (plan_loop(candidate->plan, &models[--count], &vectorizer->target, candidate->request)) return true;
    last_tried = candidate->plan->model;
  }
  remark(vectorizer->context, vectorizer->fn, candidate->location, REMARK_MISSED, "MissedDetails",
         "loop not vectorized: %s", last_tried->obstacle);
  return false;
}

static bool put_in_form(const Vectorizer *vectorizer, const Loop *loop) {
  Function *fn = vectorizer->fn;
  Arena *arena = vectorizer->context->scratch;
  if (!loop_ensure_preheader(fn, loop, arena) || !loop_ensure_dedicated_exits(fn, loop, arena)) return false;
  loop_close(fn, vectorizer->evolutions->tree, loop, arena);
  return true;
}

/* Most loops have no plan, and stay untouched. Those that have one are put in form and planned again, so that
 * no plan mentions what another loop computes inside. Then all can be carried out without a new analysis. */
bool vectorize_loops(PassContext *context, Function *fn) {
  if (function_has(fn, ATTRIBUTE_STRICTFP) || fn->module->layout->is_big_endian ||
      !loops_of(context, fn)->count)
    return false;
  Vectorizer vectorizer = {context, fn, target_of(fn), nullptr};
  analyze_function(&vectorizer);
  const Loops *forest = vectorizer.evolutions->forest;
  Array(Candidate) candidates = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    if (loop->first_child) continue;
    Metadata id = loop_id(fn, loop);
    Candidate candidate = {.header = loop->header, .location = loop_location(fn, loop, id)};
    if (read_request(context, fn, &vectorizer.target, id, &candidate.request) &&
        REWRITE(context, find_plan(&vectorizer, &candidate, true)))
      array_push(context->scratch, &candidates, candidate);
  }
  if (!candidates.count) return false;

  for (Candidate *candidate = candidates.items; candidate < candidates.items + candidates.count;
       candidate++) {
    if (!put_in_form(&vectorizer, candidate->plan->model->loop)) candidate->plan = nullptr;
  }
  analyze_function(&vectorizer);
  for (Candidate *candidate = candidates.items; candidate < candidates.items + candidates.count;
       candidate++) {
    Block formed = candidate->plan ? candidate->plan->model->loop->header : NO_BLOCK;
    if (!formed || !find_plan(&vectorizer, candidate, formed != candidate->header) ||
        candidate->plan->model->loop->header != formed)
      candidate->plan = nullptr;
  }
  for (Candidate *candidate = candidates.items; candidate < candidates.items + candidates.count;
       candidate++) {
    if (!candidate->plan) continue;
    if (context->wants_remarks)
      remark(context, fn, candidate->location, REMARK_PASSED, "Vectorized", "%s",
             describe(candidate->plan, context->scratch).bytes);
    emit_plan(candidate->plan, candidate->location);
  }
  return true;
}
