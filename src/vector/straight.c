/* Vectorizes straight-line code, starting from two kinds of seed in each block:
 *
 *   p[0] = a; p[1] = b; p[2] = c; p[3] = d;       stores to neighbouring addresses
 *   m = a > m ? a : m; m = b > m ? b : m; ...     a chain of one associative operation
 *
 * pack.c grows a tree from the seed's operands. A chain of float comparisons is reduced by pairs of
 * neighbours, with its NaNs set aside first, so ties and zeros come out as they did. */
#include "pass/limits.h"
#include "pass/pass.h"
#include "vector/pack.h"
#include "vector/strategy.h"

#include <stdlib.h>

enum { SHORTEST_CHAIN = 4 };

static uint32_t widest_pack(const Packer *packer, Type type, uint32_t available) {
  uint32_t fitting = packer->target->register_bits / (8 * (uint32_t)type_size(packer->fn->module, type));
  return 1U << floor_log2(MIN(available, MIN(fitting, (uint32_t)MAX_PACK_LANES)));
}

/* A value and where it, or the load behind it, lies in memory. */
typedef struct Placed {
  Value value;
  Type type;
  Address address;
  uint32_t position;
} Placed;

static int compare_placed(const void *left, const void *right) {
  const Placed *a = left, *b = right;
  int64_t keys[][2] = {
      {a->address.base, b->address.base},
      {a->address.term_count ? a->address.terms[0].index : 0,
       b->address.term_count ? b->address.terms[0].index : 0},
      {a->type, b->type},
      {a->address.offset, b->address.offset},
      {a->position, b->position},
  };
  for (size_t i = 0; i < COUNT_OF(keys); i++)
    if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

/* How many of the sorted entries, from the first on, are neighbours in memory. */
static uint32_t run_length(Module *module, const Placed *entries, uint32_t count) {
  uint32_t length = 1;
  while (length < MIN(count, (uint32_t)MAX_PACK_LANES) && entries[length].type == entries->type &&
         addresses_are_parallel(&entries[length].address, &entries->address) &&
         (uint64_t)entries[length].address.offset - (uint64_t)entries->address.offset ==
             length * type_size(module, entries->type))
    length++;
  return length;
}

/* Stores */

static bool can_sink(Packer *packer, Value store, Value last, const Value *stores, uint32_t count) {
  Function *fn = packer->fn;
  Location location = location_of(fn, store);
  for (Value between = next_instruction(fn, store); store != last && between != last;
       between = next_instruction(fn, between)) {
    Effects effects = effects_of(fn, between);
    bool is_fellow = false;
    for (uint32_t i = 0; effects & EFFECT_WRITES && i < count; i++) is_fellow |= stores[i] == between;
    if (effects & (EFFECTS_LEAVING | EFFECT_ORDERED)) return false;
    if (effects & (EFFECT_READS | EFFECT_WRITES) && !is_fellow &&
        may_access(&packer->aliases, between, &location, ACCESS_READ_WRITE))
      return false;
  }
  return true;
}

static bool pack_stores(Packer *packer, const Placed *run, uint32_t count) {
  Function *fn = packer->fn;
  Value stores[MAX_PACK_LANES], values[MAX_PACK_LANES], last = NO_VALUE;
  uint32_t earliest = UINT32_MAX;
  for (uint32_t i = 0; i < count; i++) {
    stores[i] = run[i].value;
    values[i] = operand(fn, stores[i], 0);
    earliest = MIN(earliest, run[i].position);
    if (run[i].position > position_in_block(packer, last)) last = stores[i];
  }
  if (position_in_block(packer, last) - earliest > LIMIT_PACK_DISTANCE) return false;
  PackTree tree = {.packer = packer, .lane_count = count, .sinking = stores};
  Pack *root = pack_values(&tree, values);
  if (pack_gain(&tree, stores, count) + (int)count - 1 <= 0) return false;
  for (uint32_t i = 0; i < count; i++)
    if (!can_sink(packer, stores[i], last, stores, count)) return false;

  Builder builder = builder_before(fn, last);
  build_store(&builder, pack_emit(&tree, root, &builder), operand(fn, stores[0], 1),
              operation_of(fn, stores[0])->align_log2);
  for (uint32_t i = 0; i < count; i++) instruction_erase(fn, stores[i]);
  for (uint32_t i = 0; i < count; i++) erase_if_dead(fn, values[i]);
  return true;
}

static bool pack_all_stores(Packer *packer, Placed *stores, uint32_t count) {
  bool changed = false;
  for (uint32_t i = 0; i < count; i++)
    stores[i].address = address_of(packer->fn, operand(packer->fn, stores[i].value, 1));
  qsort(stores, count, sizeof *stores, compare_placed);
  for (uint32_t first = 0, lanes; first < count; first += lanes) {
    lanes = widest_pack(packer, stores[first].type,
                        run_length(packer->fn->module, stores + first, count - first));
    while (lanes > 1 && !pack_stores(packer, stores + first, lanes)) lanes /= 2;
    changed |= lanes > 1;
  }
  return changed;
}

/* Chains of an associative operation */

static bool is_link(const Function *fn, Value value, Combiner *combiner) {
  Operation operation = *operation_of(fn, value);
  if (operation.op == OP_CALL)
    operation = (Operation){
        .op = OP_CALL, .flags = operation.flags, .intrinsic = operation.intrinsic, .type = operation.type};
  else if (!opcode_has(operation.op, OPCODE_COMMUTES)) return false;
  bool is_maxnum = operation.intrinsic == INTRINSIC_MAXNUM || operation.intrinsic == INTRINSIC_MINNUM;
  return type_packs_as_data(operation.type) && (!is_maxnum || operation.flags & FLAG_NNAN) &&
         combiner_for(fn->module, operation, combiner);
}

static bool continues_chain(const Function *fn, Value value, Value user, Combiner *own) {
  return opcode_of(fn, value) == opcode_of(fn, user) && intrinsic_of(fn, value) == intrinsic_of(fn, user) &&
         has_one_use(fn, value) && block_of(fn, value) == block_of(fn, user) && is_link(fn, value, own) &&
         is_link(fn, user, &(Combiner){});
}

static Value build_link(Builder *builder, Operation operation, Value a, Value b) {
  if (operation.op != OP_CALL) return build_binary(builder, operation.op, a, b, operation.flags);
  return build_intrinsic(builder, operation.intrinsic, operation.type, (Value[]){a, b}, 2, operation.flags);
}

/* Reduces the longest run of leaves whose loads are neighbours, and chains the others on. */
static bool pack_chain(Packer *packer, Value root, Combiner combiner) {
  Function *fn = packer->fn;
  ValueArray links = {};
  Array(Placed) leaves = {};
  array_push(packer->arena, &links, root);
  for (uint32_t i = 0; i < 2 * links.count; i++) {
    Value input = operand(fn, links.items[i / 2], i % 2);
    Combiner own;
    if (links.count <= 2 * MAX_PACK_LANES && continues_chain(fn, input, root, &own)) {
      combiner.operation.flags &= own.operation.flags;
      array_push(packer->arena, &links, input);
    } else {
      array_push(packer->arena, &leaves, (Placed){input, type_of(fn, leading_load(fn, input)), {}, i});
    }
  }
  if (leaves.count < SHORTEST_CHAIN) return false;
  for (Placed *leaf = leaves.items; leaf < leaves.items + leaves.count; leaf++)
    if (leaf->type) leaf->address = address_of(fn, operand(fn, leading_load(fn, leaf->value), 0));
  qsort(leaves.items, leaves.count, sizeof *leaves.items, compare_placed);
  uint32_t first = 0, count = 0;
  for (uint32_t i = 0, length; i < leaves.count; i += length) {
    length = type_packs_as_data(leaves.items[i].type)
                 ? run_length(fn->module, leaves.items + i, leaves.count - i)
                 : 1;
    if (length <= count) continue;
    first = i;
    count = length;
  }
  if (count < SHORTEST_CHAIN) return false;
  count = widest_pack(packer, leaves.items[first].type, count);
  Value lanes[MAX_PACK_LANES];
  for (uint32_t i = 0; i < count; i++) lanes[i] = leaves.items[first + i].value;
  PackTree tree = {.packer = packer, .lane_count = count};
  Pack *pack = pack_values(&tree, lanes);
  if (pack_gain(&tree, links.items, links.count) + (int)count - 2 - 2 * (int)floor_log2(count) <= 0)
    return false;

  Builder builder = builder_before(fn, root);
  Value total = build_reduction(&builder, &combiner, pack_emit(&tree, pack, &builder));
  for (uint32_t i = 0; i < leaves.count; i++)
    if (i - first >= count) total = build_link(&builder, combiner.operation, total, leaves.items[i].value);
  value_replace_uses(fn, root, total);
  erase_if_dead(fn, root);
  return true;
}

/* Chains of float comparisons */

/* Reads `key P held ? key : held` for an ordered P other than equality; otherwise gives FCMP_FALSE. */
static Predicate read_selection(const Function *fn, Value select, Value *key, Value *held) {
  if (opcode_of(fn, select) != OP_SELECT || opcode_of(fn, operand(fn, select, 0)) != OP_FCMP ||
      !type_packs_as_data(type_of(fn, select)))
    return FCMP_FALSE;
  Value test = operand(fn, select, 0);
  Predicate predicate = predicate_of(fn, test);
  *key = operand(fn, select, 1);
  *held = operand(fn, select, 2);
  if (predicate & OUTCOME_UNORDERED) {
    predicate = predicate_inverse(predicate);
    SWAP(*key, *held);
  }
  bool is_swapped = operand(fn, test, 0) == *held;
  if (operand(fn, test, is_swapped) != *key || operand(fn, test, !is_swapped) != *held ||
      !has_one_use(fn, test))
    return FCMP_FALSE;
  if (predicate < FCMP_OGT || predicate > FCMP_OLE) return FCMP_FALSE;
  return is_swapped ? predicate_swapped(predicate) : predicate;
}

static Value build_better(Builder *builder, Predicate wins, Value held, Value key) {
  return build_select(builder, build_compare(builder, wins, key, held), key, held);
}

static Value reduce_in_order(Builder *builder, Predicate wins, Value keys, uint32_t count) {
  Function *fn = builder->fn;
  Predicate strict = predicate_with_outcomes(wins, predicate_outcomes(wins) & ~(unsigned)OUTCOME_EQUAL);
  Constant worst = key_combiner(fn->module, type_scalar(fn->module, type_of(fn, keys)), strict).identity;
  keys = build_better(builder, strict, build_splat(builder, value_constant(fn, worst), count), keys);
  for (uint32_t distance = 1; distance < count; distance *= 2) {
    int32_t later[MAX_PACK_LANES];
    for (uint32_t i = 0; i < count; i++) later[i] = (int32_t)(i ^ distance);
    keys = build_better(builder, wins, keys, build_shuffle(builder, keys, NO_VALUE, later, count));
  }
  return build_extract_element(builder, keys, 0);
}

static bool has_two_uses(const Function *fn, Value value) {
  Use first = node_of(fn, value)->first_use, second = first ? use_row(fn, first)->next : NO_USE;
  return second && !use_row(fn, second)->next;
}

/* Takes the last links of the chain that ends in `root`. */
static bool pack_selections(Packer *packer, Value root) {
  Function *fn = packer->fn;
  Value keys[MAX_PACK_LANES], starts[MAX_PACK_LANES], links[2 * MAX_PACK_LANES], lanes[MAX_PACK_LANES],
      link = root;
  Predicate wins = read_selection(fn, root, &keys[0], &starts[0]);
  uint32_t count = 0;
  for (; wins && count < MAX_PACK_LANES && read_selection(fn, link, &keys[count], &starts[count]) == wins;
       link = starts[count++]) {
    if (count && (!has_two_uses(fn, link) || block_of(fn, link) != packer->block)) break;
    links[2 * count] = link;
    links[2 * count + 1] = operand(fn, link, 0);
  }
  if (count < SHORTEST_CHAIN || may_flush_inputs(fn, type_of(fn, root))) return false;
  count = widest_pack(packer, type_of(fn, root), count);
  for (uint32_t i = 0; i < count; i++) lanes[i] = keys[count - 1 - i];
  PackTree tree = {.packer = packer, .lane_count = count};
  Pack *pack = pack_values(&tree, lanes);
  /* Each link also waits for the one before it, so it counts twice. */
  if (pack_gain(&tree, links, 2 * count) + 2 * (int)count - 3 - 3 * (int)floor_log2(count) <= 0) return false;
  Builder builder = builder_before(fn, root);
  Value best = reduce_in_order(&builder, wins, pack_emit(&tree, pack, &builder), count);
  value_replace_uses(fn, root, build_better(&builder, wins, starts[count - 1], best));
  erase_if_dead(fn, root);
  return true;
}

/* The pass */

static bool may_end_chain(const Function *fn, Value value, Combiner *combiner) {
  Combiner unused;
  if (operand_count(fn, value) < 2 || !is_link(fn, value, combiner)) return false;
  if (has_one_use(fn, value) &&
      continues_chain(fn, value, use_user(fn, node_of(fn, value)->first_use), &unused))
    return false;
  return continues_chain(fn, operand(fn, value, 0), value, &unused) ||
         continues_chain(fn, operand(fn, value, 1), value, &unused);
}

static bool pack_block(Packer *packer) {
  Function *fn = packer->fn;
  Array(Placed) stores = {};
  ValueArray seeds = {};
  uint32_t position = 0, loads = 0;
  FOR_EACH_INSTRUCTION (value, fn, packer->block) {
    Opcode op = opcode_of(fn, value);
    packer->positions.items[value] = ++position;
    loads += op == OP_LOAD;
    if (op == OP_STORE && is_plain_access(fn, value) &&
        (type_packs_as_data(access_type(fn, value)) || access_type(fn, value) == TYPE_PTR))
      array_push(packer->arena, &stores,
                 (Placed){.value = value, .type = access_type(fn, value), .position = position});
    else if (loads >= SHORTEST_CHAIN && (op == OP_SELECT || op == OP_CALL || opcode_has(op, OPCODE_COMMUTES)))
      array_push(packer->arena, &seeds, value);
  }
  bool changed = stores.count > 1 && pack_all_stores(packer, stores.items, stores.count);
  while (seeds.count) {
    Value seed = array_pop(&seeds);
    Combiner combiner;
    if (opcode_of(fn, seed) == OP_SELECT) changed |= pack_selections(packer, seed);
    else if (may_end_chain(fn, seed, &combiner)) changed |= pack_chain(packer, seed, combiner);
  }
  return changed;
}

bool vectorize_straight_code(PassContext *context, Function *fn) {
  Target target = target_of(fn);
  if (!target.register_bits || context->options->disable_slp_vectorization ||
      function_has(fn, ATTRIBUTE_STRICTFP))
    return false;
  /* A few instructions are not worth waking the widest units for. */
  target.register_bits = MIN(target.register_bits, 256U);
  Packer packer = {.fn = fn,
                   .arena = context->scratch,
                   .target = &target,
                   .aliases = {.fn = fn, .arena = context->scratch}};
  array_extend(context->scratch, &packer.positions, fn->nodes.count);
  bool changed = prune_unreachable(context, fn);
  FOR_EACH_BLOCK (block, fn) {
    packer.block = block;
    changed |= REWRITE(context, pack_block(&packer));
  }
  return changed;
}
