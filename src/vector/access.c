/* Vector loads and stores. A stream is emitted when its value is first needed, after the streams that it
 * depends on. */
#include "pass/limits.h"
#include "vector/carry.h"

static uint8_t alignment_of(const Emitter *emitter, const Transfer *transfer) {
  return operation_of(emitter->fn, transfer->instruction)->align_log2;
}

/* Only what every lane of the access shares may describe it, and then only its type. */
static Value described(Emitter *emitter, const Stream *stream, Value access) {
  Function *fn = emitter->fn;
  if (stream->members.count == 1 && stream->factor == 1 && !stream->reads_ahead && is_instruction(fn, access))
    attachment_set(fn, access, ATTACHMENT_TBAA,
                   attachment_of(fn, transfer_description(stream_leader(stream)), ATTACHMENT_TBAA));
  return access;
}

static Value call_with_alignment(Emitter *emitter, Intrinsic intrinsic, Type result, const Value *arguments,
                                 uint32_t pointer, uint8_t align_log2) {
  Function *fn = emitter->fn;
  Value call = build_intrinsic(&emitter->builder, intrinsic, result, arguments, 3, 0);
  if (intrinsic_of(fn, call) != intrinsic) return call;
  Attribute alignment = {.kind = ATTRIBUTE_ALIGN, .value = UINT64_C(1) << align_log2};
  call_set_attributes(
      fn, call, attribute_list_with(fn->module, NO_ATTRIBUTE_LIST, SLOT_PARAMETER + pointer, alignment));
  return call;
}

Value emit_masked_load(Emitter *emitter, Type vector, Value address, Value mask, uint8_t align_log2) {
  bool gathers = type_is_vector(emitter->fn->module, type_of(emitter->fn, address));
  Value arguments[] = {address, mask, value_zero(emitter->fn, vector)};
  return call_with_alignment(emitter, gathers ? INTRINSIC_MASKED_GATHER : INTRINSIC_MASKED_LOAD, vector,
                             arguments, 0, align_log2);
}

static void emit_masked_store(Emitter *emitter, Value vector, Value address, Value mask, uint8_t align_log2) {
  bool scatters = type_is_vector(emitter->fn->module, type_of(emitter->fn, address));
  call_with_alignment(emitter, scatters ? INTRINSIC_MASKED_SCATTER : INTRINSIC_MASKED_STORE, TYPE_VOID,
                      (Value[]){vector, address, mask}, 1, align_log2);
}

/* Addresses */

Value transfer_address(Emitter *emitter, const Transfer *transfer, Value iteration, Flags flags) {
  bool counts_elements = transfer->stride % transfer->size == 0;
  Value start = hoist_expression(emitter, transfer->start, TYPE_PTR);
  Value step =
      emit_index(emitter, (uint64_t)(counts_elements ? transfer->stride / transfer->size : transfer->stride));
  Type element = counts_elements ? formula_type(transfer->data) : TYPE_I8;
  return build_gep(&emitter->builder, element, start, emit_binary(emitter, OP_MUL, iteration, step), flags);
}

/* The lowest address of each part. Addresses that the scalar loop surely accesses lie in one object. */
static Parts part_addresses(Widener *widener, const Stream *stream) {
  Emitter *emitter = widener->emitter;
  const Transfer *leader = stream_leader(stream);
  const Window *window = &widener->window;
  bool is_certain = !leader->mask && (leader->is_store || !leader->data->mask) && !window->mask &&
                    !model_leaves_early(emitter->model);
  Flags flags = is_certain ? INBOUNDS_FLAGS | (leader->stride > 0 ? FLAG_NUW : 0) : 0;
  Value first = transfer_address(emitter, leader, window->index, flags), *addresses = new_parts(widener);
  for (uint32_t part = 0; part < window->parts; part++) {
    uint64_t elements = (uint64_t)part * window->lanes * stream->factor;
    if (leader->stride < 0) elements = 1 - elements - window->lanes;
    addresses[part] = !elements ? first
                                : build_gep(&emitter->builder, formula_type(leader->data), first,
                                            emit_index(emitter, elements), flags);
  }
  return addresses;
}

static Value lane_address(Widener *widener, const Transfer *transfer, uint32_t part, uint32_t lane) {
  Emitter *emitter = widener->emitter;
  if (transfer->address->kind != FORMULA_AFFINE)
    return build_extract_element(&emitter->builder, widen(widener, transfer->address)[part], lane);
  Value iteration = emit_binary(emitter, OP_ADD, widener->window.index,
                                emit_index(emitter, part * widener->window.lanes + lane));
  return evaluate(emitter, transfer->address, iteration, nullptr, nullptr);
}

static Value in_memory_order(Widener *widener, const Transfer *transfer, Value vector) {
  uint32_t lanes = widener->window.lanes;
  return vector && transfer->stride < 0
             ? emit_slice(widener->emitter, vector, NO_VALUE, lanes, (int32_t)lanes - 1, -1)
             : vector;
}

/* From a bit for each iteration to one for each element of the stream. */
static Value element_mask(Widener *widener, const Stream *stream, Value mask) {
  if (!mask || stream->factor == 1) return in_memory_order(widener, stream_leader(stream), mask);
  uint32_t total = widener->window.lanes * stream->factor;
  int32_t *sources = arena_new(widener->emitter->arena, int32_t, total);
  for (uint32_t i = 0; i < total; i++) sources[i] = (int32_t)(i / stream->factor);
  return build_shuffle(&widener->emitter->builder, mask, NO_VALUE, sources, total);
}

/* Loads */

/* A lane that does not count is still an iteration of the loop, unless the window overhangs. But what it
 * computed may be stale, so only a load that depends on nothing but its number goes unmasked there. */
static Value load_mask(Widener *widener, const Transfer *load, uint32_t part) {
  bool is_plain = !load->mask && load->address->kind == FORMULA_AFFINE && !widener->window.overhangs;
  return is_plain ? NO_VALUE : widen_mask(widener, load->mask, part);
}

static Parts load_contiguous(Widener *widener, const Stream *stream) {
  Emitter *emitter = widener->emitter;
  const Transfer *leader = stream_leader(stream);
  Type type =
      type_vector(emitter->fn->module, formula_type(leader->data), widener->window.lanes * stream->factor);
  Parts addresses = part_addresses(widener, stream);
  Value *parts = new_parts(widener);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value mask = element_mask(widener, stream, load_mask(widener, leader, part));
    /* Only a volatile load may reach outside its object. */
    Operation load = {.op = OP_LOAD,
                      .align_log2 = alignment_of(emitter, leader),
                      .is_volatile = stream->reads_ahead,
                      .type = type};
    Value vector =
        mask ? emit_masked_load(emitter, type, addresses[part], mask, load.align_log2)
             : described(emitter, stream, build_unfolded(&emitter->builder, load, &addresses[part], 1));
    parts[part] = in_memory_order(widener, leader, vector);
  }
  return parts;
}

static Parts load_scattered(Widener *widener, const Transfer *load) {
  Emitter *emitter = widener->emitter;
  Builder *builder = &emitter->builder;
  Type element = formula_type(load->data),
       type = type_vector(emitter->fn->module, element, widener->window.lanes);
  Value *parts = new_parts(widener);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value mask = load_mask(widener, load, part);
    parts[part] = mask ? emit_masked_load(emitter, type, widen(widener, load->address)[part], mask,
                                          alignment_of(emitter, load))
                       : value_poison(emitter->fn, type);
    for (uint32_t lane = 0; !mask && lane < widener->window.lanes; lane++)
      parts[part] = build_insert_element(
          builder, parts[part],
          build_load(builder, element, lane_address(widener, load, part, lane), alignment_of(emitter, load)),
          lane);
  }
  return parts;
}

/* Whether the first iteration performs the load, and no store of the loop can change what it reads. */
static bool is_constant_throughout(const Plan *plan, const Transfer *load) {
  return load->start && !load->data->follows_exit && !plan->memory.crossings.count &&
         !plan->model->is_parallel && !plan->model->awaited.count;
}

static Parts load_uniform(Widener *widener, const Transfer *load) {
  Emitter *emitter = widener->emitter;
  Type type = formula_type(load->data);
  uint32_t lanes = widener->window.lanes;
  if (is_constant_throughout(emitter->plan, load))
    return same_in_all_parts(
        widener,
        hoist_splat(emitter, hoist_load(emitter, load->start, type, alignment_of(emitter, load)), lanes));
  Value address = evaluate(emitter, load->address, NO_VALUE, emitter->entering, nullptr);
  return same_in_all_parts(
      widener, build_splat(&emitter->builder,
                           build_load(&emitter->builder, type, address, alignment_of(emitter, load)), lanes));
}

/* Stores */

/* The members' vectors side by side, and then one shuffle that deals out their lanes. */
static Value interleave(Widener *widener, const Stream *stream, uint32_t part) {
  Emitter *emitter = widener->emitter;
  if (moves_in_lockstep(&emitter->plan->memory, stream)) return widen_in_lockstep(widener, stream, part);
  uint32_t lanes = widener->window.lanes, total = lanes * stream->factor, count = stream->factor;
  Value *pieces = arena_new(emitter->arena, Value, count + 1);
  for (uint32_t i = 0; i < count; i++) pieces[i] = widen(widener, stream->members.items[i]->data)[part];
  for (uint32_t width = lanes; count > 1; width *= 2, count = (count + 1) / 2) {
    pieces[count] = NO_VALUE;
    for (uint32_t i = 0; i < count; i += 2)
      pieces[i / 2] = emit_slice(emitter, pieces[i], pieces[i + 1], 2 * width, 0, 1);
  }
  int32_t *mask = arena_new(emitter->arena, int32_t, total);
  for (uint32_t i = 0; i < total; i++)
    mask[lane_iteration(widener, i % lanes) * stream->factor + i / lanes] = (int32_t)i;
  return build_shuffle(&emitter->builder, pieces[0], NO_VALUE, mask, total);
}

/* A masked store costs as much with no lane on, so a long block first looks whether it has any. */
static void store_contiguous(Widener *widener, const Stream *stream) {
  Emitter *emitter = widener->emitter;
  const Transfer *leader = stream_leader(stream);
  bool may_skip = leader->mask && widener->window.parts > 1 && emitter->model->stores.count > 1 &&
                  emitter->plan->target.name;
  Fork fork;
  if (!fork_open(emitter, &fork,
                 may_skip ? emit_any(emitter, lanes_passing(widener, leader->mask, NO_VALUE))
                          : value_bool(emitter->fn, true),
                 "vector.masked", nullptr, 0))
    return;
  Parts addresses = part_addresses(widener, stream);
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value data = stream->factor > 1 ? interleave(widener, stream, part)
                                    : in_memory_order(widener, leader, widen(widener, leader->data)[part]);
    Value mask = element_mask(widener, stream, widen_mask(widener, leader->mask, part));
    if (mask) emit_masked_store(emitter, data, addresses[part], mask, alignment_of(emitter, leader));
    else
      described(emitter, stream,
                build_store(&emitter->builder, data, addresses[part], alignment_of(emitter, leader)));
  }
  fork_close(emitter, &fork);
}

static void store_scattered(Widener *widener, const Transfer *store) {
  Emitter *emitter = widener->emitter;
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    Value data = widen(widener, store->data)[part], mask = widen_mask(widener, store->mask, part);
    if (mask)
      emit_masked_store(emitter, data, widen(widener, store->address)[part], mask,
                        alignment_of(emitter, store));
    for (uint32_t lane = 0; !mask && lane < widener->window.lanes; lane++)
      build_store(&emitter->builder, build_extract_element(&emitter->builder, data, lane),
                  lane_address(widener, store, part, lane), alignment_of(emitter, store));
  }
}

/* For each mask, the numbers of its set lanes, a byte each. */
static Value packing_table(Emitter *emitter, uint32_t lanes) {
  Module *module = emitter->fn->module;
  uint32_t size = lanes << lanes;
  char *bytes = arena_new(emitter->arena, char, size);
  for (uint32_t mask = 0; mask < 1U << lanes; mask++)
    for (uint32_t rest = mask, next = mask * lanes; rest; rest &= rest - 1)
      bytes[next++] = (char)trailing_zeros(rest);
  Constant contents = constant_data(module, type_array(module, TYPE_I8, size), (String){bytes, size});
  Symbol name = symbol_intern(module, arena_format(emitter->arena, "packing.%u", lanes));
  GlobalRow *row = global_row(module, global_find(module, name));
  if (row->initializer != contents || !row->is_constant || !global_is_local(row)) {
    Global table = global_create(module, name, 0);
    global_append(module, table, GLOBAL_VARIABLE);
    row = global_row(module, table);
    row->value_type = constant_type(module, contents);
    row->initializer = contents;
    row->linkage = LINKAGE_PRIVATE;
    row->unnamed_address = ADDRESS_UNNAMED;
    row->is_constant = row->is_dso_local = true;
    row->alignment = lanes;
  }
  return value_constant(emitter->fn, row->address);
}

/* Moves the lanes that are on to the front. The back end turns the second form into one permutation. */
static Value pack(Emitter *emitter, Value data, Value mask) {
  Function *fn = emitter->fn;
  Builder *builder = &emitter->builder;
  uint32_t lanes = emitter->plan->lanes;
  Type type = type_of(fn, data), row = type_vector(fn->module, TYPE_I8, lanes),
       element = type_scalar(fn->module, type);
  Value packed = value_poison(fn, type);
  if (!packs_by_table(emitter->plan, element, lanes))
    return build_intrinsic(builder, INTRINSIC_VECTOR_COMPRESS, type, (Value[]){data, mask, packed}, 3, 0);
  Value choice = build_resize(builder, emit_mask_bits(emitter, mask), emitter->model->index_type, false);
  Value sources = build_load(
      builder, row, build_gep(builder, row, packing_table(emitter, lanes), choice, INBOUNDS_FLAGS), 0);
  sources = build_resize(
      builder, sources,
      type_vector(fn->module, type_integer(fn->module, 8 * (uint32_t)type_size(fn->module, element)), lanes),
      false);
  for (uint32_t lane = 0; lane < lanes; lane++) {
    Value chosen = build(builder, (Operation){.op = OP_EXTRACTELEMENT, .type = element},
                         (Value[]){data, build_extract_element(builder, sources, lane)}, 2);
    packed = build_insert_element(builder, packed, chosen, lane);
  }
  return packed;
}

/* Packing in a register and then storing under a mask is faster than a compressing store. But the back end
 * packs reliably only what fills one register. */
static void store_appended(Widener *widener, const Transfer *store) {
  Emitter *emitter = widener->emitter;
  const Plan *plan = emitter->plan;
  Type element = formula_type(store->data);
  uint32_t state = first_member(store->address->states);
  uint64_t bits = 8 * (uint64_t)store->size * plan->lanes;
  bool packs = packs_by_table(plan, element, plan->lanes) ||
               (compresses(plan, element) && bits >= SEGMENT_BITS && bits <= plan->target.register_bits);
  Parts ends = carry_before(widener, group_of(&plan->strategies, state));
  Value states[MAX_STATES] = {};
  for (uint32_t part = 0; part < widener->window.parts; part++) {
    states[state] = ends[part];
    Value mask = widen_mask(widener, store->mask, part), data = widen(widener, store->data)[part];
    Value address = evaluate(emitter, store->address, NO_VALUE, states, nullptr);
    if (packs) {
      Value first = emit_first_lanes(emitter, emit_lane_count(emitter, mask), plan->lanes);
      emit_masked_store(emitter, pack(emitter, data, mask), address, first, alignment_of(emitter, store));
    } else {
      call_with_alignment(emitter, INTRINSIC_MASKED_COMPRESSSTORE, TYPE_VOID, (Value[]){data, address, mask},
                          1, alignment_of(emitter, store));
    }
  }
}

/* Order */

static Parts emit_stream(Widener *widener, const Stream *stream) {
  if (widener->loaded[stream->number]) return widener->loaded[stream->number];
  const Plan *plan = widener->emitter->plan;
  const Transfer *leader = stream_leader(stream);
  for (uint32_t i = 0; widener->slots && i < stream->dependences.count; i++)
    if (stream->dependences.items[i].distance < (uint64_t)plan->lanes * plan->parts)
      emit_stream(widener, stream->dependences.items[i].earlier);
  Parts parts = new_parts(widener);
  bool is_contiguous = stream_is_contiguous(stream);
  if (!leader->is_store) {
    if (is_contiguous) parts = load_contiguous(widener, stream);
    else
      parts =
          stream->kind == STREAM_UNIFORM ? load_uniform(widener, leader) : load_scattered(widener, leader);
  } else {
    for (uint32_t i = 0; i < stream->members.count; i++) widen(widener, stream->members.items[i]->data);
    if (is_contiguous) store_contiguous(widener, stream);
    else if (stream->kind == STREAM_APPENDED) store_appended(widener, leader);
    else store_scattered(widener, leader);
  }
  return widener->loaded[stream->number] = parts;
}

/* Turns consecutive vectors into one for each slot. In each round the even and odd lanes of two neighbours
 * part ways, which takes the fewest shuffles. */
static void take_apart(Widener *widener, Value *vectors, uint32_t factor) {
  Emitter *emitter = widener->emitter;
  Value halves[2][LIMIT_INTERLEAVE_FACTOR / 2];
  for (uint32_t parity = 0; factor > 1 && parity < 2; parity++) {
    for (uint32_t i = 0; i < factor / 2; i++)
      halves[parity][i] =
          emit_slice(emitter, vectors[2 * i], vectors[2 * i + 1], widener->window.lanes, (int32_t)parity, 2);
    take_apart(widener, halves[parity], factor / 2);
  }
  for (uint32_t slot = 0; factor > 1 && slot < factor; slot++) vectors[slot] = halves[slot % 2][slot / 2];
}

static const Value *slots_of(Widener *widener, Value whole, uint32_t factor) {
  Emitter *emitter = widener->emitter;
  uint32_t lanes = widener->window.lanes, first = map_get(&widener->first_slots, whole);
  if (first) return &widener->slot_vectors.items[first - 1];
  first = widener->slot_vectors.count;
  map_set(emitter->arena, &widener->first_slots, whole, first + 1);
  for (uint32_t i = 0; i < factor; i++)
    array_push(emitter->arena, &widener->slot_vectors,
               emit_slice(emitter, whole, NO_VALUE, lanes, (int32_t)(i * lanes), 1));
  take_apart(widener, &widener->slot_vectors.items[first], factor);
  return &widener->slot_vectors.items[first];
}

Parts widen_load(Widener *widener, Formula load) {
  const Transfer *transfer = transfer_of(&widener->emitter->plan->memory, load);
  const Stream *stream = transfer->stream;
  Parts whole = emit_stream(widener, stream);
  if (stream->factor == 1) return whole;
  Value *parts = new_parts(widener);
  for (uint32_t part = 0; part < widener->window.parts; part++)
    parts[part] = stream_is_halved(stream) ? slots_of(widener, whole[part], stream->factor)[transfer->slot]
                                           : deal_lanes(widener, whole[part], transfer->slot, stream->factor);
  return parts;
}

/* Whether the stores need loads that their conditions do not. */
static bool has_loads_left(const Widener *widener) {
  const Memory *memory = &widener->emitter->plan->memory;
  for (uint32_t i = 0; i < memory->transfers.count; i++) {
    const Transfer *transfer = memory->transfers.items[i];
    if (!transfer->is_store && transfer->is_in_body && !widener->loaded[transfer->stream->number])
      return true;
  }
  return false;
}

/* `if (x[i] > best[i]) best[i] = x[i];` mostly runs again and again on one array, and stores ever more
 * seldom. A load of what a masked store has just covered stalls, even if no lane was on. */
static bool keeps_records(const Model *model) {
  const Store *store = model->stores.items;
  for (uint32_t i = 0; store->mask && store->mask->operand_count == 2 && i < 2; i++) {
    Formula compared = store->mask->operands[i];
    if (compared->kind == FORMULA_LOAD && compared->operands[0] == store->address &&
        store->mask->operands[!i] == store->value)
      return store->value->varies;
  }
  return false;
}

/* Whether any lane stores; true unless every store has a condition, and skipping them would save time. */
static Value may_store(Widener *widener) {
  Emitter *emitter = widener->emitter;
  const Memory *memory = &emitter->plan->memory;
  uint32_t count = emitter->model->stores.count;
  bool is_rare = keeps_records(emitter->model);
  if (widener->window.parts == 1 && !is_rare) return value_bool(emitter->fn, true);
  for (uint32_t i = 0; i < count; i++)
    if (!memory->transfers.items[i]->mask || memory->transfers.items[i]->stream->kind == STREAM_APPENDED)
      return value_bool(emitter->fn, true);
  Formula previous = nullptr;
  Value lanes = NO_VALUE;
  for (uint32_t i = 0; i < count; i++) {
    if (memory->transfers.items[i]->mask == previous) continue;
    previous = memory->transfers.items[i]->mask;
    lanes = lanes_passing(widener, previous, lanes);
  }
  if (!is_rare && !has_loads_left(widener)) return value_bool(emitter->fn, true);
  return emit_any(emitter, lanes);
}

/* A block in which no lane stores skips the work, so that rare stores cost no memory traffic. */
void widen_stores(Widener *widener) {
  Emitter *emitter = widener->emitter;
  const Memory *memory = &emitter->plan->memory;
  uint32_t count = emitter->model->stores.count;
  Fork fork;
  if (!count || !fork_open(emitter, &fork, may_store(widener), "vector.store", nullptr, 0)) return;
  for (uint32_t i = 0; i < count; i++) emit_stream(widener, memory->transfers.items[i]->stream);
  fork_close(emitter, &fork);
}
