/* What happens around each run of a pass: bisection, dumps, timing and verification. */
#include <inttypes.h>
#include <time.h>

#include "pipeline/runner.h"
#include "text/writer.h"
#include "verify/verifier.h"

void send_report(Runner *runner, String file) {
  runner->listener->report(runner->listener->state, file, buffer_contents(&runner->text));
  runner->text.length = 0;
}

bool runner_verify(Runner *runner, Function *fn) {
  const DiagnosticSink *sink = &runner->listener->diagnostics;
  bool valid = fn ? verify_function(fn, sink) : verify_module(runner->context.module, sink);
  runner->found_invalid_ir |= !valid;
  return valid;
}

void runner_print(Runner *runner, Function *fn) {
  if (fn) text_write_function(fn, &runner->text);
  else text_write_module(runner->context.module, &runner->text);
}

static String unit_name(const Function *fn) { return fn ? function_name(fn) : STRING("[module]"); }

static bool list_has(String list, String name) {
  while (list.length)
    if (string_equal(string_split(&list, ','), name)) return true;
  return false;
}

static void dump(Runner *runner, const char *moment, const Pass *pass, Function *fn) {
  String wanted = runner->options->printed_functions;
  if (fn && wanted.length && !list_has(wanted, function_name(fn))) return;
  buffer_add_format(&runner->text, "; *** IR Dump %s %s on %.*s ***\n", moment, pass->name,
                    STRING_ARGUMENTS(unit_name(fn)));
  if (fn || !wanted.length) {
    runner_print(runner, fn);
  } else {
    Module *module = runner->context.module;
    FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
      Function *body = global_row(module, global)->body;
      if (body && list_has(wanted, function_name(body))) runner_print(runner, body);
    }
  }
  send_report(runner, (String){});
}

static bool is_bisected(const Runner *runner, const Pass *pass) {
  return runner->options->bisect_limit.runs >= 0 && !(pass->traits & PASS_REQUIRED);
}

static uint64_t rewrites_allowed(Runner *runner, const Pass *pass, const Function *fn) {
  if (!is_bisected(runner, pass)) return UINT64_MAX;
  BisectLimit limit = runner->options->bisect_limit;
  int64_t earlier = runner->optional_runs++;
  uint64_t allowed = earlier < limit.runs ? UINT64_MAX : earlier == limit.runs ? (uint64_t)limit.rewrites : 0;
  buffer_add_format(&runner->text, "BISECT: %srunning pass (%" PRId64 ") %s on %.*s", allowed ? "" : "NOT ",
                    runner->optional_runs, pass->name, STRING_ARGUMENTS(unit_name(fn)));
  if (allowed && allowed < UINT64_MAX) buffer_add_format(&runner->text, ", up to rewrite %" PRIu64, allowed);
  buffer_add_char(&runner->text, '\n');
  send_report(runner, (String){});
  return allowed;
}

static uint64_t now() {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static bool run_pass(Runner *runner, const Step *step, Function *fn) {
  PassContext *context = &runner->context;
  context->pass_name = step->pass->name;
  context->parameters = step->parameters;
  runner->pass_options.speed_level = step->speed_level;
  runner->pass_options.size_level = step->size_level;
  ArenaMark mark = arena_mark(context->scratch);
  *runner->listener->activity = (Activity){step->pass, fn};
  bool changed = fn ? step->pass->run_on_function(context, fn) : step->pass->run_on_module(context);
  *runner->listener->activity = (Activity){};
  arena_release(context->scratch, mark);
  return changed;
}

static bool run_timed(Runner *runner, const Step *step, Function *fn) {
  uint64_t start = now();
  bool changed = run_pass(runner, step, fn);
  PassTime *time = &runner->times[step->pass - pass_table];
  time->nanoseconds += now() - start;
  time->runs++;
  time->changes += changed;
  return changed;
}

static bool is_dumped(const Pass *pass, bool all, String names) {
  return all || (names.length && list_has(names, string_from(pass->name)));
}

bool run_observed(Runner *runner, const Step *step, Function *fn) {
  const PipelineOptions *options = runner->options;
  const Pass *pass = step->pass;
  uint64_t allowed = runner->context.rewrites_left = rewrites_allowed(runner, pass, fn);
  if (!allowed) return false;
  if (is_dumped(pass, options->print_before_all, options->print_before)) dump(runner, "Before", pass, fn);
  bool changed = runner->times ? run_timed(runner, step, fn) : run_pass(runner, step, fn);
  if (runner->listener->note_run && is_bisected(runner, pass))
    runner->listener->note_run(runner->listener->state, pass, fn, allowed - runner->context.rewrites_left);
  if (is_dumped(pass, options->print_after_all, options->print_after)) dump(runner, "After", pass, fn);
  if (options->verify_each && !runner->found_invalid_ir && !runner_verify(runner, fn)) {
    String message = arena_format(&runner->scratch, "the pass '%s' left that invalid IR", pass->name);
    diagnose(&runner->listener->diagnostics, (Diagnostic){.message = message});
  }
  return changed;
}

void report_times(Runner *runner) {
  PassTime *times = runner->times;
  double total = 0;
  for (size_t i = 0; i < pass_count; i++) total += (double)times[i].nanoseconds;
  buffer_add_format(&runner->text, "%10s %7s %9s %9s  %s\n", "ms", "share", "runs", "changes", "pass");
  for (;;) {
    PassTime *slowest = nullptr;
    for (PassTime *time = times; time < times + pass_count; time++)
      if (time->runs && (!slowest || time->nanoseconds > slowest->nanoseconds)) slowest = time;
    if (!slowest) break;
    double spent = (double)slowest->nanoseconds;
    buffer_add_format(&runner->text, "%10.3f %6.1f%% %9u %9u  %s\n", spent / 1e6, 100 * spent / MAX(total, 1),
                      slowest->runs, slowest->changes, pass_table[slowest - times].name);
    slowest->runs = 0;
  }
  buffer_add_format(&runner->text, "%10.3f %27s  total\n", total / 1e6, "");
  send_report(runner, (String){});
}
