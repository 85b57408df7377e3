#include "ir/attribute.h"

#include <stdlib.h>

enum { F = PLACE_FUNCTION, P = PLACE_PARAMETER, R = PLACE_RESULT };

const AttributeInfo attribute_table[ATTRIBUTE_KEYWORD_COUNT] = {
#define ATTRIBUTE(identifier, keyword, form, places, merging, code)                                          \
  {keyword, ATTRIBUTE_FORM_##form, places, MERGE_##merging, code},
#include "ir/attributes.def"
};

typedef struct SortKey {
  Attribute attribute;
  String key;
  uint32_t position;
} SortKey;

static int compare_sort_keys(const void *left, const void *right) {
  const SortKey *a = left, *b = right;
  if (a->attribute.kind != b->attribute.kind) return a->attribute.kind < b->attribute.kind ? -1 : 1;
  if (a->attribute.key != b->attribute.key) return string_compare(a->key, b->key);
  return a->position < b->position ? -1 : 1;
}

static bool same_name(Attribute a, Attribute b) { return a.kind == b.kind && a.key == b.key; }

static AttributeSet intern_sorted(Module *module, const Attribute *items, uint32_t count) {
  if (!count) return NO_ATTRIBUTES;
  AttributeSetRow head = {.count = count};
  for (uint32_t i = 0; i < count; i++) {
    head.present[items[i].kind / 64] |= UINT64_C(1) << items[i].kind % 64;
    if (items[i].kind == ATTRIBUTE_MEMORY) head.excluded_memory = ~(uint32_t)items[i].value;
  }
  return pool_intern(&module->arena, &module->attribute_sets,
                     (RowBytes){&head, sizeof head, items, count * sizeof *items});
}

AttributeSet attribute_set(Module *module, const Attribute *attributes, uint32_t count) {
  if (count <= 1) return intern_sorted(module, attributes, count);
  ArenaMark mark = arena_mark(&module->scratch);
  SortKey *keys = arena_allocate(&module->scratch, count * sizeof *keys);
  for (uint32_t i = 0; i < count; i++)
    keys[i] = (SortKey){attributes[i], symbol_text(module, attributes[i].key), i};
  qsort(keys, count, sizeof *keys, compare_sort_keys);
  Attribute *sorted = arena_allocate(&module->scratch, count * sizeof *sorted);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < count; i++)
    if (i + 1 == count || !same_name(keys[i].attribute, keys[i + 1].attribute))
      sorted[kept++] = keys[i].attribute;
  AttributeSet set = intern_sorted(module, sorted, kept);
  arena_release(&module->scratch, mark);
  return set;
}

static const Attribute *find(const Module *module, AttributeSet set, Attribute name) {
  if (!attributes_have(module, set, name.kind)) return nullptr;
  const AttributeSetRow *row = attribute_set_row(module, set);
  for (uint32_t i = 0; i < row->count; i++)
    if (same_name(row->items[i], name)) return &row->items[i];
  return nullptr;
}

/* Takes out the attribute of this name, and puts in the given one if `adds`. */
static AttributeSet edit_set(Module *module, AttributeSet set, Attribute attribute, bool adds) {
  const Attribute *old = find(module, set, attribute);
  if (adds ? old && old->value == attribute.value : !old) return set;
  const AttributeSetRow *row = attribute_set_row(module, set);
  ArenaMark mark = arena_mark(&module->scratch);
  Attribute *items = arena_new(&module->scratch, Attribute, row->count + 1);
  uint32_t count = 0;
  for (uint32_t i = 0; i < row->count; i++)
    if (&row->items[i] != old) items[count++] = row->items[i];
  if (adds) items[count++] = attribute;
  set = adds ? attribute_set(module, items, count) : intern_sorted(module, items, count);
  arena_release(&module->scratch, mark);
  return set;
}

AttributeSet attributes_with(Module *module, AttributeSet set, Attribute attribute) {
  return edit_set(module, set, attribute, true);
}

AttributeSet attributes_without(Module *module, AttributeSet set, AttributeKind kind) {
  return edit_set(module, set, (Attribute){.kind = kind}, false);
}

AttributeSet attributes_without_string(Module *module, AttributeSet set, const char *key) {
  const Attribute *old = attributes_find_string(module, set, key);
  return old ? edit_set(module, set, *old, false) : set;
}

uint64_t attributes_value(const Module *module, AttributeSet set, AttributeKind kind, uint64_t otherwise) {
  const Attribute *found = find(module, set, (Attribute){.kind = kind});
  return found ? found->value : otherwise;
}

const Attribute *attributes_find_string(const Module *module, AttributeSet set, const char *key) {
  if (!attributes_have(module, set, ATTRIBUTE_STRING)) return nullptr;
  Symbol symbol = symbol_find(module, string_from(key));
  return symbol ? find(module, set, (Attribute){.kind = ATTRIBUTE_STRING, .key = symbol}) : nullptr;
}

String attributes_string(const Module *module, AttributeSet set, const char *key) {
  const Attribute *found = attributes_find_string(module, set, key);
  return symbol_text(module, found ? (Symbol)found->value : NO_SYMBOL);
}

bool attributes_allow_builtin(const Module *module, AttributeSet set, String name) {
  const AttributeSetRow *row = attribute_set_row(module, set);
  String prefix = STRING("no-builtin-");
  for (uint32_t i = 0; i < row->count; i++) {
    String key = symbol_text(module, row->items[i].key);
    if (string_equal(key, STRING("no-builtins"))) return false;
    if (string_starts_with(key, prefix) && string_equal(string_skip(key, prefix.length), name)) return false;
  }
  return true;
}

AttributeList attribute_list(Module *module, const AttributeSet *slots, uint32_t count) {
  while (count && !slots[count - 1]) count--;
  if (!count) return NO_ATTRIBUTE_LIST;
  AttributeListRow head = {count};
  return pool_intern(&module->arena, &module->attribute_lists,
                     (RowBytes){&head, sizeof head, slots, count * sizeof *slots});
}

AttributeList attribute_list_with_slot(Module *module, AttributeList list, uint32_t slot, AttributeSet set) {
  if (attribute_slot(module, list, slot) == set) return list;
  ArenaMark mark = arena_mark(&module->scratch);
  uint32_t count = MAX(attribute_list_row(module, list)->count, slot + 1);
  AttributeSet *slots = arena_new(&module->scratch, AttributeSet, count);
  for (uint32_t i = 0; i < count; i++) slots[i] = i == slot ? set : attribute_slot(module, list, i);
  list = attribute_list(module, slots, count);
  arena_release(&module->scratch, mark);
  return list;
}

AttributeList attribute_list_with(Module *module, AttributeList list, uint32_t slot, Attribute attribute) {
  return attribute_list_with_slot(module, list, slot,
                                  attributes_with(module, attribute_slot(module, list, slot), attribute));
}

AttributeList attribute_list_without(Module *module, AttributeList list, uint32_t slot, AttributeKind kind) {
  return attribute_list_with_slot(module, list, slot,
                                  attributes_without(module, attribute_slot(module, list, slot), kind));
}

static AttributeMerging merging_of(const Module *module, AttributeSet set, AttributeKind kind) {
  if (kind == ATTRIBUTE_STRING) return MERGE_SAME;
  /* With `byval`, the alignment is part of the calling convention. */
  if (kind == ATTRIBUTE_ALIGN && attributes_have(module, set, ATTRIBUTE_BYVAL)) return MERGE_SAME;
  return attribute_table[kind].merging;
}

/* Weakens `*common` by each attribute of `set` that `other` lacks or has with another value. */
static bool weaken_by_differences(Module *module, AttributeSet set, AttributeSet other,
                                  AttributeSet *common) {
  const AttributeSetRow *row = attribute_set_row(module, set);
  for (uint32_t i = 0; i < row->count; i++) {
    Attribute attribute = row->items[i];
    const Attribute *twin = find(module, other, attribute);
    if (twin && twin->value == attribute.value) continue;
    AttributeMerging merging = merging_of(module, set, attribute.kind);
    if (merging == MERGE_SAME) return false;
    if (twin) attribute.value = MIN(attribute.value, twin->value);
    *common = edit_set(module, *common, attribute, twin && merging == MERGE_SMALLER);
  }
  return true;
}

bool attribute_list_intersect(Module *module, AttributeList a, AttributeList b, AttributeList *common) {
  AttributeList result = a;
  uint32_t count =
      a == b ? 0 : MAX(attribute_list_row(module, a)->count, attribute_list_row(module, b)->count);
  for (uint32_t slot = 0; slot < count; slot++) {
    AttributeSet left = attribute_slot(module, a, slot), right = attribute_slot(module, b, slot), both = left;
    if (!weaken_by_differences(module, left, right, &both) ||
        !weaken_by_differences(module, right, left, &both))
      return false;
    result = attribute_list_with_slot(module, result, slot, both);
  }
  *common = result;
  return true;
}

DenormalMode attributes_denormal_mode(const Module *module, AttributeSet set, bool is_float, Side side) {
  if (attributes_have(module, set, ATTRIBUTE_DENORMAL_FPENV))
    return attributes_value(module, set, ATTRIBUTE_DENORMAL_FPENV, 0) >>
               (is_float * DENORMAL_FLOAT_SHIFT + side * DENORMAL_MODE_BITS) &
           DENORMAL_DYNAMIC;
  String modes = is_float ? attributes_string(module, set, "denormal-fp-math-f32") : (String){};
  if (!modes.length) modes = attributes_string(module, set, "denormal-fp-math");
  String mode = string_split(&modes, ',');
  if (side == SIDE_INPUT && modes.length) mode = modes;
  if (!mode.length || string_is(mode, "ieee")) return DENORMAL_IEEE;
  if (string_is(mode, "preserve-sign")) return DENORMAL_PRESERVE_SIGN;
  return string_is(mode, "positive-zero") ? DENORMAL_POSITIVE_ZERO : DENORMAL_DYNAMIC;
}
