// Calls of the C library that get a path without a call. The program checks their results, and errno.
// RUN: nanopt-cc -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: nanopt-cc -O2 %s -o %t -lm && %t
#include <assert.h>
#include <errno.h>
#include <math.h>
#include <string.h>

#define APART __attribute__((noinline))

// CHECK-LABEL: @square(
// CHECK: fmul double
// CHECK: br i1 {{.*}} !prof
// CHECK: call double @pow
APART double square(double x) { return pow(x, 2); }

// CHECK-LABEL: @length(
// CHECK-NOT: @sqrt
// CHECK: @llvm.sqrt
APART double length(double x, double y) { return sqrt(x * x + y * y); }

// CHECK-LABEL: @root_of_difference(
// CHECK: call double @sqrt
APART double root_of_difference(double x, double y) { return sqrt(x * x - y * y); }

// CHECK-LABEL: @against_option(
// CHECK-NOT: @strcmp
APART int against_option(const char *text) { return strcmp(text, "-x"); }

// CHECK-LABEL: @prefix_against(
// CHECK-NOT: @strncmp
APART int prefix_against(const char *text) { return strncmp("0xff", text, 2); }

// CHECK-LABEL: @is_sign(
// CHECK-NOT: call
APART int is_sign(int letter) { return strchr("+-", letter) != NULL; }

// CHECK-LABEL: @find_sign(
// CHECK: @strchr
APART const char *find_sign(int letter) { return strchr("+-", letter); }

static int error_of_square(double x) {
  errno = 0;
  volatile double result = square(x);
  (void)result;
  return errno;
}

// CHECK-LABEL: @main(
int main(void) {
  assert(square(-1.5) == 2.25 && !signbit(square(-0.0)) && isnan(square(NAN)));
  assert(!error_of_square(3) && !error_of_square(0) && !error_of_square(INFINITY));
  assert(error_of_square(1e200) == ERANGE && error_of_square(1e-200) == ERANGE);
  assert(length(3, -4) == 5 && isnan(root_of_difference(3, 4)));
  assert(!against_option("-x") && against_option("") < 0 && against_option("-") < 0);
  assert(against_option("-xy") > 0 && against_option("\xff") > 0);
  assert(!prefix_against("0x1") && prefix_against("0") > 0 && prefix_against("1x") < 0);
  assert(is_sign('+') && is_sign('-' + 256) && is_sign(0) && !is_sign(',') && *find_sign('-') == '-');
}
