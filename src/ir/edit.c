#include "ir/edit.h"

#include "ir/record.h"

Position position_after_phis(const Function *fn, Block block) {
  Value first = first_after_phis(fn, block);
  if (opcode_has(opcode_of(fn, first), OPCODE_PAD)) first = next_instruction(fn, first);
  return (Position){block, first};
}

/* Use lists */

void use_link(Function *fn, Use use, Value value) {
  UseRow *row = use_row(fn, use);
  row->value = value;
  if (!value) return;
  Node *node = node_of(fn, value);
  row->previous = NO_USE;
  row->next = node->first_use;
  if (row->next) use_row(fn, row->next)->previous = use;
  node->first_use = use;
  node_of(fn, row->user)->is_settled = false;
  fn->cfg_version += node->operation.op == OP_LABEL;
}

static void unlink_use(Function *fn, Use use) {
  UseRow *row = use_row(fn, use);
  if (!row->value) return;
  Node *node = node_of(fn, row->value);
  *(row->previous ? &use_row(fn, row->previous)->next : &node->first_use) = row->next;
  if (row->next) use_row(fn, row->next)->previous = row->previous;
  row->value = NO_VALUE;
  /* Many rules want an operand with a single use. */
  const UseRow *left = use_row(fn, node->first_use);
  if (node->first_use && !left->next && opcode_table[node->operation.op].keyword)
    node_of(fn, left->user)->is_settled = false;
  fn->cfg_version += node->operation.op == OP_LABEL;
}

/* Moves a use to a free slot, keeping its place in the use list. */
static void relocate_use(Function *fn, Use from, Use to) {
  UseRow row = *use_row(fn, from);
  *use_row(fn, to) = row;
  *use_row(fn, from) = (UseRow){.user = row.user};
  if (!row.value) return;
  *(row.previous ? &use_row(fn, row.previous)->next : &node_of(fn, row.value)->first_use) = to;
  if (row.next) use_row(fn, row.next)->previous = to;
}

static inline Use add_slots(Function *fn, Value user, uint32_t count) {
  table_reserve(fn->module->heap, &fn->uses, count);
  Use first = fn->uses.count;
  for (uint32_t i = 0; i < count; i++) fn->uses.items[first + i] = (UseRow){.user = user};
  fn->uses.count += count;
  return first;
}

void use_set(Function *fn, Use use, Value value) {
  unlink_use(fn, use);
  use_link(fn, use, value);
}

/* Slots after the operands that name the same user are its spare room. */
Use operand_append(Function *fn, Value user, Value value) {
  Node *node = node_of(fn, user);
  Use end = node->operands + node->operand_count;
  if (end == fn->uses.count) {
    add_slots(fn, user, 1);
  } else if (use_row(fn, end)->user != user) {
    Use first = add_slots(fn, user, MAX(2 * node->operand_count, 2U));
    for (uint32_t i = 0; i < node->operand_count; i++) relocate_use(fn, node->operands + i, first + i);
    node->operands = first;
  }
  Use use = node->operands + node->operand_count++;
  use_link(fn, use, value);
  return use;
}

void operand_remove(Function *fn, Value user, uint32_t position) {
  Use hole = operand_use(fn, user, position), last = operand_use(fn, user, operand_count(fn, user) - 1);
  unlink_use(fn, hole);
  if (hole != last) relocate_use(fn, last, hole);
  node_of(fn, user)->operand_count--;
}

void value_replace_uses(Function *fn, Value old, Value replacement) {
  assert(old != replacement);
  for (Use use; (use = node_of(fn, old)->first_use);) use_set(fn, use, replacement);
  if (!fn->has_weak_references) return;
  table_extend(fn->module->heap, &fn->replacements, old + 1);
  fn->replacements.items[old] = replacement;
}

/* Instructions */

static inline Value add_node(Function *fn, Operation operation) {
  table_reserve(fn->module->heap, &fn->nodes, 1);
  table_reserve(fn->module->heap, &fn->notes, 1);
  fn->notes.items[fn->notes.count++] = (NodeNotes){};
  fn->nodes.items[fn->nodes.count] = (Node){.operation = operation};
  return fn->nodes.count++;
}

Value value_create(Function *fn, Operation operation) {
  fn->has_weak_references |= operation.op == OP_LOCAL_METADATA;
  return add_node(fn, operation);
}

Value instruction_create(Function *fn, Operation operation, const Value *operands, uint32_t count) {
  if (operands && opcode_form(operation.op) == FORM_CALL)
    operation.intrinsic = global_row(fn->module, global_of(fn, operands[count - 1]))->intrinsic;
  Value instruction = add_node(fn, operation);
  Use first = add_slots(fn, instruction, count);
  node_of(fn, instruction)->operands = first;
  node_of(fn, instruction)->operand_count = count & INT32_MAX;
  for (uint32_t i = 0; operands && i < count; i++) use_link(fn, first + i, operands[i]);
  return instruction;
}

Value instruction_copy(Function *fn, Value original) {
  uint32_t count = operand_count(fn, original);
  Value copy = instruction_create(fn, *operation_of(fn, original), nullptr, count);
  for (uint32_t i = 0; i < count; i++) {
    const UseRow *model = use_row(fn, operand_use(fn, original, i));
    use_link(fn, operand_use(fn, copy, i), model->value);
    use_row(fn, operand_use(fn, copy, i))->incoming = model->incoming;
  }
  *notes_of(fn, copy) = *notes_of(fn, original);
  notes_of(fn, copy)->last_record = NO_RECORD;
  return copy;
}

void instruction_insert(Function *fn, Value instruction, Position position) {
  Node *node = node_of(fn, instruction);
  BlockRow *block = block_row(fn, position.block);
  assert(!node->block && block->label &&
         (!position.before || block_of(fn, position.before) == position.block));
  Value *link_from_next = position.before ? &node_of(fn, position.before)->previous : &block->last;
  node->block = position.block;
  node->previous = *link_from_next;
  node->next = position.before;
  *link_from_next = instruction;
  *(node->previous ? &node_of(fn, node->previous)->next : &block->first) = instruction;
  fn->cfg_version += is_terminator(fn, instruction);
  if (!position.before && block->last_record && node->operation.op != OP_PHI) {
    notes_of(fn, instruction)->last_record = block->last_record;
    block->last_record = NO_RECORD;
  }
}

[[gnu::flatten]] Value instruction_append(Function *fn, Block block, Operation operation,
                                          const Value *operands, uint32_t count) {
  Value instruction = instruction_create(fn, operation, operands, count);
  instruction_insert(fn, instruction, position_at_end(block));
  return instruction;
}

void instruction_detach(Function *fn, Value instruction) {
  Node *node = node_of(fn, instruction);
  BlockRow *block = block_row(fn, node->block);
  assert(node->block);
  *(node->previous ? &node_of(fn, node->previous)->next : &block->first) = node->next;
  *(node->next ? &node_of(fn, node->next)->previous : &block->last) = node->previous;
  node->block = NO_BLOCK;
  fn->cfg_version += is_terminator(fn, instruction);
  if (!fn->has_weak_references) return;
  Record *own = &notes_of(fn, instruction)->last_record;
  Record *heirs = node->next ? &notes_of(fn, node->next)->last_record : &block->last_record;
  *heirs = records_join(fn, *own, *heirs);
  *own = NO_RECORD;
}

void instruction_move(Function *fn, Value instruction, Position position) {
  if (position.before == instruction) return;
  instruction_detach(fn, instruction);
  instruction_insert(fn, instruction, position);
}

void instruction_erase(Function *fn, Value instruction) {
  Node *node = node_of(fn, instruction);
  if (node->block) instruction_detach(fn, instruction);
  for (uint32_t i = 0; i < node->operand_count; i++) unlink_use(fn, node->operands + i);
  assert(!node->first_use);
  node->operand_count = 0;
  node->operation = (Operation){.op = OP_ERASED, .type = node->operation.type};
}

void instruction_replace(Function *fn, Value old, Value replacement) {
  value_replace_uses(fn, old, replacement);
  instruction_erase(fn, old);
}

Value phi_create(Function *fn, Block block, Type type) {
  Value phi = instruction_create(fn, (Operation){.op = OP_PHI, .type = type}, nullptr, 0);
  instruction_insert(fn, phi, (Position){block, first_after_phis(fn, block)});
  return phi;
}

void phi_add(Function *fn, Value phi, Value value, Block predecessor) {
  Use use = operand_append(fn, phi, value);
  use_row(fn, use)->incoming = predecessor;
}
