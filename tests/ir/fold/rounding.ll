; Results that are wrong if they are rounded twice or computed in another format.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

define void @fused(ptr %out) {
  ; CHECK-LABEL: @fused(
  %v1 = call float @llvm.fma.f32(float 0x3FCFFFFFE0000000, float 0x381FFFFFE0000000, float 0xB6A0000000000000)
  store float %v1, ptr %out ; CHECK: store float 0x37FFFFFF80000000,
  %v2 = call half @llvm.fma.f16(half 0xH520B, half 0xH00E9, half 0xH2FF6)
  store half %v2, ptr %out ; CHECK: store half 0xH3001,
  ret void
}

; The double is just above a tie of bfloat, and rounds to that tie as a float.
define void @narrowing(ptr %out) {
  ; CHECK-LABEL: @narrowing(
  %v1 = fptrunc double 0x3FF0100000000001 to bfloat
  store bfloat %v1, ptr %out ; CHECK: store bfloat 0xR3F81,
  %v2 = sitofp i64 1157425104234217473 to bfloat
  store bfloat %v2, ptr %out ; CHECK: store bfloat 0xR5D81,
  ret void
}

define void @two_formats_of_sixteen_bits(ptr %out) {
  ; CHECK-LABEL: @two_formats_of_sixteen_bits(
  %v1 = fpext half 0xH3C00 to float
  store float %v1, ptr %out ; CHECK: store float 1.000000e+00,
  %v2 = fpext bfloat 0xR3C00 to float
  store float %v2, ptr %out ; CHECK: store float 7.812500e-03,
  %v3 = bitcast half 0xH3C00 to bfloat
  store bfloat %v3, ptr %out ; CHECK: store bfloat 0xR3C00,
  ret void
}

define void @every_format(ptr %out) {
  ; CHECK-LABEL: @every_format(
  %v1 = call half @llvm.sqrt.f16(half 2.0)
  store half %v1, ptr %out ; CHECK: store half 0xH3DA8,
  %v2 = call bfloat @llvm.sqrt.bf16(bfloat 2.0)
  store bfloat %v2, ptr %out ; CHECK: store bfloat 0xR3FB5,
  %v3 = call x86_fp80 @llvm.sqrt.f80(x86_fp80 0xK40008000000000000000)
  store x86_fp80 %v3, ptr %out ; CHECK: store x86_fp80 0xK3FFFB504F333F9DE6484,
  %v4 = call fp128 @llvm.sqrt.f128(fp128 0xL00000000000000004000000000000000)
  store fp128 %v4, ptr %out ; CHECK: store fp128 0xLC908B2FB1366EA953FFF6A09E667F3BC,
  %v5 = call fp128 @llvm.floor.f128(fp128 0xL0000000000000001BFFF000000000000)
  store fp128 %v5, ptr %out ; CHECK: store fp128 0xL0000000000000000C000000000000000,
  ret void
}

; A sine that needs the full argument reduction, and results outside the range.
define void @functions(ptr %out) {
  ; CHECK-LABEL: @functions(
  %v1 = call double @llvm.sin.f64(double 1.0e22)
  store double %v1, ptr %out ; CHECK: store double 0xBFEB453AB76BF397,
  %v2 = call double @llvm.exp.f64(double 1.0e3)
  store double %v2, ptr %out ; CHECK: store double 0x7FF0000000000000,
  %v3 = call float @llvm.log.f32(float -1.0)
  store float %v3, ptr %out ; CHECK: store float 0x7FF8000000000000,
  %v4 = call double @llvm.powi.f64.i32(double -2.0, i32 -3)
  store double %v4, ptr %out ; CHECK: store double -1.250000e-01,
  %v5 = call float @llvm.ldexp.f32.i64(float 3.0, i64 -150)
  store float %v5, ptr %out ; CHECK: store float 0x36B0000000000000,
  %v6 = call { double, i32 } @llvm.frexp.f64.i32(double 0x1)
  store { double, i32 } %v6, ptr %out ; CHECK: store { double, i32 } { double 5.000000e-01, i32 -1073 },
  %v7 = call { float, float } @llvm.modf.f32(float -3.0)
  store { float, float } %v7, ptr %out ; CHECK: store { float, float } { float -0.000000e+00, float -3.000000e+00 },
  %v8 = call { float, float } @llvm.sincos.f32(float 0.0)
  store { float, float } %v8, ptr %out ; CHECK: store { float, float } { float 0.000000e+00, float 1.000000e+00 },
  ret void
}

define void @to_integers(ptr %out) {
  ; CHECK-LABEL: @to_integers(
  %v1 = fptoui double -0.5 to i8
  store i8 %v1, ptr %out ; CHECK: store i8 0,
  %v2 = fptosi double 128.0 to i8
  store i8 %v2, ptr %out ; CHECK: store i8 poison,
  %v3 = call i8 @llvm.fptosi.sat.i8.f64(double 128.0)
  store i8 %v3, ptr %out ; CHECK: store i8 127,
  %v4 = call i32 @llvm.lround.i32.f64(double -2.5)
  store i32 %v4, ptr %out ; CHECK: store i32 -3,
  %v5 = call i32 @llvm.lrint.i32.f64(double -2.5)
  store i32 %v5, ptr %out ; CHECK: store i32 -2,
  %v6 = call i32 @llvm.lrint.i32.f64(double 1.0e10)
  store i32 %v6, ptr %out ; CHECK: store i32 %v6,
  ret void
}

define void @gpu(ptr %out) {
  ; CHECK-LABEL: @gpu(
  %v1 = call float @llvm.amdgcn.fmul.legacy(float -0.0, float 0x7FF8000000000000)
  store float %v1, ptr %out ; CHECK: store float 0.000000e+00,
  %v2 = call float @llvm.amdgcn.fma.legacy(float 0x7FF0000000000000, float 0.0, float -0.0)
  store float %v2, ptr %out ; CHECK: store float 0.000000e+00,
  %v3 = call float @llvm.nvvm.div.rz.f(float 1.0, float 3.0)
  store float %v3, ptr %out ; CHECK: store float 0x3FD5555540000000,
  %v4 = call float @llvm.nvvm.mul.rn.ftz.f(float 0xB810000000000000, float 0.5)
  store float %v4, ptr %out ; CHECK: store float -0.000000e+00,
  %v5 = call float @llvm.nvvm.div.rn.f(float 0.0, float 0.0)
  store float %v5, ptr %out ; CHECK: store float %v5,
  %v6 = call float @llvm.nvvm.mul.rn.ftz.f(float 0x3810000000000000, float 0x3FEFFFFFE0000000)
  store float %v6, ptr %out ; CHECK: store float %v6,
  %v7 = call float @llvm.nvvm.mul.rn.f(float 0x3810000000000000, float 0x3FEFFFFFE0000000)
  store float %v7, ptr %out ; CHECK: store float 0x3810000000000000,
  ret void
}

declare bfloat @llvm.sqrt.bf16(bfloat)
declare double @llvm.exp.f64(double)
declare double @llvm.powi.f64.i32(double, i32)
declare double @llvm.sin.f64(double)
declare float @llvm.amdgcn.fma.legacy(float, float, float)
declare float @llvm.amdgcn.fmul.legacy(float, float)
declare float @llvm.fma.f32(float, float, float)
declare float @llvm.ldexp.f32.i64(float, i64)
declare float @llvm.log.f32(float)
declare float @llvm.nvvm.div.rn.f(float, float)
declare float @llvm.nvvm.div.rz.f(float, float)
declare float @llvm.nvvm.mul.rn.ftz.f(float, float)
declare fp128 @llvm.floor.f128(fp128)
declare fp128 @llvm.sqrt.f128(fp128)
declare half @llvm.fma.f16(half, half, half)
declare half @llvm.sqrt.f16(half)
declare i32 @llvm.lrint.i32.f64(double)
declare i32 @llvm.lround.i32.f64(double)
declare i8 @llvm.fptosi.sat.i8.f64(double)
declare x86_fp80 @llvm.sqrt.f80(x86_fp80)
declare { double, i32 } @llvm.frexp.f64.i32(double)
declare { float, float } @llvm.modf.f32(float)
declare { float, float } @llvm.sincos.f32(float)
