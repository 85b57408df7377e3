/* Solves each exit's condition for the first iteration in which it holds. */
#include "analysis/loop_facts.h"
#include "analysis/pointer.h"
#include "analysis/value_facts.h"
#include "ir/call.h"
#include "ir/effects.h"

/* The loop goes on while `left P right`. */
typedef struct Test {
  Evolutions *all;
  const Loop *loop;
  Predicate predicate;
  Value left, right;
  uint32_t width;
  bool is_only_exit;
} Test;

bool loop_must_progress(const Function *fn, const Loop *loop) {
  return function_has(fn, ATTRIBUTE_MUSTPROGRESS) || function_has(fn, ATTRIBUTE_WILLRETURN) ||
         loop_hint(fn->module, loop_id(fn, loop), "llvm.loop.mustprogress");
}

/* Whether nothing but this test can end the loop, and nothing in it counts as progress. */
static bool is_only_way_out(const Test *test) {
  const Function *fn = test->all->fn;
  if (!test->is_only_exit || test->loop->descendant_count) return false;
  FOR_EACH_LOOP_BLOCK (block, test->loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Effects effects = effects_of(fn, value);
      if (effects & (EFFECTS_LEAVING | EFFECT_ORDERED) || operation_of(fn, value)->ordering) return false;
      if (is_call(fn, value) && effects & EFFECT_WRITES && intrinsic_of(fn, value) <= INTRINSIC_UNKNOWN)
        return false;
    }
  return true;
}

static bool must_be_met(const Test *test) {
  return loop_must_progress(test->all->fn, test->loop) && is_only_way_out(test);
}

/* ---- while (a != b) ---- */

static uint32_t trailing_zeros_of(Wide number, uint32_t width) {
  return (uint64_t)number ? MIN(trailing_zeros((uint64_t)number), width) : width;
}

static uint32_t known_trailing_zeros(Function *fn, Expression expression) {
  uint32_t zeros = trailing_zeros_of(expression->constant, expression->width);
  for (uint32_t i = 0; i < expression->term_count; i++) {
    Expression atom = expression->terms[i].atom;
    uint32_t in_atom = 0;
    if (atom->kind == EXPRESSION_EXTEND || atom->kind == EXPRESSION_TRUNCATE)
      in_atom = known_trailing_zeros(fn, atom->left);
    else if (atom->value) in_atom = facts_trailing_zeros(value_facts(fn, atom->value));
    zeros = MIN(zeros, in_atom + trailing_zeros_of(expression->terms[i].coefficient, expression->width));
  }
  return zeros;
}

/* Modulo 2^64, by Newton's method: each round doubles the correct bits, of which there are three at first. */
static uint64_t inverse_of_odd(uint64_t odd) {
  uint64_t inverse = odd;
  for (unsigned round = 0; round < 5; round++) inverse *= 2 - odd * inverse;
  return inverse;
}

/* Whether missing the other side would be undefined in the end, because one side may not wrap. */
static bool cannot_pass(const Test *test) {
  for (Signedness signedness = AS_UNSIGNED; signedness <= AS_SIGNED; signedness++)
    if (exact_evolution_of(test->all, test->loop, test->left, signedness).start &&
        exact_evolution_of(test->all, test->loop, test->right, signedness).start)
      return is_only_way_out(test);
  return false;
}

/* Solves `stride * count = distance` modulo the width. */
static void count_until_equal(const Test *test, LoopExit *exit) {
  Evolutions *all = test->all;
  Expressions *expressions = &all->expressions;
  Expression left = expression_of(all, test->left), right = expression_of(all, test->right);
  Evolution gap = evolution_in(all, test->loop, expression_subtract(expressions, left, right));
  if (!expression_is_constant(gap.step) || !gap.step->constant) return;
  bool rises = gap.step->constant > 0;
  uint64_t stride = (uint64_t)(rises ? gap.step->constant : -gap.step->constant);
  Expression distance = expression_scale(expressions, gap.start, rises ? -1 : 1);
  if (!distance) return;

  uint32_t shift = trailing_zeros_of(stride, test->width);
  bool is_solvable = !shift || known_trailing_zeros(all->fn, distance) >= shift;
  if (!is_solvable && expression_is_constant(distance)) return;
  if (is_solvable || must_be_met(test) || cannot_pass(test)) {
    Expression product = expression_scale(expressions, distance, inverse_of_odd(stride >> shift));
    exit->count = expression_divide(expressions, product, UINT64_C(1) << shift);
  } else {
    exit->count = expression_divide(expressions, distance, stride);
    exit->is_lower_bound = true;
  }
}

/* ---- while (a < b), and the other orderings ---- */

/* The loop goes on while `low + stride * iteration < high`, all in true integers. */
typedef struct Race {
  Expression low, high;
  Wide stride;
  Signedness signedness;
  bool is_inclusive; /* The test was `<=`, and `high` is one more than its operand. */
} Race;

/* Takes a side that moves toward a fixed one as not wrapping, if the test would have to fail first. With a
 * power of two as its stride, a side that wraps has been through all its values, and the loop is endless. */
static Evolution evolution_until_met(const Test *test, const Race *race, Value moving, Evolution fixed,
                                     bool rises) {
  Evolutions *all = test->all;
  Evolution wrapped = evolution_of(all, test->loop, moving);
  if (!expression_is(fixed.step, 0) || !expression_is_constant(wrapped.step)) return (Evolution){};
  Wide stride = rises ? wrapped.step->constant : -wrapped.step->constant;
  if (stride <= 0) return (Evolution){};
  Wide overshoot = stride - !race->is_inclusive;
  Interval range = whole_interval(test->width, race->signedness);
  bool stops = !overshoot || (rises ? is_at_most(all, test->loop, fixed.start, range.most - overshoot)
                                    : is_at_least(all, test->loop, fixed.start, range.least + overshoot));
  if (!stops && !(is_power_of_two((uint64_t)stride) && must_be_met(test))) return (Evolution){};
  return (Evolution){lift_expression(all, test->loop, wrapped.start, race->signedness),
                     make_exact(all, wrapped.step, AS_SIGNED)};
}

static bool find_race(const Test *test, Race *race) {
  Evolutions *all = test->all;
  unsigned outcomes = predicate_outcomes(test->predicate);
  Value left = test->left, right = test->right;
  if (outcomes & OUTCOME_GREATER) SWAP(left, right);
  race->signedness = predicate_is_signed(test->predicate) ? AS_SIGNED : AS_UNSIGNED;
  race->is_inclusive = outcomes & OUTCOME_EQUAL;

  Evolution low = exact_evolution_of(all, test->loop, left, race->signedness);
  Evolution high = exact_evolution_of(all, test->loop, right, race->signedness);
  if (!low.start) low = evolution_until_met(test, race, left, high, true);
  else if (!high.start) high = evolution_until_met(test, race, right, low, false);
  Expression stride = expression_subtract(&all->expressions, low.step, high.step);
  if (!expression_is_constant(stride) || stride->constant <= 0 || stride->constant > low_bits(test->width))
    return false;
  race->stride = stride->constant;
  race->low = low.start;
  race->high = expression_offset(&all->expressions, high.start, race->is_inclusive);
  return race->low && race->high;
}

static Expression narrowed(const Test *test, Expression exact) {
  return expression_resize(&test->all->expressions, exact, test->width, AS_UNSIGNED);
}

/* Of an exact dividend that is an unsigned number of the test's width. */
static Expression quotient(const Test *test, Expression dividend, Wide divisor) {
  Expressions *expressions = &test->all->expressions;
  Wide whole = dividend->constant / divisor - (dividend->constant % divisor < 0);
  Expression result = expression_constant(expressions, EXACT_WIDTH, whole);
  for (uint32_t i = 0; i < dividend->term_count; i++) {
    Term term = dividend->terms[i];
    if (term.coefficient % divisor)
      return expression_divide(expressions, narrowed(test, dividend), (uint64_t)divisor);
    result = expression_add_multiple(expressions, result, term.coefficient / divisor, term.atom);
  }
  return narrowed(test, result);
}

/* max(high, low) - low, in the test's width. */
static Expression clamped_distance(const Test *test, Race race) {
  Evolutions *all = test->all;
  Interval range = whole_interval(test->width, race.signedness);
  if (race.is_inclusive && !is_at_most(all, test->loop, race.high, range.most)) {
    if (!is_at_least(all, test->loop, race.low, range.least + 1)) return nullptr;
    race.low = expression_offset(&all->expressions, race.low, -1);
    race.high = expression_offset(&all->expressions, race.high, -1);
  }
  Expression low = narrowed(test, race.low), high = narrowed(test, race.high);
  return expression_subtract(
      &all->expressions, expression_extreme(&all->expressions, EXPRESSION_MAX, race.signedness, high, low),
      low);
}

/* The distance divided by the stride and rounded up, or 0 if it is negative. */
static Expression count_until_passed(const Test *test) {
  Evolutions *all = test->all;
  Expressions *expressions = &all->expressions;
  Race race;
  if (!find_race(test, &race)) return nullptr;
  Expression distance = expression_subtract(expressions, race.high, race.low);
  Expression padded = expression_offset(expressions, distance, race.stride - 1);
  if (!padded) return nullptr;
  if (exact_interval(all, test->loop, distance).most <= 0)
    return expression_constant(expressions, test->width, 0);
  bool fits =
      (race.stride == 1 && !race.is_inclusive) || is_at_most(all, test->loop, padded, low_bits(test->width));
  if (fits && is_nonnegative(all, test->loop, padded)) return quotient(test, padded, race.stride);

  uint64_t stride = (uint64_t)race.stride;
  Expression gap = clamped_distance(test, race);
  if (fits || stride == 1)
    return expression_divide(expressions, expression_offset(expressions, gap, stride - 1), stride);
  Expression any = expression_extreme(expressions, EXPRESSION_MIN, AS_UNSIGNED, gap,
                                      expression_constant(expressions, test->width, 1));
  return expression_add(expressions, any,
                        expression_divide(expressions, expression_subtract(expressions, gap, any), stride));
}

/* ---- Loops ---- */

static void count_exit(Evolutions *all, const Loop *loop, LoopExit *exit, bool is_only_exit) {
  Function *fn = all->fn;
  if (opcode_of(fn, exit->condition) != OP_ICMP) return;
  Test test = {all,
               loop,
               predicate_of(fn, exit->condition),
               operand(fn, exit->condition, 0),
               operand(fn, exit->condition, 1),
               0,
               is_only_exit};
  test.width = expression_width_for(fn->module, type_of(fn, test.left));
  if (exit->leaves_if) test.predicate = predicate_inverse(test.predicate);
  if (test.width <= 1 || test.predicate == ICMP_EQ) return;
  if (test.predicate == ICMP_NE) count_until_equal(&test, exit);
  else exit->count = count_until_passed(&test);
}

typedef Array(LoopExit) LoopExitArray;

static LoopExitArray list_exits(Function *fn, const Loop *loop, Arena *arena) {
  LoopExitArray exits = {};
  EdgeArray edges = loop_exit_edges(fn, loop, arena);
  for (uint32_t i = 0; i < edges.count; i++) {
    Use edge = edges.items[i];
    Value branch = use_user(fn, edge);
    if (opcode_of(fn, branch) != OP_BRANCH) {
      array_push(arena, &exits, (LoopExit){.edge = edge});
      continue;
    }
    ConditionPart parts[LIMIT_CONDITION_PARTS];
    uint32_t count = condition_parts(fn, operand(fn, branch, 0), use_position(fn, edge) == 2, parts);
    for (uint32_t j = 0; j < count; j++)
      array_push(arena, &exits,
                 (LoopExit){.edge = edge, .condition = parts[j].condition, .leaves_if = !parts[j].truth});
  }
  return exits;
}

static void summarize(Evolutions *all, const Loop *loop, LoopCounts *counts) {
  Expressions *expressions = &all->expressions;
  counts->is_exact = counts->exit_count;
  for (uint32_t i = 0; i < counts->exit_count; i++) {
    Expression count = counts->exits[i].is_lower_bound ? nullptr : counts->exits[i].count;
    if (count) {
      Wide most = expression_interval(all, loop, count, AS_UNSIGNED).most;
      counts->most = MIN(counts->most, (uint64_t)MAX(most, 0));
      /* Only in an innermost loop is the first exit of the list the first to be tested. */
      if (counts->exit_count > 1 && (i || loop->descendant_count))
        count = expression_freeze(expressions, count);
    }
    if (count && counts->limit) {
      uint32_t width = MAX(count->width, counts->limit->width);
      count = expression_extreme(expressions, EXPRESSION_MIN, AS_UNSIGNED,
                                 expression_resize(expressions, counts->limit, width, AS_UNSIGNED),
                                 expression_resize(expressions, count, width, AS_UNSIGNED));
    }
    if (count) counts->limit = count;
    else counts->is_exact = false;
  }
}

const LoopCounts *loop_counts(Evolutions *all, const Loop *loop) {
  static const LoopCounts unknown = {.most = UINT64_MAX};
  LoopFacts *facts = loop_facts(all, loop);
  if (facts->counts) return facts->counts;
  if (facts->is_counting || loop_is_too_tall(loop) || all->depth >= LIMIT_EVOLUTION_DEPTH) return &unknown;
  facts->is_counting = true, all->depth++;

  Arena *arena = all->expressions.arena;
  Block latch = loop_latch(all->fn, loop);
  LoopExitArray exits = list_exits(all->fn, loop, arena);
  for (uint32_t i = 0, tried = 0; latch && i < exits.count && tried < LIMIT_COUNTED_EXITS; i++) {
    if (!dominates(all->tree, edge_source(all->fn, exits.items[i].edge), latch)) continue;
    count_exit(all, loop, &exits.items[i], exits.count == 1);
    tried += exits.items[i].count != nullptr;
  }
  LoopCounts *counts = arena_new(arena, LoopCounts, 1);
  *counts = (LoopCounts){.exits = exits.items, .exit_count = exits.count, .most = UINT64_MAX};
  summarize(all, loop, counts);

  facts->is_counting = false, all->depth--;
  all->lessons++;
  return facts->counts = counts;
}

/* How far an operand of the instruction can sensibly move, and which operand that is. 0 if there is no
 * telling. */
static uint64_t room_of_operand(Function *fn, Value instruction, Value *moving) {
  Opcode op = opcode_of(fn, instruction);
  uint64_t size;
  if (op != OP_SHL && op != OP_LSHR && op != OP_LOAD && op != OP_STORE) return 0;
  *moving = operand(fn, instruction, op != OP_LOAD);
  if (op == OP_SHL || op == OP_LSHR) return width_of(fn, instruction);
  return object_size(fn, underlying_object(fn, *moving), &size) ? size : 0;
}

uint64_t likely_most(Evolutions *all, const Loop *loop) {
  Function *fn = all->fn;
  uint64_t most = loop_counts(all, loop)->most;
  FOR_EACH_LOOP_BLOCK (block, loop) {
    if (!dominates(all->tree, block, loop_latch(fn, loop))) continue;
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Value moving;
      int64_t step;
      uint64_t room = room_of_operand(fn, value, &moving);
      if (room && expression_as_signed(evolution_of(all, loop, moving).step, &step) && step)
        most = MIN(most, (room - 1) / (step < 0 ? -(uint64_t)step : (uint64_t)step));
    }
  }
  return most;
}

Expression trip_count(Evolutions *all, const Loop *loop, Expression count, uint32_t width) {
  if (count && width > count->width) count = lift_expression(all, loop, count, AS_UNSIGNED);
  return expression_offset(&all->expressions, expression_resize(&all->expressions, count, width, AS_UNSIGNED),
                           1);
}
