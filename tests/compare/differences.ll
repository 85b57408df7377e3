; Every function here is changed in a way that is wrong, and each is reported.
; RUN: %S/Inputs/versions %s %t
; RUN: not nanopt --compare %t.before %t.after > %t.report
; RUN: sed -n 's/^define [^@]*\(@[a-z_]*\).*/\1 differs:/p' %s > %t.expected
; RUN: grep differs: %t.report | diff %t.expected -

target triple = "x86_64-unknown-linux-gnu"

@shared = global i32 0
declare void @use(i32)
declare void @fill(ptr)
declare void @anything()
declare i32 @personality(...)

define i8 @new_flag(i8 %x) {
  %sum = add {{|nsw}} i8 %x, 1
  ret i8 %sum
}

define i1 @boundary(i32 %x) {
  %is = icmp {{slt|sle}} i32 %x, 123456
  ret i1 %is
}

define i1 @leaked_poison(i1 %a, i1 %b) {
  %both = {{select i1 %a, i1 %b, i1 false|and i1 %a, %b}}
  ret i1 %both
}

define i8 @dropped_freeze(i8 %x) {
  %frozen = freeze i8 %x
  ret i8 {{%frozen|%x}}
}

define i8 @undef_to_poison() {
  ret i8 {{undef|poison}}
}

define i8 @frozen_to_undef() {
  %frozen = freeze i8 undef
  ret i8 {{%frozen|undef}}
}

define i8 @known_bits_of_undef() {
  %even = and i8 undef, -2
  ret i8 {{%even|1}}
}

define float @sign_of_zero(float %x) {
  %sum = fadd float %x, 0.0
  ret float {{%sum|%x}}
}

define half @new_nsz(half %x, half %y) {
  %product = fmul {{|nsz}} half %x, %y
  ret half %product
}

define x86_fp80 @select_is_not_maxnum(x86_fp80 %x, x86_fp80 %y) {
  %above = fcmp ogt x86_fp80 %x, %y
  %chosen = select i1 %above, x86_fp80 %x, x86_fp80 %y
  %max = call x86_fp80 @llvm.maxnum(x86_fp80 %x, x86_fp80 %y)
  ret x86_fp80 {{%chosen|%max}}
}

define double @regrouped(double %x, double %y, double %z) {
  %first = fadd double {{%x|%z}}, %y
  %sum = fadd double %first, {{%z|%x}}
  ret double %sum
}

define void @speculated_division(i32 %x, i32 %y) {
  {{|%ratio = udiv i32 %x, %y}}
  ret void
}

define i32 @reads_too_far(ptr %p) {
  %wide = load {{<1 x i32>|<2 x i32>}}, ptr %p, align 4
  %first = extractelement {{<1 x i32>|<2 x i32>}} %wide, i32 0
  ret i32 %first
}

define i32 @reads_into_the_next_page(ptr %p) {
  %first = load i32, ptr %p
  {{|%ahead = load volatile <16 x i32>, ptr %p, align 4}}
  ret i32 %first
}

define i32 @raised_alignment(ptr %p) {
  %value = load i32, ptr %p, align {{4|16}}
  ret i32 %value
}

define ptr @new_inbounds(ptr %p) {
  %next = getelementptr {{|inbounds}} i8, ptr %p, i64 64
  ret ptr %next
}

define i32 @ignores_overlap(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %value = load i32, ptr %p
  ret i32 {{%value|1}}
}

define i32 @new_store(ptr %p) {
  %value = load i32, ptr %p
  {{|store i32 %value, ptr %p}}
  ret i32 %value
}

define void @store_behind_a_pointer(ptr %p) {
  %q = load ptr, ptr %p
  store i8 {{1|2}}, ptr %q
  ret void
}

define void @store_that_a_callee_sees() {
  {{store i32 1, ptr @shared|}}
  call void @anything()
  store i32 2, ptr @shared
  ret void
}

define i32 @load_across_a_call() {
  %early = load i32, ptr @shared
  call void @anything()
  %late = load i32, ptr @shared
  ret i32 {{%late|%early}}
}

define i32 @escaped_local() {
  %local = alloca i32
  call void @fill(ptr %local)
  store i32 5, ptr %local
  call void @anything()
  %value = load i32, ptr %local
  ret i32 {{%value|5}}
}

define void @passed_by_value() {
  %pair = alloca [2 x i8]
  store [2 x i8] [i8 1, i8 {{2|3}}], ptr %pair
  call void @fill(ptr byval([2 x i8]) %pair)
  ret void
}

define void @order_of_calls() {
  call void @use(i32 {{1|2}})
  call void @use(i32 {{2|1}})
  ret void
}

define void @call_that_may_not_return() {
  {{call void @anything()|}}
  unreachable
}

define void @dropped_volatile(ptr %p) {
  %value = load {{volatile|}} i32, ptr %p
  ret void
}

define i32 @handler() personality ptr @personality {
  invoke void @anything() to label %done unwind label %caught
done:
  ret i32 0
caught:
  %exception = landingpad i32 catch ptr null
  ret i32 {{1|0}}
}

define void @wrong_mask(<4 x i32> %values, ptr %p) {
  call void @llvm.masked.store(<4 x i32> %values, ptr %p, <4 x i1> <i1 1, i1 0, i1 {{0|1}}, i1 1>)
  ret void
}

define void @never_ends() {
  br label %loop
loop:
  br i1 {{false|true}}, label %loop, label %done
done:
  ret void
}

define i64 @last_of_tied_maxima(ptr %x, i64 %n) {
start:
  br label %loop
loop:
  %i = phi i64 [ 0, %start ], [ %next, %loop ]
  %best = phi i64 [ 0, %start ], [ %winner, %loop ]
  %here = getelementptr float, ptr %x, i64 %i
  %there = getelementptr float, ptr %x, i64 %best
  %element = load float, ptr %here
  %record = load float, ptr %there
  %wins = fcmp {{ogt|oge}} float %element, %record
  %winner = select i1 %wins, i64 %i, i64 %best
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %winner
}

define void @long_range_cut_short(ptr %first, ptr %last) {
start:
  br label %loop
loop:
  %here = phi ptr [ %first, %start ], [ %next, %loop ]
  %count = phi i32 [ 0, %start ], [ %more, %loop ]
  store i32 %count, ptr %here
  %next = getelementptr i32, ptr %here, i64 1
  %more = add i32 %count, 1
  %at_end = icmp eq ptr %next, %last
  %at_limit = icmp eq i32 %more, {{-1|90}}
  %stops = or i1 %at_end, %at_limit
  br i1 %stops, label %done, label %loop
done:
  ret void
}

define i64 @address_overflows(ptr %pointer) {
  %address = ptrtoint ptr %pointer to i64
  %after = add {{|nsw}} i64 %address, 12
  ret i64 %after
}

define i32 @midpoint_overflows(ptr %table, i32 %low, i32 %high) {
  %sum = add {{|nsw}} i32 %low, %high
  %middle = lshr i32 %sum, 1
  %is_far = icmp ugt i32 %middle, 100000000
  call void @llvm.assume(i1 %is_far)
  %place = getelementptr inbounds i32, ptr %table, i32 %middle
  %element = load i32, ptr %place
  ret i32 %element
}

define float @loose_sum_drops_a_term(float %a, float %b, float %c) {
  %sum = call reassoc float @llvm.fmuladd.f32(float %a, float %b, float {{%c|0.0}})
  ret float %sum
}
