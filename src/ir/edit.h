/* Creating, moving, replacing and erasing instructions. Use lists and debug records stay valid throughout.
 * Passes normally create instructions through the folding builder, simplify/builder.h. */
#pragma once

#include "ir/function.h"

/* A place to insert at: before an instruction, or at the end of the block if there is none. */
typedef struct Position {
  Block block;
  Value before;
} Position;

static inline Position position_before(const Function *fn, Value instruction) {
  return (Position){block_of(fn, instruction), instruction};
}
static inline Position position_after(const Function *fn, Value instruction) {
  return (Position){block_of(fn, instruction), next_instruction(fn, instruction)};
}
static inline Position position_at_start(const Function *fn, Block block) {
  return (Position){block, block_first(fn, block)};
}
static inline Position position_at_end(Block block) { return (Position){block, NO_VALUE}; }
static inline Position position_before_terminator(const Function *fn, Block block) {
  return (Position){block, block_terminator(fn, block)};
}
static inline Value first_after_phis(const Function *fn, Block block) {
  Value first = block_first(fn, block);
  while (opcode_of(fn, first) == OP_PHI) first = next_instruction(fn, first);
  return first;
}
/* After the phis and any landing pad. A block that begins with `catchswitch` has no such place. */
Position position_after_phis(const Function *fn, Block block);

/* A row without operands that is no instruction: OP_PLACEHOLDER or OP_LOCAL_METADATA. */
Value value_create(Function *fn, Operation operation);

/* An instruction that stands in no block yet. An operand may be NO_VALUE, to be set later, and so are all if
 * `operands` is null. */
Value instruction_create(Function *fn, Operation operation, const Value *operands, uint32_t count);
/* A copy with the same operands and notes, but no debug records, that stands in no block yet. */
Value instruction_copy(Function *fn, Value original);
void instruction_insert(Function *fn, Value instruction, Position position);
/* Creates and inserts in one step, for the readers. */
Value instruction_append(Function *fn, Block block, Operation operation, const Value *operands,
                         uint32_t count);
/* Takes it out of its block, where its debug records stay. It keeps its operands and uses. */
void instruction_detach(Function *fn, Value instruction);
void instruction_move(Function *fn, Value instruction, Position position);
/* It must have no uses. Erasing a terminator leaves the successors' phis alone: see cfg.h. */
void instruction_erase(Function *fn, Value instruction);

void use_set(Function *fn, Use use, Value value);
/* The same for a slot that holds nothing. */
void use_link(Function *fn, Use use, Value value);
static inline void operand_set(Function *fn, Value user, uint32_t position, Value value) {
  use_set(fn, operand_use(fn, user, position), value);
}
/* The next two may move the user's slots, so its Use handles die. */
Use operand_append(Function *fn, Value user, Value value);
/* The last operand takes its place. */
void operand_remove(Function *fn, Value user, uint32_t position);

/* Debug records follow once `old` is erased. */
void value_replace_uses(Function *fn, Value old, Value replacement);
/* Replaces all uses, and erases `old`. */
void instruction_replace(Function *fn, Value old, Value replacement);

/* A phi without operands, after the block's other phis. */
Value phi_create(Function *fn, Block block, Type type);
void phi_add(Function *fn, Value phi, Value value, Block predecessor);

static inline void value_set_name(Function *fn, Value value, const char *name) {
  notes_of(fn, value)->name = symbol_intern(fn->module, string_from(name));
}

/* NO_METADATA removes it. */
static inline void attachment_set(Function *fn, Value value, AttachmentKind kind, Metadata node) {
  NodeNotes *notes = notes_of(fn, value);
  notes->attachments = attachments_with(fn->module, notes->attachments, kind, node);
}
