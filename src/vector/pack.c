#include "vector/pack.h"

#include "pass/limits.h"
#include "target/price.h"

enum { LEADING_LOAD_DEPTH = 4 };

static uint32_t input_count(const Function *fn, Value value) {
  return is_call(fn, value) ? call_argument_count(fn, value) : operand_count(fn, value);
}

static bool is_lanewise(const Function *fn, Value value) {
  Opcode op = opcode_of(fn, value);
  if (op == OP_CALL)
    return intrinsic_has(intrinsic_of(fn, value), INTRINSIC_IS_LANEWISE) && !effects_of(fn, value);
  return opcode_has(op, OPCODE_PURE) && op != OP_FREEZE && (opcode_form(op) != FORM_OTHER || op == OP_SELECT);
}

Value leading_load(const Function *fn, Value value) {
  for (uint32_t depth = 0; depth < LEADING_LOAD_DEPTH && is_lanewise(fn, value); depth++)
    value = operand(fn, value, is_constant(fn, operand(fn, value, 0)) && input_count(fn, value) > 1);
  return opcode_of(fn, value) == OP_LOAD ? value : NO_VALUE;
}

/* Loads */

static bool is_among(Value value, const Value *values, uint32_t count) {
  for (uint32_t i = 0; values && i < count; i++)
    if (values[i] == value) return true;
  return false;
}

/* Whether a load gives the same if it is done at `last` instead. */
static bool can_delay(const PackTree *tree, Value load, Value last) {
  Packer *packer = tree->packer;
  Location location = location_of(packer->fn, load);
  for (Value between = load; between != last; between = next_instruction(packer->fn, between)) {
    bool writes = effects_of(packer->fn, between) & EFFECT_WRITES;
    if (writes && !is_among(between, tree->sinking, tree->lane_count) &&
        may_write(&packer->aliases, between, &location))
      return false;
  }
  return true;
}

static bool pack_loads(const PackTree *tree, Pack *pack) {
  const Packer *packer = tree->packer;
  Function *fn = packer->fn;
  uint32_t count = tree->lane_count, earliest = UINT32_MAX;
  int64_t size = (int64_t)type_size(fn->module, type_of(fn, pack->lanes[0])), offsets[MAX_PACK_LANES],
          lowest = 0;
  Address first = address_of(fn, operand(fn, pack->lanes[0], 0));
  for (uint32_t i = 0; i < count; i++) {
    Value load = pack->lanes[i];
    if (opcode_of(fn, load) != OP_LOAD || !is_plain_access(fn, load)) return false;
    Address address = address_of(fn, operand(fn, load, 0));
    offsets[i] = (int64_t)((uint64_t)address.offset - (uint64_t)first.offset);
    if (!addresses_are_parallel(&first, &address) || offsets[i] % size || offsets[i] / size >= count ||
        offsets[i] / size <= -(int64_t)count)
      return false;
    lowest = MIN(lowest, offsets[i]);
    earliest = MIN(earliest, position_in_block(packer, load));
    if (position_in_block(packer, load) > position_in_block(packer, pack->last_load)) pack->last_load = load;
  }
  uint64_t covered = 0;

  pack->order = arena_new(packer->arena, int32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    pack->order[i] = (int32_t)((offsets[i] - lowest) / size);
    covered |= UINT64_C(1) << pack->order[i] % 64;
    if (pack->order[i] >= (int32_t)count) return false;
  }
  if (covered != low_bits(count) ||
      position_in_block(packer, pack->last_load) - earliest > LIMIT_PACK_DISTANCE)
    return false;
  for (uint32_t i = 0; i < count; i++)
    if (!can_delay(tree, pack->lanes[i], pack->last_load)) return false;
  return true;
}

/* Operations */

static bool do_the_same(const Function *fn, Value a, Value b) {
  Operation first = *operation_of(fn, a), second = *operation_of(fn, b);
  if (!is_lanewise(fn, b) || first.op != second.op ||
      type_of(fn, operand(fn, a, 0)) != type_of(fn, operand(fn, b, 0)))
    return false;
  if (first.op != OP_CALL) return operation_equal(first, second);
  if (call_callee(fn, a) != call_callee(fn, b)) return false;
  for (uint32_t i = 0; i < input_count(fn, a); i++)
    if (operand(fn, a, i) != operand(fn, b, i) && intrinsic_takes_literal(first.intrinsic, i)) return false;
  return true;
}

/* How well two values would go together in neighbouring lanes. */
static int likeness(Function *fn, Value a, Value b) {
  if (a == b || opcode_of(fn, a) != opcode_of(fn, b)) return a == b ? 2 : 0;
  Value first = leading_load(fn, a), second = leading_load(fn, b);
  if (!first || !second) return 1;
  Address near = address_of(fn, operand(fn, first, 0)), far = address_of(fn, operand(fn, second, 0));
  if (!addresses_are_parallel(&near, &far)) return 1;
  return (uint64_t)far.offset - (uint64_t)near.offset == type_size(fn->module, type_of(fn, first)) ? 4 : 2;
}

static Pack *pack_at(PackTree *tree, const Value *lanes, uint32_t depth);

static bool pack_operations(PackTree *tree, Pack *pack, uint32_t depth) {
  Function *fn = tree->packer->fn;
  Value first = pack->lanes[0], inputs[MAX_PACK_OPERANDS][MAX_PACK_LANES];
  if (!is_lanewise(fn, first)) return false;
  uint32_t count = input_count(fn, first);
  bool commutes = opcode_has(opcode_of(fn, first), OPCODE_COMMUTES) ||
                  intrinsic_has(intrinsic_of(fn, first), INTRINSIC_COMMUTES);
  for (uint32_t lane = 0; lane < tree->lane_count; lane++) {
    if (!do_the_same(fn, first, pack->lanes[lane])) return false;
    for (uint32_t i = 0; i < count; i++) {
      inputs[i][lane] = operand(fn, pack->lanes[lane], i);
      if (type_of(fn, inputs[i][lane]) != TYPE_I1 && !type_packs_as_data(type_of(fn, inputs[i][lane])))
        return false;
    }
    if (!commutes || !lane) continue;
    Value *left = &inputs[0][lane], *right = &inputs[1][lane];
    if (likeness(fn, left[-1], *right) + likeness(fn, right[-1], *left) >
        likeness(fn, left[-1], *left) + likeness(fn, right[-1], *right))
      SWAP(*left, *right);
  }
  for (uint32_t i = 0; i < count; i++)
    if (!intrinsic_takes_literal(intrinsic_of(fn, first), i))
      pack->operands[i] = pack_at(tree, inputs[i], depth + 1);
  return true;
}

static Pack *pack_at(PackTree *tree, const Value *lanes, uint32_t depth) {
  const Packer *packer = tree->packer;
  size_t bytes = tree->lane_count * sizeof *lanes;
  for (uint32_t i = 0; i < tree->packs.count; i++)
    if (!memcmp(tree->packs.items[i]->lanes, lanes, bytes)) return tree->packs.items[i];
  Pack *pack = arena_new(packer->arena, Pack, 1);
  pack->lanes = arena_copy(packer->arena, lanes, bytes);
  array_push(packer->arena, &tree->packs, pack);
  if (depth > LIMIT_PACK_DEPTH || tree->packs.count > LIMIT_PACKS) return pack;
  for (uint32_t i = 0; i < tree->lane_count; i++)
    if (block_of(packer->fn, lanes[i]) != packer->block || !position_in_block(packer, lanes[i]) ||
        is_among(lanes[i], lanes, i))
      return pack;
  if (opcode_of(packer->fn, lanes[0]) == OP_LOAD)
    pack->kind = type_of(packer->fn, lanes[0]) != TYPE_I1 && pack_loads(tree, pack) ? PACK_LOAD : PACK_GATHER;
  else if (pack_operations(tree, pack, depth)) pack->kind = PACK_OPERATION;
  return pack;
}

Pack *pack_values(PackTree *tree, const Value *lanes) { return pack_at(tree, lanes, 0); }

/* Cost */

static bool is_repeat(const PackTree *tree, const Pack *pack) {
  for (uint32_t i = 1; i < tree->lane_count; i++)
    if (pack->lanes[i] != pack->lanes[0]) return false;
  return true;
}

static bool is_in_order(const PackTree *tree, const Pack *pack) {
  for (uint32_t i = 0; i < tree->lane_count; i++)
    if (pack->order[i] != (int32_t)i) return false;
  return true;
}

static uint32_t pack_cost(const PackTree *tree, const Pack *pack, uint32_t lanes) {
  const Packer *packer = tree->packer;
  const Function *fn = packer->fn;
  Value first = pack->lanes[0];
  if (pack->kind == PACK_OPERATION) {
    const Pack *second = pack->operands[1];
    Work work = {*operation_of(fn, first), type_of(fn, operand(fn, first, 0)),
                 second && is_repeat(tree, second)};
    return target_cost(packer->target, fn->module, work, lanes);
  }
  if (pack->kind == PACK_LOAD)
    return target_registers(packer->target, fn->module, type_of(fn, first), lanes) *
           (lanes == 1 || is_in_order(tree, pack) ? 1 : 2);
  uint32_t moves = 0;
  for (uint32_t i = 0; i < tree->lane_count; i++) moves += !is_constant(fn, pack->lanes[i]);
  if (!moves) return type_is_float(type_of(fn, first)) || value_is_zero(fn, first) ? 0 : 1;
  return is_repeat(tree, pack) ? 2 * LANE_MOVE_COST
                               : moves * LANE_MOVE_COST * (type_of(fn, first) == TYPE_I1 ? EMULATED : 1);
}

static bool dies(const Function *fn, const Map *dead, Value value) {
  FOR_EACH_USE (use, fn, value)
    if (!map_get(dead, use_user(fn, use))) return false;
  return true;
}

int pack_gain(const PackTree *tree, const Value *roots, uint32_t root_count) {
  const Packer *packer = tree->packer;
  Map dead = {}, gathered = {};
  int gain = 0;
  for (uint32_t i = 0; i < root_count; i++) map_set(packer->arena, &dead, roots[i], true);
  for (uint32_t i = 0; i < tree->packs.count; i++) {
    const Pack *pack = tree->packs.items[i];
    gain -= (int)pack_cost(tree, pack, tree->lane_count);
    for (uint32_t lane = 0; pack->kind == PACK_GATHER && lane < tree->lane_count; lane++)
      map_set(packer->arena, &gathered, pack->lanes[lane], true);
  }
  /* A shared pack may stand before one of its users, so a second round finds a little more. */
  for (uint32_t i = 0; i < 2 * tree->packs.count; i++) {
    const Pack *pack = tree->packs.items[i % tree->packs.count];
    for (uint32_t lane = 0; lane < tree->lane_count; lane++) {
      Value value = pack->lanes[lane];
      if (map_get(&gathered, value) || map_get(&dead, value) || !dies(packer->fn, &dead, value)) continue;
      map_set(packer->arena, &dead, value, true);
      gain += (int)pack_cost(tree, pack, 1);
    }
  }
  return gain;
}

/* Code */

static Value emit_gather(const PackTree *tree, const Pack *pack, Builder *builder) {
  Function *fn = builder->fn;
  if (is_repeat(tree, pack)) return build_splat(builder, pack->lanes[0], tree->lane_count);
  Value vector = value_poison(fn, type_vector(fn->module, type_of(fn, pack->lanes[0]), tree->lane_count));
  for (int constants = 1; constants >= 0; constants--)
    for (uint32_t i = 0; i < tree->lane_count; i++)
      if (is_constant(fn, pack->lanes[i]) == constants)
        vector = build_insert_element(builder, vector, pack->lanes[i], i);
  return vector;
}

static Value emit_load(const PackTree *tree, const Pack *pack) {
  Function *fn = tree->packer->fn;
  Builder builder = builder_before(fn, pack->last_load);
  Value lowest = NO_VALUE;
  for (uint32_t i = 0; i < tree->lane_count; i++)
    if (!pack->order[i]) lowest = pack->lanes[i];

  Value vector = build_load(&builder, type_vector(fn->module, type_of(fn, lowest), tree->lane_count),
                            operand(fn, lowest, 0), operation_of(fn, lowest)->align_log2);
  return is_in_order(tree, pack) ? vector
                                 : build_shuffle(&builder, vector, NO_VALUE, pack->order, tree->lane_count);
}

static Value emit_operations(const PackTree *tree, const Pack *pack, Builder *builder) {
  Function *fn = builder->fn;
  Value first = pack->lanes[0], operands[MAX_PACK_OPERANDS];
  Operation operation = *operation_of(fn, first);
  uint32_t count = input_count(fn, first);
  for (uint32_t i = 0; i < count; i++)
    operands[i] = pack->operands[i] ? pack_emit(tree, pack->operands[i], builder) : operand(fn, first, i);
  for (uint32_t i = 0; i < tree->lane_count; i++) operation.flags &= flags_of(fn, pack->lanes[i]);
  operation.type = type_vector(fn->module, operation.type, tree->lane_count);
  if (operation.op != OP_CALL) return build(builder, operation, operands, count);
  return build_intrinsic(builder, operation.intrinsic, operation.type, operands, count, operation.flags);
}

Value pack_emit(const PackTree *tree, Pack *pack, Builder *builder) {
  if (pack->vector) return pack->vector;
  if (pack->kind == PACK_LOAD) return pack->vector = emit_load(tree, pack);
  return pack->vector = (pack->kind == PACK_GATHER ? emit_gather : emit_operations)(tree, pack, builder);
}
