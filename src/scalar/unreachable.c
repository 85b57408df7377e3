/* Removes the code and edges that can only end in undefined behaviour, and handlers that do nothing. */
#include "analysis/alias.h"
#include "analysis/value_facts.h"
#include "pass/limits.h"
#include "scalar/flow.h"

static bool is_invalid_address(const Function *fn, Value pointer) {
  return constant_is_undef_or_poison(fn->module, constant_of(fn, pointer)) ||
         (value_is_zero(fn, pointer) && null_is_invalid(fn, type_of(fn, pointer)));
}

static bool is_always_undefined(const Function *fn, Value instruction) {
  switch (opcode_of(fn, instruction)) {
  case OP_STORE:
    return !operation_of(fn, instruction)->is_volatile && is_invalid_address(fn, operand(fn, instruction, 1));

  case OP_CALL:
    if (intrinsic_of(fn, instruction) == INTRINSIC_ASSUME)
      return value_is_zero(fn, operand(fn, instruction, 0));
    return is_invalid_address(fn, call_callee(fn, instruction));
  default: return false;
  }
}

static bool never_returns(const Function *fn, Value call) {
  return is_call(fn, call) && operation_of(fn, call)->tail != TAIL_MUST &&
         call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NORETURN);
}

bool cut_undefined_tail(Flow *flow, Block block) {
  Function *fn = flow->fn;
  FOR_EACH_INSTRUCTION (instruction, fn, block) {
    Value first = is_always_undefined(fn, instruction) ? instruction : NO_VALUE;
    if (!first && never_returns(fn, instruction)) {
      first = next_instruction(fn, instruction);
      if (opcode_of(fn, instruction) == OP_INVOKE &&
          !is_unreachable_end(fn, invoke_normal_block(fn, instruction)))
        first = block_first(fn, edge_split(fn, block, invoke_normal_block(fn, instruction)));
    }
    if (!first || opcode_of(fn, first) == OP_UNREACHABLE) continue;
    cut_off_at(fn, first);
    return true;
  }
  return false;
}

/* Whatever is certain to run into `unreachable` never runs. */
static bool erase_doomed_instructions(Function *fn, Value end) {
  bool changed = false;
  for (Value last;
       (last = previous_instruction(fn, end)) &&
       !(effects_of(fn, last) & (EFFECTS_LEAVING | EFFECT_CONTROLS)) && type_of(fn, last) != TYPE_TOKEN;
       changed = true)
    instruction_replace(fn, last,
                        value_poison(fn, type_of(fn, last) == TYPE_VOID ? TYPE_I1 : type_of(fn, last)));
  return changed;
}

static bool remove_edge(Flow *flow, Block source, Block block) {
  Function *fn = flow->fn;
  Value terminator = block_terminator(fn, source);
  if (opcode_of(fn, terminator) == OP_JUMP) {
    cut_off_at(fn, terminator);
  } else if (opcode_of(fn, terminator) == OP_BRANCH &&
             operand(fn, terminator, 1) != operand(fn, terminator, 2)) {
    fold_terminator(fn, source,
                    label_operand(fn, terminator, label_operand(fn, terminator, 1) == block ? 2 : 1));
    flow_revisit_successors(flow, source);
  } else {
    return false;
  }
  flow_revisit(flow, source);
  return true;
}

bool remove_edges_to_unreachable(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value end = block_terminator(fn, block);
  if (opcode_of(fn, end) != OP_UNREACHABLE) return false;
  bool changed = erase_doomed_instructions(fn, end);
  if (!is_unreachable_end(fn, block)) return changed;
  BlockArray sources = {};
  FOR_EACH_PREDECESSOR (source, fn, block) array_push(flow->arena, &sources, source);
  for (uint32_t position = 0; position < sources.count; position++)
    changed |= remove_edge(flow, sources.items[position], block);
  return changed;
}

/* Whether the block does nothing from `first` on but end lifetimes, and resume this exception. */
static bool only_resumes(const Function *fn, Value first, Value exception) {
  while (intrinsic_of(fn, first) == INTRINSIC_LIFETIME_END && opcode_of(fn, first) == OP_CALL)
    first = next_instruction(fn, first);
  return opcode_of(fn, first) == OP_RESUME && operand(fn, first, 0) == exception;
}

/* An invoke whose handler only passes the exception on, or cannot be reached, is a call. */
bool remove_empty_cleanup(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value pad = block_first(fn, block);
  while (opcode_of(fn, pad) == OP_PHI) pad = next_instruction(fn, pad);
  if (opcode_of(fn, pad) != OP_LANDINGPAD || operand_count(fn, pad)) return false;
  Value next = next_instruction(fn, pad);
  while (intrinsic_of(fn, next) == INTRINSIC_LIFETIME_END && opcode_of(fn, next) == OP_CALL)
    next = next_instruction(fn, next);
  if (opcode_of(fn, next) == OP_JUMP) {
    Block shared = label_operand(fn, next, 0);
    Value first = block_first(fn, shared);
    if (opcode_of(fn, first) != OP_PHI || has_huge_phis(fn, shared) ||
        phi_value_from(fn, first, block) != pad || !only_resumes(fn, next_instruction(fn, first), first))
      return false;
  } else if (opcode_of(fn, next) != OP_UNREACHABLE && !only_resumes(fn, next, pad)) {
    return false;
  }
  while (has_predecessors(fn, block)) {
    Block source = edge_source(fn, node_of(fn, block_label(fn, block))->first_use);
    invoke_become_call(fn, block_terminator(fn, source));
    flow_revisit(flow, source);
  }
  return true;
}
