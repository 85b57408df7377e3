/* Hoists loop-invariant instructions into the preheader, and then promotes invariant memory.
 *
 * Visits blocks after their dominators, so operands move before their users and one walk is enough. Inner
 * loops come first, and what leaves them may then leave the loops around them. */
#include "loop/licm.h"

#include "loop/promote.h"

static bool has_invariant_operands(const Function *fn, const Loop *loop, Value value) {
  for (uint32_t i = 0; i < operand_count(fn, value); i++)
    if (!is_loop_invariant(fn, loop, operand(fn, value, i))) return false;
  return true;
}

static bool load_is_invariant(LoopSurvey *survey, Value load) {
  if (!is_plain_access(survey->fn, load)) return false;
  if (!survey->writers.count || attachment_of(survey->fn, load, ATTACHMENT_INVARIANT_LOAD)) return true;
  Location location = invariant_location(survey, load);
  for (uint32_t i = 0; i < survey->writers.count; i++)
    if (access_conflict(survey, &survey->accesses.items[survey->writers.items[i]], &location, ACCESS_WRITE))
      return false;
  return true;
}

static bool call_is_invariant(LoopSurvey *survey, Value call) {
  if (survey->declares_scopes || survey->queries_left < survey->writers.count) return false;
  survey->queries_left -= survey->writers.count;
  for (uint32_t i = 0; i < survey->writers.count; i++)
    if (may_clobber(survey->aliases, survey->accesses.items[survey->writers.items[i]].instruction, call,
                    true))
      return false;
  return true;
}

/* What may trap moves only if the loop was certain to reach it, or if it is a load that cannot fault. */
static bool can_hoist(LoopSurvey *survey, Value value, Effects effects, bool is_certain) {
  Function *fn = survey->fn;
  if (effects & ~(Effects)(EFFECT_READS | EFFECT_TRAPS) || !has_invariant_operands(fn, survey->loop, value))
    return false;
  if (opcode_of(fn, value) == OP_LOAD)
    return (is_certain ||
            can_speculate_load(fn, value, position_before_terminator(fn, survey->shape.preheader))) &&
           load_is_invariant(survey, value);
  if (effects & EFFECT_TRAPS && !is_certain) return false;
  return !(effects & EFFECT_READS) || call_is_invariant(survey, value);
}

static void hoist(const LoopSurvey *survey, Value value, bool is_certain) {
  Function *fn = survey->fn;
  if (!is_certain || survey->declares_scopes) prepare_for_speculation(fn, value);
  /* Its line would make a debugger jump into the loop and back. A call needs one in case it is inlined. */
  if (!is_call(fn, value)) notes_of(fn, value)->location = NO_METADATA;
  instruction_move(fn, value, position_before_terminator(fn, survey->shape.preheader));
}

static bool hoist_from_block(LoopSurvey *survey, Block block) {
  bool changed = false, is_certain = block_is_certain(survey, block);
  FOR_EACH_INSTRUCTION (value, survey->fn, block) {
    Effects effects = effects_of(survey->fn, value);
    if (effects & EFFECTS_LEAVING) is_certain = false;
    if (!can_hoist(survey, value, effects, is_certain)) continue;
    hoist(survey, value, is_certain);
    changed = true;
  }
  return changed;
}

static bool hoist_invariants(LoopSurvey *survey) {
  Function *fn = survey->fn;
  bool changed = false;
  FOR_EACH_LOOP_BLOCK (block, survey->loop)
    if (innermost_loop(survey->loop->forest, block) == survey->loop)
      changed |= hoist_from_block(survey, block);
  for (uint32_t i = 0; changed && i < survey->accesses.count; i++) {
    Value *access = &survey->accesses.items[i].instruction;
    if (is_loop_invariant(fn, survey->loop, *access)) *access = NO_VALUE;
  }
  return changed;
}

static bool header_has_candidate(const Function *fn, const Loop *loop) {
  FOR_EACH_INSTRUCTION (value, fn, loop->header)
    if (!is_terminator(fn, value) && opcode_of(fn, value) != OP_PHI &&
        has_invariant_operands(fn, loop, value))
      return true;
  return false;
}

bool hoist_from_header(Aliases *aliases, const Dominators *tree, const Loop *loop) {
  if (loop_is_too_tall(loop) || !header_has_candidate(aliases->fn, loop)) return false;
  LoopSurvey survey = survey_loop(aliases->fn, tree, loop, aliases, aliases->arena);
  return hoist_from_block(&survey, loop->header);
}

bool move_loop_invariants(PassContext *context, Function *fn) {
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  Aliases aliases = {.fn = fn, .arena = context->scratch};
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    if (loop_is_too_tall(loop) || !loop_preheader(fn, loop)) continue;
    LoopSurvey survey = survey_loop(fn, dominators_of(context, fn), loop, &aliases, context->scratch);
    changed |= REWRITE(context, hoist_invariants(&survey));
    changed |= REWRITE(context, promote_locations(&survey));
  }
  return changed;
}
