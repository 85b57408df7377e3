/* The promises become ordinary attributes, so that no other analysis needs to know a function by name. */
#include "analysis/library.h"

#include <ctype.h>

typedef enum Behaviour {
  NEVER_UNWINDS,
  RETURNS,
  READS,
  READS_ARGUMENTS,
  UPDATES_ARGUMENTS,
  SETS_ERRNO,
  DUPLICATES,
  ALLOCATES,
  ALLOCATES_ZEROS,
  REALLOCATES,
  FREES,
} Behaviour;

enum {
  ARGUMENTS = MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ_WRITE),
  ERRNO = MEMORY_ONLY(MEMORY_ERRNO, ACCESS_WRITE),
  HEAP = MEMORY_ONLY(MEMORY_INACCESSIBLE, ACCESS_READ_WRITE),
};

#define SIZED_BY(size, count) ((uint64_t)(size) << 32 | (uint32_t)(count))

static const struct {
  MemoryEffects memory;
  uint64_t allocation, size;
} behaviours[] = {
    [NEVER_UNWINDS] = {.memory = MEMORY_ANYTHING},
    [RETURNS] = {.memory = MEMORY_ANYTHING},
    [READS] = {.memory = MEMORY_READS_ALL},
    [READS_ARGUMENTS] = {.memory = ARGUMENTS & MEMORY_READS_ALL},
    [UPDATES_ARGUMENTS] = {.memory = ARGUMENTS},
    [SETS_ERRNO] = {.memory = ERRNO},
    [DUPLICATES] = {.memory = HEAP | ERRNO | ARGUMENTS},
    [ALLOCATES] = {HEAP | ERRNO, ALLOCATION_ALLOC | ALLOCATION_UNINITIALIZED, SIZED_BY(0, -1)},
    [ALLOCATES_ZEROS] = {HEAP | ERRNO, ALLOCATION_ALLOC | ALLOCATION_ZEROED, SIZED_BY(0, 1)},
    [REALLOCATES] = {HEAP | ERRNO | ARGUMENTS, ALLOCATION_REALLOC, SIZED_BY(1, -1)},
    [FREES] = {.memory = HEAP | ARGUMENTS, .allocation = ALLOCATION_FREE},
};

typedef struct LibraryRow {
  const char *names, *signature;
  Behaviour behaviour;
} LibraryRow;

static const LibraryRow library[] = {
#define LIBRARY(names, signature, behaviour) {names, signature, behaviour},
#include "analysis/library.def"
};

static bool is_among(String name, String names) {
  while (names.length) {
    String stem = string_split(&names, ' ');
    bool takes_suffix = stem.bytes[stem.length - 1] == '*';
    stem.length -= takes_suffix;
    if (!string_starts_with(name, stem)) continue;
    String suffix = string_skip(name, stem.length);
    if (!suffix.length || (takes_suffix && (string_is(suffix, "f") || string_is(suffix, "l")))) return true;
  }
  return false;
}

static bool fits_letter(const Module *module, Type type, char letter) {
  TypeKind kind = letter == 'v'   ? KIND_VOID
                  : letter == 'n' ? KIND_INTEGER
                  : letter == 'f' ? KIND_FLOAT
                                  : KIND_POINTER;
  return type_kind(module, type) == kind;
}

static bool fits_signature(const Module *module, const TypeRow *type, const char *signature) {
  size_t length = strlen(signature);
  bool is_variadic = signature[length - 1] == '.';
  if (type->is_variadic != is_variadic || type->member_count != length - 1 - is_variadic) return false;
  for (uint32_t position = 0; position < type->member_count; position++)
    if (!fits_letter(module, type->members[position], signature[1 + position])) return false;
  return fits_letter(module, type->element, signature[0]);
}

static void add(Module *module, GlobalRow *row, uint32_t slot, AttributeKind kind, uint64_t value) {
  row->attributes =
      attribute_list_with(module, row->attributes, slot, (Attribute){.kind = kind, .value = value});
}

static void add_pointer_attributes(Module *module, GlobalRow *row, uint32_t slot, char letter) {
  AttributeSet old = attribute_slot(module, row->attributes, slot);
  bool has_access =
      attributes_have(module, old, ATTRIBUTE_READONLY) || attributes_have(module, old, ATTRIBUTE_WRITEONLY) ||
      attributes_have(module, old, ATTRIBUTE_READNONE) || attributes_have(module, old, ATTRIBUTE_WRITABLE);
  if (letter == 'a') add(module, row, slot, ATTRIBUTE_NOALIAS, 0);
  if (letter == 'F') add(module, row, slot, ATTRIBUTE_ALLOCPTR, 0);
  if (strchr("crwF", letter)) add(module, row, slot, ATTRIBUTE_CAPTURES, 0);
  if (strchr("rRw", letter) && !has_access)
    add(module, row, slot, letter == 'w' ? ATTRIBUTE_WRITEONLY : ATTRIBUTE_READONLY, 0);
}

static void add_attributes(Module *module, GlobalRow *row, const LibraryRow *entry) {
  AttributeSet old = attribute_slot(module, row->attributes, SLOT_FUNCTION);
  MemoryEffects memory = behaviours[entry->behaviour].memory;
  uint64_t allocation = behaviours[entry->behaviour].allocation, size = behaviours[entry->behaviour].size;
  add(module, row, SLOT_FUNCTION, ATTRIBUTE_NOUNWIND, 0);
  if (entry->behaviour != NEVER_UNWINDS) add(module, row, SLOT_FUNCTION, ATTRIBUTE_WILLRETURN, 0);
  if (entry->behaviour < REALLOCATES) add(module, row, SLOT_FUNCTION, ATTRIBUTE_NOFREE, 0);
  if (memory != MEMORY_ANYTHING)
    add(module, row, SLOT_FUNCTION, ATTRIBUTE_MEMORY,
        memory & attributes_value(module, old, ATTRIBUTE_MEMORY, MEMORY_ANYTHING));
  if (allocation) add(module, row, SLOT_FUNCTION, ATTRIBUTE_ALLOCKIND, allocation);
  if (size) add(module, row, SLOT_FUNCTION, ATTRIBUTE_ALLOCSIZE, size);
  for (uint32_t position = 0; entry->signature[position]; position++)
    add_pointer_attributes(module, row, SLOT_RESULT + position, entry->signature[position]);
}

static bool may_be_built_in(Module *module, const GlobalRow *row, String name) {
  AttributeSet set = attribute_slot(module, row->attributes, SLOT_FUNCTION);
  return !attributes_have(module, set, ATTRIBUTE_NOBUILTIN) &&
         !attributes_have(module, set, ATTRIBUTE_OPTNONE) &&
         !attributes_have(module, set, ATTRIBUTE_STRICTFP) && attributes_allow_builtin(module, set, name);
}

bool infer_library_attributes(Module *module, Global declaration) {
  enum { LONGEST_NAME = 11 };
  GlobalRow *row = global_row(module, declaration);
  String name = symbol_text(module, row->name);
  AttributeList before = row->attributes;
  if (!name.length || name.length > LONGEST_NAME || !islower((unsigned char)name.bytes[0])) return false;
  for (const LibraryRow *entry = library; entry < library + COUNT_OF(library); entry++)
    if (fits_signature(module, type_row(module, row->value_type), entry->signature) &&
        is_among(name, string_from(entry->names)) && may_be_built_in(module, row, name))
      add_attributes(module, row, entry);
  return row->attributes != before;
}

static bool has_c_library(const Module *module) {
  static const char *const systems[] = {"linux",   "darwin",  "macos",  "ios",
                                        "windows", "freebsd", "netbsd", "openbsd"};
  for (String rest = symbol_text(module, module->triple); rest.length;) {
    String part = string_split(&rest, '-');
    for (size_t i = 0; i < COUNT_OF(systems); i++)
      if (string_starts_with(part, string_from(systems[i]))) return true;
  }
  return false;
}

Global declare_library_function(Module *module, const char *name, Type type) {
  if (!has_c_library(module)) return NO_GLOBAL;
  Global global =
      intrinsic_declare_named(module, symbol_intern(module, string_from(name)), type, NO_ATTRIBUTE_LIST);
  const GlobalRow *row = global_row(module, global);
  if (row->kind != GLOBAL_FUNCTION || row->body || row->value_type != type) return NO_GLOBAL;
  infer_library_attributes(module, global);
  return global;
}

/* A program may replace `operator new`, so only the calls that the front end marks `builtin` are allocations.
 */
static uint64_t operator_kind(const Function *fn, Value call) {
  String name = symbol_text(fn->module, global_row(fn->module, call_target(fn, call))->name);
  if (string_starts_with(name, STRING("_ZdlPv")) || string_starts_with(name, STRING("_ZdaPv")))
    return ALLOCATION_FREE;
  bool is_new = string_starts_with(name, STRING("_Znw")) || string_starts_with(name, STRING("_Zna"));
  return is_new && call_has(fn, call, SLOT_RESULT, ATTRIBUTE_NOALIAS)
             ? ALLOCATION_ALLOC | ALLOCATION_UNINITIALIZED
             : 0;
}

uint64_t allocation_kind(const Function *fn, Value value) {
  if (!is_call(fn, value) || intrinsic_of(fn, value) || !call_argument_count(fn, value)) return 0;
  if (call_has(fn, value, SLOT_FUNCTION, ATTRIBUTE_BUILTIN)) return operator_kind(fn, value);
  uint64_t kind = call_attribute_value(fn, value, SLOT_FUNCTION, ATTRIBUTE_ALLOCKIND, 0);
  if (!kind || call_has(fn, value, SLOT_FUNCTION, ATTRIBUTE_NOBUILTIN)) return 0;
  return kind & ALLOCATION_FREE && !call_has(fn, value, SLOT_PARAMETER, ATTRIBUTE_ALLOCPTR) ? 0 : kind;
}
