/* The float primitives: number/float.h, within the IR's fast-math flags and denormal modes. */
#include "fold/primitive.h"

/* One computation under way. */
typedef struct Work {
  const Computation *computation;
  FloatEnvironment environment;
  Float floats[MAX_PRIMITIVE_OPERANDS];
  Integer integer; /* The one integer operand, if there is one. */
  Computed result;
} Work;

static void raise_if(Work *work, bool condition, unsigned exceptions) {
  if (condition) work->environment.raised |= exceptions;
}

/* ---- Denormal modes ---- */

static Float flush(Work *work, Float a, Side side) {
  PrimitiveKind kind = work->computation->primitive.kind;
  /* Processors differ on whether they flush a result that is normal only after rounding. */
  bool is_barely_normal = side == SIDE_OUTPUT && work->environment.raised & FLOAT_UNDERFLOW &&
                          !float_is_subnormal(a) && !float_is_zero(a);
  if (kind < PRIMITIVE_FADD || !(float_is_subnormal(a) || is_barely_normal)) return a;
  DenormalMode mode = attributes_denormal_mode(work->computation->module, work->computation->attributes,
                                               a.format == FLOAT_SINGLE, side);
  if (mode == DENORMAL_IEEE) return a;
  bool may_stay = mode == DENORMAL_DYNAMIC || is_barely_normal;
  raise_if(work, may_stay || kind > PRIMITIVE_CANONICALIZE, FLOAT_UNSPECIFIED);
  raise_if(work, side == SIDE_OUTPUT, FLOAT_UNDERFLOW | FLOAT_INEXACT);
  return may_stay ? a : float_zero(a.format, mode == DENORMAL_PRESERVE_SIGN && float_is_negative(a));
}

/* ---- Primitives that take more than a line ---- */

/* Does not raise FLOAT_INEXACT. */
static Float round_quietly(Work *work, Float a, Rounding rounding) {
  FloatEnvironment environment = {.rounding = rounding};
  Float rounded = float_round_to_integral(a, &environment);
  work->environment.raised |= environment.raised & ~(unsigned)FLOAT_INEXACT;
  return rounded;
}

static Float extreme(Work *work, Float a, Float b) {
  Primitive primitive = work->computation->primitive;
  NanRule rule = (NanRule)primitive.variant;
  /* Whether `minnum` notices a signaling NaN differs between targets, and decides which operand wins. */
  raise_if(work, float_is_signaling(a) || float_is_signaling(b),
           FLOAT_INVALID | (rule == NAN_WINS_IF_SIGNALING ? FLOAT_UNSPECIFIED : 0));
  return primitive.kind == PRIMITIVE_FMIN ? float_min(a, b, rule) : float_max(a, b, rule);
}

/* The order of the multiplications, and so the rounding, is free. */
static Float integer_power(Work *work, Float base) {
  FloatEnvironment *environment = &work->environment;
  Float exponent = float_from_integer(FLOAT_FP128, work->integer, AS_SIGNED, environment);
  raise_if(work, environment->raised & FLOAT_INEXACT, FLOAT_UNSPECIFIED);
  Float power = float_binary(FLOAT_POW, float_convert(base, FLOAT_FP128, environment), exponent, environment);
  return float_convert(power, base.format, environment);
}

static Float fractional_part(Work *work, Float a) {
  Float whole = work->result.second.real = round_quietly(work, a, ROUND_TOWARD_ZERO);
  Float part =
      float_is_infinite(a) ? float_zero(a.format, false) : float_subtract(a, whole, &work->environment);
  return float_copy_sign(part, a);
}

static Integer exponent_as(Work *work, Type type, int32_t exponent) {
  Module *module = work->computation->module;
  Integer wide = integer_from_signed(nullptr, 32, exponent);
  raise_if(work, !integer_fits(wide, type_width(module, type), AS_SIGNED), FLOAT_UNSPECIFIED);
  return integer_resize(&module->scratch, wide, type_width(module, type), AS_SIGNED);
}

static Float split_exponent(Work *work, Float a) {
  int32_t exponent = 0;
  Float fraction = float_split_exponent(a, &exponent, &work->environment);
  work->result.second.integer = exponent_as(work, work->computation->second_type, exponent);
  return fraction;
}

static int32_t exponent_of(Work *work, Float a) {
  int32_t exponent = 0;
  float_split_exponent(a, &exponent, &work->environment);
  return exponent - 1;
}

static Float exponent_as_float(Work *work, Float a) {
  int32_t exponent = exponent_of(work, a);
  raise_if(work, float_is_zero(a), FLOAT_DIVIDED_BY_ZERO);
  if (float_is_zero(a)) return float_infinity(a.format, true);
  return float_is_finite(a) ? float_from_signed(a.format, exponent) : float_quiet(float_absolute(a));
}

static Float next_after(Work *work, Float a, Float toward) {
  FloatOrder order = float_compare(a, toward);
  raise_if(work, a.format == FLOAT_PPC_FP128, FLOAT_UNSPECIFIED);
  if (order == FLOAT_ORDER_UNORDERED) return float_add(a, toward, &work->environment);
  if (order == FLOAT_ORDER_EQUAL || a.format == FLOAT_PPC_FP128) return toward;
  Float next = float_next(a, order == FLOAT_ORDER_LESS);
  raise_if(work, !(float_classify(next) & FLOAT_CLASS_NORMAL),
           FLOAT_INEXACT | (float_is_infinite(next) ? FLOAT_OVERFLOW : FLOAT_UNDERFLOW));
  return next;
}

static Float multiply_add(Work *work, Float a, Float b, Float c) {
  /* Targets differ on whether zero times infinity is invalid when a quiet NaN is added. */
  FloatClass factors = float_classify(a) | float_classify(b);
  raise_if(work, factors & FLOAT_CLASS_ZERO && factors & FLOAT_CLASS_INFINITY, FLOAT_INVALID);
  return float_fused_multiply_add(a, b, c, &work->environment);
}

static Float legacy_product(Work *work, Float a, Float b, const Float *addend) {
  if (float_is_zero(a) || float_is_zero(b)) a = b = float_zero(a.format, false);
  return addend ? float_fused_multiply_add(a, b, *addend, &work->environment)
                : float_multiply(a, b, &work->environment);
}

/* Which NaN is canonical is up to the target. */
static Float canonicalize(Work *work, Float a) {
  raise_if(work, float_is_nan(a) || !float_is_canonical(a), FLOAT_UNSPECIFIED);
  return float_quiet(a);
}

static Integer compare(Work *work, Float a, Float b) {
  Primitive primitive = work->computation->primitive;
  FloatOrder order = float_compare(a, b);
  raise_if(work,
           order == FLOAT_ORDER_UNORDERED &&
               (primitive.kind == PRIMITIVE_SIGNALING_FCMP || float_is_signaling(a) || float_is_signaling(b)),
           FLOAT_INVALID);
  return integer_from_bool(primitive.variant & order);
}

static Integer to_integer(Work *work, Float a, Signedness sign) {
  Module *module = work->computation->module;
  Integer value = float_to_integer(&module->scratch, a, type_width(module, work->computation->type), sign,
                                   &work->environment);
  PrimitiveKind kind = work->computation->primitive.kind;
  if (!(work->environment.raised & FLOAT_INVALID) || kind == PRIMITIVE_SATURATING_TO_INTEGER) return value;
  if (kind == PRIMITIVE_TO_INTEGER) work->result.verdict = VERDICT_POISON;
  else work->environment.raised |= FLOAT_UNSPECIFIED;
  return value;
}

/* ---- All primitives ---- */

static Integer integer_value(Work *work) {
  Primitive primitive = work->computation->primitive;
  Float a = work->floats[0];
  switch (primitive.kind) {
  case PRIMITIVE_IS_CLASS: return integer_from_bool(float_classify(a) & integer_low_word(work->integer));
  case PRIMITIVE_FCMP:
  case PRIMITIVE_SIGNALING_FCMP: return compare(work, a, work->floats[1]);
  case PRIMITIVE_TO_INTEGER:
  case PRIMITIVE_SATURATING_TO_INTEGER: return to_integer(work, a, (Signedness)primitive.variant);
  case PRIMITIVE_LROUND: return to_integer(work, round_quietly(work, a, ROUND_NEAREST_AWAY), AS_SIGNED);
  case PRIMITIVE_LRINT: return to_integer(work, float_round_to_integral(a, &work->environment), AS_SIGNED);
  case PRIMITIVE_ILOGB:
    raise_if(work, float_is_zero(a) || !float_is_finite(a), FLOAT_INVALID | FLOAT_UNSPECIFIED);
    return exponent_as(work, work->computation->type, exponent_of(work, a));
  default: UNREACHABLE();
  }
}

static Float float_value(Work *work) {
  uint8_t variant = work->computation->primitive.variant;
  FloatFormat format = float_format_of(work->computation->type);
  FloatEnvironment *environment = &work->environment;
  Float a = work->floats[0], b = work->floats[1];
  switch (work->computation->primitive.kind) {
  case PRIMITIVE_FNEG: return float_negate(a);
  case PRIMITIVE_FABS: return float_absolute(a);
  case PRIMITIVE_COPY_SIGN: return float_copy_sign(a, b);
  case PRIMITIVE_FADD: return float_add(a, b, environment);
  case PRIMITIVE_FSUB: return float_subtract(a, b, environment);
  case PRIMITIVE_FMUL: return float_multiply(a, b, environment);
  case PRIMITIVE_FDIV: return float_divide(a, b, environment);
  case PRIMITIVE_FREM: return float_binary(FLOAT_FMOD, a, b, environment);
  case PRIMITIVE_CONVERT: return float_convert(a, format, environment);
  case PRIMITIVE_CANONICALIZE: return canonicalize(work, a);
  case PRIMITIVE_FMA: return multiply_add(work, a, b, work->floats[2]);
  case PRIMITIVE_LEGACY_FMUL: return legacy_product(work, a, b, nullptr);
  case PRIMITIVE_LEGACY_FMA: return legacy_product(work, a, b, &work->floats[2]);
  case PRIMITIVE_FMIN:
  case PRIMITIVE_FMAX: return extreme(work, a, b);
  case PRIMITIVE_UNARY: return float_unary((FloatUnaryFunction)variant, a, environment);
  case PRIMITIVE_BINARY: return float_binary((FloatBinaryFunction)variant, a, b, environment);
  case PRIMITIVE_POWI: return integer_power(work, a);
  case PRIMITIVE_SINCOS:
    work->result.second.real = float_unary(FLOAT_COS, a, environment);
    return float_unary(FLOAT_SIN, a, environment);
  case PRIMITIVE_ROUND: return round_quietly(work, a, (Rounding)variant);
  case PRIMITIVE_RINT: return float_round_to_integral(a, environment);
  case PRIMITIVE_NEARBYINT: return round_quietly(work, a, environment->rounding);
  case PRIMITIVE_MODF: return fractional_part(work, a);
  case PRIMITIVE_LDEXP:
    return float_scale(a, integer_to_signed(integer_resize_saturating(nullptr, work->integer, 64, AS_SIGNED)),
                       environment);
  case PRIMITIVE_FREXP: return split_exponent(work, a);
  case PRIMITIVE_LOGB: return exponent_as_float(work, a);
  case PRIMITIVE_NEXT_AFTER: return next_after(work, a, b);
  case PRIMITIVE_FROM_INTEGER:
    if (work->computation->flags & FLAG_NNEG && integer_is_negative(work->integer))
      work->result.verdict = VERDICT_POISON;
    return float_from_integer(format, work->integer, (Signedness)variant, environment);
  default: UNREACHABLE();
  }
}

/* What every float operand and result goes through. */
static Float pass(Work *work, Float a, Side side) {
  Flags flags = work->computation->flags;
  if ((flags & FLAG_NNAN && float_is_nan(a)) || (flags & FLAG_NINF && float_is_infinite(a)))
    work->result.verdict = VERDICT_POISON;
  raise_if(work, a.format == FLOAT_X86_FP80 && !float_is_canonical(a), FLOAT_UNSPECIFIED);
  return flush(work, a, side);
}

Computed compute_float(const Computation *computation, const Scalar *operands) {
  Work work = {.computation = computation, .environment.rounding = computation->rounding};
  String signature = primitive_signature(computation->primitive);
  for (size_t i = 0; i + 1 < signature.length; i++) {
    if (signature.bytes[i + 1] == 'f') work.floats[i] = pass(&work, operands[i].real, SIDE_INPUT);
    else work.integer = operands[i].integer;
  }
  if (type_is_float(computation->type)) work.result.value.real = pass(&work, float_value(&work), SIDE_OUTPUT);
  else work.result.value.integer = integer_value(&work);
  work.result.raised = work.environment.raised;
  return work.result;
}
