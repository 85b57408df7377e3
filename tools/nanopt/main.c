/* nanopt: reads LLVM IR, runs a pipeline on it, and writes the result. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/crash.h"
#include "common/files.h"
#include "common/messages.h"
#include "nanopt/arguments.h"

static bool read_module(Heap *heap, nanopt_context *context, const Arguments *arguments) {
  const char *path = arguments->input;
  Input input = open_input(heap, path);
  prepare_memory(input.bytes.length, !*arguments->pipeline);
  nanopt_bytes bytes = {input.bytes.bytes, input.bytes.length};
  nanopt_on_progress(context, release_input, &input);
  bool read = !nanopt_read(context, bytes, strcmp(path, "-") ? path : "<stdin>");
  close_input(&input);
  return read;
}

static void write_piece(void *output, nanopt_bytes piece) {
  write_output(output, (String){piece.data, piece.size});
}

static bool write_module(nanopt_context *context, const Arguments *arguments) {
  Output output = open_output(arguments->output);
  if (!arguments->writes_text && !arguments->allows_terminal && isatty(output.descriptor))
    fail("bitcode would garble the terminal; use -S for text, -o for a file, or -f to write it anyway");
  nanopt_format format = arguments->writes_text ? NANOPT_TEXT : NANOPT_BITCODE;
  bool written = !nanopt_write_to(context, format, write_piece, &output);
  close_output(&output, written);
  return written;
}

static bool optimize(Heap *heap, nanopt_context *context, const Arguments *arguments) {
  Remarks remarks = {.recording = arguments->record_path, .records.heap = heap};
  for (size_t kind = 0; kind < REMARK_KIND_COUNT; kind++)
    set_pass_filter(&remarks.printed[kind], arguments->remark_patterns[kind]);
  set_pass_filter(&remarks.recorded, arguments->record_pattern);
  watch_remarks(&remarks, context);

  bool done = read_module(heap, context, arguments) &&
              !(arguments->strip_debug && nanopt_run(context, "strip-debug")) &&
              !run_watched(context, arguments->pipeline, nullptr, nullptr);
  if (done && remarks.recording) write_file(arguments->record_path, buffer_contents(&remarks.records));
  free_remarks(&remarks);
  return done && (arguments->disable_output || write_module(context, arguments));
}

static void print_report(void *unused, const nanopt_diagnostic *diagnostic) {
  if (diagnostic->severity == NANOPT_REPORT) fputs(diagnostic->message, stdout);
  else print_diagnostic(unused, diagnostic);
}

static int compare(Heap *heap, nanopt_context *context, const Arguments *arguments) {
  if (!read_module(heap, context, arguments)) return EXIT_TROUBLE;
  Input original = open_input(heap, arguments->original);
  nanopt_comparison result;
  nanopt_on_progress(context, nullptr, nullptr);
  nanopt_on_diagnostic(context, print_report, nullptr);
  nanopt_compare(context, (nanopt_bytes){original.bytes.bytes, original.bytes.length}, arguments->original,
                 &result);
  close_input(&original);
  return result.differing ? EXIT_DIFFERENT : result.checked ? EXIT_SUCCESS : EXIT_TROUBLE;
}

int main(int count, char **words) {
  Heap heap = {};
  Arena arena = {.heap = &heap};
  setvbuf(stderr, nullptr, _IOLBF, 0);
  nanopt_context *context = create_context();
  Arguments arguments = parse_arguments(&arena, expand_response_files(&arena, count - 1, words + 1), context);
  int status = EXIT_SUCCESS;
  if (arguments.wants_help) print_help();
  else if (arguments.wants_version) printf("nanopt %s, for LLVM 22 IR\n", nanopt_version());
  else if (arguments.wants_passes) print_passes();
  else if (arguments.compares) status = compare(&heap, context, &arguments);
  else if (!optimize(&heap, context, &arguments)) status = EXIT_FAILURE;

  /* Exiting frees memory faster, but a leak checker should see that all of it can be freed. */
#ifdef NANOPT_CHECK_MEMORY
  nanopt_destroy(context);
  heap_destroy(&heap);
#endif
  return status;
}
