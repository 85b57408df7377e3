/* Recognizes a byte swap or a bit reversal that is spelled with shifts, masks and `or`, by following each bit
 * of the result back to one source. */
#include "simplify/subject.h"

enum { ZERO_BIT = -1, MAX_PERMUTATION_STEPS = 200 };

/* For each bit of a value, the bit of the source that it is. */
typedef struct Origins {
  int8_t bits[MAX_FACTS_WIDTH];
} Origins;

typedef struct Trace {
  const Function *fn;
  Value source;
  unsigned steps;
} Trace;

static bool trace_bits(Trace *trace, Value value, Origins *origins);

/* The bit of operand 0 that becomes bit `i`, or ZERO_BIT. */
static int moved_from(const Function *fn, Value value, int i, uint64_t constant) {
  int width = (int)width_of(fn, value), count = (int)(constant % (uint64_t)width);
  switch (opcode_of(fn, value)) {
  case OP_SHL: return i >= count ? i - count : ZERO_BIT;
  case OP_LSHR: return i + count < width ? i + count : ZERO_BIT;
  case OP_AND: return constant >> i & 1 ? i : ZERO_BIT;
  case OP_ZEXT:
  case OP_TRUNC: return i < (int)width_of(fn, operand(fn, value, 0)) ? i : ZERO_BIT;
  default:
    return intrinsic_of(fn, value) == INTRINSIC_BSWAP ? (width - 8 - i / 8 * 8) + i % 8
                                                      : (i + width - count) % width;
  }
}

static bool moves_bits(const Function *fn, Value value, uint64_t *constant) {
  Opcode op = opcode_of(fn, value);
  *constant = 0;
  if (op == OP_SHL || op == OP_LSHR || op == OP_AND) return as_bits(fn, operand(fn, value, 1), constant);
  if (op == OP_ZEXT || op == OP_TRUNC) return is_narrow_integer(fn, operand(fn, value, 0));
  if (op != OP_CALL) return false;
  return intrinsic_of(fn, value) == INTRINSIC_BSWAP ||
         (intrinsic_of(fn, value) == INTRINSIC_FSHL && operand(fn, value, 0) == operand(fn, value, 1) &&
          as_bits(fn, operand(fn, value, 2), constant));
}

static bool trace_or(Trace *trace, Value value, Origins *origins) {
  Origins other;
  if (!trace_bits(trace, operand(trace->fn, value, 0), origins) ||
      !trace_bits(trace, operand(trace->fn, value, 1), &other))
    return false;
  for (uint32_t i = 0; i < width_of(trace->fn, value); i++) {
    if (origins->bits[i] == ZERO_BIT) origins->bits[i] = other.bits[i];
    else if (other.bits[i] != ZERO_BIT && other.bits[i] != origins->bits[i]) return false;
  }
  return true;
}

static bool trace_bits(Trace *trace, Value value, Origins *origins) {
  const Function *fn = trace->fn;
  int width = (int)width_of(fn, value);
  uint64_t constant;
  Origins inner;
  if (++trace->steps > MAX_PERMUTATION_STEPS) return false;
  if (opcode_of(fn, value) == OP_OR) return trace_or(trace, value, origins);
  if (!moves_bits(fn, value, &constant)) {
    if (trace->source && trace->source != value) return false;
    trace->source = value;
    for (int i = 0; i < width; i++) origins->bits[i] = (int8_t)i;
    return true;
  }
  if (!trace_bits(trace, operand(fn, value, 0), &inner)) return false;
  for (int i = 0; i < width; i++) {
    int from = moved_from(fn, value, i, constant);
    origins->bits[i] = from == ZERO_BIT ? ZERO_BIT : inner.bits[from];
  }
  return true;
}

static bool reverses_groups(const Origins *origins, int width, int group) {
  for (int i = 0; i < width; i++)
    if (origins->bits[i] != width - group - i / group * group + i % group) return false;
  return true;
}

/* A cheap look at both operands spares most instructions the trace. */
static bool may_move_bits(const Function *fn, Value value) {
  uint64_t constant;
  return opcode_of(fn, value) == OP_OR || moves_bits(fn, value, &constant);
}

Value combine_bit_permutation(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Trace trace = {.fn = fn};
  Origins origins;
  int width = (int)width_of(fn, instruction);
  if (width < 4 || width > MAX_FACTS_WIDTH || !may_move_bits(fn, operand(fn, instruction, 0)) ||
      !may_move_bits(fn, operand(fn, instruction, 1)) || !trace_bits(&trace, instruction, &origins))
    return NO_VALUE;
  bool swaps_bytes = width % 16 == 0 && reverses_groups(&origins, width, 8);
  if (!swaps_bytes && !reverses_groups(&origins, width, 1)) return NO_VALUE;
  Value source = build_resize(builder, trace.source, type_of(fn, instruction), false);
  return build_intrinsic(builder, swaps_bytes ? INTRINSIC_BSWAP : INTRINSIC_BITREVERSE,
                         type_of(fn, instruction), &source, 1, 0);
}
