/* The rule compiler. A rule's text passes through these files in turn:
 *
 *   source.c    joins lines, and spells out families and alternatives
 *   parse.c     makes expressions of a pattern, a result and guards
 *   variants.c  derives the rules that follow by inverting comparisons
 *   typing.c    infers types
 *   order.c     rejects a rule that does not make progress
 *   lower.c     writes the terms of simplify/rule.h
 *
 * Then tree.c prints the rules and their decision tree as C, or check.c verifies them. */
#pragma once

#include "simplify/rule.h"

#include <stdio.h>

typedef struct Expression {
  Term term; /* Without its operands. `type` is a type variable until typing ends. */
  struct Expression *operands[MAX_TERM_OPERANDS];
  const char *signature; /* As in rule_functions.def. */
  String name;           /* Of a variable or a named term. */
  bool is_typed, in_pattern, is_lowered;
  uint8_t index; /* Among the lowered terms. */
} Expression;

typedef struct ParsedRule {
  Expression *pattern, *result, *guards[MAX_RULE_GUARDS];
  uint8_t guard_count;
  uint8_t type_count, sorts[MAX_RULE_TYPES];
} ParsedRule;

typedef struct CompiledRule {
  Rule rule;
  const Term *terms;
  const String *names; /* By term. */
  const char *file;
  uint32_t line;
  String text;
  bool is_derived;
  int saving; /* Operations in the pattern, less those that the result makes. */
  RuleSet set;
} CompiledRule;

typedef Array(String) StringArray;

typedef struct Family {
  StringArray words;
  StringArray rows; /* Each has one replacement for each word. */
} Family;

typedef struct Definition {
  String name, body;
  StringArray parameters;
} Definition;

typedef struct Compiler {
  Arena *arena;
  const char *file;
  uint32_t line;
  String text; /* Of the rule at hand. */
  Array(Family) families;
  Array(Definition) definitions;
  Array(CompiledRule) rules;
  jmp_buf *on_error; /* Skips the statement at hand. */
  uint32_t error_count;
} Compiler;

/* ---- source.c ---- */

void compile_file(Compiler *compiler, const char *path);
[[noreturn, gnu::format(printf, 2, 3)]] void reject(Compiler *compiler, const char *format, ...);
bool is_word_character(char character);
String trim(String text);

/* ---- parse.c ---- */

ParsedRule parse_rule(Compiler *compiler);
Expression *make_number(Compiler *compiler, const char *signature, int number);
/* By its name in the notation. The last operands may be null. */
Expression *make_operation(Compiler *compiler, const char *name, Expression *first, Expression *second,
                           Expression *third);
bool expressions_equal(const Expression *a, const Expression *b);
bool is_constant_expression(const Expression *expression);
bool operands_commute(const Term *term);

static inline bool is_operation(const Expression *expression, Opcode op) {
  return expression->term.kind == TERM_OPERATION && expression->term.op == op;
}

/* ---- variants.c ---- */

/* Compiles the rule at hand and its variants. */
void compile_rule(Compiler *compiler);
void add_guard(Compiler *compiler, ParsedRule *rule, Expression *guard);

/* ---- typing.c ---- */

void infer_types(Compiler *compiler, ParsedRule *rule);

/* ---- order.c ---- */

bool makes_progress(const ParsedRule *rule);

/* ---- lower.c ---- */

/* Makes the result and the guards share the terms that the pattern has already. */
void link_to_pattern(ParsedRule *rule);
CompiledRule lower_rule(Compiler *compiler, ParsedRule *rule);

/* ---- tree.c and check.c ---- */

void print_tables(Compiler *compiler, FILE *output);
/* Reports a counterexample to standard error if there is one. `effort` multiplies the number of cases. */
bool check_rule(const CompiledRule *rule, unsigned effort);
