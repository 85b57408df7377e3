/* Folds calls: finds the primitive that the callee computes, and the environment that it computes in. */
#include "ir/call.h"
#include "fold/folder.h"
#include "ir/intrinsic.h"
#include "nanopt/nan_tag.h"

#include <stdlib.h>

typedef struct Call {
  const Function *fn;
  Module *module;
  const CallShapeRow *shape;
  const GlobalRow *callee;
  const Constant *arguments;
  Type type;
} Call;

/* ---- Calls that are known by name alone, whose types nobody has checked ---- */

static bool remove_prefix(String *text, String prefix) {
  if (!string_starts_with(*text, prefix)) return false;
  *text = string_skip(*text, prefix.length);
  return true;
}

static bool remove_suffix(String *text, String suffix) {
  if (text->length < suffix.length || !string_equal(string_skip(*text, text->length - suffix.length), suffix))
    return false;
  text->length -= suffix.length;
  return true;
}

/* The position of a word in a list, or its length. */
static size_t find_word(String word, const char *const *words, size_t count) {
  size_t position = 0;
  while (position < count && !string_is(word, words[position])) position++;
  return position;
}

/* Whether the result and the leading arguments have the primitive's types. Gives the float type too. */
static bool fits_signature(const Call *call, Primitive primitive, Type *float_type) {
  Module *module = call->module;
  String signature = primitive_signature(primitive);
  if (call->shape->argument_count < primitive_operand_count(primitive)) return false;
  *float_type = NO_TYPE;
  for (size_t i = 0; i < signature.length; i++) {
    Type type = i ? constant_type(module, call->arguments[i - 1]) : call->type;
    char letter = signature.bytes[i];
    if (letter == 'f' && !*float_type) *float_type = type;
    if (letter == '2' || (letter == 'f' && type != *float_type)) return false;
    if (type_scalar_kind(module, type) != (letter == 'f' || letter == 'g' ? KIND_FLOAT : KIND_INTEGER))
      return false;
    if (type_is_vector(module, type) &&
        type_with_scalar(module, call->type, type_scalar(module, type)) != type)
      return false;
  }
  return true;
}

static bool has_attribute(const Call *call, AttributeKind kind) {
  return attribute_list_has(call->module, call->shape->attributes, SLOT_FUNCTION, kind) ||
         attribute_list_has(call->module, call->callee->attributes, SLOT_FUNCTION, kind);
}

static Folding start(const Call *call, Primitive primitive) {
  Folding folding = folding_start(call->module, function_attributes(call->fn), primitive, call->type);
  if (attribute_list_has(call->module, call->shape->attributes, SLOT_FUNCTION, ATTRIBUTE_STRICTFP))
    folding_make_strict(&folding);
  return folding;
}

/* ---- The C library ---- */

typedef struct LibraryFunction {
  const char *name; /* For double. */
  Primitive primitive;
} LibraryFunction;

#define UNARY(function) {PRIMITIVE_UNARY, FLOAT_##function}
#define BINARY(function) {PRIMITIVE_BINARY, FLOAT_##function}

/* Sorted by name. */
static const LibraryFunction math_functions[] = {
    {"acos", UNARY(ACOS)},
    {"acosh", UNARY(ACOSH)},
    {"asin", UNARY(ASIN)},
    {"asinh", UNARY(ASINH)},
    {"atan", UNARY(ATAN)},
    {"atan2", BINARY(ATAN2)},
    {"atanh", UNARY(ATANH)},
    {"cbrt", UNARY(CBRT)},
    {"ceil", {PRIMITIVE_ROUND, ROUND_UPWARD}},
    {"copysign", {PRIMITIVE_COPY_SIGN, 0}},
    {"cos", UNARY(COS)},
    {"cosh", UNARY(COSH)},
    {"erf", UNARY(ERF)},
    {"erfc", UNARY(ERFC)},
    {"exp", UNARY(EXP)},
    {"exp10", UNARY(EXP10)},
    {"exp2", UNARY(EXP2)},
    {"expm1", UNARY(EXPM1)},
    {"fabs", {PRIMITIVE_FABS, 0}},
    {"fdim", BINARY(FDIM)},
    {"floor", {PRIMITIVE_ROUND, ROUND_DOWNWARD}},
    {"fma", {PRIMITIVE_FMA, 0}},
    {"fmax", {PRIMITIVE_FMAX, NAN_WINS_IF_SIGNALING}},
    {"fmaximum", {PRIMITIVE_FMAX, NAN_WINS}},
    {"fmaximum_num", {PRIMITIVE_FMAX, NAN_LOSES}},
    {"fmin", {PRIMITIVE_FMIN, NAN_WINS_IF_SIGNALING}},
    {"fminimum", {PRIMITIVE_FMIN, NAN_WINS}},
    {"fminimum_num", {PRIMITIVE_FMIN, NAN_LOSES}},
    {"fmod", BINARY(FMOD)},
    {"hypot", BINARY(HYPOT)},
    {"ilogb", {PRIMITIVE_ILOGB, 0}},
    {"ldexp", {PRIMITIVE_LDEXP, 0}},
    {"llrint", {PRIMITIVE_LRINT, 0}},
    {"llround", {PRIMITIVE_LROUND, 0}},
    {"log", UNARY(LOG)},
    {"log10", UNARY(LOG10)},
    {"log1p", UNARY(LOG1P)},
    {"log2", UNARY(LOG2)},
    {"logb", {PRIMITIVE_LOGB, 0}},
    {"lrint", {PRIMITIVE_LRINT, 0}},
    {"lround", {PRIMITIVE_LROUND, 0}},
    {"nearbyint", {PRIMITIVE_NEARBYINT, 0}},
    {"nextafter", {PRIMITIVE_NEXT_AFTER, 0}},
    {"pow", BINARY(POW)},
    {"remainder", BINARY(REMAINDER)},
    {"rint", {PRIMITIVE_RINT, 0}},
    {"round", {PRIMITIVE_ROUND, ROUND_NEAREST_AWAY}},
    {"roundeven", {PRIMITIVE_ROUND, ROUND_NEAREST_EVEN}},
    {"scalbln", {PRIMITIVE_LDEXP, 0}},
    {"scalbn", {PRIMITIVE_LDEXP, 0}},
    {"sin", UNARY(SIN)},
    {"sinh", UNARY(SINH)},
    {"sqrt", UNARY(SQRT)},
    {"tan", UNARY(TAN)},
    {"tanh", UNARY(TANH)},
    {"tgamma", UNARY(TGAMMA)},
    {"trunc", {PRIMITIVE_ROUND, ROUND_TOWARD_ZERO}},
};

static int compare_with_function(const void *name, const void *function) {
  return string_compare(*(const String *)name, string_from(((const LibraryFunction *)function)->name));
}

bool remove_type_suffix(String *name, Type type) {
  if (type == TYPE_FLOAT) return remove_suffix(name, STRING("f"));
  if (type == TYPE_FP128 && remove_suffix(name, STRING("f128"))) return true;
  return type == TYPE_DOUBLE ||
         (type_is_float(type) && type > TYPE_DOUBLE && remove_suffix(name, STRING("l")));
}

static bool may_write_errno(const Call *call) {
  AttributeList lists[] = {call->shape->attributes, call->callee->attributes};
  MemoryEffects effects = MEMORY_ANYTHING;
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    effects &=
        (MemoryEffects)attributes_value(call->module, attribute_slot(call->module, lists[i], SLOT_FUNCTION),
                                        ATTRIBUTE_MEMORY, MEMORY_ANYTHING);
  return effects & MEMORY_WRITES_ALL;
}

/* Libraries differ on a malformed tag, and one that is too large sets `errno`. */
static Constant fold_nan(const Call *call) {
  Module *module = call->module;
  String tag;
  if (call->shape->argument_count != 1 || !fold_string(module, call->arguments[0], &tag)) return NO_CONSTANT;
  NanoptNanTag parsed = nanopt_nan_tag_parse(tag.bytes);
  if (parsed.form != NANOPT_NAN_TAG_VALID) return NO_CONSTANT;
  return constant_from_words(module, call->type, float_nan(float_format_of(call->type), parsed.number).words);
}

bool is_builtin_call(const Function *fn, const CallShapeRow *shape, const GlobalRow *callee) {
  Module *module = fn->module;
  Call call = {.fn = fn, .module = module, .shape = shape, .callee = callee};
  if (global_is_local(callee) || shape->calling_convention != callee->calling_convention) return false;
  if (has_attribute(&call, ATTRIBUTE_NOBUILTIN) && !has_attribute(&call, ATTRIBUTE_BUILTIN)) return false;
  return attributes_allow_builtin(module, function_attributes(fn), symbol_text(module, callee->name));
}

/* The name of the function on double, from that of one on `type`; empty if it is no such name. */
static String function_stem(String name, Type type) {
  if (remove_prefix(&name, STRING("__")) && !remove_suffix(&name, STRING("_finite"))) return STRING("");
  return remove_type_suffix(&name, type) ? name : STRING("");
}

Primitive primitive_of_function(String name, Type type) {
  String stem = function_stem(name, type);
  const LibraryFunction *function =
      bsearch(&stem, math_functions, COUNT_OF(math_functions), sizeof *function, compare_with_function);
  return function ? function->primitive : (Primitive){};
}

static Constant fold_library_call(const Call *call, String name) {
  if (!call->shape->argument_count) return NO_CONSTANT;
  Type type = type_is_float(call->type) ? call->type : constant_type(call->module, call->arguments[0]);
  if (string_is(function_stem(name, type), "nan"))
    return type == call->type && is_builtin_call(call->fn, call->shape, call->callee) ? fold_nan(call)
                                                                                      : NO_CONSTANT;

  Primitive primitive = primitive_of_function(name, type);
  if (!primitive.kind || call->shape->argument_count != primitive_operand_count(primitive) ||
      type_is_vector(call->module, call->type) || !fits_signature(call, primitive, &type) ||
      !is_builtin_call(call->fn, call->shape, call->callee))
    return NO_CONSTANT;
  Folding folding = start(call, primitive);
  folding.sets_errno = may_write_errno(call);
  return fold_lanes(&folding, call->type, call->arguments);
}

/* ---- Constrained intrinsics ---- */

static String metadata_argument(const Call *call, uint32_t position) {
  const ConstantRow *row = constant_row(
      call->module, position < call->shape->argument_count ? call->arguments[position] : NO_CONSTANT);
  return row->kind == CONSTANT_METADATA ? metadata_as_string(call->module, row->metadata) : STRING("");
}

/* Each is named after the instruction or intrinsic that it constrains. */
static Primitive constrained_primitive(const Call *call, String name) {
  if (string_is(name, "fcmp") || string_is(name, "fcmps")) {
    size_t predicate = find_word(metadata_argument(call, 2), predicate_keywords, FCMP_TRUE);
    if (predicate == FCMP_TRUE || type_scalar(call->module, call->type) != TYPE_I1) return (Primitive){};
    return (Primitive){string_is(name, "fcmp") ? PRIMITIVE_FCMP : PRIMITIVE_SIGNALING_FCMP,
                       (uint8_t)predicate};
  }
  String plain = arena_format(&call->module->scratch, "llvm.%.*s", STRING_ARGUMENTS(name));
  Primitive primitive = primitive_of((Operation){.op = OP_CALL, .intrinsic = intrinsic_from_name(plain)});
  for (Opcode op = OP_FADD; op <= OP_FPEXT && !primitive.kind; op++)
    if (string_is(name, opcode_table[op].keyword)) primitive = primitive_of((Operation){.op = op});
  return primitive;
}

static Constant fold_constrained(const Call *call, String name) {
  static const char *const roundings[] = {[ROUND_TOWARD_ZERO] = "round.towardzero",
                                          [ROUND_NEAREST_EVEN] = "round.tonearest",
                                          [ROUND_UPWARD] = "round.upward",
                                          [ROUND_DOWNWARD] = "round.downward",
                                          [ROUND_NEAREST_AWAY] = "round.tonearestaway"};
  static const char *const lenient[] = {"fpexcept.ignore", "fpexcept.maytrap"};
  Primitive primitive = constrained_primitive(call, string_split(&name, '.'));
  Type type = NO_TYPE;
  if (!primitive_is_float(primitive) || !fits_signature(call, primitive, &type)) return NO_CONSTANT;
  Folding folding = start(call, primitive);
  size_t rounding =
      find_word(metadata_argument(call, primitive_operand_count(primitive)), roundings, COUNT_OF(roundings));
  folding.has_dynamic_rounding = rounding == COUNT_OF(roundings);
  if (!folding.has_dynamic_rounding) folding.computation.rounding = (Rounding)rounding;
  String exceptions = metadata_argument(call, call->shape->argument_count - 1);
  folding.observed_exceptions =
      find_word(exceptions, lenient, COUNT_OF(lenient)) < COUNT_OF(lenient) ? 0 : ~0U;
  return fold_lanes(&folding, call->type, call->arguments);
}

/* ---- NVPTX ---- */

/* The name is an operation, a rounding mode if it rounds, `ftz` if it flushes, and `f` or `d`. */
static Constant fold_nvvm(const Call *call, String name) {
  static const LibraryFunction operations[] = {
      {"add", {PRIMITIVE_FADD, 0}},
      {"mul", {PRIMITIVE_FMUL, 0}},
      {"div", {PRIMITIVE_FDIV, 0}},
      {"fma", {PRIMITIVE_FMA, 0}},
      {"sqrt", UNARY(SQRT)},
      {"ceil", {PRIMITIVE_ROUND, ROUND_UPWARD}},
      {"floor", {PRIMITIVE_ROUND, ROUND_DOWNWARD}},
      {"round", {PRIMITIVE_ROUND, ROUND_NEAREST_EVEN}},
      {"trunc", {PRIMITIVE_ROUND, ROUND_TOWARD_ZERO}},
  };
  static const char *const roundings[] = {[ROUND_TOWARD_ZERO] = "rz",
                                          [ROUND_NEAREST_EVEN] = "rn",
                                          [ROUND_UPWARD] = "rp",
                                          [ROUND_DOWNWARD] = "rm"};
  Module *module = call->module;
  if (!remove_suffix(&name, STRING(".f")) && !remove_suffix(&name, STRING(".d"))) return NO_CONSTANT;
  bool flushes = remove_suffix(&name, STRING(".ftz"));
  String stem = string_split(&name, '.');
  Primitive primitive = {};
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    if (string_is(stem, operations[i].name)) primitive = operations[i].primitive;
  size_t rounding = primitive.kind == PRIMITIVE_ROUND && !name.length
                        ? primitive.variant
                        : find_word(name, roundings, COUNT_OF(roundings));
  Type type = NO_TYPE;
  if (!primitive.kind || rounding == COUNT_OF(roundings) || !fits_signature(call, primitive, &type))
    return NO_CONSTANT;

  Attribute mode = {ATTRIBUTE_STRING, symbol_intern(module, STRING("denormal-fp-math")),
                    symbol_intern(module, STRING("preserve-sign"))};
  Folding folding = folding_start(module, attribute_set(module, &mode, flushes), primitive, type);
  folding.computation.rounding = (Rounding)rounding;
  Constant folded = fold_lanes(&folding, type, call->arguments);
  const ConstantRow *row = constant_row(module, folded);
  /* The hardware has NaNs of its own. */
  return row->kind == CONSTANT_FLOAT && !float_is_nan(scalar_of(module, row).real) ? folded : NO_CONSTANT;
}

/* ---- All calls ---- */

/* `vscale_range` has its least value in the high half, and its greatest in the low one. */
static Constant fold_vscale(const Call *call) {
  uint64_t range = attributes_value(call->module, function_attributes(call->fn), ATTRIBUTE_VSCALE_RANGE, 0);
  return range && range >> 32 == (uint32_t)range ? constant_unsigned(call->module, call->type, range >> 32)
                                                 : NO_CONSTANT;
}

static Constant fold_is_constant(const Call *call) {
  ConstantKind kind = constant_kind(call->module, call->arguments[0]);
  bool is_manifest =
      kind == CONSTANT_INTEGER || kind == CONSTANT_FLOAT || kind == CONSTANT_ZERO || kind == CONSTANT_DATA;
  return is_manifest ? constant_bool(call->module, true) : NO_CONSTANT;
}

Constant fold_call(const Function *fn, Operation operation, const Constant *operands, uint32_t count) {
  Module *module = fn->module;
  const ConstantRow *target = constant_row(module, operands[count - 1]);
  if (target->kind != CONSTANT_GLOBAL || operation.tail == TAIL_MUST) return NO_CONSTANT;
  Call call = {
      fn,       module,        call_shape_row(module, operation.shape), global_row(module, target->global),
      operands, operation.type};
  if (call.callee->kind != GLOBAL_FUNCTION || call.callee->value_type != call.shape->function_type ||
      call.shape->bundle_count)
    return NO_CONSTANT;

  operation.intrinsic = call.callee->intrinsic;
  Primitive primitive = primitive_of(operation);
  if (primitive.kind) {
    Folding folding = start(&call, primitive);
    return fold_lanes(&folding, operation.type, operands);
  }
  String name = symbol_text(module, call.callee->name);
  if (operation.intrinsic == NOT_INTRINSIC) return fold_library_call(&call, name);
  if (operation.intrinsic == INTRINSIC_VSCALE) return fold_vscale(&call);
  if (operation.intrinsic == INTRINSIC_IS_CONSTANT) return fold_is_constant(&call);
  if (remove_prefix(&name, STRING("llvm.experimental.constrained."))) return fold_constrained(&call, name);
  if (remove_prefix(&name, STRING("llvm.nvvm."))) return fold_nvvm(&call, name);
  return fold_vector_intrinsic(fn, operation, operands);
}
