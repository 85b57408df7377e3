; Calls of libm fold unless they would set errno or are not built in.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

@empty = constant [1 x i8] c"\00"
@decimal = constant [4 x i8] c"291\00"
@octal = constant [5 x i8] c"0443\00"
@hexadecimal = constant [6 x i8] c"0x123\00"
@binary = constant [5 x i8] c"0b11\00"
@lettered_octal = constant [5 x i8] c"0o17\00"
@bad_octal = constant [3 x i8] c"08\00"
@too_large = constant [20 x i8] c"0x10000000000000000\00"
@unterminated = constant [1 x i8] c"1"
@variable = global [2 x i8] c"1\00"

define void @values(ptr %out) {
  ; CHECK-LABEL: @values(
  %v1 = call double @pow(double 2.0, double 0.5)
  store double %v1, ptr %out ; CHECK: store double 0x3FF6A09E667F3BCD,
  %v2 = call float @ceilf(float -0.5)
  store float %v2, ptr %out ; CHECK: store float -0.000000e+00,
  %v3 = call x86_fp80 @ceill(x86_fp80 0xK3FFFC000000000000000)
  store x86_fp80 %v3, ptr %out ; CHECK: store x86_fp80 0xK40008000000000000000,
  %v4 = call fp128 @cbrtf128(fp128 0xL00000000000000004002000000000000)
  store fp128 %v4, ptr %out ; CHECK: store fp128 0xL00000000000000004000000000000000,
  %v5 = call double @erf(double 0.0)
  store double %v5, ptr %out ; CHECK: store double 0.000000e+00,
  %v6 = call double @__exp2_finite(double 3.0)
  store double %v6, ptr %out ; CHECK: store double 8.000000e+00,
  %v7 = call double @acos(double 1.0)
  store double %v7, ptr %out ; CHECK: store double 0.000000e+00,
  %v8 = call double @trunc(double 1.5)
  store double %v8, ptr %out ; CHECK: store double 1.000000e+00,
  %v9 = call double @nextafter(double 1.0, double 0.0)
  store double %v9, ptr %out ; CHECK: store double 0x3FEFFFFFFFFFFFFF,
  %v10 = call i32 @ilogb(double 0.75)
  store i32 %v10, ptr %out ; CHECK: store i32 -1,
  ret void
}

define void @errno(ptr %out) {
  ; CHECK-LABEL: @errno(
  %v1 = call double @log(double 0.0)
  store double %v1, ptr %out ; CHECK: store double %v1,
  %v2 = call double @sqrt(double -1.0)
  store double %v2, ptr %out ; CHECK: store double %v2,
  %v3 = call double @exp(double 1.0e3)
  store double %v3, ptr %out ; CHECK: store double %v3,
  %v4 = call double @exp(double -1.0e3)
  store double %v4, ptr %out ; CHECK: store double %v4,
  %v5 = call double @fmod(double 1.0, double 0.0)
  store double %v5, ptr %out ; CHECK: store double %v5,
  %v6 = call double @nextafter(double 0.0, double 1.0)
  store double %v6, ptr %out ; CHECK: store double %v6,
  %v7 = call i32 @ilogb(double 0.0)
  store i32 %v7, ptr %out ; CHECK: store i32 %v7,
  %v8 = call double @log(double 0.0) memory(none) nounwind willreturn
  store double %v8, ptr %out ; CHECK: store double 0xFFF0000000000000,
  ret void
}

define void @not_built_in(ptr %out) "no-builtin-cos" {
  ; CHECK-LABEL: @not_built_in(
  %v1 = call double @cos(double 0.0)
  store double %v1, ptr %out ; CHECK: store double %v1,
  %v2 = call double @exp(double 0.0) nobuiltin
  store double %v2, ptr %out ; CHECK: store double %v2,
  %v3 = call double @exp(double 0.0)
  store double %v3, ptr %out ; CHECK: store double 1.000000e+00,
  %v4 = call float @tan(float 0.0)
  store float %v4, ptr %out ; CHECK: store float %v4,
  %v5 = call double @atan2(double 0.0)
  store double %v5, ptr %out ; CHECK: store double %v5,
  ret void
}

define void @freestanding(ptr %out) "no-builtins" {
  ; CHECK-LABEL: @freestanding(
  %v1 = call double @exp(double 0.0)
  store double %v1, ptr %out ; CHECK: store double %v1,
  ret void
}

define void @nan_tags(ptr %out) {
  ; CHECK-LABEL: @nan_tags(
  %v1 = call double @nan(ptr @empty)
  store double %v1, ptr %out ; CHECK: store double 0x7FF8000000000000,
  %v2 = call double @nan(ptr @decimal)
  store double %v2, ptr %out ; CHECK: store double 0x7FF8000000000123,
  %v3 = call double @nan(ptr @octal)
  store double %v3, ptr %out ; CHECK: store double 0x7FF8000000000123,
  %v4 = call double @nan(ptr @hexadecimal)
  store double %v4, ptr %out ; CHECK: store double 0x7FF8000000000123,
  %v5 = call float @nanf(ptr @hexadecimal)
  store float %v5, ptr %out ; CHECK: store float 0x7FF8002460000000,
  %v6 = call x86_fp80 @nanl(ptr @hexadecimal)
  store x86_fp80 %v6, ptr %out ; CHECK: store x86_fp80 0xK7FFFC000000000000123,
  %v7 = call double @nan(ptr @binary)
  store double %v7, ptr %out ; CHECK: store double %v7,
  %v8 = call double @nan(ptr @lettered_octal)
  store double %v8, ptr %out ; CHECK: store double %v8,
  %v9 = call double @nan(ptr @bad_octal)
  store double %v9, ptr %out ; CHECK: store double %v9,
  %v10 = call double @nan(ptr @too_large)
  store double %v10, ptr %out ; CHECK: store double %v10,
  %v11 = call double @nan(ptr @unterminated)
  store double %v11, ptr %out ; CHECK: store double %v11,
  %v12 = call double @nan(ptr @variable)
  store double %v12, ptr %out ; CHECK: store double %v12,
  ret void
}

declare double @__exp2_finite(double)
declare double @acos(double)
declare double @atan2(double)
declare double @cos(double)
declare double @erf(double)
declare double @exp(double)
declare double @fmod(double, double)
declare double @log(double)
declare double @nan(ptr)
declare double @nextafter(double, double)
declare double @pow(double, double)
declare double @sqrt(double)
declare double @trunc(double)
declare float @ceilf(float)
declare float @nanf(ptr)
declare float @tan(float)
declare fp128 @cbrtf128(fp128)
declare i32 @ilogb(double)
declare x86_fp80 @ceill(x86_fp80)
declare x86_fp80 @nanl(ptr)
