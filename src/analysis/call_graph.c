#include "analysis/call_graph.h"

#include "ir/ir.h"
#include "pass/limits.h"

void find_globals_in_constant(GlobalFinder *finder, Constant constant) {
  for (;; constant = array_pop(&finder->pending)) {
    const ConstantRow *row = constant_row(finder->module, constant);
    if (row->global) array_push(finder->arena, &finder->found, row->global);
    uint32_t count = constant_operand_count(row);
    if (count && !map_get(&finder->is_seen, constant)) {
      map_set(finder->arena, &finder->is_seen, constant, true);
      while (count) array_push(finder->arena, &finder->pending, constant_operands(row)[--count]);
    }
    if (!finder->pending.count) return;
  }
}

void find_globals_in_fields(GlobalFinder *finder, Global global) {
  const GlobalRow *row = global_row(finder->module, global);
  const Constant fields[] = {row->initializer, row->personality, row->prefix, row->prologue};
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (fields[i]) find_globals_in_constant(finder, fields[i]);
}

void find_globals_in_global(GlobalFinder *finder, Global global) {
  find_globals_in_fields(finder, global);
  const Function *body = global_row(finder->module, global)->body;
  if (!body) return;
  FOR_EACH_USED_CONSTANT (value, body) find_globals_in_constant(finder, constant_of(body, value));
}

void count_references(CallGraph *graph, const Function *fn, int change) {
  FOR_EACH_USED_CONSTANT (value, fn) {
    Global global = global_of(fn, value);
    if (!global_row(fn->module, global)->body) continue;
    uint32_t *references = &call_node(graph, global)->references;
    FOR_EACH_USE (use, fn, value)
      if (change > 0 || *references) *references += (uint32_t)change;
  }
}

static bool is_unlikely_to_be_inlined(const CallNode *node, const Function *fn) {
  return function_has(fn, ATTRIBUTE_NOINLINE) ||
         (node->references > 1 && fn->uses.count > LIMIT_CALLEE_IN_CYCLE);
}

/* A depth-first search whose stack is the finder's list: a function stays on it, marked as entered, below the
 * globals that it mentions. With `only_inlinable`, other functions wait for their turn as roots. */
static void order_from(CallGraph *graph, GlobalFinder *finder, Global root, bool only_inlinable) {
  enum { ENTERED = UINT32_MAX };
  IndexArray entries = {}; /* The heights of the stack at which the entered functions lie. */
  array_push(graph->arena, &finder->found, root);
  while (finder->found.count) {
    Global global = array_last(&finder->found);
    CallNode *node = call_node(graph, global);
    const Function *body = global_row(finder->module, global)->body;
    if (entries.count && array_last(&entries) == finder->found.count) {
      array_push(graph->arena, &graph->order, global);
      node->position = graph->order.count;
      entries.count--, finder->found.count--;
    } else if (node->position || !body) {
      if (node->position == ENTERED)
        node->is_recursive = graph->nodes.items[finder->found.items[array_last(&entries) - 1]].is_recursive =
            true;
      finder->found.count--;
    } else if (only_inlinable && global != root && is_unlikely_to_be_inlined(node, body)) {
      finder->found.count--;
    } else {
      node->position = ENTERED;
      array_push(graph->arena, &entries, finder->found.count);
      if (!only_inlinable) count_references(graph, body, 1);
      find_globals_in_global(finder, global);
    }
  }
}

/* The first search cuts each cycle wherever it happens to close, and the call there cannot be inlined. A
 * second moves the cuts to calls that would stay anyway. It changes nothing in a graph without cycles. */
static void reorder_cycles(CallGraph *graph, const Module *module) {
  GlobalArray roots = graph->order;
  bool has_cycle = false;
  for (uint32_t i = 0; i < roots.count; i++) has_cycle |= call_node(graph, roots.items[i])->is_recursive;
  if (!has_cycle) return;
  graph->order = (GlobalArray){};
  for (uint32_t i = 0; i < roots.count; i++) call_node(graph, roots.items[i])->position = 0;
  GlobalFinder finder = {.module = module, .arena = graph->arena};
  for (uint32_t i = 0; i < roots.count; i++) order_from(graph, &finder, roots.items[i], true);
}

CallGraph *call_graph_compute(const Module *module, Arena *arena) {
  CallGraph *graph = arena_new(arena, CallGraph, 1);
  graph->arena = arena;
  array_extend(arena, &graph->nodes, module->globals.rows.count);
  GlobalFinder finder = {.module = module, .arena = arena};
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION)
    if (global_row(module, global)->body && !call_node(graph, global)->position)
      order_from(graph, &finder, global, false);
  for (unsigned kind = GLOBAL_VARIABLE; kind < GLOBAL_FUNCTION; kind++)
    FOR_EACH_GLOBAL (global, module, kind) find_globals_in_global(&finder, global);
  for (uint32_t i = 0; i < finder.found.count; i++) call_node(graph, finder.found.items[i])->references++;
  reorder_cycles(graph, module);
  return graph;
}
