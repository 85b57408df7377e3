; Every function here is changed in a way that the Language Reference allows, and each is checked.
; RUN: %S/Inputs/versions %s %t
; RUN: nanopt --compare %t.before %t.after | FileCheck %s --implicit-check-not='not checked'
; CHECK: found no difference.

@text = private constant [4 x i8] c"abc\00"
declare void @fill(ptr)
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i64 @strlen(ptr)
declare double @sqrt(double)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @puts(ptr)

define i1 @no_overflow(i8 %x) {
  %next = add nsw i8 %x, 1
  %grew = icmp sgt i8 %next, %x
  ret i1 {{%grew|true}}
}

define i8 @chosen_undef(i8 %x) {
  %any = xor i8 %x, undef
  ret i8 {{%any|42}}
}

define i32 @undefined_input(i32 %x) {
  %one = udiv i32 %x, %x
  ret i32 {{%one|1}}
}

define double @any_nan(double %x) {
  %same = fmul double %x, 1.0
  ret double {{%same|%x}}
}

define float @either_zero(float %x) {
  %sum = fadd nsz float %x, 0.0
  ret float {{%sum|%x}}
}

define float @quiet_or_signaling(float %x) {
  %one = call float @llvm.pow(float 1.0, float %x)
  ret float {{%one|1.0}}
}

define float @regrouped(float %x, float %y) {
  %sum = fadd float %x, %y
  %rest = fsub reassoc nsz float %sum, %y
  ret float {{%rest|%x}}
}

define float @unfused(float %x, float %y, float %z) {
  %either = call float @llvm.fmuladd(float %x, float %y, float %z)
  %product = fmul float %x, %y
  %sum = fadd float %product, %z
  ret float {{%either|%sum}}
}

define i32 @no_overlap(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %value = load i32, ptr %p
  ret i32 {{%value|1}}
}

define i32 @known_to_be_readable(ptr dereferenceable(8) %p) {
  %wide = load {{<1 x i32>|<2 x i32>}}, ptr %p, align 4
  %first = extractelement {{<1 x i32>|<2 x i32>}} %wide, i32 0
  ret i32 %first
}

define i32 @reads_ahead(ptr align 16 %p) {
  %wide = load {{<1 x i32>|volatile <4 x i32>}}, ptr %p, align 16
  %first = extractelement {{<1 x i32>|<4 x i32>}} %wide, i32 0
  ret i32 %first
}

define i32 @through_an_integer(ptr %p) {
  %number = ptrtoint ptr %p to i64
  %pointer = inttoptr i64 %number to ptr
  %far = getelementptr i8, ptr %pointer, i64 100000
  %value = load i32, ptr %far
  ret i32 %value
}

define i32 @local_in_another_place() {
  %local = alloca {{i32|i32, i32 4}}
  %place = getelementptr i32, ptr %local, i64 {{0|2}}
  store i32 7, ptr %place
  call void @fill(ptr %place)
  %value = load i32, ptr %place
  ret i32 %value
}

define i32 @called_once(i32 %x) {
  %first = call i32 @pure(i32 %x)
  {{%second = call i32 @pure(i32 %x)|}}
  ret i32 {{%second|%first}}
}

define i64 @known_length() {
  {{%length = call i64 @strlen(ptr @text)|}}
  ret i64 {{%length|3}}
}

define double @as_intrinsic(double noundef %x) {
  %root = call double {{@sqrt|@llvm.sqrt}}(double %x)
  ret double %root
}

define void @unused_allocation() {
  {{%memory = call ptr @malloc(i64 8)|}}
  {{call void @free(ptr %memory)|}}
  ret void
}

define i1 @any_lane(<8 x i1> %mask) {
  %any = call i1 @llvm.vector.reduce.or(<8 x i1> %mask)
  %bits = bitcast <8 x i1> %mask to i8
  %nonzero = icmp ne i8 %bits, 0
  ret i1 {{%any|%nonzero}}
}

define <2 x i64> @distances(<16 x i8> noundef %x) {
  %sums = call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> splat (i8 200), <16 x i8> splat (i8 3))
  ret <2 x i64> {{%sums|splat (i64 1576)}}
}
declare <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8>, <16 x i8>)

; Reading a[i] for a[i + 1] breaks the promise, so only a loop of one iteration is defined.
define void @dependent_parallel_loop(ptr %a, i8 %n) {
start:
  br label %loop
loop:
  %i = phi i8 [ 0, %start ], [ %next, %loop ]
  %next = add i8 %i, 1
  %from = getelementptr i32, ptr %a, i8 %i
  %to = getelementptr i32, ptr %a, i8 %next
  %value = load i32, ptr %from, !llvm.access.group !0
  store i32 %value, ptr %to, !llvm.access.group !0
  %more = icmp ult i8 %next, %n
  br i1 {{%more|false}}, label %loop, label %done, !llvm.loop !1
done:
  ret void
}
!0 = distinct !{}
!1 = distinct !{!1, !{!"llvm.loop.parallel_accesses", !0}}

define i32 @library_reads_its_argument(ptr %line) {
  %status = call i32 @puts(ptr {{|dereferenceable(1)}} %line)
  ret i32 %status
}
