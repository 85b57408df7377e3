; A message names the function, the rule and the instruction, and there is no output.
; RUN: rm -f %t && not nanopt -S %s -o %t 2>&1 | FileCheck %s && test ! -e %t
; RUN: nanopt -S -disable-verify %s | FileCheck %s --check-prefix=UNCHECKED

; CHECK: messages.ll: error: in function @early: the definition of operand 1 does not dominate this use
; CHECK-NEXT: %twice = shl i32 %next, 1
; UNCHECKED: ret i32 %twice

define i32 @early(i32 %n) {
  %twice = shl i32 %next, 1
  %next = add i32 %n, 1
  ret i32 %twice
}
