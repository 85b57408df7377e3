; RUN: nanopt -p globalopt,ipsccp,deadargelim,elim-avail-extern,globaldce -verify-each -S %s \
; RUN:   | FileCheck %s --implicit-check-not=unused

$pair = comdat any

; CHECK: @table = internal unnamed_addr constant [2 x i32]
; CHECK: @reset = internal unnamed_addr constant i32 0
; CHECK: @counter = internal unnamed_addr global i32 0
; CHECK: @escaped = internal global i32 0
; CHECK: @partner = linkonce_odr global i32 0, comdat($pair)
@table = internal global [2 x i32] [i32 1, i32 2]
@reset = internal global i32 0
@counter = internal global i32 0
@escaped = internal global i32 0
@partner = linkonce_odr global i32 0, comdat($pair)
@unused.log = internal global i32 0
@unused.cycle = internal global ptr @unused.function

declare void @use(ptr)
declare void @unused.declaration()

define internal ptr @unused.function() {
  call void @unused.declaration()
  ret ptr @unused.cycle
}

define linkonce_odr void @pair() comdat { ret void }

; CHECK: declare void @elsewhere()
define available_externally void @elsewhere() {
  call void @unused.declaration()
  ret void
}

; CHECK-LABEL: @variables(
; CHECK-NOT:   store i32 0, ptr @reset
; CHECK:       store i32 %sum, ptr @counter
define void @variables(i64 %i) {
  %element = getelementptr i32, ptr @table, i64 %i
  %a = load i32, ptr %element
  store i32 0, ptr @reset
  %b = load i32, ptr @reset
  %c = load i32, ptr @counter
  %sum = add i32 %a, %c
  store i32 %sum, ptr @counter
  store i32 %b, ptr @unused.log
  call void @use(ptr @escaped)
  call void @pair()
  call void @elsewhere()
  ret void
}

; The constant goes in, and the function now touches more than its arguments.
; CHECK:      Function Attrs: memory(write,
; CHECK-NEXT: define internal i32 @local(ptr %p, i32 %varying, i32 %ignored)
; CHECK-NEXT:   store i32 %varying, ptr @shared
; CHECK-NEXT:   ret i32 poison
@shared = global i32 0
define internal noundef i32 @local(ptr %p, i32 %varying, i32 noundef %ignored) memory(argmem: write) {
  store i32 %varying, ptr %p
  ret i32 5
}

; CHECK-LABEL: @exposed(
; CHECK-NEXT:  ret i32 %x
define internal i32 @exposed(i32 %x) { ret i32 %x }

; CHECK-LABEL: @calls(
; CHECK-NEXT:  call i32 @local(ptr poison, i32 1, i32 poison)
; CHECK:       ret i32 5
define i32 @calls(i32 %n) {
  call i32 @local(ptr @shared, i32 1, i32 noundef %n)
  %result = call i32 @local(ptr @shared, i32 2, i32 noundef %n)
  call i32 @exposed(i32 1)
  call void @use(ptr @exposed)
  ret i32 %result
}
