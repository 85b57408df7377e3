/* What stands behind a `nanopt_context`. */
#pragma once

#include "api/options.h"
#include "nanopt/nanopt.h"

struct nanopt_context {
  Heap heap;
  Arena settings; /* The strings of the options. */
  Arena scratch;  /* Emptied when each call returns. */
  Options options;

  /* The module has a heap of its own, so that it can be dropped in any state. */
  Heap module_heap;
  Module *module;
  Activity activity;
  Buffer output;
  Heap spare_heaps[2]; /* For the other modules of a comparison. Emptied when each call returns. */

  nanopt_diagnostic_callback *on_diagnostic;
  void *diagnostic_state;
  nanopt_remark_callback *on_remark;
  void *remark_state;
  nanopt_progress_callback *on_progress;
  void *progress_state;
};

/* These turn the core's messages into calls of the user's callbacks. */
DiagnosticSink context_diagnostics(nanopt_context *context);
PipelineListener context_listener(nanopt_context *context);
/* Allocates nothing. */
void context_error(nanopt_context *context, const char *message);

/* Gives an empty module the triple and data layout of the options. Returns null, or what is wrong. */
const char *override_target(Module *module, const Options *options);
/* Gives each function the processor and features of the options. */
void add_target_attributes(Module *module, const Options *options);
