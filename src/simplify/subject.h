/* What the files of the simplifier share.
 *
 * A `reduce_` function is a part of `simplify_operation`, and a `combine_` function a part of
 * `combine_instruction`; each gives none if nothing applies. A combination builds nothing unless it succeeds,
 * changes no instruction but its own (save for dropping promises), and either leaves fewer instructions or
 * moves toward the canonical forms of docs/rules.md. */
#pragma once

#include "analysis/float_facts.h"
#include "analysis/poison.h"
#include "simplify/simplify.h"

/* An operation on operands, which need not exist as an instruction. */
typedef struct Subject {
  Function *fn;
  Operation operation;
  const Value *operands;
  uint32_t count;
  unsigned depth; /* How many reductions are waiting for this one. */
} Subject;

/* A subject with room for its operands, so it must not be copied. */
enum { MAX_COPIED_OPERANDS = 6 };
typedef struct SubjectCopy {
  Subject subject;
  Value operands[MAX_COPIED_OPERANDS];
} SubjectCopy;

/* Fails if the instruction has too many operands. */
static inline bool copy_subject(Function *fn, Value instruction, unsigned depth, SubjectCopy *copy) {
  uint32_t count = operand_count(fn, instruction);
  copy->subject = (Subject){fn, *operation_of(fn, instruction), copy->operands, count, depth};
  for (uint32_t i = 0; i < MIN(count, MAX_COPIED_OPERANDS); i++)
    copy->operands[i] = operand(fn, instruction, i);
  return count <= MAX_COPIED_OPERANDS;
}

/* ---- Reading values ---- */

static inline bool is_poison(const Function *fn, Value value) {
  return constant_kind(fn->module, constant_of(fn, value)) == CONSTANT_POISON;
}
static inline bool is_undef(const Function *fn, Value value) {
  return constant_kind(fn->module, constant_of(fn, value)) == CONSTANT_UNDEF;
}
static inline bool is_vector(const Function *fn, Value value) {
  return type_is_vector(fn->module, type_of(fn, value));
}
static inline bool is_boolean(const Function *fn, Value value) {
  return type_scalar(fn->module, type_of(fn, value)) == TYPE_I1;
}

/* An integer, or a vector of them, that facts describe. */
static inline bool is_narrow_integer(const Function *fn, Value value) {
  const TypeRow *row = type_row(fn->module, type_scalar(fn->module, type_of(fn, value)));
  return row->kind == KIND_INTEGER && row->width <= MAX_FACTS_WIDTH;
}

/* A constant without expressions, which folds with any other such. */
bool is_literal(const Function *fn, Value value);

/* In its first two operands. */
static inline bool operation_commutes(Operation operation) {
  return opcode_has(operation.op, OPCODE_COMMUTES) ||
         (operation.op == OP_CALL && intrinsic_has(operation.intrinsic, INTRINSIC_COMMUTES));
}

/* A call without bundles, in the default floating-point environment, that need not stay a call. */
static inline bool is_ordinary_call(const Module *module, Operation operation) {
  const CallShapeRow *shape = call_shape_row(module, operation.shape);
  return !shape->bundle_count && operation.tail != TAIL_MUST &&
         !attribute_list_has(module, shape->attributes, SLOT_FUNCTION, ATTRIBUTE_STRICTFP);
}

/* Whether each lane of the result depends on that lane of the operands, and on nothing else. */
static inline bool is_lanewise(const Module *module, Operation operation) {
  if (operation.op == OP_CALL && !is_ordinary_call(module, operation)) return false;
  return operation.op == OP_SELECT || operation_spreads_poison(operation, 0);
}

/* ---- Building ---- */

static inline Value boolean_like(Function *fn, Type type, bool truth) {
  return value_unsigned(fn, type, truth);
}
static inline Value value_of_truth(Function *fn, Type type, Truth truth) {
  return truth == NOT_KNOWN ? NO_VALUE : boolean_like(fn, type, truth == KNOWN_TRUE);
}

/* The instruction's operation on other operands, for a result of `type`. A call loses its attributes. */
Value build_like(Builder *builder, Operation operation, Type type, const Value *operands, uint32_t count);

/* ---- The parts, by file ---- */

/* simplify.c */
Value reduce(const Subject *subject);

/* match.c */
Value reduce_by_rules(const Subject *subject);
Value combine_by_rules(Builder *builder, Value instruction);

/* undefined.c */
Value reduce_undefined(const Subject *subject);
Value reduce_freeze(const Subject *subject);
Value combine_freeze(Builder *builder, Value freeze);

/* compare.c */
Value reduce_comparison(const Subject *subject);
Value combine_comparison(Builder *builder, Value compare);
/* Tests whether the integer lies in the range, with one instruction or two. */
Value build_range_test(Builder *builder, Value subject, Range range);

/* float_class.c */
Value reduce_by_class(const Subject *subject);
Value combine_class_test(Builder *builder, Value test);
Value combine_returned_float(Builder *builder, Value instruction);
/* With at most `budget` instructions, or none. */
Value build_class_test(Builder *builder, Value subject, FloatClasses classes, unsigned budget);

/* junction.c */
Value reduce_junction(const Subject *subject);
Value combine_junction(Builder *builder, Value instruction);

/* select.c */
Value reduce_select(const Subject *subject);
Value combine_select(Builder *builder, Value select);
Value reduce_over_select(const Subject *subject);
Value combine_into_select(Builder *builder, Value instruction);
/* What a value reduces to where a condition is `truth`, or none. */
Value reduce_given(Function *fn, Value value, Value condition, bool truth, unsigned depth);

/* logic.c */
Value reduce_logic(const Subject *subject);
Value combine_logic(Builder *builder, Value instruction);

/* sums.c */
Value reduce_sum(const Subject *subject);
Value combine_sum(Builder *builder, Value instruction);

/* flip.c */
Value combine_flips(Builder *builder, Value instruction);
Value combine_branch(Builder *builder, Value branch);

/* demanded_bits.c */
Value combine_demanded_bits(Builder *builder, Value instruction);

/* narrow.c */
Value combine_resize(Builder *builder, Value cast);

/* permute_bits.c */
Value combine_bit_permutation(Builder *builder, Value instruction);

/* address.c */
Value reduce_gep(const Subject *subject);
Value combine_gep(Builder *builder, Value gep);
Value reduce_pointer_cast(const Subject *subject);
Value reduce_pointer_difference(const Subject *subject);
Value combine_pointer_difference(Builder *builder, Value difference);
Truth pointer_comparison_truth(Function *fn, Comparison comparison);
Value combine_pointer_comparison(Builder *builder, Value compare);

/* memory.c */
Value combine_access(Builder *builder, Value access);
Value combine_loaded_bits(Builder *builder, Value cast);
Value combine_table_lookup(Builder *builder, Value compare);

/* vector.c */
Value reduce_lanes(const Subject *subject);
Value combine_lanes(Builder *builder, Value instruction);
Value combine_shuffled_operands(Builder *builder, Value instruction);

/* bitcast.c */
Value reduce_bitcast(const Subject *subject);
Value combine_bitcast(Builder *builder, Value cast);

/* aggregate.c */
Value reduce_aggregate(const Subject *subject);
Value combine_aggregate(Builder *builder, Value instruction);
Value reduce_checked_arithmetic(const Subject *subject);

/* intrinsics.c */
Value reduce_intrinsic(const Subject *subject);
Value combine_intrinsic(Builder *builder, Value call);

/* library.c */
Value combine_library_call(Builder *builder, Value value);
