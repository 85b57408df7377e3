#include "ir/operation.h"

enum {
  TERMINATES = OPCODE_TERMINATES,
  PAD = OPCODE_PAD,
  PURE = OPCODE_PURE,
  DIVIDES = OPCODE_DIVIDES,
  COMMUTES = OPCODE_COMMUTES,
  ASSOCIATES = OPCODE_ASSOCIATES,
};

const OpcodeInfo opcode_table[OPCODE_COUNT] = {
#define OPCODE(identifier, keyword, form, flags, properties)                                                 \
  [OP_##identifier] = {keyword, FORM_##form, properties, flags},
#include "ir/opcodes.def"
};

const FlagInfo flag_table[FLAG_COUNT] = {
    {FLAG_INBOUNDS, "inbounds"}, {FLAG_NUSW, "nusw"},         {FLAG_NUW, "nuw"},
    {FLAG_NSW, "nsw"},           {FLAG_EXACT, "exact"},       {FLAG_DISJOINT, "disjoint"},
    {FLAG_NNEG, "nneg"},         {FLAG_SAMESIGN, "samesign"}, {FLAG_REASSOC, "reassoc"},
    {FLAG_NNAN, "nnan"},         {FLAG_NINF, "ninf"},         {FLAG_NSZ, "nsz"},
    {FLAG_ARCP, "arcp"},         {FLAG_CONTRACT, "contract"}, {FLAG_AFN, "afn"},
};

const char *const predicate_keywords[PREDICATE_LIMIT] = {
    "false",
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "uno",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "true",
    [ICMP_EQ] = "eq",
    "ne",
    "ugt",
    "uge",
    "ult",
    "ule",
    "sgt",
    "sge",
    "slt",
    "sle",
};

const char *const ordering_keywords[ORDERING_COUNT] = {"",        "unordered", "monotonic", "acquire",
                                                       "release", "acq_rel",   "seq_cst"};

const char *const atomic_update_keywords[UPDATE_COUNT] = {
    "xchg",      "add",       "sub",      "and",      "nand",     "or",          "xor",         "max",
    "min",       "umax",      "umin",     "fadd",     "fsub",     "fmax",        "fmin",        "uinc_wrap",
    "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum",
};

const char *const tail_keywords[TAIL_KIND_COUNT] = {"", "tail", "musttail", "notail"};

enum { EQUAL = OUTCOME_EQUAL, GREATER = OUTCOME_GREATER, LESS = OUTCOME_LESS };

unsigned predicate_outcomes(Predicate predicate) {
  static const uint8_t integer_outcomes[PREDICATE_LIMIT] = {
      [ICMP_EQ] = EQUAL, [ICMP_NE] = LESS | GREATER, [ICMP_UGT] = GREATER, [ICMP_UGE] = GREATER | EQUAL,
      [ICMP_ULT] = LESS, [ICMP_ULE] = LESS | EQUAL,  [ICMP_SGT] = GREATER, [ICMP_SGE] = GREATER | EQUAL,
      [ICMP_SLT] = LESS, [ICMP_SLE] = LESS | EQUAL,
  };
  return predicate_is_float(predicate) ? predicate : integer_outcomes[predicate];
}

Predicate predicate_with_outcomes(Predicate family, unsigned outcomes) {
  if (predicate_is_float(family)) return (Predicate)outcomes;
  bool is_signed = predicate_is_signed(family);
  switch (outcomes) {
  case EQUAL: return ICMP_EQ;
  case LESS | GREATER: return ICMP_NE;
  case GREATER: return is_signed ? ICMP_SGT : ICMP_UGT;
  case GREATER | EQUAL: return is_signed ? ICMP_SGE : ICMP_UGE;
  case LESS: return is_signed ? ICMP_SLT : ICMP_ULT;
  case LESS | EQUAL: return is_signed ? ICMP_SLE : ICMP_ULE;
  default: UNREACHABLE();
  }
}

Predicate predicate_inverse(Predicate predicate) {
  unsigned all = EQUAL | GREATER | LESS | (predicate_is_float(predicate) ? OUTCOME_UNORDERED : 0);
  return predicate_with_outcomes(predicate, predicate_outcomes(predicate) ^ all);
}

Predicate predicate_swapped(Predicate predicate) {
  unsigned outcomes = predicate_outcomes(predicate), order = outcomes & (LESS | GREATER);
  return order == LESS || order == GREATER ? predicate_with_outcomes(predicate, outcomes ^ (LESS | GREATER))
                                           : predicate;
}
