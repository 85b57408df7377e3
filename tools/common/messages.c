#include "common/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/files.h"

/* Of a very long line, only this many bytes on each side of the caret are shown. */
enum { EXCERPT_REACH = 200 };

void begin_message(nanopt_location location, const char *label) {
  fputs(location.file && *location.file ? location.file : program_invocation_short_name, stderr);
  if (location.line) fprintf(stderr, ":%u", location.line);
  if (location.line && location.column) fprintf(stderr, ":%u", location.column);
  fprintf(stderr, ": %s: ", label);
}

[[gnu::format(printf, 2, 0)]] static void print_message_with(const char *label, const char *format,
                                                             va_list arguments) {
  begin_message((nanopt_location){}, label);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
}

void print_message(const char *label, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message_with(label, format, arguments);
  va_end(arguments);
}

/* The process has one exit, so this one fact about it is global. */
static int failure_status = EXIT_FAILURE;

void set_failure_status(int status) { failure_status = status; }

void exit_with_failure() {
  fflush(nullptr);
  _Exit(failure_status);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message_with("error", format, arguments);
  va_end(arguments);
  exit_with_failure();
}

static bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/* Control characters become spaces, so that input cannot steer the terminal; tabs keep the caret aligned. */
static void print_excerpt(const char *line, size_t column) {
  size_t length = strlen(line), caret = MIN(column - 1, length);
  size_t start = caret - MIN(caret, (size_t)EXCERPT_REACH), end = MIN(length, caret + EXCERPT_REACH);
  for (size_t i = start; i < end; i++)
    fputc((unsigned char)line[i] < ' ' && line[i] != '\t' ? ' ' : line[i], stderr);
  fputc('\n', stderr);
  for (size_t i = start; i < caret; i++)
    if (!continues_character(line[i])) fputc(line[i] == '\t' ? '\t' : ' ', stderr);
  fputs("^\n", stderr);
}

void print_diagnostic(void *, const nanopt_diagnostic *diagnostic) {
  if (diagnostic->severity == NANOPT_REPORT) {
    const char *file = diagnostic->location.file;
    if (*file) fprintf(stderr, "Writing '%s'...\n", file);
    if (*file) write_file(file, string_from(diagnostic->message));
    else fputs(diagnostic->message, stderr);
    return;
  }
  begin_message(diagnostic->location, diagnostic->severity == NANOPT_ERROR ? "error" : "warning");
  fprintf(stderr, "%s\n", diagnostic->message);
  if (*diagnostic->source_line && diagnostic->location.column)
    print_excerpt(diagnostic->source_line, diagnostic->location.column);
}

nanopt_context *create_context() {
  nanopt_context *context = nanopt_create();
  if (!context) fail("out of memory");
  nanopt_on_diagnostic(context, print_diagnostic, nullptr);
  return context;
}
