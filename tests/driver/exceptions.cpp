// RUN: nanopt-c++ -std=c++23 -O2 %s -o %t && %t | FileCheck %s
#include <cstdio>

struct Noisy {
  int number;
  ~Noisy() { std::printf("left %d\n", number); }
};

static int descend(int depth) {
  Noisy noisy{depth};
  if (depth == 2) throw depth * 21;
  return descend(depth + 1) + 1;
}

// CHECK:      left 2
// CHECK-NEXT: left 1
// CHECK-NEXT: caught 42
int main() {
  try {
    return descend(1);
  } catch (int thrown) {
    std::printf("caught %d\n", thrown);
  }
}
