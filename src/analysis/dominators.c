/* Builds the tree with the Semi-NCA algorithm (Georgiadis, Tarjan and Werneck), without recursion.
 *
 * While it runs, a vertex is a block's number in the depth-first preorder, from 1. */
#include "analysis/dominators.h"

typedef struct Vertex {
  Block block;
  Use next_edge;      /* For the depth-first search. */
  uint32_t dominator; /* Starts as the parent in the search. */
  uint32_t semi;
  uint32_t ancestor, least_semi; /* In the path-compressed forest. */
} Vertex;

typedef struct Search {
  const Function *fn;
  Vertex *vertices;
  uint32_t *vertex_of; /* By Block. */
  uint32_t *path;
  uint32_t count;
} Search;

static uint32_t discover(Search *search, Block block, uint32_t parent) {
  uint32_t vertex = ++search->count;
  search->vertex_of[block] = vertex;
  search->vertices[vertex] =
      (Vertex){.block = block, .dominator = parent, .semi = vertex, .ancestor = parent, .least_semi = vertex};
  return vertex;
}

static void search_depth_first(Search *search, Block *postorder) {
  const Function *fn = search->fn;
  for (uint32_t current = discover(search, fn->entry, 0); current;) {
    Vertex *vertex = &search->vertices[current];
    Use edge = edge_at_or_after(fn, vertex->block, vertex->next_edge);
    vertex->next_edge = edge + 1;
    if (!edge) {
      *postorder++ = vertex->block;
      current = vertex->dominator;
    } else if (!search->vertex_of[edge_target(fn, edge)]) {
      current = discover(search, edge_target(fn, edge), current);
    }
  }
}

/* The least semidominator on the forest path above `vertex`, among the vertices after `limit`. */
static uint32_t evaluate(Search *search, uint32_t vertex, uint32_t limit) {
  Vertex *vertices = search->vertices;
  uint32_t length = 0;
  for (uint32_t step = vertex; vertices[step].ancestor > limit; step = vertices[step].ancestor)
    search->path[length++] = step;
  while (length) {
    Vertex *step = &vertices[search->path[--length]];
    step->least_semi = MIN(step->least_semi, vertices[step->ancestor].least_semi);
    step->ancestor = vertices[step->ancestor].ancestor;
  }
  return vertices[vertex].least_semi;
}

static void find_dominators(Search *search) {
  Vertex *vertices = search->vertices;
  for (uint32_t current = search->count; current > 1; current--) {
    Vertex *vertex = &vertices[current];
    FOR_EACH_PREDECESSOR (predecessor, search->fn, vertex->block) {
      uint32_t source = search->vertex_of[predecessor];
      if (!source) continue;
      uint32_t candidate = source <= current ? source : evaluate(search, source, current);
      vertex->semi = MIN(vertex->semi, candidate);
    }
    vertex->least_semi = vertex->semi;
  }
  for (uint32_t current = 2; current <= search->count; current++) {
    Vertex *vertex = &vertices[current];
    while (vertex->dominator > vertex->semi) vertex->dominator = vertices[vertex->dominator].dominator;
  }
}

/* A parent precedes its children in reverse postorder, so one walk each way sizes and numbers the subtrees.
 */
static void number_tree(Dominators *tree) {
  DominatorNode *nodes = tree->nodes;
  for (uint32_t i = tree->count; i-- > 0;) {
    Block block = tree->reverse_postorder[i];
    DominatorNode *node = &nodes[block];
    node->order = i + 1;
    node->leave++; /* The subtree's size, for now. */
    if (!node->parent) continue;
    nodes[node->parent].leave += node->leave;
    node->next_sibling = nodes[node->parent].first_child;
    nodes[node->parent].first_child = block;
  }
  nodes[tree->reverse_postorder[0]].enter = 1;
  for (uint32_t i = 0; i < tree->count; i++) {
    Block block = tree->reverse_postorder[i];
    DominatorNode *node = &nodes[block];
    tree->preorder[node->enter - 1] = block;
    node->leave += node->enter;
    uint32_t next = node->enter + 1;
    for (Block child = node->first_child; child; child = nodes[child].next_sibling) {
      nodes[child].enter = next;
      nodes[child].depth = node->depth + 1;
      next += nodes[child].leave;
    }
  }
}

const Dominators *dominators_compute(const Function *fn, Arena *arena) {
  uint32_t limit = fn->blocks.count;
  Dominators *tree = arena_new(arena, Dominators, 1);
  tree->block_limit = limit;
  tree->nodes = arena_new(arena, DominatorNode, limit);
  tree->reverse_postorder = arena_allocate(arena, limit * sizeof(Block));
  tree->preorder = arena_allocate(arena, limit * sizeof(Block));

  ArenaMark mark = arena_mark(arena);
  Search search = {
      .fn = fn,
      .vertices = arena_allocate(arena, limit * sizeof(Vertex)),
      .vertex_of = arena_new(arena, uint32_t, limit),
      .path = arena_allocate(arena, limit * sizeof(uint32_t)),
  };
  Block *order = tree->reverse_postorder;
  search_depth_first(&search, order);
  tree->count = search.count;
  for (uint32_t i = 0; i < tree->count / 2; i++) SWAP(order[i], order[tree->count - 1 - i]);
  find_dominators(&search);
  for (uint32_t i = 2; i <= search.count; i++)
    tree->nodes[search.vertices[i].block].parent = search.vertices[search.vertices[i].dominator].block;
  arena_release(arena, mark);

  number_tree(tree);
  return tree;
}

Block common_dominator(const Dominators *tree, Block a, Block b) {
  if (dominator_node(tree, a)->depth > dominator_node(tree, b)->depth) SWAP(a, b);
  while (a && !dominates(tree, a, b)) a = immediate_dominator(tree, a);
  return a;
}

bool edge_dominates(const Function *fn, const Dominators *tree, Block source, Block target, Block below) {
  if (!dominates(tree, target, below)) return false;
  uint32_t edges_from_source = 0;
  FOR_EACH_PREDECESSOR (predecessor, fn, target) {
    if (predecessor == source) edges_from_source++;
    else if (predecessor >= tree->block_limit ||
             (is_reachable(tree, predecessor) && !dominates(tree, target, predecessor)))
      return false;
  }
  return edges_from_source == 1;
}

/* Searches from both instructions at once, and so stops at the nearer of the other one and the block's end.
 */
static bool precedes(const Function *fn, Value a, Value b) {
  for (Value after_a = a, after_b = b;; after_b = next_instruction(fn, after_b)) {
    if (after_b == a) return false;
    after_a = next_instruction(fn, after_a);
    if (after_a == b || !after_b) return true;
    if (!after_a) return false;
  }
}

bool is_available_at(const Function *fn, const Dominators *tree, Value value, Position position) {
  if (!is_instruction(fn, value)) return true;
  Block block = block_of(fn, value);
  if (opcode_of(fn, value) == OP_INVOKE)
    return edge_dominates(fn, tree, block, edge_target(fn, edge_at_or_after(fn, block, NO_USE)),
                          position.block);
  if (block != position.block) return dominates(tree, block, position.block);
  return !position.before || precedes(fn, value, position.before);
}
