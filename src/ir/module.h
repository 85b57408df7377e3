/* A module: the tables that its functions share, and the memory that holds them.
 *
 * Module-level rows never move, so a pointer to one is good for the life of the module. Each table has a
 * header of its own; this one has the container and the interned strings. */
#pragma once

#include "ir/ids.h"
#include "support/map.h"
#include "support/pool.h"

typedef enum GlobalKind : uint8_t { GLOBAL_VARIABLE, GLOBAL_ALIAS, GLOBAL_IFUNC, GLOBAL_FUNCTION } GlobalKind;
enum { GLOBAL_KIND_COUNT = GLOBAL_FUNCTION + 1 };

typedef struct NamedMetadata {
  Symbol name;
  MetadataArray operands; /* In the module's arena. */
} NamedMetadata;

struct Module {
  Heap *heap;
  Arena arena;   /* Lives as long as the module. */
  Arena scratch; /* For temporary work: whoever marks it releases it. */

  Symbol identifier, source_filename, triple, assembly;
  Symbol assembly_features, assembly_cpu; /* What LLVM 23 assembles `assembly` for. */
  Symbol layout_text;                     /* Set through `module_set_layout`. */
  struct DataLayout *layout;
  /* The newest LLVM release whose spellings the input used, or 0. Writers keep to what it can read. */
  unsigned producer_version;
  /* If set, a reader tells it now and then how many bytes of the input it has finished with. */
  void (*on_progress)(void *state, size_t finished);
  void *progress_state;
  size_t reported_progress;

  Pool symbols, types, constants, globals, comdats, metadata;
  Pool attachments, attribute_sets, attribute_lists, call_shapes, index_paths;

  struct {
    Global first, last;
  } global_order[GLOBAL_KIND_COUNT];
  Array(NamedMetadata) named_metadata;
  Array(Symbol) attachment_names; /* By AttachmentKind. */

  Array(uint8_t) metadata_kinds; /* By Metadata: a copy of what the rows say, which stays in cache. */
  Array(Metadata) metadata_strings; /* By Symbol. */
  Array(Global) global_by_name; /* By Symbol. */
  Array(Comdat) comdat_by_name; /* By Symbol. */
  Map struct_by_name, attachment_by_name;
  Map intrinsic_declarations; /* By intrinsic and function type. */
  Map lookup_tables;          /* The globals that passes have made, by their entries. */
};

/* The module lives in the heap, and dies with it. */
Module *module_create(Heap *heap);
void module_report_progress(Module *module, size_t finished);

typedef struct SymbolRow {
  uint32_t length;
  char bytes[];
} SymbolRow;

Symbol symbol_intern(Module *module, String text);
/* NO_SYMBOL if the text was never interned, in which case nothing has that name. */
Symbol symbol_find(const Module *module, String text);

static inline String symbol_text(const Module *module, Symbol symbol) {
  const SymbolRow *row = module->symbols.rows.items[symbol];
  return (String){row->bytes, row->length};
}

static inline bool symbol_is(const Module *module, Symbol symbol, const char *text) {
  return string_is(symbol_text(module, symbol), text);
}
