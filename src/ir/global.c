#include "ir/global.h"

#include "ir/function.h"
#include "ir/intrinsic.h"

const char *const linkage_keywords[LINKAGE_COUNT] = {
    "external", "private", "internal",  "available_externally", "linkonce", "linkonce_odr", "weak",
    "weak_odr", "common",  "appending", "extern_weak",
};
const char *const visibility_keywords[VISIBILITY_COUNT] = {"default", "hidden", "protected"};
const char *const dll_storage_keywords[DLL_STORAGE_COUNT] = {"", "dllimport", "dllexport"};
const char *const unnamed_address_keywords[UNNAMED_ADDRESS_COUNT] = {"", "unnamed_addr",
                                                                     "local_unnamed_addr"};
const char *const thread_local_keywords[THREAD_LOCAL_MODE_COUNT] = {"", "", "localdynamic", "initialexec",
                                                                    "localexec"};
const char *const code_model_keywords[CODE_MODEL_COUNT] = {"", "tiny", "small", "kernel", "medium", "large"};
const char *const comdat_selection_keywords[COMDAT_SELECTION_COUNT] = {"any", "exactmatch", "largest",
                                                                       "nodeduplicate", "samesize"};

Global global_create(Module *module, Symbol name, uint32_t address_space) {
  Global global =
      pool_add(&module->arena, &module->globals, (RowBytes){&(GlobalRow){}, sizeof(GlobalRow), nullptr, 0});
  ConstantRow address = {
      .kind = CONSTANT_GLOBAL, .type = type_pointer(module, address_space), .global = global};
  global_row(module, global)->address =
      pool_add(&module->arena, &module->constants, (RowBytes){&address, sizeof address, nullptr, 0});
  global_rename(module, global, name);
  return global;
}

void global_append(Module *module, Global global, GlobalKind kind) {
  GlobalRow *row = global_row(module, global);
  assert(!row->is_listed);
  row->kind = kind;
  row->is_listed = true;
  row->previous = module->global_order[kind].last;
  row->next = NO_GLOBAL;
  *(row->previous ? &global_row(module, row->previous)->next : &module->global_order[kind].first) = global;
  module->global_order[kind].last = global;
}

/* The suffix starts at the global's own number, which rarely collides. */
static Symbol unused_name(Module *module, Symbol wanted, uint32_t suffix) {
  ArenaMark mark = arena_mark(&module->scratch);
  String stem = symbol_text(module, wanted);
  Symbol name = wanted;
  while (global_find(module, name))
    name = symbol_intern(module, arena_format(&module->scratch, "%.*s.%u", STRING_ARGUMENTS(stem), suffix++));
  arena_release(&module->scratch, mark);
  return name;
}

void global_rename(Module *module, Global global, Symbol name) {
  GlobalRow *row = global_row(module, global);
  if (row->name) module->global_by_name.items[row->name] = NO_GLOBAL;
  row->name = unused_name(module, name, global);
  row->intrinsic = intrinsic_from_name(symbol_text(module, row->name));
  if (!row->name) return;
  table_extend(module->heap, &module->global_by_name, row->name + 1);
  module->global_by_name.items[row->name] = global;
}

void global_erase(Module *module, Global global) {
  GlobalRow *row = global_row(module, global);
  if (row->body) function_destroy(row->body);
  global_rename(module, global, NO_SYMBOL);
  metadata_forget_constant(module, row->address);
  if (!row->is_listed) return;
  row->is_listed = false;
  *(row->previous ? &global_row(module, row->previous)->next : &module->global_order[row->kind].first) =
      row->next;
  *(row->next ? &global_row(module, row->next)->previous : &module->global_order[row->kind].last) =
      row->previous;
}

bool global_is_interposable(const Module *module, const GlobalRow *row) {
  switch (row->linkage) {
  case LINKAGE_LINKONCE:
  case LINKAGE_WEAK:
  case LINKAGE_COMMON:
  case LINKAGE_EXTERN_WEAK: return true;
  default: break;
  }
  if (attribute_list_has(module, row->attributes, SLOT_FUNCTION, ATTRIBUTE_NOIPA)) return true;
  uint64_t enabled;
  return !row->is_dso_local && !global_is_local(row) &&
         metadata_as_unsigned(module, module_flag(module, "SemanticInterposition"), &enabled) && enabled;
}

bool global_has_exact_definition(const Module *module, const GlobalRow *row) {
  bool has_twins = row->linkage == LINKAGE_LINKONCE_ODR || row->linkage == LINKAGE_WEAK_ODR ||
                   row->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
  return !global_is_declaration(row) && !has_twins && !global_is_interposable(module, row);
}

bool global_has_definitive_initializer(const Module *module, const GlobalRow *row) {
  return row->kind == GLOBAL_VARIABLE && row->initializer && !row->is_externally_initialized &&
         row->linkage != LINKAGE_APPENDING && !global_is_interposable(module, row);
}

Comdat comdat_named(Module *module, Symbol name) {
  table_extend(module->heap, &module->comdat_by_name, (size_t)name + 1);
  Comdat *comdat = &module->comdat_by_name.items[name];
  if (!*comdat)
    *comdat = pool_add(&module->arena, &module->comdats,
                       (RowBytes){&(ComdatRow){.name = name}, sizeof(ComdatRow), nullptr, 0});
  return *comdat;
}

/* Recurs only through constant operands, whose nesting the readers limit. */
bool mentions_erased_global(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->global && !global_row(module, row->global)->is_listed) return true;
  for (uint32_t i = 0; i < constant_operand_count(row); i++)
    if (mentions_erased_global(module, constant_operands(row)[i])) return true;
  return false;
}

void metadata_forget_erased_globals(Module *module) {
  for (Metadata node = 1; node < module->metadata.rows.count; node++) {
    Constant constant = metadata_as_constant(module, node);
    if (constant && mentions_erased_global(module, constant)) metadata_forget_constant(module, constant);
  }
}
