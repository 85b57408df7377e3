; Device code reaches its stack and its constants through casts between address spaces.
; RUN: nanopt -O1 -verify-each -S %s | FileCheck %s

target datalayout = "e-p4:64:64-p5:32:32-A5"

@text = private addrspace(4) constant [2 x i8] c"ab"

define internal i8 @second(ptr %text) {
  %slot = alloca ptr, addrspace(5)
  %generic = addrspacecast ptr addrspace(5) %slot to ptr
  store ptr %text, ptr %generic
  %start = load ptr, ptr %generic
  %at = getelementptr i8, ptr %start, i64 1
  %letter = load i8, ptr %at
  ret i8 %letter
}

; CHECK-LABEL: @caller(
; CHECK-NEXT:  ret i8 98
define i8 @caller() {
  %letter = call i8 @second(ptr addrspacecast (ptr addrspace(4) @text to ptr))
  ret i8 %letter
}
