// Inlining through `invoke` runs the same destructors and handlers.
// RUN: clang++ -std=c++23 -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: nanopt -O2 -verify-each -S %t.ll -o %t.out.ll
// RUN: FileCheck %s --check-prefix=INLINED < %t.out.ll
// RUN: clang++ -w %t.out.ll -o %t && %t | FileCheck %s

// INLINED-NOT: define internal

extern "C" int printf(const char *, ...);

struct Noisy {
  int number;
  ~Noisy() { printf("drop %d\n", number); }
};

__attribute__((noinline)) void fail(int how) {
  if (how == 1) throw 1;
  if (how == 2) throw 2.0;
}

static int cleans_up(int how) {
  Noisy guard{how};
  fail(how);
  return 10;
}

static int catches_some(int how) {
  try {
    return cleans_up(how);
  } catch (int) {
    return 20;
  }
}

int main() {
  for (int how = 0, state = 0; how < 3; how++) {
    try {
      state = 1;
      fail(0);
      state = 2;
      printf("got %d\n", catches_some(how));
    } catch (double) {
      printf("caught in state %d\n", state);
    }
  }
}

// CHECK:      drop 0
// CHECK-NEXT: got 10
// CHECK-NEXT: drop 1
// CHECK-NEXT: got 20
// CHECK-NEXT: drop 2
// CHECK-NEXT: caught in state 2
