; What LLVM 23 added is kept, in its spelling.
; RUN: nanopt -S %s | FileCheck %s

; CHECK:      module asm(target_features: "+sse2", target_cpu: "x86-64")
; CHECK-NEXT:   "nop"
; CHECK-NEXT:   "ret"
module asm(target_features: "+sse2", target_cpu: "x86-64")
    "nop"
    "ret"

; CHECK: @floats = global [3 x float] [float 1.000000e-01, float +nan(0x123), float 1.000000e+00]
@floats = global [3 x float] [float 0.1, float +nan(0x123), float f0x3F800000]

; CHECK:      define b16 @f(ptr dead_on_return(4) %part, ptr dead_on_return %whole) #0 align 4 prefalign(16)
; CHECK-NEXT:   atomicrmw fmaximumnum ptr %part, float +inf monotonic
; CHECK-NEXT:   uitofp nneg i8 1 to float
; CHECK-NEXT:   ret b16 7
define b16 @f(ptr dead_on_return(4) %part, ptr dead_on_return %whole) #0 align 4 prefalign(16) {
  atomicrmw fmaximumnum ptr %part, float +inf monotonic
  uitofp nnan nneg i8 1 to float
  ret b16 7
}

; CHECK: #0 = { flatten noipa nooutline denormal_fpenv(preservesign, float: dynamic|ieee)
; CHECK-SAME: memory(argmem: readwrite, target_mem0: read, target_mem1: read) }
attributes #0 = { noipa flatten nooutline denormal_fpenv(preservesign, float: dynamic|ieee)
                  memory(argmem: readwrite, target_mem: read) }

; CHECK: !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, {{.*}}, dialect: DW_LLVM_LANG_DIALECT_simt)
; CHECK: !DIBasicType(name: "small", scope: !0, file: !1, line: 3, size: 8)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, file: !1, retainedTypes: !{!2},
                             dialect: DW_LLVM_LANG_DIALECT_simt)
!1 = !DIFile(filename: "new.hip", directory: "")
!2 = !DIBasicType(name: "small", scope: !0, file: !1, line: 3, size: 8)
!3 = !{i32 2, !"Debug Info Version", i32 3}
