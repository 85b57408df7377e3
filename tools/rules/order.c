/* Why rewriting ends: every rule makes its expression smaller in one well-founded order.
 *
 * Of two expressions the smaller has operations that weigh less; or failing that, fewer uses of variables;
 * or a root that ranks lower; or the smaller first operand that differs. The ranks thereby define the
 * canonical forms: what ranks lower moves outward, and replaces what ranks higher. */
#include "rules/compiler.h"

#define CALL(name) ((int)OPCODE_COUNT + INTRINSIC_##name)

/* Operations that are not listed rank above these, in the order of their tables. */
static const uint16_t ranks[] = {
    OP_ZEXT,    OP_SEXT,     OP_FPEXT,   OP_UITOFP,  OP_SITOFP,  OP_FNEG,    CALL(FABS),     OP_OR,
    OP_XOR,     OP_AND,      OP_ADD,     OP_SUB,     OP_SHL,     OP_LSHR,    OP_ASHR,        OP_SELECT,
    OP_MUL,     OP_UDIV,     OP_UREM,    OP_SDIV,    OP_SREM,    OP_FADD,    OP_FSUB,        OP_FMUL,
    OP_FDIV,    CALL(ABS),   CALL(UMIN), CALL(UMAX), CALL(SMIN), CALL(SMAX), CALL(UADD_SAT), CALL(USUB_SAT),
    CALL(UCMP), CALL(BSWAP), CALL(EXP2), OP_ICMP,    OP_FCMP,    OP_TRUNC,   OP_FPTRUNC,
};

static int size_of(const Expression *e) {
  if (is_constant_expression(e)) return 0;
  int size = e->term.kind == TERM_OPERATION ? MAX_RULE_TERMS * operation_weight(e->term.op) : 1;
  for (unsigned i = 0; i < e->term.count; i++) size += size_of(e->operands[i]);
  return size;
}

/* Equality, then strict orders, then the others, and unsigned before signed. */
static int predicate_rank(const Expression *e) {
  Predicate predicate = (Predicate)e->term.number;
  if (predicate_is_equality(predicate) || predicate == FCMP_ORD || predicate == FCMP_UNO) return 0;
  return 1 + predicate_is_signed(predicate) + (predicate_outcomes(predicate) & OUTCOME_EQUAL ? 2 : 0);
}

/* Leaves rank lowest: zero, other constants, and variables. */
static int rank_of(const Expression *e) {
  if (e->term.type == RULE_PREDICATE) return predicate_rank(e);
  if (is_constant_expression(e)) return e->term.kind != TERM_NUMBER || e->term.number;
  if (e->term.kind == TERM_VARIABLE) return 2;
  int shape = shape_of(e->term.op, e->term.code);
  for (size_t i = 0; i < COUNT_OF(ranks); i++)
    if (ranks[i] == shape) return 4 + (int)i;
  return 4 + (int)COUNT_OF(ranks) + shape;
}

/* A predicate that is not known is never the smaller. */
static int compare(const Expression *a, const Expression *b) {
  if (a->term.type == RULE_PREDICATE && (a->term.kind != TERM_NUMBER || b->term.kind != TERM_NUMBER))
    return a != b;
  int order = size_of(a) != size_of(b) ? size_of(a) - size_of(b) : rank_of(a) - rank_of(b);
  if (order || !size_of(a)) return order;
  for (unsigned i = 0; i < a->term.count && !order; i++) order = compare(a->operands[i], b->operands[i]);
  return order;
}

bool makes_progress(const ParsedRule *rule) { return compare(rule->result, rule->pattern) < 0; }
