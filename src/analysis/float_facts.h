/* The classes that a float value may belong to. The terms of value_facts.h apply. */
#pragma once

#include "analysis/conditions.h"
#include "number/float.h"

/* FloatClass bits, and two more: a NaN's sign can only be observed, not classified. */
typedef unsigned FloatClasses;
enum {
  CLASS_SIGNED_NAN = 1 << 10, /* Any NaN may have its sign bit set. */
  CLASS_UNSIGNED_NAN = 1 << 11,
  CLASS_ANY_NAN = FLOAT_CLASS_NAN | CLASS_SIGNED_NAN | CLASS_UNSIGNED_NAN,
  CLASS_SIGN_SET = FLOAT_CLASS_NEGATIVE | CLASS_SIGNED_NAN,
  CLASS_SIGN_CLEAR = FLOAT_CLASS_POSITIVE | CLASS_UNSIGNED_NAN,
  CLASS_BELOW_ZERO = FLOAT_CLASS_NEGATIVE & ~FLOAT_CLASS_NEGATIVE_ZERO,
  CLASS_ABOVE_ZERO = FLOAT_CLASS_POSITIVE & ~FLOAT_CLASS_POSITIVE_ZERO,
  CLASS_ANY = FLOAT_CLASS_ALL | CLASS_ANY_NAN,
};

FloatClasses float_classes(const Function *fn, Value value);
/* Likewise if nothing is undef, so that a square is never negative. Only for deciding about errno, which
 * belongs to C, where computing with undef is undefined. */
FloatClasses defined_float_classes(const Function *fn, Value value);
FloatClasses classes_negated(FloatClasses classes);
FloatClasses classes_of_float(Float number);

/* Reads a canonical float constant, or a splat of one that may have poison lanes. */
bool as_float(const Function *fn, Value value, Float *number);
/* Whether the function's mode lets operations flush subnormal numbers to zero. */
bool may_flush_subnormals(const Function *fn);

/* A test of one value: the FloatClass bits for which it can be true, and those for which it can be false. */
typedef struct ClassTest {
  Value subject;
  FloatClasses if_true, if_false;
} ClassTest;

/* Without a subject. */
ClassTest class_test_against(const Function *fn, Predicate predicate, Float constant);
/* Reads an fcmp with a constant or of a value with itself, looking through fabs and fneg. */
bool comparison_as_class_test(const Function *fn, Comparison comparison, ClassTest *test);
/* Reads such an fcmp, or a call of `llvm.is.fpclass`. */
bool as_class_test(const Function *fn, Value condition, ClassTest *test);
/* The OUTCOME bits that comparing two floats can have. */
unsigned float_outcomes(const Function *fn, Value left, Value right, FloatClasses excluded);
