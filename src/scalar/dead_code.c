/* Erases instructions whose results nothing observable needs. */
#include "pass/pass.h"

bool dce_pass(PassContext *context, Function *fn) {
  ValueArray dead = {};
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block)
      if (is_dead(fn, instruction)) array_push(context->scratch, &dead, instruction);
  for (uint32_t position = 0; position < dead.count; position++) erase_if_dead(fn, dead.items[position]);
  return dead.count;
}

/* Assumes everything dead until an effect needs it, which also clears cycles of phis. */
bool adce_pass(PassContext *context, Function *fn) {
  bool *is_live = arena_new(context->scratch, bool, fn->nodes.count);
  ValueArray pending = {};
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block)
      if ((is_live[instruction] = effects_of(fn, instruction) & EFFECTS_OBSERVABLE))
        array_push(context->scratch, &pending, instruction);
  while (pending.count) {
    Value user = array_pop(&pending);
    for (uint32_t position = 0; position < operand_count(fn, user); position++) {
      Value input = operand(fn, user, position);
      if (!is_live[input]) array_push(context->scratch, &pending, input);
      is_live[input] = true;
    }
  }
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      if (is_live[instruction]) continue;
      for (uint32_t position = 0; position < operand_count(fn, instruction); position++)
        operand_set(fn, instruction, position, NO_VALUE);
      array_push(context->scratch, &pending, instruction);
    }
  for (uint32_t position = 0; position < pending.count; position++)
    instruction_erase(fn, pending.items[position]);
  return pending.count;
}
