/* The text reader's errors, limits and handles. What it makes of valid text is tested in tests/ir/reader. */
#include "support/unit.h"

#include "ir/ir.h"
#include "ir/typing.h"
#include "text/reader.h"
#include "text/writer.h"

typedef struct Reading {
  Heap heap;
  Module *module;
  bool succeeded;
  uint32_t line, column;
  const char *message;
} Reading;

static void keep_error(void *state, const Diagnostic *diagnostic) {
  Reading *reading = state;
  reading->line = diagnostic->line;
  reading->column = diagnostic->column;
  reading->message =
      arena_format(&reading->module->arena, "%.*s", STRING_ARGUMENTS(diagnostic->message)).bytes;
}

/* The text gets memory of its own, so that a sanitizer sees any read past its end. */
static void read_text(Reading *reading, String text) {
  heap_destroy(&reading->heap);
  *reading = (Reading){.message = ""};
  reading->module = module_create(&reading->heap);
  text.bytes = memcpy(heap_resize(&reading->heap, nullptr, text.length), text.bytes, text.length);
  reading->succeeded = text_read(reading->module, text, &(DiagnosticSink){keep_error, reading});
}

static String printed(Reading *reading) {
  assert_true(reading->succeeded);
  Buffer out = {.heap = &reading->heap};
  text_write_module(reading->module, &out);
  return buffer_contents(&out);
}

#define BODY(instructions) "define void @f(i32 %n, ptr %p) {\n" instructions "\nret void\n}\n"

/* A backquote stands where the error must point. */
static const struct {
  const char *text, *message;
} bad_inputs[] = {
    {"@a = global i8 0\n`?", "unexpected character '?'"},
    {"@a = global i8 0\n@caf`\xC3\xA9 = global i8 0", "need quotes"},
    {"`\xFF\xFE@", "UTF-16"},
    {"`\x1B[1mdeclare void @f()", "control character 0x1B"},
    {"@a = global [1 x i8] c`\"x\n", "no closing quote"},
    {"`/* never\n", "no end"},
    {"@`\"a\\00\" = global i8 0", "NUL"},
    {"!`4294967296 = !{}", "too large"},
    {"target datalayout = `\"q\"", "bad data layout"},
    {"@a = global i8 0\n`target triple = \"x\"", "must come before"},

    {"@a = global `i0 0", "width"},
    {"@a = global `i8388609 0", "width"},
    {"@a = global <`0 x i8> zeroinitializer", "at least one lane"},
    {"@a = global [1 x `label] undef", "cannot be an element"},
    {"@a = global ptr`* null", "takes no '*'"},
    {"@a = external global `%missing", "'%missing' is not a defined type"},
    {"`%a = type { [1 x %b] }\n%b = type { %a }", "contains itself"},
    {"%a = type {}\n`%a = type {}", "defined twice"},
    {"%a = type { %b }\n`%b = type i8", "before any use"},

    {"@a = global float `1", "constant of type 'float'"},
    {"@a = global i8 `null", "constant of type 'i8'"},
    {"@a = global [2 x i8] `[i8 1]", "has 2 elements, not 1"},
    {"@a = global [1 x i8] [i8 1, `i8 2]", "only 1 elements"},
    {"@a = global { i8 } { `i16 1 }", "'i8' is expected"},
    {"@a = global [3 x i8] c`\"ab\"", "'[2 x i8]'"},
    {"@a = global i64 `zext (i8 1 to i64)", "no constant 'zext'"},
    {"@a = global <65537 x ptr> splat `(ptr @a)", "limited to 65536 lanes"},
    {"@a = global i8 `add (i8 1)", "takes 2 operands"},
    {"@a = global ptr `getelementptr ({ i8 }, ptr @a, i32 0, i32 1)", "names a field"},
    {"@a = global ptr `getelementptr (<vscale x 2 x i8>, ptr @a, i32 1)", "scalable type"},
    {"@a = global ptr `@b", "'@b' is not defined"},
    {"@a = global ptr `@llvm.trap", "is not defined"},
    {"@a = global ptr @b\n`@b = addrspace(1) global i8 0", "another address space"},
    {"@a = global ptr blockaddress(@f, `%n)\n" BODY(""), "not a block"},
    {"@a = global ptr blockaddress(@f, `%b)\ndeclare void @f()", "has a body"},

    {"@a = global i8 0\n`@a = global i8 0", "defined twice"},
    {"@1 = global i8 0\n`@0 = global i8 0", "at least 2"},
    {"@a = global i8 0, `comdat", "'$a' is not defined"},
    {"@a = global i8 0, align `3", "power of two"},
    {"declare `internal void @f()", "cannot be 'internal'"},
    {"declare void @f(i8 `noinline)", "does not apply to a parameter"},
    {"declare void @f(i8 range(i8 0, `256))", "does not fit"},
    {"declare void @f(ptr initializes((0, 4), (`4, 8)))", "in order"},
    {"declare void @f() memory(argmem: read, `none)", "must come first"},

    {BODY("add i32 `%missing, 1"), "'%missing' is not defined"},
    {BODY("br label `%nowhere"), "'%nowhere' is not defined"},
    {BODY("add i64 `%n, 1"), "has type 'i32', but 'i64'"},
    {BODY("add i8 %x, 1\n`%x = add i32 1, 1"), "used earlier with 'i8'"},
    {BODY("%a = add i32 %n, 1\n%b = add i32 `%p, 1\n%c = add i32 %a, %b"), "has type 'ptr', but 'i32'"},
    {BODY("%a = add i32 %n, 1\n%b = add i32 `%x, 1\n%c = add i32 %a, %b"), "'%x' is not defined"},
    {BODY("`%n = add i32 1, 1"), "defined twice"},
    {BODY("`%0 = add i32 1, 1"), "at least 1"},
    {BODY("`%x = store i8 0, ptr %p"), "cannot have a name"},
    {BODY("`fadd i32 %n, %n"), "must be floats"},
    {BODY("`zext i32 %n to i8"), "cannot convert"},
    {BODY("`alloca { i8, <vscale x 1 x i8> }"), "must have a size"},
    {BODY("`load i8, i32 %n"), "must be a pointer"},
    {BODY("`extractvalue { i8 } poison, 1"), "name no field"},
    {BODY("`shufflevector <1 x i8> poison, <1 x i8> poison, <1 x i32> <i32 2>"), "mask"},
    {BODY("`switch i32 %n, label %0 [ i32 %n, label %0 ]"), "integer constant"},
    {BODY("call void @f(label `%0)"), "target of a terminator"},
    {BODY("call void (i32) @f(`i8 0)"), "'i32' is expected"},
    {BODY("ret `i8 0"), "'void' is expected"},
    {"define void @f() {\nadd i8 1, 1\n`}", "expected an instruction, found '}'"},

    {"!a = !{`!7}", "'!7' is not defined"},
    {"!0 = !{}\n`!0 = !{}", "defined twice"},
    {"!0 = `!DILocation(line: 1)", "needs the field 'scope'"},
    {"!0 = !DILocation(column: `65536, scope: !0)", "at most 65535"},
    {"!0 = !DIBasicType(size: 8, `size: 8)", "given twice"},
    {"!0 = !DIBasicType(`colour: 8)", "no field 'colour'"},
    {"!0 = `!DIAssignID()", "must be distinct"},
};

TEST(errors_name_their_cause_and_place) {
  Reading reading = {};
  for (size_t i = 0; i < COUNT_OF(bad_inputs); i++) {
    char text[256];
    uint32_t line = 1, column = 1;
    size_t mark = strcspn(bad_inputs[i].text, "`"), length = strlen(bad_inputs[i].text) - 1;
    for (size_t j = 0; j < length; j++) text[j] = bad_inputs[i].text[j + (j >= mark)];
    for (size_t j = 0; j < mark; j++) {
      line += text[j] == '\n';
      column = text[j] == '\n' ? 1 : column + 1;
    }
    read_text(&reading, (String){text, length});
    if (reading.succeeded || reading.line != line || reading.column != column ||
        !strstr(reading.message, bad_inputs[i].message))
      fail_msg("%s\ngave %u:%u: %s", bad_inputs[i].text, reading.line, reading.column, reading.message);
  }
  heap_destroy(&reading.heap);
}

static const char sample[] = "%pair = type { i32, [2 x i8] } ; a comment\n"
                             "@\"a b\" = constant %pair { i32 -1, [2 x i8] c\"\\0A\\\\\" }, align 4\n"
                             "define double @f(ptr noundef %p) #0 {\n"
                             "entry:\n"
                             "  %0 = load double, ptr %p, !note !0\n"
                             "  %sum = fadd fast double %0, 1.5e+00\n"
                             "  ret double %sum\n"
                             "}\n"
                             "attributes #0 = { memory(argmem: read) \"key\"=\"value\" }\n"
                             "!0 = !{!\"text\", i128 u0xFF}\n";

TEST(text_that_is_cut_short_is_an_error_or_a_smaller_module) {
  Reading reading = {};
  size_t body = (size_t)(strstr(sample, "define") - sample);
  for (size_t length = 0; length < strlen(sample) - 1; length++) {
    read_text(&reading, (String){sample, length});
    assert_true(reading.succeeded ? length <= body : reading.line > 0);
  }
  heap_destroy(&reading.heap);
}

TEST(the_way_that_a_file_is_saved_changes_nothing) {
  static const struct {
    const char *start, *newline, *indent;
    size_t cut;
  } styles[] = {{"\xEF\xBB\xBF", "\n", " ", 0},
                {"", "\r\n", " ", 0},
                {"", "\r", " ", 0},
                {"", "\n", "\t", 1},
                {"\n\n", " /* x */\n\n", " ", 0}};
  Reading plain = {}, styled = {};
  read_text(&plain, string_from(sample));
  for (size_t i = 0; i < COUNT_OF(styles); i++) {
    Buffer text = {.heap = &plain.heap};
    buffer_add_text(&text, styles[i].start);
    for (const char *next = sample; *next; next++) {
      if (*next == '\n') buffer_add_text(&text, styles[i].newline);
      else if (*next == ' ' && next[1] == ' ') buffer_add_text(&text, styles[i].indent);
      else buffer_add_char(&text, *next);
    }
    read_text(&styled, (String){text.bytes, text.length - styles[i].cut});
    assert_true(string_equal(printed(&plain), printed(&styled)));
  }
  heap_destroy(&plain.heap);
  heap_destroy(&styled.heap);
}

TEST(nesting_is_limited) {
  static const struct {
    const char *start, *open, *core, *close;
  } nests[] = {{"@a = external global ", "[1 x ", "i8", "]"},
               {"@a = global i64 ", "add (i64 1, i64 ", "1", ")"},
               {"!0 = ", "!{", "null", "}"}};
  static const uint32_t depths[] = {NESTING_LIMIT - 1, NESTING_LIMIT + 1, 100000};
  Heap heap = {};
  Reading reading = {};
  for (size_t i = 0; i < COUNT_OF(nests) * COUNT_OF(depths); i++) {
    size_t nest = i / COUNT_OF(depths);
    uint32_t depth = depths[i % COUNT_OF(depths)];
    Buffer text = {.heap = &heap};
    buffer_add_text(&text, nests[nest].start);
    for (uint32_t j = 0; j < depth; j++) buffer_add_text(&text, nests[nest].open);
    buffer_add_text(&text, nests[nest].core);
    for (uint32_t j = 0; j < depth; j++) buffer_add_text(&text, nests[nest].close);
    read_text(&reading, buffer_contents(&text));
    assert_true(depth < NESTING_LIMIT ? reading.succeeded
                                      : strstr(reading.message, "nesting is limited") != nullptr);
  }
  heap_destroy(&heap);
  heap_destroy(&reading.heap);
}

TEST(short_text_cannot_describe_a_huge_module) {
  Heap heap = {};
  Reading reading = {};
  Buffer aliases = {.heap = &heap};
  buffer_add_text(&aliases, "%t0 = type i8\n");
  for (int i = 0; i < 60; i++)
    buffer_add_format(&aliases, "%%t%d = type [1 x { %%t%d, %%t%d }]\n", i + 1, i, i);
  read_text(&reading, buffer_contents(&aliases));
  assert_non_null(strstr(reading.message, "limited to"));

  read_text(&reading,
            STRING("!4000000000 = !{}\n@4000000000 = global i8 0\n" BODY("%4000000000 = add i8 1, 1")));
  assert_true(reading.succeeded);
  heap_destroy(&heap);
  heap_destroy(&reading.heap);
}

TEST(equal_nodes_have_one_handle) {
  Reading reading = {};
  read_text(&reading, STRING("!list = !{!0, !1, !2, !3, !4, !7}\n"
                             "define void @f() {\n  ret void, !prof !1\n}\n"
                             "!0 = !{!5}\n!1 = !{!6}\n!2 = !{!{!\"leaf\"}}\n!3 = distinct !{!6}\n!4 = !{!4}\n"
                             "!5 = !{!\"leaf\"}\n!6 = !{!\"leaf\"}\n!7 = !{!8}\n!8 = !{!7}\n"));
  assert_true(reading.succeeded);
  Module *module = reading.module;
  const Metadata *nodes = named_metadata_find(module, STRING("list"))->operands.items;
  Metadata text = metadata_string(module, STRING("leaf")), leaf = metadata_tuple(module, &text, 1);
  Metadata outer = metadata_tuple(module, &leaf, 1);
  for (int i = 0; i < 3; i++) assert_int_equal(nodes[i], outer);
  assert_int_not_equal(nodes[3], outer);
  assert_int_equal(metadata_operand(module, nodes[3], 0), leaf);
  assert_true(metadata_row(module, nodes[4])->is_distinct);
  assert_int_equal(metadata_operand(module, metadata_operand(module, nodes[5], 0), 0), nodes[5]);
  const Function *fn = global_row(module, module->global_order[GLOBAL_FUNCTION].first)->body;
  assert_int_equal(attachment_of(fn, block_terminator(fn, fn->entry), ATTACHMENT_PROF), outer);
  heap_destroy(&reading.heap);
}

TEST(a_long_chain_of_nodes_needs_no_stack) {
  enum { LENGTH = 100000 };
  Heap heap = {};
  Reading reading = {};
  Buffer text = {.heap = &heap};
  buffer_add_format(&text, "!ends = !{!0, !%d}\n", LENGTH + 1);
  for (int i = 0; i < LENGTH; i++) buffer_add_format(&text, "!%d = !{!%d}\n", i, i + 1);
  buffer_add_format(&text, "!%d = !{}\n!%d = !{!1}\n", LENGTH, LENGTH + 1);
  read_text(&reading, buffer_contents(&text));
  assert_true(reading.succeeded);
  const Metadata *ends = named_metadata_find(reading.module, STRING("ends"))->operands.items;
  assert_int_equal(ends[0], ends[1]);
  heap_destroy(&heap);
  heap_destroy(&reading.heap);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(errors_name_their_cause_and_place),
      cmocka_unit_test(text_that_is_cut_short_is_an_error_or_a_smaller_module),
      cmocka_unit_test(the_way_that_a_file_is_saved_changes_nothing),
      cmocka_unit_test(nesting_is_limited),
      cmocka_unit_test(short_text_cannot_describe_a_huge_module),
      cmocka_unit_test(equal_nodes_have_one_handle),
      cmocka_unit_test(a_long_chain_of_nodes_needs_no_stack),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
