; RUN: nanopt -p sccp,reassociate,adce,sink -S %s | FileCheck %s
declare void @take(i32)

; CHECK-LABEL: @constant_around_loop(
; CHECK-NOT: @take
; CHECK: ret i32 1
define i32 @constant_around_loop(i1 %again) {
entry:
  br label %loop
loop:
  %state = phi i32 [ 1, %entry ], [ %next, %latch ]
  %is_one = icmp eq i32 %state, 1
  br i1 %is_one, label %latch, label %change
change:
  call void @take(i32 0)
  br label %latch
latch:
  %next = phi i32 [ %state, %loop ], [ 2, %change ]
  br i1 %again, label %loop, label %done
done:
  ret i32 %next
}

; CHECK-LABEL: @terms_cancel(
; CHECK-NEXT: add i32 %y, 7
; CHECK-NEXT: ret
define i32 @terms_cancel(i32 %x, i32 %y) {
  %a = add nsw i32 %x, 3
  %b = add nsw i32 %a, %y
  %c = sub nsw i32 %b, %x
  %d = add nsw i32 %c, 4
  ret i32 %d
}

; CHECK-LABEL: @floats_keep_their_order(
; CHECK-NEXT: fadd float %x, 1.0
; CHECK-NEXT: fadd float %a, 2.0
define float @floats_keep_their_order(float %x) {
  %a = fadd float %x, 1.0
  %b = fadd float %a, 2.0
  ret float %b
}

; CHECK-LABEL: @invariants_meet(
; CHECK: mul i32 %a, %b
define void @invariants_meet(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %partial = mul i32 %i, %a
  %product = mul i32 %partial, %b
  call void @take(i32 %product)
  %next = add i32 %i, 1
  br label %loop
}

; CHECK-LABEL: @sinks_unless_overwritten(
; CHECK-NEXT: %early = load
; CHECK-NEXT: store
; CHECK-NEXT: br
; CHECK: %late = load
define i32 @sinks_unless_overwritten(ptr %p, ptr %q, i1 %c) {
  %early = load i32, ptr %p
  store i32 0, ptr %q
  %late = load i32, ptr %p
  br i1 %c, label %needs, label %other
needs:
  %v = sub i32 %early, %late
  ret i32 %v
other:
  ret i32 0
}
