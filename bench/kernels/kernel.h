/* Every kernel reads x[0..n) and y[0..n), and writes results to out[0..max(n,8)) and at[0..4).
   The suffix of its name gives the element type. n is at least 1. */
#include <math.h>
#include <stdint.h>

#define OPTIONAL __attribute__((unused))
#define KERNEL(name, T) void name(const T *x, OPTIONAL const T *y, OPTIONAL T *out, OPTIONAL long *at, long n)
