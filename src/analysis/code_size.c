#include "analysis/code_size.h"

#include "ir/ir.h"

static uint32_t call_size(const Function *fn, Value call) {
  Intrinsic intrinsic = intrinsic_of(fn, call);
  if (intrinsic_has(intrinsic, INTRINSIC_IS_FREE)) return 0;
  if (intrinsic && !(effects_of(fn, call) & EFFECT_WRITES)) return 1;
  return 1 + call_argument_count(fn, call);
}

uint32_t instruction_size(const Function *fn, Value instruction) {
  switch (opcode_of(fn, instruction)) {
  case OP_PHI:
  case OP_JUMP:
  case OP_UNREACHABLE:
  case OP_ALLOCA:
  case OP_FREEZE:
  case OP_TRUNC:
  case OP_BITCAST:
  case OP_PTRTOINT:
  case OP_PTRTOADDR:
  case OP_INTTOPTR:
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: return 0;
  case OP_ZEXT:
  case OP_SEXT: return opcode_of(fn, operand(fn, instruction, 0)) != OP_LOAD;
  case OP_GEP:
    for (uint32_t i = 1; i < operand_count(fn, instruction); i++)
      if (!is_constant(fn, operand(fn, instruction, i))) return 1;
    return 0;
  case OP_SWITCH: return 1 + operand_count(fn, instruction) / 2;
  default: return is_call(fn, instruction) ? call_size(fn, instruction) : 1;
  }
}

uint32_t loop_size(const Function *fn, const Loop *loop) {
  uint32_t size = 0;
  FOR_EACH_LOOP_BLOCK (block, loop) {
    if (block_row(fn, block)->address) return UINT32_MAX;
    FOR_EACH_INSTRUCTION (value, fn, block) {
      if (!can_duplicate(fn, value)) return UINT32_MAX;
      size += instruction_size(fn, value);
    }
  }
  return size;
}
