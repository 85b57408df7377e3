/* Moves instructions down into the one successor that needs them, off the paths that do not. */
#include "pass/pass.h"

/* The block of all uses, if it is entered only from the instruction's block; otherwise none. */
static Block sole_needing_successor(const Function *fn, Value instruction) {
  Block needing = NO_BLOCK;
  FOR_EACH_USE (use, fn, instruction) {
    if (needing && use_block(fn, use) != needing) return NO_BLOCK;
    needing = use_block(fn, use);
  }
  Block home = block_of(fn, instruction);
  return needing && needing != home && sole_predecessor(fn, needing) == home && !block_is_pad(fn, needing)
             ? needing
             : NO_BLOCK;
}

static bool sink_from(Function *fn, Block block) {
  bool changed = false, is_written_later = false;
  for (Value value = block_terminator(fn, block), earlier; value; value = earlier) {
    earlier = previous_instruction(fn, value);
    Effects effects = effects_of(fn, value);
    is_written_later |= effects & EFFECT_WRITES;
    if (effects & ~(Effects)(is_written_later ? EFFECT_TRAPS : EFFECT_TRAPS | EFFECT_READS)) continue;
    Block target = sole_needing_successor(fn, value);
    if (target) instruction_move(fn, value, position_after_phis(fn, target));
    changed |= target;
  }
  return changed;
}

bool sink_pass(PassContext *context, Function *fn) {
  const Dominators *tree = dominators_of(context, fn);
  bool changed = false;
  for (uint32_t position = 0; position < tree->count; position++)
    if (!jump_target(fn, tree->reverse_postorder[position]))
      changed |= REWRITE(context, sink_from(fn, tree->reverse_postorder[position]));
  return changed;
}
