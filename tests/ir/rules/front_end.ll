; What clang writes before any optimization comes out in the forms that later passes look for.
; RUN: nanopt -p instcombine -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-n8:16:32:64"

; CHECK-LABEL: @boolean_round_trip(
; CHECK-NEXT: [[LESS:%.*]] = fcmp olt float %x, %y
; CHECK-NEXT: ret i1 [[LESS]]
define i1 @boolean_round_trip(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %byte = zext i1 %less to i8
  %bit = trunc i8 %byte to i1
  %int = zext i1 %bit to i32
  %test = icmp ne i32 %int, 0
  ret i1 %test
}

; CHECK-LABEL: @promoted_maximum(
; CHECK-NEXT: [[MAX:%.*]] = call i8 @llvm.umax.i8(i8 %x, i8 %y)
; CHECK-NEXT: ret i8 [[MAX]]
define i8 @promoted_maximum(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %greater = icmp sgt i32 %a, %b
  %chosen = select i1 %greater, i32 %a, i32 %b
  %narrow = trunc i32 %chosen to i8
  ret i8 %narrow
}

; CHECK-LABEL: @promoted_floats(
; CHECK-NEXT: [[TEST:%.*]] = fcmp ule float %x, 5.000000e-01
; CHECK-NEXT: ret i1 [[TEST]]
define i1 @promoted_floats(float %x) {
  %wide = fpext float %x to double
  %greater = fcmp olt double 0.5, %wide
  %not = xor i1 %greater, true
  ret i1 %not
}

; 0.1 is no float, so the comparison stays wide.
; CHECK-LABEL: @inexact_constant(
; CHECK: fcmp ogt double
define i1 @inexact_constant(float %x) {
  %wide = fpext float %x to double
  %greater = fcmp ogt double %wide, 0.1
  ret i1 %greater
}

; CHECK-LABEL: @absolute(
; CHECK-NEXT: call <2 x i32> @llvm.abs.v2i32(<2 x i32> %x, i1 true)
define <2 x i32> @absolute(<2 x i32> %x) {
  %positive = icmp sge <2 x i32> %x, zeroinitializer
  %negated = sub nsw <2 x i32> zeroinitializer, %x
  %chosen = select <2 x i1> %positive, <2 x i32> %x, <2 x i32> %negated
  ret <2 x i32> %chosen
}

; CHECK-LABEL: @is_letter(
; CHECK-NEXT: [[UPPER:%.*]] = and i8 %c, -33
; CHECK-NEXT: [[OFFSET:%.*]] = add i8 [[UPPER]], -65
; CHECK-NEXT: icmp ult i8 [[OFFSET]], 26
define i1 @is_letter(i8 %c) {
  %from_a = icmp sge i8 %c, 97
  %to_z = icmp sle i8 %c, 122
  %lower = select i1 %from_a, i1 %to_z, i1 false
  %from_A = icmp sge i8 %c, 65
  %to_Z = icmp sle i8 %c, 90
  %upper = select i1 %from_A, i1 %to_Z, i1 false
  %either = select i1 %lower, i1 true, i1 %upper
  ret i1 %either
}

; CHECK-LABEL: @byte_swap(
; CHECK-NEXT: call i32 @llvm.bswap.i32(i32 %x)
define i32 @byte_swap(i32 %x) {
  %first = shl i32 %x, 24
  %up = shl i32 %x, 8
  %second = and i32 %up, u0xFF0000
  %down = lshr i32 %x, 8
  %third = and i32 %down, u0xFF00
  %fourth = lshr i32 %x, 24
  %high = or i32 %first, %second
  %most = or i32 %high, %third
  %all = or i32 %most, %fourth
  ret i32 %all
}

; CHECK-LABEL: @branch_on_not(
; CHECK-NEXT: br i1 %c, label %no, label %yes, !prof [[WEIGHTS:![0-9]+]]
; CHECK: [[WEIGHTS]] = !{!"branch_weights", !"expected", i32 1, i32 9}
define i32 @branch_on_not(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %yes, label %no, !prof !{!"branch_weights", !"expected", i32 9, i32 1}
yes:
  ret i32 1
no:
  ret i32 0
}
