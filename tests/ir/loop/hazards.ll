; RUN: nanopt -p 'simple-loop-unswitch<nontrivial>,loop-unroll-full' -verify-each -S %s | FileCheck %s

declare void @effect()
declare void @barrier() convergent
declare i1 @more()
declare void @llvm.experimental.noalias.scope.decl(metadata)

; The loop may end before it branches on %flag, which may be poison.
; CHECK-LABEL: @frozen(
; CHECK:       [[FLAG:%.*]] = freeze i1 %flag
; CHECK-NEXT:  br i1 [[FLAG]]
define void @frozen(i1 %flag) {
entry:
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %test, label %done
test:
  br i1 %flag, label %act, label %loop
act:
  call void @effect()
  br label %loop
done:
  ret void
}

; An exit that nothing precedes moves out as it is, and takes the first values along.
; CHECK-LABEL: @leading_exit(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br i1 %flag, label %done
; CHECK:       phi i32 [ 7, %entry ]
define i32 @leading_exit(i1 %flag) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ 8, %body ]
  br i1 %flag, label %done, label %body
body:
  call void @effect()
  br label %loop
done:
  ret i32 %i
}

; CHECK-LABEL: @convergent(
; CHECK:       call void @barrier()
; CHECK-NOT:   call void @barrier()
; CHECK:       ret void
define void @convergent(i1 %flag) convergent {
entry:
  br label %loop
loop:
  call void @barrier()
  br i1 %flag, label %act, label %loop
act:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A scope lasts for one iteration, so each copy gets its own.
; CHECK-LABEL: @scopes(
; CHECK:       scope.decl(metadata [[FIRST:![0-9]+]])
; CHECK-NEXT:  store i32 0, ptr %p, align 4, !alias.scope [[FIRST]]
; CHECK-NOT:   [[FIRST]]
; CHECK:       store i32 1, ptr %p, align 4, !alias.scope
; CHECK-NOT:   [[FIRST]]
; CHECK:       ret void
define void @scopes(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store i32 %i, ptr %p, !alias.scope !0
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 2
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
