/* What passes may ask about calls of the C library. */
#pragma once

#include "ir/function.h"

/* Whether this is a plain call of a function that library.c knows, with the type that it knows. */
bool is_library_call(const Function *fn, Value value);

/* The constant text at a pointer, without the NUL that follows it. */
bool constant_text_at(Function *fn, Value pointer, String *text);
