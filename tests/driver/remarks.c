// RUN: nanopt-cc -O2 -c %s -o %t.o -Rpass=unroll 2>&1 | FileCheck %s
// RUN: nanopt-cc -O2 -c %s -o %t.o -Rpass=unroll -Rno-pass -Rpass-missed=unroll 2>&1 | count 0
// RUN: nanopt-cc -O2 -c %s -o %t.o -fsave-optimization-record -foptimization-record-file=%t.yaml
// RUN: FileCheck %s --check-prefixes=YAML,BOTH < %t.yaml
// RUN: llvm-remarkutil yaml2bitstream %t.yaml -o /dev/null

// RUN: clang -O2 -Xclang -disable-llvm-passes -gline-tables-only -emit-llvm -c %s -o %t.bc
// RUN: nanopt -O2 -disable-output %t.bc -pass-remarks-output=%t.yaml -pass-remarks-filter=unroll
// RUN: FileCheck %s --check-prefix=YAML < %t.yaml
// RUN: nanopt -O2 -disable-output %t.bc -strip-debug -pass-remarks=unroll 2>&1 | FileCheck %s --check-prefix=BARE

int sum(const int *x) __asm__("true: \"{sum}\"");

int sum(const int *x) {
  int total = 0;
  // CHECK: remarks.c:[[@LINE+1]]:{{[0-9]+}}: remark: {{.*}} [-Rpass=loop-unroll{{.*}}]
  for (int i = 0; i < 3; i++) total += x[i];
  return total;
}

// YAML:      --- !Passed
// YAML-NEXT: Pass: loop-unroll
// YAML-NEXT: Name:
// YAML-NEXT: DebugLoc: { File: "{{.*}}remarks.c", Line: 17, Column:
// YAML-NEXT: Function: "true: \x22{sum}\x22"
// YAML-NEXT: Args:
// YAML-NEXT:   - String:
// YAML-NEXT: ...
// BOTH:      Pass: asm-printer

// BARE: nanopt: remark: in 'true: "{sum}"':
