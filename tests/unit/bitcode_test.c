/* The bitstream, and the reader on files that no LLVM would write. tests/ir/bitcode/ has those that it does.
 */
#include "bitcode/bitcode.h"
#include "bitcode/stream_reader.h"
#include "bitcode/writer.h"
#include "support/bitcode_edit.h"
#include "text/reader.h"
#include "text/writer.h"
#include "verify/verifier.h"

#include <stdio.h>

static const char sample[] =
    "%pair = type { i32, [2 x i8] }\n"
    "@text = constant %pair { i32 7, [2 x i8] c\"ab\" }, section \"s\"\n"
    "@inner = global ptr getelementptr (i8, ptr @text, i64 4)\n"
    "@place = global ptr blockaddress(@count, %done)\n"
    "define i32 @count(ptr noundef %p, i128 range(i128 0, 9) %wide) !dbg !3 {\n"
    "entry:\n"
    "  %slot = alloca %pair\n"
    "    #dbg_declare(ptr %slot, !4, !DIExpression(), !5)\n"
    "  br label %loop\n"
    "loop:\n"
    "  %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n"
    "  %field = getelementptr inbounds %pair, ptr %p, i32 %i, i32 0\n"
    "  %step = load i32, ptr %field, !range !{i32 1, i32 5}, !dbg !5\n"
    "  %next = add nsw i32 %i, %step\n"
    "  switch i32 %next, label %loop [ i32 9, label %done ]\n"
    "done:\n"
    "  %again = call i32 @count(ptr %slot, i128 1) [ \"tag\"(i32 %i) ], !dbg !5\n"
    "  ret i32 %again\n"
    "}\n"
    "!llvm.dbg.cu = !{!0}\n"
    "!llvm.module.flags = !{!2}\n"
    "!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)\n"
    "!1 = !DIFile(filename: \"f.c\", directory: \"\")\n"
    "!2 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
    "!3 = distinct !DISubprogram(name: \"count\", spFlags: DISPFlagDefinition, unit: !0)\n"
    "!4 = !DILocalVariable(name: \"slot\", scope: !3)\n"
    "!5 = !DILocation(line: 1, scope: !3)\n";

typedef struct Reading {
  Module *module; /* Null if the input was refused. */
  char message[300];
} Reading;

static void keep_error(void *state, const Diagnostic *diagnostic) {
  Reading *reading = state;
  if (diagnostic->severity == SEVERITY_ERROR)
    snprintf(reading->message, sizeof reading->message, "%.*s", STRING_ARGUMENTS(diagnostic->message));
}

static Reading read_bytes(Heap *heap, String bytes) {
  Reading reading = {.module = module_create(heap)};
  /* An exact copy lets the sanitizer see any read past the end. */
  bytes.bytes = memcpy(heap_resize(heap, nullptr, bytes.length), bytes.bytes, bytes.length);
  if (!bitcode_read(reading.module, bytes, &(DiagnosticSink){keep_error, &reading})) reading.module = nullptr;
  return reading;
}

static Module *from_text(Heap *heap, const char *text) {
  Module *module = module_create(heap);
  assert_true(text_read(module, string_from(text), &(DiagnosticSink){}));
  return module;
}

static String as_bitcode(Module *module) {
  Buffer out = {.heap = module->heap};
  bitcode_write(module, &out);
  return buffer_contents(&out);
}

static const char *as_text(Module *module) {
  Buffer out = {.heap = module->heap};
  text_write_module(module, &out);
  buffer_add_char(&out, '\0');
  return out.bytes;
}

static void assert_contains(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("'%s' is not in:\n%s", part, text);
}

static void assert_refused(Reading reading, const char *reason) {
  assert_null(reading.module);
  assert_contains(reading.message, "at byte ");
  assert_contains(reading.message, reason);
}

static Reading read_edited(Heap *heap, const char *text, RecordEditor *editor, void *state) {
  Buffer edited = {.heap = heap};
  assert_true(edit_bitcode(heap, as_bitcode(from_text(heap, text)), editor, state, &edited));
  return read_bytes(heap, buffer_contents(&edited));
}

/* The stream */

static uint32_t random_record(Random *random, uint64_t operands[static 8], uint32_t *count) {
  unsigned most_bits = 1 + random_below(random, random_below(random, 4) ? 6 : 64);
  *count = random_below(random, 8);
  for (uint32_t i = 0; i < *count; i++)
    operands[i] = random_next(random) & low_bits(random_below(random, most_bits + 1));
  return random_below(random, ABBREVIATED_CODE_LIMIT);
}

TEST(records_come_back_whichever_abbreviation_they_fit) {
  enum { RECORD_COUNT = 50000, SEED = 1 };
  Heap heap = {};
  Arena arena = {.heap = &heap};
  Buffer bytes = {.heap = &heap};
  uint64_t operands[8];
  uint32_t count;
  StreamWriter out;
  stream_start(&out, &arena, block_formats);
  stream_write_block_information(&out);
  stream_begin_block(&out, BLOCK_FUNCTION);
  Random random = {SEED};
  for (int i = 0; i < RECORD_COUNT; i++) {
    uint32_t code = random_record(&random, operands, &count);
    for (uint32_t j = 0; j < count; j++) put(&out, operands[j]);
    emit_record(&out, code);
  }
  stream_end_block(&out);
  stream_drain(&out, &bytes);

  StreamReader *in = arena_new(&arena, StreamReader, 1);
  if (setjmp(in->on_failure)) fail_msg("%s", in->failure);
  stream_open(in, &arena, buffer_contents(&bytes), 0);
  assert_int_equal(stream_next(in), ENTRY_BLOCK);
  stream_read_block_information(in);
  assert_int_equal(stream_next(in), ENTRY_BLOCK);
  random = (Random){SEED};
  int seen = 0;
  for (stream_enter(in); stream_next_record(in); seen++) {
    assert_int_equal(in->code, random_record(&random, operands, &count));
    assert_int_equal(in->operands.count, count);
    assert_memory_equal(in->operands.items, operands, count * sizeof *operands);
  }
  assert_int_equal(seen, RECORD_COUNT);
  heap_destroy(&heap);
}

/* Bad input */

TEST(every_truncation_is_refused) {
  Heap heap = {};
  String whole = as_bitcode(from_text(&heap, sample));
  assert_non_null(read_bytes(&heap, whole).module);
  for (size_t length = 4; length < whole.length; length++) {
    Heap attempt = {};
    assert_refused(read_bytes(&attempt, (String){whole.bytes, length}), "cut short");
    heap_destroy(&attempt);
  }
  heap_destroy(&heap);
}

TEST(damaged_files_are_refused_or_can_be_written_again) {
  enum { ATTEMPTS = 2000 };
  Heap heap = {};
  String whole = as_bitcode(from_text(&heap, sample));
  Random random = {2};
  int valid = 0;
  for (int i = 0; i < ATTEMPTS; i++) {
    Heap attempt = {};
    Buffer damaged = {.heap = &attempt};
    if (i % 2) {
      assert_true(damage_bitcode(&attempt, whole, &random, &damaged));
    } else {
      buffer_add(&damaged, whole);
      ((unsigned char *)damaged.bytes)[random_below(&random, (uint32_t)whole.length)] ^=
          (unsigned char)(1u << random_below(&random, 8));
    }
    Reading reading = read_bytes(&attempt, buffer_contents(&damaged));
    if (!reading.module) {
      assert_refused(reading, "of the bitcode: ");
    } else if (verify_module(reading.module, &(DiagnosticSink){})) {
      valid++;
      assert_string_equal(read_bytes(&attempt, as_bitcode(reading.module)).message, "");
    }
    heap_destroy(&attempt);
  }
  assert_in_range(valid, ATTEMPTS / 10, ATTEMPTS * 9 / 10);
  heap_destroy(&heap);
}

/* After the first record of a code in a block, adds records that each hold the one before some times. */
typedef struct Chain {
  uint32_t block, after, code;
  uint32_t length, width;
} Chain;

static void add_chain(void *state, StreamWriter *out, uint32_t code) {
  const Chain *chain = state;
  emit_record(out, code);
  if (out->scope.block != chain->block || code != chain->after) return;
  for (uint32_t link = 0; link < chain->length; link++) {
    put(out, false);
    for (uint32_t i = 0; i < chain->width; i++) put(out, link);
    emit_record(out, chain->code);
  }
}

static Reading read_with_nested_structs(Heap *heap, uint32_t depth, uint32_t width) {
  Chain chain = {BLOCK_TYPES, TYPES_INTEGER, TYPES_LITERAL_STRUCT, depth, width};
  return read_edited(heap, "@g = external global i8", add_chain, &chain);
}

TEST(types_that_are_too_deep_or_too_large_to_spell_are_refused) {
  Heap heap = {};
  assert_non_null(read_with_nested_structs(&heap, 200, 1).module);
  assert_refused(read_with_nested_structs(&heap, 100000, 1), "nesting is limited");
  assert_refused(read_with_nested_structs(&heap, 60, 2), "when spelled out");
  heap_destroy(&heap);
}

/* Sets one operand of each record of a code. */
typedef struct Change {
  uint32_t block, code, position;
  uint64_t number;
} Change;

static void change_operand(void *state, StreamWriter *out, uint32_t code) {
  const Change *change = state;
  if (out->scope.block == change->block && code == change->code && change->position < out->operands.count)
    out->operands.items[change->position] = change->number;
  emit_record(out, code);
}

TEST(numbers_that_would_cost_much_are_refused) {
  struct {
    Change change;
    const char *reason;
  } cases[] = {
      {{BLOCK_FUNCTION, BODY_BLOCK_COUNT, 0, 2000000000}, "block count 2000000000 is out of range"},
      {{BLOCK_FUNCTION, BODY_PHI, 3, 4000000001}, "value number"},
      {{BLOCK_METADATA, NODES_TUPLE, 0, 2000000000}, "metadata number"},
      {{BLOCK_ATTRIBUTE_GROUPS, ATTRIBUTES_GROUP, 1, 2000000000}, "may expand to at most"},
      {{BLOCK_TYPES, TYPES_INTEGER, 0, 2000000000}, "integer width"},
      {{BLOCK_MODULE, MODULE_FUNCTION, 1, UINT64_MAX}, "outside the string table"},
      {{BLOCK_IDENTIFICATION, IDENTIFICATION_PRODUCER, 4, '1'}, "older than LLVM 14"},
  };
  Heap heap = {};
  for (size_t i = 0; i < COUNT_OF(cases); i++)
    assert_refused(read_edited(&heap, sample, change_operand, &cases[i].change), cases[i].reason);
  /* Constant 2 is the aggregate itself. */
  assert_refused(read_edited(&heap, "@g = global { ptr } { ptr @g }\n@h = external global i8", change_operand,
                             &(Change){BLOCK_CONSTANTS, CONSTANTS_AGGREGATE, 0, 2}),
                 "contains itself");
  assert_refused(read_edited(&heap, "@g = global <2 x i32> splat (i32 1)", change_operand,
                             &(Change){BLOCK_TYPES, TYPES_VECTOR, 0, 4000000000}),
                 "a splat is limited");
  heap_destroy(&heap);
}

/* Metadata */

/* Makes six tuples into a = !{c}, b = !{d}, c = !{e}, d = !{f}, e = !{} and f = !{}. */
static void refer_forward(void *state, StreamWriter *out, uint32_t code) {
  uint32_t *tuples = state;
  if (out->scope.block == BLOCK_METADATA && code == NODES_TUPLE) {
    out->operands.count = 0;
    if (++*tuples <= 4) put(out, *tuples + 2);
  }
  emit_record(out, code);
}

TEST(nodes_that_turn_out_equal_become_one) {
  Heap heap = {};
  const char *text = "!all = !{!0, !1, !2, !3, !4, !5}\n"
                     "!0 = !{}\n!1 = !{!0}\n!2 = !{!1}\n!3 = !{!2}\n!4 = !{!3}\n!5 = !{!4}\n";
  Module *module = read_edited(&heap, text, refer_forward, &(uint32_t){}).module;
  assert_non_null(module);
  const Metadata *nodes = module->named_metadata.items[0].operands.items;
  Metadata expected = metadata_tuple(module, nullptr, 0);
  for (int pair = 2; pair >= 0; pair--) {
    assert_int_equal(nodes[2 * pair], expected);
    assert_int_equal(nodes[2 * pair + 1], expected);
    expected = metadata_tuple(module, &expected, 1);
  }
  heap_destroy(&heap);
}

/* What passes leave behind */

static Global named(Module *module, const char *name) {
  return global_find(module, symbol_find(module, string_from(name)));
}

TEST(what_was_erased_is_not_written) {
  Heap heap = {};
  Module *module = from_text(&heap, "%secret = type { i8 }\n"
                                    "@gone = global %secret { i8 1 }\n"
                                    "@place = global ptr blockaddress(@f, %dead)\n"
                                    "define void @f() {\n"
                                    "  call void @llvm.keep(metadata ptr @gone)\n"
                                    "  ret void\n"
                                    "dead:\n"
                                    "  ret void\n"
                                    "}\n"
                                    "declare void @llvm.keep(metadata)\n"
                                    "!list = !{!{ptr @gone}}\n");
  global_erase(module, named(module, "gone"));
  Function *fn = global_row(module, named(module, "f"))->body;
  block_erase(fn, fn->last_block);
  Module *again = read_bytes(&heap, as_bitcode(module)).module;
  assert_non_null(again);
  assert_int_equal(symbol_find(again, STRING("secret")), NO_SYMBOL);
  const char *text = as_text(again);
  assert_contains(text, "@place = global ptr inttoptr (i32 1 to ptr)");
  assert_contains(text, "!0 = !{null}");
  assert_contains(text, "@llvm.keep(metadata !1)");
  assert_contains(text, "!1 = !{}");
  heap_destroy(&heap);
}

int main() {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(records_come_back_whichever_abbreviation_they_fit),
      cmocka_unit_test(every_truncation_is_refused),
      cmocka_unit_test(damaged_files_are_refused_or_can_be_written_again),
      cmocka_unit_test(types_that_are_too_deep_or_too_large_to_spell_are_refused),
      cmocka_unit_test(numbers_that_would_cost_much_are_refused),
      cmocka_unit_test(nodes_that_turn_out_equal_become_one),
      cmocka_unit_test(what_was_erased_is_not_written),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
