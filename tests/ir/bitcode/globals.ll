; Every property of a global, every kind of type and constant, and every form of attribute.
; RUN: %S/Inputs/round-trip %s %t

target triple = "aarch64-unknown-linux-gnu"
module asm "nop"

%0 = type <{ i8, %"naïve" }>
%"naïve" = type { ptr, {} }
%hidden = type opaque

$group = comdat largest
$f = comdat nodeduplicate

@0 = private unnamed_addr constant [4 x i8] c"a\00b\00", section "one", align 2
@unterminated = internal local_unnamed_addr constant [2 x i8] c"\FFz", section "two", partition "part"
@local = weak_odr hidden thread_local(initialexec) addrspace(3) externally_initialized global i1 true, comdat($group) #0
@exported = dllexport global %0 <{ i8 -128, %"naïve" { ptr @0, {} zeroinitializer } }>, section "one", !type !0, !type !1
@unknown = extern_weak global %hidden, code_model "large", no_sanitize_address, sanitize_address_dyninit
@zeros = common global [1000000 x i64] zeroinitializer
@list = appending global [3 x i16] [i16 1, i16 -1, i16 undef]
@integers = available_externally global { i64, i65, i128 } { i64 -9223372036854775808, i65 -1, i128 18446744073709551615 }
@floats = linkonce global { half, bfloat, float, double } { half 0xH7C01, bfloat 0xR8000, float 0x7FF4000000000000, double -0.0 }
@long = linkonce_odr protected global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C123456789ABCDEF, fp128 0xL00000000000000014000000000000002, ppc_fp128 0xM40000000000000003C90000000000001 }
@data = weak global { [2 x double], <2 x half>, <3 x i1> } { [2 x double] [double 1.0, double 2.0], <2 x half> <half 1.0, half 2.0>, <3 x i1> <i1 1, i1 0, i1 poison> }
@splats = global { <4 x i32>, <2 x x86_fp80>, <2 x ptr> } { <4 x i32> splat (i32 -3), <2 x x86_fp80> splat (x86_fp80 0xK4000C000000000000001), <2 x ptr> splat (ptr @0) }
@range = global ptr getelementptr inbounds nuw inrange(-8, 16) ([4 x i8], ptr @0, i64 0, i64 2)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @f to i64), i64 ptrtoint (ptr no_cfi @f to i64)) to i32)
@casts = global [2 x ptr] [ptr addrspacecast (ptr addrspace(3) @local to ptr), ptr inttoptr (i64 4096 to ptr)]
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoaddr (ptr @0 to i64) to <2 x i32>), i32 1)
@signed = global ptr ptrauth (ptr @f, i32 2, i64 1234, ptr @signed)
@target = global ptr blockaddress(@f, %second)
@image = global target("spirv.Image", float, void, 1, 0) poison

@other = weak dso_local unnamed_addr alias i8, getelementptr (i8, ptr @exported, i64 1), partition "part"
@chosen = internal ifunc void (), ptr @resolve

define ptr @resolve() {
  ret ptr blockaddress(@f, %second)
}

define weak_odr dllexport cc 1023 void @f(i8) unnamed_addr #1 section "code" partition "p" comdat align 64 gc "shadow-stack" prefix i32 1 prologue i8 2 personality ptr @resolve !custom !0 {
  call void @vectors(<vscale x 2 x i64> splat (i64 5), <vscale x 1 x ptr> splat (ptr @0))
  br label %second
second:
  ret void
}

declare void @vectors(<vscale x 2 x i64>, <vscale x 1 x ptr>)
declare !custom !1 noundef range(i8 -3, 4) i8 @parameters(
    ptr byref(%0) align 8 dereferenceable(9) initializes((-4, 0), (8, 12)), i32,
    ptr byval([3 x i7]) captures(address, ret: provenance), i128 range(i128 -1, 18446744073709551616) "key",
    float nofpclass(nan ninf)) addrspace(1)

attributes #0 = { "bss-section"="b" }
attributes #1 = { alignstack=16 memory(read, argmem: readwrite, target_mem1: none) nounwind uwtable(sync) vscale_range(1,16) "flag" "key"="value" }

!named = !{!0, !1, !0}
!empty = !{}
!0 = !{i64 0, !"first"}
!1 = !{i64 8, !2}
!2 = !{!3}
!3 = !{!2, !"a cycle of uniqued nodes"}
