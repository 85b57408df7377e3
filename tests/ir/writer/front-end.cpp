// What a front end emits, with exceptions and debug information, is printed exactly as LLVM prints it.
// RUN: clang -std=c++23 -g -O2 -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: opt -S -disable-debug-info-type-map <%t.ll >%t.expected && nanopt -S <%t.ll | diff %t.expected -
// RUN: clang -std=c++23 -g -O2 -S -emit-llvm --target=x86_64-windows-msvc -fcxx-exceptions %s -o %t.ll
// RUN: opt -S -disable-debug-info-type-map <%t.ll >%t.expected && nanopt -S <%t.ll | diff %t.expected -

namespace shapes {
enum class Kind : unsigned long long { dot, all = ~0ULL };

struct Shape {
  virtual ~Shape();
  virtual double area() const = 0;
  unsigned visible : 1;
  Kind kind;
};

template <typename Number, int Count = 3> struct Row {
  Number cells[Count];
};
} // namespace shapes

using shapes::Row;

double total(const shapes::Shape &shape, Row<float> row) try {
  double sum = 0.1;
  for (float cell : row.cells) sum += cell * shape.area();
  return sum;
} catch (int code) {
  return code;
}
