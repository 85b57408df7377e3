/* Starting, watching and cleaning up after other programs. */
#pragma once

#include <sys/types.h>

#include "common/words.h"

/* A program and its arguments. */
typedef Words Command;

/* In the child, descriptor `to` is the parent's `from`. Every other descriptor that we opened is closed. */
typedef struct Redirection {
  int from, to;
} Redirection;

typedef struct Pipe {
  int reader, writer;
} Pipe;

Pipe open_pipe();

/* The child is terminated if its parent dies first. */
pid_t start_process(Arena *arena, Command command, const Redirection *redirections, size_t count);
enum { SIGNALED_STATUS = 128 };
/* The exit status, or as in the shell 128 plus the number of the signal that ended the child. */
int wait_for_process(pid_t child);
[[noreturn]] void become_process(Arena *arena, Command command);

/* Points TMPDIR at a new private folder, and returns in a child process. The parent stays behind to remove
 * the folder however the child ends (an error, a signal, a crash), and then ends in the same way. */
void continue_with_temporary_folder(Arena *arena);
