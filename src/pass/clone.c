#include "pass/clone.h"

#include "simplify/simplify.h"

static Function *source_of(const Cloner *cloner) { return cloner->source ? cloner->source : cloner->fn; }

Cloner cloner_from(Function *source, Function *fn, Arena *arena) {
  assert(source != fn);
  Cloner cloner = {.fn = fn, .arena = arena, .source = source};
  cloner.foreign_values = arena_new(arena, Value, source->nodes.count);
  return cloner;
}

/* What a weak reference names may be a row that `value_survivor` has only just added, or have no copy. */
static Value translate_weakly(Cloner *cloner, Value value) {
  if (!cloner->source) return cloned_value(cloner, value);
  Constant constant = constant_of(cloner->source, value);
  if (constant) return value_constant(cloner->fn, constant);
  Value copy = copy_of(cloner, value);
  return copy ? copy : value_poison(cloner->fn, type_of(cloner->source, value));
}

Value clone_operand(Cloner *cloner, Value value) {
  Value copy = copy_of(cloner, value);
  if (copy) return copy;
  Function *source = source_of(cloner);
  Operation operation = *operation_of(source, value);
  if (operation.op == OP_LOCAL_METADATA) {
    operation.local = translate_weakly(cloner, value_survivor(source, operation.local));
    return value_create(cloner->fn, operation);
  }
  if (!cloner->source) return value;
  assert(operation.op == OP_CONSTANT);
  return cloner->foreign_values[value] = value_constant(cloner->fn, operation.constant);
}

/* ---- Alias scopes ---- */

Metadata alias_scope_create(Module *module, Metadata domain) {
  Metadata fresh = metadata_reserve(module);
  metadata_define(module, fresh, METADATA_TUPLE, true, (uint32_t[]){fresh, domain}, domain ? 2 : 1);
  return fresh;
}

/* A scope keeps its domain unless the whole function is copied. */
static Metadata renew_scope(Cloner *cloner, Metadata scope, bool is_domain) {
  Module *module = cloner->fn->module;
  Metadata fresh = (Metadata)map_get(&cloner->scopes, scope);
  if (fresh) return fresh;
  Metadata domain = is_domain ? NO_METADATA : metadata_operand(module, scope, 1);
  if (domain && cloner->source) domain = renew_scope(cloner, domain, true);
  fresh = alias_scope_create(module, domain);
  map_set(cloner->arena, &cloner->scopes, scope, fresh);
  return fresh;
}

static Metadata translate_scope_list(Cloner *cloner, Metadata list, bool renews_all) {
  Module *module = cloner->fn->module;
  uint32_t count = metadata_operand_count(module, list);
  if (!count) return list;
  Metadata *scopes = arena_new(cloner->arena, Metadata, count);
  for (uint32_t i = 0; i < count; i++) {
    scopes[i] = metadata_operand(module, list, i);
    if (renews_all || map_get(&cloner->scopes, scopes[i])) scopes[i] = renew_scope(cloner, scopes[i], false);
  }
  return metadata_tuple(module, scopes, count);
}

static void translate_scopes(Cloner *cloner, Value copy) {
  static const AttachmentKind kinds[] = {ATTACHMENT_ALIAS_SCOPE, ATTACHMENT_NOALIAS};
  Function *fn = cloner->fn;
  if (intrinsic_of(fn, copy) == INTRINSIC_NOALIAS_SCOPE_DECL) {
    Metadata list = constant_row(fn->module, constant_of(fn, operand(fn, copy, 0)))->metadata;
    Constant renewed = constant_metadata(fn->module, translate_scope_list(cloner, list, true));
    operand_set(fn, copy, 0, value_constant(fn, renewed));
  }
  if (!notes_of(fn, copy)->attachments || !(cloner->source || cloner->scopes.count)) return;
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    Metadata list = attachment_of(fn, copy, kinds[i]);
    if (list) attachment_set(fn, copy, kinds[i], translate_scope_list(cloner, list, cloner->source));
  }
}

/* ---- Instructions ---- */

void clone_records(Cloner *cloner, Value original, Position position) {
  Function *source = source_of(cloner);
  FOR_EACH_RECORD (record, source, original) {
    RecordRow row = *record_row(source, record);
    Value *values = arena_new(cloner->arena, Value, row.value_count);
    for (uint32_t i = 0; i < row.value_count; i++)
      values[i] = translate_weakly(cloner, record_value(source, record, i));
    if (row.address) row.address = translate_weakly(cloner, value_survivor(source, row.address));
    record_insert(cloner->fn, row, values, position);
  }
}

/* Whether each operand of a copy is of the kind that the rules have seen in the original. */
static bool stays_settled(const Cloner *cloner, Value original, const Value *operands) {
  const Function *fn = cloner->fn, *source = source_of(cloner);
  if (!operands || !node_of(source, original)->is_settled) return false;
  for (uint32_t i = 0; i < operand_count(source, original); i++) {
    Value model = operand(source, original, i);
    if (!operation_equal(*operation_of(source, model), *operation_of(fn, operands[i])) ||
        opcode_of(source, model) == OP_ARGUMENT)
      return false;
  }
  return true;
}

static Value create_copy(Cloner *cloner, Value original, const Value *operands, uint32_t count,
                         Position position) {
  Function *fn = cloner->fn, *source = source_of(cloner);
  Value copy = instruction_create(fn, *operation_of(source, original), operands, count);
  *notes_of(fn, copy) = *notes_of(source, original);
  notes_of(fn, copy)->last_record = NO_RECORD;
  instruction_insert(fn, copy, position);
  node_of(fn, copy)->is_settled = stays_settled(cloner, original, operands);
  clone_map(cloner, original, copy);
  return copy;
}

/* Another function has been simplified already, so only what its caller has told it can change anything. */
static bool may_fold(const Cloner *cloner, Value original, const Value *operands) {
  const Function *source = source_of(cloner);
  if (!cloner->folds || type_of(source, original) == TYPE_VOID || is_terminator(source, original))
    return false;
  for (uint32_t i = 0; cloner->source && i < operand_count(source, original); i++) {
    Opcode op = opcode_of(source, operand(source, original, i));
    if (op != opcode_of(cloner->fn, operands[i])) return true;
  }
  return !cloner->source;
}

Value clone_instruction(Cloner *cloner, Value original, Position position) {
  enum { FEW_OPERANDS = 8 };
  Function *fn = cloner->fn, *source = source_of(cloner);
  assert(opcode_of(source, original) != OP_PHI);
  Value copy = copy_of(cloner, original);
  if (!copy) {
    uint32_t count = operand_count(source, original);
    Value few[FEW_OPERANDS], *operands = count <= FEW_OPERANDS ? few : arena_new(cloner->arena, Value, count);
    for (uint32_t i = 0; i < count; i++) operands[i] = clone_operand(cloner, operand(source, original, i));
    if (may_fold(cloner, original, operands))
      copy = simplify_operation(fn, *operation_of(source, original), operands, count);
    if (copy) {
      clone_map(cloner, original, copy);
    } else {
      copy = create_copy(cloner, original, operands, count, position);
      translate_scopes(cloner, copy);
      position.before = copy;
    }
  }
  if (source->has_weak_references) clone_records(cloner, original, position);
  return copy;
}

void clone_outgoing_edges(Cloner *cloner, Block original, Block copy) {
  Function *fn = cloner->fn;
  FOR_EACH_SUCCESSOR (successor, fn, copy)
    FOR_EACH_PHI (phi, fn, successor) {
      Use model = phi_use_from(fn, phi, original);
      if (!model) break;
      phi_add(fn, phi, cloned_value(cloner, use_row(fn, model)->value), copy);
    }
}

/* ---- Regions ---- */

/* What has become of a block. */
typedef enum Fate { OUTSIDE, WAITING, LEFT_OUT, COPIED, DECIDED } Fate;

typedef struct Region {
  Cloner *cloner;
  Function *source;
  Block before;
  Map fates;
  ValueArray phis; /* The originals whose copies have no operands yet. */
} Region;

static Fate fate_of(const Region *region, Block block) { return (Fate)map_get(&region->fates, block); }

static void set_fate(Region *region, Block block, Fate fate) {
  map_set(region->cloner->arena, &region->fates, block, fate);
}

/* None until an edge or the block's turn needs it. */
static Block block_copy(const Region *region, Block block) {
  return block_of(region->cloner->fn, copy_of(region->cloner, block_label(region->source, block)));
}

static Block ensure_block_copy(Region *region, Block block) {
  if (!fate_of(region, block)) return block;
  if (block_copy(region, block)) return block_copy(region, block);
  Function *fn = region->cloner->fn;
  Block copy = block_create(fn, region->before);
  Value label = block_label(region->source, block);
  notes_of(fn, block_label(fn, copy))->name = notes_of(region->source, label)->name;
  clone_map(region->cloner, label, block_label(fn, copy));
  return copy;
}

static bool edge_is_left_out(const Region *region, Block source, Block target) {
  Fate fate = fate_of(region, source);
  return fate == LEFT_OUT ||
         (fate == DECIDED &&
          jump_target(region->cloner->fn, block_copy(region, source)) != block_copy(region, target));
}

/* The one value that the remaining edges bring, if all of them are known by now. */
static Value only_incoming_value(Region *region, Value phi) {
  Function *source = region->source;
  Value only = NO_VALUE;
  for (uint32_t i = 0; i < operand_count(source, phi); i++) {
    Block predecessor = phi_block(source, phi, i);
    if (fate_of(region, predecessor) <= WAITING) return NO_VALUE;
    if (edge_is_left_out(region, predecessor, block_of(source, phi))) continue;
    Value value = clone_operand(region->cloner, operand(source, phi, i));
    if (only && value != only) return NO_VALUE;
    only = value;
  }
  return only;
}

static void copy_phi(Region *region, Value phi, Block copy) {
  Cloner *cloner = region->cloner;
  if (copy_of(cloner, phi)) return;
  Value only = cloner->prunes ? only_incoming_value(region, phi) : NO_VALUE;
  if (only) {
    clone_map(cloner, phi, only);
    return;
  }
  create_copy(cloner, phi, nullptr, 0, position_at_end(copy));
  array_push(cloner->arena, &region->phis, phi);
}

static void fill_phi(Region *region, Value phi) {
  Function *fn = region->cloner->fn, *source = region->source;
  Value copy = copy_of(region->cloner, phi);
  for (uint32_t i = 0; i < operand_count(source, phi); i++) {
    Block predecessor = phi_block(source, phi, i);
    Fate fate = fate_of(region, predecessor);
    if (fate == OUTSIDE) {
      if (!region->cloner->source) phi_add(fn, copy, operand(source, phi, i), predecessor);
    } else if (!edge_is_left_out(region, predecessor, block_of(source, phi))) {
      Block from = block_copy(region, predecessor);
      if (fate == COPIED || !phi_use_from(fn, copy, from))
        phi_add(fn, copy, clone_operand(region->cloner, operand(source, phi, i)), from);
    }
  }
}

/* Where a copy of the terminator is sure to go, or none. */
static Block decided_target(Region *region, Value terminator) {
  Opcode op = opcode_of(region->source, terminator);
  if (!region->cloner->prunes || (op != OP_BRANCH && op != OP_SWITCH)) return NO_BLOCK;
  Value condition = clone_operand(region->cloner, operand(region->source, terminator, 0));
  return target_for_constant(region->source, terminator, constant_of(region->cloner->fn, condition));
}

static void copy_block(Region *region, Block block) {
  Cloner *cloner = region->cloner;
  Function *fn = cloner->fn, *source = region->source;
  Block copy = ensure_block_copy(region, block);
  block_move(fn, copy, region->before);
  Value terminator = block_terminator(source, block);
  for (Value value = block_first(source, block); value != terminator; value = next_instruction(source, value))
    if (opcode_of(source, value) == OP_PHI) copy_phi(region, value, copy);
    else clone_instruction(cloner, value, position_at_end(copy));

  Block target = decided_target(region, terminator);
  if (target) {
    clone_records(cloner, terminator, position_at_end(copy));
    Value jump = append_jump(fn, copy, ensure_block_copy(region, target));
    notes_of(fn, jump)->location = notes_of(source, terminator)->location;
    attachment_set(fn, jump, ATTACHMENT_LOOP, attachment_of(source, terminator, ATTACHMENT_LOOP));
  } else {
    FOR_EACH_SUCCESSOR (successor, source, block) ensure_block_copy(region, successor);
    clone_instruction(cloner, terminator, position_at_end(copy));
  }
  set_fate(region, block, target ? DECIDED : COPIED);
  if (!cloner->source) clone_outgoing_edges(cloner, block, copy);
}

void clone_blocks(Cloner *cloner, const Block *blocks, uint32_t count, Block before) {
  Region region = {.cloner = cloner, .source = source_of(cloner), .before = before};
  for (uint32_t i = 0; i < count; i++) set_fate(&region, blocks[i], WAITING);
  for (uint32_t i = 0; i < count; i++) {
    if (cloner->prunes && i && !block_copy(&region, blocks[i])) set_fate(&region, blocks[i], LEFT_OUT);
    else copy_block(&region, blocks[i]);
  }
  for (uint32_t i = 0; i < region.phis.count; i++) fill_phi(&region, region.phis.items[i]);
}
