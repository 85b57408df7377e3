/* Gives each state the best strategy that fits it, and works out when vector code must stop.
 *
 * A state that nothing else looks at during the loop can be computed in any order. One that is looked at
 * needs its value in every lane, by a scan or a shift, or else has to stay quiet. */
#include "vector/strategy.h"

#include "pass/limits.h"

const Group *group_of(const Strategies *strategies, uint32_t state) {
  const Group *group = strategies->groups.items;
  while (!(group->members & state_bit(state))) group++;
  return group;
}

void strategies_add(const Model *model, Strategies *strategies, Group group) {
  strategies->assigned |= group.members;
  if (group.strategy == STRATEGY_QUIET) strategies->quiet |= group.members;
  array_push(model->arena, &strategies->groups, group);
}

static StateSet states_of(Formula formula) { return formula ? formula->states : 0; }

StateSet states_stored(const Model *model) {
  StateSet set = 0;
  for (uint32_t i = 0; i < model->stores.count; i++) {
    const Store *store = &model->stores.items[i];
    set |= store->address->states | store->value->states | states_of(store->mask);
  }
  return set;
}

/* The states that other states or the exits look at. */
static StateSet states_consulted(const Model *model, const Strategies *strategies) {
  StateSet set = strategies->stops->states;
  for (uint32_t i = 0; i < model->states.count; i++)
    set |= model->states.items[i].next->states & ~state_bit(i);
  return set;
}

/* Whether the state depends on itself by way of another. */
static bool is_entangled(const Model *model, uint32_t index) {
  StateSet reached = model->states.items[index].next->states & ~state_bit(index);
  for (StateSet seen = 0; reached & ~seen & ~state_bit(index);) {
    uint32_t other = first_member(reached & ~seen & ~state_bit(index));
    seen |= state_bit(other);
    reached |= model->states.items[other].next->states;
  }
  return reached & state_bit(index);
}

/* Appending */

/* Whether the formula only chooses between the state and one other formula. Gives when it takes that. */
static Formula condition_of_change(Formulas *all, Formula formula, Formula self, Formula *other,
                                   uint32_t *fuel) {
  if (formula == self) return all->never;
  if (!formula_is(formula, OP_SELECT) || !*fuel) {
    if (!*other) *other = formula;
    return *other == formula ? all->always : nullptr;
  }
  --*fuel;
  Formula if_true = condition_of_change(all, formula->operands[1], self, other, fuel),
          if_false = condition_of_change(all, formula->operands[2], self, other, fuel);
  return if_true && if_false ? formula_select(all, formula->operands[0], if_true, if_false) : nullptr;
}

/* `guard ? self + 1 : self`, or `self + guard`, or the same on a pointer. Gives the operation that adds. */
static Formula match_append(const Model *model, const State *state, Group *group) {
  Formulas *all = model->formulas;
  Module *module = model->fn->module;
  uint32_t fuel = LIMIT_VECTOR_MATCH;
  Formula bump = nullptr, guard = condition_of_change(all, state->next, state->self, &bump, &fuel);
  if (!guard || !bump) return nullptr;
  group->guard = guard == all->always ? nullptr : guard;
  if ((!formula_is(bump, OP_ADD) && !formula_is(bump, OP_GEP)) || bump->operands[0] != state->self)
    return nullptr;
  Formula amount = bump->operands[1];
  int64_t count = 1;
  if (!group->guard && formula_is(amount, OP_ZEXT) && formula_type(amount->operands[0]) == TYPE_I1)
    group->guard = amount->operands[0];
  else if (!group->guard || !constant_as_signed(module, formula_as_constant(all, amount), &count))
    return nullptr;
  if (count < 1 || count > (formula_is(bump, OP_GEP) ? 8 : 1) || group->guard->states) return nullptr;
  if (formula_is(bump, OP_GEP))
    group->bytes_per_step = count * (int64_t)type_size(module, bump->operation.source_type);
  return bump;
}

/* Whether the address moves on by exactly one element with each append. */
static bool appends(const Model *model, const State *state, const Group *group, Flags no_wrap,
                    const Store *store) {
  Module *module = model->fn->module;
  uint64_t size = type_size(module, formula_type(store->value));
  Formula address = store->address;
  /* After `out[count] = x[i]; count += keep;` the last iteration decides what follows the list. */
  bool is_overwritten =
      !store->mask && model->final_exit && !model_leaves_early(model) && model->stores.count == 1;
  if ((store->mask != group->guard && !is_overwritten) || store->value->states & group->members) return false;
  if (address == state->self) return (uint64_t)group->bytes_per_step == size;
  if (!formula_is(address, OP_GEP) || address->operands[0]->kind != FORMULA_INVARIANT ||
      type_size(module, address->operation.source_type) != size)
    return false;
  Formula index = address->operands[1];
  bool is_signed =
      formula_is(index, OP_SEXT) || (formula_is(index, OP_ZEXT) && index->operation.flags & FLAG_NNEG);
  if ((is_signed && no_wrap & FLAG_NSW) || (formula_is(index, OP_ZEXT) && no_wrap & FLAG_NUW))
    return index->operands[0] == state->self;
  return index == state->self && formula_type(index) == model->index_type;
}

static bool match_compress(const Model *model, const State *state, Group *group) {
  *group = (Group){.strategy = STRATEGY_COMPRESS, .members = state->self->states};
  Formula bump = match_append(model, state, group);
  for (uint32_t i = 0; bump && i < model->stores.count; i++) {
    const Store *store = &model->stores.items[i];
    bool is_involved =
        (store->address->states | store->value->states | states_of(store->mask)) & group->members;
    if (is_involved && !appends(model, state, group, bump->operation.flags, store)) return false;
  }
  return bump;
}

/* Quiet states */

/* A condition that is safe to evaluate in any lane, and is `bias` wherever the given one is. */
static Formula approximate(Formulas *all, Formula condition, bool bias, uint32_t *fuel) {
  if (!condition->is_steered) return condition;
  if (!formula_is(condition, OP_SELECT) || !*fuel) return bias ? all->always : all->never;
  --*fuel;
  Formula test = condition->operands[0];
  Formula if_true = approximate(all, condition->operands[1], bias, fuel),
          if_false = approximate(all, condition->operands[2], bias, fuel);
  if (!test->is_steered) return formula_select(all, test, if_true, if_false);
  Formula may_hold = approximate(all, test, true, fuel), must_hold = approximate(all, test, false, fuel);
  Formula either = bias ? formula_or(all, if_true, if_false) : formula_and(all, if_true, if_false);
  return formula_select(all, may_hold, formula_select(all, must_hold, if_true, either), if_false);
}

/* Whether an operation that `seldom_changed` accepts gives anything but that operand. */
static Formula bits_differ(Formulas *all, Formula a, Formula b) {
  Module *module = all->fn->module;
  if (formula_is(a, OP_ADD)) return a->operands[a->operands[0] == b]->operands[0];
  if (type_is_float(formula_type(a))) {
    Type bits = type_integer(module, type_width(module, formula_type(a)));
    a = formula_unary(all, OP_BITCAST, bits, a);
    b = formula_unary(all, OP_BITCAST, bits, b);
  }
  return formula_compare(all, ICMP_NE, a, b);
}

/* If the operation can be expected to leave its operand as it is most of the time, that operand. */
static Formula seldom_changed(Formula formula, Formula self) {
  if (formula->kind != FORMULA_OPERATION || formula->operand_count != 2) return nullptr;
  bool is_second = formula->operands[1]->states & self->states && !formula_is(formula->operands[1], OP_ZEXT);
  Formula other = formula->operands[!is_second];
  bool is_rare =
      formula_is(formula, OP_ADD)
          ? formula_is(other, OP_ZEXT) && other->states && formula_type(other->operands[0]) == TYPE_I1
          : extremum_order(formula) || formula_is(formula, OP_OR) || formula_is(formula, OP_AND);
  return is_rare ? formula->operands[is_second] : nullptr;
}

/* A condition that holds at least whenever the formula is not the state itself. */
static Formula change_condition(Formulas *all, Formula formula, Formula self, uint32_t *fuel) {
  if (formula == self) return all->never;
  if (!*fuel) return all->always;
  --*fuel;
  Formula earlier = seldom_changed(formula, self);
  if (earlier)
    return formula_or(all, change_condition(all, earlier, self, fuel), bits_differ(all, formula, earlier));
  if (!formula_is(formula, OP_SELECT)) return all->always;
  Formula if_true = change_condition(all, formula->operands[1], self, fuel);
  return formula_select(all, formula->operands[0], if_true,
                        change_condition(all, formula->operands[2], self, fuel));
}

/* Only a change that the state itself makes harder, like beating a record, can be expected to be rare. */
static bool make_quiet(Model *model, Strategies *strategies, const State *state) {
  Formulas *all = model->formulas;
  uint32_t fuel = LIMIT_VECTOR_MATCH;
  Formula changes = approximate(all, change_condition(all, state->next, state->self, &fuel), true, &fuel);
  if (changes != all->never && (!changes->states || !changes->varies)) {
    bool is_sum = formula_is(state->next, OP_FADD) || formula_is(state->next, OP_FMUL) ||
                  state->next->operation.intrinsic == INTRINSIC_FMULADD;
    return refuse(model, is_sum ? "it adds or multiplies floats in order; -fassociative-math or `#pragma "
                                  "clang fp reassociate(on)` allows another order"
                                : "each iteration needs a value that the one before it computes");
  }
  strategies->stops = formula_or(all, strategies->stops, changes);
  strategies_add(model, strategies, (Group){.strategy = STRATEGY_QUIET, .members = state->self->states});
  return true;
}

/* The choice */

static bool match_unobserved(Model *model, Permissions permissions, Strategies *strategies, uint32_t index,
                             Group *group) {
  const State *state = &model->states.items[index];
  if (match_reduction(model, permissions.target, state, group)) return true;
  *group =
      (Group){.strategy = STRATEGY_LAST, .members = state_bit(index), .tie = TIE_LAST, .needs_search = true};
  return permissions.may_search && state->next->states &&
         match_conditional_update(model->formulas, state->next, state->self, &group->guard,
                                  &strategies->payloads[index]);
}

static bool match_observed(Model *model, Permissions permissions, uint32_t index, bool is_consulted,
                           Group *group) {
  const State *state = &model->states.items[index];
  if (!is_consulted && match_compress(model, state, group)) return true;
  *group = (Group){.strategy = STRATEGY_FILL, .members = state_bit(index)};
  if (match_conditional_update(model->formulas, state->next, state->self, &group->guard, &group->input))
    return true;
  if (!match_reduction(model, permissions.target, state, group) || type_is_float(formula_type(state->self)))
    return false;
  group->strategy = STRATEGY_SCAN;
  /* An extreme that only steers other states is cheaper to hold still. */
  return !group->combiner.is_idempotent || states_stored(model) & group->members;
}

/* States that take their payloads under the same guard share a search. */
static void add_or_join(const Model *model, Strategies *strategies, Group group) {
  for (uint32_t i = 0; group.strategy == STRATEGY_LAST && i < strategies->groups.count; i++) {
    Group *other = &strategies->groups.items[i];
    if (other->strategy != STRATEGY_LAST || other->guard != group.guard) continue;
    other->members |= group.members;
    strategies->assigned |= group.members;
    return;
  }
  strategies_add(model, strategies, group);
}

bool choose_strategies(Model *model, Permissions permissions, Strategies *strategies) {
  *strategies = (Strategies){.stops = model->leaves};
  untangle_bounds(model);
  StateSet consulted = states_consulted(model, strategies), observed = consulted | states_stored(model);
  Group group;
  for (uint32_t i = 0; i < model->states.count; i++) {
    /* What depends on another state waits, since it may be that state's payload. */
    bool stands_alone = !(observed & state_bit(i)) && model->states.items[i].next->states == state_bit(i);
    if (stands_alone && match_unobserved(model, permissions, strategies, i, &group))
      add_or_join(model, strategies, group);
  }
  match_selections(model, permissions, strategies);

  for (uint32_t i = 0; i < model->states.count; i++) {
    const State *state = &model->states.items[i];
    if (strategies->assigned & state_bit(i)) continue;
    group = (Group){.strategy = STRATEGY_RECURRENCE, .members = state_bit(i), .input = state->next};
    bool is_matched = !is_entangled(model, i);
    if (is_matched && state->next->states & state_bit(i))
      is_matched = observed & state_bit(i)
                       ? match_observed(model, permissions, i, consulted & state_bit(i), &group)
                       : match_reduction(model, permissions.target, state, &group);
    if (is_matched) strategies_add(model, strategies, group);
    else if (!make_quiet(model, strategies, state)) return false;
  }
  uint32_t fuel = LIMIT_VECTOR_MATCH;
  strategies->stops = approximate(model->formulas, strategies->stops, true, &fuel);
  return strategies->stops != model->formulas->always ||
         refuse(model, "whether it ends depends on memory that its own state points to");
}
