/* Words that stand for numbers: calling conventions, the payloads of attributes, and DWARF's constants. */
#pragma once

#include "support/base.h"

typedef enum KeywordTable : uint8_t {
#define KEYWORDS(table, entries) KEYWORDS_##table,
#include "ir/keywords.def"
  KEYWORD_TABLE_COUNT
} KeywordTable;

/* DW_TAG_member, DIFlagArtificial and so on. */
enum {
#define KEYWORDS(table, entries) entries
#define NAMED(word, number) word = (number),
#define SPELT(word, number)
#include "ir/keywords.def"
};

enum { MAX_CALLING_CONVENTION = 1023, UNWIND_TABLE_ASYNC = 2, FIXED_POINT_RATIONAL = 2 };

/* The word for a number; empty if it has none. */
String keyword_for(KeywordTable table, uint64_t number);
/* The number for a word; fails if it is not in the table. */
bool keyword_find(KeywordTable table, String word, uint32_t *number);
/* For a table of sets: removes the next entry to print from `*bits` and returns its word, or else nothing. */
String keyword_take(KeywordTable table, uint32_t *bits);
