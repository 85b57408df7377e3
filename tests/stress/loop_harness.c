/* Runs each generated loop as nanopt compiled it and as an unoptimized build did, and compares all that they
 * write. Inputs are aimed at ties, NaNs, zeros and vector boundaries, and lie against unreadable pages. */
#define _DEFAULT_SOURCE
#include "loop_harness.h"

#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LONGEST = 2600, REGION = 1 << 16, RUNS = 260, SENTINEL = 77, LARGEST_SHIFT = 70 };

typedef enum Shape {
  UNIFORM,
  RISING,
  FALLING,
  TIES,
  ZEROS,
  RARE_SPECIALS,
  SPECIALS,
  ONE_SPECIAL,
  ALL_SAME,
  SHAPE_COUNT
} Shape;

static const size_t element_sizes[] = {[F16] = 2, [F32] = 4, [F64] = 8, [I8] = 1,
                                       [I16] = 2, [I32] = 4, [I64] = 8};

static uint64_t random_state;
static char last_run[128];

static uint64_t random_below(uint64_t limit) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (random_state >> 33) % limit;
}

static char *guarded_region(void) {
  char *pages = mmap(NULL, 3 * (size_t)REGION, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + REGION, REGION, PROT_READ | PROT_WRITE)) abort();
  return pages + REGION;
}

static void set_element(void *array, Element element, int64_t i, double value) {
  int64_t largest = (int64_t)(UINT64_MAX >> (65 - 8 * element_sizes[element]));
  int64_t whole = isnan(value) ? -1 : isinf(value) ? (value > 0 ? largest : -largest - 1) : (int64_t)value;
  switch (element) {
  case F16: ((_Float16 *)array)[i] = (_Float16)value; break;
  case F32: ((float *)array)[i] = (float)value; break;
  case F64: ((double *)array)[i] = value; break;
  case I8: ((int8_t *)array)[i] = (int8_t)whole; break;
  case I16: ((int16_t *)array)[i] = (int16_t)whole; break;
  case I32: ((int32_t *)array)[i] = (int32_t)whole; break;
  case I64: ((int64_t *)array)[i] = whole; break;
  }
}

static void fill(void *array, Element element, int64_t n) {
  static const double specials[] = {NAN, NAN, INFINITY, -INFINITY, 0.0, -0.0, 1e-42, 100};
  Shape shape = (Shape)random_below(SHAPE_COUNT);
  double sign = random_below(2) ? 1 : -1, special = specials[random_below(8)];
  int64_t special_at = (int64_t)random_below((uint64_t)n + 1);
  for (int64_t i = 0; i < n; i++) {
    double value = (double)random_below(1 << 14) / 128 - 64;
    if (shape == RISING || shape == FALLING)
      value = (shape == RISING ? 120 : -120) * ((double)i / (double)n - 0.5);
    if (shape == TIES) value = rint(value / 32);
    if (shape == ZEROS) value = random_below(24) ? sign * fabs(value) : copysign(0, value);
    if ((shape == RARE_SPECIALS && !random_below(150)) || (shape == SPECIALS && !random_below(6)))
      value = specials[random_below(8)];
    if ((shape == ONE_SPECIAL && i == special_at) || (shape == ALL_SAME && i != special_at)) value = special;
    set_element(array, element, i, value);
  }
}

static bool is_nan_at(const char *bytes, Element element) {
  if (element == F16) return isnan((double)*(const _Float16 *)bytes);
  return element == F32 ? isnan(*(const float *)bytes) : element == F64 && isnan(*(const double *)bytes);
}

/* Bit for bit, except that arithmetic may give any NaN. */
static bool same_elements(const char *a, const char *b, Element element, size_t bytes) {
  if (!memcmp(a, b, bytes)) return true;
  size_t size = element_sizes[element];
  for (size_t i = 0; i < bytes; i += size)
    if (memcmp(a + i, b + i, size) != 0 && !(is_nan_at(a + i, element) && is_nan_at(b + i, element)))
      return false;
  return true;
}

static int64_t random_length(int run) {
  if (run <= 70) return run;
  if (run % 8 == 0) return (int64_t)random_below(LONGEST);
  return (int64_t)((16U << random_below(4)) * (1 + random_below(4)) + random_below(5)) - 2;
}

/* Against the start of a region, against its end, or anywhere. */
static size_t random_offset(size_t bytes, size_t size) {
  uint64_t choice = random_below(4);
  return choice == 0 ? 0 : choice == 1 ? random_below((REGION - bytes) / size) * size : REGION - bytes;
}

typedef struct Side {
  char *regions[3];
  int64_t values[RESULT_COUNT], at[RESULT_COUNT];
} Side;

static bool agree_once(const LoopCase *reference, const LoopCase *candidate, Side sides[2], int run) {
  Element element = reference->element;
  int64_t n = random_length(run) + reference->has_sentinel;
  size_t size = element_sizes[element], bytes = (size_t)n * size, offsets[3], shift = 0;
  bool overlaps = !reference->has_sentinel && !random_below(5), is_after = random_below(2);
  if (overlaps) shift = random_below(3) ? random_below(random_below(2) ? 4 : LARGEST_SHIFT) * size : 0;
  for (int i = 0; i < 3; i++) {
    offsets[i] = random_offset(bytes + shift, size);
    fill(sides[0].regions[i] + offsets[i], element, n + (int64_t)(shift / size));
    if (!i && reference->has_sentinel)
      set_element(sides[0].regions[0] + offsets[0], element, n - 1, SENTINEL);
    memcpy(sides[1].regions[i] + offsets[i], sides[0].regions[i] + offsets[i], bytes + shift);
  }
  snprintf(last_run, sizeof last_run, "%s WRONG in run %d, n = %lld, shift = %zu\n", reference->name, run,
           (long long)n, shift);
  for (int i = 0; i < 2; i++) {
    char *x = sides[i].regions[0] + offsets[0], *out = overlaps ? x : sides[i].regions[2] + offsets[2];
    memset(sides[i].values, 0, sizeof sides[i].values);
    memset(sides[i].at, 0, sizeof sides[i].at);
    (i ? candidate : reference)
        ->function(x + (is_after ? 0 : shift), sides[i].regions[1] + offsets[1], out + (is_after ? shift : 0),
                   sides[i].values, sides[i].at, reference->has_sentinel ? n + 5000 : n);
  }
  bool agree =
      !memcmp(sides[0].at, sides[1].at, sizeof sides[0].at) &&
      same_elements((char *)sides[0].values, (char *)sides[1].values, element, sizeof sides[0].values);
  for (int i = 0; i < 3; i++)
    agree &= same_elements(sides[0].regions[i] + offsets[i], sides[1].regions[i] + offsets[i], element,
                           bytes + shift);
  return agree;
}

static void report_fault(int signal_number) {
  (void)signal_number;
  _exit(write(STDOUT_FILENO, last_run, strlen(last_run)) < 0 ? 3 : 2);
}

int main(void) {
  static Side sides[2];
  for (int i = 0; i < 6; i++) sides[i % 2].regions[i / 2] = guarded_region();
  setvbuf(stdout, NULL, _IOLBF, 0);
  signal(SIGSEGV, report_fault);
  signal(SIGFPE, report_fault);
  int failures = 0;
  for (int i = 0; reference_cases[i].function; i++) {
    random_state = 0;
    for (const char *letter = reference_cases[i].name; *letter; letter++)
      random_state = 31 * random_state + (uint64_t)*letter;
    int run = 0;
    while (run < RUNS && agree_once(&reference_cases[i], &candidate_cases[i], sides, run)) run++;
    if (run < RUNS) fputs(last_run, stdout);
    failures += run < RUNS;
  }
  return failures != 0;
}
