/* Dependences between a loop's loads and stores: measured where two addresses differ by a constant, and
 * otherwise ruled out by alias analysis or by a test at run time. */
#include "vector/memory.h"

#include "analysis/alias.h"
#include "pass/limits.h"

/* Accesses of one direction whose addresses differ by constants. One check covers them all. */
typedef struct Extent {
  const Transfer *first;
  Wide low, high;            /* The bytes that iteration 0 covers, from `first->start`. */
  uint32_t earliest, latest; /* Orders. */
  bool is_reread;
} Extent;

typedef struct Orderer {
  Model *model;
  Memory *memory;
  bool defers_stores;
  Array(Extent) extents;
  uint32_t *extent_of; /* By transfer. */
  Map checked;         /* By pair of extents. */
} Orderer;

static bool is_append(const Transfer *transfer) { return transfer->stream->kind == STREAM_APPENDED; }

static bool are_parallel(const Transfer *a, const Transfer *b, Wide *difference) {
  return a->start && b->start && a->stride == b->stride && !is_append(a) && !is_append(b) &&
         expressions_differ_by(b->start, a->start, difference);
}

static void add_dependence(Orderer *orderer, const Transfer *earlier, const Transfer *later,
                           uint64_t distance) {
  if (earlier->is_in_body && later->is_in_body)
    array_push(orderer->model->arena, &later->stream->dependences, (Dependence){earlier->stream, distance});
}

static Wide floor_quotient(Wide dividend, Wide divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

/* `b` in iteration i + t overlaps `a` in iteration i where -b.size < difference + stride * t < a.size. */
static bool measure(Orderer *orderer, const Transfer *a, const Transfer *b, Wide difference) {
  Model *model = orderer->model;
  if (!a->stride)
    return difference <= -b->size || difference >= a->size ||
           refuse(model, "every iteration stores to the same place");
  Wide stride = a->stride < 0 ? -a->stride : a->stride, sign = a->stride < 0 ? -1 : 1;
  for (Wide step = floor_quotient(-b->size - difference, stride) + 1; difference + stride * step < a->size;
       step++) {
    Wide t = sign * step, distance = t < 0 ? -t : t;
    if (distance >= (Wide)model->most_iterations) continue;
    bool a_is_first = t ? t > 0 : a->order < b->order;
    const Transfer *earlier = a_is_first ? a : b, *later = a_is_first ? b : a;
    if (earlier->is_reread) {
      orderer->memory->overwrites_reread = true;
      return refuse(model, "it overwrites the values that it selects from");
    }
    add_dependence(orderer, earlier, later, (uint64_t)distance);
  }
  return true;
}

/* Run-time checks */

static void find_extents(Orderer *orderer) {
  const Memory *memory = orderer->memory;
  for (uint32_t i = 0; i < memory->transfers.count; i++) {
    const Transfer *transfer = memory->transfers.items[i];
    Wide offset = 0;
    uint32_t found = 0;
    for (; found < orderer->extents.count; found++) {
      const Transfer *first = orderer->extents.items[found].first;
      if (first->is_store == transfer->is_store && are_parallel(first, transfer, &offset)) break;
    }
    if (found == orderer->extents.count) {
      offset = 0;
      array_push(orderer->model->arena, &orderer->extents,
                 (Extent){.first = transfer, .earliest = transfer->order});
    }
    Extent *extent = &orderer->extents.items[found];
    extent->low = MIN(extent->low, offset);
    extent->high = MAX(extent->high, offset + transfer->size);
    extent->earliest = MIN(extent->earliest, transfer->order);
    extent->latest = MAX(extent->latest, transfer->order);
    extent->is_reread |= transfer->is_reread;
    orderer->extent_of[i] = found;
  }
}

/* The lowest address and the length of what the extent covers up to and including an iteration. */
static void span(Expressions *all, const Extent *extent, Expression iteration, Expression *low,
                 Expression *length) {
  int64_t stride = extent->first->stride;
  *low = expression_add_multiple(all, expression_offset(all, extent->first->start, extent->low),
                                 MIN(stride, 0), iteration);
  *length = expression_offset(all, expression_scale(all, iteration, stride < 0 ? -stride : stride),
                              extent->high - extent->low);
}

/* Whether it is enough that the extents stay a block apart, rather than apart altogether. */
static bool move_together(const Extent *a, const Extent *b) {
  const Transfer *x = a->first, *y = b->first;
  return x->stride && x->stride == y->stride && !is_append(x) && !is_append(y) && !a->is_reread &&
         !b->is_reread;
}

/* A list that is built over what it is filtered from never catches up with the reading. */
static bool appends_behind(const Extent *a, const Extent *b) {
  const Transfer *x = a->first, *y = b->first;
  return is_append(y) && !x->is_store && x->stride == y->stride && !a->is_reread && a->latest < b->earliest;
}

/* Whether vector code will run all of `a` before `b`, as each scalar iteration does. Then `b` may trail `a`
 * at any distance, as when an array is updated in place. */
static bool keeps_order(const Orderer *orderer, const Extent *a, const Extent *b) {
  return move_together(a, b) && a->latest < b->earliest && (b->first->is_store || !orderer->defers_stores);
}

/* Vector code runs up to where the two meet, and again once scalar code has got them past each other. */
static bool add_crossing(Orderer *orderer, const Extent *a, const Extent *b) {
  Model *model = orderer->model;
  if (a->first->stride > b->first->stride) SWAP(a, b);
  const Transfer *slow = a->first, *fast = b->first;
  Crossing crossing = {
      .distance = expression_subtract(model_expressions(model), fast->start, slow->start),
      .rate = fast->stride - slow->stride,
      .below = (int64_t)(b->high - a->low),
      .below_rate = MAX(fast->stride, 0) + MAX(-slow->stride, 0),
      .above = (int64_t)(a->high - b->low),
      .above_rate = MAX(-fast->stride, 0) + MAX(slow->stride, 0),
  };
  if (!crossing.distance || !crossing.rate || a->is_reread || b->is_reread || is_append(slow) ||
      is_append(fast) || orderer->memory->crossings.count == LIMIT_OVERLAP_CHECKS)
    return refuse(model, "it stores to an array that it also reads at another pace");
  array_push(model->arena, &orderer->memory->crossings, crossing);
  return true;
}

static bool add_check(Orderer *orderer, const Extent *a, const Extent *b) {
  Model *model = orderer->model;
  Expressions *all = model_expressions(model);
  int64_t stride = a->first->stride, rate = stride < 0 ? -stride : stride;
  Expression last = model->iterations ? expression_offset(all, model->iterations, -1) : model->last_iteration,
             a_low, b_low;
  OverlapCheck check = {};
  if (move_together(a, b)) {
    last = expression_constant(all, a->first->start->width, 0);
    check.below_rate = check.above_rate = rate;
  } else {
    orderer->memory->bounds_count |= model_leaves_early(model) || a->first->mask || b->first->mask;
  }
  span(all, a, last, &a_low, &check.above);
  span(all, b, last, &b_low, &check.below);
  check.difference = expression_subtract(all, b_low, a_low);
  if (keeps_order(orderer, a, b)) {
    Expression *trailing = stride > 0 ? &check.below : &check.above;
    *trailing = expression_offset(all, *trailing, -rate);
    *(stride > 0 ? &check.below_rate : &check.above_rate) = 0;
  }
  if (appends_behind(a, b)) check.below = expression_constant(all, a->first->start->width, 0);
  bool is_decided = expression_is_constant(check.difference) && expression_is_constant(check.below) &&
                    expression_is_constant(check.above);
  bool is_one_array = expression_base(all, a->first->start) == expression_base(all, b->first->start);
  if (is_one_array && stride != b->first->stride && !is_decided) return add_crossing(orderer, a, b);
  if (!check.difference || !check.below || !check.above)
    return refuse(model,
                  "its arrays may overlap, and their extent is unknown; declare the pointers `restrict`");
  if (is_decided && !move_together(a, b)) {
    Wide difference = check.difference->constant;
    return difference <= -check.below->constant || difference >= check.above->constant ||
           add_crossing(orderer, a, b);
  }
  array_push(model->arena, &orderer->memory->checks, check);
  return orderer->memory->checks.count <= LIMIT_OVERLAP_CHECKS ||
         refuse(model, "too many of its arrays may overlap; declare the pointers `restrict`");
}

static bool separate(Orderer *orderer, uint32_t i, uint32_t j) {
  const Memory *memory = orderer->memory;
  if (!memory->transfers.items[i]->start || !memory->transfers.items[j]->start)
    return refuse(
        orderer->model,
        "an access with a computed index or stride may overlap a store; declare the pointers `restrict`");
  if (orderer->extents.items[orderer->extent_of[j]].earliest <
      orderer->extents.items[orderer->extent_of[i]].earliest)
    SWAP(i, j);
  uint32_t first = orderer->extent_of[i], second = orderer->extent_of[j];
  const Extent *a = &orderer->extents.items[first], *b = &orderer->extents.items[second];
  if (keeps_order(orderer, a, b) || appends_behind(a, b))
    add_dependence(orderer, memory->transfers.items[i], memory->transfers.items[j], 0);
  uint64_t pair = map_key_pair(MIN(first, second), MAX(first, second));
  if (map_get(&orderer->checked, pair)) return true;
  map_set(orderer->model->arena, &orderer->checked, pair, true);
  return add_check(orderer, a, b);
}

bool order_memory(Model *model, Memory *memory, bool defers_stores) {
  uint32_t count = memory->transfers.count;
  uint32_t store_count = model->stores.count + model->cells.count;
  if (!store_count) return true;
  Orderer orderer = {.model = model,
                     .memory = memory,
                     .defers_stores = defers_stores,
                     .extent_of = arena_new(model->arena, uint32_t, count)};
  find_extents(&orderer);
  Aliases aliases = {.fn = model->fn, .arena = model->arena, .loop = model->loop};
  Location *locations = arena_new(model->arena, Location, count);
  for (uint32_t i = 0; i < count; i++) {
    const Transfer *transfer = memory->transfers.items[i];
    locations[i] = location_anywhere(location_at(model->fn, access_pointer(model->fn, transfer->instruction),
                                                 SIZE_ANYWHERE, transfer_description(transfer)));
  }

  /* The stores come first among the transfers. */
  for (uint32_t i = 0; i < store_count; i++) {
    const Transfer *store = memory->transfers.items[i];
    if (i < model->stores.count && !store->address->varies && !store->address->states)
      return refuse(model, "every iteration stores to the same place");
    for (uint32_t j = i + 1; j < count; j++) {
      const Transfer *other = memory->transfers.items[j];
      Wide difference;
      if (are_parallel(store, other, &difference)) {
        if (!measure(&orderer, store, other, difference)) return false;
      } else if (!may_alias(&aliases, &locations[i], &locations[j])) {
        continue;
      } else if (model->is_parallel && !other->is_reread && !store->is_reread) {
        add_dependence(&orderer, store->order < other->order ? store : other,
                       store->order < other->order ? other : store, 0);
      } else if (!separate(&orderer, i, j)) {
        return false;
      }
    }
  }
  return true;
}

typedef enum Visit { UNSEEN, OPEN, CLOSED } Visit;

static bool is_on_cycle(const Stream *stream, uint64_t iterations, Visit *visits) {
  if (visits[stream->number]) return visits[stream->number] == OPEN;
  visits[stream->number] = OPEN;
  for (uint32_t i = 0; i < stream->dependences.count; i++) {
    Dependence dependence = stream->dependences.items[i];
    if (dependence.distance < iterations && is_on_cycle(dependence.earlier, iterations, visits)) return true;
  }
  visits[stream->number] = CLOSED;
  return false;
}

/* A copy of the stream that also depends on the loads which its addresses, masks and data are made from. */
static Stream with_operands(const Model *model, const Memory *memory, const Stream *stream, Stream *copies) {
  Stream copy = {.number = stream->number};
  FormulaSet operands = {};
  for (uint32_t i = 0; i < stream->members.count; i++) {
    const Transfer *member = stream->members.items[i];
    if (!member->is_in_body) continue;
    formula_set_add(model->formulas, &operands, member->address);
    formula_set_add(model->formulas, &operands, member->is_store ? member->mask : member->data->mask);
    formula_set_add(model->formulas, &operands, member->is_store ? member->data : nullptr);
  }
  /* A state's value in each lane comes from its update, so the set grows as it is walked. */
  for (uint32_t i = 0; i < operands.members.count; i++) {
    Formula formula = operands.members.items[i];
    if (formula->kind == FORMULA_STATE)
      formula_set_add(model->formulas, &operands, model->states.items[formula->number].next);
    if (formula->kind == FORMULA_LOAD && map_get(&memory->transfer_of_load, formula->id))
      array_push(model->arena, &copy.dependences,
                 (Dependence){&copies[transfer_of(memory, formula)->stream->number], 0});
  }
  for (uint32_t i = 0; i < stream->dependences.count; i++) {
    Dependence dependence = stream->dependences.items[i];
    array_push(model->arena, &copy.dependences,
               (Dependence){&copies[dependence.earlier->number], dependence.distance});
  }
  return copy;
}

bool memory_allows_block(const Model *model, const Memory *memory, uint64_t iterations, bool defers_stores) {
  bool has_dependence = false;
  for (uint32_t i = 0; i < memory->streams.count; i++) {
    const Stream *stream = memory->streams.items[i];
    for (uint32_t j = 0; j < stream->dependences.count; j++) {
      Dependence dependence = stream->dependences.items[j];
      if (dependence.distance >= iterations) continue;
      if (defers_stores && !stream_leader(stream)->is_store) return false;
      has_dependence = true;
    }
  }
  if (!has_dependence) return true;
  Stream *copies = arena_new(model->arena, Stream, memory->streams.count);
  Visit *visits = arena_new(model->arena, Visit, memory->streams.count);
  for (uint32_t i = 0; i < memory->streams.count; i++)
    copies[i] = with_operands(model, memory, memory->streams.items[i], copies);
  for (uint32_t i = 0; i < memory->streams.count; i++)
    if (is_on_cycle(&copies[i], iterations, visits)) return false;
  return true;
}
