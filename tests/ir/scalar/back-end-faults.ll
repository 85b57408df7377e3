; With AVX-512, LLVM 22 returns the NaN from a scalar minimumnum whose other operand it knows to be a number.
; RUN: nanopt -S -p avoid-back-end-faults --validate %s | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @from_a_number
; CHECK-NOT: call float @llvm.minimumnum
; CHECK: ret
define float @from_a_number(float %x, float %y) "target-cpu"="x86-64-v4" {
  %first = call float @llvm.minimumnum(float %x, float 1.0)
  %second = call float @llvm.minimumnum(float %first, float %y)
  ret float %second
}

; CHECK-LABEL: @converted
; CHECK: call double @llvm.maximum.f64
define double @converted(i32 %n, double %x) "target-cpu"="x86-64-v4" {
  %number = sitofp i32 %n to double
  %larger = call double @llvm.maximumnum(double %number, double %x)
  ret double %larger
}

; CHECK-LABEL: @unknown
; CHECK-COUNT-2: call float @llvm.minimumnum
define float @unknown(float %x, float %y, ptr %p) "target-cpu"="x86-64-v4" {
  %z = load float, ptr %p
  %first = call float @llvm.minimumnum(float %x, float %y)
  %second = call float @llvm.minimumnum(float %first, float %z)
  ret float %second
}

; CHECK-LABEL: @other_processor
; CHECK: call float @llvm.minimumnum
define float @other_processor(float %x) "target-cpu"="x86-64-v3" {
  %smaller = call float @llvm.minimumnum(float %x, float 1.0)
  ret float %smaller
}
