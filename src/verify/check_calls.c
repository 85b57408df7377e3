/* The rules for calls: arguments, attributes, operand bundles, `musttail` and inline assembly. */
#include "verify/verifying.h"

enum {
  FIXED = CONVENTION_FIXED_ARGUMENTS,
  SHADER = FIXED | CONVENTION_HAS_NO_STACK | CONVENTION_IS_NOT_CALLED,
  KERNEL = SHADER | CONVENTION_RETURNS_VOID,
};

static const struct {
  const char *keyword;
  unsigned rules;
} conventions[] = {
    /* clang-format off */
    {"fastcc", FIXED}, {"coldcc", FIXED}, {"intel_ocl_bicc", FIXED}, {"ptx_device", FIXED},
    {"tailcc", CONVENTION_ALWAYS_TAIL_CALLS}, {"swifttailcc", CONVENTION_ALWAYS_TAIL_CALLS},
    {"x86_intrcc", CONVENTION_TAKES_FRAME}, {"ptx_kernel", FIXED | CONVENTION_IS_NOT_CALLED},
    {"spir_kernel", FIXED | CONVENTION_RETURNS_VOID | CONVENTION_IS_NOT_CALLED}, {"amdgpu_kernel", KERNEL},
    {"amdgpu_cs_chain", KERNEL}, {"amdgpu_cs_chain_preserve", KERNEL}, {"amdgpu_vs", SHADER},
    {"amdgpu_hs", SHADER}, {"amdgpu_gs", SHADER}, {"amdgpu_ps", SHADER}, {"amdgpu_cs", SHADER},
    {"amdgpu_ls", CONVENTION_IS_NOT_CALLED}, {"amdgpu_es", CONVENTION_IS_NOT_CALLED},
    {"amdgpu_gfx_whole_wave", FIXED | CONVENTION_IS_NOT_CALLED},
    /* clang-format on */
};

unsigned convention_rules(uint32_t convention) {
  String keyword = keyword_for(KEYWORDS_CONVENTION, convention);
  for (size_t i = 0; i < COUNT_OF(conventions); i++)
    if (string_is(keyword, conventions[i].keyword)) return conventions[i].rules;
  return 0;
}

/* Operand bundles */

enum { ANY_INPUTS = -1 };

/* The bundles of which a call may have only one, and the number and kinds of their inputs. */
static const struct {
  const char *tag;
  int input_count;
  Type first_type, second_type;
} single_bundles[] = {
    {"deopt", ANY_INPUTS, NO_TYPE, NO_TYPE},
    {"gc-transition", ANY_INPUTS, NO_TYPE, NO_TYPE},
    {"gc-live", ANY_INPUTS, NO_TYPE, NO_TYPE},
    {"funclet", 1, TYPE_TOKEN, NO_TYPE},
    {"cfguardtarget", 1, NO_TYPE, NO_TYPE},
    {"ptrauth", 2, TYPE_I32, TYPE_I64},
    {"kcfi", 1, TYPE_I32, NO_TYPE},
    {"preallocated", 1, TYPE_TOKEN, NO_TYPE},
    {"convergencectrl", 1, TYPE_TOKEN, NO_TYPE},
    {"clang.arc.attachedcall", 1, NO_TYPE, NO_TYPE},
};

bool find_bundle(const Function *fn, Value call, const char *tag, uint32_t *first, uint32_t *count) {
  const CallShapeRow *shape = call_shape_of(fn, call);
  *first = shape->argument_count;
  for (uint32_t i = 0; i < shape->bundle_count; *first += shape->bundles[i++].input_count) {
    *count = shape->bundles[i].input_count;
    if (symbol_is(fn->module, shape->bundles[i].tag, tag)) return true;
  }
  return false;
}

static void check_bundle_meaning(Verifier *verifier, Value call, String tag, Value input) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  if (string_is(tag, "funclet")) {
    require(verifier, opcode_of(fn, input) == OP_CATCHPAD || opcode_of(fn, input) == OP_CLEANUPPAD,
            "a \"funclet\" bundle must name a pad");
  } else if (string_is(tag, "kcfi") || string_is(tag, "ptrauth")) {
    require(verifier, constant_kind(module, constant_of(fn, input)) == CONSTANT_INTEGER,
            "a \"%.*s\" bundle must begin with a constant", STRING_ARGUMENTS(tag));
    require(verifier, string_is(tag, "kcfi") || !call_target(fn, call),
            "a direct call cannot be authenticated");
  } else if (string_is(tag, "preallocated")) {
    require(verifier, calls_intrinsic_named(fn, input, "llvm.call.preallocated.setup"),
            "a \"preallocated\" bundle must name a call of llvm.call.preallocated.setup");
  } else if (string_is(tag, "clang.arc.attachedcall")) {
    require(verifier, global_row(module, global_of(fn, input))->kind == GLOBAL_FUNCTION,
            "an attached call must be of a function");
    require(verifier,
            type_is_pointer(module, type_of(fn, call)) ||
                call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NORETURN),
            "a call with an attached call must return a pointer, or not at all");
  } else if (string_is(tag, "convergencectrl")) {
    verifier->has_convergence_tokens = true;
  }
}

static void check_bundles(Verifier *verifier, Value call, const CallShapeRow *shape) {
  const Function *fn = verifier->fn;
  unsigned seen = 0;
  uint32_t first = shape->argument_count;
  for (const Bundle *bundle = shape->bundles; bundle < shape->bundles + shape->bundle_count;
       first += bundle++->input_count) {
    String tag = symbol_text(fn->module, bundle->tag);
    size_t row = 0;
    while (row < COUNT_OF(single_bundles) && !string_is(tag, single_bundles[row].tag)) row++;
    if (row == COUNT_OF(single_bundles)) continue;
    require(verifier, !(seen >> row & 1), "a call can have only one \"%s\" bundle", single_bundles[row].tag);
    seen |= 1U << row;
    if (single_bundles[row].input_count == ANY_INPUTS) continue;
    Type first_type = single_bundles[row].first_type, second_type = single_bundles[row].second_type;
    require(verifier,
            bundle->input_count == (uint32_t)single_bundles[row].input_count &&
                (!first_type || operand_type(fn, call, first) == first_type) &&
                (!second_type || operand_type(fn, call, first + 1) == second_type),
            "the \"%s\" bundle has the wrong inputs", single_bundles[row].tag);
    check_bundle_meaning(verifier, call, tag, operand(fn, call, first));
  }
}

/* Guaranteed tail calls */

static const AttributeKind passing_kinds[] = {
    ATTRIBUTE_SRET,         ATTRIBUTE_BYVAL,     ATTRIBUTE_INALLOCA,   ATTRIBUTE_INREG,
    ATTRIBUTE_ALIGNSTACK,   ATTRIBUTE_SWIFTSELF, ATTRIBUTE_SWIFTASYNC, ATTRIBUTE_SWIFTERROR,
    ATTRIBUTE_PREALLOCATED, ATTRIBUTE_BYREF,
};

static void check_same_passing(Verifier *verifier, AttributeSet own, AttributeSet passed) {
  for (size_t i = 0; i < COUNT_OF(passing_kinds); i++)
    require(verifier,
            attributes_value(verifier->module, own, passing_kinds[i], UINT64_MAX) ==
                attributes_value(verifier->module, passed, passing_kinds[i], UINT64_MAX),
            "'musttail' needs caller and call to agree on '%s'", attribute_table[passing_kinds[i]].keyword);
}

static void check_tail_convention_attributes(Verifier *verifier, AttributeList list) {
  static const AttributeKind excluded[] = {ATTRIBUTE_INALLOCA, ATTRIBUTE_INREG, ATTRIBUTE_SWIFTERROR,
                                           ATTRIBUTE_PREALLOCATED, ATTRIBUTE_BYREF};
  for (uint32_t slot = SLOT_PARAMETER; slot < attribute_list_row(verifier->module, list)->count; slot++)
    for (size_t i = 0; i < COUNT_OF(excluded); i++)
      require(verifier, !attribute_list_has(verifier->module, list, slot, excluded[i]),
              "'musttail' in this convention excludes '%s'", attribute_table[excluded[i]].keyword);
}

static void check_return_follows(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  Value result = call, next = next_instruction(fn, call);
  if (opcode_of(fn, next) == OP_BITCAST && operand_count(fn, next) && operand(fn, next, 0) == call) {
    result = next;
    next = next_instruction(fn, next);
  }
  require(verifier, opcode_of(fn, next) == OP_RET, "a 'ret' must follow this call");
  if (!operand_count(fn, next)) return;
  Value returned = operand(fn, next, 0);
  require(verifier, returned == result || constant_is_undef_or_poison(fn->module, constant_of(fn, returned)),
          "the result of this call must be returned");
}

static void check_must_tail(Verifier *verifier, Value call, const CallShapeRow *shape, bool is_intrinsic) {
  const Module *module = verifier->module;
  const GlobalRow *caller = function_global(verifier->fn);
  const TypeRow *own = type_row(module, caller->value_type), *called = type_row(module, shape->function_type);
  require(verifier, own->is_variadic == called->is_variadic && own->element == called->element,
          "'musttail' needs caller and callee to agree on their result and on variable arguments");
  require(verifier, caller->calling_convention == shape->calling_convention,
          "'musttail' needs caller and callee to have one calling convention");
  check_return_follows(verifier, call);
  if (convention_rules(shape->calling_convention) & CONVENTION_ALWAYS_TAIL_CALLS) {
    require(verifier, !own->is_variadic, "'musttail' in this convention excludes variable arguments");
    check_tail_convention_attributes(verifier, caller->attributes);
    check_tail_convention_attributes(verifier, shape->attributes);
    return;
  }
  require(verifier, is_intrinsic || caller->value_type == shape->function_type,
          "'musttail' needs caller and callee to have the same parameters");
  for (uint32_t slot = SLOT_PARAMETER; slot < SLOT_PARAMETER + own->member_count; slot++)
    check_same_passing(verifier, attribute_slot(module, caller->attributes, slot),
                       attribute_slot(module, shape->attributes, slot));
}

/* Inline assembly */

static void check_assembly(Verifier *verifier, Value call, InlineAsm assembly, uint32_t label_count) {
  const Function *fn = verifier->fn;
  const CallShapeRow *shape = call_shape_of(fn, call);
  uint32_t argument = 0, labels = 0;
  for (String rest = symbol_text(fn->module, assembly.constraints); rest.length;) {
    String constraint = string_split(&rest, ',');
    bool is_indirect =
        string_starts_with(constraint, STRING("*")) || string_starts_with(constraint, STRING("=*"));
    labels += string_starts_with(constraint, STRING("!"));
    if (!is_indirect && constraint.length && strchr("=~!", constraint.bytes[0])) continue;
    require(verifier, argument < shape->argument_count, "the constraints need more arguments");
    require(verifier,
            is_indirect == attribute_list_has(fn->module, shape->attributes, SLOT_PARAMETER + argument++,
                                              ATTRIBUTE_ELEMENTTYPE),
            "exactly the arguments of indirect constraints must have 'elementtype'");
  }
  require(verifier, labels == label_count,
          "there must be one label constraint for each indirect destination");
  require(verifier, opcode_of(fn, call) != OP_CALLBR || !(assembly.options & ASM_MAY_UNWIND),
          "'callbr' cannot unwind");
  require(verifier, opcode_of(fn, call) != OP_CALL || operation_of(fn, call)->tail != TAIL_MUST,
          "inline assembly cannot be 'musttail'");
}

/* Calls */

static void check_variable_argument(Verifier *verifier, Value call, uint32_t position) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  AttributeSet set = attribute_slot(module, call_shape_of(fn, call)->attributes, SLOT_PARAMETER + position);
  check_parameter_attributes(verifier, set, operand_type(fn, call, position), PLACE_PARAMETER);
  require(verifier,
          !attributes_have(module, set, ATTRIBUTE_SRET) ||
              calls_intrinsic_named(fn, call, "llvm.experimental.gc.statepoint"),
          "a variable argument cannot be 'sret'");
  require(verifier,
          position + 1 == call_argument_count(fn, call) || !attributes_have(module, set, ATTRIBUTE_INALLOCA),
          "only the last argument can be 'inalloca'");
}

static void check_special_argument(Verifier *verifier, Value call, uint32_t position,
                                   const GlobalRow *callee) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  AttributeSet set = attribute_slot(module, call_shape_of(fn, call)->attributes, SLOT_PARAMETER + position);
  Value argument = operand(fn, call, position);
  const Operation *source = operation_of(fn, argument);
  if (attributes_have(module, set, ATTRIBUTE_INALLOCA) && source->op == OP_ALLOCA)
    require(verifier, source->is_inalloca, "an 'inalloca' argument must come from an 'inalloca' alloca");
  if (attributes_have(module, set, ATTRIBUTE_SWIFTERROR))
    require(verifier,
            source->op == OP_ALLOCA
                ? source->is_swifterror
                : source->op == OP_ARGUMENT &&
                      attributes_have(module, argument_attributes(fn, argument), ATTRIBUTE_SWIFTERROR),
            "a 'swifterror' argument must be a 'swifterror' alloca or parameter");
  if (attributes_have(module, set, ATTRIBUTE_PREALLOCATED)) {
    uint32_t first, count;
    require(verifier,
            find_bundle(fn, call, "preallocated", &first, &count) !=
                (operation_of(fn, call)->tail == TAIL_MUST),
            "a 'preallocated' argument needs either a \"preallocated\" bundle or 'musttail'");
  }
  if (attributes_have(module, set, ATTRIBUTE_IMMARG) && callee->intrinsic != INTRINSIC_UNKNOWN)
    require(verifier,
            attribute_list_has(module, callee->attributes, SLOT_PARAMETER + position, ATTRIBUTE_IMMARG),
            "'immarg' must be on the declaration too");
}

static void check_passed_type(Verifier *verifier, Type type) {
  check_ordinary_type(verifier, type);
  require(verifier, type_layout(verifier->module, type)->align_log2 <= MAX_ALIGN_LOG2,
          "a type that is passed or returned has too large an alignment");
}

/* What does not depend on the operands. */
static void check_shape(Verifier *verifier, const CallShapeRow *shape, bool is_intrinsic, bool is_assembly) {
  const Module *module = verifier->module;
  const TypeRow *signature = type_row(module, shape->function_type);
  require(verifier, signature->kind == KIND_FUNCTION, "a call needs a function type");
  require(verifier,
          signature->is_variadic ? shape->argument_count >= signature->member_count
                                 : shape->argument_count == signature->member_count,
          "the call has the wrong number of arguments");
  require(verifier,
          attribute_list_row(module, shape->attributes)->count <= SLOT_PARAMETER + shape->argument_count,
          "there are attributes beyond the last argument");
  require(verifier,
          !shape->calling_convention ||
              !(convention_rules(shape->calling_convention) & CONVENTION_IS_NOT_CALLED),
          "functions of this calling convention cannot be called");
  check_signature_attributes(verifier, shape->function_type, shape->attributes, is_intrinsic, is_assembly);
  if (is_intrinsic) return;
  check_passed_type(verifier, signature->element);
  for (uint32_t i = 0; i < signature->member_count; i++) check_passed_type(verifier, signature->members[i]);
}

static bool has_special_arguments(const Module *module, AttributeSet set) {
  return attributes_have(module, set, ATTRIBUTE_INALLOCA) ||
         attributes_have(module, set, ATTRIBUTE_SWIFTERROR) ||
         attributes_have(module, set, ATTRIBUTE_PREALLOCATED) ||
         attributes_have(module, set, ATTRIBUTE_IMMARG);
}

static void check_arguments(Verifier *verifier, Value call, const CallShapeRow *shape,
                            const GlobalRow *callee) {
  const Function *fn = verifier->fn;
  const TypeRow *signature = type_row(fn->module, shape->function_type);
  require(verifier, type_of(fn, call) == signature->element, "the result has the wrong type");
  for (uint32_t i = 0; i < shape->argument_count; i++) {
    if (i >= signature->member_count) check_variable_argument(verifier, call, i);
    else
      require(verifier, operand_type(fn, call, i) == signature->members[i], "argument %u has the wrong type",
              i + 1);
    if (has_special_arguments(fn->module, attribute_slot(fn->module, shape->attributes, SLOT_PARAMETER + i)))
      check_special_argument(verifier, call, i, callee);
  }
}

/* Returns their number. */
static uint32_t check_destinations(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  uint32_t first = call_input_count(fn, call), count = operand_count(fn, call) - 1 - first;
  Opcode op = opcode_of(fn, call);
  require(verifier,
          first < operand_count(fn, call) &&
              (op == OP_CALLBR ? count > 0 : count == (op == OP_INVOKE ? 2 : 0)),
          "the call's operands do not match its shape");
  for (uint32_t i = first; i < first + count; i++)
    require(verifier, opcode_of(fn, operand(fn, call, i)) == OP_LABEL, "operand %u must be a block", i + 1);
  if (op == OP_INVOKE) check_exception_instruction(verifier, call);
  return count;
}

static void check_callee_agreement(Verifier *verifier, const CallShapeRow *shape, const GlobalRow *callee) {
  const Module *module = verifier->module;
  AttributeSet set = attribute_slot(module, shape->attributes, SLOT_FUNCTION);
  if (attributes_have(module, set, ATTRIBUTE_SPECULATABLE))
    require(verifier, attribute_list_has(module, callee->attributes, SLOT_FUNCTION, ATTRIBUTE_SPECULATABLE),
            "a call can be 'speculatable' only if its callee is");
  if (attributes_have(module, set, ATTRIBUTE_PREALLOCATED))
    require(verifier, is_intrinsic_named(module, callee, "llvm.call.preallocated.arg"),
            "only a call of llvm.call.preallocated.arg can be 'preallocated'");
}

void check_call(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  Operation operation = *operation_of(fn, call);
  const CallShapeRow *shape = call_shape_of(fn, call);
  const ConstantRow *target = constant_row(module, constant_of(fn, call_callee(fn, call)));
  const GlobalRow *callee = global_row(module, global_of(fn, call_callee(fn, call)));
  bool is_assembly = target->kind == CONSTANT_INLINE_ASM;
  bool is_intrinsic = callee->intrinsic && callee->kind == GLOBAL_FUNCTION;

  uint32_t destinations = check_destinations(verifier, call);
  require(verifier, type_is_pointer(module, type_of(fn, call_callee(fn, call))),
          "the callee must be a pointer");
  require(verifier, operation.intrinsic == callee->intrinsic, "the call is marked as of another intrinsic");
  if (is_first_visit(verifier, &verifier->checked_shapes,
                     3 * operation.shape + (is_intrinsic ? 2 : is_assembly)))
    check_shape(verifier, shape, is_intrinsic, is_assembly);
  check_arguments(verifier, call, shape, callee);
  check_callee_agreement(verifier, shape, callee);
  if (shape->bundle_count) check_bundles(verifier, call, shape);
  if (operation.op == OP_CALL && operation.tail == TAIL_MUST)
    check_must_tail(verifier, call, shape, is_intrinsic);
  if (is_assembly)
    check_assembly(verifier, call, constant_as_inline_asm(target),
                   operation.op == OP_CALLBR ? destinations - 1 : 0);
  else if (is_intrinsic) check_intrinsic_call(verifier, call, callee);
  else require(verifier, operation.op != OP_CALLBR, "'callbr' can only call inline assembly or an intrinsic");
  if (verifier->subprogram && callee->body && !notes_of(fn, call)->location)
    check_unlocated_call(verifier, call);
}
