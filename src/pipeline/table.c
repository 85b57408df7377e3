/* Every pass by name: those of pass/passes.def, and a few that inspect the IR or manage debug information. */
#include "ir/strip_debug.h"
#include "pipeline/runner.h"

static bool verify_pass(PassContext *context, Function *fn) {
  runner_verify(runner_of(context), fn);
  return false;
}

static bool print_pass(PassContext *context, Function *fn) {
  runner_print(runner_of(context), fn);
  send_report(runner_of(context), (String){});
  return false;
}

static bool dot_cfg_pass(PassContext *context, Function *fn) {
  report_graph(runner_of(context), fn, true);
  return false;
}

static bool dot_cfg_only_pass(PassContext *context, Function *fn) {
  report_graph(runner_of(context), fn, false);
  return false;
}

static bool strip_debug_pass(PassContext *context) { return module_strip_debug(context->module); }

const Pass pass_table[] = {
#define FUNCTION_PASS(name, entry, ...) {name, .run_on_function = entry, .summary = __VA_ARGS__},
#define MODULE_PASS(name, entry, ...) {name, .run_on_module = entry, .summary = __VA_ARGS__},
#include "pass/passes.def"
    {"verify", "Check each function", verify_pass, nullptr, PASS_REQUIRED},
    {"print", "Print each function", print_pass, nullptr, PASS_REQUIRED},
    {"dot-cfg", "Draw each function for Graphviz, in .NAME.dot", dot_cfg_pass, nullptr, PASS_REQUIRED},
    {"dot-cfg-only", "The same, without instructions", dot_cfg_only_pass, nullptr, PASS_REQUIRED},
    {"strip-debug", "Remove debug information", nullptr, strip_debug_pass, PASS_REQUIRED},
};

const size_t pass_count = COUNT_OF(pass_table);

const Pass *find_pass(String name) {
  for (size_t i = 0; i < pass_count; i++)
    if (string_is(name, pass_table[i].name)) return &pass_table[i];
  return nullptr;
}

void consider_passes(Nearest *nearest) {
  for (size_t i = 0; i < pass_count; i++) nearest_consider(nearest, pass_table[i].name);
}
