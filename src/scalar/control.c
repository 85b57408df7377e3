#include "scalar/control.h"

#include "pass/limits.h"

Block successor_for(const Function *fn, Block block, Value constant) {
  Value terminator = block_terminator(fn, block);
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, constant));
  Opcode op = opcode_of(fn, terminator);
  if (op == OP_INDIRECTBR && row->kind == CONSTANT_BLOCK_ADDRESS && row->global == fn->global)
    FOR_EACH_SUCCESSOR (successor, fn, block)
      if (successor == row->block) return successor;
  /* Branching on undef is undefined, but programs do test uninitialized variables, and mean no harm. */
  if (row->kind != CONSTANT_INTEGER && row->kind != CONSTANT_UNDEF && row->kind != CONSTANT_POISON)
    return NO_BLOCK;
  if (op == OP_BRANCH) return label_operand(fn, terminator, value_is_all_ones(fn, constant) ? 1 : 2);
  if (op != OP_SWITCH) return NO_BLOCK;
  for (uint32_t index = 0; index < switch_case_count(fn, terminator); index++)
    if (switch_case_value(fn, terminator, index) == constant) return switch_case_block(fn, terminator, index);
  return label_operand(fn, terminator, 1);
}

Block constant_successor(const Function *fn, Block block) {
  Value terminator = block_terminator(fn, block);
  Opcode op = opcode_of(fn, terminator);
  return op == OP_BRANCH || op == OP_SWITCH || op == OP_INDIRECTBR
             ? successor_for(fn, block, operand(fn, terminator, 0))
             : NO_BLOCK;
}

void fold_terminator(Function *fn, Block block, Block successor) {
  Value condition = operand(fn, block_terminator(fn, block), 0);
  terminator_become_jump(fn, block, successor);
  erase_if_dead(fn, condition);
}

void cut_off_at(Function *fn, Value instruction) {
  Block block = block_of(fn, instruction);
  Metadata location = notes_of(fn, instruction)->location;
  FOR_EACH_SUCCESSOR (successor, fn, block) phis_remove_edge(fn, successor, block);
  for (Value last = NO_VALUE; last != instruction;) {
    last = block_terminator(fn, block);
    if (has_uses(fn, last))
      value_replace_uses(fn, last,
                         type_of(fn, last) == TYPE_TOKEN ? value_zero(fn, TYPE_TOKEN)
                                                         : value_poison(fn, type_of(fn, last)));
    instruction_erase(fn, last);
  }
  Value end = append_unreachable(fn, block);
  notes_of(fn, end)->location = location;
}

void invoke_become_call(Function *fn, Value invoke) {
  Block block = block_of(fn, invoke), normal = invoke_normal_block(fn, invoke);
  uint32_t count = operand_count(fn, invoke);
  phis_remove_edge(fn, invoke_unwind_block(fn, invoke), block);
  operand_remove(fn, invoke, count - 2);
  operand_remove(fn, invoke, count - 3);
  operation_of(fn, invoke)->op = OP_CALL;
  attachment_set(fn, invoke, ATTACHMENT_PROF, NO_METADATA);
  Value jump = append_jump(fn, block, normal);
  notes_of(fn, jump)->location = notes_of(fn, invoke)->location;
}

void switch_remove_case(Function *fn, Value terminator, uint32_t index) {
  phis_remove_edge(fn, switch_case_block(fn, terminator, index), block_of(fn, terminator));
  operand_remove(fn, terminator, 2 * index + 3);
  operand_remove(fn, terminator, 2 * index + 2);
  attachment_set(fn, terminator, ATTACHMENT_PROF, NO_METADATA);
}

bool has_huge_phis(const Function *fn, Block block) {
  return has_phis(fn, block) && operand_count(fn, block_first(fn, block)) > LIMIT_PHI_SIZE;
}

bool phis_agree(const Function *fn, Block block, Block a, Block b) {
  FOR_EACH_PHI (phi, fn, block)
    if (phi_value_from(fn, phi, a) != phi_value_from(fn, phi, b)) return false;
  return true;
}

bool has_loop_hints(const Function *fn, Value terminator) {
  const Module *module = fn->module;
  Metadata id = attachment_of(fn, terminator, ATTACHMENT_LOOP);
  for (uint32_t position = 1; position < metadata_operand_count(module, id); position++)
    if (metadata_kind(module, metadata_operand(module, id, position)) != METADATA_LOCATION) return true;
  return false;
}

bool branch_weights(const Function *fn, Value branch, uint64_t weights[2]) {
  const Module *module = fn->module;
  Metadata profile = attachment_of(fn, branch, ATTACHMENT_PROF);
  uint32_t count = metadata_operand_count(module, profile);
  return count >= 3 &&
         string_is(metadata_as_string(module, metadata_operand(module, profile, 0)), "branch_weights") &&
         metadata_as_unsigned(module, metadata_operand(module, profile, count - 2), &weights[0]) &&
         metadata_as_unsigned(module, metadata_operand(module, profile, count - 1), &weights[1]) &&
         (weights[0] | weights[1]) <= UINT32_MAX;
}

void set_branch_weights(Function *fn, Value branch, uint64_t if_true, uint64_t if_false) {
  Module *module = fn->module;
  uint64_t scale = MAX(if_true, if_false) / INT32_MAX + 1;
  Metadata fields[] = {metadata_string(module, STRING("branch_weights")),
                       metadata_constant(module, constant_unsigned(module, TYPE_I32, if_true / scale)),
                       metadata_constant(module, constant_unsigned(module, TYPE_I32, if_false / scale))};
  attachment_set(fn, branch, ATTACHMENT_PROF, metadata_tuple(module, fields, COUNT_OF(fields)));
}

bool is_nearly_always(const Function *fn, Value branch, bool truth) {
  enum { ODDS = 99 };
  uint64_t weights[2];
  return branch_weights(fn, branch, weights) && !attachment_of(fn, branch, ATTACHMENT_UNPREDICTABLE) &&
         weights[!truth] > ODDS * weights[truth];
}

bool may_drop_unwind_edges(const Function *fn) {
  const Module *module = fn->module;
  Global personality = constant_row(module, function_global(fn)->personality)->global;
  String name = symbol_text(module, global_row(module, personality)->name);
  return !string_is(name, "__C_specific_handler") && !string_starts_with(name, STRING("_except_handler")) &&
         !module_flag(module, "eh-asynch");
}
