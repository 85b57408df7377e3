/* The typing rules: which types may be built from which, and what each operation takes and gives.
 * Readers apply them before they create a row, so that ill-typed input never reaches the rest of the core. */
#pragma once

#include "ir/constant.h"

/* Of types and constants within each other, and of metadata that text spells out in place. */
enum { NESTING_LIMIT = 256 };
/* Of a splat that a file gives by its element alone. It may have to be written lane by lane. */
enum { SPLAT_LANE_LIMIT = 1 << 16 };

/* Whether a value can have the type. Labels and metadata count. */
bool type_is_first_class(const Module *module, Type type);
/* Whether a vector, array or struct, or the parameter list of a function, may hold the type. */
bool type_can_be_member(const Module *module, TypeKind container, Type member);
bool type_can_be_result(const Module *module, Type type);

bool cast_is_valid(const Module *module, Opcode op, Type from, Type to);

/* Whether a constant expression can stand for it. A step over a scalable type takes an instruction. */
bool operation_has_constant_form(Module *module, Operation operation);

typedef struct TypedOperand {
  Type type;
  Constant constant; /* None if the operand is not constant. */
} TypedOperand;

/* Sets `operation->type` where that follows from the operands, and returns null; or returns the rule that
 * is broken. The caller supplies a number of operands that suits the opcode, and the type of a cast, load,
 * alloca, phi, call, va_arg or landingpad. Label operands, and a call's arguments, are not checked. */
const char *operation_check_types(Module *module, Operation *operation, const TypedOperand *operands,
                                  uint32_t count);
