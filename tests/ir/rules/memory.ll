; Addresses, constant tables and calls of the C library.
; RUN: nanopt -p instcombine -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-n8:16:32:64"

@greeting = constant [6 x i8] c"hello\00"
@unended = constant [2 x i8] c"hi"
@kinds = constant [6 x i16] [i16 1, i16 4, i16 7, i16 2, i16 3, i16 1]

declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare ptr @strcpy(ptr, ptr)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare float @fmaxf(float, float)
declare double @sqrt(double)
declare void @use(...)

; CHECK-LABEL: @offsets_merge(
; CHECK-NEXT: getelementptr inbounds i8, ptr %p, i64 20
define ptr @offsets_merge(ptr %p) {
  %field = getelementptr inbounds nuw { i64, i64, i32 }, ptr %p, i32 0, i32 2
  %next = getelementptr inbounds i32, ptr %field, i64 1
  ret ptr %next
}

; CHECK-LABEL: @distance_and_order(
; CHECK-NEXT: [[STEPS:%.*]] = sub i64 %i, %j
; CHECK-NEXT: [[BYTES:%.*]] = shl i64 [[STEPS]], 2
; CHECK-NEXT: [[BEFORE:%.*]] = icmp slt i64 %i, %j
; CHECK-NEXT: @use(i64 [[BYTES]], i1 [[BEFORE]])
define void @distance_and_order(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %b to i64
  %bytes = sub i64 %x, %y
  %before = icmp ult ptr %a, %b
  call void (...) @use(i64 %bytes, i1 %before)
  ret void
}

; One object may begin where another ends.
; CHECK-LABEL: @distinct_objects(
; CHECK: @use(i1 false, i1 %at_end)
define void @distinct_objects() {
  %a = alloca i32
  %b = alloca i32
  %end = getelementptr i8, ptr %a, i64 4
  %same = icmp eq ptr %a, %b
  %at_end = icmp eq ptr %end, %b
  call void (...) @use(i1 %same, i1 %at_end)
  ret void
}

; CHECK-LABEL: @table_bits(
; CHECK: lshr i32 53,
define i1 @table_bits(i64 %i) {
  %place = getelementptr inbounds i16, ptr @kinds, i64 %i
  %kind = load i16, ptr %place
  %bit = and i16 %kind, 1
  %set = icmp ne i16 %bit, 0
  ret i1 %set
}

; CHECK-LABEL: @table_entry(
; CHECK-NEXT: icmp eq i64 %i, 2
define i1 @table_entry(i64 %i) {
  %place = getelementptr inbounds i16, ptr @kinds, i64 %i
  %kind = load i16, ptr %place
  %seven = icmp eq i16 %kind, 7
  ret i1 %seven
}

; The index may wrap around to the same entry.
; CHECK-LABEL: @wrapping_table_index(
; CHECK: load
define i1 @wrapping_table_index(i64 %i) {
  %place = getelementptr i16, ptr @kinds, i64 %i
  %kind = load i16, ptr %place
  %seven = icmp eq i16 %kind, 7
  ret i1 %seven
}

; CHECK-LABEL: @constant_strings(
; CHECK: @use(i64 5, i64 %unknown, i32 -1, ptr getelementptr {{.*}}@greeting, i64 2), ptr null)
define void @constant_strings() {
  %length = call i64 @strlen(ptr @greeting)
  %unknown = call i64 @strlen(ptr @unended)
  %order = call i32 @strcmp(ptr @greeting, ptr @unended)
  %found = call ptr @strchr(ptr @greeting, i32 108)
  %missing = call ptr @strchr(ptr @greeting, i32 120)
  call void (...) @use(i64 %length, i64 %unknown, i32 %order, ptr %found, ptr %missing)
  ret void
}

; CHECK-LABEL: @copies(
; CHECK-NEXT: call void @llvm.memcpy{{.*}}(ptr %p, ptr @greeting, i64 6, i1 false)
; CHECK-NEXT: [[WORD:%.*]] = load i32, ptr %q, align 1
; CHECK-NEXT: store i32 [[WORD]], ptr %r, align 1
; CHECK-NEXT: call ptr @__memcpy_chk(ptr %p, ptr %q, i64 9, i64 8)
define void @copies(ptr %p, ptr %q, ptr %r) {
  call ptr @strcpy(ptr %p, ptr @greeting)
  call ptr @__memcpy_chk(ptr %r, ptr %q, i64 4, i64 8)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 9, i64 8)
  ret void
}

; The square root of a negative number sets errno.
; CHECK-LABEL: @mathematics(
; CHECK-NEXT: call nsz float @llvm.maxnum.f32(float %x, float %y)
; CHECK-NEXT: call double @sqrt(double %z)
; CHECK: call double @llvm.sqrt.f64
define void @mathematics(float %x, float %y, double %z, i32 %n) {
  %greater = call float @fmaxf(float %x, float %y)
  %root = call double @sqrt(double %z)
  %positive = uitofp i32 %n to double
  %safe_root = call double @sqrt(double %positive)
  call void (...) @use(float %greater, double %root, double %safe_root)
  ret void
}

; CHECK-LABEL: @not_built_in(
; CHECK-NEXT: call i64 @strlen
define i64 @not_built_in() "no-builtin-strlen" {
  %length = call i64 @strlen(ptr @greeting)
  ret i64 %length
}

; CHECK-LABEL: @overflow_alone(
; CHECK-NEXT: icmp ugt i8 %x, 85
define i1 @overflow_alone(i8 %x) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow(i8 %x, i8 3)
  %overflow = extractvalue { i8, i1 } %pair, 1
  ret i1 %overflow
}
