#include "vector/emitter.h"

#include "pass/emit.h"

Block new_block(Emitter *emitter, const char *name) {
  Block block = block_create(emitter->fn, emitter->anchor);
  value_set_name(emitter->fn, block_label(emitter->fn, block), name);
  return block;
}

static Value located(Emitter *emitter, Value terminator) {
  notes_of(emitter->fn, terminator)->location = emitter->builder.location;
  return terminator;
}

Value emit_jump(Emitter *emitter, Block target) {
  return located(emitter, append_jump(emitter->fn, current_block(emitter), target));
}

Value emit_branch(Emitter *emitter, Value condition, Block if_true, Block if_false) {
  return located(emitter, append_branch(emitter->fn, current_block(emitter), condition, if_true, if_false));
}

/* Masks and lanes */

Value emit_and(Emitter *emitter, Value a, Value b) {
  if (!a || !b) return a ? a : b;
  return emit_select(emitter, a, b, value_zero(emitter->fn, type_of(emitter->fn, b)));
}

Value emit_or(Emitter *emitter, Value a, Value b) {
  return emit_select(emitter, a, value_signed(emitter->fn, type_of(emitter->fn, a), -1), b);
}

Value add_lanes(Emitter *emitter, Value lanes, Value mask) {
  mask = emit_freeze(emitter, mask);
  return lanes ? emit_binary(emitter, OP_OR, lanes, mask) : mask;
}

Value emit_any(Emitter *emitter, Value mask) {
  return build_intrinsic(&emitter->builder, INTRINSIC_REDUCE_OR, TYPE_I1, &mask, 1, 0);
}

Value emit_lane_bits(Emitter *emitter, Value vector) {
  Module *module = emitter->fn->module;
  Type type = type_with_scalar(module, type_of(emitter->fn, vector),
                               type_integer(module, width_of(emitter->fn, vector)));
  return build_cast(&emitter->builder, OP_BITCAST, vector, type, 0);
}

Value emit_mask_bits(Emitter *emitter, Value mask) {
  Module *module = emitter->fn->module;
  return build_cast(&emitter->builder, OP_BITCAST, mask,
                    type_integer(module, type_lanes(module, type_of(emitter->fn, mask))), 0);
}

Value emit_zero_count(Emitter *emitter, Intrinsic counter, Value bits) {
  Value count = emit_intrinsic(emitter, counter, bits, value_bool(emitter->fn, false));
  return build_resize(&emitter->builder, count, emitter->model->index_type, false);
}

Value lane_numbers(Emitter *emitter, Type element, uint32_t lanes, uint64_t first) {
  Module *module = emitter->fn->module;
  Constant numbers[MAX_LANES];
  for (uint32_t lane = 0; lane < lanes; lane++)
    numbers[lane] = constant_unsigned(module, element, first + lane);
  return value_constant(emitter->fn,
                        constant_aggregate(module, type_vector(module, element, lanes), numbers));
}

Value emit_first_lanes(Emitter *emitter, Value count, uint32_t lanes) {
  Function *fn = emitter->fn;
  Builder *builder = &emitter->builder;
  const Plan *plan = emitter->plan;
  if (!target_has(&plan->target, TARGET_MASK_REGISTERS)) {
    /* Comparing lanes as wide as the data's gives the mask in the form that blends and stores want. */
    Type lane = type_integer(fn->module, MIN(MAX(plan->target.register_bits / lanes, 8U), 64U));
    return emit_compare(emitter, ICMP_SLT, lane_numbers(emitter, lane, lanes, 0),
                        build_splat(builder, build_resize(builder, count, lane, false), lanes));
  }
  Type word = lanes < 32 ? TYPE_I32 : TYPE_I64;
  Value bits = build_not(builder, emit_binary(emitter, OP_SHL, value_signed(fn, word, -1),
                                              build_resize(builder, count, word, false)));
  if (lanes == 64)
    bits = emit_select(emitter, emit_compare(emitter, ICMP_ULT, count, emit_index(emitter, lanes)), bits,
                       value_signed(fn, word, -1));
  return build_cast(builder, OP_BITCAST, build_resize(builder, bits, type_integer(fn->module, lanes), false),
                    type_vector(fn->module, TYPE_I1, lanes), 0);
}

Value emit_slice(Emitter *emitter, Value a, Value b, uint32_t lanes, int32_t first, int32_t step) {
  int32_t *mask = arena_new(emitter->arena, int32_t, lanes);
  for (uint32_t lane = 0; lane < lanes; lane++) mask[lane] = first + step * (int32_t)lane;
  return build_shuffle(&emitter->builder, a, b, mask, lanes);
}

/* Invariants */

static Builder setup_builder(const Emitter *emitter) {
  Value last = block_terminator(emitter->fn, emitter->setup);
  return (Builder){emitter->fn,
                   {emitter->setup, is_terminator(emitter->fn, last) ? last : NO_VALUE},
                   emitter->builder.location};
}

Value hoist_expression(Emitter *emitter, Expression expression, Type type) {
  uint64_t key = map_key_pair(expression->number, type) | UINT64_C(1) << 63;
  if (!map_get(&emitter->hoisted, key)) {
    Builder builder = setup_builder(emitter);
    map_set(emitter->arena, &emitter->hoisted, key,
            emit_expression(&builder, model_expressions(emitter->model), expression, type));
  }
  return map_get(&emitter->hoisted, key);
}

Value hoist_load(Emitter *emitter, Expression address, Type type, uint8_t align_log2) {
  Value pointer = hoist_expression(emitter, address, TYPE_PTR);
  uint64_t key = map_key_pair(pointer, type) | UINT64_C(1) << 62;
  if (!map_get(&emitter->hoisted, key)) {
    Builder builder = setup_builder(emitter);
    map_set(emitter->arena, &emitter->hoisted, key, build_load(&builder, type, pointer, align_log2));
  }
  return map_get(&emitter->hoisted, key);
}

Value hoist_splat(Emitter *emitter, Value invariant, uint32_t lanes) {
  uint64_t key = map_key_pair(invariant, lanes);
  if (!map_get(&emitter->hoisted, key)) {
    Builder builder = setup_builder(emitter);
    map_set(emitter->arena, &emitter->hoisted, key, build_splat(&builder, invariant, lanes));
  }
  return map_get(&emitter->hoisted, key);
}

/* Control flow */

Landing landing_create(Emitter *emitter, const char *name, const Value *like, uint32_t count) {
  Landing landing = {new_block(emitter, name), arena_new(emitter->arena, Value, count), count};
  for (uint32_t i = 0; i < count; i++)
    if (like[i]) landing.phis[i] = phi_create(emitter->fn, landing.block, type_of(emitter->fn, like[i]));
  return landing;
}

void landing_note(Emitter *emitter, const Landing *landing, const Value *values) {
  for (uint32_t i = 0; i < landing->count; i++)
    if (landing->phis[i]) phi_add(emitter->fn, landing->phis[i], values[i], current_block(emitter));
}

void landing_jump(Emitter *emitter, const Landing *landing, const Value *values) {
  landing_note(emitter, landing, values);
  emit_jump(emitter, landing->block);
}

Value landing_jump_if(Emitter *emitter, Value condition, const Landing *landing, const Value *values,
                      const char *otherwise) {
  if (value_is_zero(emitter->fn, condition)) return NO_VALUE;
  Block next = new_block(emitter, otherwise);
  landing_note(emitter, landing, values);
  Value branch = emit_branch(emitter, condition, landing->block, next);
  continue_in(emitter, next);
  return branch;
}

void landing_enter(Emitter *emitter, const Landing *landing, Value *values) {
  continue_in(emitter, landing->block);
  for (uint32_t i = 0; i < landing->count; i++) values[i] = landing->phis[i];
}

static void ensure_join(Emitter *emitter, Fork *fork) {
  if (fork->join.block) return;
  emitter->anchor = fork->outer_anchor;
  fork->join = landing_create(emitter, arena_format(emitter->arena, "%s.end", fork->name).bytes, fork->values,
                              fork->count);
  emitter->anchor = fork->join.block;
}

bool fork_open(Emitter *emitter, Fork *fork, Value condition, const char *name, Value *values,
               uint32_t count) {
  *fork = (Fork){.name = name, .values = values, .count = count, .outer_anchor = emitter->anchor};
  uint64_t truth;
  if (value_as_unsigned(emitter->fn, condition, &truth)) return truth;
  ensure_join(emitter, fork);
  Block body = new_block(emitter, name);
  landing_note(emitter, &fork->join, values);
  emit_branch(emitter, condition, body, fork->join.block);
  continue_in(emitter, body);
  return true;
}

void fork_leave(Emitter *emitter, Fork *fork, const Value *values) {
  ensure_join(emitter, fork);
  landing_jump(emitter, &fork->join, values);
}

void fork_close(Emitter *emitter, Fork *fork) {
  Function *fn = emitter->fn;
  if (!fork->join.block) return;
  landing_jump(emitter, &fork->join, fork->values);
  emitter->anchor = fork->outer_anchor;
  continue_in(emitter, fork->join.block);
  for (uint32_t i = 0; i < fork->count; i++) {
    Value phi = fork->join.phis[i];
    bool varies = false;
    for (uint32_t j = 0; phi && j < operand_count(fn, phi); j++)
      varies |= operand(fn, phi, j) != fork->values[i];
    if (varies) fork->values[i] = phi;
    else if (phi) instruction_erase(fn, phi);
  }
}

Landing repeat_open(Emitter *emitter, const char *name, Value *values, uint32_t count) {
  Landing header = landing_create(emitter, name, values, count);
  landing_jump(emitter, &header, values);
  landing_enter(emitter, &header, values);
  return header;
}

void repeat_close(Emitter *emitter, const Landing *header, const Value *values, Value leaves,
                  const char *after) {
  Block next = new_block(emitter, after);
  landing_note(emitter, header, values);
  mark_as_vectorized(emitter->fn, emit_branch(emitter, leaves, next, header->block), NO_METADATA);
  continue_in(emitter, next);
}

void mark_as_vectorized(Function *fn, Value latch_terminator, Metadata id) {
  Module *module = fn->module;
  Metadata vectorized[] = {metadata_string(module, STRING("llvm.loop.isvectorized")),
                           metadata_constant(module, constant_unsigned(module, TYPE_I32, 1))};
  Metadata rolled = metadata_string(module, STRING("llvm.loop.unroll.runtime.disable"));
  id = loop_id_with_hint(module, id, metadata_tuple(module, vectorized, COUNT_OF(vectorized)));
  attachment_set(fn, latch_terminator, ATTACHMENT_LOOP,
                 loop_id_with_hint(module, id, metadata_tuple(module, &rolled, 1)));
}

void mark_unlikely(Function *fn, Value branch) {
  enum { ODDS = 127 };
  Module *module = fn->module;
  Metadata weights[] = {metadata_string(module, STRING("branch_weights")),
                        metadata_constant(module, constant_unsigned(module, TYPE_I32, 1)),
                        metadata_constant(module, constant_unsigned(module, TYPE_I32, ODDS))};
  attachment_set(fn, branch, ATTACHMENT_PROF, metadata_tuple(module, weights, COUNT_OF(weights)));
}
