/* The dominator tree and the reverse postorder of a function's reachable blocks.
 *
 * A snapshot: blocks that were created later count as unreachable. */
#pragma once

#include "ir/cfg.h"

typedef struct DominatorNode {
  Block parent;                    /* The immediate dominator. */
  Block first_child, next_sibling; /* Children are in reverse postorder. */
  uint32_t order;                  /* Position in reverse postorder, from 1; 0 if unreachable. */
  uint32_t enter, leave;           /* The preorder numbers, from 1, of its subtree: enter <= n < leave. */
  uint32_t depth;
} DominatorNode;

typedef struct Dominators {
  DominatorNode *nodes; /* By Block. */
  uint32_t block_limit;
  uint32_t count;           /* Of reachable blocks. */
  Block *reverse_postorder; /* Every block comes after its predecessors, back edges aside. */
  Block *preorder;          /* Of the tree. */
} Dominators;

const Dominators *dominators_compute(const Function *fn, Arena *arena);

static inline const DominatorNode *dominator_node(const Dominators *tree, Block block) {
  return &tree->nodes[block < tree->block_limit ? block : NO_BLOCK];
}

static inline bool is_reachable(const Dominators *tree, Block block) {
  return dominator_node(tree, block)->order;
}
static inline Block immediate_dominator(const Dominators *tree, Block block) {
  return dominator_node(tree, block)->parent;
}

/* A block dominates itself. False if either is unreachable. */
static inline bool dominates(const Dominators *tree, Block above, Block below) {
  const DominatorNode *node = dominator_node(tree, above);
  return dominator_node(tree, below)->enter - node->enter < node->leave - node->enter;
}

/* Of two reachable blocks. */
Block common_dominator(const Dominators *tree, Block a, Block b);
/* Whether every path to `below` takes the one edge from `source` to `target`. */
bool edge_dominates(const Function *fn, const Dominators *tree, Block source, Block target, Block below);
/* Whether the value may be an operand of an instruction inserted at the position. Within one block this
 * takes time in proportion to the distance. */
bool is_available_at(const Function *fn, const Dominators *tree, Value value, Position position);
