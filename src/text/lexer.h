/* Cuts IR text into tokens, one at a time, and reports errors at their place in it.
 *
 * A token points into the text, so nothing is allocated, and lines are counted only when there is an error.
 * The text ends in a newline, which stops every scan but those of strings and comments. */
#pragma once

#include "ir/attribute.h"
#include "ir/operation.h"
#include "support/buffer.h"
#include "support/diagnostic.h"

/* A punctuation mark is its own character. */
typedef enum TokenKind {
  TOKEN_END,
  TOKEN_ELLIPSIS = 128,
  TOKEN_WORD,
  TOKEN_INTEGER,
  TOKEN_FLOAT,
  TOKEN_STRING,
  TOKEN_LABEL,    /* name: */
  TOKEN_LOCAL,    /* %name */
  TOKEN_GLOBAL,   /* @name */
  TOKEN_METADATA, /* !name */
  TOKEN_NODE,     /* !1 */
  TOKEN_COMDAT,   /* $name */
  TOKEN_GROUP,    /* #1 */
} TokenKind;

/* What a word means in the tables of the IR; zero where it means nothing. Other words are compared as text.
 */
typedef struct Meaning {
  Opcode op;
  uint8_t type;      /* A built-in Type. */
  uint8_t attribute; /* The AttributeKind, plus 1. */
  Flags flags;       /* All that the word stands for. */
  uint16_t unused;   /* Makes it one machine word. */
} Meaning;

typedef struct Token {
  int kind;         /* A TokenKind or a character. */
  bool is_numbered; /* A label, local or global that has a `number` in place of a name. */
  bool is_negative; /* An integer. */
  bool is_wide;     /* An integer that must be read from `text`: it is hexadecimal, or very long. */
  Meaning meaning;
  const char *start;
  String text;     /* Without sigil, quotes, colon or escapes. It dies at the next token. */
  uint64_t number; /* For an integer, the magnitude. */
} Token;

typedef struct Word {
  uint64_t tail; /* The last 8 characters. */
  String text;
  Meaning meaning;
} Word;

enum { WORD_LIMIT = 256, WORD_SLOT_BITS = 11 };

typedef struct Lexer {
  Token token;
  const char *next, *end;
  String text, file;
  Buffer unescaped;
  const DiagnosticSink *sink;
  jmp_buf on_error;

  uint32_t word_count;
  uint16_t word_slots[1 << WORD_SLOT_BITS]; /* Open-addressed indices into `words`, from 1. */
  Word words[WORD_LIMIT];
} Lexer;

/* Prepares a zeroed lexer, whose `file` and `sink` are set. There is no token until the first advance. */
void lexer_start(Lexer *lexer, Arena *arena, String text);
void lexer_advance(Lexer *lexer);

/* Reports an error and leaves through `on_error`. */
[[noreturn, gnu::format(printf, 3, 4)]] void lexer_fail(Lexer *lexer, const char *position,
                                                        const char *format, ...);

/* Returns what follows the digits. The number may wrap around. */
static inline const char *scan_digits(uint64_t *number, const char *next) {
  uint64_t sum = 0;
  for (unsigned digit; (digit = (unsigned char)*next - (unsigned)'0') < 10; next++) sum = sum * 10 + digit;
  *number = sum;
  return next;
}

/* The current token as it stands in the text. */
static inline String lexer_spelling(const Lexer *lexer) {
  return (String){lexer->token.start, (size_t)(lexer->next - lexer->token.start)};
}
