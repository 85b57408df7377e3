; RUN: nanopt -p gvn -S %s | FileCheck %s
; A store that repeats the bytes may still give them a new type, as placement `new` does.

; CHECK-LABEL: @after_store(
; CHECK:       [[RESULT:%.*]] = load i32, ptr %p
; CHECK-NEXT:  ret i32 [[RESULT]]
define i32 @after_store(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  store i32 2, ptr %q, !tbaa !4
  store i32 2, ptr %q, !tbaa !3
  %result = load i32, ptr %p, !tbaa !3
  ret i32 %result
}

; CHECK-LABEL: @after_load(
; CHECK:       [[RESULT:%.*]] = load i32, ptr %p
; CHECK-NEXT:  ret i32 [[RESULT]]
define i32 @after_load(ptr %p, ptr %q, ptr %r) {
  store i32 1, ptr %p, !tbaa !3
  store i32 2, ptr %r, !tbaa !4
  %bytes = load i32, ptr %q
  store i32 %bytes, ptr %q, !tbaa !3
  %result = load i32, ptr %p, !tbaa !3
  ret i32 %result
}

; CHECK-LABEL: @same_type(
; CHECK-NEXT:  ret void
define void @same_type(ptr %p) {
  %old = load i32, ptr %p, !tbaa !3
  store i32 %old, ptr %p, !tbaa !3
  ret void
}

!0 = !{!"root"}
!1 = !{!"count", !0, i64 0}
!2 = !{!"colour", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
