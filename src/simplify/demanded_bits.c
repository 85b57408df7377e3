/* Simplifies an integer of which only some bits are read: (x | 0x100) & 0xFF is x & 0xFF.
 *
 * A value with other uses can only be bypassed. One with a single use is built anew, without its flags, since
 * they may depend on the bits that change. One operand changes at a time, so the facts of the other hold. */
#include "simplify/subject.h"

typedef struct Demand {
  Builder *builder;
  Value value;
  uint64_t bits;
  unsigned depth;
  bool may_rebuild;
} Demand;

static Value demand(Demand d);

static Value with_operand(const Demand *d, uint32_t position, Value replacement) {
  SubjectCopy copy;
  if (!replacement || !copy_subject(d->builder->fn, d->value, 0, &copy)) return NO_VALUE;
  copy.operands[position] = replacement;
  copy.subject.operation.flags = 0;
  return build_like(d->builder, copy.subject.operation, copy.subject.operation.type, copy.operands,
                    copy.subject.count);
}

static Value demand_operand(const Demand *d, uint32_t position, uint64_t bits) {
  Function *fn = d->builder->fn;
  Value source = operand(fn, d->value, position);
  if (!d->may_rebuild || !is_instruction(fn, source) || !is_narrow_integer(fn, source)) return NO_VALUE;
  bits &= low_bits(width_of(fn, source));
  if (bits == low_bits(width_of(fn, source)) || d->depth == LIMIT_TREE_DEPTH) return NO_VALUE;
  return with_operand(d, position,
                      demand((Demand){d->builder, source, bits, d->depth + 1, has_one_use(fn, source)}));
}

static IntegerFacts operand_facts(const Demand *d, uint32_t position) {
  return value_facts_at_depth(d->builder->fn, operand(d->builder->fn, d->value, position), d->depth + 1);
}

/* The bits in which one operand of and, or or xor alone decides the result, and in which it changes nothing.
 */
static uint64_t deciding_bits(Opcode op, IntegerFacts facts) {
  return op == OP_AND ? facts.zeros : op == OP_OR ? facts.ones : 0;
}
static uint64_t neutral_bits(Opcode op, IntegerFacts facts) {
  return op == OP_AND ? facts.ones : facts.zeros;
}

static Value demand_logic(const Demand *d, Opcode op) {
  Function *fn = d->builder->fn;
  IntegerFacts facts[] = {operand_facts(d, 0), operand_facts(d, 1)};
  Value result;
  for (uint32_t i = 0; i < 2; i++)
    if (!(d->bits & ~deciding_bits(op, facts[i]) & ~neutral_bits(op, facts[1 - i])))
      return operand(fn, d->value, i);
  for (uint32_t i = 0; i < 2; i++)
    if ((result = demand_operand(d, i, d->bits & ~deciding_bits(op, facts[1 - i])))) return result;
  /* A constant loses the bits that do not matter, unless it makes a `not`. */
  uint64_t constant = facts[1].ones, useful = d->bits & (op == OP_AND ? ~facts[0].zeros : UINT64_MAX);
  if (!d->may_rebuild || !is_constant(fn, operand(fn, d->value, 1)) || !facts_are_exact(facts[1]) ||
      !(constant & ~useful) || as_not(fn, d->value))
    return NO_VALUE;
  return with_operand(d, 1, value_unsigned(fn, type_of(fn, d->value), constant & useful));
}

/* Carries only move upward. */
static Value demand_arithmetic(const Demand *d, Opcode op) {
  uint64_t bits = low_bits(floor_log2(d->bits) + 1);
  for (uint32_t i = 0; i < 2; i++) {
    if (op == OP_SUB && i) break;
    IntegerFacts other = operand_facts(d, 1 - i);
    if (op != OP_MUL && !(bits & ~other.zeros)) return operand(d->builder->fn, d->value, i);
    if (op == OP_MUL && (other.ones & bits) == 1 && (~other.zeros & bits) == 1)
      return operand(d->builder->fn, d->value, i);
    if (op == OP_MUL && !i && !flags_of(d->builder->fn, d->value)) {
      Value result = demand_operand(d, 0, bits >> MIN(facts_trailing_zeros(other), 63));
      if (result) return result;
    }
  }
  Value result = demand_operand(d, 0, bits);
  return result ? result : demand_operand(d, 1, bits);
}

/* (x >> a) << b and (x << a) >> b are one shift, if the bits that the pair clears or copies are not read. */
static Value merge_opposite_shifts(const Demand *d, Opcode op, uint64_t count) {
  Function *fn = d->builder->fn;
  Value inner = operand(fn, d->value, 0);
  Opcode inner_op = opcode_of(fn, inner);
  uint32_t width = width_of(fn, inner);
  uint64_t inner_count;
  bool opposes = op == OP_SHL ? inner_op == OP_LSHR || inner_op == OP_ASHR : inner_op == OP_SHL;
  if (!opposes || !as_bits(fn, operand(fn, inner, 1), &inner_count) || inner_count >= width ||
      d->bits & (op == OP_SHL ? low_bits((unsigned)count) : ~(low_bits(width) >> count)))
    return NO_VALUE;
  if (count == inner_count) return operand(fn, inner, 0);
  if (!d->may_rebuild) return NO_VALUE;
  return build_binary(
      d->builder, count > inner_count ? op : inner_op, operand(fn, inner, 0),
      value_unsigned(fn, type_of(fn, inner), MAX(count, inner_count) - MIN(count, inner_count)), 0);
}

static Value demand_shift(const Demand *d, Opcode op) {
  Function *fn = d->builder->fn;
  Value source = operand(fn, d->value, 0), result;
  uint32_t width = width_of(fn, source);
  uint64_t count;
  if (op == OP_ASHR && d->bits == sign_bit(width)) return source;
  if (!as_bits(fn, operand(fn, d->value, 1), &count) || count >= width)
    return demand_operand(d, 0,
                          op == OP_SHL ? low_bits(floor_log2(d->bits) + 1) : ~((d->bits & -d->bits) - 1));
  if ((result = merge_opposite_shifts(d, op, count))) return result;
  if (op == OP_ASHR && d->may_rebuild && !(d->bits & ~(low_bits(width) >> count)))
    return build_binary(d->builder, OP_LSHR, source, operand(fn, d->value, 1), flags_of(fn, d->value));
  if (flags_of(fn, d->value)) return NO_VALUE;
  return demand_operand(
      d, 0, op == OP_SHL ? d->bits >> count : d->bits << count | (op == OP_ASHR ? sign_bit(width) : 0));
}

static Value demand_extension(const Demand *d, Opcode op) {
  Function *fn = d->builder->fn;
  Value source = operand(fn, d->value, 0);
  uint32_t width = width_of(fn, source);
  if (opcode_of(fn, source) == OP_TRUNC && !(d->bits >> width) &&
      type_of(fn, operand(fn, source, 0)) == type_of(fn, d->value))
    return operand(fn, source, 0);
  if (op == OP_ZEXT || d->bits >> width)
    return demand_operand(d, 0, d->bits | (op == OP_SEXT ? sign_bit(width) : 0));
  return d->may_rebuild ? build_cast(d->builder, OP_ZEXT, source, type_of(fn, d->value), 0) : NO_VALUE;
}

static Value demand_funnel(const Demand *d) {
  Function *fn = d->builder->fn;
  uint32_t width = width_of(fn, d->value);
  uint64_t count;
  if (!d->may_rebuild || !as_bits(fn, operand(fn, d->value, 2), &count) || !count || count >= width)
    return NO_VALUE;
  if (!(d->bits & low_bits((unsigned)count)))
    return build_binary(d->builder, OP_SHL, operand(fn, d->value, 0), operand(fn, d->value, 2), 0);
  if (d->bits >> count) return NO_VALUE;
  return build_binary(d->builder, OP_LSHR, operand(fn, d->value, 1),
                      value_unsigned(fn, type_of(fn, d->value), width - count), 0);
}

static Value demand_operation(const Demand *d) {
  Function *fn = d->builder->fn;
  Opcode op = opcode_of(fn, d->value);
  uint64_t divisor;
  Value result;
  switch (op) {
  case OP_AND:
  case OP_OR:
  case OP_XOR: return demand_logic(d, op);
  case OP_ADD:
  case OP_SUB:
  case OP_MUL: return demand_arithmetic(d, op);
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: return demand_shift(d, op);
  case OP_ZEXT:
  case OP_SEXT: return demand_extension(d, op);
  case OP_TRUNC: return flags_of(fn, d->value) ? NO_VALUE : demand_operand(d, 0, d->bits);
  case OP_SELECT: return (result = demand_operand(d, 1, d->bits)) ? result : demand_operand(d, 2, d->bits);
  case OP_SREM:
    return as_bits(fn, operand(fn, d->value, 1), &divisor) && is_power_of_two(divisor) && d->bits < divisor
               ? operand(fn, d->value, 0)
               : NO_VALUE;
  default: return intrinsic_of(fn, d->value) == INTRINSIC_FSHL && op == OP_CALL ? demand_funnel(d) : NO_VALUE;
  }
}

/* A simpler value with the same demanded bits, or none. */
static Value demand(Demand d) {
  Function *fn = d.builder->fn;
  IntegerFacts facts = value_facts_at_depth(fn, d.value, d.depth);
  if (!(d.bits & ~(facts.zeros | facts.ones)))
    return value_unsigned(fn, type_of(fn, d.value), facts.ones & d.bits);
  return demand_operation(&d);
}

/* A comparison with a constant reads only the bits above those in which the ends of its range are round. */
static uint64_t bits_read_by(const Function *fn, Value compare) {
  uint64_t constant;
  if (!as_bits(fn, operand(fn, compare, 1), &constant)) return UINT64_MAX;
  Range range = range_where(predicate_of(fn, compare), width_of(fn, operand(fn, compare, 0)), constant);
  uint64_t ends = range.first | (range_last(range) + 1);
  return ends ? ~((ends & -ends) - 1) : UINT64_MAX;
}

Value combine_demanded_bits(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  if (!is_narrow_integer(fn, operand(fn, instruction, 0))) return NO_VALUE;
  Demand whole = {builder, instruction, low_bits(width_of(fn, instruction)), 0, true};
  if (opcode_of(fn, instruction) == OP_ICMP) return demand_operand(&whole, 0, bits_read_by(fn, instruction));
  return demand_operation(&whole);
}
