; RUN: nanopt -p inferattrs,memcpyopt,dse -S %s | FileCheck %s
@table = constant [4 x i32] [i32 1, i32 5, i32 2, i32 7], align 4
declare void @may_throw() memory(none)
declare void @borrow(ptr captures(none))
declare void @produce(ptr captures(none)) memory(argmem: write) nounwind willreturn
declare ptr @malloc(i64)
declare void @free(ptr)

; CHECK-LABEL: @overwritten_on_both_paths(
; CHECK-NEXT: br
define void @overwritten_on_both_paths(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %p
  ret void
right:
  store i64 3, ptr %p
  ret void
}

; CHECK-LABEL: @overwritten_in_halves(
; CHECK-NOT: store i64
; CHECK: ret
define void @overwritten_in_halves(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  store i64 0, ptr %p
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

; CHECK-LABEL: @handler_may_look(
; CHECK-NEXT: store i32 1
define void @handler_may_look(ptr %p) {
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @object_dies(
; CHECK: store i32 1
; CHECK-NOT: store
; CHECK: ret
define void @object_dies() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @borrow(ptr %a)
  store i32 2, ptr %a
  ret void
}

; CHECK-LABEL: @unread_allocation(
; CHECK-NEXT: ret i1 false
define i1 @unread_allocation() {
  %p = call ptr @malloc(i64 4)
  %failed = icmp eq ptr %p, null
  store i32 1, ptr %p
  call void @free(ptr %p)
  ret i1 %failed
}

; The ends may overlap, which the temporary hid.
; CHECK-LABEL: @through_temporary(
; CHECK-NEXT: @llvm.memmove{{.*}}%to, {{.*}}%from, i64 40
; CHECK-NEXT: ret
define void @through_temporary(ptr %to, ptr %from) {
  %t = alloca [40 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 40, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 40, i1 false)
  ret void
}

; CHECK-LABEL: @result_in_place(
; CHECK: @produce(ptr %x)
; CHECK-NEXT: @borrow(ptr %x)
define void @result_in_place() {
  %x = alloca [40 x i8]
  %t = alloca [40 x i8]
  call void @produce(ptr %t)
  call void @llvm.memcpy.p0.p0.i64(ptr %x, ptr %t, i64 40, i1 false)
  call void @borrow(ptr %x)
  ret void
}

; CHECK-LABEL: @copy_of_constant(
; CHECK-NEXT: getelementptr i32, ptr @table
define i32 @copy_of_constant(i64 %i) {
  %t = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @table, i64 16, i1 false)
  %p = getelementptr i32, ptr %t, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @zeros_become_a_fill(
; CHECK-NOT: store ptr
; CHECK: store i32 0, ptr %far
; CHECK-NEXT: @llvm.memset{{.*}}%p, i8 0, i64 16,
define void @zeros_become_a_fill(ptr %p) {
  %next = getelementptr i8, ptr %p, i64 8
  %far = getelementptr i8, ptr %p, i64 20
  store ptr null, ptr %next
  store double 0.0, ptr %p
  store i32 0, ptr %far
  ret void
}

; CHECK-LABEL: @freestanding_has_no_fill(
; CHECK-NOT: memset
; CHECK: ret
define void @freestanding_has_no_fill(ptr %p) "no-builtins" {
  %next = getelementptr i8, ptr %p, i64 8
  store i64 0, ptr %p
  store i64 0, ptr %next
  ret void
}

declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: @long_jump_may_look(
; CHECK: store i32 1
define i32 @long_jump_may_look(ptr %buffer) {
  %p = call ptr @malloc(i64 4)
  %again = call i32 @setjmp(ptr %buffer)
  %is_first = icmp eq i32 %again, 0
  br i1 %is_first, label %work, label %done
work:
  store i32 1, ptr %p
  call void @may_throw()
  store i32 2, ptr %p
  br label %done
done:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @restored_stack_is_gone(
; CHECK: @llvm.stackrestore
; CHECK-NEXT: @llvm.memcpy{{.*}}%kept, i64 40
define void @restored_stack_is_gone(ptr %to, i64 %n) {
  %kept = alloca [40 x i8]
  %mark = call ptr @llvm.stacksave()
  %array = alloca i8, i64 %n
  call void @produce(ptr %array)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %array, i64 40, i1 false)
  call void @llvm.stackrestore(ptr %mark)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %kept, i64 40, i1 false)
  ret void
}

; CHECK-LABEL: @stores_are_repeated(
; CHECK: store i64 %a, ptr %to
; CHECK: store i32 %b,
; CHECK: memcpy{{.*}}, i64 4, i1 false)
define void @stores_are_repeated(ptr %to, ptr %from, i64 %a, i32 %b) {
  %second = getelementptr inbounds i8, ptr %from, i64 8
  store i32 %b, ptr %second
  store i64 %a, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @repeated_store_may_be_overwritten(
; CHECK: memcpy{{.*}}, i64 16, i1 false)
define void @repeated_store_may_be_overwritten(ptr %to, ptr %from, ptr %other, i64 %a) {
  %second = getelementptr inbounds i8, ptr %from, i64 8
  store i64 %a, ptr %second
  store i8 0, ptr %other
  store i64 %a, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}
