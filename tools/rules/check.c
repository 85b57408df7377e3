/* Checks that a rule's result refines its pattern: wherever the guards may hold and the pattern is defined
 * and not poison, all that the result can give, the pattern can give too.
 *
 * For each choice of types, the constants and then the variables take all their values if those are few
 * enough, which they are at the small widths; otherwise they take samples that favour edge cases. A variable
 * may be poison, and one that the result uses twice may be undef. Under `reassoc`, `arcp` or `afn` a rule is
 * held only to the cases in which nothing is rounded and no NaN is computed. */
#include "rules/compiler.h"
#include "rules/semantics.h"

#include <math.h>

/* Cases for one choice of types in a written rule. */
enum { EXHAUSTIVE_CASES = 40000, SAMPLED_CASES = 1500, SAMPLES_PER_CONSTANTS = 12, MAX_BEHAVIOURS = 1024 };
enum { CHECKED_FLAGS = POISON_FLAGS | FLAG_NSZ, APPROXIMATE_FLAGS = FLAG_REASSOC | FLAG_ARCP | FLAG_AFN };

static const uint32_t integer_widths[] = {1, 2, 3, 4, 5, 8, 16, 32, 64}, float_widths[] = {16, 32, 64};
static const double magnitudes[] = {0, 1, INFINITY, NAN, 2, 0.5, 3, 4, 1.1, 2.5, 255, 0x1p24 + 1};
/* After those come the least subnormal, the least normal and the greatest number. Each has both signs. */
enum { FLOAT_VALUES = 2 * (COUNT_OF(magnitudes) + 3) };

typedef struct Inputs {
  uint8_t terms[MAX_RULE_TERMS];
  unsigned count;
} Inputs;

typedef struct Check {
  const CompiledRule *compiled;
  const Rule *rule;
  World world;
  Inputs constants, variables;
  uint8_t uses[MAX_RULE_TERMS]; /* By the result. */
  Flags required, optional;
  bool has_applied;
  uint64_t random, exhaustive_limit, sample_limit;
} Check;

/* ---- Values ---- */

static uint64_t random_word(Check *check) {
  check->random = check->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (check->random ^ check->random >> 29) * UINT64_C(0xBF58476D1CE4E5B9) ^ check->random >> 32;
}

static uint64_t random_below(Check *check, uint64_t bound) { return (random_word(check) >> 16) % bound; }

static Datum float_value(uint64_t number, uint32_t width) {
  int precision = width == 64   ? 53
                  : width == 32 ? 24
                                : 11,
      exponent = width == 64   ? 1023
                 : width == 32 ? 127
                               : 15;
  size_t index = number / 2;
  const double extremes[] = {ldexp(1, 2 - exponent - precision), ldexp(1, 1 - exponent),
                             ldexp(2 - ldexp(1, 1 - precision), exponent)};
  double magnitude = index < COUNT_OF(magnitudes) ? round_to_width(magnitudes[index], width)
                                                  : extremes[index - COUNT_OF(magnitudes)];
  return (Datum){.real = copysign(magnitude, number % 2 ? -1 : 1)};
}

/* How many ordinary values a term takes, up to a bound that no exhaustive check reaches. */
static uint64_t value_count(const Check *check, const Term *term) {
  if (term->type == RULE_PREDICATE) return count_ones((uint16_t)term->number);
  return check->world.is_float[term->type] ? FLOAT_VALUES
                                           : UINT64_C(1) << MIN(check->world.widths[term->type], 30);
}

static Datum nth_value(const Check *check, const Term *term, uint64_t number) {
  if (check->world.is_float[term->type]) return float_value(number, check->world.widths[term->type]);
  if (term->type != RULE_PREDICATE) return (Datum){.bits = number};
  unsigned predicates = (uint16_t)term->number;
  while (number--) predicates &= predicates - 1;
  return (Datum){.bits = trailing_zeros(predicates) + (term->op == OP_ICMP ? ICMP_EQ : 0U)};
}

/* Small numbers, bits, masks, their neighbours and complements, and what another input holds. */
static Datum random_value(Check *check, const Term *term) {
  uint32_t width = check->world.widths[term->type];
  if (value_count(check, term) <= FLOAT_VALUES)
    return nth_value(check, term, random_below(check, value_count(check, term)));
  uint64_t bit = UINT64_C(1) << random_below(check, width), top = UINT64_C(1) << (width - 1);
  uint64_t earlier = check->world.bindings[random_below(check, check->rule->pattern_count)].value.bits;
  const uint64_t kinds[] = {0,
                            random_below(check, width + 1),
                            width - 1,
                            bit,
                            bit,
                            top,
                            earlier,
                            earlier,
                            random_word(check),
                            random_word(check) % bit};
  uint64_t bits = kinds[random_below(check, COUNT_OF(kinds))];
  const uint64_t changes[] = {bits, bits, bits, bits - 1, bits + 1, -bits, ~bits, width - bits};
  return (Datum){.bits = changes[random_below(check, COUNT_OF(changes))] & low_bits(width)};
}

static bool may_be_undef(const Check *check, unsigned index) {
  return check->uses[index] > 1 && !check->world.terms[index].is_constant;
}

/* The ordinary values, then for a variable poison, then pairs of values if it may be undef. */
static uint64_t binding_count(const Check *check, unsigned index) {
  const Term *term = &check->world.terms[index];
  uint64_t count = value_count(check, term);
  return count + !term->is_constant + (may_be_undef(check, index) && count <= 4 ? count * count : 0);
}

static void bind_nth(Check *check, unsigned index, uint64_t number) {
  const Term *term = &check->world.terms[index];
  uint64_t count = value_count(check, term), pair = number - count - 1;
  Binding binding = {.value.is_poison = true, .is_bound = true, .is_undef = number > count};
  if (number != count) binding.value = nth_value(check, term, number < count ? number : pair % count);
  if (number > count) binding.other = nth_value(check, term, pair / count);
  check->world.bindings[index] = binding;
}

static void bind_randomly(Check *check, unsigned index) {
  const Term *term = &check->world.terms[index];
  Binding binding = {.value = random_value(check, term), .is_bound = true};
  uint64_t kind = term->is_constant ? 2 : random_below(check, 16);
  binding.value.is_poison = kind == 0;
  binding.is_undef = kind == 1 && may_be_undef(check, index);
  if (binding.is_undef) binding.other = random_value(check, term);
  check->world.bindings[index] = binding;
}

static uint64_t case_count(const Check *check, const Inputs *inputs) {
  uint64_t count = 1;
  for (unsigned i = 0; i < inputs->count; i++)
    count = MIN(count * binding_count(check, inputs->terms[i]), UINT32_MAX);
  return count;
}

static void bind_case(Check *check, const Inputs *inputs, uint64_t number, bool is_exhaustive) {
  for (unsigned i = 0; i < inputs->count; i++) {
    if (!is_exhaustive) {
      bind_randomly(check, inputs->terms[i]);
      continue;
    }
    uint64_t count = binding_count(check, inputs->terms[i]);
    bind_nth(check, inputs->terms[i], number % count);
    if (number % count) return; /* Cases come in order, so the later inputs stay as they are. */
    number /= count;
  }
}

/* ---- One case ---- */

typedef struct Behaviours {
  Datum values[MAX_BEHAVIOURS];
  uint32_t count;
  bool has_poison, is_undefined;
} Behaviours;

static void find_behaviours(World *world, unsigned term, Behaviours *found) {
  found->count = 0;
  found->has_poison = world->is_undefined = false;
  for (uint32_t limit = 1; found->count < limit; found->count++) {
    world->choices = found->count;
    world->choice_count = 0;
    found->has_poison |= (found->values[found->count] = evaluate(world, term)).is_poison;
    limit = MAX(limit, MIN(1U << MIN(world->choice_count, 30), MAX_BEHAVIOURS));
  }
  found->is_undefined = world->is_undefined;
}

static void print_datum(const Check *check, Datum datum, uint8_t type) {
  uint32_t width = check->world.widths[type];
  if (datum.is_poison) fputs("poison", stderr);
  else if (type == RULE_PREDICATE) fputs(predicate_keywords[datum.bits], stderr);
  else if (check->world.is_float[type]) fprintf(stderr, "f%u %g", width, datum.real);
  else fprintf(stderr, "i%u %lld", width, (long long)sign_extend(datum.bits, width));
}

static void print_heading(const CompiledRule *rule, const char *problem) {
  fprintf(stderr, "%s:%u: error: %s%s\n  %.*s\n", rule->file, rule->line, problem,
          rule->is_derived ? ", with its comparisons inverted" : "", STRING_ARGUMENTS(rule->text));
}

static bool refute(const Check *check, const char *problem, Datum expected, Datum found) {
  print_heading(check->compiled, problem);
  for (unsigned i = 0; i < check->rule->pattern_count; i++) {
    const Binding *binding = &check->world.bindings[i];
    if (!binding->is_bound || check->world.terms[i].kind == TERM_NUMBER) continue;
    fprintf(stderr, "  %.*s = ", STRING_ARGUMENTS(check->compiled->names[i]));
    print_datum(check, binding->value, check->world.terms[i].type);
    if (!binding->is_undef) continue;
    fputs(" or ", stderr);
    print_datum(check, binding->other, check->world.terms[i].type);
  }
  for (size_t i = 0; i < FLAG_COUNT; i++)
    if (check->world.optional & flag_table[i].flag) fprintf(stderr, "  %s", flag_table[i].keyword);
  fputs("\n  the pattern gives ", stderr);
  print_datum(check, expected, check->world.terms[check->rule->result].type);
  fputs(", the result ", stderr);
  print_datum(check, found, check->world.terms[check->rule->result].type);
  fputc('\n', stderr);
  return false;
}

/* Facts say nothing of poison, so a guard that is poison may have been taken to hold. */
static bool guards_may_hold(Check *check, Behaviours *scratch) {
  for (unsigned i = 0; i < check->rule->guard_count; i++) {
    if (check->world.terms[check->rule->guards[i]].is_constant) continue;
    find_behaviours(&check->world, check->rule->guards[i], scratch);
    for (uint32_t j = 0; j < scratch->count; j++)
      if (!scratch->values[j].is_poison && !scratch->values[j].bits) return false;
  }
  return true;
}

static bool refines(Check *check) {
  World *world = &check->world;
  Behaviours source, target;
  if (!guards_may_hold(check, &source)) return true;
  world->has_rounded = false;
  find_behaviours(world, check->rule->pattern_count - 1U, &source);
  check->has_applied = true;
  if (source.is_undefined) return true;
  find_behaviours(world, check->rule->result, &target);
  if (target.is_undefined)
    return refute(check, "the result is undefined", source.values[0], target.values[0]);
  if (source.has_poison || (check->required & APPROXIMATE_FLAGS && world->has_rounded)) return true;
  for (uint32_t i = 0; i < target.count; i++) {
    uint32_t j = 0;
    while (j < source.count && source.values[j].bits != target.values[i].bits) j++;
    if (j == source.count || target.values[i].is_poison)
      return refute(check, "the rule is wrong", source.values[0], target.values[i]);
  }
  return true;
}

/* ---- All cases ---- */

/* Evaluates the constant terms; false if a guard fails or the result needs a constant that has no value. */
static bool constants_apply(Check *check) {
  World *world = &check->world;
  world->choices = 0;
  world->has_rounded = false;
  for (unsigned i = 0; i < check->rule->term_count; i++) {
    const Term *term = &world->terms[i];
    if (!term->is_constant || term->kind == TERM_VARIABLE) continue;
    world->bindings[i] = (Binding){.value = evaluate(world, i), .is_bound = true};
    bool is_stated_poison = term->kind == TERM_FUNCTION && term->code == FUNCTION_POISON;
    if (check->uses[i] && world->bindings[i].value.is_poison && !is_stated_poison) return false;
  }
  for (unsigned i = 0; i < check->rule->guard_count; i++) {
    Datum truth = world->bindings[check->rule->guards[i]].value;
    if (world->terms[check->rule->guards[i]].is_constant && (truth.is_poison || !truth.bits)) return false;
  }
  return !(check->required & APPROXIMATE_FLAGS && world->has_rounded);
}

/* A constant that the pattern computes gets that value, which a sample would seldom hit. */
static void solve_constants(Check *check) {
  World *world = &check->world;
  for (unsigned i = 0; i < check->rule->term_count; i++)
    if (world->terms[i].kind != TERM_VARIABLE) world->bindings[i].is_bound = false;
  world->choices = 0;
  for (unsigned i = check->rule->guard_count; i--;) {
    const Term *guard = &world->terms[check->rule->guards[i]];
    if (guard->kind == TERM_FUNCTION && guard->code == FUNCTION_IDENTICAL &&
        guard->operands[0] < check->rule->pattern_count && !check->compiled->names[guard->operands[0]].length)
      world->bindings[guard->operands[0]] =
          (Binding){.value = evaluate(world, guard->operands[1]), .is_bound = true};
  }
}

static bool check_types(Check *check) {
  uint64_t outer = case_count(check, &check->constants), inner = case_count(check, &check->variables);
  bool is_exhaustive = outer * inner <= check->exhaustive_limit;
  bool all_constants = is_exhaustive || outer <= check->sample_limit;
  if (!all_constants) outer = check->sample_limit;
  if (!is_exhaustive) inner = MAX(check->sample_limit / outer, SAMPLES_PER_CONSTANTS);
  for (uint64_t i = 0, done = 0; i < outer && (all_constants || done < check->sample_limit); i++) {
    bind_case(check, &check->constants, i, all_constants);
    solve_constants(check);
    if (!constants_apply(check)) continue;
    for (uint64_t j = 0; j < inner; j++, done++) {
      bind_case(check, &check->variables, j, is_exhaustive);
      if (!refines(check)) return false;
    }
  }
  return true;
}

/* Whether the pattern, and the intrinsics in the result, exist at these widths. */
static bool is_well_typed(const Check *check) {
  for (unsigned i = 0; i < check->rule->term_count; i++) {
    const Term *term = &check->world.terms[i];
    uint32_t to = check->world.widths[term->type],
             from = check->world.widths[check->world.terms[term->operands[0]].type];
    if (term->op == OP_CALL && term->code == INTRINSIC_BSWAP && to % 16) return false;
    if (term->op == OP_CALL && (term->code == INTRINSIC_SCMP || term->code == INTRINSIC_UCMP) && to < 2)
      return false;
    if (i >= check->rule->pattern_count || term->kind != TERM_OPERATION) continue;
    if ((term->op == OP_TRUNC || term->op == OP_FPTRUNC) && to >= from) return false;
    if ((term->op == OP_ZEXT || term->op == OP_SEXT || term->op == OP_FPEXT) && to <= from) return false;
  }
  return true;
}

/* Each optional flag alone, none, and all. */
static bool check_flags(Check *check) {
  for (unsigned flags = check->optional;; flags = (flags - 1) & check->optional) {
    check->world.optional = (Flags)flags;
    if ((flags == check->optional || !(flags & (flags - 1))) && !check_types(check)) return false;
    if (!flags) return true;
  }
}

static bool check_widths(Check *check, unsigned type) {
  if (type == check->rule->type_count) return !is_well_typed(check) || check_flags(check);
  bool is_float = check->world.is_float[type] = check->rule->sorts[type] == SORT_FLOAT;
  for (size_t i = 0; i < (is_float ? COUNT_OF(float_widths) : COUNT_OF(integer_widths)); i++) {
    check->world.widths[type] = (is_float ? float_widths : integer_widths)[i];
    if (!check_widths(check, type + 1)) return false;
  }
  return true;
}

static void count_uses(Check *check, unsigned index) {
  const Term *term = &check->world.terms[index];
  check->uses[index]++;
  for (unsigned i = 0; i < term->count && !term->is_constant; i++) count_uses(check, term->operands[i]);
}

static void survey(Check *check) {
  const Rule *rule = check->rule;
  count_uses(check, rule->result);
  for (uint8_t i = 0; i < rule->pattern_count; i++) {
    const Term *term = &check->world.terms[i];
    Inputs *inputs = term->is_constant ? &check->constants : &check->variables;
    if (term->kind == TERM_VARIABLE && check->compiled->names[i].length) inputs->terms[inputs->count++] = i;
    if (term->kind != TERM_OPERATION) continue;
    check->required |= term->flags;
    check->optional |= term->optional & CHECKED_FLAGS;
  }
}

bool check_rule(const CompiledRule *rule, unsigned effort) {
  Check check = {.compiled = rule,
                 .rule = &rule->rule,
                 .world = {.terms = rule->terms, .widths = {1, PREDICATE_WIDTH, COUNT_WIDTH}},
                 .random = rule->line};
  survey(&check);
  /* The cases are shared among the choices of types, and a derived rule repeats its original. */
  uint64_t share = rule->is_derived ? 8 : 1;
  for (unsigned type = FIRST_MATCHED_TYPE + 1; type < rule->rule.type_count; type++) share *= 5;
  check.exhaustive_limit = MAX(EXHAUSTIVE_CASES * (uint64_t)effort / share, 1000);
  check.sample_limit = MAX(SAMPLED_CASES * (uint64_t)effort / share, 24);
  if (!check_widths(&check, FIRST_MATCHED_TYPE)) return false;
  if (!check.has_applied) print_heading(rule, "the rule never applies");
  return check.has_applied;
}
