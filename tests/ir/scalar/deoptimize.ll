; A call that must be followed by its return stays there, even if both branches make it.
; RUN: nanopt -p 'simplifycfg<hoist-common-insts;sink-common-insts>' -S %s | FileCheck %s
; RUN: nanopt -O2 -S %s | FileCheck %s

declare void @llvm.experimental.deoptimize.isVoid(...)

; CHECK:      call void (...) @llvm.experimental.deoptimize
; CHECK-NEXT: ret void
define void @both_ways(i1 %which) {
  br i1 %which, label %left, label %right
left:
  call void (...) @llvm.experimental.deoptimize.isVoid(i32 1) [ "deopt"() ]
  ret void
right:
  call void (...) @llvm.experimental.deoptimize.isVoid(i32 1) [ "deopt"() ]
  ret void
}
