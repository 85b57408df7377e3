#include "ir/record.h"

const char *const record_keywords[RECORD_KIND_COUNT] = {
    "", "dbg_value", "dbg_declare", "dbg_declare_value", "dbg_assign", "dbg_label"};

Record records_join(Function *fn, Record earlier, Record later) {
  if (!earlier || !later) return later ? later : earlier;
  SWAP(record_row(fn, earlier)->next, record_row(fn, later)->next);
  return later;
}

Record record_insert(Function *fn, RecordRow row, const Value *values, Position position) {
  Heap *heap = fn->module->heap;
  if (!fn->records.count) table_push(heap, &fn->records, (RecordRow){});
  Record record = fn->records.count;
  row.next = record;
  row.first_value = fn->record_values.count;
  table_push(heap, &fn->records, row);
  for (uint32_t i = 0; i < row.value_count; i++) table_push(heap, &fn->record_values, values[i]);
  Record *last = position.before ? &notes_of(fn, position.before)->last_record
                                 : &block_row(fn, position.block)->last_record;
  *last = records_join(fn, *last, record);
  fn->has_weak_references = true;
  return record;
}

Record record_after(const Function *fn, Value instruction, Record previous) {
  Record last = notes_of(fn, instruction)->last_record;
  while (previous != last) {
    previous = record_row(fn, previous ? previous : last)->next;
    if (record_row(fn, previous)->kind != RECORD_ERASED) return previous;
  }
  return NO_RECORD;
}

static Value replacement_of(const Function *fn, Value value) {
  return value < fn->replacements.count ? fn->replacements.items[value] : NO_VALUE;
}

Value value_survivor(Function *fn, Value value) {
  /* Values that were replaced by one another and then all erased form a cycle, hence the bound. */
  Value survivor = value;
  for (uint32_t steps = fn->replacements.count; steps && survivor && opcode_of(fn, survivor) == OP_ERASED;
       steps--)
    survivor = replacement_of(fn, survivor);
  if (opcode_of(fn, survivor) == OP_ERASED ||
      (is_constant(fn, survivor) && mentions_erased_global(fn->module, constant_of(fn, survivor))))
    survivor = value_poison(fn, type_of(fn, value));
  /* Shorten the chain, since many records may lead into it. */
  for (Value link = value, next;
       link != survivor && opcode_of(fn, link) == OP_ERASED && (next = replacement_of(fn, link)); link = next)
    fn->replacements.items[link] = survivor;
  return survivor;
}

void records_replace_value(Function *fn, Value old, Value replacement) {
  for (uint32_t i = 0; i < fn->record_values.count; i++)
    if (value_survivor(fn, fn->record_values.items[i]) == old) fn->record_values.items[i] = replacement;
}
