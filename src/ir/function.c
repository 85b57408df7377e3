/* The life of a function's tables, and its rows for constants. */
#include "ir/function.h"

#include "ir/cfg.h"
#include "ir/record.h"

enum { FIRST_BUCKET_COUNT = 8 };

static void start_tables(Function *fn, const Type *parameters) {
  Heap *heap = fn->module->heap;
  table_push(heap, &fn->uses, (UseRow){});
  table_push(heap, &fn->blocks, (BlockRow){});
  value_create(fn, (Operation){});
  for (uint32_t i = 0; i < fn->argument_count; i++)
    value_create(fn, (Operation){.op = OP_ARGUMENT, .type = parameters[i], .position = i});
}

static void free_tables(Function *fn) {
  Heap *heap = fn->module->heap;
  table_free(heap, &fn->nodes);
  table_free(heap, &fn->notes);
  table_free(heap, &fn->uses);
  table_free(heap, &fn->blocks);
  table_free(heap, &fn->constants);
  table_free(heap, &fn->constant_buckets);
  table_free(heap, &fn->records);
  table_free(heap, &fn->record_values);
  table_free(heap, &fn->replacements);
}

#define FOR_EACH_BODY_TABLE(action)                                                                          \
  action(nodes) action(notes) action(uses) action(blocks) action(constants) action(records)                  \
      action(record_values)

Function *function_create(Module *module, Global global) {
  return function_create_in(module, global, &(Function){});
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
  if (function_global(fn)->body == fn) function_global(fn)->body = nullptr;
  free_tables(fn);
}

void function_trim(Function *fn) {
#define TRIM(table) table_trim(fn->module->heap, &fn->table);
  FOR_EACH_BODY_TABLE(TRIM)
}

Function function_without_blocks(const Function *fn) {
  Function fresh = {.module = fn->module,
                    .global = fn->global,
                    .argument_count = fn->argument_count,
                    .cfg_version = fn->cfg_version};
  start_tables(&fresh, type_row(fn->module, function_global(fn)->value_type)->members);
  return fresh;
}

void function_take_tables(Function *fn, const Function *fresh) {
  free_tables(fn);
  *fn = *fresh;
  function_trim(fn);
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
  uintptr_t end = (uintptr_t)bytes + MIN(size, (size_t)MOST_BYTES);
  for (uintptr_t line = (uintptr_t)bytes & -(uintptr_t)CACHE_LINE; line < end; line += CACHE_LINE)
    prefetch((const void *)line); /* NOLINT(performance-no-int-to-ptr): it may be past the object */
}

void function_prefetch(const Function *fn) {
#define PREFETCH(table) prefetch_bytes(fn->table.items, fn->table.count * sizeof *fn->table.items);
  FOR_EACH_BODY_TABLE(PREFETCH)
}

/* Each step reads only what the step before has fetched. */
void prefetch_functions_after(const Module *module, Global global) {
  enum { USUAL_NAME_LENGTH = 128 };
  const GlobalRow *next = global_row(module, global_row(module, global)->next);
  const GlobalRow *second = global_row(module, next->next);
  if (next->body) function_prefetch(next->body);
  if (second->body) prefetch_bytes(second->body, sizeof *second->body);
  prefetch_bytes(module->symbols.rows.items[second->name], USUAL_NAME_LENGTH);
  prefetch_bytes(global_row(module, second->next), sizeof(GlobalRow));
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
  if (fn->constants.count == fn->constant_buckets.count) double_buckets(fn);
  for (Value value = *bucket_of(fn, constant); value; value = node_of(fn, value)->next)
    if (operation_of(fn, value)->constant == constant) return value;
  Value value = value_create(
      fn, (Operation){.op = OP_CONSTANT, .type = constant_type(fn->module, constant), .constant = constant});
  chain_constant(fn, value);
  table_push(fn->module->heap, &fn->constants, value);
  return value;
}

Value next_used_constant(const Function *fn, Value *index) {
  while (*index < fn->constants.count) {
    Value value = fn->constants.items[(*index)++];
    if (has_uses(fn, value)) return value;
  }
  return NO_VALUE;
}

bool mentions_intrinsic(const Function *fn, Intrinsic one, Intrinsic other) {
  FOR_EACH_USED_CONSTANT (value, fn) {
    Intrinsic intrinsic = global_row(fn->module, global_of(fn, value))->intrinsic;
    if (intrinsic == one || intrinsic == other) return true;
  }
  return false;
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
