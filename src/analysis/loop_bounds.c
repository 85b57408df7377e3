/* Proves inequalities between exact expressions within a loop.
 *
 * There are three sources. Each atom has an interval, from value ranges or from its recurrence. The branches
 * that lead to the loop, its guards, narrow those intervals and relate atoms to each other. And what changes
 * monotonically in a loop is least in its first or its last iteration. */
#include "analysis/conditions.h"
#include "analysis/loop_facts.h"

/* Beyond any sum that matters, yet safe to add to. An interval that reaches it is unbounded. */
constexpr Wide FAR = (Wide)1 << 100;

static Interval intersect(Interval a, Interval b) {
  return (Interval){MAX(a.least, b.least), MIN(a.most, b.most)};
}

static bool encloses(Interval outer, Interval inner) {
  return outer.least <= inner.least && inner.most <= outer.most;
}

static Interval multiply_intervals(Interval a, Interval b) {
  Interval product = {FAR, -FAR};
  for (unsigned corner = 0; corner < 4; corner++) {
    Wide value;
    if (ckd_mul(&value, corner & 1 ? a.least : a.most, corner & 2 ? b.least : b.most) || value <= -FAR ||
        value >= FAR)
      return (Interval){-FAR, FAR};
    product = (Interval){MIN(product.least, value), MAX(product.most, value)};
  }
  return product;
}

/* `a + factor * b` */
static Interval add_multiple(Interval a, Wide factor, Interval b) {
  b = multiply_intervals(b, (Interval){factor, factor});
  Interval bounded = {-FAR + 1, FAR - 1};
  if (!encloses(bounded, a) || !encloses(bounded, b)) return (Interval){-FAR, FAR};
  return (Interval){a.least + b.least, a.most + b.most};
}

static Bounds whole_bounds(uint32_t width) {
  return (Bounds){{whole_interval(width, AS_UNSIGNED), whole_interval(width, AS_SIGNED)}};
}

/* Narrows one reading, and then the other if the top bit is known. Contradictions, which only code that never
 * runs can give, are ignored. */
static void narrow_bounds(Bounds *bounds, uint32_t width, Signedness signedness, Interval interval) {
  for (unsigned round = 0; round < 2; round++) {
    interval = intersect(bounds->as[signedness], interval);
    if (interval.least > interval.most) return;
    bounds->as[signedness] = interval;
    Wide size = (Wide)1 << width;
    Wide shift = interval.most < 0 ? size : interval.least >= size / 2 ? -size : 0;
    signedness = other_signedness(signedness);
    interval = (Interval){interval.least + shift, interval.most + shift};
    if (!encloses(whole_interval(width, signedness), interval)) return;
  }
}

static void store_bounds(Evolutions *all, Map *map, uint64_t key, Bounds bounds) {
  array_push(all->expressions.arena, &all->bounds, bounds);
  map_set(all->expressions.arena, map, key, all->bounds.count);
}

/* ---- Atoms ---- */

/* An induction stays on one side of its start if it does not wrap, and within reach of it in any case. */
static void narrow_by_recurrence(Evolutions *all, const Loop *loop, Expression phi, Bounds *bounds) {
  Evolution wrapped = evolution_in(all, loop, phi);
  if (!expression_is_constant(wrapped.step)) return;
  Interval iterations = {0, loop_counts(all, loop)->most};
  for (Signedness signedness = AS_UNSIGNED; signedness <= AS_SIGNED; signedness++) {
    Interval start = expression_interval(all, loop, wrapped.start, signedness);
    Interval reach = add_multiple(start, wrapped.step->constant, iterations);
    if (iterations.most != UINT64_MAX && encloses(whole_interval(phi->width, signedness), reach))
      narrow_bounds(bounds, phi->width, signedness, reach);
    Expression step = flagged_recurrence(all, loop, phi->value, signedness).step;
    if (expression_is_constant(step))
      narrow_bounds(bounds, phi->width, signedness,
                    step->constant > 0 ? (Interval){start.least, FAR} : (Interval){-FAR, start.most});
  }
}

static Bounds value_bounds(Evolutions *all, Expression atom) {
  uint32_t position = map_get(&all->atom_bounds, atom->number);
  if (position) return all->bounds.items[position - 1];
  IntegerFacts facts = value_facts(all->fn, atom->value);
  Bounds bounds = whole_bounds(atom->width);
  narrow_bounds(&bounds, atom->width, AS_UNSIGNED, (Interval){facts.unsigned_min, facts.unsigned_max});
  narrow_bounds(&bounds, atom->width, AS_SIGNED, (Interval){facts.signed_min, facts.signed_max});
  const Loop *loop = loop_of_phi(all, atom->value);
  if (loop && loop_facts(all, loop)->is_counting) return bounds;
  store_bounds(all, &all->atom_bounds, atom->number, bounds);
  if (!loop || all->depth >= LIMIT_EVOLUTION_DEPTH) return bounds;
  all->depth++;
  narrow_by_recurrence(all, loop, atom, &bounds);
  all->depth--;
  store_bounds(all, &all->atom_bounds, atom->number, bounds);
  all->lessons++;
  return bounds;
}

static Bounds bounds_from_operands(Evolutions *all, const Loop *loop, Expression atom) {
  Bounds bounds = whole_bounds(atom->width);
  all->atom_depth++;
  Signedness signedness = atom->signedness;
  Interval left = expression_interval(all, loop, atom->left, signedness), right = left;
  if (atom->right) right = expression_interval(all, loop, atom->right, signedness);
  all->atom_depth--;
  if (atom->kind == EXPRESSION_QUOTIENT) left = (Interval){left.least / right.least, left.most / right.least};
  if (atom->kind == EXPRESSION_MIN)
    left = (Interval){MIN(left.least, right.least), MIN(left.most, right.most)};
  if (atom->kind == EXPRESSION_MAX)
    left = (Interval){MAX(left.least, right.least), MAX(left.most, right.most)};
  if (encloses(bounds.as[signedness], left)) narrow_bounds(&bounds, atom->width, signedness, left);
  return bounds;
}

/* Each level of an atom asks about the next several times, so answers are kept until more is learnt. */
static Bounds operation_bounds(Evolutions *all, const Loop *loop, Expression atom) {
  if (atom->kind == EXPRESSION_FREEZE || atom->kind == EXPRESSION_PRODUCT ||
      all->atom_depth >= LIMIT_ATOM_DEPTH)
    return whole_bounds(atom->width);
  if (!loop) return bounds_from_operands(all, loop, atom);
  Map *known = &loop_facts(all, loop)->operation_bounds;
  uint64_t key = map_key_pair(all->lessons * LIMIT_ATOM_DEPTH + all->atom_depth, atom->number);
  uint32_t position = map_get(known, key);
  if (position) return all->bounds.items[position - 1];
  Bounds bounds = bounds_from_operands(all, loop, atom);
  store_bounds(all, known, key, bounds);
  return bounds;
}

/* Of what an EXPRESSION_EXTEND holds. */
static Bounds narrow_expression_bounds(Evolutions *all, const Loop *loop, Expression narrow) {
  Bounds bounds = narrow->kind == EXPRESSION_SUM     ? whole_bounds(narrow->width)
                  : narrow->kind == EXPRESSION_VALUE ? value_bounds(all, narrow)
                                                     : operation_bounds(all, loop, narrow);
  uint32_t position = loop ? map_get(&loop_facts(all, loop)->guarded_bounds, narrow->number) : 0;
  for (Signedness signedness = AS_UNSIGNED; position && signedness <= AS_SIGNED; signedness++)
    narrow_bounds(&bounds, narrow->width, signedness, all->bounds.items[position - 1].as[signedness]);
  return bounds;
}

/* From the intervals of the atoms alone. */
static Interval sum_interval(Evolutions *all, const Loop *loop, Expression exact) {
  if (!exact) return (Interval){-FAR, FAR};
  if (exact->kind == EXPRESSION_EXTEND)
    return narrow_expression_bounds(all, loop, exact->left).as[exact->signedness];
  if (exact->kind == EXPRESSION_PRODUCT)
    return multiply_intervals(sum_interval(all, loop, exact->left), sum_interval(all, loop, exact->right));
  if (exact->kind != EXPRESSION_SUM) return (Interval){-FAR, FAR};
  Interval interval = {exact->constant, exact->constant};
  for (uint32_t i = 0; i < exact->term_count; i++)
    interval =
        add_multiple(interval, exact->terms[i].coefficient, sum_interval(all, loop, exact->terms[i].atom));
  return interval;
}

/* ---- Sums ---- */

static bool share_an_atom(Expression a, Expression b) {
  for (uint32_t i = 0; i < a->term_count; i++)
    for (uint32_t j = 0; j < b->term_count; j++)
      if (a->terms[i].atom == b->terms[j].atom) return true;
  return false;
}

/* For a guard g >= 0, q lies between q - g and q + g. The operands of an atom do without, since a guard may
 * hold that very atom. */
static Interval guarded_interval(Evolutions *all, const Loop *loop, Expression normal) {
  Interval interval = sum_interval(all, loop, normal);
  if (!loop || !normal || all->atom_depth) return interval;
  const LoopFacts *facts = loop_facts(all, loop);
  for (uint32_t i = 0; i < facts->guards.count; i++) {
    Expression guard = facts->guards.items[i];
    if (!share_an_atom(normal, guard)) continue;
    Wide least = sum_interval(all, loop, expression_subtract(&all->expressions, normal, guard)).least;
    Wide most = sum_interval(all, loop, expression_add(&all->expressions, normal, guard)).most;
    interval = intersect(interval, (Interval){least, most});
  }
  return interval;
}

static void gather_guards(Evolutions *all, const Loop *loop);

Expression lift_expression(Evolutions *all, const Loop *loop, Expression narrow, Signedness signedness) {
  if (!narrow || expression_is_constant(narrow)) return make_exact(all, narrow, signedness);
  gather_guards(all, loop);
  if (narrow->kind == EXPRESSION_EXTEND &&
      (narrow->signedness == signedness || narrow->signedness == AS_UNSIGNED))
    return lift_expression(all, loop, narrow->left, narrow->signedness);
  /* Any reading of the atoms gives the right number modulo the width. */
  bool is_compound = narrow->kind == EXPRESSION_SUM || narrow->kind == EXPRESSION_EXTEND;
  for (unsigned attempt = 0; is_compound && attempt < 2; attempt++) {
    Expression sum = expression_constant(&all->expressions, EXACT_WIDTH, narrow->constant);
    for (uint32_t i = 0; i < narrow->term_count; i++) {
      Expression atom = narrow->terms[i].atom;
      atom = atom->kind == EXPRESSION_EXTEND
                 ? lift_expression(all, loop, atom->left, atom->signedness)
                 : lift_expression(all, loop, atom, attempt ? other_signedness(signedness) : signedness);
      sum = expression_add_multiple(&all->expressions, sum, narrow->terms[i].coefficient, atom);
    }
    Interval range = whole_interval(narrow->width, signedness), interval = guarded_interval(all, loop, sum);
    Wide size = (Wide)1 << narrow->width, shift = interval.most < range.least ? size : 0;
    if (encloses(range, (Interval){interval.least + shift, interval.most + shift}))
      return expression_offset(&all->expressions, sum, shift);
  }
  bool is_positive = narrow_expression_bounds(all, loop, narrow).as[AS_SIGNED].least >= 0;
  return make_exact(all, narrow, is_positive ? AS_UNSIGNED : signedness);
}

/* Lifts each extension again, so that one number has one spelling as far as the loop's guards can tell. */
static Expression normalize(Evolutions *all, const Loop *loop, Expression exact) {
  if (!exact) return nullptr;
  Expression normal = expression_constant(&all->expressions, EXACT_WIDTH, exact->constant);
  for (uint32_t i = 0; i < exact->term_count; i++) {
    Expression atom = exact->terms[i].atom;
    if (atom->kind == EXPRESSION_EXTEND) atom = lift_expression(all, loop, atom->left, atom->signedness);
    normal = expression_add_multiple(&all->expressions, normal, exact->terms[i].coefficient, atom);
  }
  return normal;
}

/* ---- Guards ---- */

uint32_t condition_parts(Function *fn, Value condition, bool truth,
                         ConditionPart parts[LIMIT_CONDITION_PARTS]) {
  uint32_t count = 1;
  parts[0] = (ConditionPart){condition, truth};
  for (uint32_t i = 0, steps = 0;
       i < count && count < LIMIT_CONDITION_PARTS && steps < 2 * LIMIT_CONDITION_PARTS; steps++) {
    ConditionPart part = parts[i];
    Value negated = as_not(fn, part.condition), halves[2];
    if (negated) {
      parts[i] = (ConditionPart){negated, !part.truth};
    } else if (as_junction(fn, part.condition, part.truth, halves)) {
      memmove(&parts[i + 1], &parts[i], (count++ - i) * sizeof *parts);
      parts[i].condition = halves[0], parts[i + 1].condition = halves[1];
    } else {
      i++;
    }
  }
  return count;
}

Expression comparison_margin(Evolutions *all, Predicate predicate, Value left, Value right) {
  Signedness signedness = predicate_is_signed(predicate) ? AS_SIGNED : AS_UNSIGNED;
  unsigned outcomes = predicate_outcomes(predicate);
  if (outcomes & OUTCOME_GREATER) SWAP(left, right);
  Expression smaller = exact_value(all, left, signedness), larger = exact_value(all, right, signedness);
  return expression_offset(&all->expressions, expression_subtract(&all->expressions, larger, smaller),
                           outcomes & OUTCOME_EQUAL ? 0 : -1);
}

/* Each atom of a margin is bounded by what the other terms can be. */
static void narrow_by_guard(Evolutions *all, const Loop *loop, Expression margin) {
  Map *guarded = &loop_facts(all, loop)->guarded_bounds;
  for (uint32_t i = 0; margin && i < margin->term_count; i++) {
    Term term = margin->terms[i];
    if (term.atom->kind != EXPRESSION_EXTEND || (term.coefficient != 1 && term.coefficient != -1)) continue;
    Expression rest = expression_add_multiple(&all->expressions, margin, -term.coefficient, term.atom);
    Wide most = sum_interval(all, loop, rest).most;
    Bounds bounds = narrow_expression_bounds(all, loop, term.atom->left);
    narrow_bounds(&bounds, term.atom->left->width, term.atom->signedness,
                  term.coefficient > 0 ? (Interval){-most, FAR} : (Interval){-FAR, most});
    store_bounds(all, guarded, term.atom->left->number, bounds);
    all->lessons++;
  }
}

typedef Array(Expression) ExpressionArray;

static void add_margins(Evolutions *all, ExpressionArray *margins, ConditionPart part) {
  Function *fn = all->fn;
  if (opcode_of(fn, part.condition) != OP_ICMP) return;
  Predicate predicate = predicate_of(fn, part.condition);
  Value left = operand(fn, part.condition, 0), right = operand(fn, part.condition, 1);
  if (!part.truth) predicate = predicate_inverse(predicate);
  if (predicate == ICMP_NE && value_is_zero(fn, right)) predicate = ICMP_UGT;
  if (predicate_is_equality(predicate)) return;
  array_push(all->expressions.arena, margins, comparison_margin(all, predicate, left, right));
  if (!(flags_of(fn, part.condition) & FLAG_SAMESIGN)) return;
  Predicate twin = predicate_with_outcomes(predicate_is_signed(predicate) ? ICMP_ULT : ICMP_SLT,
                                           predicate_outcomes(predicate));
  array_push(all->expressions.arena, margins, comparison_margin(all, twin, left, right));
}

/* Nearest first. The walk follows sole predecessors where it can, and so gets past blocks that are newer than
 * the dominator tree. */
static ExpressionArray margins_above(Evolutions *all, Block block) {
  Function *fn = all->fn;
  ExpressionArray margins = {};
  for (uint32_t steps = 0; block && steps < LIMIT_GUARD_BLOCKS && margins.count < LIMIT_GUARDS; steps++) {
    if (block_is_erased(fn, block)) break;
    const Loop *loop = innermost_loop(all->forest, block);
    Block above = loop && loop->header == block ? loop_entering_block(fn, loop) : sole_predecessor(fn, block);
    Value branch = above ? block_terminator(fn, above) : NO_VALUE;
    if (opcode_of(fn, branch) == OP_BRANCH) {
      ConditionPart parts[LIMIT_CONDITION_PARTS];
      uint32_t count =
          condition_parts(fn, operand(fn, branch, 0), label_operand(fn, branch, 1) == block, parts);
      for (uint32_t i = 0; i < count; i++) add_margins(all, &margins, parts[i]);
    }
    block = above ? above : immediate_dominator(all->tree, block);
  }
  return margins;
}

static void gather_guards(Evolutions *all, const Loop *loop) {
  LoopFacts *facts = loop ? loop_facts(all, loop) : nullptr;
  if (!facts || facts->has_guards) return;
  facts->has_guards = true;
  ExpressionArray margins = margins_above(all, loop->header);
  for (uint32_t i = margins.count; i-- > 0;) narrow_by_guard(all, loop, margins.items[i]);
  for (uint32_t i = margins.count; i-- > 0;) {
    Expression normal = normalize(all, loop, margins.items[i]);
    if (normal != margins.items[i]) narrow_by_guard(all, loop, normal);
    if (normal && normal->term_count > 1) array_push(all->expressions.arena, &facts->guards, normal);
  }
}

/* ---- Questions ---- */

Interval exact_interval(Evolutions *all, const Loop *loop, Expression exact) {
  gather_guards(all, loop);
  return guarded_interval(all, loop, normalize(all, loop, exact));
}

Interval expression_interval(Evolutions *all, const Loop *loop, Expression expression,
                             Signedness signedness) {
  Interval interval = guarded_interval(all, loop, lift_expression(all, loop, expression, signedness));
  return intersect(interval, whole_interval(expression->width, signedness));
}

/* Looks at the first or the last iteration of the innermost loop in which the expression varies. */
static bool is_nonnegative_at_ends(Evolutions *all, const Loop *loop, Expression exact) {
  uint32_t levels = 0;
  while (loop && expression_is_invariant(all, loop, exact))
    loop = ++levels < LIMIT_NEST_HEIGHT ? loop->parent : nullptr;
  Evolution evolution = loop ? evolution_in(all, loop, exact) : (Evolution){};
  if (!expression_is_constant(evolution.step)) return false;
  if (evolution.step->constant >= 0) return is_nonnegative(all, loop, evolution.start);
  /* One count is tried, so that the work in a nest does not multiply: the last, which is the latch's. */
  const LoopCounts *counts = loop_counts(all, loop);
  for (uint32_t i = counts->exit_count; i-- > 0;) {
    if (!counts->exits[i].count || counts->exits[i].is_lower_bound) continue;
    Expression count = lift_expression(all, loop, counts->exits[i].count, AS_UNSIGNED);
    return is_nonnegative(
        all, loop,
        expression_add_multiple(&all->expressions, evolution.start, evolution.step->constant, count));
  }
  return false;
}

bool is_nonnegative(Evolutions *all, const Loop *loop, Expression exact) {
  if (!exact || expression_is_constant(exact)) return exact && exact->constant >= 0;
  Interval interval = exact_interval(all, loop, exact);
  if (interval.least >= 0) return true;
  if (interval.most < 0) return false;
  bool holds = ++all->depth < LIMIT_EVOLUTION_DEPTH && is_nonnegative_at_ends(all, loop, exact);
  all->depth--;
  return holds;
}

bool holds_throughout(Evolutions *all, const Loop *loop, Predicate predicate, Value left, Value right) {
  if (!predicate_is_equality(predicate))
    return is_nonnegative(all, loop, comparison_margin(all, predicate, left, right));
  if (type_is_pointer(all->fn->module, type_of(all->fn, left))) return false;
  int64_t difference;
  if (values_differ_by(all, loop, left, right, &difference)) return !difference == (predicate == ICMP_EQ);
  return predicate == ICMP_NE && (holds_throughout(all, loop, ICMP_ULT, left, right) ||
                                  holds_throughout(all, loop, ICMP_UGT, left, right));
}

bool can_add_without_wrapping(Evolutions *all, const Loop *loop, Value value, int64_t number,
                              Signedness signedness) {
  Expression sum = expression_offset(&all->expressions, exact_value(all, value, signedness), number);
  if (!sum) return false;
  Interval range = whole_interval(expression_width_for(all->fn->module, type_of(all->fn, value)), signedness);
  return number < 0 ? is_at_least(all, loop, sum, range.least) : is_at_most(all, loop, sum, range.most);
}
