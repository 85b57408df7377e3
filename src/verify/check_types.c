/* Where the types that have no fixed representation may appear: scalable vectors and target types. */
#include "verify/verifying.h"

enum { IS_KNOWN = 0x80, LOCAL = TRAIT_NOT_GLOBAL, GLOBAL = TRAIT_NOT_LOCAL, NEITHER = LOCAL | GLOBAL };

/* By prefix, first match. Any other target type can be neither a global nor on the stack. */
static const struct {
  const char *prefix;
  uint8_t traits;
} target_types[] = {
    {"spirv.IntegralConstant", NEITHER},
    {"spirv.Literal", NEITHER},
    {"spirv.Padding", GLOBAL},
    {"spirv.", 0},
    {"dx.Padding", GLOBAL},
    {"dx.", 0},
    {"aarch64.svcount", LOCAL | TRAIT_SCALABLE},
    {"riscv.vector.tuple", LOCAL | TRAIT_SCALABLE},
    {"amdgcn.named.barrier", GLOBAL},
    {"llvm.test.vectorelement", LOCAL},
};

static unsigned own_traits(const Module *module, const TypeRow *row) {
  if (row->kind != KIND_TARGET) return row->is_scalable ? TRAIT_SCALABLE : 0;
  for (size_t i = 0; i < COUNT_OF(target_types); i++)
    if (string_starts_with(symbol_text(module, row->name), string_from(target_types[i].prefix)))
      return TRAIT_TARGET | target_types[i].traits;
  return TRAIT_TARGET | NEITHER;
}

static uint32_t part_count(const TypeRow *row) {
  return row->kind == KIND_STRUCT ? row->member_count : row->kind == KIND_ARRAY;
}

typedef struct Visit {
  Type type;
  uint32_t next_part;
} Visit;

/* Depth first, with an explicit stack, since identified structs nest without limit. */
static void find_traits(Verifier *verifier, Type root) {
  const Module *module = verifier->module;
  array_extend(&verifier->arena, &verifier->type_traits, module->types.rows.count);
  uint8_t *traits = verifier->type_traits.items;
  Array(Visit) stack = {};
  table_push(module->heap, &stack, (Visit){root, 0});
  while (stack.count) {
    Visit *visit = &array_last(&stack);
    const TypeRow *row = type_row(module, visit->type);
    if (!traits[visit->type]) traits[visit->type] = (uint8_t)(IS_KNOWN | own_traits(module, row));
    if (visit->next_part == part_count(row)) {
      stack.count--;
      continue;
    }
    Type part = type_element(module, visit->type, visit->next_part);
    if (traits[part]) {
      traits[visit->type] |= traits[part];
      visit->next_part++;
    } else {
      table_push(module->heap, &stack, (Visit){part, 0});
    }
  }
  table_free(module->heap, &stack);
}

unsigned type_traits(Verifier *verifier, Type type) {
  if (type >= verifier->type_traits.count || !verifier->type_traits.items[type]) find_traits(verifier, type);
  return verifier->type_traits.items[type];
}

bool type_is_like_token(const Module *module, Type type) {
  const TypeRow *row = type_row(module, type);
  if (row->kind != KIND_TARGET) return type == TYPE_TOKEN;
  String name = symbol_text(module, row->name);
  return string_starts_with(name, STRING("dx.")) && !string_is(name, "dx.Padding");
}

bool type_holds_floats(const Module *module, Type type) {
  const TypeRow *row = type_row(module, type);
  if (row->kind == KIND_STRUCT) {
    for (uint32_t i = 0; i < row->member_count; i++)
      if (row->members[i] != row->members[0]) return false;
    return !row->is_identified && row->member_count && type_is_float(type_scalar(module, row->members[0]));
  }
  while (type_kind(module, type) == KIND_ARRAY) type = type_row(module, type)->element;
  return type_is_float(type_scalar(module, type));
}

void check_ordinary_type(Verifier *verifier, Type type) {
  require(verifier,
          type != TYPE_METADATA && type != TYPE_X86_AMX && !type_is_like_token(verifier->module, type),
          "only an intrinsic can take or return metadata, tokens or x86_amx");
}
