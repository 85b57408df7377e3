; Constant addresses, and what is known about them before linking.
; RUN: nanopt -p instsimplify -S %s | FileCheck %s

@table = global [4 x i32] zeroinitializer, align 8
@other = global i32 0
@other_name = internal alias i32, ptr @table
@replaceable = weak global i32 0
@own_copy = internal alias i32, ptr @replaceable
@optional = extern_weak global i32
@mergeable = unnamed_addr constant i32 0

define void @offsets(ptr %out) {
  ; CHECK-LABEL: @offsets(
  %v1 = getelementptr { i8, [2 x i32] }, ptr @table, i32 0, i32 1, i8 1
  store ptr %v1, ptr %out ; CHECK: store ptr getelementptr inbounds nuw (i8, ptr @table, i64 8),
  %v2 = getelementptr i32, ptr getelementptr (i8, ptr @table, i64 4), i8 -1
  store ptr %v2, ptr %out ; CHECK: store ptr @table,
  %v3 = getelementptr i32, ptr @table, i64 5
  store ptr %v3, ptr %out ; CHECK: store ptr getelementptr (i8, ptr @table, i64 20),
  %v4 = ptrtoint ptr getelementptr (i64, ptr null, i32 3) to i32
  store i32 %v4, ptr %out ; CHECK: store i32 24,
  %v5 = sub i64 ptrtoint (ptr getelementptr (i8, ptr @table, i64 12) to i64), ptrtoint (ptr @table to i64)
  store i64 %v5, ptr %out ; CHECK: store i64 12,
  %v6 = and i64 ptrtoint (ptr getelementptr (i8, ptr @table, i64 13) to i64), 7
  store i64 %v6, ptr %out ; CHECK: store i64 5,
  %v7 = and i64 ptrtoint (ptr @table to i64), 8
  store i64 %v7, ptr %out ; CHECK: store i64 %v7,
  ret void
}

define void @comparisons(ptr %out) {
  ; CHECK-LABEL: @comparisons(
  %v1 = icmp eq ptr @table, null
  store i1 %v1, ptr %out ; CHECK: store i1 false,
  %v2 = icmp eq ptr @optional, null
  store i1 %v2, ptr %out ; CHECK: store i1 %v2,
  %v3 = icmp sgt ptr @table, null
  store i1 %v3, ptr %out ; CHECK: store i1 %v3,
  %v4 = icmp eq ptr @table, @other
  store i1 %v4, ptr %out ; CHECK: store i1 false,
  %v5 = icmp eq ptr @table, @other_name
  store i1 %v5, ptr %out ; CHECK: store i1 true,
  %v6 = icmp eq ptr @replaceable, @own_copy
  store i1 %v6, ptr %out ; CHECK: store i1 %v6,
  %v7 = icmp eq ptr @table, @mergeable
  store i1 %v7, ptr %out ; CHECK: store i1 %v7,
  %v8 = icmp eq ptr getelementptr inbounds (i8, ptr @table, i64 16), @other
  store i1 %v8, ptr %out ; CHECK: store i1 %v8,
  %v9 = icmp ult ptr @table, getelementptr inbounds (i8, ptr @table, i64 16)
  store i1 %v9, ptr %out ; CHECK: store i1 true,
  %v10 = icmp ult ptr @table, getelementptr (i8, ptr @table, i64 99)
  store i1 %v10, ptr %out ; CHECK: store i1 %v10,
  ret void
}

; No constant expression can step over a scalable type.
; CHECK-LABEL: @scalable(
; CHECK-NEXT: %next = getelementptr <vscale x 2 x i64>, ptr @table, i64 1
; CHECK-NEXT: store ptr %next, ptr @table
define void @scalable() {
  %next = getelementptr <vscale x 2 x i64>, ptr @table, i64 1
  %same = getelementptr <vscale x 2 x i64>, ptr @table, i64 0
  store ptr %next, ptr %same
  ret void
}
