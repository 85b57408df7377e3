/* The rules of single instructions, other than calls and exception handling. Typing is in ir/typing.h. */
#include "ir/typing.h"
#include "verify/verifying.h"

enum { FEW_OPERANDS = 8, AMDGPU_PRIVATE_ADDRESS_SPACE = 5 };

/* The numbers of operands, by form and, for FORM_OTHER, by opcode. */
typedef struct Arity {
  uint8_t least, most;
} Arity;

enum { ANY = UINT8_MAX };

static const Arity form_arities[] = {
    [FORM_UNARY] = {1, 1}, [FORM_BINARY] = {2, 2},  [FORM_FLOAT_BINARY] = {2, 2},
    [FORM_CAST] = {1, 1},  [FORM_COMPARE] = {2, 2}, [FORM_CALL] = {1, ANY},
};

static const Arity opcode_arities[OPCODE_COUNT] = {
    /* clang-format off */
    [OP_RET] = {0, 1}, [OP_JUMP] = {1, 1}, [OP_BRANCH] = {3, 3}, [OP_SWITCH] = {2, ANY},
    [OP_INDIRECTBR] = {1, ANY}, [OP_RESUME] = {1, 1}, [OP_CLEANUPRET] = {1, 2}, [OP_CATCHRET] = {2, 2},
    [OP_CATCHSWITCH] = {2, ANY}, [OP_SELECT] = {3, 3}, [OP_PHI] = {0, ANY}, [OP_VA_ARG] = {1, 1},
    [OP_ALLOCA] = {1, 1}, [OP_LOAD] = {1, 1}, [OP_STORE] = {2, 2}, [OP_GEP] = {1, ANY}, [OP_CMPXCHG] = {3, 3},
    [OP_ATOMICRMW] = {2, 2}, [OP_EXTRACTELEMENT] = {2, 2}, [OP_INSERTELEMENT] = {3, 3},
    [OP_SHUFFLEVECTOR] = {3, 3}, [OP_EXTRACTVALUE] = {1, 1}, [OP_INSERTVALUE] = {2, 2},
    [OP_LANDINGPAD] = {0, ANY}, [OP_CLEANUPPAD] = {1, ANY}, [OP_CATCHPAD] = {1, ANY},
    /* clang-format on */
};

void check_operand_count(Verifier *verifier, Value instruction) {
  Opcode op = opcode_of(verifier->fn, instruction);
  Arity arity = opcode_form(op) == FORM_OTHER ? opcode_arities[op] : form_arities[opcode_form(op)];
  uint32_t count = operand_count(verifier->fn, instruction);
  require(verifier, count >= arity.least && MIN(count, (uint32_t)ANY) <= arity.most,
          "'%s' cannot have %u operands", opcode_table[op].keyword, count);
}

static void check_types(Verifier *verifier, Value instruction) {
  const Function *fn = verifier->fn;
  uint32_t count = operand_count(fn, instruction);
  TypedOperand few[FEW_OPERANDS];
  TypedOperand *operands = count <= FEW_OPERANDS ? few : arena_new(&fn->module->scratch, TypedOperand, count);
  for (uint32_t i = 0; i < count; i++) {
    Value value = operand(fn, instruction, i);
    operands[i] = (TypedOperand){type_of(fn, value), constant_of(fn, value)};
  }
  Operation operation = *operation_of(fn, instruction);
  const char *broken_rule = operation_check_types(fn->module, &operation, operands, count);
  require(verifier, !broken_rule, "%s", broken_rule);
  require(verifier, operation.type == type_of(fn, instruction), "the result has the wrong type");
}

static void check_flags(Verifier *verifier, Operation operation) {
  require(verifier, !(operation.flags & ~opcode_table[operation.op].allowed_flags),
          "'%s' cannot have these flags", opcode_table[operation.op].keyword);
  require(verifier, !(operation.flags & FLAG_INBOUNDS) || operation.flags & FLAG_NUSW,
          "'inbounds' must come with 'nusw'");
  if (operation.flags & FAST_MATH_FLAGS && operation.op != OP_FCMP)
    require(verifier, type_holds_floats(verifier->module, operation.type),
            "fast-math flags need a floating-point result");
}

/* Memory */

static void check_atomic_size(Verifier *verifier, Type type) {
  const TypeLayout *layout = type_layout(verifier->module, type);
  require(verifier, !layout->is_scalable && layout->bits >= 8 && is_power_of_two(layout->bits),
          "an atomic access must be of a whole number of bytes that is a power of two");
}

static void check_atomic_transfer(Verifier *verifier, Operation operation, Type type) {
  Ordering foreign = operation.op == OP_LOAD ? ORDERING_RELEASE : ORDERING_ACQUIRE;
  TypeKind kind = type_scalar_kind(verifier->module, type);
  require(verifier, operation.ordering != foreign && operation.ordering != ORDERING_ACQ_REL,
          "a %s cannot be '%s'", opcode_table[operation.op].keyword, ordering_keywords[operation.ordering]);
  require(verifier, kind == KIND_INTEGER || kind == KIND_BYTE || kind == KIND_POINTER || kind == KIND_FLOAT,
          "an atomic access must be of integers, pointers or floats");
  check_atomic_size(verifier, type);
}

static void check_exchange(Verifier *verifier, Operation operation, Type type) {
  Ordering failure = operation.failure_ordering;
  require(verifier, operation.ordering > ORDERING_UNORDERED && failure > ORDERING_UNORDERED,
          "'cmpxchg' must be at least 'monotonic'");
  require(verifier, failure != ORDERING_RELEASE && failure != ORDERING_ACQ_REL,
          "a failed 'cmpxchg' cannot release");
  require(verifier, type_is_integer(verifier->module, type) || type_is_pointer(verifier->module, type),
          "'cmpxchg' needs an integer or a pointer");
  check_atomic_size(verifier, type);
}

static void check_update(Verifier *verifier, Operation operation, Type type) {
  const Module *module = verifier->module;
  AtomicUpdate update = operation.update;
  bool fits = type_is_integer(module, type);
  if (update == UPDATE_XCHG) fits |= type_is_float(type) || type_is_pointer(module, type);
  if ((update >= UPDATE_FADD && update <= UPDATE_FMIN) || update >= UPDATE_FMAXIMUM)
    fits = type_is_float(type_scalar(module, type));
  require(verifier, operation.ordering > ORDERING_UNORDERED, "'atomicrmw' must be at least 'monotonic'");
  require(verifier, fits, "'atomicrmw %s' cannot work on this type", atomic_update_keywords[update]);
  check_atomic_size(verifier, type);
}

static void check_access(Verifier *verifier, Operation operation, Type type) {
  require(verifier, operation.align_log2 <= MAX_ALIGN_LOG2, "the alignment is too large");
  if (operation.op == OP_CMPXCHG) check_exchange(verifier, operation, type);
  else if (operation.op == OP_ATOMICRMW) check_update(verifier, operation, type);
  else if (operation.ordering) check_atomic_transfer(verifier, operation, type);
  else require(verifier, !operation.sync_scope, "only an atomic access can have a synchronization scope");
}

void check_swift_error_uses(Verifier *verifier, Value value) {
  const Function *fn = verifier->fn;
  FOR_EACH_USE (use, fn, value) {
    Value user = use_user(fn, use);
    uint32_t position = use_position(fn, use);
    bool is_passed = is_call(fn, user) && call_has(fn, user, SLOT_PARAMETER + position, ATTRIBUTE_SWIFTERROR);
    require(verifier,
            opcode_of(fn, user) == OP_LOAD || (opcode_of(fn, user) == OP_STORE && position == 1) || is_passed,
            "a 'swifterror' value can only be loaded from, stored to, or passed as 'swifterror'");
  }
}

static void check_alloca(Verifier *verifier, Value alloca, Operation operation) {
  Module *module = verifier->module;
  require(verifier, operation.align_log2 <= MAX_ALIGN_LOG2, "the alignment is too large");
  require(verifier, !(type_traits(verifier, operation.source_type) & TRAIT_NOT_LOCAL),
          "this target type cannot live on the stack");
  if (verifier->is_amdgpu)
    require(verifier, type_row(module, operation.type)->address_space == AMDGPU_PRIVATE_ADDRESS_SPACE,
            "on AMDGPU the stack is in addrspace(5)");
  if (!operation.is_swifterror) return;
  uint64_t count;
  require(verifier,
          type_is_pointer(module, operation.source_type) &&
              value_as_unsigned(verifier->fn, operand(verifier->fn, alloca, 0), &count) && count == 1,
          "a 'swifterror' alloca must hold one pointer");
  check_swift_error_uses(verifier, alloca);
}

/* Control flow */

/* The operands from `first` on, in steps of `stride`. */
static void check_labels(Verifier *verifier, Value terminator, uint32_t first, uint32_t stride) {
  for (uint32_t i = first; i < operand_count(verifier->fn, terminator); i += stride)
    require(verifier, opcode_of(verifier->fn, operand(verifier->fn, terminator, i)) == OP_LABEL,
            "operand %u must be a block", i + 1);
}

static void check_switch(Verifier *verifier, Value instruction) {
  const Function *fn = verifier->fn;
  require(verifier, operand_count(fn, instruction) % 2 == 0, "a case has no block");
  check_labels(verifier, instruction, 1, 2);
  if (!verifier->case_of) verifier->case_of = arena_new(&fn->module->scratch, uint32_t, fn->nodes.count);
  for (uint32_t i = 2; i < operand_count(fn, instruction); i += 2) {
    uint32_t *owner = &verifier->case_of[operand(fn, instruction, i)];
    require(verifier, *owner != instruction, "two cases have the same value");
    *owner = instruction;
  }
}

static void check_return(Verifier *verifier, Value instruction) {
  const Function *fn = verifier->fn;
  Type returned = operand_count(fn, instruction) ? operand_type(fn, instruction, 0) : TYPE_VOID;
  require(verifier, returned == type_row(fn->module, function_global(fn)->value_type)->element,
          "the returned value must have the function's result type");
}

static void check_phi_types(Verifier *verifier, Value phi) {
  const Function *fn = verifier->fn;
  Type type = type_of(fn, phi);
  require(verifier, !type_is_like_token(fn->module, type), "a phi cannot be of a token type");
  require(verifier, type_is_first_class(fn->module, type) && type != TYPE_METADATA,
          "a phi cannot be of this type");
  for (uint32_t i = 0; i < operand_count(fn, phi); i++)
    require(verifier, operand_type(fn, phi, i) == type, "a phi's values must have its type");
}

static void check_particulars(Verifier *verifier, Value instruction, Operation operation) {
  const Function *fn = verifier->fn;
  Module *module = verifier->module;
  switch (operation.op) {
  case OP_LOAD:
  case OP_ATOMICRMW: check_access(verifier, operation, operation.type); break;
  case OP_STORE: check_access(verifier, operation, operand_type(fn, instruction, 0)); break;
  case OP_CMPXCHG: check_access(verifier, operation, operand_type(fn, instruction, 1)); break;
  case OP_ALLOCA: check_alloca(verifier, instruction, operation); break;
  case OP_FENCE:
    require(verifier, operation.ordering >= ORDERING_ACQUIRE, "a fence must acquire or release");
    break;
  case OP_GEP:
    require(verifier,
            type_kind(module, operation.source_type) != KIND_STRUCT ||
                !(type_traits(verifier, operation.source_type) & TRAIT_SCALABLE),
            "'getelementptr' cannot index a struct that holds scalable vectors");
    break;
  case OP_PTRTOADDR:
    require(verifier,
            width_of(fn, instruction) == pointer_rule(module, operand_type(fn, instruction, 0))->index_width,
            "the result of 'ptrtoaddr' must have the width of an address");
    break;
  case OP_ICMP:
  case OP_FCMP:
    require(verifier,
            operation.predicate < PREDICATE_LIMIT && predicate_keywords[operation.predicate] &&
                predicate_is_float(operation.predicate) == (operation.op == OP_FCMP),
            "the predicate does not suit the comparison");
    break;
  case OP_SELECT:
    require(verifier, !type_is_like_token(module, operation.type), "tokens cannot be selected");
    break;
  case OP_RET: check_return(verifier, instruction); break;
  case OP_JUMP: check_labels(verifier, instruction, 0, 1); break;
  case OP_BRANCH:
  case OP_INDIRECTBR: check_labels(verifier, instruction, 1, 1); break;
  case OP_SWITCH: check_switch(verifier, instruction); break;
  case OP_CLEANUPRET:
  case OP_CATCHRET:
  case OP_CATCHSWITCH:
    check_labels(verifier, instruction, 1, 1);
    check_exception_instruction(verifier, instruction);
    break;
  case OP_RESUME:
  case OP_LANDINGPAD:
  case OP_CLEANUPPAD:
  case OP_CATCHPAD: check_exception_instruction(verifier, instruction); break;
  default: break;
  }
}

void check_instruction(Verifier *verifier, Value instruction) {
  Operation operation = *operation_of(verifier->fn, instruction);
  if (operation.flags) check_flags(verifier, operation);
  if (opcode_form(operation.op) == FORM_CALL) {
    check_call(verifier, instruction);
  } else if (operation.op == OP_PHI) {
    check_phi_types(verifier, instruction);
  } else {
    if (!verifier->is_input) check_types(verifier, instruction);
    check_particulars(verifier, instruction, operation);
  }
}
