/* Reading and writing memory. There is one thread, so an atomic access is an ordinary one. */
#include "interpret/machine.h"

enum { HARDWARE_PAGE = 4096, BYTES_PER_STEP = 4 };

static const Slot byte_slot = {TYPE_I8, KIND_INTEGER, 8, 0, 1, 0};

/* ---- Bytes ---- */

/* Invents the part of the image under a lane, as a value of the lane's type. */
static void fill_image(Machine *machine, const Object *object, uint64_t address, Slot slot) {
  if (image_byte(machine->memory, object, address)->is_present) return;
  Byte bytes[MAX_LANE_WIDTH / 8] = {};
  slot.offset = 0;
  encode_lane(machine, &slot, machine->environment->invent(machine, &slot, object, address), bytes);
  for (uint32_t i = 0; i < slot.size; i++) {
    Byte *byte = image_byte(machine->memory, object, address + i);
    if (!byte->is_present) *byte = bytes[i];
  }
}

Byte background_byte(Machine *machine, const Object *object, uint64_t address) {
  if (object->background == BACKGROUND_UNDEF) return UNDEF_BYTE;
  if (object->background == BACKGROUND_ZERO) return (Byte){.is_present = true};
  const Byte *byte = image_byte(machine->memory, object, address);
  if (!byte->is_present) fill_image(machine, object, address, byte_slot);
  return *byte;
}

Byte current_byte(Machine *machine, const Object *object, uint64_t address) {
  if (object->is_dead || !object_holds(object, address, 1))
    return (Byte){.poison = UINT8_MAX, .is_present = true};
  Byte byte = object->pages.count ? peek_stored(machine->memory, address) : (Byte){};
  return byte.is_present ? byte : background_byte(machine, object, address);
}

static Byte *read_bytes(Machine *machine, const Object *object, uint64_t address, uint64_t size) {
  Byte *bytes = arena_allocate(machine->stack, size * sizeof *bytes);
  for (uint64_t i = 0; i < size; i++) bytes[i] = current_byte(machine, object, address + i);
  return bytes;
}

static void write_bytes(Machine *machine, Object *object, uint64_t address, const Byte *bytes,
                        uint64_t size) {
  for (uint64_t i = 0; i < size; i++) *stored_byte(machine->memory, object, address + i) = bytes[i];
}

/* ---- Checked accesses ---- */

static Object *target_of(Machine *machine, Lane pointer, uint64_t alignment) {
  decisive_bits(machine, pointer, "it uses poison or undef as an address");
  Object *object = object_at(machine->memory, pointer.object);
  if (!object) undefined(machine, "it uses an address that belongs to no object");
  if (!is_aligned(machine, pointer, alignment)) undefined(machine, "it uses a misaligned address");
  return object;
}

Object *check_access(Machine *machine, Lane pointer, uint64_t size, uint64_t alignment, Access access) {
  Object *object = target_of(machine, pointer, alignment);
  if (!object_holds(object, (uint64_t)pointer.bits, size))
    undefined(machine, "it goes outside the bounds of an object");
  if (object->is_dead && (access & ACCESS_WRITE || object->kind != OBJECT_STACK))
    undefined(machine, "it uses an object whose life has ended");
  object_touch(object, (uint64_t)pointer.bits, size);
  if (!(access & ACCESS_WRITE)) return object;
  if (object->is_constant) undefined(machine, "it writes to memory that may only be read");
  const Frame *frame = machine->frame;
  if (frame->never_writes && (object->id <= frame->last_older || object->kind == OBJECT_GLOBAL))
    undefined(machine, "it writes to memory, which the function's attributes deny");
  object->is_written = true;
  return object;
}

static void load_unchecked(Machine *machine, const Object *object, uint64_t address, Datum result) {
  for (uint32_t i = 0; object->background == BACKGROUND_IMAGE && i < result.shape->count; i++) {
    const Slot *slot = &result.shape->slots[i];
    if (slot->size * 8 == slot->width && object_holds(object, address + slot->offset, slot->size))
      fill_image(machine, object, address + slot->offset, *slot);
  }
  decode_value(machine, read_bytes(machine, object, address, result.shape->store_size), result);
}

void store_unchecked(Machine *machine, Object *object, uint64_t address, Datum value) {
  write_bytes(machine, object, address, encode_value(machine, value), value.shape->store_size);
}

void load_value(Machine *machine, Lane pointer, uint64_t alignment, Datum result) {
  if (!result.shape->store_size) return;
  Object *object = check_access(machine, pointer, result.shape->store_size, alignment, ACCESS_READ);
  load_unchecked(machine, object, (uint64_t)pointer.bits, result);
}

void store_value(Machine *machine, Lane pointer, uint64_t alignment, Datum value) {
  if (!value.shape->store_size) return;
  Object *object = check_access(machine, pointer, value.shape->store_size, alignment, ACCESS_WRITE);
  store_unchecked(machine, object, (uint64_t)pointer.bits, value);
}

void copy_memory(Machine *machine, Lane to, Lane from, uint64_t size, bool may_overlap) {
  if (!size) return;
  const Object *source = check_access(machine, from, size, 1, ACCESS_READ);
  Object *target = check_access(machine, to, size, 1, ACCESS_WRITE);
  if (!may_overlap && to.bits != from.bits && to.bits < from.bits + size && from.bits < to.bits + size)
    undefined(machine, "it copies between ranges that overlap");
  machine_spend(machine, size / BYTES_PER_STEP);
  write_bytes(machine, target, (uint64_t)to.bits, read_bytes(machine, source, (uint64_t)from.bits, size),
              size);
}

void fill_memory(Machine *machine, Lane to, Lane byte, uint64_t size) {
  if (!size) return;
  Object *target = check_access(machine, to, size, 1, ACCESS_WRITE);
  machine_spend(machine, size / BYTES_PER_STEP);
  Byte filler = {};
  encode_lane(machine, &byte_slot, byte, &filler);
  for (uint64_t i = 0; i < size; i++) *stored_byte(machine->memory, target, (uint64_t)to.bits + i) = filler;
}

/* ---- Instructions ---- */

/* A volatile load of a vector may go past its object within the pages that hold it. Those lanes are poison.
 */
static void load_ahead(Machine *machine, Lane pointer, uint64_t alignment, Datum result) {
  Object *object = target_of(machine, pointer, alignment);
  uint64_t first = (uint64_t)pointer.bits, last = first + result.shape->store_size - 1;
  if (object->start == object->end || first / HARDWARE_PAGE < object->start / HARDWARE_PAGE ||
      last / HARDWARE_PAGE > (object->end - 1) / HARDWARE_PAGE || last < first)
    undefined(machine, "it reads ahead into a page that holds no part of the object");
  if (object_holds(object, first, result.shape->store_size))
    object_touch(object, first, result.shape->store_size);
  load_unchecked(machine, object, first, result);
}

static void execute_load(Machine *machine, Operation operation, Datum address, Datum result) {
  uint64_t alignment = UINT64_C(1) << operation.align_log2;
  bool may_be_ahead = operation.is_volatile && type_is_vector(machine_module(machine), operation.type);
  (may_be_ahead ? load_ahead : load_value)(machine, address.lanes[0], alignment, result);
  Object *object = object_at(machine->memory, address.lanes[0].object);
  if (object && attachment_of(machine->fn, machine->instruction, ATTACHMENT_INVARIANT_LOAD))
    object->is_invariant = true;
  if (!operation.is_volatile) return;
  Datum size = {shape_of(machine, TYPE_I64), &(Lane){.bits = result.shape->store_size}};
  Event event = {EVENT_VOLATILE_LOAD, .operands = (Datum[]){address, size}, 2,
                 .may_be_read_ahead = may_be_ahead};
  machine->environment->observe(machine, &event, (Datum){});
}

static void execute_store(Machine *machine, Operation operation, Datum address, Datum value) {
  store_value(machine, address.lanes[0], UINT64_C(1) << operation.align_log2, value);
  if (!operation.is_volatile) return;
  Event event = {EVENT_VOLATILE_STORE, .operands = (Datum[]){address, value}, 2};
  machine->environment->observe(machine, &event, (Datum){});
}

static Datum updated_value(Machine *machine, AtomicUpdate update, Datum old, Datum operand) {
  static const Primitive primitives[UPDATE_COUNT] = {
      [UPDATE_ADD] = {PRIMITIVE_ADD, 0},
      [UPDATE_SUB] = {PRIMITIVE_SUBTRACT, 0},
      [UPDATE_AND] = {PRIMITIVE_AND, 0},
      [UPDATE_NAND] = {PRIMITIVE_AND, 0},
      [UPDATE_OR] = {PRIMITIVE_OR, 0},
      [UPDATE_XOR] = {PRIMITIVE_XOR, 0},
      [UPDATE_MAX] = {PRIMITIVE_MAX, AS_SIGNED},
      [UPDATE_MIN] = {PRIMITIVE_MIN, AS_SIGNED},
      [UPDATE_UMAX] = {PRIMITIVE_MAX, AS_UNSIGNED},
      [UPDATE_UMIN] = {PRIMITIVE_MIN, AS_UNSIGNED},
      [UPDATE_USUB_SAT] = {PRIMITIVE_SATURATING_SUBTRACT, AS_UNSIGNED},
      [UPDATE_FADD] = {PRIMITIVE_FADD, 0},
      [UPDATE_FSUB] = {PRIMITIVE_FSUB, 0},
      [UPDATE_FMAX] = {PRIMITIVE_FMAX, NAN_WINS_IF_SIGNALING},
      [UPDATE_FMIN] = {PRIMITIVE_FMIN, NAN_WINS_IF_SIGNALING},
      [UPDATE_FMAXIMUM] = {PRIMITIVE_FMAX, NAN_WINS},
      [UPDATE_FMINIMUM] = {PRIMITIVE_FMIN, NAN_WINS},
      [UPDATE_FMAXIMUMNUM] = {PRIMITIVE_FMAX, NAN_LOSES},
      [UPDATE_FMINIMUMNUM] = {PRIMITIVE_FMIN, NAN_LOSES},
  };
  if (update == UPDATE_XCHG) return operand;
  if (!primitives[update].kind) unsupported(machine, "it uses atomicrmw %s", atomic_update_keywords[update]);
  Datum updated = temporary_value(machine, old.shape->type);
  apply_primitive(machine, primitives[update], 0, (Datum[]){old, operand}, updated);
  for (uint32_t i = 0; update == UPDATE_NAND && i < updated.shape->count; i++)
    updated.lanes[i].bits ^= bits_mask(updated.shape->slots[i].width);
  return updated;
}

static void compare_and_exchange(Machine *machine, Operation operation, const Datum *operands, Datum result) {
  Datum old = {operands[1].shape, result.lanes}, matches = {shape_of(machine, TYPE_I1), result.lanes + 1};
  load_value(machine, operands[0].lanes[0], UINT64_C(1) << operation.align_log2, old);
  interpret_operation(machine, (Operation){.op = OP_ICMP, .predicate = ICMP_EQ}, (Datum[]){old, operands[1]},
                      2, matches);
  bool exchanges = decisive_bits(machine, matches.lanes[0], "cmpxchg compares poison or undef");
  execute_store(machine, operation, operands[0], exchanges ? operands[2] : old);
}

static bool is_parallel(const Function *fn, Value access) {
  return attachment_of(fn, access, ATTACHMENT_ACCESS_GROUP) ||
         attachment_of(fn, access, ATTACHMENT_MEM_PARALLEL_LOOP_ACCESS);
}

/* The iterations of a parallel loop promise not to depend on each other. A new one is taken to begin whenever
 * an access repeats, which may object to more than the promise covers. */
static void check_parallel_access(Machine *machine, Lane pointer, bool writes) {
  Arena *arena = machine->memory->arena;
  uint64_t access = map_key_pair(machine->fn->global, machine->instruction), address = (uint64_t)pointer.bits;
  if (map_get(&machine->parallel.by_access, access) == machine->parallel.iteration)
    machine->parallel.iteration++;
  uint32_t now = machine->parallel.iteration;
  map_set(arena, &machine->parallel.by_access, access, now);
  if (!pointer.object || object_at(machine->memory, pointer.object)->kind == OBJECT_STACK) return;
  Map *conflicting = writes ? &machine->parallel.first_use : &machine->parallel.first_write;
  uint32_t then = map_get(conflicting, address);
  if (then && then != now) undefined(machine, "the iterations of a parallel loop depend on each other");
  if (!map_get(&machine->parallel.first_use, address))
    map_set(arena, &machine->parallel.first_use, address, now);
  if (writes) map_set(arena, &machine->parallel.first_write, address, now);
}

/* Notes the promises about aliasing that go unchecked. */
static void note_alias_promises(Machine *machine) {
  const Function *fn = machine->fn;
  Value access = machine->instruction;
  if (!notes_of(fn, access)->attachments) return;
  if (attachment_of(fn, access, ATTACHMENT_INVARIANT_GROUP)) unsupported(machine, "it uses !invariant.group");
  Metadata tag = attachment_of(fn, access, ATTACHMENT_TBAA);
  machine->relies_on_no_overlap |= (tag && machine->type_tag && tag != machine->type_tag) ||
                                   attachment_of(fn, access, ATTACHMENT_NOALIAS) || is_parallel(fn, access);
  if (tag) machine->type_tag = tag;
}

void execute_access(Machine *machine, Operation operation, const Datum *operands, Datum result) {
  note_alias_promises(machine);
  if (machine->is_covering && is_parallel(machine->fn, machine->instruction))
    check_parallel_access(machine, operands[operation.op == OP_STORE].lanes[0], operation.op != OP_LOAD);
  switch (operation.op) {
  case OP_LOAD: execute_load(machine, operation, operands[0], result); break;
  case OP_STORE: execute_store(machine, operation, operands[1], operands[0]); break;
  case OP_CMPXCHG: compare_and_exchange(machine, operation, operands, result); break;
  default:
    load_value(machine, operands[0].lanes[0], UINT64_C(1) << operation.align_log2, result);
    execute_store(machine, operation, operands[0],
                  updated_value(machine, operation.update, result, operands[1]));
  }
}
