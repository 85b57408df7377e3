/* What the machine that a function is compiled for can do with vectors, from the module's triple and the
 * function's "target-cpu", "target-features" and "prefer-vector-width". */
#pragma once

#include "ir/function.h"

enum {
  TARGET_MASK_REGISTERS = 1 << 0, /* Masks are bits, and masked loads and stores cost no more than others. */
  TARGET_WIDE_COMPARE = 1 << 1,   /* Compares 64-bit integers. */
  TARGET_ROUNDING = 1 << 2,       /* floor, ceil and their kin. */
  TARGET_FMA = 1 << 3,
  TARGET_VARIABLE_SHIFT = 1 << 4, /* A count for each lane. */
  TARGET_WIDE_MULTIPLY = 1 << 5,  /* Multiplies and converts 64-bit integers. */
  TARGET_IEEE_MAXIMUM = 1 << 6,   /* llvm.maximum and llvm.minimum are single instructions. */
  TARGET_GROUPED_SUMS = 1 << 7,   /* x86's psadbw and pmaddwd. */
  TARGET_PERMUTE = 1 << 8,        /* Rearranges eight 32-bit lanes by indices in a register. */
  TARGET_BIT_COUNT = 1 << 9,      /* Counts the lanes of a mask in two instructions. */
};

typedef struct Target {
  const char *name;       /* Null if nothing is known. */
  uint32_t register_bits; /* 0 if there are no vectors. */
  uint32_t register_count;
  /* The narrowest elements that these take, in bits; 0 if the target lacks them. */
  uint32_t masked_access_width, compress_width;
  uint32_t page_size; /* Memory is readable or not in aligned units of at least this; 0 if unknown. */
  unsigned abilities;
} Target;

Target target_of(const Function *fn);

static inline bool target_has(const Target *target, unsigned ability) { return target->abilities & ability; }

static inline bool target_masks_accesses(const Target *target, uint64_t element_bits) {
  return target->masked_access_width && element_bits >= target->masked_access_width;
}

/* The function that sums the distances of two vectors of bytes, eight to each 64-bit lane. They have 16 to
 * as many lanes as a register holds. Only for TARGET_GROUPED_SUMS. */
Global declare_byte_distances(Module *module, uint32_t lanes);

/* Tells the back end that the function now holds vectors this wide, which some processors' tuning would
 * otherwise split. */
void target_note_vector_width(Function *fn, uint32_t bits);
