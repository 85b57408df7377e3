; A load that covers two fields must not claim to be of the first.
; RUN: nanopt -p loop-vectorize -mattr=+avx2 --validate -S %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: vector.body:
; CHECK:       load <8 x i32>, ptr %{{[^,]*}}, align 4{{$}}
define i32 @largest_coordinate(ptr %points, i32 %count) {
entry:
  %n = zext i32 %count to i64
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %most = phi i32 [ 0, %entry ], [ %with.y, %loop ]
  %at.x = getelementptr inbounds { i32, i32 }, ptr %points, i64 %i
  %at.y = getelementptr inbounds i8, ptr %at.x, i64 4
  %x = load i32, ptr %at.x, !tbaa !3
  %y = load i32, ptr %at.y, !tbaa !4
  %with.x = call i32 @llvm.smax(i32 %most, i32 %x)
  %with.y = call i32 @llvm.smax(i32 %with.x, i32 %y)
  %next = add nuw nsw i64 %i, 1
  %goes.on = icmp ule i64 %next, %n
  br i1 %goes.on, label %loop, label %done

done:
  ret i32 %with.y
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"point", !1, i64 0, !1, i64 4}
!3 = !{!2, !1, i64 0}
!4 = !{!2, !1, i64 4}
