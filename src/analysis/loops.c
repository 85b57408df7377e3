/* Finds loops from the inside out: each header claims, backwards from its back edges, the blocks and the
 * outermost loops that nobody has claimed yet. A second walk lays all loops' blocks out in one array. */
#include "analysis/loops.h"

/* A Loop with the state needed to build it. */
typedef struct Draft {
  Loop loop;
  struct Draft *outermost; /* Leads to the outermost loop found so far around this one. */
  uint32_t next_block, next_index;
} Draft;

typedef struct Finder {
  const Function *fn;
  const Dominators *tree;
  Arena *arena;
  Loops *forest;
  BlockArray pending;
} Finder;

static Draft *draft_of(const Loops *forest, Block block) { return (Draft *)forest->innermost[block]; }

static Draft *find_outermost(Draft *draft) {
  while (draft->outermost != draft) draft = draft->outermost = draft->outermost->outermost;
  return draft;
}

static void push_predecessors(Finder *finder, Block block) {
  FOR_EACH_PREDECESSOR (predecessor, finder->fn, block)
    if (is_reachable(finder->tree, predecessor)) array_push(finder->arena, &finder->pending, predecessor);
}

static void claim_body(Finder *finder, Block header) {
  Loops *forest = finder->forest;
  Draft *draft = arena_new(finder->arena, Draft, 1);
  *draft = (Draft){.loop = {.header = header, .block_count = 1, .forest = forest}, .outermost = draft};
  forest->innermost[header] = &draft->loop;
  forest->count++;
  while (finder->pending.count) {
    Block block = array_pop(&finder->pending);
    if (!forest->innermost[block]) {
      forest->innermost[block] = &draft->loop;
      draft->loop.block_count++;
      push_predecessors(finder, block);
      continue;
    }
    Draft *inner = find_outermost(draft_of(forest, block));
    if (inner == draft) continue;
    inner->outermost = draft;
    inner->loop.parent = &draft->loop;
    draft->loop.height = MAX(draft->loop.height, inner->loop.height + 1);
    draft->loop.block_count += inner->loop.block_count;
    draft->loop.descendant_count += inner->loop.descendant_count + 1;
    push_predecessors(finder, inner->loop.header);
  }
}

/* Gives a loop its share of its parent's blocks and indices. */
static void place_loop(Loops *forest, Draft *draft, Draft *parent, const Block *blocks) {
  Loop *loop = &draft->loop;
  draft->next_block = parent->next_block;
  draft->next_index = parent->next_index;
  parent->next_block += loop->block_count;
  parent->next_index += loop->descendant_count + 1;
  loop->blocks = blocks + draft->next_block;
  loop->index = draft->next_index + loop->descendant_count;
  loop->depth = parent->loop.depth + 1;
  forest->loops[loop->index] = loop;
}

static void lay_out(Finder *finder) {
  Loops *forest = finder->forest;
  Block *blocks = arena_new(finder->arena, Block, finder->tree->count);
  forest->loops = arena_new(finder->arena, Loop *, forest->count);
  Draft root = {};
  for (uint32_t i = 0; i < finder->tree->count; i++) {
    Block block = finder->tree->reverse_postorder[i];
    Draft *draft = draft_of(forest, block);
    if (!draft) continue;
    if (draft->loop.header == block)
      place_loop(forest, draft, draft->loop.parent ? (Draft *)draft->loop.parent : &root, blocks);
    blocks[draft->next_block++] = block;
  }
  for (uint32_t i = forest->count; i-- > 0;) {
    Loop *loop = forest->loops[i];
    if (!loop->parent) continue;
    loop->next_sibling = loop->parent->first_child;
    loop->parent->first_child = loop;
  }
}

const Loops *loops_compute(const Function *fn, const Dominators *tree, Arena *arena) {
  Loops *forest = arena_new(arena, Loops, 1);
  forest->block_limit = tree->block_limit;
  forest->innermost = arena_new(arena, Loop *, tree->block_limit);
  Finder finder = {.fn = fn, .tree = tree, .arena = arena, .forest = forest};
  for (uint32_t i = tree->count; i-- > 0;) {
    Block header = tree->reverse_postorder[i];
    FOR_EACH_PREDECESSOR (predecessor, fn, header) {
      if (dominator_node(tree, predecessor)->order <= i) continue;
      if (dominates(tree, header, predecessor)) array_push(arena, &finder.pending, predecessor);
      else forest->has_irreducible_cycle = true;
    }
    if (finder.pending.count) claim_body(&finder, header);
  }
  if (forest->count) lay_out(&finder);
  return forest;
}

/* The source of the header's only edge from inside the loop, or from outside it. */
static Block only_predecessor(const Function *fn, const Loop *loop, bool inside) {
  Block found = NO_BLOCK;
  FOR_EACH_PREDECESSOR (predecessor, fn, loop->header) {
    if (loop_contains(loop, predecessor) != inside) continue;
    if (found) return NO_BLOCK;
    found = predecessor;
  }
  return found;
}

Block loop_entering_block(const Function *fn, const Loop *loop) { return only_predecessor(fn, loop, false); }
Block loop_latch(const Function *fn, const Loop *loop) { return only_predecessor(fn, loop, true); }

Block loop_preheader(const Function *fn, const Loop *loop) {
  Block entering = loop_entering_block(fn, loop);
  return entering && jump_target(fn, entering) ? entering : NO_BLOCK;
}

Value phi_increment(const Function *fn, const Loop *loop, Value phi) {
  if (operand_count(fn, phi) != 2) return NO_VALUE;
  Value next = operand(fn, phi, loop_contains(loop, phi_block(fn, phi, 1)));
  Opcode op = opcode_of(fn, next);
  if ((op != OP_ADD && op != OP_SUB && op != OP_GEP) || operand_count(fn, next) != 2) return NO_VALUE;
  return operand(fn, next, 0) == phi && is_loop_invariant(fn, loop, operand(fn, next, 1)) ? next : NO_VALUE;
}

EdgeArray loop_exit_edges(const Function *fn, const Loop *loop, Arena *arena) {
  EdgeArray edges = {};
  FOR_EACH_LOOP_BLOCK (block, loop)
    for (Use edge = NO_USE; (edge = edge_at_or_after(fn, block, edge)); edge++)
      if (!loop_contains(loop, edge_target(fn, edge))) array_push(arena, &edges, edge);
  return edges;
}

Metadata loop_id(const Function *fn, const Loop *loop) {
  Metadata id = NO_METADATA;
  FOR_EACH_PREDECESSOR (predecessor, fn, loop->header) {
    if (!loop_contains(loop, predecessor)) continue;
    Metadata own = attachment_of(fn, block_terminator(fn, predecessor), ATTACHMENT_LOOP);
    if (!own || (id && own != id)) return NO_METADATA;
    id = own;
  }
  return id;
}

static String hint_name(const Module *module, Metadata hint) {
  return metadata_as_string(module, metadata_operand(module, hint, 0));
}

Metadata loop_hint(const Module *module, Metadata id, const char *name) {
  for (uint32_t i = 1; i < metadata_operand_count(module, id); i++)
    if (string_is(hint_name(module, metadata_operand(module, id, i)), name))
      return metadata_operand(module, id, i);
  return NO_METADATA;
}

Metadata loop_id_with_hint(Module *module, Metadata id, Metadata hint) {
  ArenaMark mark = arena_mark(&module->scratch);
  Metadata fresh = metadata_reserve(module);
  IndexArray fields = {};
  array_push(&module->scratch, &fields, fresh);
  for (uint32_t i = 1; i < metadata_operand_count(module, id); i++) {
    Metadata entry = metadata_operand(module, id, i);
    if (!string_equal(hint_name(module, entry), hint_name(module, hint)))
      array_push(&module->scratch, &fields, entry);
  }
  array_push(&module->scratch, &fields, hint);
  metadata_define(module, fresh, METADATA_TUPLE, true, fields.items, fields.count);
  arena_release(&module->scratch, mark);
  return fresh;
}
