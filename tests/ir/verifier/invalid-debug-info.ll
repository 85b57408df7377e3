; Invalid debug information costs a warning, and the code goes through without it.
; RUN: nanopt -S %s 2>%t | FileCheck %s --implicit-check-not='!dbg' --implicit-check-not='!DI'
; RUN: FileCheck %s --check-prefix=WARNING <%t

; CHECK: ret i32 7
; WARNING: warning: ignoring invalid debug information: in function @seven: a definition must be distinct and have a unit
; WARNING-NEXT: distinct !DISubprogram(name: "seven"

define i32 @seven() !dbg !1 {
  ret i32 7, !dbg !DILocation(line: 2, scope: !1)
}

!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "seven", spFlags: DISPFlagDefinition)
