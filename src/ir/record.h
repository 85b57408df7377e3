/* Debug records: #dbg_value and its kin. They hang before an instruction, and are never uses, so code is the
 * same with and without them.
 *
 * A record names values weakly. Replacing a value leaves a forwarding entry, and `value_survivor` follows
 * those when a record is finally read. */
#pragma once

#include "ir/edit.h"

typedef enum RecordKind : uint8_t {
  RECORD_ERASED,
  RECORD_VALUE,
  RECORD_DECLARE,
  RECORD_DECLARE_VALUE,
  RECORD_ASSIGN,
  RECORD_LABEL,
  RECORD_KIND_COUNT
} RecordKind;

extern const char *const record_keywords[RECORD_KIND_COUNT]; /* Without the #. */

/* Where the text has a metadata node in place of a value, as in `!{}`, the value is a CONSTANT_METADATA. */
typedef struct RecordRow {
  RecordKind kind;                   /* Set it to RECORD_ERASED to erase the record. */
  bool is_list;                      /* The values are a !DIArgList. */
  Record next;                       /* Circular. */
  uint32_t first_value, value_count; /* In the function's `record_values`. */
  Metadata variable;                 /* Or the label. */
  Metadata expression, location;
  Metadata assign_id, address_expression; /* RECORD_ASSIGN only, like `address`. */
  Value address;
} RecordRow;

static inline RecordRow *record_row(const Function *fn, Record record) { return &fn->records.items[record]; }

/* Adds a record with `row.value_count` values at the position, after those that are there already. */
Record record_insert(Function *fn, RecordRow row, const Value *values, Position position);

/* The next record of an instruction after `previous`, or its first if that is none. Skips erased ones. */
Record record_after(const Function *fn, Value instruction, Record previous);

#define FOR_EACH_RECORD(record, fn, instruction)                                                             \
  for (Record record = notes_of(fn, instruction)->last_record ? record_after(fn, instruction, NO_RECORD)     \
                                                              : NO_RECORD;                                   \
       record; record = record_after(fn, instruction, record))

/* The value itself, or if it is erased what replaced it, or poison if nothing did. May add a constant row. */
Value value_survivor(Function *fn, Value value);

static inline Value record_value(Function *fn, Record record, uint32_t position) {
  assert(position < record_row(fn, record)->value_count);
  return value_survivor(fn, fn->record_values.items[record_row(fn, record)->first_value + position]);
}

/* For a value that is not erased but is no longer to be shown. It looks at every record. */
void records_replace_value(Function *fn, Value old, Value replacement);

/* Joins two circular lists, each known by its last record. */
Record records_join(Function *fn, Record earlier, Record later);
