; With no target known, a minnum reduction hands over to the scalar loop at the first block with a NaN, and
; resumes from the state before that block.
; RUN: nanopt -p loop-vectorize -force-vector-width=8 -force-vector-interleave=3 -S %s | FileCheck %s
; RUN: nanopt -p loop-vectorize -S %s | FileCheck --check-prefix=UNFORCED %s

; UNFORCED-NOT: x double>

; CHECK-LABEL: @least(
; CHECK:       icmp ult i64 %count, 24
; A signaling NaN in every lane would swallow each lane's first element.
; CHECK:       fcmp uno double %start, %start
; CHECK:       vector.body:
; CHECK-NEXT:  [[INDEX:%.*]] = phi i64
; CHECK-NEXT:  [[OLD:%.*]] = phi <8 x double>
; CHECK:       [[A:%.*]] = load <8 x double>
; CHECK-NEXT:  [[B:%.*]] = load <8 x double>
; CHECK-NEXT:  [[C:%.*]] = load <8 x double>
; CHECK-NEXT:  [[NEW:%.*]] = call <8 x double> @llvm.minnum.v8f64(<8 x double> [[OLD]], <8 x double> [[A]])
; CHECK-DAG:   [[PAIR:%.*]] = fcmp uno <8 x double> [[A]], [[B]]
; CHECK-DAG:   [[ODD:%.*]] = fcmp uno <8 x double> [[C]], [[C]]
; CHECK-DAG:   freeze <8 x i1> [[PAIR]]
; CHECK-DAG:   freeze <8 x i1> [[ODD]]
; CHECK:       [[STOP:%.*]] = call i1 @llvm.vector.reduce.or.v8i1
; CHECK:       select i1 [[STOP]], <8 x double> [[OLD]], <8 x double> [[NEW]]
; CHECK:       [[RESUME:%.*]] = select i1 [[STOP]], i64 [[INDEX]]
; CHECK:       scalar.ph:
; CHECK-NEXT:  phi i64 {{.*}}[ [[RESUME]], %middle.block ]
define double @least(ptr %values, i64 %count, double %start) {
entry:
  br label %step

step:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %low = phi double [ %start, %entry ], [ %lower, %step ]
  %place = getelementptr double, ptr %values, i64 %i
  %value = load double, ptr %place
  %lower = call double @llvm.minnum.f64(double %value, double %low)
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %step, label %done

done:
  ret double %lower
}

; CHECK-LABEL: @promised_numbers(
; CHECK-NOT:   fcmp uno
; CHECK:       call nnan double @llvm.vector.reduce.fmin.v8f64
define double @promised_numbers(ptr %values, i64 %count, double %start) {
entry:
  br label %step

step:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %low = phi double [ %start, %entry ], [ %lower, %step ]
  %place = getelementptr double, ptr %values, i64 %i
  %value = load double, ptr %place
  %lower = call nnan double @llvm.minnum.f64(double %value, double %low)
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %step, label %done

done:
  ret double %lower
}
