/* Recognizes maxima, minima and their payloads by what they do, not by how they are written.
 *
 * Any comparison of a `key`, which depends on no state, with a value `held` in the state is a candidate. The
 * two can relate in six ways, and assuming each in turn simplifies the step function to a truth table:
 *
 *                            key less   equal   greater   key NaN   held NaN   both NaN
 *   x > m ? x : m              keep     keep     take      keep      keep       keep
 *   m > x ? m : x              keep     take     take      take      take       take
 *
 * The three ordered columns must describe a selection. Where a NaN column does anything but keep, such
 * iterations are left to scalar code. `held` need not be a state itself: it is enough that taking the
 * payloads turns it into the key, as `best = i` turns `x[best]` into `x[i]`. */
#include "vector/relation.h"
#include "vector/strategy.h"

#include "pass/limits.h"

typedef enum Relation {
  KEY_LESS,
  KEY_EQUAL,
  KEY_GREATER,
  KEY_NAN,
  HELD_NAN,
  BOTH_NAN,
  RELATION_COUNT
} Relation;

typedef struct Candidate {
  const Model *model;
  Formula key, held;
  Predicate family;
  StateSet members;
  Formula exits; /* The early exits, as earlier selections have left them. */
  Formula next[RELATION_COUNT][MAX_STATES], leaves[RELATION_COUNT];
} Candidate;

static void fill_column(Candidate *candidate, Relation relation) {
  static const int ranks[RELATION_COUNT][2] = {
      [KEY_LESS] = {1, 0},       [KEY_EQUAL] = {0, 0},       [KEY_GREATER] = {0, 1},
      [KEY_NAN] = {0, RANK_NAN}, [HELD_NAN] = {RANK_NAN, 0}, [BOTH_NAN] = {RANK_NAN, RANK_NAN},
  };
  const Model *model = candidate->model;
  Assumption assumption = {model->formulas,
                           candidate->family,
                           2,
                           {candidate->held, candidate->key},
                           {ranks[relation][0], ranks[relation][1]},
                           false};
  for (uint32_t i = 0; i < model->states.count; i++)
    candidate->next[relation][i] = candidate->members & state_bit(i) ? model->states.items[i].next : nullptr;
  assume(&assumption, candidate->next[relation], model->states.count);
  candidate->leaves[relation] = candidate->exits;
  if (candidate->exits->states & candidate->members) assume(&assumption, &candidate->leaves[relation], 1);
}

/* Reading the table */

static bool split_update(Formulas *all, Formula next, Formula self, Formula *guard, Formula *payload,
                         uint32_t *fuel) {
  *guard = next == self ? all->never : all->always;
  *payload = next == self ? nullptr : next;
  if (next == self || !next->states) return true;
  if (!formula_is(next, OP_SELECT) || next->operands[0]->states || !*fuel) return false;
  --*fuel;
  Formula guards[2], payloads[2];
  for (uint32_t i = 0; i < 2; i++)
    if (!split_update(all, next->operands[1 + i], self, &guards[i], &payloads[i], fuel)) return false;
  *guard = formula_select(all, next->operands[0], guards[0], guards[1]);
  if (payloads[0] && payloads[1]) *payload = formula_select(all, next->operands[0], payloads[0], payloads[1]);
  else *payload = payloads[0] ? payloads[0] : payloads[1];
  return true;
}

bool match_conditional_update(Formulas *all, Formula next, Formula self, Formula *guard, Formula *payload) {
  uint32_t fuel = LIMIT_VECTOR_MATCH;
  return split_update(all, next, self, guard, payload, &fuel) && *payload && !(*guard)->is_fragile;
}

static bool keeps_everything(const Candidate *candidate, Relation relation) {
  for (StateSet rest = candidate->members; rest; rest &= rest - 1)
    if (candidate->next[relation][first_member(rest)] !=
        candidate->model->states.items[first_member(rest)].self)
      return false;
  return candidate->leaves[relation] == candidate->leaves[KEY_EQUAL];
}

/* What the ordered columns say. */
typedef struct Reading {
  bool seeks_greatest;
  Formula guard, payloads[MAX_STATES];
  StateSet by_tie[TIE_BY_SIGN + 1];
  Operation by_sign;
} Reading;

/* Whether a tie gives `guard ? maxnum(held, key) : held`, or the like. */
static bool ties_by_sign(const Candidate *candidate, Reading *reading, Formula on_tie) {
  Formulas *all = candidate->model->formulas;
  Formula call = on_tie;
  if (formula_is(call, OP_SELECT)) call = call->operands[call->operands[1] == candidate->held ? 2 : 1];
  Predicate order = extremum_order(call);
  if (!order) return false;
  bool holds_first = call->operands[0] == candidate->held;
  if (call->operands[!holds_first] != candidate->held || call->operands[holds_first] != candidate->key)
    return false;
  reading->by_sign = call->operation;
  reading->by_sign.flags = 0;
  return (order == FCMP_OGT) == reading->seeks_greatest &&
         on_tie == formula_select(all, reading->guard, call, candidate->held);
}

static bool read_member(const Candidate *candidate, Reading *reading, uint32_t member) {
  Formula self = candidate->model->states.items[member].self, guard;
  Formula on_win = candidate->next[reading->seeks_greatest ? KEY_GREATER : KEY_LESS][member],
          on_tie = candidate->next[KEY_EQUAL][member];
  if (!match_conditional_update(candidate->model->formulas, on_win, self, &guard, &reading->payloads[member]))
    return false;
  if (reading->guard && reading->guard != guard) return false;
  reading->guard = guard;
  Tie tie = on_tie == self ? TIE_FIRST : on_tie == on_win ? TIE_LAST : TIE_BY_SIGN;
  reading->by_tie[tie] |= state_bit(member);
  return tie != TIE_BY_SIGN || (self == candidate->held && ties_by_sign(candidate, reading, on_tie));
}

/* Whether the two have the same value wherever both are evaluated: their masks may differ. */
static bool formulas_agree(Formula a, Formula b, unsigned depth) {
  if (a == b) return true;
  if (!depth || !a->operand_count || a->kind != b->kind || a->number != b->number ||
      !operation_equal(a->operation, b->operation) || a->operation.op == OP_FREEZE)
    return false;
  for (uint32_t i = 0; i < a->operand_count; i++)
    if (!formulas_agree(a->operands[i], b->operands[i], depth - 1)) return false;
  return true;
}

static bool read_ordered_columns(const Candidate *candidate, Reading *reading) {
  Formula leaves = candidate->leaves[KEY_EQUAL];
  if (leaves->states & candidate->members || candidate->leaves[KEY_LESS] != leaves ||
      candidate->leaves[KEY_GREATER] != leaves)
    return false;
  if (leaves != candidate->exits && leaves->is_fragile) return false;
  reading->seeks_greatest = keeps_everything(candidate, KEY_LESS);
  if (!reading->seeks_greatest && !keeps_everything(candidate, KEY_GREATER)) return false;
  for (StateSet rest = candidate->members; rest; rest &= rest - 1)
    if (!read_member(candidate, reading, first_member(rest))) return false;
  /* Equal integers are the same, so the key itself may go with the payloads. */
  if (!predicate_is_float(candidate->family) && candidate->held->kind == FORMULA_STATE &&
      reading->by_tie[TIE_FIRST] == candidate->held->states && reading->by_tie[TIE_LAST]) {
    reading->by_tie[TIE_LAST] |= reading->by_tie[TIE_FIRST];
    reading->by_tie[TIE_FIRST] = 0;
  }
  /* The states behind `held` must move together, and make it the key. */
  StateSet behind = candidate->held->states;
  if (behind & reading->by_tie[TIE_FIRST] && behind & reading->by_tie[TIE_LAST]) return false;
  return formulas_agree(formula_substitute(candidate->model->formulas, candidate->held, reading->payloads),
                        candidate->key, LIMIT_KEY_DEPTH);
}

/* Making the groups */

Combiner key_combiner(Module *module, Type type, Predicate beats) {
  Combiner combiner;
  combiner_for(module, (Operation){.op = OP_CALL, .intrinsic = extremum_for(beats), .type = type}, &combiner);
  /* This form skips NaNs, so that accumulators never hold one, and is a single instruction on x86. */
  if (type_is_float(type)) combiner.operation = (Operation){.op = OP_FCMP, .predicate = beats, .type = type};
  return combiner;
}

/* Whether the extreme key leaves open what the state is: its zero may have either sign, or, after a NaN
 * start, it may be only the identity. */
static bool is_ambiguous(const Model *model, const Group *group, bool seeks_greatest) {
  if (!type_is_float(formula_type(group->key))) return false;
  Float start;
  Value first = known_start(model, group->held->number);
  bool starts_at_number =
      first && formula_as_number(model->formulas, formula_invariant(model->formulas, first), &start);
  if (group->tie == TIE_BY_SIGN && !starts_at_number) return true;
  if (formula_is(group->key, OP_CALL) && group->key->operation.intrinsic == INTRINSIC_FABS) return false;
  if (!starts_at_number || group->stops_at_nan) return true;
  return float_is_zero(start) ? group->tie != TIE_FIRST : float_is_negative(start) == seeks_greatest;
}

/* An extension keeps the order, so lanes may compare what is extended. Their identity may then win a block
 * that has no key at all, but the search finds only real ones. */
static void narrow_key(Module *module, Group *group, unsigned better) {
  Formula key = group->key;
  if (!formula_is(key, OP_ZEXT) && !formula_is(key, OP_SEXT) && !formula_is(key, OP_FPEXT)) return;
  if (!type_packs_as_data(formula_type(key->operands[0]))) return;
  group->extension = key->operation.op;
  group->key = key->operands[0];
  group->combiner =
      key_combiner(module, formula_type(group->key),
                   predicate_with_outcomes(group->extension == OP_ZEXT ? ICMP_ULT : group->wins, better));
}

static Group make_group(const Candidate *candidate, const Reading *reading, Tie tie) {
  const Model *model = candidate->model;
  Formulas *all = model->formulas;
  unsigned better = reading->seeks_greatest ? OUTCOME_GREATER : OUTCOME_LESS;
  Group group = {
      .strategy = STRATEGY_LOCATE,
      .members = reading->by_tie[tie],
      .guard = reading->guard,
      .combiner = key_combiner(model->fn->module, formula_type(candidate->key),
                               predicate_with_outcomes(candidate->family, better)),
      .key = candidate->key,
      .held = candidate->held,
      .wins = predicate_with_outcomes(candidate->family, better | (tie == TIE_FIRST ? 0 : OUTCOME_EQUAL)),
      .tie = tie,
      .by_sign = reading->by_sign,
      .needs_search = true,
  };

  if (predicate_is_float(candidate->family)) {
    group.stops_at_nan = !keeps_everything(candidate, KEY_NAN);
    group.waits_for_number = !keeps_everything(candidate, HELD_NAN) || !keeps_everything(candidate, BOTH_NAN);
  }
  if (group.held->kind == FORMULA_STATE && group.members == group.held->states) {
    group.strategy = STRATEGY_EXTREME;
    group.needs_search = is_ambiguous(model, &group, reading->seeks_greatest);
  } else {
    narrow_key(model->fn->module, &group, better);
  }
  group.input = formula_select(all, group.guard, group.key, formula_constant(all, group.combiner.identity));
  return group;
}

/* A lone `maxnum` replaces a NaN start with the first number, which applying it once at the end does too.
 * Under a guard it might never have been applied, and then the NaN keeps its bits. */
static bool ends_nan_start_by_itself(const Candidate *candidate, const Group *group) {
  return group->tie == TIE_BY_SIGN && group->members == candidate->members &&
         group->guard == candidate->model->formulas->always && keeps_everything(candidate, BOTH_NAN) &&
         candidate->next[HELD_NAN][group->held->number] == group->key &&
         candidate->leaves[HELD_NAN] == candidate->leaves[KEY_EQUAL];
}

static void become_scan(Formulas *all, Group *group) {
  group->strategy = STRATEGY_SCAN;
  group->needs_search = false;
  if (!type_is_float(formula_type(group->key))) return;
  Formula identity = formula_constant(all, group->combiner.identity);
  Formula is_number = formula_compare(all, group->combiner.operation.predicate, group->input, identity);
  group->input = formula_select(all, is_number, group->input, identity);
  if (group->tie == TIE_BY_SIGN) group->combiner.operation = group->by_sign;
  else group->combiner.operation.predicate = group->wins;
}

/* With `m > x ? m : x`, a NaN and the number after it decide the whole state, whatever it was before. */
static bool forgets_at_nan(const Candidate *candidate, const Reading *reading) {
  const Model *model = candidate->model;
  if (!predicate_is_float(candidate->family) || candidate->held->kind != FORMULA_STATE) return false;
  for (uint32_t i = 0; i < model->states.count; i++)
    if (!(candidate->members & state_bit(i)) || candidate->next[HELD_NAN][i]->states) return false;
  Formula after_two = candidate->next[BOTH_NAN][candidate->held->number];
  return candidate->next[KEY_NAN][candidate->held->number] == candidate->key &&
         (after_two == candidate->key || after_two == candidate->held) &&
         reading->guard == model->formulas->always && !model->stores.count && !model_leaves_early(model);
}

static bool adopt(Candidate *candidate, const Reading *reading, Permissions permissions,
                  Strategies *strategies) {
  const Model *model = candidate->model;
  bool is_stored = states_stored(model) & candidate->members;
  Group groups[TIE_BY_SIGN + 1];
  uint32_t count = 0;
  for (Tie tie = TIE_FIRST; tie <= TIE_BY_SIGN; tie++) {
    if (!reading->by_tie[tie]) continue;
    Group *group = &groups[count++];
    *group = make_group(candidate, reading, tie);
    if (is_stored && (group->strategy != STRATEGY_EXTREME || group->members != candidate->members))
      return false;
    if (is_stored) become_scan(model->formulas, group);
    else if (ends_nan_start_by_itself(candidate, group)) group->waits_for_number = false;
    if (group->needs_search && !permissions.may_search) return false;
  }
  for (uint32_t i = 0; i < count; i++) strategies_add(model, strategies, groups[i]);
  for (StateSet rest = candidate->members; rest; rest &= rest - 1)
    strategies->payloads[first_member(rest)] = reading->payloads[first_member(rest)];
  strategies->stops = candidate->leaves[KEY_EQUAL];
  if (forgets_at_nan(candidate, reading))
    strategies->restart = formula_compare(model->formulas, FCMP_UNO, candidate->key, candidate->key);
  return true;
}

/* The states behind `held`, and all that depend on those. */
static StateSet dependents_of(const Model *model, StateSet set) {
  for (StateSet before = 0; before != set;) {
    before = set;
    for (uint32_t i = 0; i < model->states.count; i++)
      if (model->states.items[i].next->states & set) set |= state_bit(i);
  }
  return set;
}

bool may_flush_inputs(const Function *fn, Type type) {
  return type_is_float(type) && attributes_denormal_mode(fn->module, function_attributes(fn),
                                                         type == TYPE_FLOAT, SIDE_INPUT) != DENORMAL_IEEE;
}

static bool try_selection(Candidate *candidate, Permissions permissions, Strategies *strategies) {
  Relation end = predicate_is_float(candidate->family) ? RELATION_COUNT : KEY_NAN;
  for (Relation relation = KEY_LESS; relation < end; relation++) fill_column(candidate, relation);
  Reading reading = {};
  return read_ordered_columns(candidate, &reading) && adopt(candidate, &reading, permissions, strategies);
}

void match_selections(Model *model, Permissions permissions, Strategies *strategies) {
  FormulaSet used = model_updates(model);
  for (uint32_t i = 0, tries = 0; i < used.members.count && tries < LIMIT_SELECTION_CANDIDATES; i++) {
    Contest contest;
    if (!as_contest(used.members.items[i], &contest) ||
        may_flush_inputs(model->fn, formula_type(contest.key)))
      continue;
    StateSet members = dependents_of(model, contest.held->states);
    if (members & strategies->assigned) continue;
    tries++;
    Candidate candidate = {.model = model,
                           .key = contest.key,
                           .held = contest.held,
                           .family = contest.family,
                           .members = members,
                           .exits = strategies->stops};
    if (try_selection(&candidate, permissions, strategies)) continue;
    /* A ranking may have to be done again in scalar code, which nothing else must notice. */
    Group group;
    if (!model->stores.count && !model->is_reshaped && !(strategies->stops->states & members) &&
        match_ranking(model, &contest, members, &group))
      strategies_add(model, strategies, group);
  }
}
