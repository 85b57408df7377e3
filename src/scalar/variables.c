#include "scalar/variables.h"

#include "ir/debug_info.h"
#include "pass/limits.h"

void add_declaration(Declarations *declarations, Arena *arena, Value alloca, Record record) {
  map_set(arena, &declarations->next, record, map_get(&declarations->first, alloca));
  map_set(arena, &declarations->first, alloca, record);
}

Declarations find_declarations(Function *fn, Arena *arena) {
  Declarations declarations = {};
  for (Record record = (Record)1; record < fn->records.count; record++) {
    if (record_row(fn, record)->kind != RECORD_DECLARE || record_row(fn, record)->value_count != 1) continue;
    Value address = record_value(fn, record, 0);
    if (opcode_of(fn, address) == OP_ALLOCA) add_declaration(&declarations, arena, address, record);
  }
  return declarations;
}

/* 0 if unknown. Qualifiers and typedefs have the size of what they name. */
static uint64_t variable_bits(const Module *module, Metadata variable) {
  if (metadata_kind(module, variable) != METADATA_LOCAL_VARIABLE) return 0;
  Metadata type = debug_reference(module, variable, DI_LOCAL_TYPE);
  for (unsigned depth = 0; depth < LIMIT_TYPE_DEPTH; depth++) {
    MetadataKind kind = metadata_kind(module, type);
    uint32_t field = kind == METADATA_BASIC_TYPE       ? DI_BASIC_SIZE
                     : kind == METADATA_DERIVED_TYPE   ? DI_DERIVED_SIZE
                     : kind == METADATA_COMPOSITE_TYPE ? DI_COMPOSITE_SIZE
                                                       : 0;
    uint64_t bits;
    if (field && metadata_as_unsigned(module, debug_reference(module, type, field), &bits) && bits)
      return bits;
    if (kind != METADATA_DERIVED_TYPE) break;
    type = debug_reference(module, type, DI_DERIVED_BASE_TYPE);
  }
  return 0;
}

/* The bits of a variable that a declaration describes. */
typedef struct Fragment {
  uint64_t offset, size;
} Fragment;

/* Fails if the expression computes anything. */
static bool declared_fragment(const Module *module, const RecordRow *declaration, Fragment *fragment) {
  const MetadataRow *expression = metadata_row(module, declaration->expression);
  uint32_t length = debug_expression_length(expression);
  bool is_fragment = length == 3 && debug_expression_element(expression, 0) == DW_OP_LLVM_fragment;
  *fragment = is_fragment ? (Fragment){debug_expression_element(expression, 1),
                                       debug_expression_element(expression, 2)}
                          : (Fragment){0, variable_bits(module, declaration->variable)};
  return is_fragment || !length;
}

void describe_variable_value(Function *fn, Record declaration, Value value, Position position) {
  Module *module = fn->module;
  RecordRow row = *record_row(fn, declaration);
  Fragment fragment;
  const MetadataRow *expression = metadata_row(module, row.expression);
  bool is_indirect =
      debug_expression_length(expression) == 1 && debug_expression_element(expression, 0) == DW_OP_deref;
  bool is_whole = declared_fragment(module, &row, &fragment) &&
                  fragment.size <= 8 * type_size(module, type_of(fn, value));
  if (!is_whole && !is_indirect) value = value_poison(fn, type_of(fn, value));
  row.kind = RECORD_VALUE;
  record_insert(fn, row, &value, position);
}

Record declare_variable_piece(Function *fn, Record declaration, Value piece, uint64_t offset, uint64_t size) {
  RecordRow row = *record_row(fn, declaration);
  Fragment whole;
  if (!declared_fragment(fn->module, &row, &whole) || 8 * offset >= whole.size) return NO_RECORD;
  uint64_t elements[] = {DW_OP_LLVM_fragment, whole.offset + 8 * offset,
                         MIN(8 * size, whole.size - 8 * offset)};
  if (elements[2] < whole.size) row.expression = debug_expression(fn->module, elements, COUNT_OF(elements));
  return record_insert(fn, row, &piece, position_after(fn, piece));
}
