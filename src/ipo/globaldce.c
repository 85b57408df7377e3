/* Erases the globals that nothing outside the module can need and nothing needed mentions. The members of a
 * comdat stay or go together, since the linker takes them all from one object. */
#include "analysis/call_graph.h"
#include "pass/pass.h"

/* These attachments speak to the linker about another global, and are invalid without it. */
static void find_linked_globals(GlobalFinder *finder, Global global) {
  const Module *module = finder->module;
  const AttachmentsRow *row = attachments_row(module, global_row(module, global)->attachments);
  for (const Attachment *item = row->items; item < row->items + row->count; item++)
    if (item->kind == ATTACHMENT_ASSOCIATED || item->kind == ATTACHMENT_IMPLICIT_REF)
      find_globals_in_constant(finder, metadata_as_constant(module, metadata_operand(module, item->node, 0)));
}

static bool *find_live_globals(const Module *module, Arena *arena) {
  bool *is_live = arena_new(arena, bool, module->globals.rows.count);
  Global *first_in_comdat = arena_new(arena, Global, module->comdats.rows.count);
  Global *next_in_comdat = arena_new(arena, Global, module->globals.rows.count);
  GlobalFinder finder = {.module = module, .arena = arena};
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) {
      const GlobalRow *row = global_row(module, global);
      if (!global_is_declaration(row) && !global_is_discardable(row))
        array_push(arena, &finder.found, global);
      if (!row->comdat) continue;
      next_in_comdat[global] = first_in_comdat[row->comdat];
      first_in_comdat[row->comdat] = global;
    }
  while (finder.found.count) {
    Global global = array_pop(&finder.found);
    if (is_live[global]) continue;
    is_live[global] = true;
    find_globals_in_global(&finder, global);
    find_linked_globals(&finder, global);
    Global *member = &first_in_comdat[global_row(module, global)->comdat];
    for (; *member; *member = next_in_comdat[*member]) array_push(arena, &finder.found, *member);
  }
  return is_live;
}

bool erase_dead_globals(PassContext *context) {
  Module *module = context->module;
  const bool *is_live = find_live_globals(module, context->scratch);
  bool changed = false;
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) {
      if (is_live[global]) continue;
      global_erase(module, global);
      changed = true;
    }
  if (changed) metadata_forget_erased_globals(module);
  return changed;
}

/* Such bodies are there only to be inlined: another object has the definition. */
bool drop_available_bodies(PassContext *context) {
  Module *module = context->module;
  bool changed = false;
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    GlobalRow *row = global_row(module, global);
    if (row->linkage != LINKAGE_AVAILABLE_EXTERNALLY || !row->body) continue;
    function_destroy(row->body);
    row->linkage = LINKAGE_EXTERNAL;
    row->personality = row->prefix = row->prologue = NO_CONSTANT;
    row->attachments = NO_ATTACHMENTS;
    row->comdat = NO_COMDAT;
    changed = true;
  }
  return changed;
}
