/* Runs a pipeline: module passes one by one, and between them each function through a stage of its own. */
#include "analysis/call_graph.h"
#include "ir/prune_records.h"
#include "pipeline/runner.h"

static bool guard_holds(Runner *runner, Guard guard, Function *fn, bool previous_changed) {
  switch (guard) {
  case GUARD_HAS_LOOPS: return fn->entry != fn->last_block && loops_of(&runner->context, fn)->count;
  case GUARD_HAS_BRANCHES: return fn->entry != fn->last_block;
  case GUARD_CHANGED: return previous_changed;
  case NO_GUARD: break;
  }
  UNREACHABLE();
}

/* Recurses as deep as the pipeline's guards nest. */
static bool run_steps(Runner *runner, const Step *step, const Step *end, Function *fn,
                      bool previous_changed) {
  bool changed = false, optimizes = !function_has(fn, ATTRIBUTE_OPTNONE);
  for (const Step *next; step < end && !runner->found_invalid_ir; step = next) {
    next = step + 1 + step->inner_count;
    if (step->guard)
      previous_changed = step->inner_count && guard_holds(runner, step->guard, fn, previous_changed) &&
                         run_steps(runner, step + 1, next, fn, previous_changed);
    else
      previous_changed = (optimizes || step->pass->traits & PASS_REQUIRED) && run_observed(runner, step, fn);
    changed |= previous_changed;
  }
  return changed;
}

/* Compacting keeps the next stage's tables dense, and the module small. */
static bool run_function(Runner *runner, const Step *first, const Step *end, Global global) {
  Function *fn = global_row(runner->context.module, global)->body;
  if (!fn || runner->found_invalid_ir) return false;
  function_prefetch(fn);
  bool changed = run_steps(runner, first, end, fn, false);
  forget_analyses(&runner->context);
  if (!changed || runner->found_invalid_ir) return changed;
  function_prune_records(fn);
  function_compact(fn);
  return true;
}

static bool wants_callees_first(const Step *step, const Step *end) {
  for (; step < end; step++)
    if (step->pass && step->pass->traits & PASS_CALLEES_FIRST) return true;
  return false;
}

static bool run_stage(Runner *runner, const Step *first, const Step *end) {
  Module *module = runner->context.module;
  bool changed = false;
  if (!wants_callees_first(first, end)) {
    FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) changed |= run_function(runner, first, end, global);
    return changed;
  }
  Arena arena = {.heap = module->heap};
  CallGraph *graph = runner->context.call_graph = call_graph_compute(module, &arena);
  for (uint32_t i = 0; i < graph->order.count; i++)
    changed |= run_function(runner, first, end, graph->order.items[i]);
  runner->context.call_graph = nullptr;
  arena_destroy(&arena);
  return changed;
}

static bool is_per_function(const Step *step) { return step->guard || step->pass->run_on_function; }

static bool run_stages(Runner *runner, Pipeline pipeline) {
  bool changed = false;
  for (uint32_t first = 0, end; first < pipeline.count && !runner->found_invalid_ir; first = end) {
    const Step *steps = pipeline.items;
    end = first + 1;
    if (is_per_function(&steps[first])) {
      while (end < pipeline.count && is_per_function(&steps[end])) end++;
      changed |= run_stage(runner, &steps[first], &steps[end]);
    } else {
      changed |= run_observed(runner, &steps[first], nullptr);
      forget_analyses(&runner->context);
    }
  }
  return changed;
}

PipelineResult pipeline_run(Module *module, Pipeline pipeline, const PipelineOptions *options,
                            const PipelineListener *listener) {
  Runner runner = {.pass_options = options->passes,
                   .options = options,
                   .listener = listener,
                   .scratch.heap = module->heap,
                   .text.heap = module->heap};
  runner.context = (PassContext){.module = module,
                                 .options = &runner.pass_options,
                                 .scratch = &runner.scratch,
                                 .deliver_remark = listener->remark,
                                 .remark_state = listener->state,
                                 .wants_remarks = listener->wants_remarks,
                                 .analysis_arena.heap = module->heap};
  if (options->time_passes) runner.times = arena_new(&runner.scratch, PassTime, pass_count);
  bool changed = run_stages(&runner, pipeline);
  if (options->time_passes) report_times(&runner);
  arena_destroy(&runner.context.analysis_arena);
  arena_destroy(&runner.scratch);
  buffer_free(&runner.text);
  return runner.found_invalid_ir ? PIPELINE_INVALID_IR : changed ? PIPELINE_CHANGED : PIPELINE_UNCHANGED;
}
