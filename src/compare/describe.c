/* The words of a counterexample. */
#include <inttypes.h>

#include "compare/trial.h"
#include "number/float_text.h"
#include "text/writer.h"

enum { MAX_SHOWN_LANES = 64, MAX_SHOWN_ELEMENTS = 40, MAX_SHOWN_LINES = 8 };

void describe_address(Buffer *out, const Object *object, uint64_t address) {
  static const char *const prefixes[] = {[OBJECT_INPUT] = "",
                                         [OBJECT_GLOBAL] = "@",
                                         [OBJECT_STACK] = "alloca %",
                                         [OBJECT_HEAP] = "an allocation"};
  buffer_add_format(out, "%s%.*s", prefixes[object->kind], STRING_ARGUMENTS(object->name));
  if (address != object->anchor) buffer_add_format(out, "%+" PRId64, (int64_t)(address - object->anchor));
}

void describe_lane(Buffer *out, const Memory *memory, const Slot *slot, Lane lane) {
  uint64_t words[] = {(uint64_t)lane.bits, (uint64_t)(lane.bits >> 64)};
  if (lane.is_poison) buffer_add_text(out, "poison");
  else if (lane.open == bits_mask(slot->width)) buffer_add_text(out, lane.is_undef ? "undef" : "any value");
  else if (lane.open && lane_is_nan(lane, slot)) buffer_add_text(out, "a NaN");
  else if (lane.object) describe_address(out, object_at(memory, lane.object), words[0]);
  else if (slot->kind == KIND_POINTER)
    buffer_add_format(out, lane.bits ? "address %#" PRIx64 : "null", words[0]);
  else if (slot->kind == KIND_FLOAT)
    float_print(out, bits_as_float(lane.bits, slot->type), FLOAT_SPELLING_LLVM_23);
  else if (slot->width == 1) buffer_add_text(out, lane.bits ? "true" : "false");
  else integer_print(out, integer_from_words(slot->width, words), AS_SIGNED);
  if (lane.is_poison || !lane.open || lane.open == bits_mask(slot->width) || lane_is_nan(lane, slot)) return;
  uint64_t open[] = {(uint64_t)lane.open, (uint64_t)(lane.open >> 64)};
  buffer_add_text(out, " but for the bits 0x");
  integer_print_hex(out, integer_from_words(slot->width, open), 1);
}

static void describe_value(Buffer *out, const Memory *memory, Datum value) {
  if (value.shape->count != 1) buffer_add_char(out, '<');
  for (uint32_t i = 0; i < MIN(value.shape->count, (uint32_t)MAX_SHOWN_LANES); i++) {
    if (i) buffer_add_text(out, ", ");
    describe_lane(out, memory, &value.shape->slots[i], value.lanes[i]);
  }
  if (value.shape->count != 1) buffer_add_text(out, value.shape->count > MAX_SHOWN_LANES ? ", ...>" : ">");
}

void describe_bytes(Buffer *out, const Byte *bytes, uint32_t count) {
  for (const Byte *byte = bytes; byte < bytes + count; byte++) {
    if (byte > bytes) buffer_add_char(out, ' ');
    if (byte->poison || byte->open) buffer_add_text(out, byte->poison ? "poison" : "??");
    else buffer_add_format(out, "%02X", byte->bits);
  }
}

static void describe_call(Buffer *out, const Memory *memory, const Event *event) {
  uint32_t count = event->operand_count;
  if (event->callee.length) buffer_add_format(out, "@%.*s", STRING_ARGUMENTS(event->callee));
  else describe_value(out, memory, event->operands[--count]);
  buffer_add_char(out, '(');
  for (uint32_t i = 0; i < count; i++) {
    if (i) buffer_add_text(out, ", ");
    describe_value(out, memory, event->operands[i]);
  }
  buffer_add_char(out, ')');
}

void describe_event(Buffer *out, const Memory *memory, const Event *event) {
  switch (event->kind) {
  case EVENT_CALL:
    buffer_add_text(out, "calls ");
    describe_call(out, memory, event);
    break;
  case EVENT_VOLATILE_LOAD:
  case EVENT_VOLATILE_STORE:
    buffer_add_text(out, event->kind == EVENT_VOLATILE_LOAD ? "makes a volatile load of "
                                                            : "makes a volatile store of ");
    describe_value(out, memory, event->operands[1]);
    buffer_add_text(out, event->kind == EVENT_VOLATILE_LOAD ? " bytes from " : " to ");
    describe_value(out, memory, event->operands[0]);
    break;
  case EVENT_RETURN:
    buffer_add_text(out, event->operands->shape->count ? "returns " : "returns");
    if (event->operands->shape->count) describe_value(out, memory, event->operands[0]);
    break;
  case EVENT_UNWIND: buffer_add_text(out, "unwinds"); break;
  }
}

/* ---- Inputs ---- */

static bool shares_line(const Invention *a, const Invention *b) {
  return a->object == b->object && a->epoch == b->epoch;
}

/* What one object held, from this invention on. An element that does not follow the last has its address. */
static void describe_contents(Buffer *out, const Trial *trial, const Invention *first, Module *module) {
  const Object *object = object_at(&trial->memory, first->object);
  const Invention *previous = nullptr;
  uint32_t shown = 0;
  buffer_add_text(out, "  ");
  if (first->epoch) buffer_add_format(out, "after event %u, ", first->epoch);
  for (const Invention *next = first; next < trial->inventions.items + trial->inventions.count; next++) {
    if (!shares_line(first, next)) continue;
    if (shown++ == MAX_SHOWN_ELEMENTS) {
      buffer_add_text(out, ", ...");
      break;
    }
    if (previous && next->address == previous->address + previous->slot.size &&
        next->slot.type == previous->slot.type) {
      buffer_add_text(out, ", ");
    } else {
      if (previous) buffer_add_text(out, "; ");
      describe_address(out, object, next->address);
      buffer_add_text(out, " holds ");
      text_write_type(module, next->slot.type, out);
      buffer_add_char(out, ' ');
    }
    describe_lane(out, &trial->memory, &next->slot, next->lane);
    previous = next;
  }
  buffer_add_char(out, '\n');
}

static void describe_memory(Buffer *out, const Trial *trial, Module *module) {
  const Invention *lines[MAX_SHOWN_LINES];
  uint32_t count = 0;
  for (uint32_t i = 0; i < trial->inventions.count && count < MAX_SHOWN_LINES; i++) {
    const Invention *invention = &trial->inventions.items[i];
    uint32_t line = 0;
    while (line < count && !shares_line(lines[line], invention)) line++;
    if (line == count) describe_contents(out, trial, lines[count++] = invention, module);
  }
}

static void describe_answer(Buffer *out, const Memory *memory, const Observation *call) {
  describe_call(out, memory, &call->event);
  if (call->unwinds) {
    buffer_add_text(out, " unwinds");
  } else if (call->result.shape && call->result.shape->count) {
    buffer_add_text(out, " gives ");
    describe_value(out, memory, call->result);
  }
  buffer_add_char(out, '\n');
}

void describe_inputs(Buffer *out, const Trial *trial, const Function *fn) {
  for (uint32_t i = 0, unnamed = 0; i < fn->argument_count; i++) {
    String name = symbol_text(fn->module, notes_of(fn, function_argument(fn, i))->name);
    if (name.length) buffer_add_format(out, "  %%%.*s = ", STRING_ARGUMENTS(name));
    else buffer_add_format(out, "  %%%u = ", unnamed++);
    describe_value(out, &trial->memory, trial->arguments.items[i]);
    buffer_add_char(out, '\n');
  }
  describe_memory(out, trial, fn->module);
  for (uint32_t i = 0; i < MIN(trial->answers.count, (uint32_t)MAX_SHOWN_LINES); i++) {
    buffer_add_text(out, "  ");
    describe_answer(out, &trial->memory, &trial->answers.items[i]);
  }
  for (uint32_t i = 0; i < MIN(trial->matched, (uint32_t)MAX_SHOWN_LINES); i++) {
    if (trial->trace.items[i].event.kind != EVENT_CALL) continue;
    buffer_add_format(out, "  event %u: ", i + 1);
    describe_answer(out, &trial->memory, &trial->trace.items[i]);
  }
}
