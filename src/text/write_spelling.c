/* The writer's cache of spellings, and the spelling of names and strings. */
#include "text/chunks.h"
#include "text/writing.h"

static Spelling spelling_from(Writer *writer, size_t start) {
  Buffer *spellings = &writer->spellings;
  if (spellings->length > UINT32_MAX) heap_exhausted(writer->module->heap);
  buffer_reserve(spellings, SHORT_SPELLING);
  return (Spelling){(uint32_t)start, (uint32_t)(spellings->length - start)};
}

Spelling spelling_keep(Writer *writer, String text) {
  buffer_add(&writer->spellings, text);
  return spelling_from(writer, writer->spellings.length - text.length);
}

Spelling spelling_add(Writer *writer, SpellingArray *cache, uint32_t handle, SpellFunction *spell) {
  Buffer *destination = writer->out, *spellings = &writer->spellings;
  assert(destination != spellings);
  size_t start = spellings->length;
  writer->out = spellings;
  spell(writer, handle);
  writer->out = destination;
  array_extend(&writer->arena, cache, (size_t)handle + 1);
  return cache->items[handle] = spelling_from(writer, start);
}

void put_uncached(Writer *writer, SpellingArray *cache, uint32_t handle, SpellFunction *spell) {
  /* The parts of something larger are not kept, or deep nesting would take quadratic room. */
  if (writer->out == &writer->spellings) spell(writer, handle);
  else put_spelling(writer, spelling_add(writer, cache, handle, spell));
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static bool is_name_character(char character) {
  return (unsigned)((character | ' ') - 'a') < 26 || character == '_' || is_digit(character) ||
         character == '.' || character == '-';
}

static char *write_escape(char *room, char character) {
  static const char digits[] = "0123456789ABCDEF";
  *room++ = '\\';
  *room++ = digits[(unsigned char)character >> 4];
  *room++ = digits[character & 15];
  return room;
}

void put_quoted(Writer *writer, String text) {
  enum { PIECE = 4096, ESCAPE_LENGTH = 3 };
  put_char(writer, '"');
  size_t done = printable_chunks_length(text);
  put(writer, (String){text.bytes, done});
  while (done < text.length) {
    size_t end = MIN(text.length, done + PIECE);
    char *start = buffer_reserve(writer->out, ESCAPE_LENGTH * (end - done)), *room = start;
    for (; done < end; done++) {
      char character = text.bytes[done];
      if (character == '\\') *room++ = '\\';
      if (character >= ' ' && character <= '~' && character != '"') *room++ = character;
      else room = write_escape(room, character);
    }
    writer->out->length += (size_t)(room - start);
  }
  put_char(writer, '"');
}

void put_name(Writer *writer, char sigil, Symbol name) {
  String text = symbol_text(writer->module, name);
  bool is_bare = text.length && !is_digit(text.bytes[0]);
  for (size_t i = bare_chunks_length(text); is_bare && i < text.length; i++)
    is_bare = is_name_character(text.bytes[i]);
  put_char(writer, sigil);
  if (is_bare) put(writer, text);
  else put_quoted(writer, text);
}

void put_metadata_name(Writer *writer, Symbol name) {
  String text = symbol_text(writer->module, name);
  char *start = buffer_reserve(writer->out, 1 + 3 * text.length), *room = start;
  *room++ = '!';
  for (size_t i = 0; i < text.length; i++) {
    char character = text.bytes[i];
    if ((is_name_character(character) || character == '$') && (i || !is_digit(character)))
      *room++ = character;
    else room = write_escape(room, character);
  }
  writer->out->length += (size_t)(room - start);
}

void put_option(Writer *writer, const char *before, Symbol text) {
  if (!text) return;
  put_text(writer, before);
  put_quoted(writer, symbol_text(writer->module, text));
}

uint32_t put_keyword_set(Writer *writer, KeywordTable table, uint32_t bits, const char *separator) {
  const char *before = "";
  for (String word; (word = keyword_take(table, &bits)).length; before = separator) {
    put_text(writer, before);
    put(writer, word);
  }
  return bits;
}
