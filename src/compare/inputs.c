#include "compare/inputs.h"

enum { MAX_MENTIONED = 256, MAX_OBJECTS = 48, ATTEMPTS = 24, USUAL_LENGTH = 40, OBJECT_ALIGNMENT = 4096 };

/* How far a buffer goes on each side of its pointer, in bits. A vast one has room for any 32-bit index. */
enum { REACH_BITS = 20, VAST_REACH_BITS = 38 };

static uint32_t below(Inputs *inputs, uint32_t limit) { return random_below(&inputs->random, limit); }
static bool one_in(Inputs *inputs, uint32_t count) { return !below(inputs, count); }
static uint32_t planned_below(Inputs *inputs, uint32_t limit) { return random_below(&inputs->plan, limit); }
static bool planned_one_in(Inputs *inputs, uint32_t count) { return !planned_below(inputs, count); }
static int32_t nudge(Inputs *inputs) { return (int32_t)below(inputs, 3) - 1; }

#define PICK(inputs, array) (array)[below(inputs, COUNT_OF(array))]

Inputs inputs_start(uint64_t seed, uint64_t plan, uint32_t trial, NumberArray mentioned, bool prefers_short) {
  static const uint32_t lengths[] = {5, 10, 20, 40, 70, 70, 140, 300}, surprises[] = {0, 0, 3, 12, 64};
  static const uint32_t granules[] = {4, 8, 8, 16, 64, 64, 256};
  static const int32_t starts[] = {0, 0, 0, 1, 1, -2, -40, -1000, -16000000, INT32_MAX - 120};
  Inputs inputs = {.random = hash_mix(hash_mix(0, seed), trial + 1), .plan = plan, .mentioned = mentioned};
  if (below(&inputs, 8) < (prefers_short ? 7U : 2U))
    inputs.longest = lengths[below(&inputs, MIN(1 + trial / 2, (uint32_t)COUNT_OF(lengths)))];
  inputs.series = one_in(&inputs, 4) ? SERIES_WILD : (Series)below(&inputs, SERIES_COUNT);
  inputs.series_start = PICK(&inputs, starts);
  inputs.surprises = PICK(&inputs, surprises);
  inputs.granule = granules[planned_below(&inputs, COUNT_OF(granules))];
  inputs.is_huge = one_in(&inputs, 6);
  inputs.has_ranges = planned_one_in(&inputs, 4);
  inputs.may_overlap = inputs.has_ranges || planned_one_in(&inputs, 4);
  inputs.wants_vast_buffers = planned_one_in(&inputs, 3);
  inputs.may_be_poison = trial >= 16 && one_in(&inputs, 6);
  return inputs;
}

/* ---- Numbers ---- */

static void collect_number(Arena *arena, const Module *module, Constant constant, NumberArray *numbers) {
  const ConstantRow *row = constant_row(module, constant);
  if ((row->kind != CONSTANT_INTEGER && row->kind != CONSTANT_FLOAT) || numbers->count >= MAX_MENTIONED)
    return;
  uint32_t width = MIN(type_width(module, row->type), (uint32_t)MAX_LANE_WIDTH);
  Bits bits = bits_from_words(constant_words(row), width);
  array_push(arena, numbers,
             row->kind == CONSTANT_FLOAT ? (Number){bits, row->type}
                                         : (Number){(Bits)bits_signed(bits, width), NO_TYPE});
}

void collect_numbers(Arena *arena, Function *fn, NumberArray *numbers) {
  FOR_EACH_USED_CONSTANT (value, fn) {
    const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
    collect_number(arena, fn->module, constant_of(fn, value), numbers);
    for (uint32_t i = 0; i < constant_operand_count(row); i++)
      collect_number(arena, fn->module, constant_operands(row)[i], numbers);
  }
}

/* One that the code mentions or that was drawn lately, if there is any of that type; otherwise zero. */
static Bits familiar(Inputs *inputs, Type type) {
  for (uint32_t attempt = 0; attempt < 6; attempt++) {
    Number number =
        inputs->mentioned.count && !one_in(inputs, 3)
            ? inputs->mentioned.items[below(inputs, inputs->mentioned.count)]
            : inputs->recent[below(inputs, MAX(1U, MIN(inputs->drawn, (uint32_t)COUNT_OF(inputs->recent))))];
    if (number.type == type) return number.bits;
  }
  return 0;
}

static Bits wild_integer(Inputs *inputs, uint32_t width) {
  Bits near = (Bits)nudge(inputs);
  if (inputs->is_huge && !one_in(inputs, 4))
    return bits_sign(width) +
           random_bits(&inputs->random, 1 + below(inputs, one_in(inputs, 2) ? 2 : width)) * near;
  switch (below(inputs, 12)) {
  case 0: return near;
  case 1: return bits_sign(width) + below(inputs, 5) - 2;
  case 2: return (Bits)below(inputs, 17) - 8;
  case 3: return one_in(inputs, 3) ? width - 1 + near : below(inputs, width + 1);
  case 4: {
    Bits power = (Bits)1 << below(inputs, width);
    return (one_in(inputs, 3) ? -power : power) + near;
  }
  case 5:
  case 6: return familiar(inputs, NO_TYPE);
  case 7: return familiar(inputs, NO_TYPE) + near;
  case 8: {
    Bits first = familiar(inputs, NO_TYPE), second = familiar(inputs, NO_TYPE);
    Bits mixtures[] = {-first,         ~first,         first + second,          first - second,
                       first ^ second, first * second, bits_sign(width) - first};
    return PICK(inputs, mixtures) + (one_in(inputs, 2) ? 0 : near);
  }
  case 9: return random_bits(&inputs->random, 1 + below(inputs, width));
  default: return random_bits(&inputs->random, width);
  }
}

static Float random_float(Inputs *inputs, Type type) {
  FloatFormat format = float_format_of(type);
  if (type != TYPE_X86_FP80 && type != TYPE_PPC_FP128)
    return bits_as_float(random_bits(&inputs->random, float_formats[format].width), type);
  return float_convert(bits_as_float(random_next(&inputs->random), TYPE_DOUBLE), format, nullptr);
}

static Float any_nan(Inputs *inputs, Type type) {
  Float nan = float_nan(float_format_of(type), one_in(inputs, 2) ? 0 : 1 + below(inputs, 15));
  if (type != TYPE_PPC_FP128 && one_in(inputs, 4))
    return bits_as_float((bits_of_float(nan) ^ quiet_bit(type)) | 1, type);
  return nan;
}

static Float float_near(Inputs *inputs, Float number) {
  int32_t direction = nudge(inputs);
  return direction && number.format != FLOAT_PPC_FP128 && float_is_finite(number) &&
                 float_is_canonical(number)
             ? float_next(number, direction > 0)
             : number;
}

static Float wild_magnitude(Inputs *inputs, Type type) {
  FloatFormat format = float_format_of(type);
  switch (below(inputs, 14)) {
  case 0:
  case 1: return float_zero(format, false);
  case 2:
  case 3: return any_nan(inputs, type);
  case 4: return float_infinity(format, false);
  case 5:
    return float_near(inputs, one_in(inputs, 2) ? float_largest(format, false)
                                                : float_smallest_normal(format, false));
  case 6:
    return float_near(inputs,
                      float_scale(float_from_signed(format, 1), (int64_t)below(inputs, 70) - 4, nullptr));
  case 7: return float_scale(float_from_signed(format, below(inputs, 12)), -1, nullptr);
  case 8: return float_from_signed(format, (int64_t)wild_integer(inputs, 32) % INT32_MAX);
  case 9:
  case 10: return bits_as_float(familiar(inputs, type), type);
  case 11: return float_near(inputs, bits_as_float(familiar(inputs, type), type));
  case 12:
    return float_divide(float_from_signed(format, below(inputs, 100)), float_from_signed(format, 7), nullptr);
  default: return random_float(inputs, type);
  }
}

static Lane remembered(Inputs *inputs, const Slot *slot, Bits bits) {
  inputs->recent[inputs->drawn++ % COUNT_OF(inputs->recent)] =
      slot->kind == KIND_FLOAT ? (Number){bits, slot->type}
                               : (Number){(Bits)bits_signed(bits, slot->width), NO_TYPE};
  return lane_of(bits & bits_mask(slot->width));
}

static Lane wild_number(Inputs *inputs, const Slot *slot) {
  if (slot->kind == KIND_INTEGER) return remembered(inputs, slot, wild_integer(inputs, slot->width));
  Float number = wild_magnitude(inputs, slot->type);
  return remembered(inputs, slot, bits_of_float(below(inputs, 5) < 2 ? float_negate(number) : number));
}

static Lane tame_number(Inputs *inputs, const Slot *slot, int64_t number) {
  if (slot->kind == KIND_INTEGER) return remembered(inputs, slot, (Bits)number);
  Float real = float_from_signed(float_format_of(slot->type), number);
  return remembered(inputs, slot, bits_of_float(!number && one_in(inputs, 2) ? float_negate(real) : real));
}

/* Half of them are next to a multiple of a vector's length. */
static int64_t length(Inputs *inputs) {
  uint32_t any = below(inputs, (inputs->longest ? inputs->longest : USUAL_LENGTH) + 1),
           lanes = 4U << below(inputs, 5);
  return any < lanes || one_in(inputs, 2) ? (int64_t)any : (int64_t)(any - any % lanes) + nudge(inputs);
}

/* ---- Pointers ---- */

/* Its bounds are found later, by `tighten_objects`. It often lies just before the end of a page. */
static Lane new_object(Inputs *inputs, Machine *machine, uint64_t alignment, bool is_public) {
  uint64_t reach = UINT64_C(1) << (machine->memory->is_vast ? VAST_REACH_BITS : REACH_BITS);
  Object *object = machine_allocate(machine, OBJECT_INPUT, 2 * reach, OBJECT_ALIGNMENT);
  object->anchor = (object->start + reach - (uint64_t)below(inputs, 24) * inputs->granule) & ~(alignment - 1);
  object->name = arena_format(machine->memory->arena, "buffer%u", ++inputs->object_count);
  object->is_public = is_public;
  if (!is_public) object->epoch = 0;
  return object_pointer(object);
}

/* From the anchor of a buffer to another pointer into it. */
static int64_t offset_in_buffer(Inputs *inputs) {
  int64_t unit = MIN(inputs->granule, 16U);
  if (inputs->has_ranges) return length(inputs) * (planned_one_in(inputs, 4) ? 1 : unit);
  uint32_t reach = planned_one_in(inputs, 2) ? 2 : 20;
  return ((int64_t)below(inputs, 2 * reach + 1) - reach) * unit;
}

/* Null, or now and then an address where arithmetic overflows, and where no object ever lies. */
static Lane pointer_to_nothing(Inputs *inputs, const Slot *slot, uint64_t alignment) {
  if (!inputs->is_huge || one_in(inputs, 4)) return lane_of(0);
  return lane_of((bits_sign(slot->width) + below(inputs, 16) - 8) & ~(Bits)(alignment - 1));
}

static Lane draw_pointer(Inputs *inputs, Machine *machine, AttributeSet attributes, const Slot *slot) {
  const Module *module = machine->program->module;
  const Memory *memory = machine->memory;
  uint64_t alignment =
      MIN(attributes_value(module, attributes, ATTRIBUTE_ALIGN, 1), UINT64_C(1) << REACH_BITS);
  bool is_copied = attributes_have(module, attributes, ATTRIBUTE_BYVAL);
  bool is_exclusive = is_copied || attributes_have(module, attributes, ATTRIBUTE_NOALIAS) ||
                      attributes_have(module, attributes, ATTRIBUTE_DEAD_ON_UNWIND) ||
                      attributes_have(module, attributes, ATTRIBUTE_DEAD_ON_RETURN);
  inputs->drawn++;
  bool leads_nowhere = planned_one_in(inputs, 14) || (inputs->is_huge && one_in(inputs, 3));
  if (leads_nowhere && !is_copied) return pointer_to_nothing(inputs, slot, alignment);
  bool reuses = inputs->may_overlap && (inputs->object_count >= MAX_OBJECTS || !planned_one_in(inputs, 3));
  if (!reuses && inputs->object_count >= MAX_OBJECTS) return lane_of(0);
  const Object *old =
      memory->objects.count ? memory->objects.items[planned_below(inputs, memory->objects.count)] : nullptr;
  if (is_exclusive || !reuses || !old || !old->is_public)
    return new_object(inputs, machine, alignment, !is_exclusive);
  Lane pointer = object_pointer(old);
  if (old->kind == OBJECT_INPUT)
    pointer.bits = (old->anchor + (uint64_t)offset_in_buffer(inputs)) & ~(alignment - 1);
  inputs->has_overlap = true;
  return pointer;
}

void tighten_objects(Memory *memory) {
  for (uint32_t i = 0; i < memory->objects.count; i++) {
    Object *object = memory->objects.items[i];
    if (object->kind != OBJECT_INPUT) continue;
    bool is_touched = object->touched_start <= object->touched_end;
    object->start = is_touched ? object->touched_start : object->anchor;
    object->end = is_touched ? object->touched_end : object->anchor;
    object->is_constant |= object->is_public && !object->is_written;
  }
}

/* ---- Values ---- */

Lane draw_element(Inputs *inputs, Machine *machine, const Slot *slot) {
  if (slot->kind == KIND_POINTER) return draw_pointer(inputs, machine, NO_ATTRIBUTES, slot);
  if (inputs->series == SERIES_WILD || below(inputs, 256) < inputs->surprises)
    return wild_number(inputs, slot);
  int64_t progress = (int64_t)inputs->drawn - below(inputs, 2);
  int64_t offsets[SERIES_COUNT] = {
      [SERIES_FEW] = below(inputs, 4), [SERIES_RISING] = progress, [SERIES_FALLING] = 100 - progress};
  offsets[SERIES_SPREAD] = below(inputs, 120);
  return tame_number(inputs, slot, inputs->series_start + offsets[inputs->series]);
}

static Lane draw_lane(Inputs *inputs, Machine *machine, AttributeSet attributes, const Slot *slot) {
  Module *module = machine->program->module;
  if (slot->kind == KIND_POINTER) return draw_pointer(inputs, machine, attributes, slot);
  Constant range = (Constant)attributes_value(module, attributes, ATTRIBUTE_RANGE, NO_CONSTANT);
  if (range && one_in(inputs, 2)) {
    const ConstantRow *bound = constant_row(module, constant_element(module, range, below(inputs, 2)));
    return remembered(inputs, slot,
                      bits_from_words(constant_words(bound), slot->width) + below(inputs, 3) - 1);
  }
  if (!inputs->longest || slot->width == 1) return wild_number(inputs, slot);
  if (slot->kind == KIND_INTEGER && slot->width > 8 && !one_in(inputs, 8)) {
    /* A loop may also run from an argument to a fixed end. */
    int64_t count = length(inputs), end = one_in(inputs, 4) ? (int32_t)familiar(inputs, NO_TYPE) : 0;
    return tame_number(inputs, slot, end > count ? end - count : count);
  }
  return draw_element(inputs, machine, slot);
}

void draw_value(Inputs *inputs, Machine *machine, AttributeSet attributes, Datum value) {
  const Module *module = machine->program->module;
  bool is_argument = !machine->frame;
  bool may_be_poison =
      is_argument && inputs->may_be_poison && !attributes_have(module, attributes, ATTRIBUTE_NOUNDEF);
  for (uint32_t i = 0; i < value.shape->count; i++) {
    const Slot *slot = &value.shape->slots[i];
    uint32_t attempts = 0;
    do value.lanes[i] = draw_lane(inputs, machine, attributes, slot);
    while (!attributes_admit(machine, attributes, slot, value.lanes[i]) && ++attempts < ATTEMPTS);
    Object *object = object_at(machine->memory, value.lanes[i].object);
    if (object && attributes_have(module, attributes, ATTRIBUTE_WRITABLE)) object->is_written = true;
    if (may_be_poison && one_in(inputs, 3)) value.lanes[i] = POISON_LANE;
  }
}
