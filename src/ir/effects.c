#include "ir/effects.h"

#include "ir/call.h"
#include "ir/edit.h"

enum {
  ANY_ACCESS = EFFECT_READS | EFFECT_WRITES | EFFECT_TRAPS,
  ORDERED_ACCESS = ANY_ACCESS | EFFECT_ORDERED
};

static bool is_volatile_transfer(const Function *fn, Value call) {
  enum { IS_VOLATILE = 3 };
  switch (intrinsic_of(fn, call)) {
  case INTRINSIC_MEMCPY:
  case INTRINSIC_MEMCPY_INLINE:
  case INTRINSIC_MEMMOVE:
  case INTRINSIC_MEMSET:
  case INTRINSIC_MEMSET_INLINE: return !value_is_zero(fn, operand(fn, call, IS_VOLATILE));
  default: return false;
  }
}

static bool is_unmodelled_in(const Function *fn, Value call, const char *family) {
  return intrinsic_of(fn, call) == INTRINSIC_UNKNOWN &&
         string_starts_with(symbol_text(fn->module, global_row(fn->module, call_target(fn, call))->name),
                            string_from(family));
}

static bool must_precede_return(const Function *fn, Value call) {
  return operation_of(fn, call)->tail == TAIL_MUST ||
         is_unmodelled_in(fn, call, "llvm.experimental.deoptimize");
}

/* LLVM knows which intrinsics of GPUs are convergent, so people who write their declarations need not say. A
 * declaration with `nocallback` or `speculatable` is taken to be complete. */
static bool may_be_implicitly_convergent(const Function *fn, Value call) {
  static const char *const families[] = {"llvm.nvvm.", "llvm.amdgcn.", "llvm.r600.", "llvm.spv.", "llvm.dx."};
  if (intrinsic_of(fn, call) != INTRINSIC_UNKNOWN ||
      call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NOCALLBACK) ||
      call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_SPECULATABLE))
    return false;
  for (size_t i = 0; i < COUNT_OF(families); i++)
    if (is_unmodelled_in(fn, call, families[i])) return true;
  return false;
}

static Effects call_effects(const Function *fn, Value call) {
  const Module *module = fn->module;
  const Operation *operation = operation_of(fn, call);
  const AttributeSet site = attribute_slot(module, call_shape_of(fn, call)->attributes, SLOT_FUNCTION);
  const AttributeSet target =
      attribute_slot(module, global_row(module, call_target(fn, call))->attributes, SLOT_FUNCTION);
#define HAS(kind) (attributes_have(module, site, kind) || attributes_have(module, target, kind))
  Effects effects = 0;
  if (!HAS(ATTRIBUTE_NOUNWIND)) effects |= EFFECT_UNWINDS;
  if (!HAS(ATTRIBUTE_WILLRETURN)) effects |= EFFECT_HANGS;
  if (!HAS(ATTRIBUTE_SPECULATABLE) || call_shape_of(fn, call)->bundle_count) effects |= EFFECT_TRAPS;
  if (HAS(ATTRIBUTE_CONVERGENT) || may_be_implicitly_convergent(fn, call)) effects |= EFFECT_CONVERGENT;
#undef HAS
  MemoryEffects memory = call_memory_effects(fn, call);
  if (memory & MEMORY_READS_ALL) effects |= EFFECT_READS;
  if (memory & MEMORY_WRITES_ALL) effects |= EFFECT_WRITES;
  if (operation->type == TYPE_TOKEN || must_precede_return(fn, call)) effects |= EFFECT_PINNED;
  const ConstantRow *callee = constant_row(module, constant_of(fn, call_callee(fn, call)));
  bool is_volatile_assembly = callee->kind == CONSTANT_INLINE_ASM && callee->flags & ASM_SIDE_EFFECTS;
  if (is_volatile_assembly || is_volatile_transfer(fn, call)) effects |= ORDERED_ACCESS | EFFECT_HANGS;
  return effects;
}

static bool is_safe_divisor(const Function *fn, Value division) {
  Opcode op = opcode_of(fn, division);
  int64_t divisor;
  return value_as_signed(fn, operand(fn, division, 1), &divisor) && divisor &&
         (divisor != -1 || op == OP_UDIV || op == OP_UREM);
}

static Effects access_effects(const Operation *operation, Effects plain) {
  /* A volatile access may trap in a way that the program relies on. */
  if (operation->is_volatile) return ORDERED_ACCESS | EFFECT_HANGS;
  return operation->ordering > ORDERING_UNORDERED ? ORDERED_ACCESS : plain | EFFECT_TRAPS;
}

Effects effects_of(const Function *fn, Value instruction) {
  const Operation *operation = operation_of(fn, instruction);
  if (opcode_has(operation->op, OPCODE_PURE)) return 0;
  if (opcode_has(operation->op, OPCODE_DIVIDES)) return is_safe_divisor(fn, instruction) ? 0 : EFFECT_TRAPS;
  switch (operation->op) {
  case OP_PHI:
  case OP_ALLOCA: return EFFECT_PINNED;
  case OP_LOAD: return access_effects(operation, EFFECT_READS);
  case OP_STORE: return access_effects(operation, EFFECT_WRITES);
  case OP_FENCE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW: return access_effects(operation, ORDERED_ACCESS);
  case OP_VA_ARG: return ANY_ACCESS;
  case OP_CALL:
    /* The commonest calls by far. */
    if (operation->intrinsic == INTRINSIC_LIFETIME_START || operation->intrinsic == INTRINSIC_LIFETIME_END)
      return ANY_ACCESS;
    return call_effects(fn, instruction);
  case OP_INVOKE:
  case OP_CALLBR: return call_effects(fn, instruction) | EFFECT_CONTROLS;
  case OP_RET:
  case OP_JUMP:
  case OP_BRANCH:
  case OP_SWITCH:
  case OP_INDIRECTBR:
  case OP_UNREACHABLE:
  case OP_LANDINGPAD: return EFFECT_CONTROLS;
  case OP_RESUME: return EFFECT_CONTROLS | EFFECT_UNWINDS;
  default: return is_instruction(fn, instruction) ? EFFECT_CONTROLS | EFFECTS_LEAVING | ANY_ACCESS : 0;
  }
}

bool can_duplicate(const Function *fn, Value instruction) {
  Opcode op = opcode_of(fn, instruction);
  if (type_of(fn, instruction) == TYPE_TOKEN || op == OP_INDIRECTBR || op == OP_CALLBR) return false;
  if (!is_call(fn, instruction)) return true;
  return !call_has(fn, instruction, SLOT_FUNCTION, ATTRIBUTE_NODUPLICATE) &&
         !call_has(fn, instruction, SLOT_FUNCTION, ATTRIBUTE_CONVERGENT) &&
         !may_be_implicitly_convergent(fn, instruction);
}

static bool indexes_struct(const Function *fn, Value gep, uint32_t position) {
  const Module *module = fn->module;
  Type type = operation_of(fn, gep)->source_type;
  for (uint32_t i = 2; i < position; i++) {
    uint64_t field = 0;
    if (type_kind(module, type) == KIND_STRUCT) value_as_unsigned(fn, operand(fn, gep, i), &field);
    type = type_element(module, type, field);
  }
  return position >= 2 && type_kind(module, type) == KIND_STRUCT;
}

static bool call_operand_may_vary(const Function *fn, Value call, uint32_t position) {
  Intrinsic intrinsic = intrinsic_of(fn, call);
  if (constant_kind(fn->module, constant_of(fn, call_callee(fn, call))) == CONSTANT_INLINE_ASM) return false;
  if (position >= call_argument_count(fn, call)) return position + 1 == operand_count(fn, call) && !intrinsic;
  switch (intrinsic) {
  case INTRINSIC_UNKNOWN:
  case INTRINSIC_LIFETIME_START:
  case INTRINSIC_LIFETIME_END:
  case INTRINSIC_THREADLOCAL_ADDRESS: return false;
  default: return !call_has(fn, call, SLOT_PARAMETER + position, ATTRIBUTE_IMMARG);
  }
}

static bool is_swifterror(const Function *fn, Value value) {
  if (opcode_of(fn, value) != OP_ARGUMENT) return operation_of(fn, value)->is_swifterror;
  return attributes_have(fn->module, argument_attributes(fn, value), ATTRIBUTE_SWIFTERROR);
}

bool operand_may_vary(const Function *fn, Value instruction, uint32_t position) {
  Value value = operand(fn, instruction, position);
  Type type = type_of(fn, value);
  if (type == TYPE_LABEL || type == TYPE_METADATA || type == TYPE_TOKEN || is_swifterror(fn, value))
    return false;
  if (is_call(fn, instruction)) return call_operand_may_vary(fn, instruction, position);
  switch (opcode_of(fn, instruction)) {
  case OP_SWITCH: return position == 0;
  case OP_SHUFFLEVECTOR: return position < 2;
  case OP_GEP: return !indexes_struct(fn, instruction, position);
  case OP_ALLOCA: return false;
  default: return !opcode_has(opcode_of(fn, instruction), OPCODE_PAD);
  }
}

/* Annotations */

static bool has_another_role(Attachment item, const void *role) {
  return attachment_role(item.kind) != *(const AttachmentRole *)role;
}

/* Drops the attachments of a role, and a call's attributes of these kinds from its result and arguments. */
static void drop_annotations(Function *fn, Value instruction, AttachmentRole role, const AttributeKind *kinds,
                             size_t count) {
  Module *module = fn->module;
  NodeNotes *notes = notes_of(fn, instruction);
  notes->attachments = attachments_filter(module, notes->attachments, has_another_role, &role);
  if (!is_call(fn, instruction)) return;
  AttributeList list = call_shape_of(fn, instruction)->attributes;
  for (uint32_t slot = SLOT_RESULT; slot < attribute_list_row(module, list)->count; slot++)
    for (size_t i = 0; i < count; i++) list = attribute_list_without(module, list, slot, kinds[i]);
  call_set_attributes(fn, instruction, list);
}

void prepare_for_speculation(Function *fn, Value instruction) {
  static const AttributeKind kinds[] = {ATTRIBUTE_NOUNDEF, ATTRIBUTE_DEREFERENCEABLE,
                                        ATTRIBUTE_DEREFERENCEABLE_OR_NULL};
  drop_annotations(fn, instruction, ROLE_OTHER, kinds, COUNT_OF(kinds));
}

void drop_poison_annotations(Function *fn, Value instruction) {
  static const AttributeKind kinds[] = {ATTRIBUTE_NONNULL, ATTRIBUTE_RANGE, ATTRIBUTE_NOFPCLASS};
  operation_of(fn, instruction)->flags &= (Flags)~POISON_FLAGS;
  drop_annotations(fn, instruction, ROLE_POISON, kinds, COUNT_OF(kinds));
  /* On an argument, `align` may describe a copy or an access, so only the result's goes. */
  if (is_call(fn, instruction))
    call_set_attributes(fn, instruction,
                        attribute_list_without(fn->module, call_shape_of(fn, instruction)->attributes,
                                               SLOT_RESULT, ATTRIBUTE_ALIGN));
}

typedef struct Twin {
  const Function *fn;
  Value instruction;
} Twin;

static bool twin_has(Attachment item, const void *state) {
  const Twin *twin = state;
  return attachment_of(twin->fn, twin->instruction, item.kind) == item.node;
}

bool intersect_annotations(Function *fn, Value kept, Value replaced) {
  Operation *operation = operation_of(fn, kept);
  const Operation *other = operation_of(fn, replaced);
  if (is_call(fn, kept) && is_call(fn, replaced)) {
    AttributeList common;
    if (!attribute_list_intersect(fn->module, call_shape_of(fn, kept)->attributes,
                                  call_shape_of(fn, replaced)->attributes, &common))
      return false;
    call_set_attributes(fn, kept, common);
    if (operation->tail == TAIL_MAY && other->tail != TAIL_MAY) operation->tail = TAIL_NONE;
  }
  operation->flags &= other->flags;
  if (operation->op == other->op && operation->op != OP_ALLOCA)
    operation->align_log2 = MIN(operation->align_log2, other->align_log2);
  NodeNotes *notes = notes_of(fn, kept);
  if (notes->attachments != notes_of(fn, replaced)->attachments)
    notes->attachments = attachments_filter(fn->module, notes->attachments, twin_has, &(Twin){fn, replaced});
  return true;
}

void erase_if_dead(Function *fn, Value value) {
  if (!is_dead(fn, value)) return;
  Arena *scratch = &fn->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  ValueArray candidates = {};
  array_push(scratch, &candidates, value);
  while (candidates.count) {
    value = array_pop(&candidates);
    if (!is_dead(fn, value)) continue;
    for (uint32_t i = 0; i < operand_count(fn, value); i++)
      array_push(scratch, &candidates, operand(fn, value, i));
    instruction_erase(fn, value);
  }
  arena_release(scratch, mark);
}
