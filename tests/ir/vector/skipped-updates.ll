; The flags of a conditional update say nothing about a start value that it never touches.
; RUN: nanopt -p loop-vectorize -force-vector-width=4 --validate -compare-inputs=600 -S %s | FileCheck %s
; RUN: nanopt -p loop-vectorize -mtriple=x86_64-linux-gnu --validate -compare-inputs=600 -S %s | FileCheck %s

; CHECK-LABEL: @sum_of_large
; CHECK:       fadd reassoc <4 x float>
define float @sum_of_large(ptr %x, i64 %n, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ %start, %entry ], [ %kept, %loop ]
  %address = getelementptr float, ptr %x, i64 %i
  %element = load float, ptr %address
  %counts = fcmp ogt float %element, 500.0
  %added = fadd reassoc nsz float %sum, %element
  %kept = select i1 %counts, float %added, float %sum
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %kept
}

define float @max_of_large(ptr %x, i64 %n, float %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %max = phi float [ %start, %entry ], [ %kept, %loop ]
  %address = getelementptr float, ptr %x, i64 %i
  %element = load float, ptr %address
  %counts = fcmp ogt float %element, 500.0
  %larger = call nnan nsz float @llvm.maxnum(float %max, float %element)
  %kept = select i1 %counts, float %larger, float %max
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %kept
}
