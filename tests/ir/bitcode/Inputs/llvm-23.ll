; llvm-23.bc is this file through `clang-23 -cc1 -disable-llvm-passes -emit-llvm-bc`.

target triple = "x86_64-unknown-linux-gnu"

module asm(target_features: "+sse", target_cpu: "x86-64")
  "nop"

@bytes = global { b8, b128, [2 x b8], <2 x b16> } { b8 5, b128 -7, [2 x b8] c"ab", <2 x b16> splat (b16 3) }

define void @f(ptr dead_on_return %p, ptr dead_on_return(8) %q) noipa memory(argmem: read) denormal_fpenv(preservesign|dynamic) prefalign(32) {
  %old = atomicrmw fmaximumnum ptr %p, float 1.0 monotonic
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, retainedTypes: !{!3}, dialect: DW_LLVM_LANG_DIALECT_simt)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", scope: !0, file: !1, line: 77, size: 32)
