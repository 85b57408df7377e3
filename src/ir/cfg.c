#include "ir/cfg.h"

#include "ir/record.h"

Block target_for_constant(const Function *fn, Value terminator, Constant condition) {
  if (constant_kind(fn->module, condition) != CONSTANT_INTEGER) return NO_BLOCK;
  if (opcode_of(fn, terminator) == OP_BRANCH)
    return label_operand(fn, terminator, constant_is_zero(fn->module, condition) ? 2 : 1);
  for (uint32_t i = 2; i < operand_count(fn, terminator); i += 2)
    if (constant_of(fn, operand(fn, terminator, i)) == condition) return label_operand(fn, terminator, i + 1);
  return label_operand(fn, terminator, 1);
}

bool block_is_pad(const Function *fn, Block block) {
  return opcode_has(opcode_of(fn, first_after_phis(fn, block)), OPCODE_PAD);
}

/* Layout */

static void link_block(Function *fn, Block block, Block before) {
  BlockRow *row = block_row(fn, block);
  Block *link_from_next = before ? &block_row(fn, before)->previous : &fn->last_block;
  row->previous = *link_from_next;
  row->next = before;
  *link_from_next = block;
  *(row->previous ? &block_row(fn, row->previous)->next : &fn->entry) = block;
  fn->cfg_version++;
}

static void unlink_block(Function *fn, Block block) {
  const BlockRow *row = block_row(fn, block);
  *(row->previous ? &block_row(fn, row->previous)->next : &fn->entry) = row->next;
  *(row->next ? &block_row(fn, row->next)->previous : &fn->last_block) = row->previous;
  fn->cfg_version++;
}

Block block_create(Function *fn, Block before) {
  Block block = fn->blocks.count;
  Value label = value_create(fn, (Operation){.op = OP_LABEL, .type = TYPE_LABEL});
  node_of(fn, label)->block = block;
  table_push(fn->module->heap, &fn->blocks, (BlockRow){.label = label});
  link_block(fn, block, before);
  return block;
}

void block_move(Function *fn, Block block, Block before) {
  if (block == before) return;
  unlink_block(fn, block);
  link_block(fn, block, before);
}

void block_erase(Function *fn, Block block) {
  FOR_EACH_SUCCESSOR (successor, fn, block) phis_remove_edge(fn, successor, block);
  for (Value last; (last = block_row(fn, block)->last);) {
    FOR_EACH_RECORD (record, fn, last) record_row(fn, record)->kind = RECORD_ERASED;
    if (has_uses(fn, last)) value_replace_uses(fn, last, value_poison(fn, type_of(fn, last)));
    instruction_erase(fn, last);
  }
  block_address_bind(fn, NO_BLOCK, block_row(fn, block)->address);
  unlink_block(fn, block);
  block_row(fn, block)->label = NO_VALUE;
}

Constant block_address_reserve(Module *module, Global function, Type pointer) {
  ConstantRow row = {.kind = CONSTANT_BLOCK_ADDRESS, .type = pointer, .global = function};
  return pool_add(&module->arena, &module->constants, (RowBytes){&row, sizeof row, nullptr, 0});
}

void block_address_bind(Function *fn, Block block, Constant reserved) {
  if (!reserved) return;
  ((ConstantRow *)fn->module->constants.rows.items[reserved])->block = block;
  if (block) block_row(fn, block)->address = reserved;
}

Constant block_address(Function *fn, Block block) {
  if (!block_row(fn, block)->address) {
    Type pointer = constant_type(fn->module, function_global(fn)->address);
    block_address_bind(fn, block, block_address_reserve(fn->module, fn->global, pointer));
  }
  return block_row(fn, block)->address;
}

/* Terminators */

static Value append_terminator(Function *fn, Block block, Opcode op, const Value *operands, uint32_t count) {
  assert(!is_terminator(fn, block_terminator(fn, block)));
  Value terminator = instruction_create(fn, (Operation){.op = op, .type = TYPE_VOID}, operands, count);
  instruction_insert(fn, terminator, position_at_end(block));
  return terminator;
}

Value append_jump(Function *fn, Block block, Block target) {
  return append_terminator(fn, block, OP_JUMP, (Value[]){block_label(fn, target)}, 1);
}

Value append_branch(Function *fn, Block block, Value condition, Block if_true, Block if_false) {
  Value operands[] = {condition, block_label(fn, if_true), block_label(fn, if_false)};
  return append_terminator(fn, block, OP_BRANCH, operands, COUNT_OF(operands));
}

Value append_unreachable(Function *fn, Block block) {
  return append_terminator(fn, block, OP_UNREACHABLE, nullptr, 0);
}

void terminator_erase(Function *fn, Block block) {
  FOR_EACH_SUCCESSOR (successor, fn, block) phis_remove_edge(fn, successor, block);
  instruction_erase(fn, block_terminator(fn, block));
}

void terminator_become_jump(Function *fn, Block block, Block successor) {
  Value old = block_terminator(fn, block);
  bool is_kept = false;
  FOR_EACH_SUCCESSOR (target, fn, block) {
    if (target == successor && !is_kept) is_kept = true;
    else phis_remove_edge(fn, target, block);
  }
  assert(is_kept);
  instruction_erase(fn, old);
  Value jump = append_jump(fn, block, successor);
  notes_of(fn, jump)->location = notes_of(fn, old)->location;
  attachment_set(fn, jump, ATTACHMENT_LOOP, attachment_of(fn, old, ATTACHMENT_LOOP));
}

/* Phis and edges */

/* The phis of a block tend to list their edges in one order, so the last position found is tried first. */
static uint32_t phi_position(const Function *fn, Value phi, Block predecessor, uint32_t guess) {
  if (guess < operand_count(fn, phi) && phi_block(fn, phi, guess) == predecessor) return guess;
  Use use = phi_use_from(fn, phi, predecessor);
  assert(use);
  return use_position(fn, use);
}

void phis_remove_edge(Function *fn, Block block, Block predecessor) {
  uint32_t position = 0;
  FOR_EACH_PHI (phi, fn, block) {
    position = phi_position(fn, phi, predecessor, position);
    operand_remove(fn, phi, position);
  }
}

void phis_copy_edge(Function *fn, Block block, Block predecessor, Block model) {
  uint32_t position = 0;
  FOR_EACH_PHI (phi, fn, block) {
    position = phi_position(fn, phi, model, position);
    phi_add(fn, phi, operand(fn, phi, position), predecessor);
  }
}

void phis_rename_predecessor(Function *fn, Block block, Block old, Block replacement) {
  FOR_EACH_PHI (phi, fn, block) {
    UseRow *rows = use_row(fn, node_of(fn, phi)->operands);
    for (uint32_t i = 0; i < operand_count(fn, phi); i++)
      if (rows[i].incoming == old) rows[i].incoming = replacement;
  }
}

void edges_retarget(Function *fn, Block source, Block old, Block replacement) {
  /* Search from whichever end is likely to have few edges: a switch's targets seldom have many. */
  enum { FEW_OPERANDS = 16 };
  Value terminator = block_terminator(fn, source), label = block_label(fn, old);
  if (operand_count(fn, terminator) <= FEW_OPERANDS) {
    for (uint32_t i = 0; i < operand_count(fn, terminator); i++)
      if (operand(fn, terminator, i) == label) operand_set(fn, terminator, i, block_label(fn, replacement));
  } else {
    FOR_EACH_USE (edge, fn, label)
      if (use_user(fn, edge) == terminator) use_set(fn, edge, block_label(fn, replacement));
  }
}

/* Moves `first` and what follows it, with their debug records, to the end of an open block. */
static void move_tail(Function *fn, Value first, Block to) {
  Block from = block_of(fn, first);
  BlockRow *source = block_row(fn, from), *target = block_row(fn, to);
  Value last = source->last;
  source->last = previous_instruction(fn, first);
  *(source->last ? &node_of(fn, source->last)->next : &source->first) = NO_VALUE;
  node_of(fn, first)->previous = target->last;
  *(target->last ? &node_of(fn, target->last)->next : &target->first) = first;
  target->last = last;
  for (Value value = first; value; value = next_instruction(fn, value)) node_of(fn, value)->block = to;
  notes_of(fn, first)->last_record = records_join(fn, target->last_record, notes_of(fn, first)->last_record);
  target->last_record = NO_RECORD;
  FOR_EACH_SUCCESSOR (successor, fn, to) phis_rename_predecessor(fn, successor, from, to);
  fn->cfg_version++;
}

Block block_split(Function *fn, Value first) {
  assert(opcode_of(fn, first) != OP_PHI);
  Block block = block_of(fn, first), rest = block_create(fn, block_row(fn, block)->next);
  move_tail(fn, first, rest);
  Value jump = append_jump(fn, block, rest);
  notes_of(fn, jump)->location = notes_of(fn, first)->location;
  return rest;
}

void erase_single_entry_phis(Function *fn, Block block) {
  FOR_EACH_PHI (phi, fn, block) {
    Value value = operand(fn, phi, 0);
    instruction_replace(fn, phi, value == phi ? value_poison(fn, type_of(fn, phi)) : value);
  }
}

void block_merge_into_successor(Function *fn, Block block) {
  Block successor = jump_target(fn, block);
  assert(successor != block && sole_predecessor(fn, successor) == block);
  erase_single_entry_phis(fn, successor);
  instruction_erase(fn, block_terminator(fn, block));
  BlockRow *earlier = block_row(fn, block), *later = block_row(fn, successor);
  Record *records = &notes_of(fn, later->first)->last_record;
  *records = records_join(fn, earlier->last_record, *records);
  for (Value value = earlier->first; value; value = next_instruction(fn, value))
    node_of(fn, value)->block = successor;
  if (earlier->first) {
    node_of(fn, earlier->last)->next = later->first;
    node_of(fn, later->first)->previous = earlier->last;
    later->first = earlier->first;
  }
  earlier->first = earlier->last = NO_VALUE;
  *notes_of(fn, later->label) = *notes_of(fn, earlier->label);
  FOR_EACH_USE (edge, fn, earlier->label) use_set(fn, edge, later->label);
  block_move(fn, successor, block);
  block_erase(fn, block);
}

void block_merge_into_predecessor(Function *fn, Block block) {
  Block predecessor = sole_predecessor(fn, block);
  assert(predecessor != block && jump_target(fn, predecessor) == block);
  erase_single_entry_phis(fn, block);
  instruction_erase(fn, block_terminator(fn, predecessor));
  move_tail(fn, block_first(fn, block), predecessor);
  block_erase(fn, block);
}

bool edge_can_split(const Function *fn, Block source, Block target) {
  Opcode op = opcode_of(fn, block_terminator(fn, source));
  return op != OP_INDIRECTBR && op != OP_CALLBR && !block_is_pad(fn, target);
}

/* Moves the phi's operands from the marked blocks into `middle`, where they need a phi only if they differ.
 */
static void route_phi_through(Function *fn, Value phi, const Map *is_moved, Block middle) {
  Value merged = NO_VALUE;
  bool differ = false;
  for (uint32_t i = 0; i < operand_count(fn, phi); i++) {
    if (!map_get(is_moved, phi_block(fn, phi, i))) continue;
    differ |= merged && merged != operand(fn, phi, i);
    merged = operand(fn, phi, i);
  }
  if (differ) {
    merged = phi_create(fn, middle, type_of(fn, phi));
    notes_of(fn, merged)->name = notes_of(fn, phi)->name;
  }
  /* The first moved operand's slot is reused, so that the phi keeps its order. */
  uint32_t first = 0;
  while (!map_get(is_moved, phi_block(fn, phi, first))) first++;
  for (uint32_t i = operand_count(fn, phi); i-- > first;) {
    if (!map_get(is_moved, phi_block(fn, phi, i))) continue;
    if (differ) phi_add(fn, merged, operand(fn, phi, i), phi_block(fn, phi, i));
    if (i != first) operand_remove(fn, phi, i);
  }
  operand_set(fn, phi, first, merged);
  use_row(fn, operand_use(fn, phi, first))->incoming = middle;
}

Block block_split_predecessors(Function *fn, Block block, const Block *predecessors, uint32_t count) {
  assert(count);
  Arena *scratch = &fn->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  Block middle = block_create(fn, block);
  Map is_moved = {};
  for (uint32_t i = 0; i < count; i++) {
    edges_retarget(fn, predecessors[i], block, middle);
    map_set(scratch, &is_moved, predecessors[i], true);
  }
  FOR_EACH_PHI (phi, fn, block) route_phi_through(fn, phi, &is_moved, middle);
  Value jump = append_jump(fn, middle, block);
  notes_of(fn, jump)->location = notes_of(fn, block_terminator(fn, predecessors[0]))->location;
  arena_release(scratch, mark);
  return middle;
}

bool erase_unreachable_blocks(Function *fn) {
  if (fn->entry == fn->last_block) return false;
  Arena *scratch = &fn->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  bool *is_reached = arena_new(scratch, bool, fn->blocks.count);
  Block *stack = arena_new(scratch, Block, fn->blocks.count);
  uint32_t depth = 0;
  stack[depth++] = fn->entry;
  is_reached[fn->entry] = true;
  while (depth) {
    Block block = stack[--depth];
    FOR_EACH_SUCCESSOR (successor, fn, block) {
      if (!is_reached[successor]) stack[depth++] = successor;
      is_reached[successor] = true;
    }
  }
  uint32_t version = fn->cfg_version;
  FOR_EACH_BLOCK (block, fn)
    if (!is_reached[block]) block_erase(fn, block);
  arena_release(scratch, mark);
  return fn->cfg_version != version;
}
