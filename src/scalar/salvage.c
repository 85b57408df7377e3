#include "scalar/salvage.h"

#include "analysis/pointer.h"
#include "ir/debug_info.h"
#include "pass/limits.h"

static bool find_recipe(Function *fn, Value instruction, Recipe *recipe) {
  static const uint8_t arithmetic[OPCODE_COUNT] = {
      [OP_ADD] = DW_OP_plus, [OP_SUB] = DW_OP_minus, [OP_MUL] = DW_OP_mul, [OP_AND] = DW_OP_and,
      [OP_OR] = DW_OP_or,    [OP_XOR] = DW_OP_xor,   [OP_SHL] = DW_OP_shl, [OP_LSHR] = DW_OP_shr,
  };
  Opcode op = opcode_of(fn, instruction);
  if (!opcode_has(op, OPCODE_PURE) || type_is_vector(fn->module, type_of(fn, instruction))) return false;
  Value source = operand(fn, instruction, 0);
  uint32_t from = width_of(fn, source), to = width_of(fn, instruction);
  uint64_t encoding = op == OP_SEXT ? DW_ATE_signed : DW_ATE_unsigned;
  int64_t number;
  if (from > 64 || to > 64) return false;
  if (op == OP_GEP && gep_constant_offset(fn, instruction, &number))
    *recipe = (Recipe){source, 3, {DW_OP_consts, (uint64_t)number, DW_OP_plus}};
  else if (arithmetic[op] && value_as_signed(fn, operand(fn, instruction, 1), &number))
    *recipe = (Recipe){source, 3, {DW_OP_consts, (uint64_t)number, arithmetic[op]}};
  else if (op == OP_ZEXT || op == OP_SEXT || op == OP_TRUNC)
    *recipe = (Recipe){source, 6, {DW_OP_LLVM_convert, from, encoding, DW_OP_LLVM_convert, to, encoding}};
  else if (op == OP_PTRTOINT || op == OP_INTTOPTR || op == OP_FREEZE) *recipe = (Recipe){.source = source};
  else return false;
  return true;
}

void salvage_note(Salvage *salvage, Arena *arena, Function *fn, Value instruction) {
  Recipe recipe;
  if (!find_recipe(fn, instruction, &recipe)) return;
  array_push(arena, &salvage->recipes, recipe);
  map_set(arena, &salvage->by_value, instruction, salvage->recipes.count);
}

/* The recipe goes first, and the result is a computed value rather than a place. None if it gets too long. */
static Metadata prepend(Module *module, const Recipe *recipe, Metadata expression) {
  const MetadataRow *row = metadata_row(module, expression);
  uint64_t elements[LIMIT_DEBUG_EXPRESSION];
  uint32_t length = debug_expression_length(row), count = recipe->length, next = 0;
  if (!count) return expression;
  if (count + length >= COUNT_OF(elements)) return NO_METADATA;
  memcpy(elements, recipe->operations, count * sizeof *elements);
  while (next < length) {
    uint64_t operation = debug_expression_element(row, next);
    if (operation == DW_OP_stack_value || operation == DW_OP_LLVM_fragment) break;
    if (operation == DW_OP_LLVM_entry_value || operation == DW_OP_LLVM_arg) return NO_METADATA;
    for (uint32_t end = MIN(next + debug_operation_length(operation), length); next < end;)
      elements[count++] = debug_expression_element(row, next++);
  }
  if (next == length || debug_expression_element(row, next) != DW_OP_stack_value)
    elements[count++] = DW_OP_stack_value;
  while (next < length) elements[count++] = debug_expression_element(row, next++);
  return debug_expression(module, elements, count);
}

/* Follows replacements as far as a value that is still there, or has a recipe. */
static Value last_replacement(const Salvage *salvage, const Function *fn, Value value) {
  for (unsigned step = 0;
       step < LIMIT_DEBUG_EXPRESSION && opcode_of(fn, value) == OP_ERASED &&
       !map_get(&salvage->by_value, value) && value < fn->replacements.count && fn->replacements.items[value];
       step++)
    value = fn->replacements.items[value];
  return value;
}

void salvage_records(const Salvage *salvage, Function *fn) {
  for (Record record = (Record)1; salvage->recipes.count && record < fn->records.count; record++) {
    RecordRow *row = record_row(fn, record);
    if (row->kind != RECORD_VALUE || row->is_list || row->value_count != 1) continue;
    Value *value = &fn->record_values.items[row->first_value];
    for (unsigned step = 0; step < LIMIT_NEARBY; step++) {
      uint32_t position = map_get(&salvage->by_value, last_replacement(salvage, fn, *value));
      Metadata expression = position
                                ? prepend(fn->module, &salvage->recipes.items[position - 1], row->expression)
                                : NO_METADATA;
      if (!expression) break;
      row->expression = expression;
      *value = salvage->recipes.items[position - 1].source;
    }
  }
}
