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
#include "vector/strategy.h"

#include "fold/primitive.h"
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

typedef struct Extremum {
  Intrinsic intrinsic;
  Predicate picks_first; /* When this holds of its operands. */
  bool propagates_nan;
} Extremum;

static const Extremum extrema[] = {
    {INTRINSIC_SMAX, ICMP_SGT, false},       {INTRINSIC_SMIN, ICMP_SLT, false},
    {INTRINSIC_UMAX, ICMP_UGT, false},       {INTRINSIC_UMIN, ICMP_ULT, false},
    {INTRINSIC_MAXNUM, FCMP_OGT, false},     {INTRINSIC_MINNUM, FCMP_OLT, false},
    {INTRINSIC_MAXIMUMNUM, FCMP_OGT, false}, {INTRINSIC_MINIMUMNUM, FCMP_OLT, false},
    {INTRINSIC_MAXIMUM, FCMP_OGT, true},     {INTRINSIC_MINIMUM, FCMP_OLT, true},
};

static const Extremum *extremum_of(Formula formula) {
  for (size_t i = 0; formula_is(formula, OP_CALL) && i < COUNT_OF(extrema); i++)
    if (extrema[i].intrinsic == formula->operation.intrinsic) return &extrema[i];
  return NULL;
}

static bool is_comparison(Formula formula) {
  return formula_is(formula, OP_ICMP) || formula_is(formula, OP_FCMP);
}

typedef struct Candidate {
  Model *model;
  Formula key, held;
  Predicate family; /* Gives the kind and signedness of the order. */
  StateSet members;
  Relation relation; /* The one being assumed. */
  Formula next[RELATION_COUNT][MAX_STATES], leaves[RELATION_COUNT];
} Candidate;

/* Filling in the table */

static bool is_assumed_nan(const Candidate *candidate, Formula formula) {
  Relation relation = candidate->relation;
  return (formula == candidate->key && (relation == KEY_NAN || relation == BOTH_NAN)) ||
         (formula == candidate->held && relation >= HELD_NAN);
}

static bool takes_part(const Candidate *candidate, Formula formula) {
  return formula == candidate->key || formula == candidate->held;
}

static bool as_float(const Formulas *all, Formula formula, Float *number) {
  const ConstantRow *row = constant_row(all->fn->module, formula_as_constant(all, formula));
  if (row->kind == CONSTANT_FLOAT)
    *number = float_from_words(float_format_of(row->type), constant_words(row));
  return row->kind == CONSTANT_FLOAT;
}

/* The OUTCOME bits that comparing the two may give. */
static unsigned possible_outcomes(const Candidate *candidate, Predicate predicate, Formula a, Formula b) {
  enum { ORDERED = OUTCOME_LESS | OUTCOME_EQUAL | OUTCOME_GREATER };
  static const unsigned key_to_held[] = {
      [KEY_LESS] = OUTCOME_LESS, [KEY_EQUAL] = OUTCOME_EQUAL, [KEY_GREATER] = OUTCOME_GREATER};
  if (is_assumed_nan(candidate, a) || is_assumed_nan(candidate, b)) return OUTCOME_UNORDERED;
  Float number;
  if (takes_part(candidate, a) && as_float(candidate->model->formulas, b, &number) && !float_is_nan(number))
    return ORDERED;
  bool is_same_order = predicate_is_equality(predicate) ||
                       predicate_is_signed(predicate) == predicate_is_signed(candidate->family);
  if (!takes_part(candidate, a) || !takes_part(candidate, b) || !is_same_order)
    return ORDERED | OUTCOME_UNORDERED;
  if (a == b) return OUTCOME_EQUAL;
  return key_to_held[a == candidate->key ? candidate->relation : KEY_GREATER - candidate->relation];
}

static Formula assume_in_extremum(const Candidate *candidate, Formula formula, const Extremum *extremum) {
  Formula a = formula->operands[0], b = formula->operands[1];
  if (!takes_part(candidate, a) || !takes_part(candidate, b) || a == b) return formula;
  unsigned outcome = possible_outcomes(candidate, extremum->picks_first, a, b);
  if (!is_power_of_two(outcome)) return formula;
  if (outcome == OUTCOME_EQUAL) return predicate_is_float(extremum->picks_first) ? formula : candidate->held;
  if (outcome != OUTCOME_UNORDERED) return outcome & predicate_outcomes(extremum->picks_first) ? a : b;
  /* Either NaN is a valid result for two, and any operation may take a signaling NaN for a quiet one. */
  if (candidate->relation == BOTH_NAN) return candidate->held;
  return is_assumed_nan(candidate, a) == extremum->propagates_nan ? a : b;
}

static Formula assume(void *state, Formula formula) {
  const Candidate *candidate = state;
  Formulas *all = candidate->model->formulas;
  const Extremum *extremum = extremum_of(formula);
  if (extremum) return assume_in_extremum(candidate, formula, extremum);
  uint64_t classes;
  if (formula_is(formula, OP_CALL) && formula->operation.intrinsic == INTRINSIC_IS_FPCLASS &&
      takes_part(candidate, formula->operands[0]) &&
      constant_as_unsigned(all->fn->module, formula_as_constant(all, formula->operands[1]), &classes) &&
      classes == FLOAT_CLASS_NAN)
    return is_assumed_nan(candidate, formula->operands[0]) ? all->always : all->never;
  if (!is_comparison(formula)) return formula;
  Predicate predicate = formula->operation.predicate;
  unsigned possible = possible_outcomes(candidate, predicate, formula->operands[0], formula->operands[1]);
  unsigned accepted = possible & predicate_outcomes(predicate);
  if (!accepted) return all->never;
  return accepted == possible ? all->always : formula;
}

static void fill_column(Candidate *candidate, Relation relation) {
  Model *model = candidate->model;
  Rewriter rewriter = {.all = model->formulas, .replace = assume, .state = candidate};
  candidate->relation = relation;
  model->formulas->is_assuming = true;
  for (StateSet rest = candidate->members; rest; rest &= rest - 1)
    candidate->next[relation][first_member(rest)] =
        formula_rewrite(&rewriter, model->states.items[first_member(rest)].next);
  candidate->leaves[relation] =
      model->leaves->states & candidate->members ? formula_rewrite(&rewriter, model->leaves) : model->leaves;
  model->formulas->is_assuming = false;
}

/* Reading the table */

static bool split_update(Formulas *all, Formula next, Formula self, Formula *guard, Formula *payload,
                         uint32_t *fuel) {
  *guard = next == self ? all->never : all->always;
  *payload = next == self ? NULL : next;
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
  const Extremum *extremum = extremum_of(call);
  if (!extremum || !takes_part(candidate, call->operands[0]) || !takes_part(candidate, call->operands[1]))
    return false;
  reading->by_sign = call->operation;
  reading->by_sign.flags = 0;
  return (extremum->picks_first == FCMP_OGT) == reading->seeks_greatest &&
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

static bool read_ordered_columns(const Candidate *candidate, Reading *reading) {
  Formula leaves = candidate->leaves[KEY_EQUAL];
  if (leaves->states & candidate->members || candidate->leaves[KEY_LESS] != leaves ||
      candidate->leaves[KEY_GREATER] != leaves)
    return false;
  if (leaves != candidate->model->leaves && leaves->is_fragile) return false;
  reading->seeks_greatest = keeps_everything(candidate, KEY_LESS);
  if (!reading->seeks_greatest && !keeps_everything(candidate, KEY_GREATER)) return false;
  for (StateSet rest = candidate->members; rest; rest &= rest - 1)
    if (!read_member(candidate, reading, first_member(rest))) return false;
  /* The states behind `held` must move together, and make it the key. */
  StateSet behind = candidate->held->states;
  if (behind & reading->by_tie[TIE_FIRST] && behind & reading->by_tie[TIE_LAST]) return false;
  return formula_substitute(candidate->model->formulas, candidate->held, reading->payloads) == candidate->key;
}

/* Making the groups */

static Combiner key_combiner(Module *module, Type type, Predicate beats) {
  const Extremum *extremum = extrema;
  while (extremum->picks_first != beats) extremum++;
  Combiner combiner;
  combiner_for(module, (Operation){.op = OP_CALL, .intrinsic = extremum->intrinsic, .type = type}, &combiner);
  /* This form skips NaNs, so that accumulators never hold one, and is a single instruction on x86. */
  if (type_is_float(type)) combiner.operation = (Operation){.op = OP_FCMP, .predicate = beats, .type = type};
  return combiner;
}

/* Whether the extreme key leaves open what the state is: its zero may have either sign, or, after a NaN
 * start, it may be only the identity. */
static bool is_ambiguous(const Model *model, const Group *group, bool seeks_greatest) {
  if (!type_is_float(formula_type(group->key))) return false;
  Float start;
  bool starts_at_number =
      as_float(model->formulas,
               formula_invariant(model->formulas, model->states.items[group->held->number].start), &start) &&
      !float_is_nan(start);
  if (group->tie == TIE_BY_SIGN && !starts_at_number) return true;
  if (formula_is(group->key, OP_CALL) && group->key->operation.intrinsic == INTRINSIC_FABS) return false;
  if (!starts_at_number || group->stops_at_nan) return true;
  return float_is_zero(start) ? group->tie != TIE_FIRST : float_is_negative(start) == seeks_greatest;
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
  group.input = formula_select(all, group.guard, group.key, formula_constant(all, group.combiner.identity));
  if (predicate_is_float(candidate->family)) {
    group.stops_at_nan = !keeps_everything(candidate, KEY_NAN);
    group.waits_for_number = !keeps_everything(candidate, HELD_NAN) || !keeps_everything(candidate, BOTH_NAN);
  }
  if (group.held->kind == FORMULA_STATE && group.members == group.held->states) {
    group.strategy = STRATEGY_EXTREME;
    group.needs_search = is_ambiguous(model, &group, reading->seeks_greatest);
  }
  return group;
}

/* A lone `maxnum` replaces a NaN start with the first number, which applying it once at the end does too. */
static bool ends_nan_start_by_itself(const Candidate *candidate, const Group *group) {
  Formula replaced = formula_select(candidate->model->formulas, group->guard, group->key, group->held);
  return group->tie == TIE_BY_SIGN && group->members == candidate->members &&
         keeps_everything(candidate, BOTH_NAN) &&
         candidate->next[HELD_NAN][group->held->number] == replaced &&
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

static bool adopt(Candidate *candidate, const Reading *reading, Permissions permissions,
                  Strategies *strategies) {
  Model *model = candidate->model;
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

static bool propose(Candidate *candidate, Formula formula) {
  const Extremum *extremum = extremum_of(formula);
  if (!extremum && !is_comparison(formula)) return false;
  bool is_second = formula->operands[0]->states;
  candidate->key = formula->operands[is_second];
  candidate->held = formula->operands[!is_second];
  candidate->family = extremum ? extremum->picks_first : formula->operation.predicate;
  Formula key = candidate->key, held = candidate->held;
  if (key->states || !key->varies || key->is_fragile || !held->states || held->varies || held->follows_exit)
    return false;
  candidate->members = dependents_of(candidate->model, held->states);
  return !predicate_is_equality(candidate->family) && type_packs_as_data(formula_type(key));
}

void match_selections(Model *model, Permissions permissions, Strategies *strategies) {
  FormulaSet used = {0};
  for (uint32_t i = 0; i < model->states.count; i++)
    formula_set_add(model->formulas, &used, model->states.items[i].next);
  Candidate *candidate = arena_allocate(model->arena, sizeof *candidate);
  for (uint32_t i = 0, tries = 0; i < used.members.count && tries < LIMIT_SELECTION_CANDIDATES; i++) {
    Model current = *model;
    current.leaves = strategies->stops;
    candidate->model = &current;
    if (!propose(candidate, used.members.items[i]) || candidate->members & strategies->assigned) continue;
    tries++;
    Relation end = predicate_is_float(candidate->family) ? RELATION_COUNT : KEY_NAN;
    for (Relation relation = KEY_LESS; relation < end; relation++) fill_column(candidate, relation);
    Reading reading = {0};
    if (read_ordered_columns(candidate, &reading)) adopt(candidate, &reading, permissions, strategies);
  }
}
