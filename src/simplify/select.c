/* What a select's condition says about its arms, and operations that move into the arms. */
#include "simplify/subject.h"

/* Whether the operation can be reduced for the lanes that a condition chooses, whatever the others hold. A
 * division cannot: one zero among its divisors makes all lanes poison. */
static bool lanes_are_independent(const Module *module, Operation operation) {
  return is_lanewise(module, operation) &&
         !(opcode_has(operation.op, OPCODE_DIVIDES) && type_is_vector(module, operation.type));
}

/* ---- Substitution ---- */

enum { MAX_REMEMBERED = 16 };

/* Puts `replacement` for `old` in an expression, and reduces what it can. A reduction may give a value that
 * is poison less often, so the substitution notes whether that could have happened. */
typedef struct Substitution {
  Function *fn;
  Value old, replacement;
  bool may_refine;
  uint32_t leaf_count, promise_count;
  Value leaves[MAX_REMEMBERED];   /* Operands that stayed as they were. */
  Value promises[MAX_REMEMBERED]; /* Instructions whose flags could have made poison. */
} Substitution;

static void remember(Substitution *substitution, Value *values, uint32_t *count, Value value) {
  if (*count == MAX_REMEMBERED) substitution->may_refine = true;
  else values[(*count)++] = value;
}

/* Whether the folder found that the operation makes no poison. It ignores flags, which may still. */
static bool is_folded(const Subject *subject, Value result) {
  for (uint32_t i = 0; i < subject->count; i++)
    if (!is_constant(subject->fn, subject->operands[i])) return false;
  return is_well_defined(subject->fn, result);
}

/* Whether the operation on these operands cannot make poison, whatever its flags. */
static bool is_trivially_defined(const Subject *subject) {
  const Function *fn = subject->fn;
  Opcode op = subject->operation.op;
  if (opcode_form(op) != FORM_BINARY || opcode_has(op, OPCODE_DIVIDES)) return false;
  if (op == OP_SUB && subject->operands[0] == subject->operands[1]) return true;
  return value_is_zero(fn, subject->operands[1]) ||
         (opcode_has(op, OPCODE_COMMUTES) && value_is_zero(fn, subject->operands[0]));
}

static Value substitute(Substitution *substitution, Value value, unsigned level) {
  Function *fn = substitution->fn;
  SubjectCopy copy;
  if (value == substitution->old) return substitution->replacement;
  if (level == LIMIT_TREE_DEPTH - 1 || !lanes_are_independent(fn->module, *operation_of(fn, value)) ||
      !copy_subject(fn, value, LIMIT_REDUCTION_DEPTH, &copy) || opcode_of(fn, value) == OP_GEP)
    return NO_VALUE;
  unsigned changed = 0;
  for (uint32_t i = 0; i < copy.subject.count; i++) {
    Value replaced = substitute(substitution, copy.operands[i], level + 1);
    if (replaced) copy.operands[i] = replaced;
    changed |= (unsigned)(replaced != NO_VALUE) << i;
  }
  Value result = changed ? reduce(&copy.subject) : NO_VALUE;
  if (!result) return NO_VALUE;
  for (uint32_t i = 0; i < copy.subject.count; i++)
    if (!(changed >> i & 1))
      remember(substitution, substitution->leaves, &substitution->leaf_count, copy.operands[i]);
  if (is_trivially_defined(&copy.subject)) return result;
  substitution->may_refine |= (can_create_poison(fn, value, false) && !is_folded(&copy.subject, result)) ||
                              type_is_float(type_scalar(fn->module, type_of(fn, value)));
  if (can_create_poison(fn, value, true))
    remember(substitution, substitution->promises, &substitution->promise_count, value);
  return result;
}

/* The substitutions that a condition allows: itself by its truth, and one side of an equation by the other.
 * Pointers are equal without being interchangeable, except null. */
static unsigned equations_of(Function *fn, Value condition, bool truth, Value equations[3][2]) {
  unsigned count = 0;
  Comparison comparison;
  if (is_constant(fn, condition)) return 0;
  if (opcode_of(fn, condition) == OP_ICMP && as_comparison(fn, condition, truth, &comparison) &&
      comparison.predicate == ICMP_EQ && !is_constant(fn, comparison.left) &&
      (width_of(fn, comparison.left) || value_is_zero(fn, comparison.right))) {
    bool is_fixed = is_constant(fn, comparison.right);
    for (unsigned turn = 0; turn < 2U - is_fixed && (!is_fixed || is_well_defined(fn, comparison.right));
         turn++) {
      equations[count][turn] = comparison.left;
      equations[count++][1 - turn] = comparison.right;
    }
  }
  if (has_one_use(fn, condition)) return count;
  equations[count][0] = condition;
  equations[count][1] = boolean_like(fn, type_of(fn, condition), truth);
  return count + 1;
}

static void start_substitution(Substitution *substitution, Function *fn, const Value equation[2]) {
  substitution->fn = fn;
  substitution->old = equation[0];
  substitution->replacement = equation[1];
  substitution->may_refine = false;
  substitution->leaf_count = substitution->promise_count = 0;
}

Value reduce_given(Function *fn, Value value, Value condition, bool truth, unsigned depth) {
  Value equations[3][2], result = NO_VALUE;
  if (depth >= LIMIT_REDUCTION_DEPTH || is_constant(fn, value)) return NO_VALUE;
  Substitution substitution;
  for (unsigned i = 0, count = equations_of(fn, condition, truth, equations); i < count && !result; i++) {
    start_substitution(&substitution, fn, equations[i]);
    result = substitute(&substitution, value, 0);
  }
  return result;
}

/* Whether all that the expression read, beside the substituted value, is as well defined as the select. */
static bool leaves_are_safe(const Substitution *substitution, Value condition, Value chosen) {
  const Function *fn = substitution->fn;
  for (uint32_t i = 0; i < substitution->leaf_count; i++) {
    Value leaf = substitution->leaves[i];
    if (is_well_defined(fn, leaf)) continue;
    if (is_constant(fn, leaf) || (!poison_implies(fn, leaf, chosen) && !poison_implies(fn, leaf, condition)))
      return false;
    for (uint32_t j = 0; j < i; j++)
      if (substitution->leaves[j] == leaf) return false;
  }
  return true;
}

/* Whether `other` can stand for `chosen` where the condition is `truth`: `x == 0 ? y : x + y` is `x + y`.
 * With `may_edit`, it may lose flags to that end. */
static bool other_arm_will_do(Function *fn, Value condition, bool truth, Value chosen, Value other,
                              bool may_edit) {
  Value equations[3][2];
  Substitution substitution;
  for (unsigned i = 0, count = equations_of(fn, condition, truth, equations); i < count; i++) {
    start_substitution(&substitution, fn, equations[i]);
    Value reduced = substitute(&substitution, chosen, 0);
    if (reduced == other) return true;
    start_substitution(&substitution, fn, equations[i]);
    Value image = substitute(&substitution, other, 0);
    if (!image || (image != chosen && image != reduced) || substitution.may_refine ||
        (substitution.promise_count && !may_edit) || !leaves_are_safe(&substitution, condition, chosen))
      continue;
    for (uint32_t j = 0; j < substitution.promise_count; j++)
      drop_poison_annotations(fn, substitution.promises[j]);
    return true;
  }
  return false;
}

static Value choose_one_arm(Function *fn, const Value operands[3], bool may_edit) {
  if (is_vector(fn, operands[0]) != is_vector(fn, operands[1]) || !width_of(fn, operands[1])) return NO_VALUE;
  for (unsigned arm = 1; arm < 3; arm++)
    if (other_arm_will_do(fn, operands[0], arm == 1, operands[arm], operands[3 - arm], may_edit))
      return operands[3 - arm];
  return NO_VALUE;
}

/* ---- The select itself ---- */

/* p == null ? null : p. Null gives access to nothing, so any pointer that equals it can take its place. */
static Value choose_pointer(const Function *fn, const Value operands[3]) {
  Comparison comparison;
  for (unsigned arm = 1; arm < 3; arm++)
    if (as_comparison(fn, operands[0], arm == 1, &comparison) && comparison.predicate == ICMP_EQ &&
        value_is_zero(fn, comparison.right) && operands[arm] == comparison.right &&
        operands[3 - arm] == comparison.left && null_is_invalid(fn, type_of(fn, comparison.left)))
      return comparison.left;
  return NO_VALUE;
}

Value reduce_select(const Subject *subject) {
  Function *fn = subject->fn;
  const Value *operands = subject->operands;
  if (operands[1] == operands[2] || value_is_all_ones(fn, operands[0])) return operands[1];
  if (value_is_zero(fn, operands[0])) return operands[2];
  if (is_undef(fn, operands[0])) return operands[is_constant(fn, operands[1]) ? 1 : 2];
  for (unsigned arm = 1; arm < 3; arm++)
    if (is_poison(fn, operands[arm]) ||
        (is_undef(fn, operands[arm]) && poison_implies(fn, operands[3 - arm], operands[0])))
      return operands[3 - arm];
  if (subject->depth >= LIMIT_REDUCTION_DEPTH) return NO_VALUE;
  return type_scalar_kind(fn->module, subject->operation.type) == KIND_POINTER
             ? choose_pointer(fn, operands)
             : choose_one_arm(fn, operands, false);
}

/* What an arm comes to, given that it is chosen. Each answer is a constant or a part of the arm. */
static Value simpler_arm(Function *fn, Value condition, bool truth, Value arm) {
  if (opcode_of(fn, arm) == OP_SELECT) {
    Truth inner = condition_implies(fn, condition, truth, operand(fn, arm, 0));
    if (inner != NOT_KNOWN) return operand(fn, arm, inner == KNOWN_TRUE ? 1 : 2);
  }
  if (is_constant(fn, arm) || is_vector(fn, condition) != is_vector(fn, arm) || !width_of(fn, arm))
    return NO_VALUE;
  if (is_boolean(fn, arm)) {
    Truth implied = condition_implies(fn, condition, truth, arm);
    if (implied != NOT_KNOWN) return value_of_truth(fn, type_of(fn, arm), implied);
  }
  Value reduced = reduce_given(fn, arm, condition, truth, 0);
  if (!reduced || is_constant(fn, reduced)) return reduced;
  bool equates_constant = opcode_of(fn, condition) == OP_ICMP && is_constant(fn, operand(fn, condition, 1));
  for (uint32_t i = 0; i < operand_count(fn, arm); i++)
    if (operand(fn, arm, i) == reduced && (equates_constant || is_never_undef(fn, condition))) return reduced;
  return NO_VALUE;
}

Value combine_select(Builder *builder, Value select) {
  Function *fn = builder->fn;
  Value operands[] = {operand(fn, select, 0), operand(fn, select, 1), operand(fn, select, 2)};
  for (uint32_t arm = 1; arm < 3; arm++) {
    Value simpler = simpler_arm(fn, operands[0], arm == 1, operands[arm]);
    if (!simpler) continue;
    operand_set(fn, select, arm, simpler);
    return select;
  }
  return choose_one_arm(fn, operands, true);
}

/* ---- Operations on a select ---- */

/* The operation as it is on one side of a select, which any other select on the same condition shares. */
static void take_side(const Subject *subject, Value condition, bool truth, SubjectCopy *side) {
  Function *fn = subject->fn;
  side->subject = (Subject){fn, subject->operation, side->operands, subject->count, subject->depth + 1};
  for (uint32_t i = 0; i < subject->count; i++) {
    Value value = subject->operands[i];
    bool follows = opcode_of(fn, value) == OP_SELECT && operand(fn, value, 0) == condition;
    side->operands[i] = follows ? operand(fn, value, truth ? 1 : 2) : value;
    if (value == condition) side->operands[i] = boolean_like(fn, type_of(fn, value), truth);
  }
}

/* The condition may also decide a comparison. */
static Value reduce_side(const Subject *side, Value condition, bool truth) {
  Function *fn = side->fn;
  Value result = reduce(side);
  if (result || opcode_form(side->operation.op) != FORM_COMPARE ||
      type_of(fn, condition) != side->operation.type)
    return result;
  Comparison comparison = {side->operation.predicate, side->operands[0], side->operands[1]};
  if (is_constant(fn, comparison.left)) comparison = comparison_swapped(comparison);
  return value_of_truth(fn, side->operation.type,
                        condition_implies_comparison(fn, condition, truth, comparison));
}

static bool can_split(const Subject *subject) {
  return subject->operation.op != OP_SELECT && subject->count <= MAX_COPIED_OPERANDS &&
         subject->depth < LIMIT_REDUCTION_DEPTH - 1 &&
         lanes_are_independent(subject->fn->module, subject->operation);
}

Value reduce_over_select(const Subject *subject) {
  Function *fn = subject->fn;
  for (uint32_t i = 0; i < subject->count && can_split(subject); i++) {
    Value select = subject->operands[i];
    if (opcode_of(fn, select) != OP_SELECT) continue;
    Value condition = operand(fn, select, 0), results[2] = {NO_VALUE, NO_VALUE};
    SubjectCopy side;
    for (unsigned truth = 0; truth < 2 && (!truth || results[0]); truth++) {
      take_side(subject, condition, truth, &side);
      results[truth] = reduce_side(&side.subject, condition, truth);
    }
    if (!results[1]) continue;
    if (results[0] == results[1] || is_poison(fn, results[0])) return results[1];
    if (is_poison(fn, results[1])) return results[0];
    if (results[1] == operand(fn, select, 1) && results[0] == operand(fn, select, 2)) return select;
    if (type_of(fn, condition) == subject->operation.type && value_is_all_ones(fn, results[1]) &&
        value_is_zero(fn, results[0]))
      return condition;
  }
  return NO_VALUE;
}

/* A select that compares its own arms is a minimum or maximum, which other passes want to see whole. */
static bool compares_its_arms(const Function *fn, Value select) {
  Value condition = operand(fn, select, 0), if_true = operand(fn, select, 1),
        if_false = operand(fn, select, 2);
  if (opcode_of(fn, condition) != OP_FCMP) return false;
  Value left = operand(fn, condition, 0), right = operand(fn, condition, 1);
  return (left == if_true && right == if_false) || (left == if_false && right == if_true);
}

/* An operation may stay in one arm if the select dies, the other arm ends in a constant, and
 * running it on the arm that is not chosen cannot be undefined. */
static bool may_keep_one_side(const Subject *subject, Value select, Value other_result) {
  const Function *fn = subject->fn;
  Opcode op = subject->operation.op;
  if (!has_one_use(fn, select) || opcode_has(op, OPCODE_DIVIDES) || op == OP_GEP ||
      compares_its_arms(fn, select) || is_boolean(fn, select) || !is_constant(fn, other_result))
    return false;
  /* The rules pull extensions out of selects. */
  return op != OP_ZEXT && op != OP_SEXT;
}

/* (c ? 1 : x) + 2 becomes c ? 3 : x + 2. */
Value combine_into_select(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  if (type_is_aggregate(fn->module, type_of(fn, instruction))) return NO_VALUE;
  for (uint32_t i = 0; i < operand_count(fn, instruction); i++) {
    Value select = operand(fn, instruction, i), results[2];
    SubjectCopy whole, sides[2];
    if (opcode_of(fn, select) != OP_SELECT || !copy_subject(fn, instruction, 0, &whole) ||
        !can_split(&whole.subject))
      continue;
    Value condition = operand(fn, select, 0);
    for (unsigned truth = 0; truth < 2; truth++) {
      take_side(&whole.subject, condition, truth, &sides[truth]);
      results[truth] = reduce_side(&sides[truth].subject, condition, truth);
    }
    unsigned open = !results[1];
    if (!results[!open] || (!results[open] && !may_keep_one_side(&whole.subject, select, results[!open])))
      continue;
    if (!results[open])
      results[open] = build_like(builder, whole.subject.operation, type_of(fn, instruction),
                                 sides[open].operands, whole.subject.count);
    Value first_new = (Value)fn->nodes.count,
          result = build_select(builder, condition, results[1], results[0]);
    if (result >= first_new && opcode_of(fn, result) == OP_SELECT)
      attachment_set(fn, result, ATTACHMENT_PROF, attachment_of(fn, select, ATTACHMENT_PROF));
    return result;
  }
  return NO_VALUE;
}
