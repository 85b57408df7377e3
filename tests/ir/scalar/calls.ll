; RUN: nanopt -p lower-expect,lower-constant-intrinsics,tailcallelim -S %s | FileCheck %s
declare void @keep(ptr)
declare void @opaque()
declare void @must_not_be_called()

; CHECK-LABEL: @leak_ends_tail_calls(
; CHECK: tail call void @opaque()
; CHECK-NEXT: {{^}}  call void @keep
; CHECK-NEXT: {{^}}  call void @opaque()
define void @leak_ends_tail_calls() {
  %a = alloca i32
  call void @opaque()
  call void @keep(ptr %a)
  call void @opaque()
  ret void
}

; CHECK-LABEL: @factorial(
; CHECK-NOT: call
; CHECK: phi i32 [ 1,
; CHECK-NOT: call
; CHECK: }
define i32 @factorial(i32 %n) {
  %is_zero = icmp eq i32 %n, 0
  br i1 %is_zero, label %base, label %step
base:
  ret i32 1
step:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %rest, %n
  ret i32 %product
}

; CHECK-LABEL: @sizes(
; CHECK: store i64 7,
; CHECK: store i64 -1,
; CHECK: store i64 0,
define void @sizes(ptr %out) {
  %a = alloca [10 x i8]
  %p = getelementptr i8, ptr %a, i64 3
  %known = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  store i64 %known, ptr %out
  %most = call i64 @llvm.objectsize.i64.p0(ptr %out, i1 false, i1 true, i1 false)
  store i64 %most, ptr %out
  %least = call i64 @llvm.objectsize.i64.p0(ptr %out, i1 true, i1 true, i1 false)
  store i64 %least, ptr %out
  ret void
}

; CHECK-LABEL: @only_for_constants(
; CHECK-NOT: call
; CHECK: ret
define void @only_for_constants(i32 %x) {
  %is_constant = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %is_constant, label %special, label %done
special:
  call void @must_not_be_called()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @unlikely(
; CHECK: br i1 %taken, label %rare, label %done, !prof [[WEIGHTS:![0-9]+]]
; CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 1, i32 2000}
define void @unlikely(i64 %x) {
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %taken = icmp ne i64 %hinted, 0
  br i1 %taken, label %rare, label %done
rare:
  call void @opaque()
  br label %done
done:
  ret void
}
