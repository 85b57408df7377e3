/* More loops that select or search, in other spellings and types than those of scans.c. */
#include "kernel.h"

KERNEL(brightest_u8, uint8_t) {
  int level = -1;
  long where = -1;
  for (long i = 0; i < n; i++)
    if (x[i] > level) level = x[i], where = i;
  at[0] = where, at[1] = level;
}

KERNEL(wide_accumulator_f32, float) {
  double least = 1e300;
  int where = -1;
  for (int i = 0; i < n; i++)
    if (least > x[i]) least = x[i], where = i;
  out[0] = (float)least, at[0] = where;
}

KERNEL(peak_sample_i16, int16_t) {
  int peak = 0;
  long where = 0;
  for (long i = 0; i < n; i++) {
    int size = x[i] < 0 ? -x[i] : x[i];
    if (size >= peak) peak = size, where = i;
  }
  at[0] = where, at[1] = peak;
}

KERNEL(closest_to_target_f64, double) {
  long best = 0;
  for (long i = 1; i < n; i++)
    if (fabs(x[i] - 0.3) < fabs(x[best] - 0.3)) best = i;
  at[0] = best;
}

KERNEL(masked_argmin_f32, float) {
  float least = INFINITY;
  long best = -1;
  for (long i = 0; i < n; i++)
    if (y[i] > 0 && x[i] < least) least = x[i], best = i;
  at[0] = best;
}

KERNEL(ratio_test_f64, double) {
  double step = INFINITY;
  long leaving = -1;
  for (long i = 0; i < n; i++) {
    if (y[i] <= 1e-9) continue;
    double ratio = x[i] / y[i];
    if (ratio < step) step = ratio, leaving = i;
  }
  out[0] = step, at[0] = leaving;
}

KERNEL(first_unset_f32, float) {
  long best = -1;
  float most = 0;
  for (long i = 0; i < n; i++)
    if (best < 0 || x[i] > most) best = i, most = x[i];
  out[0] = most, at[0] = best;
}

KERNEL(else_if_range_f32, float) {
  float low = x[0], high = x[0];
  for (long i = 1; i < n; i++) {
    if (x[i] < low) low = x[i];
    else if (x[i] > high) high = x[i];
  }
  out[0] = low, out[1] = high;
}

KERNEL(both_ends_i32, int32_t) {
  const int32_t *least = x, *most = x;
  for (const int32_t *p = x + 1; p < x + n; p++) {
    if (*p < *least) least = p;
    if (!(*p < *most)) most = p;
  }
  at[0] = least - x, at[1] = most - x;
}

KERNEL(complex_pivot_f32, float) {
  float most = -1;
  long best = 0;
  for (long i = 0; i < n / 2; i++) {
    float size = fabsf(x[2 * i]) + fabsf(x[2 * i + 1]);
    if (size > most) most = size, best = i;
  }
  at[0] = best;
}

KERNEL(backward_argmax_f64, double) {
  long best = n - 1;
  double most = x[best];
  for (long i = n - 1; i-- > 0;)
    if (x[i] > most) most = x[i], best = i;
  at[0] = best;
}

KERNEL(two_nearest_f32, float) {
  float first = INFINITY, second = INFINITY;
  long first_at = -1, second_at = -1;
  for (long i = 0; i < n; i++) {
    float distance = (x[i] - y[i]) * (x[i] - y[i]);
    if (distance < first) second = first, second_at = first_at, first = distance, first_at = i;
    else if (distance < second) second = distance, second_at = i;
  }
  at[0] = first_at, at[1] = second_at;
}

KERNEL(largest_jump_f32, float) {
  float previous = x[0], largest = 0;
  long where = 0;
  for (long i = 1; i < n; i++) {
    float jump = x[i] - previous;
    if (jump > largest) largest = jump, where = i;
    previous = x[i];
  }
  out[0] = largest, at[0] = where;
}

KERNEL(largest_of_two_f32, float) {
  float most = 0;
  for (long i = 0; i < n; i++) {
    if (fabsf(x[i]) > most) most = fabsf(x[i]);
    if (fabsf(y[i]) > most) most = fabsf(y[i]);
  }
  out[0] = most;
}

KERNEL(drawdown_f64, double) {
  double peak = x[0], worst = 0;
  for (long i = 1; i < n; i++) {
    if (x[i] > peak) peak = x[i];
    if (peak - x[i] > worst) worst = peak - x[i];
  }
  out[0] = worst;
}

KERNEL(modes_i16, int16_t) {
  int most = INT16_MIN, ties = 0;
  for (long i = 0; i < n; i++) {
    if (x[i] > most) most = x[i], ties = 1;
    else if (x[i] == most) ties++;
  }
  at[0] = most, at[1] = ties;
}

KERNEL(all_close_f32, float) {
  at[0] = 1;
  for (long i = 0; i < n; i++)
    if (fabsf(x[i] - y[i]) > 4) {
      at[0] = 0;
      break;
    }
}

KERNEL(last_outside_f64, double) {
  long i = n - 1;
  while (i >= 0 && !(x[i] < -2 || x[i] > 2)) i--;
  at[0] = i;
}

KERNEL(indices_above_i32, int32_t) {
  int count = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > y[i]) out[count++] = i;
  at[0] = count;
}

KERNEL(row_maxima_f32, float) {
  for (long row = 0; row < n / 10; row++) {
    float most = -INFINITY;
    for (int column = 0; column < 10; column++)
      if (x[10 * row + column] > most) most = x[10 * row + column];
    out[row] = most;
  }
}
