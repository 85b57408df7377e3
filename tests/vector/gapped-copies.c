/* Vectorized, this copy would meet a fault of LLVM 22's back end, which merges stores of lanes wrongly. */
// REQUIRES: avx2
// RUN: nanopt-cc -O3 -mavx2 -mllvm -force-vector-width=4 %s -o %t && %t
enum { COUNT = 64, FIELDS = 5 };

__attribute__((noinline)) int copy_until_negative(double *restrict out, const double *in, const double *keys,
                                                  int count) {
  for (int i = 0; i < count; i++, in += FIELDS, out += FIELDS) {
    out[0] = in[0], out[1] = in[1], out[2] = in[2], out[3] = in[3];
    if (keys[i] < 0) return i;
  }
  return count;
}

int main(void) {
  static double in[COUNT * FIELDS], out[COUNT * FIELDS];
  for (int i = 0; i < COUNT * FIELDS; i++) in[i] = i;
  int failures = copy_until_negative(out, in, in, COUNT) != COUNT;
  for (int i = 0; i < COUNT * FIELDS; i++) failures += out[i] != (i % FIELDS < 4 ? i : 0);
  return failures != 0;
}
