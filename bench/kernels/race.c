/* Checks one build of each kernel against a reference build, then times it beside its peers.
   usage: race [--short] REFERENCE.so CANDIDATE.so [PEER.so...] -- KERNEL...
   Prints "kernel case ns ns ..." (candidate first), or "kernel WRONG ..." */
#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

typedef void Kernel(const void *x, const void *y, void *out, long *at, long n);
typedef enum { F32, F64, I32, I16, U8 } Type;
typedef enum { RANDOM, RISING, FALLING, SOME_NAN, TIES, ZEROS, SPECIALS, SHAPES } Shape;

enum { MAX_BYTES = 16 << 20, PAGE = 4096, MAX_LIBS = 8 };
static const int size_of[] = {4, 8, 4, 2, 1};
static const char *const suffix_of[] = {"_f32", "_f64", "_i32", "_i16", "_u8"};
static char *x_end, *y_end, *out_end, *want_end;

static uint64_t next_random() {
  static uint64_t state = 0x9E3779B97F4A7C15u;
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

/* Returns the end of a buffer that an unreadable page follows, so that an overrun faults. */
static char *guarded_end() {
  char *p = mmap(0, MAX_BYTES + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (p == MAP_FAILED || mprotect(p + MAX_BYTES, PAGE, PROT_NONE)) perror("race"), exit(2);
  return p + MAX_BYTES;
}

static double draw(Shape shape, long i, long n) {
  static const double specials[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0, 1e-42, 3.0, -3.0};
  double uniform = (double)(next_random() >> 11) * 0x1p-52 - 1;
  switch (shape) {
  case RISING: return 2.0 * (double)i / (double)n - 1;
  case FALLING: return 1 - 2.0 * (double)i / (double)n;
  case SOME_NAN: return next_random() % 100 ? uniform : NAN;
  case TIES: return rint(uniform * 2) / 2;
  case ZEROS: return next_random() % 8 ? (n % 2 ? -1 : 1) * fabs(uniform) : copysign(0, uniform);
  case SPECIALS: return next_random() % 16 ? uniform : specials[next_random() % 8];
  default: return uniform;
  }
}

static void fill(void *p, Type type, Shape shape, long n) {
  for (long i = 0; i < n; i++) {
    double v = draw(shape, i, n), unit = isnan(v) ? 0 : fmax(-1, fmin(1, v));
    switch (type) {
    case F32: ((float *)p)[i] = (float)v; break;
    case F64: ((double *)p)[i] = v; break;
    case I32: ((int32_t *)p)[i] = (int32_t)(unit * INT32_MAX); break;
    case I16: ((int16_t *)p)[i] = (int16_t)(unit * INT16_MAX); break;
    case U8: ((uint8_t *)p)[i] = (uint8_t)((unit + 1) * 127.5); break;
    }
  }
}

/* Bit for bit, except that all NaNs are alike and C leaves the sign of fmax(0, -0) open. */
static int same(const void *a, const void *b, Type type, long n, int any_zero) {
  if (type != F32 && type != F64) return !memcmp(a, b, (size_t)(n * size_of[type]));
  for (long i = 0; i < n; i++) {
    double u = type == F32 ? ((const float *)a)[i] : ((const double *)a)[i];
    double v = type == F32 ? ((const float *)b)[i] : ((const double *)b)[i];
    if (isnan(u) && isnan(v)) continue;
    if (u != v || (!any_zero && !signbit(u) != !signbit(v))) return 0;
  }
  return 1;
}

static int agrees(const char *name, Type type, Kernel *reference, Kernel *candidate) {
  int any_zero = strstr(name, "fmax") || strstr(name, "fmin");
  for (long n = 1; n < 80000; n += n < 300 ? 1 : n / 2 + 1)
    for (Shape shape = RANDOM; shape < SHAPES; shape++) {
      long room = n < 8 ? 8 : n, bytes = n * size_of[type], out_bytes = room * size_of[type];
      long want_at[4] = {}, at[4] = {};
      char *x = x_end - bytes, *y = y_end - bytes;
      char *out = out_end - out_bytes, *want = want_end - out_bytes;
      fill(x, type, shape, n), fill(y, type, RANDOM, n);
      memset(out, 0, (size_t)out_bytes), memset(want, 0, (size_t)out_bytes);
      reference(x, y, want, want_at, n), candidate(x, y, out, at, n);
      if (!same(want, out, type, room, any_zero) || memcmp(want_at, at, sizeof at))
        return printf("%s WRONG n=%ld shape=%d\n", name, n, shape), 0;
    }
  return 1;
}

static double now_ns() {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

typedef struct Case {
  const char *label;
  long n;
  Shape shape;
} Case;

/* Each list ends with a case of no elements. */
static const Case usual_cases[] = {{"small", 100, RANDOM},     {"cached", 4096, RANDOM},
                                   {"rising", 4096, RISING},   {"nans", 4096, SOME_NAN},
                                   {"large", 1 << 20, RANDOM}, {0}};
static const Case short_cases[] = {
    {"1", 1, RANDOM}, {"2", 2, RANDOM}, {"3", 3, RANDOM},   {"4", 4, RANDOM},   {"7", 7, RANDOM},
    {"8", 8, RANDOM}, {"9", 9, RANDOM}, {"12", 12, RANDOM}, {"16", 16, RANDOM}, {0}};

static void race(const char *name, Type type, Kernel **kernels, int count, const Case *cases) {
  for (size_t c = 0; cases[c].n; c++) {
    long n = cases[c].n, calls = 1 + 200000 / n, at[4];
    char *x = x_end - MAX_BYTES, *y = y_end - MAX_BYTES + 1024, *out = out_end - MAX_BYTES + 2048;
    double best[MAX_LIBS];
    fill(x, type, cases[c].shape, n), fill(y, type, RANDOM, n);
    for (int round = 0; round < 9; round++)
      for (int k = 0; k < count; k++) {
        double start = now_ns();
        for (long call = 0; call < calls; call++) kernels[k](x, y, out, at, n);
        double each = (now_ns() - start) / (double)calls;
        if (!round || each < best[k]) best[k] = each;
      }
    printf("%s %s", name, cases[c].label);
    for (int k = 0; k < count; k++) printf(" %.1f", best[k]);
    putchar('\n');
  }
}

int main(int argc, char **argv) {
  void *libs[MAX_LIBS];
  int is_short = argc > 1 && !strcmp(argv[1], "--short"), count = 0, arg = 1 + is_short;
  setvbuf(stdout, 0, _IOLBF, 0);
  for (; arg < argc && strcmp(argv[arg], "--") && count < MAX_LIBS; arg++)
    if (!(libs[count++] = dlopen(argv[arg], RTLD_NOW))) return fprintf(stderr, "%s\n", dlerror()), 2;
  x_end = guarded_end(), y_end = guarded_end(), out_end = guarded_end(), want_end = guarded_end();
  while (++arg < argc) {
    const char *name = argv[arg];
    Kernel *kernels[MAX_LIBS];
    Type type = F32;
    while (type < U8 && strcmp(strrchr(name, '_'), suffix_of[type])) type++;
    for (int k = 0; k < count; k++) kernels[k] = (Kernel *)dlsym(libs[k], name);
    if (agrees(name, type, kernels[0], kernels[1]))
      race(name, type, kernels + 1, count - 1, is_short ? short_cases : usual_cases);
  }
}
