/* `and` and `or` of two conditions, in their bitwise and their logical (`select`) spellings.
 *
 * `a | b` is `!(!a & !b)`, so everything here is written for `and`, with conditions read and built through
 * `truth`. A merged test is made only of constants and of operands that the first condition has too. It is
 * therefore poison only if that condition is, which keeps the logical spelling safe. */
#include "simplify/subject.h"

typedef struct Junction {
  Value first, second;
  bool truth; /* True for `and`. */
  bool is_logical;
} Junction;

static bool read_junction(const Subject *subject, Junction *junction) {
  const Function *fn = subject->fn;
  const Value *operands = subject->operands;
  Opcode op = subject->operation.op;
  if (op == OP_XOR || subject->operation.type != type_of(fn, operands[0]) || !is_boolean(fn, operands[0]))
    return false;
  *junction = (Junction){operands[0], operands[1], op != OP_OR, op == OP_SELECT};
  if (op != OP_SELECT || value_is_zero(fn, operands[2])) return true;
  *junction = (Junction){operands[0], operands[2], false, true};
  return value_is_all_ones(fn, operands[1]);
}

/* The first condition or a constant, if that condition decides the second. */
static Value decide_second(Function *fn, Junction junction, unsigned depth) {
  Truth second = condition_implies(fn, junction.first, junction.truth, junction.second);
  Value reduced = second == NOT_KNOWN
                      ? reduce_given(fn, junction.second, junction.first, junction.truth, depth)
                      : NO_VALUE;
  if (reduced && (value_is_zero(fn, reduced) || value_is_all_ones(fn, reduced)))
    second = truth_from(!value_is_zero(fn, reduced));
  if (second == NOT_KNOWN) return NO_VALUE;
  return second == truth_from(junction.truth)
             ? junction.first
             : boolean_like(fn, type_of(fn, junction.first), !junction.truth);
}

Value reduce_junction(const Subject *subject) {
  Function *fn = subject->fn;
  Junction junction;
  if (!read_junction(subject, &junction)) return NO_VALUE;
  Value result = decide_second(fn, junction, subject->depth);
  if (result) return result;
  SWAP(junction.first, junction.second);
  result = decide_second(fn, junction, subject->depth);
  return result != junction.first || !junction.is_logical ||
                 poison_implies(fn, junction.first, junction.second)
             ? result
             : NO_VALUE;
}

/* ---- Merging two comparisons ---- */

typedef struct Merge {
  Builder *builder;
  Value first, second;
  bool truth;
  unsigned budget; /* How many instructions die. */
} Merge;

static Value merged_constant(const Merge *merge, bool truth) {
  return boolean_like(merge->builder->fn, type_of(merge->builder->fn, merge->first), truth == merge->truth);
}

/* x < y & x != y */
static Value merge_predicates(const Merge *merge, Comparison a, Comparison b, bool is_xor) {
  Function *fn = merge->builder->fn;
  if (a.left != b.left) b = comparison_swapped(b);
  if (a.left != b.left || a.right != b.right) return NO_VALUE;
  bool is_float = predicate_is_float(a.predicate);
  if (!is_float && !predicate_is_equality(a.predicate) && !predicate_is_equality(b.predicate) &&
      predicate_is_signed(a.predicate) != predicate_is_signed(b.predicate))
    return NO_VALUE;
  unsigned first = predicate_outcomes(a.predicate), second = predicate_outcomes(b.predicate);
  unsigned outcomes = is_xor ? first ^ second : first & second;
  if (!outcomes || (!is_float && outcomes == (OUTCOME_LESS | OUTCOME_EQUAL | OUTCOME_GREATER)))
    return merged_constant(merge, outcomes);
  Operation operation = *operation_of(fn, merge->first);
  operation.predicate = predicate_with_outcomes(MAX(a.predicate, b.predicate), outcomes);
  if (!merge->truth) operation.predicate = predicate_inverse(operation.predicate);
  operation.flags &= flags_of(fn, merge->second);
  return build(merge->builder, operation, (Value[]){a.left, a.right}, 2);
}

static bool read_ranges(const Function *fn, Comparison a, Comparison b, Value *subject, Range ranges[2]) {
  Value other;
  return as_range_test(fn, a, subject, &ranges[0]) && as_range_test(fn, b, &other, &ranges[1]) &&
         *subject == other && is_narrow_integer(fn, other);
}

static Value build_merged_range(const Merge *merge, Value subject, Range range) {
  if (!merge->truth) range = range_complement(range);
  bool needs_offset = !range.is_empty && !range_is_full(range) && range_test(range).offset;
  return needs_offset && merge->budget < 2 ? NO_VALUE : build_range_test(merge->builder, subject, range);
}

/* x > 4 & x < 10; and two ranges that differ in one bit, as the letters of both cases do. */
static Value merge_ranges(const Merge *merge, Comparison a, Comparison b) {
  Function *fn = merge->builder->fn;
  Value subject;
  Range ranges[2], both;
  if (!read_ranges(fn, a, b, &subject, ranges)) return NO_VALUE;
  if (range_intersection(ranges[0], ranges[1], &both)) return build_merged_range(merge, subject, both);
  Range low = range_complement(ranges[0]), high = range_complement(ranges[1]);
  if (low.first > high.first) SWAP(low, high);
  uint64_t bit = low.first ^ high.first;
  if (merge->budget < 3 || !is_power_of_two(bit) || low.span != high.span || low.span >= bit ||
      (low.first ^ range_last(low)) >= bit)
    return NO_VALUE;
  subject = build_binary(merge->builder, OP_AND, subject, value_unsigned(fn, type_of(fn, subject), ~bit), 0);
  return build_merged_range(merge, subject, range_complement(low));
}

static Value exclude_ranges(const Merge *merge, Comparison a, Comparison b) {
  Value subject;
  Range ranges[2], either, both, result;
  return read_ranges(merge->builder->fn, a, b, &subject, ranges) &&
                 range_union(ranges[0], ranges[1], &either) &&
                 range_intersection(ranges[0], ranges[1], &both) &&
                 range_intersection(either, range_complement(both), &result)
             ? build_merged_range(merge, subject, result)
             : NO_VALUE;
}

/* (subject & mask) == bits, or its opposite. */
typedef struct BitTest {
  Value subject;
  uint64_t mask, bits;
  bool is_equal;
} BitTest;

/* A range that is an aligned block fixes the bits above the block. */
static bool range_as_bits(Range range, BitTest *test) {
  test->mask = ~range.span & low_bits(range.width);
  test->bits = range.first;
  return !range.is_empty && !(range.span & (range.span + 1)) && !(range.first & range.span);
}

static bool as_bit_test(const Function *fn, Value condition, bool truth, BitTest *test) {
  Comparison comparison;
  uint64_t constant;
  if (opcode_of(fn, condition) == OP_TRUNC) {
    *test = (BitTest){operand(fn, condition, 0), 1, truth, true};
    return is_narrow_integer(fn, test->subject);
  }
  if (!as_comparison(fn, condition, truth, &comparison) || !is_narrow_integer(fn, comparison.left) ||
      !as_bits(fn, comparison.right, &constant))
    return false;
  Range range = range_where(comparison.predicate, width_of(fn, comparison.left), constant);
  test->subject = comparison.left;
  test->is_equal = range_as_bits(range, test);
  if (!test->is_equal && !range_as_bits(range_complement(range), test)) return false;
  if (opcode_of(fn, test->subject) == OP_AND && as_bits(fn, operand(fn, test->subject, 1), &constant)) {
    test->subject = operand(fn, test->subject, 0);
    test->mask &= constant;
  }
  if (opcode_of(fn, test->subject) == OP_TRUNC && is_narrow_integer(fn, operand(fn, test->subject, 0)))
    test->subject = operand(fn, test->subject, 0);
  if (test->bits & ~test->mask) return false;
  if (!test->is_equal && is_power_of_two(test->mask))
    *test = (BitTest){test->subject, test->mask, test->bits ^ test->mask, true};
  return true;
}

static Value merge_bit_tests(const Merge *merge) {
  Function *fn = merge->builder->fn;
  BitTest a, b;
  if (merge->budget < 2 || !as_bit_test(fn, merge->first, merge->truth, &a) ||
      !as_bit_test(fn, merge->second, merge->truth, &b) || a.subject != b.subject)
    return NO_VALUE;
  if (!a.is_equal) SWAP(a, b);
  uint64_t conflict = (a.bits ^ b.bits) & a.mask & b.mask, rest = b.mask & ~a.mask;
  if (!a.is_equal) {
    /* Of two exclusions the one with fewer bits may cover the other, or they may differ in a single bit. */
    if (a.mask == b.mask && is_power_of_two(conflict))
      a = (BitTest){a.subject, a.mask & ~conflict, a.bits & ~conflict, false};
    else if (conflict || (rest && a.mask & ~b.mask)) return NO_VALUE;
    else if (!rest) a = b;
  } else if (b.is_equal ? conflict : !conflict && !rest) {
    return merged_constant(merge, false);
  } else if (!conflict) {
    if (!b.is_equal && !is_power_of_two(rest)) return NO_VALUE;
    a.mask |= rest;
    a.bits |= rest & (b.is_equal ? b.bits : ~b.bits);
  }
  Type type = type_of(fn, a.subject);
  Value masked = build_binary(merge->builder, OP_AND, a.subject, value_unsigned(fn, type, a.mask), 0);
  return build_compare(merge->builder, a.is_equal == merge->truth ? ICMP_EQ : ICMP_NE, masked,
                       value_unsigned(fn, type, a.bits));
}

static Value merge_class_tests(const Merge *merge, bool is_xor) {
  ClassTest a, b;
  if (!as_class_test(merge->builder->fn, merge->first, &a) || a.if_true & a.if_false ||
      !as_class_test(merge->builder->fn, merge->second, &b) || b.if_true & b.if_false ||
      a.subject != b.subject)
    return NO_VALUE;
  FloatClasses classes = is_xor         ? a.if_true ^ b.if_true
                         : merge->truth ? a.if_true & b.if_true
                                        : a.if_true | b.if_true;
  return build_class_test(merge->builder, a.subject, classes, merge->budget);
}

static Value merge_conditions(Builder *builder, Value first, Value second, bool truth, bool is_xor) {
  Function *fn = builder->fn;
  Merge merge = {builder, first, second, truth, 1U + has_one_use(fn, first) + has_one_use(fn, second)};
  Comparison a, b;
  Value result;
  if (as_comparison(fn, first, truth, &a) && as_comparison(fn, second, truth, &b) &&
      ((result = merge_predicates(&merge, a, b, is_xor)) ||
       (result = (is_xor ? exclude_ranges : merge_ranges)(&merge, a, b))))
    return result;
  return !is_xor && (result = merge_bit_tests(&merge)) ? result : merge_class_tests(&merge, is_xor);
}

static Value build_junction(Builder *builder, Junction junction) {
  if (!junction.is_logical)
    return build_binary(builder, junction.truth ? OP_AND : OP_OR, junction.first, junction.second, 0);
  Value constant = boolean_like(builder->fn, type_of(builder->fn, junction.first), !junction.truth);
  return junction.truth ? build_select(builder, junction.first, junction.second, constant)
                        : build_select(builder, junction.first, constant, junction.second);
}

static Value merge_or_decide(Builder *builder, Value first, Value second, bool truth) {
  Value result = decide_second(builder->fn, (Junction){first, second, truth, true}, LIMIT_REDUCTION_DEPTH);
  return result ? result : merge_conditions(builder, first, second, truth, false);
}

/* (a & b) & c or a & (b & c), where a and c merge. The merged test takes the place of the earlier one. */
static Value merge_across(Builder *builder, Junction outer) {
  Function *fn = builder->fn;
  Value parts[2], merged;
  if (has_one_use(fn, outer.first) && as_junction(fn, outer.first, outer.truth, parts))
    for (unsigned i = 0; i < 2; i++)
      if ((merged = merge_or_decide(builder, parts[i], outer.second, outer.truth))) {
        parts[i] = merged;
        return build_junction(
            builder, (Junction){parts[0], parts[1], outer.truth, opcode_of(fn, outer.first) == OP_SELECT});
      }
  if (has_one_use(fn, outer.second) && as_junction(fn, outer.second, outer.truth, parts))
    for (unsigned i = 0; i < 2; i++) {
      bool is_logical = opcode_of(fn, outer.second) == OP_SELECT;
      if ((merged = merge_or_decide(builder, outer.first, parts[i], outer.truth)))
        return build_junction(builder,
                              (Junction){merged, parts[1 - i], outer.truth, is_logical || outer.is_logical});
    }
  return NO_VALUE;
}

Value combine_junction(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  SubjectCopy copy;
  Junction junction;
  if (!is_boolean(fn, instruction) || !copy_subject(fn, instruction, 0, &copy)) return NO_VALUE;
  if (opcode_of(fn, instruction) == OP_XOR)
    return merge_conditions(builder, copy.operands[0], copy.operands[1], true, true);
  if (!read_junction(&copy.subject, &junction)) return NO_VALUE;
  Value result = merge_conditions(builder, junction.first, junction.second, junction.truth, false);
  if (result || (result = merge_across(builder, junction))) return result;
  if (!junction.is_logical || !poison_implies(fn, junction.second, junction.first)) return NO_VALUE;
  junction.is_logical = false;
  return build_junction(builder, junction);
}
