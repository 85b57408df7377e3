/* Reading and writing whole files. A failure ends the program with a message. */
#pragma once

#include <signal.h>

#include "support/buffer.h"

/* The contents of a file, or of standard input if the path is "-". */
typedef struct Input {
  String bytes;
  bool mapped;
  Buffer copy;
} Input;

Input open_input(Heap *heap, const char *path);
/* Grows the C library's heap ahead for a module of this size. Untouched room costs nothing.
 *
 * Huge pages save a quarter of a run that only reads and writes, and a twentieth of one that optimizes. But a
 * virtual machine hands free ones back to its host, and getting those again costs five times as much as small
 * pages. */
void prepare_memory(size_t file_size, bool wants_huge_pages);
/* Lets the first bytes leave memory, if they can be fetched again. A `nanopt_progress_callback`. */
void release_input(void *input, size_t length);
void close_input(Input *input);

/* Reads to the end. */
void read_descriptor(int descriptor, const char *name, Buffer *buffer);
/* False, with `errno` set, if not all of the bytes could be written. */
bool write_descriptor(int descriptor, String bytes);

/* A file that appears whole or not at all. The bytes go to a new file beside it, which takes its place at the
 * end; signals wait until then. Standard output ("-"), pipes and devices are written directly. */
typedef struct Output {
  const char *path;
  int descriptor;
  int error;         /* The `errno` of the first failure, which `close_output` reports. */
  char *destination; /* The file to replace, past any symbolic link; null if written directly. */
  char *temporary;
  sigset_t signal_mask;
} Output;

Output open_output(const char *path);
void write_output(Output *output, String bytes);
/* Puts the file in place if it is `complete`, and otherwise leaves what was there. */
void close_output(Output *output, bool complete);

void write_file(const char *path, String bytes);
