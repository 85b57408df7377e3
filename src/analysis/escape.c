#include "analysis/escape.h"

#include "pass/limits.h"

bool call_captures(const Function *fn, Value call, uint32_t position) {
  if (position >= call_argument_count(fn, call))
    return position < call_input_count(fn, call) && intrinsic_of(fn, call) != INTRINSIC_ASSUME;
  if (intrinsic_of(fn, call) == INTRINSIC_OBJECTSIZE) return false;
  uint32_t slot = SLOT_PARAMETER + position;
  uint64_t captured = call_attribute_value(fn, call, slot, ATTRIBUTE_CAPTURES, CAPTURES_ANYTHING);
  return captured & (CAPTURES_PROVENANCE | CAPTURES_PROVENANCE << CAPTURES_OTHER_SHIFT) &&
         !call_has(fn, call, slot, ATTRIBUTE_BYVAL);
}

/* For a user that derives no further pointer. */
static Escape escape_by_use(const Function *fn, Use use) {
  Value user = use_user(fn, use);
  uint32_t position = use_position(fn, use);
  bool is_kept;
  switch (opcode_of(fn, user)) {
  case OP_RET: return ESCAPES_BY_RETURN;
  case OP_ICMP:
  case OP_VA_ARG: return ESCAPES_NEVER;
  case OP_STORE: is_kept = position == 0; break;
  case OP_LOAD:
  case OP_ATOMICRMW:
  case OP_CMPXCHG: is_kept = position != 0; break;
  default: is_kept = !is_call(fn, user) || call_captures(fn, user, position);
  }
  return is_kept || operation_of(fn, user)->is_volatile ? ESCAPES_ANYHOW : ESCAPES_NEVER;
}

static bool derives_pointer(const Function *fn, Value user) {
  Opcode op = opcode_of(fn, user);
  return (op == OP_GEP || op == OP_PHI || op == OP_SELECT || op == OP_ADDRSPACECAST) &&
         type_is_pointer(fn->module, type_of(fn, user));
}

Escape escape_of(const Function *fn, Value pointer) {
  Arena *scratch = &fn->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  ValueArray pending = {};
  Map seen = {};
  Escape escape = ESCAPES_NEVER;
  uint32_t steps = 0;
  array_push(scratch, &pending, pointer);
  while (pending.count && escape != ESCAPES_ANYHOW) {
    Value derived = array_pop(&pending);
    FOR_EACH_USE (use, fn, derived) {
      Value user = use_user(fn, use);
      if (++steps > LIMIT_ESCAPE_USES) {
        escape = ESCAPES_ANYHOW;
      } else if (!derives_pointer(fn, user)) {
        Escape here = escape_by_use(fn, use);
        escape = MAX(escape, here);
      } else if (!map_get(&seen, user)) {
        if (opcode_of(fn, user) != OP_GEP) map_set(scratch, &seen, user, true);
        array_push(scratch, &pending, user);
      }
      if (escape == ESCAPES_ANYHOW) break;
    }
  }
  arena_release(scratch, mark);
  return escape;
}
