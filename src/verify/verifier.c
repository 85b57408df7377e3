/* The verifier's entry points, and its messages. */
#include "verify/verifier.h"

#include <stdarg.h>
#include <stdio.h>

#include "ir/strip_debug.h"
#include "text/writer.h"
#include "verify/verifying.h"

enum { MAX_RULE_LENGTH = 512, MAX_QUOTED_LENGTH = 1000 };

static void cut_quotation(Buffer *message, size_t start) {
  if (message->length - start <= MAX_QUOTED_LENGTH) return;
  message->length = start + MAX_QUOTED_LENGTH;
  buffer_add_text(message, "...");
}

void verifier_fail(Verifier *verifier, const char *format, ...) {
  Buffer *message = &verifier->message;
  if (verifier->global) {
    bool is_function = global_row(verifier->module, verifier->global)->kind == GLOBAL_FUNCTION;
    buffer_add_text(message, is_function ? "in function " : "in global ");
    text_write_global_name(verifier->module, verifier->global, message);
    buffer_add_text(message, ": ");
  }
  char rule[MAX_RULE_LENGTH];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(rule, sizeof rule, format, arguments);
  va_end(arguments);
  buffer_add_text(message, rule);

  size_t start = message->length;
  if (verifier->instruction) {
    buffer_add_text(message, "\n  ");
    text_write_instruction(verifier->fn, verifier->instruction, message);
    cut_quotation(message, start);
  }
  start = message->length;
  if (verifier->node) {
    buffer_add_text(message, "\n  ");
    text_write_metadata(verifier->module, verifier->node, message);
    cut_quotation(message, start);
  }
  longjmp(verifier->on_failure, 1);
}

static void check_module(Verifier *verifier) {
  const Module *module = verifier->module;
  verifier->is_whole_module = true;
  verifier->metadata = metadata_walk_start(module, &verifier->arena);
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) check_global(verifier, global);
  verifier->global = NO_GLOBAL;
  check_named_metadata(verifier);
  check_compile_unit_list(verifier);
}

static bool passes(Verifier *verifier, Global global) {
  if (setjmp(verifier->on_failure)) return false;
  if (global) check_global(verifier, global);
  else check_module(verifier);
  return true;
}

static void report(const Module *module, const DiagnosticSink *sink, Severity severity, String message) {
  diagnose(sink, (Diagnostic){.severity = severity,
                              .file = symbol_text(module, module->identifier),
                              .message = message});
}

static void note_target(Verifier *verifier) {
  String rest = symbol_text(verifier->module, verifier->module->triple);
  verifier->is_amdgpu = is_among(string_split(&rest, '-'), "amdgcn r600");
  while (rest.length) {
    String part = string_split(&rest, '-');
    if (is_among(part, "windows win32")) verifier->is_coff = true;
    if (is_among(part, "elf macho")) verifier->is_coff = false;
  }
}

typedef enum Verdict { VALID, INVALID, INVALID_DEBUG_INFO } Verdict;

/* Checks one global, or the whole module if that is none. */
static Verdict verify(Module *module, Global global, bool is_input, const DiagnosticSink *sink) {
  Verifier verifier = {.module = module,
                       .is_input = is_input,
                       .arena = {.heap = module->heap},
                       .message = {.heap = module->heap}};
  ArenaMark mark = arena_mark(&module->scratch);
  note_target(&verifier);
  Verdict verdict = VALID;
  if (!passes(&verifier, global)) {
    String message = buffer_contents(&verifier.message);
    verdict = is_input && verifier.is_in_debug_info ? INVALID_DEBUG_INFO : INVALID;
    if (verdict == INVALID_DEBUG_INFO)
      message = arena_format(&verifier.arena, "ignoring invalid debug information: %.*s",
                             STRING_ARGUMENTS(message));
    report(module, sink, verdict == INVALID ? SEVERITY_ERROR : SEVERITY_WARNING, message);
  }
  arena_release(&module->scratch, mark);
  buffer_free(&verifier.message);
  arena_destroy(&verifier.arena);
  return verdict;
}

bool verify_module(Module *module, const DiagnosticSink *sink) {
  return verify(module, NO_GLOBAL, false, sink) == VALID;
}

bool verify_function(Function *fn, const DiagnosticSink *sink) {
  return verify(fn->module, fn->global, false, sink) == VALID;
}

bool verify_input(Module *module, const DiagnosticSink *sink) {
  Verdict verdict = verify(module, NO_GLOBAL, true, sink);
  if (verdict != INVALID_DEBUG_INFO) return verdict == VALID;
  module_strip_debug(module);
  return verify_module(module, sink);
}
