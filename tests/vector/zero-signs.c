/* `maxnum` and `minnum` order -0 below +0. Scalar x86 code does not, so the expected bits are spelled out. */
// REQUIRES: x86_64
// RUN: nanopt-cc -O2 -march=native -fno-math-errno %s -o %t && %t
// RUN: nanopt-cc -O2 -fno-math-errno %s -o %t && %t
#include <math.h>
#include <stdio.h>

enum { LENGTH = 256 };

__attribute__((noinline)) static float greatest(const float *x, float m) {
  for (int i = 0; i < LENGTH; i++) m = fmaxf(m, x[i]);
  return m;
}

__attribute__((noinline)) static float least(const float *x, float m) {
  for (int i = 0; i < LENGTH; i++) m = fminf(x[i], m);
  return m;
}

/* The first element replaces the start, so that says nothing about which zero may win. */
__attribute__((noinline)) static float first_greatest(const float *x) {
  float m = 0;
  for (int i = 0, seen = 0; i < LENGTH; i++)
    if (x[i] != -2) m = !seen || x[i] > m ? x[i] : m, seen = 1;
  return m;
}

static int failures;

static void expect(float got, float want, int position) {
  if (isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want)) return;
  printf("%g instead of %g, with the odd one at %d\n", (double)got, (double)want, position);
  failures++;
}

static const float *planted(float background, int position, float odd) {
  static float x[LENGTH];
  for (int i = 0; i < LENGTH; i++) x[i] = i == position ? odd : background;
  return x;
}

int main(void) {
  for (int i = 0; i < LENGTH; i++) {
    expect(greatest(planted(-0.0F, i, 0.0F), -1), 0.0F, i);
    expect(greatest(planted(0.0F, i, -0.0F), -1), 0.0F, i);
    expect(greatest(planted(-1, i, -0.0F), -1), -0.0F, i);
    expect(least(planted(0.0F, i, -0.0F), 1), -0.0F, i);
    expect(least(planted(NAN, i, 0.0F), 1), 0.0F, i);
    expect(greatest(planted(NAN, i, -INFINITY), NAN), -INFINITY, i);
    expect(greatest(planted(NAN, i, NAN), NAN), NAN, i);
    expect(greatest(planted(__builtin_nansf(""), i, 3), 2), 3, i);
    float zeros[LENGTH];
    for (int j = 0; j < LENGTH; j++) zeros[j] = j < i ? -1 : j == i ? -0.0F : 0.0F;
    expect(first_greatest(zeros), -0.0F, i);
  }
  return failures != 0;
}
