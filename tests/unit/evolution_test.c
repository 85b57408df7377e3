/* Checks the evolution analysis against loops on 8-bit counters, which are small enough to run. */
#include "analysis/evolution.h"
#include "support/unit.h"
#include "text/reader.h"

typedef struct Analyzed {
  Heap heap;
  Function *fn;
  Evolutions *all;
  const Loop *loop; /* The first innermost one. */
} Analyzed;

static void analyze(Analyzed *analyzed, String text) {
  Module *module = module_create(&analyzed->heap);
  assert_true(text_read(module, text, &(DiagnosticSink){}));
  Function *fn = analyzed->fn = global_row(module, module->global_order[GLOBAL_FUNCTION].first)->body;
  const Dominators *tree = dominators_compute(fn, &module->arena);
  const Loops *forest = loops_compute(fn, tree, &module->arena);
  analyzed->all = evolutions_create(fn, tree, forest, &module->arena);
  analyzed->loop = forest->loops[0];
}

static Value named(const Analyzed *analyzed, const char *name) {
  Value value = NO_VALUE;
  while (!symbol_is(analyzed->fn->module, notes_of(analyzed->fn, ++value)->name, name)) continue;
  return value;
}

static Expression expression_named(const Analyzed *analyzed, const char *name) {
  return expression_of(analyzed->all, named(analyzed, name));
}

static int64_t read_as(uint64_t bits, uint32_t width, Signedness signedness) {
  return signedness == AS_SIGNED ? sign_extend(bits, width) : (int64_t)(bits & low_bits(width));
}

/* Of an expression over the function's arguments, whose values are given from position 1. */
static int64_t evaluate(Expression expression, const uint64_t *arguments, Signedness signedness) {
  uint64_t bits = (uint64_t)expression->constant;
  int64_t left = expression->left ? evaluate(expression->left, arguments, expression->signedness) : 0;
  int64_t right = expression->right ? evaluate(expression->right, arguments, expression->signedness) : 1;
  switch (expression->kind) {
  case EXPRESSION_SUM:
    for (uint32_t i = 0; i < expression->term_count; i++)
      bits += (uint64_t)expression->terms[i].coefficient *
              (uint64_t)evaluate(expression->terms[i].atom, arguments, AS_UNSIGNED);
    break;
  case EXPRESSION_VALUE: bits = arguments[expression->value]; break;
  case EXPRESSION_QUOTIENT: bits = (uint64_t)(left / right); break;
  case EXPRESSION_MIN: bits = (uint64_t)MIN(left, right); break;
  case EXPRESSION_MAX: bits = (uint64_t)MAX(left, right); break;
  default: bits = (uint64_t)(left * right);
  }
  return read_as(bits, MIN(expression->width, 64), signedness);
}

/* ---- All small loops ---- */

/* `i = start; if (guard) do i += step; while (i, before or after that, P bound)` */
typedef struct Shape {
  Predicate predicate;
  int step;
  Flags flags;
  bool is_guarded, tests_next;
} Shape;

static bool holds(Predicate predicate, uint64_t left, uint64_t right) {
  Signedness signedness = predicate_is_signed(predicate) ? AS_SIGNED : AS_UNSIGNED;
  int64_t a = read_as(left, 8, signedness), b = read_as(right, 8, signedness);
  return predicate_outcomes(predicate) & (a < b ? OUTCOME_LESS : a > b ? OUTCOME_GREATER : OUTCOME_EQUAL);
}

static bool step_is_poison(Shape shape, uint64_t counter) {
  int64_t as_signed = read_as(counter, 8, AS_SIGNED) + shape.step;
  return (shape.flags & FLAG_NSW && as_signed != (int8_t)as_signed) ||
         (shape.flags & FLAG_NUW && (counter & 0xFF) + (uint8_t)shape.step > 0xFF);
}

/* The back edges taken; -1 if the loop is not entered, does not end, or branches on poison. */
static int64_t run_loop(Shape shape, uint64_t counter, uint64_t bound) {
  if (shape.is_guarded && !holds(shape.predicate, counter, bound)) return -1;
  for (int64_t count = 0; count < 256; count++) {
    uint64_t next = counter + (uint64_t)shape.step;
    if (shape.tests_next && step_is_poison(shape, counter)) return -1;
    if (!holds(shape.predicate, shape.tests_next ? next : counter, bound)) return count;
    if (step_is_poison(shape, counter)) return -1;
    counter = next;
  }
  return -1;
}

static void check_run(const Analyzed *analyzed, Shape shape, const uint64_t *arguments, int64_t count) {
  const LoopCounts *counts = loop_counts(analyzed->all, analyzed->loop);
  assert_true((uint64_t)count <= counts->most);
  if (counts->limit) assert_int_equal(evaluate(counts->limit, arguments, AS_UNSIGNED), count);
  else if (counts->exits[0].count)
    assert_true(evaluate(counts->exits[0].count, arguments, AS_UNSIGNED) <= count);
  for (Signedness signedness = AS_UNSIGNED; signedness <= AS_SIGNED; signedness++) {
    Evolution exact = exact_evolution_of(analyzed->all, analyzed->loop, named(analyzed, "i"), signedness);
    if (!exact.start) continue;
    assert_int_equal(evaluate(exact.start, arguments, AS_SIGNED) +
                         count * evaluate(exact.step, arguments, AS_SIGNED),
                     read_as(arguments[1] + (uint64_t)(count * shape.step), 8, signedness));
  }
}

/* Returns whether the loop has a count. */
static bool check_shape(Shape shape, Random *random) {
  static const uint8_t ends[] = {0, 1, 2, 125, 126, 127, 128, 129, 130, 253, 254, 255};
  Analyzed analyzed = {};
  const char *test = predicate_keywords[shape.predicate];
  analyze(&analyzed, arena_format(&(Arena){.heap = &analyzed.heap},
                                  "define void @f(i8 %%start, i8 %%bound) {\n"
                                  "entry:\n %%enters = icmp %s i8 %%start, %%bound\n"
                                  "  br i1 %s, label %%loop, label %%done\n"
                                  "loop:\n %%i = phi i8 [ %%start, %%entry ], [ %%next, %%loop ]\n"
                                  "  %%next = add %s i8 %%i, %d\n"
                                  "  %%again = icmp %s i8 %s, %%bound\n"
                                  "  br i1 %%again, label %%loop, label %%done\n"
                                  "done:\n ret void\n}",
                                  test, shape.is_guarded ? "%enters" : "true",
                                  shape.flags == FLAG_NSW ? "nsw"
                                  : shape.flags           ? "nuw"
                                                          : "",
                                  shape.step, test, shape.tests_next ? "%next" : "%i"));
  for (unsigned trial = 0; trial < 2 * COUNT_OF(ends) * COUNT_OF(ends); trial++) {
    uint64_t arguments[] = {0, ends[trial % COUNT_OF(ends)], ends[trial / COUNT_OF(ends) % COUNT_OF(ends)]};
    if (trial >= COUNT_OF(ends) * COUNT_OF(ends)) arguments[1 + trial % 2] = random_below(random, 256);
    int64_t count = run_loop(shape, arguments[1], arguments[2]);
    if (count >= 0) check_run(&analyzed, shape, arguments, count);
  }
  bool is_counted = loop_counts(analyzed.all, analyzed.loop)->is_exact;
  heap_destroy(&analyzed.heap);
  return is_counted;
}

TEST(counts_and_exact_evolutions_match_execution) {
  static const int steps[] = {1, 2, 3, 4, 6, 100, -1, -2, -3, -4, -128};
  static const Flags flags[] = {0, FLAG_NSW, FLAG_NUW};
  Random random = {1};
  for (unsigned predicate = ICMP_NE; predicate <= ICMP_SLE; predicate++)
    for (size_t step = 0; step < COUNT_OF(steps); step++)
      for (unsigned variant = 0; variant < 4 * COUNT_OF(flags); variant++) {
        Shape shape = {(Predicate)predicate, steps[step], flags[variant / 4], variant & 1, variant & 2};
        bool is_counted = check_shape(shape, &random);
        bool is_plain = (predicate == ICMP_NE && shape.step % 2) ||
                        (predicate == ICMP_ULT && shape.step == 1) ||
                        (predicate == ICMP_SGT && shape.step == -1) ||
                        (predicate == ICMP_SLT && shape.step > 0 && shape.flags == FLAG_NSW);
        assert_true(is_counted || !is_plain);
      }
}

/* ---- Particular forms ---- */

TEST(a_guarded_loop_runs_plainly_n_times) {
  Analyzed analyzed = {};
  analyze(&analyzed,
          STRING("define void @f(i64 %n) {\n"
                 "entry:\n %enters = icmp sgt i64 %n, 0\n br i1 %enters, label %loop, label %done\n"
                 "loop:\n %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n"
                 "  %next = add nsw i32 %i, 1\n %wide = sext i32 %next to i64\n"
                 "  %again = icmp slt i64 %wide, %n\n br i1 %again, label %loop, label %done\n"
                 "done:\n ret void\n}"));
  Expression count = loop_counts(analyzed.all, analyzed.loop)->limit;
  assert_ptr_equal(trip_count(analyzed.all, analyzed.loop, count, 64), expression_named(&analyzed, "n"));
  heap_destroy(&analyzed.heap);
}

TEST(addresses_evolve_in_both_loops_of_a_nest) {
  Analyzed analyzed = {};
  analyze(&analyzed, STRING("define void @f(ptr %grid) {\n"
                            "entry:\n br label %rows\n"
                            "rows:\n %i = phi i64 [ 0, %entry ], [ %i.next, %end ]\n br label %columns\n"
                            "columns:\n %j = phi i64 [ 0, %rows ], [ %j.next, %columns ]\n"
                            "  %j3 = or i64 %j, 3\n"
                            "  %first = getelementptr [64 x float], ptr %grid, i64 %i, i64 %j\n"
                            "  %last = getelementptr [64 x float], ptr %grid, i64 %i, i64 %j3\n"
                            "  %j.next = add i64 %j, 4\n %narrow = trunc i64 %j.next to i32\n"
                            "  %stop = icmp eq i32 %narrow, 64\n br i1 %stop, label %end, label %columns\n"
                            "end:\n %i.next = add i64 %i, 1\n br label %rows\n}"));
  Evolutions *all = analyzed.all;
  assert_true(expression_is(loop_counts(all, analyzed.loop)->limit, 15));
  Evolution inner = evolution_of(all, analyzed.loop, named(&analyzed, "first"));
  Evolution outer = evolution_in(all, analyzed.loop->parent, inner.start);
  assert_true(expression_is(inner.step, 16) && expression_is(outer.step, 256));
  assert_ptr_equal(outer.start, expression_named(&analyzed, "grid"));
  int64_t difference;
  assert_true(
      values_differ_by(all, analyzed.loop, named(&analyzed, "last"), named(&analyzed, "first"), &difference));
  assert_int_equal(difference, 12);
  heap_destroy(&analyzed.heap);
}

TEST(a_search_may_miss_its_end_and_keeps_its_base) {
  Analyzed analyzed = {};
  analyze(&analyzed, STRING("define void @f(ptr %begin, ptr %end) {\n"
                            "entry:\n br label %loop\n"
                            "loop:\n %p = phi ptr [ %begin, %entry ], [ %next, %latch ]\n"
                            "  %found = load i1, ptr %p\n br i1 %found, label %done, label %latch\n"
                            "latch:\n %next = getelementptr inbounds i32, ptr %p, i64 1\n"
                            "  %stop = icmp eq ptr %next, %end\n br i1 %stop, label %done, label %loop\n"
                            "done:\n ret void\n}"));
  const LoopCounts *counts = loop_counts(analyzed.all, analyzed.loop);
  assert_true(counts->exit_count == 2 && !counts->exits[0].count && !counts->limit);
  assert_true(counts->exits[1].count && counts->exits[1].is_lower_bound);
  Evolution pointer = evolution_of(analyzed.all, analyzed.loop, named(&analyzed, "p"));
  Expression last = evolution_at(analyzed.all, pointer, counts->exits[1].count);
  assert_int_equal(expression_base(&analyzed.all->expressions, last), named(&analyzed, "begin"));
  heap_destroy(&analyzed.heap);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_and_exact_evolutions_match_execution),
      cmocka_unit_test(a_guarded_loop_runs_plainly_n_times),
      cmocka_unit_test(addresses_evolve_in_both_loops_of_a_nest),
      cmocka_unit_test(a_search_may_miss_its_end_and_keeps_its_base),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
