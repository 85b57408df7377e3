; What a loop that leaves early may load beyond the exit.
; RUN: nanopt -p loop-vectorize -force-vector-width=4 -S %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

@table = global [256 x i32] zeroinitializer

; CHECK-LABEL: @unknown_extent(
; CHECK:       urem i64 {{.*}}, 4096
; CHECK:       load volatile <4 x i32>
; CHECK:       freeze <4 x i1>
define i64 @unknown_extent(ptr %values, i64 %count) {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %place = getelementptr i32, ptr %values, i64 %i
  %value = load i32, ptr %place
  %found = icmp eq i32 %value, 7
  br i1 %found, label %done, label %step

step:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %test, label %done

done:
  %result = phi i64 [ %i, %test ], [ -1, %step ]
  ret i64 %result
}

; CHECK-LABEL: @sanitized(
; CHECK-NOT:   x i32>
define i64 @sanitized(ptr %values, i64 %count) sanitize_address {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %place = getelementptr i32, ptr %values, i64 %i
  %value = load i32, ptr %place
  %found = icmp eq i32 %value, 7
  br i1 %found, label %done, label %step

step:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %test, label %done

done:
  %result = phi i64 [ %i, %test ], [ -1, %step ]
  ret i64 %result
}

; CHECK-LABEL: @known_extent(
; CHECK-NOT:   volatile
; CHECK:       load <4 x i32>
define i64 @known_extent() sanitize_address {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %place = getelementptr i32, ptr @table, i64 %i
  %value = load i32, ptr %place
  %found = icmp eq i32 %value, 7
  br i1 %found, label %done, label %step

step:
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 256
  br i1 %more, label %test, label %done

done:
  %result = phi i64 [ %i, %test ], [ -1, %step ]
  ret i64 %result
}

; The lanes past the zero would divide by it.
; CHECK-LABEL: @divides_after_exit(
; CHECK-NOT:   x i32>
; CHECK:       ret i32
define i32 @divides_after_exit() {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %sum = phi i32 [ 0, %entry ], [ %more.sum, %step ]
  %place = getelementptr i32, ptr @table, i64 %i
  %value = load i32, ptr %place
  %found = icmp eq i32 %value, 0
  br i1 %found, label %done, label %step

step:
  %share = udiv i32 1000, %value
  %more.sum = add i32 %sum, %share
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, 256
  br i1 %more, label %test, label %done, !llvm.loop !0

done:
  ret i32 %sum
}

!0 = distinct !{!0, !{!"llvm.loop.vectorize.width", i32 4}}
