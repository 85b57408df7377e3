/* The cost model. It has only to tell loops that gain from loops that do not, and light bodies from heavy
 * ones, so it counts operations, and knows which of them a target has to do one lane at a time. */
#include "vector/plan.h"

enum {
  LOOP_COST = 1,
  LANE_MOVE_COST = 1, /* Between a vector and a scalar register. */
  BRANCH_COST = 2,
  DIVIDE_COST = 4,
  LIBRARY_COST = 16,
  EMULATED = 4, /* The factor for what takes a short sequence. */
  PER_LANE = 0, /* No vector form at all. */
};

static uint32_t bits_of(const Plan *plan, Type type) {
  return (uint32_t)type_layout(plan->model->fn->module, type)->bits;
}

uint32_t registers_for(const Plan *plan, Type type, uint32_t lanes) {
  uint32_t register_bits = plan->target.register_bits ? plan->target.register_bits : 128;
  return (bits_of(plan, type) * lanes + register_bits - 1) / register_bits;
}

/* The cost of one scalar operation, and the vector's cost per register as a multiple of that. */
typedef struct Price {
  uint32_t scalar, factor;
} Price;

static Price price_of_intrinsic(const Target *target, Intrinsic intrinsic, bool is_wide) {
  switch (intrinsic) {
  case INTRINSIC_SMAX:
  case INTRINSIC_SMIN:
  case INTRINSIC_UMAX:
  case INTRINSIC_UMIN:
  case INTRINSIC_ABS: return (Price){2, is_wide && !target_has(target, TARGET_WIDE_COMPARE) ? EMULATED : 1};
  case INTRINSIC_SQRT: return (Price){DIVIDE_COST, 2};
  case INTRINSIC_FMA: return target_has(target, TARGET_FMA) ? (Price){1, 1} : (Price){LIBRARY_COST, PER_LANE};
  case INTRINSIC_FLOOR:
  case INTRINSIC_CEIL:
  case INTRINSIC_TRUNC:
  case INTRINSIC_RINT:
  case INTRINSIC_NEARBYINT:
  case INTRINSIC_ROUND:
  case INTRINSIC_ROUNDEVEN:
    return target_has(target, TARGET_ROUNDING) ? (Price){1, 1} : (Price){LIBRARY_COST, PER_LANE};
  case INTRINSIC_CTPOP:
  case INTRINSIC_CTLZ:
  case INTRINSIC_CTTZ:
  case INTRINSIC_FSHL:
  case INTRINSIC_FSHR:
  case INTRINSIC_FPTOSI_SAT:
  case INTRINSIC_FPTOUI_SAT: return (Price){1, EMULATED};
  case INTRINSIC_LRINT:
  case INTRINSIC_LLRINT: return (Price){1, PER_LANE};
  case INTRINSIC_LDEXP:
  case INTRINSIC_POW:
  case INTRINSIC_EXP:
  case INTRINSIC_EXP2:
  case INTRINSIC_EXP10:
  case INTRINSIC_LOG:
  case INTRINSIC_LOG2:
  case INTRINSIC_LOG10:
  case INTRINSIC_SIN:
  case INTRINSIC_COS:
  case INTRINSIC_TAN:
  case INTRINSIC_ASIN:
  case INTRINSIC_ACOS:
  case INTRINSIC_ATAN:
  case INTRINSIC_ATAN2:
  case INTRINSIC_SINH:
  case INTRINSIC_COSH:
  case INTRINSIC_TANH: return (Price){LIBRARY_COST, PER_LANE};
  default: return (Price){1, 1};
  }
}

static Price price_of(const Plan *plan, Formula formula) {
  const Target *target = &plan->target;
  Opcode op = formula->operation.op;
  bool is_wide = formula_type(formula) == TYPE_I64 || formula_type(formula->operands[0]) == TYPE_I64;
  if (opcode_has(op, OPCODE_DIVIDES))
    return (Price){DIVIDE_COST, formula->may_trap || is_wide ? PER_LANE : 2};
  switch (op) {
  case OP_CALL: return price_of_intrinsic(target, formula->operation.intrinsic, is_wide);
  case OP_FDIV: return (Price){DIVIDE_COST, 2};
  case OP_FREM: return (Price){LIBRARY_COST, PER_LANE};
  case OP_FREEZE:
  case OP_BITCAST:
  case OP_PTRTOINT:
  case OP_INTTOPTR: return (Price){0, 1};
  case OP_MUL: return (Price){1, is_wide && !target_has(target, TARGET_WIDE_MULTIPLY) ? EMULATED : 1};
  case OP_ICMP: return (Price){1, is_wide && !target_has(target, TARGET_WIDE_COMPARE) ? EMULATED : 1};
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR:
    return (Price){1,
                   formula->operands[1]->varies && !target_has(target, TARGET_VARIABLE_SHIFT) ? EMULATED : 1};
  case OP_FPTOSI:
  case OP_FPTOUI:
  case OP_SITOFP:
  case OP_UITOFP: return (Price){1, is_wide && !target_has(target, TARGET_WIDE_MULTIPLY) ? PER_LANE : 1};
  default: return (Price){1, 1};
  }
}

static uint32_t operation_cost(const Plan *plan, Formula formula, uint32_t lanes) {
  if (!formula->varies && !formula->states) return 0;
  if (formula->kind == FORMULA_AFFINE)
    return formula_type(formula) == TYPE_PTR ? 0 : registers_for(plan, formula_type(formula), lanes);
  if (formula->kind != FORMULA_OPERATION) return 0;
  Price price = price_of(plan, formula);
  if (lanes == 1) return price.scalar;
  if (price.factor == PER_LANE) return lanes * (price.scalar + LANE_MOVE_COST * (1 + formula->operand_count));
  uint32_t registers = MAX(registers_for(plan, formula_type(formula), lanes),
                           registers_for(plan, formula_type(formula->operands[0]), lanes));
  return registers * price.scalar * price.factor;
}

static bool compresses(const Plan *plan, Type element) {
  return plan->target.compress_width && bits_of(plan, element) >= plan->target.compress_width;
}

bool packs_by_table(const Plan *plan, Type element, uint32_t lanes) {
  return !compresses(plan, element) && target_has(&plan->target, TARGET_PERMUTE) &&
         bits_of(plan, element) >= 32 && lanes <= 8 && element != TYPE_PTR;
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
    return registers * stream->factor * (1 + stream->members.count) * (bits < 32 ? 2 : 1);
  case STREAM_APPENDED:
    return compresses(plan, type) || packs_by_table(plan, type, lanes) ? EMULATED * registers : by_lane;
  default: return leader->start && !leader->mask && !leader->is_store ? lanes : by_lane;
  }
}

static uint32_t formulas_cost(const Plan *plan, uint32_t lanes) {
  uint32_t cost = LOOP_COST;
  for (uint32_t i = 0; i < plan->body.members.count; i++)
    cost += operation_cost(plan, plan->body.members.items[i], lanes);
  return cost;
}

/* Besides its operations, a scalar iteration waits for the one before it, or branches. */
uint32_t scalar_cost(const Plan *plan) {
  return formulas_cost(plan, 1) + plan->memory.transfers.count +
         BRANCH_COST * (plan->model->states.count + plan->may_stop);
}

uint32_t vector_cost(const Plan *plan, uint32_t lanes) {
  uint32_t cost = formulas_cost(plan, lanes) + plan->may_stop;
  for (uint32_t i = 0; i < plan->memory.streams.count; i++) {
    const Stream *stream = plan->memory.streams.items[i];
    bool is_used =
        stream_leader(stream)->is_in_body || formula_set_has(&plan->searched, stream_leader(stream)->data);
    if (is_used) cost += stream_cost(plan, stream, lanes);
  }
  for (uint32_t i = 0; i < plan->strategies.groups.count; i++) {
    const Group *group = &plan->strategies.groups.items[i];
    uint32_t steps =
        group->strategy == STRATEGY_SCAN ? 2 * floor_log2(lanes) + 2 : MAX(2 * group->place_count, 2U) - 1;
    if (group->input) cost += steps * registers_for(plan, formula_type(group->input), lanes);
  }
  return cost;
}
