; RUN: nanopt -p inline -verify-each -S %s | FileCheck %s
; RUN: nanopt -O0 -verify-each -S %s | FileCheck %s --check-prefix=FORCED

target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr)
declare i32 @setjmp(ptr) returns_twice
declare i32 @target(i32)

; Callees come first whatever their order in the file, and what a constant decides is never copied.
; CHECK-LABEL: @folds(
; CHECK-NOT:   call
; CHECK:       ret i32 8
define i32 @folds() {
  %result = call i32 @forward(i32 4)
  ret i32 %result
}

define i32 @forward(i32 %x) {
  %result = call i32 @choose(i1 true, i32 %x)
  ret i32 %result
}

define i32 @choose(i1 %doubles, i32 %x) {
  br i1 %doubles, label %twice, label %other
twice:
  %sum = add i32 %x, %x
  ret i32 %sum
other:
  %called = call i32 @target(i32 %x)
  ret i32 %called
}

; CHECK-LABEL: @becomes_direct(
; CHECK-NOT:   call
; CHECK:       ret i32 6
define i32 @becomes_direct() {
  %result = call i32 @apply(ptr @forward)
  ret i32 %result
}

define i32 @apply(ptr %function) {
  %result = call i32 %function(i32 3)
  ret i32 %result
}

; The callee changes a copy, which lives on the caller's stack, so its call is no tail call any more.
; CHECK-LABEL: @by_value(
; CHECK:       [[COPY:%.*]] = alloca [4 x i32], align 16
; CHECK:       @llvm.lifetime.start.p0(ptr [[COPY]])
; CHECK-NEXT:  @llvm.memcpy.p0.p0.i64(ptr align 16 [[COPY]], ptr align 1 %p, i64 16,
; CHECK-NEXT:  store i32 1, ptr [[COPY]]
; CHECK-NEXT:  {{^}}  call void @use(ptr null)
; CHECK-NEXT:  @llvm.lifetime.end.p0(ptr [[COPY]])
define void @by_value(ptr %p) {
  tail call void @overwrite(ptr byval([4 x i32]) align 16 %p)
  ret void
}

define void @overwrite(ptr byval([4 x i32]) align 16 %p) {
  store i32 1, ptr %p
  tail call void @use(ptr null)
  ret void
}

; In a loop, a fixed alloca moves to the entry, and a varying one is given back each time.
; CHECK-LABEL: @stack(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %fixed = alloca i64
; CHECK:       [[SAVED:%.*]] = call ptr @llvm.stacksave
; CHECK:       %varying = alloca i8, i64 %n
; CHECK:       @llvm.stackrestore.p0(ptr [[SAVED]])
; FORCED-LABEL: @stack(
; FORCED-NOT:  call void @allocate
; FORCED:      @llvm.stackrestore
define void @stack(i64 %n) {
entry:
  br label %loop
loop:
  call void @allocate(i64 %n)
  br label %loop
}

define void @allocate(i64 %n) alwaysinline {
  %fixed = alloca i64
  %varying = alloca i8, i64 %n
  call void @use(ptr %fixed)
  call void @use(ptr %varying)
  ret void
}

; CHECK-LABEL: @refused(
; CHECK-NEXT:  call void @replaceable()
; CHECK-NEXT:  call void @jumps_back()
; CHECK-NEXT:  call void @needs_avx()
; CHECK-NEXT:  call void @recursive()
; CHECK-NEXT:  call void @strict()
; CHECK-NEXT:  call void @empty() #
define void @refused() {
  call void @replaceable()
  call void @jumps_back()
  call void @needs_avx()
  call void @recursive()
  call void @strict()
  call void @empty() noinline
  ret void
}

define weak void @replaceable() { ret void }
define void @needs_avx() "target-features"="+avx" { ret void }
define void @strict() strictfp { ret void }
define void @empty() { ret void }

define void @jumps_back() {
  call i32 @setjmp(ptr null)
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

; CHECK-LABEL: @has_more_features(
; CHECK-NEXT:  ret void
define void @has_more_features() "target-features"="+avx,+avx2" {
  call void @needs_avx()
  ret void
}

; CHECK-LABEL: @no_longer_last(
; CHECK-NEXT:  = call i32 @target(i32 1)
define void @no_longer_last() {
  call i32 @must_tail(i32 1)
  ret void
}

define i32 @must_tail(i32 %x) {
  %result = musttail call i32 @target(i32 %x)
  ret i32 %result
}

; The loop may run for ever, so the caller's promise of progress goes. Its `noalias` becomes a scope.
; CHECK:       define void @promises(ptr %a, ptr %b) {
; CHECK:       scope.decl(metadata [[SCOPE:![0-9]+]])
; CHECK:       load i1, ptr %b, align 1, !noalias [[SCOPE]]
; CHECK-NEXT:  store i1 true, ptr %a, align 1, !alias.scope [[SCOPE]]
define void @promises(ptr %a, ptr %b) mustprogress {
  call void @spin(ptr %a, ptr %b)
  ret void
}

define void @spin(ptr noalias %to, ptr %from) {
  br label %loop
loop:
  %again = load i1, ptr %from
  store i1 true, ptr %to
  br i1 %again, label %loop, label %done
done:
  ret void
}
