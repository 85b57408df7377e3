/* Packs: scalars of one block that become the lanes of one vector, and the trees that they form.
 *
 * A tree grows from its root towards the operands for as long as the lanes do the same thing. Its scalars are
 * not erased, only left unused, so whatever else needs one keeps it, and no lane is ever extracted. */
#pragma once

#include "analysis/alias.h"
#include "simplify/builder.h"
#include "target/target.h"

enum { MAX_PACK_LANES = 64, MAX_PACK_OPERANDS = 3 };

typedef enum PackKind {
  PACK_GATHER, /* Put together lane by lane; constants and repeats included. */
  PACK_LOAD,   /* Neighbours in memory, in any order. */
  PACK_OPERATION,
} PackKind;

typedef struct Pack {
  PackKind kind;
  const Value *lanes;
  struct Pack *operands[MAX_PACK_OPERANDS]; /* Null for a literal that stays scalar. */
  Value last_load;                          /* Where the vector load goes. */

  int32_t *order; /* Each lane's position in memory. */
  Value vector;   /* Once emitted. */
} Pack;

/* What lasts for a block. */
typedef struct Packer {
  Function *fn;
  Arena *arena;
  const Target *target;
  Aliases aliases;
  Block block;
  IndexArray positions; /* By Value; 0 for what is new. */
} Packer;

typedef struct PackTree {
  Packer *packer;
  uint32_t lane_count;
  const Value *sinking; /* If set: `lane_count` stores that will move below all of the tree's loads. */
  Array(Pack *)packs; /* Users before operands. */
} PackTree;

static inline uint32_t position_in_block(const Packer *packer, Value value) {
  return value < packer->positions.count ? packer->positions.items[value] : 0;
}

Pack *pack_values(PackTree *tree, const Value *lanes);
/* The scalar work that the tree saves, less its own. `roots` are the instructions that will go anyway. */
int pack_gain(const PackTree *tree, const Value *roots, uint32_t root_count);
Value pack_emit(const PackTree *tree, Pack *pack, Builder *builder);

/* The first load that a value is computed from, or none: a guess at which lane it belongs in. */
Value leading_load(const Function *fn, Value value);
