/* Turns a typed rule into terms, and rejects what the matcher could not carry out. */
#include "rules/compiler.h"

static Expression *find_in_pattern(Expression *pattern, const Expression *wanted) {
  for (unsigned i = 0; i < pattern->term.count; i++) {
    Expression *operand = pattern->operands[i];
    if (is_constant_expression(operand)) continue;
    Expression *found = expressions_equal(operand, wanted) ? operand : find_in_pattern(operand, wanted);
    if (found) return found;
  }
  return nullptr;
}

static bool is_within(const Expression *e, const Expression *whole) {
  for (unsigned i = 0; i < whole->term.count; i++)
    if (is_within(e, whole->operands[i])) return true;
  return e == whole;
}

/* A term that is written with flags is always made anew. */
static void link_term(Expression **place, Expression *pattern) {
  Expression *e = *place;
  if (is_constant_expression(e) || is_within(e, pattern)) return;
  Expression *found = e->term.flags || e->term.optional ? nullptr : find_in_pattern(pattern, e);
  if (found) *place = found;
  for (unsigned i = 0; i < e->term.count && !found; i++) link_term(&e->operands[i], pattern);
}

void link_to_pattern(ParsedRule *rule) {
  link_term(&rule->result, rule->pattern);
  for (unsigned i = 0; i < rule->guard_count; i++) link_term(&rule->guards[i], rule->pattern);
}

typedef struct Lowering {
  Compiler *compiler;
  ParsedRule *rule;
  Term *terms;
  String *names;
  uint8_t count, operation_count;
  bool pattern_selects, result_divides, reuses_operation;
} Lowering;

static uint8_t add_term(Lowering *lowering, Expression *e, Term term) {
  if (lowering->count == MAX_RULE_TERMS) reject(lowering->compiler, "the rule is too large");
  lowering->terms[lowering->count] = term;
  lowering->names[lowering->count] = e->name;
  e->is_lowered = true;
  return e->index = lowering->count++;
}

/* The decision tree tests for predicates and for the commonest integers. */
static bool is_tested_number(const Expression *e) {
  if (e->term.type == RULE_PREDICATE) return e->term.kind == TERM_NUMBER;
  return e->signature[0] != 'f' && trait_of_term(&e->term);
}

/* Any other constant expression is matched as a new variable, which a guard then compares with it. */
static uint8_t lower_pattern(Lowering *lowering, Expression *e, unsigned depth) {
  Compiler *compiler = lowering->compiler;
  if (depth > MAX_PATTERN_DEPTH) reject(compiler, "the pattern is too deep");
  Term term = e->term;
  term.is_constant = is_constant_expression(e);
  if (term.is_constant && term.kind != TERM_VARIABLE && !is_tested_number(e)) {
    if (term.type == RULE_PREDICATE) reject(compiler, "a pattern cannot compute a predicate");
    Expression *variable = arena_new(compiler->arena, Expression, 1);
    variable->term = (Term){.kind = TERM_VARIABLE, .type = term.type, .is_constant = true};
    Expression *guard = make_operation(compiler, "identical", variable, e, nullptr);
    guard->term.type = RULE_BOOLEAN;
    add_guard(compiler, lowering->rule, guard);
    return lower_pattern(lowering, variable, depth);
  }
  if (e->is_lowered) return e->index;
  if (term.kind == TERM_FUNCTION && !term.is_constant) reject(compiler, "a guard cannot stand in a pattern");
  for (unsigned i = 0; i < term.count; i++)
    term.operands[i] = lower_pattern(lowering, e->operands[i], depth + 1);
  lowering->pattern_selects |= term.kind == TERM_OPERATION && term.op == OP_SELECT;
  if (term.kind == TERM_OPERATION) term.number = lowering->operation_count++;
  if (lowering->operation_count > MAX_PATTERN_OPERATIONS) reject(compiler, "the pattern is too large");
  e->in_pattern = true;
  return add_term(lowering, e, term);
}

static bool holds_constant(const Expression *e) {
  for (unsigned i = 0; i < e->term.count; i++)
    if (holds_constant(e->operands[i])) return true;
  return is_constant_expression(e) && e->term.type != RULE_PREDICATE;
}

static uint8_t lower_term(Lowering *lowering, Expression *e, bool in_guard) {
  Compiler *compiler = lowering->compiler;
  Term term = e->term;
  term.is_constant = is_constant_expression(e);
  lowering->reuses_operation |= e->in_pattern && term.kind == TERM_OPERATION && holds_constant(e);
  if (e->is_lowered) return e->index;
  if (term.kind == TERM_VARIABLE)
    reject(compiler, "the pattern does not determine `%.*s`", STRING_ARGUMENTS(e->name));
  if (!term.is_constant && !in_guard && (term.kind == TERM_FUNCTION || term.type == RULE_COUNT))
    reject(compiler, "the result has a part that cannot be built");
  if (term.count && e->signature[1] == '*') {
    term.number = e->operands[0]->term.type;
    term.count = 0;
  }
  for (unsigned i = 0; i < term.count; i++) term.operands[i] = lower_term(lowering, e->operands[i], in_guard);
  if (term.kind == TERM_FUNCTION && !term.is_constant && term.code != FUNCTION_SAFE &&
      (term.code < FUNCTION_SAFE || !e->operands[0]->in_pattern))
    reject(compiler, "this guard applies only to constants and parts of the pattern");
  lowering->result_divides |= !in_guard && !term.is_constant && opcode_has(term.op, OPCODE_DIVIDES);
  return add_term(lowering, e, term);
}

/* The matched terms whose poison always reaches the root. */
static uint64_t exposed_terms(const Term *terms, unsigned index) {
  uint64_t exposed = UINT64_C(1) << index;
  for (unsigned i = 0; i < (terms[index].op == OP_SELECT ? 1U : terms[index].count); i++)
    exposed |= exposed_terms(terms, terms[index].operands[i]);
  return exposed;
}

static void mark_exact_terms(Term *terms, const Rule *rule) {
  uint64_t kept = UINT64_C(1) << rule->result, exposed = exposed_terms(terms, rule->pattern_count - 1U);
  for (unsigned i = rule->term_count; i--;) {
    bool is_new = i >= rule->pattern_count;
    terms[i].is_exact = !is_new && (kept & ~exposed) >> i & 1;
    for (unsigned j = 0; j < terms[i].count && (is_new || terms[i].is_exact); j++)
      kept |= UINT64_C(1) << terms[i].operands[j];
  }
}

static int count_operations(const Term *terms, unsigned start, unsigned end) {
  int count = 0;
  for (unsigned i = start; i < end; i++) count += terms[i].kind == TERM_OPERATION && !terms[i].is_constant;
  return count;
}

/* A matched instruction that lives on keeps the holes in its constants. Poison there is harmless if it made
 * the same lane of the root poison, and makes nothing undefined. */
static Holes tolerated_holes(const Lowering *lowering) {
  if (!lowering->reuses_operation) return HOLES_UNDEF;
  return lowering->pattern_selects || lowering->result_divides ? HOLES_NONE : HOLES_POISON;
}

CompiledRule lower_rule(Compiler *compiler, ParsedRule *rule) {
  Lowering lowering = {.compiler = compiler,
                       .rule = rule,
                       .terms = arena_new(compiler->arena, Term, MAX_RULE_TERMS),
                       .names = arena_new(compiler->arena, String, MAX_RULE_TERMS)};
  Rule lowered = {.type_count = rule->type_count};
  memcpy(lowered.sorts, rule->sorts, sizeof lowered.sorts);
  lowered.pattern_count = (uint8_t)(lower_pattern(&lowering, rule->pattern, 0) + 1);
  lowered.result = lower_term(&lowering, rule->result, false);
  int made = count_operations(lowering.terms, lowered.pattern_count, lowering.count);

  /* Guards on constants are cheap, so they go first. */
  for (int constant = 1; constant >= 0; constant--)
    for (unsigned i = rule->guard_count; i--;)
      if (is_constant_expression(rule->guards[i]) == constant)
        lowered.guards[lowered.guard_count++] = lower_term(&lowering, rule->guards[i], true);
  lowered.term_count = lowering.count;
  mark_exact_terms(lowering.terms, &lowered);
  lowered.holes = tolerated_holes(&lowering);
  return (CompiledRule){.rule = lowered,
                        .terms = lowering.terms,
                        .names = lowering.names,
                        .file = compiler->file,
                        .line = compiler->line,
                        .text = compiler->text,
                        .saving = count_operations(lowering.terms, 0, lowered.pattern_count) - made,
                        .set = made ? RULES_REWRITING : RULES_REDUCING};
}
