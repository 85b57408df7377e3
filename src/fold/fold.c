/* The folder's entry points, which choose the file that folds each kind of operation. */
#include "fold/folder.h"

/* Anything but a call. */
static Constant fold_instruction(Module *module, AttributeSet attributes, Operation operation,
                                 const Constant *operands, uint32_t count) {
  Constant folded = NO_CONSTANT;
  Primitive primitive = primitive_of(operation);
  if (primitive.kind) {
    Folding folding = folding_start(module, attributes, primitive, operation.type);
    folded = fold_lanes(&folding, operation.type, operands);
    return folded ? folded : fold_symbolic(module, operation, operands, count);
  }
  switch (operation.op) {
  case OP_BITCAST: return fold_bitcast(module, operation.type, operands[0]);
  case OP_PTRTOINT:
  case OP_PTRTOADDR:
  case OP_INTTOPTR:
  case OP_ADDRSPACECAST: return fold_symbolic(module, operation, operands, count);
  case OP_GEP: return fold_gep(module, operation, operands, count);
  case OP_SELECT: return fold_select(module, operation.type, operands);
  case OP_FREEZE: return fold_freeze(module, operands[0]);
  case OP_LOAD:
    if (operation.is_volatile || operation.ordering > ORDERING_UNORDERED) return NO_CONSTANT;
    return fold_load(module, operation.type, operands[0]);
  default: return fold_elements(module, operation, operands);
  }
}

static Constant simplest_form(Module *module, Constant constant, uint32_t *budget);

/* The operands themselves, or a copy in which the expressions are folded. */
static const Constant *simplest_operands(Module *module, const Constant *operands, uint32_t count,
                                         uint32_t *budget) {
  Constant *copy = nullptr;
  for (uint32_t i = 0; i < count; i++) {
    Constant simplest = simplest_form(module, operands[i], budget);
    if (simplest == operands[i]) continue;
    if (!copy) copy = arena_copy(&module->scratch, operands, count * sizeof *operands);
    copy[i] = simplest;
  }
  return copy ? copy : operands;
}

/* The budget counts expressions, which may be deep and may share their parts. */
static Constant simplest_form(Module *module, Constant constant, uint32_t *budget) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind != CONSTANT_EXPRESSION || row->in_range || !*budget) return constant;
  --*budget;
  Operation operation = {
      .op = row->op, .flags = row->flags, .type = row->type, .source_type = row->source_type};
  const Constant *operands = simplest_operands(module, constant_operands(row), row->count, budget);
  Constant folded = fold_instruction(module, NO_ATTRIBUTES, operation, operands, row->count);
  return folded ? folded : constant;
}

Constant fold_expression(Module *module, Constant constant) {
  ArenaMark mark = arena_mark(&module->scratch);
  uint32_t budget = LIMIT_FOLDED_DEPTH;
  Constant folded = simplest_form(module, constant, &budget);
  arena_release(&module->scratch, mark);
  return folded;
}

Constant fold_operation(const Function *fn, Operation operation, const Constant *operands, uint32_t count) {
  Module *module = fn->module;
  ArenaMark mark = arena_mark(&module->scratch);
  /* Loads and GEPs take their address apart in any form. */
  uint32_t budget = operation.op == OP_LOAD || operation.op == OP_GEP ? 0 : LIMIT_FOLDED_DEPTH;
  operands = simplest_operands(module, operands, count, &budget);
  Constant folded = operation.op == OP_CALL
                        ? fold_call(fn, operation, operands, count)
                        : fold_instruction(module, function_attributes(fn), operation, operands, count);
  arena_release(&module->scratch, mark);
  return folded;
}
