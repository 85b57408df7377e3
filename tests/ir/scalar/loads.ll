; RUN: nanopt -p gvn -S %s | FileCheck %s --check-prefixes=CHECK,LITTLE
; RUN: sed 's/"e-/"E-/' %s | nanopt -p gvn -S | FileCheck %s --check-prefixes=CHECK,BIG
target datalayout = "e-i64:64-n8:16:32:64"
declare void @opaque()
declare void @may_exit() memory(none)

; CHECK-LABEL: @part_of_store(
; LITTLE: lshr i32 %x, 8
; BIG: lshr i32 %x, 16
; CHECK-NOT: load
define i8 @part_of_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %v = load i8, ptr %q
  ret i8 %v
}

; CHECK-LABEL: @from_fill(
; CHECK: ret i16 257
define i16 @from_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  %q = getelementptr i8, ptr %p, i64 6
  %v = load i16, ptr %q
  ret i16 %v
}

; CHECK-LABEL: @past_fill(
; CHECK: load
define i16 @past_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  %q = getelementptr i8, ptr %p, i64 7
  %v = load i16, ptr %q
  ret i16 %v
}

; CHECK-LABEL: @one_path_reloads(
; CHECK: call void @opaque()
; CHECK-NEXT: [[AGAIN:%.*]] = load
; CHECK: join:
; CHECK-NEXT: phi
; CHECK-SAME: [[AGAIN]]
; CHECK-NEXT: ret
define i32 @one_path_reloads(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %call, label %join
call:
  call void @opaque()
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @load_stays_behind_exit(
; CHECK: call void @may_exit()
; CHECK-NEXT: load
define i32 @load_stays_behind_exit(ptr %p, i1 %c) {
  br i1 %c, label %store, label %join
store:
  store i32 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @previous_iteration(
; CHECK: load
; CHECK: loop:
; CHECK-NOT: load
; CHECK: ret
define void @previous_iteration(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i64 %i, 1
  %from = getelementptr i32, ptr %p, i64 %i
  %to = getelementptr i32, ptr %p, i64 %next
  %v = load i32, ptr %from
  %w = mul i32 %v, 3
  store i32 %w, ptr %to
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @claim_is_dropped(
; CHECK: %a = load i32, ptr %p, align 4{{$}}
; CHECK: ret i32 %a
define i32 @claim_is_dropped(ptr %p, ptr noalias %out) {
  %a = load i32, ptr %p, !range !{i32 0, i32 2}
  store i32 %a, ptr %out
  %b = load i32, ptr %p
  ret i32 %b
}
