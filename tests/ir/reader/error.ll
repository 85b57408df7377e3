; An error shows its place, and leaves no output.
; RUN: rm -f %t
; RUN: not nanopt -S %s -o %t 2>&1 | FileCheck --strict-whitespace --match-full-lines %s
; RUN: not test -e %t

;      CHECK:{{.*}}error.ll:[[@LINE+4]]:11: error: this has type 'i8', but 'i32' is expected
; CHECK-NEXT:  ret i32 %x
; CHECK-NEXT:          ^
define i32 @f(i8 %x) {
  ret i32 %x
}
