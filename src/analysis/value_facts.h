/* What the code that computes an integer or a pointer says about its value.
 *
 * Nothing is cached: a query looks back through a few instructions, so editing the function outdates
 * nothing. An answer covers all lanes of a vector, and holds wherever the value is available, unless the
 * value is poison; before moving code on the strength of a fact, also ask poison.h. */
#pragma once

#include "analysis/integer_facts.h"
#include "ir/function.h"
#include "ir/layout.h"
#include "pass/limits.h"

/* The bits of an integer or pointer type, or of its lanes, if IntegerFacts can describe it; otherwise 0. */
static inline uint32_t facts_width(const Module *module, Type type) {
  const TypeRow *row = type_row(module, type);
  if (row->kind == KIND_VECTOR) row = type_row(module, row->element);
  uint32_t width = row->kind == KIND_INTEGER   ? row->width
                   : row->kind == KIND_POINTER ? pointer_rule(module, type)->width
                                               : 0;
  return width <= MAX_FACTS_WIDTH ? width : 0;
}

static inline bool has_facts(const Function *fn, Value value) {
  return facts_width(fn->module, type_of(fn, value));
}

/* The value must pass `has_facts`. A query that is part of another starts at a depth above 0. */
IntegerFacts value_facts_at_depth(const Function *fn, Value value, unsigned depth);
static inline IntegerFacts value_facts(const Function *fn, Value value) {
  return value_facts_at_depth(fn, value, 0);
}

/* Whether queries look through a phi: it is small, and has an operand for each edge, as one that a pass is
 * still building has not. */
bool phi_is_transparent(const Function *fn, Value phi);

/* These accept a value of any type. */

/* For a pointer, not null. */
bool is_known_nonzero(const Function *fn, Value value);
bool is_known_nonnegative(const Function *fn, Value value);
bool is_known_power_of_two(const Function *fn, Value value, bool or_zero);
/* Whether no object can have the null address of this pointer type. */
bool null_is_invalid(const Function *fn, Type pointer);
