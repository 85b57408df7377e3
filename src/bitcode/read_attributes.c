/* Attribute groups, each of which is the set for one slot, and the lists that are made of them. */
#include "bitcode/reader.h"

#include "upgrade/upgrade.h"

#include <inttypes.h>

/* LLVM 21 replaced `nocapture`, and LLVM 15 gave `uwtable` a value. */
enum { CODE_NOCAPTURE = 11, UWTABLE_DEFAULT = 2 };

typedef struct GroupReader {
  Reader *reader;
  uint32_t slot;
  Array(Attribute) attributes;
  MemoryEffects old_effects; /* What the flags of LLVM 15 and earlier leave. */
} GroupReader;

static void add(GroupReader *group, AttributeKind kind, uint64_t value) {
  array_push(&group->reader->arena, &group->attributes, (Attribute){.kind = kind, .value = value});
}

static bool accept_old_memory_flag(GroupReader *group, uint64_t code) {
  for (size_t i = 0; group->slot == SLOT_FUNCTION && i < OLD_MEMORY_ATTRIBUTE_COUNT; i++) {
    if (old_memory_attributes[i].bitcode_code != code) continue;
    group->old_effects &= old_memory_attributes[i].allowed;
    return true;
  }
  return false;
}

static AttributeKind kind_of_code(Reader *reader, uint64_t code, AttributeForm form) {
  for (AttributeKind kind = 0; kind < ATTRIBUTE_STRING; kind++)
    if (attribute_table[kind].bitcode_code == code && attribute_table[kind].form == form) return kind;
  reader->stream.code = (uint32_t)code;
  fail_on_code(reader, "an attribute");
}

static AttributeKind take_kind(Reader *reader, AttributeForm form) {
  return kind_of_code(reader, take(&reader->stream), form);
}

static void take_flag(GroupReader *group) {
  Reader *reader = group->reader;
  uint64_t code = take(&reader->stream);
  if (accept_old_memory_flag(group, code)) return;
  if (code == CODE_NOCAPTURE) add(group, ATTRIBUTE_CAPTURES, 0);
  else if (code == attribute_table[ATTRIBUTE_UWTABLE].bitcode_code)
    add(group, ATTRIBUTE_UWTABLE, UWTABLE_DEFAULT);
  else add(group, kind_of_code(reader, code, ATTRIBUTE_FORM_FLAG), 0);
}

/* Until LLVM 21 there were three locations, and the last stood for errno and everything else. */
static uint64_t decode_memory(Reader *reader, uint64_t stored) {
  uint32_t version = check_below(&reader->stream, stored >> MEMORY_VERSION_SHIFT, MEMORY_VERSION_NEWEST + 1,
                                 "version of 'memory'");
  uint64_t effects = stored & low_bits(MEMORY_VERSION_SHIFT);
  return version ? effects
                 : effects | MEMORY_ONLY(MEMORY_OTHER, memory_access((MemoryEffects)effects, MEMORY_ERRNO));
}

static bool number_is_valid(AttributeKind kind, uint64_t number) {
  switch (kind) {
  case ATTRIBUTE_ALIGN:
  case ATTRIBUTE_ALIGNSTACK:
    return is_power_of_two(number) && floor_log2(number) + 1 < STORED_ALIGNMENT_LIMIT;
  case ATTRIBUTE_UWTABLE: return number && number <= UWTABLE_DEFAULT;
  case ATTRIBUTE_MEMORY: return number <= MEMORY_ANYTHING;
  case ATTRIBUTE_CAPTURES:
  case ATTRIBUTE_DENORMAL_FPENV: return number <= UINT8_MAX;
  default: return true;
  }
}

static void take_number(GroupReader *group) {
  Reader *reader = group->reader;
  AttributeKind kind = take_kind(reader, ATTRIBUTE_FORM_NUMBER);
  uint64_t number = take(&reader->stream);
  if (kind == ATTRIBUTE_MEMORY) number = decode_memory(reader, number);
  if (!number_is_valid(kind, number))
    fail(reader, "'%s' cannot have the value %" PRIu64, attribute_table[kind].keyword, number);
  if (kind == ATTRIBUTE_DEAD_ON_RETURN_BYTES && number == UINT64_MAX) add(group, ATTRIBUTE_DEAD_ON_RETURN, 0);
  else add(group, kind, number);
}

static Constant take_range_list(Reader *reader) {
  uint32_t count = take_32(&reader->stream, "count of ranges");
  if (take_integer_type(reader) != TYPE_I64) fail(reader, "a list of ranges must have 64-bit bounds");
  reader->handles.count = 0;
  for (uint32_t i = 0; i < count; i++) take_bounds(reader, TYPE_I64);
  return constant_aggregate(reader->module, type_array(reader->module, TYPE_I64, reader->handles.count),
                            (const Constant *)reader->handles.items);
}

static void take_attribute(GroupReader *group) {
  Reader *reader = group->reader;
  StreamReader *stream = &reader->stream;
  AttributeKind kind;
  uint64_t form = take(stream);
  switch (form) {
  case STORED_FLAG: take_flag(group); break;
  case STORED_NUMBER: take_number(group); break;
  case STORED_KEY:
  case STORED_KEY_AND_VALUE: {
    Attribute attribute = {ATTRIBUTE_STRING, symbol_intern(reader->module, take_terminated_text(stream)),
                           NO_SYMBOL};
    if (form == STORED_KEY_AND_VALUE)
      attribute.value = symbol_intern(reader->module, take_terminated_text(stream));
    array_push(&reader->arena, &group->attributes, attribute);
    break;
  }
  case STORED_TYPE:
    kind = take_kind(reader, ATTRIBUTE_FORM_TYPE);
    add(group, kind, take_type(reader));
    break;
  case STORED_RANGE:
    kind = take_kind(reader, ATTRIBUTE_FORM_RANGE);
    add(group, kind, take_range(reader));
    break;
  case STORED_RANGE_LIST:
    kind = take_kind(reader, ATTRIBUTE_FORM_RANGE_LIST);
    add(group, kind, take_range_list(reader));
    break;
  default: stream_fail_range(stream, form, "attribute form");
  }
}

void bitcode_read_attribute_groups(Reader *reader, AttributeGroups *groups) {
  StreamReader *stream = &reader->stream;
  GroupReader group = {.reader = reader};
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code != ATTRIBUTES_GROUP) fail_on_code(reader, "an attribute group");
    uint64_t number = take(stream);
    group.slot = take_32(stream, "attribute slot") + 1;
    group.attributes.count = 0;
    group.old_effects = MEMORY_ANYTHING;
    while (operands_left(stream)) take_attribute(&group);
    if (group.old_effects != MEMORY_ANYTHING) add(&group, ATTRIBUTE_MEMORY, group.old_effects);
    map_set(&reader->arena, &groups->sets, number,
            attribute_set(reader->module, group.attributes.items, group.attributes.count) + 1);
    map_set(&reader->arena, &groups->slots, number, group.slot);
  }
}

void bitcode_read_attribute_lists(Reader *reader, const AttributeGroups *groups) {
  StreamReader *stream = &reader->stream;
  IndexArray *slots = &reader->handles;
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code != ATTRIBUTES_LIST) fail_on_code(reader, "an attribute list");
    slots->count = 0;
    while (operands_left(stream)) {
      uint64_t number = take(stream);
      uint32_t set = map_get(&groups->sets, number), slot = map_get(&groups->slots, number);
      if (!set) stream_fail_range(stream, number, "attribute group");
      if (slot >= slots->count)
        charge_allowance(reader, (slot + UINT64_C(1) - slots->count) * sizeof(AttributeSet));
      array_extend(&reader->arena, slots, (size_t)slot + 1);
      if (slots->items[slot]) fail(reader, "an attribute list has two groups for one slot");
      slots->items[slot] = set - 1;
    }
    array_push(&reader->arena, &reader->attribute_lists,
               attribute_list(reader->module, (const AttributeSet *)slots->items, slots->count));
  }
}
