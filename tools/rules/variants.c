/* The rules that one written rule stands for, beyond commutation, which the decision tree takes care of:
 *
 *   x < y => r               also gives   x >= y => !r
 *   x < y & z < w => r       also gives   x >= y | z >= w => !r
 *   x < y ? t : f => r       also gives   x >= y ? f : t => r
 *
 * Since comparisons with constants are kept strict, a pattern `x >= C` then becomes `x > C - 1`. Each variant
 * is parsed afresh and changed in place, and is checked like any other rule. */
#include "rules/compiler.h"

void add_guard(Compiler *compiler, ParsedRule *rule, Expression *guard) {
  if (rule->guard_count == MAX_RULE_GUARDS) reject(compiler, "too many guards");
  rule->guards[rule->guard_count++] = guard;
}

static bool is_comparison(const Expression *e) {
  return is_operation(e, OP_ICMP) || is_operation(e, OP_FCMP);
}

static bool is_fixed_comparison(const Expression *e) {
  return is_comparison(e) && e->operands[PREDICATE_OPERAND]->term.kind == TERM_NUMBER;
}

static bool is_number(const Expression *e, int number) {
  return e->term.kind == TERM_NUMBER && e->term.number == number;
}

/* The other operand than the first of a boolean and or or, in either spelling; otherwise null. */
static Expression *second_part(const Expression *e) {
  if (is_operation(e, OP_AND) || is_operation(e, OP_OR)) return e->operands[1];
  if (!is_operation(e, OP_SELECT)) return nullptr;
  if (is_number(e->operands[2], 0)) return e->operands[1];
  return is_number(e->operands[1], -1) ? e->operands[2] : nullptr;
}

static bool joins(const Expression *e, bool (*is_part)(const Expression *)) {
  if (is_part(e)) return true;
  return second_part(e) && joins(e->operands[0], is_part) && joins(second_part(e), is_part);
}

static Expression *negated(Compiler *compiler, Expression *e) {
  if (e->term.kind == TERM_NUMBER) return make_number(compiler, "b", e->term.number ? 0 : -1);
  if (is_operation(e, OP_XOR) && is_number(e->operands[1], -1)) return e->operands[0];
  if (!joins(e, is_comparison))
    return make_operation(compiler, "xor", e, make_number(compiler, "b", -1), nullptr);
  Expression *copy = arena_copy(compiler->arena, e, sizeof *e), **operands = copy->operands;
  copy->name = STRING("");
  if (is_comparison(e)) {
    Expression *predicate = operands[PREDICATE_OPERAND];
    operands[PREDICATE_OPERAND] =
        is_fixed_comparison(e)
            ? make_number(compiler, "p", predicate_inverse((Predicate)predicate->term.number))
            : make_operation(compiler, "inverse", predicate, nullptr, nullptr);
    return copy;
  }
  for (unsigned i = 0; i < e->term.count; i++) operands[i] = negated(compiler, operands[i]);
  if (e->term.op == OP_SELECT) SWAP(operands[1], operands[2]);
  else copy->term.op = e->term.op == OP_AND ? OP_OR : OP_AND;
  return copy;
}

/* Inverts this condition, and swaps the arms, in every select that has it. */
static void invert_selects(Compiler *compiler, Expression *e, const Expression *condition) {
  for (unsigned i = 0; i < e->term.count; i++) invert_selects(compiler, e->operands[i], condition);
  if (!is_operation(e, OP_SELECT) || !expressions_equal(e->operands[0], condition)) return;
  e->operands[0] = negated(compiler, e->operands[0]);
  SWAP(e->operands[1], e->operands[2]);
}

/* Takes one bit of `choices` for each select that could be inverted. */
static void choose_selects(Compiler *compiler, ParsedRule *rule, Expression *e, unsigned *choices) {
  for (unsigned i = 0; i < e->term.count; i++) choose_selects(compiler, rule, e->operands[i], choices);
  if (!is_operation(e, OP_SELECT) || !is_fixed_comparison(e->operands[0]) || joins(e, is_comparison)) return;
  if (*choices & 1) {
    const Expression *condition = e->operands[0];
    invert_selects(compiler, rule->result, condition);
    invert_selects(compiler, e, condition);
  }
  *choices >>= 1;
}

/* False once `choices` has more bits than the rule has use for. */
static bool apply_choices(Compiler *compiler, ParsedRule *rule, unsigned choices) {
  choose_selects(compiler, rule, rule->pattern, &choices);
  if (choices != 1 || !joins(rule->pattern, is_fixed_comparison)) return !choices;
  rule->pattern = negated(compiler, rule->pattern);
  rule->result = negated(compiler, rule->result);
  return true;
}

/* ---- Constants in the pattern ---- */

static unsigned count_bare(const Expression *e, const Expression *variable) {
  if (is_constant_expression(e)) return e == variable;
  unsigned count = 0;
  for (unsigned i = 0; i < e->term.count; i++) count += count_bare(e->operands[i], variable);
  return count;
}

/* `operand` plus or minus one, which fails rather than wrap. */
static Expression *neighbour(Compiler *compiler, Expression *operand, bool upward, bool is_signed) {
  if (is_signed && is_number(operand, upward ? -1 : 0)) return make_number(compiler, "n", upward ? 0 : -1);
  Expression *one = make_number(compiler, "n", is_signed ? -1 : 1);
  Expression *sum = make_operation(compiler, upward != is_signed ? "add" : "sub", operand, one, nullptr);
  sum->term.flags = is_signed ? FLAG_NSW : FLAG_NUW;
  return sum;
}

static void make_strict(Compiler *compiler, const ParsedRule *rule, Expression *comparison) {
  Term *predicate = &comparison->operands[PREDICATE_OPERAND]->term;
  Expression *bound = comparison->operands[1];
  unsigned outcomes = predicate_outcomes((Predicate)predicate->number);
  if (!(outcomes & OUTCOME_EQUAL) || outcomes == OUTCOME_EQUAL || !is_constant_expression(bound)) return;
  bool upward = outcomes & OUTCOME_LESS, is_signed = predicate_is_signed((Predicate)predicate->number);
  predicate->number =
      predicate_with_outcomes((Predicate)predicate->number, outcomes & ~(unsigned)OUTCOME_EQUAL);
  if (bound->term.kind == TERM_VARIABLE && count_bare(rule->pattern, bound) == 1) {
    comparison->operands[1] = arena_copy(compiler->arena, bound, sizeof *bound);
    *bound = *neighbour(compiler, comparison->operands[1], !upward, is_signed);
  } else {
    comparison->operands[1] = neighbour(compiler, bound, upward, is_signed);
  }
}

static void make_all_strict(Compiler *compiler, const ParsedRule *rule, Expression *e) {
  if (is_constant_expression(e)) return;
  for (unsigned i = 0; i < e->term.count; i++) make_all_strict(compiler, rule, e->operands[i]);
  if (is_operation(e, OP_ICMP) && is_fixed_comparison(e)) make_strict(compiler, rule, e);
}

/* A pattern `x >= C` and no more is taken at its word: it is how comparisons become strict. */
static bool is_bare_comparison(const Expression *e) {
  return is_operation(e, OP_ICMP) && e->operands[0]->term.kind == TERM_VARIABLE;
}

static void compile_variant(Compiler *compiler, ParsedRule *rule, bool is_derived) {
  infer_types(compiler, rule);
  link_to_pattern(rule);
  if (!is_bare_comparison(rule->pattern)) make_all_strict(compiler, rule, rule->pattern);
  infer_types(compiler, rule);
  if (!makes_progress(rule)) {
    if (is_derived) return;
    reject(compiler, "the result is not simpler than the pattern");
  }
  CompiledRule compiled = lower_rule(compiler, rule);
  compiled.is_derived = is_derived;
  array_push(compiler->arena, &compiler->rules, compiled);
}

void compile_rule(Compiler *compiler) {
  for (unsigned choices = 0;; choices++) {
    ParsedRule rule = parse_rule(compiler);
    if (!apply_choices(compiler, &rule, choices)) return;
    compile_variant(compiler, &rule, choices);
  }
}
