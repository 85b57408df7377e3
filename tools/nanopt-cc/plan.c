#include "nanopt-cc/plan.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/files.h"

uint32_t find_word(Command command, const char *word) {
  uint32_t position = command.count - 1;
  while (position && strcmp(command.items[position], word)) position--;
  return position;
}

const char *value_after(Command command, const char *flag) {
  uint32_t position = find_word(command, flag);
  return position && position + 1 < command.count ? command.items[position + 1] : nullptr;
}

const char *value_joined_to(Command command, const char *prefix) {
  const char *value = nullptr;
  for (uint32_t i = command.count - 1; i && !value; i--) value = after_prefix(command.items[i], prefix);
  return value;
}

void print_job(Command job, bool quote_all) {
  for (uint32_t i = 0; i < job.count; i++) {
    const char *word = job.items[i], *quote = quote_all || !i || strpbrk(word, " \"\\$") ? "\"" : "";
    fprintf(stderr, " %s", quote);
    for (; *word; word++) fprintf(stderr, "%s%c", strchr("\"\\$", *word) ? "\\" : "", *word);
    fputs(quote, stderr);
  }
  fputc('\n', stderr);
}

/* clang would look at its standard error, which is now our pipe. */
static bool wants_color() {
  const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
  return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") && !(no_color && *no_color);
}

/* What `clang -###` prints on standard error, or nothing if it fails. */
static String dry_run(Arena *arena, Command clang) {
  Command command = {};
  array_push(arena, &command, clang.items[0]);
  array_push(arena, &command, "-###");
  if (wants_color()) array_push(arena, &command, "-fcolor-diagnostics");
  for (uint32_t i = 1; i < clang.count; i++) array_push(arena, &command, clang.items[i]);

  Pipe errors = open_pipe();
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  Redirection redirections[] = {{errors.writer, STDERR_FILENO}, {nowhere, STDOUT_FILENO}};
  pid_t child = start_process(arena, command, redirections, COUNT_OF(redirections));
  close(errors.writer);
  close(nowhere);
  Buffer text = {.heap = arena->heap};
  read_descriptor(errors.reader, clang.items[0], &text);
  close(errors.reader);
  return wait_for_process(child) ? (String){} : buffer_contents(&text);
}

static Command take_job(Arena *arena, String *text) {
  Command job = {};
  while (string_starts_with(*text, STRING(" \""))) {
    *text = string_skip(*text, 1);
    array_push(arena, &job, take_word(arena, text));
  }
  string_split(text, '\n');
  return job;
}

static bool is_diagnostic(String line) {
  static const char *const labels[] = {"warning: ", "note: ", "remark: "};
  for (size_t i = 0; i < COUNT_OF(labels); i++)
    if (memmem(line.bytes, line.length, labels[i], strlen(labels[i]))) return true;
  return false;
}

Plan ask_for_plan(Arena *arena, Command clang) {
  Plan plan = {};
  Buffer banner = {.heap = arena->heap}, diagnostics = {.heap = arena->heap};
  for (String text = dry_run(arena, clang); text.length;) {
    if (string_starts_with(text, STRING(" \""))) {
      array_push(arena, &plan.jobs, take_job(arena, &text));
      continue;
    }
    String line = string_split(&text, '\n');
    if (string_is(line, " (in-process)")) continue;
    buffer_add_format(is_diagnostic(line) ? &diagnostics : &banner, "%.*s\n", STRING_ARGUMENTS(line));
  }
  plan.banner = buffer_contents(&banner);
  plan.diagnostics = buffer_contents(&diagnostics);
  return plan;
}
