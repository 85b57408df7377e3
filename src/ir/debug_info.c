#include "ir/debug_info.h"

constexpr uint32_t NO_REFERENCES = UINT32_MAX;
#define WORD(literal) {literal, sizeof(literal) - 1}

enum {
  REQUIRED = FIELD_REQUIRED,
  ALWAYS = FIELD_ALWAYS,
  NOT_NULL = FIELD_NOT_NULL,
  KEEPS_EMPTY = FIELD_KEEPS_EMPTY,
  LINKED = FIELD_LINKED
};

static const DebugField no_fields[1];

const DebugNodeInfo debug_node_table[METADATA_KIND_COUNT] = {
    [METADATA_NONE] = {.first_reference = NO_REFERENCES, .fields = no_fields},
    [METADATA_STRING] = {.first_reference = NO_REFERENCES, .fields = no_fields},
    [METADATA_CONSTANT] = {.first_reference = NO_REFERENCES, .fields = no_fields},
    [METADATA_TUPLE] = {.first_reference = 0, .fields = no_fields},
#define DEBUG_NODE(identifier, word, first_reference, position_count, fields)                                \
  [METADATA_##identifier] = {WORD(word), first_reference, position_count,                                    \
                             (const DebugField[]){fields{.position = 0}}},
#define FIELD(name, place, word, field_kind, ...)                                                            \
  {.keyword = WORD(word), .position = name, .kind = FIELD_##field_kind, .rules = __VA_ARGS__},
#include "ir/debug_nodes.def"
};

MetadataKind debug_kind_find(String keyword) {
  for (unsigned kind = METADATA_TUPLE + 1; kind < METADATA_KIND_COUNT; kind++)
    if (string_equal(debug_node_table[kind].keyword, keyword)) return (MetadataKind)kind;
  return METADATA_NONE;
}

const DebugField *debug_field_find(MetadataKind kind, String keyword) {
  FOR_EACH_DEBUG_FIELD (field, kind)
    if (string_equal(field->keyword, keyword)) return field;
  return nullptr;
}

uint32_t debug_fields_preset(MetadataKind kind, uint32_t fields[MAX_DEBUG_POSITIONS]) {
  memset(fields, 0, MAX_DEBUG_POSITIONS * sizeof *fields);
  FOR_EACH_DEBUG_FIELD (field, kind) fields[field->position] = field->preset;
  return debug_node_table[kind].position_count;
}

Metadata debug_location(Module *module, uint32_t line, uint32_t column, Metadata scope, Metadata inlined_at) {
  uint32_t fields[] = {[DI_LOCATION_LINE] = line,
                       [DI_LOCATION_COLUMN] = column,
                       [DI_LOCATION_SCOPE] = scope,
                       [DI_LOCATION_INLINED_AT] = inlined_at};
  return metadata_uniqued(module, METADATA_LOCATION, fields, COUNT_OF(fields));
}

Metadata debug_scope_subprogram(const Module *module, Metadata scope) {
  /* Only a cycle, which invalid input may have, is longer than the table. */
  for (uint32_t steps = module->metadata.rows.count; steps; steps--) {
    switch (metadata_kind(module, scope)) {
    case METADATA_SUBPROGRAM: return scope;
    case METADATA_LEXICAL_BLOCK: scope = debug_reference(module, scope, DI_LEXICAL_BLOCK_SCOPE); break;
    case METADATA_LEXICAL_BLOCK_FILE:
      scope = debug_reference(module, scope, DI_LEXICAL_BLOCK_FILE_SCOPE);
      break;
    default: return NO_METADATA;
    }
  }
  return NO_METADATA;
}

Metadata debug_expression(Module *module, const uint64_t *elements, uint32_t count) {
  ArenaMark mark = arena_mark(&module->scratch);
  uint32_t *fields = arena_new(&module->scratch, uint32_t, 2 * count);
  for (uint32_t i = 0; i < count; i++) {
    fields[2 * i] = (uint32_t)elements[i];
    fields[2 * i + 1] = (uint32_t)(elements[i] >> 32);
  }
  Metadata expression = metadata_uniqued(module, METADATA_EXPRESSION, fields, 2 * count);
  arena_release(&module->scratch, mark);
  return expression;
}

/* The operations that IR allows, but for the numbered registers, and the elements that each takes up. */
static const struct {
  uint16_t operation, length;
} operations[] = {
    /* clang-format off */
    {DW_OP_deref, 1}, {DW_OP_stack_value, 1}, {DW_OP_LLVM_fragment, 3}, {DW_OP_LLVM_arg, 2},
    {DW_OP_plus_uconst, 2}, {DW_OP_constu, 2}, {DW_OP_consts, 2}, {DW_OP_deref_size, 2},
    {DW_OP_LLVM_convert, 3}, {DW_OP_LLVM_extract_bits_sext, 3}, {DW_OP_LLVM_extract_bits_zext, 3},
    {DW_OP_LLVM_tag_offset, 2}, {DW_OP_LLVM_entry_value, 2}, {DW_OP_LLVM_implicit_pointer, 1},
    {DW_OP_plus, 1}, {DW_OP_minus, 1}, {DW_OP_mul, 1}, {DW_OP_div, 1}, {DW_OP_mod, 1}, {DW_OP_neg, 1},
    {DW_OP_abs, 1}, {DW_OP_or, 1}, {DW_OP_and, 1}, {DW_OP_xor, 1}, {DW_OP_not, 1}, {DW_OP_shl, 1},
    {DW_OP_shr, 1}, {DW_OP_shra, 1}, {DW_OP_eq, 1}, {DW_OP_ne, 1}, {DW_OP_gt, 1}, {DW_OP_ge, 1},
    {DW_OP_lt, 1}, {DW_OP_le, 1}, {DW_OP_lit0, 1}, {DW_OP_dup, 1}, {DW_OP_swap, 1}, {DW_OP_over, 1},
    {DW_OP_rot, 1}, {DW_OP_xderef, 1}, {DW_OP_regx, 2}, {DW_OP_bregx, 3}, {DW_OP_push_object_address, 1},
    /* clang-format on */
};

/* 0 for an operation that is not in the table. */
static uint32_t listed_length(uint64_t operation) {
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    if (operations[i].operation == operation) return operations[i].length;
  return 0;
}

uint32_t debug_operation_length(uint64_t operation) {
  if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) return 2;
  uint32_t length = listed_length(operation);
  return length ? length : 1;
}

bool debug_expression_is_valid(const MetadataRow *row) {
  uint32_t length = debug_expression_length(row);
  for (uint32_t at = 0, next; at < length; at = next) {
    uint64_t operation = debug_expression_element(row, at);
    next = at + debug_operation_length(operation);
    if (next > length) return false;
    if (operation >= DW_OP_reg0 && operation <= DW_OP_breg31) return true;
    switch (operation) {
    case DW_OP_LLVM_fragment: return next == length;
    case DW_OP_stack_value:
      if (next < length && debug_expression_element(row, next) != DW_OP_LLVM_fragment) return false;
      break;
    case DW_OP_swap:
      if (length == 1) return false;
      break;
    case DW_OP_LLVM_entry_value: {
      bool follows_first_argument = at == 2 && debug_expression_element(row, 0) == DW_OP_LLVM_arg &&
                                    debug_expression_element(row, 1) == 0;
      return (at == 0 || follows_first_argument) && debug_expression_element(row, at + 1) == 1;
    }
    default:
      if (!listed_length(operation)) return false;
    }
  }
  return true;
}
