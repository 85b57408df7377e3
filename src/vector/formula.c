#include "vector/formula.h"

#include "fold/fold.h"

static uint64_t hash_row(const FormulaRow *row) {
  uint64_t hash = hash_mix(row->kind, map_key_pair(row->operation.op, row->operation.type));
  hash = hash_mix(hash, row->kind == FORMULA_INVARIANT ? row->value : row->number);
  if (row->kind == FORMULA_AFFINE)
    hash = hash_mix(hash, map_key_pair(row->evolution.start->number, row->evolution.step->number));
  for (uint32_t i = 0; i < row->operand_count; i++) hash = hash_mix(hash, row->operands[i]->id);
  return hash;
}

static bool rows_equal(const FormulaRow *a, const FormulaRow *b) {
  if (a->kind != b->kind || !operation_equal(a->operation, b->operation) || a->number != b->number)
    return false;
  if (a->kind == FORMULA_INVARIANT) return a->value == b->value;
  for (uint32_t i = 0; i < MAX_FORMULA_OPERANDS; i++)
    if (a->operands[i] != b->operands[i]) return false;
  return a->mask == b->mask && a->evolution.start == b->evolution.start &&
         a->evolution.step == b->evolution.step && a->row_step == b->row_step;
}

static FormulaRow *find(const Formulas *all, const FormulaRow *row) {
  HashProbe probe = hash_probe(&all->interned, hash_row(row));
  for (uint32_t id; (id = hash_probe_next(&all->interned, &probe));)
    if (rows_equal(all->rows.items[id], row)) return all->rows.items[id];
  return nullptr;
}

static void inherit(FormulaRow *row, Formula part) {
  row->states |= part->states;
  row->varies |= part->varies;
  row->uses_rows |= part->uses_rows;
  row->follows_exit |= part->follows_exit;
  row->is_steered |= part->is_steered;
  row->is_fragile |= part->is_fragile;
}

static Formula intern(Formulas *all, FormulaRow row, bool may_trap) {
  FormulaRow *found = find(all, &row);
  if (found) {
    found->operation.flags &= row.operation.flags;
    found->is_merged |= row.kind == FORMULA_LOAD && notes_of(all->fn, found->value)->attachments !=
                                                        notes_of(all->fn, row.value)->attachments;
    return found;
  }
  for (uint32_t i = 0; i < row.operand_count; i++) inherit(&row, row.operands[i]);
  if (row.mask) inherit(&row, row.mask);
  row.may_trap = may_trap;
  row.is_steered |= may_trap && row.states && (row.varies || row.mask);
  row.follows_exit |= may_trap && all->is_after_exit;
  row.is_fragile |= (may_trap && all->is_assuming) || row.operation.op == OP_FREEZE;
  row.id = all->rows.count;
  array_push(all->arena, &all->rows, arena_copy(all->arena, &row, sizeof row));
  hash_set_add(all->arena, &all->interned, hash_row(&row), row.id);
  return array_last(&all->rows);
}

/* What runs in every iteration also serves where it is repeated under a condition. */
static Formula intern_masked(Formulas *all, FormulaRow row, Formula mask) {
  Formula unmasked = find(all, &row);
  if (mask != all->always && (!unmasked || unmasked->is_fragile)) row.mask = mask;
  return intern(all, row, true);
}

Formulas *formulas_create(Evolutions *evolutions, const Loop *loop, Arena *arena) {
  Formulas *all = arena_new(arena, Formulas, 1);
  *all = (Formulas){.fn = evolutions->fn, .arena = arena, .evolutions = evolutions, .loop = loop};
  array_extend(arena, &all->rows, 1);
  all->always = formula_invariant(all, value_bool(all->fn, true));
  all->never = formula_invariant(all, value_bool(all->fn, false));
  return all;
}

Formula formula_invariant(Formulas *all, Value value) {
  return intern(
      all, (FormulaRow){.kind = FORMULA_INVARIANT, .operation.type = type_of(all->fn, value), .value = value},
      false);
}

Formula formula_constant(Formulas *all, Constant constant) {
  return formula_invariant(all, value_constant(all->fn, constant));
}

Formula formula_affine(Formulas *all, Type type, Evolution evolution, Expression row_step, Value origin) {
  FormulaRow row = {.kind = FORMULA_AFFINE,
                    .operation.type = type,
                    .value = origin,
                    .evolution = evolution,
                    .row_step = row_step};
  row.uses_rows = row_step;
  row.varies = row_step || !expression_is(evolution.step, 0);
  return intern(all, row, false);
}

Formula formula_state(Formulas *all, Type type, uint32_t index) {
  return intern(
      all,
      (FormulaRow){
          .kind = FORMULA_STATE, .operation.type = type, .number = index, .states = state_bit(index)},
      false);
}

Formula formula_load(Formulas *all, Value load, Formula address, Formula mask, uint32_t stores_before) {
  FormulaRow row = {.kind = FORMULA_LOAD,
                    .operation = *operation_of(all->fn, load),
                    .number = stores_before,
                    .value = load,
                    .operand_count = 1,
                    .operands = {address}};
  return intern_masked(all, row, mask);
}

Evolution formula_evolution(Formulas *all, Formula formula) {
  if (formula->kind == FORMULA_AFFINE && !formula->row_step) return formula->evolution;
  Expression start =
      formula->kind == FORMULA_INVARIANT ? expression_of(all->evolutions, formula->value) : nullptr;
  return (Evolution){start,
                     start ? expression_constant(&all->evolutions->expressions, start->width, 0) : nullptr};
}

/* Simplification */

static bool is_negation(const Formulas *all, Formula formula) {
  return formula_is(formula, OP_SELECT) && formula->operands[1] == all->never &&
         formula->operands[2] == all->always;
}

/* An arm of a select, given what the condition is known to be there. */
static Formula arm_given(const Formulas *all, Formula arm, Formula condition, bool holds) {
  if (arm == condition) return holds ? all->always : all->never;
  return formula_is(arm, OP_SELECT) && arm->operands[0] == condition ? arm->operands[holds ? 1 : 2] : arm;
}

Formula formula_select(Formulas *all, Formula condition, Formula if_true, Formula if_false) {
  if (condition == all->always || condition == all->never)
    return condition == all->always ? if_true : if_false;
  if (is_negation(all, condition)) return formula_select(all, condition->operands[0], if_false, if_true);
  /* Logic is split on a test that its parts share, so that paths which exclude each other come out as
   * `never`, and paths which together cover everything as `always`. */
  if (formula_type(if_true) == TYPE_I1 && formula_is(condition, OP_SELECT)) {
    Formula test = condition->operands[0], cases[2];
    bool is_shared =
        arm_given(all, if_true, test, true) != if_true || arm_given(all, if_false, test, true) != if_false;
    for (uint32_t i = 0; is_shared && i < 2; i++)
      cases[i] = formula_select(all, condition->operands[1 + i], arm_given(all, if_true, test, !i),
                                arm_given(all, if_false, test, !i));
    if (is_shared) return formula_select(all, test, cases[0], cases[1]);
  }
  if_true = arm_given(all, if_true, condition, true);
  if_false = arm_given(all, if_false, condition, false);
  if (if_true == if_false) return if_true;
  if (if_true == all->always && if_false == all->never) return condition;
  FormulaRow row = {.kind = FORMULA_OPERATION,
                    .operation = {.op = OP_SELECT, .type = formula_type(if_true)},
                    .operand_count = 3,
                    .operands = {condition, if_true, if_false}};
  return intern(all, row, false);
}

static Formula fold_constants(Formulas *all, Operation operation, const Formula *operands, uint32_t count) {
  Constant constants[MAX_FORMULA_OPERANDS];
  for (uint32_t i = 0; i < count; i++)
    if (!(constants[i] = formula_as_constant(all, operands[i]))) return nullptr;
  Constant folded =
      operation.op == OP_CALL ? NO_CONSTANT : fold_operation(all->fn, operation, constants, count);
  return folded ? formula_constant(all, folded) : nullptr;
}

/* Substituting an induction for a state leaves operations on affine values. These two make them affine
 * again, so that `x[best]` with `i` for `best` is the very formula of `x[i]`. */

static Formula fold_extension(Formulas *all, Operation operation, Formula narrow) {
  if (narrow->kind != FORMULA_AFFINE || !narrow->value) return nullptr;
  Expressions *expressions = &all->evolutions->expressions;
  Signedness signedness = operation.op == OP_SEXT ? AS_SIGNED : AS_UNSIGNED;
  uint32_t width = type_width(all->fn->module, operation.type);
  Evolution exact = exact_evolution_of(all->evolutions, all->loop, narrow->value, signedness);
  Evolution wide = {expression_resize(expressions, exact.start, width, signedness),
                    expression_resize(expressions, exact.step, width, signedness)};
  return wide.start && wide.step ? formula_affine(all, operation.type, wide, nullptr, NO_VALUE) : nullptr;
}

static Formula fold_sum(Formulas *all, Type type, Formula left, Wide factor, Formula right) {
  Expressions *expressions = &all->evolutions->expressions;
  Evolution a = formula_evolution(all, left), b = formula_evolution(all, right);
  if (!a.start || !b.start || a.start->width != b.start->width) return nullptr;
  Evolution sum = {expression_add_multiple(expressions, a.start, factor, b.start),
                   expression_add_multiple(expressions, a.step, factor, b.step)};
  if (!sum.start || !sum.step) return nullptr;
  if (type_is_pointer(all->fn->module, type) && !expression_base(expressions, sum.start)) return nullptr;
  return formula_affine(all, type, sum, nullptr, NO_VALUE);
}

static Formula simplify(Formulas *all, Operation operation, const Formula *operands) {
  Module *module = all->fn->module;
  bool is_logic = operation.type == TYPE_I1;
  switch (operation.op) {
  case OP_SELECT: return formula_select(all, operands[0], operands[1], operands[2]);
  case OP_AND: return is_logic ? formula_and(all, operands[0], operands[1]) : nullptr;
  case OP_OR: return is_logic ? formula_or(all, operands[0], operands[1]) : nullptr;
  case OP_XOR: return is_logic && operands[1] == all->always ? formula_not(all, operands[0]) : nullptr;
  case OP_SEXT:
  case OP_ZEXT: return fold_extension(all, operation, operands[0]);
  case OP_GEP:
    return fold_sum(all, operation.type, operands[0], type_size(module, operation.source_type), operands[1]);
  case OP_ADD:
    for (uint32_t i = 0; i < 2; i++)
      if (constant_is_zero(module, formula_as_constant(all, operands[i]))) return operands[1 - i];
    return fold_sum(all, operation.type, operands[0], 1, operands[1]);
  default: return nullptr;
  }
}

Formula formula_operation(Formulas *all, Operation operation, const Formula *operands, uint32_t count,
                          Formula mask) {
  Formula simpler = fold_constants(all, operation, operands, count);
  if (simpler || (simpler = simplify(all, operation, operands))) return simpler;
  FormulaRow row = {.kind = FORMULA_OPERATION, .operation = operation, .operand_count = count};
  for (uint32_t i = 0; i < count; i++) row.operands[i] = operands[i];
  int64_t divisor;
  bool may_trap =
      opcode_has(operation.op, OPCODE_DIVIDES) &&
      !(constant_as_signed(all->fn->module, formula_as_constant(all, operands[1]), &divisor) && divisor > 0);
  return may_trap ? intern_masked(all, row, mask) : intern(all, row, false);
}

Formula formula_compare(Formulas *all, Predicate predicate, Formula left, Formula right) {
  Operation operation = {
      .op = predicate_is_float(predicate) ? OP_FCMP : OP_ICMP, .predicate = predicate, .type = TYPE_I1};
  return formula_operation(all, operation, (Formula[]){left, right}, 2, nullptr);
}

Formula formula_unary(Formulas *all, Opcode op, Type type, Formula operand) {
  return formula_operation(all, (Operation){.op = op, .type = type}, &operand, 1, nullptr);
}

/* Walks */

static Formula rebuild(Rewriter *rewriter, Formula formula) {
  Formula operands[MAX_FORMULA_OPERANDS] = {};
  Formula mask = formula->mask ? formula_rewrite(rewriter, formula->mask) : nullptr;
  bool is_changed = mask != formula->mask;
  for (uint32_t i = 0; i < formula->operand_count; i++) {
    operands[i] = formula_rewrite(rewriter, formula->operands[i]);
    is_changed |= operands[i] != formula->operands[i];
  }
  if (!is_changed) return formula;
  Formulas *all = rewriter->all;
  bool was_after_exit = all->is_after_exit;
  all->is_after_exit = formula->follows_exit;
  Formula rebuilt = formula->kind == FORMULA_LOAD
                        ? formula_load(all, formula->value, operands[0], mask, formula->number)
                        : formula_operation(all, formula->operation, operands, formula->operand_count, mask);
  all->is_after_exit = was_after_exit;
  all->rows.items[rebuilt->id]->is_merged |= formula->is_merged;
  return rebuilt;
}

Formula formula_rewrite(Rewriter *rewriter, Formula formula) {
  Formulas *all = rewriter->all;
  uint32_t done = map_get(&rewriter->done, formula->id);
  if (done) return all->rows.items[done];
  Formula result = rewriter->replace(rewriter->state, rebuild(rewriter, formula));
  map_set(all->arena, &rewriter->done, formula->id, result->id);
  return result;
}

static Formula replace_state(void *state, Formula formula) {
  const Formula *values = *(const Formula **)state;
  return formula->kind == FORMULA_STATE && values[formula->number] ? values[formula->number] : formula;
}

Formula formula_substitute(Formulas *all, Formula formula, const Formula *values) {
  all->is_assuming = true;
  Formula result =
      formula_rewrite(&(Rewriter){.all = all, .replace = replace_state, .state = (void *)&values}, formula);
  all->is_assuming = false;
  return result;
}

void formula_set_add(Formulas *all, FormulaSet *set, Formula root) {
  if (!root || formula_set_has(set, root)) return;
  formula_set_add(all, set, root->mask);
  for (uint32_t i = 0; i < root->operand_count; i++) formula_set_add(all, set, root->operands[i]);
  map_set(all->arena, &set->has, root->id, true);
  array_push(all->arena, &set->members, root);
}
