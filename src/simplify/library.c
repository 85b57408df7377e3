/* Calls of the C library that an intrinsic, a few instructions or a constant can replace. */
#include "simplify/library.h"

#include "analysis/pointer.h"
#include "fold/fold.h"
#include "simplify/subject.h"

#include <stdlib.h>

enum { MAX_LIBRARY_ARGUMENTS = 4 };

typedef struct Call {
  Builder *builder;
  Function *fn;
  Value value, arguments[MAX_LIBRARY_ARGUMENTS];
  Type type;
  unsigned variant;
} Call;

/* ---- Mathematics ---- */

static Value become_intrinsic(const Call *call) {
  Intrinsic intrinsic = (Intrinsic)call->variant;
  /* C leaves open which of two zeros fmin and fmax give. */
  Flags flags = flags_of(call->fn, call->value) |
                (intrinsic == INTRINSIC_MINNUM || intrinsic == INTRINSIC_MAXNUM ? FLAG_NSZ : 0);
  return build_intrinsic(call->builder, intrinsic, call->type, call->arguments,
                         call_argument_count(call->fn, call->value), flags);
}

static Value become_intrinsic_without_errno(const Call *call) {
  bool never_fails = call->variant == INTRINSIC_SQRT &&
                     !(defined_float_classes(call->fn, call->arguments[0]) & CLASS_BELOW_ZERO);
  return never_fails || !(call_memory_effects(call->fn, call->value) & MEMORY_WRITES_ALL)
             ? become_intrinsic(call)
             : NO_VALUE;
}

/* pow(x, 0) and pow(x, 1) cannot fail. */
static Value power(const Call *call) {
  Float exponent;
  bool is_trivial =
      as_float(call->fn, call->arguments[1], &exponent) && exponent.format != FLOAT_PPC_FP128 &&
      (float_is_zero(exponent) || float_identical(exponent, float_from_signed(exponent.format, 1)));
  return is_trivial ? become_intrinsic(call) : become_intrinsic_without_errno(call);
}

static Value absolute(const Call *call) {
  return build_intrinsic(call->builder, INTRINSIC_ABS, call->type,
                         (Value[]){call->arguments[0], value_bool(call->fn, true)}, 2, 0);
}

static Value is_digit(const Call *call) {
  if (width_of(call->fn, call->value) > MAX_FACTS_WIDTH) return NO_VALUE;
  Range digits = range_between(width_of(call->fn, call->value), '0', '9');
  return build_resize(call->builder, build_range_test(call->builder, call->arguments[0], digits), call->type,
                      false);
}

/* ---- Reading constant data ---- */

/* The bytes from a pointer to the end of the constant array of i8 that it points into. */
static bool constant_bytes_at(Function *fn, Value pointer, String *bytes) {
  PointerOffset place = strip_constant_offsets(fn, pointer);
  const GlobalRow *global = global_row(fn->module, global_of(fn, place.base));
  if (!global->is_constant || !global_has_definitive_initializer(fn->module, global)) return false;
  const ConstantRow *row = constant_row(fn->module, global->initializer);
  const TypeRow *type = type_row(fn->module, row->type);
  if (type->kind != KIND_ARRAY || type->element != TYPE_I8 || (uint64_t)place.offset >= type->length)
    return false;
  *bytes =
      row->kind == CONSTANT_DATA ? string_skip(constant_bytes(row), (size_t)place.offset) : (String){"", 1};
  return row->kind == CONSTANT_DATA || row->kind == CONSTANT_ZERO;
}

bool constant_text_at(Function *fn, Value pointer, String *text) {
  String bytes;
  if (!constant_bytes_at(fn, pointer, &bytes)) return false;
  *text = (String){bytes.bytes, strnlen(bytes.bytes, bytes.length)};
  return text->length < bytes.length;
}

static bool constant_text(const Call *call, uint32_t position, String *text) {
  return constant_text_at(call->fn, call->arguments[position], text);
}

static bool constant_count(const Call *call, uint32_t position, uint64_t *count) {
  return value_as_unsigned(call->fn, call->arguments[position], count);
}

static Value size_value(const Call *call, uint64_t size) {
  return value_unsigned(call->fn, pointer_index_type(call->fn->module, TYPE_PTR), size);
}

/* The place in the first argument that `found` is in its constant text, or null. */
static Value found_pointer(const Call *call, String text, const char *found) {
  if (!found) return value_zero(call->fn, call->type);
  return build_gep(call->builder, TYPE_I8, call->arguments[0],
                   size_value(call, (uint64_t)(found - text.bytes)), INBOUNDS_FLAGS);
}

static bool is_only_tested_for_zero(const Function *fn, Value value) {
  FOR_EACH_USE (use, fn, value) {
    Value user = use_user(fn, use);
    if (opcode_of(fn, user) != OP_ICMP || !predicate_is_equality(predicate_of(fn, user)) ||
        !value_is_zero(fn, operand(fn, user, 1)))
      return false;
  }
  return true;
}

/* ---- Strings and memory ---- */

enum { BOUNDED = 1, STOPS_AT_NUL = 2, FROM_END = 4, RETURNS_END = 8 };

static Value length(const Call *call) {
  String bytes;
  uint64_t bound = UINT64_MAX;
  if (call->variant & BOUNDED && !constant_count(call, 1, &bound)) return NO_VALUE;
  if (!bound) return value_zero(call->fn, call->type);
  if (!constant_bytes_at(call->fn, call->arguments[0], &bytes))
    return is_only_tested_for_zero(call->fn, call->value)
               ? build_load_byte(call->builder, call->type, call->arguments[0])
               : NO_VALUE;
  size_t count = strnlen(bytes.bytes, MIN(bytes.length, bound));
  return count < bytes.length || count == bound ? value_unsigned(call->fn, call->type, count) : NO_VALUE;
}

static Value compare(const Call *call) {
  Function *fn = call->fn;
  String a = {}, b = {};
  uint64_t bound = UINT64_MAX;
  if (call->arguments[0] == call->arguments[1]) return value_zero(fn, call->type);
  if (call->variant & BOUNDED && !constant_count(call, 2, &bound)) return NO_VALUE;
  if (!constant_bytes_at(fn, call->arguments[0], &a)) a.length = 0;
  if (!constant_bytes_at(fn, call->arguments[1], &b)) b.length = 0;
  for (size_t i = 0; i == bound || i < MIN(a.length, b.length); i++) {
    int order = i == bound ? 0 : (unsigned char)a.bytes[i] - (unsigned char)b.bytes[i];
    if (order || i == bound || (call->variant & STOPS_AT_NUL && !a.bytes[i]))
      return value_signed(fn, call->type, (order > 0) - (order < 0));
  }
  bool one_is_empty =
      call->variant & STOPS_AT_NUL && ((a.length && !a.bytes[0]) || (b.length && !b.bytes[0]));
  if (bound != 1 && !one_is_empty) return NO_VALUE;
  Value left = build_load_byte(call->builder, call->type, call->arguments[0]);
  return build_binary(call->builder, OP_SUB, left,
                      build_load_byte(call->builder, call->type, call->arguments[1]), 0);
}

/* For `strchr("+-", c) != NULL`. Any pointer that is not null will do as the result. */
static Value test_membership(const Call *call, String members) {
  enum { MOST_MEMBERS = 8 };
  Builder *builder = call->builder;
  if (members.length > MOST_MEMBERS || !is_only_tested_for_zero(call->fn, call->value)) return NO_VALUE;
  Value byte = build_unary(builder, OP_FREEZE, build_resize(builder, call->arguments[1], TYPE_I8, false), 0);
  Value is_member = value_bool(call->fn, false);
  for (size_t i = 0; i < members.length; i++) {
    Value member = value_unsigned(call->fn, TYPE_I8, (unsigned char)members.bytes[i]);
    is_member = build_binary(builder, OP_OR, is_member, build_compare(builder, ICMP_EQ, byte, member), 0);
  }
  return build_select(builder, is_member, call->arguments[0], value_zero(call->fn, call->type));
}

static Value find_byte(const Call *call) {
  String bytes;
  uint64_t wanted, bound;
  if (call->variant & BOUNDED && !constant_count(call, 2, &bound)) return NO_VALUE;
  if (call->variant & BOUNDED && !bound) return value_zero(call->fn, call->type);
  if (call->variant & BOUNDED ? !constant_bytes_at(call->fn, call->arguments[0], &bytes)
                              : !constant_text(call, 0, &bytes))
    return NO_VALUE;
  if (!(call->variant & BOUNDED)) bound = ++bytes.length;
  if (!constant_count(call, 1, &wanted))
    return bound <= bytes.length ? test_membership(call, (String){bytes.bytes, bound}) : NO_VALUE;
  const char *found = nullptr;
  for (size_t i = 0; i < MIN(bound, bytes.length) && (!found || call->variant & FROM_END); i++)
    if (bytes.bytes[i] == (char)wanted) found = bytes.bytes + i;
  return bound <= bytes.length || (found && !(call->variant & FROM_END)) ? found_pointer(call, bytes, found)
                                                                         : NO_VALUE;
}

typedef enum Search { SEARCH_STRSTR, SEARCH_STRPBRK, SEARCH_STRSPN, SEARCH_STRCSPN } Search;

static Value search(const Call *call) {
  String text, pattern;
  if (!constant_text(call, 1, &pattern)) return NO_VALUE;
  if (!pattern.length && call->variant != SEARCH_STRCSPN)
    return call->variant == SEARCH_STRSTR ? call->arguments[0] : value_zero(call->fn, call->type);
  if (!constant_text(call, 0, &text)) return NO_VALUE;
  if (call->variant <= SEARCH_STRPBRK)
    return found_pointer(call, text,
                         (call->variant == SEARCH_STRSTR ? strstr : strpbrk)(text.bytes, pattern.bytes));
  return value_unsigned(call->fn, call->type,
                        (call->variant == SEARCH_STRSPN ? strspn : strcspn)(text.bytes, pattern.bytes));
}

static Value transfer(const Call *call, Intrinsic intrinsic, Value source, Value size) {
  Value arguments[] = {call->arguments[0], source, size, value_bool(call->fn, false)};
  build_intrinsic(call->builder, intrinsic, TYPE_VOID, arguments, COUNT_OF(arguments), 0);
  return call->arguments[0];
}

/* A checked form has the object's size as its last argument, which is all ones if it is not known. */
static bool passes_check(const Call *call, uint32_t position, Value size) {
  if (call_argument_count(call->fn, call->value) <= position) return true;
  Value room = call->arguments[position];
  return type_of(call->fn, size) == type_of(call->fn, room) &&
         comparison_truth(call->fn, (Comparison){ICMP_ULE, size, room}) == KNOWN_TRUE;
}

static Value copy_or_fill(const Call *call) {
  if (!passes_check(call, 3, call->arguments[2])) return NO_VALUE;
  Value source = call->arguments[1];
  if (call->variant == INTRINSIC_MEMSET) source = build_resize(call->builder, source, TYPE_I8, false);
  return transfer(call, (Intrinsic)call->variant, source, call->arguments[2]);
}

static Value copy_to_end(const Call *call) {
  if (!passes_check(call, 3, call->arguments[2])) return NO_VALUE;
  return build_gep(call->builder, TYPE_I8,
                   transfer(call, INTRINSIC_MEMCPY, call->arguments[1], call->arguments[2]),
                   call->arguments[2], 0);
}

static Value copy_text(const Call *call) {
  String text;
  if (!constant_text(call, 1, &text) || !passes_check(call, 2, size_value(call, text.length + 1)))
    return NO_VALUE;
  Value start = transfer(call, INTRINSIC_MEMCPY, call->arguments[1], size_value(call, text.length + 1));
  return call->variant & RETURNS_END
             ? build_gep(call->builder, TYPE_I8, start, size_value(call, text.length), INBOUNDS_FLAGS)
             : start;
}

static Value copy_bounded_text(const Call *call) {
  String text;
  uint64_t bound;
  if (value_is_zero(call->fn, call->arguments[2])) return call->arguments[0];
  if (!constant_text(call, 1, &text)) return NO_VALUE;
  if (!text.length)
    return transfer(call, INTRINSIC_MEMSET, value_zero(call->fn, TYPE_I8), call->arguments[2]);
  return constant_count(call, 2, &bound) && bound <= text.length + 1
             ? transfer(call, INTRINSIC_MEMCPY, call->arguments[1], call->arguments[2])
             : NO_VALUE;
}

/* ---- The table ---- */

/* A signature has a letter for the result and each argument: p is a pointer, i an integer of at least 16
 * bits, s a size, and = the result's type; f is a float, whose type gives the name its suffix. */
typedef struct LibraryFunction {
  const char *name, *signature;
  Value (*replace)(const Call *call);
  unsigned variant;
} LibraryFunction;

/* Sorted by name. */
static const LibraryFunction functions[] = {
    {"__memcpy_chk", "pppss", copy_or_fill, INTRINSIC_MEMCPY},
    {"__memmove_chk", "pppss", copy_or_fill, INTRINSIC_MEMMOVE},
    {"__mempcpy_chk", "pppss", copy_to_end, 0},
    {"__memset_chk", "ppiss", copy_or_fill, INTRINSIC_MEMSET},
    {"__stpcpy_chk", "ppps", copy_text, RETURNS_END},
    {"__strcpy_chk", "ppps", copy_text, 0},
    {"abs", "i=", absolute, 0},
    {"bcmp", "ipps", compare, BOUNDED},
    {"ceil", "f=", become_intrinsic, INTRINSIC_CEIL},
    {"copysign", "f==", become_intrinsic, INTRINSIC_COPYSIGN},
    {"cos", "f=", become_intrinsic_without_errno, INTRINSIC_COS},
    {"exp", "f=", become_intrinsic_without_errno, INTRINSIC_EXP},
    {"exp2", "f=", become_intrinsic_without_errno, INTRINSIC_EXP2},
    {"fabs", "f=", become_intrinsic, INTRINSIC_FABS},
    {"floor", "f=", become_intrinsic, INTRINSIC_FLOOR},
    {"fma", "f===", become_intrinsic_without_errno, INTRINSIC_FMA},
    {"fmax", "f==", become_intrinsic, INTRINSIC_MAXNUM},
    {"fmaximum", "f==", become_intrinsic, INTRINSIC_MAXIMUM},
    {"fmaximum_num", "f==", become_intrinsic, INTRINSIC_MAXIMUMNUM},
    {"fmin", "f==", become_intrinsic, INTRINSIC_MINNUM},
    {"fminimum", "f==", become_intrinsic, INTRINSIC_MINIMUM},
    {"fminimum_num", "f==", become_intrinsic, INTRINSIC_MINIMUMNUM},
    {"isdigit", "i=", is_digit, 0},
    {"labs", "i=", absolute, 0},
    {"llabs", "i=", absolute, 0},
    {"log", "f=", become_intrinsic_without_errno, INTRINSIC_LOG},
    {"log10", "f=", become_intrinsic_without_errno, INTRINSIC_LOG10},
    {"log2", "f=", become_intrinsic_without_errno, INTRINSIC_LOG2},
    {"memchr", "ppis", find_byte, BOUNDED},
    {"memcmp", "ipps", compare, BOUNDED},
    {"memcpy", "ppps", copy_or_fill, INTRINSIC_MEMCPY},
    {"memmove", "ppps", copy_or_fill, INTRINSIC_MEMMOVE},
    {"mempcpy", "ppps", copy_to_end, 0},
    {"memrchr", "ppis", find_byte, BOUNDED | FROM_END},
    {"memset", "ppis", copy_or_fill, INTRINSIC_MEMSET},
    {"nearbyint", "f=", become_intrinsic, INTRINSIC_NEARBYINT},
    {"pow", "f==", power, INTRINSIC_POW},
    {"rint", "f=", become_intrinsic, INTRINSIC_RINT},
    {"round", "f=", become_intrinsic, INTRINSIC_ROUND},
    {"roundeven", "f=", become_intrinsic, INTRINSIC_ROUNDEVEN},
    {"sin", "f=", become_intrinsic_without_errno, INTRINSIC_SIN},
    {"sqrt", "f=", become_intrinsic_without_errno, INTRINSIC_SQRT},
    {"stpcpy", "ppp", copy_text, RETURNS_END},
    {"strchr", "ppi", find_byte, 0},
    {"strcmp", "ipp", compare, STOPS_AT_NUL},
    {"strcpy", "ppp", copy_text, 0},
    {"strcspn", "spp", search, SEARCH_STRCSPN},
    {"strlen", "sp", length, 0},
    {"strncmp", "ipps", compare, BOUNDED | STOPS_AT_NUL},
    {"strncpy", "ppps", copy_bounded_text, 0},
    {"strnlen", "sps", length, BOUNDED},
    {"strpbrk", "ppp", search, SEARCH_STRPBRK},
    {"strrchr", "ppi", find_byte, FROM_END},
    {"strspn", "spp", search, SEARCH_STRSPN},
    {"strstr", "ppp", search, SEARCH_STRSTR},
    {"trunc", "f=", become_intrinsic, INTRINSIC_TRUNC},
};

static int compare_with_function(const void *name, const void *function) {
  return string_compare(*(const String *)name, string_from(((const LibraryFunction *)function)->name));
}

static bool type_fits(Module *module, Type type, char letter, Type result) {
  if (letter == 'i') return type_is_integer(module, type) && type_width(module, type) >= 16;
  if (letter == 's') return type == pointer_index_type(module, TYPE_PTR);
  return letter == 'f' ? type_is_float(type) : type == (letter == 'p' ? TYPE_PTR : result);
}

/* Null unless the call is of one of them. */
static const LibraryFunction *called_function(const Function *fn, Value call) {
  Module *module = fn->module;
  Global callee = call_target(fn, call);
  const CallShapeRow *shape = call_shape_of(fn, call);
  Type type = type_of(fn, call);
  if (!callee || callee == fn->global || type == TYPE_VOID || global_is_local(global_row(module, callee)))
    return nullptr;
  String name = symbol_text(module, global_row(module, callee)->name);
  if (string_starts_with(name, STRING("_Z")) || (type_is_float(type) && !remove_type_suffix(&name, type)))
    return nullptr;
  const LibraryFunction *function =
      bsearch(&name, functions, COUNT_OF(functions), sizeof *functions, compare_with_function);
  if (!function || strlen(function->signature) != shape->argument_count + 1 ||
      type_row(module, shape->function_type)->is_variadic ||
      !type_fits(module, type, function->signature[0], type) ||
      !is_builtin_call(fn, shape, global_row(module, callee)))
    return nullptr;
  for (uint32_t i = 0; i < shape->argument_count; i++)
    if (!type_fits(module, type_of(fn, operand(fn, call, i)), function->signature[i + 1], type))
      return nullptr;
  return function;
}

bool is_library_call(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_CALL && is_ordinary_call(fn->module, *operation_of(fn, value)) &&
         called_function(fn, value);
}

Value combine_library_call(Builder *builder, Value value) {
  Function *fn = builder->fn;
  const LibraryFunction *function = called_function(fn, value);
  if (!function) return NO_VALUE;
  Call call = {
      .builder = builder, .fn = fn, .value = value, .type = type_of(fn, value), .variant = function->variant};
  for (uint32_t i = 0; i < call_argument_count(fn, value); i++) call.arguments[i] = operand(fn, value, i);
  return function->replace(&call);
}
