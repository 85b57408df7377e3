; Folding obeys LLVM 23's attribute as it does the older strings.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

; CHECK-LABEL: @flushes(
; CHECK-NEXT:    ret float -0.0
define float @flushes() denormal_fpenv(float: preservesign) {
  %half = fmul float f0x80800000, 0.5
  ret float %half
}

; CHECK-LABEL: @keeps(
; CHECK-NEXT:    ret float {{f0x80400000|-5.87}}
define float @keeps() denormal_fpenv(preservesign, float: ieee) {
  %half = fmul float f0x80800000, 0.5
  ret float %half
}
