; Vectors and aggregates, with undef and poison among their elements.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

define void @lanes(ptr %out) {
  ; CHECK-LABEL: @lanes(
  %v1 = fadd <3 x float> <float 1.0, float undef, float poison>, splat (float 1.0)
  store <3 x float> %v1, ptr %out ; CHECK: store <3 x float> <float 2.000000e+00, float 0x7FF8000000000000, float poison>,
  %v2 = lshr <2 x i8> splat (i8 4), <i8 1, i8 8>
  store <2 x i8> %v2, ptr %out ; CHECK: store <2 x i8> <i8 2, i8 poison>,
  %v3 = udiv <2 x i8> splat (i8 4), <i8 1, i8 0>
  store <2 x i8> %v3, ptr %out ; CHECK: store <2 x i8> poison,
  %v4 = mul <vscale x 2 x i8> splat (i8 3), splat (i8 5)
  store <vscale x 2 x i8> %v4, ptr %out ; CHECK: store <vscale x 2 x i8> splat (i8 15),
  %v5 = select <3 x i1> <i1 true, i1 false, i1 poison>, <3 x i8> splat (i8 1), <3 x i8> splat (i8 2)
  store <3 x i8> %v5, ptr %out ; CHECK: store <3 x i8> <i8 1, i8 2, i8 poison>,
  %v6 = call { <2 x i8>, <2 x i1> } @llvm.usub.with.overflow.v2i8(<2 x i8> <i8 1, i8 3>, <2 x i8> splat (i8 2))
  store { <2 x i8>, <2 x i1> } %v6, ptr %out ; CHECK: store { <2 x i8>, <2 x i1> } { <2 x i8> <i8 -1, i8 1>, <2 x i1> <i1 true, i1 false> },
  ret void
}

define void @moves(ptr %out) {
  ; CHECK-LABEL: @moves(
  %v1 = shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 undef>, <4 x i32> <i32 2, i32 poison, i32 3, i32 0>
  store <4 x i8> %v1, ptr %out ; CHECK: store <4 x i8> <i8 3, i8 poison, i8 undef, i8 1>,
  %v2 = extractelement <2 x i8> <i8 1, i8 2>, i128 18446744073709551616
  store i8 %v2, ptr %out ; CHECK: store i8 poison,
  %v3 = insertelement <2 x i8> zeroinitializer, i8 7, i1 true
  store <2 x i8> %v3, ptr %out ; CHECK: store <2 x i8> <i8 0, i8 7>,
  %v4 = insertvalue { i8, [2 x i16] } zeroinitializer, i16 7, 1, 1
  store { i8, [2 x i16] } %v4, ptr %out ; CHECK: store { i8, [2 x i16] } { i8 0, [2 x i16] [i16 0, i16 7] },
  %v5 = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> <i8 1, i8 2>)
  store <2 x i8> %v5, ptr %out ; CHECK: store <2 x i8> <i8 2, i8 1>,
  %v6 = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, i64 2)
  store <2 x i8> %v6, ptr %out ; CHECK: store <2 x i8> <i8 3, i8 4>,
  %v7 = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> splat (i8 9), <2 x i8> <i8 1, i8 2>, i64 2)
  store <4 x i8> %v7, ptr %out ; CHECK: store <4 x i8> <i8 9, i8 9, i8 1, i8 2>,
  %v8 = call <3 x i1> @llvm.get.active.lane.mask.v3i1.i8(i8 254, i8 255)
  store <3 x i1> %v8, ptr %out ; CHECK: store <3 x i1> <i1 true, i1 false, i1 false>,
  %v9 = call <vscale x 2 x i1> @llvm.get.active.lane.mask.nxv2i1.i8(i8 7, i8 7)
  store <vscale x 2 x i1> %v9, ptr %out ; CHECK: store <vscale x 2 x i1> zeroinitializer,
  ret void
}

define void @scalable_splat(ptr %out) {
  ; CHECK-LABEL: @scalable_splat(
  %v1 = insertelement <vscale x 2 x i8> poison, i8 7, i32 0
  store <vscale x 2 x i8> %v1, ptr %out ; CHECK: store <vscale x 2 x i8> insertelement (<vscale x 2 x i8> poison, i8 7, i32 0),
  %v2 = shufflevector <vscale x 2 x i8> %v1, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  store <vscale x 2 x i8> %v2, ptr %out ; CHECK: store <vscale x 2 x i8> splat (i8 7),
  ret void
}

; Neither lane width divides the other.
define void @regrouping(ptr %out) {
  ; CHECK-LABEL: @regrouping(
  %v1 = bitcast <3 x i4> <i4 1, i4 2, i4 3> to <2 x i6>
  store <2 x i6> %v1, ptr %out ; CHECK: store <2 x i6> <i6 -31, i6 12>,
  ret void
}

; A float sum goes from left to right.
define void @reductions(ptr %out) {
  ; CHECK-LABEL: @reductions(
  %v1 = call float @llvm.vector.reduce.fadd.v3f32(float 16777216.0, <3 x float> <float 1.0, float 1.0, float -16777216.0>)
  store float %v1, ptr %out ; CHECK: store float 0.000000e+00,
  %v2 = call float @llvm.vector.reduce.fmax.v2f32(<2 x float> <float 0x7FF8000000000000, float 1.0>)
  store float %v2, ptr %out ; CHECK: store float 1.000000e+00,
  %v3 = call i8 @llvm.vector.reduce.mul.v3i8(<3 x i8> <i8 2, i8 3, i8 4>)
  store i8 %v3, ptr %out ; CHECK: store i8 24,
  %v4 = call i8 @llvm.vector.reduce.smax.nxv2i8(<vscale x 2 x i8> splat (i8 3))
  store i8 %v4, ptr %out ; CHECK: store i8 3,
  %v5 = call i8 @llvm.vector.reduce.add.nxv2i8(<vscale x 2 x i8> splat (i8 3))
  store i8 %v5, ptr %out ; CHECK: store i8 %v5,
  ret void
}

declare <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8>, i64)
declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)
declare <3 x i1> @llvm.get.active.lane.mask.v3i1.i8(i8, i8)
declare <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8>, <2 x i8>, i64)
declare <vscale x 2 x i1> @llvm.get.active.lane.mask.nxv2i1.i8(i8, i8)
declare float @llvm.vector.reduce.fadd.v3f32(float, <3 x float>)
declare float @llvm.vector.reduce.fmax.v2f32(<2 x float>)
declare i8 @llvm.vector.reduce.add.nxv2i8(<vscale x 2 x i8>)
declare i8 @llvm.vector.reduce.mul.v3i8(<3 x i8>)
declare i8 @llvm.vector.reduce.smax.nxv2i8(<vscale x 2 x i8>)
declare { <2 x i8>, <2 x i1> } @llvm.usub.with.overflow.v2i8(<2 x i8>, <2 x i8>)
