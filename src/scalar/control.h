/* Questions about branches, and edits to them, that several passes share. */
#pragma once

#include "ir/ir.h"

/* Where the block's terminator goes if its condition or address has this constant value; or none. */
Block successor_for(const Function *fn, Block block, Value constant);
/* Where a conditional terminator is bound to go as it stands, or none. */
Block constant_successor(const Function *fn, Block block);
/* `terminator_become_jump`, which also erases the condition if that leaves it dead. */
void fold_terminator(Function *fn, Block block, Block successor);
/* Erases the instruction and the rest of its block, which then ends in `unreachable`. */
void cut_off_at(Function *fn, Value instruction);
/* Replaces an invoke by a call and a jump. */
void invoke_become_call(Function *fn, Value invoke);

/* A switch lists its cases after the value and the default. */
static inline uint32_t switch_case_count(const Function *fn, Value terminator) {
  return operand_count(fn, terminator) / 2 - 1;
}
static inline Value switch_case_value(const Function *fn, Value terminator, uint32_t index) {
  return operand(fn, terminator, 2 * index + 2);
}
static inline Block switch_case_block(const Function *fn, Value terminator, uint32_t index) {
  return label_operand(fn, terminator, 2 * index + 3);
}
/* The last case takes its place. Keeps phis in step, and drops the weights. */
void switch_remove_case(Function *fn, Value terminator, uint32_t index);

static inline bool has_phis(const Function *fn, Block block) {
  return opcode_of(fn, block_first(fn, block)) == OP_PHI;
}
/* Whether the block's phis are too large to be searched for each edge. */
bool has_huge_phis(const Function *fn, Block block);
/* Whether the block's phis take the same values from two of its predecessors. */
bool phis_agree(const Function *fn, Block block, Block a, Block b);
static inline bool is_unreachable_end(const Function *fn, Block block) {
  return opcode_of(fn, block_first(fn, block)) == OP_UNREACHABLE;
}

/* Whether the terminator's !llvm.loop says more than where the loop stands in the source, which only code
 * with debug information records. */
bool has_loop_hints(const Function *fn, Value terminator);

/* The !prof weights of the true and the false edge of a branch or select. */
bool branch_weights(const Function *fn, Value branch, uint64_t weights[2]);
/* Scales them down if need be. */
void set_branch_weights(Function *fn, Value branch, uint64_t if_true, uint64_t if_false);
/* Whether the weights say that the branch nearly always goes the given way. */
bool is_nearly_always(const Function *fn, Value branch, bool truth);

/* False where faults and signals arrive as exceptions, so that even a `nounwind` invoke may unwind. */
bool may_drop_unwind_edges(const Function *fn);
