/* The canonical form of expressions: terms in the order of their atoms, none with a zero coefficient,
 * products multiplied out, and truncation pushed down to the atoms. */
#include "analysis/expression.h"

#include "ir/layout.h"
#include "pass/limits.h"

typedef unsigned __int128 UnsignedWide;

/* A sum in the making. It may hold the terms of two expressions. */
typedef struct Sum {
  Wide constant;
  uint32_t count;
  Term terms[2 * LIMIT_EXPRESSION_TERMS];
} Sum;

/* `a + b * c`, wrapped to the width and sign-extended. */
static Wide multiply_add(uint32_t width, Wide a, Wide b, Wide c) {
  UnsignedWide bits = (UnsignedWide)a + (UnsignedWide)b * (UnsignedWide)c;
  return width == EXACT_WIDTH ? (Wide)bits : sign_extend((uint64_t)bits, width);
}

static Wide constant_read_as(Expression constant, Signedness signedness) {
  if (signedness == AS_SIGNED) return constant->constant;
  return (uint64_t)constant->constant & low_bits(constant->width);
}

static bool same_terms(const Term *a, const Term *b, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    if (a[i].atom != b[i].atom || a[i].coefficient != b[i].coefficient) return false;
  return true;
}

static bool same_head(Expression a, Expression b) {
  return a->kind == b->kind && a->width == b->width && a->signedness == b->signedness &&
         a->value == b->value && a->left == b->left && a->right == b->right && a->constant == b->constant &&
         a->term_count == b->term_count;
}

/* `terms` is null for an atom. */
static Expression intern(Expressions *all, const ExpressionRow *head, const Term *terms) {
  uint32_t size = 1, given = terms ? head->term_count : 0;
  uint64_t hash =
      hash_mix(hash_mix((uint64_t)head->kind << 8 | head->width, head->value), (uint64_t)head->constant);
  if (head->left) hash = hash_mix(hash, head->left->number), size += head->left->size;
  if (head->right) hash = hash_mix(hash, head->right->number), size += head->right->size;
  for (uint32_t i = 0; i < given; i++) {
    hash = hash_mix(hash_mix(hash, terms[i].atom->number), (uint64_t)terms[i].coefficient);
    size += terms[i].atom->size;
  }
  if (size > LIMIT_EXPRESSION_SIZE) return nullptr;

  HashProbe probe = hash_probe(&all->interned, hash);
  for (uint32_t number; (number = hash_probe_next(&all->interned, &probe));) {
    Expression known = all->rows.items[number];
    if (same_head(known, head) && same_terms(known->terms, terms, given)) return known;
  }
  ExpressionRow *row = arena_allocate(all->arena, sizeof *head + head->term_count * sizeof(Term));
  *row = *head;
  for (uint32_t i = 0; i < head->term_count; i++) row->terms[i] = terms ? terms[i] : (Term){1, row};
  if (!all->rows.count) array_push(all->arena, &all->rows, nullptr);
  row->size = (uint16_t)size;
  row->number = all->rows.count;
  array_push(all->arena, &all->rows, row);
  hash_set_add(all->arena, &all->interned, hash, row->number);
  return row;
}

static Expression make_atom(Expressions *all, ExpressionKind kind, uint32_t width, Signedness signedness,
                            Expression left, Expression right) {
  ExpressionRow head = {.kind = kind, .width = (uint8_t)width, .signedness = signedness, .term_count = 1};
  head.left = left, head.right = right;
  return intern(all, &head, nullptr);
}

static Expression make_sum(Expressions *all, uint32_t width, Wide constant, const Term *terms,
                           uint32_t count) {
  if (count > LIMIT_EXPRESSION_TERMS) return nullptr;
  if (count == 1 && !constant && terms[0].coefficient == 1) return terms[0].atom;
  ExpressionRow head = {.kind = EXPRESSION_SUM, .width = (uint8_t)width, .constant = constant};
  head.term_count = count;
  return intern(all, &head, terms);
}

uint32_t expression_width_for(const Module *module, Type type) {
  uint32_t width = 0;
  if (type_is_integer(module, type)) width = type_width(module, type);
  if (type_is_pointer(module, type)) {
    const PointerRule *rule = pointer_rule(module, type);
    if (!rule->is_non_integral && rule->width == rule->index_width) width = rule->width;
  }
  return width <= 64 ? width : 0;
}

Expression expression_constant(Expressions *all, uint32_t width, Wide number) {
  return make_sum(all, width, multiply_add(width, number, 0, 0), nullptr, 0);
}

Expression expression_value(Expressions *all, Value value) {
  const Function *fn = all->fn;
  uint32_t width = expression_width_for(fn->module, type_of(fn, value));
  int64_t number;
  if (!width || constant_is_undef_or_poison(fn->module, constant_of(fn, value))) return nullptr;
  if (value_as_signed(fn, value, &number)) return expression_constant(all, width, number);
  ExpressionRow head = {.kind = EXPRESSION_VALUE, .width = (uint8_t)width, .value = value, .term_count = 1};
  return intern(all, &head, nullptr);
}

Expression expression_add_multiple(Expressions *all, Expression a, Wide factor, Expression b) {
  if (!a || !b) return nullptr;
  assert(a->width == b->width);
  Sum sum;
  sum.constant = multiply_add(a->width, a->constant, factor, b->constant), sum.count = 0;
  for (uint32_t i = 0, j = 0; i < a->term_count || j < b->term_count;) {
    uint32_t in_a = i < a->term_count ? a->terms[i].atom->number : UINT32_MAX;
    uint32_t in_b = j < b->term_count ? b->terms[j].atom->number : UINT32_MAX;
    Term term = in_a <= in_b ? a->terms[i++] : (Term){0, b->terms[j].atom};
    if (in_b <= in_a)
      term.coefficient = multiply_add(a->width, term.coefficient, factor, b->terms[j++].coefficient);
    if (term.coefficient) sum.terms[sum.count++] = term;
  }
  return make_sum(all, a->width, sum.constant, sum.terms, sum.count);
}

Expression expression_offset(Expressions *all, Expression a, Wide constant) {
  if (!a || !constant) return a;
  return make_sum(all, a->width, multiply_add(a->width, a->constant, 1, constant), a->terms, a->term_count);
}

Expression expression_scale(Expressions *all, Expression a, Wide factor) {
  if (!a || factor == 1) return a;
  return expression_add_multiple(all, expression_constant(all, a->width, 0), factor, a);
}

Expression expression_multiply(Expressions *all, Expression a, Expression b) {
  if (!a || !b) return nullptr;
  Expression product = expression_scale(all, a, b->constant);
  for (uint32_t j = 0; j < b->term_count; j++) {
    Term factor = b->terms[j];
    Expression partial = expression_scale(all, factor.atom, a->constant);
    for (uint32_t i = 0; i < a->term_count; i++) {
      Expression left = a->terms[i].atom, right = factor.atom;
      if (left->number > right->number) SWAP(left, right);
      Expression atom = make_atom(all, EXPRESSION_PRODUCT, a->width, AS_UNSIGNED, left, right);
      partial = expression_add_multiple(all, partial, a->terms[i].coefficient, atom);
    }
    product = expression_add_multiple(all, product, factor.coefficient, partial);
  }
  return product;
}

Expression expression_divide(Expressions *all, Expression a, uint64_t divisor) {
  if (!a || divisor == 1) return a;
  assert(a->width <= 64 && divisor && divisor <= low_bits(a->width));
  uint64_t dividend;
  if (expression_as_unsigned(a, &dividend)) return expression_constant(all, a->width, dividend / divisor);
  return make_atom(all, EXPRESSION_QUOTIENT, a->width, AS_UNSIGNED, a,
                   expression_constant(all, a->width, divisor));
}

Expression expression_extreme(Expressions *all, ExpressionKind kind, Signedness signedness, Expression a,
                              Expression b) {
  if (!a || !b) return nullptr;
  if (a == b) return a;
  if (expression_is_constant(a) && expression_is_constant(b))
    return (constant_read_as(a, signedness) < constant_read_as(b, signedness)) == (kind == EXPRESSION_MIN)
               ? a
               : b;
  if (expression_is_constant(a) || (!expression_is_constant(b) && a->number > b->number)) SWAP(a, b);
  if (signedness == AS_UNSIGNED && expression_is(b, 0)) return kind == EXPRESSION_MIN ? b : a;
  return make_atom(all, kind, a->width, signedness, a, b);
}

static bool is_pointer_atom(const Expressions *all, Expression atom) {
  return atom->value && type_is_pointer(all->fn->module, type_of(all->fn, atom->value));
}

/* Puts EXPRESSION_FREEZE or EXPRESSION_ADDRESS around each atom that needs it. */
static Expression wrap_atoms(Expressions *all, Expression a, ExpressionKind kind) {
  if (!a) return nullptr;
  Expression wrapped = expression_constant(all, a->width, a->constant);
  for (uint32_t i = 0; i < a->term_count; i++) {
    Expression atom = a->terms[i].atom;
    if (kind == EXPRESSION_FREEZE ? atom->kind != kind : is_pointer_atom(all, atom))
      atom = make_atom(all, kind, a->width, AS_UNSIGNED, atom, nullptr);
    wrapped = expression_add_multiple(all, wrapped, a->terms[i].coefficient, atom);
  }
  return wrapped;
}

Expression expression_freeze(Expressions *all, Expression a) { return wrap_atoms(all, a, EXPRESSION_FREEZE); }

Expression expression_without_pointers(Expressions *all, Expression a) {
  return wrap_atoms(all, a, EXPRESSION_ADDRESS);
}

static Expression truncate_atom(Expressions *all, Expression atom, uint32_t width) {
  switch (atom->kind) {
  case EXPRESSION_EXTEND:
  case EXPRESSION_TRUNCATE: return expression_resize(all, atom->left, width, atom->signedness);
  case EXPRESSION_PRODUCT:
    return expression_multiply(all, truncate_atom(all, atom->left, width),
                               truncate_atom(all, atom->right, width));
  default: return make_atom(all, EXPRESSION_TRUNCATE, width, AS_UNSIGNED, atom, nullptr);
  }
}

Expression expression_resize(Expressions *all, Expression a, uint32_t width, Signedness signedness) {
  if (!a || a->width == width) return a;
  if (width > a->width) {
    if (expression_is_constant(a)) return expression_constant(all, width, constant_read_as(a, signedness));
    if (a->kind == EXPRESSION_EXTEND && (a->signedness == signedness || a->signedness == AS_UNSIGNED))
      return make_atom(all, EXPRESSION_EXTEND, width, a->signedness, a->left, nullptr);
    return make_atom(all, EXPRESSION_EXTEND, width, signedness, a, nullptr);
  }
  Expression truncated = expression_constant(all, width, a->constant);
  for (uint32_t i = 0; i < a->term_count; i++)
    truncated = expression_add_multiple(all, truncated, a->terms[i].coefficient,
                                        truncate_atom(all, a->terms[i].atom, width));
  return truncated;
}

bool expressions_differ_by(Expression a, Expression b, Wide *difference) {
  if (!a || !b || a->width != b->width || a->term_count != b->term_count) return false;
  *difference = multiply_add(a->width, a->constant, -1, b->constant);
  return same_terms(a->terms, b->terms, a->term_count);
}

Value expression_base(const Expressions *all, Expression address) {
  Value base = NO_VALUE;
  for (uint32_t i = 0; address && i < address->term_count; i++) {
    Term term = address->terms[i];
    if (!is_pointer_atom(all, term.atom)) continue;
    if (base || term.coefficient != 1) return NO_VALUE;
    base = term.atom->value;
  }
  return base;
}
