/* Copies the live rows of a function into fresh tables of the right size. */
#include "ir/cfg.h"
#include "ir/record.h"

typedef struct Compaction {
  Function *old, *fresh;
  Value *values; /* By old Value. */
  uint32_t value_limit;
} Compaction;

static Value move_other_value(Compaction *compaction, Value value);

static inline Value moved_value(Compaction *compaction, Value value) {
  Value moved = value < compaction->value_limit ? compaction->values[value] : NO_VALUE;
  return moved ? moved : move_other_value(compaction, value);
}

/* One that is no argument, label or instruction in a block. */
static Value move_other_value(Compaction *compaction, Value value) {
  Operation operation = *operation_of(compaction->old, value);
  Function *fresh = compaction->fresh;
  Value moved;
  if (operation.op == OP_CONSTANT) {
    moved = value_constant(fresh, operation.constant);
  } else if (operation.op == OP_LOCAL_METADATA) {
    operation.local = moved_value(compaction, value_survivor(compaction->old, operation.local));
    moved = value_create(fresh, operation);
  } else { /* A debug record names an instruction that stands in no block. */
    moved = value_poison(fresh, operation.type);
  }
  if (value < compaction->value_limit) compaction->values[value] = moved;
  return moved;
}

/* Moves the constants, in the order of their first use, and makes room for all other rows. */
static void start_rows(Compaction *compaction) {
  Function *old = compaction->old, *fresh = compaction->fresh;
  Heap *heap = old->module->heap;
  uint32_t blocks = 0, instructions = 0, uses = 0;
  table_reserve(heap, &fresh->nodes, old->constants.count);
  table_reserve(heap, &fresh->notes, old->constants.count);
  table_reserve(heap, &fresh->constants, old->constants.count);
  FOR_EACH_BLOCK (block, old) {
    blocks++;
    FOR_EACH_INSTRUCTION (value, old, block) {
      instructions++;
      uses += operand_count(old, value);
      for (uint32_t i = 0; i < operand_count(old, value); i++)
        if (is_constant(old, operand(old, value, i))) moved_value(compaction, operand(old, value, i));
    }
  }
  table_reserve(heap, &fresh->nodes, blocks + instructions);
  table_reserve(heap, &fresh->notes, blocks + instructions);
  table_reserve(heap, &fresh->uses, uses);
  table_reserve(heap, &fresh->blocks, blocks);
}

/* Leaves the operands empty. */
static void move_rows(Compaction *compaction, Block old_block) {
  Function *old = compaction->old, *fresh = compaction->fresh;
  Block block = block_create(fresh, NO_BLOCK);
  Value label = block_label(fresh, block), moved = label;
  compaction->values[block_label(old, old_block)] = label;
  *notes_of(fresh, label) = *notes_of(old, block_label(old, old_block));
  block_address_bind(fresh, block, block_row(old, old_block)->address);
  FOR_EACH_INSTRUCTION (value, old, old_block) {
    const Node *node = node_of(old, value);
    compaction->values[value] = ++moved;
    fresh->nodes.items[moved] = (Node){.operation = node->operation,
                                       .block = block,
                                       .previous = moved - 1,
                                       .next = moved + 1,
                                       .operands = fresh->uses.count,
                                       .operand_count = node->operand_count};
    fresh->notes.items[moved] = *notes_of(old, value);
    fresh->notes.items[moved].last_record = NO_RECORD;
    fresh->uses.count += node->operand_count;
  }
  fresh->nodes.count = fresh->notes.count = moved + 1;
  node_of(fresh, block_row(fresh, block)->first = label + 1)->previous = NO_VALUE;
  node_of(fresh, block_row(fresh, block)->last = moved)->next = NO_VALUE;
}

static void move_record(Compaction *compaction, Record record, Value moved_instruction) {
  Function *old = compaction->old, *fresh = compaction->fresh;
  RecordRow row = *record_row(old, record);
  Value *values = arena_new(&old->module->scratch, Value, row.value_count);
  for (uint32_t i = 0; i < row.value_count; i++)
    values[i] = moved_value(compaction, record_value(old, record, i));
  if (row.address) row.address = moved_value(compaction, value_survivor(old, row.address));
  record_insert(fresh, row, values, position_before(fresh, moved_instruction));
}

static void move_references(Compaction *compaction, Value value) {
  Function *old = compaction->old, *fresh = compaction->fresh;
  Value moved = compaction->values[value];
  for (uint32_t i = 0; i < operand_count(old, value); i++) {
    UseRow row = *use_row(old, operand_use(old, value, i));
    Block incoming =
        row.incoming ? block_of(fresh, compaction->values[block_label(old, row.incoming)]) : NO_BLOCK;
    Use use = operand_use(fresh, moved, i);
    *use_row(fresh, use) = (UseRow){.user = moved, .incoming = incoming};
    use_link(fresh, use, moved_value(compaction, row.value));
  }
  node_of(fresh, moved)->is_settled = node_of(old, value)->is_settled;
  if (notes_of(old, value)->last_record)
    FOR_EACH_RECORD (record, old, value) move_record(compaction, record, moved);
}

void function_compact(Function *fn) {
  Module *module = fn->module;
  ArenaMark mark = arena_mark(&module->scratch);
  Function fresh = function_without_blocks(fn);
  Compaction compaction = {fn, &fresh, arena_new(&module->scratch, Value, fn->nodes.count), fn->nodes.count};
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    Value argument = function_argument(fn, i);
    compaction.values[argument] = argument;
    *notes_of(&fresh, argument) = *notes_of(fn, argument);
  }
  start_rows(&compaction);
  FOR_EACH_BLOCK (block, fn) move_rows(&compaction, block);
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (value, fn, block) move_references(&compaction, value);
  function_take_tables(fn, &fresh);
  arena_release(&module->scratch, mark);
}
