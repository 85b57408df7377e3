#include "vector/skeleton.h"

#include "pass/clone.h"
#include "pass/emit.h"
#include "vector/blocks.h"
#include "vector/carry.h"

/* What passes between vector and scalar code: these, and then the states. */
enum {
  POINT_INDEX,
  POINT_BUDGET, /* How many iterations scalar code ran last time. Only if vector code re-enters. */
  POINT_STATES,
};

/* No array has this many elements, and below it no extent's length overflows. */
static const uint64_t ABSURD_COUNT = UINT64_C(1) << 40;

typedef struct Skeleton {
  Emitter emitter;
  Value count; /* The iterations that vector code may run. */
  Value *start;
  uint32_t size;
  Landing scalar, enter, again, replay;
} Skeleton;

static Value *new_point(Skeleton *skeleton) {
  return arena_new(skeleton->emitter.arena, Value, skeleton->size);
}

static Value emit_here(Emitter *emitter, Expression expression, Type type) {
  return emit_expression(&emitter->builder, model_expressions(emitter->model), expression, type);
}

/* Before vector code */

static Value emit_count(Emitter *emitter) {
  const Model *model = emitter->model;
  Expression count = emitter->plan->may_finish ? model->iterations : model->last_iteration;
  if (!count) return emit_index(emitter, low_bits(type_width(emitter->fn->module, model->index_type) - 1));
  Value iterations = emit_here(emitter, count, model->index_type);
  /* Unless the last iteration leaves from the latch, it may leave before its loads. */
  bool needs_another = emitter->plan->memory.reads_next_iteration && !model->final_exit;
  return needs_another ? emit_intrinsic(emitter, INTRINSIC_USUB_SAT, iterations, emit_index(emitter, 1))
                       : iterations;
}

/* Whether the arrays overlap, or the model does not apply. */
static Value emit_conflicts(Skeleton *skeleton) {
  Emitter *emitter = &skeleton->emitter;
  const Plan *plan = emitter->plan;
  Type type = emitter->model->index_type;
  uint64_t reach = (uint64_t)plan->lanes * plan->parts - 1;
  Value conflicts = value_bool(emitter->fn, false), one = emit_index(emitter, 1);
  for (uint32_t i = 0; i < plan->memory.checks.count; i++) {
    const OverlapCheck *check = &plan->memory.checks.items[i];
    Value below = emit_binary(emitter, OP_ADD, emit_here(emitter, check->below, type),
                              emit_index(emitter, (uint64_t)check->below_rate * reach));
    Value above = emit_binary(emitter, OP_ADD, emit_here(emitter, check->above, type),
                              emit_index(emitter, (uint64_t)check->above_rate * reach));
    Value slack = emit_binary(emitter, OP_SUB, below, one);
    Value position = emit_binary(emitter, OP_ADD, emit_here(emitter, check->difference, type), slack);
    conflicts =
        emit_binary(emitter, OP_OR, conflicts,
                    emit_compare(emitter, ICMP_ULT, position, emit_binary(emitter, OP_ADD, above, slack)));
  }
  if (plan->memory.bounds_count) {
    uint64_t absurd = MIN(ABSURD_COUNT, low_bits(type_width(emitter->fn->module, type)) >> 22);
    conflicts = emit_binary(emitter, OP_OR, conflicts,
                            emit_compare(emitter, ICMP_UGE, skeleton->count, emit_index(emitter, absurd)));
  }
  if (emitter->model->precondition) {
    Value holds =
        evaluate(emitter, emitter->model->precondition, NO_VALUE, skeleton->start + POINT_STATES, nullptr);
    conflicts = emit_binary(emitter, OP_OR, conflicts, build_not(&emitter->builder, holds));
  }
  /* The address of an access that never runs may be poison. */
  return emit_freeze(emitter, conflicts);
}

/* How many iterations from `index` on keep clear of a crossing; 0 within it. */
static Value emit_clearance(Emitter *emitter, const Crossing *crossing, Value index) {
  Type type = emitter->model->index_type;
  int64_t block = (int64_t)emitter->plan->lanes * emitter->plan->parts;
  int64_t below = crossing->below + crossing->below_rate * block,
          above = crossing->above + crossing->above_rate * block;
  Value rate = emit_index(emitter, (uint64_t)crossing->rate);
  Value distance = emit_freeze(
      emitter, emit_affine(emitter, type, emit_here(emitter, crossing->distance, type), rate, index));
  Value ahead = emit_binary(emitter, OP_SUB, value_signed(emitter->fn, type, -below), distance);
  Value until = emit_binary(emitter, OP_UDIV,
                            emit_intrinsic(emitter, INTRINSIC_SMAX, ahead, emit_index(emitter, 0)), rate);
  Value has_passed = emit_compare(emitter, ICMP_SGE, distance, value_signed(emitter->fn, type, above));
  return emit_select(emitter, has_passed, value_signed(emitter->fn, type, -1), until);
}

/* How far every stream that reads ahead stays in the page where it now is, and no streams cross. */
static Value emit_limit(Skeleton *skeleton, Value index) {
  Emitter *emitter = &skeleton->emitter;
  const Plan *plan = emitter->plan;
  Value limit = skeleton->count, page = emit_index(emitter, plan->target.page_size);
  for (uint32_t i = 0; i < plan->memory.streams.count; i++) {
    if (!plan->memory.streams.items[i]->reads_ahead) continue;
    const Transfer *leader = stream_leader(plan->memory.streams.items[i]);
    Value address = build_cast(&emitter->builder, OP_PTRTOINT, transfer_address(emitter, leader, index, 0),
                               emitter->model->index_type, 0);
    Value offset = emit_binary(emitter, OP_UREM, address, page),
          stride = emit_index(emitter, (uint64_t)MAX(leader->stride, -leader->stride));
    Value room = leader->stride > 0 ? emit_binary(emitter, OP_SUB, page, offset)
                                    : emit_binary(emitter, OP_ADD, offset, stride);
    limit = emit_intrinsic(emitter, INTRINSIC_UMIN, limit,
                           emit_binary(emitter, OP_ADD, index, emit_binary(emitter, OP_UDIV, room, stride)));
  }
  for (uint32_t i = 0; i < plan->memory.crossings.count; i++) {
    Value clear_until = emit_intrinsic(emitter, INTRINSIC_UADD_SAT, index,
                                       emit_clearance(emitter, &plan->memory.crossings.items[i], index));
    limit = emit_intrinsic(emitter, INTRINSIC_UMIN, limit, clear_until);
  }
  return limit;
}

/* Whether scalar code has to go first. */
static Value emit_unfit(Emitter *emitter) {
  const Plan *plan = emitter->plan;
  Value is_unfit = value_bool(emitter->fn, false);
  if (plan->has_stretches)
    is_unfit = emit_compare(emitter, ICMP_ULT, emitter->limit, emit_index(emitter, plan->lanes));
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++) {
    const Group *group = &plan->strategies.groups.items[i];
    if (!group->waits_for_number) continue;
    Value held = evaluate(emitter, group->held, NO_VALUE, emitter->entering, nullptr);
    is_unfit = emit_binary(emitter, OP_OR, is_unfit,
                           emit_freeze(emitter, emit_compare(emitter, FCMP_UNO, held, held)));
  }
  return is_unfit;
}

static void wait_for_warm_up(Skeleton *skeleton, const Value *point) {
  Emitter *emitter = &skeleton->emitter;
  const Model *model = emitter->model;
  for (uint32_t i = 0; i < model->awaited.count; i++) {
    Value holds = evaluate(emitter, model->awaited.items[i], emitter->begin, emitter->entering,
                           model->formulas->always);
    landing_jump_if(emitter, build_not(&emitter->builder, emit_freeze(emitter, holds)), &skeleton->replay,
                    point, "vector.warm");
  }
}

/* Gives the states of the cells their values from memory. */
static void read_cells(Emitter *emitter, Value *states) {
  const Model *model = emitter->model;
  for (const Cell *cell = model->cells.items; cell < model->cells.items + model->cells.count; cell++) {
    const State *state = &model->states.items[cell->contents->number];
    if (cell->is_read)
      states[cell->contents->number] =
          build_load(&emitter->builder, formula_type(cell->contents), cell->pointer, cell->align_log2);
    else if (!state->phi) states[cell->contents->number] = state->start;
    if (cell->is_written->states) states[cell->is_written->number] = value_bool(emitter->fn, false);
  }
}

/* After vector code */

static void write_cells(Emitter *emitter, Value end, const Value *states) {
  const Model *model = emitter->model;
  for (const Cell *cell = model->cells.items; cell < model->cells.items + model->cells.count; cell++) {
    Value is_written = cell->is_written->states ? emit_freeze(emitter, states[cell->is_written->number])
                                                : has_run(emitter, end);
    Fork fork;
    if (!fork_open(emitter, &fork, is_written, "vector.cell", nullptr, 0)) continue;
    build_store(&emitter->builder, states[cell->contents->number], cell->pointer, cell->align_log2);
    fork_close(emitter, &fork);
  }
}

static Value final_value(Skeleton *skeleton, Value value, const Value *states) {
  Emitter *emitter = &skeleton->emitter;
  const Model *model = emitter->model;
  if (is_loop_invariant(model->fn, model->loop, value)) return value;
  value = through_closing_phis(model->fn, value);
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].result == value) return states[i];
  Evolution evolution = induction_of(model, model->loop, value);
  Type type = type_of(model->fn, value);
  Value step = emit_here(emitter, evolution.step, type == TYPE_PTR ? model->index_type : type);
  return emit_affine(emitter, type, emit_here(emitter, evolution.start, type), step,
                     emit_here(emitter, model->last_iteration, model->index_type));
}

/* Leaves the loop if all of it has run. */
static void leave_if_done(Skeleton *skeleton, Progress progress, const Value *point,
                          const Landing *otherwise) {
  Emitter *emitter = &skeleton->emitter;
  const Model *model = emitter->model;
  Function *fn = emitter->fn;
  Value is_at_end = emit_compare(emitter, ICMP_EQ, skeleton->count, progress.goal);
  Value is_done = emit_binary(emitter, OP_AND, is_at_end, build_not(&emitter->builder, progress.stopped));
  FOR_EACH_PHI (phi, fn, model->final_exit)
    phi_add(fn, phi, final_value(skeleton, phi_value_from(fn, phi, model->latch), point + POINT_STATES),
            current_block(emitter));
  if (value_is_all_ones(fn, is_done)) {
    emit_jump(emitter, model->final_exit);
    return;
  }
  landing_note(emitter, otherwise, point);
  emit_branch(emitter, is_done, model->final_exit, otherwise->block);
}

/* Gives a header phi, or its copy, the value that it has at the point. */
static void resume_phi(Emitter *emitter, Value original, Value phi, Block old_predecessor,
                       const Value *point) {
  const Model *model = emitter->model;
  Function *fn = emitter->fn;
  Use use = phi_use_from(fn, phi, old_predecessor);
  Value value = NO_VALUE, start = use_row(fn, use)->value;
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].phi == original) value = point[POINT_STATES + i];
  if (!value) {
    Type type = type_of(fn, phi);
    Value step = emit_here(emitter, induction_of(model, model->loop, original).step,
                           type == TYPE_PTR ? model->index_type : type);
    value = emit_affine(emitter, type, start, step, point[POINT_INDEX]);
  }
  use_set(fn, use, value);
  use_row(fn, use)->incoming = current_block(emitter);
}

/* Replaying */

/* The copy stops short of the last iteration, so it needs none of the exits that are counted. */
static void drop_counted_exits(const Model *model, const Cloner *cloner) {
  Function *fn = model->fn;
  const LoopCounts *counts = loop_counts(model->formulas->evolutions, model->loop);
  for (uint32_t i = 0; i < counts->exit_count; i++) {
    const LoopExit *exit = &counts->exits[i];
    Value branch = cloned_value(cloner, use_user(fn, exit->edge));
    if (!exit_is_counted(model, exit) || opcode_of(fn, branch) != OP_BRANCH ||
        operand(fn, use_user(fn, exit->edge), 0) != exit->condition)
      continue;
    terminator_become_jump(fn, block_of(fn, branch), label_operand(fn, branch, exit->leaves_if ? 2 : 1));
  }
}

static void emit_replay(Skeleton *skeleton, Block preheader) {
  Emitter *emitter = &skeleton->emitter;
  const Model *model = emitter->model;
  Function *fn = emitter->fn;
  Value *point = new_point(skeleton), one = emit_index(emitter, 1);
  block_move(fn, skeleton->replay.block, emitter->anchor);
  landing_enter(emitter, &skeleton->replay, point);
  Value left = emit_binary(emitter, OP_SUB, skeleton->count, point[POINT_INDEX]);
  landing_jump_if(emitter, emit_compare(emitter, ICMP_ULE, left, emit_index(emitter, emitter->plan->lanes)),
                  &skeleton->scalar, point, "replay.ph");
  Value length =
      emit_intrinsic(emitter, INTRINSIC_UMIN, point[POINT_BUDGET], emit_binary(emitter, OP_SUB, left, one));
  Value stop = emit_binary(emitter, OP_ADD, point[POINT_INDEX], length);

  Cloner cloner = {.fn = fn, .arena = emitter->arena};
  clone_blocks(&cloner, model->loop->blocks, model->loop->block_count, emitter->anchor);
  Block header = cloned_block(&cloner, model->loop->header), latch = cloned_block(&cloner, model->latch);
  FOR_EACH_PHI (phi, fn, model->loop->header)
    resume_phi(emitter, phi, cloned_value(&cloner, phi), preheader, point);
  drop_counted_exits(model, &cloner);
  attachment_set(fn, block_terminator(fn, latch), ATTACHMENT_LOOP, NO_METADATA);
  Value index = phi_create(fn, header, model->index_type);
  phi_add(fn, index, point[POINT_INDEX], current_block(emitter));
  emit_jump(emitter, header);

  continue_in(emitter, new_block(emitter, "replay.next"));
  edges_retarget(fn, latch, header, current_block(emitter));
  phis_rename_predecessor(fn, header, latch, current_block(emitter));
  Value next = emit_binary(emitter, OP_ADD, index, one);
  phi_add(fn, index, next, current_block(emitter));
  point[POINT_INDEX] = stop;
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].phi)
      point[POINT_STATES + i] = cloned_value(&cloner, model->states.items[i].result);
  read_cells(emitter, point + POINT_STATES);
  landing_note(emitter, &skeleton->again, point);
  mark_as_vectorized(
      fn, emit_branch(emitter, emit_compare(emitter, ICMP_EQ, next, stop), skeleton->again.block, header),
      NO_METADATA);
}

/* Where the state forgets what came before a NaN, only the last NaN matters. */
static Value skip_to_last_restart(Emitter *emitter, Value index) {
  Formula restart = emitter->plan->strategies.restart;
  Value last = emit_binary(emitter, OP_SUB, emitter->limit, emit_index(emitter, 1));
  Value is_last_one = emit_freeze(emitter, evaluate(emitter, restart, last, nullptr, nullptr));
  Fork fork;
  if (fork_open(emitter, &fork, build_not(&emitter->builder, is_last_one), "vector.restart", &index, 1)) {
    Found found = emit_search(
        emitter,
        &(Search){.guard = restart, .is_backward = true, .from = emitter->limit, .end = emitter->limit});
    index = emit_select(emitter, found.exists,
                        emit_intrinsic(emitter, INTRINSIC_UMAX, found.iteration, index), index);
    fork_close(emitter, &fork);
  }
  return index;
}

/* While vector code keeps stopping early, scalar code gets twice as long each time. */
static void emit_handover(Skeleton *skeleton, const Landing *unfinished, Value stopped, Value last_budget) {
  Emitter *emitter = &skeleton->emitter;
  uint32_t lanes = emitter->plan->lanes;
  Value *point = new_point(skeleton);
  landing_enter(emitter, unfinished, point);
  Value gained = emit_binary(emitter, OP_SUB, point[POINT_INDEX], emitter->begin);
  if (emitter->plan->has_stretches) {
    Value has_moved = emit_compare(emitter, ICMP_NE, gained, emit_index(emitter, 0));
    landing_jump_if(emitter, emit_binary(emitter, OP_AND, has_moved, build_not(&emitter->builder, stopped)),
                    &skeleton->again, point, "vector.stopped");
  }
  if (emitter->plan->strategies.restart)
    point[POINT_INDEX] = skip_to_last_restart(emitter, point[POINT_INDEX]);
  Value is_worthwhile = emit_compare(emitter, ICMP_UGE, gained, emit_index(emitter, 2 * lanes));
  point[POINT_BUDGET] = emit_select(emitter, is_worthwhile, skeleton->start[POINT_BUDGET],
                                    emit_binary(emitter, OP_ADD, last_budget, last_budget));
  landing_jump(emitter, &skeleton->replay, point);
}

static void emit_again(Skeleton *skeleton) {
  Emitter *emitter = &skeleton->emitter;
  Value *point = new_point(skeleton);
  block_move(emitter->fn, skeleton->again.block, emitter->anchor);
  landing_enter(emitter, &skeleton->again, point);
  Value left = emit_binary(emitter, OP_SUB, skeleton->count, point[POINT_INDEX]);
  landing_note(emitter, &skeleton->scalar, point);
  landing_note(emitter, &skeleton->enter, point);
  Value is_short = emit_compare(emitter, ICMP_ULT, left, emit_index(emitter, emitter->plan->minimum));
  mark_as_vectorized(emitter->fn,
                     emit_branch(emitter, is_short, skeleton->scalar.block, skeleton->enter.block),
                     NO_METADATA);
}

/* A select makes each iteration wait for the one before it. Where changes are rare, or else so frequent as to
 * be predictable, a branch does not; weights make the back end choose one. A plain minimum or maximum is
 * quick as it is. */
static void prefer_branches(const Model *model) {
  Function *fn = model->fn;
  FOR_EACH_LOOP_BLOCK (block, model->loop)
    FOR_EACH_INSTRUCTION (select, fn, block) {
      if (opcode_of(fn, select) != OP_SELECT || type_of(fn, select) == TYPE_I1 ||
          attachment_of(fn, select, ATTACHMENT_PROF))
        continue;
      Value condition = operand(fn, select, 0), kept = operand(fn, select, 2);
      bool is_extremum = has_one_use(fn, condition) && opcode_of(fn, condition) == OP_FCMP &&
                         (operand(fn, condition, 0) == kept || operand(fn, condition, 1) == kept);
      if (!is_extremum) mark_unlikely(fn, select);
    }
}

/* The whole */

static void emit_vector_code(Skeleton *skeleton, Block preheader) {
  Emitter *emitter = &skeleton->emitter;
  const Plan *plan = emitter->plan;
  read_cells(emitter, skeleton->start + POINT_STATES);
  Value *entry = arena_copy(emitter->arena, skeleton->start, skeleton->size * sizeof(Value)),
        *point = new_point(skeleton);
  Value check = landing_jump_if(emitter, emit_conflicts(skeleton), &skeleton->scalar, entry, "vector.apart");
  if (check) mark_unlikely(emitter->fn, check);
  emitter->setup = current_block(emitter);
  if (plan->reenters) {
    skeleton->again = landing_create(emitter, "vector.again", entry, skeleton->size);
    skeleton->replay = landing_create(emitter, "replay", entry, skeleton->size);
    skeleton->enter = repeat_open(emitter, "vector.enter", entry, skeleton->size);
  }
  emitter->begin = entry[POINT_INDEX];
  emitter->entering = entry + POINT_STATES;
  emitter->limit = emit_limit(skeleton, emitter->begin);
  wait_for_warm_up(skeleton, entry);
  landing_jump_if(emitter, emit_unfit(emitter), plan->reenters ? &skeleton->replay : &skeleton->scalar, entry,
                  "vector.fit");

  Progress progress = run_blocks(emitter, point + POINT_STATES);
  landing_jump_if(emitter, carry_is_in_doubt(emitter, point + POINT_STATES), &skeleton->scalar, entry,
                  "vector.sure");
  write_cells(emitter, progress.index, point + POINT_STATES);
  point[POINT_INDEX] = progress.index;
  point[POINT_BUDGET] = entry[POINT_BUDGET];
  Landing unfinished =
      plan->reenters ? landing_create(emitter, "vector.unfinished", point, skeleton->size) : skeleton->scalar;
  if (!plan->may_finish) landing_jump(emitter, &unfinished, point);
  else leave_if_done(skeleton, progress, point, &unfinished);
  if (!plan->reenters) return;
  if (has_predecessors(emitter->fn, unfinished.block))
    emit_handover(skeleton, &unfinished, progress.stopped, entry[POINT_BUDGET]);
  else block_erase(emitter->fn, unfinished.block);
  emit_replay(skeleton, preheader);
  emit_again(skeleton);
}

static uint32_t first_budget(const Plan *plan) {
  enum { WARM_UP = 7 }; /* Odd, so that what is awaited is not missed every time in periodic data. */
  return plan->model->awaited.count ? WARM_UP
         : plan->strategies.quiet   ? MAX(plan->lanes / 4, 1U)
                                    : plan->lanes;
}

static void erase_unused_code(Function *fn, Value first_new) {
  for (Value value = fn->nodes.count; value-- > first_new;) erase_if_dead(fn, value);
}

void emit_plan(const Plan *plan, Metadata location) {
  const Model *model = plan->model;
  Function *fn = model->fn;
  Block header = model->loop->header, preheader = loop_preheader(fn, model->loop);
  Value first_new = fn->nodes.count;
  Skeleton skeleton = {
      .emitter = {.builder = {fn, position_before_terminator(fn, preheader), location},
                  .fn = fn,
                  .arena = model->arena,
                  .plan = plan,
                  .model = model,
                  .anchor = header},
      .size = POINT_STATES + model->states.count,
  };
  Emitter *emitter = &skeleton.emitter;
  Value *start = skeleton.start = new_point(&skeleton), *resumed = new_point(&skeleton);
  start[POINT_INDEX] = emit_index(emitter, 0);
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].phi) start[POINT_STATES + i] = model->states.items[i].start;
  skeleton.scalar = landing_create(emitter, "scalar.ph", start, skeleton.size);
  if (plan->reenters) start[POINT_BUDGET] = emit_index(emitter, first_budget(plan));
  emitter->anchor = skeleton.scalar.block;
  skeleton.count = emit_count(emitter);
  Value is_short = emit_compare(emitter, ICMP_ULT, skeleton.count, emit_index(emitter, plan->minimum));

  if (plan->strategies.quiet) prefer_branches(model);
  Block first = new_block(emitter, "vector.ph");
  continue_in(emitter, first);
  emit_vector_code(&skeleton, preheader);

  instruction_erase(fn, block_terminator(fn, preheader));
  continue_in(emitter, preheader);
  landing_note(emitter, &skeleton.scalar, start);
  emit_branch(emitter, is_short, skeleton.scalar.block, first);
  landing_enter(emitter, &skeleton.scalar, resumed);
  /* A reshaped loop is entered only at its start. */
  if (model->is_reshaped) phis_rename_predecessor(fn, header, preheader, skeleton.scalar.block);
  else
    FOR_EACH_PHI (phi, fn, header) resume_phi(emitter, phi, phi, preheader, resumed);
  emit_jump(emitter, header);

  const Loop *innermost = model->loop->first_child ? model->loop->first_child : model->loop;
  mark_as_vectorized(fn, block_terminator(fn, loop_latch(fn, innermost)), loop_id(fn, innermost));
  erase_unused_code(fn, first_new);
  target_note_vector_width(fn, plan->target.register_bits);
}
