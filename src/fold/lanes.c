/* Runs a primitive on constants, lane by lane.
 *
 * An undef operand may be any value, so choosing one is always right; the choices here are those that make
 * the result simplest. The result stays undef only where the primitive can still give every value. */
#include "fold/folder.h"

Constant *elements_for(Module *module, Type type) {
  uint64_t count = type_element_count(module, type);
  if (type_row(module, type)->is_scalable || count > LIMIT_FOLDED_ELEMENTS) return nullptr;
  return arena_new(&module->scratch, Constant, count);
}

Constant aggregate_if_complete(Module *module, Type type, const Constant *elements) {
  for (uint64_t i = 0; i < type_element_count(module, type); i++)
    if (!elements[i]) return NO_CONSTANT;
  return constant_aggregate(module, type, elements);
}

Constant lane_of(Module *module, Constant constant, uint32_t position) {
  return type_is_vector(module, constant_type(module, constant))
             ? constant_element(module, constant, position)
             : constant;
}

/* ---- Undef ---- */

typedef enum UndefRule : uint8_t {
  UNDEF_SPREADS, /* The result is undef. */
  UNDEF_ZERO,
  UNDEF_NAN,
  UNDEF_OTHER,           /* The other of the first two operands. */
  UNDEF_COMPLEMENT,      /* Its complement. */
  UNDEF_SHIFTED,         /* Zero, or as a count, too large. */
  UNDEF_POISON_IF_ASKED, /* The value that the second operand rules out, if it does; else one that gives 0. */
  /* With the rest, the result is undef if all operands are. */
  UNDEF_ZERO_OR_ALL,
  UNDEF_NAN_OR_ALL,
  UNDEF_SMALLEST_OR_ALL,
  UNDEF_LARGEST_OR_ALL,
} UndefRule;

static const UndefRule undef_rules[PRIMITIVE_COUNT] = {
#define PRIMITIVE(identifier, signature, undef) [PRIMITIVE_##identifier] = UNDEF_##undef,
#include "fold/primitives.def"
};

static bool result_is_undef(Primitive primitive, bool all_undef) {
  if (primitive.kind == PRIMITIVE_COMPARE)
    return all_undef || predicate_is_equality((Predicate)primitive.variant);
  /* Programs write `xor undef, undef` to mean zero. */
  if (primitive.kind == PRIMITIVE_XOR) return !all_undef;
  UndefRule rule = undef_rules[primitive.kind];
  return rule == UNDEF_SPREADS || (all_undef && rule >= UNDEF_ZERO_OR_ALL);
}

static Integer choose_integer(Arena *arena, Primitive primitive, uint32_t width, uint32_t position,
                              const Scalar *other) {
  Integer zero = integer_zero(arena, width), ones = integer_all_ones(arena, width);
  switch (undef_rules[primitive.kind]) {
  case UNDEF_OTHER: return other ? other->integer : zero;
  case UNDEF_COMPLEMENT: return other ? integer_not(arena, other->integer) : (position ? zero : ones);
  case UNDEF_SHIFTED: return position ? ones : zero;
  case UNDEF_SMALLEST_OR_ALL: return integer_smallest(arena, width, (Signedness)primitive.variant);
  case UNDEF_LARGEST_OR_ALL: return integer_largest(arena, width, (Signedness)primitive.variant);
  case UNDEF_POISON_IF_ASKED: {
    bool is_asked = other && other->integer.word;
    if (primitive.kind != PRIMITIVE_ABSOLUTE) return is_asked ? zero : ones;
    return is_asked ? integer_smallest(arena, width, AS_SIGNED) : zero;
  }
  default: return zero;
  }
}

/* `other` is null unless it is a number. */
static Scalar choose_for_undef(const Computation *computation, Type type, uint32_t position,
                               const Scalar *other) {
  Module *module = computation->module;
  if (!type_is_float(type))
    return (Scalar){.integer = choose_integer(&module->scratch, computation->primitive,
                                              type_width(module, type), position, other)};
  UndefRule rule = undef_rules[computation->primitive.kind];
  if (rule == UNDEF_OTHER && other) return *other;
  FloatFormat format = float_format_of(type);
  return (Scalar){.real = rule == UNDEF_ZERO ? float_zero(format, false) : float_nan(format, 0)};
}

/* ---- The environment ---- */

/* Every other mode's result lies between those of rounding up and rounding down. */
static bool depends_on_rounding(Computation computation, const Scalar *operands) {
  computation.rounding = ROUND_UPWARD;
  Computed upper = primitive_compute(&computation, operands);
  computation.rounding = ROUND_DOWNWARD;
  Computed lower = primitive_compute(&computation, operands);
  if (upper.raised != lower.raised) return true;
  if (type_is_float(computation.type)) return !float_identical(upper.value.real, lower.value.real);
  return !integer_equal(upper.value.integer, lower.value.integer);
}

static bool may_set_errno(const Computation *computation, const Computed *result) {
  /* Libraries differ on whether an exact subnormal result is a range error. */
  return result->raised & ~(unsigned)FLOAT_INEXACT ||
         (type_is_float(computation->type) && float_is_subnormal(result->value.real));
}

static bool may_stand_for(const Folding *folding, const Scalar *operands, const Computed *result) {
  return !(result->raised & (folding->observed_exceptions | FLOAT_UNSPECIFIED)) &&
         !(folding->sets_errno && may_set_errno(&folding->computation, result)) &&
         !(folding->has_dynamic_rounding && depends_on_rounding(folding->computation, operands));
}

/* ---- One lane ---- */

typedef struct Lane {
  Constant first, second;
  bool is_undefined_behavior;
} Lane;

static Lane poison_lane(const Computation *computation, bool is_undefined_behavior) {
  Type second = computation->second_type;
  return (Lane){constant_poison(computation->module, computation->type),
                second ? constant_poison(computation->module, second) : NO_CONSTANT, is_undefined_behavior};
}

static Constant constant_from_scalar(Module *module, Type type, const Scalar *scalar) {
  if (!type) return NO_CONSTANT;
  return constant_from_words(module, type,
                             type_is_float(type) ? scalar->real.words : integer_words(&scalar->integer));
}

static Lane fold_lane(const Folding *folding, const Constant *operands, uint32_t count) {
  const Computation *computation = &folding->computation;
  Module *module = computation->module;
  Scalar scalars[MAX_PRIMITIVE_OPERANDS];
  unsigned undefs = 0, numbers = 0, all = (1U << count) - 1;
  for (uint32_t i = 0; i < count; i++) {
    const ConstantRow *row = constant_row(module, operands[i]);
    if (row->kind == CONSTANT_POISON) return poison_lane(computation, false);
    if (row->kind == CONSTANT_UNDEF) undefs |= 1U << i;
    if (row->kind != CONSTANT_INTEGER && row->kind != CONSTANT_FLOAT) continue;
    numbers |= 1U << i;
    scalars[i] = scalar_of(module, row);
  }
  if (undefs && result_is_undef(computation->primitive, undefs == all))
    return (Lane){.first = constant_undef(module, computation->type)};
  if ((undefs | numbers) != all) return (Lane){};
  for (uint32_t i = 0; undefs >> i; i++)
    if (undefs >> i & 1)
      scalars[i] = choose_for_undef(computation, constant_type(module, operands[i]), i,
                                    numbers >> !i & 1 ? &scalars[!i] : nullptr);

  Computed result = primitive_compute(computation, scalars);
  if (!may_stand_for(folding, scalars, &result)) return (Lane){};
  if (result.verdict != VERDICT_DEFINED)
    return poison_lane(computation, result.verdict == VERDICT_UNDEFINED_BEHAVIOR);
  return (Lane){constant_from_scalar(module, computation->type, &result.value),
                constant_from_scalar(module, computation->second_type, &result.second), false};
}

/* ---- All lanes ---- */

/* The vector types of the results; the second may be none. */
static Lane fold_vectors(const Folding *folding, Type first, Type second, const Constant *operands,
                         uint32_t count) {
  Module *module = folding->computation.module;
  Constant scalars[MAX_PRIMITIVE_OPERANDS];
  bool all_splats = true;
  for (uint32_t i = 0; i < count; i++)
    all_splats &= (scalars[i] = constant_scalar(module, operands[i])) != NO_CONSTANT;
  if (all_splats) {
    Lane lane = fold_lane(folding, scalars, count);
    if (!lane.first) return lane;
    return (Lane){constant_splat(module, first, lane.first),
                  second ? constant_splat(module, second, lane.second) : NO_CONSTANT, false};
  }
  Constant *firsts = elements_for(module, first), *seconds = elements_for(module, first);
  if (!firsts) return (Lane){};
  for (uint32_t position = 0; position < type_lanes(module, first); position++) {
    for (uint32_t i = 0; i < count; i++) scalars[i] = lane_of(module, operands[i], position);
    Lane lane = fold_lane(folding, scalars, count);
    if (lane.is_undefined_behavior) return lane;
    firsts[position] = lane.first;
    seconds[position] = lane.second;
  }
  return (Lane){aggregate_if_complete(module, first, firsts),
                second ? aggregate_if_complete(module, second, seconds) : NO_CONSTANT, false};
}

Constant fold_lanes(const Folding *folding, Type type, const Constant *operands) {
  Module *module = folding->computation.module;
  uint32_t count = primitive_operand_count(folding->computation.primitive);
  bool is_pair = folding->computation.second_type;
  Type first = is_pair ? type_element(module, type, 0) : type,
       second = is_pair ? type_element(module, type, 1) : NO_TYPE;
  Lane folded = type_is_vector(module, first) ? fold_vectors(folding, first, second, operands, count)
                                              : fold_lane(folding, operands, count);
  if (folded.is_undefined_behavior) return constant_poison(module, type);
  return is_pair ? aggregate_if_complete(module, type, (Constant[]){folded.first, folded.second})
                 : folded.first;
}
