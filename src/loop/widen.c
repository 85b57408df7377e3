/* New instructions are built as the loops are visited, inner ones first, but nothing is replaced until the
 * end, so that the analysis stays true throughout.
 *
 * The wide arithmetic has `nsw`: its values lie within a small multiple of the narrow range, unless the
 * narrow values were poison. */
#include "loop/widen.h"

#include "pass/emit.h"

enum { NARROW_WIDTH = 32, WIDE_WIDTH = 64 };

typedef struct WideCounter {
  Value narrow, narrow_next, wide, wide_next;
  Signedness signedness;
  Evolution evolution; /* In the wide type. */
} WideCounter;

typedef struct Replacement {
  Value old, new;
} Replacement;

typedef struct Widener {
  Evolutions *all;
  Function *fn;
  Arena *arena;
  Array(Replacement) replacements;
  Map is_replaced;

  /* Of the current loop. */
  const Loop *loop;
  Builder preheader;
  Array(WideCounter) counters;
  Map counter_of_phi;
} Widener;

static void replace_later(Widener *widener, Value old, Value new) {
  array_push(widener->arena, &widener->replacements, (Replacement){old, new});
  map_set(widener->arena, &widener->is_replaced, old, true);
}

static bool is_narrow(const Function *fn, Value value) {
  return type_is_integer(fn->module, type_of(fn, value)) && width_of(fn, value) <= NARROW_WIDTH;
}

/* One of the loop's narrow phis that the expression mentions, or none. */
static Value counter_in(const Widener *widener, Expression expression) {
  if (!expression) return NO_VALUE;
  Value value = expression->value;
  if (value)
    return opcode_of(widener->fn, value) == OP_PHI && block_of(widener->fn, value) == widener->loop->header &&
                   is_narrow(widener->fn, value)
               ? value
               : NO_VALUE;
  if (expression->kind != EXPRESSION_SUM) {
    value = counter_in(widener, expression->left);
    return value ? value : counter_in(widener, expression->right);
  }
  for (uint32_t i = 0; !value && i < expression->term_count; i++)
    value = counter_in(widener, expression->terms[i].atom);
  return value;
}

static Evolution wide_evolution(const Widener *widener, Value value, Signedness signedness) {
  Evolution exact = exact_evolution_of(widener->all, widener->loop, value, signedness);
  Expressions *expressions = &widener->all->expressions;
  Expression start = expression_resize(expressions, exact.start, WIDE_WIDTH, signedness);
  Expression step = expression_resize(expressions, exact.step, WIDE_WIDTH, signedness);
  return start && step ? (Evolution){start, step} : (Evolution){};
}

static Value emit_invariant(Widener *widener, Expression expression) {
  return emit_expression(&widener->preheader, &widener->all->expressions, expression, TYPE_I64);
}

static Value build_truncation(Builder *builder, Value wide, Value narrow, Flags flags) {
  Operation operation = {.op = OP_TRUNC, .flags = flags, .type = type_of(builder->fn, narrow)};
  return build_unfolded(builder, operation, &wide, 1);
}

static void build_counter(Widener *widener, WideCounter *counter) {
  Function *fn = widener->fn;
  const Loop *loop = widener->loop;
  Block latch = loop_latch(fn, loop);
  Expression step = counter->evolution.step;
  bool rises_from_zero =
      expression_is_constant(step) && step->constant > 0 &&
      expression_interval(widener->all, loop, counter->evolution.start, AS_SIGNED).least >= 0;
  Value start_value = emit_invariant(widener, counter->evolution.start),
        step_value = emit_invariant(widener, step);

  counter->wide = phi_create(fn, loop->header, TYPE_I64);
  notes_of(fn, counter->wide)->name = notes_of(fn, counter->narrow)->name;
  counter->narrow_next = phi_increment(fn, loop, counter->narrow);
  Builder builder =
      builder_before(fn, counter->narrow_next ? counter->narrow_next : block_terminator(fn, latch));
  Operation add = {.op = OP_ADD, .flags = rises_from_zero ? WRAP_FLAGS : FLAG_NSW, .type = TYPE_I64};
  counter->wide_next = build_unfolded(&builder, add, (Value[]){counter->wide, step_value}, 2);
  phi_add(fn, counter->wide, start_value, widener->preheader.position.block);
  phi_add(fn, counter->wide, counter->wide_next, latch);

  Flags fits = counter->signedness == AS_UNSIGNED ? FLAG_NUW : rises_from_zero ? WRAP_FLAGS : FLAG_NSW;
  if (counter->narrow_next) {
    notes_of(fn, counter->wide_next)->name = notes_of(fn, counter->narrow_next)->name;
    bool next_fits = counter->signedness == AS_SIGNED && flags_of(fn, counter->narrow_next) & FLAG_NSW;
    replace_later(widener, counter->narrow_next,
                  build_truncation(&builder, counter->wide_next, counter->narrow_next, next_fits ? fits : 0));
  }
  builder.position = position_after_phis(fn, loop->header);
  replace_later(widener, counter->narrow, build_truncation(&builder, counter->wide, counter->narrow, fits));
}

/* Null if the phi wraps in both readings. It gets its instructions when `widen_value` first needs them. */
static WideCounter *counter_for(Widener *widener, Value phi) {
  if (!phi) return nullptr;
  if (!map_get(&widener->counter_of_phi, phi)) {
    /* Flags say which reading the program meant. */
    Value next = phi_increment(widener->fn, widener->loop, phi);
    WideCounter counter = {.narrow = phi,
                           .signedness = flags_of(widener->fn, next) & FLAG_NSW ? AS_SIGNED : AS_UNSIGNED};
    counter.evolution = wide_evolution(widener, phi, counter.signedness);
    if (!counter.evolution.start && counter.signedness == AS_UNSIGNED)
      counter.evolution = wide_evolution(widener, phi, counter.signedness = AS_SIGNED);
    array_push(widener->arena, &widener->counters, counter);
    map_set(widener->arena, &widener->counter_of_phi, phi, widener->counters.count);
  }
  WideCounter *counter = &widener->counters.items[map_get(&widener->counter_of_phi, phi) - 1];
  return counter->evolution.start ? counter : nullptr;
}

/* `step / counter_step`, if that is plain to see. */
static Expression step_ratio(Expressions *expressions, Expression step, Expression counter_step) {
  if (step == counter_step) return expression_constant(expressions, WIDE_WIDTH, 1);
  if (expression_is(counter_step, 1) || expression_is(counter_step, -1))
    return expression_scale(expressions, step, counter_step->constant);
  if (!expression_is_constant(step) || !expression_is_constant(counter_step) || !counter_step->constant ||
      step->constant % counter_step->constant)
    return nullptr;
  return expression_constant(expressions, WIDE_WIDTH, step->constant / counter_step->constant);
}

/* The extension of a narrow value as `ratio * counter + rest`, built before `user`; or none. */
static Value widen_value(Widener *widener, WideCounter *counter, Value value, Signedness signedness,
                         Value user) {
  Expressions *expressions = &widener->all->expressions;
  Evolution evolution = wide_evolution(widener, value, signedness);
  Expression ratio =
      evolution.start ? step_ratio(expressions, evolution.step, counter->evolution.step) : nullptr;
  Expression rest = expression_subtract(expressions, evolution.start,
                                        expression_multiply(expressions, ratio, counter->evolution.start));
  if (!rest) return NO_VALUE;
  if (!counter->wide) build_counter(widener, counter);
  if (value == counter->narrow_next && rest == counter->evolution.step) return counter->wide_next;

  Builder builder = builder_before(widener->fn, user);
  bool is_small = expression_is_constant(ratio) && ratio->constant == (int16_t)ratio->constant;
  Flags flags = is_small ? FLAG_NSW : 0;
  Value wide = counter->wide;
  if (!expression_is(ratio, 1))
    wide = build_binary(&builder, OP_MUL, wide, emit_invariant(widener, ratio), flags);
  if (!expression_is(rest, 0))
    wide = build_binary(&builder, OP_ADD, wide, emit_invariant(widener, rest), flags);
  return wide;
}

static void widen_extension(Widener *widener, Value extension) {
  Function *fn = widener->fn;
  Value narrow = operand(fn, extension, 0);
  if (type_of(fn, extension) != TYPE_I64 || !is_narrow(fn, narrow)) return;
  WideCounter *counter = counter_for(widener, counter_in(widener, expression_of(widener->all, narrow)));
  if (!counter) return;
  Signedness signedness = opcode_of(fn, extension) == OP_SEXT ? AS_SIGNED : AS_UNSIGNED;
  if (flags_of(fn, extension) & FLAG_NNEG) signedness = counter->signedness;
  Value wide = widen_value(widener, counter, narrow, signedness, extension);
  if (wide) replace_later(widener, extension, wide);
}

/* Only for a counter that is wide already, against an invariant. */
static void widen_comparison(Widener *widener, Value compare) {
  Function *fn = widener->fn;
  Predicate predicate = predicate_of(fn, compare);
  Value varying = operand(fn, compare, 0), bound = operand(fn, compare, 1);
  if (is_loop_invariant(fn, widener->loop, varying)) {
    SWAP(varying, bound);
    predicate = predicate_swapped(predicate);
  }
  if (!is_narrow(fn, varying) || !is_loop_invariant(fn, widener->loop, bound)) return;
  WideCounter *counter = counter_for(widener, counter_in(widener, expression_of(widener->all, varying)));
  if (!counter || !counter->wide) return;
  Signedness signedness = predicate_is_signed(predicate) ? AS_SIGNED : AS_UNSIGNED;
  if (predicate_is_equality(predicate)) signedness = counter->signedness;
  Value wide = widen_value(widener, counter, varying, signedness, compare);
  if (!wide) return;
  bound = build_resize(&widener->preheader, bound, TYPE_I64, signedness == AS_SIGNED);
  Builder builder = builder_before(fn, compare);
  Operation operation = {.op = OP_ICMP, .predicate = predicate, .type = TYPE_I1};
  replace_later(widener, compare, build_unfolded(&builder, operation, (Value[]){wide, bound}, 2));
}

static bool has_narrow_phi(const Function *fn, const Loop *loop) {
  FOR_EACH_PHI (phi, fn, loop->header)
    if (is_narrow(fn, phi)) return true;
  return false;
}

static void widen_loop(Widener *widener, const Loop *loop) {
  Function *fn = widener->fn;
  Block preheader = loop_preheader(fn, loop);
  if (loop_is_too_tall(loop) || !preheader || !loop_latch(fn, loop) || !has_narrow_phi(fn, loop)) return;
  widener->loop = loop;
  widener->preheader = builder_before(fn, block_terminator(fn, preheader));
  widener->counters.count = 0;
  widener->counter_of_phi = (Map){};
  ValueArray comparisons = {};
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Opcode op = opcode_of(fn, value);
      if ((op != OP_SEXT && op != OP_ZEXT && op != OP_ICMP) || map_get(&widener->is_replaced, value))
        continue;
      if (op == OP_ICMP) array_push(widener->arena, &comparisons, value);
      else widen_extension(widener, value);
    }
  for (uint32_t i = 0; widener->counters.count && i < comparisons.count; i++)
    widen_comparison(widener, comparisons.items[i]);
}

bool widen_counters(Evolutions *all) {
  Function *fn = all->fn;
  if (fn->module->layout->native_widths.count && !width_is_native(fn->module, WIDE_WIDTH)) return false;
  Widener widener = {.all = all, .fn = fn, .arena = all->expressions.arena};
  for (uint32_t i = 0; i < all->forest->count; i++) widen_loop(&widener, all->forest->loops[i]);

  const Replacement *replacements = widener.replacements.items;
  for (uint32_t i = 0; i < widener.replacements.count; i++)
    value_replace_uses(fn, replacements[i].old, replacements[i].new);
  for (uint32_t i = 0; i < widener.replacements.count; i++) erase_if_dead(fn, replacements[i].old);
  for (uint32_t i = 0; i < widener.replacements.count; i++) erase_if_dead(fn, replacements[i].new);
  return widener.replacements.count;
}
