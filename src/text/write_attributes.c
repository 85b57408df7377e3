/* Writes attributes, their numbered groups, and calling conventions. */
#include "number/integer.h"
#include "text/writing.h"

static void put_memory_effects(Writer *writer, MemoryEffects effects) {
  Access usual = memory_access(effects, MEMORY_OTHER);
  uint32_t written = usual != ACCESS_NONE || !effects;
  if (written) put(writer, keyword_for(KEYWORDS_ACCESS, usual));
  for (MemoryLocation location = 0; location < MEMORY_LOCATION_COUNT; location++) {
    if (memory_access(effects, location) == usual) continue;
    put_comma(writer, written++);
    put(writer, keyword_for(KEYWORDS_MEMORY_LOCATION, location));
    put_text(writer, ": ");
    put(writer, keyword_for(KEYWORDS_ACCESS, memory_access(effects, location)));
  }
}

static void put_capture_set(Writer *writer, uint32_t bits) {
  if (bits) put_keyword_set(writer, KEYWORDS_CAPTURES, bits, ", ");
  else put_text(writer, "none");
}

static void put_captures(Writer *writer, uint32_t value) {
  uint32_t other = value >> CAPTURES_OTHER_SHIFT, returned = value & (uint32_t)low_bits(CAPTURES_OTHER_SHIFT);
  if (other || !returned) put_capture_set(writer, other);
  if (other == returned) return;
  put_text(writer, other ? ", ret: " : "ret: ");
  put_capture_set(writer, returned);
}

static void put_denormal_pair(Writer *writer, uint32_t pair) {
  uint32_t output = pair & DENORMAL_DYNAMIC, input = pair >> DENORMAL_MODE_BITS;
  put(writer, keyword_for(KEYWORDS_DENORMAL_MODE, output));
  if (input == output) return;
  put_char(writer, '|');
  put(writer, keyword_for(KEYWORDS_DENORMAL_MODE, input));
}

static void put_denormal_modes(Writer *writer, uint32_t value) {
  uint32_t usual = value & (uint32_t)low_bits(DENORMAL_FLOAT_SHIFT), of_float = value >> DENORMAL_FLOAT_SHIFT;
  if (usual || !of_float) put_denormal_pair(writer, usual);
  if (usual == of_float) return;
  put_text(writer, usual ? ", float: " : "float: ");
  put_denormal_pair(writer, of_float);
}

/* What stands in the parentheses. */
static void put_number_payload(Writer *writer, Attribute attribute) {
  uint32_t high = (uint32_t)(attribute.value >> 32), low = (uint32_t)attribute.value;
  switch (attribute.kind) {
  case ATTRIBUTE_ALLOCKIND:
    put_char(writer, '"');
    put_keyword_set(writer, KEYWORDS_ALLOCATION_KIND, low, ",");
    put_char(writer, '"');
    break;
  case ATTRIBUTE_ALLOCSIZE:
  case ATTRIBUTE_VSCALE_RANGE:
    put_number(writer, high);
    if (attribute.kind == ATTRIBUTE_ALLOCSIZE && low == UINT32_MAX) break;
    put_char(writer, ',');
    put_number(writer, low);
    break;
  case ATTRIBUTE_CAPTURES: put_captures(writer, low); break;
  case ATTRIBUTE_DENORMAL_FPENV: put_denormal_modes(writer, low); break;
  case ATTRIBUTE_MEMORY: put_memory_effects(writer, low); break;
  case ATTRIBUTE_NOFPCLASS: put_keyword_set(writer, KEYWORDS_FLOAT_CLASS, low, " "); break;
  case ATTRIBUTE_UWTABLE: put(writer, keyword_for(KEYWORDS_UNWIND_TABLE, low)); break;
  default: put_number(writer, attribute.value);
  }
}

/* Two numbers from `first` on, which are numbers even if they are of type i1. */
static void put_bounds(Writer *writer, Constant bounds, uint64_t first) {
  for (uint32_t i = 0; i < 2; i++) {
    const ConstantRow *row =
        constant_row(writer->module, constant_element(writer->module, bounds, first + i));
    put_comma(writer, i);
    integer_print(writer->out, integer_from_words(type_width(writer->module, row->type), constant_words(row)),
                  AS_SIGNED);
  }
}

static void put_ranges(Writer *writer, AttributeForm form, Constant bounds) {
  const TypeRow *array = type_row(writer->module, constant_type(writer->module, bounds));
  if (form == ATTRIBUTE_FORM_RANGE) {
    put_type(writer, array->element);
    put_char(writer, ' ');
    put_bounds(writer, bounds, 0);
    return;
  }
  for (uint64_t first = 0; first + 1 < array->length; first += 2) {
    put_text(writer, first ? ", (" : "(");
    put_bounds(writer, bounds, first);
    put_char(writer, ')');
  }
}

static void put_attribute(Writer *writer, Attribute attribute, bool is_in_group) {
  put_char(writer, ' ');
  if (attribute.kind == ATTRIBUTE_STRING) {
    put_quoted(writer, symbol_text(writer->module, attribute.key));
    put_option(writer, "=", (Symbol)attribute.value);
    return;
  }
  const AttributeInfo *info = &attribute_table[attribute.kind];
  put_text(writer, info->keyword);
  if (info->form == ATTRIBUTE_FORM_FLAG) return;
  if (attribute.kind == ATTRIBUTE_UWTABLE && attribute.value == UNWIND_TABLE_ASYNC) return;
  if (attribute.kind == ATTRIBUTE_ALIGN || (attribute.kind == ATTRIBUTE_ALIGNSTACK && is_in_group)) {
    put_char(writer, is_in_group ? '=' : ' ');
    put_number(writer, attribute.value);
    return;
  }
  put_char(writer, '(');
  if (info->form == ATTRIBUTE_FORM_NUMBER) put_number_payload(writer, attribute);
  else if (info->form == ATTRIBUTE_FORM_TYPE) put_type(writer, (Type)attribute.value);
  else put_ranges(writer, info->form, (Constant)attribute.value);
  put_char(writer, ')');
}

static void spell_attributes(Writer *writer, uint32_t set) {
  const AttributeSetRow *row = attribute_set_row(writer->module, (AttributeSet)set);
  for (uint32_t i = 0; i < row->count; i++) put_attribute(writer, row->items[i], false);
}

void put_attributes(Writer *writer, AttributeSet set) {
  if (set) put_cached(writer, &writer->attribute_sets, set, spell_attributes);
}

static void spell_attribute_comment(Writer *writer, uint32_t set) {
  const AttributeSetRow *row = attribute_set_row(writer->module, (AttributeSet)set);
  put_text(writer, "; Function Attrs:");
  for (uint32_t i = 0; i < row->count && row->items[i].kind != ATTRIBUTE_STRING; i++)
    put_attribute(writer, row->items[i], false);
  put_char(writer, '\n');
}

void put_attribute_comment(Writer *writer, AttributeSet set) {
  const AttributeSetRow *row = attribute_set_row(writer->module, set);
  if (row->count && row->items[0].kind != ATTRIBUTE_STRING)
    put_cached(writer, &writer->attribute_comments, set, spell_attribute_comment);
}

uint32_t attribute_group_number(Writer *writer, AttributeSet set) {
  array_extend(&writer->arena, &writer->group_numbers, (size_t)set + 1);
  if (!writer->group_numbers.items[set]) {
    array_push(&writer->arena, &writer->groups, set);
    writer->group_numbers.items[set] = writer->groups.count;
  }
  return writer->group_numbers.items[set] - 1;
}

void put_attribute_group_number(Writer *writer, AttributeSet set) {
  if (!set) return;
  put_text(writer, " #");
  put_number(writer, attribute_group_number(writer, set));
}

void put_attribute_groups(Writer *writer) {
  if (writer->groups.count) put_char(writer, '\n');
  for (uint32_t number = 0; number < writer->groups.count; number++) {
    const AttributeSetRow *row = attribute_set_row(writer->module, writer->groups.items[number]);
    put_text(writer, "attributes #");
    put_number(writer, number);
    put_text(writer, " = {");
    for (uint32_t i = 0; i < row->count; i++) put_attribute(writer, row->items[i], true);
    put_text(writer, " }\n");
  }
}

void put_calling_convention(Writer *writer, uint32_t convention) {
  if (convention == CONVENTION_C) return;
  String keyword = keyword_for(KEYWORDS_CONVENTION, convention);
  put_text(writer, keyword.length ? " " : " cc");
  if (keyword.length) put(writer, keyword);
  else put_number(writer, convention);
}
