/* The fields of debug information nodes. One schema, debug_nodes.def, drives readers, writers and verifier.
 *
 * A node's plain numbers come first, and its references to other metadata last, in the order in which LLVM
 * visits its operands. So any walk needs only `metadata_first_reference`. Strings are references to
 * METADATA_STRING nodes, and numbers that may also be computed, or be of any width, to METADATA_CONSTANT
 * nodes. Every node has all of its positions, with `preset` in those that the input left out.
 *
 * A DIExpression has no named fields: it is a run of 64-bit elements, two positions each, low half first.
 *
 * Old text gives a DISubprogram isLocal, isDefinition, isOptimized and virtuality in place of spFlags. They
 * are not in the schema: the reader folds them into the flags. */
#pragma once

#include "ir/keywords.h"
#include "ir/metadata.h"

/* Positions: DI_LOCATION_LINE, DI_SUBPROGRAM_UNIT and so on. */
enum {
#define DEBUG_NODE(identifier, keyword, first_reference, position_count, fields) fields
#define FIELD(name, position, ...) name = (position),
#include "ir/debug_nodes.def"
};

enum { MAX_DEBUG_POSITIONS = 32, DEBUG_INFO_VERSION = 3 };
/* The preset of a number that is optional, and for which 0 means something. */
constexpr uint32_t DEBUG_ABSENT = UINT32_MAX;

typedef enum DebugFieldKind : uint8_t {
  /* Numbers. */
  FIELD_UNSIGNED,
  FIELD_SIGNED,
  FIELD_WIDE, /* 64 bits unsigned in two positions, low half first. */
  FIELD_BOOL,
  FIELD_KEYWORD, /* A word of `keywords`, or a number. */
  FIELD_FLAGS,   /* Any of those, joined by |. */
  /* References. The text of the five after FIELD_STRING may be a bare integer. */
  FIELD_NODE,
  FIELD_STRING,
  FIELD_SIZE,             /* An unsigned integer is an i64 constant, and is not printed if it is 0. */
  FIELD_BOUND,            /* A signed integer is an i64 constant. */
  FIELD_TYPED_BOUND,      /* Likewise, but printed with its type. */
  FIELD_EXPRESSION_BOUND, /* A signed integer N is !DIExpression(DW_OP_consts, N). */
  FIELD_INTEGER, /* Only an integer: a constant of any width, signed unless the node says otherwise. */
  FIELD_LIST,    /* `{a, b}`: this position and all that follow it, if any. */
} DebugFieldKind;

enum {
  FIELD_REQUIRED = 1,    /* The text must give it, so it is always printed. LLVM leaves some out. */
  FIELD_ALWAYS = 2,      /* Printed even when it has its preset value. */
  FIELD_NOT_NULL = 4,    /* If given, it may not be `null` or "". */
  FIELD_KEEPS_EMPTY = 8, /* "" is a string node; in other string fields it is null. */
  FIELD_LINKED = 16,     /* Whether it is printed depends on another field. */
};

typedef struct DebugField {
  String keyword; /* Empty after a node's last field. */
  uint8_t position;
  DebugFieldKind kind;
  uint8_t rules;
  KeywordTable keywords;
  uint32_t preset;
  uint32_t limit; /* The largest FIELD_UNSIGNED, or 0 if any fits. */
} DebugField;

typedef struct DebugNodeInfo {
  String keyword; /* Without the !. Empty for the kinds that are not debug information. */
  uint32_t first_reference, position_count;
  const DebugField *fields; /* In printing order. */
} DebugNodeInfo;

extern const DebugNodeInfo debug_node_table[METADATA_KIND_COUNT];

#define FOR_EACH_DEBUG_FIELD(field, kind)                                                                    \
  for (const DebugField *field = debug_node_table[kind].fields; field->keyword.length; field++)

/* For a row of any kind: every field from this position on is a Metadata, and no earlier one is. */
static inline uint32_t metadata_first_reference(const MetadataRow *row) {
  return MIN(debug_node_table[row->kind].first_reference, row->count);
}

/* METADATA_NONE if the keyword names no kind. */
MetadataKind debug_kind_find(String keyword);
/* Null if the kind has no such field. */
const DebugField *debug_field_find(MetadataKind kind, String keyword);
/* Fills in the presets of a kind, and returns the number of its positions. */
uint32_t debug_fields_preset(MetadataKind kind, uint32_t fields[MAX_DEBUG_POSITIONS]);

static inline uint32_t debug_number(const Module *module, Metadata node, uint32_t position) {
  assert(position < metadata_row(module, node)->count);
  return metadata_row(module, node)->fields[position];
}

static inline Metadata debug_reference(const Module *module, Metadata node, uint32_t position) {
  assert(position >= metadata_first_reference(metadata_row(module, node)));
  return (Metadata)debug_number(module, node, position);
}

static inline uint64_t debug_wide(const MetadataRow *row, uint32_t position) {
  return row->fields[position] | (uint64_t)row->fields[position + 1] << 32;
}

/* A uniqued DILocation. */
Metadata debug_location(Module *module, uint32_t line, uint32_t column, Metadata scope, Metadata inlined_at);

/* The location of the call that was inlined to give this one, which may be none. */
static inline Metadata inlined_at_of(const Module *module, Metadata location) {
  return location ? debug_reference(module, location, DI_LOCATION_INLINED_AT) : NO_METADATA;
}
/* The DISubprogram that is, or encloses, a local scope; none if the chain of scopes leads elsewhere. */
Metadata debug_scope_subprogram(const Module *module, Metadata scope);

Metadata debug_expression(Module *module, const uint64_t *elements, uint32_t count);
static inline uint32_t debug_expression_length(const MetadataRow *row) { return row->count / 2; }
static inline uint64_t debug_expression_element(const MetadataRow *row, uint32_t index) {
  return debug_wide(row, 2 * index);
}
/* The number of elements that a DW_OP takes up, itself included. */
uint32_t debug_operation_length(uint64_t operation);
/* Whether each operation is one that IR allows, has its arguments, and stands where it may. */
bool debug_expression_is_valid(const MetadataRow *row);
