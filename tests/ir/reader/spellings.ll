; Spellings that LLVM reads but never prints, and uses that precede their definitions.
; RUN: opt -S %s > %t
; RUN: nanopt -S %s | diff - %t

target triple = "aarch64-unknown-linux-gnu"

module asm "one"
module asm "two\0Athree"

%bytes = type [2 x i8]
%outer = type { %inner, %3 }
%inner = type <{ i8, %bytes }>
%3 = type { x86_fp80 }

@signed = global i32 s0xFF
@unsigned = global i32 u0xFF
@wraps = global i8 257
@wide = global i128 -170141183460469231731687303715884105728
@exponent = global double +1.e2
@same = global <2 x i8> <i8 7, i8 7>
@zeros = global %bytes [i8 0, i8 0]
@table = global [3 x i16] [i16 -1, i16 2, i16 65537]
@mixed = global [3 x half] [half 1.0, half 0xH3C01, half undef]
@nested = global %outer zeroinitializer, align 8, section "s" #1
@"with\20escape" = dso_preemptable default global ptr @7
@7 = private global ptr getelementptr (%outer, ptr @nested, i64 0, i32 0)
@8 = hidden global ptr blockaddress(@early, %5)
@spaced = addrspace("G") global ptr bitcast (ptr @spaced to ptr)
@other = alias i8, getelementptr (i8, ptr @nested, i64 1)

declare cc8 void @numbered(i8, i8 %2) #1 #2 #99
declare cc 1000 void @unnamed_convention(ptr align(4) %p) memory(argmem : read) alignstack(8)

define void @early(i1 %c, i32) comdat {
  br i1 %c, label %5, label %later
5: /* numbers may be skipped */
  %sum = phi i32 [ 0, %1 ], [ %next, %later ], [ %next, %later ]
  alloca i64
  %slot = alloca i8, i32 %sum
  load <4 x i32>, ptr %slot
  atomicrmw add ptr %slot, i16 1 seq_cst
  shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i32> <i32 undef, i32 1>
  br label %later
later:
  %next = add nsw nuw i32 %0, 1
  call void (i8, i8) @numbered(i8 0, i8 1) #1
  switch i32 %next, label %5 [ i32 1, label %5 i32 2, label %"9" ]
"9":
  ret void, !b ! 1, !a !{!2}, !b !3
}

@late = global ptr blockaddress(@early, %later)

define float @undeclared(float %x, double %y) {
  %a = call float @llvm.fabs(float %x)
  %b = call double @llvm.fabs(double %y)
  %c = call float @llvm.copysign.f32(float %a, float %x)
  ret float %c
}

$early = comdat any
attributes #1 = { "first" }
attributes #1 = { "second"="x" }
attributes #2 = { nounwind align=16 }

!twice = !{!1}
!twice = !{!2, !4}
!1 = !{!3}
!2 = !{!{!"leaf"}}
!3 = !{!"leaf"}
!4 = !{!4}

^0 = module: (path: "x.o", hash: (0, 0, 0, 0, 0))
