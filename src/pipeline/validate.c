/* The input is saved as text and read back, so that the comparison shares nothing with the module that the
 * passes changed. To find the pass and the rewrite at fault, the pipeline runs again on further copies, cut
 * short by bisection. */
#include "pipeline/validate.h"

#include <inttypes.h>

#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

typedef struct Validation {
  Pipeline pipeline;
  const PipelineOptions *options;
  Buffer input;
  Module *original;
  Heap *trial_heap;
  int64_t runs;     /* Of optional passes, in the last trial. */
  Buffer last_run;  /* Which that was. */
  int64_t rewrites; /* That it made. */
  Global last_function;
} Validation;

/* Null if the text cannot be read, which would be a fault of the writer. */
static Module *read_copy(const Validation *validation, Heap *heap) {
  Module *copy = module_create(heap);
  return text_read(copy, buffer_contents(&validation->input), &(DiagnosticSink){}) ? copy : nullptr;
}

static void ignore_report(void *, String, String) {}

static void note_run(void *state, const Pass *pass, const Function *fn, uint64_t rewrites) {
  Validation *validation = state;
  validation->runs++;
  validation->rewrites = (int64_t)rewrites;
  validation->last_function = fn ? fn->global : NO_GLOBAL;
  validation->last_run.length = 0;
  buffer_add_format(&validation->last_run, "'%s'", pass->name);
  if (fn) buffer_add_format(&validation->last_run, " on @%.*s", STRING_ARGUMENTS(function_name(fn)));
}

/* With `shown`, also writes there the function that the last run of an earlier trial was on. */
static bool differs_within(Validation *validation, Global function, BisectLimit limit, Buffer *shown) {
  Heap *heap = validation->trial_heap;
  Module *copy = read_copy(validation, heap);
  PipelineOptions options = {.passes = validation->options->passes, .bisect_limit = limit};
  PipelineListener listener = {
      .report = ignore_report, .note_run = note_run, .state = validation, .activity = &(Activity){}};
  validation->runs = 0;
  if (shown) listener.note_run = nullptr;
  pipeline_run(copy, validation->pipeline, &options, &listener);
  Function *fn = global_row(copy, validation->last_function)->body;
  if (shown && fn) text_write_function(fn, shown);
  Comparison comparison = {.differences.heap = heap, .omissions.heap = heap};
  compare_function(validation->original, function, copy, &validation->options->compare, &comparison);
  heap_destroy(heap);
  return comparison.differing;
}

/* The greatest value below `bad` for that part of the limit at which there is no difference yet. */
static void bisect(Validation *validation, Global function, BisectLimit *limit, int64_t *part, int64_t bad) {
  int64_t good = 0;
  while (bad - good > 1) {
    *part = good + (bad - good) / 2;
    *(differs_within(validation, function, *limit, nullptr) ? &bad : &good) = *part;
  }
  *part = good;
}

static void quote_lines(Buffer *out, char mark, String text) {
  enum { MOST_LINES = 6 };
  for (unsigned count = 0; text.length && count < MOST_LINES; count++) {
    String line = string_split(&text, '\n');
    buffer_add_format(out, "\n%c %.*s", mark, STRING_ARGUMENTS(line));
  }
  if (text.length) buffer_add_format(out, "\n%c   ...", mark);
}

/* The lines of each between those that both begin and end with. */
static void quote_change(Buffer *out, String before, String after) {
  size_t head = 0, tail = 0, shorter = MIN(before.length, after.length);
  for (size_t i = 0; i < shorter && before.bytes[i] == after.bytes[i]; i++)
    if (before.bytes[i] == '\n') head = i + 1;
  for (size_t i = 1; i <= shorter - head + 1 && i <= shorter &&
                     before.bytes[before.length - i] == after.bytes[after.length - i];
       i++)
    if (before.bytes[before.length - i] == '\n') tail = i - 1;
  quote_lines(out, '-', (String){before.bytes + head, before.length - head - tail});
  quote_lines(out, '+', (String){after.bytes + head, after.length - head - tail});
}

static void name_culprit(Validation *validation, Global function, Buffer *out) {
  BisectLimit limit = validation->options->bisect_limit;
  if (limit.runs < 0) limit.runs = INT64_MAX;
  if (!differs_within(validation, function, limit, nullptr) || !validation->runs) {
    buffer_add_text(out, "the passes changed what the code does");
    return;
  }
  limit.rewrites = 0;
  bisect(validation, function, &limit, &limit.runs, validation->runs);
  differs_within(validation, function, (BisectLimit){limit.runs + 1, 0}, nullptr);
  buffer_add_format(out, "the pass %.*s", STRING_ARGUMENTS(buffer_contents(&validation->last_run)));
  /* What the pass does after its last marked rewrite counts as one more. */
  bisect(validation, function, &limit, &limit.rewrites, validation->rewrites + 1);
  buffer_add_format(out,
                    " changed what the code does; -opt-bisect-limit=%" PRId64 ".%" PRId64
                    " stops just before the rewrite",
                    limit.runs, limit.rewrites);

  Buffer before = {.heap = out->heap}, after = {.heap = out->heap};
  BisectLimit next = {limit.runs, limit.rewrites + 1};
  differs_within(validation, function, next, nullptr);
  differs_within(validation, function, next, &after);
  differs_within(validation, function, limit, &before);
  if (before.length && after.length) quote_change(out, buffer_contents(&before), buffer_contents(&after));
}

static bool validate(Validation *validation, Module *module, const PipelineListener *listener) {
  Heap *heap = validation->original->heap;
  Comparison comparison = {.differences.heap = heap, .omissions.heap = heap};
  compare_modules(validation->original, module, &validation->options->compare, &comparison);
  listener->report(listener->state, (String){}, comparison_report(&comparison));
  if (!comparison.differing) return true;
  Buffer message = {.heap = heap};
  name_culprit(validation, comparison.first_differing, &message);
  diagnose(&listener->diagnostics, (Diagnostic){.message = buffer_contents(&message)});
  return false;
}

PipelineResult pipeline_run_validated(Module *module, Pipeline pipeline, const PipelineOptions *options,
                                      const PipelineListener *listener, Heap spare_heaps[2]) {
  Heap *heap = &spare_heaps[0];
  Validation validation = {pipeline, options, .input.heap = heap, .trial_heap = &spare_heaps[1],
                           .last_run.heap = heap};
  text_write_module(module, &validation.input);
  validation.original = read_copy(&validation, heap);
  PipelineResult result = PIPELINE_INVALID_IR;
  if (validation.original) result = pipeline_run(module, pipeline, options, listener);
  else
    diagnose(&listener->diagnostics,
             (Diagnostic){.message = STRING("the module cannot be copied for validation")});
  /* The interpreter trusts its input. */
  if (result == PIPELINE_CHANGED && !verify_module(module, &listener->diagnostics))
    result = PIPELINE_INVALID_IR;
  if (result != PIPELINE_INVALID_IR && !validate(&validation, module, listener))
    result = PIPELINE_MISCOMPILED;
  heap_destroy(heap);
  return result;
}
