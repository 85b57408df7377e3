/* What both readers do to the IR of older producers, so that the rest of nanopt sees only LLVM 22's.
 *
 * Only what nanopt itself interprets is upgraded. The rest, such as the intrinsics of one target, passes
 * through, and the LLVM that reads the output upgrades it. */
#pragma once

#include "ir/record.h"
#include "support/diagnostic.h"

/* Call it once the whole module is read. What it does not recognize is left to the verifier. Debug
 * information of an unknown version is dropped, with a warning. */
void upgrade_module(Module *module, const DiagnosticSink *sink);

/* Part of that: gives the modelled intrinsics today's names, signatures and attributes, and drops the
 * declarations of debug intrinsics, whose calls the readers turn into records. */
void upgrade_intrinsics(Module *module);

/* Declares what a call of this type means by the name, under today's name and type. None if nanopt cannot
 * tell. */
Global declare_current_intrinsic(Module *module, Symbol name, Type function_type);

/* The full name of an intrinsic that nanopt does not model, in the scratch arena; empty if it cannot tell. */
String unmodelled_intrinsic_name(Module *module, String name, Type function_type);

/* The debug record that has replaced calls of a function of this name, or RECORD_ERASED if none has. */
RecordKind record_kind_of_intrinsic(String name);

/* What LLVM 15 and its forerunners put on a function in place of `memory`. Together they allow only what each
 * of them allows. */
typedef struct OldMemoryAttribute {
  const char *keyword;
  uint8_t bitcode_code;
  MemoryEffects allowed;
} OldMemoryAttribute;

enum { OLD_MEMORY_ATTRIBUTE_COUNT = 6 };
extern const OldMemoryAttribute old_memory_attributes[OLD_MEMORY_ATTRIBUTE_COUNT];

/* The data layout that LLVM 22 assumes for a triple, in `arena`; empty if the architecture is unknown. */
String layout_for_triple(Arena *arena, String triple);

/* LLVM changes some outdated layouts whenever it reads bitcode. This makes those of its changes that move
 * data, so that nanopt and the back end agree on every offset. The result is in `arena`. */
String upgrade_layout(Arena *arena, String triple, String text);
