#include "vector/relation.h"

#include "fold/primitive.h"

typedef struct Extremum {
  Intrinsic intrinsic;
  Predicate order;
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
  return nullptr;
}

Predicate extremum_order(Formula formula) {
  return extremum_of(formula) ? extremum_of(formula)->order : FCMP_FALSE;
}

Intrinsic extremum_for(Predicate order) {
  const Extremum *extremum = extrema;
  while (extremum->order != order) extremum++;
  return extremum->intrinsic;
}

static bool is_comparison(Formula formula) {
  return formula_is(formula, OP_ICMP) || formula_is(formula, OP_FCMP);
}

bool as_contest(Formula formula, Contest *contest) {
  if (!extremum_of(formula) && !is_comparison(formula)) return false;
  bool is_second = formula->operands[0]->states;
  Formula key = formula->operands[is_second], held = formula->operands[!is_second];
  *contest =
      (Contest){key, held, is_comparison(formula) ? formula->operation.predicate : extremum_order(formula)};
  if (key->states || !key->varies || key->is_fragile || !held->states || held->varies || held->follows_exit)
    return false;
  return !predicate_is_equality(contest->family) && type_packs_as_data(formula_type(key));
}

bool formula_as_number(const Formulas *all, Formula formula, Float *number) {
  const ConstantRow *row = constant_row(all->fn->module, formula_as_constant(all, formula));
  if (row->kind != CONSTANT_FLOAT) return false;
  *number = float_from_words(float_format_of(row->type), constant_words(row));
  return !float_is_nan(*number);
}

uint32_t assumed_position(const Assumption *assumption, Formula formula) {
  uint32_t position = 0;
  while (position < assumption->count && assumption->values[position] != formula) position++;
  return position;
}

static bool is_ranked(const Assumption *assumption, Formula formula) {
  return assumed_position(assumption, formula) < assumption->count;
}
static int rank_of(const Assumption *assumption, Formula formula) {
  return assumption->ranks[assumed_position(assumption, formula)];
}
static bool is_nan(const Assumption *assumption, Formula formula) {
  return is_ranked(assumption, formula) && rank_of(assumption, formula) == RANK_NAN;
}

/* The OUTCOME bits that comparing the two may give. */
static unsigned possible_outcomes(const Assumption *assumption, Predicate predicate, Formula a, Formula b) {
  enum { ORDERED = OUTCOME_LESS | OUTCOME_EQUAL | OUTCOME_GREATER };
  if (is_nan(assumption, a) || is_nan(assumption, b)) return OUTCOME_UNORDERED;
  Float number;
  if (is_ranked(assumption, a) && formula_as_number(assumption->all, b, &number)) return ORDERED;
  bool is_same_order = predicate_is_equality(predicate) ||
                       predicate_is_signed(predicate) == predicate_is_signed(assumption->family);
  if (!is_ranked(assumption, a) || !is_ranked(assumption, b) || !is_same_order)
    return ORDERED | OUTCOME_UNORDERED;
  int difference = rank_of(assumption, a) - rank_of(assumption, b);
  return difference < 0 ? OUTCOME_LESS : difference ? OUTCOME_GREATER : OUTCOME_EQUAL;
}

static Formula assume_in_extremum(const Assumption *assumption, Formula formula, const Extremum *extremum) {
  Formula a = formula->operands[0], b = formula->operands[1];
  if (!is_ranked(assumption, a) || !is_ranked(assumption, b)) return formula;
  Formula either = assumed_position(assumption, a) < assumed_position(assumption, b) ? a : b;
  unsigned outcome = possible_outcomes(assumption, extremum->order, a, b);
  if (!is_power_of_two(outcome)) return formula;
  if (outcome == OUTCOME_EQUAL)
    return predicate_is_float(extremum->order) && !assumption->ignores_zero_signs ? formula : either;
  if (outcome != OUTCOME_UNORDERED) return outcome & predicate_outcomes(extremum->order) ? a : b;
  /* Either NaN is a valid result for two, and any operation may take a signaling NaN for a quiet one. */
  if (is_nan(assumption, a) && is_nan(assumption, b)) return either;
  return is_nan(assumption, a) == extremum->propagates_nan ? a : b;
}

static bool is_nan_test(const Formulas *all, Formula formula) {
  uint64_t classes;
  return formula_is(formula, OP_CALL) && formula->operation.intrinsic == INTRINSIC_IS_FPCLASS &&
         constant_as_unsigned(all->fn->module, formula_as_constant(all, formula->operands[1]), &classes) &&
         classes == FLOAT_CLASS_NAN;
}

static Formula assume_in(void *state, Formula formula) {
  const Assumption *assumption = state;
  const Formulas *all = assumption->all;
  if (extremum_of(formula)) return assume_in_extremum(assumption, formula, extremum_of(formula));
  if (is_nan_test(all, formula) && is_ranked(assumption, formula->operands[0]))
    return is_nan(assumption, formula->operands[0]) ? all->always : all->never;
  if (!is_comparison(formula)) return formula;
  Predicate predicate = formula->operation.predicate;
  unsigned possible = possible_outcomes(assumption, predicate, formula->operands[0], formula->operands[1]);
  unsigned accepted = possible & predicate_outcomes(predicate);
  if (!accepted) return all->never;
  return accepted == possible ? all->always : formula;
}

void assume(const Assumption *assumption, Formula *formulas, uint32_t count) {
  Assumption state = *assumption;
  Rewriter rewriter = {.all = assumption->all, .replace = assume_in, .state = &state};
  assumption->all->is_assuming = true;
  for (uint32_t i = 0; i < count; i++)
    if (formulas[i]) formulas[i] = formula_rewrite(&rewriter, formulas[i]);
  assumption->all->is_assuming = false;
}
