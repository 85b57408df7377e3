/* Rerolling and flattening: two ways to see that a loop is one long scan of memory.
 *
 * Both only change the model. The scalar loop stays as it is, for runs too short to vectorize. */
#include "vector/model.h"

#include "pass/limits.h"

static bool runs_to_its_end(const Model *model) {
  return !model->cells.count && !model_leaves_early(model) && model->final_exit;
}

static Model reshaped_copy(const Model *model) {
  Model copy = model_copy(model);
  copy.is_reshaped = true;
  return copy;
}

static uint64_t saturating_product(uint64_t a, uint64_t b) {
  uint64_t product;
  return ckd_mul(&product, a, b) ? UINT64_MAX : product;
}

/* The bytes by which an access that runs in every iteration advances, or 0. Such an access also shows that
 * the iterations of the reshaped loop can be numbered, since each has an address of its own. */
static int64_t access_stride(Formula address, Formula mask) {
  int64_t stride;
  return !mask && address->kind == FORMULA_AFFINE && !address->row_step &&
                 expression_as_signed(address->evolution.step, &stride)
             ? stride
             : 0;
}

static int64_t load_stride(Formula formula) {
  return formula->kind == FORMULA_LOAD ? access_stride(formula->operands[0], formula->mask) : 0;
}

/* Rerolling guesses the first copy of the step, composes it with itself, and compares that with the body. */

typedef struct Reroller {
  const Model *model;
  uint32_t copies, stores_per_copy;
  FormulaSet used;
  bool *is_late; /* By id: reads an element that belongs to a later copy. */
  /* What `shift` does: it moves to copy `copy`, and divides the steps if `divides`. */
  uint32_t copy;
  bool divides, has_failed;
  bool has_mixed_metadata; /* The copies of some load differ in their alias metadata. */
  const Formula *states;
} Reroller;

static Formula shift_load(Reroller *reroller, Formula load) {
  Formulas *all = reroller->model->formulas;
  uint32_t stores_before = load->number + reroller->copy * reroller->stores_per_copy;
  if (stores_before != load->number)
    load = formula_load(all, load->value, load->operands[0], load->mask ? load->mask : all->always,
                        stores_before);
  if (reroller->divides) all->rows.items[load->id]->is_merged |= reroller->has_mixed_metadata;
  return load;
}

static Formula shift(void *state, Formula formula) {
  Reroller *reroller = state;
  Formulas *all = reroller->model->formulas;
  Expressions *expressions = model_expressions(reroller->model);
  if (formula->kind == FORMULA_STATE && reroller->states) return reroller->states[formula->number];
  if (formula->kind == FORMULA_LOAD) return shift_load(reroller, formula);
  if (formula->kind != FORMULA_AFFINE) return formula;
  int64_t step;
  if (!expression_as_signed(formula->evolution.step, &step) || step % reroller->copies) {
    reroller->has_failed = true;
    return formula;
  }
  step /= reroller->copies;
  Evolution moved = {expression_offset(expressions, formula->evolution.start, (Wide)step * reroller->copy),
                     formula->evolution.step};
  if (reroller->divides) moved.step = expression_constant(expressions, moved.step->width, step);
  reroller->has_failed |= !moved.start;
  return moved.start ? formula_affine(all, formula_type(formula), moved, nullptr, NO_VALUE) : formula;
}

/* A load is late if it is what another load becomes in the second copy. */
static void mark_late_formulas(Reroller *reroller) {
  Formulas *all = reroller->model->formulas;
  uint32_t limit = all->rows.count;
  Rewriter second = {.all = all, .replace = shift, .state = reroller};
  reroller->is_late = arena_new(all->arena, bool, limit);
  reroller->copy = 1;
  for (uint32_t i = 0; i < reroller->used.members.count; i++) {
    Formula formula = reroller->used.members.items[i];
    Formula successor = load_stride(formula) ? formula_rewrite(&second, formula) : nullptr;
    if (successor && successor->id < limit) reroller->is_late[successor->id] = true;
  }
  for (uint32_t i = 0; i < reroller->used.members.count; i++) {
    Formula formula = reroller->used.members.items[i];
    for (uint32_t j = 0; j < formula->operand_count; j++)
      reroller->is_late[formula->id] |= reroller->is_late[formula->operands[j]->id];
  }
}

/* Follows the state's chain of updates back to what the first copy made of it. */
static Formula after_first_copy(const Reroller *reroller, const State *state) {
  Formula formula = state->next;
  while (formula && reroller->is_late[formula->id]) {
    Formula earlier = nullptr;
    for (uint32_t i = formula_is(formula, OP_SELECT); i < formula->operand_count; i++)
      if (formula->operands[i]->states & state->self->states &&
          formula_type(formula->operands[i]) == formula_type(formula))
        earlier = formula->operands[i];
    formula = earlier;
  }
  return formula;
}

static bool is_copy_of(const Function *fn, Rewriter *rewriter, const Store *copy, const Store *first) {
  return copy->address == formula_rewrite(rewriter, first->address) &&
         copy->value == formula_rewrite(rewriter, first->value) &&
         copy->mask == (first->mask ? formula_rewrite(rewriter, first->mask) : nullptr) &&
         stores_are_alike(fn, copy->instruction, first->instruction);
}

static bool copies_make_body(Reroller *reroller, const Formula *first) {
  const Model *model = reroller->model;
  const Formula *current = first;
  for (reroller->copy = 1; reroller->copy < reroller->copies; reroller->copy++) {
    Formula *next = arena_new(model->arena, Formula, model->states.count);
    Rewriter rewriter = {.all = model->formulas, .replace = shift, .state = reroller};
    reroller->states = current;
    for (uint32_t i = 0; i < model->states.count; i++) next[i] = formula_rewrite(&rewriter, first[i]);
    for (uint32_t i = 0; i < reroller->stores_per_copy; i++)
      if (!is_copy_of(model->fn, &rewriter,
                      &model->stores.items[reroller->copy * reroller->stores_per_copy + i],
                      &model->stores.items[i]))
        return false;
    current = next;
  }
  for (uint32_t i = 0; i < model->states.count; i++)
    if (current[i] != model->states.items[i].next) return false;
  return !reroller->has_failed;
}

typedef struct Census {
  Formula first;
  uint32_t count;
} Census;

static void count_access(Census *census, Formula address, Formula mask) {
  Wide distance;
  if (!access_stride(address, mask)) return;
  if (!census->first) census->first = address;
  census->count += address->evolution.step == census->first->evolution.step &&
                   expressions_differ_by(address->evolution.start, census->first->evolution.start, &distance);
}

/* How many stores, or else loads, go where the first one does. */
static uint32_t count_copies(const Model *model, const FormulaSet *used) {
  Census census = {};
  for (uint32_t i = 0; i < model->stores.count; i++)
    count_access(&census, model->stores.items[i].address, model->stores.items[i].mask);
  for (uint32_t i = 0; !model->stores.count && i < used->members.count; i++)
    if (used->members.items[i]->kind == FORMULA_LOAD)
      count_access(&census, used->members.items[i]->operands[0], used->members.items[i]->mask);
  return census.count;
}

static bool has_merged_load(const Formulas *all) {
  for (uint32_t id = 1; id < all->rows.count; id++)
    if (all->rows.items[id]->is_merged) return true;
  return false;
}

bool model_reroll(const Model *model, Model *rerolled) {
  if (!runs_to_its_end(model)) return false;
  Reroller reroller = {.model = model, .used = model_updates(model)};
  reroller.copies = count_copies(model, &reroller.used);
  if (reroller.copies < 2 || reroller.copies > LIMIT_REROLLED_COPIES || model->stores.count % reroller.copies)
    return false;
  reroller.stores_per_copy = model->stores.count / reroller.copies;
  mark_late_formulas(&reroller);
  Formula *first = arena_new(model->arena, Formula, model->states.count);
  for (uint32_t i = 0; i < model->states.count; i++)
    if (!(first[i] = after_first_copy(&reroller, &model->states.items[i]))) return false;
  if (!copies_make_body(&reroller, first)) return false;

  *rerolled = reshaped_copy(model);
  reroller.copy = 0;
  reroller.states = nullptr;
  reroller.divides = true;
  reroller.has_mixed_metadata = has_merged_load(model->formulas);
  rerolled->stores.count = reroller.stores_per_copy;
  for (uint32_t i = 0; i < model->states.count; i++) rerolled->states.items[i].next = first[i];
  model_rewrite(rerolled, &(Rewriter){.all = model->formulas, .replace = shift, .state = &reroller});
  rerolled->iterations = expression_scale(model_expressions(model), model->iterations, reroller.copies);
  rerolled->most_iterations = saturating_product(model->most_iterations, reroller.copies);
  return rerolled->iterations && !reroller.has_failed;
}

/* Flattening restates each leaf in terms of the outer loop. */

typedef struct Flattener {
  const Model *inner;
  const Loop *outer;
  bool has_failed;
} Flattener;

static bool is_fixed_in(const Model *model, const Loop *loop, Expression expression) {
  return expression_is(evolution_in(model->formulas->evolutions, loop, expression).step, 0);
}

static Formula spread_over_rows(void *state, Formula formula) {
  Flattener *flattener = state;
  const Model *inner = flattener->inner;
  Formulas *all = inner->formulas;
  Expressions *expressions = model_expressions(inner);
  bool is_from_outer_body =
      formula->kind == FORMULA_INVARIANT && !is_loop_invariant(inner->fn, flattener->outer, formula->value);
  if (formula->kind != FORMULA_AFFINE && !is_from_outer_body) return formula;

  Evolution along = formula_evolution(all, formula);
  Evolution across = along.start ? evolution_in(all->evolutions, flattener->outer, along.start) : along;
  if (!across.start || !is_fixed_in(inner, flattener->outer, along.step) ||
      (formula_type(formula) == TYPE_PTR && !expression_base(expressions, across.start))) {
    flattener->has_failed = true;
    return formula;
  }
  Expression row_length = expression_resize(expressions, inner->iterations, along.step->width, AS_UNSIGNED);
  bool is_contiguous = across.step == expression_multiply(expressions, along.step, row_length);
  return formula_affine(all, formula_type(formula), (Evolution){across.start, along.step},
                        is_contiguous ? nullptr : across.step, NO_VALUE);
}

/* Whether the outer loop does nothing but run the inner one, once in each of its iterations. */
static bool is_perfect_nest(const Model *inner, const Loop *outer, Block latch) {
  if (outer->descendant_count != 1 ||
      !dominates(inner->formulas->evolutions->tree, inner->loop->header, latch))
    return false;
  FOR_EACH_LOOP_BLOCK (block, outer) {
    if (loop_contains(inner->loop, block)) continue;
    FOR_EACH_INSTRUCTION (value, inner->fn, block) {
      Opcode op = opcode_of(inner->fn, value);
      if (op != OP_JUMP && op != OP_BRANCH && effects_of(inner->fn, value) & EFFECTS_OBSERVABLE) return false;
    }
  }
  return !outer->forest->has_irreducible_cycle && is_fixed_in(inner, outer, inner->iterations);
}

/* Each state must pass from the end of one row to the start of the next, and nothing else may. */
static bool adopt_outer_states(Model *flat) {
  const Function *fn = flat->fn;
  uint32_t adopted = 0;
  FOR_EACH_PHI (phi, fn, flat->loop->header) {
    if (induction_of(flat, flat->loop, phi).start) continue;
    Value result = through_closing_phis(fn, phi_value_from(fn, phi, flat->latch));
    State *state = flat->states.items, *end = state + flat->states.count;
    while (state < end && (state->start != phi || state->result != result)) state++;
    if (state == end) return false;
    state->phi = phi;
    state->start = phi_value_from(fn, phi, flat->entering);
    adopted++;
  }
  return adopted == flat->states.count;
}

static bool count_rows(const Model *inner, Model *flat) {
  Evolutions *evolutions = inner->formulas->evolutions;
  const LoopCounts *counts = loop_counts(evolutions, flat->loop);
  uint32_t width = inner->iterations->width;
  if (counts->exit_count != 1 || !counts->is_exact || counts->limit->width > width) return false;
  if (edge_source(inner->fn, counts->exits[0].edge) != flat->latch) return false;
  flat->final_exit = edge_target(inner->fn, counts->exits[0].edge);
  flat->last_iteration = expression_resize(&evolutions->expressions, counts->limit, width, AS_UNSIGNED);
  flat->row_length = inner->iterations;
  flat->iterations = expression_multiply(
      &evolutions->expressions, trip_count(evolutions, flat->loop, counts->limit, width), flat->row_length);
  flat->most_iterations =
      saturating_product(inner->most_iterations, counts->most + (counts->most < UINT64_MAX));
  return flat->iterations && flat->last_iteration;
}

bool model_flatten(const Model *model, Model *flat) {
  const Loop *outer = model->loop->parent;
  if (!outer || !model->states.count || model->stores.count || !runs_to_its_end(model)) return false;
  *flat = reshaped_copy(model);
  flat->loop = outer;
  flat->entering = loop_entering_block(model->fn, outer);
  flat->latch = loop_latch(model->fn, outer);
  if (!flat->entering || !flat->latch || !is_perfect_nest(model, outer, flat->latch)) return false;
  if (!adopt_outer_states(flat) || !count_rows(model, flat)) return false;

  Flattener flattener = {.inner = model, .outer = outer};
  Rewriter rewriter = {.all = model->formulas, .replace = spread_over_rows, .state = &flattener};
  for (uint32_t i = 0; i < flat->states.count; i++)
    flat->states.items[i].next = formula_rewrite(&rewriter, model->states.items[i].next);
  FormulaSet used = model_updates(flat);
  for (uint32_t i = 0; i < used.members.count && !flattener.has_failed; i++)
    if (load_stride(used.members.items[i])) return true;
  return false;
}
