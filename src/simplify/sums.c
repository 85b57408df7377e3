/* Collects a tree of sums, differences and constant multiples into `constant + factor * value + ...`, and
 * builds that if it is shorter. The arithmetic wraps, so the result has no flags. */
#include "simplify/subject.h"

enum { MAX_ADDENDS = 6 };

typedef struct Addend {
  Value value;
  uint64_t factor;
} Addend;

typedef struct Sum {
  const Function *fn;
  uint64_t mask, constant;
  uint32_t count, dying;
  bool opens_shared, is_too_long;
  Addend addends[MAX_ADDENDS];
} Sum;

static bool is_linear(const Function *fn, Value value) {
  Opcode op = opcode_of(fn, value);
  if (op == OP_MUL || op == OP_SHL) return is_constant(fn, operand(fn, value, 1));
  return op == OP_ADD || op == OP_SUB || (op == OP_OR && flags_of(fn, value)) || as_not(fn, value);
}

static void add_leaf(Sum *sum, Value value, uint64_t factor) {
  uint32_t i = 0;
  while (i < sum->count && sum->addends[i].value != value) i++;
  if ((sum->is_too_long |= i == MAX_ADDENDS)) return;
  if (i == sum->count) sum->addends[sum->count++] = (Addend){value, 0};
  sum->addends[i].factor = (sum->addends[i].factor + factor) & sum->mask;
}

static void add_value(Sum *sum, Value value, uint64_t factor, unsigned depth, bool dies);

static bool add_operation(Sum *sum, Opcode op, const Value operands[2], uint64_t factor, unsigned depth,
                          bool dies) {
  uint64_t constant;
  if (op == OP_MUL || op == OP_SHL) {
    if (!as_bits(sum->fn, operands[1], &constant) || (op == OP_SHL && constant > floor_log2(sum->mask)))
      return false;
    add_value(sum, operands[0], op == OP_MUL ? factor * constant : factor << constant, depth + 1, dies);
  } else {
    /* ~x is -1 - x. */
    unsigned negated = op == OP_XOR ? is_constant(sum->fn, operands[0]) : 1;
    for (unsigned i = 0; i < 2; i++)
      add_value(sum, operands[i], (op == OP_SUB || op == OP_XOR) && i == negated ? -factor : factor,
                depth + 1, dies);
  }
  sum->dying += dies;
  return true;
}

static void add_value(Sum *sum, Value value, uint64_t factor, unsigned depth, bool dies) {
  const Function *fn = sum->fn;
  uint64_t constant;
  if (as_bits(fn, value, &constant)) {
    sum->constant = (sum->constant + factor * constant) & sum->mask;
    return;
  }
  dies = dies && has_one_use(fn, value);
  if (depth == LIMIT_TREE_DEPTH || !is_linear(fn, value) || (!dies && !sum->opens_shared) ||
      !add_operation(sum, opcode_of(fn, value), (Value[]){operand(fn, value, 0), operand(fn, value, 1)},
                     factor, depth, dies))
    add_leaf(sum, value, factor);
}

static bool read_sum(const Subject *subject, bool opens_shared, Sum *sum) {
  const Function *fn = subject->fn;
  const Value *operands = subject->operands;
  if ((!is_linear(fn, operands[0]) && !is_linear(fn, operands[1])) || !is_narrow_integer(fn, operands[0]))
    return false;
  *sum = (Sum){.fn = fn, .mask = low_bits(width_of(fn, operands[0])), .opens_shared = opens_shared};
  if (!add_operation(sum, subject->operation.op, operands, 1, 0, true) || sum->is_too_long) return false;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < sum->count; i++)
    if (sum->addends[i].factor) sum->addends[kept++] = sum->addends[i];
  sum->count = kept;
  return true;
}

Value reduce_sum(const Subject *subject) {
  Sum sum;
  if (!read_sum(subject, true, &sum)) return NO_VALUE;
  if (!sum.count) return value_unsigned(subject->fn, subject->operation.type, sum.constant);
  return sum.count == 1 && sum.addends[0].factor == 1 && !sum.constant ? sum.addends[0].value : NO_VALUE;
}

static bool is_subtracted(const Sum *sum, uint32_t position) {
  return sum->addends[position].factor == sum->mask;
}

static uint32_t cost_of(const Sum *sum) {
  uint32_t cost = sum->count, subtracted = 0;
  for (uint32_t i = 0; i < sum->count; i++) {
    subtracted += is_subtracted(sum, i);
    cost += !is_subtracted(sum, i) && sum->addends[i].factor != 1;
  }
  return cost - (!sum->constant && subtracted < sum->count);
}

static Value build_sum(Builder *builder, const Sum *sum, Type type) {
  Function *fn = builder->fn;
  Value total = NO_VALUE, constant = value_unsigned(fn, type, sum->constant);
  for (uint32_t i = 0; i < sum->count; i++) {
    if (is_subtracted(sum, i)) continue;
    Value addend = build_binary(builder, OP_MUL, sum->addends[i].value,
                                value_unsigned(fn, type, sum->addends[i].factor), 0);
    total = total ? build_binary(builder, OP_ADD, total, addend, 0) : addend;
  }
  bool starts_with_constant = !total;
  if (starts_with_constant) total = constant;
  for (uint32_t i = 0; i < sum->count; i++)
    if (is_subtracted(sum, i)) total = build_binary(builder, OP_SUB, total, sum->addends[i].value, 0);
  return starts_with_constant ? total : build_binary(builder, OP_ADD, total, constant, 0);
}

Value combine_sum(Builder *builder, Value instruction) {
  SubjectCopy copy;
  Sum sum;
  copy_subject(builder->fn, instruction, 0, &copy);
  for (int opens_shared = 0; opens_shared < 2; opens_shared++)
    if (read_sum(&copy.subject, opens_shared, &sum) && cost_of(&sum) < sum.dying)
      return build_sum(builder, &sum, copy.subject.operation.type);
  return NO_VALUE;
}
