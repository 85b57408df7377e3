/* What a plan costs, in the units of target/price.h. */
#include "target/price.h"
#include "vector/plan.h"

enum { LOOP_COST = 1, BRANCH_COST = 2 };

static uint32_t bits_of(const Plan *plan, Type type) {
  return (uint32_t)type_layout(plan->model->fn->module, type)->bits;
}

uint32_t registers_for(const Plan *plan, Type type, uint32_t lanes) {
  return target_registers(&plan->target, plan->model->fn->module, type, lanes);
}

static uint32_t operation_cost(const Plan *plan, Formula formula, uint32_t lanes) {
  if (!formula->varies && !formula->states) return 0;
  if (formula->kind == FORMULA_AFFINE)
    return formula_type(formula) == TYPE_PTR ? 0 : registers_for(plan, formula_type(formula), lanes);
  if (formula->kind != FORMULA_OPERATION) return 0;
  bool is_by_constant = formula->operand_count > 1 && !formula->may_trap && !formula->operands[1]->varies;
  return target_cost(&plan->target, plan->model->fn->module,
                     (Work){formula->operation, formula_type(formula->operands[0]), is_by_constant}, lanes);
}

bool compresses(const Plan *plan, Type element) {
  return plan->target.compress_width && bits_of(plan, element) >= plan->target.compress_width;
}

bool packs_by_table(const Plan *plan, Type element, uint32_t lanes) {
  return !compresses(plan, element) && target_has(&plan->target, TARGET_PERMUTE) &&
         bits_of(plan, element) >= 32 && lanes <= 8 && element != TYPE_PTR;
}

static uint32_t shuffle_rounds(const Stream *stream) {
  return stream_is_halved(stream) ? MIN(stream->members.count, floor_log2(stream->factor))
                                  : stream->members.count;
}

static uint32_t stream_cost(const Plan *plan, const Stream *stream, uint32_t lanes) {
  const Transfer *leader = stream_leader(stream);
  Type type = formula_type(leader->data);
  uint32_t registers = registers_for(plan, type, lanes), bits = bits_of(plan, type);
  uint32_t by_lane =
      lanes * (1 + LANE_MOVE_COST * (leader->start ? 1U : 2U) + (leader->mask ? BRANCH_COST : 0U));
  switch (stream->kind) {
  case STREAM_UNIFORM: return 1;
  case STREAM_CONSECUTIVE:
    if (leader->mask && !target_masks_accesses(&plan->target, bits)) return by_lane;
    return leader->stride < 0 ? 2 * registers : registers;
  case STREAM_INTERLEAVED:
    return registers * stream->factor * (1 + shuffle_rounds(stream)) * (bits < 32 ? 2 : 1);
  case STREAM_APPENDED:
    return compresses(plan, type) || packs_by_table(plan, type, lanes) ? EMULATED * registers : by_lane;
  default: return leader->start && !leader->mask && !leader->is_store ? lanes : by_lane;
  }
}

static uint32_t formulas_cost(const Plan *plan, uint32_t lanes) {
  uint32_t cost = LOOP_COST;
  for (uint32_t i = 0; i < plan->evaluated.body.members.count; i++)
    cost += operation_cost(plan, plan->evaluated.body.members.items[i], lanes);
  return cost;
}

/* A scalar access takes in the last step of a computed address, and the extension of that step's index. */
static uint32_t folded_addressing(const Plan *plan) {
  uint32_t cost = 0;
  for (uint32_t i = 0; i < plan->memory.transfers.count; i++) {
    Formula address = plan->memory.transfers.items[i]->address;
    if (!formula_is(address, OP_GEP) || !formula_set_has(&plan->evaluated.body, address)) continue;
    Formula index = address->operands[address->operand_count - 1];
    cost += operation_cost(plan, address, 1);
    if (formula_is(index, OP_SEXT) || formula_is(index, OP_ZEXT)) cost += operation_cost(plan, index, 1);
  }
  return cost;
}

/* Besides its operations, a scalar iteration waits for the one before it, or branches. */
uint32_t scalar_cost(const Plan *plan) {
  uint32_t operations = formulas_cost(plan, 1);
  return operations - MIN(folded_addressing(plan), operations) + plan->memory.transfers.count +
         BRANCH_COST * (plan->model->states.count + plan->may_stop);
}

uint32_t vector_cost(const Plan *plan, uint32_t lanes) {
  uint32_t cost = formulas_cost(plan, lanes) + plan->may_stop;
  for (uint32_t i = 0; i < plan->memory.streams.count; i++) {
    const Stream *stream = plan->memory.streams.items[i];
    bool is_used = stream_leader(stream)->is_in_body ||
                   formula_set_has(&plan->evaluated.searched, stream_leader(stream)->data);
    if (is_used) cost += stream_cost(plan, stream, lanes);
  }
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++) {
    const Group *group = &plan->strategies.groups.items[i];
    uint32_t steps =
        strategy_scans(group->strategy) ? 2 * floor_log2(lanes) + 2 : MAX(2 * group->place_count, 2U) - 1;
    if (group->input) cost += steps * registers_for(plan, formula_type(group->input), lanes);
  }
  return cost;
}
