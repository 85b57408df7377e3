/* C computes on small integers in `int`, which would fill a quarter or half of each vector with zeros. This
 * file finds the narrower arithmetic that gives the same bits, and the sums that machines add up in groups.
 *
 *   (uint8_t)((3 * x + y + 2) >> 2)      needs ten bits, so sixteen will do */
#include "vector/narrow.h"

#include "pass/limits.h"

static uint32_t formula_width(const Formulas *all, Formula formula) {
  return type_width(all->fn->module, formula_type(formula));
}

static bool constant_operand(const Formulas *all, Formula formula, uint64_t *number) {
  return constant_as_unsigned(all->fn->module, formula_as_constant(all, formula->operands[1]), number);
}

static bool is_integer_extremum(Formula formula) {
  return extremum_order(formula) && !predicate_is_float(extremum_order(formula));
}

/* How many bits the value needs as a signed number, at most. */
static uint32_t signed_bits(const Formulas *all, Formula formula, uint32_t depth) {
  uint32_t width = formula_width(all, formula);
  int64_t number;
  uint64_t shift;
  if (constant_as_signed(all->fn->module, formula_as_constant(all, formula), &number))
    return number == 0 || number == -1 ? 1 : floor_log2((uint64_t)(number < 0 ? ~number : number)) + 2;
  if (formula->kind != FORMULA_OPERATION || depth == LIMIT_NARROWING_DEPTH) return width;
  const Formula *operands = formula->operands + formula_is(formula, OP_SELECT);
  if (formula_is(formula, OP_ZEXT)) return formula_width(all, operands[0]) + 1;
  if (!type_is_integer(all->fn->module, formula_type(operands[0]))) return width;
  uint32_t a = signed_bits(all, operands[0], depth + 1),
           b = formula->operand_count > 1 ? signed_bits(all, operands[1], depth + 1) : 0;
  switch (formula->operation.op) {
  case OP_SEXT: return a;
  case OP_ADD:
  case OP_SUB: return MIN(MAX(a, b) + 1, width);
  case OP_MUL: return MIN(a + b, width);
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_SELECT: return MAX(a, b);
  case OP_ASHR: return constant_operand(all, formula, &shift) && shift < a ? a - (uint32_t)shift : a;
  case OP_CALL:
    if (formula->operation.intrinsic == INTRINSIC_ABS) return MIN(a + 1, width);
    return is_integer_extremum(formula) ? MAX(a, b) : width;
  default: return width;
  }
}

/* What the value is at most, as an unsigned number. */
static uint64_t unsigned_bound(const Formulas *all, Formula formula, uint32_t depth) {
  uint64_t any = low_bits(formula_width(all, formula)), bound;
  if (constant_as_unsigned(all->fn->module, formula_as_constant(all, formula), &bound)) return bound;
  if (depth == LIMIT_NARROWING_DEPTH) return any;
  if (formula_is(formula, OP_ZEXT)) return unsigned_bound(all, formula->operands[0], depth + 1);
  if (!formula_is(formula, OP_ADD) && !formula_is(formula, OP_MUL)) return any;
  uint64_t a = unsigned_bound(all, formula->operands[0], depth + 1),
           b = unsigned_bound(all, formula->operands[1], depth + 1);
  bool overflows = formula_is(formula, OP_ADD) ? ckd_add(&bound, a, b) : ckd_mul(&bound, a, b);
  return overflows ? any : MIN(bound, any);
}

typedef struct Narrower {
  Formulas *all;
  Map done; /* By formula and type. */
} Narrower;

static Formula narrowed(Narrower *narrower, Formula formula, Type type);

static Type type_for_bits(uint64_t bits) {
  return bits <= 8 ? TYPE_I8 : bits <= 16 ? TYPE_I16 : bits <= 32 ? TYPE_I32 : TYPE_I64;
}

/* The operation on the low bits of its operands. Those of another type, like a condition, stay. */
static Formula redo_in(Narrower *narrower, Formula formula, Type type) {
  Operation operation = formula->operation;
  Formula operands[MAX_FORMULA_OPERANDS];
  Type old = formula_type(formula->operands[formula_is(formula, OP_SELECT)]);
  for (uint32_t i = 0; i < formula->operand_count; i++)
    operands[i] = formula_type(formula->operands[i]) == old ? narrowed(narrower, formula->operands[i], type)
                                                            : formula->operands[i];
  operation.flags = 0;
  if (operation.op != OP_ICMP) operation.type = type;
  return formula_operation(narrower->all, operation, operands, formula->operand_count, nullptr);
}

/* The bits of its operands that decide the low `width` bits of the result; more than any if that is unknown.
 */
static uint64_t bits_needed(const Formulas *all, Formula formula, uint32_t width) {
  uint64_t shift, divisor;
  if (formula->kind != FORMULA_OPERATION) return UINT32_MAX;
  switch (formula->operation.op) {
  case OP_ADD:
  case OP_SUB:
  case OP_MUL:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_SELECT: return width;
  case OP_SHL: return constant_operand(all, formula, &shift) && shift < width ? width : UINT32_MAX;
  case OP_LSHR:
  case OP_ASHR: return constant_operand(all, formula, &shift) && shift < 64 ? width + shift : UINT32_MAX;
  case OP_UDIV:
  case OP_UREM:
    /* The divisor keeps its sign bit clear, so that the division is still known not to trap. */
    if (formula->may_trap || !constant_operand(all, formula, &divisor)) return UINT32_MAX;
    return MAX(width, floor_log2(unsigned_bound(all, formula->operands[0], 0) | 2 * divisor) + 1);
  default:
    return is_integer_extremum(formula) || formula->operation.intrinsic == INTRINSIC_ABS
               ? MAX(width, signed_bits(all, formula, 0))
               : UINT32_MAX;
  }
}

static Formula narrow_anew(Narrower *narrower, Formula formula, Type type) {
  Formulas *all = narrower->all;
  uint32_t width = type_width(all->fn->module, type);
  if (formula_is(formula, OP_ZEXT) || formula_is(formula, OP_SEXT) || formula_is(formula, OP_TRUNC)) {
    Formula source = formula->operands[0];
    return formula_width(all, source) < width ? formula_unary(all, formula->operation.op, type, source)
                                              : narrowed(narrower, source, type);
  }
  Type enough = type_for_bits(bits_needed(all, formula, width));
  if (type_width(all->fn->module, enough) < formula_width(all, formula))
    formula = redo_in(narrower, formula, enough);
  return formula_type(formula) == type ? formula : formula_unary(all, OP_TRUNC, type, formula);
}

/* The low bits of the formula. */
static Formula narrowed(Narrower *narrower, Formula formula, Type type) {
  if (formula_type(formula) == type) return formula;
  uint64_t key = map_key_pair(formula->id, type);
  if (!map_get(&narrower->done, key))
    map_set(narrower->all->arena, &narrower->done, key, narrow_anew(narrower, formula, type)->id);
  return narrower->all->rows.items[map_get(&narrower->done, key)];
}

static Formula narrow_in_place(void *state, Formula formula) {
  Narrower *narrower = state;
  const Formulas *all = narrower->all;
  if (formula_is(formula, OP_TRUNC) && type_packs_as_data(formula_type(formula)))
    return narrowed(narrower, formula->operands[0], formula_type(formula));
  if (!formula_is(formula, OP_ICMP) || formula_type(formula->operands[0]) == TYPE_PTR) return formula;
  Type enough = type_for_bits(
      MAX(signed_bits(all, formula->operands[0], 0), signed_bits(all, formula->operands[1], 0)));
  return type_width(all->fn->module, enough) < formula_width(all, formula->operands[0])
             ? redo_in(narrower, formula, enough)
             : formula;
}

void narrow_stored_values(Model *model) {
  Narrower narrower = {.all = model->formulas};
  Rewriter rewriter = {.all = model->formulas, .replace = narrow_in_place, .state = &narrower};
  for (uint32_t i = 0; i < model->stores.count; i++) {
    Store *store = &model->stores.items[i];
    if (!store->value->states) store->value = formula_rewrite(&rewriter, store->value);
  }
}

/* Sums */

static bool is_extended_byte(Formula formula) {
  return formula_is(formula, OP_ZEXT) && formula_type(formula->operands[0]) == TYPE_I8;
}

/* |a - b| for two unsigned bytes, of which the second may be an implied zero. */
static bool match_byte_distance(Formulas *all, Formula term, Formula *operands) {
  while ((formula_is(term, OP_ZEXT) || formula_is(term, OP_SEXT)) &&
         formula_width(all, term->operands[0]) > 8)
    term = term->operands[0];
  if (is_extended_byte(term)) {
    operands[0] = term->operands[0];
    operands[1] = formula_constant(all, constant_zero(all->fn->module, TYPE_I8));
    return true;
  }
  if (!formula_is(term, OP_CALL) || term->operation.intrinsic != INTRINSIC_ABS ||
      !formula_is(term->operands[0], OP_SUB))
    return false;
  for (uint32_t i = 0; i < 2; i++) {
    if (!is_extended_byte(term->operands[0]->operands[i])) return false;
    operands[i] = term->operands[0]->operands[i]->operands[0];
  }
  return formula_width(all, term) > 9;
}

static bool match_short_product(Formulas *all, Formula term, Formula *operands) {
  Narrower narrower = {.all = all};
  if (!formula_is(term, OP_MUL) || formula_type(term) != TYPE_I32) return false;
  for (uint32_t i = 0; i < 2; i++) {
    if (signed_bits(all, term->operands[i], 0) > 16) return false;
    operands[i] = narrowed(&narrower, term->operands[i], TYPE_I16);
  }
  return true;
}

/* Whether the term is a condition on something narrower than the sum. Leaves the condition. */
static bool match_count(Formulas *all, Formula term, Formula *condition) {
  uint64_t number;
  if (formula_is(term, OP_ZEXT) && formula_type(term->operands[0]) == TYPE_I1)
    *condition = formula_and(all, *condition, term->operands[0]);
  else if (!constant_as_unsigned(all->fn->module, formula_as_constant(all, term), &number) || number != 1)
    return false;
  Formula tested = *condition;
  while (formula_type(tested) == TYPE_I1 && tested->operand_count) tested = tested->operands[0];
  return tested->varies && formula_type(tested) != TYPE_PTR &&
         formula_width(all, tested) < formula_width(all, term);
}

void match_grouped_sum(Formulas *all, const Target *target, Group *group) {
  Formula term = group->input, guard = all->always, operands[2];
  if (group->strategy != STRATEGY_REDUCE || group->combiner.operation.op != OP_ADD) return;
  if (formula_is(term, OP_SELECT) &&
      formula_as_constant(all, term->operands[2]) == group->combiner.identity) {
    guard = term->operands[0];
    term = term->operands[1];
  }
  Formula counted = guard;
  if (target_has(target, TARGET_BIT_COUNT) && match_count(all, term, &counted)) {
    group->sum = SUM_COUNT;
    group->input = group->second_input = counted;
    return;
  }
  if (match_byte_distance(all, term, operands)) group->sum = SUM_BYTE_DISTANCES;
  else if (match_short_product(all, term, operands)) group->sum = SUM_SHORT_PRODUCTS;
  else return;
  Formula zero = formula_constant(all, constant_zero(all->fn->module, formula_type(operands[0])));
  group->input = formula_select(all, guard, operands[0], zero);
  group->second_input = formula_select(all, guard, operands[1], zero);
}
