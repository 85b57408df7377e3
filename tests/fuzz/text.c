/* libFuzzer target for the text reader. No input may crash it, the verifier or the writer, and what they
 * accept must read back from its printed form and print the same again. */
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

#include <stdio.h>
#include <stdlib.h>

static void print_error(void *state, const Diagnostic *diagnostic) {
  (void)state;
  fprintf(stderr, "%.*s\n%.*s\n", STRING_ARGUMENTS(diagnostic->message),
          STRING_ARGUMENTS(diagnostic->source_line));
}

static bool read_and_print(String text, const DiagnosticSink *sink, Buffer *out) {
  Module *module = module_create(out->heap);
  if (!text_read(module, text, sink) || !verify_module(module, sink)) return false;
  text_write_module(module, out);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Heap heap = {0};
  Buffer first = {.heap = &heap}, second = first, third = first;
  DiagnosticSink silent = {0}, loud = {.deliver = print_error};
  /* The first printing may still change: it drops what nothing refers to. */
  if (read_and_print((String){(const char *)data, size}, &silent, &first) &&
      !(read_and_print(buffer_contents(&first), &loud, &second) &&
        read_and_print(buffer_contents(&second), &loud, &third) &&
        string_equal(buffer_contents(&second), buffer_contents(&third))))
    abort();
  heap_destroy(&heap);
  return 0;
}
