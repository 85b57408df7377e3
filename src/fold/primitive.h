/* The arithmetic of the IR on one lane, for the folder and for whatever else must execute it.
 *
 * An instruction, its intrinsic, its constrained intrinsic and its libm function are all spellings of one
 * primitive. This layer knows numbers only: it makes no Constants, and leaves vectors, pointers, and undef
 * and poison operands to its callers. Every primitive gives poison if an operand is poison, except that
 * dividing by poison is undefined behaviour. */
#pragma once

#include "ir/attribute.h"
#include "ir/constant.h"
#include "number/float.h"

typedef enum PrimitiveKind : uint8_t {
  NO_PRIMITIVE,
#define PRIMITIVE(identifier, ...) PRIMITIVE_##identifier,
#include "fold/primitives.def"
  PRIMITIVE_COUNT,
} PrimitiveKind;

typedef struct Primitive {
  PrimitiveKind kind;
  uint8_t variant; /* See primitives.def. */
} Primitive;

enum { MAX_PRIMITIVE_OPERANDS = 3 };

/* The primitive of an instruction or a call of an intrinsic, if it has one. */
Primitive primitive_of(Operation operation);
/* That of the function of <math.h> with this name, on floats of this type. */
Primitive primitive_of_function(String name, Type type);
/* As in primitives.def. */
String primitive_signature(Primitive primitive);
static inline uint32_t primitive_operand_count(Primitive primitive) {
  return (uint32_t)primitive_signature(primitive).length - 1;
}
static inline bool primitive_is_float(Primitive primitive) { return primitive.kind >= PRIMITIVE_FNEG; }

/* What a `vector.reduce` intrinsic combines its lanes with, from first to last; otherwise none. */
Primitive primitive_of_reduction(Intrinsic intrinsic);

static inline FloatFormat float_format_of(Type type) {
  assert(type_is_float(type));
  return (FloatFormat)(type - TYPE_HALF);
}

/* The type says which member holds. */
typedef union Scalar {
  Integer integer;
  Float real;
} Scalar;

/* Of a CONSTANT_INTEGER or CONSTANT_FLOAT. A wide integer borrows the row's words. */
static inline Scalar scalar_of(const Module *module, const ConstantRow *row) {
  if (row->kind == CONSTANT_FLOAT)
    return (Scalar){.real = float_from_words(float_format_of(row->type), constant_words(row))};
  return (Scalar){.integer = integer_from_words(type_row(module, row->type)->width, constant_words(row))};
}

typedef struct Computation {
  Module *module; /* Wide results go to its scratch arena. */
  Primitive primitive;
  Flags flags;
  Type type;        /* Of one lane of the result, or of the first of two. */
  Type second_type; /* Likewise, of the second. */
  Rounding rounding;
  AttributeSet attributes; /* The function's, for its denormal modes. */
} Computation;

/* One in the default rounding mode. `type` is that of the whole result. */
static inline Computation computation_start(Module *module, Primitive primitive, Flags flags, Type type,
                                            AttributeSet attributes) {
  bool is_pair = type_kind(module, type) == KIND_STRUCT;
  return (Computation){.module = module,
                       .primitive = primitive,
                       .flags = flags,
                       .type = type_scalar(module, is_pair ? type_element(module, type, 0) : type),
                       .second_type = is_pair ? type_scalar(module, type_element(module, type, 1)) : NO_TYPE,
                       .rounding = ROUND_NEAREST_EVEN,
                       .attributes = attributes};
}

typedef enum Verdict { VERDICT_DEFINED, VERDICT_POISON, VERDICT_UNDEFINED_BEHAVIOR } Verdict;

typedef struct Computed {
  Verdict verdict;
  /* Float exceptions. FLOAT_UNSPECIFIED means that the values are only one possibility, for a reason beyond
   * the freedom that the Language Reference gives to NaNs, `nsz`, `fmuladd` and inexact functions. */
  unsigned raised;
  Scalar value, second;
} Computed;

/* `operands` are the first `primitive_operand_count` of the instruction. */
Computed compute_integer(const Computation *computation, const Scalar *operands);
Computed compute_float(const Computation *computation, const Scalar *operands);

static inline Computed primitive_compute(const Computation *computation, const Scalar *operands) {
  return (primitive_is_float(computation->primitive) ? compute_float : compute_integer)(computation,
                                                                                        operands);
}

bool integer_predicate_holds(Predicate predicate, Integer a, Integer b);
