/* Decides whether and how to vectorize: strategies, then memory, then the shape of the loops. */
#include "vector/plan.h"

#include "analysis/pointer.h"
#include "vector/narrow.h"
#include "vector/warm_up.h"

enum {
  WIDEST_REGISTERS = 4, /* That one value may fill. */
  BLOCK_COST = 64,      /* A block grows until it costs about this much. */
  MOST_SUMS = 8,        /* The registers of one reduction that keep the adders busy. */
  FORCED_LANES = 4,     /* When there is no target to ask. */
  SHORTEST_MAP = 4,     /* With masks, the fewest iterations for which one vector beats scalar code... */
  SHORTEST_FOLD = 8,    /* ...and when its lanes must also be combined. */
  SHORTEST_LOCATE = 12, /* ...and then searched. */
  SHORTEST_SEARCH = 32, /* The fewest iterations that pay for handing over to scalar code and back. */
  MOST_HALVINGS = 2,    /* Of the vector, for the tail. */
};

static uint32_t floor_power_of_two(uint64_t number) {
  return 1U << floor_log2(MIN(MAX(number, 1), UINT64_C(1) << 30));
}

static bool has_strategy(const Plan *plan, Strategy strategy) {
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++)
    if (plan->strategies.groups.items[i].strategy == strategy) return true;
  return false;
}

/* What is evaluated where */

static void collect_for_group(Plan *plan, const Group *group) {
  Formulas *all = plan->model->formulas;
  Evaluated *sets = &plan->evaluated;
  if (group->strategy == STRATEGY_COMPRESS || group->strategy == STRATEGY_FILL)
    formula_set_add(all, &sets->body, group->guard);
  formula_set_add(all, &sets->body, group->input);
  formula_set_add(all, &sets->body, group->second_input);
  formula_set_add(all, &sets->body, group->stops_at_nan ? group->key : nullptr);
  formula_set_add(all, &sets->tested, group->stops_at_nan ? group->key : nullptr);
  plan->may_stop |= group->stops_at_nan || group->waits_for_number;
  plan->reenters |= (group->stops_at_nan || group->waits_for_number) && plan->target.name;
  if (!group->needs_search) return;
  formula_set_add(all, &sets->searched, group->guard);
  formula_set_add(all, &sets->searched, group->key);
  formula_set_add(all, &sets->reread, group->guard);
  formula_set_add(all, &sets->reread, group->key);
  formula_set_add(all, &sets->reread, group->held);
  for (StateSet rest = group->members; rest; rest &= rest - 1)
    formula_set_add(all, &sets->reread, plan->strategies.payloads[first_member(rest)]);
}

static void collect_formulas(Plan *plan) {
  const Model *model = plan->model;
  Formulas *all = model->formulas;
  Formula stops = plan->strategies.stops;
  plan->evaluated = (Evaluated){};
  plan->may_stop = stops != all->never || model->awaited.count;
  plan->reenters = plan->strategies.quiet || model->awaited.count;
  formula_set_add(all, &plan->evaluated.body, stops);
  formula_set_add(all, &plan->evaluated.tested, stops);
  formula_set_add(all, &plan->evaluated.searched, plan->strategies.restart);
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++)
    collect_for_group(plan, &plan->strategies.groups.items[i]);
  for (uint32_t i = 0; i < model->stores.count; i++) {
    const Store *store = &model->stores.items[i];
    StateSet steering = store->address->states;
    if (!is_single_state(steering) ||
        group_of(&plan->strategies, first_member(steering))->strategy != STRATEGY_COMPRESS)
      formula_set_add(all, &plan->evaluated.body, store->address);
    formula_set_add(all, &plan->evaluated.body, store->value);
    formula_set_add(all, &plan->evaluated.body, store->mask);
  }
  /* A state with a value in each lane brings in whatever its update is made of. */
  if (stops->states & ~plan->strategies.quiet) plan->evaluated.tested = plan->evaluated.body;
}

static bool check_formulas(Plan *plan, const FormulaSet *set) {
  Model *model = plan->model;
  for (uint32_t i = 0; i < set->members.count; i++) {
    Formula formula = set->members.items[i];
    if (formula->uses_rows) return refuse(model, "its rows are not contiguous");
    if (plan->may_stop &&
        (formula->is_steered || (formula->may_trap && formula->states & ~plan->strategies.quiet)))
      return refuse(model, "its own state decides what it loads or divides by");
    if (model_leaves_early(model) && formula->may_trap && formula->kind != FORMULA_LOAD)
      return refuse(model, "it may leave early, and a division after that point might trap");
    Strategy strategy = formula->kind == FORMULA_STATE
                            ? group_of(&plan->strategies, formula->number)->strategy
                            : STRATEGY_QUIET;
    if (strategy != STRATEGY_QUIET && !strategy_scans(strategy) && strategy != STRATEGY_RECURRENCE)
      return refuse(model, "each iteration needs a value that the one before it computes");
  }
  return true;
}

static bool analyze(Plan *plan, Permissions permissions) {
  Model *model = plan->model;
  if (!choose_strategies(model, permissions, &plan->strategies)) return false;
  for (uint32_t i = 0; target_has(&plan->target, TARGET_GROUPED_SUMS) && i < plan->strategies.groups.count;
       i++)
    match_grouped_sum(model->formulas, &plan->target, &plan->strategies.groups.items[i]);
  collect_formulas(plan);
  return check_formulas(plan, &plan->evaluated.body) && check_formulas(plan, &plan->evaluated.searched) &&
         find_streams(model, &plan->strategies, &plan->target, &plan->evaluated, &plan->memory) &&
         order_memory(model, &plan->memory, plan->may_stop);
}

static bool analyze_model(Plan *plan) {
  return analyze(plan, (Permissions){&plan->target, true}) ||
         (plan->memory.overwrites_reread && analyze(plan, (Permissions){&plan->target, false}));
}

/* Waiting for the loop to warm up is better than failing, and than holding states still. */
static bool analyze_best_model(Plan *plan) {
  Plan warm = *plan;
  Model *cold = plan->model;
  bool is_possible = analyze_model(plan);
  if ((is_possible && !plan->strategies.quiet) || !plan->target.name) return is_possible;
  warm.model = arena_new(cold->arena, Model, 1);
  if (!model_warmed_up(cold, warm.model) || !analyze_model(&warm) || (is_possible && warm.strategies.quiet))
    return is_possible;
  *plan = warm;
  return true;
}

/* Leaving */

/* The end of vector code knows the final states, and inductions follow from the count. */
static bool is_known_at_end(const Model *model, Value value) {
  value = through_closing_phis(model->fn, value);
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].result == value) return true;
  return induction_of(model, model->loop, value).start;
}

static bool is_used_after_final_exit(const Model *model, Value value) {
  const Function *fn = model->fn;
  FOR_EACH_USE (use, fn, value) {
    Value user = use_user(fn, use);
    if (loop_contains(model->loop, block_of(fn, user))) continue;
    if (!loop_contains(model->loop, use_block(fn, use)) || use_block(fn, use) == model->latch) return true;
  }
  return false;
}

static bool can_finish(const Plan *plan) {
  const Model *model = plan->model;
  if (!model->final_exit || plan->memory.reads_next_iteration || plan->memory.leaves_last_store) return false;
  uint32_t exits_from_latch = 0;
  FOR_EACH_SUCCESSOR (successor, model->fn, model->latch)
    exits_from_latch += !loop_contains(model->loop, successor);
  FOR_EACH_LOOP_BLOCK (block, model->loop)
    FOR_EACH_INSTRUCTION (value, model->fn, block)
      if (is_used_after_final_exit(model, value) && !is_known_at_end(model, value)) return false;
  return exits_from_latch == 1;
}

/* The shape of the loops */

/* Taking the widest registers apart and joining them costs more than loading and storing half as much at a
 * time. That does not hold for pairs and gathers, which are shuffled anyway, nor for a loop that has to find
 * a lane.
 */
static bool widens_in_place(const Plan *plan) {
  for (uint32_t i = 0; i < plan->memory.streams.count; i++)
    if (plan->memory.streams.items[i]->factor == 2 || plan->memory.streams.items[i]->kind == STREAM_SCATTERED)
      return false;
  return plan->target.register_bits > 2 * SEGMENT_BITS && !plan->may_stop &&
         !plan->evaluated.searched.members.count;
}

static uint32_t natural_lanes(const Plan *plan) {
  uint32_t register_bits = plan->target.register_bits, narrowest = 64, lanes = MAX_LANES;
  if (!register_bits) return FORCED_LANES;
  for (uint32_t i = 0; i < plan->memory.transfers.count; i++) {
    const Transfer *transfer = plan->memory.transfers.items[i];
    if (transfer->is_in_body || formula_set_has(&plan->evaluated.searched, transfer->data))
      narrowest = MIN(narrowest, 8 * (uint32_t)transfer->size);
  }
  uint32_t extension_registers = widens_in_place(plan) ? 1 : WIDEST_REGISTERS;
  for (uint32_t i = 0; i < plan->evaluated.body.members.count; i++) {
    Formula formula = plan->evaluated.body.members.items[i];
    uint32_t width = type_width(plan->model->fn->module, formula_type(formula));
    if (!formula->varies || width < 8) continue;
    bool is_extension =
        formula_is(formula, OP_SEXT) || formula_is(formula, OP_ZEXT) || formula_is(formula, OP_FPEXT);
    lanes = MIN(lanes, (is_extension ? extension_registers : WIDEST_REGISTERS) * register_bits / width);
    if (!plan->memory.transfers.count) narrowest = MIN(narrowest, width);
  }
  return floor_power_of_two(MIN(lanes, register_bits / narrowest));
}

static uint32_t natural_parts(const Plan *plan) {
  const Model *model = plan->model;
  if (!plan->target.name) return 1;
  uint32_t parts = model->stores.count || plan->strategies.quiet ? 4 : 8, accumulators = 0;
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++) {
    const Group *group = &plan->strategies.groups.items[i];
    if (accumulator_count(group))
      accumulators += accumulator_count(group) * registers_for(plan, formula_type(group->input), plan->lanes);
  }

  uint32_t most =
      has_strategy(plan, STRATEGY_REDUCE) && plan->strategies.groups.count == 1 ? MOST_SUMS : UINT32_MAX;
  if (accumulators) parts = MIN(parts, MIN(plan->target.register_count / 2, most) / accumulators);
  /* A block of LOCATE ends in a reduction across lanes, which only a long block amortizes. */
  parts = MIN(parts, (has_strategy(plan, STRATEGY_LOCATE) ? 2 * BLOCK_COST : BLOCK_COST) /
                         vector_cost(plan, plan->lanes));
  return floor_power_of_two(MIN(parts, model->most_iterations / plan->lanes));
}

static bool takes_mask(const Plan *plan, const Stream *stream) {
  return (stream_is_contiguous(stream) || stream->kind == STREAM_APPENDED) &&
         is_power_of_two(stream->factor) &&
         target_masks_accesses(&plan->target, 8 * (uint64_t)stream_leader(stream)->size);
}

static Tail best_tail(const Plan *plan) {
  if (!plan->target.name || has_strategy(plan, STRATEGY_RECURRENCE)) return TAIL_SCALAR;
  Tail tail = target_has(&plan->target, TARGET_MASK_REGISTERS) && !plan->memory.reads_ahead ? TAIL_MASKED
                                                                                            : TAIL_OVERLAPPED;
  for (uint32_t i = 0; i < plan->memory.streams.count; i++) {
    const Stream *stream = plan->memory.streams.items[i];
    const Transfer *leader = stream_leader(stream);
    bool is_widened = leader->is_in_body || stream->members.count > 1 ||
                      formula_set_has(&plan->evaluated.searched, leader->data);
    /* Masked lanes in a page that is not mapped cost a great deal, and arrays often start a page. */
    if (leader->stride < 0) tail = TAIL_OVERLAPPED;
    if (takes_mask(plan, stream) || stream->kind == STREAM_UNIFORM || !is_widened) continue;
    /* A mask would make these accesses slow. A load from a known address can do without. */
    if (leader->is_store || !leader->start) return TAIL_SCALAR;
    tail = TAIL_OVERLAPPED;
  }
  return tail;
}

static bool starts_aligned(const Plan *plan, const Transfer *transfer) {
  Expressions *expressions = model_expressions(plan->model);
  Value base = expression_base(expressions, transfer->start);
  uint32_t bytes = plan->target.register_bits / 8;
  Wide offset;
  return expressions_differ_by(transfer->start, expression_value(expressions, base), &offset) &&
         offset % bytes == 0 && known_align_log2(plan->model->fn, base) >= floor_log2(bytes);
}

/* A vector that straddles two cache lines costs twice, and a store more than a load. Stores come first. */
static const Stream *stream_to_align(const Plan *plan) {
  if (plan->tail == TAIL_SCALAR || plan->memory.loads_late ||
      plan->model->most_iterations < 2 * shortest_aligned_run(plan) ||
      plan->target.register_bits <= SEGMENT_BITS)
    return nullptr;

  for (uint32_t i = 0; i < plan->memory.streams.count; i++) {
    const Stream *stream = plan->memory.streams.items[i];
    const Transfer *leader = stream_leader(stream);
    uint64_t bits = 8 * (uint64_t)leader->size * plan->lanes;
    bool is_wide = bits > SEGMENT_BITS && bits <= plan->target.register_bits;
    if (stream_is_contiguous(stream) && is_power_of_two(stream->factor) && leader->stride > 0 &&
        leader->is_in_body && is_wide)
      return starts_aligned(plan, leader) ? nullptr : stream;
  }
  return nullptr;
}

/* Shuffles are quickest within a segment of the register. Where all streams are pairs, and no lane needs its
 * neighbours or a mask, the lanes can stay in the order that those give. */
static bool may_pair_in_segments(const Plan *plan) {
  if (plan->model->states.count || plan->may_stop || plan->target.register_bits <= SEGMENT_BITS) return false;
  for (uint32_t i = 0; i < plan->memory.transfers.count; i++) {
    const Transfer *transfer = plan->memory.transfers.items[i];
    if (transfer->stream->kind != STREAM_UNIFORM &&
        (transfer->stream->factor != 2 || 8 * transfer->size * plan->lanes != plan->target.register_bits ||
         transfer->size < 4))
      return false;
  }
  for (uint32_t i = 0; i < plan->evaluated.body.members.count; i++) {
    Formula formula = plan->evaluated.body.members.items[i];
    if (formula->kind == FORMULA_OPERATION && formula->may_trap) return false;
  }
  return true;
}

static bool choose_block(Plan *plan, Request request) {
  Model *model = plan->model;
  uint32_t most =
      request.lanes ? request.lanes : MIN(natural_lanes(plan), floor_power_of_two(model->most_iterations));
  model->obstacle = "it has too few iterations";
  for (plan->lanes = most; plan->lanes >= 2; plan->lanes /= 2) {
    if (!memory_allows_block(model, &plan->memory, plan->lanes, plan->may_stop)) {
      model->obstacle = "an iteration reads or overwrites what one shortly before it stores";
    } else if (request.is_forced ||
               4 * vector_cost(plan, plan->lanes) < 3 * plan->lanes * scalar_cost(plan)) {
      plan->parts = request.parts ? request.parts : natural_parts(plan);
      if (has_strategy(plan, STRATEGY_RANK)) plan->parts = MIN(plan->parts, MAX_PARTS / MAX_RANKED);
      while (!memory_allows_block(model, &plan->memory, (uint64_t)plan->lanes * plan->parts, plan->may_stop))
        plan->parts /= 2;
      return true;
    } else {
      model->obstacle = "vector code would be no faster on this target";
    }
  }
  return false;
}

/* Without mask registers, a masked store takes some processors as long as a dozen plain ones. */
static bool prefers_halving(const Plan *plan) {
  const Model *model = plan->model;
  if (!plan->target.name || model->states.count || model->is_reshaped || plan->may_stop ||
      plan->has_stretches)
    return false;
  bool always_stores = false;
  for (uint32_t i = 0; i < model->stores.count; i++) always_stores |= !model->stores.items[i].mask;
  return always_stores && (plan->tail == TAIL_SCALAR || !target_has(&plan->target, TARGET_MASK_REGISTERS));
}

static void halve_tail(Plan *plan) {
  uint32_t fewest =
      plan->target.register_bits > SEGMENT_BITS && plan->lanes <= SHORTEST_MAP ? 2 : SHORTEST_MAP;
  plan->tail = TAIL_SCALAR;
  plan->minimum = plan->fewest_lanes = MIN(plan->lanes, MAX(plan->lanes >> MOST_HALVINGS, fewest));
}

static void shape_loops(Plan *plan, Request request) {
  uint64_t constant_count;
  plan->tail = best_tail(plan);
  plan->has_single_vectors = plan->parts > 1 && plan->target.name;
  plan->aligned = stream_to_align(plan);
  plan->pairs_in_segments = may_pair_in_segments(plan);
  plan->minimum = plan->lanes * (plan->has_single_vectors ? 1 : plan->parts);
  plan->fewest_lanes = plan->lanes;
  if (prefers_halving(plan) && (request.is_eager || plan->target.register_bits > SEGMENT_BITS))
    halve_tail(plan);
  if (plan->tail == TAIL_MASKED)
    plan->minimum = MIN(plan->lanes, plan->model->states.count ? SHORTEST_FOLD : SHORTEST_MAP);
  if (plan->tail == TAIL_MASKED && has_strategy(plan, STRATEGY_LOCATE))
    plan->minimum = MAX((uint32_t)SHORTEST_LOCATE, plan->lanes / 2);
  /* A wide search seldom has to loop, and so has no branch to mispredict. */
  plan->search_lanes = plan->tail == TAIL_MASKED ? MIN(2 * plan->lanes, MAX_LANES) : plan->lanes;
  bool is_constant = plan->may_finish && !plan->may_stop && !plan->has_stretches &&
                     expression_as_unsigned(plan->model->iterations, &constant_count);
  if (is_constant && is_power_of_two(constant_count) && constant_count >= plan->lanes &&
      constant_count <= MIN(8 * plan->lanes, MAX_LANES))
    plan->search_lanes = (uint32_t)constant_count;
}

static bool reads_floats(const Plan *plan) {
  for (uint32_t i = 0; i < plan->memory.transfers.count; i++)
    if (type_is_float(formula_type(plan->memory.transfers.items[i]->data))) return true;
  return false;
}

/* A short loop of varying length cannot make up for overlap checks, or for folding its lanes at the end. */
static bool is_over_too_soon(const Plan *plan) {
  enum { SHORT_RUN = 16 };
  const Model *model = plan->model;
  return (plan->memory.checks.count || model->states.count) && !model->is_reshaped &&
         !expression_is_constant(model->last_iteration) &&
         likely_most(model->formulas->evolutions, model->loop) < SHORT_RUN;
}

bool plan_loop(Plan *plan, Model *model, const Target *target, Request request) {
  *plan = (Plan){.model = model, .target = *target};
  if (!model->states.count && !model->stores.count && !model_leaves_early(model))
    return refuse(model, "it has nothing to compute");
  /* Without a count, most loops are short walks over strings. */
  if (!model->last_iteration && !request.is_eager)
    return refuse(model, "its length is not known in advance; -O3 vectorizes such loops");
  narrow_stored_values(model);
  if (!analyze_best_model(plan)) return false;
  model = plan->model;
  plan->has_stretches = plan->memory.reads_ahead || plan->memory.crossings.count;
  plan->reenters |= plan->has_stretches;
  uint64_t fewest = plan->reenters ? SHORTEST_SEARCH : model->states.count ? SHORTEST_FOLD + 1 : 0;
  if ((model->most_iterations < fewest || is_over_too_soon(plan)) && !request.is_forced)
    return refuse(model, "it has too few iterations");
  if (plan->reenters && !request.is_eager && !reads_floats(plan))
    return refuse(model, "searches through integers are mostly short; -O3 vectorizes them");
  plan->may_finish = can_finish(plan);
  if (!choose_block(plan, request)) return false;
  shape_loops(plan, request);
  if (model->most_iterations < plan->minimum && !request.is_forced)
    return refuse(model, "it has too few iterations");
  return !model->is_reshaped ||
         (plan->may_finish && !plan->may_stop && !plan->reenters && plan->tail != TAIL_SCALAR) ||
         refuse(model, "scalar code would have to take over within a row");
}
