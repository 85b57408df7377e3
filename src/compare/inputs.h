/* Seeded inputs, aimed at what optimizers get wrong.
 *
 * Each trial draws a style first, so that it has a character: all ties, a rising series with one NaN in it,
 * buffers that overlap. Early trials are short, so that the first counterexample is a small one.
 *
 * Where the pointers lead mostly decides whether a function is defined and comes to an end. So that is drawn
 * from a seed of its own, the plan, and a plan that has served can be used again with other numbers. */
#pragma once

#include "interpret/interpret.h"

typedef struct Number {
  Bits bits;
  Type type; /* A float type, or none for an integer, which is sign-extended. */
} Number;

typedef Array(Number) NumberArray;

/* Adds the numbers that the function mentions. */
void collect_numbers(Arena *arena, Function *fn, NumberArray *numbers);

typedef enum Series {
  SERIES_WILD,
  SERIES_FLAT,
  SERIES_FEW,
  SERIES_SPREAD,
  SERIES_RISING,
  SERIES_FALLING,
  SERIES_COUNT
} Series;

typedef struct Inputs {
  uint64_t random, plan;
  NumberArray mentioned;
  Number recent[4];
  uint32_t drawn; /* How many lanes so far. */

  uint32_t longest;     /* If not 0, integer arguments are mostly lengths up to this. */
  Series series;        /* What memory holds. */
  int32_t series_start; /* Its least or first value. */
  uint32_t surprises;   /* How many elements in 256 are wild instead. */
  uint32_t granule;     /* The alignment of pointers. */
  bool may_overlap, may_be_poison;
  bool has_ranges; /* A pointer is often the end of an earlier one's buffer. */
  bool wants_vast_buffers;
  bool is_huge; /* Wild integers, and some addresses, are near their limits. */

  bool has_overlap;
  uint32_t object_count;
} Inputs;

/* With `prefers_short`, few trials have huge integers, which would make loops run for too long. */
Inputs inputs_start(uint64_t seed, uint64_t plan, uint32_t trial, NumberArray mentioned, bool prefers_short);

/* An argument, or the result of a call, that keeps its attributes if that is easy. */
void draw_value(Inputs *inputs, Machine *machine, AttributeSet attributes, Datum value);
Lane draw_element(Inputs *inputs, Machine *machine, const Slot *slot);
/* Shrinks the objects that were drawn to what the run needed of them, and makes those it only read constant.
 */
void tighten_objects(Memory *memory);
