/* Float literals of IR text.
 *
 *                   LLVM 22                                  LLVM 23 adds
 *   Decimal         a double that the type holds exactly     any value, rounded to the type
 *   Bit pattern     0x (a double, likewise), 0xH, 0xR,       f0x with the type's own bits
 *                   0xK, 0xL, 0xM
 *   Others                                                   0x1.8p3, +inf, -qnan, +nan(0x1), +snan(0x1) */
#pragma once

#include "number/float.h"

typedef enum FloatSpelling { FLOAT_SPELLING_LLVM_22, FLOAT_SPELLING_LLVM_23 } FloatSpelling;

/* The length of the float literal that starts `text`, or 0 if none does. An integer is not one. */
size_t float_literal_length(String text);

typedef struct ParsedFloat {
  Float value;
  FloatSpelling spelling; /* The oldest that allows the literal. */
  const char *error;      /* Null, or why the literal is no value of the format. */
} ParsedFloat;

/* `literal` is what `float_literal_length` measured. The arena is left as it was. */
ParsedFloat float_parse(Arena *scratch, FloatFormat format, String literal);

/* Prints as that version of LLVM does, except that odd x86_fp80 encodings keep their bits. */
void float_print(Buffer *buffer, Float a, FloatSpelling spelling);
