/* libFuzzer target for the text reader. No input may crash it, the verifier or the writer, and what they
 * accept must read back from its printed form and print the same again, with or without comments. */
#include "support/unit.h"
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

#include <stdio.h>
#include <stdlib.h>

static void show_diagnostic(void *, const Diagnostic *diagnostic) {
  fprintf(stderr, "%.*s\n%.*s\n", STRING_ARGUMENTS(diagnostic->message),
          STRING_ARGUMENTS(diagnostic->source_line));
}

static bool read_and_print(String text, const DiagnosticSink *sink, Buffer *out) {
  Module *module = module_create(out->heap);
  if (!text_read(module, text, sink) || !verify_input(module, sink)) return false;
  text_write_module(module, out);
  return true;
}

/* A line with a comment is read by the grammar, and never by its likeness to another. */
static String with_comments(Heap *heap, String text) {
  Buffer commented = {.heap = heap};
  while (text.length) {
    buffer_add(&commented, string_split(&text, '\n'));
    buffer_add_text(&commented, ";\n");
  }
  return buffer_contents(&commented);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Heap heap = {};
  Buffer first = {.heap = &heap}, second = first, third = first;
  DiagnosticSink silent = {}, loud = {.deliver = show_diagnostic};
  /* The first printing may still change: it drops what nothing refers to. */
  if (read_and_print((String){(const char *)data, size}, &silent, &first) &&
      !(read_and_print(buffer_contents(&first), &loud, &second) &&
        read_and_print(with_comments(&heap, buffer_contents(&second)), &loud, &third) &&
        string_equal(buffer_contents(&second), buffer_contents(&third))))
    abort();
  heap_destroy(&heap);
  return 0;
}

/* Changed bytes mostly end in the lexer. Putting one word or line of the text in another's place gets
 * further. */

static String piece_around(String text, size_t position, const char *separators) {
  size_t start = position, end = position;
  while (start && !strchr(separators, text.bytes[start - 1])) start--;
  while (end < text.length && !strchr(separators, text.bytes[end])) end++;
  return (String){text.bytes + start, end - start};
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  enum { LONGEST_PIECE = 256, TRIES = 20 };
  Random random = {seed};
  uint32_t choice = random_below(&random, 4);
  if (!size || !choice) return LLVMFuzzerMutate(data, size, room);
  String text = {(const char *)data, size}, old, new;
  const char *separators = choice == 1 ? "\n" : " \n,()[]<>{}";
  old = piece_around(text, random_below(&random, (uint32_t)size), separators);
  /* Words that begin alike tend to be of one kind. */
  for (int i = 0; i < TRIES; i++) {
    new = piece_around(text, random_below(&random, (uint32_t)size), separators);
    if (choice != 2 || (old.length && new.length && old.bytes[0] == new.bytes[0] && !string_equal(old, new)))
      break;
  }
  if (new.length > LONGEST_PIECE || size - old.length + new.length > room)
    return LLVMFuzzerMutate(data, size, room);
  char copy[LONGEST_PIECE];
  size_t start = (size_t)(old.bytes - text.bytes);
  memcpy(copy, new.bytes, new.length);
  memmove(data + start + new.length, data + start + old.length, size - start - old.length);
  memcpy(data + start, copy, new.length);
  return size - old.length + new.length;
}
