/* Everyday loops get the instructions that are made for them. stress/loops.test checks what they compute. */
// RUN: nanopt-cc --target=x86_64-linux-gnu -march=x86-64-v3 -O2 -S %s -o - | FileCheck %s

// CHECK-LABEL: subtract_samples:
// CHECK: vpsubsw
void subtract_samples(short *restrict out, const short *a, const short *b, long n) {
  for (long i = 0; i < n; i++) {
    int difference = a[i] - b[i];
    out[i] = (short)(difference > 32767 ? 32767 : difference < -32768 ? -32768 : difference);
  }
}

// CHECK-LABEL: multiply_alphas:
// CHECK: vpmulhuw
void multiply_alphas(unsigned char *restrict out, const unsigned char *a, const unsigned char *b, long n) {
  for (long i = 0; i < n; i++) out[i] = (unsigned char)((a[i] * b[i] + 127) / 255);
}

// CHECK-LABEL: count_lines:
// CHECK: vpmovmskb
// CHECK: popcnt
long count_lines(const char *text, long n) {
  long count = 0;
  for (long i = 0; i < n; i++) count += text[i] == '\n';
  return count;
}

// CHECK-LABEL: scale_colours:
// CHECK-NOT: {{vshufp|vperm|vunpck}}
// CHECK: vmulps {{.*}}ymm
// CHECK-NOT: {{vshufp|vperm|vunpck}}
// CHECK: .size
void scale_colours(float (*pixels)[4], long n) {
  for (long i = 0; i < n; i++) pixels[i][0] *= 3, pixels[i][1] *= 5, pixels[i][2] *= 6, pixels[i][3] *= 7;
}
