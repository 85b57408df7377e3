/* Loops that select, search or track an extreme, written the way applications write them. */
#include "kernel.h"

KERNEL(fmax_f32, float) {
  float m = -1e7f;
  for (long i = 0; i < n; i++) m = fmaxf(m, x[i]);
  out[0] = m;
}

KERNEL(fmin_f64, double) {
  double m = INFINITY;
  for (long i = 0; i < n; i++) m = fmin(x[i], m);
  out[0] = m;
}

KERNEL(max_ternary_f32, float) {
  float m = x[0];
  for (long i = 1; i < n; i++) m = x[i] > m ? x[i] : m;
  out[0] = m;
}

/* The operands are the other way round: a NaN replaces m, and the next element replaces the NaN. */
KERNEL(max_macro_f32, float) {
  float m = -INFINITY;
  for (long i = 0; i < n; i++) m = m > x[i] ? m : x[i];
  out[0] = m;
}

KERNEL(range_f64, double) {
  double lo = x[0], hi = x[0];
  for (long i = 1; i < n; i++) {
    if (x[i] < lo) lo = x[i];
    if (x[i] > hi) hi = x[i];
  }
  out[0] = lo, out[1] = hi;
}

KERNEL(absmax_f32, float) {
  float m = 0;
  for (int i = 0; i < n; i++) {
    float a = fabsf(x[i]);
    if (a > m) m = a;
  }
  out[0] = m;
}

KERNEL(nanmax_count_f64, double) {
  double m = -INFINITY;
  long seen = 0;
  for (long i = 0; i < n; i++) {
    if (isnan(x[i])) continue;
    seen++;
    if (x[i] >= m) m = x[i];
  }
  out[0] = m, at[0] = seen;
}

KERNEL(max_sticky_nan_f32, float) {
  float m = x[0];
  for (long i = 1; i < n; i++) m = (m >= x[i] || isnan(m)) ? m : x[i];
  out[0] = m;
}

KERNEL(argmax_f32, float) {
  float m = x[0];
  int best = 0;
  for (int i = 1; i < n; i++)
    if (x[i] > m) m = x[i], best = i;
  out[0] = m, at[0] = best;
}

KERNEL(argmin_last_f64, double) {
  double m = INFINITY;
  long best = -1;
  for (long i = 0; i < n; i++)
    if (x[i] <= m) m = x[i], best = i;
  out[0] = m, at[0] = best;
}

KERNEL(argmax_reload_f32, float) {
  long best = 0;
  for (long i = 1; i < n; i++)
    if (x[i] > x[best]) best = i;
  at[0] = best;
}

KERNEL(argmax_by_equality_f32, float) {
  float m = -INFINITY;
  int best = 0;
  for (int i = 0; i < n; i++) {
    m = m > x[i] ? m : x[i];
    if (m == x[i]) best = i;
  }
  at[0] = best;
}

KERNEL(argmax_grid_f32, float) {
  const float (*grid)[64] = (const float (*)[64])x;
  float m = x[0];
  int row = 0, col = 0;
  for (int i = 0; i < n / 64; i++)
    for (int j = 0; j < 64; j++)
      if (grid[i][j] > m) m = grid[i][j], row = i, col = j;
  out[0] = m, at[0] = row, at[1] = col;
}

KERNEL(argmax_unrolled_f32, float) {
  float m = -INFINITY;
  long best = -1;
  for (long i = 0; i + 4 <= n; i += 4) {
    if (x[i] > m) m = x[i], best = i;
    if (x[i + 1] > m) m = x[i + 1], best = i + 1;
    if (x[i + 2] > m) m = x[i + 2], best = i + 2;
    if (x[i + 3] > m) m = x[i + 3], best = i + 3;
  }
  out[0] = m, at[0] = best;
}

KERNEL(pivot_f64, double) {
  double m = fabs(x[0]);
  long best = 0;
  for (long i = 1; i < n; i++)
    if (fabs(x[i]) > m) best = i, m = fabs(x[i]);
  at[0] = best;
}

KERNEL(signed_peak_blocks_f32, float) {
  for (long b = 0; b < n / 32; b++) {
    float size = 0, peak = 0;
    for (int j = 0; j < 32; j++) {
      float v = x[b * 32 + j];
      if (size < fabsf(v)) size = fabsf(v), peak = v;
    }
    out[b] = peak;
  }
}

KERNEL(nearest_f32, float) {
  float least = INFINITY;
  long best = -1;
  for (long i = 0; i < n; i++) {
    float dx = x[i] - 0.25f, dy = y[i] + 0.5f, d = dx * dx + dy * dy;
    if (d < least) least = d, best = i;
  }
  out[0] = least, at[0] = best;
}

KERNEL(argmax_stop_at_nan_f32, float) {
  float m = x[0];
  long best = 0;
  if (!isnan(m))
    for (long i = 1; i < n; i++)
      if (!(x[i] <= m)) {
        m = x[i], best = i;
        if (isnan(m)) break;
      }
  at[0] = best;
}

KERNEL(argmax_i32, int32_t) {
  int32_t m = INT32_MIN;
  int best = 0;
  for (int i = 0; i < n; i++)
    if (x[i] > m) m = x[i], best = i;
  out[0] = m, at[0] = best;
}

KERNEL(argmin_u8, uint8_t) {
  uint8_t m = x[0];
  long best = 0;
  for (long i = 1; i < n; i++)
    if (x[i] < m) m = x[i], best = i;
  out[0] = m, at[0] = best;
}

KERNEL(find_above_f32, float) {
  long i = 0;
  while (i < n && !(x[i] > 2.0f)) i++;
  at[0] = i;
}

KERNEL(any_infinite_f64, double) {
  for (long i = 0; i < n; i++)
    if (isinf(x[i])) {
      at[0] = 1;
      return;
    }
  at[0] = 0;
}

KERNEL(last_negative_f32, float) {
  float v = 0;
  for (long i = 0; i < n; i++)
    if (x[i] < 0) v = y[i];
  out[0] = v;
}

KERNEL(bounding_box_f32, float) {
  float lo[3] = {INFINITY, INFINITY, INFINITY}, hi[3] = {-INFINITY, -INFINITY, -INFINITY};
  for (long p = 0; p < n / 3; p++)
    for (int k = 0; k < 3; k++) {
      float v = x[3 * p + k];
      if (v < lo[k]) lo[k] = v;
      if (v > hi[k]) hi[k] = v;
    }
  for (int k = 0; k < 3; k++) out[k] = lo[k], out[3 + k] = hi[k];
}

KERNEL(top_two_f32, float) {
  float first = -INFINITY, second = -INFINITY;
  for (long i = 0; i < n; i++) {
    if (x[i] > first) second = first, first = x[i];
    else if (x[i] > second) second = x[i];
  }
  out[0] = first, out[1] = second;
}

KERNEL(running_max_f32, float) {
  float m = -INFINITY;
  for (long i = 0; i < n; i++) {
    if (x[i] > m) m = x[i];
    out[i] = m;
  }
}

KERNEL(keep_positive_f32, float) {
  long kept = 0;
  for (long i = 0; i < n; i++)
    if (x[i] > 0) out[kept++] = x[i];
  at[0] = kept;
}

KERNEL(relax_and_residual_f64, double) {
  double worst = 0;
  for (long i = 1; i < n - 1; i++) {
    out[i] = 0.5 * (x[i - 1] + x[i + 1]) + y[i];
    double change = fabs(out[i] - x[i]);
    if (change > worst) worst = change;
  }
  out[0] = worst;
}
