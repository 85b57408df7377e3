/* The life of a function's tables, and its rows for constants. */
#include "ir/function.h"

#include "ir/cfg.h"
#include "ir/record.h"

enum { FIRST_BUCKET_COUNT = 8 };

static void start_tables(Function *fn, const Type *parameters) {
  Heap *heap = fn->module->heap;
  table_push(heap, &fn->uses, (UseRow){0});
  table_push(heap, &fn->blocks, (BlockRow){0});
  value_create(fn, (Operation){0});
  for (uint32_t i = 0; i < fn->argument_count; i++)
    value_create(fn, (Operation){.op = OP_ARGUMENT, .type = parameters[i], .position = i});
}

static void free_tables(Function *fn) {
  Heap *heap = fn->module->heap;
  table_free(heap, &fn->nodes);
  table_free(heap, &fn->notes);
  table_free(heap, &fn->uses);
  table_free(heap, &fn->blocks);
  table_free(heap, &fn->constant_buckets);
  table_free(heap, &fn->records);
  table_free(heap, &fn->record_values);
  table_free(heap, &fn->replacements);
}

#define FOR_EACH_BODY_TABLE(action)                                                                          \
  action(nodes) action(notes) action(uses) action(blocks) action(records) action(record_values)

Function *function_create(Module *module, Global global) {
  return function_create_in(module, global, &(Function){0});
}

Function *function_create_in(Module *module, Global global, Function *workspace) {
  GlobalRow *row = global_row(module, global);
  const TypeRow *type = type_row(module, row->value_type);
  Function *fn = arena_new(&module->arena, Function, 1);
  *fn = (Function){.module = module, .global = global, .argument_count = type->member_count};
#define BORROW(table) SWAP(fn->table, workspace->table);
  FOR_EACH_BODY_TABLE(BORROW)
  start_tables(fn, type->members);
  row->body = fn;
  return fn;
}

void function_destroy(Function *fn) {
  FOR_EACH_BLOCK (block, fn) block_address_bind(fn, NO_BLOCK, block_row(fn, block)->address);
  if (function_global(fn)->body == fn) function_global(fn)->body = NULL;
  free_tables(fn);
}

void function_trim(Function *fn) {
#define TRIM(table) table_trim(fn->module->heap, &fn->table);
  FOR_EACH_BODY_TABLE(TRIM)
}

void function_leave_workspace(Function *fn, Function *workspace) {
  /* A copy of a large body would only add to the peak. */
  enum { LARGEST_COPIED = 2048 };
  if (fn->nodes.count > LARGEST_COPIED) {
    function_trim(fn);
    return;
  }
#define GIVE_BACK(table)                                                                                     \
  SWAP(fn->table, workspace->table);                                                                         \
  table_drain(fn->module->heap, &fn->table, &workspace->table);
  FOR_EACH_BODY_TABLE(GIVE_BACK)
}

void function_free_workspace(Module *module, Function *workspace) {
  workspace->module = module;
  free_tables(workspace);
}

static void prefetch_bytes(const void *bytes, size_t size) {
  enum { CACHE_LINE = 64, MOST_BYTES = 128 << 10 };
  for (size_t offset = 0; offset < MIN(size, (size_t)MOST_BYTES); offset += CACHE_LINE)
    __builtin_prefetch((const char *)bytes + offset);
}

void function_prefetch(const Function *fn) {
#define PREFETCH(table) prefetch_bytes(fn->table.items, fn->table.count * sizeof *fn->table.items);
  FOR_EACH_BODY_TABLE(PREFETCH)
}

/* Constants are numbered densely, so their low bits make a good hash. */
static Value *bucket_of(const Function *fn, Constant constant) {
  return &fn->constant_buckets.items[constant & (fn->constant_buckets.count - 1)];
}

static void chain_constant(Function *fn, Value value) {
  Value *bucket = bucket_of(fn, constant_of(fn, value));
  node_of(fn, value)->next = *bucket;
  *bucket = value;
}

static void double_buckets(Function *fn) {
  uint32_t old_count = fn->constant_buckets.count;
  table_extend(fn->module->heap, &fn->constant_buckets,
               old_count ? 2 * (size_t)old_count : FIRST_BUCKET_COUNT);
  for (uint32_t i = 0; i < old_count; i++) {
    Value value = fn->constant_buckets.items[i];
    fn->constant_buckets.items[i] = NO_VALUE;
    while (value) {
      Value next = node_of(fn, value)->next;
      chain_constant(fn, value);
      value = next;
    }
  }
}

Value value_constant(Function *fn, Constant constant) {
  assert(constant);
  if (fn->constant_count == fn->constant_buckets.count) double_buckets(fn);
  for (Value value = *bucket_of(fn, constant); value; value = node_of(fn, value)->next)
    if (operation_of(fn, value)->constant == constant) return value;
  Value value = value_create(
      fn, (Operation){.op = OP_CONSTANT, .type = constant_type(fn->module, constant), .constant = constant});
  chain_constant(fn, value);
  fn->constant_count++;
  return value;
}

Value used_constant_after(const Function *fn, Value previous) {
  for (Value value = previous + 1; value < fn->nodes.count; value++)
    if (is_constant(fn, value) && has_uses(fn, value)) return value;
  return NO_VALUE;
}

Block block_after(const Function *fn, Block block) {
  /* An erased block keeps its link. */
  do block = block_row(fn, block)->next;
  while (block && block_is_erased(fn, block));
  return block;
}

Use phi_use_from(const Function *fn, Value phi, Block predecessor) {
  const Node *node = node_of(fn, phi);
  for (Use use = node->operands + node->operand_count; use-- > node->operands;)
    if (use_row(fn, use)->incoming == predecessor) return use;
  return NO_USE;
}

/* Compaction copies the live rows into fresh tables. */
typedef struct Compaction {
  Function *old, fresh;
  Value *values; /* By old Value. */
  uint32_t value_limit;
} Compaction;

static Value moved_value(Compaction *compaction, Value value) {
  if (value < compaction->value_limit && compaction->values[value]) return compaction->values[value];
  Operation operation = *operation_of(compaction->old, value);
  Function *fresh = &compaction->fresh;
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

static void move_rows(Compaction *compaction, Block old_block) {
  Function *old = compaction->old, *fresh = &compaction->fresh;
  Block block = block_create(fresh, NO_BLOCK);
  compaction->values[block_label(old, old_block)] = block_label(fresh, block);
  *notes_of(fresh, block_label(fresh, block)) = *notes_of(old, block_label(old, old_block));
  block_address_bind(fresh, block, block_row(old, old_block)->address);
  FOR_EACH_INSTRUCTION (value, old, old_block) {
    Value moved = instruction_create(fresh, *operation_of(old, value), NULL, operand_count(old, value));
    *notes_of(fresh, moved) = *notes_of(old, value);
    notes_of(fresh, moved)->last_record = NO_RECORD;
    instruction_insert(fresh, moved, position_at_end(block));
    compaction->values[value] = moved;
  }
}

static void move_record(Compaction *compaction, Record record, Value moved_instruction) {
  Function *old = compaction->old, *fresh = &compaction->fresh;
  RecordRow row = *record_row(old, record);
  Value *values = arena_new(&old->module->scratch, Value, row.value_count);
  for (uint32_t i = 0; i < row.value_count; i++)
    values[i] = moved_value(compaction, record_value(old, record, i));
  if (row.address) row.address = moved_value(compaction, value_survivor(old, row.address));
  record_insert(fresh, row, values, position_before(fresh, moved_instruction));
}

static void move_references(Compaction *compaction, Value value) {
  Function *old = compaction->old, *fresh = &compaction->fresh;
  Value moved = compaction->values[value];
  for (uint32_t i = 0; i < operand_count(old, value); i++) {
    UseRow row = *use_row(old, operand_use(old, value, i));
    Use use = operand_use(fresh, moved, i);
    use_set(fresh, use, moved_value(compaction, row.value));
    if (row.incoming)
      use_row(fresh, use)->incoming = block_of(fresh, compaction->values[block_label(old, row.incoming)]);
  }
  node_of(fresh, moved)->is_settled = node_of(old, value)->is_settled;
  FOR_EACH_RECORD (record, old, value) move_record(compaction, record, moved);
}

void function_compact(Function *fn) {
  Module *module = fn->module;
  ArenaMark mark = arena_mark(&module->scratch);
  Compaction compaction = {
      .old = fn,
      .fresh = {.module = module,
                .global = fn->global,
                .argument_count = fn->argument_count,
                .cfg_version = fn->cfg_version},
      .values = arena_new(&module->scratch, Value, fn->nodes.count),
      .value_limit = fn->nodes.count,
  };
  start_tables(&compaction.fresh, type_row(module, function_global(fn)->value_type)->members);
  for (uint32_t i = 0; i < fn->argument_count; i++) {
    Value argument = function_argument(fn, i);
    compaction.values[argument] = argument;
    *notes_of(&compaction.fresh, argument) = *notes_of(fn, argument);
  }
  FOR_EACH_BLOCK (block, fn) move_rows(&compaction, block);
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (value, fn, block) move_references(&compaction, value);
  free_tables(fn);
  *fn = compaction.fresh;
  function_trim(fn);
  arena_release(&module->scratch, mark);
}
