/* Computing and comparing addresses. A covering run does not rely on where a private object happens to be. */
#include "interpret/machine.h"

static const Object *unplaced_object(const Machine *machine, Lane pointer) {
  const Object *object = object_at(machine->memory, pointer.object);
  return machine->is_covering && object && object->is_private ? object : nullptr;
}

Lane address_bits(Machine *machine, Lane pointer, uint32_t width) {
  const Object *object = unplaced_object(machine, pointer);
  if (object) pointer.open |= ~(object->alignment - 1);
  pointer.object = NO_OBJECT;
  pointer.bits &= bits_mask(width);
  pointer.open &= bits_mask(width);
  return pointer;
}

Lane pointer_from_bits(Machine *machine, Lane number) {
  number.object = lane_is_exact(number) ? object_near(machine->memory, (uint64_t)number.bits) : NO_OBJECT;
  if (unplaced_object(machine, number)) number.object = NO_OBJECT;
  return number;
}

bool null_is_valid(const Machine *machine, Type pointer) {
  return type_row(machine_module(machine), pointer)->address_space ||
         function_has(machine->fn, ATTRIBUTE_NULL_POINTER_IS_VALID);
}

bool is_aligned(Machine *machine, Lane pointer, uint64_t alignment) {
  Lane address = address_bits(machine, pointer, 64);
  return !((address.bits | address.open) & (alignment - 1));
}

/* ---- getelementptr ---- */

typedef struct Walk {
  Machine *machine;
  Flags flags;
  uint32_t width; /* Of offsets. */
  Type pointer_type;
  Lane pointer;
  SignedBits signed_total;
  Bits unsigned_total;
} Walk;

static bool fits_signed(SignedBits number, uint32_t width) {
  return bits_signed((Bits)number, width) == number;
}

/* An address that belongs to no object here may still be in one, unless it is null. */
static bool is_in_bounds(const Walk *walk) {
  Object *object = object_at(walk->machine->memory, walk->pointer.object);
  if (!object)
    return !walk->machine->is_covering &&
           (walk->pointer.bits || null_is_valid(walk->machine, walk->pointer_type));
  if (!object_holds(object, (uint64_t)walk->pointer.bits, 0)) return false;
  object_touch(object, (uint64_t)walk->pointer.bits, 0);
  return true;
}

/* Returns false if the step breaks a flag. */
static bool advance(Walk *walk, Bits index, uint32_t index_width, uint64_t stride) {
  uint32_t width = walk->width;
  Bits mask = bits_mask(width), narrowed = (Bits)bits_signed(index, index_width) & mask;
  Bits unsigned_step = narrowed * (stride & mask), address = walk->pointer.bits & mask;
  SignedBits signed_step = bits_signed(narrowed, width) * bits_signed(stride, width);
  if (walk->flags & FLAG_NUSW &&
      (!fits_signed(bits_signed(index, index_width), width) || !fits_signed(signed_step, width) ||
       !fits_signed(walk->signed_total += signed_step, width) || address + (Bits)signed_step > mask))
    return false;
  if (walk->flags & FLAG_NUW &&
      (index > mask || unsigned_step > mask || (walk->unsigned_total += unsigned_step) > mask ||
       address + unsigned_step > mask))
    return false;
  bool must_be_in_bounds =
      walk->flags & FLAG_INBOUNDS && (walk->machine->is_covering ? index : unsigned_step);
  if (must_be_in_bounds && !is_in_bounds(walk)) return false;
  walk->pointer.bits = (walk->pointer.bits & ~mask) | ((address + unsigned_step) & mask);
  return !must_be_in_bounds || is_in_bounds(walk);
}

static Lane address_of_lane(Machine *machine, Operation operation, const Datum *operands, uint32_t count,
                            uint32_t lane) {
  Module *module = machine_module(machine);
  const Slot *slot = operands[0].shape->slots;
  Walk walk = {.machine = machine,
               .flags = operation.flags,
               .width = pointer_rule(module, slot->type)->index_width,
               .pointer_type = slot->type,
               .pointer = use_lane(machine, lane_at(operands[0], lane))};
  if (walk.pointer.is_poison) return POISON_LANE;
  bool is_open = walk.pointer.open, is_undef = walk.pointer.is_undef;
  Type type = operation.source_type;
  for (uint32_t i = 1; i < count; i++) {
    Lane index = use_lane(machine, lane_at(operands[i], lane));
    if (index.is_poison) return POISON_LANE;
    is_open |= index.open != 0;
    is_undef |= index.is_undef;
    bool is_field = i > 1 && type_kind(module, type) == KIND_STRUCT;
    Bits steps = is_field ? element_offset(machine, type, (uint64_t)index.bits) : index.bits;
    bool is_lane = i > 1 && type_is_vector(module, type);
    if (i > 1) type = type_element(module, type, (uint64_t)index.bits);
    uint64_t stride = is_field ? 1 : is_lane ? type_store_size(module, type) : size_of(machine, type);
    if (!advance(&walk, steps, is_field ? 64 : operands[i].shape->slots->width, stride)) return POISON_LANE;
  }
  if (!is_open) return walk.pointer;
  return operation.flags ? POISON_LANE : (Lane){.open = bits_mask(slot->width), .is_undef = is_undef};
}

void compute_address(Machine *machine, Operation operation, const Datum *operands, uint32_t count,
                     Datum result) {
  for (uint32_t lane = 0; lane < result.shape->count; lane++)
    result.lanes[lane] = address_of_lane(machine, operation, operands, count, lane);
}

/* ---- icmp ---- */

/* Whether no other object can ever have this address. */
static bool is_distinctive(const Machine *machine, Lane pointer) {
  const Object *object = object_at(machine->memory, pointer.object);
  return object ? !object->is_dead && object_holds(object, (uint64_t)pointer.bits, 1) : !pointer.bits;
}

static bool is_within(const Machine *machine, Lane pointer) {
  return object_holds(object_at(machine->memory, pointer.object), (uint64_t)pointer.bits, 0);
}

/* Whether the comparison comes out the same wherever the private objects are. */
static bool ignores_placement(const Machine *machine, Predicate predicate, Lane a, Lane b) {
  if (!unplaced_object(machine, a) && !unplaced_object(machine, b)) return true;
  if (a.object == b.object)
    return predicate_is_equality(predicate) ||
           (!predicate_is_signed(predicate) && is_within(machine, a) && is_within(machine, b));
  return predicate_is_equality(predicate) && is_distinctive(machine, a) && is_distinctive(machine, b);
}

void compare_pointers(Machine *machine, Operation operation, const Datum *operands, Datum result) {
  Datum numbers[2] = {temporary_value(machine, operands[0].shape->type),
                      temporary_value(machine, operands[0].shape->type)};
  for (uint32_t lane = 0; lane < result.shape->count; lane++) {
    bool is_known =
        ignores_placement(machine, operation.predicate, operands[0].lanes[lane], operands[1].lanes[lane]);
    for (uint32_t i = 0; i < 2; i++) {
      Lane pointer = operands[i].lanes[lane];
      numbers[i].lanes[lane] =
          is_known ? pointer : address_bits(machine, pointer, operands[i].shape->slots->width);
    }
  }
  apply_primitive(machine, primitive_of(operation), operation.flags, numbers, result);
}
