; Intrinsics that are called without a declaration, or declared with wrong suffixes, get the names and the
; order that LLVM gives them, whether nanopt models them or not.
; RUN: opt -S %s | grep -o '@llvm[^(]*' > %t
; RUN: nanopt -S %s | grep -o '@llvm[^(]*' | diff - %t

declare <4 x i32> @llvm.vp.sadd.sat.v2i8(<4 x i32>, <4 x i32>, <4 x i1>, i32)

define void @f(ptr %p, <4 x ptr> %each, <4 x i32> %v, <4 x float> %x, <4 x i1> %mask) strictfp {
  call i32 @llvm.vector.reduce.add(<4 x i32> %v)
  call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 4, <4 x i1> %mask, <4 x i32> %v)
  call <4 x i32> @llvm.vp.sadd.sat.v2i8(<4 x i32> %v, <4 x i32> %v, <4 x i1> %mask, i32 4)
  call <4 x i32> @llvm.vp.gather(<4 x ptr> %each, <4 x i1> %mask, i32 4)
  call <4 x float> @llvm.vp.load(ptr %p, <4 x i1> %mask, i32 4)
  call <4 x i32> @llvm.vp.load(ptr %p, <4 x i1> %mask, i32 4)
  call i32 @llvm.vp.reduce.smax(i32 0, <4 x i32> %v, <4 x i1> %mask, i32 4)
  call <8 x i32> @llvm.vector.interleave2(<4 x i32> %v, <4 x i32> %v)
  call { <1 x i32>, <1 x i32>, <1 x i32>, <1 x i32>, <1 x i32> } @llvm.vector.deinterleave5(<5 x i32> poison)
  call <4 x float> @llvm.matrix.multiply(<4 x float> %x, <4 x float> %x, i32 2, i32 2, i32 2)
  call <4 x i32> @llvm.experimental.constrained.fptosi(<4 x float> %x, metadata !"fpexcept.strict") strictfp
  call <vscale x 2 x i64> @llvm.experimental.stepvector.nxv2i64()
  ret void
}
