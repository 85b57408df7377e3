/* Merges neighbouring stores of one repeated byte into a memset, which the back end writes with the widest
 * stores that it has. */
#include "scalar/fills.h"

#include "analysis/alias.h"
#include "pass/limits.h"
#include "scalar/bytes.h"

/* A store or memset of the byte, at an offset from the base that all of a run share. */
typedef struct Write {
  Value instruction;
  int64_t begin, end;
} Write;

typedef struct Run {
  Value byte, base;
  uint32_t count;
  Write writes[LIMIT_MERGED_STORES]; /* By offset. */
} Run;

static bool join_run(Function *fn, Run *run, Value instruction) {
  bool is_store = opcode_of(fn, instruction) == OP_STORE;
  uint64_t size;
  if (is_store ? !is_plain_access(fn, instruction) || attachment_of(fn, instruction, ATTACHMENT_NONTEMPORAL)
               : intrinsic_of(fn, instruction) != INTRINSIC_MEMSET || !is_plain_copy_or_fill(fn, instruction))
    return false;
  Value byte = is_store ? repeated_byte_of(fn, operand(fn, instruction, 0)) : operand(fn, instruction, 1);
  if (!is_constant(fn, byte) || (run->count && byte != run->byte) || run->count == LIMIT_MERGED_STORES)
    return false;
  if (is_store) size = type_store_size(fn->module, access_type(fn, instruction));
  else if (!value_as_unsigned(fn, operand(fn, instruction, 2), &size) || size > INT32_MAX) return false;
  PointerOffset place = strip_constant_offsets(fn, operand(fn, instruction, is_store));
  if (run->count && place.base != run->base) return false;
  run->byte = byte;
  run->base = place.base;
  uint32_t position = run->count++;
  for (; position && run->writes[position - 1].begin > place.offset; position--)
    run->writes[position] = run->writes[position - 1];
  run->writes[position] = (Write){instruction, place.offset, place.offset + (int64_t)size};
  return true;
}

/* Replaces writes that cover one stretch, if that takes fewer word-sized stores. */
static bool merge_stretch(Builder *builder, const Run *run, const Write *first, const Write *end,
                          int64_t length) {
  enum { ALWAYS_WORTH = 16 };
  Function *fn = builder->fn;
  if (end - first < 2 || (length < ALWAYS_WORTH && end - first <= count_ones((uint64_t)length))) return false;
  Value lowest = first->instruction;
  AlignedPointer start = opcode_of(fn, lowest) == OP_STORE
                             ? (AlignedPointer){operand(fn, lowest, 1), operation_of(fn, lowest)->align_log2}
                             : aligned_argument(fn, lowest, 0);
  builder->location = notes_of(fn, lowest)->location;
  build_memory_call(builder, INTRINSIC_MEMSET, start, (AlignedPointer){.pointer = run->byte},
                    value_signed(fn, TYPE_I64, length));
  for (; first < end; first++) instruction_erase(fn, first->instruction);
  return true;
}

static bool merge_run(Function *fn, Run *run, Value next) {
  Builder builder = builder_before(fn, next);
  bool changed = false;
  for (const Write *first = run->writes, *end, *limit = first + run->count; first < limit; first = end) {
    int64_t reach = first->end;
    for (end = first + 1; end < limit && end->begin <= reach; end++) reach = MAX(reach, end->end);
    changed |= merge_stretch(&builder, run, first, end, reach - first->begin);
  }
  run->count = 0;
  return changed;
}

bool merge_fills(Function *fn, Block block) {
  Run run;
  run.count = 0;
  bool changed = false;
  FOR_EACH_INSTRUCTION (instruction, fn, block) {
    if (opcode_has(opcode_of(fn, instruction), OPCODE_PURE) || join_run(fn, &run, instruction) || !run.count)
      continue;
    changed |= merge_run(fn, &run, instruction);
    join_run(fn, &run, instruction);
  }
  return changed;
}
