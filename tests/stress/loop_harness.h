/* What generated loops and the harness that runs them agree on. */
#pragma once

#include <stdint.h>

enum { RESULT_COUNT = 24 };

typedef enum Element { F16, F32, F64, I8, I16, I32, I64 } Element;

/* Reads `x` and `y` and writes `out`, `n` elements each. Leaves elements in `values` and numbers in `at`. */
typedef void LoopFunction(const void *x, const void *y, void *out, void *values, int64_t *at, int64_t n);

typedef struct LoopCase {
  LoopFunction *function;
  const char *name;
  Element element;
  /* The loop stops at the element 77 in `x`, wherever it is, so `n` may overstate the arrays' length. */
  int has_sentinel;
} LoopCase;

/* The same source compiled twice. Both lists end in a null function. */
extern const LoopCase reference_cases[], candidate_cases[];
