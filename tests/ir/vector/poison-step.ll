; The first iteration of a loop does not depend on a counter's step, which may be poison.
; RUN: nanopt -p loop-vectorize -force-vector-width=4 --validate -compare-inputs=600 -S %s | FileCheck %s

; CHECK: freeze i32 %step
; CHECK: store <4 x i32>
define void @ramp(ptr %out, i64 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %level = phi i32 [ 7, %entry ], [ %raised, %loop ]
  %address = getelementptr i32, ptr %out, i64 %i
  store i32 %level, ptr %address
  %raised = add i32 %level, %step
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
