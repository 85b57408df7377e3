/* Erases the globals that nothing outside the module can need and nothing needed mentions. The members of a
 * comdat stay or go together, since the linker takes them all from one object. */
#include "analysis/call_graph.h"
#include "pass/pass.h"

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
