#include "rules/semantics.h"

#include <math.h>

typedef __int128 Wide;

static const Datum poison = {.is_poison = true};

static Datum integer(Wide number, uint32_t width) {
  return (Datum){.bits = (uint64_t)number & low_bits(width)};
}
static Datum boolean(bool truth) { return (Datum){.bits = truth}; }
static Datum real(double number) { return (Datum){.real = number}; }

static bool choose(World *world) { return world->choices >> world->choice_count++ % 32 & 1; }

static Wide least(uint32_t width, bool is_signed) { return is_signed ? -((Wide)1 << (width - 1)) : 0; }
static Wide greatest(uint32_t width, bool is_signed) { return ((Wide)1 << (width - is_signed)) - 1; }
static bool fits(Wide number, uint32_t width, bool is_signed) {
  return number >= least(width, is_signed) && number <= greatest(width, is_signed);
}
static Wide read_as(uint64_t bits, uint32_t width, bool is_signed) {
  return is_signed ? (Wide)sign_extend(bits, width) : (Wide)bits;
}

/* One operation, whose operands are not poison. */
typedef struct Step {
  World *world;
  const Term *term;
  Flags flags;
  uint32_t width, operand_width;
  Datum operands[MAX_TERM_OPERANDS];
} Step;

static Wide operand_as(const Step *step, unsigned position, bool is_signed) {
  return read_as(step->operands[position].bits, step->operand_width, is_signed);
}

/* ---- Integers ---- */

/* Of add, sub, mul and shl. A product beyond 127 bits keeps its low bits and its being too large. */
static Wide unwrapped(const Step *step, Opcode op, bool is_signed) {
  Wide a = operand_as(step, 0, is_signed), b = operand_as(step, 1, is_signed), product;
  if (op == OP_ADD || op == OP_SUB) return op == OP_ADD ? a + b : a - b;
  if (op == OP_SHL) b = (Wide)1 << step->operands[1].bits;
  return ckd_mul(&product, a, b) ? (Wide)1 << 100 | (uint64_t)product : product;
}

static Datum saturate(const Step *step, Opcode op, bool is_signed) {
  if (op == OP_SHL && step->operands[1].bits >= step->width) return poison;
  Wide number = unwrapped(step, op, is_signed);
  return integer(MAX(MIN(number, greatest(step->width, is_signed)), least(step->width, is_signed)),
                 step->width);
}

static Datum divide(const Step *step, bool is_signed, bool is_remainder) {
  Wide a = operand_as(step, 0, is_signed), b = operand_as(step, 1, is_signed);
  if (!b || !fits(a / b, step->width, is_signed)) {
    step->world->is_undefined |= !step->term->is_constant;
    return poison;
  }
  return step->flags & FLAG_EXACT && a % b ? poison : integer(is_remainder ? a % b : a / b, step->width);
}

static Datum binary(const Step *step) {
  Opcode op = step->term->op;
  uint64_t a = step->operands[0].bits, b = step->operands[1].bits;
  if ((op == OP_SHL || op == OP_LSHR || op == OP_ASHR) && b >= step->width) return poison;
  switch (op) {
  case OP_AND: return (Datum){.bits = a & b};
  case OP_OR: return step->flags & FLAG_DISJOINT && a & b ? poison : (Datum){.bits = a | b};
  case OP_XOR: return (Datum){.bits = a ^ b};
  case OP_LSHR:
  case OP_ASHR:
    if (step->flags & FLAG_EXACT && a & low_bits((unsigned)b)) return poison;
    return integer(operand_as(step, 0, op == OP_ASHR) >> b, step->width);
  case OP_UDIV:
  case OP_SDIV: return divide(step, op == OP_SDIV, false);
  case OP_UREM:
  case OP_SREM: return divide(step, op == OP_SREM, true);
  default:
    if (step->flags & FLAG_NUW && !fits(unwrapped(step, op, false), step->width, false)) return poison;
    if (step->flags & FLAG_NSW && !fits(unwrapped(step, op, true), step->width, true)) return poison;
    return integer(unwrapped(step, op, false), step->width);
  }
}

/* In a result, a cast in the wrong direction is the opposite one without flags, and `trunc` extends by zero.
 */
static Datum resize(const Step *step) {
  Wide as_signed = operand_as(step, 0, true), as_unsigned = operand_as(step, 0, false);
  if (step->width > step->operand_width && step->flags & FLAG_NNEG && as_signed < 0) return poison;
  if (step->width < step->operand_width &&
      ((step->flags & FLAG_NUW && !fits(as_unsigned, step->width, false)) ||
       (step->flags & FLAG_NSW && !fits(as_signed, step->width, true))))
    return poison;
  return integer(step->term->op == OP_SEXT ? as_signed : as_unsigned, step->width);
}

static int order(const Step *step, bool is_signed) {
  Wide a = operand_as(step, 0, is_signed), b = operand_as(step, 1, is_signed);
  return (a > b) - (a < b);
}

static Datum compare(const Step *step) {
  Predicate predicate = (Predicate)step->operands[PREDICATE_OPERAND].bits;
  if (step->flags & FLAG_SAMESIGN && order(step, true) != order(step, false)) return poison;
  int sign = order(step, predicate >= ICMP_SGT);
  const bool answers[] = {sign == 0, sign != 0, sign > 0, sign >= 0, sign < 0, sign <= 0};
  return boolean(answers[predicate >= ICMP_SGT ? predicate - ICMP_SGT + 2 : predicate - ICMP_EQ]);
}

static uint64_t reverse(uint64_t bits, uint32_t width, uint32_t group) {
  uint64_t reversed = 0;
  for (uint32_t i = 0; i < width; i += group)
    reversed |= (bits >> i & low_bits(group)) << (width - group - i);
  return reversed;
}

static Datum count_zeros(const Step *step, uint64_t bits) {
  if (bits) return integer(trailing_zeros(bits), step->width);
  return step->flags & FLAG_EDGE_IS_POISON ? poison : integer(step->width, step->width);
}

static Datum integer_intrinsic(const Step *step) {
  uint32_t width = step->width;
  uint64_t a = step->operands[0].bits;
  unsigned __int128 joined = (unsigned __int128)a << width | step->operands[1].bits;
  Wide as_signed = operand_as(step, 0, true);
  switch (step->term->code) {
  case INTRINSIC_ABS:
    if (step->flags & FLAG_EDGE_IS_POISON && as_signed == least(width, true)) return poison;
    return integer(as_signed < 0 ? -as_signed : as_signed, width);
  case INTRINSIC_SMAX: return step->operands[order(step, true) < 0];
  case INTRINSIC_SMIN: return step->operands[order(step, true) > 0];
  case INTRINSIC_UMAX: return step->operands[order(step, false) < 0];
  case INTRINSIC_UMIN: return step->operands[order(step, false) > 0];
  case INTRINSIC_SCMP: return integer(order(step, true), width);
  case INTRINSIC_UCMP: return integer(order(step, false), width);
  case INTRINSIC_CTPOP: return integer(count_ones(a), width);
  case INTRINSIC_CTLZ: return count_zeros(step, reverse(a, width, 1));
  case INTRINSIC_CTTZ: return count_zeros(step, a);
  case INTRINSIC_BSWAP: return integer(reverse(a, width, 8), width);
  case INTRINSIC_BITREVERSE: return integer(reverse(a, width, 1), width);
  case INTRINSIC_FSHL: return integer((Wide)(joined << step->operands[2].bits % width >> width), width);
  case INTRINSIC_FSHR: return integer((Wide)(joined >> step->operands[2].bits % width), width);
  case INTRINSIC_SADD_SAT: return saturate(step, OP_ADD, true);
  case INTRINSIC_UADD_SAT: return saturate(step, OP_ADD, false);
  case INTRINSIC_SSUB_SAT: return saturate(step, OP_SUB, true);
  case INTRINSIC_USUB_SAT: return saturate(step, OP_SUB, false);
  case INTRINSIC_SSHL_SAT: return saturate(step, OP_SHL, true);
  case INTRINSIC_USHL_SAT: return saturate(step, OP_SHL, false);
  default: UNREACHABLE();
  }
}

/* ---- Floats ---- */

double round_to_width(long double number, uint32_t width) {
  if (width == 64) return (double)number;
  if (width == 32) return (float)number;
  if (!isfinite(number) || number == 0) return (double)number;
  int unit = MAX(ilogbl(number), -14) - 10;
  double rounded = (double)scalbnl(rintl(scalbnl(number, -unit)), unit);
  return fabs(rounded) > 65504 ? copysign(INFINITY, rounded) : rounded;
}

/* The result of arithmetic, given with more precision. */
static double computed(const Step *step, long double exact) {
  step->world->has_rounded |= isnan(exact);
  if (isnan(exact)) return choose(step->world) ? -NAN : NAN;
  double rounded = round_to_width(exact, step->width);
  step->world->has_rounded |= rounded != exact;
  return rounded;
}

static double extreme(const Step *step, bool is_maximum, bool nan_wins) {
  double a = step->operands[0].real, b = step->operands[1].real;
  if (isnan(a) || isnan(b)) return computed(step, nan_wins ? NAN : fmax(a, b));
  bool first_is_less = a < b || (a == b && signbit(a));
  return first_is_less == is_maximum ? b : a;
}

static long double float_function(unsigned intrinsic, long double a, long double b, long double c) {
  switch (intrinsic) {
  case INTRINSIC_SQRT: return sqrtl(a);
  case INTRINSIC_FMA:
  case INTRINSIC_FMULADD: return a * b + c;
  case INTRINSIC_FLOOR: return floorl(a);
  case INTRINSIC_CEIL: return ceill(a);
  case INTRINSIC_TRUNC: return truncl(a);
  case INTRINSIC_ROUND: return roundl(a);
  case INTRINSIC_RINT:
  case INTRINSIC_NEARBYINT:
  case INTRINSIC_ROUNDEVEN: return rintl(a);
  case INTRINSIC_CANONICALIZE: return a;
  case INTRINSIC_POW: return powl(a, b);
  case INTRINSIC_EXP: return expl(a);
  case INTRINSIC_EXP2: return exp2l(a);
  case INTRINSIC_EXP10: return powl(10, a);
  case INTRINSIC_LOG: return logl(a);
  case INTRINSIC_LOG2: return log2l(a);
  case INTRINSIC_LOG10: return log10l(a);
  case INTRINSIC_SIN: return sinl(a);
  case INTRINSIC_COS: return cosl(a);
  default: UNREACHABLE();
  }
}

/* Where the wider format would hide a rounding, it is noted here. */
static double float_value(const Step *step) {
  double a = step->operands[0].real, b = step->operands[1].real;
  switch (step->term->op) {
  case OP_FNEG: return -a;
  case OP_FSUB: b = -b; [[fallthrough]];
  case OP_FADD:
    step->world->has_rounded |= isfinite(a + b) && (a + b - a != b || a + b - b != a);
    return computed(step, step->width == 64 && isfinite(a + b) ? a + b : (long double)a + b);
  case OP_FMUL: return computed(step, (long double)a * b);
  case OP_FDIV: return computed(step, (long double)a / b);
  case OP_FREM: return computed(step, fmod(a, b));
  case OP_FPEXT:
  case OP_FPTRUNC: return step->width == step->operand_width ? a : computed(step, a);
  case OP_UITOFP: return computed(step, step->operands[0].bits);
  case OP_SITOFP: return computed(step, (int64_t)operand_as(step, 0, true));
  default: break;
  }
  switch (step->term->code) {
  case INTRINSIC_FABS: return fabs(a);
  case INTRINSIC_COPYSIGN: return copysign(a, b);
  case INTRINSIC_MINNUM:
  case INTRINSIC_MINIMUMNUM: return extreme(step, false, false);
  case INTRINSIC_MAXNUM:
  case INTRINSIC_MAXIMUMNUM: return extreme(step, true, false);
  case INTRINSIC_MINIMUM: return extreme(step, false, true);
  case INTRINSIC_MAXIMUM: return extreme(step, true, true);
  default: break;
  }
  long double exact = float_function(step->term->code, a, b, step->operands[2].real);
  bool is_exponential = step->term->code >= INTRINSIC_POW;
  step->world->has_rounded |=
      is_exponential && isfinite(a) && a != 0 && fabs(a) != 1 && (a > 64 || a < -64 || fabs(a) < 0.1);
  return computed(step, exact);
}

static Datum under_flags(World *world, Flags flags, Datum datum) {
  if (datum.is_poison || (flags & FLAG_NNAN && isnan(datum.real)) || (flags & FLAG_NINF && isinf(datum.real)))
    return poison;
  return flags & FLAG_NSZ && datum.real == 0 && choose(world) ? real(-datum.real) : datum;
}

static Datum float_operation(Step *step) {
  World *world = step->world;
  Opcode op = step->term->op;
  for (unsigned i = 0; i < step->term->count; i++) {
    if (!world->is_float[world->terms[step->term->operands[i]].type]) continue;
    if ((step->operands[i] = under_flags(world, step->flags, step->operands[i])).is_poison) return poison;
  }
  double a = step->operands[0].real, b = step->operands[1].real;
  if (op == OP_FCMP) {
    unsigned bit = isunordered(a, b) ? 3 : (unsigned)((a > b) + 2 * (a < b));
    return boolean(step->operands[PREDICATE_OPERAND].bits >> bit & 1);
  }
  if (op == OP_FPTOSI || op == OP_FPTOUI)
    return fabs(a) < 0x1p100 && fits((Wide)a, step->width, op == OP_FPTOSI) ? integer((Wide)a, step->width)
                                                                            : poison;
  if (step->flags & FLAG_NNEG && operand_as(step, 0, true) < 0) return poison;
  return under_flags(world, step->flags, real(float_value(step)));
}

/* ---- Terms ---- */

/* A number that its type cannot hold keeps the rule from applying. */
static Datum number_in(int64_t number, uint32_t width) {
  return fits(number, width, number < 0) ? integer(number, width) : poison;
}

static Datum predicate_function(RuleFunction function, Predicate predicate) {
  if (function == FUNCTION_INVERSE) return (Datum){.bits = predicate_inverse(predicate)};
  if (function == FUNCTION_SWAPPED) return (Datum){.bits = predicate_swapped(predicate)};
  if (predicate <= ICMP_NE || (predicate >= ICMP_SGT) == (function == FUNCTION_SIGNED))
    return (Datum){.bits = predicate};
  return integer(predicate + (function == FUNCTION_SIGNED ? ICMP_SGT - ICMP_UGT : ICMP_UGT - ICMP_SGT),
                 PREDICATE_WIDTH);
}

static Datum function_value(const Step *step) {
  uint64_t bits = step->operands[0].bits;
  double a = step->operands[0].real;
  uint32_t measured = step->world->widths[step->term->number];
  switch ((RuleFunction)step->term->code) {
  case FUNCTION_POISON: return poison;
  case FUNCTION_OWN_WIDTH: return number_in(step->width, step->width);
  case FUNCTION_SIGNED_MIN: return integer(least(step->width, true), step->width);
  case FUNCTION_SIGNED_MAX: return integer(greatest(step->width, true), step->width);
  case FUNCTION_INFINITY: return real(INFINITY);
  case FUNCTION_NAN: return real(NAN);
  case FUNCTION_WIDTH: return number_in(measured, step->width);
  case FUNCTION_PRECISION: return number_in(measured == 64 ? 53 : measured == 32 ? 24 : 11, step->width);
  case FUNCTION_IDENTICAL: return boolean(bits == step->operands[1].bits);
  case FUNCTION_INVERSE:
  case FUNCTION_SWAPPED:
  case FUNCTION_SIGNED:
  case FUNCTION_UNSIGNED: return predicate_function((RuleFunction)step->term->code, (Predicate)bits);
  case FUNCTION_POWER_OF_TWO: return boolean(count_ones(bits) == 1);
  case FUNCTION_AT_MOST_ONE_BIT: return boolean(count_ones(bits) <= 1);
  case FUNCTION_NOT_NAN: return boolean(!isnan(a));
  case FUNCTION_NOT_SIGNALING: return boolean(true); /* Every NaN here is quiet. */
  case FUNCTION_NOT_INFINITE: return boolean(!isinf(a));
  case FUNCTION_NOT_ZERO: return boolean(a != 0);
  case FUNCTION_NOT_SUBNORMAL:
    return boolean(a == 0 || !(fabs(a) < (step->operand_width == 64   ? 0x1p-1022
                                          : step->operand_width == 32 ? 0x1p-126
                                                                      : 0x1p-14)));
  case FUNCTION_NOT_NEGATIVE_ZERO: return boolean(a != 0 || !signbit(a));
  case FUNCTION_NOT_POSITIVE_ZERO: return boolean(a != 0 || signbit(a));
  case FUNCTION_NOT_BELOW_ZERO: return boolean(!(a < 0));
  case FUNCTION_SIGN_CLEAR: return boolean(!signbit(a));
  case FUNCTION_SIGN_SET: return boolean(signbit(a));
  default: return boolean(true);
  }
}

static bool depends_on_undef(const World *world, unsigned index) {
  for (unsigned i = 0; i < world->terms[index].count; i++)
    if (depends_on_undef(world, world->terms[index].operands[i])) return true;
  return world->bindings[index].is_undef;
}

/* Whether an operation makes no poison of its own. Facts cannot tell that an operand is poison already. */
static Datum is_safe(World *world, unsigned index) {
  const Term *term = &world->terms[index];
  for (unsigned i = 0; i < term->count && !term->is_constant; i++)
    if (evaluate(world, term->operands[i]).is_poison) return poison;
  return boolean(!evaluate(world, index).is_poison);
}

static Datum select_value(World *world, const Term *term, Flags flags) {
  Datum condition = evaluate(world, term->operands[0]);
  Datum if_true = evaluate(world, term->operands[1]), if_false = evaluate(world, term->operands[2]);
  if (condition.is_poison) return poison;
  return under_flags(world, world->is_float[term->type] ? flags : 0, condition.bits ? if_true : if_false);
}

static Datum evaluate_unbound(World *world, const Term *term) {
  Step step = {.world = world,
               .term = term,
               .flags = term->flags | (term->optional & world->optional),
               .width = world->widths[term->type]};
  if (term->kind == TERM_NUMBER)
    return world->is_float[term->type] ? real(term->number / 2.0) : number_in(term->number, step.width);
  if (term->op == OP_SELECT) return select_value(world, term, step.flags);
  if (term->kind == TERM_FUNCTION) {
    if (term->code == FUNCTION_SAFE) return is_safe(world, term->operands[0]);
    if (term->code == FUNCTION_NOT_POISON) return boolean(!evaluate(world, term->operands[0]).is_poison);
    if (term->code == FUNCTION_NOT_UNDEF) return boolean(!depends_on_undef(world, term->operands[0]));
  }
  bool has_poison = false;
  for (unsigned i = 0; i < term->count; i++)
    has_poison |= (step.operands[i] = evaluate(world, term->operands[i])).is_poison;
  uint8_t operand_type = world->terms[term->operands[0]].type;
  step.operand_width = world->widths[operand_type];
  if (has_poison && opcode_has(term->op, OPCODE_DIVIDES) && !term->is_constant) {
    /* A poison dividend may be the one that overflows. */
    bool is_signed = term->op == OP_SDIV || term->op == OP_SREM;
    Datum divisor = step.operands[1];
    world->is_undefined |=
        divisor.is_poison || !divisor.bits || (is_signed && divisor.bits == low_bits(step.width));
  }
  if (has_poison) return poison;
  if (term->kind == TERM_FUNCTION) return function_value(&step);
  if (world->is_float[term->type] || world->is_float[operand_type]) return float_operation(&step);
  if (term->op == OP_CALL) return integer_intrinsic(&step);
  if (term->op == OP_ICMP) return compare(&step);
  return opcode_form(term->op) == FORM_CAST ? resize(&step) : binary(&step);
}

Datum evaluate(World *world, unsigned term) {
  const Binding *binding = &world->bindings[term];
  if (!binding->is_bound) return evaluate_unbound(world, &world->terms[term]);
  return binding->is_undef && choose(world) ? binding->other : binding->value;
}
