/* The outside world as the changed function meets it. Each event, and the memory that it shows, must refine
 * the next one of the original's trace; the world then does what it did the first time. */
#include "compare/trial.h"

enum { MAX_POINTER_BYTES = 8, SHOWN_BYTES = 8, MAX_COPIED_OBJECT = 1 << 12 };

[[noreturn]] static void interrupt(Machine *machine) { machine_stop(machine, ENDING_INTERRUPTED, nullptr); }

/* ---- Values ---- */

static bool is_private(const Trial *trial, ObjectId object) {
  return object && object_at(&trial->memory, object)->is_private;
}

/* Any object may stand for a private one of the original. Their contents will tell. */
static bool pair_up(Trial *trial, Lane expected, Lane found) {
  array_extend(trial->arena, &trial->counterparts, (size_t)expected.object + 1);
  if (!found.object) found.object = object_near(&trial->memory, (uint64_t)found.bits);
  trial->counterparts.items[expected.object] =
      (Counterpart){found.object, (uint64_t)(found.bits - expected.bits)};
  return found.object || object_at(&trial->memory, expected.object)->is_dead;
}

static Counterpart counterpart_of(const Trial *trial, ObjectId object) {
  if (!is_private(trial, object)) return (Counterpart){object, 0};
  return object < trial->counterparts.count ? trial->counterparts.items[object] : (Counterpart){};
}

static bool lane_refines(Trial *trial, const Slot *slot, Lane expected, Lane found) {
  if (expected.is_poison) return true;
  if (found.is_poison || found.open & ~(expected.is_undef ? expected.open : 0)) return false;
  if (is_private(trial, expected.object)) return pair_up(trial, expected, found);
  return !((expected.bits ^ found.bits) & ~expected.open) &&
         (!lane_is_nan(expected, slot) || lane_is_nan(found, slot));
}

static bool value_refines(Trial *trial, Datum expected, Datum found) {
  if (expected.shape->count != found.shape->count) return false;
  for (uint32_t i = 0; i < expected.shape->count; i++) {
    const Slot *slot = &expected.shape->slots[i];
    if (slot->width != found.shape->slots[i].width ||
        !lane_refines(trial, slot, expected.lanes[i], found.lanes[i]))
      return false;
  }
  return true;
}

static bool is_same_kind(const Event *expected, const Event *found) {
  return expected->kind == found->kind && string_equal(expected->callee, found->callee) &&
         expected->operand_count == found->operand_count;
}

static bool event_refines(Trial *trial, const Event *expected, const Event *found) {
  if (!is_same_kind(expected, found)) return false;
  for (uint32_t i = 0; i < expected->operand_count; i++)
    if (!value_refines(trial, expected->operands[i], found->operands[i])) return false;
  return true;
}

/* ---- Memory ---- */

/* An object of the original at the time of an event, beside the one that stands for it now. */
typedef struct Pair {
  Machine *machine;
  const Event *event;
  const Object *expected, *found;
  uint64_t shift;
  const Page *page; /* The last of the original's that was looked for and found. */
} Pair;

static Byte stored_in_original(Pair *pair, uint64_t address) {
  uint64_t start = address - address % PAGE_BYTES;
  for (uint32_t i = 0; i < pair->expected->pages.count && (!pair->page || pair->page->address != start); i++)
    pair->page = pair->expected->pages.items[i];
  return pair->page && pair->page->address == start ? pair->page->bytes[address % PAGE_BYTES] : (Byte){};
}

static Byte expected_byte(Pair *pair, uint64_t address) {
  Byte byte = stored_in_original(pair, address);
  return byte.is_present ? byte : background_byte(pair->machine, pair->expected, address);
}

static Byte found_byte(const Pair *pair, uint64_t address) {
  return current_byte(pair->machine, pair->found, address + pair->shift);
}

[[noreturn]] static void report_bytes(Pair *pair, uint64_t address) {
  Trial *trial = trial_of(pair->machine);
  Byte bytes[2][SHOWN_BYTES];
  uint64_t first = MAX(address - address % 4, pair->expected->start);
  uint32_t count = (uint32_t)MIN(
      (uint64_t)SHOWN_BYTES, MIN(pair->expected->end, MAX(pair->expected->touched_end, address + 1)) - first);
  for (uint32_t i = 0; i < count; i++) {
    bytes[0][i] = expected_byte(pair, first + i);
    bytes[1][i] = found_byte(pair, first + i);
  }
  for (uint32_t side = 0; side < 2; side++) {
    buffer_add_text(trial->difference, side ? "\n  after:  " : "  before: ");
    describe_event(trial->difference, &trial->memory, pair->event);
    buffer_add_text(trial->difference, ", with the bytes ");
    describe_bytes(trial->difference, bytes[side], count);
    buffer_add_text(trial->difference, " at ");
    describe_address(trial->difference, pair->expected, first);
  }
  interrupt(pair->machine);
}

/* The original has a pointer to a private object here. */
static bool pointer_refines(Pair *pair, uint64_t address, ObjectId object) {
  bool is_big_endian = pair->machine->program->module->layout->is_big_endian;
  Lane lanes[2] = {{.object = object}, {.object = found_byte(pair, address).object}};
  uint32_t size = 0;
  for (; size < MAX_POINTER_BYTES; size++) {
    Byte bytes[] = {stored_in_original(pair, address + size), found_byte(pair, address + size)};
    if (bytes[0].object != object || bytes[0].part != size) break;
    if (bytes[1].poison || bytes[1].open) return false;
    for (uint32_t side = 0; side < 2; side++)
      lanes[side].bits = is_big_endian ? lanes[side].bits << 8 | bytes[side].bits
                                       : lanes[side].bits | (Bits)bytes[side].bits << 8 * size;
  }
  bool is_whole = object_near(pair->machine->memory, (uint64_t)lanes[0].bits) == object;
  return !is_whole || pair_up(trial_of(pair->machine), lanes[0], lanes[1]);
}

static void compare_byte(Pair *pair, uint64_t address) {
  if (!object_holds(pair->expected, address, 1)) return;
  Byte expected = expected_byte(pair, address), found = found_byte(pair, address);
  if (is_private(trial_of(pair->machine), expected.object)) {
    if (!expected.part && !pointer_refines(pair, address, expected.object)) report_bytes(pair, address);
    return;
  }
  /* Memory that was never written, or has been given back, may as well be poison. */
  if (expected.is_undef && expected.open == UINT8_MAX) return;
  unsigned wrong = found.poison | (found.open & ~(expected.is_undef ? expected.open : 0U)) |
                   ((expected.bits ^ found.bits) & ~(unsigned)expected.open);
  if (wrong & ~(unsigned)expected.poison) report_bytes(pair, address);
}

static void compare_pages(Pair *pair, PageArray pages, uint64_t shift) {
  for (uint32_t i = 0; i < pages.count; i++)
    for (uint32_t byte = 0; byte < PAGE_BYTES; byte++)
      if (pages.items[i]->bytes[byte].is_present) compare_byte(pair, pages.items[i]->address + byte - shift);
}

static void compare_object(Machine *machine, const Event *event, const Object *expected) {
  Counterpart counterpart = counterpart_of(trial_of(machine), expected->id);
  Pair pair = {machine,           event,  expected, object_at(machine->memory, counterpart.object),
               counterpart.shift, nullptr};
  if (!pair.found) return;
  compare_pages(&pair, expected->pages, 0);
  compare_pages(&pair, pair.found->pages, pair.shift);
}

static bool is_in_snapshot(const Snapshot *snapshot, ObjectId object) {
  for (uint32_t i = 0; i < snapshot->count; i++)
    if (snapshot->items[i].id == object) return true;
  return false;
}

static void compare_memory(Machine *machine, const Observation *expected, const Event *event) {
  for (uint32_t i = 0; i < expected->visible.count; i++)
    compare_object(machine, event, &expected->visible.items[i]);
  for (uint32_t i = 0; expected->sees_public && i < machine->memory->objects.count; i++) {
    Object unwritten = *machine->memory->objects.items[i];
    if (!unwritten.is_public || unwritten.is_dead || is_in_snapshot(&expected->visible, unwritten.id))
      continue;
    unwritten.pages.count = 0;
    compare_object(machine, event, &unwritten);
  }
}

/* The counterpart may be only a part of an object. */
static void overwrite_counterpart(Machine *machine, ObjectId id, uint32_t epoch) {
  Counterpart counterpart = counterpart_of(trial_of(machine), id);
  Object original = *object_at(machine->memory, id), *object = object_at(machine->memory, counterpart.object);
  if (!object) return;
  uint64_t size = original.end - original.start;
  if (object->id == id || (object->is_private && object->end - object->start <= size) ||
      size > MAX_COPIED_OBJECT) {
    overwrite_object(object, epoch, -counterpart.shift);
    return;
  }
  original.background = BACKGROUND_IMAGE;
  original.epoch = epoch;
  for (uint64_t address = original.start; address < original.end; address++)
    if (object_holds(object, address + counterpart.shift, 1))
      *stored_byte(machine->memory, object, address + counterpart.shift) =
          background_byte(machine, &original, address);
}

/* ---- Events ---- */

[[noreturn]] static void report_events(Machine *machine, const Event *expected, const Event *found) {
  Trial *trial = trial_of(machine);

  buffer_add_text(trial->difference, "  before: ");
  describe_event(trial->difference, &trial->memory, expected);
  buffer_add_text(trial->difference, "\n  after:  ");
  describe_event(trial->difference, &trial->memory, found);
  interrupt(machine);
}

bool replay_event(Machine *machine, const Event *event, Datum result) {
  Trial *trial = trial_of(machine);
  const Observation *expected = &trial->trace.items[MIN(trial->matched, trial->trace.count - 1)];
  bool is_expected = trial->matched < trial->trace.count && is_same_kind(&expected->event, event);
  if (event->may_be_read_ahead && !(is_expected && event_refines(trial, &expected->event, event)))
    return true;
  /* The two modules may know different things about the callee. */
  if ((is_answered(machine, event) && (!is_expected || only_reads(machine, event))) ||
      (only_reads(machine, event) && !is_expected)) {
    answer_call(machine, event, result);
    return true;
  }
  bool refines = is_expected && event_refines(trial, &expected->event, event);
  if (!refines && expected->is_replaceable && !(is_expected && expected->event.is_library_call))
    machine_stop(machine, ENDING_UNSUPPORTED, "a call was replaced, which may be right");
  if (!refines) report_events(machine, &expected->event, event);
  compare_memory(machine, expected, event);
  uint32_t epoch = ++trial->matched;
  if (trial->matched == trial->trace.count) machine_stop(machine, ENDING_NORMAL, nullptr);
  if (event->kind != EVENT_CALL) return true;

  if (expected->overwrites_public) overwrite_public_objects(&trial->memory, epoch);
  for (uint32_t i = 0; i < expected->overwritten.count; i++)
    overwrite_counterpart(machine, (ObjectId)expected->overwritten.items[i], epoch);
  if (expected->result.shape && expected->result.shape->count == result.shape->count)
    memcpy(result.lanes, expected->result.lanes, result.shape->count * sizeof(Lane));
  else if (!returns_argument(machine, event, result) && result.shape->count)
    machine_stop(machine, ENDING_UNSUPPORTED, "the type or attributes of a callee have changed");
  return !expected->unwinds;
}
