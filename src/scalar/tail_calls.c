/* Marks the calls that cannot see the caller's stack, which lets the back end turn them into jumps, and turns
 * a function's calls of itself in tail position into a loop. */
#include "analysis/alias.h"
#include "analysis/escape.h"
#include "pass/pass.h"
#include "simplify/builder.h"

/* ---- Marking ---- */

typedef enum StackUse : uint8_t { NO_STACK_USE, IS_STACK_ADDRESS, READS_STACK, LEAKS_STACK } StackUse;

static StackUse classify_use(const Function *fn, Use use) {
  Value user = use_user(fn, use);
  uint32_t position = use_position(fn, use);
  switch (opcode_of(fn, user)) {
  case OP_GEP:
  case OP_PHI:
  case OP_SELECT:
  case OP_ADDRSPACECAST: return IS_STACK_ADDRESS;
  case OP_LOAD:
  case OP_ICMP: return NO_STACK_USE;
  case OP_STORE: return position ? NO_STACK_USE : LEAKS_STACK;
  default: return is_call(fn, user) && !call_captures(fn, user, position) ? READS_STACK : LEAKS_STACK;
  }
}

/* By Value. Null if a call returns twice, after which any address may be about. */
static StackUse *find_stack_uses(const Function *fn, Arena *arena) {
  StackUse *uses = arena_new(arena, StackUse, fn->nodes.count);
  ValueArray pending = {};
  for (Value value = NO_VALUE; value < fn->nodes.count; value++) {
    Opcode op = opcode_of(fn, value);
    AttributeSet attributes = op == OP_ARGUMENT ? argument_attributes(fn, value) : NO_ATTRIBUTES;
    if (op == OP_ALLOCA || attributes_have(fn->module, attributes, ATTRIBUTE_BYVAL) ||
        attributes_have(fn->module, attributes, ATTRIBUTE_INALLOCA))
      array_push(arena, &pending, value);
    if (!is_call(fn, value)) continue;
    if (call_has(fn, value, SLOT_FUNCTION, ATTRIBUTE_RETURNS_TWICE)) return nullptr;
    /* Such as `llvm.frameaddress`. */
    if (intrinsic_of(fn, value) == INTRINSIC_UNKNOWN && type_is_pointer(fn->module, type_of(fn, value)))
      uses[value] = LEAKS_STACK;
  }
  while (pending.count) {
    Value address = array_pop(&pending);
    FOR_EACH_USE (use, fn, address) {
      Value user = use_user(fn, use);
      StackUse kind = classify_use(fn, use);
      if (kind == IS_STACK_ADDRESS && !uses[user]) array_push(arena, &pending, user);
      uses[user] = MAX(uses[user], kind);
    }
  }
  return uses;
}

/* By Block: whether an address on the stack may have leaked before the block is entered. */
static bool *find_leaked_blocks(const Function *fn, Arena *arena, const StackUse *uses) {
  bool *is_leaked = arena_new(arena, bool, fn->blocks.count);
  BlockArray pending = {};
  for (Value value = NO_VALUE; value < fn->nodes.count; value++)
    if (uses[value] == LEAKS_STACK) array_push(arena, &pending, block_of(fn, value));
  while (pending.count) {
    Block block = array_pop(&pending);
    FOR_EACH_SUCCESSOR (successor, fn, block) {
      if (!is_leaked[successor]) array_push(arena, &pending, successor);
      is_leaked[successor] = true;
    }
  }
  return is_leaked;
}

static bool mark_tail_calls(Function *fn, Arena *arena, bool *has_recursion) {
  const StackUse *uses = find_stack_uses(fn, arena);
  if (!uses) return false;
  const bool *leaked_blocks = find_leaked_blocks(fn, arena, uses);
  bool changed = false;
  FOR_EACH_BLOCK (block, fn) {
    bool is_leaked = leaked_blocks[block];
    FOR_EACH_INSTRUCTION (call, fn, block) {
      is_leaked |= uses[call] == LEAKS_STACK;
      Intrinsic intrinsic = intrinsic_of(fn, call);
      if (opcode_of(fn, call) != OP_CALL || is_leaked || uses[call] ||
          call_shape_of(fn, call)->bundle_count ||
          (intrinsic && !is_memory_copy(fn, call) && !is_memory_fill(fn, call)))
        continue;
      changed |= operation_of(fn, call)->tail == TAIL_NONE;
      if (operation_of(fn, call)->tail == TAIL_NONE) operation_of(fn, call)->tail = TAIL_MAY;
      *has_recursion |= call_target(fn, call) == fn->global;
    }
  }
  return changed;
}

/* ---- Recursion ---- */

/* `return f(...)`, or `return f(...) op x` for an associative and commutative op. */
typedef struct Recursion {
  Value call, accumulation;
} Recursion;

/* What the function returns on leaving the block, if nothing more happens. The jump itself stands for void.
 */
static Value returned_value(const Function *fn, Block block) {
  Block exit = jump_target(fn, block) ? jump_target(fn, block) : block;
  Value ret = block_terminator(fn, exit), before = previous_instruction(fn, ret);
  if (opcode_of(fn, ret) != OP_RET || (exit != block && before && opcode_of(fn, before) != OP_PHI))
    return NO_VALUE;
  if (!operand_count(fn, ret)) return ret;
  Value result = operand(fn, ret, 0);
  return exit != block && block_of(fn, result) == exit ? phi_value_from(fn, result, block) : result;
}

static bool find_recursion(const Function *fn, Block block, Recursion *recursion) {
  Value call = previous_instruction(fn, block_terminator(fn, block));
  while (call && opcode_has(opcode_of(fn, call), OPCODE_PURE)) call = previous_instruction(fn, call);
  if (opcode_of(fn, call) != OP_CALL || call_target(fn, call) != fn->global ||
      operation_of(fn, call)->tail != TAIL_MAY ||
      call_shape_of(fn, call)->calling_convention != function_global(fn)->calling_convention)
    return false;
  Value result = returned_value(fn, block);
  *recursion = (Recursion){call, NO_VALUE};
  if (!result || type_of(fn, call) == TYPE_VOID) return result;
  if (!has_one_use(fn, call) || result == call) return has_one_use(fn, call) && result == call;
  recursion->accumulation = result;
  return use_user(fn, node_of(fn, call)->first_use) == result && has_one_use(fn, result) &&
         opcode_has(opcode_of(fn, result), OPCODE_ASSOCIATES);
}

/* A loop would break promises that hold for one call, and cannot renew what the caller provides. */
static bool can_become_loop(const Function *fn) {
  static const AttributeKind per_call[] = {ATTRIBUTE_BYVAL, ATTRIBUTE_INALLOCA, ATTRIBUTE_PREALLOCATED,
                                           ATTRIBUTE_SWIFTERROR, ATTRIBUTE_NOALIAS};
  if (type_row(fn->module, function_global(fn)->value_type)->is_variadic ||
      global_is_interposable(fn->module, function_global(fn)))
    return false;
  for (Value value = NO_VALUE; value < fn->nodes.count; value++) {
    if (opcode_of(fn, value) == OP_ALLOCA && !is_static_alloca(fn, value)) return false;
    if (opcode_of(fn, value) == OP_CALL && operation_of(fn, value)->tail == TAIL_MUST) return false;
    for (size_t position = 0; opcode_of(fn, value) == OP_ARGUMENT && position < COUNT_OF(per_call);
         position++)
      if (attributes_have(fn->module, argument_attributes(fn, value), per_call[position])) return false;
  }
  return true;
}

/* Gives the function a new entry with its allocas, and the old one a phi for each argument. */
static Value *open_loop(Function *fn, Arena *arena) {
  Block header = fn->entry, entry = block_create(fn, header);
  Position end = position_before(fn, append_jump(fn, entry, header));
  FOR_EACH_INSTRUCTION (value, fn, header)
    if (opcode_of(fn, value) == OP_ALLOCA) instruction_move(fn, value, end);
  Value *phis = arena_new(arena, Value, fn->argument_count);
  for (uint32_t position = 0; position < fn->argument_count; position++) {
    Value argument = function_argument(fn, position);
    phis[position] = phi_create(fn, header, type_of(fn, argument));
    value_replace_uses(fn, argument, phis[position]);
    phi_add(fn, phis[position], argument, entry);
    /* Whatever the first call promised, later ones may access the same memory through other arguments. */
    static const AttributeKind accesses[] = {ATTRIBUTE_READONLY, ATTRIBUTE_WRITEONLY, ATTRIBUTE_READNONE};
    for (size_t kind = 0; kind < COUNT_OF(accesses); kind++)
      function_global(fn)->attributes = attribute_list_without(fn->module, function_global(fn)->attributes,
                                                               SLOT_PARAMETER + position, accesses[kind]);
  }
  return phis;
}

static void close_loop(Function *fn, Recursion recursion, Block header, const Value *phis, Value total) {
  Block block = block_of(fn, recursion.call);
  for (uint32_t position = 0; position < fn->argument_count; position++)
    phi_add(fn, phis[position], operand(fn, recursion.call, position), block);
  terminator_erase(fn, block);
  Value jump = append_jump(fn, block, header);
  notes_of(fn, jump)->location = notes_of(fn, recursion.call)->location;
  if (total) phi_add(fn, total, recursion.accumulation ? recursion.accumulation : total, block);
  if (recursion.accumulation) operation_of(fn, recursion.accumulation)->flags = 0;
  if (has_uses(fn, recursion.call))
    value_replace_uses(fn, recursion.call, total ? total : value_poison(fn, type_of(fn, recursion.call)));
  instruction_erase(fn, recursion.call);
}

static void accumulate_at_returns(Function *fn, Opcode op, Value total) {
  FOR_EACH_BLOCK (block, fn) {
    Value ret = block_terminator(fn, block);
    if (opcode_of(fn, ret) != OP_RET) continue;
    Builder builder = builder_before(fn, ret);
    operand_set(fn, ret, 0, build_binary(&builder, op, operand(fn, ret, 0), total, 0));
  }
}

static bool eliminate_recursion(Function *fn, Arena *arena) {
  Array(Recursion) found = {};
  Opcode op = OP_ERASED;
  FOR_EACH_BLOCK (block, fn) {
    Recursion recursion;
    if (!find_recursion(fn, block, &recursion) ||
        (op && recursion.accumulation && opcode_of(fn, recursion.accumulation) != op))
      continue;
    if (recursion.accumulation) op = opcode_of(fn, recursion.accumulation);
    array_push(arena, &found, recursion);
  }
  if (!found.count || !can_become_loop(fn)) return false;
  Block header = fn->entry;
  const Value *phis = open_loop(fn, arena);
  Type type = type_of(fn, found.items[0].call);
  Value total = op ? phi_create(fn, header, type) : NO_VALUE;
  if (op) phi_add(fn, total, value_signed(fn, type, op == OP_MUL ? 1 : op == OP_AND ? -1 : 0), fn->entry);
  for (uint32_t position = 0; position < found.count; position++)
    close_loop(fn, found.items[position], header, phis, total);
  if (op) accumulate_at_returns(fn, op, total);
  erase_unreachable_blocks(fn);
  return true;
}

static bool mentions_itself(const Function *fn) {
  FOR_EACH_USED_CONSTANT (value, fn)
    if (global_of(fn, value) == fn->global) return true;
  return false;
}

bool tailcallelim_pass(PassContext *context, Function *fn) {
  if (has_parameter(context, "if-recursive") && !mentions_itself(fn)) return false;
  if (string_is(attributes_string(fn->module, function_attributes(fn), "disable-tail-calls"), "true"))
    return false;
  bool has_recursion = false, changed = mark_tail_calls(fn, context->scratch, &has_recursion);
  return (has_recursion && eliminate_recursion(fn, context->scratch)) || changed;
}
