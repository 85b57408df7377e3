/* What follows from the classes that a float can belong to. */
#include "simplify/subject.h"

static FloatFormat format_of_type(const Module *module, Type type) {
  return (FloatFormat)(type_scalar(module, type) - TYPE_HALF);
}

static Value value_of_float(Function *fn, Type type, Float number) {
  return value_constant(fn, constant_from_words(fn->module, type, number.words));
}

static FloatClasses classes_excluded_by(Flags flags) {
  return (flags & FLAG_NNAN ? CLASS_ANY_NAN : 0U) | (flags & FLAG_NINF ? FLOAT_CLASS_INFINITY : 0U);
}

/* An fcmp or `llvm.is.fpclass`. */
Value reduce_by_class(const Subject *subject) {
  Function *fn = subject->fn;
  Operation operation = subject->operation;
  uint64_t if_true, possible;
  if (operation.op == OP_FCMP) {
    possible =
        float_outcomes(fn, subject->operands[0], subject->operands[1], classes_excluded_by(operation.flags));
    if_true = predicate_outcomes(operation.predicate);
  } else {
    possible = float_classes(fn, subject->operands[0]) & FLOAT_CLASS_ALL;
    if (!as_bits(fn, subject->operands[1], &if_true)) return NO_VALUE;
  }
  return possible & if_true && possible & ~if_true ? NO_VALUE
                                                   : boolean_like(fn, operation.type, possible & if_true);
}

/* ---- Tests of classes ---- */

/* The comparisons of a value or its magnitude with a constant that test for whole classes. */
static bool find_comparison(Function *fn, Value subject, FloatClasses classes, bool of_magnitude,
                            Comparison *comparison) {
  FloatFormat format = format_of_type(fn->module, type_of(fn, subject));
  const Float constants[] = {float_zero(format, false), float_infinity(format, false),
                             float_infinity(format, true), float_smallest_normal(format, false)};
  if (of_magnitude && classes != classes_negated(classes)) return false;
  FloatClasses seen = of_magnitude ? FLOAT_CLASS_POSITIVE | FLOAT_CLASS_NAN : FLOAT_CLASS_ALL;
  for (size_t i = 0; i < COUNT_OF(constants); i++)
    for (int predicate = FCMP_OEQ; predicate < FCMP_TRUE; predicate++) {
      ClassTest test = class_test_against(fn, (Predicate)predicate, constants[i]);
      if (test.if_true & test.if_false & seen || (test.if_true ^ classes) & seen) continue;
      *comparison =
          (Comparison){(Predicate)predicate, subject, value_of_float(fn, type_of(fn, subject), constants[i])};
      return true;
    }
  return false;
}

Value build_class_test(Builder *builder, Value subject, FloatClasses classes, unsigned budget) {
  Function *fn = builder->fn;
  Type type = type_with_scalar(fn->module, type_of(fn, subject), TYPE_I1);
  Comparison comparison;
  if (!classes || classes == FLOAT_CLASS_ALL) return boolean_like(fn, type, classes);
  if (function_has(fn, ATTRIBUTE_STRICTFP) || type_scalar(fn->module, type_of(fn, subject)) == TYPE_PPC_FP128)
    return NO_VALUE;
  if (find_comparison(fn, subject, classes, false, &comparison))
    return build_compare(builder, comparison.predicate, subject, comparison.right);
  if (budget < 2) return NO_VALUE;
  if (find_comparison(fn, subject, classes, true, &comparison))
    return build_compare(builder, comparison.predicate,
                         build_intrinsic(builder, INTRINSIC_FABS, type_of(fn, subject), &subject, 1, 0),
                         comparison.right);
  return budget < 3 ? NO_VALUE
                    : build_intrinsic(builder, INTRINSIC_IS_FPCLASS, type,
                                      (Value[]){subject, value_unsigned(fn, TYPE_I32, classes)}, 2, 0);
}

/* `llvm.is.fpclass` becomes a comparison where one will do, and either kind of test sheds fneg and fabs. */
Value combine_class_test(Builder *builder, Value test) {
  Function *fn = builder->fn;
  bool is_compare = opcode_of(fn, test) == OP_FCMP;
  if (!is_compare && intrinsic_of(fn, test) != INTRINSIC_IS_FPCLASS) return NO_VALUE;
  Value tested = operand(fn, test, 0);
  ClassTest classes;
  if ((is_compare && intrinsic_of(fn, tested) != INTRINSIC_FABS) || !as_class_test(fn, test, &classes) ||
      classes.if_true & classes.if_false || (is_compare && classes.subject == tested))
    return NO_VALUE;
  /* A comparison can do without fabs only if it singles out zeros and NaNs. */
  FloatClasses others = FLOAT_CLASS_ALL & ~(FLOAT_CLASS_ZERO | FLOAT_CLASS_NAN);
  if (is_compare && classes.if_true & others && classes.if_false & others) return NO_VALUE;
  Value result = build_class_test(builder, classes.subject, classes.if_true, 1);
  if (result || is_compare || classes.subject == tested) return result;
  return build_intrinsic(builder, INTRINSIC_IS_FPCLASS, type_of(fn, test),
                         (Value[]){classes.subject, value_unsigned(fn, TYPE_I32, classes.if_true)}, 2, 0);
}

/* ---- Classes that matter ---- */

/* The constant for a value that has a single possibility, or none. */
static Value constant_of_classes(Function *fn, Type type, FloatClasses classes) {
  FloatFormat format = format_of_type(fn->module, type);
  bool negative = classes & FLOAT_CLASS_NEGATIVE;
  if (!classes) return value_poison(fn, type);
  if (!is_power_of_two(classes) || !(classes & (FLOAT_CLASS_ZERO | FLOAT_CLASS_INFINITY))) return NO_VALUE;
  return value_of_float(
      fn, type, classes & FLOAT_CLASS_ZERO ? float_zero(format, negative) : float_infinity(format, negative));
}

static FloatClasses classes_among(const Function *fn, Value value, FloatClasses wanted) {
  FloatClasses classes = float_classes(fn, value) & wanted;
  return classes & FLOAT_CLASS_NAN ? classes : classes & FLOAT_CLASS_ALL;
}

/* Something that is the same as the value wherever that is among the `wanted` classes, or none. */
static Value demand_classes(Builder *builder, Value value, FloatClasses wanted, unsigned depth) {
  Function *fn = builder->fn;
  SubjectCopy copy;
  if (is_constant(fn, value) || depth == LIMIT_FACTS_DEPTH) return NO_VALUE;
  Value result = constant_of_classes(fn, type_of(fn, value), classes_among(fn, value, wanted));
  if (result || !copy_subject(fn, value, 0, &copy) || flags_of(fn, value) & FLAG_NSZ) return result;
  Operation operation = copy.subject.operation;
  uint32_t first = 0, end = 1;
  if (operation.op == OP_SELECT) {
    first = 1;
    end = 3;
    for (uint32_t arm = first; arm < end; arm++)
      if (!classes_among(fn, copy.operands[arm], wanted)) return copy.operands[3 - arm];
  } else if (operation.op == OP_FNEG) {
    wanted = classes_negated(wanted);
  } else if (operation.intrinsic == INTRINSIC_FABS || operation.intrinsic == INTRINSIC_COPYSIGN) {
    if (operation.intrinsic == INTRINSIC_FABS) wanted &= ~(FloatClasses)CLASS_SIGN_SET;
    wanted |= classes_negated(wanted);
    if (operation.intrinsic == INTRINSIC_FABS &&
        !(classes_among(fn, copy.operands[0], wanted) & CLASS_SIGN_SET))
      return copy.operands[0];
  } else {
    return NO_VALUE;
  }
  for (uint32_t i = first; i < end && has_one_use(fn, value); i++)
    if ((result = demand_classes(builder, copy.operands[i], wanted, depth + 1))) {
      copy.operands[i] = result;
      return build_like(builder, operation, operation.type, copy.operands, copy.subject.count);
    }
  return NO_VALUE;
}

/* A returned value matters only in the classes that `nofpclass` allows. */
Value combine_returned_float(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  AttributeSet result = attribute_slot(fn->module, function_global(fn)->attributes, SLOT_RESULT);
  if (!attributes_have(fn->module, result, ATTRIBUTE_NOFPCLASS)) return NO_VALUE;
  Value returned = operand(fn, instruction, 0);
  if (!type_is_float(type_scalar(fn->module, type_of(fn, returned)))) return NO_VALUE;
  FloatClasses excluded = (FloatClasses)attributes_value(fn->module, result, ATTRIBUTE_NOFPCLASS, 0);
  Value simpler = demand_classes(builder, returned, CLASS_ANY & ~excluded, 0);
  if (simpler) operand_set(fn, instruction, 0, simpler);
  return simpler ? instruction : NO_VALUE;
}
