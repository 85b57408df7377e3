/* The outside world as the original function meets it. It notes each event and all the memory that a callee
 * could read, and then does things that the callee's attributes allow: it writes, unwinds, returns anything.
 */
#include "compare/trial.h"

enum { MAX_EVENTS = 400, STEPS_PER_PAGE = 4 };

static Datum copy_datum(Arena *arena, Datum datum) {
  return (Datum){datum.shape, arena_copy(arena, datum.lanes, datum.shape->count * sizeof(Lane))};
}

static Observation observation_of(Arena *arena, const Event *event) {
  Observation observation = {.event = *event};
  Datum *operands = arena_new(arena, Datum, event->operand_count);
  for (uint32_t i = 0; i < event->operand_count; i++) operands[i] = copy_datum(arena, event->operands[i]);
  observation.event.operands = operands;
  return observation;
}

static bool callee_has(const Machine *machine, uint32_t slot, AttributeKind kind) {
  return call_has(machine->fn, machine->instruction, slot, kind);
}

/* ---- Results ---- */

static AttributeSet result_attributes(const Machine *machine) {
  const Function *fn = machine->fn;
  AttributeSet site =
      attribute_slot(fn->module, call_shape_of(fn, machine->instruction)->attributes, SLOT_RESULT);
  const GlobalRow *callee = global_row(fn->module, call_target(fn, machine->instruction));
  return site ? site : attribute_slot(fn->module, callee->attributes, SLOT_RESULT);
}

bool returns_argument(Machine *machine, const Event *event, Datum result) {
  for (uint32_t i = 0; i < event->operand_count; i++) {
    if (!callee_has(machine, SLOT_PARAMETER + i, ATTRIBUTE_RETURNED)) continue;
    if (event->operands[i].shape != result.shape)
      machine_stop(machine, ENDING_UNSUPPORTED, "a callee returns its argument as another type");
    memcpy(result.lanes, event->operands[i].lanes, result.shape->count * sizeof(Lane));
    return true;
  }
  return false;
}

bool only_reads(const Machine *machine, const Event *event) {
  if (event->kind != EVENT_CALL || callee_has(machine, SLOT_FUNCTION, ATTRIBUTE_NORETURN)) return false;
  return !(call_memory_effects(machine->fn, machine->instruction) & MEMORY_WRITES_ALL) ||
         callee_has(machine, SLOT_FUNCTION, ATTRIBUTE_SPECULATABLE);
}

/* Leaves out which private or constant object a pointer is to, since the two runs need not agree on that. */
static uint64_t question_of(const Machine *machine, const Event *event) {
  uint64_t hash = hash_bytes(0, event->callee.bytes, event->callee.length);
  if (memory_access(call_memory_effects(machine->fn, machine->instruction), MEMORY_OTHER))
    hash = hash_mix(hash, machine->memory->epoch);
  for (const Datum *operand = event->operands; operand < event->operands + event->operand_count; operand++) {
    for (const Lane *lane = operand->lanes; lane < operand->lanes + operand->shape->count; lane++) {
      const Object *object = object_at(machine->memory, lane->object);
      bool is_anonymous =
          object && (object->is_private || (object->kind == OBJECT_GLOBAL && object->is_constant));
      hash = hash_mix(hash + 1,
                      is_anonymous && event->callee.length ? 1 : (uint64_t)(lane->bits ^ lane->bits >> 64));
    }
  }
  return hash;
}

bool is_answered(Machine *machine, const Event *event) {
  return event->kind == EVENT_CALL &&
         map_get(&trial_of(machine)->answer_by_question, question_of(machine, event));
}

static bool has_exact_operands(const Event *event) {
  for (const Datum *operand = event->operands; operand < event->operands + event->operand_count; operand++)
    for (uint32_t i = 0; i < operand->shape->count; i++)
      if (!lane_is_exact(operand->lanes[i])) return false;
  return true;
}

void answer_call(Machine *machine, const Event *event, Datum result) {
  Trial *trial = trial_of(machine);
  if (returns_argument(machine, event, result)) return;
  if (machine->is_covering && !has_exact_operands(event)) {
    for (uint32_t i = 0; i < result.shape->count; i++) result.lanes[i] = POISON_LANE;
    return;
  }
  uint64_t question = question_of(machine, event);
  uint32_t known = map_get(&trial->answer_by_question, question);
  if (known && trial->answers.items[known - 1].result.shape->count == result.shape->count) {
    memcpy(result.lanes, trial->answers.items[known - 1].result.lanes, result.shape->count * sizeof(Lane));
    return;
  }
  draw_value(&trial->inputs, machine, result_attributes(machine), result);
  Observation answer = observation_of(trial->arena, event);
  answer.result = copy_datum(trial->arena, result);
  array_push(trial->arena, &trial->answers, answer);
  map_set(trial->arena, &trial->answer_by_question, question, trial->answers.count);
}

/* ---- Memory ---- */

static void add_once(Arena *arena, IndexArray *objects, ObjectId object) {
  for (uint32_t i = 0; i < objects->count; i++)
    if (objects->items[i] == object) return;
  if (object) array_push(arena, objects, object);
}

static Object copy_object(Machine *machine, const Object *object) {
  Arena *arena = trial_of(machine)->arena;
  Object copy = *object;
  copy.pages = (PageArray){};
  machine_spend(machine, 1 + object->pages.count * STEPS_PER_PAGE);
  for (uint32_t i = 0; i < object->pages.count; i++)
    array_push(arena, &copy.pages, arena_copy(arena, object->pages.items[i], sizeof(Page)));
  return copy;
}

/* Copies the objects, and if the callee follows pointers, those that they lead to. */
static void take_snapshot(Machine *machine, Observation *observation, IndexArray objects) {
  Trial *trial = trial_of(machine);
  for (uint32_t i = 0; observation->sees_public && i < trial->memory.objects.count; i++) {
    const Object *object = trial->memory.objects.items[i];
    if (object->is_public && object->pages.count) add_once(trial->arena, &objects, object->id);
  }
  for (uint32_t i = 0; observation->sees_public && i < trial->exposed.count; i++)
    add_once(trial->arena, &objects, (ObjectId)trial->exposed.items[i]);
  for (uint32_t i = 0; i < objects.count; i++) {
    const Object *object = object_at(&trial->memory, (ObjectId)objects.items[i]);
    if (object->is_dead || (object->is_constant && !object->is_private)) continue;
    array_push(trial->arena, &observation->visible, copy_object(machine, object));
    for (uint32_t page = 0; observation->sees_public && page < object->pages.count; page++)
      for (uint32_t byte = 0; byte < PAGE_BYTES; byte++)
        add_once(trial->arena, &objects, object->pages.items[page]->bytes[byte].object);
  }
}

void overwrite_object(Object *object, uint32_t epoch, uint64_t image_shift) {
  object_reset(object, BACKGROUND_IMAGE);
  object->epoch = epoch;
  object->image_shift = image_shift;
}

void overwrite_public_objects(Memory *memory, uint32_t epoch) {
  memory->epoch = epoch;
  for (uint32_t i = 0; i < memory->objects.count; i++)
    if (memory->objects.items[i]->is_public) overwrite_object(memory->objects.items[i], epoch, 0);
}

/* ---- Events ---- */

/* Sorts the objects that a call's arguments point to by what the callee may do with them. */
static void follow_arguments(Machine *machine, Observation *observation, IndexArray *read, IndexArray *kept) {
  Arena *arena = trial_of(machine)->arena;
  const Function *fn = machine->fn;
  Value call = machine->instruction;
  for (uint32_t i = 0; i < call_argument_count(fn, call); i++) {
    Datum argument = observation->event.operands[i];
    Object *object =
        argument.shape->count == 1 ? object_at(machine->memory, argument.lanes[0].object) : nullptr;
    if (!object || callee_has(machine, SLOT_PARAMETER + i, ATTRIBUTE_BYVAL)) continue;
    Access access =
        call_argument_access(fn, call, i) & memory_access(call_memory_effects(fn, call), MEMORY_ARGUMENTS);
    if (observation->event.is_library_call) object_touch(object, (uint64_t)argument.lanes[0].bits, 1);
    if (access & ACCESS_READ && !callee_has(machine, SLOT_PARAMETER + i, ATTRIBUTE_INITIALIZES))
      add_once(arena, read, object->id);
    if (access & ACCESS_WRITE && !object->is_constant && !observation->event.is_library_call)
      add_once(arena, &observation->overwritten, object->id);
    if (call_attribute_value(fn, call, SLOT_PARAMETER + i, ATTRIBUTE_CAPTURES, CAPTURES_ANYTHING) ==
        CAPTURES_ANYTHING)
      add_once(arena, kept, object->id);
  }
}

static void let_callee_write(Machine *machine, Observation *observation, bool writes_public) {
  Trial *trial = trial_of(machine);
  uint32_t epoch = trial->trace.count + 1;
  if (random_below(&trial->inputs.random, 3) == 0) {
    observation->overwritten.count = 0;
    return;
  }
  observation->overwrites_public = writes_public;
  if (writes_public) overwrite_public_objects(&trial->memory, epoch);
  for (uint32_t i = 0; writes_public && i < trial->exposed.count; i++) {
    const Object *object = object_at(&trial->memory, (ObjectId)trial->exposed.items[i]);
    if (!object->is_constant && !object->is_dead)
      add_once(trial->arena, &observation->overwritten, object->id);
  }
  for (uint32_t i = 0; i < observation->overwritten.count; i++) {
    Object *object = object_at(&trial->memory, (ObjectId)observation->overwritten.items[i]);
    overwrite_object(object, epoch, 0);
    object->is_written = true;
  }
}

/* Only where the function itself can catch it. */
static bool may_unwind(const Machine *machine, const Event *event) {
  const Function *fn = machine->fn;
  const ConstantRow *callee =
      constant_row(fn->module, constant_of(fn, call_callee(fn, machine->instruction)));
  if (callee->kind == CONSTANT_INLINE_ASM && !(callee->flags & ASM_MAY_UNWIND)) return false;
  return opcode_of(fn, machine->instruction) == OP_INVOKE && !event->is_library_call &&
         !callee_has(machine, SLOT_FUNCTION, ATTRIBUTE_NOUNWIND);
}

static void record_call(Machine *machine, Observation *observation, Datum result) {
  Trial *trial = trial_of(machine);
  Access elsewhere = memory_access(call_memory_effects(machine->fn, machine->instruction), MEMORY_OTHER);
  IndexArray read = {}, kept = {};
  follow_arguments(machine, observation, &read, &kept);
  observation->sees_public = elsewhere & ACCESS_READ;
  take_snapshot(machine, observation, read);
  let_callee_write(machine, observation, elsewhere & ACCESS_WRITE && !observation->event.is_library_call);
  for (uint32_t i = 0; i < kept.count && !observation->event.is_library_call; i++)
    add_once(trial->arena, &trial->exposed, (ObjectId)kept.items[i]);

  observation->may_not_return = !callee_has(machine, SLOT_FUNCTION, ATTRIBUTE_WILLRETURN) &&
                                !function_has(machine->fn, ATTRIBUTE_WILLRETURN);
  MemoryEffects writes = call_memory_effects(machine->fn, machine->instruction) & MEMORY_WRITES_ALL;
  observation->is_replaceable =
      observation->event.is_library_call ||
      (!observation->may_not_return && writes == MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_WRITE));
  observation->unwinds = may_unwind(machine, &observation->event) && !random_below(&trial->inputs.random, 3);
  if (returns_argument(machine, &observation->event, result)) return;
  draw_value(&trial->inputs, machine, result_attributes(machine), result);
  observation->result = copy_datum(trial->arena, result);
}

/* The caller sees what is returned, and all that it passed in. */
static void record_end(Machine *machine, Observation *observation) {
  Trial *trial = trial_of(machine);
  const Function *fn = machine->fn;
  IndexArray objects = {};
  for (uint32_t i = 0; observation->event.operand_count && i < observation->event.operands->shape->count; i++)
    add_once(trial->arena, &objects, observation->event.operands->lanes[i].object);
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    Datum argument = trial->arguments.items[i];
    Object *object = argument.shape->count ? object_at(&trial->memory, argument.lanes[0].object) : nullptr;
    if (!object) continue;
    AttributeKind death =
        observation->event.kind == EVENT_RETURN ? ATTRIBUTE_DEAD_ON_RETURN : ATTRIBUTE_DEAD_ON_UNWIND;
    object->is_dead |= attributes_have(fn->module, argument_attributes(fn, function_argument(fn, i)), death);
    add_once(trial->arena, &objects, object->id);
  }
  observation->sees_public = true;
  take_snapshot(machine, observation, objects);
}

bool record_event(Machine *machine, const Event *event, Datum result) {
  Trial *trial = trial_of(machine);
  if (only_reads(machine, event)) {
    answer_call(machine, event, result);
    return true;
  }
  if (trial->trace.count == MAX_EVENTS) machine_stop(machine, ENDING_EXHAUSTED, "it makes too many calls");
  Observation observation = observation_of(trial->arena, event);
  if (event->kind == EVENT_CALL) record_call(machine, &observation, result);
  if (event->kind == EVENT_RETURN || event->kind == EVENT_UNWIND) record_end(machine, &observation);
  array_push(trial->arena, &trial->trace, observation);
  return !observation.unwinds;
}
