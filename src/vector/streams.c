/* Sorts a loop's loads and stores into streams, and decides whether loads may run past an early exit. */
#include "vector/memory.h"

#include "analysis/pointer.h"
#include "pass/limits.h"

static Transfer *add_transfer(const Model *model, Memory *memory, Transfer transfer) {
  transfer.size = (int64_t)type_size(model->fn->module, formula_type(transfer.data));
  Evolution evolution = formula_evolution(model->formulas, transfer.address);
  enum { LARGEST_STRIDE = 1 << 20 };
  bool has_stride = evolution.start && expression_as_signed(evolution.step, &transfer.stride);
  if (has_stride && transfer.stride >= -LARGEST_STRIDE && transfer.stride <= LARGEST_STRIDE)
    transfer.start = evolution.start;
  else transfer.stride = 0;
  array_push(model->arena, &memory->transfers, arena_copy(model->arena, &transfer, sizeof transfer));
  return array_last(&memory->transfers);
}

static Stream *add_stream(const Model *model, Memory *memory, StreamKind kind) {
  Stream *stream = arena_new(model->arena, Stream, 1);
  *stream = (Stream){.kind = kind, .number = memory->streams.count, .factor = 1};
  array_push(model->arena, &memory->streams, stream);
  return stream;
}

static void join_stream(const Model *model, Stream *stream, Transfer *transfer) {
  transfer->stream = stream;
  array_push(model->arena, &stream->members, transfer);
}

static void add_loads(const Model *model, Memory *memory, const FormulaSet *set, bool is_reread) {
  for (uint32_t i = 0; i < set->members.count; i++) {
    Formula load = set->members.items[i];
    if (load->kind != FORMULA_LOAD) continue;
    if (!map_get(&memory->transfer_of_load, load->id)) {
      add_transfer(model, memory,
                   (Transfer){.instruction = load->value,
                              .address = load->operands[0],
                              .mask = load->mask,
                              .data = load,
                              .is_merged = load->is_merged,
                              .order = 2 * load->number});
      map_set(model->arena, &memory->transfer_of_load, load->id, memory->transfers.count);
    }
    Transfer *transfer = memory->transfers.items[map_get(&memory->transfer_of_load, load->id) - 1];
    *(is_reread ? &transfer->is_reread : &transfer->is_in_body) = true;
  }
}

/* Whether the load could run in every iteration that the loop can have. */
static bool is_always_readable(const Model *model, const Transfer *load) {
  enum { LARGEST_COUNT = 1 << 30 };
  Expressions *expressions = model_expressions(model);
  Value base = load->start ? expression_base(expressions, load->start) : NO_VALUE;
  Wide offset;
  if (!base || (load->stride && model->most_iterations > LARGEST_COUNT)) return false;
  if (!expressions_differ_by(load->start, expression_value(expressions, base), &offset)) return false;
  Wide reach = (Wide)load->stride * (Wide)(model->most_iterations - 1);
  uint8_t align_log2 = load->data->operation.align_log2;
  if (offset + MIN(reach, 0) < 0 || offset > LARGEST_COUNT || (offset | load->stride) & low_bits(align_log2))
    return false;
  return is_dereferenceable(model->fn, base, (uint64_t)(offset + MAX(reach, 0) + load->size), align_log2);
}

static bool may_interleave(const Transfer *transfer) {
  int64_t factor = transfer->stride / transfer->size;
  /* A payload may be loaded only for a winner, so it shows nothing about the other iterations. */
  bool always_runs = !transfer->mask && (transfer->is_store || !transfer->data->is_fragile);
  return always_runs && transfer->stride % transfer->size == 0 && factor >= 2 &&
         factor <= LIMIT_INTERLEAVE_FACTOR;
}

/* The position of `other` in elements from `first`, if the two could be in one stream. */
static bool element_distance(const Transfer *first, const Transfer *other, int64_t *elements) {
  Wide bytes;
  if (other->stream || other->is_store != first->is_store || other->stride != first->stride ||
      !may_interleave(other))
    return false;
  if (formula_type(other->data) != formula_type(first->data) ||
      !expressions_differ_by(other->start, first->start, &bytes))
    return false;
  *elements = (int64_t)bytes / first->size;
  return (int64_t)bytes % first->size == 0;
}

/* Gathers the stride's worth of accesses from the lowest one near `seed`. Stores must leave no gap. */
static bool gather_interleaved(const Model *model, Memory *memory, Transfer *seed, Stream *stream) {
  uint32_t factor = (uint32_t)(seed->stride / seed->size), count = 0;
  Transfer *slots[LIMIT_INTERLEAVE_FACTOR] = {};
  int64_t lowest = 0, elements;
  for (uint32_t i = 0; i < memory->transfers.count; i++)
    if (element_distance(seed, memory->transfers.items[i], &elements) && elements > -(int64_t)factor)
      lowest = MIN(lowest, elements);
  slots[-lowest] = seed;
  for (uint32_t i = 0; i < memory->transfers.count; i++) {
    Transfer *other = memory->transfers.items[i];
    if (element_distance(seed, other, &elements) && elements >= lowest && elements - lowest < factor &&
        !slots[elements - lowest])
      slots[elements - lowest] = other;
  }
  for (uint32_t slot = 0; slot < factor; slot++) count += slots[slot] != nullptr;
  bool ends_in_gap = !slots[factor - 1];
  if ((seed->is_store && count < factor) || (ends_in_gap && model->is_reshaped)) return false;
  memory->reads_next_iteration |= ends_in_gap;
  for (uint32_t slot = 0; slot < factor; slot++) {
    if (!slots[slot]) continue;
    slots[slot]->slot = slot;
    join_stream(model, stream, slots[slot]);
  }
  stream->kind = STREAM_INTERLEAVED;
  stream->factor = factor;
  return true;
}

/* Appended elements lie where a consecutive store's would, only not as far. */
static bool describe_append(const Model *model, const Strategies *strategies, Transfer *store) {
  Formula address = store->address;
  if (!store->is_store || !is_single_state(address->states)) return false;
  uint32_t index = first_member(address->states);
  if (group_of(strategies, index)->strategy != STRATEGY_COMPRESS) return false;
  Evolutions *evolutions = model->formulas->evolutions;
  store->stride = store->size;
  Value first_end = known_start(model, index);
  store->mask = group_of(strategies, index)->guard;
  store->start = first_end ? expression_of(evolutions, first_end) : nullptr;
  if (address->kind == FORMULA_STATE || !store->start) return true;
  Expression base = expression_of(evolutions, address->operands[0]->value);
  Signedness signedness = formula_is(address->operands[1], OP_ZEXT) ? AS_UNSIGNED : AS_SIGNED;
  Expression first =
      base ? expression_resize(&evolutions->expressions, store->start, base->width, signedness) : nullptr;
  store->start = expression_add_multiple(&evolutions->expressions, base, store->size, first);
  return true;
}

static void start_stream(const Model *model, const Strategies *strategies, Memory *memory,
                         Transfer *transfer) {
  Stream *stream = add_stream(model, memory, STREAM_SCATTERED);
  if (may_interleave(transfer) && gather_interleaved(model, memory, transfer, stream)) return;
  bool is_unconditional = !transfer->mask;
  if (describe_append(model, strategies, transfer)) {
    stream->kind = STREAM_APPENDED;
    memory->leaves_last_store |= is_unconditional;
  } else if (transfer->stride == transfer->size || transfer->stride == -transfer->size) {
    stream->kind = STREAM_CONSECUTIVE;
  } else if (!transfer->is_store && !transfer->mask && !transfer->address->varies &&
             !(transfer->address->states & ~strategies->quiet)) {
    stream->kind = STREAM_UNIFORM;
  }
  join_stream(model, stream, transfer);
}

static bool is_sanitized(const Function *fn) {
  static const AttributeKind sanitizers[] = {ATTRIBUTE_SANITIZE_ADDRESS, ATTRIBUTE_SANITIZE_HWADDRESS,
                                             ATTRIBUTE_SANITIZE_MEMORY, ATTRIBUTE_SANITIZE_MEMTAG,
                                             ATTRIBUTE_SANITIZE_THREAD};
  for (size_t i = 0; i < COUNT_OF(sanitizers); i++)
    if (function_has(fn, sanitizers[i])) return true;
  return false;
}

/* Lanes past an early exit load what the scalar loop never would. That is safe inside a known object, or
 * within the page that the first lane is sure to touch. Other loads have to wait until the exits are tested.
 */
static bool allow_reading_ahead(Model *model, const Target *target, const FormulaSet *tested, Memory *memory,
                                Stream *stream) {
  const Transfer *leader = stream_leader(stream);
  bool is_certain = !leader->mask && !leader->data->follows_exit, is_readable = true, may_wait = target->name;
  for (uint32_t i = 0; i < stream->members.count; i++) {
    is_readable &= is_always_readable(model, stream->members.items[i]);
    may_wait &= !formula_set_has(tested, stream->members.items[i]->data);
  }
  if (is_readable || (stream->kind == STREAM_UNIFORM && is_certain)) return true;
  bool stays_in_page = is_certain && !leader->data->mask && stream_is_contiguous(stream);
  if (!stays_in_page && may_wait && stream->factor == 1) {
    memory->loads_late = true;
    return true;
  }
  if (!stays_in_page)
    return refuse(
        model,
        "it may leave early, and a load after that point might fault; load the elements before testing any");
  if (!target->page_size || is_sanitized(model->fn))
    return refuse(model, "it may leave early, and reading ahead is not safe on this target");
  memory->reads_ahead = stream->reads_ahead = true;
  return true;
}

/* LLVM 22's back end merges scalar stores of neighbouring lanes wrongly unless the first lane is aligned.
 * Only stores with gaps that copy from a wider load lead to those. */
static bool copies_lane_by_lane(const Memory *memory) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < memory->transfers.count; i++) {
    const Transfer *store = memory->transfers.items[i];
    if (!store->is_store || store->stream->kind != STREAM_SCATTERED || store->mask) continue;
    Formula data = formula_is(store->data, OP_BITCAST) ? store->data->operands[0] : store->data;
    count += data->kind == FORMULA_LOAD && transfer_of(memory, data)->stream->factor > 1;
  }
  return count > 1;
}

static void add_cell(const Model *model, Memory *memory, const Cell *cell) {
  Transfer *transfer = add_transfer(model, memory,
                                    (Transfer){.instruction = cell->store,
                                               .address = formula_invariant(model->formulas, cell->pointer),
                                               .data = cell->contents,
                                               .is_store = true,
                                               .is_merged = cell->is_merged,
                                               .is_reread = true});
  join_stream(model, add_stream(model, memory, STREAM_CELL), transfer);
}

bool find_streams(Model *model, const Strategies *strategies, const Target *target,
                  const Evaluated *evaluated, Memory *memory) {
  *memory = (Memory){};
  for (uint32_t i = 0; i < model->stores.count; i++) {
    const Store *store = &model->stores.items[i];
    add_transfer(model, memory,
                 (Transfer){.instruction = store->instruction,
                            .address = store->address,
                            .mask = store->mask,
                            .data = store->value,
                            .is_store = true,
                            .is_in_body = true,
                            .order = 2 * i + 1});
  }
  for (uint32_t i = 0; i < model->cells.count; i++) add_cell(model, memory, &model->cells.items[i]);
  add_loads(model, memory, &evaluated->body, false);
  add_loads(model, memory, &evaluated->reread, true);
  if (memory->transfers.count > LIMIT_VECTOR_TRANSFERS)
    return refuse(model, "it has too many loads and stores");
  for (uint32_t i = 0; i < memory->transfers.count; i++) {
    Transfer *transfer = memory->transfers.items[i];
    if (transfer->mask && !transfer->is_store && !is_sanitized(model->fn) &&
        is_always_readable(model, transfer))
      transfer->mask = nullptr;
  }
  for (uint32_t i = 0; i < memory->transfers.count; i++)
    if (!memory->transfers.items[i]->stream)
      start_stream(model, strategies, memory, memory->transfers.items[i]);

  if (copies_lane_by_lane(memory)) return refuse(model, "it copies records, but leaves gaps between them");

  for (uint32_t i = 0; model_leaves_early(model) && i < memory->streams.count; i++) {
    Stream *stream = memory->streams.items[i];
    bool is_in_body = false;
    for (uint32_t j = 0; j < stream->members.count; j++) is_in_body |= stream->members.items[j]->is_in_body;
    /* What is only read afterwards, and not as a vector, belongs to an iteration that has run. */
    bool is_scalar = !is_in_body && stream->kind == STREAM_SCATTERED && !stream_leader(stream)->data->varies;
    if (!stream_leader(stream)->is_store && !is_scalar &&
        !allow_reading_ahead(model, target, &evaluated->tested, memory, stream))
      return false;
  }
  return true;
}
