/* Writes an instruction by likeness to an earlier one.
 *
 * Apart from its operands' names, the text of nearly every instruction follows from its operation and its
 * operands' types. The first of each kind is drafted with a marker in place of each name, and the pieces
 * between the markers are kept:
 *
 *   store i32 \0, ptr \1, align 4    gives    "store i32 "  ", ptr "  ", align 4"
 *
 * The markers are control characters, which the writer escapes everywhere else. */
#include "ir/ir.h"
#include "text/writing.h"

enum { MOST_OPERANDS = 8, MOST_PATTERNS = 8192, TYPE_BITS = 16 };

/* In whole words, so that it stays in registers. */
typedef struct Outline {
  uint64_t operation[2], types[2];
} Outline;

struct WritePattern {
  Outline outline;
  uint8_t name_count;
  uint8_t positions[MOST_OPERANDS]; /* Of the operand whose name follows each piece. */
  Spelling pieces[MOST_OPERANDS + 1];
};

/* False if the text depends on more: on a phi's blocks, a shuffle's mask, or the caller's type. */
static inline bool find_outline(const Function *fn, Value instruction, Outline *outline) {
  const Operation *operation = operation_of(fn, instruction);
  uint32_t count = operand_count(fn, instruction);
  if (count > MOST_OPERANDS || operation->op == OP_PHI || operation->op == OP_SHUFFLEVECTOR ||
      (operation->op == OP_CALL && operation->tail == TAIL_MUST))
    return false;
  uint64_t low = 0, high = 0;
  for (uint32_t i = 0; i < count; i++) {
    Type type = type_of(fn, operand(fn, instruction, i));
    if (!type || type >> TYPE_BITS) return false;
    high = high << TYPE_BITS | low >> (64 - TYPE_BITS);
    low = low << TYPE_BITS | type;
  }
  /* A count of 1 is left out. */
  if (operation->op == OP_ALLOCA && count == 1) high = constant_of(fn, operand(fn, instruction, 0));
  static_assert(sizeof *operation == sizeof outline->operation, "an outline holds all of an operation");
  *outline = (Outline){{bytes_word(operation, 0), bytes_word(operation, sizeof(uint64_t))}, {low, high}};
  return true;
}

static inline uint64_t hash_outline(Outline outline) {
  return hash_mix(hash_mix(outline.types[1], outline.operation[0]) + outline.operation[1] * 5,
                  outline.types[0] * UINT64_C(0x10000001B));
}

static inline bool outlines_equal(Outline a, Outline b) {
  return !((a.operation[0] ^ b.operation[0]) | (a.operation[1] ^ b.operation[1]) | (a.types[0] ^ b.types[0]) |
           (a.types[1] ^ b.types[1]));
}

/* Then each name can stand for one position. */
static bool has_distinct_operands(const Function *fn, Value instruction) {
  for (uint32_t i = 0; i < operand_count(fn, instruction); i++)
    for (uint32_t j = 0; j < i; j++)
      if (operand(fn, instruction, i) == operand(fn, instruction, j)) return false;
  return true;
}

static String draft_with_markers(Writer *writer, Value instruction) {
  const Function *fn = writer->fn;
  uint32_t count = operand_count(fn, instruction);
  Spelling names[MOST_OPERANDS];
  array_extend(&writer->arena, &writer->values, fn->nodes.count);
  for (uint32_t i = 0; i < count; i++) {
    names[i] = spelling_keep(writer, (String){&(char){(char)i}, 1});
    SWAP(names[i], writer->values.items[operand(fn, instruction, i)]);
  }
  Buffer *destination = writer->out;
  writer->out = &writer->draft;
  writer->draft.length = 0;
  put_operation(writer, instruction);
  writer->out = destination;
  for (uint32_t i = 0; i < count; i++) writer->values.items[operand(fn, instruction, i)] = names[i];
  return buffer_contents(&writer->draft);
}

[[gnu::noinline]] static const WritePattern *learn(Writer *writer, Value instruction) {
  if (writer->patterns.count == MOST_PATTERNS || !has_distinct_operands(writer->fn, instruction))
    return nullptr;
  WritePattern pattern = {};
  find_outline(writer->fn, instruction, &pattern.outline);
  String draft = draft_with_markers(writer, instruction);
  size_t start = 0;
  for (size_t end = 0; end < draft.length; end++) {
    if ((unsigned char)draft.bytes[end] >= MOST_OPERANDS) continue;
    assert(pattern.name_count < MOST_OPERANDS);
    pattern.pieces[pattern.name_count] = spelling_keep(writer, (String){draft.bytes + start, end - start});
    pattern.positions[pattern.name_count++] = (uint8_t)draft.bytes[end];
    start = end + 1;
  }
  pattern.pieces[pattern.name_count] = spelling_keep(writer, string_skip(draft, start));
  array_push(&writer->arena, &writer->patterns, arena_copy(&writer->arena, &pattern, sizeof pattern));
  hash_set_add(&writer->arena, &writer->patterns_by_outline, hash_outline(pattern.outline),
               writer->patterns.count);
  return array_last(&writer->patterns);
}

static inline const WritePattern *pattern_for(Writer *writer, Value instruction) {
  Outline outline;
  if (!find_outline(writer->fn, instruction, &outline)) return nullptr;
  HashProbe probe = hash_probe(&writer->patterns_by_outline, hash_outline(outline));
  for (uint32_t index; (index = hash_probe_next(&writer->patterns_by_outline, &probe));) {
    const WritePattern *pattern = writer->patterns.items[index - 1];
    if (outlines_equal(pattern->outline, outline)) return pattern;
  }
  return learn(writer, instruction);
}

void put_operation_quickly(Writer *writer, Value instruction) {
  const WritePattern *pattern = pattern_for(writer, instruction);
  if (!pattern) {
    put_operation(writer, instruction);
    return;
  }
  for (uint32_t i = 0; i < pattern->name_count; i++) {
    put_spelling(writer, pattern->pieces[i]);
    put_value(writer, operand(writer->fn, instruction, pattern->positions[i]));
  }
  put_spelling(writer, pattern->pieces[pattern->name_count]);
}
