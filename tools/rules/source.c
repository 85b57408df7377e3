/* The statements of a rule file, and the two textual shorthands: families and alternatives in braces. */
#include "rules/compiler.h"

#include <ctype.h>
#include <stdarg.h>

void reject(Compiler *compiler, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s:%u: error: ", compiler->file, compiler->line);
  vfprintf(stderr, format, arguments);
  fprintf(stderr, "\n  %.*s\n", STRING_ARGUMENTS(compiler->text));
  va_end(arguments);
  compiler->error_count++;
  longjmp(*compiler->on_error, 1);
}

bool is_word_character(char character) { return isalnum((unsigned char)character) || character == '_'; }

String trim(String text) {
  while (text.length && isspace((unsigned char)text.bytes[0])) text = string_skip(text, 1);
  while (text.length && isspace((unsigned char)text.bytes[text.length - 1])) text.length--;
  return text;
}

/* The nonempty pieces between separators that stand outside parentheses. */
static StringArray split(Compiler *compiler, String text, char separator) {
  StringArray pieces = {};
  for (size_t start = 0, end = 0, depth = 0; end <= text.length; end++) {
    char character = end < text.length ? text.bytes[end] : separator;
    depth += (size_t)((character == '(') - (character == ')'));
    if (character != separator || depth) continue;
    String piece = trim((String){text.bytes + start, end - start});
    if (piece.length) array_push(compiler->arena, &pieces, piece);
    start = end + 1;
  }
  return pieces;
}

static String splice(Compiler *compiler, String text, size_t start, size_t end, String middle) {
  return arena_format(compiler->arena, "%.*s%.*s%.*s", (int)start, text.bytes, STRING_ARGUMENTS(middle),
                      STRING_ARGUMENTS(string_skip(text, end)));
}

/* Where the whole word first stands, or the text's length. */
static size_t find_word(String text, String word) {
  for (size_t at = 0, end = word.length; end <= text.length; at++, end++)
    if (string_starts_with(string_skip(text, at), word) && (!at || !is_word_character(text.bytes[at - 1])) &&
        (end == text.length || !is_word_character(text.bytes[end])))
      return at;
  return text.length;
}

/* The text with every group in braces replaced by one of its alternatives; empty if there are no more. */
static String choose_alternative(Compiler *compiler, String text, uint32_t choice) {
  uint32_t count = 0;
  for (const char *open; (open = memchr(text.bytes, '{', text.length));) {
    size_t start = (size_t)(open - text.bytes);
    String rest = string_skip(text, start + 1), group = string_split(&rest, '}');
    StringArray alternatives = split(compiler, group, ',');
    if (count && alternatives.count != count) reject(compiler, "the groups in braces differ in length");
    count = alternatives.count;
    if (choice >= count) return STRING("");
    text = splice(compiler, text, start, text.length - rest.length, alternatives.items[choice]);
  }
  return count || !choice ? text : STRING("");
}

static bool mentions(String text, const Family *family) {
  for (uint32_t i = 0; i < family->words.count; i++)
    if (find_word(text, family->words.items[i]) < text.length) return true;
  return false;
}

/* Compiles the text once for each row of each family that it mentions, from `first_family` on. */
static void expand_families(Compiler *compiler, String text, uint32_t first_family) {
  for (uint32_t f = first_family; f < compiler->families.count; f++) {
    const Family *family = &compiler->families.items[f];
    if (!mentions(text, family)) continue;
    for (uint32_t row = 0; row < family->rows.count; row++) {
      StringArray replacements = split(compiler, family->rows.items[row], ' ');
      if (replacements.count != family->words.count)
        reject(compiler, "a row of its family has the wrong length");
      String member = text;
      for (uint32_t i = 0; i < replacements.count; i++)
        for (size_t at; (at = find_word(member, family->words.items[i])) < member.length;)
          member = splice(compiler, member, at, at + family->words.items[i].length, replacements.items[i]);
      expand_families(compiler, member, f + 1);
    }
    return;
  }
  compiler->text = text;
  compile_rule(compiler);
}

static void compile_statement(Compiler *compiler, String text) {
  jmp_buf on_error;
  compiler->on_error = &on_error;
  compiler->text = text;
  if (setjmp(on_error)) return;
  String rest = compiler->text, keyword = string_split(&rest, ' '), head = string_split(&rest, '=');
  if (string_is(keyword, "family")) {
    array_push(compiler->arena, &compiler->families,
               (Family){split(compiler, head, ' '), split(compiler, rest, ',')});
  } else if (string_is(keyword, "define")) {
    String name = trim(string_split(&head, '('));
    array_push(compiler->arena, &compiler->definitions,
               (Definition){name, rest, split(compiler, string_split(&head, ')'), ',')});
  } else {
    String whole = compiler->text, member;
    for (uint32_t choice = 0; (member = choose_alternative(compiler, whole, choice)).length; choice++)
      expand_families(compiler, member, 0);
  }
}

/* A statement goes on over the indented lines that follow it. */
void compile_file(Compiler *compiler, const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) {
    perror(path);
    compiler->error_count++;
    return;
  }
  compiler->file = path;
  String statement = STRING("");
  char buffer[1024];
  for (uint32_t number = 1; fgets(buffer, sizeof buffer, file); number++) {
    String rest = string_from(buffer), line = trim(string_split(&rest, '#'));
    if (buffer[0] != ' ') {
      if (statement.length) compile_statement(compiler, statement);
      statement = STRING("");
      compiler->line = number;
    }
    statement =
        trim(arena_format(compiler->arena, "%.*s %.*s", STRING_ARGUMENTS(statement), STRING_ARGUMENTS(line)));
  }
  if (statement.length) compile_statement(compiler, statement);
  fclose(file);
}
