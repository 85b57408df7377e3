/* nanopt-cc and nanopt-c++: clang, with nanopt as its optimizer.
 *
 * Asks clang which jobs the command line stands for. If none of them optimizes, clang runs the command
 * itself. Otherwise the jobs run from here, in clang's order, and those that optimize go through nanopt. */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/messages.h"
#include "nanopt-cc/compile.h"
#include "nanopt-cc/plan.h"

static Command clang_command(Arena *arena, int count, char **arguments) {
  const char *chosen = getenv("NANOPT_CLANG");
  Command clang = {};
  array_push(arena, &clang, chosen && *chosen ? chosen : "clang-22");
  if (strstr(program_invocation_short_name, "++")) array_push(arena, &clang, "--driver-mode=g++");
  for (int i = 1; i < count; i++) array_push(arena, &clang, arguments[i]);
  return clang;
}

/* Null, or a flag whose work clang's driver does by itself, and only when it runs the jobs. */
static const char *flag_that_needs_driver(Command clang) {
  static const char *const flags[] = {"-MJ", "-gen-cdb-fragment-path", "-gen-reproducer",
                                      "-fproc-stat-report"};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (value_joined_to(clang, flags[i])) return flags[i];
  return nullptr;
}

static const char *reason_to_hand_over(Command clang, Command job) {
  const char *flag = flag_that_needs_driver(clang);
  return flag ? flag : flag_that_needs_llvm(job);
}

static bool goes_through_nanopt(Command clang, Command job) {
  return job_optimizes(job) && !reason_to_hand_over(clang, job);
}

static bool mentions_any(Command job, Words paths) {
  for (uint32_t i = 0; i < paths.count; i++)
    if (find_word(job, paths.items[i])) return true;
  return false;
}

/* clang's own jobs explain their errors, but cannot report their death. */
static void report_failure(Command job, int status) {
  if (status > SIGNALED_STATUS)
    print_message("error", "'%s': %s", job.items[0], strsignal(status - SIGNALED_STATUS));
  else if (job.count < 2 || !after_prefix(job.items[1], "-cc1"))
    print_message("error", "'%s' failed with exit status %d (use -v to see the command)", job.items[0],
                  status);
}

static void remove_if_regular(const char *path) {
  struct stat status;
  if (!lstat(path, &status) && S_ISREG(status.st_mode)) unlink(path);
}

static void show(Arena *arena, Command clang, Command job, bool quote_all) {
  if (goes_through_nanopt(clang, job)) print_compile_steps(arena, job, quote_all);
  else print_job(job, quote_all);
}

/* As in clang, a failure removes the job's output and skips the jobs that need it; the others go on. */
static int run_jobs(Arena *arena, Command clang, const Plan *plan) {
  int first_failure = 0;
  Words missing = {};
  for (uint32_t i = 0; i < plan->jobs.count; i++) {
    Command job = plan->jobs.items[i];
    const char *output = value_after(job, "-o");
    if (!mentions_any(job, missing)) {
      if (find_word(clang, "-v")) show(arena, clang, job, false);
      int status = goes_through_nanopt(clang, job) ? compile(arena, job)
                                                   : wait_for_process(start_process(arena, job, nullptr, 0));
      if (!status) continue;
      report_failure(job, status);
      if (output) remove_if_regular(output);
      if (!first_failure) first_failure = status;
    }
    if (output) array_push(arena, &missing, output);
  }
  return first_failure;
}

static int drive(Arena *arena, Command clang) {
  Plan plan = ask_for_plan(arena, clang);
  bool has_work = false, dry = find_word(clang, "-###");
  for (uint32_t i = 0; i < plan.jobs.count; i++) {
    Command job = plan.jobs.items[i];
    if (goes_through_nanopt(clang, job)) has_work = true;
    else if (job_optimizes(job)) announce_hand_over(job, reason_to_hand_over(clang, job));
  }
  if (!has_work) become_process(arena, clang);

  if (dry || find_word(clang, "-v")) fprintf(stderr, "%.*s", STRING_ARGUMENTS(plan.banner));
  if (plan.diagnostics.length) fprintf(stderr, "%.*s", STRING_ARGUMENTS(plan.diagnostics));
  if (!dry) return run_jobs(arena, clang, &plan);
  for (uint32_t i = 0; i < plan.jobs.count; i++) show(arena, clang, plan.jobs.items[i], true);
  return EXIT_SUCCESS;
}

/* Build systems take the first version in the text for the compiler's, so ours comes last. */
static int print_version(Arena *arena, Command clang) {
  int status = wait_for_process(start_process(arena, clang, nullptr, 0));
  if (!status) printf("Optimizer: nanopt %s\n", nanopt_version());
  return status;
}

int main(int count, char **arguments) {
  Heap heap = {};
  Arena arena = {.heap = &heap};
  setvbuf(stderr, nullptr, _IOLBF, 0);
  continue_with_temporary_folder(&arena);
  signal(SIGPIPE, SIG_IGN);
  Command clang = clang_command(&arena, count, arguments);
  int status = find_word(clang, "--version") ? print_version(&arena, clang) : drive(&arena, clang);
  heap_destroy(&heap);
  return status;
}
