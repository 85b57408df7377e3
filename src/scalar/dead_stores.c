/* Erases writes that nothing can read, and objects that are only ever written.
 *
 * From each write a search follows every path forward, until the bytes are overwritten or their object dies.
 * The write stays if a path may read them first, or lets the caller see them. */
#include "analysis/alias.h"
#include "analysis/escape.h"
#include "analysis/library.h"
#include "pass/limits.h"
#include "pass/pass.h"
#include "scalar/control.h"

static bool frees(const Function *fn, Value call, Value pointer) {
  return allocation_kind(fn, call) & ALLOCATION_FREE && operand(fn, call, 0) == pointer;
}

/* ---- Objects that are never read ---- */

static bool only_writes_through(const Function *fn, Use use, Value object) {
  Value user = use_user(fn, use);
  uint32_t position = use_position(fn, use);
  if (opcode_of(fn, user) == OP_STORE) return position == 1 && is_plain_access(fn, user);
  if (opcode_of(fn, user) != OP_CALL || position) return false;
  return is_lifetime_marker(fn, user) || is_plain_copy_or_fill(fn, user) ||
         (is_call(fn, object) && frees(fn, user, object));
}

/* An allocation that is left out never fails. */
static bool tests_for_failure(const Function *fn, Value user, Value object) {
  return opcode_of(fn, user) == OP_ICMP && predicate_is_equality(predicate_of(fn, user)) &&
         is_call(fn, object) && !(allocation_kind(fn, object) & ALLOCATION_ALIGNED) &&
         operand(fn, user, 0) == object && value_is_zero(fn, operand(fn, user, 1));
}

static bool erase_if_unread(Function *fn, Arena *arena, Value object, ValueArray *found) {
  found->count = 0;
  array_push(arena, found, object);
  for (uint32_t next = 0; next < found->count; next++) {
    Value pointer = found->items[next];
    if (next && opcode_of(fn, pointer) != OP_GEP) continue;
    FOR_EACH_USE (use, fn, pointer) {
      Value user = use_user(fn, use);
      if (opcode_of(fn, user) != OP_GEP && !only_writes_through(fn, use, object) &&
          !tests_for_failure(fn, user, object))
        return false;
      array_push(arena, found, user);
    }
  }
  while (found->count) {
    Value value = array_pop(found);
    if (opcode_of(fn, value) == OP_ICMP)
      value_replace_uses(fn, value, value_bool(fn, predicate_of(fn, value) == ICMP_NE));
    if (opcode_of(fn, value) == OP_INVOKE) invoke_become_call(fn, value);
    instruction_erase(fn, value);
  }
  return true;
}

static bool erase_unread_objects(Function *fn, Arena *arena) {
  ValueArray found = {};
  bool changed = false;
  for (Value value = NO_VALUE, end = (Value)fn->nodes.count; value < end; value++)
    if ((opcode_of(fn, value) == OP_ALLOCA && !operation_of(fn, value)->is_inalloca) ||
        allocation_kind(fn, value) & ALLOCATION_ALLOC)
      changed |= erase_if_unread(fn, arena, value, &found);
  return changed;
}

/* ---- Writes that are never read ---- */

typedef enum Outcome { UNDECIDED, GONE, SEEN } Outcome;

typedef struct Search {
  Aliases *aliases;
  Value writer;
  Location location;
  uint64_t overwritten; /* A bit for each byte, while the search is still in the writer's block. */
  bool is_in_first_block;
  bool may_resume; /* A call that does not return may come back through a `setjmp` here. */
  uint32_t steps_left;
} Search;

static bool is_plain_write(const Function *fn, Value instruction) {
  return opcode_of(fn, instruction) == OP_STORE ? is_plain_access(fn, instruction)
                                                : is_plain_copy_or_fill(fn, instruction);
}

static Location written_location(Function *fn, Value writer) {
  return opcode_of(fn, writer) == OP_STORE ? location_of(fn, writer) : location_of_argument(fn, writer, 0);
}

static bool completes_overwriting(Search *search, Value writer) {
  const Location *old = &search->location;
  Location later = written_location(search->aliases->fn, writer);
  if (!location_has_size(old) || !location_has_size(&later) ||
      !addresses_are_parallel(&old->address, &later.address))
    return false;
  int64_t begin = MAX(later.address.offset - old->address.offset, 0);
  int64_t end = MIN(later.address.offset - old->address.offset + (int64_t)later.size, (int64_t)old->size);
  if (!begin && end == (int64_t)old->size) return true;
  if (!search->is_in_first_block || old->size > 64 || begin >= end) return false;
  search->overwritten |= low_bits((unsigned)end) & ~low_bits((unsigned)begin);
  return search->overwritten == low_bits((unsigned)old->size);
}

static bool dies_on_exit(const Search *search, bool is_return) {
  const Function *fn = search->aliases->fn;
  Value object = search->location.object;
  if (opcode_of(fn, object) == OP_ARGUMENT) {
    AttributeSet attributes = argument_attributes(fn, object);
    return attributes_have(fn->module, attributes, ATTRIBUTE_BYVAL) ||
           attributes_have(fn->module, attributes,
                           is_return ? ATTRIBUTE_DEAD_ON_RETURN : ATTRIBUTE_DEAD_ON_UNWIND);
  }
  if (opcode_of(fn, object) == OP_ALLOCA) return true;
  return is_private_object(search->aliases, object) && (!is_return || escape_of(fn, object) == ESCAPES_NEVER);
}

static Outcome examine(Search *search, Value instruction) {
  const Function *fn = search->aliases->fn;
  Value object = search->location.object;
  Opcode op = opcode_of(fn, instruction);
  /* Once a part of the address is computed anew, the same name means another address. */
  if (instruction == object || address_mentions(&search->location.address, instruction)) return SEEN;
  if (opcode_has(op, OPCODE_PURE | OPCODE_DIVIDES) || op == OP_PHI || op == OP_JUMP || op == OP_BRANCH)
    return UNDECIDED;
  if (op == OP_RET || op == OP_RESUME) return dies_on_exit(search, op == OP_RET) ? GONE : SEEN;
  if (is_lifetime_marker(fn, instruction)) return operand(fn, instruction, 0) == object ? GONE : UNDECIDED;
  if (frees(fn, instruction, object)) return GONE;
  if (intrinsic_of(fn, instruction) == INTRINSIC_NOALIAS_SCOPE_DECL)
    search->location.scopes = search->location.excluded_scopes = NO_METADATA;
  if (may_read(search->aliases, instruction, &search->location)) return SEEN;
  if (is_plain_write(fn, instruction))
    return instruction != search->writer && completes_overwriting(search, instruction) ? GONE : UNDECIDED;
  /* A signal handler or a debugger may look at memory where the program traps or hangs. */
  return effects_of(fn, instruction) & EFFECTS_LEAVING && (search->may_resume || !dies_on_exit(search, false))
             ? SEEN
             : UNDECIDED;
}

static Outcome scan(Search *search, Value first) {
  for (; first; first = next_instruction(search->aliases->fn, first)) {
    if (!search->steps_left) return SEEN;
    search->steps_left--;
    Outcome outcome = examine(search, first);
    if (outcome != UNDECIDED) return outcome;
  }
  return UNDECIDED;
}

static bool is_never_read(Aliases *aliases, const Dominators *tree, Value writer, bool may_resume) {
  Function *fn = aliases->fn;
  Search search = {aliases, writer, written_location(fn, writer), 0, true, may_resume, LIMIT_STORE_STEPS};
  Block blocks[LIMIT_PATH_BLOCKS] = {block_of(fn, writer)};
  for (uint32_t next = 0, count = 1; next < count; next++, search.is_in_first_block = false) {
    Outcome outcome = scan(&search, next ? block_first(fn, blocks[next]) : next_instruction(fn, writer));
    if (outcome == SEEN) return false;
    if (outcome == GONE) continue;
    FOR_EACH_SUCCESSOR (successor, fn, blocks[next]) {
      /* A cycle may never end, and the write be all that the program does. */
      bool goes_back = dominator_node(tree, successor)->order <= dominator_node(tree, blocks[next])->order;
      if (!search.steps_left-- || (goes_back && opcode_of(fn, search.location.object) != OP_ALLOCA))
        return false;
      uint32_t seen = 1;
      while (seen < count && blocks[seen] != successor) seen++;
      if (seen == LIMIT_PATH_BLOCKS) return false;
      if (seen == count) blocks[count++] = successor;
    }
  }
  return true;
}

static bool has_call_that_returns_twice(const Function *fn) {
  for (Value value = NO_VALUE; value < fn->nodes.count; value++)
    if (is_call(fn, value) && !intrinsic_of(fn, value) &&
        call_has(fn, value, SLOT_FUNCTION, ATTRIBUTE_RETURNS_TWICE))
      return true;
  return false;
}

bool dse_pass(PassContext *context, Function *fn) {
  bool changed = erase_unread_objects(fn, context->scratch);
  const Dominators *tree = dominators_of(context, fn);
  Aliases aliases = {.fn = fn, .arena = context->scratch};
  ValueArray orphans = {};
  bool may_resume = has_call_that_returns_twice(fn);
  for (uint32_t position = 0; position < tree->count; position++)
    FOR_EACH_INSTRUCTION (writer, fn, tree->reverse_postorder[position]) {
      if (!is_plain_write(fn, writer) || !REWRITE(context, is_never_read(&aliases, tree, writer, may_resume)))
        continue;
      array_push(context->scratch, &orphans, operand(fn, writer, 0));
      array_push(context->scratch, &orphans, operand(fn, writer, 1));
      instruction_erase(fn, writer);
    }
  for (uint32_t position = 0; position < orphans.count; position++)
    erase_if_dead(fn, orphans.items[position]);
  return changed || orphans.count;
}
