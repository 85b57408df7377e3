/* Two things are worth waiting for. A test of one state may fail at the start and then hold for good, so that
 * it can be assumed. And a conditional load from where the state points may be unsafe, until an iteration is
 * about to perform it. */
#include "vector/warm_up.h"

#include "analysis/value_facts.h"
#include "pass/limits.h"

/* A state of one bit, or a comparison of an integer or pointer state with a constant. */
typedef struct Latch {
  Formulas *all;
  Formula test, self;
  Formula outcome; /* For good. */
} Latch;

static Formula tested_state(const Formulas *all, Formula test) {
  if (formula_is(test, OP_ICMP))
    return formula_as_constant(all, test->operands[1]) ? test->operands[0] : nullptr;
  return formula_type(test) == TYPE_I1 ? test : nullptr;
}

/* `always` or `never`, if it is known what the test says of this value of the state. */
static Formula outcome_for(const Latch *latch, Formula value) {
  Formulas *all = latch->all;
  if (latch->test == latch->self) return value;
  Predicate predicate = latch->test->operation.predicate;
  Formula bound = latch->test->operands[1];
  if (formula_as_constant(all, value)) return formula_compare(all, predicate, value, bound);
  if (value->kind != FORMULA_AFFINE || !value->value || !has_facts(all->fn, value->value)) return nullptr;
  Truth truth =
      facts_compare(predicate, value_facts(all->fn, value->value), value_facts(all->fn, bound->value));
  return truth == NOT_KNOWN ? nullptr : truth == KNOWN_TRUE ? all->always : all->never;
}

static bool keeps_outcome(const Latch *latch, Formula next, uint32_t *fuel) {
  if (next == latch->self || outcome_for(latch, next) == latch->outcome) return true;
  if (!formula_is(next, OP_SELECT) || !*fuel) return false;
  --*fuel;
  return keeps_outcome(latch, next->operands[1], fuel) && keeps_outcome(latch, next->operands[2], fuel);
}

static Formula assume_outcome(void *state, Formula formula) {
  const Latch *latch = state;
  return formula == latch->test ? latch->outcome : formula;
}

static bool try_latch(Model *model, Formula test) {
  Formulas *all = model->formulas;
  Latch latch = {all, test, tested_state(all, test), nullptr};
  if (!latch.self || latch.self->kind != FORMULA_STATE) return false;
  Value start = known_start(model, latch.self->number);
  Formula at_first = start ? outcome_for(&latch, formula_invariant(all, start)) : nullptr;
  if (at_first != all->always && at_first != all->never) return false;
  latch.outcome = formula_not(all, at_first);
  Rewriter rewriter = {.all = all, .replace = assume_outcome, .state = &latch};
  uint32_t fuel = LIMIT_VECTOR_MATCH;
  if (!keeps_outcome(&latch, formula_rewrite(&rewriter, model->states.items[latch.self->number].next), &fuel))
    return false;
  model_rewrite(model, &rewriter);
  array_push(model->arena, &model->awaited, latch.outcome == all->always ? test : formula_not(all, test));
  return true;
}

static bool is_guarded_reload(Formula load) {
  if (load->kind != FORMULA_LOAD || !load->mask || load->mask->states || load->follows_exit) return false;
  return load->operands[0]->states && !load->operands[0]->varies && !load->operands[0]->is_steered;
}

static Formula drop_guard(void *state, Formula formula) {
  Model *model = state;
  if (!is_guarded_reload(formula)) return formula;
  array_push(model->arena, &model->awaited, formula->mask);
  Formulas *all = model->formulas;
  return formula_load(all, formula->value, formula->operands[0], all->always, formula->number);
}

bool model_warmed_up(const Model *model, Model *warm) {
  if (model->is_reshaped) return false;
  *warm = model_copy(model);
  FormulaSet used = model_updates(warm);
  for (uint32_t i = 0; i < used.members.count && !try_latch(warm, used.members.items[i]);) i++;
  if (!model->stores.count && !model->cells.count)
    model_rewrite(warm, &(Rewriter){.all = model->formulas, .replace = drop_guard, .state = warm});
  return warm->awaited.count;
}
