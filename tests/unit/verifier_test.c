/* The verifier refuses each kind of fault, for the right reason, and the writer survives them all. */
#include "support/unit.h"

#include "ir/ir.h"
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

typedef struct Subject {
  Heap heap;
  Module *module;
  const char *message;
  DiagnosticSink sink;
} Subject;

static void keep_message(void *state, const Diagnostic *diagnostic) {
  Subject *subject = state;
  subject->message =
      arena_format(&subject->module->arena, "%.*s", STRING_ARGUMENTS(diagnostic->message)).bytes;
}

static void load(Subject *subject, const char *text) {
  heap_destroy(&subject->heap);
  *subject = (Subject){.message = "", .sink = {keep_message, subject}};
  subject->module = module_create(&subject->heap);
  if (!text_read(subject->module, string_from(text), &subject->sink))
    fail_msg("%s\n%s", text, subject->message);
}

static const char *printed(Subject *subject) {
  Buffer out = {.heap = &subject->heap};
  text_write_module(subject->module, &out);
  buffer_add_char(&out, '\0');
  return out.bytes;
}

static void expect_refusal(Subject *subject, const char *rule) {
  const char *text = printed(subject);
  if (verify_module(subject->module, &subject->sink) || !strstr(subject->message, rule))
    fail_msg("%s\nexpected: %s\nfound: %s", text, rule, subject->message);
}

#define BODY(instructions) "define void @f(i32 %n, ptr %p, i1 %c) {\n" instructions "\nret void\n}\n"
#define HANDLING(instructions)                                                                               \
  "declare void @g()\ndefine void @f() personality ptr @g {\n"                                               \
  "invoke void @g() to label %end unwind label %pad\npad:\n" instructions "\nend:\nret void\n}\n"
#define DEBUG(instructions, nodes)                                                                           \
  "define void @f(i32 %n) !dbg !3 {\n" instructions "\nret void\n}\n"                                        \
  "!llvm.dbg.cu = !{!1}\n!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"        \
  "!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2)\n"                                          \
  "!2 = !DIFile(filename: \"a.c\", directory: \"\")\n!3 = distinct !DISubprogram(unit: !1)\n"                \
  "!4 = !DILocation(line: 1, scope: !3)\n!5 = !DIBasicType(size: 32)\n" nodes

static const struct {
  const char *text, *rule;
} faults[] = {
    /* Control flow */
    {BODY("%a = add i32 %b, 1\n%b = add i32 %n, 1"), "operand 1 does not dominate"},
    {BODY("%a = add i32 1, %a"), "operand 2 does not dominate"},
    {BODY("br i1 %c, label %x, label %y\nx: %a = add i32 %n, 1\nbr label %y\ny: store i32 %a, ptr %p"),
     "does not dominate"},
    {BODY("e: br i1 %c, label %x, label %y\nx: %a = add i32 %n, 1\nbr label %y\ny: phi i32 [%a, %x], [%a, "
          "%e]"),
     "operand 2 does not dominate"},
    {BODY("e: br i1 %c, label %y, label %y\ny: phi i32 [1, %e]"), "one value for each"},
    {BODY("e: br i1 %c, label %y, label %y\ny: phi i32 [1, %e], [2, %e]"), "different values"},
    {BODY("e: br label %y\ny: phi i32 [1, %y]"), "must be its block's predecessors"},
    {BODY("e: br label %y\ny: fence acquire\nphi i32 [1, %e]"), "phis must come first"},
    {BODY("e: br label %e\ny:"), "entry block cannot be branched to"},
    /* Instructions */
    {BODY("load atomic i24, ptr %p acquire, align 4"), "power of two"},
    {BODY("load atomic {i32}, ptr %p acquire, align 4"), "integers, pointers or floats"},
    {BODY("%e = alloca swifterror ptr\nstore ptr %e, ptr %p"), "'swifterror' value"},
    {BODY("ptrtoaddr ptr %p to i32"), "width of an address"},
    /* Calls */
    {BODY("call void %p() [\"deopt\"(), \"deopt\"()]"), "only one \"deopt\""},
    {BODY("musttail call void %p()"), "same parameters"},
    {BODY("musttail call void %p(i32 %n, ptr %p, i1 %c)\nfence acquire"), "'ret' must follow"},
    {BODY("call amdgpu_kernel void %p()"), "cannot be called"},
    {BODY("call void asm \"\", \"*m\"(ptr %p)"), "'elementtype'"},
    {BODY("call i32 @llvm.ctlz.i32(i32 %n, i1 %c)"), "argument 2 must be a constant"},
    {BODY("call i8 @llvm.bswap.i8(i8 1)"), "even number of bytes"},
    {BODY("call void @llvm.assume(i1 true) [\"sunny\"()]"), "name of an attribute"},
    {BODY("store ptr @llvm.trap, ptr %p") "declare void @llvm.trap()", "can only be called"},
    {BODY("call void (i1, ...) @llvm.experimental.guard(i1 %c)") "declare void @llvm.experimental.guard(i1, "
                                                                 "...)",
     "\"deopt\" bundle"},
    {BODY("call token @llvm.experimental.convergence.loop()") "declare token "
                                                              "@llvm.experimental.convergence.loop()",
     "takes a token"},
    {BODY("call ptr @llvm.returnaddress(i32 %n)") "declare ptr @llvm.returnaddress(i32)", "integer constant"},
    {BODY("call i8 @llvm.smul.fix.i8(i8 1, i8 1, i32 8)") "declare i8 @llvm.smul.fix.i8(i8, i8, i32)",
     "scale is too large"},
    /* Exceptions */
    {HANDLING("unreachable"), "must begin with an exception pad"},
    {HANDLING("landingpad i8 cleanup\nresume i16 0"), "one type"},
    {HANDLING("landingpad i8 cleanup\nbr label %pad"), "only unwinding"},
    {HANDLING("%a = cleanuppad within none []\ncleanupret from %a unwind label %pad"), "raised within it"},
    {HANDLING("%a = cleanuppad within none []\ncleanupret from %a unwind label %next\n"
              "next: %b = cleanuppad within none []\ncleanupret from %b unwind label %pad"),
     "each other's exceptions"},
    {HANDLING("%s = catchswitch within none [label %end] unwind to caller"), "begin with a 'catchpad'"},
    /* Attributes and globals */
    {"declare void @f(i32 nonnull)", "only to a pointer"},
    {"declare void @f(i8 zeroext signext)", "exclude each other"},
    {"declare void @f(ptr nest, ptr nest)", "only one parameter"},
    {"declare void @f() optnone", "needs 'noinline'"},
    {"declare void @f(ptr) allocsize(0)", "integer parameters"},
    {"declare void @f() \"frame-pointer\"=\"some\"", "cannot be \"some\""},
    {"declare void @f(token)", "only an intrinsic"},
    {"@a = common global i8 1", "must be zero"},
    {"@a = global {i8, [2 x <vscale x 1 x i8>]} poison", "scalable"},
    {"@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "cycle"},
    {"@a = alias i8, ptr @b\n@b = external global i8", "must point to a definition"},
    {"@llvm.used = appending global [1 x ptr] zeroinitializer", "named global"},
    /* Metadata */
    {BODY("load i8, ptr %p, !range !{i8 0, i8 4, i8 4, i8 9}"), "in order and apart"},
    {BODY("load i8, ptr %p, !nonnull !{}"), "only to a pointer"},
    {BODY("store i8 0, ptr %p, !range !{i8 0, i8 4}"), "cannot be attached to 'store'"},
    {BODY("select i1 %c, i8 0, i8 1, !prof !{!\"branch_weights\", i32 1}"), "one weight for each"},
    {BODY("load i8, ptr %p, !tbaa !{!1, !2, i64 0}") "!0 = !{}\n!1 = !{!\"a\", !0, i64 0}\n!2 = !{!\"b\", "
                                                     "!0, i64 0}",
     "at that offset"},
    {"!llvm.module.flags = !{!0, !0}\n!0 = !{i32 1, !\"key\", i32 1}", "same key"},
    /* Debug information */
    {DEBUG("fence acquire, !dbg !DILocation(scope: !6)", "!6 = distinct !DISubprogram(unit: !1)"),
     "another function"},
    {DEBUG("fence acquire, !dbg !DILocation(scope: !2)", ""), "'scope' is missing or names the wrong kind"},
    {DEBUG("#dbg_value(i32 %n, !6, !DIExpression(DW_OP_LLVM_fragment, 16, 32), !4)",
           "!6 = !DILocalVariable(scope: !3, type: !5)"),
     "proper part"},
    {DEBUG("#dbg_value(i32 %n, !6, !DIExpression(DW_OP_constu), !4)", "!6 = !DILocalVariable(scope: !3)"),
     "malformed"},
    {DEBUG("call void @f(i32 %n)", ""), "needs a location"},
};

TEST(each_fault_is_refused_by_its_rule) {
  Subject subject = {};
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    load(&subject, faults[i].text);
    expect_refusal(&subject, faults[i].rule);
  }
  heap_destroy(&subject.heap);
}

TEST(unreachable_code_may_use_anything) {
  Subject subject = {};
  load(&subject, BODY("ret void\ndead: %a = add i32 %a, %b\n%b = add i32 %a, 1"));
  assert_true(verify_module(subject.module, &subject.sink));
  heap_destroy(&subject.heap);
}

/* Faults that no reader lets through, but that a pass can make. */

static Function *load_sum(Subject *subject, Value *sum) {
  load(subject, BODY("%sum = add i32 %n, 1\nstore i32 %sum, ptr %p"));
  Function *fn = global_row(subject->module, subject->module->global_order[GLOBAL_FUNCTION].first)->body;
  assert_true(verify_function(fn, &subject->sink));
  *sum = block_first(fn, fn->entry);
  return fn;
}

TEST(broken_edits_are_refused) {
  Subject subject = {};
  Value sum;
  Function *fn = load_sum(&subject, &sum);
  operand_set(fn, sum, 1, value_unsigned(fn, TYPE_I8, 1));
  expect_refusal(&subject,
                 "in function @f: both operands must have the same type\n  %sum = add i32 %n, i8 1");

  fn = load_sum(&subject, &sum);
  operand_set(fn, sum, 1, NO_VALUE);
  expect_refusal(&subject, "operand 2 is missing");

  fn = load_sum(&subject, &sum);
  operand_remove(fn, sum, 1);
  expect_refusal(&subject, "'add' cannot have 1 operands");

  fn = load_sum(&subject, &sum);
  operation_of(fn, sum)->flags = FLAG_EXACT;
  expect_refusal(&subject, "cannot have these flags");

  fn = load_sum(&subject, &sum);
  instruction_erase(fn, block_terminator(fn, fn->entry));
  expect_refusal(&subject, "must end with a terminator");
  heap_destroy(&subject.heap);
}

TEST(repeated_names_get_the_first_free_suffix) {
  Subject subject = {};
  Value sum;
  Function *fn = load_sum(&subject, &sum);
  instruction_insert(fn, instruction_copy(fn, sum), position_before(fn, sum));
  value_set_name(fn, function_argument(fn, 0), "sum1");
  assert_non_null(strstr(printed(&subject), "  %sum2 = add i32 %sum1, 1\n  %sum = add i32 %sum1, 1\n"));
  heap_destroy(&subject.heap);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_fault_is_refused_by_its_rule),
      cmocka_unit_test(unreachable_code_may_use_anything),
      cmocka_unit_test(broken_edits_are_refused),
      cmocka_unit_test(repeated_names_get_the_first_free_suffix),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
