/* Vectorized, this copy would meet a fault of LLVM 22's back end, which merges stores of lanes wrongly. */
// REQUIRES: avx2
// RUN: nanopt-cc -O3 -mavx2 -mllvm -force-vector-width=4 %s -o %t && %t
enum { COUNT = 64, FIELDS = 5 };

__attribute__((noinline)) int copy_until_negative(double *restrict out, const double *in, int count) {
  for (int i = 0; i < count; i++, in += FIELDS, out += FIELDS) {
    double a = in[0], b = in[1], c = in[2], d = in[3];
    if (a + b + c + d < 0) return i;
    out[0] = a, out[1] = b, out[2] = c, out[3] = d;
  }
  return count;
}

int main(void) {
  static double in[COUNT * FIELDS], out[COUNT * FIELDS];
  for (int i = 0; i < COUNT * FIELDS; i++) in[i] = i;
  int failures = copy_until_negative(out, in, COUNT) != COUNT;
  for (int i = 0; i < COUNT * FIELDS; i++) failures += out[i] != (i % FIELDS < 4 ? i : 0);
  return failures != 0;
}
