/* Algebraic rules in the form to which tools/rules/ compiles the files in rules/, and in which both the
 * matcher and the checker read them. docs/rules.md describes the notation.
 *
 * A rule is an array of terms, each after its operands. The pattern comes first and ends with its root; a
 * result or guard that mentions one of those terms means the value that it matched. */
#pragma once

#include "ir/operation.h"

typedef enum TermKind : uint8_t {
  TERM_VARIABLE,  /* Any value; or if `is_constant`, a constant or a predicate. */
  TERM_NUMBER,    /* `number`: an integer, a predicate, or twice a float. */
  TERM_OPERATION, /* `op`, and for a call the intrinsic in `code`. */
  TERM_FUNCTION,  /* The RuleFunction in `code`. */
} TermKind;

typedef enum RuleFunction {
#define RULE_FUNCTION(identifier, ...) FUNCTION_##identifier,
#include "simplify/rule_functions.def"
} RuleFunction;

/* The types of a rule are numbered. All but these three are whatever the pattern matches. */
enum { RULE_BOOLEAN, RULE_PREDICATE, RULE_COUNT, FIRST_MATCHED_TYPE, MAX_RULE_TYPES = 8 };
enum { PREDICATE_WIDTH = 8, COUNT_WIDTH = 32 };
/* What a type, or its lanes, may be. */
enum { SORT_INTEGER = 1, SORT_FLOAT = 2, SORT_POINTER = 4, SORT_ANY = 7 };

/* Stands for a true second argument of abs, ctlz and cttz, which terms leave out. */
enum { FLAG_EDGE_IS_POISON = FLAG_NSW };
static inline bool has_edge_argument(unsigned intrinsic) {
  return intrinsic == INTRINSIC_ABS || intrinsic == INTRINSIC_CTLZ || intrinsic == INTRINSIC_CTTZ;
}

/* How many plain instructions an operation is worth. */
static inline int operation_weight(Opcode op) {
  return opcode_has(op, OPCODE_DIVIDES) ? 3 : op == OP_MUL ? 2 : 1;
}

enum { MAX_TERM_OPERANDS = 3, PREDICATE_OPERAND = 2, MAX_RULE_TERMS = 64, MAX_RULE_GUARDS = 8 };

typedef struct Term {
  TermKind kind;
  uint8_t type;
  bool is_constant : 1;
  /* It outlives the match although the pattern might not have chosen it, so it may promise no more than its
   * term says: any more could be poison that the pattern's select would have stopped. */
  bool is_exact : 1;
  Opcode op;
  uint8_t count, operands[MAX_TERM_OPERANDS];
  uint16_t code;
  Flags flags;    /* Required of a match, or given to a new instruction. */
  Flags optional; /* A new instruction gets those that every matched term marked with them has. */
  /* Also the `predicate_bit`s of a variable, the type that a function measures, and the position of an
   * operation among those of the pattern. */
  int16_t number;
} Term;

static inline unsigned predicate_bit(unsigned predicate) { return 1U << predicate % 16; }

/* Which lanes of a matched constant may be read as a copy of another lane. */
typedef enum Holes : uint8_t { HOLES_NONE, HOLES_POISON, HOLES_UNDEF } Holes;

typedef struct Rule {
  uint32_t first_term;
  uint8_t term_count, pattern_count, result;
  Holes holes;
  uint8_t type_count, sorts[MAX_RULE_TYPES];
  uint8_t guard_count, guards[MAX_RULE_GUARDS];
} Rule;

/* ---- The decision tree ---- */

/* The root of a match stands in slot 0. */
enum { MAX_PATTERN_DEPTH = 5, MAX_PATTERN_OPERATIONS = 16, SLOT_COUNT = 364 };
static inline unsigned operand_slot(unsigned slot, unsigned position) { return 3 * slot + 1 + position; }

enum { SHAPE_COUNT = (int)OPCODE_COUNT + INTRINSIC_COUNT };
static inline uint16_t shape_of(Opcode op, unsigned intrinsic) {
  return (uint16_t)(op == OP_CALL ? OPCODE_COUNT + intrinsic : op);
}

/* A constant has one of these if each of its lanes does that is neither undef nor poison. */
enum { TRAIT_ALL_ONES = 1, TRAIT_ZERO = 2, TRAIT_ONE = 4, TRAIT_SIGNED_MIN = 8, TRAIT_SIGNED_MAX = 16 };
/* It only spares work: binding checks all types. */
enum { TRAIT_MAY_BE_BOOLEAN = 32 };

/* The trait by which the tree tests for a constant term, or 0. */
static inline uint16_t trait_of_term(const Term *term) {
  if (term->kind == TERM_NUMBER)
    return term->number >= -1 && term->number <= 1 ? (uint16_t)(1 << (term->number + 1)) : 0;
  if (term->kind != TERM_FUNCTION) return 0;
  return term->code == FUNCTION_SIGNED_MIN   ? TRAIT_SIGNED_MIN
         : term->code == FUNCTION_SIGNED_MAX ? TRAIT_SIGNED_MAX
                                             : 0;
}

typedef enum TestKind : uint8_t {
  TEST_SHAPE,     /* Has an edge for each shape. */
  TEST_PREDICATE, /* Has an edge for each predicate. */
  TEST_FAMILY,    /* Passes if `argument` has the predicate's `predicate_bit`. */
  TEST_FLAGS,     /* Passes if the operation has the flags in `argument`. */
  TEST_TRAITS,    /* Passes if the value has the trait in `argument`. */
  TEST_SAME,      /* Passes if slot `argument` holds the same value. */
  TEST_NONE,      /* A leaf: the rule numbered `next` has the right shape. */
} TestKind;

/* Whatever a test finds, the search also goes on to `sibling`. Decision 0 is none. */
typedef struct Decision {
  TestKind test;
  uint16_t slot;
  uint16_t argument; /* For a switch, its number of edges. For a leaf, see `Candidate.swaps`. */
  uint32_t next;     /* For a switch, its first edge. */
  uint32_t sibling;
  uint64_t keys; /* For a switch, a bit for each key modulo 64, which spares most searches of the edges. */
} Decision;

typedef struct DecisionEdge {
  uint16_t key;
  uint32_t next;
} DecisionEdge;

typedef struct Candidate {
  uint32_t rule;
  uint16_t swaps; /* Bit n: the operands of the pattern's nth operation matched the other way round. */
} Candidate;

/* Reductions make no instruction, and rewrites do. */
typedef enum RuleSet { RULES_REDUCING, RULES_REWRITING, RULE_SET_COUNT } RuleSet;

/* Generated. Rules that save more come first, and edges are sorted by key. */
extern const Term rule_terms[];
extern const Rule rule_table[];
extern const Decision rule_decisions[];
extern const DecisionEdge rule_edges[];
extern const uint32_t rule_roots[RULE_SET_COUNT][SHAPE_COUNT];
