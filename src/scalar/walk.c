/* Drives the simplifying walk: the order of visits, the queue, dead code and dead edges. */
#include "scalar/walk.h"

#include "pass/limits.h"
#include "scalar/control.h"
#include "scalar/hints.h"
#include "simplify/simplify.h"

/* ---- Editing ---- */

void walk_revisit(Walk *walk, Value value) {
  ValueState *state = walk_state(walk, value);
  if (!state->stamp || state->is_queued) return;
  state->is_queued = true;
  ValueArray *queue = operand_count(walk->fn, value) > LIMIT_PHI_SIZE ? &walk->postponed : &walk->queue;
  array_push(walk->arena, queue, value);
}

static void revisit_users(Walk *walk, Value value) {
  FOR_EACH_USE (use, walk->fn, value) walk_revisit(walk, use_user(walk->fn, use));
}

/* A value that has lost a use may be dead, or open to the rules that want a single use. */
static void note_lost_use(Walk *walk, Value value) {
  Function *fn = walk->fn;
  if (!is_instruction(fn, value)) return;
  if (has_uses(fn, value) && !(walk->parts & PART_COMBINE && has_one_use(fn, value))) return;
  if (!has_uses(fn, value) || opcode_of(fn, value) == OP_PHI) walk_revisit(walk, value);
  revisit_users(walk, value);
}

void walk_set_operand(Walk *walk, Value user, uint32_t position, Value value) {
  Value old = operand(walk->fn, user, position);
  operand_set(walk->fn, user, position, value);
  note_lost_use(walk, old);
  walk->changed = true;
}

void walk_erase(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  if (instruction == walk->cursor) walk->cursor = next_instruction(fn, instruction);
  for (uint32_t position = 0; position < operand_count(fn, instruction); position++)
    if (is_instruction(fn, operand(fn, instruction, position)))
      walk_set_operand(walk, instruction, position, NO_VALUE);
  instruction_erase(fn, instruction);
  walk->changed = true;
}

static void replace(Walk *walk, Value instruction, Value replacement, Value first_new) {
  Function *fn = walk->fn;
  if (replacement >= first_new && is_instruction(fn, replacement) && !notes_of(fn, replacement)->name)
    notes_of(fn, replacement)->name = notes_of(fn, instruction)->name;
  revisit_users(walk, instruction);
  value_replace_uses(fn, instruction, replacement);
  /* A call that stood for its value goes with it. An invoke stays for its edges. */
  if (!is_terminator(fn, instruction)) walk_erase(walk, instruction);
}

bool walk_dominates(Walk *walk, Value above, Value below) {
  Function *fn = walk->fn;
  if (block_of(fn, above) != block_of(fn, below))
    return dominates(walk->tree, block_of(fn, above), block_of(fn, below));
  uint32_t stamp = walk_state(walk, above)->stamp;
  if (stamp != walk_state(walk, below)->stamp) return stamp < walk_state(walk, below)->stamp;
  do above = next_instruction(fn, above);
  while (above && above != below && walk_state(walk, above)->stamp == stamp);
  return above == below;
}

/* Queues the instructions that were just built behind the cursor, with the stamp of what follows them. */
static void adopt_new_instructions(Walk *walk, Value first_new) {
  Function *fn = walk->fn;
  for (Value value = first_new; value < fn->nodes.count; value++) {
    if (!is_instruction(fn, value) || !block_of(fn, value)) continue;
    if (!walk_state(walk, value)->stamp) {
      Value older = value;
      while (older >= first_new && !walk_state(walk, older)->stamp) older = next_instruction(fn, older);
      uint32_t stamp = older && older == walk->cursor ? walk->clock : walk_state(walk, older)->stamp;
      for (Value run = value; run != older; run = next_instruction(fn, run))
        walk_state(walk, run)->stamp = stamp;
    }
    walk_revisit(walk, value);
    walk->changed = true;
  }
}

/* ---- One instruction ---- */

static Value simplify_in_place(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  Value operands[LIMIT_FOLDED_OPERANDS];
  uint32_t count = operand_count(fn, instruction);
  if (count > COUNT_OF(operands) || type_of(fn, instruction) == TYPE_VOID || is_terminator(fn, instruction))
    return NO_VALUE;
  for (uint32_t position = 0; position < count; position++)
    operands[position] = operand(fn, instruction, position);
  return simplify_operation(fn, *operation_of(fn, instruction), operands, count);
}

/* The rules may change operands in place, which leaves the old ones with fewer uses. */
static Value combine(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  Value before[LIMIT_FOLDED_OPERANDS];
  uint32_t count = MIN(operand_count(fn, instruction), (uint32_t)COUNT_OF(before));
  for (uint32_t position = 0; position < count; position++)
    before[position] = operand(fn, instruction, position);
  Builder builder = builder_before(fn, instruction);
  Value result = combine_instruction(&builder, instruction);
  if (result != instruction) return result ? result : fold_into_phi(walk, instruction);
  for (uint32_t position = 0; position < count; position++) note_lost_use(walk, before[position]);
  return result;
}

static Value improve(Walk *walk, Value instruction) {
  Opcode op = opcode_of(walk->fn, instruction);
  Value result = NO_VALUE;
  if (op == OP_JUMP) return NO_VALUE;
  if (op == OP_PHI)
    return (result = simplify_phi(walk, instruction)) ? result : find_leader(walk, instruction);
  if (walk->parts & PART_BRANCH_FACTS && (result = apply_facts(walk, instruction))) return result;
  /* What is known about a callee may have grown. */
  bool is_offered = walk->is_fresh || (op == OP_CALL && !intrinsic_of(walk->fn, instruction));
  if (is_offered && (result = simplify_in_place(walk, instruction))) return result;
  if (op == OP_CALL && (result = answer_question(walk->fn, instruction, false))) return result;
  if (op == OP_LOAD && (result = simplify_load(walk, instruction))) return result;
  if (is_offered && walk->parts & PART_COMBINE && (result = combine(walk, instruction))) return result;
  return walk->parts & PART_NUMBER ? find_leader(walk, instruction) : NO_VALUE;
}

static bool is_needless(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  if (has_uses(fn, instruction)) return false;
  if (opcode_of(fn, instruction) == OP_STORE) return store_is_needless(walk, instruction);
  return is_dead(fn, instruction) ||
         (opcode_of(fn, instruction) == OP_CALL && call_is_needless(walk, instruction));
}

static bool rewrite(Walk *walk, Value instruction) {
  Value first_new = (Value)walk->fn->nodes.count;
  if (is_needless(walk, instruction)) {
    if (walk->fn->records.count) salvage_note(&walk->salvage, walk->arena, walk->fn, instruction);
    walk_erase(walk, instruction);
    return true;
  }
  Value result = improve(walk, instruction);
  adopt_new_instructions(walk, first_new);
  if (!result) {
    if (walk->parts & PART_COMBINE) node_of(walk->fn, instruction)->is_settled = true;
  } else if (result != instruction) {
    replace(walk, instruction, result, first_new);
  } else {
    walk_revisit(walk, instruction);
    revisit_users(walk, instruction);
  }
  return result;
}

static void visit(Walk *walk, Value instruction) {
  if (REWRITE(walk->context, rewrite(walk, instruction))) walk->changed = true;
}

static void drain_queue(Walk *walk) {
  for (uint32_t next = 0; next < walk->queue.count; next++) {
    Value value = walk->queue.items[next];
    walk_state(walk, value)->is_queued = false;
    if (!is_instruction(walk->fn, value) || !walk->visits_left) continue;
    walk->visits_left--;
    walk->is_fresh = true;
    walk_state(walk, value)->freshness = LIMIT_FRESH_LEVELS;
    visit(walk, value);
  }
  walk->queue.count = 0;
}

/* ---- Dead edges ---- */

static bool edge_is_dead(const Walk *walk, Block source, Block target) {
  if (source >= walk->tree->block_limit) return false;
  Block only = walk->only_successor[source];
  return walk->is_dead[source] || !is_reachable(walk->tree, source) || (only && only != target);
}

static bool has_live_entry(const Walk *walk, Block block) {
  FOR_EACH_PREDECESSOR (predecessor, walk->fn, block)
    if (!edge_is_dead(walk, predecessor, block) && !dominates(walk->tree, block, predecessor)) return true;
  return block == walk->fn->entry;
}

static void poison_dead_inputs(Walk *walk, Value phi) {
  Function *fn = walk->fn;
  for (uint32_t position = 0; position < operand_count(fn, phi); position++)
    if (edge_is_dead(walk, phi_block(fn, phi, position), block_of(fn, phi)) &&
        operand(fn, phi, position) != value_poison(fn, type_of(fn, phi)))
      walk_set_operand(walk, phi, position, value_poison(fn, type_of(fn, phi)));
}

static void revisit_successor_phis(Walk *walk, Block block) {
  FOR_EACH_SUCCESSOR (successor, walk->fn, block)
    if (walk_state(walk, block_first(walk->fn, successor))->stamp)
      FOR_EACH_PHI (phi, walk->fn, successor) walk_revisit(walk, phi);
}

/* Leaves what the structure of the function needs: terminators, pads and tokens. */
static void empty_dead_block(Walk *walk, Block block) {
  Function *fn = walk->fn;
  walk->is_dead[block] = true;
  if (!(walk->parts & (PART_COMBINE | PART_PRUNE))) return;
  FOR_EACH_INSTRUCTION (instruction, fn, block) {
    Type type = type_of(fn, instruction);
    if (type == TYPE_TOKEN || effects_of(fn, instruction) & EFFECT_CONTROLS) continue;
    if (has_uses(fn, instruction)) replace(walk, instruction, value_poison(fn, type), NO_VALUE);
    else walk_erase(walk, instruction);
  }
  if (!(walk->parts & PART_PRUNE) || block_is_pad(fn, block)) return;
  revisit_successor_phis(walk, block);
  cut_off_at(fn, block_terminator(fn, block));
  walk->changed = true;
}

static void note_constant_exit(Walk *walk, Block block) {
  Block taken = constant_successor(walk->fn, block);
  if (!taken) return;
  walk->only_successor[block] = taken;
  if (!(walk->parts & PART_PRUNE)) return;
  revisit_successor_phis(walk, block);
  terminator_become_jump(walk->fn, block, taken);
  walk_state(walk, block_terminator(walk->fn, block))->stamp = ++walk->clock;
  walk->only_successor[block] = NO_BLOCK;
  walk->changed = true;
}

/* ---- The walk ---- */

static void note_freshness(Walk *walk, Value instruction) {
  const Function *fn = walk->fn;
  uint8_t freshness = LIMIT_FRESH_LEVELS + 1;
  if (node_of(fn, instruction)->is_settled) {
    freshness = 0;
    for (uint32_t position = 0; position < operand_count(fn, instruction); position++) {
      uint8_t inherited = walk_state(walk, operand(fn, instruction, position))->freshness;
      freshness = MAX(freshness, inherited);
    }
  }
  walk->is_fresh = freshness;
  walk_state(walk, instruction)->freshness = (uint8_t)(freshness - walk->is_fresh);
}

/* Whether nothing but an equal instruction could be found for it. What branches imply can change without any
 * edit nearby, so the instructions that mostly profit from that always get a full visit. */
static bool is_at_rest(const Walk *walk, Value instruction) {
  if (walk->is_fresh || walk->parts & PART_THOROUGH || !(walk->parts & PART_COMBINE)) return false;
  Opcode op = opcode_of(walk->fn, instruction);
  if (op == OP_STORE || op == OP_JUMP) return true;
  return has_uses(walk->fn, instruction) && op != OP_SELECT && opcode_form(op) != FORM_COMPARE &&
         (op == OP_LOAD || opcode_has(op, OPCODE_PURE));
}

static void visit_block(Walk *walk, Block block) {
  Function *fn = walk->fn;
  if (walk->parts & PART_BRANCH_FACTS) learn_from_entry(walk, block);
  if (walk->parts & PART_COMBINE)
    FOR_EACH_PHI (phi, fn, block) poison_dead_inputs(walk, phi);
  for (walk->cursor = block_first(fn, block); walk->cursor;) {
    Value instruction = walk->cursor;
    walk->cursor = next_instruction(fn, instruction);
    walk_state(walk, instruction)->stamp = ++walk->clock;
    note_freshness(walk, instruction);
    if (!is_at_rest(walk, instruction) || find_leader(walk, instruction)) visit(walk, instruction);
    if (walk->queue.count) drain_queue(walk);
    if (walk->parts & PART_BRANCH_FACTS && intrinsic_of(fn, instruction) == INTRINSIC_ASSUME &&
        is_call(fn, instruction))
      learn_from_assumption(walk, instruction);
  }
  note_constant_exit(walk, block);
}

static bool run_walk(PassContext *context, Function *fn, Parts parts) {
  Arena *arena = context->scratch;
  Walk walk = {.context = context,
               .fn = fn,
               .arena = arena,
               .tree = dominators_of(context, fn),
               .parts = parts,
               .visits_left = (uint64_t)LIMIT_REVISITS * fn->nodes.count,
               .aliases = {.fn = fn, .arena = arena}};

  uint32_t version = fn->cfg_version, reachable = walk.tree->count;
  walk.only_successor = arena_new(arena, Block, fn->blocks.count);
  walk.is_dead = arena_new(arena, bool, fn->blocks.count);
  array_reserve(arena, &walk.states, fn->nodes.count + fn->nodes.count / 2);
  array_extend(arena, &walk.facts, 1);
  if (parts & PART_NUMBER) hash_set_reserve(arena, &walk.leaders, fn->nodes.count / 4);
  if (parts & PART_COMBINE)
    FOR_EACH_BLOCK (block, fn)
      if (!is_reachable(walk.tree, block)) empty_dead_block(&walk, block);
  for (uint32_t position = 0; position < reachable && context->rewrites_left; position++) {
    walk.block = walk.tree->preorder[position];
    if (has_live_entry(&walk, walk.block)) visit_block(&walk, walk.block);
    else empty_dead_block(&walk, walk.block);
    drain_queue(&walk);
  }
  SWAP(walk.queue, walk.postponed);
  drain_queue(&walk);
  salvage_records(&walk.salvage, fn);
  if (parts & PART_PRUNE && fn->cfg_version != version) prune_unreachable(context, fn);
  return walk.changed;
}

enum {
  EARLY_CSE_PARTS = PART_NUMBER | PART_BRANCH_FACTS | PART_LOCAL_MEMORY | PART_THOROUGH,
  SIMPLIFY_PARTS = EARLY_CSE_PARTS | PART_COMBINE | PART_NARROW | PART_GLOBAL_MEMORY | PART_PRUNE,
};

bool simplify_pass(PassContext *context, Function *fn) {
  Parts parts = SIMPLIFY_PARTS;
  if (has_parameter(context, "pre")) parts |= PART_PARTIAL_LOADS;
  if (has_parameter(context, "changes")) parts &= ~(Parts)PART_THOROUGH;
  return run_walk(context, fn, parts);
}

bool instsimplify_pass(PassContext *context, Function *fn) {
  return run_walk(context, fn, PART_BRANCH_FACTS);
}

bool instcombine_pass(PassContext *context, Function *fn) {
  return run_walk(context, fn, PART_COMBINE | PART_BRANCH_FACTS | PART_LOCAL_MEMORY | PART_THOROUGH);
}

bool early_cse_pass(PassContext *context, Function *fn) {
  return run_walk(context, fn,
                  EARLY_CSE_PARTS | (string_is(context->parameters, "memssa") ? PART_GLOBAL_MEMORY : 0));
}

bool gvn_pass(PassContext *context, Function *fn) {
  return run_walk(context, fn, EARLY_CSE_PARTS | PART_GLOBAL_MEMORY | PART_PARTIAL_LOADS | PART_PRUNE);
}

bool correlated_propagation_pass(PassContext *context, Function *fn) {
  return run_walk(context, fn, PART_BRANCH_FACTS | PART_NARROW | PART_PRUNE | PART_THOROUGH);
}
