; DEFINE: %{run} = nanopt -disable-output %s

; A function goes through a whole stage before the next one starts, and `optnone` keeps one out.
; RUN: nanopt -S %s -p mem2reg,instsimplify -opt-bisect-limit=1 2>&1 | FileCheck %s --check-prefix=BISECT
; BISECT:      BISECT: running pass (1) mem2reg on straight
; BISECT-NEXT: BISECT: NOT running pass (2) instsimplify on straight
; BISECT-NEXT: BISECT: NOT running pass (3) mem2reg on looping
; BISECT-NEXT: BISECT: NOT running pass (4) instsimplify on looping
; BISECT-NOT:  BISECT
; BISECT:      @straight(
; BISECT-NEXT:   add i32 3, 4
; BISECT:      @untouched(
; BISECT-NEXT:   alloca

; RUN: %{run} -p 'if-loops(print)' 2>&1 | FileCheck %s --check-prefix=LOOP --implicit-check-not=define
; RUN: %{run} -p 'if-branches(print)' 2>&1 | FileCheck %s --check-prefix=LOOP --implicit-check-not=define
; LOOP: define void @looping(
; RUN: %{run} -p 'mem2reg,if-changed(print)' 2>&1 | FileCheck %s --check-prefix=CHANGED --implicit-check-not=define
; CHANGED: define i32 @straight(

; RUN: %{run} -p mem2reg,instsimplify -print-before=mem2reg -print-after=instsimplify \
; RUN:   -filter-print-funcs=straight 2>&1 | FileCheck %s --check-prefix=DUMP --implicit-check-not='IR Dump'
; DUMP: ; *** IR Dump Before mem2reg on straight ***
; DUMP:   alloca
; DUMP: ; *** IR Dump After instsimplify on straight ***
; DUMP:   ret i32 7

; RUN: %{run} -p mem2reg -time-passes 2>&1 | FileCheck %s --check-prefix=TIME
; TIME:      ms share runs changes pass
; TIME-NEXT: % 2 1 mem2reg
; TIME-NEXT: total

define i32 @straight() {
  %slot = alloca i32
  store i32 3, ptr %slot
  %loaded = load i32, ptr %slot
  %sum = add i32 %loaded, 4
  ret i32 %sum
}

define void @looping() {
  br label %again
again:
  br label %again
}

define void @untouched() noinline optnone {
  %slot = alloca i32
  ret void
}
