#include "ir/intrinsic.h"

#include "ir/attribute.h"
#include "ir/global.h"
#include "ir/layout.h"
#include "support/buffer.h"

/* The function attributes that intrinsics have, as bits, and the sets of them that intrinsics.def names. */
enum {
  NOUNWIND = 1 << 0,
  NOCALLBACK = 1 << 1,
  NOFREE = 1 << 2,
  NOSYNC = 1 << 3,
  WILLRETURN = 1 << 4,
  SPECULATES = 1 << 5,
  NOPOISON = 1 << 6,
  CONVERGES = 1 << 7,
  NORETURN = 1 << 8,
  COLD = 1 << 9,
  USUAL = NOUNWIND | NOCALLBACK | NOFREE | NOSYNC | WILLRETURN,
};

static const AttributeKind attribute_of_bit[] = {
    ATTRIBUTE_NOUNWIND,
    ATTRIBUTE_NOCALLBACK,
    ATTRIBUTE_NOFREE,
    ATTRIBUTE_NOSYNC,
    ATTRIBUTE_WILLRETURN,
    ATTRIBUTE_SPECULATABLE,
    ATTRIBUTE_NOCREATEUNDEFORPOISON,
    ATTRIBUTE_CONVERGENT,
    ATTRIBUTE_NORETURN,
    ATTRIBUTE_COLD,
};

#define TOTAL USUAL | SPECULATES | NOPOISON, 0
#define SPECULATABLE USUAL | SPECULATES, 0
#define NO_MEMORY USUAL, 0
#define CONVERGENT_NO_MEMORY USUAL | CONVERGES, 0
#define READS USUAL, MEMORY_READS_ALL
#define WRITES USUAL, MEMORY_WRITES_ALL
#define RETURNS USUAL, MEMORY_ANYTHING
#define READS_ARGUMENTS USUAL, MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ)
#define WRITES_ARGUMENTS USUAL & ~NOSYNC, MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_WRITE)
#define UPDATES_ARGUMENTS USUAL & ~NOSYNC, MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ_WRITE)
#define STORES_TO_ARGUMENTS USUAL, MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_WRITE)
#define MARKS_ARGUMENTS USUAL, MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ_WRITE)
#define WRITES_INACCESSIBLE USUAL, MEMORY_ONLY(MEMORY_INACCESSIBLE, ACCESS_WRITE)
#define UPDATES_INACCESSIBLE USUAL, MEMORY_ONLY(MEMORY_INACCESSIBLE, ACCESS_READ_WRITE)
#define TRAPS NOUNWIND | NORETURN | COLD, MEMORY_ONLY(MEMORY_INACCESSIBLE, ACCESS_WRITE)

enum { LANEWISE = INTRINSIC_IS_LANEWISE, COMMUTES = INTRINSIC_COMMUTES, FREE = INTRINSIC_IS_FREE };

typedef struct IntrinsicInfo {
  const char *name, *signature;
  unsigned attributes;
  MemoryEffects memory;
  unsigned properties;
} IntrinsicInfo;

static const IntrinsicInfo intrinsic_table[INTRINSIC_COUNT] = {
#define INTRINSIC(identifier, name, signature, behaviour, properties)                                        \
  [INTRINSIC_##identifier] = {name, signature, behaviour, properties},
#include "ir/intrinsics.def"
};

enum { FIRST_KNOWN = INTRINSIC_UNKNOWN + 1, MAX_TERMS = 16 };

bool intrinsic_has(Intrinsic intrinsic, unsigned properties) {
  return intrinsic_table[intrinsic].properties & properties;
}
const char *intrinsic_base_name(Intrinsic intrinsic) { return intrinsic_table[intrinsic].name; }

/* Signatures */

/* One type of a signature, such as "P:rc". A struct result gives one for each member. */
typedef struct Term {
  String pattern, attributes;
} Term;

typedef struct Signature {
  Term terms[MAX_TERMS];
  uint32_t count, result_count;
  bool is_variadic;
} Signature;

static Signature parse_signature(Intrinsic intrinsic) {
  Signature signature = {.result_count = 1};
  for (String rest = string_from(intrinsic_table[intrinsic].signature); rest.length;) {
    String word = string_split(&rest, ' ');
    if (string_is(word, "}")) {
      signature.result_count = signature.count;
    } else if (string_is(word, "...")) {
      signature.is_variadic = true;
    } else if (!string_is(word, "{")) {
      assert(signature.count < MAX_TERMS);
      String pattern = string_split(&word, ':');
      signature.terms[signature.count++] = (Term){pattern, word};
    }
  }
  return signature;
}

static bool is_overload(String pattern) { return pattern.bytes[0] >= 'A' && pattern.bytes[0] <= 'Z'; }

static bool fits_overload(const Module *module, char family, Type type) {
  switch (family) {
  case 'I': return type_scalar_kind(module, type) == KIND_INTEGER;
  case 'F': return type_scalar_kind(module, type) == KIND_FLOAT;
  case 'P': return type_is_pointer(module, type);
  case 'V': return type_is_vector(module, type);
  default: return type != TYPE_VOID;
  }
}

static const struct {
  const char *keyword, *mangled;
} built_in_spellings[BUILT_IN_TYPE_COUNT] = {
    [TYPE_VOID] = {"void", "isVoid"},
    [TYPE_LABEL] = {"label", "label"},
    [TYPE_METADATA] = {"metadata", "Metadata"},
    [TYPE_TOKEN] = {"token", "token"},
    [TYPE_X86_AMX] = {"x86_amx", "x86amx"},
    [TYPE_HALF] = {"half", "f16"},
    [TYPE_BFLOAT] = {"bfloat", "bf16"},
    [TYPE_FLOAT] = {"float", "f32"},
    [TYPE_DOUBLE] = {"double", "f64"},
    [TYPE_X86_FP80] = {"x86_fp80", "f80"},
    [TYPE_FP128] = {"fp128", "f128"},
    [TYPE_PPC_FP128] = {"ppc_fp128", "ppcf128"},
    [TYPE_I1] = {"i1", "i1"},
    [TYPE_I8] = {"i8", "i8"},
    [TYPE_I16] = {"i16", "i16"},
    [TYPE_I32] = {"i32", "i32"},
    [TYPE_I64] = {"i64", "i64"},
    [TYPE_PTR] = {"ptr", "p0"},
};

/* The type that a pattern other than an overload stands for. */
static Type type_of_pattern(Module *module, String pattern, const Type *overloads) {
  for (Type type = TYPE_VOID; type < BUILT_IN_TYPE_COUNT; type++)
    if (string_is(pattern, built_in_spellings[type].keyword)) return type;
  Type overload = overloads[pattern.bytes[pattern.length - 1] - '0'];
  switch (pattern.bytes[0]) {
  case 'e': return type_scalar(module, overload);
  case 'm': return type_with_scalar(module, overload, TYPE_I1);
  default: return overload;
  }
}

/* Fills in the overloaded types, ending the list with none. */
static bool match_signature(Module *module, const Signature *signature, Type function_type, Type *overloads) {
  const TypeRow *function = type_row(module, function_type), *result = type_row(module, function->element);
  uint32_t results = signature->result_count;
  if (function->kind != KIND_FUNCTION || function->is_variadic != signature->is_variadic) return false;
  if (function->member_count != signature->count - results) return false;
  if (results > 1 && (result->kind != KIND_STRUCT || result->is_identified || result->is_packed ||
                      result->member_count != results))
    return false;

  Type types[MAX_TERMS];
  uint32_t overload_count = 0;
  for (uint32_t i = 0; i < signature->count; i++) {
    String pattern = signature->terms[i].pattern;
    if (i >= results) types[i] = function->members[i - results];
    else types[i] = results > 1 ? result->members[i] : function->element;
    if (!is_overload(pattern)) continue;
    if (!fits_overload(module, pattern.bytes[0], types[i])) return false;
    overloads[overload_count++] = types[i];
  }
  overloads[overload_count] = NO_TYPE;
  for (uint32_t i = 0; i < signature->count; i++) {
    String pattern = signature->terms[i].pattern;
    if (!is_overload(pattern) && types[i] != type_of_pattern(module, pattern, overloads)) return false;
  }
  return true;
}

/* Names */

static void mangle(const Module *module, Buffer *out, Type type);

static void mangle_members(const Module *module, Buffer *out, const TypeRow *row, const char *separator) {
  for (uint32_t i = 0; i < row->member_count; i++) {
    buffer_add_text(out, separator);
    mangle(module, out, row->members[i]);
  }
}

/* Recurs only through literal types, whose nesting the readers limit. */
static void mangle(const Module *module, Buffer *out, Type type) {
  const TypeRow *row = type_row(module, type);
  String name = symbol_text(module, row->name);
  if (type < BUILT_IN_TYPE_COUNT) {
    buffer_add_text(out, built_in_spellings[type].mangled);
  } else if (row->kind == KIND_INTEGER || row->kind == KIND_BYTE) {
    buffer_add_format(out, "%c%u", row->kind == KIND_BYTE ? 'b' : 'i', row->width);
  } else if (row->kind == KIND_POINTER) {
    buffer_add_format(out, "p%u", row->address_space);
  } else if (row->kind == KIND_VECTOR || row->kind == KIND_ARRAY) {
    if (row->is_scalable) buffer_add_text(out, "nx");
    buffer_add_char(out, row->kind == KIND_ARRAY ? 'a' : 'v');
    buffer_add_unsigned(out, row->length);
    mangle(module, out, row->element);
  } else if (row->is_identified) {
    buffer_add_format(out, "s_%.*ss", STRING_ARGUMENTS(name));
  } else if (row->kind == KIND_STRUCT) {
    buffer_add_text(out, "sl_");
    mangle_members(module, out, row, "");
    buffer_add_char(out, 's');
  } else {
    buffer_add_format(out, "t%.*s", STRING_ARGUMENTS(name));
    mangle_members(module, out, row, "_");
    for (uint32_t i = 0; i < row->length; i++) buffer_add_format(out, "_%u", type_target_integer(row, i));
    buffer_add_char(out, 't');
  }
}

String intrinsic_name_with_suffixes(Module *module, Arena *arena, String base, const Type *overloads) {

  Buffer name = {.heap = module->heap};
  buffer_add_format(&name, "llvm.%.*s", STRING_ARGUMENTS(base));
  for (const Type *overload = overloads; *overload; overload++) {
    buffer_add_char(&name, '.');
    mangle(module, &name, *overload);
  }
  String copy = {arena_copy(arena, name.bytes, name.length), name.length};
  buffer_free(&name);
  return copy;
}

String intrinsic_name(Module *module, Arena *arena, Intrinsic intrinsic, Type function_type) {
  Signature signature = parse_signature(intrinsic);
  Type overloads[MAX_TERMS + 1];
  if (!match_signature(module, &signature, function_type, overloads)) return (String){};
  return intrinsic_name_with_suffixes(module, arena, string_from(intrinsic_table[intrinsic].name), overloads);
}

bool intrinsic_is_type_suffix(String suffix) {
  if (!string_starts_with(suffix, STRING("."))) return false;
  for (size_t i = 1; i < suffix.length && suffix.bytes[i] != '.'; i++)
    if (suffix.bytes[i] == '_' || (suffix.bytes[i] >= '0' && suffix.bytes[i] <= '9')) return true;
  return false;
}

Intrinsic intrinsic_from_name(String name) {
  if (!string_starts_with(name, STRING("llvm."))) return NOT_INTRINSIC;
  name = string_skip(name, STRING("llvm.").length);
  for (unsigned i = FIRST_KNOWN; name.length && i < INTRINSIC_COUNT; i++) {
    const IntrinsicInfo *info = &intrinsic_table[i];
    if (info->name[0] != name.bytes[0] || !string_starts_with(name, string_from(info->name))) continue;
    String suffix = string_skip(name, strlen(info->name));
    if (!suffix.length || (strpbrk(info->signature, "IFPVA") && intrinsic_is_type_suffix(suffix)))
      return (Intrinsic)i;
  }
  return INTRINSIC_UNKNOWN;
}

/* Declarations */

static AttributeKind attribute_of_letter(char letter) {
  switch (letter) {
  case 'i': return ATTRIBUTE_IMMARG;
  case 'n': return ATTRIBUTE_NOUNDEF;
  case 'a': return ATTRIBUTE_NOALIAS;
  case 'c': return ATTRIBUTE_CAPTURES;
  case 'r': return ATTRIBUTE_READONLY;
  case 'w': return ATTRIBUTE_WRITEONLY;
  case 'x': return ATTRIBUTE_READNONE;
  case 'R': return ATTRIBUTE_RETURNED;
  default: UNREACHABLE();
  }
}

AttributeList intrinsic_attributes(Module *module, Intrinsic intrinsic) {
  const IntrinsicInfo *info = &intrinsic_table[intrinsic];
  AttributeSet slots[SLOT_PARAMETER + MAX_TERMS] = {};
  Attribute attributes[COUNT_OF(attribute_of_bit) + 1];
  uint32_t count = 0;
  for (uint32_t bit = 0; bit < COUNT_OF(attribute_of_bit); bit++)
    if (info->attributes >> bit & 1) attributes[count++] = (Attribute){.kind = attribute_of_bit[bit]};
  if (info->memory != MEMORY_ANYTHING)
    attributes[count++] = (Attribute){.kind = ATTRIBUTE_MEMORY, .value = info->memory};
  slots[SLOT_FUNCTION] = attribute_set(module, attributes, count);

  Signature signature = parse_signature(intrinsic);
  for (uint32_t i = signature.result_count; i < signature.count; i++) {
    AttributeSet *slot = &slots[SLOT_PARAMETER + i - signature.result_count];
    String letters = signature.terms[i].attributes;
    for (size_t j = 0; j < letters.length; j++)
      *slot = attributes_with(module, *slot, (Attribute){.kind = attribute_of_letter(letters.bytes[j])});
  }
  return attribute_list(module, slots, COUNT_OF(slots));
}

Global intrinsic_declare_named(Module *module, Symbol name, Type function_type, AttributeList attributes) {
  Global global = global_find(module, name);
  if (!global) global = global_create(module, name, module->layout->program_address_space);
  GlobalRow *row = global_row(module, global);
  if (!row->is_listed) {
    row->value_type = function_type;
    row->attributes = attributes;
    global_append(module, global, GLOBAL_FUNCTION);
  }
  return global;
}

Global intrinsic_declare(Module *module, Intrinsic intrinsic, Type function_type) {
  uint64_t key = map_key_pair(intrinsic, function_type);
  Global global = map_get(&module->intrinsic_declarations, key);
  if (global_row(module, global)->is_listed) return global;

  ArenaMark mark = arena_mark(&module->scratch);
  Symbol name = symbol_intern(module, intrinsic_name(module, &module->scratch, intrinsic, function_type));
  arena_release(&module->scratch, mark);
  if (!name) UNREACHABLE();
  global = intrinsic_declare_named(module, name, function_type, intrinsic_attributes(module, intrinsic));
  map_set(&module->arena, &module->intrinsic_declarations, key, global);
  return global;
}

bool intrinsic_takes_literal(Intrinsic intrinsic, uint32_t position) {
  if (intrinsic < (Intrinsic)FIRST_KNOWN) return false;
  Signature signature = parse_signature(intrinsic);
  String letters = signature.terms[signature.result_count + position].attributes;
  return letters.length && memchr(letters.bytes, 'i', letters.length);
}
