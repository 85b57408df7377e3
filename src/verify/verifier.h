/* Checks a module against the rules of the Language Reference. */
#pragma once

#include "ir/function.h"
#include "support/diagnostic.h"

/* Both report the first broken rule, naming the function and the instruction, and then return false. */
bool verify_module(Module *module, const DiagnosticSink *sink);
bool verify_function(Function *fn, const DiagnosticSink *sink);
