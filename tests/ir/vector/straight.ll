; RUN: nanopt -p slp-vectorizer -S %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; The second lane's operands are swapped, and it lacks the flag.
; CHECK-LABEL: @scale_pair(
; CHECK:       [[PAIR:%.*]] = load <2 x double>, ptr %in
; CHECK:       [[SCALED:%.*]] = fmul <2 x double> [[PAIR]],
; CHECK:       store <2 x double> [[SCALED]], ptr %out
; CHECK-NEXT:  ret void
define void @scale_pair(ptr noalias %out, ptr %in, double %by) {
  %a = load double, ptr %in
  %x = fmul nnan double %a, %by
  store double %x, ptr %out
  %in.1 = getelementptr double, ptr %in, i64 1
  %b = load double, ptr %in.1
  %y = fmul double %by, %b
  %out.1 = getelementptr double, ptr %out, i64 1
  store double %y, ptr %out.1
  ret void
}

; The second load may read what the first store wrote.
; CHECK-LABEL: @may_overlap(
; CHECK-NOT:   x i64>
define void @may_overlap(ptr %out, ptr %in) {
  %a = load i64, ptr %in
  store i64 %a, ptr %out
  %in.1 = getelementptr i64, ptr %in, i64 1
  %b = load i64, ptr %in.1
  %out.1 = getelementptr i64, ptr %out, i64 1
  store i64 %b, ptr %out.1
  ret void
}

; The first store must have happened if the call does not come back.
; CHECK-LABEL: @may_leave(
; CHECK-NOT:   x i64>
declare void @leave() memory(none)
define void @may_leave(ptr %out) {
  store i64 0, ptr %out
  call void @leave()
  %out.1 = getelementptr i64, ptr %out, i64 1
  store i64 0, ptr %out.1
  ret void
}

; CHECK-LABEL: @greatest_of_four(
; CHECK:       [[KEYS:%.*]] = load <4 x float>, ptr %p
; CHECK:       fcmp ogt <4 x float> [[KEYS]], splat (float 0xFFF0000000000000)
; CHECK:       shufflevector {{.*}} <i32 1, i32 0, i32 3, i32 2>
; CHECK:       shufflevector {{.*}} <i32 2, i32 3, i32 0, i32 1>
; CHECK:       fcmp ogt float {{.*}}, %start
define float @greatest_of_four(ptr %p, float %start) {
  %p.1 = getelementptr float, ptr %p, i64 1
  %p.2 = getelementptr float, ptr %p, i64 2
  %p.3 = getelementptr float, ptr %p, i64 3
  %a = load float, ptr %p
  %b = load float, ptr %p.1
  %c = load float, ptr %p.2
  %d = load float, ptr %p.3
  %a.wins = fcmp ogt float %a, %start
  %m.0 = select i1 %a.wins, float %a, float %start
  %b.wins = fcmp olt float %m.0, %b
  %m.1 = select i1 %b.wins, float %b, float %m.0
  %c.loses = fcmp ule float %c, %m.1
  %m.2 = select i1 %c.loses, float %m.1, float %c
  %d.wins = fcmp ogt float %d, %m.2
  %m.3 = select i1 %d.wins, float %d, float %m.2
  ret float %m.3
}

; CHECK-LABEL: @sum_of_four(
; CHECK:       [[TERMS:%.*]] = load <4 x i32>, ptr %p
; CHECK:       [[SUM:%.*]] = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> [[TERMS]])
; CHECK-NEXT:  add i32 [[SUM]], %start
define i32 @sum_of_four(ptr %p, i32 %start) {
  %p.1 = getelementptr i32, ptr %p, i64 1
  %p.2 = getelementptr i32, ptr %p, i64 2
  %p.3 = getelementptr i32, ptr %p, i64 3
  %a = load i32, ptr %p
  %b = load i32, ptr %p.1
  %c = load i32, ptr %p.2
  %d = load i32, ptr %p.3
  %s.0 = add nsw i32 %c, %start
  %s.1 = add nsw i32 %s.0, %a
  %s.2 = add nsw i32 %d, %b
  %s.3 = add nsw i32 %s.1, %s.2
  ret i32 %s.3
}
