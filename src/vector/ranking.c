/* Recognizes states that stay in order: the best two or three keys so far, or a lower and an upper bound.
 *
 * Given that the states are in order to begin with, there are only a few ways in which a key can compare with
 * them. For a ranking, the step must in each leave the best of them all, in order again; and a NaN must
 * change nothing. Equal keys may then go either way, so the result is open only where zeros of both signs
 * might compete. */
#include "pass/limits.h"
#include "vector/relation.h"
#include "vector/strategy.h"

typedef struct Ranking {
  const Model *model;
  Assumption assumption; /* The states from best to worst, and then the key. */
  uint32_t size;
  int better; /* 1 if greater keys are, and otherwise -1. */
} Ranking;

/* Whether the step does what it should under the assumption's ranks. */
static bool inserts_key(const Ranking *ranking) {
  const Assumption *assumption = &ranking->assumption;
  const int *ranks = assumption->ranks;
  Formula next[MAX_RANKED];
  for (uint32_t i = 0; i < ranking->size; i++)
    next[i] = ranking->model->states.items[assumption->values[i]->number].next;
  assume(assumption, next, ranking->size);
  int displaced = ranks[ranking->size];
  for (uint32_t i = 0; i < ranking->size; i++) {
    int expected = ranks[i];
    if (displaced != RANK_NAN && ranking->better * (displaced - expected) > 0) SWAP(displaced, expected);
    uint32_t position = assumed_position(assumption, next[i]);
    if (position == assumption->count || ranks[position] != expected) return false;
  }
  return true;
}

/* Each bit of `gaps` says whether two neighbouring states differ. Their ranks are odd, so that the key can
 * fall on and between them. */
static bool inserts_every_key(Ranking *ranking) {
  int *ranks = ranking->assumption.ranks, highest = 2 * (int)ranking->size;
  for (unsigned gaps = 0; gaps < 1U << (ranking->size - 1); gaps++) {
    ranks[0] = ranking->better > 0 ? highest - 1 : 1;
    for (uint32_t i = 1; i < ranking->size; i++)
      ranks[i] = ranks[i - 1] - (gaps >> (i - 1) & 1 ? 2 * ranking->better : 0);
    for (int key = predicate_is_float(ranking->assumption.family) ? RANK_NAN : 0; key <= highest; key++) {
      ranks[ranking->size] = key;
      if (!inserts_key(ranking)) return false;
    }
  }
  return true;
}

/* Tries every order of the states from `position` on. */
static bool find_order(Ranking *ranking, uint32_t position) {
  Formula *states = ranking->assumption.values;
  if (position == ranking->size) return inserts_every_key(ranking);
  for (uint32_t i = position; i < ranking->size; i++) {
    SWAP(states[position], states[i]);
    if (find_order(ranking, position + 1)) return true;
    SWAP(states[position], states[i]);
  }
  return false;
}

bool match_ranking(const Model *model, const Contest *contest, StateSet members, Group *group) {
  Ranking ranking = {
      .model = model,
      .assumption = {.all = model->formulas, .family = contest->family, .ignores_zero_signs = true}};
  for (StateSet rest = members; rest; rest &= rest - 1) {
    Formula self = model->states.items[first_member(rest)].self;
    if (ranking.size == MAX_RANKED - 1 || formula_type(self) != formula_type(contest->key)) return false;
    ranking.assumption.values[ranking.size++] = self;
  }
  ranking.assumption.values[ranking.size] = contest->key;
  ranking.assumption.count = ranking.size + 1;
  ranking.better = 1;
  if (ranking.size < 2 || (!find_order(&ranking, 0) && (ranking.better = -1, !find_order(&ranking, 0))))
    return false;

  Predicate beats =
      predicate_with_outcomes(contest->family, ranking.better > 0 ? OUTCOME_GREATER : OUTCOME_LESS);
  *group = (Group){
      .strategy = STRATEGY_RANK,
      .members = members,
      .input = contest->key,
      .combiner = key_combiner(model->fn->module, formula_type(contest->key), beats),
      .wins = beats,
      .place_count = ranking.size,
  };
  for (uint32_t i = 0; i < ranking.size; i++) group->places[i] = ranking.assumption.values[i]->number;
  return true;
}

/* Bounds */

typedef struct Bounds {
  const Model *model;
  Contest first, second; /* The update that tests `second` does so only if `first` has failed. */
  Formula test;          /* The comparison of `first`. */
  Formula outcome;       /* What that gives where it matters to `second`. */
  Formula untangled[MAX_STATES];
} Bounds;

static Formula decide_first_test(void *state, Formula formula) {
  const Bounds *bounds = state;
  return formula == bounds->test ? bounds->outcome : formula;
}

/* Whether, with the ranks as assumed, the new updates do what the old do, and keep the bounds in order. */
static bool agrees(const Bounds *bounds, const Assumption *assumption, int direction) {
  const Model *model = bounds->model;
  Formula old[MAX_STATES], fresh[MAX_STATES];
  for (uint32_t i = 0; i < model->states.count; i++) old[i] = model->states.items[i].next;
  memcpy((void *)fresh, (const void *)bounds->untangled, sizeof fresh);
  assume(assumption, old, model->states.count);
  assume(assumption, fresh, model->states.count);
  if (memcmp((void *)old, (void *)fresh, model->states.count * sizeof *old) != 0) return false;
  uint32_t first = assumed_position(assumption, old[bounds->first.held->number]),
           second = assumed_position(assumption, old[bounds->second.held->number]);
  if (first == assumption->count || second == assumption->count) return false;
  int a = assumption->ranks[first], b = assumption->ranks[second];
  return a != RANK_NAN && b != RANK_NAN && direction * (b - a) >= 0;
}

/* `direction` is 1 if the first bound is the lower, and otherwise -1. */
static bool always_agrees(const Bounds *bounds, int direction) {
  enum { MIDDLE = 3, HIGHEST = 6 };
  Assumption assumption = {bounds->model->formulas,
                           bounds->first.family,
                           3,
                           {bounds->first.held, bounds->second.held, bounds->first.key},
                           {MIDDLE},
                           false};
  for (int gap = 0; gap <= 2; gap += 2)
    for (int key = predicate_is_float(assumption.family) ? RANK_NAN : 0; key <= HIGHEST; key++) {
      assumption.ranks[1] = MIDDLE + direction * gap;
      assumption.ranks[2] = key;
      if (!agrees(bounds, &assumption, direction)) return false;
    }
  return true;
}

static bool try_bounds(Model *model, Bounds *bounds) {
  Formulas *all = model->formulas;
  Formula first = bounds->first.held, second = bounds->second.held;
  if (bounds->first.key != bounds->second.key || first == second || first->kind != FORMULA_STATE ||
      second->kind != FORMULA_STATE)
    return false;
  if (model->states.items[first->number].next->states != first->states ||
      !(model->states.items[second->number].next->states & first->states))
    return false;
  for (int attempt = 0; attempt < 4; attempt++) {
    int direction = attempt & 1 ? -1 : 1;
    bounds->outcome = attempt & 2 ? all->always : all->never;
    Rewriter rewriter = {.all = all, .replace = decide_first_test, .state = bounds};
    all->is_assuming = true;
    for (uint32_t i = 0; i < model->states.count; i++) {
      Formula next = model->states.items[i].next;
      bounds->untangled[i] = next->states & second->states ? formula_rewrite(&rewriter, next) : next;
    }
    all->is_assuming = false;
    if (!always_agrees(bounds, direction)) continue;
    for (uint32_t i = 0; i < model->states.count; i++)
      if (bounds->untangled[i]->is_fragile) return false;
    for (uint32_t i = 0; i < model->states.count; i++) model->states.items[i].next = bounds->untangled[i];
    Predicate in_order = predicate_with_outcomes(
        bounds->first.family, OUTCOME_EQUAL | (direction > 0 ? OUTCOME_LESS : OUTCOME_GREATER));
    Formula are_in_order = formula_compare(all, in_order, first, second);
    /* The iterations of a warm-up are not known to keep the order. */
    if (model->awaited.count) array_push(model->arena, &model->awaited, are_in_order);
    else model->precondition = are_in_order;
    return true;
  }
  return false;
}

void untangle_bounds(Model *model) {
  FormulaSet used = model_updates(model);
  Bounds bounds = {.model = model};
  uint32_t tries = 0;
  for (uint32_t i = 0; !model->precondition && model->states.count > 1 && i < used.members.count; i++) {
    bounds.test = used.members.items[i];
    if (formula_type(bounds.test) != TYPE_I1 || !as_contest(bounds.test, &bounds.first)) continue;
    for (uint32_t j = 0; j < used.members.count; j++)
      if (as_contest(used.members.items[j], &bounds.second) &&
          (tries++ > LIMIT_VECTOR_MATCH || try_bounds(model, &bounds)))
        return;
  }
}
