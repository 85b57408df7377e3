/* Messages for the user. The library never prints: it hands each message to a callback. */
#pragma once

#include "support/base.h"

typedef enum Severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_REMARK } Severity;

/* The strings live only as long as the call that delivers them. */
typedef struct Diagnostic {
  Severity severity;
  String file;           /* Empty if the message is about no file. */
  uint32_t line, column; /* From 1; 0 if unknown. The column counts bytes. */
  String source_line;    /* The text of that line, if it is at hand. */
  String message;
} Diagnostic;

typedef struct DiagnosticSink {
  void (*deliver)(void *state, const Diagnostic *diagnostic);
  void *state;
} DiagnosticSink;

static inline void diagnose(const DiagnosticSink *sink, Diagnostic diagnostic) {
  if (sink->deliver) sink->deliver(sink->state, &diagnostic);
}
