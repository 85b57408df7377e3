; RUN: nanopt -p loop-unit-stride -S %s | FileCheck %s

; CHECK-LABEL: @byte_stride(
; CHECK:       [[STRIDE:%.*]] = freeze i8 %narrow
; CHECK-NEXT:  icmp eq i8 [[STRIDE]], 1
; CHECK:       getelementptr i32, ptr %p, i64 %i
define void @byte_stride(ptr %p, i8 %narrow, i64 %n) {
entry:
  %stride = sext i8 %narrow to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul i64 %i, %stride
  %place = getelementptr i32, ptr %p, i64 %index
  store i32 7, ptr %place
  %next = add i64 %i, 1
  %last = icmp eq i64 %next, %n
  br i1 %last, label %done, label %loop
done:
  ret void
}

; This stride is 0 or -1.
; CHECK-LABEL: @bit_stride(
; CHECK-NOT:   getelementptr i32, ptr %p, i64 %i{{$}}
; CHECK:       ret void
define void @bit_stride(ptr %p, i1 %narrow, i64 %n) {
entry:
  %stride = sext i1 %narrow to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %index = mul i64 %i, %stride
  %place = getelementptr i32, ptr %p, i64 %index
  store i32 7, ptr %place
  %next = add i64 %i, 1
  %last = icmp eq i64 %next, %n
  br i1 %last, label %done, label %loop
done:
  ret void
}
