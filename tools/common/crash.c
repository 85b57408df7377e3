#include "common/crash.h"

#include <signal.h>
#include <stdlib.h>

#include "common/messages.h"

enum { HANDLER_STACK_SIZE = 1 << 16 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGFPE, SIGABRT};

/* A signal handler takes no argument, so this has to be global. */
static struct Watch {
  const nanopt_context *context;
  void (*on_failure)(void *state);
  void *state;
  struct sigaction earlier_actions[COUNT_OF(fatal_signals)];
} watch;

static void stop_watching() {
  for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
    sigaction(fatal_signals[i], &watch.earlier_actions[i], nullptr);
}

/* The process is lost anyway, so this may use more than a handler strictly should. */
static void report_crash(int number) {
  stop_watching();
  nanopt_activity activity = nanopt_current_activity(watch.context);
  if (activity.function.size)
    print_message("internal error", "the pass '%s' crashed on @%.*s", activity.pass,
                  (int)activity.function.size, activity.function.data);
  else if (activity.pass) print_message("internal error", "the pass '%s' crashed", activity.pass);
  else print_message("internal error", "nanopt crashed between passes");
  if (watch.on_failure) watch.on_failure(watch.state);
  raise(number);
}

nanopt_status run_watched(nanopt_context *context, const char *pipeline, void (*on_failure)(void *state),
                          void *state) {
  static char handler_stack[HANDLER_STACK_SIZE]; /* The ordinary one may have overflowed. */
  stack_t earlier_stack;
  sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, &earlier_stack);
  watch = (struct Watch){context, on_failure, .state = state};
  struct sigaction action = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
  for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
    sigaction(fatal_signals[i], &action, &watch.earlier_actions[i]);
  nanopt_status status = nanopt_run(context, pipeline);
  stop_watching();
  sigaltstack(&earlier_stack, nullptr);
  if (status == NANOPT_INTERNAL_ERROR && on_failure) on_failure(state);
  return status;
}
