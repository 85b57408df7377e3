#include "target/target.h"

#include "ir/intrinsic.h"

typedef enum Level { UNKNOWN, NO_VECTORS, SSE2, SSE42, AVX2, AVX512, AVX512_VBMI2, NEON } Level;

enum {
  SSE42_ABILITIES = TARGET_GROUPED_SUMS | TARGET_BIT_COUNT | TARGET_WIDE_COMPARE | TARGET_ROUNDING,
  AVX2_ABILITIES = SSE42_ABILITIES | TARGET_FMA | TARGET_VARIABLE_SHIFT | TARGET_PERMUTE,
  NEON_ABILITIES =
      TARGET_WIDE_COMPARE | TARGET_ROUNDING | TARGET_FMA | TARGET_VARIABLE_SHIFT | TARGET_IEEE_MAXIMUM,
  AVX512_ABILITIES = AVX2_ABILITIES | TARGET_MASK_REGISTERS | TARGET_WIDE_MULTIPLY,
  SMALLEST_PAGE = 4096,
};

static const Target targets[] = {
    [UNKNOWN] = {},
    [NO_VECTORS] = {"scalar", 0, 0, 0, 0, 0, 0},
    [SSE2] = {"SSE2", 128, 16, 0, 0, SMALLEST_PAGE, TARGET_GROUPED_SUMS},
    [SSE42] = {"SSE4.2", 128, 16, 0, 0, SMALLEST_PAGE, SSE42_ABILITIES},
    [AVX2] = {"AVX2", 256, 16, 32, 0, SMALLEST_PAGE, AVX2_ABILITIES},
    [AVX512] = {"AVX-512", 512, 32, 8, 32, SMALLEST_PAGE, AVX512_ABILITIES},
    [AVX512_VBMI2] = {"AVX-512", 512, 32, 8, 8, SMALLEST_PAGE, AVX512_ABILITIES},
    [NEON] = {"NEON", 128, 32, 0, 0, SMALLEST_PAGE, NEON_ABILITIES},
};

/* Front ends spell out the features as well, so this matters for IR that names only a processor. */
static const struct {
  Level level;
  const char *names;
} x86_processors[] = {
    {SSE42, "x86-64-v2,nehalem,westmere,sandybridge,ivybridge,silvermont,goldmont,tremont,btver2,bdver1,"
            "bdver2,bdver3"},
    {AVX2,
     "x86-64-v3,core-avx2,haswell,broadwell,skylake,alderlake,raptorlake,meteorlake,arrowlake,lunarlake,"
     "sierraforest,bdver4,znver1,znver2,znver3"},
    {AVX512, "x86-64-v4,skylake-avx512,skx,cascadelake,cooperlake,cannonlake"},
    {AVX512_VBMI2, "icelake-client,icelake-server,tigerlake,rocketlake,sapphirerapids,emeraldrapids,"
                   "graniterapids,znver4,znver5"},
};

/* Turning a feature on gives at least `with`, and turning it off at most `without`. */
static const struct {
  const char *name;
  Level with, without;
} x86_features[] = {
    {"sse", NO_VECTORS, NO_VECTORS},
    {"sse2", SSE2, NO_VECTORS},
    {"sse3", SSE2, SSE2},
    {"ssse3", SSE2, SSE2},
    {"sse4.1", SSE2, SSE2},
    {"sse4.2", SSE42, SSE2},
    {"avx", SSE42, SSE42},
    {"avx2", AVX2, SSE42},
    {"avx512f", AVX2, AVX2},
    {"avx512bw", AVX512, AVX2},
    {"avx512vbmi2", AVX512_VBMI2, AVX512},
};

static bool list_has(String list, String name) {
  while (list.length)
    if (string_equal(string_split(&list, ','), name)) return true;
  return false;
}

static Level x86_level(Level level, String processor, String features) {
  for (size_t i = 0; i < COUNT_OF(x86_processors); i++)
    if (list_has(string_from(x86_processors[i].names), processor)) level = x86_processors[i].level;
  while (features.length) {
    String feature = string_split(&features, ',');
    for (size_t i = 0; feature.length && i < COUNT_OF(x86_features); i++) {
      if (!string_is(string_skip(feature, 1), x86_features[i].name)) continue;
      level =
          feature.bytes[0] == '+' ? MAX(level, x86_features[i].with) : MIN(level, x86_features[i].without);
    }
  }
  return level;
}

static Level level_of(const Function *fn) {
  const Module *module = fn->module;
  AttributeSet attributes = function_attributes(fn);
  String triple = symbol_text(module, module->triple), architecture = string_split(&triple, '-');
  String processor = attributes_string(module, attributes, "target-cpu");
  String features = attributes_string(module, attributes, "target-features");
  if (function_has(fn, ATTRIBUTE_NOIMPLICITFLOAT) || list_has(features, STRING("+soft-float")))
    return NO_VECTORS;
  if (list_has(STRING("x86_64,x86_64h,amd64"), architecture)) return x86_level(SSE2, processor, features);
  if (list_has(STRING("i386,i486,i586,i686"), architecture))
    return x86_level(NO_VECTORS, processor, features);
  if (!list_has(STRING("aarch64,arm64,arm64e"), architecture)) return UNKNOWN;
  return list_has(features, STRING("-neon")) || list_has(features, STRING("-fp-armv8")) ? NO_VECTORS : NEON;
}

/* 0 unless the attribute is a number. */
static uint32_t number_attribute(const Function *fn, const char *key) {
  enum { MAX_DIGITS = 6 };
  String digits = attributes_string(fn->module, function_attributes(fn), key);
  uint32_t number = 0;
  for (size_t i = 0; i < digits.length; i++) {
    if (i == MAX_DIGITS || digits.bytes[i] < '0' || digits.bytes[i] > '9') return 0;
    number = 10 * number + (uint32_t)(digits.bytes[i] - '0');
  }
  return number;
}

Target target_of(const Function *fn) {
  Target target = targets[level_of(fn)];
  /* With memory tagging, a load may fault anywhere past its object. */
  String features = attributes_string(fn->module, function_attributes(fn), "target-features");
  if (list_has(features, STRING("+mte"))) target.page_size = 0;
  uint32_t preferred = number_attribute(fn, "prefer-vector-width");
  if (preferred >= targets[SSE2].register_bits && is_power_of_two(preferred))
    target.register_bits = MIN(target.register_bits, preferred);
  return target;
}

Global declare_byte_distances(Module *module, uint32_t lanes) {
  const char *name = lanes == 16   ? "llvm.x86.sse2.psad.bw"
                     : lanes == 32 ? "llvm.x86.avx2.psad.bw"
                                   : "llvm.x86.avx512.psad.bw.512";
  Type bytes = type_vector(module, TYPE_I8, lanes);
  Type type =
      type_function(module, type_vector(module, TYPE_I64, lanes / 8), (Type[]){bytes, bytes}, 2, false);
  return intrinsic_declare_named(module, symbol_intern(module, string_from(name)), type,
                                 intrinsic_attributes(module, INTRINSIC_UMAX));
}

void target_note_vector_width(Function *fn, uint32_t bits) {
  static const char KEY[] = "min-legal-vector-width";
  Module *module = fn->module;
  /* Without the attribute, the back end assumes that any width may occur. */
  const Attribute *old = attributes_find_string(module, function_attributes(fn), KEY);
  if (!old || number_attribute(fn, KEY) >= bits) return;
  ArenaMark mark = arena_mark(&module->scratch);
  Attribute wider = {ATTRIBUTE_STRING, old->key,
                     symbol_intern(module, arena_format(&module->scratch, "%u", bits))};
  arena_release(&module->scratch, mark);
  GlobalRow *row = function_global(fn);
  row->attributes = attribute_list_with(module, row->attributes, SLOT_FUNCTION, wider);
}
