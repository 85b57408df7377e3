/* Symbolic integers: sums of multiples of atoms, modulo a power of two.
 *
 *   4 * %i + 256 * sext(%row) + 12
 *
 * Expressions are interned in one canonical form, so equal sums are equal pointers. An atom is an IR value,
 * or an operation that does not distribute over a sum; it is itself an expression. A pointer stands for its
 * address. Widths go up to 64, and beyond that there is only EXACT_WIDTH, in which nothing wraps.
 *
 * Null means "unknown". Every operation passes it on, and gives it for a result that would be too large. */
#pragma once

#include "ir/function.h"
#include "number/integer.h"

enum { EXACT_WIDTH = 128 };
typedef __int128 Wide __attribute__((aligned(ARENA_ALIGNMENT)));

typedef const struct ExpressionRow *Expression;

typedef enum ExpressionKind : uint8_t {
  EXPRESSION_SUM,      /* `constant` and `terms`; never just one atom. */
  EXPRESSION_VALUE,    /* `value` */
  EXPRESSION_EXTEND,   /* `left`, as `signedness` says. */
  EXPRESSION_TRUNCATE, /* `left` */
  EXPRESSION_PRODUCT,  /* Of two atoms. */
  EXPRESSION_QUOTIENT, /* Unsigned, and `right` is a constant other than zero. */
  EXPRESSION_MIN,      /* As `signedness` says. */
  EXPRESSION_MAX,
  EXPRESSION_ADDRESS, /* The pointer `left` as a mere number, from which no other pointer derives. */
  EXPRESSION_FREEZE,  /* `left`, or any number if that is poison. */
} ExpressionKind;

typedef struct Term {
  Wide coefficient; /* Like `constant`, sign-extended from the width. */
  Expression atom;
} Term;

typedef struct ExpressionRow {
  ExpressionKind kind;
  uint8_t width;
  uint16_t size; /* Of the whole tree. It is limited, and with it the depth of all recursion. */
  Signedness signedness;
  uint32_t number; /* In order of creation, which is the order of terms. */
  Value value;
  Expression left, right;
  /* Every expression reads as a sum: an atom has itself as its only term. */
  Wide constant;
  uint32_t term_count;
  Term terms[];
} ExpressionRow;

/* Start one as `(Expressions){.fn = fn, .arena = arena}`. */
typedef struct Expressions {
  Function *fn;
  Arena *arena;
  Array(Expression) rows;
  HashSet interned;
} Expressions;

/* The width of an integer, or of a pointer's address; 0 for a type that expressions do not describe. */
uint32_t expression_width_for(const Module *module, Type type);

Expression expression_constant(Expressions *all, uint32_t width, Wide number);
/* The value as an atom, or as a constant if it is one. */
Expression expression_value(Expressions *all, Value value);

/* `a + factor * b`. Two operands always have the same width. */
Expression expression_add_multiple(Expressions *all, Expression a, Wide factor, Expression b);
Expression expression_offset(Expressions *all, Expression a, Wide constant);
Expression expression_scale(Expressions *all, Expression a, Wide factor);
Expression expression_multiply(Expressions *all, Expression a, Expression b);
Expression expression_divide(Expressions *all, Expression a, uint64_t divisor);
/* EXPRESSION_MIN or EXPRESSION_MAX. */
Expression expression_extreme(Expressions *all, ExpressionKind kind, Signedness signedness, Expression a,
                              Expression b);
Expression expression_freeze(Expressions *all, Expression a);
/* The same number, but with no base: for a distance between pointers that is to be added to one. */
Expression expression_without_pointers(Expressions *all, Expression a);
/* Truncates or extends. */
Expression expression_resize(Expressions *all, Expression a, uint32_t width, Signedness signedness);

static inline Expression expression_add(Expressions *all, Expression a, Expression b) {
  return expression_add_multiple(all, a, 1, b);
}
static inline Expression expression_subtract(Expressions *all, Expression a, Expression b) {
  return expression_add_multiple(all, a, -1, b);
}

static inline bool expression_is_constant(Expression a) { return a && !a->term_count; }
static inline bool expression_is(Expression a, Wide number) {
  return expression_is_constant(a) && a->constant == number;
}

/* These two read a constant of at most 64 bits, and fail on anything else. */
static inline bool expression_as_signed(Expression a, int64_t *number) {
  if (!expression_is_constant(a) || a->width > 64) return false;
  *number = (int64_t)a->constant;
  return true;
}

static inline bool expression_as_unsigned(Expression a, uint64_t *number) {
  if (!expression_is_constant(a) || a->width > 64) return false;
  *number = (uint64_t)a->constant & low_bits(a->width);
  return true;
}

/* Whether `a - b` is a constant. */
bool expressions_differ_by(Expression a, Expression b, Wide *difference);
/* The pointer from which an address derives: its only pointer term, if that counts once. Otherwise none. */
Value expression_base(const Expressions *all, Expression address);
