/* The intrinsics that nanopt models: their names, signatures and attributes, all from intrinsics.def. */
#pragma once

#include "ir/module.h"
#include "ir/operation.h"

enum {
  INTRINSIC_IS_LANEWISE = 1 << 0, /* On vectors it acts on each lane alone; `immarg` operands stay scalar. */
  INTRINSIC_COMMUTES = 1 << 1,    /* In its first two arguments. */
  INTRINSIC_IS_FREE = 1 << 2,     /* Leaves no machine code. */
};

bool intrinsic_has(Intrinsic intrinsic, unsigned properties);
/* Without "llvm." or type suffixes. */
const char *intrinsic_base_name(Intrinsic intrinsic);

/* What a function of this name is, whatever its type. */
Intrinsic intrinsic_from_name(String name);

/* The full name of an intrinsic with this function type, in `arena`; empty if the type does not fit. */
String intrinsic_name(Module *module, Arena *arena, Intrinsic intrinsic, Type function_type);

/* "llvm.", the base, and a suffix for each of the types, whose list ends with none. */
String intrinsic_name_with_suffixes(Module *module, Arena *arena, String base, const Type *overloads);
/* Tells ".i32" from ".element.unordered.atomic", which makes the name another intrinsic's. */
bool intrinsic_is_type_suffix(String suffix);

/* The attributes that LLVM gives every declaration of the intrinsic. */
AttributeList intrinsic_attributes(Module *module, Intrinsic intrinsic);

/* Finds or adds the declaration. The type must fit. */
Global intrinsic_declare(Module *module, Intrinsic intrinsic, Type function_type);
/* The same for any intrinsic, by its full name. */
Global intrinsic_declare_named(Module *module, Symbol name, Type function_type, AttributeList attributes);

/* Whether that argument is an `immarg`, and so stays scalar when the others are vectors. */
bool intrinsic_takes_literal(Intrinsic intrinsic, uint32_t position);
