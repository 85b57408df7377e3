/* What terms mean, by the Language Reference. This shares no arithmetic with the optimizer.
 *
 * Integers have at most 64 bits. Floats are half, float or double, held as the host's doubles, and NaNs
 * differ only in their signs. Where the IR leaves a choice (an undef value, the sign of a computed NaN, a
 * zero under `nsz`), an evaluation takes the next bit of `choices`. */
#pragma once

#include "simplify/rule.h"

typedef struct Datum {
  union {
    uint64_t bits;
    double real;
  };
  bool is_poison;
} Datum;

/* The value of a variable, or the cached one of a constant term. Each use of an undef one sees either. */
typedef struct Binding {
  Datum value, other;
  bool is_bound, is_undef;
} Binding;

typedef struct World {
  const Term *terms;
  uint32_t widths[MAX_RULE_TYPES];
  bool is_float[MAX_RULE_TYPES];
  Flags optional; /* The optional flags that are present. */
  Binding bindings[MAX_RULE_TERMS];

  uint32_t choices, choice_count;
  bool is_undefined; /* Some operation had undefined behaviour. */
  bool has_rounded;
} World;

Datum evaluate(World *world, unsigned term);
double round_to_width(long double number, uint32_t width);
