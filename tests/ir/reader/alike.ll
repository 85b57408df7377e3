; Lines that look like earlier ones, and yet mean or print something else. The reader and the writer both go by
; such likeness. No line of a body has a comment, which would keep the reader from it.
; RUN: opt -S < %s > %t
; RUN: nanopt -S < %s | diff - %t

%pair = type { i32, i32 }
%0 = type { i8 }

@a = global [4 x i32] zeroinitializer
@b = global [4 x i32] zeroinitializer

declare void @take(ptr)
declare void @take_two(ptr, ptr)
declare void @any(...)

; A name may be a type's, a value's, or both.
define void @names(ptr %pair, ptr %other) {
  %1 = getelementptr %pair, ptr %other, i32 1
  %2 = getelementptr %0, ptr %other, i32 1
  %3 = getelementptr %pair, ptr %pair, i32 1
  %4 = getelementptr %pair, ptr %1, i32 1
  %5 = getelementptr %pair, ptr %pair, i32 1
  %6 = getelementptr %"pair", ptr %"other", i32 1
  ret void
}

; A global within a constant is no operand.
define void @globals(ptr %p) {
  store ptr getelementptr (i8, ptr @a, i64 4), ptr %p
  store ptr getelementptr (i8, ptr @b, i64 4), ptr %p
  store ptr getelementptr (i8, ptr @a, i64 4), ptr @a
  store ptr getelementptr (i8, ptr @b, i64 4), ptr @a
  store ptr @a, ptr @a
  store ptr @a, ptr @b
  call void @take_two(ptr %p, ptr %p)
  call void @take_two(ptr @a, ptr %p)
  call void @take_two(ptr %p, ptr @b)
  ret void
}

; An instruction may go on below, or share its line.
define void @lines(ptr %p) {
  %1 = load i32, ptr %p
  %2 = load i32, ptr %p
    , align 1
  %3 = load i32, ptr %p
  call void @take(ptr %p)
  call void @take(ptr %p)
    nounwind
  call void @take(ptr %p)
    #0
  call void @take(ptr %p) #0
  call void @take(ptr @a) #0
  call void @take(ptr %p) #1
  %4 = add i32 %1, 1 %5 = add i32 %4, 1
  %6 = add i32 %2, 1 %7 = add i32 %6, 1
  ret void
}

define void @attachments(ptr %p) {
  %1 = load i32, ptr %p, !one !0, !other !1
  %2 = load i32, ptr %p, !one !1, !other !0
  %3 = load i32, ptr %p, !one !{!0}
  %4 = load i32, ptr %p, !one !{!1}
  %5 = load i32, ptr %p, !one !0, !one !1
  %6 = load i32, ptr %p, !one !1, !one !0
  ret void
}

; Text that depends on more than the operation and the operands' types.
define void @printing(<2 x i8> %v, <2 x i8> %w, i32 %n) {
  %1 = alloca i8
  %2 = alloca i8, i32 2
  %3 = alloca i8, i32 %n
  %4 = alloca i8
  %5 = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 0, i32 3>
  %6 = shufflevector <2 x i8> %v, <2 x i8> %w, <2 x i32> <i32 2, i32 1>
  %7 = sub i32 %n, %n
  %8 = sub i32 %7, %n
  call void (...) @any(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void (...) @any(i8 1, i32 2, i32 3, i32 4, i32 5)
  call void asm "\00\01%0 @a", ""()
  call void asm "\02", ""()
  ret void
}

attributes #0 = { cold }
attributes #1 = { nounwind }

!0 = !{i32 0}
!1 = !{i32 1}
