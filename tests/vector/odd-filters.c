/* LLVM 22's back end fails on some compressions that it has no instruction for, so those are not asked of it.
 */
// DEFINE: %{narrow} = --target=x86_64-linux-gnu -O2 -mllvm -force-vector-width=8 -Rpass=loop-vectorize -c %s
// RUN: nanopt-cc -march=x86-64 %{narrow} -o %t.o 2>&1 | FileCheck %s
// RUN: nanopt-cc -march=x86-64-v4 %{narrow} -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-2: carrying a filter

char *keep_bytes(const char *x, char *out, int n) {
  for (int i = 0; i < n; i++)
    if (x[i] > ' ') *out++ = x[i];
  return out;
}

float *keep_floats(const float *x, float *out, int n) {
  for (int i = 0; i < n; i++)
    if (x[i] > 0) *out++ = x[i];
  return out;
}
