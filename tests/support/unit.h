/* What every unit test includes: cmocka, after the headers that it needs, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Declares a test without cmocka's state argument, which none of them uses. */
#define TEST(name) static void name(void **)

/* Start one as `(Random){seed}`; a seed gives the same numbers everywhere. */
typedef struct Random {
  uint64_t state;
} Random;

uint64_t random_next(Random *random);
uint32_t random_below(Random *random, uint32_t bound);
