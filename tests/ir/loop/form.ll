; RUN: nanopt -p lcssa -verify-each -S %s | FileCheck %s

; Two ways in, two ways round, and an exit that is shared with the entry.
; CHECK-LABEL: @untidy(
; CHECK:      loop.preheader:
; CHECK:      loop:
; CHECK-NEXT:   %i = phi i32 [ {{.*}}, %loop.preheader ], [ %next, %loop.backedge ]
; CHECK:      loop.backedge:
; CHECK-NEXT:   br label %loop, !llvm.loop
; CHECK:      done.loopexit:
; CHECK-NEXT:   %next.lcssa = phi i32 [ %next, %second ]
define i32 @untidy(i32 %way, i1 %a, i1 %b) {
entry:
  switch i32 %way, label %done [ i32 0, label %loop
                                 i32 1, label %other ]
other:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 0, %other ], [ %next, %loop ], [ %next, %second ]
  %next = add i32 %i, 1
  br i1 %a, label %loop, label %second, !llvm.loop !0
second:
  br i1 %b, label %loop, label %done, !llvm.loop !0
done:
  %result = phi i32 [ 0, %entry ], [ %next, %second ]
  ret i32 %result
}

; A use that two exits reach needs a phi of the exits' phis.
; CHECK-LABEL: @two_exits(
; CHECK:      join:
; CHECK-NEXT:   [[JOINED:%.*]] = phi i32 [ %i.lcssa{{.*}} ], [ %i.lcssa{{.*}} ]
; CHECK-NEXT:   ret i32 [[JOINED]]
define i32 @two_exits(i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %latch ]
  br i1 %a, label %left, label %latch
latch:
  br i1 %b, label %right, label %loop
left:
  br label %join
right:
  br label %join
join:
  ret i32 %i
}

!0 = distinct !{!0}
