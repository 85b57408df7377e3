/* The constant terms of a matched rule are computed exactly, with the folder's primitives. Any other term of
 * a guard is computed on facts, and the guard holds only if it is known to be true. */
#include "simplify/match.h"

static Type scalar_type(const Match *match, unsigned type) {
  return type_scalar(match->fn->module, match->types[type]);
}

static uint32_t width_of_type(const Match *match, unsigned type) {
  uint32_t width = type_width(match->fn->module, match->types[type]);
  return width ? width : facts_width(match->fn->module, match->types[type]);
}

/* A lane that is undef or poison reads as the first one that is not. */
static Scalar matched_constant(const Match *match, Value value) {
  Module *module = match->fn->module;
  Constant constant = constant_of(match->fn, value);
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind == CONSTANT_AGGREGATE) {
    constant = constant_operands(row)[match->lane];
    for (uint32_t i = 0; constant_is_undef_or_poison(module, constant); i++)
      constant = constant_operands(row)[i];
  } else if (row->kind == CONSTANT_SPLAT || row->kind == CONSTANT_ZERO) {
    constant = constant_scalar(module, constant);
  }
  return scalar_of(module, constant_row(module, constant));
}

/* Fails if the type cannot hold the number. */
static bool number_in(const Match *match, unsigned type, int64_t number, Scalar *value) {
  uint32_t width = MAX(width_of_type(match, type), 1);
  value->integer = integer_from_signed(&match->fn->module->scratch, width, number);
  return width >= 64 ||
         (number < 0 ? number >= -(int64_t)sign_bit(width) : (uint64_t)number <= low_bits(width));
}

static FloatClasses classes_excluded_by(RuleFunction function) {
  switch (function) {
  case FUNCTION_NOT_NAN: return FLOAT_CLASS_NAN;
  case FUNCTION_NOT_SIGNALING: return FLOAT_CLASS_SIGNALING_NAN;
  case FUNCTION_NOT_INFINITE: return FLOAT_CLASS_INFINITY;
  case FUNCTION_NOT_ZERO: return FLOAT_CLASS_ZERO;
  case FUNCTION_NOT_SUBNORMAL: return FLOAT_CLASS_SUBNORMAL;
  case FUNCTION_NOT_NEGATIVE_ZERO: return FLOAT_CLASS_NEGATIVE_ZERO;
  case FUNCTION_NOT_POSITIVE_ZERO: return FLOAT_CLASS_POSITIVE_ZERO;
  case FUNCTION_NOT_BELOW_ZERO: return CLASS_BELOW_ZERO;
  case FUNCTION_SIGN_CLEAR: return CLASS_SIGN_SET;
  case FUNCTION_SIGN_SET: return CLASS_SIGN_CLEAR;
  default: UNREACHABLE();
  }
}

/* A subnormal number may act as a zero. */
static bool classes_pass(const Match *match, RuleFunction function, FloatClasses classes) {
  FloatClasses excluded = classes_excluded_by(function);
  return !(classes & excluded) &&
         !(classes & FLOAT_CLASS_SUBNORMAL && !(excluded & ~(FloatClasses)FLOAT_CLASS_ZERO) &&
           may_flush_subnormals(match->fn));
}

static Predicate predicate_function(RuleFunction function, Predicate predicate) {
  if (function == FUNCTION_INVERSE) return predicate_inverse(predicate);
  if (function == FUNCTION_SWAPPED) return predicate_swapped(predicate);
  return predicate_with_outcomes(function == FUNCTION_SIGNED ? ICMP_SLT : ICMP_ULT,
                                 predicate_outcomes(predicate));
}

static bool constant_test(const Match *match, const Term *term, const Scalar *operands) {
  switch ((RuleFunction)term->code) {
  case FUNCTION_IDENTICAL:
    return type_is_float(scalar_type(match, match->terms[term->operands[0]].type))
               ? float_identical(operands[0].real, operands[1].real)
               : integer_equal(operands[0].integer, operands[1].integer);
  case FUNCTION_POWER_OF_TWO: return integer_is_power_of_two(operands[0].integer);
  case FUNCTION_AT_MOST_ONE_BIT: return integer_population(operands[0].integer) <= 1;
  case FUNCTION_NOT_POISON:
  case FUNCTION_NOT_UNDEF: return true;
  case FUNCTION_ONE_USE:
  case FUNCTION_VARIABLE: return false;
  default: return classes_pass(match, (RuleFunction)term->code, classes_of_float(operands[0].real));
  }
}

static bool evaluate_function(const Match *match, const Term *term, const Scalar *operands, Scalar *value) {
  Arena *arena = &match->fn->module->scratch;
  uint32_t width = width_of_type(match, term->type);
  switch ((RuleFunction)term->code) {
  case FUNCTION_POISON: return false;
  case FUNCTION_OWN_WIDTH: return number_in(match, term->type, width, value);
  case FUNCTION_WIDTH:
    return number_in(match, term->type, width_of_type(match, (unsigned)term->number), value);
  case FUNCTION_PRECISION:
    return number_in(match, term->type,
                     float_formats[float_format_of(scalar_type(match, (unsigned)term->number))].precision,
                     value);
  case FUNCTION_SIGNED_MIN: value->integer = integer_smallest(arena, width, AS_SIGNED); break;
  case FUNCTION_SIGNED_MAX: value->integer = integer_largest(arena, width, AS_SIGNED); break;
  case FUNCTION_INFINITY:
    value->real = float_infinity(float_format_of(scalar_type(match, term->type)), false);
    break;
  case FUNCTION_NAN: value->real = float_nan(float_format_of(scalar_type(match, term->type)), 0); break;
  case FUNCTION_INVERSE:
  case FUNCTION_SWAPPED:
  case FUNCTION_SIGNED:
  case FUNCTION_UNSIGNED:
    value->integer = integer_narrow(
        PREDICATE_WIDTH, predicate_function((RuleFunction)term->code, (Predicate)operands[0].integer.word));
    break;
  default: value->integer = integer_from_bool(constant_test(match, term, operands));
  }
  return true;
}

static bool evaluate_operation(const Match *match, const Term *term, Scalar *operands, Scalar *value) {
  Operation operation = {.op = term->op,
                         .flags = term_flags(match, term),
                         .intrinsic = (Intrinsic)term->code,
                         .type = scalar_type(match, term->type)};
  if (term->op == OP_ICMP) {
    Predicate predicate = (Predicate)operands[PREDICATE_OPERAND].integer.word;
    value->integer =
        integer_from_bool(integer_predicate_holds(predicate, operands[0].integer, operands[1].integer));
    return true;
  }
  if (term->op == OP_FCMP) operation.predicate = (Predicate)operands[PREDICATE_OPERAND].integer.word;
  if (has_edge_argument(term->code)) operands[1].integer = integer_from_bool(operation.flags);
  if (term->op == OP_TRUNC && width_of_type(match, term->type) > operands[0].integer.width)
    operation.op = OP_ZEXT;
  if (term->op == OP_ZEXT && width_of_type(match, term->type) <= operands[0].integer.width)
    operation.flags = 0;
  Computation computation = computation_start(match->fn->module, primitive_of(operation),
                                              operation.flags & opcode_table[operation.op].allowed_flags,
                                              operation.type, function_attributes(match->fn));
  Computed computed = primitive_compute(&computation, operands);
  *value = computed.value;
  return computed.verdict == VERDICT_DEFINED && !(computed.raised & FLOAT_UNSPECIFIED);
}

bool evaluate_constant(Match *match, unsigned index, Scalar *value) {
  const Term *term = &match->terms[index];
  Scalar operands[MAX_TERM_OPERANDS];
  if (term->kind == TERM_VARIABLE) {
    if (term->type == RULE_PREDICATE) value->integer = integer_narrow(PREDICATE_WIDTH, match->values[index]);
    else *value = matched_constant(match, match->values[index]);
    return true;
  }
  if (term->kind == TERM_NUMBER) {
    Type type = scalar_type(match, term->type);
    if (!type_is_float(type)) return number_in(match, term->type, term->number, value);
    value->real = float_scale(float_from_signed(float_format_of(type), term->number), -1, nullptr);
    return true;
  }
  if (term->op == OP_SELECT)
    return evaluate_constant(match, term->operands[0], operands) &&
           evaluate_constant(match, term->operands[operands[0].integer.word ? 1 : 2], value);
  if (term->kind == TERM_FUNCTION && term->code == FUNCTION_SAFE) {
    value->integer = integer_from_bool(evaluate_constant(match, term->operands[0], operands));
    return true;
  }
  for (unsigned i = 0; i < term->count; i++)
    if (!evaluate_constant(match, term->operands[i], &operands[i])) return false;
  return term->kind == TERM_FUNCTION ? evaluate_function(match, term, operands, value)
                                     : evaluate_operation(match, term, operands, value);
}

/* ---- Guards ---- */

static bool is_matched(const Match *match, unsigned index) {
  return index < match->rule->pattern_count && !match->terms[index].is_constant;
}

static IntegerFacts matched_facts(Match *match, Value value) {
  for (uint32_t i = 0; i < match->facts_count; i++)
    if (match->facts_owners[i] == value) return match->facts[i];
  uint32_t entry = match->facts_count < REMEMBERED_FACTS ? match->facts_count++ : REMEMBERED_FACTS - 1;
  match->facts_owners[entry] = value;
  return match->facts[entry] = value_facts(match->fn, value);
}

static bool term_facts(Match *match, unsigned index, IntegerFacts *facts);

static bool operand_facts(Match *match, const Term *term, IntegerFacts *operands) {
  for (unsigned i = 0; i < term->count; i++)
    if (!term_facts(match, term->operands[i], &operands[i])) return false;
  return true;
}

/* Whether an add, sub, mul, shift, or or cast keeps the promises of its flags. */
static bool is_safe(Match *match, const Term *term) {
  IntegerFacts operands[MAX_TERM_OPERANDS];
  if (term->kind != TERM_OPERATION || opcode_has(term->op, OPCODE_DIVIDES) ||
      !operand_facts(match, term, operands))
    return false;
  uint32_t width = width_of_type(match, term->type);
  if (opcode_form(term->op) == FORM_CAST)
    return width <= MAX_FACTS_WIDTH && !(term->flags & ~facts_cast_flags(term->op, operands[0], width));
  bool is_shift = term->op == OP_SHL || term->op == OP_LSHR || term->op == OP_ASHR;
  return opcode_form(term->op) == FORM_BINARY && !(is_shift && operands[1].unsigned_max >= width) &&
         !(term->flags & ~facts_binary_flags(term->op, operands[0], operands[1]));
}

static bool value_passes(Match *match, const Term *term) {
  const Function *fn = match->fn;
  Value value = match->values[term->operands[0]];
  switch ((RuleFunction)term->code) {
  case FUNCTION_SAFE: return is_safe(match, &match->terms[term->operands[0]]);
  case FUNCTION_POWER_OF_TWO: return is_known_power_of_two(fn, value, false);
  case FUNCTION_AT_MOST_ONE_BIT: return is_known_power_of_two(fn, value, true);
  case FUNCTION_NOT_POISON: return is_never_poison(fn, value);
  case FUNCTION_NOT_UNDEF: return is_never_undef(fn, value);
  case FUNCTION_ONE_USE: return has_one_use(fn, value);
  case FUNCTION_VARIABLE: return !is_constant(fn, value);
  default: return classes_pass(match, (RuleFunction)term->code, float_classes(fn, value));
  }
}

static bool operation_facts(Match *match, const Term *term, uint32_t width, IntegerFacts *facts) {
  IntegerFacts operands[MAX_TERM_OPERANDS];
  if (term->op == OP_ICMP && is_matched(match, term->operands[0]) && is_matched(match, term->operands[1])) {
    term_facts(match, term->operands[PREDICATE_OPERAND], operands);
    Comparison comparison = {(Predicate)operands[0].ones, match->values[term->operands[0]],
                             match->values[term->operands[1]]};
    *facts = facts_of_truth(comparison_truth(match->fn, comparison));
    return true;
  }
  if (!operand_facts(match, term, operands)) return false;
  if (has_edge_argument(term->code)) operands[1] = facts_exactly(1, 0);
  if (term->op == OP_ICMP)
    *facts =
        facts_of_truth(facts_compare((Predicate)operands[PREDICATE_OPERAND].ones, operands[0], operands[1]));
  else if (term->op == OP_CALL) *facts = facts_intrinsic((Intrinsic)term->code, operands, width);
  else if (term->op != OP_SELECT && term->count == 1)
    *facts = facts_cast(width < operands[0].width ? OP_TRUNC
                        : term->op == OP_SEXT     ? OP_SEXT
                                                  : OP_ZEXT,
                        0, operands[0], width);
  else if (term->op != OP_SELECT) *facts = facts_binary(term->op, 0, operands[0], operands[1]);
  else
    *facts = facts_are_exact(operands[0]) ? operands[operands[0].ones ? 1 : 2]
                                          : facts_either(operands[1], operands[2]);
  return true;
}

/* Fails for what facts cannot describe. */
static bool term_facts(Match *match, unsigned index, IntegerFacts *facts) {
  const Term *term = &match->terms[index];
  uint32_t width = facts_width(match->fn->module, match->types[term->type]);
  Scalar value;
  if (!width || (term->is_constant && !evaluate_constant(match, index, &value))) return false;
  if (term->is_constant) *facts = facts_exactly(width, value.integer.word);
  else if (is_matched(match, index)) *facts = matched_facts(match, match->values[index]);
  else if (term->kind == TERM_FUNCTION)
    *facts = facts_of_truth(value_passes(match, term) ? KNOWN_TRUE : NOT_KNOWN);
  else return operation_facts(match, term, width, facts);
  return true;
}

bool guard_holds(Match *match, unsigned term) {
  IntegerFacts facts;
  return term_facts(match, term, &facts) && facts.ones;
}
