#include "scalar/paths.h"

#include "pass/limits.h"

bool paths_are_clear(const Function *fn, Value earlier, Value later, Obstacle is_obstacle, void *state) {
  Block blocks[LIMIT_PATH_BLOCKS] = {block_of(fn, later)};
  uint32_t steps = 0;
  for (uint32_t next = 0, count = 1; next < count; next++) {
    Value instruction = next ? block_terminator(fn, blocks[next]) : previous_instruction(fn, later);
    for (; instruction && instruction != earlier; instruction = previous_instruction(fn, instruction))
      if (++steps > LIMIT_PATH_STEPS || is_obstacle(instruction, state)) return false;
    if (instruction) continue;
    if (blocks[next] == fn->entry) return false;
    FOR_EACH_PREDECESSOR (predecessor, fn, blocks[next]) {
      uint32_t seen = 1;
      while (seen < count && blocks[seen] != predecessor) seen++;
      if (seen == LIMIT_PATH_BLOCKS || ++steps > LIMIT_PATH_STEPS) return false;
      if (seen == count) blocks[count++] = predecessor;
    }
  }
  return true;
}

typedef struct Question {
  Aliases *aliases;
  Location location;
  Access ways;
  Value reader;
} Question;

/* What lies before a scope's declaration belongs to an earlier instance of the scope, if to any. */
static bool declares_scope(const Function *fn, Value instruction) {
  return intrinsic_of(fn, instruction) == INTRINSIC_NOALIAS_SCOPE_DECL;
}

static bool touches(Value instruction, void *state) {
  Question *question = state;
  if (declares_scope(question->aliases->fn, instruction))
    question->location.scopes = question->location.excluded_scopes = NO_METADATA;
  return may_access(question->aliases, instruction, &question->location, question->ways);
}

bool is_untouched_between(Aliases *aliases, Value earlier, Value later, const Location *location,
                          Access ways) {
  return paths_are_clear(aliases->fn, earlier, later, touches,
                         &(Question){.aliases = aliases, .location = *location, .ways = ways});
}

static bool clobbers(Value instruction, void *state) {
  const Question *question = state;
  const Function *fn = question->aliases->fn;
  if (declares_scope(fn, instruction))
    return attachment_of(fn, question->reader, ATTACHMENT_ALIAS_SCOPE) ||
           attachment_of(fn, question->reader, ATTACHMENT_NOALIAS);
  return may_clobber(question->aliases, instruction, question->reader, false);
}

bool reads_the_same_since(Aliases *aliases, Value earlier, Value reader) {
  return paths_are_clear(aliases->fn, earlier, reader, clobbers,
                         &(Question){.aliases = aliases, .reader = reader});
}
