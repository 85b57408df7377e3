/* Finds the largest of 4,096 floats and its position, and times that.
 *
 * The loop is plain C, and its answer is exact: the first of equal elements wins, and NaNs are passed over.
 * Prints the answer, and on a second line the nanoseconds for one call. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long argmax(const float *x, long count) {
  long best = 0;
  float largest = x[0];
  for (long i = 1; i < count; i++) {
    if (x[i] > largest) {
      largest = x[i];
      best = i;
    }
  }
  return best;
}

enum { COUNT = 4096, ROUNDS = 50, CALLS = 1000 };

static double nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void) {
  static float x[COUNT];
  for (int i = 0; i < COUNT; i++) x[i] = i % 100 == 99 ? NAN : (float)(lrand48() % 1000) / 8; /* With ties. */

  long (*volatile find)(const float *, long) = argmax; /* Keeps every call from being optimized away. */
  long best = 0;
  double fastest = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    double start = nanoseconds();
    for (int call = 0; call < CALLS; call++) best = find(x, COUNT);
    fastest = fmin(fastest, (nanoseconds() - start) / (double)CALLS);
  }
  printf("x[%ld] = %g\n%.0f\n", best, x[best], fastest);
  return 0;
}
