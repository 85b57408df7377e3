; A wide load must not cover an element that the scalar loop might never have reached.
; RUN: nanopt -p loop-vectorize --validate -S %s | FileCheck %s

target triple = "x86_64-pc-linux-gnu"

; The odd elements are loaded only for winners, so the last pair may be incomplete.
; CHECK-LABEL: @payload_beside_key(
; CHECK:       [[COUNT:%.*]] = add i64 %pairs, -1
; CHECK:       icmp ult i64 [[COUNT]], 4
; CHECK:       load <8 x float>
define float @payload_beside_key(ptr %x, i64 %pairs) {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %most = phi float [ 0.0, %entry ], [ %most.next, %step ]
  %kept = phi float [ 0.0, %entry ], [ %kept.next, %step ]
  %pair = getelementptr [2 x float], ptr %x, i64 %i
  %key = load float, ptr %pair
  %wins = fcmp ogt float %key, %most
  br i1 %wins, label %take, label %step

take:
  %second = getelementptr float, ptr %pair, i64 1
  %payload = load float, ptr %second
  br label %step

step:
  %most.next = phi float [ %key, %take ], [ %most, %test ]
  %kept.next = phi float [ %payload, %take ], [ %kept, %test ]
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %pairs
  br i1 %more, label %test, label %done

done:
  ret float %kept.next
}

; The last iteration leaves before it loads, so it vouches for nothing.
; CHECK-LABEL: @tests_at_top(
; CHECK:       [[COUNT:%.*]] = call i64 @llvm.usub.sat.i64(i64 %pairs, i64 1)
; CHECK:       icmp ult i64 [[COUNT]], 4
define i32 @tests_at_top(ptr %x, i64 %pairs) {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %step ]
  %more = icmp ne i64 %i, %pairs
  br i1 %more, label %step, label %done

step:
  %pair = getelementptr [2 x i32], ptr %x, i64 %i
  %even = load i32, ptr %pair
  %sum.next = add i32 %sum, %even
  %next = add i64 %i, 1
  br label %test

done:
  ret i32 %sum
}
