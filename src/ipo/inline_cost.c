#include "ipo/inline_cost.h"

#include "analysis/alias.h"
#include "analysis/code_size.h"
#include "pass/what_if.h"
#include "scalar/control.h"

/* In the units of `instruction_size`. */
enum {
  THRESHOLD_MINIMAL = 1,
  THRESHOLD_COLD = 9,
  THRESHOLD_SMALL = 10,
  THRESHOLD_POPULAR = 32, /* For a function with over MANY_REFERENCES, whose copies add up. */
  THRESHOLD_DEFAULT = 45,
  THRESHOLD_AGGRESSIVE = 50,
  THRESHOLD_HINTED = 65,
  MANY_REFERENCES = 64,
  MAX_LOOP_PENALTY = 20,
  BONUS_DIRECT_CALL = 20, /* For each indirect call whose target becomes known. */
};

/* A walk over the blocks that the call's constant arguments leave reachable. */
typedef struct Estimate {
  Function *callee;
  Constant *constants; /* By Value. */
  bool *is_local;      /* By Value: it points to a fixed place in one of the caller's allocas. */
  bool *is_reached;    /* By Block. */
  int64_t size;
} Estimate;

/* An access to the caller's alloca is free, since it will probably become a register. */
static int64_t remaining_size(Estimate *estimate, Value value) {
  Function *fn = estimate->callee;
  estimate->constants[value] = fold_supposing(fn, estimate->constants, value);
  if (estimate->constants[value]) return 0;
  if (is_plain_access(fn, value) && estimate->is_local[access_pointer(fn, value)]) return 0;
  if (is_constant_offset_supposing(fn, estimate->constants, value)) {
    estimate->is_local[value] = estimate->is_local[operand(fn, value, 0)];
    return 0;
  }
  int64_t size = inlined_size(fn, value);
  if (!is_call(fn, value) || intrinsic_of(fn, value)) return size;
  return size - (estimate->constants[call_callee(fn, value)] ? BONUS_DIRECT_CALL : 0);
}

static void estimate_block(Estimate *estimate, Block block) {
  Function *fn = estimate->callee;
  Value terminator = block_terminator(fn, block);
  for (Value value = block_first(fn, block); value != terminator; value = next_instruction(fn, value))
    estimate->size += remaining_size(estimate, value);
  Block target = target_supposing(fn, estimate->constants, terminator);
  if (!target) estimate->size += remaining_size(estimate, terminator);
  FOR_EACH_SUCCESSOR (successor, fn, block) estimate->is_reached[successor] |= !target || successor == target;
}

static bool is_local_address(Function *fn, Value value) {
  return type_is_pointer(fn->module, type_of(fn, value)) &&
         opcode_of(fn, strip_constant_offsets(fn, value).base) == OP_ALLOCA;
}

static bool shrinks_to(Function *caller, Value call, Function *callee, const CalleeSummary *summary,
                       int64_t threshold, Arena *arena) {
  bool is_special = false;
  for (uint32_t i = 0; i < callee->argument_count; i++)
    is_special |=
        is_constant(caller, operand(caller, call, i)) || is_local_address(caller, operand(caller, call, i));
  if (!is_special || summary->size > LIMIT_ESTIMATED_CALLEE) return false;

  Estimate estimate = {callee, arena_new(arena, Constant, callee->nodes.count),
                       arena_new(arena, bool, callee->nodes.count),
                       arena_new(arena, bool, callee->blocks.count), 0};
  for (uint32_t i = 0; i < callee->argument_count; i++) {
    if (call_has(caller, call, SLOT_PARAMETER + i, ATTRIBUTE_BYVAL)) continue;
    estimate.constants[function_argument(callee, i)] = constant_of(caller, operand(caller, call, i));
    estimate.is_local[function_argument(callee, i)] = is_local_address(caller, operand(caller, call, i));
  }
  estimate.is_reached[callee->entry] = true;
  for (uint32_t i = 0; i < summary->block_count && estimate.size <= threshold + BONUS_DIRECT_CALL; i++)
    if (estimate.is_reached[summary->blocks[i]]) estimate_block(&estimate, summary->blocks[i]);
  return estimate.size <= threshold;
}

/* On the way to a throw or an abort. */
static bool is_dead_end(const Function *fn, Value call) {
  Block block = opcode_of(fn, call) == OP_INVOKE ? invoke_normal_block(fn, call) : block_of(fn, call);
  return opcode_of(fn, block_terminator(fn, block)) == OP_UNREACHABLE;
}

/* Its block is an exception handler, or follows a branch whose weights say that it seldom runs. */
static bool is_seldom_run(const Function *fn, Value call) {
  enum { RARITY = 50 };
  Block block = block_of(fn, call), above = sole_predecessor(fn, block);
  if (block_is_pad(fn, block)) return true;
  Value branch = block_terminator(fn, above);
  uint64_t weights[2];
  if (opcode_of(fn, branch) != OP_BRANCH || !branch_weights(fn, branch, weights)) return false;
  bool is_second = label_operand(fn, branch, 2) == block;
  return weights[is_second] < weights[!is_second] / RARITY;
}

static int64_t threshold_for(const PassContext *context, const Function *caller, Value call,
                             const CalleeSummary *summary) {
  unsigned size_level = size_level_of(context, caller);
  if (is_dead_end(caller, call)) return 0;
  if (size_level > 1) return THRESHOLD_MINIMAL;
  if (call_has(caller, call, SLOT_FUNCTION, ATTRIBUTE_COLD) || is_seldom_run(caller, call))
    return THRESHOLD_COLD;
  bool is_popular = call_node(context->call_graph, call_target(caller, call))->references > MANY_REFERENCES;
  int64_t threshold = context->options->speed_level > 2 ? THRESHOLD_AGGRESSIVE
                      : is_popular                      ? THRESHOLD_POPULAR
                                                        : THRESHOLD_DEFAULT;
  if (call_has(caller, call, SLOT_FUNCTION, ATTRIBUTE_INLINEHINT)) threshold = THRESHOLD_HINTED;
  else if (size_level) threshold = THRESHOLD_SMALL;
  return summary->is_straight ? threshold + threshold / 2 : threshold;
}

const char *inlining_drawback(PassContext *context, Function *caller, Value call, Function *callee,
                              const CalleeSummary *summary) {
  CallNode callee_node = *call_node(context->call_graph, callee->global);
  bool is_last = global_is_local(function_global(callee)) && callee_node.references == 1;
  if (summary->has_noduplicate_call && !is_last) return "it has a call that may not be copied";
  if (summary->has_dynamic_alloca) return "it allocates a varying amount of stack";
  bool is_recursive = call_node(context->call_graph, caller->global)->is_recursive;
  if (summary->stack_bytes > (is_recursive ? LIMIT_INLINED_STACK_IN_RECURSION : LIMIT_INLINED_STACK))
    return "its frame is too large";

  int64_t threshold = inlined_size(caller, call);
  if (caller->uses.count < LIMIT_CALLER_OPERANDS) threshold += threshold_for(context, caller, call, summary);
  /* Some loops have yet to be vectorized or unrolled in every copy. */
  threshold -= MIN(summary->expanding_size, (uint32_t)MAX_LOOP_PENALTY);
  if (summary->size <= threshold) return nullptr;
  /* Down a chain of last calls, the same code would be copied and simplified again at every link. */
  if (is_last && !function_has(callee, ATTRIBUTE_COLD) && summary->size <= LIMIT_LAST_CALLEE &&
      callee_node.merge_depth < LIMIT_LAST_CALL_CHAIN) {
    uint32_t *depth = &call_node(context->call_graph, caller->global)->merge_depth;
    *depth = MAX(*depth, callee_node.merge_depth + 1);
    return nullptr;
  }
  ArenaMark mark = arena_mark(context->scratch);
  bool shrinks = shrinks_to(caller, call, callee, summary, threshold, context->scratch);
  arena_release(context->scratch, mark);
  return shrinks ? nullptr : "it is too large";
}
