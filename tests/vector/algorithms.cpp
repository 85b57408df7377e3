// The standard library's searches vectorize, and give what an unoptimized build gives.
// REQUIRES: avx2
// RUN: nanopt-c++ -std=c++23 -O2 -mavx2 -Rpass=loop-vectorize -fno-caret-diagnostics %s -o %t 2>&1 | FileCheck %s
// RUN: clang++ -std=c++23 %s -o %t.plain && %t.plain > %t.want && %t | diff - %t.want
// CHECK-DAG: carrying an extreme and where it is
// CHECK-DAG: carrying a value that seldom changes
// CHECK-DAG: it may leave early
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

__attribute__((noinline)) void report(std::vector<float> &values) {
  auto first = values.begin(), last = values.end();
  auto ends = std::minmax_element(first, last);
  auto large = std::find_if(first, last, [](float value) { return value > 48; });
  std::printf("%td %td %td %td", std::max_element(first, last) - first, ends.first - first,
              ends.second - first, large - first);
  for (float &value : values) value = std::clamp(value, -0.0F, 9.0F);
  std::printf(" %a %a\n", values.front(), values.back());
}

int main() {
  unsigned state = 1;
  for (unsigned length = 1; length < 700; length++) {
    std::vector<float> values(length);
    for (float &value : values) {
      state = state * 1664525 + 1013904223;
      value = length % 3 == 0 && state >> 26 == 0 ? NAN : static_cast<float>(state >> 16 & 1023) / 10 - 52;
    }
    report(values);
  }
}
