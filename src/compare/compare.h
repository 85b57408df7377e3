/* Tests whether one module refines another: runs each function of both on the same inputs, and looks for
 * something that the second does and the first cannot. Finding nothing proves nothing. */
#pragma once

#include "ir/module.h"
#include "support/buffer.h"

enum { DEFAULT_INPUT_COUNT = 256 };

typedef struct CompareOptions {
  unsigned input_count; /* To try on each function. Fewer are tried if they take long. */
  unsigned seed;
} CompareOptions;

/* Start one with its two buffers. */
typedef struct Comparison {
  Buffer omissions;                       /* A line for each function that could not be checked. */
  Buffer differences;                     /* A counterexample for each function that has one. */
  uint32_t checked, differing, unchecked; /* Functions. */
  uint64_t inputs;                        /* On which both ran, with the first well defined. */
  Global first_differing;                 /* In the first module. */
} Comparison;

/* Local functions are checked only through their callers, since an optimizer may change what they do. */
void compare_modules(Module *before, Module *after, const CompareOptions *options, Comparison *comparison);
/* The same for one function of the first module, on the same inputs. */
void compare_function(Module *before, Global function, Module *after, const CompareOptions *options,
                      Comparison *comparison);
/* Gathers the omissions, the differences and a line with the counts in the first of their buffers. Call it
 * once. */
String comparison_report(Comparison *comparison);
