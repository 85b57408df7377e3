/* Infers what a function and its pointer arguments cannot do. The pipeline visits callees first, so one look
 * at each body is enough; a function's calls of itself are assumed to do what the rest of it does.
 *
 * Nothing is inferred from a body that the linker may replace, even by an equivalent one: that may have been
 * optimized less, and still do what this one has been relieved of. */
#include "analysis/alias.h"
#include "analysis/evolution.h"
#include "pass/pass.h"

enum { CAPTURES_ALL = CAPTURES_ADDRESS | CAPTURES_PROVENANCE };

typedef struct Behaviour {
  MemoryEffects memory;
  bool unwinds, hangs, returns, frees, synchronizes, calls_itself, calls_unknown;
} Behaviour;

/* ---- The function ---- */

static MemoryEffects access_through(Function *fn, Value pointer, Access access) {
  static const MemoryLocation unknown_places[] = {MEMORY_ARGUMENTS, MEMORY_ERRNO, MEMORY_OTHER};
  Value object =
      type_is_pointer(fn->module, type_of(fn, pointer)) ? underlying_object(fn, pointer) : NO_VALUE;
  if (opcode_of(fn, object) == OP_ALLOCA) return 0;
  if (opcode_of(fn, object) == OP_ARGUMENT) return MEMORY_ONLY(MEMORY_ARGUMENTS, access);
  if (global_row(fn->module, global_of(fn, object))->is_constant && access == ACCESS_READ) return 0;
  MemoryEffects effects = 0;
  for (size_t i = object && is_identified_object(fn, object); i < COUNT_OF(unknown_places); i++)
    effects |= MEMORY_ONLY(unknown_places[i], access);
  return effects;
}

static MemoryEffects call_memory(Function *fn, Value call, MemoryEffects callee) {
  MemoryEffects effects = callee & ~MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_READ_WRITE);
  /* Other memory includes what our arguments point to, if that has escaped. */
  effects |= MEMORY_ONLY(MEMORY_ARGUMENTS, memory_access(callee, MEMORY_OTHER));
  for (uint32_t i = 0; i < call_argument_count(fn, call); i++) {
    Value argument = operand(fn, call, i);
    if (type_scalar_kind(fn->module, type_of(fn, argument)) != KIND_POINTER) continue;
    Access access = call_argument_access(fn, call, i);
    if (access) effects |= access_through(fn, argument, access);
  }
  return effects;
}

static void note_call(Behaviour *behaviour, Function *fn, Value call) {
  MemoryEffects memory = call_memory_effects(fn, call);
  if (behaviour->memory != MEMORY_ANYTHING) behaviour->memory |= call_memory(fn, call, memory);
  behaviour->frees |= memory & MEMORY_WRITES_ALL && !call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NOFREE);
  behaviour->synchronizes |=
      !call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NOSYNC) && !is_plain_copy_or_fill(fn, call);
  behaviour->calls_unknown |= !call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NORECURSE) &&
                              !call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NOCALLBACK);
}

static bool is_self_call(const Function *fn, Value value) {
  return is_call(fn, value) && call_target(fn, value) == fn->global &&
         !call_shape_of(fn, value)->bundle_count;
}

static bool catches_everything(const Function *fn, Value invoke) {
  Value pad = first_after_phis(fn, invoke_unwind_block(fn, invoke));
  for (uint32_t i = 0; opcode_of(fn, pad) == OP_LANDINGPAD && i < operand_count(fn, pad); i++)
    if (type_of(fn, operand(fn, pad, i)) == TYPE_PTR && value_is_zero(fn, operand(fn, pad, i))) return true;
  return false;
}

static void note_instruction(Behaviour *behaviour, Function *fn, Value value) {
  if (is_self_call(fn, value)) {
    behaviour->calls_itself = true;
    return;
  }
  Effects effects = effects_of(fn, value);
  Opcode op = opcode_of(fn, value);
  /* An exception that no clause of an `invoke` catches passes through this function. */
  behaviour->unwinds |= effects & EFFECT_UNWINDS && (op != OP_INVOKE || !catches_everything(fn, value));
  behaviour->hangs |= effects & EFFECT_HANGS;
  behaviour->returns |= op == OP_RET;
  behaviour->synchronizes |= effects & (EFFECT_ORDERED | EFFECT_CONVERGENT);
  if (effects & EFFECT_ORDERED) behaviour->memory = MEMORY_ANYTHING;
  if (is_call(fn, value)) note_call(behaviour, fn, value);
  else if (behaviour->memory == MEMORY_ANYTHING || !(effects & (EFFECT_READS | EFFECT_WRITES))) return;
  else if (op == OP_LOAD || op == OP_STORE)
    behaviour->memory |=
        access_through(fn, access_pointer(fn, value), op == OP_LOAD ? ACCESS_READ : ACCESS_WRITE);
  else behaviour->memory = MEMORY_ANYTHING;
}

static Behaviour behaviour_of(Function *fn) {
  Behaviour behaviour = {};
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (value, fn, block) note_instruction(&behaviour, fn, value);
  /* What it does to its arguments, it may do to whatever it passes to itself. */
  if (behaviour.calls_itself)
    behaviour.memory |= access_through(fn, NO_VALUE, memory_access(behaviour.memory, MEMORY_ARGUMENTS));
  return behaviour;
}

/* A loop that must make progress, and has nothing to make it with, ends. */
static bool loops_end(PassContext *context, Function *fn, const Behaviour *behaviour) {
  if (fn->entry == fn->last_block) return true;
  const Loops *forest = loops_of(context, fn);
  for (uint32_t i = 0; i < forest->count; i++)
    if (behaviour->synchronizes || behaviour->memory & MEMORY_ONLY(MEMORY_INACCESSIBLE, ACCESS_WRITE) ||
        !loop_must_progress(fn, forest->loops[i]))
      return false;
  return !forest->has_irreducible_cycle;
}

static AttributeSet infer_for_function(PassContext *context, Function *fn) {
  Module *module = fn->module;
  Behaviour behaviour = behaviour_of(fn);
  const struct {
    AttributeKind kind;
    bool holds;
  } facts[] = {
      {ATTRIBUTE_NOUNWIND, !behaviour.unwinds},
      {ATTRIBUTE_NORETURN, !behaviour.returns},
      {ATTRIBUTE_NOFREE, !behaviour.frees},
      {ATTRIBUTE_NOSYNC, !behaviour.synchronizes},
      {ATTRIBUTE_NORECURSE, !behaviour.calls_itself && !behaviour.calls_unknown},
      {ATTRIBUTE_WILLRETURN, behaviour.returns && !behaviour.hangs && !behaviour.calls_itself &&
                                 loops_end(context, fn, &behaviour)},
  };
  AttributeSet set = function_attributes(fn);
  const AttributeSetRow *row = attribute_set_row(module, set);
  Attribute *items = arena_new(context->scratch, Attribute, row->count + COUNT_OF(facts) + 1);
  uint32_t count = row->count;
  memcpy(items, row->items, count * sizeof *items);
  for (size_t i = 0; i < COUNT_OF(facts); i++)
    if (facts[i].holds && !attributes_have(module, set, facts[i].kind))
      items[count++] = (Attribute){.kind = facts[i].kind};
  uint64_t declared = attributes_value(module, set, ATTRIBUTE_MEMORY, MEMORY_ANYTHING);
  if (declared & ~behaviour.memory)
    items[count++] = (Attribute){.kind = ATTRIBUTE_MEMORY, .value = declared & behaviour.memory};
  return count == row->count ? set : attribute_set(module, items, count);
}

/* ---- Pointer arguments ---- */

typedef struct PointerUse {
  Access access;
  unsigned captures; /* As in the attribute. */
} PointerUse;

static const PointerUse any_use = {ACCESS_READ_WRITE, CAPTURES_ANYTHING};

static PointerUse use_by_call(const Function *fn, Value call, uint32_t position, Value argument) {
  if (position >= call_argument_count(fn, call)) return any_use;
  if (is_self_call(fn, call) && position == operation_of(fn, argument)->position) return (PointerUse){};
  if (!call_has(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_BYVAL)) {
    uint64_t captures =
        call_attribute_value(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_CAPTURES, CAPTURES_ANYTHING);
    if (captures & (CAPTURES_PROVENANCE | CAPTURES_PROVENANCE << CAPTURES_OTHER_SHIFT)) return any_use;
    Access access = call_argument_access(fn, call, position);
    return (PointerUse){access, captures ? CAPTURES_ADDRESS | CAPTURES_ADDRESS << CAPTURES_OTHER_SHIFT : 0};
  }
  return (PointerUse){ACCESS_READ, 0};
}

/* For a user that derives no further pointer. */
static PointerUse use_of_pointer(const Function *fn, Use use, Value argument) {
  Value user = use_user(fn, use);
  uint32_t position = use_position(fn, use);
  if (effects_of(fn, user) & EFFECT_ORDERED) return any_use;
  switch (opcode_of(fn, user)) {
  case OP_LOAD: return (PointerUse){ACCESS_READ, 0};
  case OP_STORE: return position == 1 ? (PointerUse){ACCESS_WRITE, 0} : any_use;
  case OP_ICMP: return (PointerUse){ACCESS_NONE, CAPTURES_ADDRESS | CAPTURES_ADDRESS << CAPTURES_OTHER_SHIFT};
  case OP_RET: return (PointerUse){ACCESS_NONE, CAPTURES_ALL};
  default: return is_call(fn, user) ? use_by_call(fn, user, position, argument) : any_use;
  }
}

static PointerUse uses_of_argument(const Function *fn, Value argument, Arena *arena) {
  PointerUse all = {};
  ValueArray pending = {};
  Map is_seen = {};
  array_push(arena, &pending, argument);
  for (uint32_t steps = 0; pending.count;) {
    Value pointer = array_pop(&pending);
    FOR_EACH_USE (use, fn, pointer) {
      Value user = use_user(fn, use);
      Opcode op = opcode_of(fn, user);
      if (++steps > LIMIT_ESCAPE_USES) return any_use;
      if ((op == OP_GEP || op == OP_PHI || op == OP_SELECT) && type_of(fn, user) == type_of(fn, argument)) {
        if (map_get(&is_seen, user)) continue;
        if (op != OP_GEP) map_set(arena, &is_seen, user, true);
        array_push(arena, &pending, user);
        continue;
      }
      PointerUse here = use_of_pointer(fn, use, argument);
      all = (PointerUse){all.access | here.access, all.captures | here.captures};
      if (all.captures == CAPTURES_ANYTHING) return any_use;
    }
  }
  /* Through a call of itself, what it returns comes back to it, to be used in ways that were not followed. */
  return all.captures & CAPTURES_PROVENANCE && !function_has(fn, ATTRIBUTE_NORECURSE) ? any_use : all;
}

static AttributeSet infer_for_argument(const Function *fn, Value argument, Arena *arena) {
  static const AttributeKind by_access[] = {ATTRIBUTE_READNONE, ATTRIBUTE_READONLY, ATTRIBUTE_WRITEONLY};
  static const AttributeKind excluding[] = {ATTRIBUTE_READNONE, ATTRIBUTE_READONLY, ATTRIBUTE_WRITEONLY,
                                            ATTRIBUTE_WRITABLE, ATTRIBUTE_INALLOCA, ATTRIBUTE_PREALLOCATED};
  Module *module = fn->module;
  AttributeSet set = argument_attributes(fn, argument);
  if (!type_is_pointer(module, type_of(fn, argument))) return set;
  PointerUse use = uses_of_argument(fn, argument, arena);
  uint64_t declared = attributes_value(module, set, ATTRIBUTE_CAPTURES, CAPTURES_ANYTHING);
  if (declared & ~use.captures)
    set = attributes_with(module, set,
                          (Attribute){.kind = ATTRIBUTE_CAPTURES, .value = declared & use.captures});
  for (size_t i = 0; i < COUNT_OF(excluding); i++)
    if (attributes_have(module, set, excluding[i])) return set;
  return use.access == ACCESS_READ_WRITE
             ? set
             : attributes_with(module, set, (Attribute){.kind = by_access[use.access]});
}

/* `writable` may not stand on an argument of a function that cannot write to it. */
static AttributeSet without_needless_writable(const Function *fn, AttributeSet set) {
  uint64_t memory = attributes_value(fn->module, function_attributes(fn), ATTRIBUTE_MEMORY, MEMORY_ANYTHING);
  return memory & MEMORY_ONLY(MEMORY_ARGUMENTS, ACCESS_WRITE)
             ? set
             : attributes_without(fn->module, set, ATTRIBUTE_WRITABLE);
}

bool infer_function_attributes(PassContext *context, Function *fn) {
  Module *module = fn->module;
  GlobalRow *row = function_global(fn);
  if (!global_has_exact_definition(module, row) || function_has(fn, ATTRIBUTE_NAKED) ||
      function_has(fn, ATTRIBUTE_PRESPLITCOROUTINE))
    return false;
  AttributeList old = row->attributes;
  row->attributes = attribute_list_with_slot(module, old, SLOT_FUNCTION, infer_for_function(context, fn));
  AttributeSet *slots = arena_new(context->scratch, AttributeSet, SLOT_PARAMETER + fn->argument_count);
  slots[SLOT_FUNCTION] = function_attributes(fn);
  slots[SLOT_RESULT] = attribute_slot(module, old, SLOT_RESULT);
  for (uint32_t i = 0; i < fn->argument_count; i++)
    slots[SLOT_PARAMETER + i] =
        without_needless_writable(fn, infer_for_argument(fn, function_argument(fn, i), context->scratch));
  row->attributes = attribute_list(module, slots, SLOT_PARAMETER + fn->argument_count);
  return row->attributes != old;
}
