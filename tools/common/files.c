#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/messages.h"

enum { READ_SIZE = 64 * 1024 };

void read_descriptor(int descriptor, const char *name, Buffer *buffer) {
  for (;;) {
    ssize_t count = read(descriptor, buffer_reserve(buffer, READ_SIZE), READ_SIZE);
    if (count == 0) return;
    if (count < 0) fail("cannot read '%s': %s", name, strerror(errno));
    buffer->length += (size_t)count;
  }
}

bool write_descriptor(int descriptor, String bytes) {
  while (bytes.length) {
    ssize_t count = write(descriptor, bytes.bytes, bytes.length);
    if (count < 0) return false;
    bytes = string_skip(bytes, (size_t)count);
  }
  return true;
}

void prepare_memory(size_t file_size, bool wants_huge_pages) {
  enum { SMALLEST_FILE = 200 << 10, GROWTH = 64, LARGEST_ROOM = 1 << 30 };
  if (file_size < SMALLEST_FILE) return;
  size_t room = MIN(GROWTH * file_size, (size_t)LARGEST_ROOM), page = (size_t)sysconf(_SC_PAGESIZE);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  char *memory = malloc(room);
  if (memory && wants_huge_pages) madvise(memory - (uintptr_t)memory % page, room, MADV_HUGEPAGE);
  free(memory);
}

Input open_input(Heap *heap, const char *path) {
  Input input = {.copy.heap = heap};
  bool standard = !strcmp(path, "-");
  int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (descriptor < 0 || fstat(descriptor, &status)) fail("cannot open '%s': %s", path, strerror(errno));
  input.mapped = S_ISREG(status.st_mode) && status.st_size > READ_SIZE && !lseek(descriptor, 0, SEEK_CUR);
  if (input.mapped) {
    input.bytes.length = (size_t)status.st_size;
    input.bytes.bytes = mmap(nullptr, input.bytes.length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (input.bytes.bytes == MAP_FAILED) fail("cannot read '%s': %s", path, strerror(errno));
  } else {
    read_descriptor(descriptor, path, &input.copy);
    input.bytes = buffer_contents(&input.copy);
  }
  if (!standard) close(descriptor);

  return input;
}

void release_input(void *input, size_t length) {
  const Input *file = input;
  if (file->mapped) madvise((void *)file->bytes.bytes, length, MADV_DONTNEED);
}

void close_input(Input *input) {
  if (input->mapped) munmap((void *)input->bytes.bytes, input->bytes.length);
  buffer_free(&input->copy);
}

/* Such a path stands for a descriptor that someone else holds open, and would go on using. */
static bool names_descriptor(String path) {
  return string_starts_with(path, STRING("/dev/std")) || string_starts_with(path, STRING("/dev/fd/")) ||
         string_starts_with(path, STRING("/proc/"));
}

static mode_t mode_of_new_file() {
  mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

static void open_replacement(Output *output, char *destination, mode_t mode) {
  if (!destination) return;
  output->destination = destination;
  int folder_length = (int)(basename(destination) - destination);
  if (asprintf(&output->temporary, "%.*s.nanopt-XXXXXX", folder_length, destination) < 0) return;
  signal(SIGXFSZ, SIG_IGN); /* So that passing a size limit is an error like any other. */
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &output->signal_mask);
  output->descriptor = mkostemp(output->temporary, O_CLOEXEC);
  if (output->descriptor >= 0) fchmod(output->descriptor, mode);
}

Output open_output(const char *path) {
  if (!strcmp(path, "-")) return (Output){.path = "<stdout>", .descriptor = STDOUT_FILENO};
  Output output = {.path = path, .descriptor = -1};
  struct stat status;
  if (lstat(path, &status)) open_replacement(&output, strdup(path), mode_of_new_file());
  else if (stat(path, &status) || !S_ISREG(status.st_mode) || names_descriptor(string_from(path)))
    output.descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
  else if (!access(path, W_OK))
    open_replacement(&output, realpath(path, nullptr), status.st_mode & ACCESSPERMS);
  if (output.descriptor < 0) fail("cannot write '%s': %s", path, strerror(errno));
  return output;
}

void write_output(Output *output, String bytes) {
  if (!output->error && !write_descriptor(output->descriptor, bytes)) output->error = errno;
}

void close_output(Output *output, bool complete) {
  if (output->descriptor != STDOUT_FILENO && close(output->descriptor) && !output->error)
    output->error = errno;
  if (output->destination) {
    if (complete && !output->error && rename(output->temporary, output->destination)) output->error = errno;
    if (!complete || output->error) unlink(output->temporary);
  }
  if (output->error) fail("cannot write '%s': %s", output->path, strerror(output->error));
  if (output->destination) sigprocmask(SIG_SETMASK, &output->signal_mask, nullptr);
  free(output->destination);
  free(output->temporary);
}

void write_file(const char *path, String bytes) {
  Output output = open_output(path);
  write_output(&output, bytes);
  close_output(&output, true);
}
