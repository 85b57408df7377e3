#include "ir/keywords.h"

typedef struct Keyword {
  const char *word; /* Null ends the table. */
  uint32_t length, number;
} Keyword;

static const Keyword *const tables[KEYWORD_TABLE_COUNT] = {
#define KEYWORDS(table, entries) (const Keyword[]){entries{}},
#define SPELT(word, number) {word, sizeof(word) - 1, number},
#define NAMED(word, number) SPELT(#word, number)
#include "ir/keywords.def"
};

static String spelling(const Keyword *keyword) { return (String){keyword->word, keyword->length}; }

String keyword_for(KeywordTable table, uint64_t number) {
  const Keyword *keyword = tables[table];
  while (keyword->word && keyword->number != number) keyword++;
  return spelling(keyword);
}

bool keyword_find(KeywordTable table, String word, uint32_t *number) {
  const Keyword *keyword = tables[table];
  while (keyword->word && !string_equal(spelling(keyword), word)) keyword++;
  if (keyword->word) *number = keyword->number;
  return keyword->word;
}

String keyword_take(KeywordTable table, uint32_t *bits) {
  if (!*bits) return (String){};
  const Keyword *keyword = tables[table];
  while (keyword->word && (!keyword->number || keyword->number & ~*bits)) keyword++;
  *bits &= ~keyword->number;
  return spelling(keyword);
}
