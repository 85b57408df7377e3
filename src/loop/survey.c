#include "loop/survey.h"

#include "analysis/evolution.h"

/* The block of the loop itself that stands for one of an inner loop: the header of the outermost such. */
static Block outermost_entry(const Loop *loop, Block block) {
  for (const Loop *inner = innermost_loop(loop->forest, block); inner != loop; inner = inner->parent)
    block = inner->header;
  return block;
}

static void note_obstacle(LoopSurvey *survey, Block block) {
  uint32_t order = dominator_node(survey->tree, outermost_entry(survey->loop, block))->order;
  survey->last_certain = MIN(survey->last_certain, order);
}

static void survey_block(LoopSurvey *survey, Block block) {
  Function *fn = survey->fn;
  const Loop *inner = innermost_loop(survey->loop->forest, block);
  bool is_own = inner == survey->loop, is_certain = is_own;
  if (!is_own && inner->header == block && !loop_must_progress(fn, inner)) note_obstacle(survey, block);
  FOR_EACH_INSTRUCTION (value, fn, block) {
    Effects effects = effects_of(fn, value);
    if (!effects) continue;
    if (effects & (EFFECT_READS | EFFECT_WRITES)) {
      if (effects & EFFECT_WRITES) array_push(survey->arena, &survey->writers, survey->accesses.count);
      array_push(survey->arena, &survey->accesses, (LoopAccess){value, effects, is_certain, nullptr});
    }
    survey->declares_scopes |= intrinsic_of(fn, value) == INTRINSIC_NOALIAS_SCOPE_DECL;
    survey->may_unwind |= effects & EFFECT_UNWINDS && opcode_of(fn, value) != OP_INVOKE;
    /* An inner loop may wait on an atomic for ever. */
    if (effects & EFFECTS_LEAVING || (!is_own && effects & EFFECT_ORDERED)) {
      note_obstacle(survey, block);
      is_certain = false;
    }
  }
}

static Block find_funnel(const LoopSurvey *survey) {
  Block funnel = survey->shape.latch;
  if (!funnel || survey->loop->forest->has_irreducible_cycle) return survey->loop->header;
  for (uint32_t i = 0; i < survey->shape.exit_edges.count; i++)
    funnel =
        common_dominator(survey->tree, funnel, edge_source(survey->fn, survey->shape.exit_edges.items[i]));
  return funnel;
}

LoopSurvey survey_loop(Function *fn, const Dominators *tree, const Loop *loop, Aliases *aliases,
                       Arena *arena) {
  LoopSurvey survey = {.fn = fn, .tree = tree, .loop = loop, .aliases = aliases, .arena = arena};
  survey.shape = loop_shape(fn, loop, arena);
  survey.funnel = find_funnel(&survey);
  survey.last_certain = UINT32_MAX;
  FOR_EACH_LOOP_BLOCK (block, loop) survey_block(&survey, block);
  for (uint32_t i = 0; i < survey.accesses.count; i++) {
    LoopAccess *access = &survey.accesses.items[i];
    access->is_certain = access->is_certain && block_is_certain(&survey, block_of(fn, access->instruction));
  }
  survey.queries_left = (survey.accesses.count + LIMIT_LOOP_ALIAS_QUERIES) * LIMIT_LOOP_ALIAS_QUERIES;
  return survey;
}

bool block_is_certain(const LoopSurvey *survey, Block block) {
  return dominator_node(survey->tree, block)->order <= survey->last_certain &&
         dominates(survey->tree, block, survey->funnel);
}

Location invariant_location(const LoopSurvey *survey, Value access) {
  Location location = location_of(survey->fn, access);
  if (survey->declares_scopes) location.scopes = location.excluded_scopes = NO_METADATA;
  return location;
}

const Location *access_location(const LoopSurvey *survey, LoopAccess *access) {
  if (!access->location && is_plain_access(survey->fn, access->instruction)) {
    Location location = invariant_location(survey, access->instruction);
    access->location = arena_copy(survey->arena, &location, sizeof location);
  }
  return access->location;
}

Access access_conflict(LoopSurvey *survey, LoopAccess *access, const Location *location, Access ways) {
  ways &= (access->effects & EFFECT_READS ? ACCESS_READ : 0U) |
          (access->effects & EFFECT_WRITES ? ACCESS_WRITE : 0U);
  if (!ways || !access->instruction) return ACCESS_NONE;
  if (!survey->queries_left) return ways;
  survey->queries_left--;
  const Location *own = access_location(survey, access);
  if (own) return may_alias(survey->aliases, own, location) ? ways : ACCESS_NONE;
  return may_access(survey->aliases, access->instruction, location, ways) ? ways : ACCESS_NONE;
}
