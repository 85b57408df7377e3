#include "ir/module.h"

#include "ir/call.h"
#include "ir/layout.h"

Module *module_create(Heap *heap) {
  Module *module = heap_resize(heap, nullptr, sizeof *module);
  *module = (Module){.heap = heap, .arena = {.heap = heap}, .scratch = {.heap = heap}};
  Arena *arena = &module->arena;
  pool_start(arena, &module->symbols, sizeof(SymbolRow));
  pool_start(arena, &module->types, sizeof(TypeRow));
  pool_start(arena, &module->constants, sizeof(ConstantRow));
  pool_start(arena, &module->globals, sizeof(GlobalRow));
  pool_start(arena, &module->comdats, sizeof(ComdatRow));
  pool_start(arena, &module->metadata, sizeof(MetadataRow));
  table_push(heap, &module->metadata_kinds, METADATA_NONE);
  pool_start(arena, &module->attachments, sizeof(AttachmentsRow));
  pool_start(arena, &module->attribute_sets, sizeof(AttributeSetRow));
  pool_start(arena, &module->attribute_lists, sizeof(AttributeListRow));
  pool_start(arena, &module->call_shapes, sizeof(CallShapeRow));
  pool_start(arena, &module->index_paths, sizeof(IndexPathRow));
  types_start(module);
  attachment_kinds_start(module);
  module_set_layout(module, STRING(""));
  return module;
}

Symbol symbol_intern(Module *module, String text) {
  if (!text.length) return NO_SYMBOL;
  if (text.length > UINT32_MAX) heap_exhausted(module->heap);
  SymbolRow head = {(uint32_t)text.length};
  return pool_intern(&module->arena, &module->symbols,
                     (RowBytes){&head, sizeof head, text.bytes, text.length});
}

Symbol symbol_find(const Module *module, String text) {
  SymbolRow head = {(uint32_t)text.length};
  return pool_find(&module->symbols, (RowBytes){&head, sizeof head, text.bytes, text.length});
}

void module_report_progress(Module *module, size_t finished) {
  enum { INTERVAL = 512 * 1024 };
  if (module->on_progress && finished >= module->reported_progress + INTERVAL)
    module->on_progress(module->progress_state, module->reported_progress = finished);
}
