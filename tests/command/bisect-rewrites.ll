; A limit of N.M runs N passes, and M rewrites of the next.
; RUN: nanopt -S %s -p dce,instsimplify -opt-bisect-limit=1.2 2>&1 | FileCheck %s
; CHECK: BISECT: running pass (2) instsimplify on f, up to rewrite 2
; CHECK: define
; CHECK-NEXT: %c = or i32 %x, 0
; CHECK-NEXT: ret i32 %c

; Every stopping place leaves valid IR that means the same.
; RUN: sh -c 'for n in $(seq 0 14); do for m in 1 2 3; do \
; RUN:   nanopt -O2 --validate -opt-bisect-limit=$n.$m -disable-output %s 2>/dev/null || exit 1; done; done'

; RUN: not nanopt %s -opt-bisect-limit=1.x -disable-output 2>&1 | FileCheck %s --check-prefix=BAD
; BAD: takes a number, two joined by a dot, or -1

define i32 @f(i32 %x) {
  %a = add i32 %x, 0
  %b = mul i32 %a, 1
  %c = or i32 %b, 0
  ret i32 %c
}
