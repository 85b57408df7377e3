; Loads and bitcasts, in both byte orders.
; RUN: nanopt -p instsimplify -S -data-layout=e %s \
; RUN:   | FileCheck %s -D#ACROSS=1025 -D#PADDED=5 -D#FIRST=2 -DBITS=-2
; RUN: nanopt -p instsimplify -S -data-layout=E %s \
; RUN:   | FileCheck %s -D#ACROSS=515 -D#PADDED=1280 -D#FIRST=1 -DBITS=1

@record = constant { i8, [2 x i16], ptr } { i8 5, [2 x i16] [i16 258, i16 772], ptr @variable }
@variable = global i32 1
@replaceable = weak constant i32 1
@flag = constant i1 true

define void @elements(ptr %out) {
  ; CHECK-LABEL: @elements(
  %v1 = load ptr, ptr getelementptr (i8, ptr @record, i64 8)
  store ptr %v1, ptr %out ; CHECK: store ptr @variable,
  %v2 = load i64, ptr getelementptr (i8, ptr @record, i64 8)
  store i64 %v2, ptr %out ; CHECK: store i64 ptrtoint (ptr @variable to i64),
  %v3 = load i32, ptr getelementptr (i8, ptr @record, i64 8)
  store i32 %v3, ptr %out ; CHECK: store i32 %v3,
  %v4 = load [2 x i16], ptr getelementptr (i8, ptr @record, i64 2)
  store [2 x i16] %v4, ptr %out ; CHECK: store [2 x i16] [i16 258, i16 772],
  ret void
}

define void @bytes(ptr %out) {
  ; CHECK-LABEL: @bytes(
  %v1 = load i16, ptr getelementptr (i8, ptr @record, i64 3)
  store i16 %v1, ptr %out ; CHECK: store i16 [[#ACROSS]],
  %v2 = load i16, ptr @record
  store i16 %v2, ptr %out ; CHECK: store i16 [[#PADDED]],
  %v3 = load <2 x i8>, ptr getelementptr (i8, ptr @record, i64 2)
  store <2 x i8> %v3, ptr %out ; CHECK: store <2 x i8> <i8 [[#FIRST]], i8 [[#3 - FIRST]]>,
  %v4 = bitcast i16 258 to <2 x i8>
  store <2 x i8> %v4, ptr %out ; CHECK: store <2 x i8> <i8 [[#FIRST]], i8 [[#3 - FIRST]]>,
  %v5 = bitcast <2 x i1> <i1 false, i1 true> to i2
  store i2 %v5, ptr %out ; CHECK: store i2 [[BITS]],
  ret void
}

define void @unknown_contents(ptr %out) {
  ; CHECK-LABEL: @unknown_contents(
  %v1 = load i32, ptr @variable
  store i32 %v1, ptr %out ; CHECK: store i32 %v1,
  %v2 = load i32, ptr @replaceable
  store i32 %v2, ptr %out ; CHECK: store i32 %v2,
  %v3 = load i8, ptr @flag
  store i8 %v3, ptr %out ; CHECK: store i8 %v3,
  %v4 = load volatile i8, ptr @record
  store i8 %v4, ptr %out ; CHECK: store i8 %v4,
  ret void
}
