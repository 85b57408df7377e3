/* Moves each loop's test from its top to its bottom:
 *
 *   while (test) body;    =>    if (test) do body; while (test);
 *
 * The header is copied into the preheader, and the original becomes the end of the loop. No block is added,
 * and among the others dominance stays as it was, so one analysis serves all the loops of a function. */
#include "loop/form.h"
#include "loop/licm.h"
#include "pass/clone.h"
#include "pass/ssa.h"

typedef struct Rotation {
  Function *fn;
  const Dominators *tree;
  Arena *arena;
  Block preheader, header, body, exit;
  bool may_skip;  /* The copy of the test is not known to enter the loop. */
  bool owns_exit; /* The header was the exit's only predecessor. */
} Rotation;

/* The successor of a two-way branch that stays in the loop while the other leaves, or none. */
static Block staying_successor(const Function *fn, const Loop *loop, Block block) {
  Value branch = block_terminator(fn, block);
  if (opcode_of(fn, branch) != OP_BRANCH) return NO_BLOCK;
  Block if_true = label_operand(fn, branch, 1), if_false = label_operand(fn, branch, 2);
  if (loop_contains(loop, if_true) == loop_contains(loop, if_false)) return NO_BLOCK;
  return loop_contains(loop, if_true) ? if_true : if_false;
}

/* Makes the test before a latch of at most `limit` harmless instructions the latch itself:
 *   for (;;) { ...; if (done) break; i++; }    =>    do { ...; i++; } while (!done); */
static bool absorb_latch(Function *fn, const Loop *loop, Block latch, uint32_t limit) {
  Block test = sole_predecessor(fn, latch);
  if (!test || innermost_loop(loop->forest, test) != loop || !staying_successor(fn, loop, test)) return false;
  if (block_row(fn, latch)->address) return false;
  Value jump = block_terminator(fn, latch), branch = block_terminator(fn, test);
  for (Value value = block_first(fn, latch); value != jump; value = next_instruction(fn, value))
    if (!limit-- || !can_speculate(fn, value) || is_call(fn, value)) return false;

  for (Value value; (value = block_first(fn, latch)) != jump;) {
    prepare_for_speculation(fn, value);
    instruction_move(fn, value, position_before(fn, branch));
  }
  attachment_set(fn, branch, ATTACHMENT_LOOP, attachment_of(fn, jump, ATTACHMENT_LOOP));
  phis_copy_edge(fn, loop->header, test, latch);
  edges_retarget(fn, test, latch, loop->header);
  block_erase(fn, latch);
  return true;
}

static bool header_is_small(const Function *fn, Block header, uint32_t limit) {
  uint32_t size = 0;
  FOR_EACH_INSTRUCTION (value, fn, header) {
    if (!can_duplicate(fn, value) || opcode_of(fn, value) == OP_ALLOCA) return false;
    size += opcode_of(fn, value) != OP_PHI && !intrinsic_has(intrinsic_of(fn, value), INTRINSIC_IS_FREE);
    if (size > limit) return false;
  }
  return true;
}

/* A scope that the header declares lasts for one iteration, which from now on begins with the body. The
 * header's own accesses will lie across two, so they leave the scopes. */
static void move_scope_declarations(const Rotation *rotation) {
  Function *fn = rotation->fn;
  bool is_scoped = false;
  FOR_EACH_INSTRUCTION (value, fn, rotation->header) {
    if (intrinsic_of(fn, value) == INTRINSIC_NOALIAS_SCOPE_DECL) {
      instruction_move(fn, value, position_after_phis(fn, rotation->body));
      is_scoped = true;
    } else if (is_scoped) {
      attachment_set(fn, value, ATTACHMENT_ALIAS_SCOPE, NO_METADATA);
      attachment_set(fn, value, ATTACHMENT_NOALIAS, NO_METADATA);
    }
  }
}

static bool is_cheap_to_repeat(const Function *fn, Value value) {
  Opcode op = opcode_of(fn, value);
  if (op == OP_SEXT || op == OP_ZEXT || op == OP_TRUNC)
    return opcode_of(fn, operand(fn, value, 0)) != OP_LOAD;
  return op == OP_GEP || (op == OP_ADD && is_constant(fn, operand(fn, value, 1)));
}

/* Gives the body its own `i + 4` or `&x[i]`, which would otherwise become a second phi beside that of i. */
static void repeat_in_body(const Rotation *rotation) {
  Function *fn = rotation->fn;
  for (Value value = block_terminator(fn, rotation->header); value; value = previous_instruction(fn, value)) {
    if (!is_cheap_to_repeat(fn, value)) continue;
    Value copy = NO_VALUE;
    FOR_EACH_USE (use, fn, value) {
      if (!dominates(rotation->tree, rotation->body, use_block(fn, use))) continue;
      if (!copy)
        instruction_insert(fn, copy = instruction_copy(fn, value), position_after_phis(fn, rotation->body));
      use_set(fn, use, copy);
    }
  }
}

static void copy_header(Rotation *rotation, Cloner *cloner) {
  Function *fn = rotation->fn;
  Block preheader = rotation->preheader, header = rotation->header;
  FOR_EACH_PHI (phi, fn, header) clone_map(cloner, phi, phi_value_from(fn, phi, preheader));
  terminator_erase(fn, preheader);
  FOR_EACH_INSTRUCTION (value, fn, header)
    if (opcode_of(fn, value) != OP_PHI) clone_instruction(cloner, value, position_at_end(preheader));
  clone_outgoing_edges(cloner, header, preheader);

  Value guard = block_terminator(fn, preheader);
  rotation->may_skip =
      target_for_constant(fn, guard, constant_of(fn, operand(fn, guard, 0))) != rotation->body;
  if (!rotation->may_skip) terminator_become_jump(fn, preheader, rotation->body);
}

/* The value as it arrives in one of the header's successors. */
static Value join_in(const Rotation *rotation, Block successor, Value original, Value twin) {
  Function *fn = rotation->fn;
  if (successor == rotation->exit && !rotation->may_skip) return original;
  Value phi = phi_create(fn, successor, type_of(fn, original));
  notes_of(fn, phi)->name = notes_of(fn, original)->name;
  phi_add(fn, phi, twin, rotation->preheader);
  phi_add(fn, phi, original, rotation->header);
  return phi;
}

/* Most uses lie under one successor, and need no search. Returns the value's phi in the body, if any. */
static Value repair_uses(const Rotation *rotation, Value original, Value twin) {
  Function *fn = rotation->fn;
  Value in_body = NO_VALUE, in_exit = NO_VALUE;
  SsaUpdater ssa = ssa_start(fn, rotation->arena, type_of(fn, original), notes_of(fn, original)->name);
  FOR_EACH_USE (use, fn, original) {
    Block block = use_block(fn, use);
    if (block == rotation->header) continue;
    if (rotation->owns_exit && dominates(rotation->tree, rotation->exit, block)) {
      if (!in_exit) in_exit = join_in(rotation, rotation->exit, original, twin);
      use_set(fn, use, in_exit);
      continue;
    }
    if (!in_body) in_body = join_in(rotation, rotation->body, original, twin);
    if (dominates(rotation->tree, rotation->body, block)) {
      use_set(fn, use, in_body);
      continue;
    }
    if (!ssa.at_end.count) {
      ssa_define(&ssa, rotation->header, original);
      ssa_define(&ssa, rotation->preheader, twin);
      ssa_define(&ssa, rotation->body, in_body);
    }
    ssa_rewrite_use(&ssa, use);
  }
  if (!in_body || has_uses(fn, in_body)) return in_body;
  instruction_erase(fn, in_body);
  return NO_VALUE;
}

/* In the body, the header's own values are by now those of the next iteration. */
static void repair_records(const Rotation *rotation, const Loop *loop, const Map *in_body) {
  Function *fn = rotation->fn;
  FOR_EACH_LOOP_BLOCK (block, loop) {
    if (block == loop->header) continue;
    FOR_EACH_INSTRUCTION (instruction, fn, block)
      FOR_EACH_RECORD (record, fn, instruction)
        for (uint32_t i = 0; i < record_row(fn, record)->value_count; i++) {
          Value value = record_value(fn, record, i), phi = (Value)map_get(in_body, value);
          if (block_of(fn, value) != loop->header) continue;
          value = phi ? phi : value_poison(fn, type_of(fn, value));
          fn->record_values.items[record_row(fn, record)->first_value + i] = value;
        }
  }
}

static void rotate(Rotation *rotation, const Loop *loop, Block latch) {
  Function *fn = rotation->fn;
  Block header = rotation->header;
  Cloner cloner = {.fn = fn, .arena = rotation->arena, .folds = true};
  move_scope_declarations(rotation);
  repeat_in_body(rotation);
  copy_header(rotation, &cloner);
  Map in_body = {};
  FOR_EACH_INSTRUCTION (value, fn, header) {
    Value phi = repair_uses(rotation, value, cloned_value(&cloner, value));
    if (phi && fn->has_weak_references) map_set(rotation->arena, &in_body, value, phi);
  }
  if (fn->has_weak_references && !loop_is_too_tall(loop)) repair_records(rotation, loop, &in_body);
  FOR_EACH_PHI (phi, fn, header) instruction_replace(fn, phi, operand(fn, phi, 0));

  Value jump = block_terminator(fn, latch);
  attachment_set(fn, block_terminator(fn, header), ATTACHMENT_LOOP, attachment_of(fn, jump, ATTACHMENT_LOOP));
  attachment_set(fn, jump, ATTACHMENT_LOOP, NO_METADATA);
  block_move(fn, header, block_row(fn, latch)->next);
}

static bool try_to_rotate(PassContext *context, Function *fn, const Dominators *tree, const Loop *loop,
                          Block latch) {
  Rotation rotation = {.fn = fn, .tree = tree, .arena = context->scratch, .header = loop->header};
  rotation.preheader = loop_preheader(fn, loop);
  rotation.body = staying_successor(fn, loop, loop->header);
  if (!rotation.preheader || !rotation.body || !sole_predecessor(fn, rotation.body)) return false;
  /* Where size is all, only a comparison and its branch are worth a copy. */
  bool is_minimal = context->options->size_level > 1 || function_has(fn, ATTRIBUTE_MINSIZE);
  if (block_row(fn, loop->header)->address ||
      !header_is_small(fn, loop->header, is_minimal ? 2 : LIMIT_ROTATED_HEADER))
    return false;
  FOR_EACH_SUCCESSOR (successor, fn, loop->header)
    if (successor != rotation.body) rotation.exit = successor;
  rotation.owns_exit = sole_predecessor(fn, rotation.exit);
  rotate(&rotation, loop, latch);
  return true;
}

bool rotate_loops(PassContext *context, Function *fn) {
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  /* With its bound computed once, a loop's guard and its test are seen to agree. */
  Aliases aliases = {.fn = fn, .arena = context->scratch};
  for (uint32_t i = 0; i < forest->count; i++)
    if (loop_preheader(fn, forest->loops[i]) && jump_target(fn, loop_latch(fn, forest->loops[i])))
      changed |= hoist_from_header(&aliases, tree, forest->loops[i]);

  BlockArray old_headers = {};
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    Block latch = loop_latch(fn, loop);
    if (!latch || !REWRITE(context, jump_target(fn, latch))) continue;
    /* A loop that becomes one block, or that has only an empty latch after its test, needs no copy. */
    if (absorb_latch(fn, loop, latch, loop->block_count == 2)) changed = true;
    else if (try_to_rotate(context, fn, tree, loop, latch))
      array_push(context->scratch, &old_headers, loop->header);
    else changed |= absorb_latch(fn, loop, latch, 2);
  }
  for (uint32_t i = 0; i < old_headers.count; i++) block_merge_into_predecessor(fn, old_headers.items[i]);
  return changed || old_headers.count;
}
