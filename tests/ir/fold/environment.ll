; Only what holds in the stated floating-point environment is folded.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

define void @stated_rounding(ptr %out) strictfp {
  ; CHECK-LABEL: @stated_rounding(
  %v1 = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  store float %v1, ptr %out ; CHECK: store float 0x3FD5555540000000,
  %v2 = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.upward", metadata !"fpexcept.maytrap") strictfp
  store float %v2, ptr %out ; CHECK: store float 0x3FD5555560000000,
  %v3 = call float @llvm.experimental.constrained.fsub.f32(float 2.0, float 2.0, metadata !"round.downward", metadata !"fpexcept.strict") strictfp
  store float %v3, ptr %out ; CHECK: store float -0.000000e+00,
  %v4 = call half @llvm.experimental.constrained.sitofp.f16.i32(i32 2049, metadata !"round.tonearestaway", metadata !"fpexcept.ignore") strictfp
  store half %v4, ptr %out ; CHECK: store half 0xH6801,
  ret void
}

define void @dynamic_rounding(ptr %out) strictfp {
  ; CHECK-LABEL: @dynamic_rounding(
  %v1 = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 4.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store float %v1, ptr %out ; CHECK: store float 2.500000e-01,
  %v2 = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  store float %v2, ptr %out ; CHECK: store float %v2,
  %v3 = call float @llvm.experimental.constrained.fsub.f32(float 2.0, float 2.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  store float %v3, ptr %out ; CHECK: store float %v3,
  %v4 = call float @llvm.experimental.constrained.nearbyint.f32(float 2.5, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  store float %v4, ptr %out ; CHECK: store float %v4,
  %v5 = call float @llvm.experimental.constrained.floor.f32(float 2.5, metadata !"fpexcept.strict") strictfp
  store float %v5, ptr %out ; CHECK: store float 2.000000e+00,
  ret void
}

define void @observed_exceptions(ptr %out) strictfp {
  ; CHECK-LABEL: @observed_exceptions(
  %v1 = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  store float %v1, ptr %out ; CHECK: store float %v1,
  %v2 = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 0.0, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  store float %v2, ptr %out ; CHECK: store float %v2,
  %v3 = call i1 @llvm.experimental.constrained.fcmp.f32(float 1.0, float 0x7FF8000000000000, metadata !"ult", metadata !"fpexcept.strict") strictfp
  store i1 %v3, ptr %out ; CHECK: store i1 true,
  %v4 = call i1 @llvm.experimental.constrained.fcmps.f32(float 1.0, float 0x7FF8000000000000, metadata !"ult", metadata !"fpexcept.strict") strictfp
  store i1 %v4, ptr %out ; CHECK: store i1 %v4,
  %v5 = call double @sqrt(double 4.0) strictfp
  store double %v5, ptr %out ; CHECK: store double 2.000000e+00,
  %v6 = call double @sqrt(double 2.0) strictfp
  store double %v6, ptr %out ; CHECK: store double %v6,
  ret void
}

define void @flushed_results(ptr %out) "denormal-fp-math"="preserve-sign,ieee" {
  ; CHECK-LABEL: @flushed_results(
  %v1 = fmul double 0x8010000000000000, 0.5
  store double %v1, ptr %out ; CHECK: store double -0.000000e+00,
  %v2 = fmul double 0x8000000000000, 2.0
  store double %v2, ptr %out ; CHECK: store double 0x10000000000000,
  ; This rounds up to the least normal number, but x86 gives 0.
  %v3 = fmul double 0x10000000000000, 0x3FEFFFFFFFFFFFFF
  store double %v3, ptr %out ; CHECK: store double %v3,
  ret void
}

define void @flushed_operands(ptr %out) "denormal-fp-math"="ieee,positive-zero" {
  ; CHECK-LABEL: @flushed_operands(
  %v1 = fmul double 0x8008000000000000, 2.0
  store double %v1, ptr %out ; CHECK: store double 0.000000e+00,
  %v2 = fcmp oeq double 0x1, 0.0
  store i1 %v2, ptr %out ; CHECK: store i1 true,
  %v3 = fneg double 0x1
  store double %v3, ptr %out ; CHECK: store double -4.940660e-324,
  %v4 = call double @llvm.ceil.f64(double 0x1)
  store double %v4, ptr %out ; CHECK: store double %v4,
  ret void
}

define void @dynamic_for_float_alone(ptr %out) "denormal-fp-math-f32"="dynamic" {
  ; CHECK-LABEL: @dynamic_for_float_alone(
  %v1 = fadd float 0x36A0000000000000, 0x36A0000000000000
  store float %v1, ptr %out ; CHECK: store float %v1,
  %v2 = fadd double 0x1, 0x1
  store double %v2, ptr %out ; CHECK: store double 9.881310e-324,
  ret void
}

declare double @llvm.ceil.f64(double)
declare double @sqrt(double)
declare float @llvm.experimental.constrained.fdiv.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.floor.f32(float, metadata)
declare float @llvm.experimental.constrained.fsub.f32(float, float, metadata, metadata)
declare float @llvm.experimental.constrained.nearbyint.f32(float, metadata, metadata)
declare half @llvm.experimental.constrained.sitofp.f16.i32(i32, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmp.f32(float, float, metadata, metadata)
declare i1 @llvm.experimental.constrained.fcmps.f32(float, float, metadata, metadata)
