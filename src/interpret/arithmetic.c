/* The primitives of fold/primitive.h on lanes that may be poison or open.
 *
 * With a few open bits, a covering run tries them all and joins the results. With more, it follows the known
 * bits through bitwise operations, and otherwise expects the worst. */
#include "interpret/machine.h"

enum { MAX_TRIED_BITS = 4, INEXACT_FLAGS = FLAG_REASSOC | FLAG_ARCP | FLAG_AFN };

Lane use_lane(Machine *machine, Lane lane) {
  if (machine->is_covering || !lane.open) return lane;
  uint32_t style = random_below(&machine->random, 4);
  Bits chosen = style == 0 ? 0 : style == 1 ? lane.open : random_bits(&machine->random, MAX_LANE_WIDTH);
  return (Lane){.bits = (lane.bits & ~lane.open) | (chosen & lane.open), .is_poison = lane.is_poison};
}

Lane leave_open(Machine *machine, Lane lane, Bits bits) {
  lane.open |= bits;
  return use_lane(machine, lane);
}

Bits decisive_bits(Machine *machine, Lane lane, const char *reason) {
  if (!lane_is_well_defined(lane)) undefined(machine, reason);
  if (lane.open)
    machine_stop(machine, ENDING_UNDECIDED, "its course depends on values that the IR leaves open");
  return lane.bits;
}

/* ---- Fast-math flags ---- */

static Bits sign_bits(const Slot *slot) {
  return bits_sign(slot->width) | (slot->type == TYPE_PPC_FP128 ? bits_sign(64) : 0);
}

static Lane with_either_zero(Machine *machine, Lane lane, const Slot *slot) {
  bool may_be_zero = !(lane.bits & ~lane.open & ~sign_bits(slot)) && !lane_is_nan(lane, slot);
  return may_be_zero ? leave_open(machine, lane, sign_bits(slot)) : lane;
}

static bool may_break_flags(Lane lane, const Slot *slot, Flags flags) {
  if (!(flags & (FLAG_NNAN | FLAG_NINF))) return false;
  if (lane_is_nan(lane, slot)) return flags & FLAG_NNAN;
  if (lane.open & ~sign_bits(slot)) return true;
  return flags & FLAG_NINF && float_is_infinite(bits_as_float(lane.bits, slot->type));
}

void apply_float_flags(Machine *machine, Flags flags, Datum value) {
  for (uint32_t i = 0; flags & FAST_MATH_FLAGS && i < value.shape->count; i++) {
    const Slot *slot = &value.shape->slots[i];
    if (slot->kind != KIND_FLOAT) continue;
    Lane lane = use_lane(machine, value.lanes[i]);
    if (may_break_flags(lane, slot, flags)) lane = POISON_LANE;
    value.lanes[i] = flags & FLAG_NSZ ? with_either_zero(machine, lane, slot) : lane;
  }
}

/* ---- One lane ---- */

typedef struct Work {
  Machine *machine;
  Computation computation;
  uint32_t count;
  const Slot *slots[MAX_PRIMITIVE_OPERANDS], *result_slots[2];
  Lane operands[MAX_PRIMITIVE_OPERANDS];
} Work;

typedef struct Results {
  Lane lanes[2];
} Results;

static Results poison_results() { return (Results){{POISON_LANE, POISON_LANE}}; }

static Lane lane_from_scalar(const Scalar *scalar, const Slot *slot) {
  if (slot->kind == KIND_FLOAT) return lane_of(bits_of_float(scalar->real));
  return lane_of(bits_from_words(integer_words(&scalar->integer), slot->width));
}

static bool is_small_whole(Float number) {
  FloatEnvironment environment = {};
  float_to_integer(nullptr, number, float_formats[number.format].precision / 2, AS_SIGNED, &environment);
  return !environment.raised && float_identical(number, float_round_to_integral(number, nullptr));
}

/* Whether other roundings are allowed, and could differ. Small whole numbers add and multiply exactly in any
 * order. */
static bool may_round_otherwise(const Work *work, const Scalar *operands, const Computed *computed) {
  PrimitiveKind kind = work->computation.primitive.kind;
  Flags flags = work->computation.flags;
  if (kind < PRIMITIVE_FADD || kind == PRIMITIVE_FCMP || kind == PRIMITIVE_FMIN || kind == PRIMITIVE_FMAX)
    return false;
  if (!(flags & INEXACT_FLAGS))
    return (flags & FLAG_CONTRACT || kind == PRIMITIVE_POWI) && computed->raised & FLOAT_INEXACT;
  if (kind > PRIMITIVE_FMUL && kind != PRIMITIVE_FMA) return true;
  for (uint32_t i = 0; i < work->count; i++)
    if (work->operands[i].is_rounded || !is_small_whole(operands[i].real)) return true;
  return !is_small_whole(computed->value.real);
}

/* A mode that flushes subnormal numbers does not oblige arithmetic to. */
static bool may_skip_flushing(const Work *work, const Scalar *operands, const Computed *computed) {
  const Computation *computation = &work->computation;
  PrimitiveKind kind = computation->primitive.kind;
  if (kind < PRIMITIVE_FADD || kind == PRIMITIVE_FCMP || kind == PRIMITIVE_CANONICALIZE) return false;
  bool has_subnormal = computed->raised & FLOAT_UNDERFLOW, is_float = work->slots[0]->type == TYPE_FLOAT;
  for (uint32_t i = 0; i < work->count; i++)
    has_subnormal |= work->slots[i]->kind == KIND_FLOAT && float_is_subnormal(operands[i].real);
  return has_subnormal &&
         (attributes_denormal_mode(computation->module, computation->attributes, is_float, SIDE_INPUT) ||
          attributes_denormal_mode(computation->module, computation->attributes, is_float, SIDE_OUTPUT));
}

/* Arithmetic may give any NaN, but a signaling one only if it was given one. */
static Lane with_any_nan(const Work *work, Lane lane, const Slot *slot) {
  if (!lane_is_nan(lane, slot)) return lane;
  bool moves_bits = work->computation.primitive.kind < PRIMITIVE_FADD;
  if (slot->type == TYPE_PPC_FP128) return work->machine->is_covering ? lane_open(slot->width) : lane;
  if (!work->machine->is_covering)
    return moves_bits ? lane : leave_open(work->machine, lane, sign_bits(slot));
  Bits payload = quiet_bit(slot->type) - 1;
  lane.open = moves_bits ? work->operands[0].open & payload : sign_bits(slot) | payload;
  for (uint32_t i = 0; !moves_bits && i < work->count; i++) {
    Lane operand = work->operands[i];
    if (lane_is_nan(operand, work->slots[i]) &&
        !(operand.bits & ~operand.open & quiet_bit(work->slots[i]->type)))
      lane.open |= quiet_bit(slot->type);
  }
  return lane;
}

static Results open_results(const Work *work) {
  if (work->computation.flags & POISON_FLAGS) return poison_results();
  return (Results){{lane_open(work->result_slots[0]->width), lane_open(work->result_slots[1]->width)}};
}

static Results compute_exactly(const Work *work, const Bits *bits) {
  Machine *machine = work->machine;
  Scalar operands[MAX_PRIMITIVE_OPERANDS];
  uint64_t words[MAX_PRIMITIVE_OPERANDS][2];
  for (uint32_t i = 0; i < work->count; i++) {
    words[i][0] = (uint64_t)bits[i];
    words[i][1] = (uint64_t)(bits[i] >> 64);
    if (work->slots[i]->kind == KIND_FLOAT) operands[i].real = bits_as_float(bits[i], work->slots[i]->type);
    else operands[i].integer = integer_from_words(work->slots[i]->width, words[i]);
  }
  Computed computed = primitive_compute(&work->computation, operands);
  if (computed.verdict == VERDICT_UNDEFINED_BEHAVIOR) undefined(machine, "it divides by zero, or overflows");
  if (computed.verdict == VERDICT_POISON) return poison_results();
  if (machine->is_covering &&
      (computed.raised & FLOAT_UNSPECIFIED || may_round_otherwise(work, operands, &computed) ||
       may_skip_flushing(work, operands, &computed)))
    return open_results(work);

  Results results = {};
  bool frees_zeros = work->computation.flags & (machine->is_covering ? FLAG_NSZ | FLAG_REASSOC : FLAG_NSZ);
  for (uint32_t i = 0; i < (work->computation.second_type ? 2U : 1U); i++) {
    const Slot *slot = work->result_slots[i];
    Lane lane = with_any_nan(work, lane_from_scalar(i ? &computed.second : &computed.value, slot), slot);
    lane.is_rounded = computed.raised & FLOAT_INEXACT;
    results.lanes[i] = frees_zeros && slot->kind == KIND_FLOAT ? with_either_zero(machine, lane, slot) : lane;
  }
  return results;
}

static bool divides(const Work *work) {
  PrimitiveKind kind = work->computation.primitive.kind;
  return kind == PRIMITIVE_DIVIDE || kind == PRIMITIVE_REMAINDER;
}

/* A dividend that is not exact may be the one number that overflows. */
static void check_division(const Work *work) {
  Bits divisor = decisive_bits(work->machine, work->operands[1], "it divides by poison or undef");
  bool is_signed = work->computation.primitive.variant == AS_SIGNED;
  if (!divisor || (is_signed && divisor == bits_mask(work->slots[1]->width)))
    undefined(work->machine, "it divides by zero, or overflows");
}

static Lane compare_open(const Work *work) {
  Predicate predicate = (Predicate)work->computation.primitive.variant;
  Lane a = work->operands[0], b = work->operands[1];
  Bits bias = predicate_is_signed(predicate) ? bits_sign(work->slots[0]->width) : 0;
  Bits least_a = (a.bits ^ bias) & ~a.open, least_b = (b.bits ^ bias) & ~b.open;
  unsigned possible = (least_a < (least_b | b.open) ? OUTCOME_LESS : 0) |
                      (least_b < (least_a | a.open) ? OUTCOME_GREATER : 0) |
                      ((a.bits ^ b.bits) & ~a.open & ~b.open ? 0 : OUTCOME_EQUAL);
  unsigned holding = predicate_outcomes(predicate) & possible;
  return holding && holding != possible ? lane_open(1) : lane_of(holding != 0);
}

/* For an operation that only moves the bits of its first operand, moves the open ones likewise. */
static Results move_open_bits(const Work *work) {
  Lane a = work->operands[0];
  Results results = compute_exactly(work, (Bits[]){a.bits, work->operands[1].bits, 0});
  results.lanes[0].open = compute_exactly(work, (Bits[]){a.open, work->operands[1].bits, 0}).lanes[0].bits;
  return results;
}

static Results compute_roughly(const Work *work) {
  Lane a = work->operands[0], b = work->operands[1];
  Bits open = a.open | b.open;
  if (divides(work)) check_division(work);
  if (work->computation.flags & POISON_FLAGS) return poison_results();
  switch (work->computation.primitive.kind) {
  case PRIMITIVE_AND:
    return (Results){{{a.bits & b.bits, .open = open & (a.bits | a.open) & (b.bits | b.open)}}};
  case PRIMITIVE_OR:
    return (Results){{{a.bits | b.bits, .open = open & (~a.bits | a.open) & (~b.bits | b.open)}}};
  case PRIMITIVE_XOR: return (Results){{{a.bits ^ b.bits, .open = open}}};
  case PRIMITIVE_COMPARE: return (Results){{compare_open(work)}};
  case PRIMITIVE_IDENTITY:
  case PRIMITIVE_TRUNCATE:
  case PRIMITIVE_EXTEND:
  case PRIMITIVE_REVERSE: return move_open_bits(work);
  case PRIMITIVE_SHIFT_LEFT:
  case PRIMITIVE_SHIFT_RIGHT:
    if (!b.open) return move_open_bits(work);
    [[fallthrough]];
  case PRIMITIVE_SATURATING_SHIFT:
    return (b.bits | b.open) >= work->slots[0]->width ? poison_results() : open_results(work);
  case PRIMITIVE_ABSOLUTE:
  case PRIMITIVE_LEADING_ZEROS:
  case PRIMITIVE_TRAILING_ZEROS: return b.bits ? poison_results() : open_results(work);
  case PRIMITIVE_TO_INTEGER:
  case PRIMITIVE_FIXED_MULTIPLY: return poison_results();
  default: return open_results(work);
  }
}

/* The open bits of an operand that can change more of the result than a NaN's payload. */
static Bits bits_to_try(const Work *work, uint32_t position) {
  Lane lane = work->operands[position];
  const Slot *slot = work->slots[position];
  if (!lane.open || !lane_is_nan(lane, slot)) return lane.open;
  bool sees_sign = work->computation.primitive.kind < PRIMITIVE_FADD;
  return lane.open & (quiet_bit(slot->type) | (sees_sign ? sign_bits(slot) : 0));
}

static Results compute_all_ways(const Work *work) {
  Bits bits[MAX_PRIMITIVE_OPERANDS] = {};
  struct {
    uint32_t operand;
    Bits bit;
  } tried[MAX_TRIED_BITS];
  uint32_t count = 0;
  for (uint32_t i = 0; i < work->count; i++) {
    Lane lane = work->operands[i];
    /* A payload keeps a NaN from becoming an infinity. */
    bits[i] = lane.bits | (lane.open && lane_is_nan(lane, work->slots[i]) ? lane.open & 1 : 0);
    for (Bits rest = bits_to_try(work, i); rest; rest &= rest - 1) {
      if (count == MAX_TRIED_BITS) return compute_roughly(work);
      tried[count].operand = i;
      tried[count++].bit = rest & -rest;
    }
  }
  Results all = compute_exactly(work, bits);
  for (uint32_t way = 1; way < 1U << count; way++) { /* In Gray code: one bit changes each time. */
    bits[tried[trailing_zeros(way)].operand] ^= tried[trailing_zeros(way)].bit;
    Results one = compute_exactly(work, bits);
    for (uint32_t i = 0; i < 2; i++)
      all.lanes[i] = lane_join(all.lanes[i], one.lanes[i], work->result_slots[i]->width);
  }
  return all;
}

static bool is_signaling(Lane lane, const Slot *slot) {
  return slot->kind == KIND_FLOAT && slot->type != TYPE_PPC_FP128 && !(lane.bits & quiet_bit(slot->type)) &&
         lane_is_nan(lane, slot);
}

static Results compute_lane(Work *work) {
  bool is_poison = false, is_undef = false, is_rounded = false;
  if (divides(work) && !lane_is_well_defined(work->operands[1]) && work->machine->is_covering)
    check_division(work);
  for (uint32_t i = 0; i < work->count; i++) {
    Lane lane = use_lane(work->machine, work->operands[i]);
    /* A zero that was itself computed loosely may hide a product that overflows in another order. */
    lane.is_rounded |= lane.open && work->computation.primitive.kind == PRIMITIVE_FMUL;
    if (work->computation.flags & FLAG_NSZ && work->slots[i]->kind == KIND_FLOAT)
      lane = with_either_zero(work->machine, lane, work->slots[i]);
    /* Arithmetic may take a signaling NaN for a quiet one. */
    if (work->machine->is_covering && work->computation.primitive.kind >= PRIMITIVE_FADD &&
        is_signaling(lane, work->slots[i]))
      lane.open |= quiet_bit(work->slots[i]->type);
    is_poison |= lane.is_poison;
    is_rounded |= lane.is_rounded;
    is_undef |= lane.is_undef && lane.open;
    work->operands[i] = lane;
  }
  if (is_poison && divides(work)) check_division(work);
  Results results = is_poison ? poison_results() : compute_all_ways(work);
  results.lanes[0].is_undef = results.lanes[1].is_undef = is_undef;
  results.lanes[0].is_rounded |= is_rounded;
  return results;
}

/* ---- All lanes ---- */

void apply_primitive(Machine *machine, Primitive primitive, Flags flags, const Datum *operands,
                     Datum result) {
  enum { LIBRARY_FUNCTION_STEPS = 20 };
  Module *module = machine_module(machine);
  Work work = {.machine = machine,
               .computation = computation_start(module, primitive, flags, result.shape->type,
                                                function_attributes(machine->fn)),
               .count = primitive_operand_count(primitive)};
  uint32_t lanes = work.computation.second_type ? result.shape->count / 2 : result.shape->count;
  if (primitive.kind >= PRIMITIVE_UNARY && primitive.kind <= PRIMITIVE_SINCOS)
    machine_spend(machine, lanes * LIBRARY_FUNCTION_STEPS);
  for (uint32_t i = 0; i < work.count; i++) work.slots[i] = operands[i].shape->slots;
  work.result_slots[0] = result.shape->slots;
  work.result_slots[1] = &result.shape->slots[result.shape->count - 1];
  ArenaMark mark = arena_mark(&module->scratch);
  for (uint32_t lane = 0; lane < lanes; lane++) {
    for (uint32_t i = 0; i < work.count; i++) work.operands[i] = lane_at(operands[i], lane);
    Results results = compute_lane(&work);
    result.lanes[lane] = results.lanes[0];
    if (work.computation.second_type) result.lanes[lanes + lane] = results.lanes[1];
  }
  if (module->scratch.next != mark.next) arena_release(&module->scratch, mark);
}

void apply_multiply_add(Machine *machine, Flags flags, const Datum *operands, Datum result) {
  apply_primitive(machine, (Primitive){PRIMITIVE_FMA, 0}, flags, operands, result);
  if (!machine->is_covering) return;
  Datum unfused = temporary_value(machine, result.shape->type);
  apply_primitive(machine, (Primitive){PRIMITIVE_FMUL, 0}, flags, operands, unfused);
  apply_primitive(machine, (Primitive){PRIMITIVE_FADD, 0}, flags, (Datum[]){unfused, operands[2]}, unfused);
  for (uint32_t i = 0; i < result.shape->count; i++)
    result.lanes[i] = lane_join(result.lanes[i], unfused.lanes[i], result.shape->slots[i].width);
}
