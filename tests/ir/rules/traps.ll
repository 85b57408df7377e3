; Rewrites that look right and are not.
; RUN: nanopt -p instcombine -S %s | FileCheck %s

; CHECK-LABEL: @select_stops_poison(
; CHECK-NEXT: select i1 %a, i1 %b, i1 false
define i1 @select_stops_poison(i1 %a, i1 %b) {
  %both = select i1 %a, i1 %b, i1 false
  ret i1 %both
}

; CHECK-LABEL: @no_poison_to_stop(
; CHECK-NEXT: and i1 %a, %b
define i1 @no_poison_to_stop(i1 %a, i1 noundef %b) {
  %both = select i1 %a, i1 %b, i1 false
  ret i1 %both
}

; CHECK-LABEL: @undef_does_not_become_poison(
; CHECK-NEXT: select i1 %c, i8 %x, i8 undef
define i8 @undef_does_not_become_poison(i1 %c, i8 %x) {
  %chosen = select i1 %c, i8 %x, i8 undef
  ret i8 %chosen
}

; The sum takes over the case in which it overflows.
; CHECK-LABEL: @arm_loses_its_flag(
; CHECK-NEXT: [[SUM:%.*]] = add i8 %x, 1
; CHECK-NEXT: ret i8 [[SUM]]
define i8 @arm_loses_its_flag(i8 %x) {
  %last = icmp eq i8 %x, 127
  %next = add nsw i8 %x, 1
  %chosen = select i1 %last, i8 -128, i8 %next
  ret i8 %chosen
}

; CHECK-LABEL: @reused_arm_has_a_flag(
; CHECK-NOT: disjoint
; CHECK: ret i8
define i8 @reused_arm_has_a_flag(i8 %x) {
  %negative = icmp slt i8 %x, 0
  %set = or disjoint i8 %x, -128
  %chosen = select i1 %negative, i8 %x, i8 %set
  ret i8 %chosen
}

; A zero in a lane that is not chosen is harmless.
; CHECK-LABEL: @divisor_lanes(
; CHECK: udiv
define <2 x i8> @divisor_lanes(<2 x i1> %c) {
  %divisor = select <2 x i1> %c, <2 x i8> splat (i8 100), <2 x i8> <i8 0, i8 1>
  %quotient = udiv <2 x i8> splat (i8 9), %divisor
  ret <2 x i8> %quotient
}

; CHECK-LABEL: @equal_pointers(
; CHECK: select
define ptr @equal_pointers(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  %chosen = select i1 %same, ptr %p, ptr %q
  ret ptr %chosen
}

; CHECK-LABEL: @equal_zeros(
; CHECK: select
define float @equal_zeros(float %x) {
  %zero = fcmp oeq float %x, 0.0
  %chosen = select i1 %zero, float 0.0, float %x
  ret float %chosen
}

; CHECK-LABEL: @select_is_not_maxnum(
; CHECK: select
define float @select_is_not_maxnum(float %x, float %y) {
  %greater = fcmp nnan nsz ogt float %x, %y
  %chosen = select i1 %greater, float %x, float %y
  ret float %chosen
}

; CHECK-LABEL: @select_is_not_fabs(
; CHECK: select
define float @select_is_not_fabs(float %x) {
  %low = fcmp ole float %x, 0.0
  %negated = fsub float 0.0, %x
  %chosen = select i1 %low, float %negated, float %x
  ret float %chosen
}

; With subnormals read as zero, the comparison is true for more than the class.
; CHECK-LABEL: @flushed_class_test(
; CHECK-NEXT: call i1 @llvm.is.fpclass
define i1 @flushed_class_test(float %x) "denormal-fp-math"="ieee,preserve-sign" {
  %zero = call i1 @llvm.is.fpclass(float %x, i32 96)
  ret i1 %zero
}

; CHECK-LABEL: @exact_class_test(
; CHECK-NEXT: fcmp oeq float %x, 0.000000e+00
define i1 @exact_class_test(float %x) {
  %zero = call i1 @llvm.is.fpclass(float %x, i32 96)
  ret i1 %zero
}
