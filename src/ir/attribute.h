/* Attributes, interned as sets, and as lists of one set each for a function, its result and its parameters.
 * Sets and lists are immutable: an edit returns another handle. */
#pragma once

#include "ir/module.h"

typedef enum AttributeKind {
#define ATTRIBUTE(identifier, ...) ATTRIBUTE_##identifier,
#include "ir/attributes.def"
  ATTRIBUTE_STRING, /* "key" or "key"="value" */
} AttributeKind;

enum { ATTRIBUTE_KEYWORD_COUNT = ATTRIBUTE_STRING };

/* What `Attribute.value` holds. */
typedef enum AttributeForm : uint8_t {
  ATTRIBUTE_FORM_FLAG,       /* 0 */
  ATTRIBUTE_FORM_NUMBER,     /* The number, packed as in LLVM 22's bitcode. Alignments are in bytes. */
  ATTRIBUTE_FORM_TYPE,       /* A Type. */
  ATTRIBUTE_FORM_RANGE,      /* A Constant: the array of the lower and the upper bound. */
  ATTRIBUTE_FORM_RANGE_LIST, /* A Constant: an array of i64, two bounds for each range. */
} AttributeForm;

enum { PLACE_FUNCTION = 1, PLACE_PARAMETER = 2, PLACE_RESULT = 4 };
typedef enum AttributeMerging : uint8_t { MERGE_SAME, MERGE_DROPPED, MERGE_SMALLER } AttributeMerging;

typedef struct AttributeInfo {
  const char *keyword;
  AttributeForm form;
  uint8_t places;
  AttributeMerging merging;
  uint8_t bitcode_code;
} AttributeInfo;

extern const AttributeInfo attribute_table[ATTRIBUTE_KEYWORD_COUNT];

typedef struct Attribute {
  AttributeKind kind;
  Symbol key;     /* ATTRIBUTE_STRING only, whose value is a Symbol too. */
  uint64_t value; /* See AttributeForm. */
} Attribute;

typedef struct AttributeSetRow {
  uint64_t present[2]; /* A bit for each kind. */
  uint32_t count;
  uint32_t excluded_memory; /* The MemoryEffects that `memory` rules out, at hand since every pass asks. */
  Attribute items[];        /* In printing order: by kind, and strings by key. */
} AttributeSetRow;

static_assert(ATTRIBUTE_STRING < 128, "`present` has a bit for each kind");

/* Takes the attributes in any order. Of two with one kind and key, the later wins. */
AttributeSet attribute_set(Module *module, const Attribute *attributes, uint32_t count);
AttributeSet attributes_with(Module *module, AttributeSet set, Attribute attribute);
AttributeSet attributes_without(Module *module, AttributeSet set, AttributeKind kind);
AttributeSet attributes_without_string(Module *module, AttributeSet set, const char *key);

static inline const AttributeSetRow *attribute_set_row(const Module *module, AttributeSet set) {
  return module->attribute_sets.rows.items[set];
}

static inline bool attributes_have(const Module *module, AttributeSet set, AttributeKind kind) {
  return attribute_set_row(module, set)->present[kind / 64] >> kind % 64 & 1;
}

/* The attribute's value, or `otherwise` if the set lacks it. */
uint64_t attributes_value(const Module *module, AttributeSet set, AttributeKind kind, uint64_t otherwise);
/* Null if the set lacks it. */
const Attribute *attributes_find_string(const Module *module, AttributeSet set, const char *key);
/* The string attribute's value; empty if the set lacks it. */
String attributes_string(const Module *module, AttributeSet set, const char *key);
/* False under "no-builtins" or "no-builtin-NAME". */
bool attributes_allow_builtin(const Module *module, AttributeSet set, String name);

/* Parameter N is at SLOT_PARAMETER + N. */
enum { SLOT_FUNCTION, SLOT_RESULT, SLOT_PARAMETER };

typedef struct AttributeListRow {
  uint32_t count; /* Trailing empty sets are left out. */
  AttributeSet slots[];
} AttributeListRow;

AttributeList attribute_list(Module *module, const AttributeSet *slots, uint32_t count);
AttributeList attribute_list_with_slot(Module *module, AttributeList list, uint32_t slot, AttributeSet set);
AttributeList attribute_list_with(Module *module, AttributeList list, uint32_t slot, Attribute attribute);
AttributeList attribute_list_without(Module *module, AttributeList list, uint32_t slot, AttributeKind kind);
/* What holds for one call that stands for two. Fails if they differ in an attribute that must be kept. */
bool attribute_list_intersect(Module *module, AttributeList a, AttributeList b, AttributeList *common);

static inline const AttributeListRow *attribute_list_row(const Module *module, AttributeList list) {
  return module->attribute_lists.rows.items[list];
}

static inline AttributeSet attribute_slot(const Module *module, AttributeList list, uint32_t slot) {
  const AttributeListRow *row = attribute_list_row(module, list);
  return slot < row->count ? row->slots[slot] : NO_ATTRIBUTES;
}

static inline bool attribute_list_has(const Module *module, AttributeList list, uint32_t slot,
                                      AttributeKind kind) {
  return attributes_have(module, attribute_slot(module, list, slot), kind);
}

/* The value of `memory(...)`: two Access bits for each location. */
typedef uint32_t MemoryEffects;
typedef enum Access { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_READ_WRITE } Access;

typedef enum MemoryLocation {
  MEMORY_ARGUMENTS,
  MEMORY_INACCESSIBLE,
  MEMORY_ERRNO,
  MEMORY_OTHER,
  MEMORY_TARGET_0,
  MEMORY_TARGET_1,
  MEMORY_LOCATION_COUNT
} MemoryLocation;

enum { MEMORY_READS_ALL = 0x555, MEMORY_WRITES_ALL = 0xAAA, MEMORY_ANYTHING = 0xFFF };
#define MEMORY_ONLY(location, access) ((MemoryEffects)(access) << 2 * (location))

static inline MemoryEffects attributes_memory(const Module *module, AttributeSet set) {
  return MEMORY_ANYTHING & ~attribute_set_row(module, set)->excluded_memory;
}

static inline Access memory_access(MemoryEffects effects, MemoryLocation location) {
  return (Access)(effects >> 2 * location & ACCESS_READ_WRITE);
}

/* The value of `captures(...)` has these bits for the return value, and above them for any other way. */
enum {
  CAPTURES_ADDRESS_IS_NULL = 1,
  CAPTURES_ADDRESS = 2 | CAPTURES_ADDRESS_IS_NULL,
  CAPTURES_READ_PROVENANCE = 4,
  CAPTURES_PROVENANCE = 8 | CAPTURES_READ_PROVENANCE,
  CAPTURES_OTHER_SHIFT = 4,
  CAPTURES_ANYTHING = 0xFF,
};

/* The bits of `allockind(...)`. */
enum {
  ALLOCATION_ALLOC = 1,
  ALLOCATION_REALLOC = 2,
  ALLOCATION_FREE = 4,
  ALLOCATION_UNINITIALIZED = 8,
  ALLOCATION_ZEROED = 16,
  ALLOCATION_ALIGNED = 32,
};

/* What arithmetic does with subnormal numbers. The value of `denormal_fpenv` has two bits for each side, and
 * above those the same for `float`. */
typedef enum DenormalMode {
  DENORMAL_IEEE,
  DENORMAL_PRESERVE_SIGN,
  DENORMAL_POSITIVE_ZERO,
  DENORMAL_DYNAMIC
} DenormalMode;
typedef enum Side { SIDE_OUTPUT, SIDE_INPUT } Side;
enum { DENORMAL_MODE_BITS = 2, DENORMAL_FLOAT_SHIFT = 2 * DENORMAL_MODE_BITS };

/* From that attribute, or from the strings that say the same up to LLVM 22. */
DenormalMode attributes_denormal_mode(const Module *module, AttributeSet set, bool is_float, Side side);
