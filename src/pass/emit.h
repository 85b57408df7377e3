/* Turns symbolic expressions into instructions.
 *
 * What is emitted has no wrap flags and divides only by constants, so it may run anywhere that its atoms are
 * available: for a loop's starts, steps and counts, from the end of the block that enters the loop. */
#pragma once

#include "analysis/expression.h"
#include "simplify/builder.h"

/* The type is an integer of the expression's width, or a pointer if `expression_base` finds one. */
Value emit_expression(Builder *builder, Expressions *all, Expression expression, Type type);
/* About how many instructions that takes. */
uint32_t expression_cost(Expression expression);
