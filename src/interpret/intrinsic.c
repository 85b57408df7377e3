/* The intrinsics that are not primitives: those on whole vectors, on memory, and on the stack. */
#include "interpret/machine.h"

typedef struct Call {
  Machine *machine;
  Operation operation;
  String name;
  const Datum *arguments;
  Datum result;
} Call;

static Lane scalar_argument(const Call *call, uint32_t position) {
  return call->arguments[position].lanes[0];
}

static uint64_t number_argument(const Call *call, uint32_t position) {
  Bits number = decisive_bits(call->machine, scalar_argument(call, position), "a size is poison or undef");
  return (uint64_t)MIN(number, (Bits)UINT64_MAX);
}

static Datum one_lane(const Call *call, Datum vector, uint32_t position) {
  return (Datum){shape_of(call->machine, vector.shape->slots->type), vector.lanes + position};
}

static bool is_enabled(const Call *call, Datum mask, uint32_t position) {
  Lane lane = use_lane(call->machine, mask.lanes[position]);
  return decisive_bits(call->machine, lane, "a lane of a mask is poison or undef");
}

/* ---- Vectors ---- */

static void reduce(const Call *call, Primitive primitive) {
  bool has_start = call_argument_count(call->machine->fn, call->machine->instruction) == 2;
  Datum vector = call->arguments[has_start];
  call->result.lanes[0] = scalar_argument(call, 0);
  machine_spend(call->machine, vector.shape->count);
  for (uint32_t i = !has_start; i < vector.shape->count; i++)
    apply_primitive(call->machine, primitive, call->operation.flags,
                    (Datum[]){call->result, one_lane(call, vector, i)}, call->result);
}

static void move_subvector(const Call *call, bool inserts) {
  Datum whole = call->arguments[0], part = inserts ? call->arguments[1] : call->result;
  uint64_t first = number_argument(call, 1 + inserts);
  if (type_row(machine_module(call->machine), part.shape->type)->is_scalable)
    first *= call->machine->program->vscale;
  if (first + part.shape->count > whole.shape->count) {
    for (uint32_t i = 0; i < call->result.shape->count; i++) call->result.lanes[i] = POISON_LANE;
  } else if (inserts) {
    copy_lanes(call->result, whole.lanes);
    copy_lanes((Datum){part.shape, call->result.lanes + first}, part.lanes);
  } else {
    copy_lanes(call->result, whole.lanes + first);
  }
}

static void compress(const Call *call) {
  copy_lanes(call->result, call->arguments[2].lanes);
  for (uint32_t i = 0, packed = 0; i < call->result.shape->count; i++)
    if (is_enabled(call, call->arguments[1], i)) call->result.lanes[packed++] = call->arguments[0].lanes[i];
}

/* A lane that depends on all of these: poison or open if any of them is. */
static Lane dependent_lane(Lane result, const Lane *inputs, uint32_t count, uint32_t width) {
  for (const Lane *input = inputs; input < inputs + count; input++)
    if (!lane_is_exact(*input))
      result = lane_join(result, input->is_poison ? *input : lane_undef(width), width);
  return result;
}

static Lane active_lane(const Call *call, uint32_t position) {
  Lane bounds[] = {use_lane(call->machine, scalar_argument(call, 0)),
                   use_lane(call->machine, scalar_argument(call, 1))};
  return dependent_lane(lane_of(bounds[0].bits + position < bounds[1].bits), bounds, 2, 1);
}

/* x86's psad.bw: the sum of the distances between eight pairs of bytes. */
static Lane sum_of_distances(const Call *call, uint32_t position) {
  Lane bytes[16];
  Bits sum = 0;
  for (uint32_t i = 0; i < 8; i++) {
    Lane a = bytes[i] = use_lane(call->machine, call->arguments[0].lanes[8 * position + i]);
    Lane b = bytes[8 + i] = use_lane(call->machine, call->arguments[1].lanes[8 * position + i]);
    sum += MAX(a.bits, b.bits) - MIN(a.bits, b.bits);
  }
  return dependent_lane(lane_of(sum), bytes, COUNT_OF(bytes), 64);
}

static bool is_sum_of_distances(const Call *call) {
  return string_is(call->name, "llvm.x86.sse2.psad.bw") || string_is(call->name, "llvm.x86.avx2.psad.bw") ||
         string_is(call->name, "llvm.x86.avx512.psad.bw.512");
}

static Lane masked_pointer(const Call *call, uint32_t position) {
  Machine *machine = call->machine;
  Lane inputs[] = {use_lane(machine, call->arguments[0].lanes[position]),
                   use_lane(machine, call->arguments[1].lanes[position])};
  Lane masked = inputs[0];
  Bits cleared = ~inputs[1].bits & bits_mask(call->arguments[1].shape->slots->width);
  masked.bits &= ~cleared;
  inputs[0].open |= address_bits(machine, inputs[0], 64).open & cleared;
  return dependent_lane(masked, inputs, 2, call->result.shape->slots->width);
}

/* The intrinsics that make each lane of their result on its own. */
static Lane compute_lane(const Call *call, uint32_t position) {
  Machine *machine = call->machine;
  Bits mask = bits_mask(call->result.shape->slots->width);
  switch (call->operation.intrinsic) {
  case INTRINSIC_VECTOR_REVERSE: return call->arguments[0].lanes[call->result.shape->count - 1 - position];
  case INTRINSIC_STEPVECTOR: return lane_of(position & mask);
  case INTRINSIC_VSCALE:
    return machine->program->vscale > mask ? POISON_LANE : lane_of(machine->program->vscale);
  case INTRINSIC_ACTIVE_LANE_MASK: return active_lane(call, position);
  case INTRINSIC_PTRMASK: return masked_pointer(call, position);
  case INTRINSIC_THREADLOCAL_ADDRESS: return scalar_argument(call, 0);
  case INTRINSIC_STACKSAVE: return lane_of(machine->frame->allocas.count + 1);
  /* These two answer as well as the optimizer can, and "unknown" if they are left. */
  case INTRINSIC_IS_CONSTANT: return (Lane){.open = machine->is_covering};
  case INTRINSIC_OBJECTSIZE:
    if (machine->is_covering && scalar_argument(call, 0).is_poison) return POISON_LANE;
    return (Lane){.bits = scalar_argument(call, 1).bits ? 0 : mask, .open = machine->is_covering ? mask : 0};
  default:
    if (is_sum_of_distances(call)) return sum_of_distances(call, position);
    unsupported(machine, "it calls %.*s", STRING_ARGUMENTS(call->name));
  }
}

/* ---- Memory ---- */

typedef enum Spread { SPREAD_IN_PLACE, SPREAD_PACKED, SPREAD_ANYWHERE } Spread;

static void access_masked(const Call *call, Access access, Spread spread) {
  Machine *machine = call->machine;
  uint32_t position = access == ACCESS_WRITE;
  Datum vector = access == ACCESS_WRITE ? call->arguments[0] : call->result;
  uint32_t width = vector.shape->slots->width;
  if (width % 8) unsupported(machine, "it has a masked access of lanes that are not whole bytes");
  uint64_t alignment =
      call_attribute_value(machine->fn, machine->instruction, SLOT_PARAMETER + position, ATTRIBUTE_ALIGN, 1);
  machine_spend(machine, vector.shape->count);
  if (access == ACCESS_READ) copy_lanes(vector, call->arguments[2].lanes);
  for (uint32_t i = 0, packed = 0; i < vector.shape->count; i++) {
    if (!is_enabled(call, call->arguments[position + 1], i)) continue;
    Lane pointer = lane_at(call->arguments[position], i);
    if (spread != SPREAD_ANYWHERE) pointer.bits += (spread == SPREAD_PACKED ? packed++ : i) * (width / 8);
    (access == ACCESS_WRITE ? store_value : load_value)(
        machine, pointer, spread == SPREAD_ANYWHERE ? alignment : 1, one_lane(call, vector, i));
  }
}

static void mark_lifetime(const Call *call, bool ends) {
  Object *object = object_at(call->machine->memory, scalar_argument(call, 0).object);
  if (!object || object->kind != OBJECT_STACK) return;
  object_reset(object, BACKGROUND_UNDEF);
  object->is_dead = ends;
}

static void trap(const Call *call) {
  Event event = {EVENT_CALL, call->name, .operands = call->arguments,
                 call->operation.intrinsic == INTRINSIC_UBSANTRAP};
  call->machine->environment->observe(call->machine, &event, call->result);
  machine_stop(call->machine, ENDING_NORMAL, nullptr);
}

/* Returns false for an intrinsic that `compute_lane` should be asked about. */
static bool execute_whole(const Call *call) {
  Machine *machine = call->machine;
  Intrinsic intrinsic = call->operation.intrinsic;
  switch (intrinsic) {
  case INTRINSIC_VECTOR_EXTRACT:
  case INTRINSIC_VECTOR_INSERT: move_subvector(call, intrinsic == INTRINSIC_VECTOR_INSERT); break;
  case INTRINSIC_VECTOR_COMPRESS: compress(call); break;
  case INTRINSIC_MEMCPY:
  case INTRINSIC_MEMCPY_INLINE:
  case INTRINSIC_MEMMOVE:
    copy_memory(machine, scalar_argument(call, 0), scalar_argument(call, 1), number_argument(call, 2),
                intrinsic == INTRINSIC_MEMMOVE);
    break;
  case INTRINSIC_MEMSET:
  case INTRINSIC_MEMSET_INLINE:
    fill_memory(machine, scalar_argument(call, 0), scalar_argument(call, 1), number_argument(call, 2));
    break;
  case INTRINSIC_MASKED_LOAD: access_masked(call, ACCESS_READ, SPREAD_IN_PLACE); break;
  case INTRINSIC_MASKED_STORE: access_masked(call, ACCESS_WRITE, SPREAD_IN_PLACE); break;
  case INTRINSIC_MASKED_GATHER: access_masked(call, ACCESS_READ, SPREAD_ANYWHERE); break;
  case INTRINSIC_MASKED_SCATTER: access_masked(call, ACCESS_WRITE, SPREAD_ANYWHERE); break;
  case INTRINSIC_MASKED_EXPANDLOAD: access_masked(call, ACCESS_READ, SPREAD_PACKED); break;
  case INTRINSIC_MASKED_COMPRESSSTORE: access_masked(call, ACCESS_WRITE, SPREAD_PACKED); break;
  case INTRINSIC_LIFETIME_START:
  case INTRINSIC_LIFETIME_END: mark_lifetime(call, intrinsic == INTRINSIC_LIFETIME_END); break;
  case INTRINSIC_STACKRESTORE: free_allocas(machine, (uint32_t)number_argument(call, 0) - 1); break;
  case INTRINSIC_ASSUME: apply_assumption(machine, call->arguments); break;
  case INTRINSIC_TRAP:
  case INTRINSIC_UBSANTRAP: trap(call); break;
  case INTRINSIC_NOALIAS_SCOPE_DECL:
  case INTRINSIC_SIDEEFFECT:
  case INTRINSIC_DONOTHING: break;
  default: return false;
  }
  return true;
}

void execute_intrinsic(Machine *machine, const Datum *arguments, Datum result) {
  const Function *fn = machine->fn;
  Operation operation = *operation_of(fn, machine->instruction);
  operation.op = OP_CALL;
  String name = symbol_text(fn->module, global_row(fn->module, call_target(fn, machine->instruction))->name);
  Call call = {machine, operation, name, arguments, result};
  if (operation.intrinsic == INTRINSIC_FMULADD) {
    apply_multiply_add(machine, operation.flags, arguments, result);
  } else if (primitive_of(operation).kind) {
    apply_primitive(machine, primitive_of(operation), operation.flags, arguments, result);
  } else if (primitive_of_reduction(operation.intrinsic).kind) {
    reduce(&call, primitive_of_reduction(operation.intrinsic));
  } else if (!execute_whole(&call)) {
    if (!result.shape->count) unsupported(machine, "it calls %.*s", STRING_ARGUMENTS(name));
    for (uint32_t i = 0; i < result.shape->count; i++) result.lanes[i] = compute_lane(&call, i);
  }
}
