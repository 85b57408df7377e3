/* Three kinds of record go: those of an inlined call that has left no code, since the back end gives such a
 * call no scope; those that repeat what holds already; and those that are overruled before the next
 * instruction. Each would otherwise be copied wherever its function is inlined, with a chain of locations of
 * its own. */
#include "ir/prune_records.h"

#include "ir/debug_info.h"
#include "ir/record.h"

/* The latest record of a variable. */
typedef struct Mention {
  Record record;
  Value instruction;
} Mention;

typedef struct Pruning {
  Function *fn;
  Arena *arena;
  Map calls_with_code; /* By the location of an inlined call. */
  Map latest; /* By variable and inlined call: a position in `mentions`, from 1. */
  Array(Mention) mentions;
} Pruning;

static void find_calls_with_code(Pruning *pruning) {
  const Function *fn = pruning->fn;
  Metadata previous = NO_METADATA;
  for (Value value = 1; value < fn->nodes.count; value++) {
    Metadata location = notes_of(fn, value)->location;
    Intrinsic intrinsic = intrinsic_of(fn, value);
    if (location == previous || !block_of(fn, value) || intrinsic == INTRINSIC_LIFETIME_START ||
        intrinsic == INTRINSIC_LIFETIME_END)
      continue;
    previous = location;
    while ((location = inlined_at_of(fn->module, location)) && !map_get(&pruning->calls_with_code, location))
      map_set(pruning->arena, &pruning->calls_with_code, location, true);
  }
}

static bool have_same_values(Function *fn, Record a, Record b) {
  uint32_t count = record_row(fn, a)->value_count;
  if (count != record_row(fn, b)->value_count) return false;
  for (uint32_t i = 0; i < count; i++)
    if (record_value(fn, a, i) != record_value(fn, b, i)) return false;
  return true;
}

/* Equal expressions describe the same part of a variable. */
static void prune_record(Pruning *pruning, Record record, Value instruction) {
  Function *fn = pruning->fn;
  RecordRow *row = record_row(fn, record);
  Metadata call = inlined_at_of(fn->module, row->location);
  if (call && !map_get(&pruning->calls_with_code, call)) {
    row->kind = RECORD_ERASED;
    return;
  }
  uint64_t key = map_key_pair(row->variable, call);
  uint32_t position = map_get(&pruning->latest, key);
  if (!position) {
    array_push(pruning->arena, &pruning->mentions, (Mention){record, instruction});
    map_set(pruning->arena, &pruning->latest, key, pruning->mentions.count);
    return;
  }
  Mention *latest = &pruning->mentions.items[position - 1];
  RecordRow *earlier = record_row(fn, latest->record);
  if (row->kind == RECORD_VALUE && earlier->kind == RECORD_VALUE && row->expression == earlier->expression &&
      block_of(fn, latest->instruction) == block_of(fn, instruction)) {
    if (have_same_values(fn, record, latest->record)) {
      row->kind = RECORD_ERASED;
      return;
    }
    if (latest->instruction == instruction) earlier->kind = RECORD_ERASED;
  }
  *latest = (Mention){record, instruction};
}

void function_prune_records(Function *fn) {
  if (!fn->records.count) return;
  Pruning pruning = {.fn = fn, .arena = &fn->module->scratch};
  ArenaMark mark = arena_mark(pruning.arena);
  find_calls_with_code(&pruning);
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block)
      FOR_EACH_RECORD (record, fn, instruction) prune_record(&pruning, record, instruction);
  arena_release(pruning.arena, mark);
}
