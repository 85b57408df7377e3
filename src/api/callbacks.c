/* Delivers diagnostics, remarks and reports to the user, as C strings. */
#include "api/context.h"
#include "ir/debug_info.h"

void nanopt_on_diagnostic(nanopt_context *context, nanopt_diagnostic_callback *callback, void *state) {
  context->on_diagnostic = callback;
  context->diagnostic_state = state;
}

void nanopt_on_remark(nanopt_context *context, nanopt_remark_callback *callback, void *state) {
  context->on_remark = callback;
  context->remark_state = state;
}

void nanopt_on_progress(nanopt_context *context, nanopt_progress_callback *callback, void *state) {
  context->on_progress = callback;
  context->progress_state = state;
}

void context_error(nanopt_context *context, const char *message) {
  nanopt_diagnostic diagnostic = {NANOPT_ERROR, {.file = ""}, "", message};
  if (context->on_diagnostic) context->on_diagnostic(context->diagnostic_state, &diagnostic);
}

static const char *terminated(nanopt_context *context, String string) {
  char *text = arena_new(&context->scratch, char, string.length + 1);
  return string.length ? memcpy(text, string.bytes, string.length) : text;
}

static void deliver(nanopt_context *context, nanopt_severity severity, const Diagnostic *message) {
  if (!context->on_diagnostic) return;
  ArenaMark mark = arena_mark(&context->scratch);
  nanopt_diagnostic diagnostic = {severity,
                                  {terminated(context, message->file), message->line, message->column},
                                  terminated(context, message->source_line),
                                  terminated(context, message->message)};
  context->on_diagnostic(context->diagnostic_state, &diagnostic);
  arena_release(&context->scratch, mark);
}

static void deliver_diagnostic(void *context, const Diagnostic *diagnostic) {
  deliver(context, diagnostic->severity == SEVERITY_ERROR ? NANOPT_ERROR : NANOPT_WARNING, diagnostic);
}

static void deliver_report(void *context, String file, String text) {
  deliver(context, NANOPT_REPORT, &(Diagnostic){.file = file, .message = text});
}

/* The verifier may have been turned off, so a location's scope can be anything. */
static String file_of_scope(const Module *module, Metadata scope) {
  MetadataKind kind = metadata_kind(module, scope);
  const DebugField *field = kind > METADATA_TUPLE ? debug_field_find(kind, STRING("file")) : nullptr;
  Metadata file = field ? debug_reference(module, scope, field->position) : NO_METADATA;
  if (metadata_kind(module, file) != METADATA_FILE) return (String){};
  return metadata_as_string(module, debug_reference(module, file, DI_FILE_FILENAME));
}

static Diagnostic located_message(const Remark *remark) {
  const Module *module = remark->fn->module;
  Diagnostic message = {.message = remark->message};
  if (metadata_kind(module, remark->location) != METADATA_LOCATION) return message;
  message.file = file_of_scope(module, debug_reference(module, remark->location, DI_LOCATION_SCOPE));
  message.line = debug_number(module, remark->location, DI_LOCATION_LINE);
  message.column = debug_number(module, remark->location, DI_LOCATION_COLUMN);
  return message;
}

static void deliver_remark(void *state, const Remark *remark) {
  static const nanopt_remark_kind kinds[] = {
      [REMARK_PASSED] = NANOPT_PASSED, [REMARK_MISSED] = NANOPT_MISSED, [REMARK_ANALYSIS] = NANOPT_ANALYSIS};
  nanopt_context *context = state;
  ArenaMark mark = arena_mark(&context->scratch);
  Diagnostic message = located_message(remark);
  if (remark->kind == REMARK_WARNING) {
    if (!message.line)
      message.message =
          arena_format(&context->scratch, "in '%.*s': %.*s", STRING_ARGUMENTS(function_name(remark->fn)),
                       STRING_ARGUMENTS(remark->message));
    deliver(context, NANOPT_WARNING, &message);
  } else if (context->on_remark) {
    nanopt_remark delivered = {kinds[remark->kind],
                               {terminated(context, message.file), message.line, message.column},
                               remark->pass,
                               remark->name,
                               terminated(context, function_name(remark->fn)),
                               terminated(context, message.message)};
    context->on_remark(context->remark_state, &delivered);
  }
  arena_release(&context->scratch, mark);
}

DiagnosticSink context_diagnostics(nanopt_context *context) {
  return (DiagnosticSink){deliver_diagnostic, context};
}

PipelineListener context_listener(nanopt_context *context) {
  return (PipelineListener){context_diagnostics(context),
                            deliver_remark,
                            deliver_report,
                            .state = context,
                            .wants_remarks = context->on_remark,
                            .activity = &context->activity};
}
