/* A question searches backward from its block until it meets known values. Every block on the way is at first
 * supposed to need a phi; those whose inputs turn out to be all the same are then forwarded to that input,
 * until none is left (Aycock and Horspool's method). Only the phis that remain are created. */
#include "pass/ssa.h"

/* The value at the start of a block, or a known value if `block` is none. */
typedef struct Candidate {
  Block block;
  Value value;
  uint32_t same_as; /* Itself, until it is forwarded. */
  uint32_t first_input, input_count;
} Candidate;

typedef struct Search {
  SsaUpdater *ssa;
  Array(Candidate) candidates;
  IndexArray inputs; /* Candidates, in the order of each block's predecessors. */
  Map by_block, by_value;
} Search;

static uint32_t candidate_for(Search *search, Block block, Value value) {
  Map *map = block ? &search->by_block : &search->by_value;
  uint32_t key = block ? (uint32_t)block : (uint32_t)value, index = map_get(map, key);
  if (index) return index - 1;
  index = search->candidates.count;
  array_push(search->ssa->arena, &search->candidates, (Candidate){block, value, index, 0, 0});
  map_set(search->ssa->arena, map, key, index + 1);
  return index;
}

static Value known_at_end(const SsaUpdater *ssa, Block block) {
  Value value = (Value)map_get(&ssa->at_end, block);
  return value ? value : (Value)map_get(&ssa->at_start, block);
}

static void gather_candidates(Search *search, Block first) {
  SsaUpdater *ssa = search->ssa;
  candidate_for(search, first, NO_VALUE);
  for (uint32_t i = 0; i < search->candidates.count; i++) {
    Block block = search->candidates.items[i].block;
    if (!block) continue;
    uint32_t first_input = search->inputs.count;
    FOR_EACH_PREDECESSOR (predecessor, ssa->fn, block) {
      Value known = known_at_end(ssa, predecessor);
      array_push(ssa->arena, &search->inputs, candidate_for(search, known ? NO_BLOCK : predecessor, known));
    }
    search->candidates.items[i].first_input = first_input;
    search->candidates.items[i].input_count = search->inputs.count - first_input;
  }
}

static uint32_t representative(Search *search, uint32_t index) {
  Candidate *all = search->candidates.items;
  while (all[index].same_as != index) index = all[index].same_as = all[all[index].same_as].same_as;
  return index;
}

static bool forward_if_trivial(Search *search, uint32_t index) {
  Candidate candidate = search->candidates.items[index];
  if (!candidate.block || candidate.same_as != index) return false;
  uint32_t only = index;
  for (uint32_t i = 0; i < candidate.input_count; i++) {
    uint32_t input = representative(search, search->inputs.items[candidate.first_input + i]);
    if (input == index || input == only) continue;
    if (only != index) return false;
    only = input;
  }
  if (only == index) {
    SsaUpdater *ssa = search->ssa;
    only =
        candidate_for(search, NO_BLOCK, ssa->undefined ? ssa->undefined : value_poison(ssa->fn, ssa->type));
  }
  search->candidates.items[index].same_as = only;
  return true;
}

static Value value_of(Search *search, uint32_t index) {
  return search->candidates.items[representative(search, index)].value;
}

static void create_phis(Search *search) {
  SsaUpdater *ssa = search->ssa;
  for (uint32_t i = 0; i < search->candidates.count; i++) {
    Candidate *candidate = &search->candidates.items[i];
    if (!candidate->block || candidate->same_as != i) continue;
    candidate->value = phi_create(ssa->fn, candidate->block, ssa->type);
    notes_of(ssa->fn, candidate->value)->name = ssa->name;
    array_push(ssa->arena, &ssa->phis, candidate->value);
  }
  for (uint32_t i = 0; i < search->candidates.count; i++) {
    Candidate candidate = search->candidates.items[i];
    if (!candidate.block) continue;
    map_set(ssa->arena, &ssa->at_start, candidate.block, value_of(search, i));
    if (candidate.same_as != i) continue;
    const uint32_t *input = &search->inputs.items[candidate.first_input];
    FOR_EACH_PREDECESSOR (predecessor, ssa->fn, candidate.block)
      phi_add(ssa->fn, candidate.value, value_of(search, *input++), predecessor);
  }
}

void ssa_define(SsaUpdater *ssa, Block block, Value value) {
  assert(!ssa->at_start.count && type_of(ssa->fn, value) == ssa->type);
  map_set(ssa->arena, &ssa->at_end, block, value);
}

Value ssa_value_at_start(SsaUpdater *ssa, Block block) {
  Value known = (Value)map_get(&ssa->at_start, block);
  if (known) return known;
  Search search = {.ssa = ssa};
  gather_candidates(&search, block);
  /* Values flow from the blocks that were found last. */
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = search.candidates.count; i-- > 0;) changed |= forward_if_trivial(&search, i);
  }
  create_phis(&search);
  return value_of(&search, 0);
}

Value ssa_value_at_end(SsaUpdater *ssa, Block block) {
  Value known = known_at_end(ssa, block);
  return known ? known : ssa_value_at_start(ssa, block);
}

void ssa_rewrite_use(SsaUpdater *ssa, Use use) {
  Block block = use_block(ssa->fn, use);
  Value value =
      use_row(ssa->fn, use)->incoming ? ssa_value_at_end(ssa, block) : ssa_value_at_start(ssa, block);
  use_set(ssa->fn, use, value);
}

uint32_t ssa_merge_twin(Function *fn, Arena *arena, Value original, Block twin_block, Value twin) {
  Block home = block_of(fn, original);
  SsaUpdater ssa = ssa_start(fn, arena, type_of(fn, original), notes_of(fn, original)->name);
  /* The new phis' own uses go to the front of the list, which the walk has passed. */
  FOR_EACH_USE (use, fn, original) {
    if (use_block(fn, use) == home) continue;
    if (!ssa.at_end.count) ssa_define(&ssa, home, original), ssa_define(&ssa, twin_block, twin);
    ssa_rewrite_use(&ssa, use);
  }
  return ssa.at_start.count;
}
