; RUN: nanopt -p 'jump-threading<hoist-common-insts;switch-to-lookup>' -S %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"
declare void @a()
declare void @b()
declare void @take(i32)
declare void @barrier() convergent
declare i32 @personality(...)

; CHECK-LABEL: @becomes_select(
; CHECK: select i1 %c, i32 %sum, i32 %x
; CHECK-NEXT: ret
define i32 @becomes_select(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %sum = add i32 %x, 7
  br label %join
join:
  %v = phi i32 [ %sum, %then ], [ %x, %entry ]
  ret i32 %v
}

; CHECK-LABEL: @may_trap(
; CHECK: br i1 %c
; CHECK: udiv
define i32 @may_trap(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %q = udiv i32 7, %x
  br label %join
join:
  %v = phi i32 [ %q, %then ], [ %x, %entry ]
  ret i32 %v
}

; CHECK-LABEL: @second_condition_may_be_poison(
; CHECK: select i1 %c, i1 %d, i1 false
define void @second_condition_may_be_poison(i1 %c, i1 %d) {
  br i1 %c, label %second, label %done
second:
  br i1 %d, label %both, label %done
both:
  call void @a()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @chain_becomes_switch(
; CHECK: switch i32 %x, label %done [
; CHECK-NEXT: i32 1, label %one
; CHECK-NEXT: i32 8, label %eight
define void @chain_becomes_switch(i32 %x) {
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %one, label %next
next:
  %is_eight = icmp eq i32 %x, 8
  br i1 %is_eight, label %eight, label %done
one:
  call void @a()
  br label %done
eight:
  call void @b()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @switch_becomes_table(
; CHECK-NOT: switch i
; CHECK: icmp ul
; CHECK: getelementptr {{.*}}@switch.table
define i32 @switch_becomes_table(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 0, label %zero  i32 1, label %one  i32 3, label %three ]
zero:
  br label %join
one:
  br label %join
three:
  br label %join
join:
  %v = phi i32 [ -1, %entry ], [ 30, %zero ], [ 7, %one ], [ 99, %three ]
  ret i32 %v
}

; CHECK-LABEL: @second_test_is_threaded(
; CHECK: call void @a()
; CHECK-NEXT: call void @take(i32 %x)
; CHECK-NEXT: call void @b()
define void @second_test_is_threaded(i32 %x) {
  %large = icmp sgt i32 %x, 9
  br i1 %large, label %first, label %middle
first:
  call void @a()
  br label %middle
middle:
  call void @take(i32 %x)
  %again = icmp sgt i32 %x, 9
  br i1 %again, label %second, label %done
second:
  call void @b()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @convergent_is_not_copied(
; CHECK: call void @barrier()
; CHECK-NOT: @barrier()
; CHECK: ret
define void @convergent_is_not_copied(i1 %c) {
  br i1 %c, label %first, label %middle
first:
  call void @a()
  br label %middle
middle:
  call void @barrier()
  br i1 %c, label %second, label %done
second:
  call void @b()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @arms_share_code(
; CHECK-NEXT: [[CHOICE:%.*]] = select i1 %c, i32 3, i32 8
; CHECK-NEXT: call void @a()
; CHECK-NEXT: call void @take(i32 [[CHOICE]])
define void @arms_share_code(i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void @a()
  call void @take(i32 3)
  br label %join
right:
  call void @a()
  call void @take(i32 8)
  br label %join
join:
  ret void
}

; CHECK-LABEL: @empty_cleanup(
; CHECK-NEXT: call void @a()
; CHECK-NEXT: ret void
define void @empty_cleanup() personality ptr @personality {
  invoke void @a() to label %done unwind label %pad
pad:
  %exception = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %exception
done:
  ret void
}

; CHECK-LABEL: @select_is_unfolded(
; CHECK-NOT: select i1 %c, i32
; CHECK: ret
define void @select_is_unfolded(i1 %c, i1 %d, i32 %x, i32 %y) {
entry:
  br i1 %d, label %choose, label %test
choose:
  call void @a()
  %chosen = select i1 %c, i32 0, i32 %x
  br label %test
test:
  %v = phi i32 [ %chosen, %choose ], [ %y, %entry ]
  %is_zero = icmp eq i32 %v, 0
  br i1 %is_zero, label %done, label %use
use:
  call void @take(i32 %v)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @no_store_appears(
; CHECK: br i1 %c
; CHECK: store
define void @no_store_appears(ptr %p, i1 %c) {
  %old = load i32, ptr %p
  br i1 %c, label %write, label %done
write:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}
