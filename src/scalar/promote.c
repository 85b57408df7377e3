/* Builds pruned SSA form for many allocas at once.
 *
 * A variable gets a phi in each block of the iterated dominance frontier of its stores where it is live. Then
 * one walk down the dominator tree replaces every load by the value that reaches it. Variables that live in
 * one block, or whose only store dominates their loads, skip the first step. */
#include "scalar/promote.h"

#include "analysis/alias.h"
#include "pass/limits.h"

/* A list of blocks, threaded through one array. */
typedef struct Link {
  Block block;
  uint32_t next;
} Link;

typedef struct Variable {
  Value alloca;
  Type type;
  Value current;    /* During renaming; none means undef. */
  uint32_t stores;  /* The blocks that define it, the latest first. */
  uint32_t readers; /* The blocks that read it before any definition. */
  uint32_t store_blocks;
  Block only_store; /* If `store_blocks` is 1. Lifetime markers do not count. */
} Variable;

typedef struct Overwritten {
  uint32_t variable;
  Value value;
  Block block;
} Overwritten;

/* The marks hold the index of the variable for which they were last set. */
typedef struct BlockState {
  uint32_t frontier;
  uint32_t defines, is_live, has_phi;
  Value last_phi; /* Of the new ones, which come first. */
} BlockState;

typedef struct Promotion {
  Function *fn;
  Arena *arena;
  const Dominators *tree;
  const Declarations *declarations;
  Variable *variables; /* From 1. */
  IndexArray variable_of; /* By Value, for allocas and the new phis. */
  Array(Link) links;
  BlockState *blocks;
  BlockArray pending;
  Array(Overwritten) overwritten;
  bool has_frontiers;
} Promotion;

Type promoted_type(const Function *fn, Value alloca) {
  const Operation *operation = operation_of(fn, alloca);
  uint64_t count;
  if (operation->is_inalloca || operation->is_swifterror ||
      !value_as_unsigned(fn, operand(fn, alloca, 0), &count) || count != 1)
    return NO_TYPE;
  Type type = NO_TYPE;
  FOR_EACH_USE (use, fn, alloca) {
    Value user = use_user(fn, use);
    Opcode op = opcode_of(fn, user);
    if (op == OP_CALL && is_lifetime_marker(fn, user)) continue;
    if ((op != OP_LOAD && (op != OP_STORE || use_position(fn, use) != 1)) ||
        operation_of(fn, user)->is_volatile || (type && type != access_type(fn, user)))
      return NO_TYPE;
    type = access_type(fn, user);
  }
  return type ? type : TYPE_I8;
}

static void add_link(Promotion *promotion, uint32_t *list, Block block) {
  if (promotion->links.items[*list].block == block) return;
  array_push(promotion->arena, &promotion->links, (Link){block, *list});
  *list = promotion->links.count - 1;
}

#define FOR_EACH_LINK(link, promotion, list)                                                                 \
  for (Link link = (promotion)->links.items[list]; link.block; link = (promotion)->links.items[link.next])

/* The variable that a load, store or lifetime marker is about, or 0. */
static uint32_t accessed_variable(const Promotion *promotion, Value instruction) {
  const Function *fn = promotion->fn;
  Opcode op = opcode_of(fn, instruction);
  if (op != OP_LOAD && op != OP_STORE && !is_lifetime_marker(fn, instruction)) return 0;
  Value pointer = access_pointer(fn, instruction);
  return opcode_of(fn, pointer) == OP_ALLOCA ? promotion->variable_of.items[pointer] : 0;
}

/* ---- Placing phis ---- */

static void find_accesses(Promotion *promotion) {
  const Function *fn = promotion->fn;
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      uint32_t index = accessed_variable(promotion, instruction);
      if (!index || intrinsic_of(fn, instruction) == INTRINSIC_LIFETIME_END) continue;
      Variable *variable = &promotion->variables[index];
      if (opcode_of(fn, instruction) != OP_LOAD) add_link(promotion, &variable->stores, block);
      else if (promotion->links.items[variable->stores].block != block)
        add_link(promotion, &variable->readers, block);
      if (opcode_of(fn, instruction) == OP_STORE && variable->only_store != block) {
        variable->only_store = block;
        variable->store_blocks++;
      }
    }
}

static void find_frontiers(Promotion *promotion) {
  const Dominators *tree = promotion->tree;
  promotion->has_frontiers = true;
  FOR_EACH_BLOCK (block, promotion->fn)
    FOR_EACH_PREDECESSOR (predecessor, promotion->fn, block)
      for (Block above = predecessor; above != immediate_dominator(tree, block);
           above = immediate_dominator(tree, above)) {
        uint32_t *frontier = &promotion->blocks[above].frontier;
        if (promotion->links.items[*frontier].block == block) break;
        add_link(promotion, frontier, block);
      }
}

static bool needs_no_phi(const Promotion *promotion, const Variable *variable) {
  if (variable->store_blocks > 1) return !variable->readers;
  FOR_EACH_LINK (reader, promotion, variable->readers)
    if (variable->store_blocks && (reader.block == variable->only_store ||
                                   !dominates(promotion->tree, variable->only_store, reader.block)))
      return false;
  return true;
}

/* False if it gives up. The variable then counts as live everywhere, which may add dead phis. */
static bool mark_live_blocks(Promotion *promotion, uint32_t index) {
  BlockState *blocks = promotion->blocks;
  FOR_EACH_LINK (reader, promotion, promotion->variables[index].readers) {
    blocks[reader.block].is_live = index;
    array_push(promotion->arena, &promotion->pending, reader.block);
  }
  for (uint32_t steps = 0; promotion->pending.count; steps++) {
    if (steps == LIMIT_LIVE_BLOCKS) {
      promotion->pending.count = 0;
      return false;
    }
    Block block = array_pop(&promotion->pending);
    FOR_EACH_PREDECESSOR (predecessor, promotion->fn, block) {
      if (blocks[predecessor].is_live == index || blocks[predecessor].defines == index) continue;
      blocks[predecessor].is_live = index;
      array_push(promotion->arena, &promotion->pending, predecessor);
    }
  }
  return true;
}

static void create_phi(Promotion *promotion, uint32_t index, Block block) {
  Function *fn = promotion->fn;
  const Variable *variable = &promotion->variables[index];
  BlockState *state = &promotion->blocks[block];
  Value phi = instruction_create(fn, (Operation){.op = OP_PHI, .type = variable->type}, nullptr, 0);
  instruction_insert(fn, phi, position_at_start(fn, block));
  notes_of(fn, phi)->name = notes_of(fn, variable->alloca)->name;
  if (!state->last_phi) state->last_phi = phi;
  state->has_phi = index;
  array_extend(promotion->arena, &promotion->variable_of, phi + 1);
  promotion->variable_of.items[phi] = index;
}

static void place_phis(Promotion *promotion, uint32_t index) {
  const Variable *variable = &promotion->variables[index];
  BlockState *blocks = promotion->blocks;
  if (needs_no_phi(promotion, variable)) return;
  if (!promotion->has_frontiers) find_frontiers(promotion);
  FOR_EACH_LINK (store, promotion, variable->stores) blocks[store.block].defines = index;
  bool prunes = mark_live_blocks(promotion, index);
  FOR_EACH_LINK (store, promotion, variable->stores)
    array_push(promotion->arena, &promotion->pending, store.block);
  while (promotion->pending.count) {
    Block block = array_pop(&promotion->pending);
    FOR_EACH_LINK (join, promotion, blocks[block].frontier) {
      if (blocks[join.block].has_phi == index || (prunes && blocks[join.block].is_live != index)) continue;
      create_phi(promotion, index, join.block);
      if (blocks[join.block].defines != index) array_push(promotion->arena, &promotion->pending, join.block);
    }
  }
}

/* ---- Renaming ---- */

static Value current_value(const Promotion *promotion, uint32_t index) {
  const Variable *variable = &promotion->variables[index];
  return variable->current ? variable->current : value_undef(promotion->fn, variable->type);
}

static void define(Promotion *promotion, uint32_t index, Value value, Block block) {
  Variable *variable = &promotion->variables[index];
  array_push(promotion->arena, &promotion->overwritten, (Overwritten){index, variable->current, block});
  variable->current = value;
}

static void describe(Promotion *promotion, uint32_t index, Value value, Position position) {
  FOR_EACH_DECLARATION (declaration, promotion->declarations, promotion->variables[index].alloca)
    describe_variable_value(promotion->fn, declaration, value, position);
}

#define FOR_EACH_NEW_PHI(phi, promotion, block)                                                              \
  for (Value phi = (promotion)->blocks[block].last_phi; phi; phi = previous_instruction((promotion)->fn, phi))

/* The new records go before those that begin the block. */
static void describe_phis(Promotion *promotion, Block block) {
  Function *fn = promotion->fn;
  Position start = position_after_phis(fn, block);
  if (!start.before) return;
  Record later = notes_of(fn, start.before)->last_record;
  notes_of(fn, start.before)->last_record = NO_RECORD;
  FOR_EACH_NEW_PHI (phi, promotion, block) describe(promotion, promotion->variable_of.items[phi], phi, start);
  notes_of(fn, start.before)->last_record = records_join(fn, notes_of(fn, start.before)->last_record, later);
}

static void rename_block(Promotion *promotion, Block block) {
  Function *fn = promotion->fn;
  FOR_EACH_NEW_PHI (phi, promotion, block) define(promotion, promotion->variable_of.items[phi], phi, block);
  if (promotion->declarations->first.count) describe_phis(promotion, block);
  FOR_EACH_INSTRUCTION (instruction, fn, block) {
    uint32_t index = accessed_variable(promotion, instruction);
    if (!index) continue;
    if (opcode_of(fn, instruction) == OP_LOAD) {
      value_replace_uses(fn, instruction, current_value(promotion, index));
    } else if (opcode_of(fn, instruction) == OP_STORE) {
      define(promotion, index, operand(fn, instruction, 0), block);
      describe(promotion, index, operand(fn, instruction, 0), position_before(fn, instruction));
    }
    instruction_erase(fn, instruction);
  }
  FOR_EACH_SUCCESSOR (successor, fn, block)
    FOR_EACH_NEW_PHI (phi, promotion, successor)
      phi_add(fn, phi, current_value(promotion, promotion->variable_of.items[phi]), block);
}

static void rename_variables(Promotion *promotion) {
  const Dominators *tree = promotion->tree;
  for (uint32_t position = 0; position < tree->count; position++) {
    Block block = tree->preorder[position];
    while (promotion->overwritten.count &&
           !dominates(tree, array_last(&promotion->overwritten).block, block)) {
      Overwritten old = array_pop(&promotion->overwritten);
      promotion->variables[old.variable].current = old.value;
    }
    rename_block(promotion, block);
  }
}

void promote_allocas(PassContext *context, Function *fn, ValueArray allocas,
                     const Declarations *declarations) {
  Arena *arena = context->scratch;
  ArenaMark mark = arena_mark(arena);
  Promotion promotion = {.fn = fn,
                         .arena = arena,
                         .tree = dominators_of(context, fn),
                         .declarations = declarations,
                         .variables = arena_new(arena, Variable, allocas.count + 1),
                         .blocks = arena_new(arena, BlockState, fn->blocks.count)};
  array_extend(arena, &promotion.variable_of, fn->nodes.count);
  array_extend(arena, &promotion.links, 1);
  for (uint32_t index = 1; index <= allocas.count; index++) {
    Value alloca = allocas.items[index - 1];
    promotion.variables[index] = (Variable){.alloca = alloca, .type = promoted_type(fn, alloca)};
    promotion.variable_of.items[alloca] = index;
  }
  if (fn->entry != fn->last_block) {
    find_accesses(&promotion);
    for (uint32_t index = 1; index <= allocas.count; index++) place_phis(&promotion, index);
  }
  rename_variables(&promotion);
  for (uint32_t index = 0; index < allocas.count; index++) {
    FOR_EACH_DECLARATION (declaration, declarations, allocas.items[index])
      record_row(fn, declaration)->kind = RECORD_ERASED;
    instruction_erase(fn, allocas.items[index]);
  }
  arena_release(arena, mark);
}

bool mem2reg_pass(PassContext *context, Function *fn) {
  bool changed = false;
  for (unsigned round = 0; round < LIMIT_SPLIT_ROUNDS; round++) {
    ValueArray allocas = {};
    FOR_EACH_INSTRUCTION (value, fn, fn->entry)
      if (opcode_of(fn, value) == OP_ALLOCA && REWRITE(context, promoted_type(fn, value)))
        array_push(context->scratch, &allocas, value);
    if (!allocas.count) break;
    prune_unreachable(context, fn);
    Declarations declarations = find_declarations(fn, context->scratch);
    promote_allocas(context, fn, allocas, &declarations);
    changed = true;
  }
  return changed;
}
