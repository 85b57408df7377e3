/* Each strategy is chosen for the loops that it is meant for. stress/loops.test checks what they compute. */
// DEFINE: %{remarks} = -Rpass=loop-vectorize -Rpass-missed=loop-vectorize -fno-caret-diagnostics
// RUN: nanopt-cc --target=x86_64-linux-gnu -march=x86-64-v4 -O3 %{remarks} -c %s -o %t.o 2>&1 | FileCheck %s

float macro_maximum(const float *x, long n) {
  float m = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying an extreme [
  for (long i = 0; i < n; i++) m = m > x[i] ? m : x[i];
  return m;
}

const double *largest_magnitude(const double *first, const double *end) {
  const double *best = first;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying an extreme and where it is [
  for (const double *p = first; p != end; p++)
    if (__builtin_fabs(*best) < __builtin_fabs(*p)) best = p;
  return best;
}

int brightest(const unsigned char (*image)[640], int rows) {
  int level = -1, row = 0, column = 0;
  for (int y = 0; y < rows; y++)
    // CHECK-DAG: :[[#@LINE+1]]:{{.*}} its rows are run as one
    for (int x = 0; x < 640; x++)
      if (image[y][x] >= level) level = image[y][x], row = y, column = x;
  return row * 640 + column;
}

float runner_up(const float *x, int n) {
  float first = __builtin_inff(), second = first;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying the best few [
  for (int i = 0; i < n; i++) {
    if (!(x[i] < second)) continue;
    if (x[i] < first) second = first, first = x[i];
    else second = x[i];
  }
  return second;
}

int count_ties(const int *x, int n) {
  int most = 0, ties = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying a value that seldom changes [
  for (int i = 0; i < n; i++) {
    if (x[i] > most) most = x[i], ties = 0;
    ties += x[i] == most;
  }
  return ties;
}

int last_gap(const short *x, int n) {
  int gap = -1;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying the last match [
  for (int i = 0; i < n; i++)
    if (!x[i]) gap = i;
  return gap;
}

void offsets(const unsigned *sizes, unsigned *starts, int n) {
  unsigned total = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying a running value; overlap is checked at run time [
  for (int i = 0; i < n; i++) {
    unsigned size = sizes[i];
    starts[i] = total;
    total += size;
  }
}

int *indices_of(const float *x, int n, float limit, int *found) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying a filter [
  for (int i = 0; i < n; i++)
    if (x[i] > limit) *found++ = i;
  return found;
}

/* The second statement must run first, since it reads what the first overwrites one iteration later. */
void reordered(float *restrict a, float *restrict b, int n) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} vectorized loop
  for (int i = 0; i < n; i++) {
    a[i] *= 2;
    b[i] += a[i + 1];
  }
}

void chained(float *a, int n) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} loop not vectorized
  for (int i = 0; i < n; i++) a[i + 1] = a[i] * a[i];
}

float ordered_sum(const float *x, int n) {
  float sum = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} loop not vectorized: it adds or multiplies floats in order
  for (int i = 0; i < n; i++) sum += x[i];
  return sum;
}

void promised_apart(float *out, const float *in, const int *places, int n) {
  // CHECK-DAG: :[[#@LINE+4]]:{{.*}} vectorized loop (vectorization width: 16, interleaved count: {{[0-9]+}}) [
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#endif
  for (int i = 0; i < n; i++) out[i] = in[places[i]];
}

void range_through_pointers(const float *x, int n, float *least, float *most) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} an extreme and where it is; stores to fixed places wait until it ends
  for (int i = 0; i < n; i++) {
    if (x[i] < *least) *least = x[i];
    if (x[i] > *most) *most = x[i];
  }
}

int nearest_unvisited(const double *distance, const char *visited, int n) {
  int best = -1;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying an extreme and where it is; it starts in scalar code
  for (int i = 0; i < n; i++)
    if (!visited[i] && (best < 0 || distance[i] < distance[best])) best = i;
  return best;
}

float largest_before_marker(const float *x, const int *markers, int n) {
  float m = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying an extreme; it may leave early
  for (int i = 0; i < n && !markers[i]; i++) m = x[i] > m ? x[i] : m;
  return m;
}

void fill_gaps(float *x, int n) {
  float latest = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying the latest match [
  for (int i = 0; i < n; i++) x[i] = latest = __builtin_isnan(x[i]) ? latest : x[i];
}

int drop_zeros(int *x, int n) {
  int count = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} carrying a filter
  for (int i = 0; i < n; i++) {
    int element = x[i];
    x[count] = element;
    count += element != 0;
  }
  return count;
}

void unrolled_by_three(float *restrict out, const float *x, long n) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} vectorized loop (vectorization width: 16, interleaved count: 4) [
  for (long i = 0; i + 2 < n; i += 3) {
    out[i] += x[i];
    out[i + 1] += x[i + 1];
    out[i + 2] += x[i + 2];
  }
}

void winning_classes(const float (*scores)[10], int *restrict classes, int n) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}} vectorized loop
  for (int i = 0; i < n; i++) {
    int best = 0;
    float top = scores[i][0];
    for (int c = 1; c < 10; c++)
      if (scores[i][c] > top) top = scores[i][c], best = c;
    classes[i] = best;
  }
}
