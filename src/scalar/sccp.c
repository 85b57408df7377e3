/* Sparse conditional constant propagation (Wegman and Zadeck).
 *
 * It assumes that values are constant and edges never taken until it sees otherwise, and so finds the
 * constants that run around loops, which the simplifying walk cannot. */
#include "fold/fold.h"
#include "pass/limits.h"
#include "pass/pass.h"
#include "scalar/control.h"

/* A value's state is none while it is not reached, then a constant, and finally VARIES. */
constexpr Constant VARIES = UINT32_MAX;

typedef struct Propagation {
  Function *fn;
  Arena *arena;
  Constant *states; /* By Value. */
  bool *is_reached; /* By Block. */
  Block *taken;     /* By Block: the only successor so far, or EVERY_SUCCESSOR. */
  ValueArray changed;
  BlockArray opened; /* Blocks whose `taken` has changed. */
} Propagation;

constexpr Block EVERY_SUCCESSOR = UINT32_MAX;

static Constant state_of(const Propagation *propagation, Value value) {
  const Function *fn = propagation->fn;
  if (is_instruction(fn, value)) return propagation->states[value];
  return is_constant(fn, value) ? constant_of(fn, value) : VARIES;
}

static void meet(Propagation *propagation, Value value, Constant state) {
  Constant old = propagation->states[value];
  if (!state || state == old || old == VARIES) return;
  /* Undef could be chosen differently at each use, so it counts as any other unknown. */
  bool is_undef = state != VARIES && constant_kind(propagation->fn->module, state) == CONSTANT_UNDEF;
  propagation->states[value] = old || is_undef ? VARIES : state;
  array_push(propagation->arena, &propagation->changed, value);
}

static bool edge_is_taken(const Propagation *propagation, Block source, Block target) {
  return propagation->taken[source] == target || propagation->taken[source] == EVERY_SUCCESSOR;
}

static Constant evaluate(const Propagation *propagation, Value instruction) {
  const Function *fn = propagation->fn;
  Operation operation = *operation_of(fn, instruction);
  Constant operands[LIMIT_FOLDED_OPERANDS] = {NO_CONSTANT};
  uint32_t count = operand_count(fn, instruction);
  bool may_fold = opcode_has(operation.op, OPCODE_PURE | OPCODE_DIVIDES) ||
                  (operation.op == OP_CALL && operation.intrinsic) ||
                  (operation.op == OP_LOAD && !(effects_of(fn, instruction) & EFFECT_ORDERED));
  if (!may_fold || count > COUNT_OF(operands)) return VARIES;
  bool varies = false;
  for (uint32_t position = 0; position < count; position++) {
    if (!(operands[position] = state_of(propagation, operand(fn, instruction, position)))) return NO_CONSTANT;
    varies |= operands[position] == VARIES;
  }
  if (operation.op == OP_SELECT && operands[0] != VARIES &&
      constant_kind(fn->module, operands[0]) == CONSTANT_INTEGER)
    return operands[constant_is_zero(fn->module, operands[0]) ? 2 : 1];
  if (varies) return operation.op == OP_SELECT && operands[1] == operands[2] ? operands[1] : VARIES;
  Constant folded = operation.op == OP_LOAD ? fold_load(fn->module, operation.type, operands[0])
                                            : fold_operation(fn, operation, operands, count);
  return folded ? folded : VARIES;
}

static void visit_terminator(Propagation *propagation, Value terminator) {
  Function *fn = propagation->fn;
  Block block = block_of(fn, terminator), old = propagation->taken[block], only = NO_BLOCK;
  if (old == EVERY_SUCCESSOR) return;
  if (opcode_of(fn, terminator) == OP_BRANCH || opcode_of(fn, terminator) == OP_SWITCH) {
    Constant condition = state_of(propagation, operand(fn, terminator, 0));
    if (!condition) return;
    if (condition != VARIES) only = successor_for(fn, block, value_constant(fn, condition));
  }
  propagation->taken[block] = only && (!old || old == only) ? only : EVERY_SUCCESSOR;
  if (propagation->taken[block] != old) array_push(propagation->arena, &propagation->opened, block);
}

static void visit(Propagation *propagation, Value instruction) {
  if (propagation->states[instruction] != VARIES)
    meet(propagation, instruction, evaluate(propagation, instruction));
  if (is_terminator(propagation->fn, instruction)) visit_terminator(propagation, instruction);
}

static void enter(Propagation *propagation, Block block, Block source) {
  Function *fn = propagation->fn;
  bool is_huge = has_huge_phis(fn, block);
  FOR_EACH_PHI (phi, fn, block)
    if (propagation->states[phi] != VARIES)
      meet(propagation, phi, is_huge ? VARIES : state_of(propagation, phi_value_from(fn, phi, source)));
  if (propagation->is_reached[block]) return;
  propagation->is_reached[block] = true;
  FOR_EACH_INSTRUCTION (instruction, fn, block)
    if (opcode_of(fn, instruction) != OP_PHI) visit(propagation, instruction);
}

static void propagate(Propagation *propagation) {
  Function *fn = propagation->fn;
  enter(propagation, fn->entry, NO_BLOCK);
  while (propagation->changed.count || propagation->opened.count) {
    if (!propagation->changed.count) {
      Block block = array_pop(&propagation->opened);
      FOR_EACH_SUCCESSOR (successor, fn, block)
        if (edge_is_taken(propagation, block, successor)) enter(propagation, successor, block);
      continue;
    }
    Value value = array_pop(&propagation->changed);
    FOR_EACH_USE (use, fn, value) {
      Value user = use_user(fn, use);
      Block source = use_row(fn, use)->incoming;
      if (!propagation->is_reached[block_of(fn, user)]) continue;
      if (!source) visit(propagation, user);
      else if (edge_is_taken(propagation, source, block_of(fn, user)))
        meet(propagation, user, propagation->states[value]);
    }
  }
}

bool sccp_pass(PassContext *context, Function *fn) {
  Arena *arena = context->scratch;
  Propagation propagation = {.fn = fn,
                             .arena = arena,
                             .states = arena_new(arena, Constant, fn->nodes.count),
                             .is_reached = arena_new(arena, bool, fn->blocks.count),
                             .taken = arena_new(arena, Block, fn->blocks.count)};
  Value end = (Value)fn->nodes.count;
  propagate(&propagation);
  bool changed = false;
  for (Value value = NO_VALUE; value < end; value++) {
    if (!REWRITE(context, propagation.states[value] && propagation.states[value] != VARIES)) continue;
    instruction_replace(fn, value, value_constant(fn, propagation.states[value]));
    changed = true;
  }
  uint32_t version = fn->cfg_version;
  FOR_EACH_BLOCK (block, fn)
    if (constant_successor(fn, block)) fold_terminator(fn, block, constant_successor(fn, block));
  if (fn->cfg_version == version) return changed;
  prune_unreachable(context, fn);
  return true;
}
