#include "common/words.h"

#include <ctype.h>

#include "common/files.h"
#include "common/messages.h"

enum { MAX_RESPONSE_FILE_DEPTH = 32 };

/* Returns the length of the unquoted word, and stores it if `word` is not null. */
static size_t scan_word(String *text, char *word) {
  size_t length = 0, next = 0;
  for (char quote = 0; next < text->length; next++) {
    char character = text->bytes[next];
    if (!quote && isspace((unsigned char)character)) break;
    if (quote ? character == quote : character == '"' || character == '\'') {
      quote = quote ? 0 : character;
      continue;
    }
    if (character == '\\' && next + 1 < text->length) character = text->bytes[++next];
    if (word) word[length] = character;
    length++;
  }
  *text = string_skip(*text, next);
  return length;
}

const char *take_word(Arena *arena, String *text) {
  String measured = *text;
  char *word = arena_new(arena, char, scan_word(&measured, nullptr) + 1);
  scan_word(text, word);
  return word;
}

static void add_expanded(Arena *arena, Words *words, const char *word, unsigned depth) {
  if (word[0] != '@') {
    array_push(arena, words, word);
    return;
  }
  if (depth == MAX_RESPONSE_FILE_DEPTH) fail("response file '%s' includes itself", word + 1);
  Input file = open_input(arena->heap, word + 1);
  String text = file.bytes, byte_order_mark = STRING("\xEF\xBB\xBF");
  if (string_starts_with(text, byte_order_mark)) text = string_skip(text, byte_order_mark.length);
  if (memchr(text.bytes, 0, text.length)) fail("response file '%s' is not UTF-8 text", word + 1);
  while (text.length) {
    if (isspace((unsigned char)*text.bytes)) text = string_skip(text, 1);
    else add_expanded(arena, words, take_word(arena, &text), depth + 1);
  }
  close_input(&file);
}

Words expand_response_files(Arena *arena, int count, char **arguments) {
  Words words = {};
  for (int i = 0; i < count; i++) add_expanded(arena, &words, arguments[i], 0);
  return words;
}

const char *after_prefix(const char *word, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(word, prefix, length) ? nullptr : word + length;
}

bool is_listed(const char *word, const char *const *list, size_t count) {
  while (count && strcmp(word, list[count - 1])) count--;
  return count;
}
