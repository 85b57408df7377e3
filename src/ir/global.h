/* Global variables, functions, aliases and ifuncs, and their comdats.
 *
 * A global exists from its first mention, so that readers need no patching, but belongs to the module only
 * once `global_append` has put it in the list for its kind. Globals have no use lists. */
#pragma once

#include "ir/module.h"
#include "ir/operation.h"

typedef enum Linkage : uint8_t {
  LINKAGE_EXTERNAL,
  LINKAGE_PRIVATE,
  LINKAGE_INTERNAL,
  LINKAGE_AVAILABLE_EXTERNALLY,
  LINKAGE_LINKONCE,
  LINKAGE_LINKONCE_ODR,
  LINKAGE_WEAK,
  LINKAGE_WEAK_ODR,
  LINKAGE_COMMON,
  LINKAGE_APPENDING,
  LINKAGE_EXTERN_WEAK,
  LINKAGE_COUNT,
} Linkage;

/* The next four are numbered as in bitcode. */
typedef enum Visibility : uint8_t {
  VISIBILITY_DEFAULT,
  VISIBILITY_HIDDEN,
  VISIBILITY_PROTECTED,
  VISIBILITY_COUNT
} Visibility;
typedef enum DllStorage : uint8_t { DLL_DEFAULT, DLL_IMPORT, DLL_EXPORT, DLL_STORAGE_COUNT } DllStorage;
typedef enum UnnamedAddress : uint8_t {
  ADDRESS_SIGNIFICANT,
  ADDRESS_UNNAMED,
  ADDRESS_LOCALLY_UNNAMED,
  UNNAMED_ADDRESS_COUNT
} UnnamedAddress;
typedef enum ThreadLocalMode : uint8_t {
  NOT_THREAD_LOCAL,
  TLS_GENERAL_DYNAMIC,
  TLS_LOCAL_DYNAMIC,
  TLS_INITIAL_EXEC,
  TLS_LOCAL_EXEC,
  THREAD_LOCAL_MODE_COUNT,
} ThreadLocalMode;

typedef enum CodeModel : uint8_t {
  CODE_MODEL_DEFAULT,
  CODE_MODEL_TINY,
  CODE_MODEL_SMALL,
  CODE_MODEL_KERNEL,
  CODE_MODEL_MEDIUM,
  CODE_MODEL_LARGE,
  CODE_MODEL_COUNT,
} CodeModel;

typedef enum ComdatSelection : uint8_t {
  SELECT_ANY,
  SELECT_EXACT_MATCH,
  SELECT_LARGEST,
  SELECT_NO_DEDUPLICATE,
  SELECT_SAME_SIZE,
  COMDAT_SELECTION_COUNT,
} ComdatSelection;

enum {
  SANITIZER_NO_ADDRESS = 1,
  SANITIZER_NO_HWADDRESS = 2,
  SANITIZER_MEMTAG = 4,
  SANITIZER_DYNAMIC_INIT = 8
};

/* LLVM's numbers for calling conventions; the others pass through. */
enum { CONVENTION_C = 0, CONVENTION_FAST = 8, CONVENTION_COLD = 9 };

typedef struct GlobalRow {
  GlobalKind kind;
  bool is_listed;
  Global previous, next;
  Symbol name;      /* Set through `global_rename`. An unnamed global is printed with a number. */
  Constant address; /* Its pointer type gives the address space. */
  Type value_type;

  Linkage linkage;
  Visibility visibility;
  DllStorage dll_storage;
  ThreadLocalMode thread_local_mode;
  UnnamedAddress unnamed_address;
  bool is_dso_local;
  uint64_t alignment; /* Bytes, or 0 if unspecified. */
  Symbol section, partition;
  Comdat comdat;
  Attachments attachments;
  AttributeList attributes; /* A variable uses only SLOT_FUNCTION. */

  Constant initializer; /* Also an alias's target and an ifunc's resolver. */
  bool is_constant, is_externally_initialized;
  CodeModel code_model;
  uint8_t sanitizer_flags;

  Intrinsic intrinsic; /* Follows from the name. */
  uint16_t calling_convention;
  uint32_t preferred_alignment; /* LLVM 23's `prefalign`: bytes, or 0. */
  Symbol garbage_collector;
  Constant prefix, prologue, personality;
  Function *body; /* Null for a declaration. */
} GlobalRow;

static inline GlobalRow *global_row(const Module *module, Global global) {
  return module->globals.rows.items[global];
}

static inline Global global_find(const Module *module, Symbol name) {
  return name < module->global_by_name.count ? module->global_by_name.items[name] : NO_GLOBAL;
}

/* An unlisted global, all else zero. If the name is taken, it gets a numeric suffix. */
Global global_create(Module *module, Symbol name, uint32_t address_space);
void global_append(Module *module, Global global, GlobalKind kind);
/* If the name is taken, it gets a numeric suffix. */
void global_rename(Module *module, Global global, Symbol name);
/* Unlists the global, and frees its name and body. Metadata that mentions it then reads as null. */
void global_erase(Module *module, Global global);
bool mentions_erased_global(const Module *module, Constant constant);
/* Does the same for metadata that mentions one within a larger constant. Call it once after erasing many. */
void metadata_forget_erased_globals(Module *module);

/* The current global may be erased. */
#define FOR_EACH_GLOBAL(global, module, kind)                                                                \
  for (Global global = (module)->global_order[kind].first; global; global = global_row(module, global)->next)

static inline bool global_is_declaration(const GlobalRow *row) { return !row->body && !row->initializer; }
static inline bool global_is_local(const GlobalRow *row) {
  return row->linkage == LINKAGE_PRIVATE || row->linkage == LINKAGE_INTERNAL;
}

/* Whether it may be left out when the module itself has no use for it. */
static inline bool global_is_discardable(const GlobalRow *row) {
  return global_is_local(row) || row->linkage == LINKAGE_LINKONCE || row->linkage == LINKAGE_LINKONCE_ODR ||
         row->linkage == LINKAGE_AVAILABLE_EXTERNALLY;
}

/* Whether linking or loading may put something with another meaning in its place, or `noipa` says to act so.
 */
bool global_is_interposable(const Module *module, const GlobalRow *row);
/* Whether this very definition will run, and not an equivalent one that was optimized differently. Only
 * then do facts inferred from the body hold. */
bool global_has_exact_definition(const Module *module, const GlobalRow *row);
/* Whether a variable holds its initializer when the program starts. */
bool global_has_definitive_initializer(const Module *module, const GlobalRow *row);

typedef struct ComdatRow {
  Symbol name;
  ComdatSelection selection;
} ComdatRow;

/* Created at first mention. */
Comdat comdat_named(Module *module, Symbol name);
static inline ComdatRow *comdat_row(const Module *module, Comdat comdat) {
  return module->comdats.rows.items[comdat];
}

/* Indexed by the enumerations above; empty for a default that has no keyword. */
extern const char *const linkage_keywords[LINKAGE_COUNT];
extern const char *const visibility_keywords[VISIBILITY_COUNT];
extern const char *const dll_storage_keywords[DLL_STORAGE_COUNT];
extern const char *const unnamed_address_keywords[UNNAMED_ADDRESS_COUNT];
extern const char *const thread_local_keywords[THREAD_LOCAL_MODE_COUNT];
extern const char *const code_model_keywords[CODE_MODEL_COUNT];
extern const char *const comdat_selection_keywords[COMDAT_SELECTION_COUNT];
