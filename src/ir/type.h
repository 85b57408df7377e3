/* Types. All are interned except identified structs, each of which is a type of its own. */
#pragma once

#include "ir/module.h"

enum { MAX_INTEGER_WIDTH = 1 << 23 };

typedef enum TypeKind : uint8_t {
  KIND_NONE,
  KIND_VOID,
  KIND_LABEL,
  KIND_METADATA,
  KIND_TOKEN,
  KIND_X86_AMX,
  KIND_FLOAT,
  KIND_INTEGER,
  KIND_BYTE, /* LLVM 23's bN. */
  KIND_POINTER,
  KIND_VECTOR,
  KIND_ARRAY,
  KIND_STRUCT,
  KIND_FUNCTION,
  KIND_TARGET,
} TypeKind;

typedef struct TypeRow {
  TypeKind kind;
  bool is_scalable;   /* Vector. */
  bool is_variadic;   /* Function. */
  bool is_packed;     /* Struct. */
  bool is_identified; /* Struct: written %name, or %N if it has no name. */
  bool is_opaque;     /* Identified struct without a body. */
  uint16_t unused;
  uint32_t width;         /* Integer, byte and float: bits. */
  uint32_t address_space; /* Pointer. */
  uint64_t length; /* Array and vector: elements. Target: integer parameters, which follow the members. */
  Type element;    /* Array and vector: the element. Function: the result. */
  Symbol name;     /* Identified struct and target. */
  uint32_t unused_word;
  uint32_t member_count;
  Type members[]; /* Struct: fields. Function: parameters. Target: type parameters. */
} TypeRow;

void types_start(Module *module);

Type type_integer(Module *module, uint32_t width);
Type type_byte(Module *module, uint32_t width);
Type type_pointer(Module *module, uint32_t address_space);
Type type_vector(Module *module, Type element, uint32_t lanes);
Type type_scalable_vector(Module *module, Type element, uint32_t lanes);
Type type_array(Module *module, Type element, uint64_t length);
Type type_struct(Module *module, const Type *members, uint32_t count, bool is_packed);
Type type_function(Module *module, Type result, const Type *parameters, uint32_t count, bool is_variadic);
Type type_target(Module *module, Symbol name, const Type *types, uint32_t type_count,
                 const uint32_t *integers, uint32_t integer_count);

/* The identified struct of this name, created opaque at first mention; a new one if there is no name. */
Type type_identified_struct(Module *module, Symbol name);
/* Replaces the struct's row, so earlier pointers to it still read as opaque. */
void type_set_body(Module *module, Type type, const Type *members, uint32_t count, bool is_packed);

static inline const TypeRow *type_row(const Module *module, Type type) {
  return module->types.rows.items[type];
}
static inline TypeKind type_kind(const Module *module, Type type) { return type_row(module, type)->kind; }
static inline bool type_is_vector(const Module *module, Type type) {
  return type_kind(module, type) == KIND_VECTOR;
}
static inline bool type_is_integer(const Module *module, Type type) {
  return type_kind(module, type) == KIND_INTEGER;
}
static inline bool type_is_pointer(const Module *module, Type type) {
  return type_kind(module, type) == KIND_POINTER;
}
static inline bool type_is_float(Type type) { return type >= TYPE_HALF && type <= TYPE_PPC_FP128; }

static inline bool type_is_aggregate(const Module *module, Type type) {
  return type_kind(module, type) == KIND_STRUCT || type_kind(module, type) == KIND_ARRAY;
}

static inline uint32_t type_target_integer(const TypeRow *row, uint32_t position) {
  return row->members[row->member_count + position];
}

/* A vector's element type; any other type itself. */
static inline Type type_scalar(const Module *module, Type type) {
  const TypeRow *row = type_row(module, type);
  return row->kind == KIND_VECTOR ? row->element : type;
}

static inline TypeKind type_scalar_kind(const Module *module, Type type) {
  return type_kind(module, type_scalar(module, type));
}

/* The bits in an integer or float, or in each lane of a vector of them; otherwise 0. */
static inline uint32_t type_width(const Module *module, Type type) {
  return type_row(module, type_scalar(module, type))->width;
}

/* 1 for what is no vector, and the minimum for a scalable vector. */
static inline uint32_t type_lanes(const Module *module, Type type) {
  return type_is_vector(module, type) ? (uint32_t)type_row(module, type)->length : 1;
}

/* The fields of a struct, or the elements of an array or vector. */
static inline uint64_t type_element_count(const Module *module, Type type) {
  const TypeRow *row = type_row(module, type);
  return row->kind == KIND_STRUCT ? row->member_count : row->length;
}

static inline Type type_element(const Module *module, Type type, uint64_t position) {
  const TypeRow *row = type_row(module, type);
  return row->kind == KIND_STRUCT ? row->members[position] : row->element;
}

/* `scalar`, or a vector of it if `shape` is a vector. */
Type type_with_scalar(Module *module, Type shape, Type scalar);

/* The constant positions of an `extractvalue` or `insertvalue`. */
typedef struct IndexPathRow {
  uint32_t count;
  uint32_t indices[];
} IndexPathRow;

IndexPath index_path(Module *module, const uint32_t *indices, uint32_t count);

static inline const IndexPathRow *index_path_row(const Module *module, IndexPath path) {
  return module->index_paths.rows.items[path];
}

/* The type that the path selects from an aggregate, or NO_TYPE if it leads nowhere. */
Type type_at_path(const Module *module, Type aggregate, IndexPath path);
