; RUN: nanopt -S -strip-debug %s | FileCheck %s --implicit-check-not=dbg --implicit-check-not='!DI'

; CHECK: @counter = global i32 0{{$}}
@counter = global i32 0, !dbg !10

; Both back edges still share one loop node, and a node that held only locations is gone.
; CHECK:      br i1 %flag, label %loop, label %latch, !llvm.loop ![[LOOP:[0-9]+]]
; CHECK:      br i1 %flag, label %loop, label %spin, !llvm.loop ![[LOOP]]
; CHECK:      br label %spin{{$}}
; CHECK:      ![[LOOP]] = distinct !{![[LOOP]], ![[HINT:[0-9]+]]}
; CHECK-NEXT: ![[HINT]] = !{!"llvm.loop.mustprogress"}
define void @loops(i1 %flag) !dbg !3 {
  br label %loop, !dbg !5
loop:
    #dbg_value(i1 %flag, !6, !DIExpression(), !5)
  br i1 %flag, label %loop, label %latch, !llvm.loop !8
latch:
  br i1 %flag, label %loop, label %spin, !llvm.loop !8
spin:
  br label %spin, !llvm.loop !9
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !{!10})
!1 = !DIFile(filename: "loops.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "loops", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocalVariable(name: "flag", scope: !3, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = distinct !{!8, !5, !{!"llvm.loop.mustprogress"}}
!9 = distinct !{!9, !5, !5}
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "counter", scope: !0, type: !7, isDefinition: true)
