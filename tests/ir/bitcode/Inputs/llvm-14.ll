; llvm-14.bc is this file through LLVM 14's llvm-as.

%node = type { %node*, %holder* }
%holder = type { [2 x %node] }

@table = global [2 x i8*] zeroinitializer
@first = global i8** getelementptr inbounds ([2 x i8*], [2 x i8*]* @table, i32 0, inrange i32 0)
@bytes = global i8* bitcast ([2 x i8*]* @table to i8*)
@maybe = extern_weak global i32

define i32 @f(%holder* nocapture %h) argmemonly readonly uwtable !dbg !3 {
  call void @llvm.dbg.value(metadata %holder* %h, metadata !4, metadata !DIExpression()), !dbg !5
  %next = getelementptr %holder, %holder* %h, i64 0, i32 0, i64 1, i32 0
  call void @llvm.dbg.value(metadata !DIArgList(%node* %node, i8 1), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0)), !dbg !5
  %node = load %node*, %node** %next, !nonnull !{}
  ret i32 zext (i1 icmp ne (i32* @maybe, i32* null) to i32)
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "h", scope: !3, type: !DIBasicType(name: "word", size: 64))
!5 = !DILocation(line: 1, scope: !3)
