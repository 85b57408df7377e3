/* What follows from knowing all of a function's calls: constant arguments and results cross the call, and
 * unused ones are no longer computed.
 *
 * A dead argument or result becomes poison, which costs the back end nothing. Its place in the signature
 * stays, so that the others remain where a debugger expects them. */
#include "analysis/call_graph.h"
#include "ipo/call_sites.h"
#include "pass/pass.h"

/* The pointer stands for a copy of its memory, or for a register with a protocol. */
static bool is_passed_specially(const Function *fn, Value argument) {
  static const AttributeKind kinds[] = {ATTRIBUTE_BYVAL,        ATTRIBUTE_BYREF,    ATTRIBUTE_INALLOCA,
                                        ATTRIBUTE_PREALLOCATED, ATTRIBUTE_SRET,     ATTRIBUTE_SWIFTERROR,
                                        ATTRIBUTE_SWIFTASYNC,   ATTRIBUTE_SWIFTSELF};
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (attributes_have(fn->module, argument_attributes(fn, argument), kinds[i])) return true;
  return false;
}

static bool is_passed_back(const Function *fn, CallSite site, Value argument) {
  return site.fn == fn && operand(fn, site.call, operation_of(fn, argument)->position) == argument;
}

/* ---- Constants ---- */

static Constant common_argument(const Function *fn, const Callers *callers, Value argument) {
  Constant common = NO_CONSTANT;
  for (uint32_t i = 0; i < callers->sites.count; i++) {
    CallSite site = callers->sites.items[i];
    if (is_passed_back(fn, site, argument)) continue;
    Constant passed = constant_of(site.fn, operand(site.fn, site.call, operation_of(fn, argument)->position));
    if (!passed || (common && passed != common)) return NO_CONSTANT;
    common = passed;
  }
  return common;
}

static Constant common_result(const Function *fn) {
  Constant common = NO_CONSTANT;
  FOR_EACH_BLOCK (block, fn) {
    Value terminator = block_terminator(fn, block);
    if (opcode_of(fn, terminator) != OP_RET) continue;
    Constant returned =
        operand_count(fn, terminator) ? constant_of(fn, operand(fn, terminator, 0)) : NO_CONSTANT;
    if (!returned || (common && returned != common)) return NO_CONSTANT;
    common = returned;
  }
  return common;
}

static AttributeList with_arguments_as_other_memory(Module *module, AttributeList list) {
  uint64_t memory = attributes_value(module, attribute_slot(module, list, SLOT_FUNCTION), ATTRIBUTE_MEMORY,
                                     MEMORY_ANYTHING);
  uint64_t widened =
      memory | MEMORY_ONLY(MEMORY_OTHER, memory_access((MemoryEffects)memory, MEMORY_ARGUMENTS));
  if (widened == memory) return list;
  return attribute_list_with(module, list, SLOT_FUNCTION,
                             (Attribute){.kind = ATTRIBUTE_MEMORY, .value = widened});
}

/* What was reached through an argument is now reached through a global. */
static void widen_memory_effects(Function *fn, const Callers *callers) {
  function_global(fn)->attributes =
      with_arguments_as_other_memory(fn->module, function_global(fn)->attributes);
  for (uint32_t i = 0; i < callers->sites.count; i++) {
    CallSite site = callers->sites.items[i];
    call_set_attributes(
        site.fn, site.call,
        with_arguments_as_other_memory(fn->module, call_shape_of(site.fn, site.call)->attributes));
  }
}

static bool propagate_into(Function *fn, const Callers *callers) {
  bool changed = false;
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    Value argument = function_argument(fn, i);
    Constant common = has_uses(fn, argument) ? common_argument(fn, callers, argument) : NO_CONSTANT;
    if (!common || is_passed_specially(fn, argument)) continue;
    value_replace_uses(fn, argument, value_constant(fn, common));
    records_replace_value(fn, argument, value_constant(fn, common));
    if (type_scalar_kind(fn->module, type_of(fn, argument)) == KIND_POINTER)
      widen_memory_effects(fn, callers);
    changed = true;
  }
  return changed;
}

static bool propagate_out_of(const Function *fn, const Callers *callers) {
  Constant common = common_result(fn);
  bool changed = false;
  for (uint32_t i = 0; common && i < callers->sites.count; i++) {
    CallSite site = callers->sites.items[i];
    changed |= has_uses(site.fn, site.call);
    value_replace_uses(site.fn, site.call, value_constant(site.fn, common));
  }
  return changed;
}

/* Callers come first on the way in, so that a constant may be handed down a chain of calls. */
bool propagate_across_calls(PassContext *context) {
  const Callers *all = find_callers(context->module, context->scratch);
  GlobalArray order = call_graph_compute(context->module, context->scratch)->order;
  bool changed = false;
  for (uint32_t i = order.count; i-- > 0;)
    if (all[order.items[i]].is_complete)
      changed |= propagate_into(global_row(context->module, order.items[i])->body, &all[order.items[i]]);
  for (uint32_t i = 0; i < order.count; i++)
    if (all[order.items[i]].is_complete)
      changed |= propagate_out_of(global_row(context->module, order.items[i])->body, &all[order.items[i]]);
  return changed;
}

/* ---- Dead arguments and results ---- */

/* Drops what poison in this slot would violate. */
static AttributeList allowing_poison(Module *module, AttributeList list, uint32_t slot) {
  static const AttributeKind kinds[] = {
      ATTRIBUTE_NOUNDEF,  ATTRIBUTE_DEREFERENCEABLE, ATTRIBUTE_DEREFERENCEABLE_OR_NULL,
      ATTRIBUTE_RETURNED, ATTRIBUTE_WRITABLE,        ATTRIBUTE_INITIALIZES};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) list = attribute_list_without(module, list, slot, kinds[i]);
  return list;
}

static void allow_poison(Function *fn, const Callers *callers, uint32_t slot) {
  function_global(fn)->attributes = allowing_poison(fn->module, function_global(fn)->attributes, slot);
  for (uint32_t i = 0; i < callers->sites.count; i++) {
    CallSite site = callers->sites.items[i];
    call_set_attributes(site.fn, site.call,
                        allowing_poison(fn->module, call_shape_of(site.fn, site.call)->attributes, slot));
  }
}

static bool become_poison(Function *fn, Value user, uint32_t position) {
  Value old = operand(fn, user, position), poison = value_poison(fn, type_of(fn, old));
  operand_set(fn, user, position, poison);
  return old != poison;
}

static bool argument_is_dead(const Function *fn, Value argument) {
  FOR_EACH_USE (use, fn, argument) {
    Value user = use_user(fn, use);
    if (!is_call(fn, user) || call_target(fn, user) != fn->global ||
        use_position(fn, use) != operation_of(fn, argument)->position)
      return false;
  }
  return !is_passed_specially(fn, argument);
}

static bool drop_dead_arguments(Function *fn, const Callers *callers) {
  bool changed = false;
  for (uint32_t position = 0; position < fn->argument_count; position++) {
    Value argument = function_argument(fn, position);
    if (!argument_is_dead(fn, argument)) continue;
    allow_poison(fn, callers, SLOT_PARAMETER + position);
    records_replace_value(fn, argument, value_poison(fn, type_of(fn, argument)));
    for (uint32_t i = 0; i < callers->sites.count; i++)
      changed |= become_poison(callers->sites.items[i].fn, callers->sites.items[i].call, position);
  }
  return changed;
}

static bool drop_dead_result(Function *fn, const Callers *callers) {
  if (type_row(fn->module, function_global(fn)->value_type)->element == TYPE_VOID) return false;
  for (uint32_t i = 0; i < callers->sites.count; i++)
    if (has_uses(callers->sites.items[i].fn, callers->sites.items[i].call)) return false;
  for (uint32_t i = 0; i < fn->argument_count; i++)
    if (attributes_have(fn->module, argument_attributes(fn, function_argument(fn, i)), ATTRIBUTE_RETURNED))
      return false;
  allow_poison(fn, callers, SLOT_RESULT);
  bool changed = false;
  FOR_EACH_BLOCK (block, fn)
    if (opcode_of(fn, block_terminator(fn, block)) == OP_RET)
      changed |= become_poison(fn, block_terminator(fn, block), 0);
  return changed;
}

/* Callees come first for arguments, since one that is only handed on dies with its use. */
bool drop_dead_values(PassContext *context) {
  const Callers *all = find_callers(context->module, context->scratch);
  GlobalArray order = call_graph_compute(context->module, context->scratch)->order;
  bool changed = false;
  for (uint32_t i = order.count; i-- > 0;)
    if (all[order.items[i]].is_complete)
      changed |= drop_dead_result(global_row(context->module, order.items[i])->body, &all[order.items[i]]);
  for (uint32_t i = 0; i < order.count; i++)
    if (all[order.items[i]].is_complete)
      changed |= drop_dead_arguments(global_row(context->module, order.items[i])->body, &all[order.items[i]]);
  return changed;
}
