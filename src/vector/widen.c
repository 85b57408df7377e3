#include "vector/widen.h"

#include "vector/carry.h"

Widener widener_start(Emitter *emitter, Window window, Value *slots) {
  const Plan *plan = emitter->plan;
  return (Widener){
      .emitter = emitter,
      .window = window,
      .slots = slots,
      .formulas = arena_new(emitter->arena, Parts, emitter->model->formulas->rows.count),
      .loaded = arena_new(emitter->arena, Parts, plan->memory.streams.count),
      .before = arena_new(emitter->arena, Parts, plan->strategies.groups.count),
  };
}

Value emit_operation(Emitter *emitter, Operation operation, const Value *operands, uint32_t count) {
  Function *fn = emitter->fn;
  Builder *builder = &emitter->builder;
  operation.type = type_with_scalar(fn->module, type_of(fn, operands[0]), operation.type);
  /* A search must compute the very keys that the loop did, so the back end gets no licence to vary them. */
  if (emitter->plan->evaluated.searched.members.count) operation.flags &= (Flags)~FAST_MATH_FLAGS;
  if (operation.op == OP_CALL)
    return build_intrinsic(builder, operation.intrinsic, operation.type, operands, count, operation.flags);
  if (operation.op == OP_SELECT && value_is_zero(fn, operands[1]) && value_is_all_ones(fn, operands[2]) &&
      width_of(fn, operands[1]) == 1)
    return build_not(builder, operands[0]);
  return build(builder, operation, operands, count);
}

/* The first iteration has not met the step yet, so a step of poison must not reach it. */
Value emit_affine(Emitter *emitter, Type type, Value start, Value step, Value iteration) {
  Builder *builder = &emitter->builder;
  step = emit_freeze(emitter, step);
  Value offset =
      emit_binary(emitter, OP_MUL, build_resize(builder, iteration, type_of(emitter->fn, step), false), step);
  return type == TYPE_PTR ? build_gep(builder, TYPE_I8, start, offset, 0)
                          : emit_binary(emitter, OP_ADD, offset, start);
}

static Type step_type(const Emitter *emitter, Formula affine) {
  return formula_type(affine) == TYPE_PTR ? emitter->model->index_type : formula_type(affine);
}

/* A division in a lane that does not count divides by one. */
static Value safe_divisor(Emitter *emitter, Value divisor, Value mask) {
  return mask ? emit_select(emitter, mask, divisor,
                            value_unsigned(emitter->fn, type_of(emitter->fn, divisor), 1))
              : divisor;
}

/* One iteration */

typedef struct Evaluator {
  Emitter *emitter;
  Value iteration;
  const Value *states;
  Formula known;
  Map done;
} Evaluator;

static Value evaluate_affine(Emitter *emitter, Formula affine, Value iteration) {
  Type type = formula_type(affine);
  Value value = hoist_expression(emitter, affine->evolution.start, type);
  if (!affine->varies) return value;
  if (affine->row_step) {
    Value length = hoist_expression(emitter, emitter->model->row_length, emitter->model->index_type);
    Value row_step = hoist_expression(emitter, affine->row_step, step_type(emitter, affine));
    value = emit_affine(emitter, type, value, row_step, emit_binary(emitter, OP_UDIV, iteration, length));
    iteration = emit_binary(emitter, OP_UREM, iteration, length);
  }
  return emit_affine(emitter, type, value,
                     hoist_expression(emitter, affine->evolution.step, step_type(emitter, affine)),
                     iteration);
}

static Value evaluate_load(Emitter *emitter, Formula load, Value address, Value mask) {
  Builder *builder = &emitter->builder;
  uint8_t align_log2 = load->operation.align_log2;
  if (!mask) return build_load(builder, formula_type(load), address, align_log2);
  Type vector = type_vector(emitter->fn->module, formula_type(load), 1);
  return build_extract_element(
      builder, emit_masked_load(emitter, vector, address, build_splat(builder, mask, 1), align_log2), 0);
}

static Value evaluate_once(Evaluator *evaluator, Formula formula) {
  Emitter *emitter = evaluator->emitter;
  if (formula->kind == FORMULA_INVARIANT) return formula->value;
  if (formula->kind == FORMULA_STATE) return evaluator->states[formula->number];
  Value value = map_get(&evaluator->done, formula->id), operands[MAX_FORMULA_OPERANDS] = {};
  if (value) return value;
  Value mask =
      formula->mask && formula->mask != evaluator->known ? evaluate_once(evaluator, formula->mask) : NO_VALUE;
  for (uint32_t i = 0; i < formula->operand_count; i++)
    operands[i] = evaluate_once(evaluator, formula->operands[i]);
  if (formula->kind == FORMULA_AFFINE) {
    value = evaluate_affine(emitter, formula, evaluator->iteration);
  } else if (formula->kind == FORMULA_LOAD) {
    value = evaluate_load(emitter, formula, operands[0], mask);
  } else {
    if (formula->may_trap) operands[1] = safe_divisor(emitter, operands[1], mask);
    value = emit_operation(emitter, formula->operation, operands, formula->operand_count);
  }
  map_set(emitter->arena, &evaluator->done, formula->id, value);
  return value;
}

Value evaluate(Emitter *emitter, Formula formula, Value iteration, const Value *states, Formula known) {
  return evaluate_once(
      &(Evaluator){.emitter = emitter, .iteration = iteration, .states = states, .known = known}, formula);
}

/* A window of iterations */

Parts same_in_all_parts(const Widener *widener, Value vector) {
  Value *parts = new_parts(widener);
  for (uint32_t part = 0; part < widener->window.parts; part++) parts[part] = vector;
  return parts;
}

/* With two segments of four lanes, pairs give the order 0 1 4 5, 2 3 6 7. */
uint32_t lane_iteration(const Widener *widener, uint32_t lane) {
  const Plan *plan = widener->emitter->plan;
  if (!plan->pairs_in_segments) return lane;
  uint32_t run = plan->lanes * SEGMENT_BITS / plan->target.register_bits / 2;
  return lane / run % 2 * (widener->window.lanes / 2) + lane / run / 2 * run + lane % run;
}

Value deal_lanes(Widener *widener, Value vector, uint32_t first, uint32_t step) {
  int32_t mask[MAX_LANES];
  for (uint32_t lane = 0; lane < widener->window.lanes; lane++)
    mask[lane] = (int32_t)(first + step * lane_iteration(widener, lane));
  return build_shuffle(&widener->emitter->builder, vector, NO_VALUE, mask, widener->window.lanes);
}

static Parts widen_affine(Widener *widener, Formula affine) {
  Emitter *emitter = widener->emitter;
  Builder *builder = &emitter->builder;
  uint32_t lanes = widener->window.lanes;
  Value first = evaluate_affine(emitter, affine, widener->window.index);
  if (!affine->varies) return same_in_all_parts(widener, hoist_splat(emitter, first, lanes));
  Type type = step_type(emitter, affine);
  Expression step = expression_freeze(model_expressions(emitter->model), affine->evolution.step);
  Value steps = hoist_splat(emitter, hoist_expression(emitter, step, type), lanes),
        *parts = new_parts(widener);
  if (formula_type(affine) != TYPE_PTR) first = build_splat(builder, first, lanes);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value offsets = emit_binary(emitter, OP_MUL, steps,
                                deal_lanes(widener, lane_numbers(emitter, type, lanes, part * lanes), 0, 1));
    parts[part] = formula_type(affine) == TYPE_PTR ? build_gep(builder, TYPE_I8, first, offsets, 0)
                                                   : emit_binary(emitter, OP_ADD, first, offsets);
  }
  return parts;
}

static Parts widen_operation(Widener *widener, Formula formula) {
  Emitter *emitter = widener->emitter;
  Parts inputs[MAX_FORMULA_OPERANDS];
  for (uint32_t i = 0; i < formula->operand_count; i++)
    inputs[i] = intrinsic_takes_literal(formula->operation.intrinsic, i)
                    ? same_in_all_parts(widener, formula->operands[i]->value)
                    : widen(widener, formula->operands[i]);
  Value *parts = new_parts(widener);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value operands[MAX_FORMULA_OPERANDS] = {};
    for (uint32_t i = 0; i < formula->operand_count; i++) operands[i] = inputs[i][part];
    if (formula->may_trap)
      operands[1] = safe_divisor(emitter, operands[1], widen_mask(widener, formula->mask, part));
    parts[part] = emit_operation(emitter, formula->operation, operands, formula->operand_count);
  }
  return parts;
}

static Parts widen_anew(Widener *widener, Formula formula) {
  Emitter *emitter = widener->emitter;
  switch (formula->kind) {
  case FORMULA_INVARIANT:
    return same_in_all_parts(widener, hoist_splat(emitter, formula->value, widener->window.lanes));
  case FORMULA_AFFINE: return widen_affine(widener, formula);
  case FORMULA_LOAD: return widen_load(widener, formula);
  case FORMULA_OPERATION: return widen_operation(widener, formula);
  case FORMULA_STATE:
    if (!(formula->states & emitter->plan->strategies.quiet))
      return carry_before(widener, group_of(&emitter->plan->strategies, formula->number));
    return same_in_all_parts(
        widener, build_splat(&emitter->builder, emitter->entering[formula->number], widener->window.lanes));
  }
  UNREACHABLE();
}

Parts widen(Widener *widener, Formula formula) {
  if (!widener->formulas[formula->id]) {
    Parts parts = carry_scanned(widener, formula);
    widener->formulas[formula->id] = parts ? parts : widen_anew(widener, formula);
  }
  return widener->formulas[formula->id];
}

Value lanes_passing(Widener *widener, Formula condition, Value lanes) {
  for (uint32_t part = 0; part < widener->window.parts; part++)
    lanes = add_lanes(widener->emitter, lanes, widen(widener, condition)[part]);
  return lanes;
}

Value widen_mask(Widener *widener, Formula condition, uint32_t part) {
  return emit_and(widener->emitter, widener->window.mask,
                  condition ? widen(widener, condition)[part] : NO_VALUE);
}
