/* Address arithmetic, and the differences and comparisons of pointers.
 *
 * One pointer never replaces another merely because the two are equal. */
#include "analysis/pointer.h"
#include "simplify/subject.h"

Value reduce_gep(const Subject *subject) {
  Function *fn = subject->fn;
  Value base = subject->operands[0];
  if (is_undef(fn, base)) return value_undef(fn, subject->operation.type);
  if (type_of(fn, base) != subject->operation.type) return NO_VALUE;
  for (uint32_t i = 1; i < subject->count; i++) {
    if (value_is_zero(fn, subject->operands[i]) || is_undef(fn, subject->operands[i])) continue;
    Type element = subject->operation.source_type;
    if (subject->count > 2 || !type_has_fixed_size(fn->module, element) || type_size(fn->module, element))
      return NO_VALUE;
  }
  return base;
}

static bool has_constant_offset(const Function *fn, Value value, int64_t *offset) {
  return opcode_of(fn, value) == OP_GEP &&
         is_constant(fn, operand(fn, value, operand_count(fn, value) - 1)) && !is_vector(fn, value) &&
         gep_constant_offset(fn, value, offset);
}

/* &p[bytes / sizeof *p], as after a difference of pointers, is p + bytes if the division is exact. */
static Value undo_division(Function *fn, Value gep) {
  if (operand_count(fn, gep) != 2) return NO_VALUE;
  Value index = operand(fn, gep, 1);
  Opcode op = opcode_of(fn, index);
  Type element = operation_of(fn, gep)->source_type;
  uint64_t divisor;
  if ((op != OP_ASHR && op != OP_SDIV) || !flags_of(fn, index) ||
      !as_bits(fn, operand(fn, index, 1), &divisor) ||
      type_of(fn, index) != pointer_index_type(fn->module, type_of(fn, gep)) ||
      !type_has_fixed_size(fn->module, element) ||
      divisor >= (op == OP_ASHR ? width_of(fn, index) - 1 : sign_bit(width_of(fn, index))) ||
      type_size(fn->module, element) != (op == OP_ASHR ? UINT64_C(1) << divisor : divisor))
    return NO_VALUE;
  operation_of(fn, gep)->source_type = TYPE_I8;
  operand_set(fn, gep, 1, operand(fn, index, 0));
  return gep;
}

/* A constant offset is spelled in bytes, so that equal addresses look alike, and two in a row become one. */
Value combine_gep(Builder *builder, Value gep) {
  Function *fn = builder->fn;
  Operation *operation = operation_of(fn, gep);
  Value base = operand(fn, gep, 0);
  int64_t offset, inner;
  if (operation->source_type == TYPE_I8 && opcode_of(fn, base) != OP_GEP) return NO_VALUE;
  if (!has_constant_offset(fn, gep, &offset)) return undo_division(fn, gep);
  if (has_constant_offset(fn, base, &inner)) {
    operation->flags &= flags_of(fn, base);
    if (!(operation->flags & FLAG_INBOUNDS)) operation->flags &= FLAG_NUW;
    offset = (int64_t)((uint64_t)offset + (uint64_t)inner);
    operand_set(fn, gep, 0, operand(fn, base, 0));
  } else if (operation->source_type == TYPE_I8) {
    return NO_VALUE;
  }
  operation->source_type = TYPE_I8;
  while (operand_count(fn, gep) > 2) operand_remove(fn, gep, 2);
  operand_set(fn, gep, 1, value_signed(fn, pointer_index_type(fn->module, type_of(fn, gep)), offset));
  return gep;
}

/* Whether the pointer's bits are exactly an integer of this type, all of which address arithmetic changes. */
static bool is_plain_address(const Function *fn, Value pointer, Type integer) {
  const PointerRule *rule = pointer_rule(fn->module, type_of(fn, pointer));
  return !rule->is_non_integral && rule->width == rule->index_width &&
         rule->width == type_width(fn->module, integer) && rule->width <= MAX_FACTS_WIDTH;
}

/* ptrtoint(inttoptr(x)) and ptrtoint(null + x) */
Value reduce_pointer_cast(const Subject *subject) {
  const Function *fn = subject->fn;
  Value pointer = subject->operands[0];
  bool offsets_null = opcode_of(fn, pointer) == OP_GEP && operation_of(fn, pointer)->source_type == TYPE_I8 &&
                      value_is_zero(fn, operand(fn, pointer, 0));
  if ((!offsets_null && opcode_of(fn, pointer) != OP_INTTOPTR) ||
      !is_plain_address(fn, pointer, subject->operation.type))
    return NO_VALUE;
  Value number = operand(fn, pointer, operand_count(fn, pointer) - 1);
  return type_of(fn, number) == subject->operation.type ? number : NO_VALUE;
}

/* ---- Differences ---- */

static Value pointer_behind(const Function *fn, Value number) {
  Opcode op = opcode_of(fn, number);
  if ((op != OP_PTRTOINT && op != OP_PTRTOADDR) || is_vector(fn, number)) return NO_VALUE;
  return is_plain_address(fn, operand(fn, number, 0), type_of(fn, number)) ? operand(fn, number, 0)
                                                                           : NO_VALUE;
}

/* `offset + scale * (term - subtracted)`, where either index may be none. */
typedef struct Distance {
  int64_t offset;
  AddressTerm term, subtracted;
} Distance;

static bool find_distance(Function *fn, const Value numbers[2], Distance *distance) {
  Value left = pointer_behind(fn, numbers[0]), right = left ? pointer_behind(fn, numbers[1]) : NO_VALUE;
  if (!right || (opcode_of(fn, left) != OP_GEP && opcode_of(fn, right) != OP_GEP && left != right))
    return false;
  Address a = address_of(fn, left), b = address_of(fn, right);
  *distance = (Distance){.offset = (int64_t)((uint64_t)a.offset - (uint64_t)b.offset)};
  if (addresses_are_parallel(&a, &b)) return true;
  if (a.base != b.base || a.term_count > 1 || b.term_count > 1) return false;
  if (a.term_count) distance->term = a.terms[0];
  if (b.term_count) distance->subtracted = b.terms[0];
  if (!a.term_count) distance->term.scale = distance->subtracted.scale;
  return !b.term_count || distance->term.scale == distance->subtracted.scale;
}

Value reduce_pointer_difference(const Subject *subject) {
  Distance distance;
  if (!find_distance(subject->fn, subject->operands, &distance) || distance.subtracted.index) return NO_VALUE;
  Value index = distance.term.index;
  if (!index) return value_signed(subject->fn, subject->operation.type, distance.offset);
  return !distance.offset && distance.term.scale == 1 &&
                 type_of(subject->fn, index) == subject->operation.type
             ? index
             : NO_VALUE;
}

static Value build_index(Builder *builder, AddressTerm term, Type type) {
  return term.index ? build_resize(builder, term.index, type, !term.is_unsigned)
                    : value_zero(builder->fn, type);
}

Value combine_pointer_difference(Builder *builder, Value difference) {
  Function *fn = builder->fn;
  Value numbers[] = {operand(fn, difference, 0), operand(fn, difference, 1)};
  Type type = type_of(fn, difference);
  Distance distance;
  if (!find_distance(fn, numbers, &distance)) return NO_VALUE;
  if (distance.term.index && distance.subtracted.index &&
      (!has_one_use(fn, numbers[0]) || !has_one_use(fn, numbers[1])))
    return NO_VALUE;
  Value steps = build_index(builder, distance.term, type);
  steps = build_binary(builder, OP_SUB, steps, build_index(builder, distance.subtracted, type), 0);
  return build_binary(builder, OP_ADD,
                      build_binary(builder, OP_MUL, steps, value_signed(fn, type, distance.term.scale), 0),
                      value_signed(fn, type, distance.offset), 0);
}

/* ---- Comparisons ---- */

/* Like `strip_constant_offsets`, through steps that do not wrap. */
static PointerOffset strip_unwrapping_offsets(const Function *fn, Value pointer) {
  PointerOffset place = {pointer, 0};
  int64_t offset;
  for (unsigned step = 0; step < LIMIT_POINTER_STEPS && flags_of(fn, place.base) & FLAG_INBOUNDS &&
                          has_constant_offset(fn, place.base, &offset);
       step++)
    place = (PointerOffset){operand(fn, place.base, 0), (int64_t)((uint64_t)place.offset + (uint64_t)offset)};
  return place;
}

/* Whether it points at a byte of a stack slot, `byval` argument or variable that stays where it is. */
static bool is_inside_fixed_object(const Function *fn, PointerOffset place) {
  uint64_t size;
  bool is_fixed = opcode_of(fn, place.base) == OP_ALLOCA ? block_of(fn, place.base) == fn->entry
                                                         : !is_instruction(fn, place.base);
  return is_fixed && object_size(fn, place.base, &size) && (uint64_t)place.offset < size;
}

static bool has_lifetime(const Function *fn, Value object) {
  FOR_EACH_USE (use, fn, object)
    if (intrinsic_of(fn, use_user(fn, use)) == INTRINSIC_LIFETIME_START) return true;
  return false;
}

Truth pointer_comparison_truth(Function *fn, Comparison comparison) {
  uint32_t width = pointer_rule(fn->module, type_of(fn, comparison.left))->index_width;
  if (predicate_is_signed(comparison.predicate) || width > MAX_FACTS_WIDTH ||
      value_is_zero(fn, comparison.right))
    return NOT_KNOWN;
  bool is_equality = predicate_is_equality(comparison.predicate);
  PointerOffset a = is_equality ? strip_constant_offsets(fn, comparison.left)
                                : strip_unwrapping_offsets(fn, comparison.left);
  PointerOffset b = is_equality ? strip_constant_offsets(fn, comparison.right)
                                : strip_unwrapping_offsets(fn, comparison.right);
  if (a.base == b.base)
    return facts_compare(predicate_with_outcomes(ICMP_SLT, predicate_outcomes(comparison.predicate)),
                         facts_exactly(width, (uint64_t)a.offset), facts_exactly(width, (uint64_t)b.offset));
  /* Globals may be merged with one another, and stack slots whose lifetimes do not meet. */
  if (!is_equality || (is_constant(fn, a.base) && is_constant(fn, b.base)) ||
      !is_inside_fixed_object(fn, a) || !is_inside_fixed_object(fn, b) ||
      (has_lifetime(fn, a.base) && has_lifetime(fn, b.base)))
    return NOT_KNOWN;
  return truth_from(comparison.predicate == ICMP_NE);
}

/* The index of `base + index * size`, if indices are ordered as the addresses are, or with `for_equality` at
 * least equal when those are. */
static Value index_from(const Function *fn, Value pointer, Value base, bool for_equality) {
  if (opcode_of(fn, pointer) != OP_GEP || operand_count(fn, pointer) != 2 || operand(fn, pointer, 0) != base)
    return NO_VALUE;
  Type element = operation_of(fn, pointer)->source_type;
  Value index = operand(fn, pointer, 1);
  if (type_of(fn, index) != pointer_index_type(fn->module, type_of(fn, pointer)) ||
      !type_has_fixed_size(fn->module, element))
    return NO_VALUE;
  uint64_t size = type_size(fn->module, element);
  return size && (flags_of(fn, pointer) & FLAG_NUSW || (for_equality && size % 2)) ? index : NO_VALUE;
}

/* &p[i] < &p[j] is i < j, and &p[i] == p is i == 0. */
static Value compare_indices(Builder *builder, Comparison comparison) {
  Function *fn = builder->fn;
  if (opcode_of(fn, comparison.left) != OP_GEP || predicate_is_signed(comparison.predicate)) return NO_VALUE;
  bool is_equality = predicate_is_equality(comparison.predicate);
  Value base = operand(fn, comparison.left, 0);
  if (is_equality && value_is_zero(fn, comparison.right) && flags_of(fn, comparison.left) & FLAG_INBOUNDS &&
      null_is_invalid(fn, type_of(fn, base)))
    return build_compare(builder, comparison.predicate, base, comparison.right);
  Value left = index_from(fn, comparison.left, base, is_equality),
        right = index_from(fn, comparison.right, base, is_equality);
  if (left && comparison.right == base) right = value_zero(fn, type_of(fn, left));
  else if (!left || !right ||
           operation_of(fn, comparison.left)->source_type != operation_of(fn, comparison.right)->source_type)
    return NO_VALUE;
  return build_compare(builder, predicate_with_outcomes(ICMP_SLT, predicate_outcomes(comparison.predicate)),
                       left, right);
}

/* The other side of a cast that keeps all bits between pointers and integers; zero is its own. */
static Value uncast(Function *fn, Value value, Opcode op, Type type) {
  if (value_is_zero(fn, value)) return value_zero(fn, type);
  return opcode_of(fn, value) == op && type_of(fn, operand(fn, value, 0)) == type ? operand(fn, value, 0)
                                                                                  : NO_VALUE;
}

Value combine_pointer_comparison(Builder *builder, Value compare) {
  Function *fn = builder->fn;
  Comparison comparison = {predicate_of(fn, compare), operand(fn, compare, 0), operand(fn, compare, 1)};
  Opcode op = opcode_of(fn, comparison.left);
  if (op == OP_PTRTOINT || op == OP_PTRTOADDR || op == OP_INTTOPTR) {
    Value source = operand(fn, comparison.left, 0),
          other = uncast(fn, comparison.right, op, type_of(fn, source));
    bool keeps_bits = op == OP_INTTOPTR ? is_plain_address(fn, comparison.left, type_of(fn, source))
                                        : is_plain_address(fn, source, type_of(fn, comparison.left));
    return other && keeps_bits ? build_compare(builder, comparison.predicate, source, other) : NO_VALUE;
  }
  if (!type_is_pointer(fn->module, type_of(fn, comparison.left))) return NO_VALUE;
  Value result = compare_indices(builder, comparison);
  return result ? result : compare_indices(builder, comparison_swapped(comparison));
}
