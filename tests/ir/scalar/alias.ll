; What a store or call may change, seen through the loads that `gvn` can and cannot reuse.
; RUN: nanopt -p inferattrs,gvn -S %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"
@first = global i32 0
@second = global i32 0
declare void @opaque()
declare void @keep(ptr)
declare void @borrow(ptr captures(none))
declare i64 @strlen(ptr)
declare double @sin(double)

; CHECK-LABEL: @different_globals(
; CHECK: ret i32 1
define i32 @different_globals() {
  store i32 1, ptr @first
  store i32 2, ptr @second
  %v = load i32, ptr @first
  ret i32 %v
}

; CHECK-LABEL: @two_arguments(
; CHECK: load
define i32 @two_arguments(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @neighbouring_elements(
; CHECK: ret i32 1
define i32 @neighbouring_elements(ptr %p, i32 %i) {
  %j = add nsw i32 %i, 1
  %a = getelementptr i32, ptr %p, i32 %i
  %b = getelementptr i32, ptr %p, i32 %j
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; The narrow index may wrap, so p[i + 1] need not follow p[i].
; CHECK-LABEL: @wrapping_index(
; CHECK: load
define i32 @wrapping_index(ptr %p, i8 %i) {
  %j = add i8 %i, 1
  %a = getelementptr i32, ptr %p, i8 %i
  %after = getelementptr i32, ptr %a, i64 1
  %b = getelementptr i32, ptr %p, i8 %j
  store i32 1, ptr %after
  %v = load i32, ptr %b
  ret i32 %v
}

; CHECK-LABEL: @different_fields(
; CHECK: ret i32 1
define i32 @different_fields(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr {i32, i32}, ptr %p, i64 %i, i32 0
  %b = getelementptr {i32, i32}, ptr %p, i64 %j, i32 1
  store i32 1, ptr %a
  store i32 2, ptr %b
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @borrowed_alloca(
; CHECK: ret i32 1
define i32 @borrowed_alloca() {
  %a = alloca i32
  call void @borrow(ptr %a)
  store i32 1, ptr %a
  call void @opaque()
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @escaped_alloca(
; CHECK: load
define i32 @escaped_alloca() {
  %a = alloca i32
  call void @keep(ptr %a)
  store i32 1, ptr %a
  call void @opaque()
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: @different_types(
; CHECK: ret i32 1
define i32 @different_types(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 0.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; CHECK-LABEL: @characters_alias_all(
; CHECK: load
define i32 @characters_alias_all(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i8 0, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; CHECK-LABEL: @different_scopes(
; CHECK: ret i32 1
define i32 @different_scopes(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q, !noalias !9
  %v = load i32, ptr %p, !alias.scope !9
  ret i32 %v
}

; CHECK-LABEL: @acquire_publishes(
; CHECK: %v = load
define i32 @acquire_publishes() {
  store i32 1, ptr @first
  %flag = load atomic i32, ptr @second acquire, align 4
  %v = load i32, ptr @first
  ret i32 %v
}

; CHECK-LABEL: @library_reads(
; CHECK: ret i64 0
define i64 @library_reads(ptr %s) {
  %a = call i64 @strlen(ptr %s)
  %b = call i64 @strlen(ptr %s)
  %d = sub i64 %a, %b
  ret i64 %d
}

; CHECK-LABEL: @errno_is_an_int(
; CHECK: %error = load
; CHECK: store i64 2, ptr %out
define i32 @errno_is_an_int(ptr noalias %out, ptr %p, double %x) {
  %wide = getelementptr i8, ptr %p, i64 8
  store i32 0, ptr %p
  store i64 2, ptr %wide
  call double @sin(double %x)
  %error = load i32, ptr %p
  %kept = load i64, ptr %wide
  store i64 %kept, ptr %out
  ret i32 %error
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = !{!8}
