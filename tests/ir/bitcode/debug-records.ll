; Locations, each kind of debug record with each kind of operand, and metadata as an argument.
; RUN: %S/Inputs/round-trip %s %t

@global = global i32 0

define i32 @f(i32 %x) !dbg !3 {
entry:
  %slot = alloca i32, !DIAssignID !8
    #dbg_declare(ptr %slot, !4, !DIExpression(), !5)
    #dbg_assign(i32 undef, !9, !DIExpression(), !8, ptr %slot, !DIExpression(DW_OP_deref), !5)
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
    #dbg_value(i32 %sum, !4, !DIExpression(), !5)
    #dbg_value(i32 %twice, !4, !DIExpression(), !5)
  %sum = add i32 %x, 1, !dbg !5
    #dbg_value(i32 12345, !4, !DIExpression(), !5)
    #dbg_value(ptr @global, !4, !DIExpression(DW_OP_deref), !5)
    #dbg_value(!{}, !4, !DIExpression(), !5)
  %twice = add i32 %sum, %sum, !dbg !5
  %without = add i32 %sum, 2
    #dbg_value(!DIArgList(i32 %x, i32 7, i32 %last), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 2, DW_OP_plus), !5)
    #dbg_value(!DIArgList(), !4, !DIExpression(DW_OP_constu, 1, DW_OP_stack_value), !5)
    #dbg_declare_value(ptr %slot, !4, !DIExpression(), !5)
    #dbg_label(!7, !5)
  %last = add i32 %sum, 3, !dbg !5
  call void @llvm.keep(metadata i32 %last, metadata !"text", metadata i32 1, metadata !4), !dbg !6
  ret i32 %last, !dbg !DILocation(line: 4000000000, column: 65535, scope: !3, isImplicitCode: true)
}

declare void @llvm.keep(metadata, metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, column: 2, scope: !3)
!6 = !DILocation(line: 3, scope: !3, inlinedAt: !5, atomGroup: 5, atomRank: 2)
!7 = !DILabel(scope: !3, name: "here", file: !1, line: 2)
!8 = distinct !DIAssignID()
!9 = !DILocalVariable(name: "y", scope: !3)
