/* Sends an operation to the rules and to the parts that know its kind, the cheapest first. */
#include "fold/fold.h"
#include "simplify/subject.h"

bool is_literal(const Function *fn, Value value) {
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
  if (row->kind != CONSTANT_SPLAT && row->kind != CONSTANT_AGGREGATE)
    return row->kind >= CONSTANT_INTEGER && row->kind <= CONSTANT_POISON;
  for (uint32_t i = 0; i < row->count; i++)
    if (constant_kind(fn->module, constant_operands(row)[i]) > CONSTANT_POISON) return false;
  return true;
}

Value build_like(Builder *builder, Operation operation, Type type, const Value *operands, uint32_t count) {
  if (operation.op == OP_CALL)
    return build_intrinsic(builder, operation.intrinsic, type, operands, count - 1, operation.flags);
  operation.type = type;
  return build(builder, operation, operands, count);
}

/* ---- Reducing ---- */

static Value fold_subject(const Subject *subject) {
  Constant constants[LIMIT_FOLDED_OPERANDS];
  for (uint32_t i = 0; i < subject->count; i++) constants[i] = constant_of(subject->fn, subject->operands[i]);
  Constant folded = fold_operation(subject->fn, subject->operation, constants, subject->count);
  return folded ? value_constant(subject->fn, folded) : NO_VALUE;
}

/* The operations in which facts often show that the result is a constant, or one of the operands. */
static Value reduce_by_facts(const Subject *subject) {
  Function *fn = subject->fn;
  Operation operation = subject->operation;
  Value first = subject->operands[0], last = subject->operands[subject->count - 1];
  if (!is_narrow_integer(fn, first)) return NO_VALUE;
  IntegerFacts right = value_facts(fn, last), facts;
  if (operation.op == OP_TRUNC) {
    facts = facts_cast(OP_TRUNC, operation.flags, right, type_width(fn->module, operation.type));
    return facts_are_exact(facts) ? value_unsigned(fn, operation.type, facts.ones) : NO_VALUE;
  }
  if (operation.op != OP_AND && operation.op != OP_OR) {
    if (right.unsigned_min >= right.width) return value_poison(fn, operation.type);
    if (facts_trailing_zeros(right) > floor_log2(MAX(right.width - 1, 1))) return first;
    if (operation.op == OP_SHL) return NO_VALUE;
  }
  IntegerFacts left = value_facts(fn, first);
  if (operation.op == OP_AND || operation.op == OP_OR) {
    if (!(facts_possible_ones(left) & ~right.ones)) return operation.op == OP_AND ? first : last;
    if (!(facts_possible_ones(right) & ~left.ones)) return operation.op == OP_AND ? last : first;
    bool is_zero = operation.op == OP_AND && !(facts_possible_ones(left) & facts_possible_ones(right));
    return is_zero ? value_zero(fn, operation.type) : NO_VALUE;
  }
  facts = facts_binary(operation.op, operation.flags, left, right);
  return facts_are_exact(facts) ? value_unsigned(fn, operation.type, facts.ones) : NO_VALUE;
}

static Value reduce_by_kind(const Subject *subject) {
  Value result;
  switch (subject->operation.op) {
  case OP_SUB:
    if ((result = reduce_pointer_difference(subject))) return result;
    return reduce_sum(subject);
  case OP_ADD: return reduce_sum(subject);
  case OP_AND:
  case OP_OR:
  case OP_XOR:
    if ((result = reduce_logic(subject))) return result;
    if (is_boolean(subject->fn, subject->operands[0])) return reduce_junction(subject);
    return subject->operation.op == OP_XOR ? NO_VALUE : reduce_by_facts(subject);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
  case OP_TRUNC: return reduce_by_facts(subject);
  case OP_ICMP:
  case OP_FCMP: return reduce_comparison(subject);
  case OP_SELECT: return (result = reduce_select(subject)) ? result : reduce_junction(subject);
  case OP_FREEZE: return reduce_freeze(subject);
  case OP_GEP: return reduce_gep(subject);
  case OP_PTRTOINT:
  case OP_PTRTOADDR: return reduce_pointer_cast(subject);
  case OP_BITCAST: return reduce_bitcast(subject);
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return reduce_lanes(subject);
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: return reduce_aggregate(subject);
  case OP_CALL: return reduce_intrinsic(subject);
  default: return NO_VALUE;
  }
}

Value reduce(const Subject *subject) {
  const Function *fn = subject->fn;
  Operation operation = subject->operation;
  uint32_t constants = 0;
  bool has_undefined = false, has_select = false;
  if (!subject->count || subject->count > LIMIT_FOLDED_OPERANDS) return NO_VALUE;
  for (uint32_t i = 0; i < subject->count; i++) {
    const Operation *source = operation_of(fn, subject->operands[i]);
    has_select |= source->op == OP_SELECT;
    if (source->op != OP_CONSTANT) continue;
    constants++;
    has_undefined |= constant_is_undef_or_poison(fn->module, source->constant) ||
                     constant_kind(fn->module, source->constant) == CONSTANT_AGGREGATE;
  }
  Value result = constants == subject->count ? fold_subject(subject) : NO_VALUE;
  if (result) return result;
  if (operation.op == OP_CALL ? !operation.intrinsic || operation.tail == TAIL_MUST
                              : !opcode_has(operation.op, OPCODE_PURE | OPCODE_DIVIDES))
    return NO_VALUE;
  if (has_undefined && (result = reduce_undefined(subject))) return result;
  if ((result = reduce_by_rules(subject)) || (result = reduce_by_kind(subject))) return result;
  return has_select ? reduce_over_select(subject) : NO_VALUE;
}

Value simplify_operation(Function *fn, Operation operation, const Value *operands, uint32_t count) {
  return reduce(&(Subject){fn, operation, operands, count, 0});
}

/* ---- Combining ---- */

static Value move_constant_right(Function *fn, Value instruction) {
  Operation *operation = operation_of(fn, instruction);
  bool is_compare = opcode_form(operation->op) == FORM_COMPARE;
  if (!is_compare && !operation_commutes(*operation)) return NO_VALUE;
  Value left = operand(fn, instruction, 0), right = operand(fn, instruction, 1);
  if (!is_constant(fn, left) || is_constant(fn, right)) return NO_VALUE;
  if (operation->op == OP_CALL && call_has_annotations(fn, instruction)) return NO_VALUE;
  if (is_compare) operation->predicate = predicate_swapped(operation->predicate);
  operand_set(fn, instruction, 0, right);
  operand_set(fn, instruction, 1, left);
  return instruction;
}

/* Finds a constant result, `or` for a sum without carries, and the flags that the operands justify. */
static Value combine_by_facts(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Operation operation = *operation_of(fn, instruction);
  Value first = operand(fn, instruction, 0);
  if (!is_narrow_integer(fn, first)) return NO_VALUE;
  Flags missing = opcode_table[operation.op].allowed_flags & (Flags)~operation.flags, flags;
  if (opcode_form(operation.op) == FORM_CAST) {
    if (!missing) return NO_VALUE;
    flags = facts_cast_flags(operation.op, value_facts(fn, first),
                             MIN(width_of(fn, instruction), MAX_FACTS_WIDTH));
  } else {
    Value second = operand(fn, instruction, 1);
    IntegerFacts left = value_facts(fn, first);
    if (facts_are_unknown(left) && operation.op != OP_SHL && operation.op != OP_MUL) return NO_VALUE;
    IntegerFacts right = value_facts(fn, second);
    if ((operation.op == OP_ADD || operation.op == OP_XOR) && facts_binary_flags(OP_OR, left, right))
      return build_binary(builder, OP_OR, first, second, FLAG_DISJOINT);
    if (operation.op == OP_SHL || operation.op == OP_MUL || operation.op == OP_UDIV) {
      IntegerFacts facts = facts_binary(operation.op, operation.flags, left, right);
      if (facts_are_exact(facts)) return value_unsigned(fn, operation.type, facts.ones);
    }
    flags = missing ? facts_binary_flags(operation.op, left, right) : 0;
  }
  operation_of(fn, instruction)->flags |= flags;
  return flags & missing ? instruction : NO_VALUE;
}

typedef Value Combination(Builder *builder, Value instruction);
enum { MAX_COMBINATIONS = 8 };

/* What is tried on each opcode after the rules, in order. */
static Combination *const combinations[OPCODE_COUNT][MAX_COMBINATIONS] = {
    [OP_ADD] = {combine_sum, combine_by_facts},
    [OP_SUB] = {combine_pointer_difference, combine_sum, combine_flips, combine_by_facts},
    [OP_MUL] = {combine_sum, combine_demanded_bits, combine_by_facts},
    [OP_UDIV] = {combine_by_facts},
    [OP_SDIV] = {combine_by_facts},
    [OP_SHL] = {combine_demanded_bits, combine_by_facts},
    [OP_LSHR] = {combine_demanded_bits, combine_by_facts},
    [OP_ASHR] = {combine_demanded_bits, combine_by_facts},
    [OP_AND] = {combine_junction, combine_logic, combine_flips, combine_demanded_bits},
    [OP_OR] = {combine_junction, combine_logic, combine_flips, combine_bit_permutation, combine_demanded_bits,
               combine_by_facts},
    [OP_XOR] = {combine_junction, combine_logic, combine_flips, combine_by_facts},
    [OP_TRUNC] = {combine_table_lookup, combine_resize, combine_demanded_bits, combine_by_facts},
    [OP_ZEXT] = {combine_resize, combine_by_facts},
    [OP_BITCAST] = {combine_bitcast, combine_loaded_bits},
    [OP_ICMP] = {combine_comparison, combine_pointer_comparison, combine_table_lookup, combine_flips,
                 combine_demanded_bits},
    [OP_FCMP] = {combine_comparison, combine_class_test},
    [OP_SELECT] = {combine_junction, combine_select, combine_flips},
    [OP_FREEZE] = {combine_freeze},
    [OP_GEP] = {combine_gep},
    [OP_EXTRACTELEMENT] = {combine_lanes},
    [OP_INSERTELEMENT] = {combine_lanes},
    [OP_SHUFFLEVECTOR] = {combine_lanes},
    [OP_EXTRACTVALUE] = {combine_aggregate},
    [OP_INSERTVALUE] = {combine_aggregate},
    [OP_LOAD] = {combine_access},
    [OP_STORE] = {combine_access},
    [OP_BRANCH] = {combine_branch},
    [OP_RET] = {combine_returned_float},
    [OP_CALL] = {combine_intrinsic, combine_flips, combine_class_test},
};

Value combine_instruction(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Operation operation = *operation_of(fn, instruction);
  Value result = NO_VALUE;
  if (operation.op == OP_CALL && !is_ordinary_call(fn->module, operation)) return NO_VALUE;
  if (operation.op == OP_CALL && !operation.intrinsic) return combine_library_call(builder, instruction);
  if (operation.op != OP_LOAD && operation.op != OP_STORE && is_lanewise(fn->module, operation)) {
    if ((result = move_constant_right(fn, instruction)) ||
        (result = combine_by_rules(builder, instruction)) ||
        (result = combine_into_select(builder, instruction)))
      return result;
    if (is_vector(fn, instruction)) result = combine_shuffled_operands(builder, instruction);
  }
  for (Combination *const *next = combinations[operation.op]; *next && !result; next++)
    result = (*next)(builder, instruction);
  return result;
}
