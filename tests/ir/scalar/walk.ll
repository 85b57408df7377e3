; RUN: nanopt -p simplify -S %s | FileCheck %s
declare void @use(...)

; CHECK-LABEL: @flags_intersect(
; CHECK: [[SUM:%.*]] = add i32 %{{.*}}
; CHECK: @use(i32 [[SUM]], i32 [[SUM]])
define void @flags_intersect(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  call void (...) @use(i32 %a, i32 %b)
  ret void
}

; CHECK-LABEL: @bounds_from_branch(
; CHECK: [[QUOTIENT:%.*]] = udiv i32 %x, 7
; CHECK: @use(i1 true, i32 [[QUOTIENT]])
define void @bounds_from_branch(i32 %x) {
  %positive = icmp sgt i32 %x, 10
  br i1 %positive, label %then, label %done
then:
  %nonzero = icmp ne i32 %x, 0
  %q = sdiv i32 %x, 7
  call void (...) @use(i1 %nonzero, i32 %q)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @equal_is_not_interchangeable(
; CHECK: @use(i32 3, ptr %p, float %f)
define void @equal_is_not_interchangeable(i32 %i, ptr %p, float %f) {
  %a = icmp eq i32 %i, 3
  %b = icmp eq ptr %p, @use
  %c = fcmp oeq float %f, 0.0
  %ab = and i1 %a, %b
  %all = and i1 %ab, %c
  br i1 %all, label %then, label %done
then:
  call void (...) @use(i32 %i, ptr %p, float %f)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @assumption_looks_forward(
; CHECK: @use(i32 %x)
; CHECK: ret i32 4
define i32 @assumption_looks_forward(i32 %x) {
  call void (...) @use(i32 %x)
  %c = icmp eq i32 %x, 4
  call void @llvm.assume(i1 %c)
  ret i32 %x
}

; CHECK-LABEL: @dead_edge(
; CHECK-NOT: @use
; CHECK: ret i32 2
define i32 @dead_edge() {
entry:
  br i1 false, label %never, label %join
never:
  call void (...) @use()
  br label %join
join:
  %v = phi i32 [ 1, %never ], [ 2, %entry ]
  ret i32 %v
}

; CHECK-LABEL: @undef_may_not_become_poison(
; CHECK: phi
define i32 @undef_may_not_become_poison(i1 %c, i32 %x) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %v = phi i32 [ %x, %side ], [ undef, %entry ]
  ret i32 %v
}

; CHECK-LABEL: @unused_cycle(
; CHECK-NOT: phi
; CHECK: ret
define void @unused_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

; The bound on the first input says nothing about the second.
; CHECK-LABEL: @every_input_counts(
; CHECK: icmp
; CHECK-NOT: ret i1 true
; CHECK: }
define i1 @every_input_counts(i32 %x, i32 %y) {
entry:
  %small = icmp slt i32 %x, 64
  br i1 %small, label %join, label %other
other:
  call void (...) @use()
  br label %join
join:
  %v = phi i32 [ %x, %entry ], [ %y, %other ]
  %still = icmp slt i32 %v, 64
  ret i1 %still
}
