/* Checks a module against the rules of the Language Reference. */
#pragma once

#include "ir/function.h"
#include "support/diagnostic.h"

/* All report the first broken rule, naming the function and the instruction, and then return false. */
bool verify_module(Module *module, const DiagnosticSink *sink);
/* Leaves out the rules for metadata nodes as such, which would take a walk over most of the module. */
bool verify_function(Function *fn, const DiagnosticSink *sink);
/* For a module that was just read. As in LLVM, invalid debug information is removed with a warning. */
bool verify_input(Module *module, const DiagnosticSink *sink);
