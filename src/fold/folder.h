/* What the files of the folder share. Each `fold_` function gives none if it cannot fold, and may leave
 * garbage in the module's scratch arena, which the public entry points release. */
#pragma once

#include "fold/fold.h"
#include "fold/primitive.h"
#include "pass/limits.h"

/* ---- lanes.c ---- */

/* A computation, and what its surroundings demand before it may be replaced by its result. */
typedef struct Folding {
  Computation computation;
  bool has_dynamic_rounding;
  bool sets_errno;
  unsigned observed_exceptions;
} Folding;

/* Assumes any rounding mode, and that every exception is observed. */
static inline void folding_make_strict(Folding *folding) {
  folding->has_dynamic_rounding = primitive_is_float(folding->computation.primitive);
  folding->observed_exceptions = ~0U;
}

/* In the default environment, or in a `strictfp` function in an unknown one. */
static inline Folding folding_start(Module *module, AttributeSet attributes, Primitive primitive, Type type) {
  Folding folding = {.computation = computation_start(module, primitive, 0, type, attributes)};
  if (attributes_have(module, attributes, ATTRIBUTE_STRICTFP)) folding_make_strict(&folding);
  return folding;
}

/* On scalars or lane by lane, for a result of `type`. */
Constant fold_lanes(const Folding *folding, Type type, const Constant *operands);

static inline Constant constant_from_integer(Module *module, Type type, Integer value) {
  return constant_from_words(module, type, integer_words(&value));
}

/* Room for the elements of a vector or aggregate; null if they are too many or their number is unknown. */
Constant *elements_for(Module *module, Type type);
/* None if any element is none. */
Constant aggregate_if_complete(Module *module, Type type, const Constant *elements);
/* Lane `position` of a vector, and any other constant itself. */
Constant lane_of(Module *module, Constant constant, uint32_t position);

/* ---- elements.c ---- */

Constant fold_select(Module *module, Type type, const Constant *operands);
Constant fold_bitcast(Module *module, Type type, Constant operand);
Constant fold_freeze(Module *module, Constant operand);
/* Instructions that move the elements of vectors and aggregates. */
Constant fold_elements(Module *module, Operation operation, const Constant *operands);
Constant fold_vector_intrinsic(const Function *fn, Operation operation, const Constant *operands);

/* ---- address.c ---- */

/* A pointer as a base that cannot be taken further apart, and an offset. */
typedef struct ConstantAddress {
  Constant base;
  int64_t offset; /* Wrapped to the index width. */
  Flags flags;    /* The GEP_FLAGS that hold for the whole offset. */
} ConstantAddress;

/* Looks through aliases that cannot be replaced, too. */
ConstantAddress constant_address(Module *module, Constant pointer);
/* None if there is no such expression, or if it would be large: a chain of instructions could otherwise grow
 * into text of exponential size. */
Constant small_expression(Module *module, Operation operation, const Constant *operands, uint32_t count);
Constant fold_gep(Module *module, Operation operation, const Constant *operands, uint32_t count);
/* An operation on addresses, or on integers that are made of them. */
Constant fold_symbolic(Module *module, Operation operation, const Constant *operands, uint32_t count);

/* ---- call.c ---- */

Constant fold_call(const Function *fn, Operation operation, const Constant *operands, uint32_t count);
