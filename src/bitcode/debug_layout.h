/* Where each field of a debug information node stands in its record, for the reader and the writer alike.
 *
 * A record begins with a header, whose lowest bit says that the node is distinct, and goes on with slots.
 * Later releases of LLVM only add slots at the end, so those that a record lacks keep their presets. A
 * DIExpression has its elements in place of slots. */
#pragma once

#include "ir/debug_info.h"

typedef enum SlotForm : uint8_t {
  /* These follow from the field's kind in the schema. */
  SLOT_NUMBER,
  SLOT_SIGNED, /* Extended to 64 bits. */
  SLOT_WIDE,
  SLOT_NODE, /* The node's number plus one, or 0 for null. Likewise the next two. */
  SLOT_STRING,
  SLOT_SIZE,    /* Or a plain number, if the header lacks `size_bit`. */
  SLOT_INTEGER, /* The count of words times 2^32 plus the width, and then the words. */
  SLOT_LIST,    /* Nodes, to the end of the record. */

  /* These are the format's oddities. */
  SLOT_UNUSED,
  SLOT_PRESENT_NODE,  /* The node's number itself. */
  SLOT_PLUS_ONE,      /* 0 if absent. */
  SLOT_OR_ALL_ONES,   /* All 64 bits are set if it is absent. */
  SLOT_LANGUAGE,      /* With LANGUAGE_IS_NAME, it belongs to the next position. */
  SLOT_PTRAUTH,       /* Five positions: see `ptrauth_widths`. */
  SLOT_INTEGER_WIDTH, /* The width of an integer... */
  SLOT_INTEGER_WORDS, /* ...and its words, to the end of the record. */
} SlotForm;

constexpr uint64_t LANGUAGE_IS_NAME = UINT64_C(1) << 63;

enum { NODE_IS_DISTINCT = 1, NODE_HEADER_FIELD = 2, DEBUG_CODE_LIMIT = 50, PTRAUTH_FIELD_COUNT = 5 };

/* From the lowest bits up. */
extern const uint8_t ptrauth_widths[PTRAUTH_FIELD_COUNT];

typedef struct DebugSlot {
  SlotForm form;
  uint8_t position;
  uint32_t largest; /* Of a SLOT_NUMBER. */
} DebugSlot;

typedef struct DebugLayout {
  MetadataKind kind;
  uint8_t code;
  uint8_t version;       /* Bits of the header that every release since 14 sets. */
  uint8_t size_bit;      /* Set since LLVM 21. */
  bool has_header_field; /* NODE_HEADER_FIELD holds the truth value at `header_position`. */
  uint8_t header_position;
  uint8_t slot_count;
  uint8_t base_slot_count; /* The rest are LLVM 23's. */
  DebugSlot slots[MAX_DEBUG_POSITIONS];
  uint32_t position_count, presets[MAX_DEBUG_POSITIONS];
} DebugLayout;

/* METADATA_NONE if the code is not that of a debug information node. */
MetadataKind debug_kind_of_code(uint32_t code);
/* Joins the kind's record order to its schema. Callers keep the result. */
const DebugLayout *debug_layout_create(Arena *arena, MetadataKind kind);
