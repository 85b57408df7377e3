; What the threads of a GPU do together stays where it is, whatever the declarations leave out.
; RUN: sed 's/SAID/convergent nocallback nounwind willreturn memory(none)/' %s | nanopt -O3 -S | FileCheck %s
; RUN: sed 's/SAID/nounwind willreturn memory(none)/' %s | nanopt -O3 -S | FileCheck %s
; RUN: sed '/^declare.*SAID/d' %s | nanopt -O3 -S | FileCheck %s

declare i64 @llvm.amdgcn.ballot.i64(i1) SAID
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1) SAID
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) convergent nocallback nounwind
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() nounwind willreturn speculatable memory(none)
declare void @work(i32)

@shared = internal addrspace(3) global i32 undef

; CHECK-LABEL: @is_not_copied(
; CHECK:       @llvm.nvvm.vote.ballot.sync
; CHECK-NOT:   @llvm.nvvm.vote.ballot.sync
define i32 @is_not_copied(i1 %c, i1 %vote) convergent {
entry:
  br i1 %c, label %before, label %join
before:
  call void @work(i32 1)
  br label %join
join:
  %again = phi i1 [ true, %before ], [ false, %entry ]
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %vote)
  br i1 %again, label %after, label %done
after:
  call void @work(i32 2)
  br label %done
done:
  ret i32 %votes
}

; CHECK-LABEL:   @is_not_reused(
; CHECK-COUNT-2: @llvm.amdgcn.ballot
define i64 @is_not_reused(i1 %c, i1 %vote) convergent {
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  br i1 %c, label %part, label %done
part:
  %some = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %others = xor i64 %all, %some
  ret i64 %others
done:
  ret i64 1
}

; CHECK-LABEL:   @is_not_merged(
; CHECK-COUNT-2: @llvm.amdgcn.ballot
define i64 @is_not_merged(i1 %c, i1 %vote) convergent {
  br i1 %c, label %one, label %other
one:
  %these = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  br label %done
other:
  %those = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  br label %done
done:
  %votes = phi i64 [ %these, %one ], [ %those, %other ]
  ret i64 %votes
}

; CHECK-LABEL: @is_not_hoisted(
; CHECK:       phi
; CHECK:       @llvm.amdgcn.ballot
define i64 @is_not_hoisted(i32 %n, i1 %vote) convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %votes
}

; Other threads write behind a barrier, although it calls nothing and the variable's address is never taken.
; CHECK-LABEL: @sees_other_threads(
; CHECK:       store
; CHECK:       @llvm.nvvm.barrier
; CHECK-NEXT:  load
define i32 @sees_other_threads(i32 %x) convergent {
  store i32 %x, ptr addrspace(3) @shared
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %seen = load i32, ptr addrspace(3) @shared
  ret i32 %seen
}

; CHECK-LABEL: @ordinary_is_reused(
; CHECK-NEXT:  ret i32 0
define i32 @ordinary_is_reused() {
  %once = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %twice = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %none = sub i32 %once, %twice
  ret i32 %none
}
