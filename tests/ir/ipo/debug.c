// Inlined code keeps its lines and variables, under the chain of calls that led to it.
// RUN: clang -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: nanopt -p sroa,inline,globaldce -verify-each -S %t.ll -o %t.out.ll
// RUN: opt -p verify -S %t.out.ll | FileCheck %s

void report(int);

static void inner(int count) {
  for (int i = 0; i < count; i++) report(i);
}

static void middle(int count) { inner(count); }

void outer(int n) { middle(n); }

// CHECK:     #dbg_value(i32 %0, {{.*}}, !DIExpression(), {{.*}})
// CHECK:     call void @report({{.*}}), !dbg [[CALL:![0-9]+]]
// CHECK-DAG: [[CALL]] = !DILocation(line: 9, {{.*}}, inlinedAt: {{.*}})
// CHECK-DAG: = distinct !DILocation(line: 12, {{.*}}, inlinedAt: {{.*}})
// CHECK-DAG: = distinct !DILocation(line: 14,
// CHECK-DAG: !DILocalVariable(name: "i"
