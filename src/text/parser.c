/* The small pieces of the grammar: keywords, numbers, strings and names, and the common errors. */
#include "text/parser.h"

#include "text/writer.h"

#include <inttypes.h>

/* ---- Errors ---- */

enum { LONGEST_QUOTATION = 80 };

static String quoted_token(const Parser *parser) {
  String spelling = lexer_spelling(&parser->lexer);
  spelling.length = MIN(spelling.length, (size_t)LONGEST_QUOTATION);
  return string_split(&spelling, '\n');
}

void fail_expecting(Parser *parser, const char *what) {
  if (at(parser, TOKEN_END)) fail(parser, "expected %s, found the end of the file", what);
  String found = quoted_token(parser);
  fail(parser, "expected %s, found '%.*s'", what, STRING_ARGUMENTS(found));
}

void fail_expecting_mark(Parser *parser, char mark) { fail_expecting(parser, (char[]){'\'', mark, '\'', 0}); }

void fail_expecting_word(Parser *parser, const char *word) {
  fail_expecting(parser, arena_format(&parser->arena, "'%s'", word).bytes);
}

void fail_on_name(Parser *parser, const char *position, const char *complaint) {
  go_back_to(parser, position);
  String name = quoted_token(parser);
  fail(parser, "'%.*s' %s", STRING_ARGUMENTS(name), complaint);
}

const char *type_name(Parser *parser, Type type) {
  Buffer buffer = {.heap = parser->module->heap};
  text_write_type(parser->module, type, &buffer);
  bool is_cut = buffer.length > LONGEST_QUOTATION;
  String name = arena_format(&parser->arena, "%.*s%s", is_cut ? LONGEST_QUOTATION : (int)buffer.length,
                             buffer.bytes, is_cut ? "..." : "");
  buffer_free(&buffer);
  return name.bytes;
}

void fail_on_type(Parser *parser, const char *position, Type found, Type expected) {
  fail_at(parser, position, "this has type '%s', but '%s' is expected", type_name(parser, found),
          type_name(parser, expected));
}

/* ---- Keywords ---- */

int find_keyword(String text, const char *const *keywords, size_t count) {
  if (!text.length) return NO_KEYWORD;
  for (size_t i = 0; i < count; i++)
    if (keywords[i] && keywords[i][0] == text.bytes[0] && string_is(text, keywords[i])) return (int)i;
  return NO_KEYWORD;
}

int accept_keyword(Parser *parser, const char *const *keywords, size_t count) {
  int found = at(parser, TOKEN_WORD) ? find_keyword(token_of(parser)->text, keywords, count) : NO_KEYWORD;
  if (found != NO_KEYWORD) advance(parser);
  return found;
}

uint32_t expect_keyword(Parser *parser, const char *const *keywords, size_t count, const char *what) {
  int found = accept_keyword(parser, keywords, count);
  if (found == NO_KEYWORD) fail_expecting(parser, what);
  return (uint32_t)found;
}

bool accept_listed(Parser *parser, KeywordTable table, uint32_t *number) {
  return at(parser, TOKEN_WORD) && keyword_find(table, token_of(parser)->text, number) &&
         accept(parser, TOKEN_WORD);
}

uint32_t expect_listed(Parser *parser, KeywordTable table, const char *what) {
  uint32_t number;
  if (!accept_listed(parser, table, &number)) fail_expecting(parser, what);
  return number;
}

/* ---- Numbers ---- */

Integer parse_integer(Parser *parser) {
  enum { BITS_PER_DIGIT = 4 };
  if (!at(parser, TOKEN_INTEGER)) fail_expecting(parser, "an integer");
  Arena *scratch = &parser->module->scratch;
  String text = token_of(parser)->text;
  bool is_hexadecimal = text.bytes[0] == 's' || text.bytes[0] == 'u';
  if (text.length > MAX_INTEGER_WIDTH / 3) fail(parser, "this integer has too many digits");
  uint32_t width = MIN((uint32_t)text.length * BITS_PER_DIGIT + 1, (uint32_t)MAX_INTEGER_WIDTH);
  Integer number;
  if (!integer_parse(scratch, string_skip(text, is_hexadecimal ? 3 : 0), is_hexadecimal ? 16 : 10, width,
                     &number))
    fail(parser, "this is no hexadecimal integer");
  /* The highest one of an s0x literal is its sign. */
  if (text.bytes[0] == 's' && !integer_is_zero(number))
    number = integer_resize(scratch, number, integer_needed_width(number, AS_UNSIGNED), AS_UNSIGNED);
  advance(parser);
  return number;
}

uint64_t parse_unusual_unsigned(Parser *parser, uint64_t largest) {
  const Token *token = token_of(parser);
  if (token->kind != TOKEN_INTEGER || token->is_negative) fail_expecting(parser, "an unsigned integer");
  const char *position = token->start;
  Integer number = parse_integer(parser);
  if (integer_is_negative(number) || !integer_fits(number, 64, AS_UNSIGNED) ||
      integer_low_word(number) > largest)
    fail_at(parser, position, "this number must be at most %" PRIu64, largest);
  return integer_low_word(number);
}

int64_t parse_signed(Parser *parser) {
  const char *position = here(parser);
  Integer number = parse_integer(parser);
  if (!integer_fits(number, 64, AS_SIGNED)) fail_at(parser, position, "this number does not fit in 64 bits");
  return integer_to_signed(number);
}

uint64_t parse_alignment(Parser *parser) {
  const char *position = here(parser);
  uint64_t alignment = parse_unsigned(parser, UINT64_C(1) << 32);
  if (!is_power_of_two(alignment)) fail_at(parser, position, "an alignment must be a power of two");
  return alignment;
}

/* ---- Strings and names ---- */

Symbol parse_string(Parser *parser) {
  if (!at(parser, TOKEN_STRING)) fail_expecting(parser, "a string");
  Symbol symbol = symbol_intern(parser->module, token_of(parser)->text);
  advance(parser);
  return symbol;
}

void numbering_set_any(Parser *parser, Numbering *numbering, const char *start, uint32_t number,
                       uint32_t handle) {
  enum { ALWAYS_DENSE = 1024, BYTES_PER_NUMBER = 2 };
  IndexArray *dense = &numbering->dense;
  if (number < dense->count || number < ALWAYS_DENSE + (here(parser) - start) / BYTES_PER_NUMBER) {
    array_extend(&parser->arena, dense, number + 1);
    dense->items[number] = handle;
  } else {
    map_set(&parser->arena, &numbering->sparse, number, handle);
  }
}
