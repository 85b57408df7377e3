// The loops of ../from-c.test, each with what is expected of it.

void opaque(long);

// One block, one wide counter, and a bound that is loaded and extended once.
// CHECK-LABEL: @scale(
// CHECK:       load i32, ptr %n
// CHECK-NOT:   load i32
// CHECK:       phi i64
// CHECK-NOT:   {{phi|ext |load i32}}
// CHECK:       icmp {{eq|ne}} i64
// CHECK-NEXT:  br i1 {{.*}} !llvm.loop
void scale(float *x, const int *n) {
  for (int i = 0; i < *n; i++) x[2 * i + 1] *= 3;
}

// CHECK-LABEL: @unsigned_range(
// CHECK:       phi i64
// CHECK-NOT:   zext
// CHECK:       !llvm.loop
void unsigned_range(float *x, unsigned from, unsigned to) {
  for (unsigned i = from; i < to; i++) x[i] *= 3;
}

// This counter may wrap, and has to stay narrow.
// CHECK-LABEL: @wrapping(
// CHECK:       phi i32
// CHECK:       zext i32
void wrapping(float *x, unsigned from, unsigned to) {
  for (unsigned i = from; i != to; i++) x[i] *= 3;
}

// CHECK-LABEL: @checked(
// CHECK-NOT:   @opaque
// CHECK:       ret void
void checked(float *x, unsigned long n) {
  for (unsigned long i = n; i > 0; i--) {
    if (i - 1 >= n) opaque(0);
    x[i - 1] *= 3;
  }
}

// CHECK-LABEL: @accumulate(
// CHECK:       load i64, ptr %sum
// CHECK:       {{^}}for.body:
// CHECK-NOT:   ptr %sum
// CHECK:       !llvm.loop
void accumulate(long *sum, const int *x, long n) {
  for (long i = 0; i < n; i++) *sum += x[i];
}

// No store may appear on a path that had none.
// CHECK-LABEL: @sometimes(
// CHECK-NOT:   store
// CHECK:       {{^}}if.then:
// CHECK-NEXT:  store i64
// CHECK-NOT:   store
// CHECK:       {{^}}}
void sometimes(long *found, const int *x, long n) {
  for (long i = 0; i < n; i++)
    if (x[i]) *found = i;
}

// The call may never return, so the division stays behind it.
// CHECK-LABEL: @after_a_call(
// CHECK:       call void @opaque(i64 noundef 0)
// CHECK:       sdiv
void after_a_call(long a, long b, long n) {
  for (long i = 0; i < n; i++) opaque(0), opaque(a / b);
}

// CHECK-LABEL: @closed_form(
// CHECK-NOT:   !llvm.loop
// CHECK:       {{^}}}
long closed_form(long n, long step) {
  long total = 0;
  for (long i = 0; i < n; i += 3) total += step;
  return total;
}

// CHECK-LABEL: @endless(
// CHECK:       [[SPIN:[a-z.]+]]: ; preds = {{.*}}%[[SPIN]]
void endless(const int *flag) {
  while (1)
    if (*flag) return;
}

// CHECK-LABEL: @fill_and_copy(
// CHECK:       call void @llvm.memset.p0.i64(ptr align 4 %a, i8 -1,
// CHECK:       call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b, ptr align 4 %a,
// CHECK:       call void @llvm.memmove.p0.p0.i64(ptr align 4 %a,
// CHECK-NOT:   !llvm.loop
// CHECK:       {{^}}}
void fill_and_copy(int *restrict a, int *restrict b, int n) {
  for (int i = n - 1; i >= 0; i--) a[i] = -1;
  for (int i = 0; i < n; i++) b[i] = a[i];
  for (int i = 0; i < n; i++) a[i] = a[i + 1];
}

// Each element is written before it is read, which no library function does.
// CHECK-LABEL: @smear(
// CHECK-NOT:   @llvm.mem
// CHECK:       {{^}}}
void smear(int *a, int *b, long n) {
  for (long i = 0; i < n; i++) a[i + 2] = a[i];
  for (long i = 0; i < n; i++) a[i] = b[i];
}

// CHECK-LABEL: @small_array(
// CHECK-NOT:   alloca
// CHECK-COUNT-3: fadd
// CHECK:       !llvm.loop
// CHECK-NOT:   !llvm.loop
// CHECK:       {{^}}}
float small_array(const float *x, long n) {
  float sums[3] = {0};
  for (long i = 0; i < n; i++)
    for (int k = 0; k < 3; k++) sums[k] += x[3 * i + k];
  return sums[0] * sums[1] * sums[2];
}

// CHECK-LABEL: @left_for_the_vectorizer(
// CHECK:       !llvm.loop
void left_for_the_vectorizer(float *x) {
  for (int i = 0; i < 16; i++) x[i] *= 3;
}

// CHECK-LABEL: @constant_string(
// CHECK-NEXT:  entry:
// CHECK-NEXT:  ret i64 1234567890123
long constant_string(void) {
  long number = 0;
#pragma nounroll
  for (const char *p = "1234567890123 m"; *p >= '0' && *p <= '9'; p++) number = 10 * number + (*p - '0');
  return number;
}
