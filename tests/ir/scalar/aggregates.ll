; Choices among aggregates become choices among their fields, and wide vectors are left alone.
; RUN: nanopt -p sroa,simplify --validate -S %s | FileCheck %s

; CHECK-LABEL: @fields_of_phi(
; CHECK-NOT:   value
; CHECK:       ret i32
define i32 @fields_of_phi(i1 %c, i32 %x) {
entry:
  %some = insertvalue { i32, i32 } { i32 1, i32 poison }, i32 %x, 1
  br i1 %c, label %none, label %join

none:
  br label %join

join:
  %option = phi { i32, i32 } [ %some, %entry ], [ { i32 0, i32 7 }, %none ]
  %tag = extractvalue { i32, i32 } %option, 0
  %payload = extractvalue { i32, i32 } %option, 1
  %sum = add i32 %tag, %payload
  ret i32 %sum
}

; CHECK-LABEL: @field_of_select(
; CHECK-NEXT:  select i1 %c, i32 %x, i32 7
; CHECK-NEXT:  ret
define i32 @field_of_select(i1 %c, i32 %x) {
  %some = insertvalue { i32, i32 } { i32 1, i32 poison }, i32 %x, 1
  %option = select i1 %c, { i32, i32 } %some, { i32, i32 } { i32 0, i32 7 }
  %payload = extractvalue { i32, i32 } %option, 1
  ret i32 %payload
}

; CHECK-LABEL: @field_of_chosen_local(
; CHECK-NEXT:  select i1 %c, i32 %x, i32 %y
; CHECK-NEXT:  ret
define i32 @field_of_chosen_local(i1 %c, i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %in.a = getelementptr inbounds i8, ptr %a, i64 4
  %in.b = getelementptr inbounds i8, ptr %b, i64 4
  store i32 %x, ptr %in.a
  store i32 %y, ptr %in.b
  %chosen = select i1 %c, ptr %a, ptr %b
  %field = getelementptr inbounds i8, ptr %chosen, i64 4
  %value = load i32, ptr %field
  ret i32 %value
}

; CHECK-LABEL: @shuffle_of_wide_shuffle(
; CHECK:       ret <2 x i8>
define <2 x i8> @shuffle_of_wide_shuffle(<128 x i8> %wide) {
  %four = shufflevector <128 x i8> %wide, <128 x i8> poison, <4 x i32> <i32 1, i32 33, i32 65, i32 97>
  %two = shufflevector <4 x i8> %four, <4 x i8> poison, <2 x i32> <i32 1, i32 3>
  ret <2 x i8> %two
}
