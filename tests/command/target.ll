; RUN: nanopt -S -mtriple=x86_64-linux-gnu -mcpu=skylake -mattr=+avx,bmi -mattr=-fma %s | FileCheck %s
; RUN: nanopt -S -data-layout=E-p:32:32 %s | FileCheck %s --check-prefix=LAYOUT

; CHECK: target triple = "x86_64-unknown-linux-gnu"
; LAYOUT: target datalayout = "E-p:32:32"
target triple = "riscv64"

; CHECK: define void @chosen() #0
define void @chosen() "target-cpu"="k8" "target-features"="+sse3" {
  ret void
}

; CHECK: declare void @plain() #1
declare void @plain()

; CHECK: #0 = { "target-cpu"="k8" "target-features"="+sse3,+avx,+bmi,-fma" }
; CHECK: #1 = { "target-cpu"="skylake" "target-features"="+avx,+bmi,-fma" }
