/* Any bytes are either refused, or give a module that survives being written and read again.
 *
 * Flipping bits mostly breaks the container, so most mutations change one record instead. Seeds may be IR
 * text, which the mutator turns into bitcode. */
#include "bitcode/bitcode.h"
#include "support/bitcode_edit.h"
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

#include <stdio.h>
#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const DiagnosticSink silence;

static void abort_on_error(void *, const Diagnostic *diagnostic) {
  if (diagnostic->severity != SEVERITY_ERROR) return;
  fprintf(stderr, "nanopt refuses its own output: %.*s\n", STRING_ARGUMENTS(diagnostic->message));
  abort();
}

static bool mutate_soundly(Heap *heap, String bytes, Random *random, Buffer *out) {
  if (bitcode_recognize(bytes)) return random_below(random, 4) && damage_bitcode(heap, bytes, random, out);
  Module *module = module_create(heap);
  if (!text_read(module, bytes, &silence) || !verify_module(module, &silence)) return false;
  bitcode_write(module, out);
  return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  Heap heap = {};
  Buffer out = {.heap = &heap};
  if (mutate_soundly(&heap, (String){(const char *)data, size}, &(Random){seed}, &out) && out.length <= room)
    memcpy(data, out.bytes, size = out.length);
  else size = LLVMFuzzerMutate(data, size, room);
  heap_destroy(&heap);
  return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  String bytes = {(const char *)data, size};
  Heap heap = {};
  Module *module = module_create(&heap);
  if (!bitcode_recognize(bytes)) {
    /* This keeps the seeds in the corpus. */
    text_read(module, bytes, &silence);
  } else if (bitcode_read(module, bytes, &silence)) {
    bool is_valid = verify_module(module, &silence);
    Buffer text = {.heap = &heap}, bitcode = {.heap = &heap};
    text_write_module(module, &text);
    bitcode_write(module, &bitcode);
    Module *again = module_create(&heap);
    DiagnosticSink strict = {.deliver = abort_on_error};
    if (is_valid && bitcode_read(again, buffer_contents(&bitcode), &strict)) verify_module(again, &strict);
  }
  heap_destroy(&heap);
  return 0;
}
