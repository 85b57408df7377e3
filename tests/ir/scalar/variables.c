// Promoted variables keep their debug records, and the code is the same without them.
// RUN: clang-22 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: nanopt -p sroa -S %t.ll | opt -passes=verify -S | FileCheck %s
// RUN: nanopt -p 'default<O2>,strip-debug' -S %t.ll -o %t.late.ll
// RUN: nanopt -p 'strip-debug,default<O2>' -S %t.ll | diff - %t.late.ll

struct Pair {
  int low, high;
};

// CHECK-LABEL: @distance(
// CHECK-NOT: alloca
// CHECK-DAG: #dbg_value(i32 %0, ![[PAIR:[0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32)
// CHECK-DAG: #dbg_value(i32 %1, ![[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32)
// CHECK: [[PHI:%[0-9]+]] = phi i32
// CHECK-NEXT: #dbg_value(i32 [[PHI]], ![[RESULT:[0-9]+]], !DIExpression()
// CHECK-DAG: ![[PAIR]] = !DILocalVariable(name: "pair"
// CHECK-DAG: ![[RESULT]] = !DILocalVariable(name: "result"
int distance(int a, int b) {
  struct Pair pair = {a, b};
  int result = pair.high - pair.low;
  if (result < 0) result = -result;
  return result;
}

// RUN: nanopt -p sroa,simplify -S %t.ll | opt -passes=verify -S | FileCheck %s --check-prefix=UNUSED
// UNUSED-LABEL: @unused(
// UNUSED: #dbg_value(i32 %0, {{.*}}DW_OP_consts, 7, DW_OP_plus, DW_OP_stack_value)
int unused(int a) {
  int later = a + 7;
  (void)later;
  return a;
}

// An inlined call keeps its variables if it leaves code.
// RUN: nanopt -O2 -S %t.ll | FileCheck %s --check-prefix=INLINED --implicit-check-not '#dbg_value(i32 5,'
// INLINED-LABEL: @inlines(
// INLINED: #dbg_value(i32 %0, ![[OUTER:[0-9]+]],
// INLINED: #dbg_value(i32 %0, ![[INNER:[0-9]+]],
// INLINED-DAG: ![[OUTER]] = !DILocalVariable(name: "outer"
// INLINED-DAG: ![[INNER]] = !DILocalVariable(name: "inner"
static int squared(int inner) { return inner * inner; }
int inlines(int outer) { return squared(outer) + squared(5); }
