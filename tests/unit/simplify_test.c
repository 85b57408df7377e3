/* Simplifies random expressions, and checks by evaluating both versions that the result refines the original.
 * This covers what the rule checker cannot: the matcher, and all that is written in C. */
#include "fold/fold.h"
#include "fold/primitive.h"
#include "pass/pass.h"
#include "support/unit.h"
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

#include <stdio.h>

/* ---- Random functions ---- */

/* In a template, $T is a value or constant of type T, %T a value, #T a constant, :T the type, :1 all ones, :m
 * the type of a mask, and {a|b} a choice. The type letters stand for these; the first letter is the result's.
 * `i` and `w` differ from function to function. */
static const char type_letters[] = "biwfv";
enum { TYPE_COUNT = 5, ARGUMENT_COUNT = 2 * TYPE_COUNT, MAX_STEPS = 8 };

static const char *const integer_templates[] = {
    "i{add|sub|mul|shl} {||nuw|nsw} :i $i, $i",
    "i{add|sub|and|or|xor} :i %i, $i",
    "i{and|or|xor} :i %i, %i",
    "i{xor :i %i, :1|sub :i zeroinitializer, %i|or disjoint :i %i, $i}",
    "i{lshr|ashr|udiv|sdiv} {||exact} :i $i, $i",
    "i{shl|lshr|ashr|urem|srem} :i %i, #i",
    "icall :i @llvm.{smax|smin|umax|umin|uadd.sat|usub.sat|sadd.sat|ssub.sat}(:i %i, :i $i)",
    "icall :i @llvm.{abs|ctlz|cttz}(:i %i, i1 {true|false})",
    "icall :i @llvm.{ctpop(:i %i)|bitreverse(:i %i)|fshl(:i %i, :i $i, :i $i)}",
    "iselect :b %b, :i $i, :i $i",
    "i{zext|sext} :b %b to :i",
    "itrunc {|||nuw|nsw} :w %w to :i",
    "w{zext|sext|zext nneg} :i %i to :w",
    "w{add|sub|mul|and|or|xor|shl|lshr|ashr|udiv} :w %w, $w",
    "bicmp {|||samesign} {eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge} :i %i, $i",
    "bicmp {eq|ne|ult|ugt|slt|sgt} {:i %i, #i|:i %i, #i|:w %w, $w|:b %b, $b}",
    "b{and|or|xor} :b %b, $b",
    "b{select :b %b, :b $b, :b $b|select :b %b, :b %b, :b zeroinitializer|trunc :i %i to :b}",
};

static const char *const float_templates[] = {
    "f{fadd|fsub|fmul|fdiv} {|||nnan|ninf} :f $f, $f",
    "f{fneg :f %f|call :f @llvm.{fabs|sqrt|floor|round|canonicalize}(:f %f)}",
    "fcall :f @llvm.{maxnum|minnum|maximum|minimum|maximumnum}(:f %f, :f $f)",
    "f{select {|||nnan} :b %b, :f $f, :f $f|{sitofp|uitofp} :w %w to :f}",
    "bfcmp {|||nnan|ninf} {oeq|one|olt|ole|ogt|oge|ord|uno|ueq|une|ult|ule|ugt|uge} :f %f, $f",
    "bcall :b @llvm.is.fpclass(:f %f, i32 {3|96|516|519|264|240|504|60|1020|512|64|927})",
    "b{and|or|xor} :b %b, %b",
    "bselect :b %b, :b %b, :b $b",
};

static const char *const lane_templates[] = {
    "vinsertelement :v $v, :i $i, i32 {0|1|2|3}",
    "iextractelement :v %v, i32 {0|1|2|3}",
    "vshufflevector :v %v, :v $v, :m <i32 {0|4|3|poison}, i32 {1|5|0|2}, i32 {2|6|0|1}, i32 {3|7|0|poison}>",
    "vselect <4 x i1> <i1 true, i1 false, i1 {true|false}, i1 true>, :v $v, :v $v",
    "v{add nuw|add|sub|mul|and|or|shl|udiv} :v $v, $v",
};

typedef struct Generator {
  Random random;
  Buffer text;
  Arena *arena;
  unsigned lanes, widths[TYPE_COUNT], counts[TYPE_COUNT];
} Generator;

static unsigned type_number(char letter) { return (unsigned)(strchr(type_letters, letter) - type_letters); }
static unsigned lanes_of(const Generator *g, char letter) { return letter == 'v' ? 4 : g->lanes; }

static const char *scalar_name(Generator *g, char letter) {
  return letter == 'f' ? "half" : arena_format(g->arena, "i%u", g->widths[type_number(letter)]).bytes;
}

static const char *type_name(Generator *g, char letter) {
  unsigned lanes = lanes_of(g, letter);
  return lanes > 1 ? arena_format(g->arena, "<%u x %s>", lanes, scalar_name(g, letter)).bytes
                   : scalar_name(g, letter);
}

static uint64_t random_bits(Random *random, uint32_t width, bool is_float) {
  static const uint16_t halves[] = {0, 0, 1, 0x400, 0x3C00, 0x4000, 0x4100, 0x7BFF, 0x7C00, 0x7E00};
  if (is_float) return halves[random_below(random, COUNT_OF(halves))] | random_below(random, 2) << 15;
  uint64_t bit = UINT64_C(1) << random_below(random, MIN(width, 64));
  const uint64_t kinds[] = {0, 1, bit, bit - 1, random_below(random, width), random_next(random)};
  uint64_t bits = kinds[random_below(random, COUNT_OF(kinds))];
  return (random_below(random, 3) ? bits : ~bits) & low_bits(width);
}

/* Most vectors are splats, some with a poison lane. */
static void write_constant(Generator *g, char letter) {
  unsigned lanes = lanes_of(g, letter), width = g->widths[type_number(letter)];
  uint64_t bits = random_bits(&g->random, width, letter == 'f');
  for (unsigned lane = 0; lane < lanes; lane++) {
    if (lanes > 1) buffer_add_format(&g->text, "%s%s ", lane ? ", " : "<", scalar_name(g, letter));
    if (lane && !random_below(&g->random, 4)) bits = random_bits(&g->random, width, letter == 'f');
    if (lanes > 1 && !random_below(&g->random, 16)) buffer_add_text(&g->text, "poison");
    else buffer_add_format(&g->text, letter == 'f' ? "0xH%04llX" : "%llu", (unsigned long long)bits);
  }
  if (lanes > 1) buffer_add_char(&g->text, '>');
}

/* The latest values are the likeliest, so that expressions grow deep. */
static void write_value(Generator *g, char letter) {
  unsigned count = g->counts[type_number(letter)];
  unsigned back = random_below(&g->random, 2) ? random_below(&g->random, 2) : random_below(&g->random, count);
  buffer_add_format(&g->text, "%%%c%u", letter, count - 1 - back);
}

/* Past the `|` or `}` that ends an alternative. */
static const char *skip_alternative(const char *at) {
  for (int depth = 0; depth || (*at != '|' && *at != '}'); at++) depth += (*at == '{') - (*at == '}');
  return at + 1;
}

static void write_template(Generator *g, const char *at) {
  while (*at && *at != '|' && *at != '}') {
    char mark = *at++;
    if (mark == '{') {
      const char *chosen = at;
      for (unsigned seen = 1; at = skip_alternative(at), at[-1] == '|';)
        if (!random_below(&g->random, ++seen)) chosen = at;
      write_template(g, chosen);
    } else if (mark == ':' && *at == '1') {
      buffer_add_format(&g->text, g->lanes > 1 ? "splat (%s -1)" : "-1%.0s", scalar_name(g, 'i'));
      at++;
    } else if (mark == ':') {
      buffer_add_text(&g->text, *at == 'm' ? "<4 x i32>" : type_name(g, *at));
      at++;
    } else if (strchr("$%#", mark)) {
      (mark == '#' || (mark == '$' && !random_below(&g->random, 3)) ? write_constant : write_value)(g, *at++);
    } else {
      buffer_add_char(&g->text, mark);
    }
  }
}

typedef struct Topic {
  const char *const *templates;
  uint32_t count;
} Topic;

/* Calls of @use keep some values alive, and show them. */
static void write_function(Generator *g, Topic topic) {
  static const unsigned widths[][2] = {{3, 5}, {4, 8}, {4, 8}, {8, 16}, {32, 64}, {64, 128}};
  const unsigned *pair = widths[random_below(&g->random, COUNT_OF(widths))];
  memcpy(g->widths, (unsigned[]){1, pair[0], pair[1], 16, pair[0]}, sizeof g->widths);
  g->lanes = topic.templates != lane_templates && !random_below(&g->random, 5) ? 2 : 1;
  buffer_add_text(&g->text, "declare void @use(...)\ndefine void @f(");
  for (unsigned i = 0; i < ARGUMENT_COUNT; i++) {
    buffer_add_format(&g->text, "%s%s %%%c%u", i ? ", " : "", type_name(g, type_letters[i / 2]),
                      type_letters[i / 2], i % 2);
    g->counts[i / 2] = 2;
  }
  buffer_add_text(&g->text, ") {\n");
  for (unsigned steps = 2 + random_below(&g->random, MAX_STEPS - 1); steps--;) {
    const char *template = topic.templates[random_below(&g->random, topic.count)];
    unsigned *count = &g->counts[type_number(*template)];
    buffer_add_format(&g->text, "  %%%c%u = ", *template, *count);
    write_template(g, template + 1);
    if (!steps || !random_below(&g->random, 8))
      buffer_add_format(&g->text, "\n  call void (...) @use(%s %%%c%u)", type_name(g, *template), *template,
                        *count);
    buffer_add_char(&g->text, '\n');
    ++*count;
  }
  buffer_add_text(&g->text, "  ret void\n}\n");
}

/* ---- Evaluation ---- */

enum { MAX_SHOWN = 32, MAX_LANES = 4, INPUT_COUNT = 24, MAX_NEW_ROWS = 80 };
typedef enum Ending { RETURNED, UNDEFINED, NOT_EVALUATED } Ending;

typedef struct Run {
  Constant arguments[MAX_SHOWN], shown[MAX_SHOWN];
  uint32_t shown_count;
  Ending ending;
} Run;

static Constant lane_of(Module *module, Constant constant, uint32_t lane) {
  return type_is_vector(module, constant_type(module, constant)) ? constant_element(module, constant, lane)
                                                                 : constant;
}

static bool is_nan(const Module *module, Constant constant) {
  return constant_kind(module, constant) == CONSTANT_FLOAT &&
         float_is_nan(scalar_of(module, constant_row(module, constant)).real);
}

/* The folder ignores flags and turns undefined behaviour into poison, so each lane is judged here. */
static Verdict judge_lane(Module *module, Operation operation, const Constant *operands, uint32_t lane) {
  Primitive primitive = primitive_of(operation);
  if (!primitive.kind) return VERDICT_DEFINED;
  Scalar scalars[MAX_PRIMITIVE_OPERANDS];
  bool has_poison = false;
  for (uint32_t i = 0; i < primitive_operand_count(primitive); i++) {
    Constant element = lane_of(module, operands[i], lane);
    bool is_poison = constant_is_undef_or_poison(module, element);
    if (is_poison && !opcode_has(operation.op, OPCODE_DIVIDES)) return VERDICT_POISON;
    if (is_poison && i) return VERDICT_UNDEFINED_BEHAVIOR;
    /* A poison dividend may be the one that overflows. */
    if (is_poison)
      scalars[i].integer = integer_smallest(&module->scratch, type_width(module, operation.type), AS_SIGNED);
    else scalars[i] = scalar_of(module, constant_row(module, element));
    has_poison |= is_poison;
  }
  Computation computation =
      computation_start(module, primitive, operation.flags, operation.type, NO_ATTRIBUTES);
  return MAX(primitive_compute(&computation, scalars).verdict, has_poison ? VERDICT_POISON : VERDICT_DEFINED);
}

/* None if the behaviour is undefined. */
static Constant apply_verdicts(Module *module, Operation operation, const Constant *operands,
                               Constant result) {
  Constant lanes[MAX_LANES];
  for (uint32_t i = 0; i < type_lanes(module, operation.type); i++) {
    lanes[i] = lane_of(module, result, i);
    Verdict verdict = operation.op == OP_SELECT ? operation.flags & FLAG_NNAN && is_nan(module, lanes[i])
                                                : judge_lane(module, operation, operands, i);
    if (verdict == VERDICT_UNDEFINED_BEHAVIOR) return NO_CONSTANT;
    if (verdict == VERDICT_POISON) lanes[i] = constant_poison(module, type_scalar(module, operation.type));
  }
  return type_is_vector(module, operation.type) ? constant_aggregate(module, operation.type, lanes)
                                                : lanes[0];
}

/* Runs the entry block through the constant folder. Operands of instructions without a result are shown. */
static Ending evaluate(const Function *fn, Arena *arena, Run *run) {
  Constant *values = arena_new(arena, Constant, fn->nodes.count), operands[MAX_SHOWN];
  for (uint32_t i = 0; i < fn->argument_count; i++) values[function_argument(fn, i)] = run->arguments[i];
  run->shown_count = 0;
  FOR_EACH_INSTRUCTION (instruction, fn, fn->entry) {
    uint32_t count = operand_count(fn, instruction);
    if (count + run->shown_count > MAX_SHOWN) return NOT_EVALUATED;
    for (uint32_t i = 0; i < count; i++) {
      Value source = operand(fn, instruction, i);
      if (!(operands[i] = is_constant(fn, source) ? constant_of(fn, source) : values[source]))
        return NOT_EVALUATED;
      if (type_of(fn, instruction) == TYPE_VOID) run->shown[run->shown_count++] = operands[i];
    }
    if (type_of(fn, instruction) == TYPE_VOID) continue;
    Operation operation = *operation_of(fn, instruction);
    Constant result = fold_operation(fn, operation, operands, count);
    if (!result || type_lanes(fn->module, operation.type) > MAX_LANES) return NOT_EVALUATED;
    if (operation.flags || opcode_has(operation.op, OPCODE_DIVIDES))
      result = apply_verdicts(fn->module, operation, operands, result);
    if (!(values[instruction] = result)) return UNDEFINED;
  }
  return RETURNED;
}

/* All NaNs count as one. */
static bool run_refines(Module *module, const Run *before, const Run *after) {
  if (before->ending != RETURNED || after->ending == NOT_EVALUATED) return true;
  if (after->ending != RETURNED || after->shown_count != before->shown_count) return false;
  for (uint32_t i = 0; i < before->shown_count; i++)
    for (uint32_t lane = 0; lane < type_lanes(module, constant_type(module, before->shown[i])); lane++) {
      Constant old = lane_of(module, before->shown[i], lane), new = lane_of(module, after->shown[i], lane);
      if (old != new && !constant_is_undef_or_poison(module, old) &&
          !(is_nan(module, old) && is_nan(module, new)))
        return false;
    }
  return true;
}

static Constant random_argument(Module *module, Random *random, Type type) {
  Constant lanes[MAX_LANES];
  if (!type_is_vector(module, type))
    return random_below(random, 16)
               ? constant_unsigned(module, type,
                                   random_bits(random, type_width(module, type), type_is_float(type)))
               : constant_poison(module, type);
  for (uint32_t i = 0; i < type_lanes(module, type); i++)
    lanes[i] = random_argument(module, random, type_scalar(module, type));
  return constant_aggregate(module, type, lanes);
}

static void combine(Function *fn, Arena *arena) {
  PassContext context = {.module = fn->module,
                         .rewrites_left = UINT64_MAX,
                         .options = &(PassOptions){},
                         .scratch = arena,
                         .analysis_arena = {.heap = arena->heap}};
  instcombine_pass(&context, fn);
}

static void print_failure(Function *fn, String original, const Run *run) {
  Buffer text = {.heap = fn->module->heap};
  text_write_function(fn, &text);
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    buffer_add_text(&text, i ? ", " : "is wrong for ");
    text_write_constant(fn->module, run->arguments[i], &text);
  }
  fprintf(stderr, "%.*sbecame%.*s\n", STRING_ARGUMENTS(original), STRING_ARGUMENTS(buffer_contents(&text)));
}

static void print_diagnostic(void *state, const Diagnostic *diagnostic) {
  fprintf(stderr, "%.*s%.*s\n", STRING_ARGUMENTS(*(String *)state), STRING_ARGUMENTS(diagnostic->message));
}

/* Returns how many inputs both versions ran on. */
static unsigned check_function(Random *random, Topic topic) {
  Heap heap = {};
  Arena arena = {.heap = &heap};
  Generator generator = {.random = {random_next(random)}, .text = {.heap = &heap}, .arena = &arena};
  write_function(&generator, topic);
  *buffer_reserve(&generator.text, 1) = '\0';
  String text = buffer_contents(&generator.text);
  DiagnosticSink sink = {print_diagnostic, &text};
  Module *module = module_create(&heap);
  assert_true(text_read(module, text, &sink));
  Function *fn = global_row(module, global_find(module, symbol_find(module, STRING("f"))))->body;

  Run runs[INPUT_COUNT];
  for (Run *run = runs; run < runs + INPUT_COUNT; run++) {
    for (uint32_t i = 0; i < fn->argument_count; i++)
      run->arguments[i] = random_argument(module, random, type_of(fn, function_argument(fn, i)));
    run->ending = evaluate(fn, &arena, run);
  }
  uint32_t rows = fn->nodes.count;
  combine(fn, &arena);
  if (fn->nodes.count > rows + MAX_NEW_ROWS) fail_msg("rules undo one another in\n%s", text.bytes);
  assert_true(verify_function(fn, &sink));
  unsigned compared = 0;
  for (const Run *run = runs; run < runs + INPUT_COUNT; run++) {
    Run again = *run;
    again.ending = evaluate(fn, &arena, &again);
    compared += run->ending == RETURNED && again.ending == RETURNED;
    if (run_refines(module, run, &again)) continue;
    print_failure(fn, text, run);
    fail();
  }
  heap_destroy(&heap);
  return compared;
}

static void check_topic(Topic topic, unsigned function_count) {
  Random random = {topic.count};
  unsigned compared = 0;
  for (unsigned i = 0; i < function_count; i++) compared += check_function(&random, topic);
  assert_true(compared > function_count * INPUT_COUNT / 2);
}

TEST(integer_expressions_are_refined) {
  check_topic((Topic){integer_templates, COUNT_OF(integer_templates)}, 6000);
}
TEST(float_expressions_are_refined) {
  check_topic((Topic){float_templates, COUNT_OF(float_templates)}, 2000);
}
TEST(lane_moves_are_refined) { check_topic((Topic){lane_templates, COUNT_OF(lane_templates)}, 1000); }

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integer_expressions_are_refined),
      cmocka_unit_test(float_expressions_are_refined),
      cmocka_unit_test(lane_moves_are_refined),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
