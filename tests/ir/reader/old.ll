; The text of LLVM 14 to 21 is upgraded as LLVM 22 upgrades it, but for one unused declaration that it leaves.
; RUN: opt -S %s | grep -v 'lifetime.start.i64' > %t
; RUN: nanopt -S %s | diff -B - %t

%list = type { %list*, i32 (i8*, ...)*, i8 addrspace(1)* }

@text = constant [2 x i8] c"a\00"
@first = global i8* getelementptr inbounds ([2 x i8], [2 x i8]* @text, i64 0, i64 0)
@cast = global i32* bitcast ([2 x i8]* @text to i32*)

declare void @reads(i8* nocapture readonly) argmemonly readonly
declare void @writes() inaccessiblemem_or_argmemonly writeonly
declare void @pure() #0

define <4 x i32> @f(%list* %list, <4 x i32>* %p, <4 x i32*> %each, <4 x i1> %mask) !dbg !3 {
  %slot = alloca i32
  %raw = bitcast i32* %slot to i8*
  %other = bitcast %list* %list to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* nonnull %raw), !dbg !5
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %other)
  call void @llvm.dbg.declare(metadata i32* %slot, metadata !4, metadata !DIExpression()), !dbg !5
  tail call void @llvm.dbg.value(metadata !DIArgList(i32 %sum, i32 1), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)) #0, !dbg !5
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %raw, i8* %other, i64 4, i1 false)
  call void @llvm.memset.p0i8.i32(i8* %raw, i8 0, i32 4, i32 2, i1 false)
  %v = tail call <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>* %p, i32 8, <4 x i1> %mask, <4 x i32> undef)
  call void @llvm.masked.scatter.v4i32.v4p0i32(<4 x i32> %v, <4 x i32*> %each, i32 0, <4 x i1> %mask)
  %sum = call i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32> %v)
  %zeros = call i32 @llvm.ctlz.i32(i32 %sum)
  store i32 %zeros, i32* %slot, !tbaa !8
  call void @llvm.va_end(i8* %other)
  ret <4 x i32> %v
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
declare <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>*, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v4i32.v4p0i32(<4 x i32>, <4 x i32*>, i32, <4 x i1>)
declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)
declare i32 @llvm.ctlz.i32(i32)
declare void @llvm.va_end(i8*)

attributes #0 = { nounwind readnone }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !6, !7}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "old.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, isLocal: true, isOptimized: true, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{i32 7, !"PIC Level", i32 2}
!7 = !{i32 1, !"PIE Level", i32 2}
!8 = !{!"int", !{!"root"}}
