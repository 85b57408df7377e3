/* Pipelines: lists of passes, parsed from the syntax of `opt -passes` and run on a module.
 *
 * A pipeline is flat. Consecutive function passes form a stage, which takes one function through all of its
 * passes before it starts on the next, while that function is still in the cache. */
#pragma once

#include "compare/compare.h"
#include "pass/pass.h"
#include "support/buffer.h"
#include "support/diagnostic.h"
#include "support/nearest.h"

enum {
  PASS_REQUIRED = 1 << 0,      /* It does not just optimize, so `optnone` and bisection never skip it. */
  PASS_CALLEES_FIRST = 1 << 1, /* Its stage visits the functions in the order of the call graph. */
};

typedef struct Pass {
  const char *name, *summary;
  bool (*run_on_function)(PassContext *context, Function *fn); /* One of the two is set. */
  bool (*run_on_module)(PassContext *context);
  unsigned traits;
} Pass;

extern const Pass pass_table[];
extern const size_t pass_count;

/* Null if there is none. */
const Pass *find_pass(String name);
void consider_passes(Nearest *nearest);

/* A test that decides, for each function, whether the steps inside it run. */
typedef enum Guard { NO_GUARD, GUARD_HAS_LOOPS, GUARD_HAS_BRANCHES, GUARD_CHANGED } Guard;

/* A pass, or a guard. */
typedef struct Step {
  const Pass *pass;
  String parameters;
  unsigned speed_level, size_level;
  Guard guard;
  uint32_t inner_count; /* How many of the steps that follow stand inside this one. */
} Step;

typedef Array(Step) Pipeline;

/* On a mistake, reports it and returns false. The steps point into the text. */
bool pipeline_parse(Arena *arena, String text, Pipeline *pipeline, const DiagnosticSink *sink);

/* Where to stop optimizing. */
typedef struct BisectLimit {
  int64_t runs;     /* Of optional passes; negative for no bisection. */
  int64_t rewrites; /* Of the run after those. */
} BisectLimit;

typedef struct PipelineOptions {
  PassOptions passes; /* But for the levels, which each step has. */
  bool verify_each, time_passes, print_before_all, print_after_all;
  String print_before, print_after, printed_functions; /* Names between commas. */
  BisectLimit bisect_limit;
  CompareOptions compare; /* For validation. */
} PipelineOptions;

/* The pass that is running, if any, and its function, if any. */
typedef struct Activity {
  const Pass *pass;
  const Function *fn;
} Activity;

/* Where a run sends what it has to say. */
typedef struct PipelineListener {
  DiagnosticSink diagnostics;
  void (*remark)(void *state, const Remark *remark); /* May be null. */
  /* Text that an option or a pass asked for: for a file of that name, or if there is none for the log. */
  void (*report)(void *state, String file, String text);
  /* May be null. Told after each run of a pass that bisection allows. */
  void (*note_run)(void *state, const Pass *pass, const Function *fn, uint64_t rewrites);
  void *state;
  bool wants_remarks; /* Of other kinds than warnings. */
  Activity *activity; /* Kept up to date. */
} PipelineListener;

typedef enum PipelineResult {
  PIPELINE_UNCHANGED,
  PIPELINE_CHANGED,
  PIPELINE_INVALID_IR,
  PIPELINE_MISCOMPILED
} PipelineResult;

PipelineResult pipeline_run(Module *module, Pipeline pipeline, const PipelineOptions *options,
                            const PipelineListener *listener);
