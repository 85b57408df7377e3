; Metadata that mentions an erased global reads as null, and what the linker is told about stays.
; RUN: nanopt -p globaldce -S %s | opt -S | FileCheck %s --implicit-check-not=@gone
; RUN: nanopt -p globaldce %s | opt -S | FileCheck %s --implicit-check-not=@gone

; CHECK: @anchor = internal global
; CHECK: !{ptr @anchor}
; CHECK: !{null, null, i8 1}

@gone = internal global [4 x i8] zeroinitializer
@anchor = internal global i8 0
@follower = global i8 0, !associated !{ptr @anchor}

!notes = !{!0}
!0 = !{ptr @gone, ptr getelementptr (i8, ptr @gone, i64 1), i8 1}
