/* Calls: `call`, `invoke` and `callbr`. Argument N is operand N, and the callee is the last operand. */
#pragma once

#include "ir/function.h"

typedef struct Bundle {
  Symbol tag;
  uint32_t input_count;
} Bundle;

/* What a call site says about the call, interned. */
typedef struct CallShapeRow {
  Type function_type;
  AttributeList attributes;
  uint32_t calling_convention;
  uint32_t argument_count;
  uint32_t bundle_count;
  Bundle bundles[]; /* Their inputs follow the arguments, in order. */
} CallShapeRow;

CallShape call_shape(Module *module, const CallShapeRow *head, const Bundle *bundles);

static inline const CallShapeRow *call_shape_row(const Module *module, CallShape shape) {
  return module->call_shapes.rows.items[shape];
}

static inline bool is_call(const Function *fn, Value value) {
  return opcode_form(opcode_of(fn, value)) == FORM_CALL;
}
static inline const CallShapeRow *call_shape_of(const Function *fn, Value call) {
  return call_shape_row(fn->module, operation_of(fn, call)->shape);
}
static inline uint32_t call_argument_count(const Function *fn, Value call) {
  return call_shape_of(fn, call)->argument_count;
}
static inline Value call_callee(const Function *fn, Value call) {
  return operand(fn, call, operand_count(fn, call) - 1);
}
static inline Block invoke_normal_block(const Function *fn, Value invoke) {
  return block_of(fn, operand(fn, invoke, operand_count(fn, invoke) - 3));
}
static inline Block invoke_unwind_block(const Function *fn, Value invoke) {
  return block_of(fn, operand(fn, invoke, operand_count(fn, invoke) - 2));
}

/* The position of the first operand after the arguments and bundle inputs. */
uint32_t call_input_count(const Function *fn, Value call);

/* The function that is called directly and with its own type, or none. */
static inline Global call_target(const Function *fn, Value call) {
  Global global = global_of(fn, call_callee(fn, call));
  const GlobalRow *row = global_row(fn->module, global);
  return row->kind == GLOBAL_FUNCTION && row->value_type == call_shape_of(fn, call)->function_type
             ? global
             : NO_GLOBAL;
}

/* Whether the call site or its target has the attribute. */
bool call_has(const Function *fn, Value call, uint32_t slot, AttributeKind kind);
/* The call site's value for it, or else its target's, or else `otherwise`. */
uint64_t call_attribute_value(const Function *fn, Value call, uint32_t slot, AttributeKind kind,
                              uint64_t otherwise);
/* What the callee may do through one pointer argument, if it does not capture it. */
Access call_argument_access(const Function *fn, Value call, uint32_t position);
/* What the attributes of both, and the bundles, allow the call to do. */
MemoryEffects call_memory_effects(const Function *fn, Value call);

/* The callee's type must be the call's. */
void call_set_callee(Function *fn, Value call, Global callee);
void call_set_attributes(Function *fn, Value call, AttributeList attributes);
