#include "ir/type.h"

#include "ir/layout.h"

static RowBytes type_bytes(const TypeRow *head, const Type *members) {
  return (RowBytes){head, sizeof *head, members, head->member_count * sizeof *members};
}

static Type intern(Module *module, const TypeRow *head, const Type *members) {
  return pool_intern(&module->arena, &module->types, type_bytes(head, members));
}

void types_start(Module *module) {
  static const struct {
    TypeKind kind;
    uint32_t width;
  } built_in[BUILT_IN_TYPE_COUNT] = {
      [TYPE_VOID] = {KIND_VOID, 0},         [TYPE_LABEL] = {KIND_LABEL, 0},
      [TYPE_METADATA] = {KIND_METADATA, 0}, [TYPE_TOKEN] = {KIND_TOKEN, 0},
      [TYPE_X86_AMX] = {KIND_X86_AMX, 0},   [TYPE_HALF] = {KIND_FLOAT, 16},
      [TYPE_BFLOAT] = {KIND_FLOAT, 16},     [TYPE_FLOAT] = {KIND_FLOAT, 32},
      [TYPE_DOUBLE] = {KIND_FLOAT, 64},     [TYPE_X86_FP80] = {KIND_FLOAT, 80},
      [TYPE_FP128] = {KIND_FLOAT, 128},     [TYPE_PPC_FP128] = {KIND_FLOAT, 128},
      [TYPE_I1] = {KIND_INTEGER, 1},        [TYPE_I8] = {KIND_INTEGER, 8},
      [TYPE_I16] = {KIND_INTEGER, 16},      [TYPE_I32] = {KIND_INTEGER, 32},
      [TYPE_I64] = {KIND_INTEGER, 64},      [TYPE_PTR] = {KIND_POINTER, 0},
  };
  /* These are not interned: the constructors below return them without a search. */
  for (Type type = TYPE_VOID; type < BUILT_IN_TYPE_COUNT; type++) {
    TypeRow head = {.kind = built_in[type].kind, .width = built_in[type].width};
    pool_add(&module->arena, &module->types, type_bytes(&head, nullptr));
  }
}

Type type_integer(Module *module, uint32_t width) {
  assert(width >= 1 && width <= MAX_INTEGER_WIDTH);
  switch (width) {
  case 1: return TYPE_I1;
  case 8: return TYPE_I8;
  case 16: return TYPE_I16;
  case 32: return TYPE_I32;
  case 64: return TYPE_I64;
  default: return intern(module, &(TypeRow){.kind = KIND_INTEGER, .width = width}, nullptr);
  }
}

Type type_byte(Module *module, uint32_t width) {
  return intern(module, &(TypeRow){.kind = KIND_BYTE, .width = width}, nullptr);
}

Type type_pointer(Module *module, uint32_t address_space) {
  if (!address_space) return TYPE_PTR;
  return intern(module, &(TypeRow){.kind = KIND_POINTER, .address_space = address_space}, nullptr);
}

Type type_vector(Module *module, Type element, uint32_t lanes) {
  return intern(module, &(TypeRow){.kind = KIND_VECTOR, .element = element, .length = lanes}, nullptr);
}

Type type_scalable_vector(Module *module, Type element, uint32_t lanes) {
  return intern(module,
                &(TypeRow){.kind = KIND_VECTOR, .is_scalable = true, .element = element, .length = lanes},
                nullptr);
}

Type type_array(Module *module, Type element, uint64_t length) {
  return intern(module, &(TypeRow){.kind = KIND_ARRAY, .element = element, .length = length}, nullptr);
}

Type type_struct(Module *module, const Type *members, uint32_t count, bool is_packed) {
  return intern(module, &(TypeRow){.kind = KIND_STRUCT, .is_packed = is_packed, .member_count = count},
                members);
}

Type type_function(Module *module, Type result, const Type *parameters, uint32_t count, bool is_variadic) {
  TypeRow head = {
      .kind = KIND_FUNCTION, .is_variadic = is_variadic, .element = result, .member_count = count};
  return intern(module, &head, parameters);
}

Type type_target(Module *module, Symbol name, const Type *types, uint32_t type_count,
                 const uint32_t *integers, uint32_t integer_count) {
  ArenaMark mark = arena_mark(&module->scratch);
  size_t count = (size_t)type_count + integer_count;
  uint32_t *parameters = arena_new(&module->scratch, uint32_t, count);
  for (size_t i = 0; i < count; i++) parameters[i] = i < type_count ? types[i] : integers[i - type_count];
  TypeRow head = {.kind = KIND_TARGET, .name = name, .length = integer_count, .member_count = type_count};
  RowBytes bytes = {&head, sizeof head, parameters, count * sizeof *parameters};
  Type type = pool_intern(&module->arena, &module->types, bytes);
  arena_release(&module->scratch, mark);
  return type;
}

Type type_identified_struct(Module *module, Symbol name) {
  Type type = map_get(&module->struct_by_name, name);
  if (type) return type;
  TypeRow head = {.kind = KIND_STRUCT, .is_identified = true, .is_opaque = true, .name = name};
  type = pool_add(&module->arena, &module->types, type_bytes(&head, nullptr));
  if (name) map_set(&module->arena, &module->struct_by_name, name, type);
  return type;
}

void type_set_body(Module *module, Type type, const Type *members, uint32_t count, bool is_packed) {
  TypeRow head = *type_row(module, type);
  assert(head.is_identified);
  head.is_opaque = false;
  head.is_packed = is_packed;
  head.member_count = count;
  pool_replace(&module->arena, &module->types, type, type_bytes(&head, members));
  /* If it was measured while opaque, so may the types around it have been. */
  DataLayout *layout = module->layout;
  if (type < layout->cache.count && layout->cache.items[type]) layout->cache.count = 0;
}

Type type_with_scalar(Module *module, Type shape, Type scalar) {
  TypeRow head = *type_row(module, shape);
  if (head.kind != KIND_VECTOR) return scalar;
  head.element = scalar;
  return intern(module, &head, nullptr);
}

IndexPath index_path(Module *module, const uint32_t *indices, uint32_t count) {
  IndexPathRow head = {count};
  return pool_intern(&module->arena, &module->index_paths,
                     (RowBytes){&head, sizeof head, indices, count * sizeof *indices});
}

Type type_at_path(const Module *module, Type aggregate, IndexPath path) {
  const IndexPathRow *row = index_path_row(module, path);
  for (uint32_t i = 0; i < row->count; i++) {
    if (!type_is_aggregate(module, aggregate) || row->indices[i] >= type_element_count(module, aggregate))
      return NO_TYPE;
    aggregate = type_element(module, aggregate, row->indices[i]);
  }
  return aggregate;
}
