/* Infers a rule's types by unification. Each expression starts with a type variable of its own, and the
 * letters of its signature say which variables are one and what sorts they may have. */
#include "rules/compiler.h"

typedef struct Typing {
  Compiler *compiler;
  Array(Expression *)expressions; /* By type variable, after the fixed types. */
  uint8_t parents[UINT8_MAX], sorts[UINT8_MAX];
} Typing;

static uint8_t find(const Typing *typing, uint8_t type) {
  while (typing->parents[type] != type) type = typing->parents[type];
  return type;
}

static void restrict_sort(Typing *typing, uint8_t type, unsigned sorts) {
  if (!(typing->sorts[find(typing, type)] &= (uint8_t)sorts))
    reject(typing->compiler, "the types do not agree");
}

static void unify(Typing *typing, uint8_t a, uint8_t b) {
  uint8_t low = MIN(find(typing, a), find(typing, b)), high = MAX(find(typing, a), find(typing, b));
  if (low != high && high < FIRST_MATCHED_TYPE) reject(typing->compiler, "the types do not agree");
  restrict_sort(typing, low, typing->sorts[high]);
  typing->parents[high] = low;
}

static void apply_letter(Typing *typing, uint8_t type, char letter) {
  if (letter == 'b' || letter == 'p') unify(typing, type, letter == 'b' ? RULE_BOOLEAN : RULE_PREDICATE);
  if (letter == 'n' || letter == 'm') restrict_sort(typing, type, SORT_INTEGER);
  if (letter == 'f' || letter == 'g') restrict_sort(typing, type, SORT_FLOAT);
  if (letter == 'q') restrict_sort(typing, type, SORT_INTEGER | SORT_POINTER);
}

static void visit(Typing *typing, Expression *e) {
  if (e->is_typed) return;
  if (FIRST_MATCHED_TYPE + typing->expressions.count == UINT8_MAX)
    reject(typing->compiler, "the rule is too large");
  e->is_typed = true;
  e->term.type = (uint8_t)(FIRST_MATCHED_TYPE + typing->expressions.count);
  array_push(typing->compiler->arena, &typing->expressions, e);
  if (e->term.kind == TERM_VARIABLE && e->term.is_constant)
    restrict_sort(typing, e->term.type, SORT_INTEGER | SORT_FLOAT);

  uint8_t types[1 + MAX_TERM_OPERANDS] = {e->term.type};
  for (unsigned i = 0; i <= e->term.count; i++) {
    if (i) {
      visit(typing, e->operands[i - 1]);
      types[i] = e->operands[i - 1]->term.type;
    }
    apply_letter(typing, types[i], e->signature[i]);
    unify(typing, types[i], types[strchr(e->signature, e->signature[i]) - e->signature]);
  }
}

/* Equal pointers are not interchangeable, so a type that is both compared and passed on is no pointer. */
static void exclude_pointers(Typing *typing, const ParsedRule *rule) {
  uint8_t root = find(typing, rule->pattern->term.type);
  for (uint32_t i = 0; i < typing->expressions.count; i++) {
    const Expression *e = typing->expressions.items[i];
    if (is_operation(e, OP_ICMP) && find(typing, e->operands[0]->term.type) == root)
      restrict_sort(typing, root, SORT_INTEGER);
  }
}

void infer_types(Compiler *compiler, ParsedRule *rule) {
  Typing typing = {.compiler = compiler};
  for (uint8_t type = 0; type < UINT8_MAX; type++) {
    typing.parents[type] = type;
    typing.sorts[type] = type < FIRST_MATCHED_TYPE ? SORT_INTEGER : SORT_ANY;
  }
  visit(&typing, rule->pattern);
  uint32_t matched_limit = FIRST_MATCHED_TYPE + typing.expressions.count;
  visit(&typing, rule->result);
  unify(&typing, rule->pattern->term.type, rule->result->term.type);
  for (unsigned i = 0; i < rule->guard_count; i++) {
    visit(&typing, rule->guards[i]);
    unify(&typing, rule->guards[i]->term.type, RULE_BOOLEAN);
  }
  exclude_pointers(&typing, rule);

  /* A type that the pattern does not settle is that of counts, as in `width(x) <u width(y)`. */
  uint8_t numbers[UINT8_MAX] = {RULE_BOOLEAN, RULE_PREDICATE, RULE_COUNT};
  memset(rule->sorts, SORT_INTEGER, sizeof rule->sorts);
  rule->type_count = FIRST_MATCHED_TYPE;
  for (uint32_t i = 0; i < typing.expressions.count; i++) {
    Expression *e = typing.expressions.items[i];
    uint8_t type = find(&typing, e->term.type);
    if (type >= matched_limit) {
      restrict_sort(&typing, type, SORT_INTEGER);
      type = RULE_COUNT;
    } else if (type == e->term.type) {
      if (rule->type_count == MAX_RULE_TYPES) reject(compiler, "too many types");
      rule->sorts[rule->type_count] = typing.sorts[type];
      numbers[type] = rule->type_count++;
    }
    e->term.type = numbers[type];
    e->is_typed = false;
  }
}
