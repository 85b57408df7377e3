/* The entry points of the library. Each one that allocates runs under `guarded`, which is where the heaps
 * jump to when memory runs out. */
#include <stdlib.h>

#include "api/context.h"
#include "bitcode/bitcode.h"
#include "pipeline/validate.h"
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

/* Starts of the names of intrinsics that LLVM lowers in its optimizer, and not in its back end. */
static const struct {
  const char *prefix, *feature;
} lowered_by_llvm[] = {
    {"llvm.coro.", "coroutines"},
    {"llvm.matrix.", "matrix operations"},
    {"llvm.instrprof.", "profile counters"},
    {"llvm.alloc.token.", "allocation tokens"},
    {"llvm.allow.sanitize.", "sanitizer queries"},
    {"llvm.type.", "type tests"},
    {"llvm.public.type.", "type tests"},
};

const char *nanopt_version() { return NANOPT_VERSION; }

nanopt_context *nanopt_create() {
  nanopt_context *context = calloc(1, sizeof *context);
  if (!context) return nullptr;
  context->settings.heap = context->scratch.heap = &context->heap;
  context->options = DEFAULT_OPTIONS;
  return context;
}

static void drop_module(nanopt_context *context) {
  heap_destroy(&context->module_heap);
  context->module = nullptr;
}

void nanopt_destroy(nanopt_context *context) {
  if (!context) return;
  drop_module(context);
  heap_destroy(&context->heap);
  free(context);
}

static nanopt_status refuse(nanopt_context *context, nanopt_status status, const char *message) {
  context_error(context, message);
  return status;
}

typedef nanopt_status Action(nanopt_context *context, const void *request);

static void arm_heaps(nanopt_context *context, jmp_buf *on_exhaustion) {
  context->heap.on_exhaustion = context->module_heap.on_exhaustion = on_exhaustion;
  for (size_t i = 0; i < COUNT_OF(context->spare_heaps); i++)
    context->spare_heaps[i].on_exhaustion = on_exhaustion;
}

static nanopt_status attempt(nanopt_context *context, Action *action, const void *request) {
  jmp_buf on_exhaustion;
  arm_heaps(context, &on_exhaustion);
  if (setjmp(on_exhaustion)) return refuse(context, NANOPT_OUT_OF_MEMORY, "out of memory");
  return action(context, request);
}

static nanopt_status guarded(nanopt_context *context, Action *action, const void *request) {
  nanopt_status status = attempt(context, action, request);
  arm_heaps(context, nullptr);
  context->activity = (Activity){};
  for (size_t i = 0; i < COUNT_OF(context->spare_heaps); i++) heap_destroy(&context->spare_heaps[i]);
  arena_release(&context->scratch, (ArenaMark){});
  if (status != NANOPT_OK && status != NANOPT_BAD_ARGUMENT) drop_module(context);
  return status;
}

static nanopt_status apply_option(nanopt_context *context, const void *option) {
  const char *problem = set_option(&context->settings, &context->options, string_from(option));
  return problem ? refuse(context, NANOPT_BAD_ARGUMENT, problem) : NANOPT_OK;
}

nanopt_status nanopt_set_option(nanopt_context *context, const char *option) {
  return guarded(context, apply_option, option);
}

typedef struct Reading {
  String bytes, name;
} Reading;

static Reading reading_of(nanopt_bytes input, const char *name) {
  return (Reading){{input.size ? input.data : "", input.size}, string_from(name ? name : "<input>")};
}

static nanopt_status fill_module(nanopt_context *context, Module *module, const Reading *reading) {
  module->identifier = module->source_filename = symbol_intern(module, reading->name);
  module->on_progress = context->on_progress;
  module->progress_state = context->progress_state;
  const char *problem = override_target(module, &context->options);
  if (problem)
    return refuse(context, NANOPT_BAD_INPUT,
                  arena_format(&context->scratch, "bad data-layout: %s", problem).bytes);

  DiagnosticSink sink = context_diagnostics(context);
  String bytes = reading->bytes;
  if (!(bitcode_recognize(bytes) ? bitcode_read(module, bytes, &sink) : text_read(module, bytes, &sink)))
    return NANOPT_BAD_INPUT;
  if (!context->options.disable_verify && !verify_input(module, &sink)) return NANOPT_BAD_INPUT;
  add_target_attributes(module, &context->options);
  return NANOPT_OK;
}

static nanopt_status read_module(nanopt_context *context, const void *reading) {
  drop_module(context);
  return fill_module(context, context->module = module_create(&context->module_heap), reading);
}

nanopt_status nanopt_read(nanopt_context *context, nanopt_bytes input, const char *name) {
  Reading reading = reading_of(input, name);
  nanopt_status status = guarded(context, read_module, &reading);
  buffer_free(&context->output); /* Only now, since it may have been the input. */
  return status;
}

static nanopt_status refuse_without_module(nanopt_context *context) {
  return refuse(context, NANOPT_BAD_ARGUMENT, "there is no module; read one first");
}

static nanopt_status run_pipeline(nanopt_context *context, const void *text) {
  PipelineListener listener = context_listener(context);
  Pipeline pipeline = {};
  if (!pipeline_parse(&context->scratch, string_from(text), &pipeline, &listener.diagnostics))
    return NANOPT_BAD_ARGUMENT;
  if (!context->module) return refuse_without_module(context);
  const PipelineOptions *options = &context->options.pipeline;
  PipelineResult result =
      context->options.validate
          ? pipeline_run_validated(context->module, pipeline, options, &listener, context->spare_heaps)
          : pipeline_run(context->module, pipeline, options, &listener);
  if (result == PIPELINE_INVALID_IR || result == PIPELINE_MISCOMPILED) return NANOPT_INTERNAL_ERROR;
  if (result == PIPELINE_CHANGED && !context->options.disable_verify &&
      !verify_module(context->module, &listener.diagnostics))
    return refuse(context, NANOPT_INTERNAL_ERROR,
                  "that invalid IR is nanopt's fault; -verify-each names the pass");
  return NANOPT_OK;
}

nanopt_status nanopt_run(nanopt_context *context, const char *pipeline) {
  return guarded(context, run_pipeline, pipeline);
}

nanopt_activity nanopt_current_activity(const nanopt_context *context) {
  Activity activity = context->activity;
  String name = activity.fn ? function_name(activity.fn) : STRING("");
  return (nanopt_activity){activity.pass ? activity.pass->name : nullptr, {name.bytes, name.length}};
}

typedef struct Comparing {
  Reading original;
  nanopt_comparison *result;
} Comparing;

static nanopt_status compare_with_original(nanopt_context *context, const void *request) {
  const Comparing *comparing = request;
  if (!context->module) return refuse_without_module(context);
  Heap *heap = &context->spare_heaps[0];
  Module *original = module_create(heap);
  nanopt_status status = fill_module(context, original, &comparing->original);
  if (status) return status;
  Comparison comparison = {.differences.heap = heap, .omissions.heap = heap};
  compare_modules(original, context->module, &context->options.pipeline.compare, &comparison);
  context_listener(context).report(context, (String){}, comparison_report(&comparison));
  *comparing->result =
      (nanopt_comparison){comparison.checked, comparison.differing, comparison.unchecked, comparison.inputs};
  return NANOPT_OK;
}

nanopt_status nanopt_compare(nanopt_context *context, nanopt_bytes original, const char *name,
                             nanopt_comparison *result) {
  *result = (nanopt_comparison){};
  return guarded(context, compare_with_original, &(Comparing){reading_of(original, name), result});
}

const char *nanopt_needs_llvm(const nanopt_context *context) {
  const Module *module = context->module;
  if (!module) return nullptr;
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    const GlobalRow *row = global_row(module, global);
    for (size_t i = 0; row->intrinsic && i < COUNT_OF(lowered_by_llvm); i++)
      if (string_starts_with(symbol_text(module, row->name), string_from(lowered_by_llvm[i].prefix)))
        return lowered_by_llvm[i].feature;
  }
  return nullptr;
}

typedef struct Writing {
  nanopt_format format;
  nanopt_output_callback *callback; /* Null to keep the output in the context. */
  void *state;
} Writing;

static void pass_piece_on(void *state, String piece) {
  const Writing *writing = state;
  writing->callback(writing->state, (nanopt_bytes){piece.bytes, piece.length});
}

static nanopt_status write_module(nanopt_context *context, const void *request) {
  Writing writing = *(const Writing *)request;
  if (!context->module) return refuse_without_module(context);
  Buffer *output = &context->output;
  buffer_free(output);
  *output = (Buffer){
      .heap = &context->heap, .sink = writing.callback ? pass_piece_on : nullptr, .sink_state = &writing};
  if (writing.format == NANOPT_TEXT) text_write_module(context->module, output);
  else bitcode_write(context->module, output);
  buffer_flush(output);
  *buffer_reserve(output, 1) = '\0';
  return NANOPT_OK;
}

nanopt_status nanopt_write_to(nanopt_context *context, nanopt_format format, nanopt_output_callback *callback,
                              void *state) {
  return guarded(context, write_module, &(Writing){format, callback, state});
}

nanopt_status nanopt_write(nanopt_context *context, nanopt_format format, nanopt_bytes *output) {
  nanopt_status status = nanopt_write_to(context, format, nullptr, nullptr);
  *output = status ? (nanopt_bytes){} : (nanopt_bytes){context->output.bytes, context->output.length};
  return status;
}
