#include "loop/promote.h"

#include "pass/ssa.h"

/* The loads and stores of one type at one invariant address. */
typedef struct Group {
  Location location; /* With the metadata that all members share. */
  Type type;
  IndexArray members; /* Positions in the survey's accesses. */
  bool has_loads;
  bool is_accessed; /* Some member is certain to run. */
  bool is_stored;   /* Some store runs before any exit. */
  uint8_t align_log2;
} Group;

static bool is_member(const LoopSurvey *survey, const Group *group, LoopAccess *access) {
  Function *fn = survey->fn;
  Value value = access->instruction;
  if (!value || !is_plain_access(fn, value) || access_type(fn, value) != group->type) return false;
  if (access_pointer(fn, value) == group->location.pointer) return true;
  if (!is_loop_invariant(fn, survey->loop, access_pointer(fn, value))) return false;
  const Address *own = &access_location(survey, access)->address, *wanted = &group->location.address;
  return addresses_are_parallel(own, wanted) && own->offset == wanted->offset;
}

static void add_member(const LoopSurvey *survey, Group *group, uint32_t position) {
  Function *fn = survey->fn;
  LoopAccess *access = &survey->accesses.items[position];
  const Location *own = access_location(survey, access);
  if (own->type_tag != group->location.type_tag) group->location.type_tag = NO_METADATA;
  if (own->scopes != group->location.scopes) group->location.scopes = NO_METADATA;
  if (own->excluded_scopes != group->location.excluded_scopes) group->location.excluded_scopes = NO_METADATA;

  bool is_load = opcode_of(fn, access->instruction) == OP_LOAD;
  group->has_loads |= is_load;
  group->is_stored |= !is_load && dominates(survey->tree, block_of(fn, access->instruction), survey->funnel);
  if (access->is_certain) {
    /* Another spelling of the address may be poison until its own access runs. */
    if (!group->is_accessed) group->location.pointer = own->pointer;
    group->is_accessed = true;
    group->align_log2 = MAX(group->align_log2, operation_of(fn, access->instruction)->align_log2);
  }
  array_push(survey->arena, &group->members, position);
}

/* What the rest of the loop may do to the group's memory; it stops at the first write. */
static Access interference(LoopSurvey *survey, const Group *group) {
  Access found = ACCESS_NONE;
  for (uint32_t i = 0, member = 0; i < survey->accesses.count && !(found & ACCESS_WRITE); i++) {
    if (member < group->members.count && group->members.items[member] == i) member++;
    else
      found |=
          access_conflict(survey, &survey->accesses.items[i], &group->location, ACCESS_READ_WRITE & ~found);
  }
  return found;
}

/* C lets a store change the type of the memory that it overwrites. So types do not tell two stores apart, and
 * one that may come after the group's last must stay after it. */
static bool may_be_overwritten(LoopSurvey *survey, const Group *group) {
  Function *fn = survey->fn;
  Location untyped = group->location;
  untyped.type_tag = NO_METADATA;
  uint32_t last = 0;
  for (uint32_t i = 0; i < group->members.count; i++) {
    Value member = survey->accesses.items[group->members.items[i]].instruction;
    bool is_in_every_round = innermost_loop(survey->loop->forest, block_of(fn, member)) == survey->loop &&
                             dominates(survey->tree, block_of(fn, member), survey->funnel);
    if (opcode_of(fn, member) == OP_STORE && is_in_every_round) last = group->members.items[i];
  }
  for (uint32_t i = last; group->location.type_tag && i < survey->accesses.count; i++) {
    LoopAccess *access = &survey->accesses.items[i];
    if (!is_member(survey, group, access) && access_conflict(survey, access, &untyped, ACCESS_WRITE))
      return true;
  }
  return false;
}

/* Whether nobody can tell if the stores happen once, at the exits. */
static bool stores_may_sink(const LoopSurvey *survey, const Group *group) {
  Function *fn = survey->fn;
  const LoopShape *shape = &survey->shape;
  if (!shape->has_dedicated_exits || !shape->exits.count || shape->exits.count > LIMIT_COUNTED_EXITS)
    return false;
  for (uint32_t i = 0; i < shape->exits.count; i++)
    if (!position_after_phis(fn, shape->exits.items[i]).before) return false;
  Value object = group->location.object;
  if (opcode_of(fn, object) == OP_ALLOCA && is_private_object(survey->aliases, object)) return true;
  return group->is_stored && !survey->may_unwind;
}

static Value build_access(const LoopSurvey *survey, const Group *group, Value stored, Position position) {
  Function *fn = survey->fn;
  Operation operation = {.op = stored ? OP_STORE : OP_LOAD, .type = stored ? TYPE_VOID : group->type};
  operation.align_log2 = group->align_log2;
  Value operands[] = {stored, group->location.pointer};
  Value access = instruction_create(fn, operation, stored ? operands : operands + 1, stored ? 2 : 1);
  instruction_insert(fn, access, position);
  if (stored ? group->is_stored : group->is_accessed)
    attachment_set(fn, access, ATTACHMENT_TBAA, group->location.type_tag);
  return access;
}

/* Each load's address is overwritten with the value that is to replace it. That may be another of the loads,
 * so it has to be an operand, which follows when the other is replaced. */
static void forward_to_loads(const LoopSurvey *survey, const Group *group, SsaUpdater *ssa) {
  Function *fn = survey->fn;
  Value last_store = NO_VALUE;
  for (uint32_t i = 0; i < group->members.count; i++) {
    Value access = survey->accesses.items[group->members.items[i]].instruction;
    Block block = block_of(fn, access);
    if (opcode_of(fn, access) == OP_STORE) last_store = access;
    else if (block_of(fn, last_store) == block) operand_set(fn, access, 0, operand(fn, last_store, 0));
    else operand_set(fn, access, 0, ssa_value_at_start(ssa, block));
  }
}

static void promote(LoopSurvey *survey, const Group *group, bool sinks_stores) {
  Function *fn = survey->fn;
  SsaUpdater ssa = ssa_start(fn, survey->arena, group->type, NO_SYMBOL);
  Value initial =
      build_access(survey, group, NO_VALUE, position_before_terminator(fn, survey->shape.preheader));
  ssa_define(&ssa, survey->shape.preheader, initial);
  for (uint32_t i = 0; i < group->members.count; i++) {
    Value access = survey->accesses.items[group->members.items[i]].instruction;
    if (opcode_of(fn, access) == OP_STORE) ssa_define(&ssa, block_of(fn, access), operand(fn, access, 0));
  }
  forward_to_loads(survey, group, &ssa);
  for (uint32_t i = 0; sinks_stores && i < survey->shape.exits.count; i++) {
    Block exit = survey->shape.exits.items[i];
    Value last = ssa_value_at_start(&ssa, exit);
    build_access(survey, group, last, position_after_phis(fn, exit));
  }
  for (uint32_t i = 0; i < group->members.count; i++) {
    Value *access = &survey->accesses.items[group->members.items[i]].instruction;
    if (opcode_of(fn, *access) == OP_LOAD) instruction_replace(fn, *access, operand(fn, *access, 0));
    else if (sinks_stores) instruction_erase(fn, *access);
    else continue;
    *access = NO_VALUE;
  }
  /* Other addresses may have been computed from those loads. */
  for (uint32_t i = 0; group->has_loads && i < survey->accesses.count; i++)
    survey->accesses.items[i].location = nullptr;
  if (!has_uses(fn, initial)) instruction_erase(fn, initial);
}

static bool try_to_promote(LoopSurvey *survey, LoopAccess *store, bool *is_tried) {
  Function *fn = survey->fn;
  Group group = {.location = *access_location(survey, store), .type = access_type(fn, store->instruction)};
  for (uint32_t i = 0; i < survey->accesses.count; i++)
    if (is_member(survey, &group, &survey->accesses.items[i]))
      add_member(survey, &group, i), is_tried[i] = true;
  survey->queries_left -= MIN(survey->queries_left, survey->accesses.count / LIMIT_LOOP_ALIAS_QUERIES);
  if (!location_has_size(&group.location)) return false;

  group.align_log2 = MAX(group.align_log2, known_align_log2(fn, group.location.pointer));
  if (!group.is_accessed && !is_dereferenceable(fn, group.location.pointer, group.location.size, 0))
    return false;
  Access others = interference(survey, &group);
  bool sinks_stores = !others && stores_may_sink(survey, &group) && !may_be_overwritten(survey, &group);
  if (others & ACCESS_WRITE || !(sinks_stores || group.has_loads)) return false;
  promote(survey, &group, sinks_stores);
  return true;
}

bool promote_locations(LoopSurvey *survey) {
  Function *fn = survey->fn;
  bool changed = false, *is_tried = arena_new(survey->arena, bool, survey->accesses.count);
  for (uint32_t i = 0; i < survey->writers.count && survey->queries_left; i++) {
    LoopAccess *access = &survey->accesses.items[survey->writers.items[i]];
    if (!is_tried[survey->writers.items[i]] && is_plain_access(fn, access->instruction) &&
        is_loop_invariant(fn, survey->loop, access_pointer(fn, access->instruction)))
      changed |= try_to_promote(survey, access, is_tried);
  }
  return changed;
}
