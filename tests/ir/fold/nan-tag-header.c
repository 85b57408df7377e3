// The header compiles without a C library, as C, as C++, and as device code of CUDA and HIP.
// DEFINE: %{check} = clang -fsyntax-only -nostdinc -Wall -Wextra -Wconversion -Werror -I%root/include
// RUN: %{check} -std=c99 -pedantic %s
// RUN: %{check} -x c++ %s
// RUN: %{check} -x cuda --cuda-device-only -nogpuinc -nogpulib -Wno-unknown-cuda-version %s
// RUN: %{check} -x hip --cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx90a %s
#include <nanopt/nan_tag.h>

#if defined(__CUDA__) || defined(__HIP__)
__attribute__((device))
#endif
unsigned long long payloads(const char *tag) {
  return nanopt_nan_payload_float(tag) + nanopt_nan_payload_double(tag);
}
