; RUN: nanopt -p sroa -S %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"
declare void @keep(ptr)

; CHECK-LABEL: @counter(
; CHECK-NOT: alloca
; CHECK: phi i32 [ 0, %entry ], [ %next, %loop ]
define i32 @counter() {
entry:
  %i = alloca i32
  store i32 0, ptr %i
  br label %loop
loop:
  %old = load i32, ptr %i
  %next = add i32 %old, 1
  store i32 %next, ptr %i
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  %last = load i32, ptr %i
  ret i32 %last
}

; CHECK-LABEL: @copied_struct(
; CHECK-NEXT: ret double %y
define double @copied_struct(ptr %x, double %y) {
  %b = alloca {ptr, double}
  %a = alloca {ptr, double}
  %a.y = getelementptr i8, ptr %a, i64 8
  %b.y = getelementptr i8, ptr %b, i64 8
  store ptr %x, ptr %a
  store double %y, ptr %a.y
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  %v = load double, ptr %b.y
  ret double %v
}

; CHECK-LABEL: @union(
; CHECK-NOT: alloca
; CHECK: bitcast double %x to i64
; CHECK: lshr i64 %{{.*}}, 48
define i16 @union(double %x) {
  %u = alloca double
  store double %x, ptr %u
  %top = getelementptr i8, ptr %u, i64 6
  %v = load i16, ptr %top
  ret i16 %v
}

; CHECK-LABEL: @address_in_alloca(
; CHECK-NEXT: ret i32 5
define i32 @address_in_alloca() {
  %value = alloca i32
  %reference = alloca ptr
  store ptr %value, ptr %reference
  %p = load ptr, ptr %reference
  store i32 5, ptr %p
  %v = load i32, ptr %value
  ret i32 %v
}

; CHECK-LABEL: @chosen_address(
; CHECK-NEXT: select i1 %c, i32 %x, i32 %y
define i32 @chosen_address(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %v = load i32, ptr %p
  ret i32 %v
}

; A copy keeps the bits that an i1 does not use.
; CHECK-LABEL: @flag_is_copied_as_a_byte(
; CHECK: [[BYTE:%.*]] = load i8, ptr %from
; CHECK: store i8 [[BYTE]], ptr %to
define i1 @flag_is_copied_as_a_byte(ptr %from, ptr %to) {
  %a = alloca i1
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 1, i1 false)
  %v = load i1, ptr %a
  ret i1 %v
}

; CHECK-LABEL: @stays_in_memory(
; CHECK-NEXT: %escaped = alloca
; CHECK-NEXT: %watched = alloca
define void @stays_in_memory() {
  %escaped = alloca i32
  %watched = alloca i32
  call void @keep(ptr %escaped)
  store volatile i32 1, ptr %watched
  ret void
}
