/* The public interface: its errors, running out of memory at any point, and contexts on separate threads. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "nanopt/nanopt.h"
#include "support/unit.h"

static const char program[] = "target triple = \"x86_64-unknown-linux-gnu\"\n"
                              "define internal fp128 @third(fp128 %x) {\n"
                              "  %quotient = fdiv fp128 %x, 0xL00000000000000004000800000000000\n"
                              "  ret fp128 %quotient\n"
                              "}\n"
                              "define fp128 @folded() {\n"
                              "  %result = call fp128 @third(fp128 0xL00000000000000003FFF000000000000)\n"
                              "  ret fp128 %result\n"
                              "}\n"
                              "define float @largest(ptr %x, i64 %count) {\n"
                              "entry:\n"
                              "  br label %loop\n"
                              "loop:\n"
                              "  %i = phi i64 [ 0, %entry ], [ %next, %loop ]\n"
                              "  %best = phi float [ 1.5, %entry ], [ %winner, %loop ]\n"
                              "  %address = getelementptr inbounds float, ptr %x, i64 %i\n"
                              "  %element = load float, ptr %address\n"
                              "  %wins = fcmp ogt float %element, %best\n"
                              "  %winner = select i1 %wins, float %element, float %best\n"
                              "  %next = add nsw i64 %i, 1\n"
                              "  %more = icmp slt i64 %next, %count\n"
                              "  br i1 %more, label %loop, label %done\n"
                              "done:\n"
                              "  ret float %winner\n"
                              "}\n";

static nanopt_bytes bytes_of(const char *text) { return (nanopt_bytes){text, strlen(text)}; }

/* The linker sends the library's calls of realloc here. The allocation that counts down to zero fails. */
static thread_local unsigned allocations_left;
void *__real_realloc(void *memory, size_t size);
void *__wrap_realloc(void *memory, size_t size) {
  return allocations_left && !--allocations_left ? nullptr : __real_realloc(memory, size);
}

typedef struct Message {
  char text[512];
} Message;

static void keep_message(void *state, const nanopt_diagnostic *diagnostic) {
  Message *message = state;
  snprintf(message->text, sizeof message->text, "%s:%u:%u: %s | %s", diagnostic->location.file,
           diagnostic->location.line, diagnostic->location.column, diagnostic->source_line,
           diagnostic->message);
}

/* Through both readers and both writers. */
static nanopt_status optimize(nanopt_context *first, nanopt_context *second, nanopt_bytes *output) {
  nanopt_status status = nanopt_set_option(second, "mcpu=x86-64-v3");
  if (!status) status = nanopt_read(first, bytes_of(program), "program.ll");
  if (!status) status = nanopt_write(first, NANOPT_BITCODE, output);
  if (!status) status = nanopt_read(second, *output, "program.bc");
  if (!status) status = nanopt_run(second, "default<O2>");
  if (!status) status = nanopt_write(second, NANOPT_TEXT, output);
  return status;
}

TEST(a_bad_argument_keeps_the_module_and_bad_input_drops_it) {
  nanopt_context *context = nanopt_create();
  Message message;
  nanopt_bytes output;
  nanopt_on_diagnostic(context, keep_message, &message);
  assert_int_equal(nanopt_run(context, "verify"), NANOPT_BAD_ARGUMENT);
  assert_int_equal(nanopt_read(context, bytes_of(program), "program.ll"), NANOPT_OK);
  assert_int_equal(nanopt_run(context, "verfy"), NANOPT_BAD_ARGUMENT);
  assert_int_equal(nanopt_set_option(context, "mcpu"), NANOPT_BAD_ARGUMENT);
  assert_int_equal(nanopt_set_option(context, "mcup=k8"), NANOPT_BAD_ARGUMENT);
  assert_non_null(strstr(message.text, "did you mean 'mcpu'?"));
  assert_int_equal(nanopt_write(context, NANOPT_TEXT, &output), NANOPT_OK);
  assert_int_equal(strlen(output.data), output.size);
  assert_non_null(strstr(output.data, "@largest"));

  assert_int_equal(nanopt_read(context, bytes_of("\n  nonsense"), "bad.ll"), NANOPT_BAD_INPUT);
  assert_non_null(strstr(message.text, "bad.ll:2:3:   nonsense | "));
  assert_int_equal(nanopt_write(context, NANOPT_TEXT, &output), NANOPT_BAD_ARGUMENT);
  assert_int_equal(nanopt_read(context, (nanopt_bytes){}, nullptr), NANOPT_OK);
  nanopt_destroy(context);
}

TEST(a_context_can_read_its_own_output) {
  nanopt_context *context = nanopt_create();
  nanopt_bytes output = bytes_of(program);
  for (int round = 0; round < 3; round++) {
    assert_int_equal(nanopt_read(context, output, "again"), NANOPT_OK);
    assert_int_equal(nanopt_write(context, round % 2 ? NANOPT_BITCODE : NANOPT_TEXT, &output), NANOPT_OK);
  }
  assert_non_null(strstr(output.data, "@largest"));
  nanopt_destroy(context);
}

static void keep_progress(void *latest, size_t finished) {
  assert_true(finished > *(size_t *)latest);
  *(size_t *)latest = finished;
}

TEST(reading_a_long_input_reports_progress) {
  enum { SIZE = 2000000 };
  static char text[SIZE + 64];
  size_t length = 0, finished = 0;
  while (length < SIZE)
    length += (size_t)sprintf(text + length, "define void @f%zu() { ret void }\n", length);
  nanopt_context *context = nanopt_create();
  nanopt_on_progress(context, keep_progress, &finished);
  assert_int_equal(nanopt_read(context, bytes_of(text), "long.ll"), NANOPT_OK);
  assert_in_range(finished, length / 2, length);

  nanopt_context *second = nanopt_create();
  nanopt_bytes bitcode;
  finished = 0;
  nanopt_on_progress(second, keep_progress, &finished);
  assert_int_equal(nanopt_write(context, NANOPT_BITCODE, &bitcode), NANOPT_OK);
  assert_int_equal(nanopt_read(second, bitcode, "long.bc"), NANOPT_OK);
  assert_in_range(finished, 1, bitcode.size);
  nanopt_destroy(second);

  nanopt_destroy(context);
}

/* In the sanitized build, this also shows that nothing leaks. */
TEST(any_allocation_may_fail) {
  nanopt_context *first = nanopt_create(), *second = nanopt_create();
  Message message;
  nanopt_bytes output;
  nanopt_on_diagnostic(first, keep_message, &message);
  nanopt_on_diagnostic(second, keep_message, &message);
  unsigned failing = 1;
  for (;; failing += 1 + failing / 32) {
    allocations_left = failing;
    nanopt_status status = optimize(first, second, &output);
    if (allocations_left) break;
    assert_int_equal(status, NANOPT_OUT_OF_MEMORY);
    assert_non_null(strstr(message.text, "out of memory"));
  }
  allocations_left = 0;
  assert_true(failing > 10);
  assert_non_null(strstr(output.data, "@largest"));
  nanopt_destroy(first);
  nanopt_destroy(second);
}

/* Returns non-null if every round gives the expected text. */
static void *optimize_repeatedly(void *expected) {
  bool agrees = true;
  for (int round = 0; round < 10; round++) {
    nanopt_context *first = nanopt_create(), *second = nanopt_create();
    nanopt_bytes output;
    agrees &= !optimize(first, second, &output) && !strcmp(output.data, expected);
    nanopt_destroy(first);
    nanopt_destroy(second);
  }
  return agrees ? expected : nullptr;
}

TEST(contexts_on_separate_threads_agree) {
  nanopt_context *first = nanopt_create(), *second = nanopt_create();
  nanopt_bytes expected;
  assert_int_equal(optimize(first, second, &expected), NANOPT_OK);
  enum { THREAD_COUNT = 4 };
  pthread_t threads[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++)
    assert_int_equal(pthread_create(&threads[i], nullptr, optimize_repeatedly, (void *)expected.data), 0);
  for (int i = 0; i < THREAD_COUNT; i++) {
    void *result;
    pthread_join(threads[i], &result);
    assert_non_null(result);
  }
  nanopt_destroy(first);
  nanopt_destroy(second);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_bad_argument_keeps_the_module_and_bad_input_drops_it),
      cmocka_unit_test(a_context_can_read_its_own_output),
      cmocka_unit_test(reading_a_long_input_reports_progress),
      cmocka_unit_test(any_allocation_may_fail),
      cmocka_unit_test(contexts_on_separate_threads_agree),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
