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

static bool has_byval(const Module *module, AttributeList list) {
  const AttributeListRow *row = attribute_list_row(module, list);
  bool found = false;
  for (uint32_t slot = SLOT_PARAMETER; slot < row->count; slot++)
    found |= attributes_have(module, row->slots[slot], ATTRIBUTE_BYVAL);
  return found;
}

MemoryEffects call_memory_effects(const Function *fn, Value call) {
  const Module *module = fn->module;
  AttributeList site = call_shape_of(fn, call)->attributes,
                target = global_row(module, call_target(fn, call))->attributes;
  MemoryEffects effects =
      attributes_memory(module, attribute_slot(module, site, SLOT_FUNCTION)) &
      (attributes_memory(module, attribute_slot(module, target, SLOT_FUNCTION)) | bundle_effects(fn, call));
  if (intrinsic_of(fn, call) || memory_access(effects, MEMORY_ARGUMENTS) & ACCESS_READ) return effects;
  /* The caller copies a `byval` argument, whatever the callee does. */
  return has_byval(module, site) || has_byval(module, target)
             ? effects | MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ)
             : effects;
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
