/* Searches iterations that have run for the first or last that is a hit, a vector at a time.
 *
 * A window that would reach outside the iterations that may be read is masked, or else pushed back inside;
 * the hits are then shifted so that those outside drop off. */
#include "vector/carry.h"

static Value hits_in(Emitter *emitter, const Search *search, Window window) {
  Function *fn = emitter->fn;
  Builder *builder = &emitter->builder;

  Widener widener = widener_start(emitter, window, nullptr);
  Value hits = widen(&widener, search->guard)[0];
  if (search->target) {
    Value keys = widen(&widener, search->key)[0],
          targets = build_splat(builder, search->target, window.lanes);
    if (search->is_bitwise) {
      keys = emit_lane_bits(emitter, keys);
      targets = emit_lane_bits(emitter, targets);
    }
    bool is_float = type_scalar_kind(fn->module, type_of(fn, keys)) == KIND_FLOAT;
    hits = emit_and(emitter, hits, emit_compare(emitter, is_float ? FCMP_OEQ : ICMP_EQ, keys, targets));
  }
  hits = emit_freeze(emitter, hits);
  return emit_mask_bits(emitter, window.mask ? emit_binary(emitter, OP_AND, hits, window.mask) : hits);
}

static Value shifted(Emitter *emitter, Opcode shift, Value bits, Value lanes) {
  return emit_binary(emitter, shift, bits,
                     build_resize(&emitter->builder, lanes, type_of(emitter->fn, bits), false));
}

/* One round: gives the hits, nearest first, and moves `*at` on. */
static Value look_forward(Emitter *emitter, const Search *search, Window window, Value *at, Value *is_last) {
  Value lanes = emit_index(emitter, window.lanes), from = *at;
  if (window.overhangs) {
    window.index = from;
    window.mask = emit_first_lanes(
        emitter,
        emit_intrinsic(emitter, INTRINSIC_UMIN, emit_binary(emitter, OP_SUB, search->end, from), lanes),
        window.lanes);
  } else {
    window.index = emit_intrinsic(
        emitter, INTRINSIC_UMIN, from,
        emit_binary(emitter, OP_SUB, emitter->plan->memory.loads_late ? search->end : emitter->limit, lanes));
  }
  *at = emit_binary(emitter, OP_ADD, from, lanes);
  *is_last = emit_compare(emitter, ICMP_UGE, *at, search->end);
  return shifted(emitter, OP_LSHR, hits_in(emitter, search, window),
                 emit_binary(emitter, OP_SUB, from, window.index));
}

static Value look_backward(Emitter *emitter, const Search *search, Window window, Value *at, Value *is_last) {
  Value lanes = emit_index(emitter, window.lanes),
        count = emit_intrinsic(emitter, INTRINSIC_UMIN, *at, lanes);
  *at = window.index = emit_binary(emitter, OP_SUB, *at, count);
  if (window.overhangs) window.mask = emit_first_lanes(emitter, count, window.lanes);
  *is_last = emit_compare(emitter, ICMP_ULE, *at, emitter->begin);
  return shifted(emitter, OP_SHL, hits_in(emitter, search, window),
                 emit_binary(emitter, OP_SUB, lanes, count));
}

/* Moves `*at` back over whole blocks without a hit, but leaves at least one iteration. */
static void skip_misses(Emitter *emitter, const Search *search, Value *at) {
  enum { PARTS = 4 };
  Window window = {.lanes = emitter->plan->lanes, .parts = PARTS};
  Value step = emit_index(emitter, (uint64_t)window.lanes * PARTS);
  Landing done = landing_create(emitter, "vector.skipped", at, 1),
          header = repeat_open(emitter, "vector.skip", at, 1);
  landing_jump_if(emitter,
                  emit_compare(emitter, ICMP_ULE, emit_binary(emitter, OP_SUB, *at, emitter->begin), step),
                  &done, at, "vector.glance");
  window.index = emit_binary(emitter, OP_SUB, *at, step);
  Widener widener = widener_start(emitter, window, nullptr);
  Value hits = lanes_passing(&widener, search->guard, NO_VALUE);
  repeat_close(emitter, &header, &window.index, emit_any(emitter, hits), "vector.near");
  landing_jump(emitter, &done, at);
  landing_enter(emitter, &done, at);
}

/* Goes round again, unless the search is over. */
static void close_search(Emitter *emitter, const Search *search, const Landing *header, Value at,
                         Value is_over) {
  if (!search->may_be_long || !emitter->plan->target.name) {
    repeat_close(emitter, header, &at, is_over, "vector.searched");
    return;
  }
  Block over = new_block(emitter, "vector.searched"), missed = new_block(emitter, "vector.missed");
  emit_branch(emitter, is_over, over, missed);
  continue_in(emitter, missed);
  skip_misses(emitter, search, &at);
  landing_note(emitter, header, &at);
  mark_as_vectorized(emitter->fn, emit_jump(emitter, header->block), NO_METADATA);
  continue_in(emitter, over);
}

Found emit_search(Emitter *emitter, const Search *search) {
  Function *fn = emitter->fn;
  const Plan *plan = emitter->plan;
  Window window = {.lanes = plan->search_lanes, .parts = 1, .overhangs = plan->tail == TAIL_MASKED};
  uint64_t end;
  bool is_one_window = value_as_unsigned(fn, search->end, &end) && end <= window.lanes;
  Value at = search->from, is_last;
  if (is_one_window) at = search->is_backward ? search->end : emitter->begin;
  Landing header = is_one_window ? (Landing){} : repeat_open(emitter, "vector.search", &at, 1);
  Value from = at,
        hits = (search->is_backward ? look_backward : look_forward)(emitter, search, window, &at, &is_last);
  Found found = {emit_compare(emitter, ICMP_NE, hits, value_zero(fn, type_of(fn, hits))), NO_VALUE};
  if (header.block)
    close_search(emitter, search, &header, at, emit_binary(emitter, OP_OR, found.exists, is_last));

  Value is_inside;
  if (search->is_backward) {
    Value last = emit_binary(emitter, OP_SUB, from, emit_index(emitter, 1));
    found.iteration = emit_binary(emitter, OP_SUB, last, emit_zero_count(emitter, INTRINSIC_CTLZ, hits));
    is_inside = emit_compare(emitter, ICMP_UGE, found.iteration, emitter->begin);
  } else {
    found.iteration = emit_binary(emitter, OP_ADD, from, emit_zero_count(emitter, INTRINSIC_CTTZ, hits));
    is_inside = window.overhangs || search->end == emitter->limit
                    ? NO_VALUE
                    : emit_compare(emitter, ICMP_ULT, found.iteration, search->end);
  }
  found.exists = emit_and(emitter, found.exists, is_inside);
  return found;
}
