/* Plants up to three special values in grids of several kinds, and compares two builds of one argmax. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 256 * 256, TRIALS = 600 };

float peak(const float *grid, int *where);
float original(const float *grid, int *where);

static uint32_t random_below(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33) % limit;
}

static uint32_t bits_of(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

int main(void) {
  static const float backgrounds[] = {-1, 0.0F, -0.0F, NAN, -INFINITY};
  static const float planted[] = {5, 5, 0.0F, -0.0F, NAN, INFINITY, -INFINITY};
  static const uint32_t edges[] = {0, 1, 7, 8, 255, 256, CELLS - 9, CELLS - 1};
  static float cells[CELLS + 8];
  for (int trial = 0; trial < TRIALS; trial++) {
    float *grid = cells + random_below(8);
    for (int i = 0; i < CELLS; i++) grid[i] = backgrounds[trial % 5];
    for (uint32_t count = random_below(4); count; count--)
      grid[random_below(2) ? random_below(CELLS) : edges[random_below(8)]] = planted[random_below(7)];
    int got[2], want[2];
    if (bits_of(peak(grid, got)) != bits_of(original(grid, want)) || got[0] != want[0] || got[1] != want[1]) {
      printf("trial %d: (%d, %d) instead of (%d, %d)\n", trial, got[0], got[1], want[0], want[1]);
      return 1;
    }
  }
  return 0;
}
