#include "analysis/float_facts.h"

#include "analysis/poison.h"
#include "ir/ir.h"

enum {
  ZERO = FLOAT_CLASS_ZERO,
  SUBNORMAL = FLOAT_CLASS_SUBNORMAL,
  NORMAL = FLOAT_CLASS_NORMAL,
  INFINITE = FLOAT_CLASS_INFINITY,
  FINITE = FLOAT_CLASS_FINITE,
  NEGATIVE = FLOAT_CLASS_NEGATIVE,
  POSITIVE = FLOAT_CLASS_POSITIVE,
  NUMBERS = NEGATIVE | POSITIVE,
  FIRST_NUMBER_BIT = 2,
  LAST_NUMBER_BIT = 9,
};

FloatClasses classes_negated(FloatClasses classes) {
  FloatClasses result = (classes & FLOAT_CLASS_NAN) | (classes & CLASS_SIGNED_NAN ? CLASS_UNSIGNED_NAN : 0U) |
                        (classes & CLASS_UNSIGNED_NAN ? CLASS_SIGNED_NAN : 0U);
  for (unsigned bit = FIRST_NUMBER_BIT; bit <= LAST_NUMBER_BIT; bit++)
    result |= (classes >> bit & 1) << (FIRST_NUMBER_BIT + LAST_NUMBER_BIT - bit);
  return result;
}

FloatClasses classes_of_float(Float number) {
  if (!float_is_canonical(number)) return CLASS_ANY;
  if (!float_is_nan(number)) return float_classify(number);
  return float_classify(number) | (float_is_negative(number) ? CLASS_SIGNED_NAN : CLASS_UNSIGNED_NAN);
}

static FloatClasses either_sign(FloatClasses classes) { return classes | classes_negated(classes); }
static FloatClasses when(bool possible, FloatClasses classes) { return possible ? classes : 0; }
static FloatClasses nan_if(bool possible) { return when(possible, CLASS_ANY_NAN); }

static FloatClasses without(FloatClasses classes, FloatClasses excluded) {
  classes &= ~excluded;
  return classes & FLOAT_CLASS_NAN ? classes : classes & NUMBERS;
}

/* The numbers that have a sign of `signs` and a magnitude of `magnitudes`. */
static FloatClasses with_signs(FloatClasses magnitudes, FloatClasses signs) {
  return either_sign(magnitudes) & (when(signs & NEGATIVE, NEGATIVE) | when(signs & POSITIVE, POSITIVE));
}

static FloatFormat format_of(const Function *fn, Value value) {
  return (FloatFormat)(type_scalar(fn->module, type_of(fn, value)) - TYPE_HALF);
}

static bool read_float(const Module *module, Constant constant, Float *number) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind != CONSTANT_FLOAT) return false;
  *number = float_from_words((FloatFormat)(row->type - TYPE_HALF), constant_words(row));
  return float_is_canonical(*number);
}

bool as_float(const Function *fn, Value value, Float *number) {
  if (!is_constant(fn, value)) return false;
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
  if (row->kind != CONSTANT_AGGREGATE || !type_is_vector(fn->module, row->type))
    return read_float(fn->module, constant_scalar(fn->module, constant_of(fn, value)), number);
  Constant common = NO_CONSTANT;
  for (uint32_t i = 0; i < row->count; i++) {
    Constant lane = constant_operands(row)[i];
    if (constant_kind(fn->module, lane) == CONSTANT_POISON) continue;
    if (common && common != lane) return false;
    common = lane;
  }
  return read_float(fn->module, common, number);
}

bool may_flush_subnormals(const Function *fn) {
  for (Side side = SIDE_OUTPUT; side <= SIDE_INPUT; side++)
    if (attributes_denormal_mode(fn->module, function_attributes(fn), false, side) ||
        attributes_denormal_mode(fn->module, function_attributes(fn), true, side))
      return true;
  return false;
}

static FloatClasses constant_classes(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  Float number;
  FloatClasses classes = 0;
  switch (row->kind) {
  case CONSTANT_ZERO: return FLOAT_CLASS_POSITIVE_ZERO;
  case CONSTANT_POISON: return 0;
  case CONSTANT_SPLAT:
  case CONSTANT_AGGREGATE:
    for (uint32_t i = 0; i < row->count; i++) classes |= constant_classes(module, constant_operands(row)[i]);
    return classes;
  default: return read_float(module, constant, &number) ? classes_of_float(number) : CLASS_ANY;
  }
}

/* ---- Arithmetic, with rounding to nearest ---- */

static FloatClasses sum_classes(FloatClasses a, FloatClasses b) {
  FloatClasses both = a | b;
  bool cancels_infinities = a & classes_negated(b) & INFINITE;
  bool overflows = a & b & NORMAL;
  return nan_if(both & FLOAT_CLASS_NAN || cancels_infinities) | (a & b & FLOAT_CLASS_NEGATIVE_ZERO) |
         when(a & classes_negated(b) & FINITE, FLOAT_CLASS_POSITIVE_ZERO) |
         (a & b & FLOAT_CLASS_POSITIVE_ZERO) | (both & INFINITE) |
         with_signs(SUBNORMAL | NORMAL | when(overflows, INFINITE), both & ~(FloatClasses)ZERO);
}

static FloatClasses product_signs(FloatClasses a, FloatClasses b) {
  return when(b & POSITIVE, a) | when(b & NEGATIVE, classes_negated(a));
}

static FloatClasses product_classes(FloatClasses a, FloatClasses b) {
  bool invalid = (a & ZERO && b & INFINITE) || (a & INFINITE && b & ZERO);
  bool may_be_infinite = (a | b) & INFINITE || (a & NORMAL && b & NORMAL);
  return nan_if((a | b) & FLOAT_CLASS_NAN || invalid) |
         with_signs(FINITE | when(may_be_infinite, INFINITE), product_signs(a, b));
}

static FloatClasses quotient_classes(FloatClasses a, FloatClasses b) {
  bool invalid = (a & ZERO && b & ZERO) || (a & INFINITE && b & INFINITE);
  return nan_if((a | b) & FLOAT_CLASS_NAN || invalid) | with_signs(NUMBERS, product_signs(a, b));
}

/* The greater operand is at least as great as both, so no class below both least ones remains. */
static FloatClasses greatest_classes(FloatClasses a, FloatClasses b, bool nan_wins) {
  FloatClasses result = (a | b) & NUMBERS, both = a | b;
  for (int turn = 0; turn < 2; turn++) {
    FloatClasses numbers = a & NUMBERS;
    if (numbers && (nan_wins || !(a & FLOAT_CLASS_NAN)))
      result &= ~((numbers & -numbers) - 1) | when(numbers & ZERO, ZERO);
    SWAP(a, b);
  }
  bool gives_nan = nan_wins
                       ? both & FLOAT_CLASS_NAN
                       : (a & FLOAT_CLASS_NAN && b & FLOAT_CLASS_NAN) || both & FLOAT_CLASS_SIGNALING_NAN;
  return result | nan_if(gives_nan);
}

typedef struct Query {
  const Function *fn;
  Truth flushes;
  bool ignores_undef;
} Query;

static FloatClasses classes_at_depth(Query *query, Value value, unsigned depth);

static FloatClasses flushed(Query *query, FloatClasses classes) {
  FloatClasses zeros = when(classes & SUBNORMAL, FLOAT_CLASS_POSITIVE_ZERO) |
                       when(classes & FLOAT_CLASS_NEGATIVE_SUBNORMAL, FLOAT_CLASS_NEGATIVE_ZERO);
  if (!(zeros & ~classes)) return classes;
  if (query->flushes == NOT_KNOWN) query->flushes = truth_from(may_flush_subnormals(query->fn));
  return classes | when(query->flushes == KNOWN_TRUE, zeros);
}

static FloatClasses operand_classes(Query *query, Value user, uint32_t position, unsigned depth) {
  FloatClasses classes = classes_at_depth(query, operand(query->fn, user, position), depth + 1);
  return flags_of(query->fn, user) & FLAG_NSZ ? classes | either_sign(classes & ZERO) : classes;
}

/* As arithmetic reads the operand. */
static FloatClasses input_classes(Query *query, Value user, uint32_t position, unsigned depth) {
  return flushed(query, operand_classes(query, user, position, depth));
}

static FloatClasses factor_classes(Query *query, Value user, unsigned depth) {
  Value first = operand(query->fn, user, 0);
  if (first == operand(query->fn, user, 1) && (query->ignores_undef || is_never_undef(query->fn, first)))
    return POSITIVE | nan_if(input_classes(query, user, 0, depth) & FLOAT_CLASS_NAN);
  return flushed(query,
                 product_classes(input_classes(query, user, 0, depth), input_classes(query, user, 1, depth)));
}

static FloatClasses intrinsic_classes(Query *query, Value call, unsigned depth) {
  const Function *fn = query->fn;
  Intrinsic intrinsic = intrinsic_of(fn, call);
  if (!call_argument_count(fn, call) || type_of(fn, operand(fn, call, 0)) != type_of(fn, call))
    return CLASS_ANY;
  FloatClasses a = input_classes(query, call, 0, depth), nan = nan_if(a & FLOAT_CLASS_NAN);
  switch (intrinsic) {
  case INTRINSIC_FABS: return either_sign(a) & ~(FloatClasses)CLASS_SIGN_SET;
  case INTRINSIC_COPYSIGN: {
    FloatClasses sign = operand_classes(query, call, 1, depth);
    return either_sign(a) & (FLOAT_CLASS_NAN | when(sign & CLASS_SIGN_SET, CLASS_SIGN_SET) |
                             when(sign & CLASS_SIGN_CLEAR, CLASS_SIGN_CLEAR));
  }
  case INTRINSIC_MAXNUM:
  case INTRINSIC_MAXIMUM:
  case INTRINSIC_MAXIMUMNUM:
    return greatest_classes(a, input_classes(query, call, 1, depth), intrinsic == INTRINSIC_MAXIMUM);
  case INTRINSIC_MINNUM:
  case INTRINSIC_MINIMUM:
  case INTRINSIC_MINIMUMNUM:
    return classes_negated(greatest_classes(classes_negated(a),
                                            classes_negated(input_classes(query, call, 1, depth)),
                                            intrinsic == INTRINSIC_MINIMUM));
  case INTRINSIC_FMA:
  case INTRINSIC_FMULADD: {
    /* A tiny product keeps its sign in a sum with zero, if it is not rounded first. */
    FloatClasses product = factor_classes(query, call, depth), addend = input_classes(query, call, 2, depth);
    return sum_classes(product, addend) | with_signs(ZERO, product | addend);
  }
  case INTRINSIC_SQRT:
    return nan | nan_if(a & CLASS_BELOW_ZERO) | (a & (ZERO | FLOAT_CLASS_POSITIVE_INFINITY)) |
           when(a & CLASS_ABOVE_ZERO, FLOAT_CLASS_POSITIVE_NORMAL);
  case INTRINSIC_FLOOR:
  case INTRINSIC_CEIL:
  case INTRINSIC_TRUNC:
  case INTRINSIC_RINT:
  case INTRINSIC_NEARBYINT:
  case INTRINSIC_ROUND:
  case INTRINSIC_ROUNDEVEN: return nan | (a & INFINITE) | with_signs(ZERO | NORMAL, a);
  case INTRINSIC_CANONICALIZE: return (a & NUMBERS) | (nan & ~(FloatClasses)FLOAT_CLASS_SIGNALING_NAN);
  case INTRINSIC_LDEXP: return nan | with_signs(NUMBERS, a);
  case INTRINSIC_EXP:
  case INTRINSIC_EXP2:
  case INTRINSIC_EXP10: return nan | POSITIVE;
  case INTRINSIC_LOG:
  case INTRINSIC_LOG2:
  case INTRINSIC_LOG10:
    return nan | nan_if(a & CLASS_BELOW_ZERO) | FINITE | (a & FLOAT_CLASS_POSITIVE_INFINITY) |
           when(a & ZERO, FLOAT_CLASS_NEGATIVE_INFINITY);
  case INTRINSIC_SIN:
  case INTRINSIC_COS: return nan | nan_if(a & INFINITE) | FINITE;
  default: return CLASS_ANY;
  }
}

static FloatClasses converted_integer_classes(const Function *fn, Value cast) {
  Value source = operand(fn, cast, 0);
  bool is_signed = opcode_of(fn, cast) == OP_SITOFP;
  bool overflows =
      width_of(fn, source) - is_signed > (uint32_t)float_formats[format_of(fn, cast)].max_exponent;
  FloatClasses signs = POSITIVE | when(is_signed && !is_known_nonnegative(fn, source), NEGATIVE);
  return when(!is_known_nonzero(fn, source), FLOAT_CLASS_POSITIVE_ZERO) |
         with_signs(NORMAL | when(overflows, INFINITE), signs);
}

static FloatClasses merged_classes(Query *query, Value value, uint32_t first, uint32_t end, unsigned depth) {
  FloatClasses classes = 0;
  for (uint32_t i = first; i < end && classes != CLASS_ANY; i++)
    classes |= operand(query->fn, value, i) ? operand_classes(query, value, i, depth) : CLASS_ANY;
  return classes;
}

static FloatClasses computed_classes(Query *query, Value value, unsigned depth) {
  const Function *fn = query->fn;
  uint32_t count = operand_count(fn, value);
  FloatClasses a;
  switch (opcode_of(fn, value)) {
  case OP_FNEG: return classes_negated(operand_classes(query, value, 0, depth));
  case OP_FADD:
    return sum_classes(input_classes(query, value, 0, depth), input_classes(query, value, 1, depth));
  case OP_FSUB:
    return sum_classes(input_classes(query, value, 0, depth),
                       classes_negated(input_classes(query, value, 1, depth)));
  case OP_FMUL: return factor_classes(query, value, depth);
  case OP_FDIV:
    return quotient_classes(input_classes(query, value, 0, depth), input_classes(query, value, 1, depth));
  case OP_FREM: return CLASS_ANY_NAN | with_signs(FINITE, input_classes(query, value, 0, depth));
  case OP_SITOFP:
  case OP_UITOFP: return converted_integer_classes(fn, value);
  case OP_FPEXT:
    a = input_classes(query, value, 0, depth);
    return nan_if(a & FLOAT_CLASS_NAN) | (a & NUMBERS) | with_signs(NORMAL, a & SUBNORMAL);
  case OP_FPTRUNC:
    a = input_classes(query, value, 0, depth);
    return nan_if(a & FLOAT_CLASS_NAN) | with_signs(NUMBERS, a);
  case OP_SELECT: return merged_classes(query, value, 1, 3, depth);
  case OP_PHI:
    if (!phi_is_transparent(fn, value)) return CLASS_ANY;
    return merged_classes(query, value, 0, count, MAX(depth, LIMIT_FACTS_DEPTH - 2));
  case OP_EXTRACTELEMENT: return merged_classes(query, value, 0, 1, depth);
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return merged_classes(query, value, 0, 2, depth);
  case OP_CALL: return intrinsic_of(fn, value) ? intrinsic_classes(query, value, depth) : CLASS_ANY;
  default: return CLASS_ANY;
  }
}

static FloatClasses classes_at_depth(Query *query, Value value, unsigned depth) {
  const Function *fn = query->fn;
  if (is_constant(fn, value)) return constant_classes(fn->module, constant_of(fn, value));
  Flags flags = flags_of(fn, value);
  uint64_t excluded = when(flags & FLAG_NNAN, FLOAT_CLASS_NAN) | when(flags & FLAG_NINF, INFINITE);
  if (opcode_of(fn, value) == OP_ARGUMENT)
    excluded = attributes_value(fn->module, argument_attributes(fn, value), ATTRIBUTE_NOFPCLASS, 0);
  if (is_call(fn, value)) excluded |= call_attribute_value(fn, value, SLOT_RESULT, ATTRIBUTE_NOFPCLASS, 0);
  FloatClasses classes = CLASS_ANY;
  if (depth < LIMIT_FACTS_DEPTH && format_of(fn, value) != FLOAT_PPC_FP128)
    classes = flushed(query, computed_classes(query, value, depth));
  if (flags & FLAG_NSZ) classes |= either_sign(classes & ZERO);
  return without(classes, (FloatClasses)excluded);
}

FloatClasses float_classes(const Function *fn, Value value) {
  return classes_at_depth(&(Query){fn, NOT_KNOWN, false}, value, 0);
}

FloatClasses defined_float_classes(const Function *fn, Value value) {
  return classes_at_depth(&(Query){fn, NOT_KNOWN, true}, value, 0);
}

/* ---- Comparisons ---- */

/* Of comparing members of two sets of classes. */
static unsigned class_outcomes(FloatClasses a, FloatClasses b) {
  unsigned outcomes = when((a | b) & FLOAT_CLASS_NAN, OUTCOME_UNORDERED);
  a = (a & NUMBERS) | when(a & ZERO, ZERO);
  b = (b & NUMBERS) | when(b & ZERO, ZERO);
  if (!a || !b) return outcomes;
  if (a & b) outcomes |= OUTCOME_EQUAL;
  if (a & b & (NORMAL | SUBNORMAL)) return outcomes | OUTCOME_LESS | OUTCOME_GREATER;
  a &= ~(FloatClasses)FLOAT_CLASS_NEGATIVE_ZERO;
  b &= ~(FloatClasses)FLOAT_CLASS_NEGATIVE_ZERO;
  return outcomes | when(floor_log2(a & -a) < floor_log2(b), OUTCOME_LESS) |
         when(floor_log2(a) > floor_log2(b & -b), OUTCOME_GREATER);
}

/* Of comparing the members of one class with a constant. */
static unsigned outcomes_against(Query *query, FloatClasses class, Float constant) {
  unsigned outcomes = class_outcomes(flushed(query, class), flushed(query, float_classify(constant)));
  if (class != float_classify(constant) || constant.format == FLOAT_PPC_FP128) return outcomes;
  bool negative = float_is_negative(constant);
  if (float_identical(constant, float_smallest_normal(constant.format, negative)))
    outcomes &= ~(unsigned)(negative ? OUTCOME_GREATER : OUTCOME_LESS);
  if (float_identical(constant, float_largest(constant.format, negative)))
    outcomes &= ~(unsigned)(negative ? OUTCOME_LESS : OUTCOME_GREATER);
  return outcomes;
}

/* The x for which fneg or fabs of x is in the classes. */
static FloatClasses classes_before(bool is_fabs, FloatClasses classes) {
  return is_fabs ? either_sign(classes & ~(FloatClasses)NEGATIVE) : classes_negated(classes);
}

static void look_through_signs(const Function *fn, ClassTest *test) {
  for (unsigned depth = 0; depth < LIMIT_FACTS_DEPTH; depth++) {
    bool is_fabs = intrinsic_of(fn, test->subject) == INTRINSIC_FABS;
    if (!is_fabs && opcode_of(fn, test->subject) != OP_FNEG) return;
    if (flags_of(fn, test->subject) & FLAG_NSZ && test->if_true & ZERO && test->if_false & ZERO) return;
    *test = (ClassTest){operand(fn, test->subject, 0), classes_before(is_fabs, test->if_true),
                        classes_before(is_fabs, test->if_false)};
  }
}

ClassTest class_test_against(const Function *fn, Predicate predicate, Float constant) {
  Query query = {fn, NOT_KNOWN, false};
  ClassTest test = {NO_VALUE, 0, 0};
  for (FloatClasses class = 1; class & FLOAT_CLASS_ALL; class <<= 1) {
    unsigned outcomes = outcomes_against(&query, class, constant);
    test.if_true |= when(outcomes & predicate, class);
    test.if_false |= when(outcomes & ~(unsigned)predicate, class);
  }
  return test;
}

bool comparison_as_class_test(const Function *fn, Comparison comparison, ClassTest *test) {
  Float constant;
  if (!predicate_is_float(comparison.predicate)) return false;
  if (comparison.left == comparison.right) {
    test->if_true = when(comparison.predicate & OUTCOME_UNORDERED, FLOAT_CLASS_NAN) |
                    when(comparison.predicate & OUTCOME_EQUAL, NUMBERS);
    test->if_false = FLOAT_CLASS_ALL & ~test->if_true;
  } else if (as_float(fn, comparison.right, &constant)) {
    *test = class_test_against(fn, comparison.predicate, constant);
  } else {
    return false;
  }
  test->subject = comparison.left;
  look_through_signs(fn, test);
  return true;
}

bool as_class_test(const Function *fn, Value condition, ClassTest *test) {
  Comparison comparison;
  uint64_t classes;
  if (as_comparison(fn, condition, true, &comparison)) return comparison_as_class_test(fn, comparison, test);
  if (intrinsic_of(fn, condition) != INTRINSIC_IS_FPCLASS ||
      !as_bits(fn, operand(fn, condition, 1), &classes))
    return false;
  *test = (ClassTest){operand(fn, condition, 0), classes & FLOAT_CLASS_ALL, ~classes & FLOAT_CLASS_ALL};
  look_through_signs(fn, test);
  return true;
}

unsigned float_outcomes(const Function *fn, Value left, Value right, FloatClasses excluded) {
  Query query = {fn, NOT_KNOWN, false};
  FloatClasses a = flushed(&query, classes_at_depth(&query, left, 0)) & ~excluded;
  if (left == right) return when(a & FLOAT_CLASS_NAN, OUTCOME_UNORDERED) | OUTCOME_EQUAL;
  return class_outcomes(a, flushed(&query, classes_at_depth(&query, right, 0)) & ~excluded);
}
