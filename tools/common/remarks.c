#include "common/remarks.h"

#include <ctype.h>
#include <stdio.h>

#include "common/messages.h"

static const struct {
  const char *flag_suffix, *yaml_tag;
} kinds[REMARK_KIND_COUNT] = {
    [NANOPT_PASSED] = {"", "Passed"},
    [NANOPT_MISSED] = {"-missed", "Missed"},
    [NANOPT_ANALYSIS] = {"-analysis", "Analysis"},
};

const char *remark_flag_suffix(nanopt_remark_kind kind) { return kinds[kind].flag_suffix; }

static void clear_pass_filter(PassFilter *filter) {
  if (filter->given) regfree(&filter->pattern);
  filter->given = false;
}

void set_pass_filter(PassFilter *filter, const char *pattern) {
  clear_pass_filter(filter);
  if (!pattern) return;
  if (regcomp(&filter->pattern, pattern, REG_EXTENDED | REG_NOSUB))
    fail("'%s' is not a regular expression", pattern);
  filter->given = true;
}

static bool selects(const PassFilter *filter, const char *pass) {
  return filter->given && !regexec(&filter->pattern, pass, 0, nullptr, 0);
}

/* Quoted, so that a name such as `true` or `a: b` stays text. */
static void add_quoted(Buffer *out, const char *text) {
  buffer_add_char(out, '"');
  for (; *text; text++) {
    if (iscntrl((unsigned char)*text) || *text == '"' || *text == '\\')
      buffer_add_format(out, "\\x%02X", *text);
    else buffer_add_char(out, *text);
  }
  buffer_add_char(out, '"');
}

static void record(Buffer *out, const nanopt_remark *remark) {
  buffer_add_format(out, "--- !%s\nPass:            %s\nName:            %s\n", kinds[remark->kind].yaml_tag,
                    remark->pass, remark->name);
  if (*remark->location.file) {
    buffer_add_text(out, "DebugLoc:        { File: ");
    add_quoted(out, remark->location.file);
    buffer_add_format(out, ", Line: %u, Column: %u }\n", remark->location.line, remark->location.column);
  }
  buffer_add_text(out, "Function:        ");
  add_quoted(out, remark->function);
  /* LLVM's opt-viewer pastes a String into its page as HTML, but escapes a Callee. */
  buffer_add_format(out, "\nArgs:\n  - %s:          ", strpbrk(remark->message, "<&") ? "Callee" : "String");
  add_quoted(out, remark->message);
  buffer_add_text(out, "\n...\n");
}

static void take_remark(void *state, const nanopt_remark *remark) {
  Remarks *remarks = state;
  if (remarks->recording && (!remarks->recorded.given || selects(&remarks->recorded, remark->pass)))
    record(&remarks->records, remark);
  if (!selects(&remarks->printed[remark->kind], remark->pass)) return;
  begin_message(remark->location, "remark");
  if (!remark->location.line) fprintf(stderr, "in '%s': ", remark->function);
  fputs(remark->message, stderr);
  if (remarks->names_flag) fprintf(stderr, " [-Rpass%s=%s]", kinds[remark->kind].flag_suffix, remark->pass);
  fputc('\n', stderr);
}

void watch_remarks(Remarks *remarks, nanopt_context *context) {
  bool wanted = remarks->recording;
  for (size_t kind = 0; kind < REMARK_KIND_COUNT; kind++) wanted |= remarks->printed[kind].given;
  if (wanted) nanopt_on_remark(context, take_remark, remarks);
}

void free_remarks(Remarks *remarks) {
  for (size_t kind = 0; kind < REMARK_KIND_COUNT; kind++) clear_pass_filter(&remarks->printed[kind]);
  clear_pass_filter(&remarks->recorded);
  buffer_free(&remarks->records);
}
