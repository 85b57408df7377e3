// What the inliner counts against a callee, and the order in which it visits a cycle.
// RUN: clang -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: nanopt -p sroa,simplifycfg,inline -verify-each -S %t.ll | FileCheck %s

volatile int sink;
void visit(int index);

#define TWICE(statement) statement statement
#define SIXTEEN_STORES TWICE(TWICE(TWICE(TWICE(sink = 0;))))

// The two loops are about the same size, but only the first would be unrolled in every copy.
void visit_four(void) {
  for (int index = 0; index < 4; index++) {
    TWICE(SIXTEEN_STORES)
    visit(index);
  }
}

void visit_some(int count) {
  for (int index = 0; index < count; index++) {
    TWICE(SIXTEEN_STORES)
    visit(index);
  }
}

// CHECK-LABEL: @loops(
// CHECK: call void @visit_four(
// CHECK-NOT: call void @visit_some(
// CHECK: ret void
void loops(int count) {
  visit_four();
  visit_some(count);
}

// The search enters this cycle at its small member, which must still be finished first.
void large(void);
void small(void) { large(); }

// CHECK-LABEL: define {{.*}}@large(
// CHECK-NOT: call void @small(
// CHECK: ret void
__attribute__((noinline)) void large(void) {
  if (sink) small();
  sink = 1;
}
