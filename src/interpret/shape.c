/* How a type is cut into lanes, and how lanes become bytes and back. */
#include "interpret/machine.h"

enum { MIN_POINTER_WIDTH = 32, MAX_POINTER_WIDTH = 64 };

typedef Array(Slot) SlotArray;

static uint64_t scale_of(Machine *machine, Type type) {
  return type_layout(machine_module(machine), type)->is_scalable ? machine->program->vscale : 1;
}

uint64_t size_of(Machine *machine, Type type) {
  return type_size(machine_module(machine), type) * scale_of(machine, type);
}

uint64_t element_offset(Machine *machine, Type aggregate, uint64_t position) {
  Module *module = machine_module(machine);
  if (type_kind(module, aggregate) != KIND_STRUCT)
    return position * size_of(machine, type_element(module, aggregate, 0));
  return type_layout(module, aggregate)->offsets[position] * scale_of(machine, aggregate);
}

static uint32_t lane_width(Machine *machine, Type scalar) {
  Module *module = machine_module(machine);
  if (type_is_pointer(module, scalar)) {
    uint32_t width = pointer_rule(module, scalar)->width;
    if (width < MIN_POINTER_WIDTH || width > MAX_POINTER_WIDTH)
      unsupported(machine, "it has pointers of %u bits", width);
    return width;
  }
  if (!type_is_integer(module, scalar) && !type_is_float(scalar))
    unsupported(machine, "it has values of a byte or target type");
  if (type_width(module, scalar) > MAX_LANE_WIDTH)
    unsupported(machine, "it has integers of more than %d bits", MAX_LANE_WIDTH);
  return type_width(module, scalar);
}

static void add_slots(Machine *machine, SlotArray *slots, Type type, uint64_t offset, uint32_t depth) {
  Module *module = machine_module(machine);
  bool is_aggregate = type_is_aggregate(module, type);
  uint64_t count =
      is_aggregate ? type_element_count(module, type) : type_lanes(module, type) * scale_of(machine, type);
  if (count > MAX_LANES - slots->count || depth > MAX_NESTING || offset > MAX_OBJECT_SIZE)
    unsupported(machine, "it has values of more than %d elements", MAX_LANES);
  machine_spend(machine, 1);
  if (is_aggregate) {
    for (uint64_t i = 0; i < count; i++)
      add_slots(machine, slots, type_element(module, type, i), offset + element_offset(machine, type, i),
                depth + 1);
    return;
  }
  Type scalar = type_scalar(module, type);
  uint32_t width = lane_width(machine, scalar), lanes = (uint32_t)count;
  for (uint32_t i = 0; i < lanes; i++) {
    Slot slot = {scalar, type_kind(module, scalar), width, (uint32_t)offset, (width * lanes + 7) / 8, 0};
    if (width % 8) slot.position = width * (module->layout->is_big_endian ? lanes - 1 - i : i);
    else slot.offset += i * (slot.size = width / 8);
    array_push(machine->stack, slots, slot);
  }
}

static const Shape *compute_shape(Machine *machine, Type type) {
  Program *program = machine->program;
  SlotArray slots = {};
  bool is_sized = type_layout(program->module, type)->is_sized;
  if (is_sized) add_slots(machine, &slots, type, 0, 0);
  Shape *shape = arena_allocate(program->arena, sizeof(Shape) + slots.count * sizeof(Slot));
  uint64_t size = is_sized ? type_store_size(program->module, type) * scale_of(machine, type) : 0;
  *shape = (Shape){type, slots.count, (uint32_t)size};
  for (uint32_t i = 0; i < slots.count; i++) shape->slots[i] = slots.items[i];
  array_extend(program->arena, &program->shapes, (size_t)type + 1);
  return program->shapes.items[type] = shape;
}

const Shape *shape_of(Machine *machine, Type type) {
  const Program *program = machine->program;
  return type < program->shapes.count && program->shapes.items[type] ? program->shapes.items[type]
                                                                     : compute_shape(machine, type);
}

Datum temporary_value(Machine *machine, Type type) {
  const Shape *shape = shape_of(machine, type);
  return (Datum){shape, arena_new(machine->stack, Lane, shape->count)};
}

/* The bits of a lane that share a byte. */
typedef struct Piece {
  uint32_t byte, shift, width;
  uint8_t mask; /* In the byte. */
} Piece;

static Piece piece_at(const Machine *machine, const Slot *slot, uint32_t done) {
  uint32_t position = slot->position + done, width = MIN(8 - position % 8, slot->width - done);
  uint32_t byte =
      machine_module(machine)->layout->is_big_endian ? slot->size - 1 - position / 8 : position / 8;
  return (Piece){slot->offset + byte, position % 8, width, (uint8_t)(low_bits(width) << position % 8)};
}

static uint8_t with_piece(uint8_t byte, Piece piece, Bits bits) {
  return (uint8_t)((byte & ~piece.mask) | ((unsigned)bits << piece.shift & piece.mask));
}

void encode_lane(const Machine *machine, const Slot *slot, Lane lane, Byte *bytes) {
  for (uint32_t done = 0; done < slot->width;) {
    Piece piece = piece_at(machine, slot, done);
    Byte *byte = &bytes[piece.byte];
    byte->is_undef = lane.is_undef || (byte->is_undef && byte->open & ~piece.mask);
    byte->bits = with_piece(byte->bits, piece, lane.bits >> done);
    byte->open = with_piece(byte->open, piece, lane.open >> done);
    byte->poison = with_piece(byte->poison, piece, lane.is_poison ? UINT8_MAX : 0);
    byte->is_present = true;
    byte->object = lane.object;
    byte->part = (piece.byte - slot->offset) & 0x3F;
    done += piece.width;
  }
}

Lane decode_lane(Machine *machine, const Slot *slot, const Byte *bytes) {
  Lane lane = {.object = slot->kind == KIND_POINTER ? bytes[slot->offset].object : NO_OBJECT};
  Bits unplaced = 0; /* Parts of addresses of private objects. */
  for (uint32_t done = 0; done < slot->width;) {
    Piece piece = piece_at(machine, slot, done);
    Byte byte = bytes[piece.byte];
    if (byte.poison & piece.mask) return POISON_LANE;
    lane.bits |= (Bits)((byte.bits & piece.mask) >> piece.shift) << done;
    lane.open |= (Bits)((byte.open & piece.mask) >> piece.shift) << done;
    lane.is_undef |= byte.is_undef && byte.open & piece.mask;
    if (byte.object != lane.object || byte.part != piece.byte - slot->offset) lane.object = NO_OBJECT;
    if (byte.object && object_at(machine->memory, byte.object)->is_private)
      unplaced |= bits_mask(piece.width) << done;
    done += piece.width;
  }
  if (lane.object) return lane;
  if (machine->is_covering) lane.open |= unplaced;
  return slot->kind == KIND_POINTER ? pointer_from_bits(machine, lane) : lane;
}

Byte *encode_value(Machine *machine, Datum value) {
  const Shape *shape = value.shape;
  Byte *bytes = arena_allocate(machine->stack, shape->store_size * sizeof *bytes);
  for (uint32_t i = 0; i < shape->store_size; i++) bytes[i] = UNDEF_BYTE;
  for (uint32_t i = 0; i < shape->count; i++) encode_lane(machine, &shape->slots[i], value.lanes[i], bytes);
  return bytes;
}

void decode_value(Machine *machine, const Byte *bytes, Datum result) {
  for (uint32_t i = 0; i < result.shape->count; i++)
    result.lanes[i] = decode_lane(machine, &result.shape->slots[i], bytes);
}
