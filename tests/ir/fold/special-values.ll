; Signed zeros, NaNs, and encodings that are not plain IEEE 754 values.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

define void @zeros(ptr %out) {
  ; CHECK-LABEL: @zeros(
  %v1 = call half @llvm.minnum.f16(half 0.0, half -0.0)
  store half %v1, ptr %out ; CHECK: store half 0xH8000,
  %v2 = call bfloat @llvm.maximum.bf16(bfloat -0.0, bfloat 0.0)
  store bfloat %v2, ptr %out ; CHECK: store bfloat 0xR0000,
  %v3 = fcmp oeq float -0.0, 0.0
  store i1 %v3, ptr %out ; CHECK: store i1 true,
  %v4 = frem double -4.0, 2.0
  store double %v4, ptr %out ; CHECK: store double -0.000000e+00,
  ret void
}

define void @nans(ptr %out) {
  ; CHECK-LABEL: @nans(
  %v1 = call float @llvm.maxnum.f32(float 0x7FF8000000000000, float -1.0)
  store float %v1, ptr %out ; CHECK: store float -1.000000e+00,
  %v2 = call float @llvm.maxnum.f32(float 0x7FF4000000000000, float -1.0)
  store float %v2, ptr %out ; CHECK: store float %v2,
  %v3 = call float @llvm.minnum.f32(float -1.0, float 0x7FF4000000000000)
  store float %v3, ptr %out ; CHECK: store float %v3,
  %v4 = call float @llvm.maximum.f32(float -1.0, float 0x7FF4000000000000)
  store float %v4, ptr %out ; CHECK: store float 0x7FFC000000000000,
  %v5 = call float @llvm.maximumnum.f32(float 0x7FF4000000000000, float -1.0)
  store float %v5, ptr %out ; CHECK: store float -1.000000e+00,
  %v6 = fneg float 0x7FF4000000000000
  store float %v6, ptr %out ; CHECK: store float 0xFFF4000000000000,
  %v7 = call i1 @llvm.is.fpclass.f16(half 0xH7D00, i32 1)
  store i1 %v7, ptr %out ; CHECK: store i1 true,
  %v8 = fcmp uge double 0x7FF8000000000000, 1.0
  store i1 %v8, ptr %out ; CHECK: store i1 true,
  %v9 = call double @llvm.canonicalize.f64(double 0x7FF8000000000001)
  store double %v9, ptr %out ; CHECK: store double %v9,
  ret void
}

; A change of sign flips both doubles.
define void @pairs_of_doubles(ptr %out) {
  ; CHECK-LABEL: @pairs_of_doubles(
  %v1 = call ppc_fp128 @llvm.copysign.ppcf128(ppc_fp128 0xM00000000000000000000000000000001, ppc_fp128 0xMBFF00000000000000000000000000000)
  store ppc_fp128 %v1, ptr %out ; CHECK: store ppc_fp128 0xM80000000000000008000000000000001,
  %v2 = call ppc_fp128 @llvm.fabs.ppcf128(ppc_fp128 0xMBFF00000000000003C00000000000000)
  store ppc_fp128 %v2, ptr %out ; CHECK: store ppc_fp128 0xM3FF0000000000000BC00000000000000,
  %v3 = call ppc_fp128 @llvm.minnum.ppcf128(ppc_fp128 0xM3FF00000000000000000000000000000, ppc_fp128 0xM3FF0000000000000BC00000000000000)
  store ppc_fp128 %v3, ptr %out ; CHECK: store ppc_fp128 0xM3FF0000000000000BC00000000000000,
  %v4 = uitofp i64 -1 to ppc_fp128
  store ppc_fp128 %v4, ptr %out ; CHECK: store ppc_fp128 0xM43F0000000000000BFF0000000000000,
  %v5 = fadd ppc_fp128 0xM3FF00000000000000000000000000000, 0xM40000000000000000000000000000000
  store ppc_fp128 %v5, ptr %out ; CHECK: store ppc_fp128 0xM40080000000000000000000000000000,
  %v6 = fdiv ppc_fp128 0xM3FF00000000000000000000000000000, 0xM40080000000000000000000000000000
  store ppc_fp128 %v6, ptr %out ; CHECK: store ppc_fp128 %v6,
  ret void
}

; A pseudo-NaN, an unnormal and a pseudo-denormal.
define void @odd_x87_encodings(ptr %out) {
  ; CHECK-LABEL: @odd_x87_encodings(
  %v1 = call x86_fp80 @llvm.sqrt.f80(x86_fp80 0xK7FFF4000000000000000)
  store x86_fp80 %v1, ptr %out ; CHECK: store x86_fp80 %v1,
  %v2 = fptrunc x86_fp80 0xK3FFF4000000000000000 to double
  store double %v2, ptr %out ; CHECK: store double %v2,
  %v3 = fmul x86_fp80 0xK00008000000000000001, 0xK40008000000000000000
  store x86_fp80 %v3, ptr %out ; CHECK: store x86_fp80 %v3,
  %v4 = fcmp oeq x86_fp80 0xK00008000000000000001, 0xK00018000000000000001
  store i1 %v4, ptr %out ; CHECK: store i1 %v4,
  %v5 = call i1 @llvm.is.fpclass.f80(x86_fp80 0xK3FFF4000000000000000, i32 256)
  store i1 %v5, ptr %out ; CHECK: store i1 %v5,
  %v6 = bitcast i80 9223372036854775809 to x86_fp80
  store x86_fp80 %v6, ptr %out ; CHECK: store x86_fp80 0xK00008000000000000001,
  ret void
}

declare bfloat @llvm.maximum.bf16(bfloat, bfloat)
declare double @llvm.canonicalize.f64(double)
declare float @llvm.maximum.f32(float, float)
declare float @llvm.maximumnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
declare half @llvm.minnum.f16(half, half)
declare i1 @llvm.is.fpclass.f16(half, i32)
declare i1 @llvm.is.fpclass.f80(x86_fp80, i32)
declare ppc_fp128 @llvm.copysign.ppcf128(ppc_fp128, ppc_fp128)
declare ppc_fp128 @llvm.fabs.ppcf128(ppc_fp128)
declare ppc_fp128 @llvm.minnum.ppcf128(ppc_fp128, ppc_fp128)
declare x86_fp80 @llvm.sqrt.f80(x86_fp80)
