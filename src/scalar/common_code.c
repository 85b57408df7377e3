/* Does once what several blocks all do: at their start, above their branch, and at their end, in their join.
 */
#include "analysis/alias.h"
#include "pass/limits.h"
#include "scalar/flow.h"

static bool can_share(const Function *fn, Value instruction) {
  if (effects_of(fn, instruction) & (EFFECT_PINNED | EFFECT_CONTROLS | EFFECT_CONVERGENT)) return false;
  return !is_call(fn, instruction) ||
         (!call_has(fn, instruction, SLOT_FUNCTION, ATTRIBUTE_NOMERGE) &&
          constant_kind(fn->module, constant_of(fn, call_callee(fn, instruction))) != CONSTANT_INLINE_ASM);
}

static bool do_the_same(const Function *fn, Value a, Value b) {
  return operation_equal(*operation_of(fn, a), *operation_of(fn, b)) &&
         operand_count(fn, a) == operand_count(fn, b) && can_share(fn, b);
}

static bool are_identical(const Function *fn, Value a, Value b) {
  if (!do_the_same(fn, a, b)) return false;
  for (uint32_t position = 0; position < operand_count(fn, a); position++)
    if (operand(fn, a, position) != operand(fn, b, position)) return false;
  return true;
}

/* Operations are equal, so their attributes are too, and intersecting cannot fail. */
static void merge_into(Function *fn, Value kept, Value twin) {
  intersect_annotations(fn, kept, twin);
  instruction_replace(fn, twin, kept);
}

/* ---- Hoisting ---- */

/* An instruction like `model` that could run first in the block, or none. */
static Value find_leading_twin(const Function *fn, Value model, Block block) {
  Value candidate = block_first(fn, block);
  for (unsigned step = 0; step < LIMIT_NEARBY && !is_terminator(fn, candidate); step++) {
    if (are_identical(fn, model, candidate)) return candidate;
    if (effects_of(fn, candidate) & (effects_of(fn, model) & EFFECTS_OBSERVABLE ? ~0U
                                     : effects_of(fn, model)                    ? EFFECTS_OBSERVABLE
                                                                                : 0))
      break;
    candidate = next_instruction(fn, candidate);
  }
  return NO_VALUE;
}

bool hoist_common_code(Flow *flow, Block head) {
  Function *fn = flow->fn;
  Value branch = block_terminator(fn, head);
  if (opcode_of(fn, branch) != OP_BRANCH) return false;
  Block left = label_operand(fn, branch, 1), right = label_operand(fn, branch, 2);
  if (!sole_predecessor(fn, left) || !sole_predecessor(fn, right) || left == head || right == head)
    return false;
  /* A diamond shares its arithmetic in any case: that may leave it small enough to become selects. */
  if (!flow->shares_code && (!jump_target(fn, left) || jump_target(fn, left) != jump_target(fn, right)))
    return false;
  bool changed = false;
  unsigned skipped = 0;
  FOR_EACH_INSTRUCTION (model, fn, left) {
    bool may_move = flow->shares_code || opcode_has(opcode_of(fn, model), OPCODE_PURE);
    Value twin = may_move ? find_leading_twin(fn, model, right) : NO_VALUE;
    if (!twin || find_leading_twin(fn, model, left) != model) {
      if (++skipped == LIMIT_NEARBY) break;
      continue;
    }
    instruction_move(fn, model, position_before(fn, branch));
    if (!is_call(fn, model)) notes_of(fn, model)->location = notes_of(fn, branch)->location;
    merge_into(fn, model, twin);
    changed = true;
  }
  if (changed) flow_revisit_successors(flow, head);
  return changed;
}

/* ---- Sinking ---- */

typedef struct Tails {
  Block join;
  uint32_t count;
  bool is_complete; /* No other edge enters the join. */
  Block blocks[LIMIT_SHARED_TAILS];
  Value last[LIMIT_SHARED_TAILS]; /* Before each block's jump. */
} Tails;

/* The phi of the join that is the instruction's only user, or none. */
static Value receiving_phi(const Function *fn, Value instruction, Block join) {
  Use use = node_of(fn, instruction)->first_use;
  bool is_received =
      has_one_use(fn, instruction) && use_row(fn, use)->incoming && block_of(fn, use_user(fn, use)) == join;
  return is_received ? use_user(fn, use) : NO_VALUE;
}

/* A phi must not hide a callee, an offset, a divisor or which alloca is meant. */
static bool may_take_phi(const Function *fn, Value instruction, uint32_t position) {
  Value input = operand(fn, instruction, position);
  Opcode op = opcode_of(fn, instruction);
  if (!operand_may_vary(fn, instruction, position) ||
      (op == OP_CALL && position + 1 == operand_count(fn, instruction)))
    return false;
  if (op == OP_LOAD) return false;
  /* `if (c) a[i++] = x; else a[--j] = x;` can lose its branch. */
  if (op == OP_STORE && position == 1)
    return opcode_of(fn, input) == OP_GEP &&
           !is_constant(fn, operand(fn, input, operand_count(fn, input) - 1));
  if (is_constant(fn, input))
    return op == OP_STORE || op == OP_ADD || (op == OP_CALL && !intrinsic_of(fn, instruction));
  return opcode_of(fn, input) != OP_ALLOCA && op != OP_GEP && !is_memory_copy(fn, instruction) &&
         !is_memory_fill(fn, instruction);
}

static bool operand_differs(const Function *fn, const Tails *tails, uint32_t position) {
  for (uint32_t index = 1; index < tails->count; index++)
    if (operand(fn, tails->last[index], position) != operand(fn, tails->last[0], position)) return true;
  return false;
}

/* Whether the operands are twins that stand right above, so that their phi goes when they sink next. */
static bool operands_follow(const Function *fn, const Tails *tails, uint32_t position) {
  for (uint32_t index = 0; index < tails->count; index++) {
    Value input = operand(fn, tails->last[index], position);
    if (input != previous_instruction(fn, tails->last[index]) || !has_one_use(fn, input) ||
        !opcode_has(opcode_of(fn, input), OPCODE_PURE) ||
        !do_the_same(fn, operand(fn, tails->last[0], position), input))
      return false;
  }
  return true;
}

/* Or that compute the same anywhere in their blocks. */
static bool operands_are_identical(const Function *fn, const Tails *tails, uint32_t position) {
  for (uint32_t index = 0; index < tails->count; index++) {
    Value input = operand(fn, tails->last[index], position);
    if (block_of(fn, input) != tails->blocks[index] || !has_one_use(fn, input) ||
        !opcode_has(opcode_of(fn, input), OPCODE_PURE) ||
        !are_identical(fn, operand(fn, tails->last[0], position), input))
      return false;
  }
  return true;
}

/* `c ? node->left : node->right` is one load from a chosen offset, and then needs no branch. */
static bool load_sibling_fields(const Function *fn, const Tails *tails) {
  if (tails->count != 2 || !is_plain_access(fn, tails->last[0]) || opcode_of(fn, tails->last[0]) != OP_LOAD ||
      !operands_follow(fn, tails, 0))
    return false;
  Value first = operand(fn, tails->last[0], 0), second = operand(fn, tails->last[1], 0);
  return opcode_of(fn, first) == OP_GEP && operand(fn, first, 0) == operand(fn, second, 0) &&
         opcode_of(fn, operand(fn, first, 0)) != OP_ALLOCA;
}

/* The instructions in `last` may sink if that takes at most one lasting phi. */
static bool tails_match(const Function *fn, const Tails *tails) {
  Value model = tails->last[0], phi = receiving_phi(fn, model, tails->join);
  for (uint32_t index = 0; index < tails->count; index++) {
    Value twin = tails->last[index];
    if (!do_the_same(fn, model, twin) ||
        (phi ? receiving_phi(fn, twin, tails->join) != phi : has_uses(fn, twin)))
      return false;
  }
  uint32_t lasting = 0;
  for (uint32_t position = 0; position < operand_count(fn, model); position++) {
    /* Around a cycle, a phi of the join would have moved on to its next value. */
    if (block_of(fn, operand(fn, model, position)) == tails->join) return false;
    if (!operand_differs(fn, tails, position)) continue;
    for (uint32_t index = 0; index < tails->count; index++)
      if (type_of(fn, operand(fn, tails->last[index], position)) !=
              type_of(fn, operand(fn, model, position)) ||
          !(may_take_phi(fn, tails->last[index], position) || load_sibling_fields(fn, tails)))
        return false;
    lasting += !operands_follow(fn, tails, position) && !operands_are_identical(fn, tails, position);
  }
  return lasting <= 1;
}

static bool match_last_instructions(const Function *fn, Tails *tails) {
  for (uint32_t index = 0; index < tails->count; index++)
    if (!(tails->last[index] = previous_instruction(fn, block_terminator(fn, tails->blocks[index]))))
      return false;
  return tails_match(fn, tails);
}

/* `if (c) *out = *a++; else *out = *b++;` A store can pass the arithmetic that follows it. */
static bool match_last_stores(const Function *fn, Tails *tails) {
  if (tails->count != 2 || !tails->is_complete) return false;
  for (uint32_t index = 0; index < tails->count; index++) {
    Value store = previous_instruction(fn, block_terminator(fn, tails->blocks[index]));
    for (unsigned step = 0; step < LIMIT_SELECTS && opcode_has(opcode_of(fn, store), OPCODE_PURE); step++)
      store = previous_instruction(fn, store);
    if (opcode_of(fn, tails->last[index] = store) != OP_STORE) return false;
  }
  return tails_match(fn, tails);
}

static void sink_last(Function *fn, const Tails *tails) {
  Value model = tails->last[0], result = receiving_phi(fn, model, tails->join);
  for (uint32_t position = 0; position < operand_count(fn, model); position++) {
    if (!operand_differs(fn, tails, position)) continue;
    Value phi = phi_create(fn, tails->join, type_of(fn, operand(fn, model, position)));
    for (uint32_t index = 0; index < tails->count; index++)
      phi_add(fn, phi, operand(fn, tails->last[index], position), tails->blocks[index]);
    operand_set(fn, model, position, phi);
  }
  instruction_move(fn, model, position_after_phis(fn, tails->join));
  if (result) instruction_replace(fn, result, model);
  for (uint32_t index = 1; index < tails->count; index++) merge_into(fn, model, tails->last[index]);
}

bool sink_common_code(Flow *flow, Block join) {
  Function *fn = flow->fn;
  if (!flow->shares_code || sole_predecessor(fn, join) || flow_flags(flow, join)->is_loop_header)
    return false;
  Tails tails = {.join = join, .is_complete = true};
  uint32_t edges = 0;
  FOR_EACH_PREDECESSOR (source, fn, join) {
    if (++edges > LIMIT_SHARED_TAILS || source == join) return false;
    if (jump_target(fn, source)) tails.blocks[tails.count++] = source;
    else tails.is_complete = false;
  }
  if (tails.count < 2 || !(match_last_instructions(fn, &tails) || match_last_stores(fn, &tails)))
    return false;
  if (!tails.is_complete) {
    /* Another jump is worth it only for what has effects. */
    if (!(effects_of(fn, tails.last[0]) & EFFECT_WRITES) || is_lifetime_marker(fn, tails.last[0]))
      return false;
    flow_revisit(flow, block_split_predecessors(fn, join, tails.blocks, tails.count));
    return true;
  }
  sink_last(fn, &tails);
  for (uint32_t index = 0; index < tails.count; index++) flow_revisit(flow, tails.blocks[index]);
  FOR_EACH_PREDECESSOR (source, fn, join)
    if (sole_predecessor(fn, source)) flow_revisit(flow, sole_predecessor(fn, source));
  return true;
}
