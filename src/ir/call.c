#include "ir/call.h"

#include "ir/edit.h"

CallShape call_shape(Module *module, const CallShapeRow *head, const Bundle *bundles) {
  RowBytes bytes = {head, sizeof *head, bundles, head->bundle_count * sizeof *bundles};
  return pool_intern(&module->arena, &module->call_shapes, bytes);
}

uint32_t call_input_count(const Function *fn, Value call) {
  const CallShapeRow *shape = call_shape_of(fn, call);
  uint32_t count = shape->argument_count;
  for (uint32_t i = 0; i < shape->bundle_count; i++) count += shape->bundles[i].input_count;
  return count;
}

Global call_target(const Function *fn, Value call) {
  Global global = global_of(fn, call_callee(fn, call));
  const GlobalRow *row = global_row(fn->module, global);
  return row->kind == GLOBAL_FUNCTION && row->value_type == call_shape_of(fn, call)->function_type
             ? global
             : NO_GLOBAL;
}

static AttributeSet site_attributes(const Function *fn, Value call, uint32_t slot) {
  return attribute_slot(fn->module, call_shape_of(fn, call)->attributes, slot);
}

static AttributeSet target_attributes(const Function *fn, Value call, uint32_t slot) {
  return attribute_slot(fn->module, global_row(fn->module, call_target(fn, call))->attributes, slot);
}

bool call_has(const Function *fn, Value call, uint32_t slot, AttributeKind kind) {
  return attributes_have(fn->module, site_attributes(fn, call, slot), kind) ||
         attributes_have(fn->module, target_attributes(fn, call, slot), kind);
}

uint64_t call_attribute_value(const Function *fn, Value call, uint32_t slot, AttributeKind kind,
                              uint64_t otherwise) {
  otherwise = attributes_value(fn->module, target_attributes(fn, call, slot), kind, otherwise);
  return attributes_value(fn->module, site_attributes(fn, call, slot), kind, otherwise);
}

/* Bundles may do more than the callee says of itself. */
static MemoryEffects bundle_effects(const Function *fn, Value call) {
  const CallShapeRow *shape = call_shape_of(fn, call);
  MemoryEffects effects = 0;
  for (uint32_t i = 0; intrinsic_of(fn, call) != INTRINSIC_ASSUME && i < shape->bundle_count; i++) {
    String tag = symbol_text(fn->module, shape->bundles[i].tag);
    if (string_is(tag, "ptrauth") || string_is(tag, "kcfi") || string_is(tag, "convergencectrl")) continue;
    effects |= string_is(tag, "deopt") || string_is(tag, "funclet") ? MEMORY_READS_ALL : MEMORY_ANYTHING;
  }
  return effects;
}

MemoryEffects call_memory_effects(const Function *fn, Value call) {
  const Module *module = fn->module;
  uint64_t site =
      attributes_value(module, site_attributes(fn, call, SLOT_FUNCTION), ATTRIBUTE_MEMORY, MEMORY_ANYTHING);
  uint64_t target =
      attributes_value(module, target_attributes(fn, call, SLOT_FUNCTION), ATTRIBUTE_MEMORY, MEMORY_ANYTHING);
  MemoryEffects effects = (MemoryEffects)(site & (target | bundle_effects(fn, call)));
  if (intrinsic_of(fn, call) || memory_access(effects, MEMORY_ARGUMENTS) & ACCESS_READ) return effects;
  /* The caller copies a `byval` argument, whatever the callee does. */
  for (uint32_t i = 0; i < call_argument_count(fn, call); i++)
    if (call_has(fn, call, SLOT_PARAMETER + i, ATTRIBUTE_BYVAL))
      effects |= MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ);
  return effects;
}

void call_set_callee(Function *fn, Value call, Global callee) {
  const GlobalRow *row = global_row(fn->module, callee);
  operand_set(fn, call, operand_count(fn, call) - 1, value_constant(fn, row->address));
  operation_of(fn, call)->intrinsic = row->intrinsic;
}

void call_set_attributes(Function *fn, Value call, AttributeList attributes) {
  const CallShapeRow *old = call_shape_of(fn, call);
  if (old->attributes == attributes) return;
  CallShapeRow head = *old;
  head.attributes = attributes;
  operation_of(fn, call)->shape = call_shape(fn->module, &head, old->bundles);
}

Access call_argument_access(const Function *fn, Value call, uint32_t position) {
  uint32_t slot = SLOT_PARAMETER + position;
  /* The copy for `byval` is made by the caller, whatever the callee does. */
  if (call_has(fn, call, slot, ATTRIBUTE_BYVAL)) return ACCESS_READ;
  if (call_has(fn, call, slot, ATTRIBUTE_READNONE)) return ACCESS_NONE;
  Access access = memory_access(call_memory_effects(fn, call), MEMORY_ARGUMENTS);
  if (call_has(fn, call, slot, ATTRIBUTE_READONLY)) access &= ACCESS_READ;
  if (call_has(fn, call, slot, ATTRIBUTE_WRITEONLY)) access &= ACCESS_WRITE;
  return access;
}
