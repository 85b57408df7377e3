#include "vector/blocks.h"

#include "vector/carry.h"

/* The array of changing values: these, and then the groups' slots. */
enum { STOPPED, INDEX, FIRST_SLOT };

typedef struct Runner {
  Emitter *emitter;
  Value *values;
  uint32_t count;
} Runner;

static Value *slots_of(const Runner *runner) { return runner->values + FIRST_SLOT; }
static Value *snapshot(const Runner *runner) {
  return arena_copy(runner->emitter->arena, runner->values, runner->count * sizeof(Value));
}

/* Stopping */

/* One comparison tests two vectors. */
static void add_nan_tests(Widener *widener, const Group *group, ValueArray *tests) {
  Emitter *emitter = widener->emitter;
  Parts keys = widen(widener, group->key);
  uint32_t parts = widener->window.parts, first = tests->count;
  Value odd = parts % 2 ? emit_compare(emitter, FCMP_UNO, keys[parts - 1], keys[parts - 1]) : NO_VALUE;
  for (uint32_t part = 0; part + 1 < parts; part += 2)
    array_push(emitter->arena, tests, emit_compare(emitter, FCMP_UNO, keys[part], keys[part + 1]));
  if (odd) array_push(emitter->arena, tests, odd);
  if (group->waits_for_number) return;
  /* A NaN that is held already stays, whatever follows. */
  Value held = evaluate(emitter, group->held, NO_VALUE, emitter->entering, nullptr);
  Value is_number =
      build_splat(&emitter->builder, emit_compare(emitter, FCMP_ORD, held, held), widener->window.lanes);
  for (uint32_t i = first; i < tests->count; i++)
    tests->items[i] = emit_binary(emitter, OP_AND, tests->items[i], is_number);
}

/* The lanes in which some part is for scalar code; none if that cannot be. Lanes after such a one may be
 * poison, hence the freezes. */
static Value stopping_lanes(Widener *widener) {
  Emitter *emitter = widener->emitter;
  const Strategies *strategies = &emitter->plan->strategies;
  ValueArray tests = {};
  for (uint32_t part = 0;
       strategies->stops != emitter->model->formulas->never && part < widener->window.parts; part++)
    array_push(emitter->arena, &tests, widen(widener, strategies->stops)[part]);
  for (uint32_t i = 0; i < strategies->groups.count; i++)
    if (strategies->groups.items[i].stops_at_nan)
      add_nan_tests(widener, &strategies->groups.items[i], &tests);
  Value lanes = NO_VALUE;
  for (uint32_t i = 0; i < tests.count; i++) lanes = add_lanes(emitter, lanes, tests.items[i]);
  return lanes && widener->window.mask ? emit_binary(emitter, OP_AND, lanes, widener->window.mask) : lanes;
}

/* Whether the iterations before a stop change nothing, so that scalar code can start at the very lane. */
static bool is_pure_search(const Plan *plan) {
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++) {
    Strategy strategy = plan->strategies.groups.items[i].strategy;
    if (strategy != STRATEGY_QUIET && strategy != STRATEGY_LAST) return false;
  }
  return !plan->model->stores.count && !plan->memory.loads_late;
}

/* One block */

/* A phase is a fork, which a block that stops leaves with the values that it started from. */
typedef struct Phase {
  Fork fork;
  bool settles;  /* Each block is closed: see `carry_settle`. */
  bool is_final; /* No finer phase will try a block again. */
} Phase;

/* A block's work, not yet known to be wanted. */
typedef struct Attempt {
  Widener widener;
  Value *before;
  Value step; /* What the index moves on by; none for as far as the limit. */
  Value stopping_lanes, stops;
} Attempt;

static void advance(Runner *runner, const Phase *phase, Attempt *attempt) {
  Emitter *emitter = runner->emitter;
  carry_step(&attempt->widener);
  runner->values[INDEX] =
      attempt->step ? build_binary(&emitter->builder, OP_ADD, runner->values[INDEX], attempt->step, FLAG_NUW)
                    : emitter->limit;
  if (phase->settles) carry_settle(emitter, slots_of(runner), runner->values[INDEX]);
}

/* Computes as much of the window as is safe before it is known not to stop. */
static Attempt attempt_block(Runner *runner, const Phase *phase, Window window, Value step) {
  Emitter *emitter = runner->emitter;
  Attempt attempt = {widener_start(emitter, window, slots_of(runner)), snapshot(runner), step, NO_VALUE,
                     value_bool(emitter->fn, false)};
  if (!emitter->plan->memory.loads_late) advance(runner, phase, &attempt);
  attempt.stopping_lanes = stopping_lanes(&attempt.widener);
  if (attempt.stopping_lanes) attempt.stops = emit_any(emitter, attempt.stopping_lanes);
  return attempt;
}

/* Leaves the phase if the block stopped, and otherwise stores. */
static void commit(Runner *runner, Phase *phase, Attempt *attempt) {
  Emitter *emitter = runner->emitter;
  const Window *window = &attempt->widener.window;
  if (attempt->stopping_lanes) {
    Block stop = new_block(emitter, "vector.stop"), go_on = new_block(emitter, "vector.commit");
    mark_unlikely(emitter->fn, emit_branch(emitter, attempt->stops, stop, go_on));
    continue_in(emitter, stop);
    attempt->before[STOPPED] = value_bool(emitter->fn, phase->is_final);
    if (phase->is_final && window->parts == 1 && is_pure_search(emitter->plan)) {
      Value lane = emit_zero_count(emitter, INTRINSIC_CTTZ, emit_mask_bits(emitter, attempt->stopping_lanes));
      attempt->before[INDEX] = emit_binary(emitter, OP_ADD, window->index, lane);
    }
    fork_leave(emitter, &phase->fork, attempt->before);
    continue_in(emitter, go_on);
  }
  if (emitter->plan->memory.loads_late) advance(runner, phase, attempt);
  widen_stores(&attempt->widener);
}

static void run_block(Runner *runner, Phase *phase, Window window, Value step) {
  Attempt attempt = attempt_block(runner, phase, window, step);
  commit(runner, phase, &attempt);
}

/* The phases */

/* Between blocks of the main loop nothing is pending, which saves it the phis. */
static Landing open_block_loop(Runner *runner, const char *name, bool settles) {
  Value *slots = slots_of(runner), *constants = snapshot(runner) + FIRST_SLOT;
  if (settles) carry_hide_settled(runner->emitter, slots);
  Landing header = repeat_open(runner->emitter, name, runner->values + INDEX, runner->count - INDEX);
  for (uint32_t i = 0; i < runner->count - FIRST_SLOT; i++)
    if (!slots[i]) slots[i] = constants[i];
  return header;
}

/* Without a target, the loop is kept to one basic block with one exit, which every back end handles well. The
 * last block is taken back afterwards if it stopped. */
static void repeat_in_one_block(Runner *runner, const Phase *phase, Window window, Value step, Value end) {
  Emitter *emitter = runner->emitter;
  Value *values = runner->values;
  Landing header = open_block_loop(runner, "vector.body", phase->settles);
  window.index = values[INDEX];
  Attempt attempt = attempt_block(runner, phase, window, step);
  Value is_done = emit_compare(emitter, ICMP_EQ, values[INDEX], end);
  repeat_close(emitter, &header, values + INDEX, emit_binary(emitter, OP_OR, attempt.stops, is_done),
               "middle.block");
  for (uint32_t i = FIRST_SLOT; i < runner->count; i++)
    if (values[i]) values[i] = emit_select(emitter, attempt.stops, attempt.before[i], values[i]);
  values[INDEX] = emit_select(emitter, attempt.stops, window.index, end);
  values[STOPPED] = attempt.stops;
}

static void repeat_blocks(Runner *runner, Phase *phase, Window window, Value step, Value end) {
  Emitter *emitter = runner->emitter;
  Value *values = runner->values;
  fork_open(emitter, &phase->fork, value_bool(emitter->fn, true), "vector.body", values, runner->count);
  Landing header =
      open_block_loop(runner, phase->settles ? "vector.body" : "vector.single.body", phase->settles);
  window.index = values[INDEX];
  run_block(runner, phase, window, step);
  repeat_close(emitter, &header, values + INDEX, emit_compare(emitter, ICMP_EQ, values[INDEX], end),
               "middle.block");
  values[INDEX] = end;
  fork_close(emitter, &phase->fork);
}

/* The iterations before the stream is aligned. An array that can never be has an arbitrary number. */
static Value emit_head_length(Emitter *emitter, Value index) {
  const Plan *plan = emitter->plan;
  const Transfer *leader = stream_leader(plan->aligned);
  Value address = build_cast(&emitter->builder, OP_PTRTOINT, transfer_address(emitter, leader, index, 0),
                             emitter->model->index_type, 0);
  Value bytes = emit_freeze(emitter, emit_binary(emitter, OP_SUB, emit_index(emitter, 0), address));
  bytes = emit_binary(emitter, OP_AND, bytes, emit_index(emitter, plan->lanes * (uint64_t)leader->size - 1));
  return emit_binary(emitter, OP_UDIV, bytes, emit_index(emitter, (uint64_t)leader->stride));
}

/* Its branch is marked as unlikely to keep it out of the way of short runs; long ones do not notice. */
static void run_head(Runner *runner, Value span) {
  Emitter *emitter = runner->emitter;
  const Plan *plan = emitter->plan;
  Value *values = runner->values;
  Block above = current_block(emitter);
  Fork long_run;
  Value is_long = emit_compare(emitter, ICMP_UGE, span, emit_index(emitter, shortest_aligned_run(plan)));
  if (!fork_open(emitter, &long_run, is_long, "vector.long", values, runner->count)) return;
  if (current_block(emitter) != above) mark_unlikely(emitter->fn, block_terminator(emitter->fn, above));
  Value count = emit_head_length(emitter, values[INDEX]);
  Phase phase = {.settles = true};
  if (fork_open(emitter, &phase.fork, emit_compare(emitter, ICMP_NE, count, emit_index(emitter, 0)),
                "vector.head", values, runner->count)) {
    Window window = {.index = values[INDEX],
                     .lanes = plan->lanes,
                     .parts = 1,
                     .mask = emit_first_lanes(emitter, count, plan->lanes)};
    run_block(runner, &phase, window, count);
    fork_close(emitter, &phase.fork);
  }
  fork_close(emitter, &long_run);
}

static Value end_of_blocks(Emitter *emitter, Value index, Value step) {
  Value span = emit_binary(emitter, OP_SUB, emitter->limit, index);
  return emit_binary(emitter, OP_SUB, emitter->limit, emit_binary(emitter, OP_UREM, span, step));
}

/* Runs whole blocks of this many parts. Without a head, gives where they end if none stops. */
static Value run_loop(Runner *runner, uint32_t parts, bool is_main) {
  Emitter *emitter = runner->emitter;
  const Plan *plan = emitter->plan;
  Value *values = runner->values, step = emit_index(emitter, (uint64_t)plan->lanes * parts);
  Value span = emit_binary(emitter, OP_SUB, emitter->limit, values[INDEX]);
  Value end = end_of_blocks(emitter, values[INDEX], step);
  bool surely_runs = is_main && plan->minimum >= plan->lanes * parts && !plan->has_stretches;
  Value runs = surely_runs ? value_bool(emitter->fn, true) : emit_compare(emitter, ICMP_UGE, span, step);
  Fork fork;
  if (!fork_open(emitter, &fork, runs, is_main ? "vector.main" : "vector.single", values, runner->count))
    return end;
  if (is_main && plan->aligned) {
    run_head(runner, span);
    end = end_of_blocks(emitter, values[INDEX], step);
  }

  uint64_t length;
  bool runs_once = !plan->may_stop && value_as_unsigned(emitter->fn, span, &length) &&
                   length < 2 * (uint64_t)plan->lanes * parts;
  Phase phase = {.settles = is_main && !runs_once, .is_final = !is_main || !plan->has_single_vectors};
  Window window = {.index = values[INDEX], .lanes = plan->lanes, .parts = parts};
  carry_split(emitter, slots_of(runner), parts);
  if (runs_once) run_block(runner, &phase, window, step);
  else if (!plan->target.name && !emitter->model->stores.count)
    repeat_in_one_block(runner, &phase, window, step, end);
  else repeat_blocks(runner, &phase, window, step, end);
  carry_merge(emitter, slots_of(runner), parts);
  fork_close(emitter, &fork);
  return end;
}

/* Gives where they end. */
static Value run_halved_vectors(Runner *runner) {
  Emitter *emitter = runner->emitter;
  Value *values = runner->values, left = emit_binary(emitter, OP_SUB, emitter->limit, values[INDEX]);
  for (uint32_t lanes = emitter->plan->lanes / 2; lanes >= emitter->plan->fewest_lanes; lanes /= 2) {
    Value step = emit_index(emitter, lanes);
    Value fits =
        emit_compare(emitter, ICMP_NE, emit_binary(emitter, OP_AND, left, step), emit_index(emitter, 0));
    Phase phase = {.is_final = true};
    if (!fork_open(emitter, &phase.fork, fits, "vector.half", values, runner->count)) continue;
    run_block(runner, &phase, (Window){.index = values[INDEX], .lanes = lanes, .parts = 1}, step);
    fork_close(emitter, &phase.fork);
  }
  return values[INDEX];
}

static void run_tail(Runner *runner) {
  Emitter *emitter = runner->emitter;
  const Plan *plan = emitter->plan;
  Value *values = runner->values, limit = emitter->limit;
  Value is_left = emit_binary(emitter, OP_AND, emit_compare(emitter, ICMP_NE, values[INDEX], limit),
                              build_not(&emitter->builder, values[STOPPED]));
  Phase phase = {.is_final = true};
  if (!fork_open(emitter, &phase.fork, is_left, "vector.tail", values, runner->count)) return;
  Window window = {
      .index = values[INDEX], .lanes = plan->lanes, .parts = 1, .overhangs = plan->tail == TAIL_MASKED};
  if (window.overhangs) {
    window.mask = emit_first_lanes(emitter, emit_binary(emitter, OP_SUB, limit, values[INDEX]), plan->lanes);
  } else {
    window.index = emit_binary(emitter, OP_SUB, limit, emit_index(emitter, plan->lanes));
    window.mask = build_not(
        &emitter->builder,
        emit_first_lanes(emitter, emit_binary(emitter, OP_SUB, values[INDEX], window.index), plan->lanes));
  }
  run_block(runner, &phase, window, NO_VALUE);
  fork_close(emitter, &phase.fork);
}

Progress run_blocks(Emitter *emitter, Value *states) {
  const Plan *plan = emitter->plan;
  Runner runner = {.emitter = emitter, .count = FIRST_SLOT + carry_slot_count(plan)};
  Value *values = runner.values = arena_new(emitter->arena, Value, runner.count), goal = emitter->limit;
  values[STOPPED] = value_bool(emitter->fn, false);
  values[INDEX] = emitter->begin;
  carry_start(emitter, slots_of(&runner));
  if (plan->may_stop || !is_pure_search(plan) || plan->tail == TAIL_SCALAR) {
    Value end = run_loop(&runner, plan->parts, true);
    if (plan->has_single_vectors) end = run_loop(&runner, 1, false);
    if (plan->tail != TAIL_SCALAR) run_tail(&runner);
    else goal = plan->fewest_lanes < plan->lanes || plan->aligned ? run_halved_vectors(&runner) : end;
  }
  Progress progress = {value_is_zero(emitter->fn, values[STOPPED]) ? goal : values[INDEX], goal,
                       values[STOPPED]};
  carry_finish(emitter, slots_of(&runner), progress.index, states);
  return progress;
}
