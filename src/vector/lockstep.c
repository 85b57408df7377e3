/* Where the members of an interleaved store compute alike, their lanes never need to be taken apart:
 *
 *   out[2 * i] = x[2 * i + 1] * a;
 *   out[2 * i + 1] = x[2 * i] * b;      is      swapped(x) * <a, b, a, b, ...> */
#include "vector/widen.h"

#include "pass/limits.h"

/* A formula for each member. */
typedef struct Tuple {
  Formula items[LIMIT_INTERLEAVE_FACTOR];
  uint32_t count;
} Tuple;

static Tuple stored_tuple(const Stream *stream) {
  Tuple tuple = {.count = stream->factor};
  for (uint32_t i = 0; i < tuple.count; i++) tuple.items[i] = stream->members.items[i]->data;
  return tuple;
}

static Tuple operand_tuple(const Tuple *tuple, uint32_t position) {
  Tuple operands = {.count = tuple->count};
  for (uint32_t i = 0; i < tuple->count; i++) operands.items[i] = tuple->items[i]->operands[position];
  return operands;
}

/* Whether each is an invariant, or a load from one stream of the same stride. That is left in `*source`. */
static bool is_leaf(const Memory *memory, const Tuple *tuple, const Stream **source) {
  *source = nullptr;
  for (uint32_t i = 0; i < tuple->count; i++) {
    if (tuple->items[i]->kind == FORMULA_INVARIANT) continue;
    const Stream *stream =
        tuple->items[i]->kind == FORMULA_LOAD ? transfer_of(memory, tuple->items[i])->stream : nullptr;
    if (!stream || stream->factor != tuple->count || (*source && *source != stream)) return false;
    *source = stream;
  }
  return true;
}

static bool computes_alike(const Memory *memory, const Tuple *tuple, uint32_t *fuel) {
  const Stream *source;
  if (is_leaf(memory, tuple, &source)) return true;
  Formula first = tuple->items[0];
  if (!*fuel || first->operation.op == OP_FREEZE || first->operation.op == OP_GEP) return false;
  --*fuel;
  for (const Formula *item = tuple->items; item < tuple->items + tuple->count; item++)
    if ((*item)->kind != FORMULA_OPERATION || (*item)->may_trap ||
        !operation_equal((*item)->operation, first->operation) ||
        formula_type((*item)->operands[0]) != formula_type(first->operands[0]))
      return false;
  for (uint32_t position = 0; position < first->operand_count; position++) {
    Tuple operands = operand_tuple(tuple, position);
    if (intrinsic_takes_literal(first->operation.intrinsic, position) ||
        !computes_alike(memory, &operands, fuel))
      return false;
  }
  return true;
}

bool moves_in_lockstep(const Memory *memory, const Stream *store) {
  uint32_t fuel = LIMIT_PACKS;
  Tuple tuple = stored_tuple(store);
  return computes_alike(memory, &tuple, &fuel);
}

static Value widen_leaf(Widener *widener, const Tuple *tuple, const Stream *source, uint32_t part) {
  Emitter *emitter = widener->emitter;
  uint32_t factor = tuple->count, total = widener->window.lanes * factor;
  Value fixed =
      value_poison(emitter->fn, type_vector(emitter->fn->module, formula_type(tuple->items[0]), total));
  int32_t *mask = arena_new(emitter->arena, int32_t, total);
  for (uint32_t slot = 0; slot < factor; slot++) {
    Formula item = tuple->items[slot];
    bool is_fixed = item->kind == FORMULA_INVARIANT;
    if (is_fixed) fixed = build_insert_element(&emitter->builder, fixed, item->value, slot);
    for (uint32_t first = 0; first < total; first += factor)
      mask[first + slot] =
          (int32_t)(is_fixed ? slot : total + first + transfer_of(&emitter->plan->memory, item)->slot);
  }
  return build_shuffle(&emitter->builder, fixed, source ? widener->loaded[source->number][part] : NO_VALUE,
                       mask, total);
}

static Value widen_tuple(Widener *widener, const Tuple *tuple, uint32_t part) {
  const Stream *source;
  if (is_leaf(&widener->emitter->plan->memory, tuple, &source))
    return widen_leaf(widener, tuple, source, part);
  Operation operation = tuple->items[0]->operation;
  uint32_t count = tuple->items[0]->operand_count;
  Value operands[MAX_FORMULA_OPERANDS];
  for (uint32_t i = 0; i < tuple->count; i++) operation.flags &= tuple->items[i]->operation.flags;
  for (uint32_t position = 0; position < count; position++) {
    Tuple inputs = operand_tuple(tuple, position);
    operands[position] = widen_tuple(widener, &inputs, part);
  }
  return emit_operation(widener->emitter, operation, operands, count);
}

Value widen_in_lockstep(Widener *widener, const Stream *store, uint32_t part) {
  Tuple tuple = stored_tuple(store);
  return widen_tuple(widener, &tuple, part);
}
