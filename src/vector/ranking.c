/* Recognizes states that hold the best two or three keys so far, in order.
 *
 * Given that the states are in order to begin with, there are only a few ways in which a key can compare with
 * them. In each, the step must leave the best of them all, in order again; and a NaN must change nothing.
 * Equal keys may then go either way, so the result is open only where zeros of both signs might compete. */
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
