#include "pass/pass.h"

#include <stdarg.h>

const Dominators *dominators_of(PassContext *context, const Function *fn) {
  if (context->analyzed != fn || context->analyzed_version != fn->cfg_version) {
    context->analysis_arena.heap = fn->module->heap;
    context->analyzed = fn;
    context->analyzed_version = fn->cfg_version;
    context->dominators = dominators_compute(fn, &context->analysis_arena);
    context->loops = context->simple_loops = nullptr;
  }
  return context->dominators;
}

const Loops *loops_of(PassContext *context, const Function *fn) {
  const Dominators *tree = dominators_of(context, fn);
  if (!context->loops) context->loops = loops_compute(fn, tree, &context->analysis_arena);
  return context->loops;
}

bool prune_unreachable(PassContext *context, Function *fn) {
  if (fn->entry == fn->last_block) return false;
  const Dominators *tree = dominators_of(context, fn);
  FOR_EACH_BLOCK (block, fn)
    if (!is_reachable(tree, block)) block_erase(fn, block);
  bool changed = context->analyzed_version != fn->cfg_version;
  context->analyzed_version = fn->cfg_version;
  return changed;
}

void forget_analyses(PassContext *context) {
  arena_release(&context->analysis_arena, (ArenaMark){});
  context->analyzed = nullptr;
}

void remark(PassContext *context, const Function *fn, Metadata location, RemarkKind kind, const char *name,
            const char *format, ...) {
  if (!context->deliver_remark || (kind != REMARK_WARNING && !context->wants_remarks)) return;
  ArenaMark mark = arena_mark(context->scratch);
  va_list arguments;
  va_start(arguments, format);
  String message = arena_format_list(context->scratch, format, arguments);
  va_end(arguments);
  context->deliver_remark(context->remark_state,
                          &(Remark){kind, context->pass_name, name, fn, location, message});
  arena_release(context->scratch, mark);
}
