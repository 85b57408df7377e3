/* Copies instructions and regions of blocks, within a function or from another.
 *
 * A cloner remembers the copy of each value and block, and gives later copies those as operands. Debug
 * records are copied along, and a copied `noalias.scope.decl` declares new scopes for the copies after it.
 * Uses outside the region keep the originals: put loops in LCSSA form first, or repair them with ssa.h. The
 * caller checks `can_duplicate`. */
#pragma once

#include "ir/ir.h"

/* Start one as `(Cloner){.fn = fn, .arena = arena}`, and take a new one for each copy. */
typedef struct Cloner {
  Function *fn;
  Arena *arena;
  bool folds; /* A copy that simplifies to a constant or an older value is left out. */
  /* `clone_blocks` also decides branches on constants, and leaves out the blocks and phis that this makes
   * needless. The region must be reducible, in reverse postorder, and entered only at its first block. */
  bool prunes;
  Map values, scopes;

  /* See `cloner_from`. */
  Function *source;
  Value *foreign_values;
} Cloner;

/* Copies from another function, whose arguments the caller maps. All alias scopes are renewed. */
Cloner cloner_from(Function *source, Function *fn, Arena *arena);

/* Makes `copy` stand for `original` from now on. An instruction that is mapped beforehand is not copied. */
static inline void clone_map(Cloner *cloner, Value original, Value copy) {
  if (cloner->source) cloner->foreign_values[original] = copy;
  else map_set(cloner->arena, &cloner->values, original, copy);
}

/* None if there is none. */
static inline Value copy_of(const Cloner *cloner, Value original) {
  return cloner->source ? cloner->foreign_values[original] : (Value)map_get(&cloner->values, original);
}

/* Within one function, these two give the original if it has no copy. */
static inline Value cloned_value(const Cloner *cloner, Value original) {
  Value copy = copy_of(cloner, original);
  return copy ? copy : original;
}

static inline Block cloned_block(const Cloner *cloner, Block original) {
  return block_of(cloner->fn, cloned_value(cloner, block_label(cloner->fn, original)));
}

/* What stands for an operand in the copy, also if it comes from another function. */
Value clone_operand(Cloner *cloner, Value value);

/* Copies anything but a phi, and returns what now stands for it. A terminator's targets gain nothing in
 * their phis: see `clone_outgoing_edges`. */
Value clone_instruction(Cloner *cloner, Value original, Position position);
/* Copies only the debug records that precede an instruction. */
void clone_records(Cloner *cloner, Value original, Position position);
/* `copy` now ends in a copy of the terminator of `original`, or in a jump to one of its targets. Gives the
 * phis of those targets that are not copies themselves an operand for each new edge. */
void clone_outgoing_edges(Cloner *cloner, Block original, Block copy);

/* Copies the blocks, each of which comes after those of them that dominate it, and places the copies before
 * `before`, or last. Edges within the region join the copies, and edges that leave it are added to their
 * targets' phis. Nothing enters the copy yet, but its phis list the same outside predecessors as the
 * originals, for the caller to retarget, rename or remove. */
void clone_blocks(Cloner *cloner, const Block *blocks, uint32_t count, Block before);

/* A new alias scope in the domain, or a new domain if that is none. */
Metadata alias_scope_create(Module *module, Metadata domain);
