#include "text/lexer.h"

#include "ir/type.h"
#include "number/float_text.h"
#include "text/chunks.h"

#include <stdarg.h>
#include <stdio.h>

enum { DIGITS_THAT_ALWAYS_FIT = 19 };

/* ---- Errors ---- */

void lexer_fail(Lexer *lexer, const char *position, const char *format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);

  position = MIN(position, lexer->end - 1);
  Diagnostic error = {.severity = SEVERITY_ERROR, .file = lexer->file, .message = string_from(message)};
  String rest = lexer->text, line;
  do {
    line = string_split(&rest, '\n');
    error.line++;
  } while (line.bytes + line.length < position);
  error.column = (uint32_t)(position - line.bytes) + 1;
  if (line.length && line.bytes[line.length - 1] == '\r') line.length--;
  error.source_line = line;
  diagnose(lexer->sink, error);
  longjmp(lexer->on_error, 1);
}

/* ---- Characters ---- */

/* In this order, so that one comparison tests for a word's or a name's characters. */
typedef enum CharacterClass : uint8_t {
  CLASS_INVALID,
  CLASS_SPACE,
  CLASS_PUNCTUATION,
  CLASS_PERCENT,
  CLASS_AT,
  CLASS_EXCLAMATION,
  CLASS_HASH,
  CLASS_QUOTE,
  CLASS_COMMENT,
  CLASS_PLUS,
  CLASS_NAME_MARK,
  CLASS_DIGIT,
  CLASS_LETTER,
} CharacterClass;

/* clang-format off */
static const CharacterClass classes[256] = {
    [0] = CLASS_SPACE, [' '] = CLASS_SPACE, ['\t'] = CLASS_SPACE, ['\n'] = CLASS_SPACE, ['\r'] = CLASS_SPACE,
    ['='] = CLASS_PUNCTUATION, [','] = CLASS_PUNCTUATION, ['*'] = CLASS_PUNCTUATION, ['|'] = CLASS_PUNCTUATION,
    ['('] = CLASS_PUNCTUATION, [')'] = CLASS_PUNCTUATION, ['['] = CLASS_PUNCTUATION, [']'] = CLASS_PUNCTUATION,
    ['{'] = CLASS_PUNCTUATION, ['}'] = CLASS_PUNCTUATION, ['<'] = CLASS_PUNCTUATION, ['>'] = CLASS_PUNCTUATION,
    [':'] = CLASS_PUNCTUATION, ['^'] = CLASS_PUNCTUATION,
    ['%'] = CLASS_PERCENT, ['@'] = CLASS_AT, ['!'] = CLASS_EXCLAMATION, ['#'] = CLASS_HASH,
    ['"'] = CLASS_QUOTE, [';'] = CLASS_COMMENT, ['/'] = CLASS_COMMENT, ['+'] = CLASS_PLUS,
    ['-'] = CLASS_NAME_MARK, ['$'] = CLASS_NAME_MARK, ['.'] = CLASS_NAME_MARK,
    ['0' ... '9'] = CLASS_DIGIT, ['a' ... 'z'] = CLASS_LETTER, ['A' ... 'Z'] = CLASS_LETTER, ['_'] = CLASS_LETTER,
};
/* clang-format on */

static CharacterClass class_of(char character) { return classes[(unsigned char)character]; }
static bool is_digit(char character) { return (unsigned)(character - '0') < 10; }
static bool is_word_character(char character) { return class_of(character) >= CLASS_DIGIT; }
static bool is_name_character(char character) { return class_of(character) >= CLASS_NAME_MARK; }
static String text_between(const char *start, const char *end) {
  return (String){start, (size_t)(end - start)};
}

static const char *skip_name(const char *next) {
  while (is_name_character(*next)) next++;
  return next;
}

/* Likewise, for names that are often hundreds of characters long. */
static const char *skip_long_name(const char *next, const char *end) {
  return skip_name(next + bare_chunks_length(text_between(next, end)));
}

/* ---- The words of the IR's tables ---- */

static uint64_t tail_with(uint64_t tail, char character) { return tail << 8 | (unsigned char)character; }

/* For two words with the same tail. */
static inline bool has_same_head(String a, String b) {
  if (a.length != b.length) return false;
  for (size_t i = 0; i + sizeof(uint64_t) < a.length; i += sizeof(uint64_t))
    if (bytes_word(a.bytes, i) != bytes_word(b.bytes, i)) return false;
  return true;
}

/* The slot that holds the word, or the free one where it belongs. */
static inline uint16_t *word_slot(Lexer *lexer, String text, uint64_t tail) {
  size_t position = tail * UINT64_C(0x9E3779B97F4A7C15) >> (64 - WORD_SLOT_BITS);
  for (;; position = (position + 1) % COUNT_OF(lexer->word_slots)) {
    uint16_t *slot = &lexer->word_slots[position];
    const Word *word = &lexer->words[*slot];
    if (word->tail == tail ? text.length < sizeof tail || has_same_head(word->text, text) : !*slot)
      return slot;
  }
}

static Meaning *learn(Lexer *lexer, const char *keyword) {
  String text = string_from(keyword);
  uint64_t tail = 0;
  for (size_t i = 0; i < text.length; i++) tail = tail_with(tail, keyword[i]);
  uint16_t *slot = word_slot(lexer, text, tail);
  if (!*slot) {
    assert(lexer->word_count + 1 < WORD_LIMIT);
    *slot = (uint16_t)++lexer->word_count;
    lexer->words[*slot] = (Word){.tail = tail, .text = text};
  }
  return &lexer->words[*slot].meaning;
}

static void learn_words(Lexer *lexer) {
  static const char *const type_keywords[BUILT_IN_TYPE_COUNT] = {
      [TYPE_VOID] = "void",   [TYPE_LABEL] = "label",     [TYPE_METADATA] = "metadata",
      [TYPE_TOKEN] = "token", [TYPE_X86_AMX] = "x86_amx", [TYPE_I1] = "i1",
      [TYPE_I8] = "i8",       [TYPE_I16] = "i16",         [TYPE_I32] = "i32",
      [TYPE_I64] = "i64",     [TYPE_PTR] = "ptr"};
  for (Type type = TYPE_VOID; type < BUILT_IN_TYPE_COUNT; type++)
    learn(lexer, type_is_float(type) ? float_formats[type - TYPE_HALF].name : type_keywords[type])->type =
        (uint8_t)type;
  for (unsigned op = 0; op < OPCODE_COUNT; op++)
    if (opcode_table[op].keyword) learn(lexer, opcode_table[op].keyword)->op = (Opcode)op;
  /* Of two attributes with one keyword, the first wins. */
  for (uint32_t kind = ATTRIBUTE_KEYWORD_COUNT; kind--;)
    learn(lexer, attribute_table[kind].keyword)->attribute = (uint8_t)(kind + 1);
  for (uint32_t i = 0; i < FLAG_COUNT; i++)
    learn(lexer, flag_table[i].keyword)->flags =
        flag_table[i].flag & FLAG_INBOUNDS ? INBOUNDS_FLAGS : flag_table[i].flag;
  learn(lexer, "fast")->flags = FAST_MATH_FLAGS;
}

void lexer_start(Lexer *lexer, Arena *arena, String text) {
  String byte_order_mark = STRING("\xEF\xBB\xBF");
  if (string_starts_with(text, byte_order_mark)) text = string_skip(text, byte_order_mark.length);
  if (!text.length || text.bytes[text.length - 1] != '\n') {
    char *copy = arena_allocate(arena, text.length + 1);
    if (text.length) memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\n';
    text = (String){copy, text.length + 1};
  }
  lexer->text = text;
  lexer->next = text.bytes;
  lexer->end = text.bytes + text.length;
  lexer->unescaped.heap = arena->heap;
  learn_words(lexer);
}

/* ---- Tokens ----
 *
 * Each scanner ends by handing the token to `found`, or the work to another scanner. So the common ones call
 * nothing and need no stack frame, provided that the others stay out of line. */

#define SCANNER [[gnu::noinline]] static void

static inline void found(Lexer *lexer, int kind, const char *end) {
  lexer->token.kind = kind;
  lexer->next = end;
}

static inline void found_text(Lexer *lexer, TokenKind kind, const char *start, const char *end) {
  lexer->token.text = text_between(start, end);
  found(lexer, (int)kind, end + (kind == TOKEN_LABEL));
}

static String unescape(Lexer *lexer, String text) {
  if (!memchr(text.bytes, '\\', text.length)) return text;
  char *bytes = buffer_reserve(&lexer->unescaped, text.length), *out = bytes;
  for (const char *next = text.bytes, *end = next + text.length; next < end; next++) {
    *out++ = *next;
    if (*next != '\\' || end - next < 2) continue;
    if (next[1] == '\\') {
      next++;
    } else if (end - next > 2 && hex_digit_value(next[1]) < 16 && hex_digit_value(next[2]) < 16) {
      out[-1] = (char)(hex_digit_value(next[1]) << 4 | hex_digit_value(next[2]));
      next += 2;
    }
  }
  return text_between(bytes, out);
}

/* Sets the token's text, and returns what follows the closing quote. */
static const char *take_quoted(Lexer *lexer, const char *quote) {
  const char *end = memchr(quote + 1, '"', (size_t)(lexer->end - quote - 1));
  if (!end) lexer_fail(lexer, quote, "this string has no closing quote");
  lexer->token.text = unescape(lexer, text_between(quote + 1, end));
  return end + 1;
}

SCANNER scan_quoted_name(Lexer *lexer, const char *quote, TokenKind kind) {
  const char *end = take_quoted(lexer, quote);
  if (memchr(lexer->token.text.bytes, 0, lexer->token.text.length))
    lexer_fail(lexer, quote, "a name cannot contain a NUL byte");
  found(lexer, (int)kind, end + (kind == TOKEN_LABEL));
}

SCANNER scan_string(Lexer *lexer, const char *start) {
  const char *end = take_quoted(lexer, start);
  if (*end == ':') scan_quoted_name(lexer, start, TOKEN_LABEL);
  else found(lexer, TOKEN_STRING, end);
}

SCANNER fail_on_number(Lexer *lexer, const char *start) {
  lexer_fail(lexer, start, "this number is too large");
}

/* The number of a value, label, node or group. */
static inline void scan_identifying_number(Lexer *lexer, const char *start, TokenKind kind) {
  const char *end = scan_digits(&lexer->token.number, start);
  lexer->token.is_numbered = true;
  lexer->token.text.length = 0;
  found(lexer, (int)kind, end + (kind == TOKEN_LABEL));
  if (end - start > DIGITS_THAT_ALWAYS_FIT || lexer->token.number >= UINT32_MAX) fail_on_number(lexer, start);
}

SCANNER scan_name(Lexer *lexer, const char *start, TokenKind kind) {
  const char *end = kind == TOKEN_LOCAL ? skip_name(start) : skip_long_name(start, lexer->end);
  if (end > start) found_text(lexer, kind, start, end);
  else if (*start == '"') scan_quoted_name(lexer, start, kind);
  else lexer_fail(lexer, start - 1, "expected a name after '%c'", start[-1]);
}

SCANNER scan_escaped_metadata_name(Lexer *lexer, const char *start, const char *end) {
  while (*end == '\\') end = skip_name(end + 1);
  lexer->token.text = unescape(lexer, text_between(start, end));
  found(lexer, TOKEN_METADATA, end);
}

static inline void scan_metadata_name(Lexer *lexer, const char *start) {
  const char *end = skip_name(start);
  if (*end == '\\') scan_escaped_metadata_name(lexer, start, end);
  else if (end > start) found_text(lexer, TOKEN_METADATA, start, end);
  else found(lexer, '!', end);
}

static inline void scan_after_sigil(Lexer *lexer, const char *start, TokenKind numbered) {
  if (is_digit(*start)) scan_identifying_number(lexer, start, numbered);
  else if (numbered == TOKEN_NODE) scan_metadata_name(lexer, start);
  else if (numbered == TOKEN_GROUP) found(lexer, '#', start);
  else scan_name(lexer, start, numbered);
}

static inline void found_integer(Lexer *lexer, const char *start, const char *end) {
  lexer->token.is_wide = end - start > DIGITS_THAT_ALWAYS_FIT;
  found_text(lexer, TOKEN_INTEGER, start, end);
}

/* Whatever begins like a number or a name but is no plain word or integer. */
SCANNER scan_unusual(Lexer *lexer, const char *start) {
  const char *end = skip_long_name(start, lexer->end);
  size_t float_length;
  lexer->token.is_negative = *start == '-';
  if (*end == ':' && end > start) found_text(lexer, TOKEN_LABEL, start, end);
  else if (*start == '$') scan_name(lexer, start + 1, TOKEN_COMDAT);
  else if ((float_length = float_literal_length(text_between(start, lexer->end))))
    found_text(lexer, TOKEN_FLOAT, start, start + float_length);
  else if (is_digit(start[*start == '-']))
    found_integer(lexer, start, scan_digits(&lexer->token.number, start + (*start == '-')));
  else if (string_starts_with(text_between(start, end), STRING("...")))
    found(lexer, TOKEN_ELLIPSIS, start + 3);
  else lexer_fail(lexer, start, "unexpected character '%c'", *start);
}

static inline void scan_number(Lexer *lexer, const char *start) {
  const char *end = scan_digits(&lexer->token.number, start);
  if (is_name_character(*end)) scan_unusual(lexer, start);
  else if (*end == ':') scan_identifying_number(lexer, start, TOKEN_LABEL);
  else found_integer(lexer, start, end);
}

/* s0x1F and u0x1F are integers, and f0x1F is a float. */
static inline void scan_other_word(Lexer *lexer, const char *start, const char *end) {
  bool is_hexadecimal = start[1] == '0' && start[2] == 'x' && hex_digit_value(start[3]) < 16;
  lexer->token.is_wide = is_hexadecimal && (*start == 's' || *start == 'u');
  if (is_hexadecimal && *start == 'f') scan_unusual(lexer, start);
  else found_text(lexer, lexer->token.is_wide ? TOKEN_INTEGER : TOKEN_WORD, start, end);
}

SCANNER scan_word(Lexer *lexer, const char *start) {
  const char *end = start;
  uint64_t tail = 0;
  do tail = tail_with(tail, *end++);
  while (is_word_character(*end));
  const char *name_end = *end == ' ' ? end : skip_name(end);
  if (*name_end == ':') {
    found_text(lexer, TOKEN_LABEL, start, name_end);
    return;
  }
  uint16_t word = *word_slot(lexer, text_between(start, end), tail);
  lexer->token.meaning = lexer->words[word].meaning;
  if (word) found_text(lexer, TOKEN_WORD, start, end);
  else scan_other_word(lexer, start, end);
}

/* Returns what follows it. */
static const char *skip_comment(Lexer *lexer, const char *start) {
  if (*start == ';') {
    const char *newline = memchr(start, '\n', (size_t)(lexer->end - start));
    const char *carriage_return = memchr(start, '\r', (size_t)(newline - start));
    return carriage_return ? carriage_return : newline;
  }
  if (start[1] != '*') lexer_fail(lexer, start, "unexpected character '/'");
  for (const char *next = start + 2; next + 1 < lexer->end; next++)
    if (next[0] == '*' && next[1] == '/') return next + 2;
  lexer_fail(lexer, start, "this comment has no end");
}

/* Skips all the comments and space that come next, so that the advance does not lead back here. */
SCANNER scan_after_comments(Lexer *lexer, const char *next) {
  while (next < lexer->end && (class_of(*next) == CLASS_SPACE || class_of(*next) == CLASS_COMMENT))
    next = class_of(*next) == CLASS_SPACE ? next + 1 : skip_comment(lexer, next);
  lexer->next = next;
  lexer_advance(lexer);
}

SCANNER fail_on_byte(Lexer *lexer, const char *position) {
  unsigned char byte = (unsigned char)*position;
  if (position == lexer->text.bytes && byte >= 0xFE)
    lexer_fail(lexer, position, "the text is in UTF-16; save it as UTF-8");
  if (byte < ' ' || byte == 0x7F) lexer_fail(lexer, position, "unexpected control character 0x%02X", byte);
  if (byte < 0x7F) lexer_fail(lexer, position, "unexpected character '%c'", byte);
  lexer_fail(lexer, position, "unexpected byte 0x%02X; names with such characters need quotes", byte);
}

[[gnu::noinline]] void lexer_advance(Lexer *lexer) {
  Token *token = &lexer->token;
  token->is_numbered = token->is_negative = token->is_wide = false;
  token->meaning = (Meaning){};
  for (const char *next = lexer->next; next < lexer->end; next++) {
    while (*next == ' ') next++;
    token->start = next;
    switch (class_of(*next)) {
    case CLASS_SPACE: continue;
    case CLASS_PUNCTUATION: found(lexer, (unsigned char)*next, next + 1); return;
    case CLASS_LETTER: scan_word(lexer, next); return;
    case CLASS_DIGIT: scan_number(lexer, next); return;
    case CLASS_PERCENT: scan_after_sigil(lexer, next + 1, TOKEN_LOCAL); return;
    case CLASS_AT: scan_after_sigil(lexer, next + 1, TOKEN_GLOBAL); return;
    case CLASS_EXCLAMATION: scan_after_sigil(lexer, next + 1, TOKEN_NODE); return;
    case CLASS_HASH: scan_after_sigil(lexer, next + 1, TOKEN_GROUP); return;
    case CLASS_QUOTE: scan_string(lexer, next); return;
    case CLASS_COMMENT: scan_after_comments(lexer, next); return;
    case CLASS_PLUS:
    case CLASS_NAME_MARK: scan_unusual(lexer, next); return;
    case CLASS_INVALID: fail_on_byte(lexer, next); return;
    }
  }
  token->start = lexer->end;
  found(lexer, TOKEN_END, lexer->end);
}
