/* The loop vectorizer's pass: for each innermost loop, a model, a plan, and then code.
 *
 *   model.c, reshape.c       what the loop computes, as formulas
 *   strategy.c               how to carry each part of its state; helped by reduction.c, selection.c
 *                            and ranking.c
 *   streams.c, dependence.c  how to access memory, and in which order
 *   plan.c, cost.c           whether it pays, and the shape of the loops
 *   skeleton.c, blocks.c     the control flow; widen.c, access.c, carry.c and search.c fill it
 *
 * docs/vectorizer.md explains the strategies. */
#include "loop/form.h"
#include "vector/skeleton.h"

enum { MAX_MODELS = 4 };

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
  uint32_t lanes = hinted_number(module, id, "llvm.loop.vectorize.width", NULL);
  uint32_t parts = hinted_number(module, id, "llvm.loop.interleave.count", NULL);
  if (!lanes) lanes = options->force_vector_width;
  if (options->force_vector_interleave) parts = options->force_vector_interleave;
  if ((has_switch && !is_enabled) || lanes == 1 || hinted_number(module, id, "llvm.loop.isvectorized", NULL))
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

/* The loop as it is written, and then ever longer scans. */
static uint32_t list_models(Model *models) {
  uint32_t count = 1;
  count += model_reroll(&models[0], &models[count]);
  count += model_flatten(&models[count - 1], &models[count]);
  return count;
}

static String describe(const Plan *plan, Arena *arena) {
  static const char *const phrases[STRATEGY_COUNT] = {
      [STRATEGY_REDUCE] = "a reduction",
      [STRATEGY_EXTREME] = "an extreme",
      [STRATEGY_LOCATE] = "an extreme and where it is",
      [STRATEGY_RANK] = "the best few",
      [STRATEGY_LAST] = "the last match",
      [STRATEGY_SCAN] = "a running value",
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
  return arena_format(arena, "%s%s%s%s", text.bytes, model_leaves_early(model) ? "; it may leave early" : "",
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

static bool put_in_form(const Dominators *tree, Model *model) {
  if (!loop_ensure_preheader(model->fn, model->loop, model->arena) ||
      !loop_ensure_dedicated_exits(model->fn, model->loop, model->arena))
    return refuse(model, "its control flow is computed");
  loop_close(model->fn, tree, model->loop, model->arena);
  FOR_EACH_SUCCESSOR (successor, model->fn, model->latch)
    if (model->final_exit && !loop_contains(model->loop, successor)) model->final_exit = successor;
  return true;
}

static bool vectorize(PassContext *context, Function *fn, const Target *target, const Loop *loop,
                      Evolutions **evolutions) {
  Metadata id = loop_id(fn, loop), location = loop_location(fn, loop, id);
  Request request;
  if (!read_request(context, fn, target, id, &request)) return false;
  const Dominators *tree = dominators_of(context, fn);
  if (!*evolutions) *evolutions = evolutions_create(fn, tree, loop->forest, context->scratch);

  Model models[MAX_MODELS];
  Plan plan;
  for (uint32_t i = model_build(&models[0], *evolutions, loop, context->scratch) ? list_models(models) : 0;
       i-- > 0;) {
    if (!plan_loop(&plan, &models[i], target, request) || !put_in_form(tree, &models[i])) continue;
    if (context->wants_remarks)
      remark(context, fn, location, REMARK_PASSED, "Vectorized", "%s",
             describe(&plan, context->scratch).bytes);
    emit_plan(&plan, location);
    return true;
  }
  remark(context, fn, location, REMARK_MISSED, "MissedDetails", "loop not vectorized: %s",
         models[0].obstacle);
  return false;
}

bool vectorize_loops(PassContext *context, Function *fn) {
  if (function_has(fn, ATTRIBUTE_STRICTFP) || fn->module->layout->is_big_endian) return false;
  const Loops *forest = loops_of(context, fn);
  BlockArray headers = {0};
  for (uint32_t i = 0; i < forest->count; i++)
    if (!forest->loops[i]->first_child) array_push(context->scratch, &headers, forest->loops[i]->header);
  if (!headers.count) return false;

  Target target = target_of(fn);
  Evolutions *evolutions = NULL;
  ArenaMark mark = arena_mark(context->scratch);
  uint32_t first_version = fn->cfg_version;
  for (uint32_t i = 0; i < headers.count; i++) {
    uint32_t version = fn->cfg_version;
    vectorize(context, fn, &target, innermost_loop(loops_of(context, fn), headers.items[i]), &evolutions);
    if (fn->cfg_version == version) continue;
    evolutions = NULL;
    arena_release(context->scratch, mark);
    forget_analyses(context);
  }
  return fn->cfg_version != first_version;
}
