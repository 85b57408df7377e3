/* The rules for declaring and calling intrinsics.
 *
 * Those that nanopt models must match their signatures in intrinsics.def. A table of names adds the Language
 * Reference's rules for many more; the back end checks the rest. */
#include "verify/verifying.h"

bool is_intrinsic_named(const Module *module, const GlobalRow *row, const char *name) {
  String own = symbol_text(module, row->name), base = string_from(name);
  return row->intrinsic && string_starts_with(own, base) &&
         (own.length == base.length || own.bytes[base.length] == '.');
}

bool calls_intrinsic_named(const Function *fn, Value value, const char *name) {
  return intrinsic_of(fn, value) &&
         is_intrinsic_named(fn->module, global_row(fn->module, global_of(fn, call_callee(fn, value))), name);
}

/* Reading arguments, whose number and types are not to be trusted */

static Value argument(Verifier *verifier, Value call, uint32_t position) {
  require(verifier, position < call_argument_count(verifier->fn, call), "the intrinsic needs more arguments");
  return operand(verifier->fn, call, position);
}

static Type argument_type(Verifier *verifier, Value call, uint32_t position) {
  return type_of(verifier->fn, argument(verifier, call, position));
}

static int64_t constant_argument(Verifier *verifier, Value call, uint32_t position) {
  int64_t number;
  require(verifier, value_as_signed(verifier->fn, argument(verifier, call, position), &number),
          "argument %u must be an integer constant", position + 1);
  return number;
}

static Metadata metadata_argument(Verifier *verifier, Value call, uint32_t position) {
  const ConstantRow *row =
      constant_row(verifier->module, constant_of(verifier->fn, argument(verifier, call, position)));
  return row->kind == CONSTANT_METADATA ? row->metadata : NO_METADATA;
}

static void require_same_lanes(Verifier *verifier, Type a, Type b) {
  require(verifier,
          type_with_scalar(verifier->module, a, TYPE_I1) == type_with_scalar(verifier->module, b, TYPE_I1),
          "arguments and result must have the same number of lanes");
}

/* Modelled intrinsics */

static void check_lifetime_marker(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  Value object = operand(fn, call, 0);
  require(verifier,
          opcode_of(fn, object) == OP_ALLOCA ||
              constant_kind(fn->module, constant_of(fn, object)) == CONSTANT_POISON,
          "a lifetime marker applies only to an alloca or poison");
}

static void check_assumption(Verifier *verifier, Value call, String tag, uint32_t first, uint32_t count) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  if (string_is(tag, "ignore")) return;
  bool is_about_pointer = count && type_is_pointer(module, operand_type(fn, call, first));
  if (string_is(tag, "separate_storage")) {
    require(verifier,
            count == 2 && is_about_pointer && type_is_pointer(module, operand_type(fn, call, first + 1)),
            "\"separate_storage\" needs two pointers");
    return;
  }
  unsigned kind = 0;
  while (kind < ATTRIBUTE_KEYWORD_COUNT && !string_is(tag, attribute_table[kind].keyword)) kind++;
  require(verifier, kind < ATTRIBUTE_KEYWORD_COUNT, "an assumption's tag must be the name of an attribute");
  if (kind == ATTRIBUTE_ALIGN || kind == ATTRIBUTE_DEREFERENCEABLE) {
    require(verifier, is_about_pointer && (count == 2 || (count == 3 && kind == ATTRIBUTE_ALIGN)),
            "this assumption needs a pointer and a number");
    for (uint32_t i = 1; i < count; i++)
      require(verifier, type_is_integer(module, operand_type(fn, call, first + i)),
              "this assumption needs integers");
    return;
  }
  const AttributeInfo *info = &attribute_table[kind];
  uint32_t expected = info->form == ATTRIBUTE_FORM_NUMBER ? 2 : info->places & PLACE_PARAMETER ? 1 : 0;
  require(verifier, count == expected, "this assumption needs %u inputs", expected);
}

static void check_assumptions(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  const CallShapeRow *shape = call_shape_of(fn, call);
  require(verifier, !shape->bundle_count || value_is_all_ones(fn, operand(fn, call, 0)),
          "an assumption with bundles must have the condition true");
  for (uint32_t i = 0, first = shape->argument_count; i < shape->bundle_count;
       first += shape->bundles[i++].input_count)
    check_assumption(verifier, call, symbol_text(fn->module, shape->bundles[i].tag), first,
                     shape->bundles[i].input_count);
}

static void check_subvector(Verifier *verifier, Type whole, Type part, int64_t start) {
  const TypeRow *outer = type_row(verifier->module, whole), *inner = type_row(verifier->module, part);
  require(verifier, outer->element == inner->element, "both vectors must have one element type");
  require(verifier, (uint64_t)start % inner->length == 0,
          "the index must be a multiple of the subvector's length");
  if (outer->is_scalable == inner->is_scalable)
    require(verifier, (uint64_t)start < outer->length && (uint64_t)start + inner->length <= outer->length,
            "the subvector must lie within the vector");
}

static void check_pointer_mask(Verifier *verifier, Type pointer, Type mask) {
  const Module *module = verifier->module;
  require(verifier, type_scalar_kind(module, pointer) == KIND_POINTER, "llvm.ptrmask needs pointers");
  require_same_lanes(verifier, pointer, mask);
  require(verifier, type_width(module, mask) == pointer_rule(module, pointer)->index_width,
          "the mask must have the width of the pointer's index type");
}

static void check_modelled_call(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  Intrinsic intrinsic = intrinsic_of(fn, call);
  Type result = type_of(fn, call),
       first = call_argument_count(fn, call) ? operand_type(fn, call, 0) : NO_TYPE;
  switch (intrinsic) {
  case INTRINSIC_LIFETIME_START:
  case INTRINSIC_LIFETIME_END: check_lifetime_marker(verifier, call); break;
  case INTRINSIC_ASSUME: check_assumptions(verifier, call); break;
  case INTRINSIC_BSWAP:
    require(verifier, type_width(module, result) % 16 == 0, "llvm.bswap needs an even number of bytes");
    break;
  case INTRINSIC_SCMP:
  case INTRINSIC_UCMP:
    require(verifier, type_width(module, result) >= 2, "the result needs at least two bits");
    require_same_lanes(verifier, result, first);
    break;
  case INTRINSIC_LROUND:
  case INTRINSIC_LLROUND:
  case INTRINSIC_LRINT:
  case INTRINSIC_LLRINT:
  case INTRINSIC_FPTOSI_SAT:
  case INTRINSIC_FPTOUI_SAT: require_same_lanes(verifier, result, first); break;
  case INTRINSIC_IS_FPCLASS:
    require(verifier, (uint64_t)constant_argument(verifier, call, 1) <= ALL_FLOAT_CLASSES,
            "the mask names no float class");
    break;
  case INTRINSIC_VECTOR_EXTRACT:
    check_subvector(verifier, first, result, constant_argument(verifier, call, 1));
    break;
  case INTRINSIC_VECTOR_INSERT:
    check_subvector(verifier, result, operand_type(fn, call, 1), constant_argument(verifier, call, 2));
    break;
  case INTRINSIC_STEPVECTOR:
    require(verifier, type_scalar_kind(module, result) == KIND_INTEGER && type_width(module, result) >= 8,
            "the lanes must be integers of at least 8 bits");
    break;
  case INTRINSIC_ACTIVE_LANE_MASK:
    require(verifier, type_scalar(module, result) == TYPE_I1, "the result must be a mask");
    break;
  case INTRINSIC_PTRMASK: check_pointer_mask(verifier, first, operand_type(fn, call, 1)); break;
  case INTRINSIC_THREADLOCAL_ADDRESS:
    require(verifier, global_row(module, global_of(fn, operand(fn, call, 0)))->thread_local_mode,
            "the argument must be a thread-local global");
    break;
  case INTRINSIC_NOALIAS_SCOPE_DECL:
    require(verifier, metadata_operand_count(module, metadata_argument(verifier, call, 0)) == 1,
            "the argument must be a list of one scope");
    check_scope_list(verifier, metadata_argument(verifier, call, 0));
    break;
  default:
    if (intrinsic >= INTRINSIC_REDUCE_ADD && intrinsic <= INTRINSIC_REDUCE_FMINIMUM)
      require(verifier,
              type_kind(module, result) == (intrinsic <= INTRINSIC_REDUCE_UMIN ? KIND_INTEGER : KIND_FLOAT),
              "the reduction does not suit the vector's lanes");
  }
}

/* Intrinsics known by name */

static void check_deoptimization_state(Verifier *verifier, Value call) {
  uint32_t first, count;
  require(verifier, find_bundle(verifier->fn, call, "deopt", &first, &count),
          "this intrinsic needs a \"deopt\" bundle");
}

static void check_deoptimize(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  check_deoptimization_state(verifier, call);
  Value next = next_instruction(fn, call);
  require(verifier,
          opcode_of(fn, next) == OP_RET &&
              (operand_count(fn, next) ? operand(fn, next, 0) == call : type_of(fn, call) == TYPE_VOID),
          "the result of this intrinsic must be returned at once");
}

static void check_collected(Verifier *verifier, Value) {
  require(verifier, function_global(verifier->fn)->garbage_collector,
          "this intrinsic needs a function with 'gc'");
}

static void check_root(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  Value slot = argument(verifier, call, 0), data = argument(verifier, call, 1);
  check_collected(verifier, call);
  if (opcode_of(fn, slot) == OP_BITCAST) slot = operand(fn, slot, 0);
  require(verifier, opcode_of(fn, slot) == OP_ALLOCA && is_constant(fn, data),
          "a root must be an alloca, with constant data");
  require(verifier,
          type_is_pointer(fn->module, operation_of(fn, slot)->source_type) || !value_is_zero(fn, data),
          "a root that is no pointer needs data");
}

/* The type of the function that a statepoint calls. */
static const TypeRow *statepoint_target(const Function *fn, Value statepoint) {
  enum { TARGET = 2 };
  AttributeSet set =
      attribute_slot(fn->module, call_shape_of(fn, statepoint)->attributes, SLOT_PARAMETER + TARGET);
  return type_row(fn->module, (Type)attributes_value(fn->module, set, ATTRIBUTE_ELEMENTTYPE, NO_TYPE));
}

static void check_statepoint(Verifier *verifier, Value call) {
  enum { ARGUMENT_COUNT = 3, FIRST_ARGUMENT = 5 };
  const TypeRow *target = statepoint_target(verifier->fn, call);
  require(verifier, target->kind == KIND_FUNCTION,
          "a statepoint's target needs a function type in 'elementtype'");
  int64_t count = constant_argument(verifier, call, ARGUMENT_COUNT);
  require(verifier, target->is_variadic ? count >= target->member_count : count == target->member_count,
          "a statepoint must pass what its target takes");
  for (uint32_t i = 0; i < target->member_count; i++)
    require(verifier, argument_type(verifier, call, FIRST_ARGUMENT + i) == target->members[i],
            "a statepoint must pass what its target takes");
}

static void check_statepoint_token(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  Value token = argument(verifier, call, 0);
  require(verifier,
          opcode_of(fn, token) == OP_LANDINGPAD ||
              constant_is_undef_or_poison(fn->module, constant_of(fn, token)) ||
              calls_intrinsic_named(fn, token, "llvm.experimental.gc.statepoint"),
          "the token must be that of a statepoint");
}

static void check_statepoint_result(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  check_statepoint_token(verifier, call);
  Value token = operand(fn, call, 0);
  require(verifier, !is_call(fn, token) || statepoint_target(fn, token)->element == type_of(fn, call),
          "the result must have the type that the statepoint's target returns");
}

static void check_relocation(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  check_statepoint_token(verifier, call);
  require(verifier, type_scalar_kind(fn->module, type_of(fn, call)) == KIND_POINTER,
          "only pointers are relocated");
  Value token = operand(fn, call, 0);
  uint32_t first, count;
  if (!is_call(fn, token) || !find_bundle(fn, token, "gc-live", &first, &count)) return;
  uint64_t base = (uint64_t)constant_argument(verifier, call, 1),
           derived = (uint64_t)constant_argument(verifier, call, 2);
  require(verifier, base < count && derived < count, "the positions must be within the \"gc-live\" bundle");
  require(verifier, operand_type(fn, token, first + (uint32_t)derived) == type_of(fn, call),
          "relocating keeps a pointer's type");
}

static void check_prefetch(Verifier *verifier, Value call) {
  static const uint64_t limits[] = {[1] = 2, [2] = 4, [3] = 2}; /* Writing, locality and the kind of cache. */
  for (uint32_t i = 1; i < COUNT_OF(limits); i++)
    require(verifier, (uint64_t)constant_argument(verifier, call, i) < limits[i],
            "argument %u is out of range", i + 1);
}

static void check_unsigned_scale(Verifier *verifier, Value call) {
  require(verifier, (uint64_t)constant_argument(verifier, call, 2) <= width_of(verifier->fn, call),
          "the scale is too large");
}

static void check_signed_scale(Verifier *verifier, Value call) {
  require(verifier, (uint64_t)constant_argument(verifier, call, 2) < width_of(verifier->fn, call),
          "the scale is too large");
}

static void check_atomic_elements(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  uint64_t size = (uint64_t)constant_argument(verifier, call, 3);
  require(verifier, is_power_of_two(size), "the size of an element must be a power of two");
  for (uint32_t i = 0; i < 2; i++)
    if (type_is_pointer(fn->module, operand_type(fn, call, i)))
      require(verifier, call_attribute_value(fn, call, SLOT_PARAMETER + i, ATTRIBUTE_ALIGN, 0) >= size,
              "each pointer needs an 'align' of at least the size of an element");
}

static void check_preallocation_token(Verifier *verifier, Value call) {
  require(verifier,
          calls_intrinsic_named(verifier->fn, argument(verifier, call, 0), "llvm.call.preallocated.setup"),
          "the token must come from llvm.call.preallocated.setup");
}

static void check_partial_reduction(Verifier *verifier, Value call) {
  const Module *module = verifier->module;
  uint32_t lanes = type_lanes(module, type_of(verifier->fn, call));
  require(verifier, lanes && type_lanes(module, argument_type(verifier, call, 1)) % lanes == 0,
          "the input's length must be a multiple of the result's");
}

static void check_dynamic_area_offset(Verifier *verifier, Value call) {
  Module *module = verifier->module;
  Type pointer = type_pointer(module, module->layout->alloca_address_space);
  require(verifier, type_of(verifier->fn, call) == type_integer(module, pointer_rule(module, pointer)->width),
          "the result must be an integer as wide as a pointer to the stack");
}

static void check_vector_length(Verifier *verifier, Value call) {
  require(verifier, constant_argument(verifier, call, 1) > 0, "the vectorization factor must be positive");
}

static void check_lanewise_conversion(Verifier *verifier, Value call) {
  require_same_lanes(verifier, type_of(verifier->fn, call), argument_type(verifier, call, 0));
}

#define STATIC_ROUNDINGS "round.tonearest round.downward round.upward round.towardzero round.tonearestaway"
#define FLOAT_PREDICATES "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une"

static void check_static_rounding(Verifier *verifier, Value call) {
  String mode = metadata_as_string(verifier->module, metadata_argument(verifier, call, 1));
  require(verifier, is_among(mode, STATIC_ROUNDINGS), "the second argument must name a static rounding mode");
}

static void check_constrained(Verifier *verifier, Value call) {
  uint32_t last = call_argument_count(verifier->fn, call) - 1;
  String mode = metadata_as_string(verifier->module, metadata_argument(verifier, call, last));
  require(verifier, is_among(mode, "fpexcept.ignore fpexcept.maytrap fpexcept.strict"),
          "the last argument must name an exception behaviour");
  String rounding =
      metadata_as_string(verifier->module, metadata_argument(verifier, call, last ? last - 1 : 0));
  require(verifier,
          !rounding.length || is_among(rounding, STATIC_ROUNDINGS " round.dynamic " FLOAT_PREDICATES),
          "the argument before the last must name a rounding mode or a predicate");
}

static void check_transpose(Verifier *verifier, Value call) {
  uint64_t rows = (uint32_t)constant_argument(verifier, call, 1),
           columns = (uint32_t)constant_argument(verifier, call, 2);
  require(verifier, rows * columns == type_lanes(verifier->module, type_of(verifier->fn, call)),
          "the matrix must fill the result");
}

static void check_matrix_product(Verifier *verifier, Value call) {
  uint64_t rows = (uint32_t)constant_argument(verifier, call, 2),
           columns = (uint32_t)constant_argument(verifier, call, 4);
  require(verifier, rows * columns == type_lanes(verifier->module, type_of(verifier->fn, call)),
          "the matrix must fill the result");
}

static void check_pattern(Verifier *verifier, Value call) {
  require(verifier, type_layout(verifier->module, argument_type(verifier, call, 1))->is_sized,
          "the pattern must have a size");
}

static void check_symbol_name(Verifier *verifier, Value call) {
  Metadata name = metadata_argument(verifier, call, 0);
  require(verifier,
          metadata_kind(verifier->module, metadata_operand(verifier->module, name, 0)) == METADATA_STRING ||
              metadata_kind(verifier->module, name) == METADATA_STRING,
          "the argument must be a string");
}

static void check_splice(Verifier *verifier, Value call) {
  const TypeRow *vector = type_row(verifier->module, type_of(verifier->fn, call));
  int64_t offset = constant_argument(verifier, call, 2);
  require(verifier,
          vector->is_scalable ||
              (uint64_t)(offset < 0 ? -(offset + 1) : offset - (offset > 0)) < vector->length,
          "the offset must lie within the vector");
}

static void check_accessed_type(Verifier *verifier, Value call) {
  const CallShapeRow *shape = call_shape_of(verifier->fn, call);
  uint32_t position = 0;
  while (!type_is_pointer(verifier->module, argument_type(verifier, call, position))) position++;
  require(verifier,
          attribute_list_has(verifier->module, shape->attributes, SLOT_PARAMETER + position,
                             ATTRIBUTE_ELEMENTTYPE),
          "the pointer argument needs 'elementtype'");
}

static void check_register_count(Verifier *verifier, Value call) {
  require(verifier, constant_argument(verifier, call, 0) % 8 == 0,
          "the number of registers must be a multiple of 8");
}

static void check_escape(Verifier *verifier, Value call) {
  const Function *fn = verifier->fn;
  require(verifier, block_of(fn, call) == fn->entry, "this intrinsic belongs in the entry block");
  for (Value later = next_instruction(fn, call); later; later = next_instruction(fn, later))
    require(verifier, !calls_intrinsic_named(fn, later, "llvm.localescape"),
            "a function can call this intrinsic only once");
}

static void note_convergence_control(Verifier *verifier, Value) { verifier->has_convergence_tokens = true; }

enum { MAY_BE_INVOKED = 1, IS_VARIADIC = 2 };

/* A name covers all that continue it after a dot. */
static const struct NamedIntrinsic {
  const char *name;
  void (*check)(Verifier *verifier, Value call);
  uint8_t traits;
  uint8_t constants; /* A bit for each argument that must be an integer constant. */
} named_intrinsics[] = {
    {"llvm.aarch64.ldaxr", check_accessed_type, 0, 0},
    {"llvm.aarch64.ldxr", check_accessed_type, 0, 0},
    {"llvm.aarch64.stlxr", check_accessed_type, 0, 0},
    {"llvm.aarch64.stxr", check_accessed_type, 0, 0},
    {"llvm.arm.ldaex", check_accessed_type, 0, 0},
    {"llvm.arm.ldrex", check_accessed_type, 0, 0},
    {"llvm.arm.stlex", check_accessed_type, 0, 0},
    {"llvm.arm.strex", check_accessed_type, 0, 0},
    {"llvm.call.preallocated.arg", check_preallocation_token, 0, 1 << 1},
    {"llvm.call.preallocated.setup", nullptr, 0, 1 << 0},
    {"llvm.call.preallocated.teardown", check_preallocation_token, 0, 0},
    {"llvm.experimental.constrained", check_constrained, 0, 0},
    {"llvm.experimental.convergence", note_convergence_control, 0, 0},
    {"llvm.experimental.deoptimize", check_deoptimize, IS_VARIADIC, 0},
    {"llvm.experimental.gc.relocate", check_relocation, 0, 0},
    {"llvm.experimental.gc.result", check_statepoint_result, 0, 0},
    {"llvm.experimental.gc.statepoint", check_statepoint, IS_VARIADIC | MAY_BE_INVOKED,
     1 << 0 | 1 << 1 | 1 << 3 | 1 << 4},
    {"llvm.experimental.get.vector.length", check_vector_length, 0, 0},
    {"llvm.experimental.guard", check_deoptimization_state, IS_VARIADIC, 0},
    {"llvm.experimental.memset.pattern", check_pattern, 0, 0},
    {"llvm.experimental.patchpoint", nullptr, IS_VARIADIC | MAY_BE_INVOKED, 1 << 0 | 1 << 1 | 1 << 3},
    {"llvm.experimental.stackmap", nullptr, IS_VARIADIC, 1 << 0 | 1 << 1},
    {"llvm.fptrunc.round", check_static_rounding, 0, 0},
    {"llvm.frameaddress", nullptr, 0, 1 << 0},
    {"llvm.gcread", check_collected, 0, 0},
    {"llvm.gcroot", check_root, 0, 0},
    {"llvm.gcwrite", check_collected, 0, 0},
    {"llvm.get.dynamic.area.offset", check_dynamic_area_offset, 0, 0},
    {"llvm.invariant.end", nullptr, 0, 1 << 1},
    {"llvm.invariant.start", nullptr, 0, 1 << 0},
    {"llvm.localescape", check_escape, IS_VARIADIC, 0},
    {"llvm.localrecover", nullptr, 0, 1 << 2},
    {"llvm.matrix.multiply", check_matrix_product, 0, 0},
    {"llvm.matrix.transpose", check_transpose, 0, 0},
    {"llvm.memcpy.element.unordered.atomic", check_atomic_elements, 0, 0},
    {"llvm.memmove.element.unordered.atomic", check_atomic_elements, 0, 0},
    {"llvm.memset.element.unordered.atomic", check_atomic_elements, 0, 0},
    {"llvm.nvvm.setmaxnreg", check_register_count, 0, 0},
    {"llvm.prefetch", check_prefetch, 0, 0},
    {"llvm.preserve.array.access.index", check_accessed_type, 0, 0},
    {"llvm.preserve.struct.access.index", check_accessed_type, 0, 0},
    {"llvm.reloc.none", check_symbol_name, 0, 0},
    {"llvm.returnaddress", nullptr, 0, 1 << 0},
    {"llvm.sdiv.fix", check_signed_scale, 0, 0},
    {"llvm.smul.fix", check_signed_scale, 0, 0},
    {"llvm.udiv.fix", check_unsigned_scale, 0, 0},
    {"llvm.umul.fix", check_unsigned_scale, 0, 0},
    {"llvm.vector.partial.reduce", check_partial_reduction, 0, 0},
    {"llvm.vector.splice", check_splice, 0, 0},
    {"llvm.vp.fptosi", check_lanewise_conversion, 0, 0},
    {"llvm.vp.fptoui", check_lanewise_conversion, 0, 0},
    {"llvm.vp.sext", check_lanewise_conversion, 0, 0},
    {"llvm.vp.sitofp", check_lanewise_conversion, 0, 0},
    {"llvm.vp.trunc", check_lanewise_conversion, 0, 0},
    {"llvm.vp.uitofp", check_lanewise_conversion, 0, 0},
    {"llvm.vp.zext", check_lanewise_conversion, 0, 0},
};

static const struct NamedIntrinsic *find_named(Verifier *verifier, const GlobalRow *row) {
  uint32_t place = map_get(&verifier->named_intrinsics, row->name);
  if (!place) {
    while (place < COUNT_OF(named_intrinsics) &&
           !is_intrinsic_named(verifier->module, row, named_intrinsics[place].name))
      place++;
    map_set(&verifier->arena, &verifier->named_intrinsics, row->name, ++place);
  }
  return place <= COUNT_OF(named_intrinsics) ? &named_intrinsics[place - 1] : nullptr;
}

/* As in LLVM, a declaration that nothing calls may have any type. */
static void check_signature(Verifier *verifier, const GlobalRow *row) {
  Module *module = verifier->module;
  if (!is_first_visit(verifier, &verifier->checked_intrinsics, constant_row(module, row->address)->global))
    return;
  if (row->intrinsic == INTRINSIC_UNKNOWN) {
    const struct NamedIntrinsic *named = find_named(verifier, row);
    require(verifier,
            !named || type_row(module, row->value_type)->is_variadic == (bool)(named->traits & IS_VARIADIC),
            "the intrinsic must take variable arguments exactly if its definition does");
    return;
  }
  String name = intrinsic_name(module, &verifier->arena, row->intrinsic, row->value_type);
  require(verifier, name.length, "llvm.%s cannot have this type", intrinsic_base_name(row->intrinsic));
  require(verifier, string_equal(name, symbol_text(module, row->name)),
          "with this type the intrinsic is named %.*s", STRING_ARGUMENTS(name));
}

static void check_immediate(Verifier *verifier, Value call, uint32_t position, AttributeSet set) {
  Module *module = verifier->module;
  const ConstantRow *row =
      constant_row(module, constant_of(verifier->fn, operand(verifier->fn, call, position)));
  if (row->kind == CONSTANT_EXPRESSION) return; /* LLVM folds it as it reads. */
  require(verifier, row->kind == CONSTANT_INTEGER || row->kind == CONSTANT_FLOAT,
          "argument %u must be a constant", position + 1);
  if (!attributes_have(module, set, ATTRIBUTE_RANGE)) return;
  Constant range = (Constant)attributes_value(module, set, ATTRIBUTE_RANGE, NO_CONSTANT);
  uint64_t lower, upper, mask = low_bits(type_width(module, row->type));
  if (constant_as_unsigned(module, constant_element(module, range, 0), &lower) &&
      constant_as_unsigned(module, constant_element(module, range, 1), &upper))
    require(verifier, ((constant_words(row)[0] - lower) & mask) < ((upper - lower) & mask),
            "argument %u is out of range", position + 1);
}

void check_intrinsic_call(Verifier *verifier, Value call, const GlobalRow *callee) {
  const Function *fn = verifier->fn;
  const Module *module = fn->module;
  const CallShapeRow *shape = call_shape_of(fn, call);
  /* LLVM upgrades the calls of old intrinsics, each with its own type. */
  require(verifier, shape->function_type == callee->value_type || callee->intrinsic == INTRINSIC_UNKNOWN,
          "an intrinsic must be called with its own type");
  check_signature(verifier, callee);
  for (uint32_t i = 0; i < shape->argument_count; i++) {
    AttributeSet set = attribute_slot(module, callee->attributes, SLOT_PARAMETER + i);
    if (attributes_have(module, set, ATTRIBUTE_IMMARG)) check_immediate(verifier, call, i, set);
  }
  bool is_called = opcode_of(fn, call) == OP_CALL;
  if (callee->intrinsic != INTRINSIC_UNKNOWN) {
    require(verifier,
            is_called || (callee->intrinsic == INTRINSIC_DONOTHING && opcode_of(fn, call) == OP_INVOKE),
            "this intrinsic needs a plain 'call'");
    check_modelled_call(verifier, call);
  }
  if (opcode_of(fn, call) == OP_CALLBR)
    require(verifier,
            is_intrinsic_named(module, callee, "llvm.amdgcn.kill") &&
                operand_count(fn, call) == call_input_count(fn, call) + 3,
            "'callbr' can call only llvm.amdgcn.kill, with one indirect destination");
  const struct NamedIntrinsic *named = find_named(verifier, callee);
  if (!named) return;
  require(verifier, is_called || named->traits & MAY_BE_INVOKED, "this intrinsic needs a plain 'call'");
  for (uint32_t i = 0; named->constants >> i; i++)
    if (named->constants >> i & 1) constant_argument(verifier, call, i);
  if (named->check) named->check(verifier, call);
}
