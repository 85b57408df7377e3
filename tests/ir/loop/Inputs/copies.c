// The loops of ../copies.test, each with what is expected of it.

void first(long), second(long);

// CHECK-LABEL: @unswitched(
// CHECK:       call void @first
// CHECK-NOT:   call
// CHECK:       !llvm.loop
// CHECK:       call void @second
// CHECK-NOT:   call
// CHECK:       !llvm.loop
void unswitched(long n, int which) {
  for (long i = 0; i < n; i++)
    if (which > 3) first(i);
    else second(i);
}

// CHECK-LABEL: @peeled(
// CHECK:       call void @first(i64 noundef 0)
// CHECK-NOT:   @first
// CHECK:       !llvm.loop
void peeled(long n) {
  for (long i = 0; i < n; i++) {
    if (i == 0) first(i);
    second(i);
  }
}

// CHECK-LABEL: @tiny(
// CHECK-COUNT-4: fadd
// CHECK-NOT:   fadd
// CHECK:       !llvm.loop
// CHECK:       fadd
// CHECK:       !llvm.loop
float tiny(const float *x, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++) sum += x[i];
  return sum;
}

// CHECK-LABEL: @forbidden(
// CHECK:       call void @first
// CHECK-NOT:   call
// CHECK:       !llvm.loop
void forbidden(void) {
#pragma nounroll
  for (long i = 0; i < 2; i++) first(i);
}

// CHECK-LABEL: @requested(
// CHECK:       call void @first(i64 noundef 299)
// CHECK-NEXT:  ret void
void requested(void) {
#pragma unroll
  for (long i = 0; i < 300; i++) first(i);
}

// CHECK-LABEL: @uncounted(
// CHECK-COUNT-3: call void @first
// CHECK-NOT:   call
// CHECK:       {{^}}}
void uncounted(const long *p) {
#pragma unroll 3
  while (*p) first(*p++);
}
