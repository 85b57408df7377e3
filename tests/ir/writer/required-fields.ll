; A field that the text must give is printed even if it is empty, so that LLVM can read the output.
; RUN: nanopt -S %s | opt -disable-output
; RUN: nanopt -S %s | FileCheck %s

; CHECK: !DILabel(scope: !{{.}}, name: "", file: null, line: 0)
!labels = !{!0}
!0 = !DILabel(scope: !1, name: "", file: null, line: 0)
!1 = !DISubprogram(name: "f", spFlags: 0)

!llvm.module.flags = !{!2}
!2 = !{i32 2, !"Debug Info Version", i32 3}
