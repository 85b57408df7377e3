/* The integer primitives: first whether the operands break a promise, and then the value. */
#include "fold/primitive.h"

bool integer_predicate_holds(Predicate predicate, Integer a, Integer b) {
  static const unsigned outcomes[] = {OUTCOME_LESS, OUTCOME_EQUAL, OUTCOME_GREATER};
  int order = integer_compare(a, b, predicate_is_signed(predicate) ? AS_SIGNED : AS_UNSIGNED);
  return predicate_outcomes(predicate) & outcomes[order + 1];
}

/* The operands and parameters of one computation. */
typedef struct Inputs {
  Arena *arena;
  Integer a, b, c;
  uint32_t width; /* Of the result. */
  PrimitiveKind kind;
  uint8_t variant;
} Inputs;

static uint32_t shift_count(const Inputs *in) { return (uint32_t)integer_clamp(in->b, in->width); }

/* Of two fixed-point numbers, at twice their width. The direction of rounding is free; this is downward. */
static Integer fixed_product(const Inputs *in, Signedness sign) {
  Integer product = integer_multiply(in->arena, integer_resize(in->arena, in->a, 2 * in->width, sign),
                                     integer_resize(in->arena, in->b, 2 * in->width, sign));
  return integer_shift_right(in->arena, product, (uint32_t)integer_clamp(in->c, in->width), sign);
}

static Integer funnel_shift(const Inputs *in) {
  Integer modulus = integer_from_unsigned(in->arena, in->width, in->width);
  uint32_t count = (uint32_t)integer_low_word(integer_remainder(in->arena, in->c, modulus, AS_UNSIGNED));
  if (in->kind == PRIMITIVE_FUNNEL_RIGHT) count = in->width - count;
  return integer_or(in->arena, integer_shift_left(in->arena, in->a, count),
                    integer_shift_right(in->arena, in->b, in->width - count, AS_UNSIGNED));
}

static bool wraps(const Inputs *in, Signedness sign) {
  switch (in->kind) {
  case PRIMITIVE_ADD:
  case PRIMITIVE_CHECKED_ADD: return integer_add_overflows(in->arena, in->a, in->b, sign);
  case PRIMITIVE_SUBTRACT:
  case PRIMITIVE_CHECKED_SUBTRACT: return integer_subtract_overflows(in->arena, in->a, in->b, sign);
  case PRIMITIVE_MULTIPLY:
  case PRIMITIVE_CHECKED_MULTIPLY: return integer_multiply_overflows(in->arena, in->a, in->b, sign);
  case PRIMITIVE_SHIFT_LEFT: return integer_shift_left_overflows(in->a, shift_count(in), sign);
  case PRIMITIVE_TRUNCATE: return !integer_fits(in->a, in->width, sign);
  default: return false;
  }
}

static bool is_undefined(const Inputs *in) {
  Signedness sign = (Signedness)in->variant;
  if (in->kind == PRIMITIVE_FIXED_MULTIPLY) return !integer_fits(fixed_product(in, sign), in->width, sign);
  return (in->kind == PRIMITIVE_DIVIDE || in->kind == PRIMITIVE_REMAINDER) &&
         (integer_is_zero(in->b) || integer_divide_overflows(in->a, in->b, sign));
}

static bool is_poison(const Inputs *in, Flags flags) {
  if ((flags & FLAG_NUW && wraps(in, AS_UNSIGNED)) || (flags & FLAG_NSW && wraps(in, AS_SIGNED))) return true;
  Integer a = in->a, b = in->b;
  switch (in->kind) {
  case PRIMITIVE_SHIFT_LEFT:
  case PRIMITIVE_SATURATING_SHIFT: return shift_count(in) == in->width;
  case PRIMITIVE_SHIFT_RIGHT:
    return shift_count(in) == in->width ||
           (flags & FLAG_EXACT && integer_trailing_zeros(a) < shift_count(in));
  case PRIMITIVE_DIVIDE:
    return flags & FLAG_EXACT &&
           !integer_is_zero(integer_remainder(in->arena, a, b, (Signedness)in->variant));
  case PRIMITIVE_OR: return flags & FLAG_DISJOINT && !integer_is_zero(integer_and(in->arena, a, b));
  case PRIMITIVE_EXTEND: return flags & FLAG_NNEG && integer_is_negative(a);
  case PRIMITIVE_COMPARE: return flags & FLAG_SAMESIGN && integer_is_negative(a) != integer_is_negative(b);
  case PRIMITIVE_ABSOLUTE: return b.word && integer_is_sign_mask(a);
  case PRIMITIVE_LEADING_ZEROS:
  case PRIMITIVE_TRAILING_ZEROS: return b.word && integer_is_zero(a);
  default: return false;
  }
}

static Integer value_of(const Inputs *in) {
  Arena *arena = in->arena;
  Integer a = in->a, b = in->b;
  Signedness sign = (Signedness)in->variant;
  switch (in->kind) {
  case PRIMITIVE_IDENTITY: return a;
  case PRIMITIVE_ADD:
  case PRIMITIVE_CHECKED_ADD: return integer_add(arena, a, b);
  case PRIMITIVE_SUBTRACT:
  case PRIMITIVE_CHECKED_SUBTRACT: return integer_subtract(arena, a, b);
  case PRIMITIVE_MULTIPLY:
  case PRIMITIVE_CHECKED_MULTIPLY: return integer_multiply(arena, a, b);
  case PRIMITIVE_DIVIDE: return integer_divide(arena, a, b, sign);
  case PRIMITIVE_REMAINDER: return integer_remainder(arena, a, b, sign);
  case PRIMITIVE_SHIFT_LEFT: return integer_shift_left(arena, a, shift_count(in));
  case PRIMITIVE_SHIFT_RIGHT: return integer_shift_right(arena, a, shift_count(in), sign);
  case PRIMITIVE_AND: return integer_and(arena, a, b);
  case PRIMITIVE_OR: return integer_or(arena, a, b);
  case PRIMITIVE_XOR: return integer_xor(arena, a, b);
  case PRIMITIVE_TRUNCATE:
  case PRIMITIVE_EXTEND: return integer_resize(arena, a, in->width, sign);
  case PRIMITIVE_COMPARE: return integer_from_bool(integer_predicate_holds((Predicate)in->variant, a, b));
  case PRIMITIVE_ORDER: return integer_from_signed(arena, in->width, integer_compare(a, b, sign));
  case PRIMITIVE_MIN: return integer_min(a, b, sign);
  case PRIMITIVE_MAX: return integer_max(a, b, sign);
  case PRIMITIVE_ABSOLUTE: return integer_absolute(arena, a);
  case PRIMITIVE_POPULATION: return integer_from_unsigned(arena, in->width, integer_population(a));
  case PRIMITIVE_LEADING_ZEROS: return integer_from_unsigned(arena, in->width, integer_leading_zeros(a));
  case PRIMITIVE_TRAILING_ZEROS: return integer_from_unsigned(arena, in->width, integer_trailing_zeros(a));
  case PRIMITIVE_REVERSE: return integer_reverse(arena, a, in->variant);
  case PRIMITIVE_FUNNEL_LEFT:
  case PRIMITIVE_FUNNEL_RIGHT: return funnel_shift(in);
  case PRIMITIVE_SATURATING_ADD: return integer_add_saturating(arena, a, b, sign);
  case PRIMITIVE_SATURATING_SUBTRACT: return integer_subtract_saturating(arena, a, b, sign);
  case PRIMITIVE_SATURATING_SHIFT: return integer_shift_left_saturating(arena, a, shift_count(in), sign);
  case PRIMITIVE_FIXED_MULTIPLY:
  case PRIMITIVE_SATURATING_FIXED_MULTIPLY:
    return integer_resize_saturating(arena, fixed_product(in, sign), in->width, sign);
  default: UNREACHABLE();
  }
}

Computed compute_integer(const Computation *computation, const Scalar *operands) {
  uint32_t count = primitive_operand_count(computation->primitive);
  Inputs in = {.arena = &computation->module->scratch,
               .a = operands[0].integer,
               .b = operands[count > 1].integer,
               .c = operands[count - 1].integer,
               .width = type_row(computation->module, computation->type)->width,
               .kind = computation->primitive.kind,
               .variant = computation->primitive.variant};
  if (is_undefined(&in)) return (Computed){.verdict = VERDICT_UNDEFINED_BEHAVIOR};
  if (is_poison(&in, computation->flags)) return (Computed){.verdict = VERDICT_POISON};
  Computed result = {.value.integer = value_of(&in)};
  if (computation->second_type) result.second.integer = integer_from_bool(wraps(&in, (Signedness)in.variant));
  return result;
}
