/* The strategies of strategy.h, each as a start, a step and a finish. */
#include "vector/carry.h"

/* REDUCE, EXTREME and RANK have accumulators for each part, and SCAN, FILL, RECURRENCE and COMPRESS one
 * value.
 * LOCATE:
 */
enum {
  SLOT_PENDING, /* The extreme in each lane since the last block was closed. */
  SLOT_SINCE,   /* Where that was. */
  SLOT_BEST,    /* The extreme of the closed blocks and the entering state. */
  SLOT_FROM,    /* The winning block's start if the first tie wins, and otherwise its end. */
  SLOT_HELD,    /* The entering state's key. */
};

typedef struct Carrier {
  Emitter *emitter;
  const Group *group;
  Value *slots;
  uint32_t state; /* The first member. */
} Carrier;

static Carrier carrier_for(Emitter *emitter, Value *slots, uint32_t position) {
  const Group *group = &emitter->plan->strategies.groups.items[position];
  return (Carrier){emitter, group, slots + SLOTS_PER_GROUP * position, first_member(group->members)};
}

static uint32_t group_count(const Emitter *emitter) { return emitter->plan->strategies.groups.count; }

static Value combine(const Carrier *carrier, Value earlier, Value later) {
  Emitter *emitter = carrier->emitter;
  Operation operation = carrier->group->combiner.operation;
  operation.type = type_scalar(emitter->fn->module, type_of(emitter->fn, earlier));
  if (operation.op != OP_FCMP) return emit_operation(emitter, operation, (Value[]){earlier, later}, 2);
  return emit_select(emitter, emit_compare(emitter, operation.predicate, later, earlier), later, earlier);
}

/* The bytes that one instruction of SUM_BYTE_DISTANCES takes. */
static uint32_t distance_lanes(const Plan *plan) {
  return MIN(MAX(plan->lanes, 16U), plan->target.register_bits / 8);
}

static Value identities(const Carrier *carrier) {
  Emitter *emitter = carrier->emitter;
  Module *module = emitter->fn->module;
  if (carrier->group->sum == SUM_COUNT) return value_zero(emitter->fn, type_vector(module, TYPE_I64, 1));
  if (carrier->group->sum == SUM_BYTE_DISTANCES)
    return value_zero(emitter->fn, type_vector(module, TYPE_I64, distance_lanes(emitter->plan) / 8));
  if (carrier->group->sum == SUM_SHORT_PRODUCTS)
    return value_zero(emitter->fn, type_vector(module, TYPE_I32, emitter->plan->lanes / 2));
  return build_splat(&emitter->builder, value_constant(emitter->fn, carrier->group->combiner.identity),
                     emitter->plan->lanes);
}

/* The back end would work at the full width all the way, which takes some processors twice as long. */
static Value across_lanes(const Carrier *carrier, Value vector) {
  Emitter *emitter = carrier->emitter;
  uint32_t lanes = type_lanes(emitter->fn->module, type_of(emitter->fn, vector));
  for (; emitter->plan->target.name && width_of(emitter->fn, vector) >= 32 && lanes > 2; lanes /= 2)
    vector = combine(carrier, emit_slice(emitter, vector, NO_VALUE, lanes / 2, 0, 1),
                     emit_slice(emitter, vector, NO_VALUE, lanes / 2, (int32_t)lanes / 2, 1));
  return build_reduction(&emitter->builder, &carrier->group->combiner, vector);
}

/* Accumulators */

/* Where counting the start value many times does no harm, every lane starts from it. */
static bool starts_in_lanes(const Group *group) {
  return group->strategy == STRATEGY_REDUCE && group->combiner.is_idempotent;
}

static void start_from_state(const Carrier *carrier) {
  Emitter *emitter = carrier->emitter;
  carrier->slots[0] = build_splat(&emitter->builder, emitter->entering[carrier->state], emitter->plan->lanes);
}

static void start_accumulator(const Carrier *carrier) {
  if (starts_in_lanes(carrier->group)) start_from_state(carrier);
  else carrier->slots[0] = identities(carrier);
}

static Value add_byte_distances(Emitter *emitter, Value total, Value a, Value b) {
  uint32_t lanes = emitter->plan->lanes, step = distance_lanes(emitter->plan);
  Value zero = value_zero(emitter->fn, type_of(emitter->fn, a));
  int32_t mask[MAX_LANES];
  for (uint32_t first = 0; first < lanes; first += step) {
    for (uint32_t i = 0; i < step; i++) mask[i] = (int32_t)MIN(first + i, lanes);
    Value bytes[] = {build_shuffle(&emitter->builder, a, zero, mask, step),
                     build_shuffle(&emitter->builder, b, zero, mask, step)};
    total = emit_binary(
        emitter, OP_ADD, total,
        build_call(&emitter->builder, declare_byte_distances(emitter->fn->module, step), bytes, 2, 0));
  }
  return total;
}

/* The back end knows this shape: the even products plus the odd ones. */
static Value add_short_products(Emitter *emitter, Value total, Value a, Value b) {
  uint32_t lanes = emitter->plan->lanes;
  Type wide = type_vector(emitter->fn->module, TYPE_I32, lanes);
  a = build_cast(&emitter->builder, OP_SEXT, a, wide, 0);
  Value products = emit_binary(emitter, OP_MUL, a, build_cast(&emitter->builder, OP_SEXT, b, wide, 0));
  Value even = emit_slice(emitter, products, NO_VALUE, lanes / 2, 0, 2);
  return emit_binary(
      emitter, OP_ADD, total,
      emit_binary(emitter, OP_ADD, even, emit_slice(emitter, products, NO_VALUE, lanes / 2, 1, 2)));
}

static Value add_count(Emitter *emitter, Value total, Value mask, Value) {
  Value count = build_resize(&emitter->builder, emit_lane_count(emitter, mask), TYPE_I64, false);
  return emit_binary(emitter, OP_ADD, total, build_splat(&emitter->builder, count, 1));
}

static void accumulate_grouped(const Carrier *carrier, Widener *widener) {
  static Value (*const adders[])(Emitter *, Value total, Value a,
                                 Value b) = {[SUM_COUNT] = add_count,
                                             [SUM_BYTE_DISTANCES] = add_byte_distances,
                                             [SUM_SHORT_PRODUCTS] = add_short_products};
  Emitter *emitter = carrier->emitter;
  Parts inputs[] = {widen(widener, carrier->group->input), widen(widener, carrier->group->second_input)};
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value a = emit_and(emitter, widener->window.mask, inputs[0][part]),
          b = emit_and(emitter, widener->window.mask, inputs[1][part]);
    carrier->slots[part] = adders[carrier->group->sum](emitter, carrier->slots[part], a, b);
  }
}

static void accumulate(const Carrier *carrier, Widener *widener) {
  if (carrier->group->sum) {
    accumulate_grouped(carrier, widener);
    return;
  }
  Parts inputs = widen(widener, carrier->group->input);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value *slot = &carrier->slots[accumulator_count(carrier->group) ? part : SLOT_PENDING];
    Value combined = combine(carrier, *slot, inputs[part]);
    *slot = widener->window.mask ? emit_select(carrier->emitter, widener->window.mask, combined, *slot)
                                 : combined;
  }
}

static void finish_reduce(const Carrier *carrier, Value, Value *states) {
  Value total = across_lanes(carrier, carrier->slots[0]);
  if (carrier->group->sum)
    total = build_resize(&carrier->emitter->builder, total, carrier->group->combiner.operation.type, false);
  Value start = states[carrier->state];
  states[carrier->state] = starts_in_lanes(carrier->group) ? total : combine(carrier, start, total);
  /* A NaN that no iteration touched keeps its bits. If one did, a sum or product may give that same NaN. */
  const Combiner *combiner = &carrier->group->combiner;
  Builder *builder = &carrier->emitter->builder;
  if (combiner->may_skip && !combiner->is_idempotent && type_is_float(combiner->operation.type))
    states[carrier->state] =
        build_select(builder, build_compare(builder, FCMP_UNO, start, start), start, states[carrier->state]);
}

/* Selections */

/* Gives the members their payloads from the iteration that a search finds, if `is_needed` and it finds one.
 */
static void take_payloads(const Carrier *carrier, Search search, Value is_needed, Value *states) {
  Emitter *emitter = carrier->emitter;
  uint32_t count = emitter->model->states.count;
  Fork searching, taking;
  if (!fork_open(emitter, &searching, emit_freeze(emitter, is_needed), "vector.locate", states, count))
    return;
  Found found = emit_search(emitter, &search);
  if (fork_open(emitter, &taking, found.exists, "vector.take", states, count)) {
    for (StateSet rest = carrier->group->members; rest; rest &= rest - 1) {
      Formula payload = emitter->plan->strategies.payloads[first_member(rest)];
      states[first_member(rest)] =
          evaluate(emitter, payload, found.iteration, nullptr, carrier->group->guard);
    }
    fork_close(emitter, &taking);
  }
  fork_close(emitter, &searching);
}

static Search whole_search(const Carrier *carrier, Value target, Value end) {
  bool is_backward = carrier->group->tie == TIE_LAST;
  return (Search){.guard = carrier->group->guard,
                  .key = carrier->group->key,
                  .target = target,
                  .is_backward = is_backward,
                  .from = is_backward ? end : carrier->emitter->begin,
                  .end = end};
}

Value has_run(Emitter *emitter, Value end) {
  return emitter->plan->may_stop || emitter->plan->has_stretches
             ? emit_compare(emitter, ICMP_NE, end, emitter->begin)
             : value_bool(emitter->fn, true);
}

/* If the extreme is a zero, a search tells whether the preferred one occurred. If it is the identity, which
 * matters only after a NaN start, a search tells whether any number did. */
static void finish_by_sign(const Carrier *carrier, Value extreme, Value end, Value *state) {
  Emitter *emitter = carrier->emitter;
  Function *fn = emitter->fn;
  const Group *group = carrier->group;
  Value start = *state, zero = value_zero(fn, type_of(fn, start)),
        negative_zero = build_unary(&emitter->builder, OP_FNEG, zero, 0);
  bool seeks_greatest = predicate_outcomes(group->wins) & OUTCOME_GREATER;
  Fork fork;
  if (group->needs_search) {
    Value is_zero = emit_compare(emitter, FCMP_OEQ, extreme, zero);
    Value is_identity =
        emit_compare(emitter, FCMP_OEQ, extreme, value_constant(fn, group->combiner.identity));
    Value is_open =
        emit_binary(emitter, OP_OR, is_zero,
                    emit_and(emitter, emit_compare(emitter, FCMP_UNO, start, start), is_identity));
    if (fork_open(emitter, &fork, emit_freeze(emitter, is_open), "vector.sign", &extreme, 1)) {
      Search search = whole_search(
          carrier, emit_select(emitter, is_zero, seeks_greatest ? zero : negative_zero, extreme), end);
      Value is_found = value_bool(fn, false);
      search.is_bitwise = true;
      Fork searching;
      if (fork_open(emitter, &searching, has_run(emitter, end), "vector.locate", &is_found, 1)) {
        is_found = emit_search(emitter, &search).exists;
        fork_close(emitter, &searching);
      }
      extreme = emit_select(emitter, is_found, search.target,
                            emit_select(emitter, is_zero, seeks_greatest ? negative_zero : zero, start));
      fork_close(emitter, &fork);
    }
  }
  *state = emit_operation(emitter, group->by_sign, (Value[]){start, extreme}, 2);
}

static void finish_extreme(const Carrier *carrier, Value end, Value *states) {
  Emitter *emitter = carrier->emitter;
  Value *state = &states[carrier->state], extreme = across_lanes(carrier, carrier->slots[0]);
  if (carrier->group->tie == TIE_BY_SIGN) {
    finish_by_sign(carrier, extreme, end, state);
    return;
  }
  Value wins = emit_compare(emitter, carrier->group->wins, extreme, *state);
  *state = emit_select(emitter, wins, extreme, *state);
  if (!carrier->group->needs_search) return;
  Value is_zero =
      emit_compare(emitter, FCMP_OEQ, extreme, value_zero(emitter->fn, type_of(emitter->fn, extreme)));
  Value is_needed = emit_and(emitter, has_run(emitter, end), emit_and(emitter, is_zero, wins));
  take_payloads(carrier, whole_search(carrier, extreme, end), is_needed, states);
}

static void start_locate(const Carrier *carrier) {
  Emitter *emitter = carrier->emitter;
  Value *slots = carrier->slots;
  slots[SLOT_PENDING] = identities(carrier);
  slots[SLOT_SINCE] = slots[SLOT_FROM] = emitter->begin;
  slots[SLOT_BEST] = slots[SLOT_HELD] =
      evaluate(emitter, carrier->group->held, NO_VALUE, emitter->entering, nullptr);
}

static void settle_locate(const Carrier *carrier, Value end) {
  Emitter *emitter = carrier->emitter;
  Value *slots = carrier->slots;
  if (slots[SLOT_PENDING] == identities(carrier)) return;
  Value extreme =
      build_cast(&emitter->builder, carrier->group->extension, across_lanes(carrier, slots[SLOT_PENDING]),
                 formula_type(carrier->group->held), 0);
  Value wins = emit_freeze(emitter, emit_compare(emitter, carrier->group->wins, extreme, slots[SLOT_BEST]));
  slots[SLOT_FROM] = emit_select(emitter, wins, carrier->group->tie == TIE_FIRST ? slots[SLOT_SINCE] : end,
                                 slots[SLOT_FROM]);
  slots[SLOT_BEST] = carrier->group->extension ? emit_select(emitter, wins, extreme, slots[SLOT_BEST])
                                               : combine(carrier, slots[SLOT_BEST], extreme);
  slots[SLOT_PENDING] = identities(carrier);
  slots[SLOT_SINCE] = end;
}

static void finish_locate(const Carrier *carrier, Value end, Value *states) {
  Emitter *emitter = carrier->emitter;
  const Value *slots = carrier->slots;
  settle_locate(carrier, end);
  Opcode narrowing = carrier->group->extension == OP_FPEXT ? OP_FPTRUNC : OP_TRUNC;
  Search search = whole_search(
      carrier,
      build_cast(&emitter->builder, narrowing, slots[SLOT_BEST], formula_type(carrier->group->key), 0), end);
  search.from = slots[SLOT_FROM];
  Value has_winner = search.is_backward
                         ? emit_compare(emitter, ICMP_NE, search.from, emitter->begin)
                         : emit_compare(emitter, carrier->group->wins, slots[SLOT_BEST], slots[SLOT_HELD]);
  /* Poison keys may have won anywhere, so the range is checked if it can be empty at all. */
  if (!search.is_backward)
    has_winner = emit_and(emitter, emit_compare(emitter, ICMP_ULT, search.from, end), has_winner);
  take_payloads(carrier, search, has_winner, states);
}

static void finish_last(const Carrier *carrier, Value end, Value *states) {
  Search search = whole_search(carrier, NO_VALUE, end);
  search.may_be_long = true;
  take_payloads(carrier, search, has_run(carrier->emitter, end), states);
}

/* Rankings. The accumulators of one part stand together, best first. */

/* Inserts a key from place `first` down. A NaN loses every comparison, and so falls through. */
static void insert_key(const Carrier *carrier, Value *places, uint32_t first, Value key) {
  Emitter *emitter = carrier->emitter;
  for (uint32_t i = first; i < carrier->group->place_count; i++) {
    Value holder = places[i];
    places[i] = combine(carrier, holder, key);
    key = emit_select(emitter, emit_compare(emitter, predicate_swapped(carrier->group->wins), holder, key),
                      holder, key);
  }
}

/* The other list's nth key has n better ones already, so it can take no place above the nth. */
static void merge_rankings(const Carrier *carrier, Value *places, const Value *others) {
  for (uint32_t i = 0; i < carrier->group->place_count; i++) insert_key(carrier, places, i, others[i]);
}

static void start_rank(const Carrier *carrier) {
  for (uint32_t i = 0; i < carrier->group->place_count; i++) carrier->slots[i] = identities(carrier);
}

static void step_rank(const Carrier *carrier, Widener *widener) {
  Parts keys = widen(widener, carrier->group->input);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value key = widener->window.mask
                    ? emit_select(carrier->emitter, widener->window.mask, keys[part], identities(carrier))
                    : keys[part];
    insert_key(carrier, carrier->slots + part * carrier->group->place_count, 0, key);
  }
}

static void finish_rank(const Carrier *carrier, Value, Value *states) {
  Emitter *emitter = carrier->emitter;
  const Group *group = carrier->group;
  Value *places = carrier->slots, others[MAX_RANKED];
  for (uint32_t lanes = emitter->plan->lanes / 2; lanes; lanes /= 2) {
    for (uint32_t i = 0; i < group->place_count; i++) {
      others[i] = lanes > 1 ? emit_slice(emitter, places[i], NO_VALUE, lanes, (int32_t)lanes, 1)
                            : build_extract_element(&emitter->builder, places[i], 1);
      places[i] = lanes > 1 ? emit_slice(emitter, places[i], NO_VALUE, lanes, 0, 1)
                            : build_extract_element(&emitter->builder, places[i], 0);
    }
    merge_rankings(carrier, places, others);
  }
  for (uint32_t i = 0; i < group->place_count; i++) others[i] = states[group->places[i]];
  merge_rankings(carrier, places, others);
  for (uint32_t i = 0; i < group->place_count; i++) states[group->places[i]] = places[i];
}

/* The lanes cannot tell which zero came first, nor what the step does with states that were out of order. */
static Value is_ranking_in_doubt(Emitter *emitter, const Group *group, const Value *states) {
  Function *fn = emitter->fn;
  Predicate is_in_order =
      predicate_with_outcomes(group->wins, predicate_outcomes(group->wins) | OUTCOME_EQUAL);
  Value doubt = value_bool(fn, false);
  for (uint32_t i = 0; i < group->place_count; i++) {
    Value state = states[group->places[i]];
    if (type_is_float(type_of(fn, state)))
      doubt = emit_binary(emitter, OP_OR, doubt,
                          emit_compare(emitter, FCMP_OEQ, state, value_zero(fn, type_of(fn, state))));
    if (i)
      doubt = emit_binary(emitter, OP_OR, doubt,
                          emit_compare(emitter, predicate_inverse(is_in_order),
                                       emitter->entering[group->places[i - 1]],
                                       emitter->entering[group->places[i]]));
  }
  return emit_freeze(emitter, doubt);
}

/* States that have a value in each lane. The slot holds a vector whose last lane is the latest. */

static Parts *before_of(const Carrier *carrier, Widener *widener) {
  return &widener->before[carrier->group - carrier->emitter->plan->strategies.groups.items];
}

/* Each lane's predecessor: the last lane of `earlier`, and then all but the last of `later`. */
static Value shifted_in(Emitter *emitter, Value earlier, Value later, uint32_t distance) {
  uint32_t lanes = emitter->plan->lanes;
  return emit_slice(emitter, earlier, later, lanes, (int32_t)(lanes - distance), 1);
}

static Value last_lane_everywhere(Emitter *emitter, Value vector) {
  return emit_slice(emitter, vector, NO_VALUE, emitter->plan->lanes, (int32_t)emitter->plan->lanes - 1, 0);
}

/* Whether any of the inputs would change a running extreme. */
static Value sets_record(const Carrier *carrier, Parts inputs, uint32_t parts) {
  Emitter *emitter = carrier->emitter;
  Operation operation = carrier->group->combiner.operation;
  Value best = inputs[0], held = carrier->slots[0];
  for (uint32_t part = 1; part < parts; part++) best = combine(carrier, best, inputs[part]);
  Value lanes = operation.op == OP_FCMP
                    ? emit_compare(emitter, operation.predicate, best, held)
                    : emit_compare(emitter, ICMP_NE, emit_lane_bits(emitter, combine(carrier, held, best)),
                                   emit_lane_bits(emitter, held));
  return emit_any(emitter, emit_freeze(emitter, lanes));
}

/* The prefixes within a vector do not wait for the carry, so only one operation links two vectors. A whole
 * block without a record skips them. */
static void step_scan(const Carrier *carrier, Widener *widener) {
  Emitter *emitter = carrier->emitter;
  uint32_t parts = widener->window.parts;
  Parts inputs = widen(widener, carrier->group->input);
  Value *values = arena_new(emitter->arena, Value, 2 * parts + 1), *before = values, *after = values + parts,
        *carried = after + parts;
  for (uint32_t i = 0; i <= 2 * parts; i++) values[i] = carrier->slots[0];
  bool may_skip = carrier->group->combiner.is_idempotent && parts > 1 && emitter->plan->target.name;
  Fork fork;
  if (fork_open(emitter, &fork,
                may_skip ? sets_record(carrier, inputs, parts) : value_bool(emitter->fn, true),
                "vector.record", values, 2 * parts + 1)) {
    for (uint32_t part = 0; part < parts; part++) {
      Value prefix = widener->window.mask
                         ? emit_select(emitter, widener->window.mask, inputs[part], identities(carrier))
                         : inputs[part];
      for (uint32_t distance = 1; distance < widener->window.lanes; distance *= 2)
        prefix = combine(carrier, shifted_in(emitter, identities(carrier), prefix, distance), prefix);
      after[part] = combine(carrier, *carried, prefix);
      before[part] = shifted_in(emitter, *carried, after[part], 1);
      *carried = combine(carrier, *carried, last_lane_everywhere(emitter, prefix));
    }
    fork_close(emitter, &fork);
  }
  carrier->slots[0] = *carried;
  *before_of(carrier, widener) = before;
  widener->formulas[emitter->model->states.items[carrier->state].next->id] = after;
}

/* Each lane takes over from further and further back until it has a match, and at last from the carry. */
static void step_fill(const Carrier *carrier, Widener *widener) {
  Emitter *emitter = carrier->emitter;
  Parts inputs = widen(widener, carrier->group->input);
  Value *before = new_parts(widener), *after = new_parts(widener), *carried = &carrier->slots[0];
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value latest = inputs[part], has_match = widen_mask(widener, carrier->group->guard, part);
    Value none = value_zero(emitter->fn, type_of(emitter->fn, has_match));
    for (uint32_t distance = 1; distance < widener->window.lanes; distance *= 2) {
      latest = emit_select(emitter, has_match, latest, shifted_in(emitter, latest, latest, distance));
      has_match = emit_or(emitter, has_match, shifted_in(emitter, none, has_match, distance));
    }
    after[part] = emit_select(emitter, has_match, latest, *carried);
    before[part] = shifted_in(emitter, *carried, after[part], 1);
    *carried = last_lane_everywhere(emitter, after[part]);
  }
  *before_of(carrier, widener) = before;
  widener->formulas[emitter->model->states.items[carrier->state].next->id] = after;
}

static void step_recurrence(const Carrier *carrier, Widener *widener) {
  Parts inputs = widen(widener, carrier->group->input);
  Value *before = new_parts(widener);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    before[part] = shifted_in(carrier->emitter, carrier->slots[0], inputs[part], 1);
    carrier->slots[0] = inputs[part];
  }
  *before_of(carrier, widener) = before;
}

static void finish_from_last_lane(const Carrier *carrier, Value, Value *states) {
  states[carrier->state] =
      build_extract_element(&carrier->emitter->builder, carrier->slots[0], carrier->emitter->plan->lanes - 1);
}

/* The end of a list */

Value emit_lane_count(Emitter *emitter, Value mask) {
  Value bits = emit_mask_bits(emitter, mask);
  Value count = build_intrinsic(&emitter->builder, INTRINSIC_CTPOP, type_of(emitter->fn, bits), &bits, 1, 0);
  return build_resize(&emitter->builder, count, emitter->model->index_type, false);
}

static void start_compress(const Carrier *carrier) {
  carrier->slots[0] = carrier->emitter->entering[carrier->state];
}

static void step_compress(const Carrier *carrier, Widener *widener) {
  Emitter *emitter = carrier->emitter;
  Value *before = new_parts(widener), *list_end = &carrier->slots[0];
  Type type = type_of(emitter->fn, *list_end);
  Value step = type == TYPE_PTR ? emit_index(emitter, (uint64_t)carrier->group->bytes_per_step)
                                : value_unsigned(emitter->fn, type, 1);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    before[part] = *list_end;
    *list_end = emit_affine(emitter, type, *list_end, step,
                            emit_lane_count(emitter, widen_mask(widener, carrier->group->guard, part)));
  }
  *before_of(carrier, widener) = before;
}

static void finish_compress(const Carrier *carrier, Value, Value *states) {
  states[carrier->state] = carrier->slots[0];
}

/* All groups */

static const struct {
  void (*start)(const Carrier *carrier);
  void (*step)(const Carrier *carrier, Widener *widener);
  void (*finish)(const Carrier *carrier, Value end, Value *states);
} methods[STRATEGY_COUNT] = {
    [STRATEGY_REDUCE] = {start_accumulator, accumulate, finish_reduce},
    [STRATEGY_EXTREME] = {start_accumulator, accumulate, finish_extreme},
    [STRATEGY_LOCATE] = {start_locate, accumulate, finish_locate},
    [STRATEGY_RANK] = {start_rank, step_rank, finish_rank},
    [STRATEGY_LAST] = {nullptr, nullptr, finish_last},
    [STRATEGY_SCAN] = {start_from_state, step_scan, finish_from_last_lane},
    [STRATEGY_FILL] = {start_from_state, step_fill, finish_from_last_lane},
    [STRATEGY_RECURRENCE] = {start_from_state, step_recurrence, finish_from_last_lane},
    [STRATEGY_COMPRESS] = {start_compress, step_compress, finish_compress},
    [STRATEGY_QUIET] = {nullptr, nullptr, nullptr},
};

void carry_start(Emitter *emitter, Value *slots) {
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    Carrier carrier = carrier_for(emitter, slots, i);
    if (methods[carrier.group->strategy].start) methods[carrier.group->strategy].start(&carrier);
  }
}

void carry_split(Emitter *emitter, Value *slots, uint32_t parts) {
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    Carrier carrier = carrier_for(emitter, slots, i);
    uint32_t count = accumulator_count(carrier.group);
    for (uint32_t slot = count; slot < parts * count; slot++)
      carrier.slots[slot] = starts_in_lanes(carrier.group) ? carrier.slots[0] : identities(&carrier);
  }
}

void carry_merge(Emitter *emitter, Value *slots, uint32_t parts) {
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    Carrier carrier = carrier_for(emitter, slots, i);
    uint32_t count = accumulator_count(carrier.group);
    for (Value *other = carrier.slots + count; other < carrier.slots + parts * count; other += count) {
      if (carrier.group->strategy == STRATEGY_RANK) merge_rankings(&carrier, carrier.slots, other);
      else carrier.slots[0] = combine(&carrier, carrier.slots[0], *other);
      memset(other, 0, count * sizeof *other);
    }
  }
}

Parts carry_before(Widener *widener, const Group *group) {
  Carrier carrier = carrier_for(widener->emitter, widener->slots,
                                (uint32_t)(group - widener->emitter->plan->strategies.groups.items));
  if (!*before_of(&carrier, widener) && methods[group->strategy].step)
    methods[group->strategy].step(&carrier, widener);
  return *before_of(&carrier, widener);
}

Parts carry_scanned(Widener *widener, Formula formula) {
  const Emitter *emitter = widener->emitter;
  for (StateSet rest = formula->states; rest; rest &= rest - 1) {
    const Group *group = group_of(&emitter->plan->strategies, first_member(rest));
    if (!strategy_scans(group->strategy) || emitter->model->states.items[first_member(rest)].next != formula)
      continue;
    carry_before(widener, group);
    return widener->formulas[formula->id];
  }
  return nullptr;
}

void carry_step(Widener *widener) {
  for (uint32_t i = 0; i < group_count(widener->emitter); i++)
    carry_before(widener, &widener->emitter->plan->strategies.groups.items[i]);
}

void carry_settle(Emitter *emitter, Value *slots, Value end) {
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    Carrier carrier = carrier_for(emitter, slots, i);
    if (carrier.group->strategy == STRATEGY_LOCATE) settle_locate(&carrier, end);
  }
}

void carry_hide_settled(Emitter *emitter, Value *slots) {
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    Carrier carrier = carrier_for(emitter, slots, i);
    if (carrier.group->strategy == STRATEGY_LOCATE)
      carrier.slots[SLOT_PENDING] = carrier.slots[SLOT_HELD] = NO_VALUE;
  }
}

void carry_finish(Emitter *emitter, Value *slots, Value end, Value *states) {
  for (uint32_t i = 0; i < emitter->model->states.count; i++) states[i] = emitter->entering[i];
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    Carrier carrier = carrier_for(emitter, slots, i);
    if (methods[carrier.group->strategy].finish)
      methods[carrier.group->strategy].finish(&carrier, end, states);
  }
}

Value carry_is_in_doubt(Emitter *emitter, const Value *states) {
  Value doubt = value_bool(emitter->fn, false);
  for (uint32_t i = 0; i < group_count(emitter); i++) {
    const Group *group = &emitter->plan->strategies.groups.items[i];
    if (group->strategy == STRATEGY_RANK)
      doubt = emit_binary(emitter, OP_OR, doubt, is_ranking_in_doubt(emitter, group, states));
  }
  return doubt;
}
