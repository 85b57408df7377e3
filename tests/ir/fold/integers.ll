; Integer instructions and intrinsics, narrow and wide.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

define void @instructions(ptr %out) {
  ; CHECK-LABEL: @instructions(
  %v1 = mul i128 18446744073709551615, 18446744073709551615
  store i128 %v1, ptr %out ; CHECK: store i128 -36893488147419103231,
  %v2 = srem i65 -7, 2
  store i65 %v2, ptr %out ; CHECK: store i65 -1,
  %v3 = sdiv i8 -128, -1
  store i8 %v3, ptr %out ; CHECK: store i8 poison,
  %v4 = shl i200 1, 200
  store i200 %v4, ptr %out ; CHECK: store i200 poison,
  %v5 = add nsw i8 127, 1
  store i8 %v5, ptr %out ; CHECK: store i8 -128,
  ret void
}

define void @intrinsics(ptr %out) {
  ; CHECK-LABEL: @intrinsics(
  %v1 = call i7 @llvm.fshl.i7(i7 -64, i7 -64, i7 8)
  store i7 %v1, ptr %out ; CHECK: store i7 1,
  %v2 = call i7 @llvm.fshr.i7(i7 1, i7 2, i7 7)
  store i7 %v2, ptr %out ; CHECK: store i7 2,
  %v3 = call i80 @llvm.bswap.i80(i80 1)
  store i80 %v3, ptr %out ; CHECK: store i80 4722366482869645213696,
  %v4 = call i100 @llvm.ctlz.i100(i100 1, i1 true)
  store i100 %v4, ptr %out ; CHECK: store i100 99,
  %v5 = call i8 @llvm.cttz.i8(i8 0, i1 true)
  store i8 %v5, ptr %out ; CHECK: store i8 poison,
  %v6 = call i8 @llvm.sshl.sat.i8(i8 -3, i8 6)
  store i8 %v6, ptr %out ; CHECK: store i8 -128,
  %v7 = call i2 @llvm.ucmp.i2.i8(i8 1, i8 -1)
  store i2 %v7, ptr %out ; CHECK: store i2 -1,
  %v8 = call i8 @llvm.smul.fix.sat.i8(i8 -24, i8 40, i32 4)
  store i8 %v8, ptr %out ; CHECK: store i8 -60,
  %v9 = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 16, i8 8)
  store { i8, i1 } %v9, ptr %out ; CHECK: store { i8, i1 } { i8 -128, i1 true },
  ret void
}

define void @undef_operands(ptr %out) {
  ; CHECK-LABEL: @undef_operands(
  %v1 = add i8 undef, 1
  store i8 %v1, ptr %out ; CHECK: store i8 undef,
  %v2 = mul i8 undef, 2
  store i8 %v2, ptr %out ; CHECK: store i8 0,
  %v3 = zext i8 undef to i16
  store i16 %v3, ptr %out ; CHECK: store i16 0,
  %v4 = icmp ult i8 undef, 0
  store i1 %v4, ptr %out ; CHECK: store i1 false,
  %v5 = call i8 @llvm.smin.i8(i8 undef, i8 5)
  store i8 %v5, ptr %out ; CHECK: store i8 -128,
  %v6 = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 undef, i8 5)
  store { i8, i1 } %v6, ptr %out ; CHECK: store { i8, i1 } { i8 -1, i1 false },
  ret void
}

declare i100 @llvm.ctlz.i100(i100, i1)
declare i2 @llvm.ucmp.i2.i8(i8, i8)
declare i7 @llvm.fshl.i7(i7, i7, i7)
declare i7 @llvm.fshr.i7(i7, i7, i7)
declare i8 @llvm.cttz.i8(i8, i1)
declare i8 @llvm.smin.i8(i8, i8)
declare i8 @llvm.smul.fix.sat.i8(i8, i8, i32)
declare i8 @llvm.sshl.sat.i8(i8, i8)
declare i80 @llvm.bswap.i80(i80)
declare { i8, i1 } @llvm.smul.with.overflow.i8(i8, i8)
declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
