#include "ipo/call_sites.h"

#include "analysis/call_graph.h"

static bool has_musttail_call(const Function *fn) {
  FOR_EACH_BLOCK (block, fn) {
    Value terminator = block_terminator(fn, block), last = previous_instruction(fn, terminator);
    if (opcode_of(fn, terminator) != OP_RET) continue;
    if (opcode_of(fn, last) == OP_BITCAST) last = previous_instruction(fn, last);
    if (opcode_of(fn, last) == OP_CALL && operation_of(fn, last)->tail == TAIL_MUST) return true;
  }
  return false;
}

static bool is_plain_call_through(const Function *fn, Use use) {
  Value call = use_user(fn, use);
  return is_call(fn, call) && use_position(fn, use) + 1 == operand_count(fn, call) && call_target(fn, call) &&
         operation_of(fn, call)->tail != TAIL_MUST && !function_has(fn, ATTRIBUTE_OPTNONE);
}

static void add_calls_from(Function *fn, Callers *all, GlobalFinder *exposed) {
  FOR_EACH_USED_CONSTANT (value, fn) {
    Callers *callers = &all[global_of(fn, value)];
    if (!global_of(fn, value)) find_globals_in_constant(exposed, constant_of(fn, value));
    if (!callers->is_complete) continue;
    FOR_EACH_USE (use, fn, value) {
      callers->is_complete &= is_plain_call_through(fn, use);
      array_push(exposed->arena, &callers->sites, (CallSite){fn, use_user(fn, use)});
    }
  }
}

Callers *find_callers(Module *module, Arena *arena) {
  Callers *all = arena_new(arena, Callers, module->globals.rows.count);
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    const GlobalRow *row = global_row(module, global);
    all[global].is_complete =
        row->body && global_is_local(row) && !function_has(row->body, ATTRIBUTE_NAKED) &&
        !function_has(row->body, ATTRIBUTE_OPTNONE) &&
        !function_has(row->body, ATTRIBUTE_PRESPLITCOROUTINE) && !has_musttail_call(row->body);
  }
  GlobalFinder exposed = {.module = module, .arena = arena};
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) {
      find_globals_in_fields(&exposed, global);
      if (global_row(module, global)->body) add_calls_from(global_row(module, global)->body, all, &exposed);
    }
  for (uint32_t i = 0; i < exposed.found.count; i++) all[exposed.found.items[i]].is_complete = false;
  return all;
}
