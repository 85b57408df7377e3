/* The inliner. The pipeline visits callees first, so what is inlined has been simplified already, and has had
 * its own calls inlined. A function that is not finished, because it is part of a cycle, is inlined only if
 * it must be.
 *
 * Calls that come in with a copy get another look, since the arguments may have made them direct or cheaper.
 */
#include "ipo/inline_cost.h"

typedef struct Inliner {
  PassContext *context;
  Function *fn;
  CallGraph *graph;
  bool only_forced;
  ValueArray next_round; /* The calls that the copies have brought. */
  bool changed;
} Inliner;

static bool is_forced(const Function *fn, Value call) {
  return call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_ALWAYSINLINE) &&
         !attribute_list_has(fn->module, call_shape_of(fn, call)->attributes, SLOT_FUNCTION,
                             ATTRIBUTE_NOINLINE);
}

static bool is_finished(const Inliner *inliner, const Function *callee) {
  uint32_t position = call_node(inliner->graph, callee->global)->position;
  return position && position < call_node(inliner->graph, inliner->fn->global)->position;
}

/* The body that a call might be replaced by, or null. */
static Function *candidate_callee(const Inliner *inliner, Value call) {
  const Function *fn = inliner->fn;
  if (!is_call(fn, call) || intrinsic_of(fn, call)) return nullptr;
  Function *callee = global_row(fn->module, call_target(fn, call))->body;
  if (!callee || callee == fn) return nullptr;
  if (is_forced(fn, call)) return callee;
  if (inliner->only_forced || function_has(callee, ATTRIBUTE_OPTNONE) ||
      call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NOINLINE))
    return nullptr;
  return is_finished(inliner, callee) ? callee : nullptr;
}

static const CalleeSummary *summary_of(Inliner *inliner, Function *callee) {
  if (!is_finished(inliner, callee)) return summarize_callee(callee, inliner->context->scratch);
  CallNode *node = call_node(inliner->graph, callee->global);
  if (!node->summary) node->summary = summarize_callee(callee, inliner->graph->arena);
  return node->summary;
}

/* A local function that has lost its last reference no longer counts as a caller of others. */
static void update_references(Inliner *inliner, const Function *callee, ValueArray new_calls) {
  for (uint32_t i = 0; i < new_calls.count; i++) {
    Global target = global_of(inliner->fn, call_callee(inliner->fn, new_calls.items[i]));
    if (!global_row(callee->module, target)->body) continue;
    call_node(inliner->graph, target)->references++;
    array_push(inliner->context->scratch, &inliner->next_round, new_calls.items[i]);
  }
  CallNode *node = call_node(inliner->graph, callee->global);
  if (node->references && !--node->references && global_is_discardable(function_global(callee)))
    count_references(inliner->graph, callee, -1);
}

static void consider(Inliner *inliner, Value call, Function *callee) {
  PassContext *context = inliner->context;
  Function *fn = inliner->fn;
  const CalleeSummary *summary = summary_of(inliner, callee);
  bool forced = is_forced(fn, call);
  const char *reason = forced ? nullptr : inlining_drawback(context, fn, call, callee, summary);
  if (!reason) reason = inlining_obstacle(fn, call, callee, summary, forced);
  Metadata location = notes_of(fn, call)->location;
  if (reason) {
    remark(context, fn, location, REMARK_MISSED, "NotInlined", "'%.*s' not inlined into '%.*s' because %s",
           STRING_ARGUMENTS(function_name(callee)), STRING_ARGUMENTS(function_name(fn)), reason);
    return;
  }
  if (!REWRITE(context, true)) return;
  remark(context, fn, location, REMARK_PASSED, "Inlined", "'%.*s' inlined into '%.*s'",
         STRING_ARGUMENTS(function_name(callee)), STRING_ARGUMENTS(function_name(fn)));
  Arena *scratch = &fn->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  update_references(inliner, callee, inline_call(fn, call, callee, summary, scratch));
  arena_release(scratch, mark);
  inliner->changed = true;
}

/* Straight callees go first to last, so that one's result may simplify the next. The others split their
 * blocks, and go last to first so that each split moves little. */
static void run_round(Inliner *inliner, ValueArray calls) {
  uint32_t deferred = 0;
  for (uint32_t i = 0; i < calls.count; i++) {
    Function *callee = candidate_callee(inliner, calls.items[i]);
    if (!callee) continue;
    if (summary_of(inliner, callee)->is_straight) consider(inliner, calls.items[i], callee);
    else calls.items[deferred++] = calls.items[i];
  }
  while (deferred--) {
    Function *callee = candidate_callee(inliner, calls.items[deferred]);
    if (callee) consider(inliner, calls.items[deferred], callee);
  }
}

static bool mentions_a_body(const Function *fn) {
  FOR_EACH_USED_CONSTANT (value, fn)
    if (global_row(fn->module, global_of(fn, value))->body) return true;
  return false;
}

static bool inline_calls_of(PassContext *context, Function *fn, bool only_forced) {
  if (!mentions_a_body(fn)) return false;
  Inliner inliner = {.context = context, .fn = fn, .graph = context->call_graph, .only_forced = only_forced};
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (candidate_callee(&inliner, value)) array_push(context->scratch, &inliner.next_round, value);
  uint32_t version = fn->cfg_version;
  for (uint32_t round = 0; inliner.next_round.count && round < LIMIT_INLINING_ROUNDS; round++) {
    ValueArray calls = inliner.next_round;
    inliner.next_round = (ValueArray){};
    run_round(&inliner, calls);
  }
  if (fn->cfg_version != version) prune_unreachable(context, fn);
  return inliner.changed;
}

bool inline_calls(PassContext *context, Function *fn) { return inline_calls_of(context, fn, false); }

bool inline_forced_calls(PassContext *context, Function *fn) { return inline_calls_of(context, fn, true); }
