; RUN: nanopt -p 'simplifycfg<sink-common-insts>,simplify,simplifycfg' --validate -S %s | FileCheck %s

; CHECK-LABEL: @child(
; CHECK-NOT: br
; CHECK: select i1 %goes_left
; CHECK: load ptr
; CHECK-NOT: load
; CHECK: ret
define ptr @child(ptr %node, i1 %goes_left) {
  br i1 %goes_left, label %left, label %right
left:
  %left_field = getelementptr inbounds i8, ptr %node, i64 16
  %left_child = load ptr, ptr %left_field
  br label %join
right:
  %right_field = getelementptr inbounds i8, ptr %node, i64 24
  %right_child = load ptr, ptr %right_field
  br label %join
join:
  %child = phi ptr [ %left_child, %left ], [ %right_child, %right ]
  ret ptr %child
}

; CHECK-LABEL: @merge_step(
; CHECK-NOT: br
; CHECK: store i32
; CHECK-NOT: store
; CHECK: ret
define i64 @merge_step(ptr %out, i32 %a, i32 %b, i64 %taken) {
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %first, label %second
first:
  store i32 %a, ptr %out
  %more = add i64 %taken, 1
  br label %join
second:
  store i32 %b, ptr %out
  br label %join
join:
  %count = phi i64 [ %more, %first ], [ %taken, %second ]
  ret i64 %count
}

; CHECK-LABEL: @store_is_read(
; CHECK: store i32 %a
; CHECK-NEXT: load
; CHECK: store i32 %b
define i32 @store_is_read(ptr %out, ptr %in, i32 %a, i32 %b) {
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %first, label %second
first:
  store i32 %a, ptr %out
  %loaded = load i32, ptr %in
  br label %join
second:
  store i32 %b, ptr %out
  br label %join
join:
  %result = phi i32 [ %loaded, %first ], [ 0, %second ]
  ret i32 %result
}
