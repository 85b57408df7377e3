#include "target/price.h"

enum { DIVIDE_COST = 4, LIBRARY_COST = 16, PER_LANE = 0 };

/* The cost of one scalar operation, and the vector's cost per register as a multiple of that, or PER_LANE if
 * it has no vector form. */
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
  case INTRINSIC_CTLZ:
  case INTRINSIC_CTTZ: return (Price){1, target_has(target, TARGET_MASK_REGISTERS) ? EMULATED : 4 * EMULATED};
  case INTRINSIC_CTPOP:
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

static Price price_of(const Target *target, Work work) {
  Opcode op = work.operation.op;
  bool is_wide = work.operation.type == TYPE_I64 || work.operand_type == TYPE_I64;
  if (opcode_has(op, OPCODE_DIVIDES))
    return (Price){DIVIDE_COST, !work.is_by_constant || is_wide ? PER_LANE : 2};
  switch (op) {
  case OP_CALL: return price_of_intrinsic(target, work.operation.intrinsic, is_wide);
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
    return (Price){1, !work.is_by_constant && !target_has(target, TARGET_VARIABLE_SHIFT) ? EMULATED : 1};
  case OP_FPTOSI:
  case OP_FPTOUI:
  case OP_SITOFP:
  case OP_UITOFP: return (Price){1, is_wide && !target_has(target, TARGET_WIDE_MULTIPLY) ? PER_LANE : 1};
  default: return (Price){1, 1};
  }
}

uint32_t target_registers(const Target *target, Module *module, Type element, uint32_t lanes) {
  enum { USUAL_BITS = 128 };
  uint32_t register_bits = target->register_bits ? target->register_bits : USUAL_BITS;
  return ((uint32_t)type_layout(module, element)->bits * lanes + register_bits - 1) / register_bits;
}

uint32_t target_cost(const Target *target, Module *module, Work work, uint32_t lanes) {
  Price price = price_of(target, work);
  if (lanes == 1) return price.scalar;
  if (price.factor == PER_LANE) return lanes * (price.scalar + 3 * LANE_MOVE_COST);
  uint32_t results = target_registers(target, module, work.operation.type, lanes),
           inputs = target_registers(target, module, work.operand_type, lanes);
  return MAX(results, inputs) * price.scalar * price.factor;
}
