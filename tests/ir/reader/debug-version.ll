; Debug information without the current version is dropped, and the user is told.
; RUN: nanopt -S %s 2> %t | FileCheck %s --implicit-check-not='!'
; RUN: FileCheck --check-prefix=WARNING %s < %t

; CHECK: ret void
; WARNING: warning: ignoring debug information
define void @f() !dbg !1 {
  ret void, !dbg !DILocation(line: 1, scope: !1)
}

!llvm.dbg.cu = !{!0}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !DIFile(filename: "a.c", directory: ""))
!1 = distinct !DISubprogram(name: "f", unit: !0)
