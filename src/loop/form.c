#include "loop/form.h"

#include "pass/ssa.h"

/* The distinct predecessors of a block that are inside the loop, or outside it. Empty if one cannot be
 * given another target. */
static BlockArray movable_predecessors(const Function *fn, const Loop *loop, Block block, bool inside,
                                       Arena *arena) {
  BlockArray found = {};
  Map is_listed = {};
  FOR_EACH_PREDECESSOR (predecessor, fn, block) {
    if (loop_contains(loop, predecessor) != inside || map_get(&is_listed, predecessor)) continue;
    if (!edge_can_split(fn, predecessor, block)) return (BlockArray){};
    map_set(arena, &is_listed, predecessor, true);
    array_push(arena, &found, predecessor);
  }
  return found;
}

/* The new block has the old one's name, if any, and a suffix. */
static Block split_off(Function *fn, Block block, BlockArray predecessors, const char *suffix, Arena *arena) {
  if (!predecessors.count) return NO_BLOCK;
  Block middle = block_split_predecessors(fn, block, predecessors.items, predecessors.count);
  String name = symbol_text(fn->module, notes_of(fn, block_label(fn, block))->name);
  if (name.length)
    value_set_name(fn, block_label(fn, middle),
                   arena_format(arena, "%.*s.%s", STRING_ARGUMENTS(name), suffix).bytes);
  return middle;
}

Block loop_ensure_preheader(Function *fn, const Loop *loop, Arena *arena) {
  Block preheader = loop_preheader(fn, loop);
  if (preheader) return preheader;
  return split_off(fn, loop->header, movable_predecessors(fn, loop, loop->header, false, arena), "preheader",
                   arena);
}

/* Moves the !llvm.loop of back edges that now pass through `latch` there. */
static void move_loop_id(Function *fn, BlockArray old_latches, Block latch, Metadata id) {
  for (uint32_t i = 0; id && i < old_latches.count; i++)
    attachment_set(fn, block_terminator(fn, old_latches.items[i]), ATTACHMENT_LOOP, NO_METADATA);
  attachment_set(fn, block_terminator(fn, latch), ATTACHMENT_LOOP, id);
}

Block loop_ensure_latch(Function *fn, const Loop *loop, Arena *arena) {
  Block latch = loop_latch(fn, loop);
  if (latch) return latch;
  Metadata id = loop_id(fn, loop);
  BlockArray sources = movable_predecessors(fn, loop, loop->header, true, arena);
  latch = split_off(fn, loop->header, sources, "backedge", arena);
  if (!latch) return NO_BLOCK;
  block_move(fn, latch, block_row(fn, sources.items[0])->next);
  move_loop_id(fn, sources, latch, id);
  return latch;
}

static bool is_dedicated(const Function *fn, const Loop *loop, Block exit) {
  FOR_EACH_PREDECESSOR (predecessor, fn, exit)
    if (!loop_contains(loop, predecessor)) return false;
  return true;
}

LoopShape loop_shape(const Function *fn, const Loop *loop, Arena *arena) {
  LoopShape shape = {
      loop_preheader(fn, loop), loop_latch(fn, loop), loop_exit_edges(fn, loop, arena), {}, true};
  Map is_listed = {};
  for (uint32_t i = 0; i < shape.exit_edges.count; i++) {
    Block exit = edge_target(fn, shape.exit_edges.items[i]);
    if (map_get(&is_listed, exit)) continue;
    if (shape.exit_edges.count > 1) map_set(arena, &is_listed, exit, true);
    array_push(arena, &shape.exits, exit);
    shape.has_dedicated_exits &= is_dedicated(fn, loop, exit);
  }
  return shape;
}

bool loop_ensure_dedicated_exits(Function *fn, const Loop *loop, Arena *arena) {
  BlockArray exits = loop_shape(fn, loop, arena).exits;
  bool are_dedicated = true;
  for (uint32_t i = 0; i < exits.count; i++) {
    Block exit = exits.items[i];
    if (!is_dedicated(fn, loop, exit))
      are_dedicated &=
          !!split_off(fn, exit, movable_predecessors(fn, loop, exit, true, arena), "loopexit", arena);
  }
  return are_dedicated;
}

/* Gives each loop that leads to `target` from its own blocks an exit of its own, which the loops around it
 * then share. Taking one target at a time visits each edge once, however many loops leave for it. */
static void dedicate_target(Function *fn, const Loops *forest, Block target, Arena *arena) {
  typedef struct Group {
    BlockArray sources;
    bool is_stuck;
  } Group;
  Array(Group) groups = {};
  Map group_of_loop = {}, is_listed = {};
  bool has_other_edges = false;
  FOR_EACH_PREDECESSOR (source, fn, target) {
    const Loop *loop = innermost_loop(forest, source);
    if (!loop || loop_contains(loop, target)) {
      has_other_edges = true;
    } else if (!map_get(&is_listed, source)) {
      map_set(arena, &is_listed, source, true);
      if (!map_get(&group_of_loop, loop->index)) {
        array_push(arena, &groups, (Group){});
        map_set(arena, &group_of_loop, loop->index, groups.count);
      }
      Group *group = &groups.items[map_get(&group_of_loop, loop->index) - 1];
      array_push(arena, &group->sources, source);
      group->is_stuck |= !edge_can_split(fn, source, target);
    }
  }
  for (uint32_t i = 0; groups.count + has_other_edges > 1 && i < groups.count; i++)
    if (!groups.items[i].is_stuck) split_off(fn, target, groups.items[i].sources, "loopexit", arena);
}

/* Exits come first: an edge that leaves an inner loop for an outer header then has a block of its own, and no
 * branch serves as the latch of two loops. */
bool simplify_loops(PassContext *context, Function *fn) {
  if (fn->entry == fn->last_block || !loops_of(context, fn)->count) return false;
  if (context->simple_loops == loops_of(context, fn)) return false;
  uint32_t version = fn->cfg_version;
  prune_unreachable(context, fn);
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  for (uint32_t i = 0; i < tree->count; i++)
    if (!sole_predecessor(fn, tree->reverse_postorder[i]))
      dedicate_target(fn, forest, tree->reverse_postorder[i], context->scratch);
  forest = loops_of(context, fn);
  for (uint32_t i = 0; i < forest->count; i++) {
    loop_ensure_preheader(fn, forest->loops[i], context->scratch);
    loop_ensure_latch(fn, forest->loops[i], context->scratch);
  }
  context->simple_loops = loops_of(context, fn);
  return fn->cfg_version != version;
}

/* ---- LCSSA ---- */

typedef struct Closer {
  Function *fn;
  const Dominators *tree;
  const Loop *loop;
  BlockArray exits;
  Arena *arena;
} Closer;

static bool reaches_exit(const Closer *closer, Value value, Block exit) {
  const Function *fn = closer->fn;
  Block home = block_of(fn, value);
  bool is_invoke = opcode_of(fn, value) == OP_INVOKE;
  Block available = is_invoke ? invoke_normal_block(fn, value) : home;
  FOR_EACH_PREDECESSOR (predecessor, fn, exit)
    if (is_invoke && predecessor == home ? exit != available
                                         : !dominates(closer->tree, available, predecessor))
      return false;
  return true;
}

/* `phis` holds those that the value has so far, by the exit's position. */
static Value exit_phi(const Closer *closer, Value value, Value *phis, uint32_t position) {
  Function *fn = closer->fn;
  if (phis[position]) return phis[position];
  Block exit = closer->exits.items[position];
  Value phi = phi_create(fn, exit, type_of(fn, value));
  String name = symbol_text(fn->module, notes_of(fn, value)->name);
  if (name.length)
    value_set_name(fn, phi, arena_format(closer->arena, "%.*s.lcssa", STRING_ARGUMENTS(name)).bytes);
  FOR_EACH_PREDECESSOR (predecessor, fn, exit) phi_add(fn, phi, value, predecessor);
  return phis[position] = phi;
}

/* The position of an exit that is known to dominate the block, or the number of exits. */
static uint32_t exit_above(const Closer *closer, Block block) {
  uint32_t position = 0;
  while (closer->exits.count > 1 && position < closer->exits.count &&
         closer->exits.items[position] != block &&
         !dominates(closer->tree, closer->exits.items[position], block))
    position++;
  return position;
}

static bool close_value(const Closer *closer, Value value) {
  Function *fn = closer->fn;
  Value *phis = nullptr;
  SsaUpdater ssa = ssa_start(fn, closer->arena, type_of(fn, value), notes_of(fn, value)->name);
  FOR_EACH_USE (use, fn, value) {
    Block block = use_block(fn, use);
    if (loop_contains(closer->loop, block)) continue;
    if (!phis) phis = arena_new(closer->arena, Value, closer->exits.count);
    uint32_t position = exit_above(closer, block);
    if (block < closer->tree->block_limit && !is_reachable(closer->tree, block)) {
      use_set(fn, use, value_poison(fn, type_of(fn, value)));
    } else if (position < closer->exits.count) {
      use_set(fn, use, exit_phi(closer, value, phis, position));
    } else {
      for (uint32_t i = 0, count = ssa.at_end.count ? 0 : closer->exits.count; i < count; i++)
        if (reaches_exit(closer, value, closer->exits.items[i]))
          ssa_define(&ssa, closer->exits.items[i], exit_phi(closer, value, phis, i));
      ssa_rewrite_use(&ssa, use);
    }
  }
  for (uint32_t i = 0; phis && i < closer->exits.count; i++)
    if (phis[i] && !has_uses(fn, phis[i])) instruction_erase(fn, phis[i]);
  return phis;
}

bool loop_close(Function *fn, const Dominators *tree, const Loop *loop, Arena *arena) {
  LoopShape shape = loop_shape(fn, loop, arena);
  if (!shape.has_dedicated_exits) return false;
  Closer closer = {fn, tree, loop, shape.exits, arena};
  bool changed = false;
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (has_uses(fn, value) && type_of(fn, value) != TYPE_TOKEN) changed |= close_value(&closer, value);
  return changed;
}

bool close_loops(PassContext *context, Function *fn) {
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  for (uint32_t i = 0; i < forest->count; i++)
    if (!loop_is_too_tall(forest->loops[i]))
      changed |= loop_close(fn, dominators_of(context, fn), forest->loops[i], context->scratch);
  return changed;
}
