/* Builds the tree with the Semi-NCA algorithm (Georgiadis, Tarjan and Werneck), without recursion.
 *
 * While it runs, a vertex is a block's number in the depth-first preorder, from 1. */
#include "analysis/dominators.h"

typedef struct Vertex {
  Block block;
  Use next_operand, operand_end; /* Of its terminator, for the depth-first search. */
  uint32_t dominator;            /* Starts as the parent in the search. */
  uint32_t semi;
  uint32_t ancestor, least_semi; /* In the path-compressed forest. */
  uint32_t last_arrival;
} Vertex;

/* An edge from a later vertex. Few are, so listing them spares a walk over all predecessors. */
typedef struct Arrival {
  uint32_t source, previous;
} Arrival;

typedef struct Search {
  const Function *fn;
  Arena *arena;
  Vertex *vertices;
  uint32_t *vertex_of; /* By Block. */
  uint32_t *path;
  uint32_t count;
  Array(Arrival) arrivals; /* From 1. */
} Search;

static uint32_t discover(Search *search, Block block, uint32_t parent) {
  const Node *terminator = node_of(search->fn, block_terminator(search->fn, block));
  uint32_t vertex = ++search->count;
  search->vertex_of[block] = vertex;
  search->vertices[vertex] =
      (Vertex){.block = block,
               .next_operand = terminator->operands + (terminator->operation.op == OP_BRANCH),
               .operand_end = terminator->operands + terminator->operand_count,
               .dominator = parent,
               .semi = parent,
               .ancestor = parent,
               .least_semi = vertex};
  return vertex;
}

static void note_edge(Search *search, uint32_t source, uint32_t target) {
  Vertex *vertex = &search->vertices[target];
  if (source <= target) {
    vertex->semi = MIN(vertex->semi, source);
    return;
  }
  array_push(search->arena, &search->arrivals, (Arrival){source, vertex->last_arrival});
  vertex->last_arrival = search->arrivals.count - 1;
}

/* Fills the order from its end backward, and returns its start. */
static Block *search_depth_first(Search *search, Block *order) {
  const Function *fn = search->fn;
  for (uint32_t current = discover(search, fn->entry, 0); current;) {
    Vertex *vertex = &search->vertices[current];
    if (vertex->next_operand >= vertex->operand_end) {
      *--order = vertex->block;
      current = vertex->dominator;
      continue;
    }
    const Node *label = node_of(fn, use_row(fn, vertex->next_operand++)->value);
    if (label->operation.op != OP_LABEL) continue;
    if (search->vertex_of[label->block]) note_edge(search, current, search->vertex_of[label->block]);
    else current = discover(search, label->block, current);
  }
  return order;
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
    for (uint32_t arrival = vertex->last_arrival; arrival;
         arrival = search->arrivals.items[arrival].previous) {
      uint32_t candidate = evaluate(search, search->arrivals.items[arrival].source, current);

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
  Block *order = arena_allocate(arena, limit * sizeof(Block));
  tree->preorder = arena_allocate(arena, limit * sizeof(Block));

  ArenaMark mark = arena_mark(arena);
  Search search = {
      .fn = fn,
      .arena = arena,
      .vertices = arena_allocate(arena, limit * sizeof(Vertex)),
      .vertex_of = arena_new(arena, uint32_t, limit),
      .path = arena_allocate(arena, limit * sizeof(uint32_t)),
  };
  array_reserve(arena, &search.arrivals, limit);
  search.arrivals.count = 1;
  tree->reverse_postorder = search_depth_first(&search, order + limit);
  tree->count = search.count;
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
