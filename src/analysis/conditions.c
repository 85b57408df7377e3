/* Two integers are related by the set of outcomes that comparing them can have. Such sets compose along a
 * chain of values, which proves `x & y <= x | z` and carries a known comparison over to a similar one. */
#include "analysis/conditions.h"

#include "analysis/float_facts.h"

enum { LESS = OUTCOME_LESS, EQUAL = OUTCOME_EQUAL, GREATER = OUTCOME_GREATER, ANY = LESS | EQUAL | GREATER };

bool as_comparison(const Function *fn, Value value, bool truth, Comparison *comparison) {
  if (opcode_form(opcode_of(fn, value)) != FORM_COMPARE) return false;
  *comparison = (Comparison){predicate_of(fn, value), operand(fn, value, 0), operand(fn, value, 1)};
  if (!truth) *comparison = comparison_inverse(*comparison);
  if (is_constant(fn, comparison->left)) *comparison = comparison_swapped(*comparison);
  return true;
}

bool as_bits(const Function *fn, Value value, uint64_t *bits) {
  if (!is_constant(fn, value)) return false;
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
  if (row->kind == CONSTANT_INTEGER) return *bits = constant_words(row)[0], row->count == 1;
  if (row->kind == CONSTANT_POISON || !has_facts(fn, value)) return false;
  IntegerFacts facts = value_facts(fn, value);
  *bits = facts.ones;
  return facts_are_exact(facts);
}

static bool is_boolean_constant(const Function *fn, Value value, bool truth) {
  return truth ? value_is_all_ones(fn, value) : value_is_zero(fn, value);
}

bool as_junction(const Function *fn, Value value, bool truth, Value parts[2]) {
  Opcode op = opcode_of(fn, value);
  if ((op != (truth ? OP_AND : OP_OR) && op != OP_SELECT) || width_of(fn, value) != 1) return false;
  parts[0] = operand(fn, value, 0);
  parts[1] = operand(fn, value, op == OP_SELECT && !truth ? 2 : 1);
  return op != OP_SELECT || (is_boolean_constant(fn, operand(fn, value, truth ? 2 : 1), !truth) &&
                             type_of(fn, parts[0]) == type_of(fn, value));
}

Value as_not(const Function *fn, Value value) {
  if (opcode_of(fn, value) != OP_XOR) return NO_VALUE;
  for (uint32_t i = 0; i < 2; i++)
    if (value_is_all_ones(fn, operand(fn, value, 1 - i))) return operand(fn, value, i);
  return NO_VALUE;
}

bool as_range_test(const Function *fn, Comparison comparison, Value *subject, Range *range) {
  uint64_t constant, offset;
  if (predicate_is_float(comparison.predicate) || !as_bits(fn, comparison.right, &constant)) return false;
  *subject = comparison.left;
  *range = range_where(comparison.predicate, facts_width(fn->module, type_of(fn, *subject)), constant);
  if (opcode_of(fn, *subject) == OP_ADD && as_bits(fn, operand(fn, *subject, 1), &offset)) {
    *subject = operand(fn, *subject, 0);
    *range = range_plus(*range, -offset);
  }
  return true;
}

/* ---- Order ---- */

static unsigned reversed(unsigned outcomes) {
  return (outcomes & EQUAL) | (outcomes & LESS ? GREATER : 0U) | (outcomes & GREATER ? LESS : 0U);
}

/* Of a to c, from those of a to b and of b to c. */
static unsigned chained(unsigned first, unsigned second) {
  if (first & second & EQUAL && (first | second) != ANY) return first | second;
  if (first == EQUAL || second == EQUAL) return first == EQUAL ? second : first;
  return (first | second) & LESS && (first | second) & GREATER ? ANY : (first | second) & ~(unsigned)EQUAL;
}

static unsigned outcomes_by_facts(IntegerFacts a, IntegerFacts b, bool is_signed) {
  return (facts_compare(is_signed ? ICMP_SLT : ICMP_ULT, a, b) != KNOWN_FALSE ? LESS : 0U) |
         (facts_compare(is_signed ? ICMP_SGT : ICMP_UGT, a, b) != KNOWN_FALSE ? GREATER : 0U) |
         (facts_compare(ICMP_EQ, a, b) != KNOWN_FALSE ? EQUAL : 0U);
}

static unsigned outcomes_to_number(const Function *fn, Value value, uint64_t number, bool is_signed) {
  if (!has_facts(fn, value)) return ANY;
  IntegerFacts facts = value_facts_at_depth(fn, value, 1);
  return outcomes_by_facts(facts, facts_exactly(facts.width, number), is_signed);
}

/* How a binary operation compares with one of its operands. */
static unsigned binary_to_operand(const Function *fn, Value value, uint32_t position, bool is_signed) {
  Opcode op = opcode_of(fn, value);
  if (position && !opcode_has(op, OPCODE_COMMUTES)) return op == OP_UREM && !is_signed ? LESS : ANY;
  Value self = operand(fn, value, position), other = operand(fn, value, 1 - position);
  Flags flags = flags_of(fn, value);
  bool never_wraps = flags & (is_signed ? FLAG_NSW : FLAG_NUW) || flags & FLAG_DISJOINT;
  if (op == OP_ADD || op == OP_SUB || op == OP_XOR || flags & FLAG_DISJOINT) {
    unsigned sign = outcomes_to_number(fn, other, 0, is_signed);
    return never_wraps ? (op == OP_SUB ? reversed(sign) : sign) : LESS | GREATER | (sign & EQUAL);
  }
  if (is_signed && op == OP_OR) return outcomes_to_number(fn, other, 0, true) & LESS ? ANY : GREATER | EQUAL;
  if (is_signed && op == OP_AND) return outcomes_to_number(fn, other, 0, true) != LESS ? ANY : LESS | EQUAL;
  if (is_signed) return ANY;
  if (op == OP_OR || op == OP_AND || op == OP_UREM) return (op == OP_OR ? GREATER : LESS) | EQUAL;
  if (op != OP_LSHR && op != OP_UDIV && op != OP_SHL && op != OP_MUL) return ANY;
  bool grows = op == OP_SHL || op == OP_MUL;
  unsigned factor = outcomes_to_number(fn, other, op == OP_MUL || op == OP_UDIV, false);
  unsigned equal = factor != GREATER || !is_known_nonzero(fn, self) ? EQUAL : 0;
  if (!grows) return LESS | equal;
  if (never_wraps) return factor & LESS ? ANY : GREATER | equal;
  return flags & FLAG_NSW ? LESS | GREATER | equal : ANY;
}

static unsigned intrinsic_to_operand(Intrinsic intrinsic, uint32_t position, bool is_signed) {
  if (intrinsic == (is_signed ? INTRINSIC_SMAX : INTRINSIC_UMAX)) return GREATER | EQUAL;
  if (intrinsic == (is_signed ? INTRINSIC_SMIN : INTRINSIC_UMIN)) return LESS | EQUAL;
  if (intrinsic == INTRINSIC_UADD_SAT && !is_signed) return GREATER | EQUAL;
  if (intrinsic == INTRINSIC_USUB_SAT && !is_signed && !position) return LESS | EQUAL;
  if (intrinsic == INTRINSIC_ABS && !position) return (is_signed ? GREATER : LESS) | EQUAL;
  return ANY;
}

static unsigned order_of(const Function *fn, Value a, Value b, bool is_signed, unsigned length);

/* What the operands of `a` say. */
static unsigned order_through(const Function *fn, Value a, Value b, bool is_signed, unsigned length) {
  Intrinsic intrinsic = intrinsic_of(fn, a);
  bool is_binary = opcode_form(opcode_of(fn, a)) == FORM_BINARY;
  if (!is_binary && (!intrinsic || intrinsic_to_operand(intrinsic, 0, is_signed) == ANY)) return ANY;
  unsigned outcomes = ANY, either = 0;
  for (uint32_t i = 0; i < 2; i++) {
    unsigned step = is_binary ? 0 : intrinsic_to_operand(intrinsic, i, is_signed);
    unsigned rest = step == ANY ? ANY : order_of(fn, operand(fn, a, i), b, is_signed, length + 1);
    if (rest != ANY) outcomes &= chained(is_binary ? binary_to_operand(fn, a, i, is_signed) : step, rest);
    either |= rest;
  }
  return is_binary || intrinsic == INTRINSIC_UADD_SAT ? outcomes : outcomes & either;
}

/* x + a against x + b */
static unsigned order_of_sums(const Function *fn, Value a, Value b, bool is_signed, unsigned length) {
  if (opcode_of(fn, a) != OP_ADD || opcode_of(fn, b) != OP_ADD) return ANY;
  for (uint32_t i = 0; i < 4; i++) {
    if (operand(fn, a, i / 2) != operand(fn, b, i % 2)) continue;
    unsigned outcomes =
        order_of(fn, operand(fn, a, 1 - i / 2), operand(fn, b, 1 - i % 2), is_signed, length + 1);
    bool never_wrap = flags_of(fn, a) & flags_of(fn, b) & (is_signed ? FLAG_NSW : FLAG_NUW);
    return never_wrap ? outcomes : outcomes | reversed(outcomes);
  }
  return ANY;
}

static unsigned order_of(const Function *fn, Value a, Value b, bool is_signed, unsigned length) {
  if (a == b) return EQUAL;
  if (is_constant(fn, a) && is_constant(fn, b))
    return has_facts(fn, a) ? outcomes_by_facts(value_facts(fn, a), value_facts(fn, b), is_signed) : ANY;
  if (length >= LIMIT_ORDER_CHAIN) return ANY;
  return order_through(fn, a, b, is_signed, length) & reversed(order_through(fn, b, a, is_signed, length)) &
         order_of_sums(fn, a, b, is_signed, length);
}

static Truth truth_among(Predicate predicate, unsigned possible) {
  unsigned outcomes = predicate_outcomes(predicate);
  if (!(possible & ~outcomes)) return KNOWN_TRUE;
  return possible & outcomes ? NOT_KNOWN : KNOWN_FALSE;
}

Truth comparison_truth(const Function *fn, Comparison comparison) {
  Predicate predicate = comparison.predicate;
  Value left = comparison.left, right = comparison.right;
  if (predicate_is_float(predicate)) return truth_among(predicate, float_outcomes(fn, left, right, 0));
  if (!is_constant(fn, right)) {
    Truth truth = truth_among(predicate, order_of(fn, left, right, predicate_is_signed(predicate), 0));
    if (truth != NOT_KNOWN) return truth;
  }
  if (!has_facts(fn, left)) return NOT_KNOWN;
  IntegerFacts bound = value_facts(fn, right);
  if (facts_are_unknown(bound) && !is_constant(fn, left)) return NOT_KNOWN;
  return facts_compare(predicate, value_facts(fn, left), bound);
}

/* ---- Implication ---- */

static Truth float_comparison_implies(const Function *fn, Comparison known, Comparison query) {
  if (known.left == query.left && known.right == query.right)
    return truth_among(query.predicate, predicate_outcomes(known.predicate));
  ClassTest fact, test;
  if (!comparison_as_class_test(fn, known, &fact) || !comparison_as_class_test(fn, query, &test) ||
      fact.subject != test.subject)
    return NOT_KNOWN;
  Float first, second;
  if (known.left == query.left && as_float(fn, known.right, &first) && as_float(fn, query.right, &second) &&
      !float_is_nan(first) && !float_is_nan(second) && !may_flush_subnormals(fn)) {
    unsigned outcomes = predicate_outcomes(known.predicate);
    unsigned ordered = outcomes & ANY ? chained(outcomes & ANY, float_compare(first, second)) : 0;
    Truth truth = truth_among(query.predicate, ordered | (outcomes & OUTCOME_UNORDERED));
    if (truth != NOT_KNOWN) return truth;
  }
  if (!(fact.if_true & test.if_false)) return KNOWN_TRUE;
  return fact.if_true & test.if_true ? NOT_KNOWN : KNOWN_FALSE;
}

/* The outcomes of a known comparison, in the order that another predicate uses. */
static unsigned outcomes_as_seen_by(Predicate known, Predicate query) {
  unsigned outcomes = predicate_outcomes(known);
  bool same_order = predicate_is_equality(query) || predicate_is_signed(known) == predicate_is_signed(query);
  return same_order ? outcomes : outcomes | reversed(outcomes);
}

/* The left sides are the same. */
static Truth shared_operand_implies(const Function *fn, Comparison known, Comparison query) {
  unsigned outcomes = outcomes_as_seen_by(known.predicate, query.predicate);
  bool is_signed =
      predicate_is_signed(predicate_is_equality(query.predicate) ? known.predicate : query.predicate);
  Truth truth =
      truth_among(query.predicate, chained(outcomes, order_of(fn, known.right, query.right, is_signed, 0)));
  if (truth != NOT_KNOWN || !has_facts(fn, known.left)) return truth;
  IntegerFacts subject = facts_where(value_facts_at_depth(fn, known.left, 2), known.predicate,
                                     value_facts_at_depth(fn, known.right, 2));
  return facts_compare(query.predicate, subject, value_facts_at_depth(fn, query.right, 2));
}

Truth comparison_implies(const Function *fn, Comparison known, Comparison query) {
  if (type_of(fn, known.left) != type_of(fn, query.left)) return NOT_KNOWN;
  if (predicate_is_float(known.predicate))
    return float_comparison_implies(fn, known, known.left == query.right ? comparison_swapped(query) : query);

  Value subject, other;
  Range given, tested;
  if (as_range_test(fn, known, &subject, &given) && as_range_test(fn, query, &other, &tested)) {
    if (subject != other) return NOT_KNOWN;
    if (range_includes(tested, given)) return KNOWN_TRUE;
    return range_includes(range_complement(tested), given) ? KNOWN_FALSE : NOT_KNOWN;
  }
  for (unsigned turn = 0; turn < 4; turn++) {
    Comparison fact = turn & 1 ? comparison_swapped(known) : known;
    Comparison test = turn & 2 ? comparison_swapped(query) : query;
    if (fact.left == test.left) return shared_operand_implies(fn, fact, test);
  }
  return NOT_KNOWN;
}

static Predicate other_signedness(Predicate predicate) {
  return predicate_with_outcomes(predicate_is_signed(predicate) ? ICMP_ULT : ICMP_SLT,
                                 predicate_outcomes(predicate));
}

static Truth implies_comparison(const Function *fn, Value known, bool truth, Comparison query,
                                unsigned depth) {
  Comparison fact;
  if (as_comparison(fn, known, truth, &fact)) {
    Truth result = comparison_implies(fn, fact, query);
    if (result != NOT_KNOWN || !(flags_of(fn, known) & FLAG_SAMESIGN)) return result;
    fact.predicate = other_signedness(fact.predicate);
    return comparison_implies(fn, fact, query);
  }
  Value parts[2];
  if (depth == LIMIT_CONDITION_DEPTH) return NOT_KNOWN;
  if (as_not(fn, known)) return implies_comparison(fn, as_not(fn, known), !truth, query, depth + 1);
  if (!as_junction(fn, known, truth, parts)) return NOT_KNOWN;
  Truth result = implies_comparison(fn, parts[0], truth, query, depth + 1);
  return result != NOT_KNOWN ? result : implies_comparison(fn, parts[1], truth, query, depth + 1);
}

Truth condition_implies_comparison(const Function *fn, Value known, bool truth, Comparison query) {
  return implies_comparison(fn, known, truth, query, 0);
}

static Truth class_test_implies(const Function *fn, Value known, bool truth, Value query) {
  ClassTest fact, test;
  if (!as_class_test(fn, known, &fact) || !as_class_test(fn, query, &test) || fact.subject != test.subject)
    return NOT_KNOWN;
  FloatClasses classes = truth ? fact.if_true : fact.if_false;
  if (!(classes & test.if_false)) return KNOWN_TRUE;
  return classes & test.if_true ? NOT_KNOWN : KNOWN_FALSE;
}

static Truth implies_condition(const Function *fn, Value known, bool truth, Value query, unsigned depth) {
  if (known == query) return truth_from(truth);
  if (depth == LIMIT_CONDITION_DEPTH) return NOT_KNOWN;
  Value parts[2];
  if (as_not(fn, query)) return truth_not(implies_condition(fn, known, truth, as_not(fn, query), depth + 1));
  if (as_not(fn, known)) return implies_condition(fn, as_not(fn, known), !truth, query, depth + 1);
  for (unsigned is_and = 0; is_and < 2; is_and++) {
    if (!as_junction(fn, query, is_and, parts)) continue;
    Truth first = implies_condition(fn, known, truth, parts[0], depth + 1);
    Truth second = implies_condition(fn, known, truth, parts[1], depth + 1);
    if (first == truth_from(!is_and) || second == truth_from(!is_and)) return truth_from(!is_and);
    if (first == second && first != NOT_KNOWN) return first;
  }
  if (as_junction(fn, known, truth, parts)) {
    Truth result = implies_condition(fn, parts[0], truth, query, depth + 1);
    return result != NOT_KNOWN ? result : implies_condition(fn, parts[1], truth, query, depth + 1);
  }
  if (intrinsic_of(fn, known) == INTRINSIC_IS_FPCLASS || intrinsic_of(fn, query) == INTRINSIC_IS_FPCLASS)
    return class_test_implies(fn, known, truth, query);
  Comparison comparison;
  return as_comparison(fn, query, true, &comparison) ? implies_comparison(fn, known, truth, comparison, depth)
                                                     : NOT_KNOWN;
}

Truth condition_implies(const Function *fn, Value known, bool truth, Value query) {
  return type_of(fn, known) == type_of(fn, query) ? implies_condition(fn, known, truth, query, 0) : NOT_KNOWN;
}

/* ---- Facts under a condition ---- */

static IntegerFacts facts_given_comparison(const Function *fn, Value value, IntegerFacts facts,
                                           Comparison known, unsigned depth) {
  if (known.right == value) known = comparison_swapped(known);
  if (known.left == value)
    return facts_where(facts, known.predicate, value_facts_at_depth(fn, known.right, depth));
  Opcode op = opcode_of(fn, known.left);
  uint64_t mask, bits;
  if (opcode_form(op) != FORM_BINARY || operand(fn, known.left, 0) != value ||
      !as_bits(fn, operand(fn, known.left, 1), &mask) || !as_bits(fn, known.right, &bits))
    return facts;
  if (op == OP_ADD)
    return facts_both(facts,
                      facts_of_range(range_plus(range_where(known.predicate, facts.width, bits), -mask)));
  if (op == OP_AND && known.predicate == ICMP_NE && !bits) {
    facts = facts_where(facts, ICMP_NE, facts_exactly(facts.width, 0));
    return is_power_of_two(mask) ? facts_both(facts, facts_of_bits(facts.width, 0, mask)) : facts;
  }
  if ((op != OP_AND && op != OP_OR) || known.predicate != ICMP_EQ) return facts;
  if (op == OP_OR) mask = ~mask;
  return facts_both(facts, facts_of_bits(facts.width, mask & ~bits, mask & bits));
}

IntegerFacts facts_given(const Function *fn, Value value, IntegerFacts facts, Value known, bool truth,
                         unsigned depth) {
  if (known == value) return facts_exactly(1, truth);
  Comparison comparison;
  if (opcode_of(fn, known) == OP_ICMP && as_comparison(fn, known, truth, &comparison))
    return facts_given_comparison(fn, value, facts, comparison, depth);
  Value parts[2];
  if (depth >= LIMIT_FACTS_DEPTH) return facts;
  if (as_not(fn, known)) return facts_given(fn, value, facts, as_not(fn, known), !truth, depth + 1);
  if (!as_junction(fn, known, truth, parts)) return facts;
  facts = facts_given(fn, value, facts, parts[0], truth, depth + 1);
  return facts_given(fn, value, facts, parts[1], truth, depth + 1);
}
