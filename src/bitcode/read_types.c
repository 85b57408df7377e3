/* The table of types. Typed pointers become `ptr`, and their pointees are never looked at. */
#include "bitcode/reader.h"

Type take_value_type(Reader *reader) {
  Type type = take_type(reader);
  if (type <= TYPE_METADATA || type_kind(reader->module, type) == KIND_FUNCTION)
    fail(reader, "a value has a type that values cannot have");
  return type;
}

Type take_function_type(Reader *reader) {
  Type type = take_type(reader);
  if (type_kind(reader->module, type) != KIND_FUNCTION) fail(reader, "expected the type of a function");
  return type;
}

/* With typed pointers, a type may mention an identified struct before its record. So a first pass over the
 * block creates those, and leaves a gap for each other type. */
static void declare_structs(Reader *reader) {
  Module *module = reader->module;
  StreamReader *stream = &reader->stream;
  Symbol name = NO_SYMBOL;
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code == TYPES_NAME) name = take_symbol(reader);
    if (stream->code == TYPES_NAME || stream->code == TYPES_COUNT) continue;
    Type type = NO_TYPE;
    if (stream->code == TYPES_OPAQUE || stream->code == TYPES_IDENTIFIED_STRUCT) {
      uint32_t known = module->types.rows.count;
      type = type_identified_struct(module, name);
      if (type < known)
        fail(reader, "two structs are named '%.*s'", STRING_ARGUMENTS(symbol_text(module, name)));
    }
    array_push(&reader->arena, &reader->types, type);
    name = NO_SYMBOL;
  }
}

static Type take_known_type(Reader *reader) {
  Type type = take_type(reader);
  if (!type) fail(reader, "a type is used before it is defined");
  return type;
}

static Type take_member(Reader *reader, TypeKind container) {
  Type member = take_known_type(reader);
  /* A struct may get its body later. */
  if (!type_row(reader->module, member)->is_identified || container == KIND_VECTOR)
    if (!type_can_be_member(reader->module, container, member))
      fail(reader, "a type holds one that it cannot hold");
  return member;
}

/* The rest of the record, into `handles`. */
static const Type *take_members(Reader *reader, TypeKind container) {
  while (operands_left(&reader->stream)) push_handle(reader, take_member(reader, container));
  return (const Type *)reader->handles.items;
}

static uint32_t take_width(Reader *reader) {
  uint64_t width = take(&reader->stream);
  if (!width || width > MAX_INTEGER_WIDTH) stream_fail_range(&reader->stream, width, "integer width");
  return (uint32_t)width;
}

Type take_integer_type(Reader *reader) { return type_integer(reader->module, take_width(reader)); }

static Type take_vector(Reader *reader) {
  uint32_t lanes = take_32(&reader->stream, "vector length");
  if (!lanes) fail(reader, "a vector has no lanes");
  Type element = take_member(reader, KIND_VECTOR);
  return (take_optional(&reader->stream) ? type_scalable_vector : type_vector)(reader->module, element,
                                                                               lanes);
}

static Type take_signature(Reader *reader) {
  bool is_variadic = take(&reader->stream);
  Type result = take_known_type(reader);
  if (!type_can_be_result(reader->module, result))
    fail(reader, "a function returns a type that it cannot return");
  const Type *parameters = take_members(reader, KIND_FUNCTION);
  return type_function(reader->module, result, parameters, reader->handles.count, is_variadic);
}

static Type take_target_type(Reader *reader, Symbol name) {
  StreamReader *stream = &reader->stream;
  uint32_t type_count = take_32(stream, "parameter count");
  for (uint32_t i = 0; i < type_count; i++) push_handle(reader, take_known_type(reader));
  while (operands_left(stream)) push_handle(reader, take_32(stream, "type parameter"));
  const uint32_t *parts = reader->handles.items;
  return type_target(reader->module, name, (const Type *)parts, type_count, parts + type_count,
                     reader->handles.count - type_count);
}

/* `declared` is the type itself if it is an identified struct. */
static Type take_type_definition(Reader *reader, Type declared, Symbol name) {
  Module *module = reader->module;
  StreamReader *stream = &reader->stream;
  reader->handles.count = 0;
  switch (stream->code) {
  case TYPES_INTEGER: return take_integer_type(reader);
  case TYPES_BYTE: module->producer_version = NEWEST_RELEASE; return type_byte(module, take_width(reader));
  case TYPES_TYPED_POINTER: take(stream); [[fallthrough]];
  case TYPES_POINTER:
    return type_pointer(module, take_optional_below(stream, ADDRESS_SPACE_LIMIT, "address space"));
  case TYPES_MMX: return type_vector(module, TYPE_I64, 1);
  case TYPES_VECTOR: return take_vector(reader);
  case TYPES_ARRAY: {
    uint64_t length = take(stream);
    return type_array(module, take_member(reader, KIND_ARRAY), length);
  }
  case TYPES_OPAQUE: return declared;
  case TYPES_LITERAL_STRUCT:
  case TYPES_IDENTIFIED_STRUCT: {
    bool is_packed = take(stream);
    const Type *members = take_members(reader, KIND_STRUCT);
    if (!declared) return type_struct(module, members, reader->handles.count, is_packed);
    type_set_body(module, declared, members, reader->handles.count, is_packed);
    return declared;
  }
  case TYPES_FUNCTION: return take_signature(reader);
  case TYPES_TARGET: return take_target_type(reader, name);
  default:
    for (Type type = TYPE_VOID; type <= TYPE_PPC_FP128; type++)
      if (plain_type_codes[type] == stream->code) return type;
    fail_on_code(reader, "a type");
  }
}

/* An identified struct is printed by its name, so its members add to its depth, but not to its size. */
static Extent measure_type(Reader *reader, Type type, uint32_t depth, Extent *known) {
  if (known[type].depth) return known[type];
  if (depth > NESTING_LIMIT)
    fail(reader, "a struct contains itself, or more than %d levels of types", NESTING_LIMIT);
  const TypeRow *row = type_row(reader->module, type);
  Extent extent = {1, 1};
  if (row->element) extent_add(reader, &extent, measure_type(reader, row->element, depth + 1, known));
  for (uint32_t i = 0; i < row->member_count; i++)
    extent_add(reader, &extent, measure_type(reader, row->members[i], depth + 1, known));
  return known[type] = (Extent){extent.depth, row->is_identified ? 1 : extent.size};
}

void bitcode_read_types(Reader *reader) {
  StreamReader *stream = &reader->stream;
  if (reader->types.count) fail(reader, "there are two tables of types");
  uint64_t header = stream->cursor.position;
  declare_structs(reader);

  stream->cursor.position = header;
  stream->code = BLOCK_TYPES;
  array_reserve(&reader->arena, &reader->handles, 1);
  Type *type = reader->types.items;
  Symbol name = NO_SYMBOL;
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code == TYPES_NAME) name = take_symbol(reader);
    if (stream->code == TYPES_NAME || stream->code == TYPES_COUNT) continue;
    *type = take_type_definition(reader, *type, name);
    type++;
    name = NO_SYMBOL;
  }

  Extent *known = arena_new(&reader->arena, Extent, reader->module->types.rows.count);
  for (uint32_t i = 0; i < reader->types.count; i++) measure_type(reader, reader->types.items[i], 1, known);
}
