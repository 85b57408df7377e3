/* Sizes, alignments and field offsets, as the module's data layout string defines them. */
#pragma once

#include "ir/type.h"

typedef struct AlignmentRule {
  char kind; /* 'i', 'f' or 'v', as in the string. */
  uint8_t align_log2, preferred_align_log2;
  uint32_t width;
} AlignmentRule;

typedef struct PointerRule {
  uint32_t address_space, width, index_width;
  uint8_t align_log2, preferred_align_log2;
  bool is_non_integral; /* Its bits are not a stable, plain address. */
} PointerRule;

typedef struct TypeLayout {
  uint64_t bits;           /* For a scalable type, this and the sizes are multiplied by vscale. */
  uint64_t store_size;     /* Bytes that a store may overwrite. */
  uint64_t size;           /* Bytes between consecutive array elements. */
  const uint64_t *offsets; /* Struct: of each field. */
  uint8_t align_log2, preferred_align_log2;
  bool is_sized, is_scalable;
} TypeLayout;

typedef struct DataLayout {
  bool is_big_endian;
  uint32_t alloca_address_space, program_address_space, globals_address_space;
  uint8_t aggregate_align_log2, aggregate_preferred_align_log2;
  uint32_t stack_alignment; /* Bytes, or 0 if unspecified. */
  Array(AlignmentRule) alignments;
  Array(PointerRule) pointers;
  IndexArray native_widths;
  Array(const TypeLayout *)cache; /* By Type. */
} DataLayout;

/* Returns null, or what is wrong with the string, in which case the layout stays as it was. */
const char *module_set_layout(Module *module, String text);

/* Fills in the cache behind `type_layout`. */
const TypeLayout *type_layout_uncached(Module *module, Type type);

/* A struct that contains itself or an opaque struct is unsized, and so is one that mixes a scalable type with
 * any other. */
static inline const TypeLayout *type_layout(Module *module, Type type) {
  const DataLayout *layout = module->layout;
  return type < layout->cache.count && layout->cache.items[type] ? layout->cache.items[type]
                                                                 : type_layout_uncached(module, type);
}

static inline uint64_t type_size(Module *module, Type type) { return type_layout(module, type)->size; }
static inline uint64_t type_store_size(Module *module, Type type) {
  return type_layout(module, type)->store_size;
}

static inline bool type_has_fixed_size(Module *module, Type type) {
  const TypeLayout *layout = type_layout(module, type);
  return layout->is_sized && !layout->is_scalable;
}

/* Whether its lanes lie closer together than an array of them would, so that `type_size` is not their stride.
 */
static inline bool type_is_tight_vector(Module *module, Type type) {
  const TypeLayout *lane =
      type_is_vector(module, type) ? type_layout(module, type_scalar(module, type)) : nullptr;
  return lane && lane->bits != 8 * lane->size;
}

/* Address space 0's rule stands in for a space that has none. */
const PointerRule *address_space_rule(const DataLayout *layout, uint32_t address_space);

/* The rule for a pointer type, or for the lanes of a vector of pointers. */
static inline const PointerRule *pointer_rule(const Module *module, Type pointer) {
  return address_space_rule(module->layout, type_row(module, type_scalar(module, pointer))->address_space);
}

/* The scalar integer type in which `getelementptr` computes offsets for this pointer type. */
static inline Type pointer_index_type(Module *module, Type pointer) {
  return type_integer(module, pointer_rule(module, pointer)->index_width);
}

bool width_is_native(const Module *module, uint32_t width);
