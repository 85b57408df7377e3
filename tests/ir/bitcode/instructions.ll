; Every instruction, with its flags and options, and with operands that are defined later.
; RUN: %S/Inputs/round-trip %s %t

target datalayout = "e-A5"

%pair = type { i32, [2 x float] }

declare i32 @personality(...)
declare cc 1000 float @vary(i32, ...)
declare void @nothing()

define i32 @arithmetic(i32 %a, i64 %wide, float %x, double %y, ptr %p) {
  %add = add nuw i32 %a, 1
  %sub = sub nsw i32 %add, -2147483648
  %mul = mul nuw nsw i32 %sub, %a
  %udiv = udiv exact i32 %mul, %a
  %sdiv = sdiv i32 %udiv, %a
  %urem = urem i32 %sdiv, %a
  %srem = srem i32 %urem, %a
  %shl = shl nsw i32 %srem, 3
  %lshr = lshr exact i32 %shl, 1
  %ashr = ashr i32 %lshr, 1
  %and = and i32 %ashr, %a
  %or = or disjoint i32 %and, %a
  %xor = xor i32 %or, -1
  %fneg = fneg nnan float %x
  %fadd = fadd ninf float %fneg, 1.5
  %fsub = fsub nsz float %fadd, %x
  %fmul = fmul arcp float %fsub, %x
  %fdiv = fdiv contract float %fmul, %x
  %frem = frem afn float %fdiv, %x
  %1 = trunc nuw i64 %wide to i8
  %2 = zext nneg i32 %a to i64
  %3 = sext i32 %a to i128
  %4 = fptoui float %x to i32
  %5 = fptosi float %x to i32
  %6 = uitofp nneg i32 %a to half
  %7 = sitofp i32 %a to bfloat
  %8 = fptrunc reassoc double %y to float
  %9 = fpext fast float %x to fp128
  %10 = ptrtoint ptr %p to i16
  %11 = ptrtoaddr ptr %p to i64
  %12 = inttoptr i32 %a to ptr addrspace(2)
  %13 = bitcast i64 %wide to <2 x i32>
  %14 = addrspacecast ptr %p to ptr addrspace(1)
  %less = icmp samesign ult i32 %xor, %a
  %unordered = fcmp nnan une float %frem, %x
  %chosen = select nsz i1 %unordered, float %x, float %frem
  %frozen = freeze i32 %xor
  ret i32 %frozen
}

define void @memory(ptr %p, i64 %n, <2 x ptr> %ps, ptr %list) {
  %one = alloca %pair, align 4294967296, addrspace(5)
  %many = alloca inalloca i8, i64 %n, align 1
  %error = alloca swifterror ptr, align 8, addrspace(5)
  %field = getelementptr inbounds nuw %pair, ptr %p, i64 %n, i32 1, i8 1
  %fields = getelementptr nusw i8, <2 x ptr> %ps, i64 1
  %plain = load float, ptr %field, align 4, !nontemporal !0, !custom !1
  store volatile float %plain, ptr %p, align 256
  %seen = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4
  store atomic i32 %seen, ptr %p syncscope("singlethread") release, align 4
  fence seq_cst
  %swapped = cmpxchg weak volatile ptr %p, i32 %seen, i32 0 acq_rel monotonic, align 8
  %old = atomicrmw volatile usub_sat ptr %p, i32 1 syncscope("agent") monotonic, align 16
  %next = va_arg ptr %list, double
  ret void
}

define %pair @parts(<4 x i8> %v, <vscale x 2 x i1> %s, %pair %whole) {
  %lane = extractelement <4 x i8> %v, i64 3
  %changed = insertelement <4 x i8> %v, i8 %lane, i1 true
  %mixed = shufflevector <4 x i8> %v, <4 x i8> %changed, <3 x i32> <i32 7, i32 poison, i32 0>
  %spread = shufflevector <vscale x 2 x i1> %s, <vscale x 2 x i1> poison, <vscale x 4 x i32> zeroinitializer
  %part = extractvalue %pair %whole, 1, 0
  %again = insertvalue %pair %whole, float %part, 1, 1
  ret %pair %again
}

; The blocks are out of order, so these operands carry their types.
define float @later(i32 %n, ptr %target) {
entry:
  br label %definitions
uses:
  %sum = fadd float %f, %f
  %count = alloca i8, i32 %i, addrspace(5)
  store float %f, ptr %q
  %result = tail call nnan cc 1000 float (i32, ...) @vary(i32 %i, float %f) [ "tag"(ptr %q, metadata !"note"), "empty"() ]
  switch i32 %i, label %definitions [ i32 7, label %leave
                                      i32 -1, label %far ]
definitions:
  %f = phi nsz float [ 0.0, %entry ], [ %sum, %uses ], [ %f, %far ]
  %i = add i32 %n, 1
  %q = getelementptr i8, ptr %target, i32 %i
  br i1 false, label %uses, label %far
far:
  indirectbr ptr blockaddress(@later, %leave), [label %leave, label %definitions]
leave:
  ret float %f
}

define void @calls() personality ptr @personality {
  notail call void @nothing() nounwind
  %made = callbr i32 asm sideeffect inteldialect "", "=r,r,!i"(i32 1) to label %try [label %last]
try:
  invoke void asm unwind "nop", ""() to label %last unwind label %caught
caught:
  %exception = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @nothing]
  resume { ptr, i32 } %exception
last:
  musttail call void @nothing()
  ret void
}

define void @funclets() personality ptr @personality {
  invoke void @nothing() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %first, label %second] unwind label %cleanup
first:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
second:
  %other = catchpad within %switch []
  unreachable
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind label %outer
outer:
  %last = cleanuppad within none [i8 1]
  cleanupret from %last unwind to caller
done:
  ret void
}

!0 = !{i32 1}
!1 = distinct !{!1, null, !"", ptr @nothing}
