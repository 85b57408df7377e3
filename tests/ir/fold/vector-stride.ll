; The lanes of a vector are packed, even where the layout pads the elements of an array.
; RUN: nanopt -p instcombine --validate -S %s | FileCheck %s

target datalayout = "i16:32"
@bytes = external global [16 x i8]

; CHECK-LABEL: @third_lane
; CHECK-NOT:   i64 8
define ptr @third_lane() {
  %lane = getelementptr <4 x i16>, ptr @bytes, i64 0, i64 2
  ret ptr %lane
}

; CHECK-LABEL: @third_element
; CHECK:       i64 8
define ptr @third_element() {
  %element = getelementptr [4 x i16], ptr @bytes, i64 0, i64 2
  ret ptr %element
}
