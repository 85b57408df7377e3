/* Blocks and the edges between them.
 *
 * An edge is a label operand of a terminator, so two blocks may be joined by several. Each function here
 * says whether it keeps phis in step. */
#pragma once

#include "ir/edit.h"

/* The first label operand of the block's terminator from slot `from` on, or none. */
static inline Use edge_at_or_after(const Function *fn, Block block, Use from) {
  const Node *terminator = node_of(fn, block_terminator(fn, block));
  Use end = (Use)(terminator->operands + terminator->operand_count);
  /* Whether an operand is a label is hard to predict, and most terminators need no such test. */
  if (terminator->operation.op == OP_JUMP || terminator->operation.op == OP_BRANCH) {
    Use use = MAX(from, terminator->operands + (terminator->operation.op == OP_BRANCH));
    return use < end ? use : NO_USE;
  }
  for (Use use = MAX(from, terminator->operands); use < end; use++)
    if (opcode_of(fn, use_row(fn, use)->value) == OP_LABEL) return use;
  return NO_USE;
}

static inline Block edge_source(const Function *fn, Use edge) { return block_of(fn, use_user(fn, edge)); }
static inline Block edge_target(const Function *fn, Use edge) {
  return block_of(fn, use_row(fn, edge)->value);
}

/* Both visit once for each edge, and the current edge may be retargeted. A `for` declares variables of one
 * type only, so the cursor, a Use, is kept in a Block. */
#define FOR_EACH_SUCCESSOR(successor, fn, block)                                                             \
  for (Block successor, successor##_edge = (Block)edge_at_or_after(fn, block, NO_USE);                       \
       successor##_edge && (successor = edge_target(fn, (Use)successor##_edge), true);                       \
       successor##_edge = (Block)edge_at_or_after(fn, block, (Use)(successor##_edge + 1)))

#define FOR_EACH_PREDECESSOR(predecessor, fn, block)                                                         \
  for (Block predecessor, predecessor##_edge = (Block)node_of(fn, block_label(fn, block))->first_use;        \
       predecessor##_edge && (predecessor = edge_source(fn, (Use)predecessor##_edge),                        \
                             predecessor##_edge = (Block)use_row(fn, (Use)predecessor##_edge)->next, true);)

/* The block that a label operand names: 0 for a jump, 1 (true) or 2 (false) for a branch. */
static inline Block label_operand(const Function *fn, Value terminator, uint32_t position) {
  return block_of(fn, operand(fn, terminator, position));
}

static inline bool has_predecessors(const Function *fn, Block block) {
  return has_uses(fn, block_label(fn, block));
}
/* The source of the block's only incoming edge, or none. */
static inline Block sole_predecessor(const Function *fn, Block block) {
  const UseRow *edge = use_row(fn, node_of(fn, block_label(fn, block))->first_use);
  return edge->next ? NO_BLOCK : block_of(fn, edge->user);
}
/* Where the block jumps unconditionally, or none. */
static inline Block jump_target(const Function *fn, Block block) {
  Value terminator = block_terminator(fn, block);
  return opcode_of(fn, terminator) == OP_JUMP ? label_operand(fn, terminator, 0) : NO_BLOCK;
}
/* Where a branch or switch goes if its condition is this constant; none unless that is a plain integer. */
Block target_for_constant(const Function *fn, Value terminator, Constant condition);
bool block_is_pad(const Function *fn, Block block);

/* An empty block, placed before another in the layout, or last if `before` is none. */
Block block_create(Function *fn, Block before);
void block_move(Function *fn, Block block, Block before);
/* Erases the block and its instructions, whose remaining uses become poison, and takes it out of its
 * successors' phis. Only blocks that are about to be erased too may still branch to it. */
void block_erase(Function *fn, Block block);
/* The `blockaddress` constant. */
Constant block_address(Function *fn, Block block);
/* For a reader that meets a `blockaddress` before its function: make the constant, and bind it later. */
Constant block_address_reserve(Module *module, Global function, Type pointer);
void block_address_bind(Function *fn, Block block, Constant reserved);

/* These end a block that has no terminator. They add nothing to phis. */
Value append_jump(Function *fn, Block block, Block target);
Value append_branch(Function *fn, Block block, Value condition, Block if_true, Block if_false);
Value append_unreachable(Function *fn, Block block);

/* Removes the operand for one edge from each phi of `block`. */
void phis_remove_edge(Function *fn, Block block, Block predecessor);
/* Adds to each phi of `block` an operand for a new edge, with the value that comes from `model`. */
void phis_copy_edge(Function *fn, Block block, Block predecessor, Block model);
void phis_rename_predecessor(Function *fn, Block block, Block old, Block replacement);

/* Points all edges from `source` to `old` at another block, and leaves phis alone. */
void edges_retarget(Function *fn, Block source, Block old, Block replacement);

/* All that follow keep phis in step. */

/* Erases the terminator, and leaves the block open. */
void terminator_erase(Function *fn, Block block);
/* Replaces the terminator, which has no uses, by a jump to one of its successors. */
void terminator_become_jump(Function *fn, Block block, Block successor);
/* Moves `first` and what follows it to a new block, to which the old one then jumps. */
Block block_split(Function *fn, Value first);
/* Replaces the phis of a block with one incoming edge by their values. */
void erase_single_entry_phis(Function *fn, Block block);
/* Appends a block to its sole predecessor, which jumps to it, and erases it. */
void block_merge_into_predecessor(Function *fn, Block block);
/* The same the other way round, at a cost that depends only on the earlier block, which is erased. The later
 * one takes its place and name. Neither has had its address taken. */
void block_merge_into_successor(Function *fn, Block block);
/* False if the target is an exception pad, or the source cannot be given another target. */
bool edge_can_split(const Function *fn, Block source, Block target);
/* Routes all edges from these distinct predecessors through a new block, placed before `block`. */
Block block_split_predecessors(Function *fn, Block block, const Block *predecessors, uint32_t count);
static inline Block edge_split(Function *fn, Block source, Block target) {
  return block_split_predecessors(fn, target, &source, 1);
}
/* Returns whether there were any. */
bool erase_unreachable_blocks(Function *fn);
