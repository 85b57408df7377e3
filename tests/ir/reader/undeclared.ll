; Intrinsics that are called without a declaration, or under old names or wrong suffixes, get the names and
; the order that LLVM gives them, whether nanopt models them or not.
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

define void @renamed(ptr %p, i32 %n, float %x, double %y, <16 x i8> %bytes, <4 x float> %floats) {
  call i32 @llvm.eh.typeid.for(ptr %p)
  call ptr @llvm.thread.pointer()
  call double @llvm.ppc.fnmsub(double %y, double %y, double %y)
  call i32 @llvm.amdgcn.readfirstlane(i32 %n)
  call float @llvm.amdgcn.readfirstlane(float %x)
  call i32 @llvm.amdgcn.readlane(i32 %n, i32 1)
  call i32 @llvm.amdgcn.writelane(i32 %n, i32 1, i32 2)
  call i32 @llvm.amdgcn.mul.i24(i32 %n, i32 %n)
  call i64 @llvm.amdgcn.mul.u24(i32 %n, i32 %n)
  call i32 @llvm.amdgcn.permlane16(i32 %n, i32 %n, i32 1, i32 2, i1 false, i1 true)
  call i32 @llvm.amdgcn.permlanex16(i32 %n, i32 %n, i32 1, i32 2, i1 false, i1 true)
  call i32 @llvm.amdgcn.permlane64(i32 %n)
  call i64 @llvm.amdgcn.s.sendmsg.rtn(i32 128)
  call i32 @llvm.amdgcn.frexp.exp.f64(double %y)
  call <16 x i8> @llvm.wasm.laneselect.v16i8(<16 x i8> %bytes, <16 x i8> %bytes, <16 x i8> %bytes)
  call <4 x float> @llvm.wasm.fma.v4f32(<4 x float> %floats, <4 x float> %floats, <4 x float> %floats)
  call <4 x float> @llvm.wasm.fms.v4f32(<4 x float> %floats, <4 x float> %floats, <4 x float> %floats)
  call <8 x i16> @llvm.wasm.dot.i8x16.i7x16.signed(<16 x i8> %bytes, <16 x i8> %bytes)
  call <4 x i32> @llvm.wasm.dot.i8x16.i7x16.add.signed(<16 x i8> %bytes, <16 x i8> %bytes, <4 x i32> poison)
  call <4 x i32> @llvm.wasm.dot(<8 x i16> poison, <8 x i16> poison)
  call <32 x i8> @llvm.experimental.vector.interleave2.v32i8(<16 x i8> %bytes, <16 x i8> %bytes)
  ret void
}
