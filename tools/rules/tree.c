/* Builds the decision tree, and prints it and the rules as C.
 *
 * Each way of commuting a pattern gives a sequence of tests, in the order of the slots. The sequences are
 * merged into a trie, in which the tests of one slot's shape or predicate become one switch. */
#include "rules/compiler.h"

#include <stdlib.h>

typedef struct Test {
  TestKind kind;
  uint16_t slot, argument; /* For a switch, the argument is the key. */
  uint32_t rule;
} Test;

typedef struct Branch {
  Test test;
  Array(struct Branch *)children;
} Branch;

typedef struct Tree {
  Arena *arena;
  Branch roots[RULE_SET_COUNT];
  Array(Decision) decisions;
  Array(DecisionEdge) edges;
} Tree;

static int compare_tests(Test a, Test b) {
  const uint32_t left[] = {a.slot, a.kind, a.argument, a.rule},
                 right[] = {b.slot, b.kind, b.argument, b.rule};
  for (size_t i = 0; i < COUNT_OF(left); i++)
    if (left[i] != right[i]) return left[i] < right[i] ? -1 : 1;
  return 0;
}

static Branch *descend(Tree *tree, Branch *parent, Test test) {
  uint32_t at = 0;
  while (at < parent->children.count && compare_tests(parent->children.items[at]->test, test) < 0) at++;
  if (at < parent->children.count && !compare_tests(parent->children.items[at]->test, test))
    return parent->children.items[at];
  array_push(tree->arena, &parent->children, nullptr);
  Branch **children = parent->children.items;
  for (uint32_t i = parent->children.count - 1; i > at; i--) children[i] = children[i - 1];
  children[at] = arena_new(tree->arena, Branch, 1);
  children[at]->test = test;
  return children[at];
}

/* The matcher puts a constant on the right by itself. */
static uint16_t possible_swaps(const CompiledRule *rule) {
  unsigned swaps = 0;
  for (unsigned i = 0; i < rule->rule.pattern_count; i++) {
    const Term *term = &rule->terms[i];
    bool may_swap =
        operands_commute(term) || (term->kind == TERM_OPERATION && opcode_form(term->op) == FORM_COMPARE);
    if (may_swap && !rule->terms[term->operands[1]].is_constant && term->operands[0] != term->operands[1])
      swaps |= 1U << term->number;
  }
  return (uint16_t)swaps;
}

static uint16_t swapped_family(Opcode op, uint16_t family) {
  unsigned swapped = 0;
  for (unsigned bit = 0; bit < 16; bit++)
    if (family >> bit & 1)
      swapped |= predicate_bit(predicate_swapped((Predicate)(bit + (op == OP_ICMP ? ICMP_EQ : 0U))));
  return (uint16_t)swapped;
}

static Branch *add_operation(Tree *tree, Branch *at, const Term *terms, const Term *term, uint16_t slot,
                             bool swapped) {
  at = descend(tree, at, (Test){TEST_SHAPE, slot, shape_of(term->op, term->code), 0});
  const Term *predicate = &terms[term->operands[PREDICATE_OPERAND]];
  if (opcode_form(term->op) == FORM_COMPARE && predicate->kind == TERM_NUMBER) {
    Predicate key = (Predicate)predicate->number;
    at = descend(tree, at, (Test){TEST_PREDICATE, slot, swapped ? predicate_swapped(key) : key, 0});
  } else if (opcode_form(term->op) == FORM_COMPARE) {
    uint16_t family = (uint16_t)predicate->number;
    at = descend(tree, at, (Test){TEST_FAMILY, slot, swapped ? swapped_family(term->op, family) : family, 0});
  }
  return term->flags && !has_edge_argument(term->code)
             ? descend(tree, at, (Test){TEST_FLAGS, slot, term->flags, 0})
             : at;
}

static void add_variant(Tree *tree, const CompiledRule *rule, uint32_t number, uint16_t swaps) {
  const Term *placed[SLOT_COUNT] = {&rule->terms[rule->rule.pattern_count - 1]};
  uint16_t first_slots[MAX_RULE_TERMS] = {};
  Branch *at = &tree->roots[rule->set];
  for (uint16_t slot = 0; slot < (uint16_t)SLOT_COUNT; slot++) {
    const Term *term = placed[slot];
    if (!term || term->type == RULE_PREDICATE) continue;
    unsigned index = (unsigned)(term - rule->terms);
    if (first_slots[index]) {
      at = descend(tree, at, (Test){TEST_SAME, slot, first_slots[index], 0});
      continue;
    }
    first_slots[index] = slot;
    if (term->is_constant) at = descend(tree, at, (Test){TEST_SHAPE, slot, OP_CONSTANT, 0});
    if (trait_of_term(term)) at = descend(tree, at, (Test){TEST_TRAITS, slot, trait_of_term(term), 0});
    if (term->kind == TERM_VARIABLE && term->type == RULE_BOOLEAN)
      at = descend(tree, at, (Test){TEST_TRAITS, slot, TRAIT_MAY_BE_BOOLEAN, 0});
    if (term->kind != TERM_OPERATION) continue;
    bool swapped = swaps >> term->number & 1;
    at = add_operation(tree, at, rule->terms, term, slot, swapped);
    for (unsigned i = 0; i < term->count; i++)
      placed[operand_slot(slot, i < 2 ? i ^ swapped : i)] = &rule->terms[term->operands[i]];
  }
  descend(tree, at, (Test){TEST_NONE, SLOT_COUNT, swaps, number});
}

static bool share_switch(Test a, Test b) {
  return a.kind <= TEST_PREDICATE && a.kind == b.kind && a.slot == b.slot;
}

/* The decision for a branch's children, from the one at `first` on. */
static uint32_t flatten(Tree *tree, const Branch *parent, uint32_t first) {
  if (first == parent->children.count) return 0;
  Branch *const *children = parent->children.items;
  Test test = children[first]->test;
  uint32_t end = first + 1, index = tree->decisions.count;
  while (end < parent->children.count && share_switch(test, children[end]->test)) end++;
  Decision decision = {test.kind, test.slot, test.argument, test.rule, 0, 0};
  array_push(tree->arena, &tree->decisions, decision);
  if (test.kind <= TEST_PREDICATE) {
    decision.argument = (uint16_t)(end - first);
    decision.next = tree->edges.count;
    array_extend(tree->arena, &tree->edges, decision.next + decision.argument);
    for (uint32_t i = first; i < end; i++) {
      DecisionEdge edge = {children[i]->test.argument, flatten(tree, children[i], 0)};
      tree->edges.items[decision.next + i - first] = edge;
      decision.keys |= UINT64_C(1) << edge.key % 64;
    }
  } else if (test.kind != TEST_NONE) {
    decision.next = flatten(tree, children[first], 0);
  }
  decision.sibling = flatten(tree, parent, end);
  tree->decisions.items[index] = decision;
  return index;
}

static void print_bytes(FILE *output, const uint8_t *bytes, size_t count) {
  for (size_t i = 0; i < MAX(count, 1); i++) fprintf(output, "%c%u", i ? ',' : '{', bytes[i]);
  fputc('}', output);
}

static void print_rules(const CompiledRule *const *rules, uint32_t count, FILE *output) {
  fputs("const Term rule_terms[] = {\n", output);
  for (uint32_t i = 0; i < count; i++) {
    for (const Term *term = rules[i]->terms; term < rules[i]->terms + rules[i]->rule.term_count; term++) {
      fprintf(output, "{%u,%u,%u,%u,%u,%u,", term->kind, term->type, term->is_constant, term->is_exact,
              term->op, term->count);
      print_bytes(output, term->operands, term->count);
      fprintf(output, ",%u,%u,%u,%d},", term->code, term->flags, term->optional, term->number);
    }
    fputc('\n', output);
  }
  fputs("};\n\nconst Rule rule_table[] = {\n", output);
  for (uint32_t i = 0, first_term = 0; i < count; first_term += rules[i++]->rule.term_count) {
    const Rule *rule = &rules[i]->rule;
    fprintf(output, "{%u,%u,%u,%u,%u,%u,", first_term, rule->term_count, rule->pattern_count, rule->result,
            rule->holes, rule->type_count);
    print_bytes(output, rule->sorts, rule->type_count);
    fprintf(output, ",%u,", rule->guard_count);
    print_bytes(output, rule->guards, rule->guard_count);
    fprintf(output, "}, // %u: %.*s\n", i, STRING_ARGUMENTS(rules[i]->text));
  }
  fputs("};\n\n", output);
}

static void print_tree(Tree *tree, FILE *output) {
  array_extend(tree->arena, &tree->decisions, 1);
  fputs("const uint32_t rule_roots[RULE_SET_COUNT][SHAPE_COUNT] = {\n", output);
  for (unsigned set = 0; set < RULE_SET_COUNT; set++)
    for (uint32_t i = 0; i < tree->roots[set].children.count; i++) {
      const Branch *root = tree->roots[set].children.items[i];
      fprintf(output, "[%u][%u] = %u,\n", set, root->test.argument, flatten(tree, root, 0));
    }
  fputs("};\n\nconst Decision rule_decisions[] = {\n", output);
  for (const Decision *d = tree->decisions.items; d < tree->decisions.items + tree->decisions.count; d++)
    fprintf(output, "{%u,%u,%u,%u,%u,%#llx},\n", d->test, d->slot, d->argument, d->next, d->sibling,
            (unsigned long long)d->keys);
  fputs("};\n\nconst DecisionEdge rule_edges[] = {\n", output);
  for (uint32_t i = 0; i < tree->edges.count; i++)
    fprintf(output, "{%u,%u},\n", tree->edges.items[i].key, tree->edges.items[i].next);
  fputs("};\n", output);
}

/* Rules that save as much keep the order of their text. */
static int compare_rules(const void *left, const void *right) {
  const CompiledRule *a = *(const CompiledRule *const *)left, *b = *(const CompiledRule *const *)right;
  return a->saving != b->saving ? b->saving - a->saving : (a > b) - (a < b);
}

void print_tables(Compiler *compiler, FILE *output) {
  uint32_t count = compiler->rules.count;
  const CompiledRule **rules = arena_new(compiler->arena, const CompiledRule *, count);
  for (uint32_t i = 0; i < count; i++) rules[i] = &compiler->rules.items[i];
  qsort((void *)rules, count, sizeof *rules, compare_rules);

  Tree tree = {.arena = compiler->arena};
  for (uint32_t i = 0; i < count; i++) {
    unsigned possible = possible_swaps(rules[i]);
    for (unsigned swaps = 0; swaps <= possible; swaps++)
      if (!(swaps & ~possible)) add_variant(&tree, rules[i], i, (uint16_t)swaps);
  }
  fputs("/* Generated from the rule files by nanopt-rules. */\n#include \"simplify/rule.h\"\n\n", output);
  print_rules(rules, count, output);
  print_tree(&tree, output);
}
