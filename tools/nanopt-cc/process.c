#include "nanopt-cc/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/messages.h"

enum { FOLDERS_OPEN_AT_ONCE = 8 };

Pipe open_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC)) fail("cannot open a pipe: %s", strerror(errno));
  return (Pipe){ends[0], ends[1]};
}

static pid_t fork_dependent() {
  fflush(nullptr);
  pid_t parent = getpid(), child = fork();
  if (child < 0) fail("cannot start a process: %s", strerror(errno));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent) _exit(EXIT_FAILURE);
  }
  return child;
}

void become_process(Arena *arena, Command command) {
  array_push(arena, &command, nullptr);
  signal(SIGPIPE, SIG_DFL);
  execvp(command.items[0], (char *const *)command.items);
  fail("cannot run '%s': %s", command.items[0], strerror(errno));
}

pid_t start_process(Arena *arena, Command command, const Redirection *redirections, size_t count) {
  pid_t child = fork_dependent();
  if (child) return child;
  for (size_t i = 0; i < count; i++) {
    dup2(redirections[i].from, redirections[i].to);
    fcntl(redirections[i].to, F_SETFD, 0);
  }
  become_process(arena, command);
}

int wait_for_process(pid_t child) {
  int status;
  if (waitpid(child, &status, 0) < 0) fail("cannot wait for a process: %s", strerror(errno));
  return WIFSIGNALED(status) ? SIGNALED_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
  remove(path);
  return 0;
}

/* Passes each of the blocked signals on to the worker, until it ends. Returns its wait status. */
static int watch(pid_t worker, const sigset_t *signals) {
  int status;
  while (waitpid(worker, &status, WNOHANG) != worker) {
    int received = sigwaitinfo(signals, nullptr);
    if (received > 0 && received != SIGCHLD) kill(worker, received);
  }
  /* A killed worker's children become ours as they shut down, and may still be writing. */
  if (WIFSIGNALED(status))
    while (wait(nullptr) > 0) {
    }
  return status;
}

void continue_with_temporary_folder(Arena *arena) {
  static const int watched[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  sigset_t signals, original;
  sigemptyset(&signals);
  for (size_t i = 0; i < COUNT_OF(watched); i++) sigaddset(&signals, watched[i]);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &original);

  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = P_tmpdir;
  char *folder = (char *)arena_format(arena, "%s/nanopt-XXXXXX", parent).bytes;
  if (!mkdtemp(folder)) fail("cannot make a temporary folder in '%s': %s", parent, strerror(errno));
  setenv("TMPDIR", folder, true);

  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t worker = fork_dependent();
  if (worker == 0) {
    sigprocmask(SIG_SETMASK, &original, nullptr);
    return;
  }
  int status = watch(worker, &signals);
  nftw(folder, remove_entry, FOLDERS_OPEN_AT_ONCE, FTW_DEPTH | FTW_PHYS);
  sigprocmask(SIG_SETMASK, &original, nullptr);
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  _exit(WIFSIGNALED(status) ? SIGNALED_STATUS + WTERMSIG(status) : WEXITSTATUS(status));
}
