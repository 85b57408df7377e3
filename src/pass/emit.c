#include "pass/emit.h"

static Value emit_integer(Builder *builder, Expression expression);

static Value emit_atom(Builder *builder, Expression atom, Type type) {
  static const Intrinsic extremes[2][2] = {{INTRINSIC_UMIN, INTRINSIC_SMIN},
                                           {INTRINSIC_UMAX, INTRINSIC_SMAX}};
  if (atom->kind == EXPRESSION_VALUE) return build_cast(builder, OP_PTRTOINT, atom->value, type, 0);
  Value left = emit_integer(builder, atom->left);
  Value right = atom->right ? emit_integer(builder, atom->right) : NO_VALUE;
  uint64_t divisor;
  switch (atom->kind) {
  case EXPRESSION_EXTEND:
  case EXPRESSION_TRUNCATE: return build_resize(builder, left, type, atom->signedness == AS_SIGNED);
  case EXPRESSION_PRODUCT: return build_binary(builder, OP_MUL, left, right, 0);
  case EXPRESSION_QUOTIENT:
    if (expression_as_unsigned(atom->right, &divisor) && is_power_of_two(divisor))
      return build_binary(builder, OP_LSHR, left, value_unsigned(builder->fn, type, floor_log2(divisor)), 0);
    return build_binary(builder, OP_UDIV, left, right, 0);
  case EXPRESSION_MIN:
  case EXPRESSION_MAX:
    return build_intrinsic(builder, extremes[atom->kind == EXPRESSION_MAX][atom->signedness], type,
                           (Value[]){left, right}, 2, 0);
  case EXPRESSION_ADDRESS: return left;
  case EXPRESSION_FREEZE: return build_unary(builder, OP_FREEZE, left, 0);
  default: UNREACHABLE();
  }
}

static Value emit_multiple(Builder *builder, Expression atom, Wide coefficient, Type type) {
  Value value = emit_atom(builder, atom, type);
  uint64_t factor = (uint64_t)coefficient & low_bits(atom->width);
  if (factor == 1) return value;
  if (is_power_of_two(factor))
    return build_binary(builder, OP_SHL, value, value_unsigned(builder->fn, type, floor_log2(factor)), 0);
  return build_binary(builder, OP_MUL, value, value_unsigned(builder->fn, type, factor), 0);
}

/* What is added comes first and the constant last, unless there is nothing else to subtract from. */
static Value emit_integer(Builder *builder, Expression expression) {
  assert(expression->width <= 64);
  Type type = type_integer(builder->fn->module, expression->width);
  Value sum = NO_VALUE, constant = value_signed(builder->fn, type, (int64_t)expression->constant);
  for (uint32_t i = 0; i < expression->term_count; i++) {
    Term term = expression->terms[i];
    if (term.coefficient < 0) continue;
    Value added = emit_multiple(builder, term.atom, term.coefficient, type);
    sum = sum ? build_binary(builder, OP_ADD, sum, added, 0) : added;
  }
  bool ends_with_constant = sum && expression->constant;
  if (!sum) sum = constant;
  for (uint32_t i = 0; i < expression->term_count; i++) {
    Term term = expression->terms[i];
    if (term.coefficient < 0)
      sum = build_binary(builder, OP_SUB, sum, emit_multiple(builder, term.atom, -term.coefficient, type), 0);
  }
  return ends_with_constant ? build_binary(builder, OP_ADD, sum, constant, 0) : sum;
}

Value emit_expression(Builder *builder, Expressions *all, Expression expression, Type type) {
  assert(expression->width == expression_width_for(builder->fn->module, type));
  if (!type_is_pointer(builder->fn->module, type)) return emit_integer(builder, expression);
  Value base = expression_base(all, expression);
  assert(base && type_of(builder->fn, base) == type);
  Expression offset = expression_subtract(all, expression, expression_value(all, base));
  return expression_is(offset, 0) ? base
                                  : build_gep(builder, TYPE_I8, base, emit_integer(builder, offset), 0);
}

uint32_t expression_cost(Expression expression) {
  if (!expression || expression->kind == EXPRESSION_VALUE || expression_is_constant(expression)) return 0;
  if (expression->kind != EXPRESSION_SUM)
    return 1 + expression_cost(expression->left) + expression_cost(expression->right);
  uint32_t cost = expression->term_count - (expression->constant == 0);
  for (uint32_t i = 0; i < expression->term_count; i++) {
    Term term = expression->terms[i];
    cost += expression_cost(term.atom) + (term.coefficient != 1 && term.coefficient != -1);
  }
  return cost;
}
