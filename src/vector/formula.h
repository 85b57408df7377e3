/* Formulas: the values of one iteration of a loop, as a graph without control flow.
 *
 * The vectorizer reasons on these rather than on the IR, which it leaves untouched until it has a plan.
 * Formulas are interned, so two that compute the same thing in the same way are one pointer. That makes
 * "substitute and compare" the way to recognize what a loop means.
 *
 * All logic is written with `select`: `a && b` is `a ? b : false`, and `!a` is `a ? false : true`. So one set
 * of rules simplifies it, and poison never leaks from a path that is not taken. */
#pragma once

#include "analysis/evolution.h"
#include "ir/ir.h"

/* One bit for each header phi that is not an induction. */
typedef uint64_t StateSet;
enum { MAX_STATES = 64, MAX_FORMULA_OPERANDS = 3 };

static inline StateSet state_bit(uint32_t index) { return UINT64_C(1) << index; }

typedef enum FormulaKind {
  FORMULA_INVARIANT, /* `value` */
  FORMULA_AFFINE,    /* `evolution`, and perhaps `row_step`. */
  FORMULA_STATE,     /* State `number`, as the iteration finds it. */
  FORMULA_OPERATION, /* A pure operation. A getelementptr has one index, and a call is to an intrinsic. */
  FORMULA_LOAD,      /* From operand 0, after the first `number` stores of the iteration. */
} FormulaKind;

typedef const struct FormulaRow *Formula;

typedef struct FormulaRow {
  FormulaKind kind;
  Operation operation; /* Its type is that of any kind of formula. */
  uint32_t number;
  /* Besides an invariant itself: the instruction that the formula came from, if any. */
  Value value;
  Evolution evolution;
  /* In a flattened nest, a value that is not affine in the flat iteration k is
   * `start + step * (k % row_length) + row_step * (k / row_length)`. */
  Expression row_step;
  uint32_t operand_count;
  Formula operands[MAX_FORMULA_OPERANDS];
  Formula mask;  /* A load or division runs only where this holds. Null means always. */
  bool may_trap; /* It is a load, or a division by what may be zero. */

  bool is_merged; /* It stands for loads whose alias metadata differs, so that of `value` does not hold. */

  /* The rest follows from the above, and covers the operands and the mask as well. */
  uint32_t id;
  StateSet states;
  bool varies;       /* With the iteration's number. */
  bool uses_rows;    /* See `row_step`. */
  bool follows_exit; /* A load or division in it comes after an exit that cannot be counted. */
  bool is_steered;   /* The state decides in which lanes, or where in each, a load or division in it runs. */
  /* It cannot be evaluated again at will: it has a `freeze`, or a load or division that is safe only under
   * the assumption from which it was derived. */
  bool is_fragile;
} FormulaRow;

typedef struct Formulas {
  Function *fn;
  Arena *arena;
  Evolutions *evolutions;
  const Loop *loop;
  Array(FormulaRow *)rows; /* By id, from 1. Operands come before their users. */
  HashSet interned;
  Formula always, never;
  bool is_assuming;   /* New loads and divisions are fragile. */
  bool is_after_exit; /* New loads and divisions follow an exit. */
} Formulas;

Formulas *formulas_create(Evolutions *evolutions, const Loop *loop, Arena *arena);

Formula formula_invariant(Formulas *all, Value value);
Formula formula_constant(Formulas *all, Constant constant);
Formula formula_affine(Formulas *all, Type type, Evolution evolution, Expression row_step, Value origin);
Formula formula_state(Formulas *all, Type type, uint32_t index);
Formula formula_load(Formulas *all, Value load, Formula address, Formula mask, uint32_t stores_before);
/* The mask matters only for a division that may trap. */
Formula formula_operation(Formulas *all, Operation operation, const Formula *operands, uint32_t count,
                          Formula mask);
Formula formula_select(Formulas *all, Formula condition, Formula if_true, Formula if_false);
Formula formula_compare(Formulas *all, Predicate predicate, Formula left, Formula right);
Formula formula_unary(Formulas *all, Opcode op, Type type, Formula operand);

static inline Formula formula_not(Formulas *all, Formula a) {
  return formula_select(all, a, all->never, all->always);
}
static inline Formula formula_and(Formulas *all, Formula a, Formula b) {
  return formula_select(all, a, b, all->never);
}
static inline Formula formula_or(Formulas *all, Formula a, Formula b) {
  return formula_select(all, a, all->always, b);
}

static inline Type formula_type(Formula formula) { return formula->operation.type; }
static inline bool formula_is(Formula formula, Opcode op) {
  return formula->kind == FORMULA_OPERATION && formula->operation.op == op;
}

/* None unless the formula is a constant. */
static inline Constant formula_as_constant(const Formulas *all, Formula formula) {
  return formula->kind == FORMULA_INVARIANT ? constant_of(all->fn, formula->value) : NO_CONSTANT;
}

/* Of an invariant or affine integer or pointer; otherwise null. */
Evolution formula_evolution(Formulas *all, Formula formula);

/* Rebuilds formulas from the leaves up, letting `replace` exchange each result. Like all walks over formulas
 * it recurs no deeper than the loop's body is long, which is limited. */
typedef struct Rewriter {
  Formulas *all;
  Formula (*replace)(void *state, Formula formula);
  void *state;
  Map done;
} Rewriter;

Formula formula_rewrite(Rewriter *rewriter, Formula formula);
/* Puts `values[i]`, where it is not null, in the place of state i. */
Formula formula_substitute(Formulas *all, Formula formula, const Formula *values);

/* Gathers the formulas that some roots are made of, operands first. Start one as `(FormulaSet){}`. */
typedef struct FormulaSet {
  Array(Formula) members;
  Map has;
} FormulaSet;

void formula_set_add(Formulas *all, FormulaSet *set, Formula root);
static inline bool formula_set_has(const FormulaSet *set, Formula formula) {
  return map_get(&set->has, formula->id);
}
