; RUN: nanopt -p simplifycfg -S %s | FileCheck %s

declare void @barrier() convergent

; The cycle is gone, but its mark may not follow another convergent call in one block.
; CHECK:      call void @barrier()
; CHECK-NEXT: br label %cycle
; CHECK:      cycle:
; CHECK-NEXT: @llvm.experimental.convergence.loop()
define void @runs_once() convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  call void @barrier() [ "convergencectrl"(token %outer) ]
  br label %cycle
cycle:
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @barrier() [ "convergencectrl"(token %inner) ]
  br i1 false, label %cycle, label %done
done:
  ret void
}
