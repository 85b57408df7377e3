/* The input is saved as text and read back, so that the comparison shares nothing with the module that the
 * passes changed. To find the pass at fault, the pipeline runs again on further copies, cut short by
 * bisection. */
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
  int64_t runs;    /* Of optional passes, in the last trial. */
  Buffer last_run; /* Which that was. */
} Validation;

/* Null if the text cannot be read, which would be a fault of the writer. */
static Module *read_copy(const Validation *validation, Heap *heap) {
  Module *copy = module_create(heap);
  return text_read(copy, buffer_contents(&validation->input), &(DiagnosticSink){0}) ? copy : NULL;
}

static void ignore_report(void *state, String file, String text) { (void)state, (void)file, (void)text; }

static void note_run(void *state, const Pass *pass, const Function *fn) {
  Validation *validation = state;
  validation->runs++;
  validation->last_run.length = 0;
  buffer_add_format(&validation->last_run, "'%s'", pass->name);
  if (fn) buffer_add_format(&validation->last_run, " on @%.*s", STRING_ARGUMENTS(function_name(fn)));
}

static bool differs_within(Validation *validation, Global function, int64_t limit) {
  Heap *heap = validation->trial_heap;
  Module *copy = read_copy(validation, heap);
  PipelineOptions options = {.passes = validation->options->passes, .bisect_limit = limit};
  PipelineListener listener = {
      .report = ignore_report, .note_run = note_run, .state = validation, .activity = &(Activity){0}};
  validation->runs = 0;
  pipeline_run(copy, validation->pipeline, &options, &listener);
  Comparison comparison = {.differences.heap = heap, .omissions.heap = heap};
  compare_function(validation->original, function, copy, &validation->options->compare, &comparison);
  heap_destroy(heap);
  return comparison.differing;
}

static void name_culprit(Validation *validation, Global function, Buffer *out) {
  int64_t limit = validation->options->bisect_limit < 0 ? INT64_MAX : validation->options->bisect_limit;
  if (!differs_within(validation, function, limit) || !validation->runs) {
    buffer_add_text(out, "the passes changed what the code does");
    return;
  }
  int64_t good = 0, bad = validation->runs;
  while (bad - good > 1) {
    int64_t middle = good + (bad - good) / 2;
    *(differs_within(validation, function, middle) ? &bad : &good) = middle;
  }
  differs_within(validation, function, bad);
  buffer_add_format(
      out, "the pass %.*s changed what the code does; -opt-bisect-limit=%" PRId64 " stops just before it",
      STRING_ARGUMENTS(buffer_contents(&validation->last_run)), bad - 1);
}

static bool validate(Validation *validation, Module *module, const PipelineListener *listener) {
  Heap *heap = validation->original->heap;
  Comparison comparison = {.differences.heap = heap, .omissions.heap = heap};
  compare_modules(validation->original, module, &validation->options->compare, &comparison);
  listener->report(listener->state, (String){0}, comparison_report(&comparison));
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
