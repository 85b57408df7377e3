/* The state of one run of a pipeline, shared by the runner and the passes that only inspect. */
#pragma once

#include "pipeline/pipeline.h"

typedef struct PassTime {
  uint64_t nanoseconds;
  uint32_t runs, changes;
} PassTime;

typedef struct Runner {
  PassContext context; /* First, so that `runner_of` can find the rest. */
  PassOptions pass_options;
  const PipelineOptions *options;
  const PipelineListener *listener;
  Arena scratch;
  Buffer text; /* The report being written. */
  bool found_invalid_ir;
  int64_t optional_runs;
  PassTime *times; /* Parallel to the pass table; null unless passes are timed. */
} Runner;

static inline Runner *runner_of(PassContext *context) { return (Runner *)context; }

/* Sends the text to the listener, for the file or, with no name, for the log. */
void send_report(Runner *runner, String file);
/* Checks one function, or with null the whole module. */
bool runner_verify(Runner *runner, Function *fn);
/* Adds one function, or with null the whole module, to the text. */
void runner_print(Runner *runner, Function *fn);

/* Runs a step's pass on one function, or with null on the module, with all that the options ask for around
 * it. Returns whether it changed anything. */
bool run_observed(Runner *runner, const Step *step, Function *fn);
void report_times(Runner *runner);
void report_graph(Runner *runner, Function *fn, bool with_instructions);
