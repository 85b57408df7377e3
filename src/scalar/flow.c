/* Simplifies the control-flow graph: drives the rewrites, and has those that fold, merge and skip blocks.
 *
 * Blocks are visited in postorder, so that inner branches are simplified before those around them. */
#include "scalar/flow.h"

#include "analysis/conditions.h"
#include "pass/limits.h"

void flow_revisit(Flow *flow, Block block) {
  if (flow_flags(flow, block)->is_queued) return;
  flow_flags(flow, block)->is_queued = true;
  array_push(flow->arena, &flow->queue, block);
}

void flow_revisit_successors(Flow *flow, Block block) {
  FOR_EACH_SUCCESSOR (successor, flow->fn, block) flow_revisit(flow, successor);
}

void flow_fold(Flow *flow, Block block, Block successor) {
  flow_revisit_successors(flow, block);
  fold_terminator(flow->fn, block, successor);
}

/* ---- Terminators ---- */

static bool has_one_target(const Function *fn, Block block, Block *target) {
  *target = NO_BLOCK;
  FOR_EACH_SUCCESSOR (successor, fn, block) {
    if (*target && *target != successor) return false;
    *target = successor;
  }
  return *target;
}

static bool test_the_same(const Function *fn, Value a, Value b) {
  return a == b || (opcode_form(opcode_of(fn, a)) == FORM_COMPARE && opcode_of(fn, a) == opcode_of(fn, b) &&
                    operand(fn, a, 0) == operand(fn, b, 0));
}

/* What the branches on the only path to the block say about its condition. */
static Truth implied_condition(const Function *fn, Block block, Value condition) {
  Block above;
  for (unsigned step = 0; step < LIMIT_IMPLYING_BRANCHES && (above = sole_predecessor(fn, block));
       step++, block = above) {
    Value branch = block_terminator(fn, above);
    if (opcode_of(fn, branch) == OP_BRANCH && test_the_same(fn, operand(fn, branch, 0), condition)) {
      Truth truth =
          condition_implies(fn, operand(fn, branch, 0), label_operand(fn, branch, 1) == block, condition);
      if (truth != NOT_KNOWN) return truth;
    }
  }
  return NOT_KNOWN;
}

static bool fold_known_terminator(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value terminator = block_terminator(fn, block);
  Opcode op = opcode_of(fn, terminator);
  if (op == OP_INVOKE && call_has(fn, terminator, SLOT_FUNCTION, ATTRIBUTE_NOUNWIND) &&
      may_drop_unwind_edges(fn)) {
    flow_revisit_successors(flow, block);
    invoke_become_call(fn, terminator);
    return true;
  }
  if (op != OP_BRANCH && op != OP_SWITCH && op != OP_INDIRECTBR) return false;
  Block target = constant_successor(fn, block);
  if (!target && !has_one_target(fn, block, &target)) {
    Truth truth = op == OP_BRANCH ? implied_condition(fn, block, operand(fn, terminator, 0)) : NOT_KNOWN;
    if (truth == NOT_KNOWN) return false;
    target = label_operand(fn, terminator, truth == KNOWN_TRUE ? 1 : 2);
  }
  flow_fold(flow, block, target);
  return true;
}

/* ---- Blocks ---- */

/* Merging costs a step for each instruction that moves and each edge that is renamed, and always moving the
 * smaller block keeps the total down. */
static bool is_cheaper_to_move(const Function *fn, Block block, Block next) {
  if (block_row(fn, block)->address) return false;
  uint32_t steps = 0;
  Value earlier = block_first(fn, block), later = block_first(fn, next);
  Use edge = node_of(fn, block_label(fn, block))->first_use;
  for (; later && (earlier || edge || steps < LIMIT_NEARBY); later = next_instruction(fn, later), steps++) {
    if (earlier) earlier = next_instruction(fn, earlier);
    else if (edge) edge = use_row(fn, edge)->next;
  }
  if (later) return true;
  FOR_EACH_SUCCESSOR (successor, fn, next)
    if (has_huge_phis(fn, successor) || ++steps > LIMIT_PHI_SIZE) return true;
  return false;
}

/* The call that marks a cycle for convergent code must stay the first convergent one of its block. */
static bool may_mark_convergence_cycle(const Flow *flow, Block block) {
  if (!flow->has_convergence_cycles) return false;
  FOR_EACH_INSTRUCTION (value, flow->fn, block)
    if (type_of(flow->fn, value) == TYPE_TOKEN) return true;
  return false;
}

static bool absorb_successor(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Block next = jump_target(fn, block);
  if (!next || next == block || sole_predecessor(fn, next) != block || block_row(fn, next)->address ||
      may_mark_convergence_cycle(flow, next))
    return false;
  if (is_cheaper_to_move(fn, block, next)) {
    bool is_loop_header = flow_flags(flow, block)->is_loop_header;
    flow_flags(flow, next)->is_loop_header = is_loop_header;
    block_merge_into_successor(fn, block);
    block = next;
  } else {
    block_merge_into_predecessor(fn, next);
  }
  if (operand_count(fn, block_terminator(fn, block)) <= LIMIT_NEARBY) flow_revisit_successors(flow, block);
  flow_revisit(flow, block);
  return true;
}

/* What a phi of the target gets from an empty block when that is entered from `source`. */
static Value forwarded_value(const Function *fn, Value value, Block block, Block source) {
  return block_of(fn, value) == block ? phi_value_from(fn, value, source) : value;
}

/* A predecessor that reaches the target directly as well must bring the same values both ways. */
static bool can_skip_from(const Function *fn, Block source, Block block, Block target) {
  if (opcode_of(fn, block_terminator(fn, source)) == OP_CALLBR) return false;
  if (!has_phis(fn, target) || !phi_use_from(fn, block_first(fn, target), source)) return true;
  FOR_EACH_PHI (phi, fn, target)
    if (phi_value_from(fn, phi, source) != forwarded_value(fn, phi_value_from(fn, phi, block), block, source))
      return false;
  return true;
}

static bool phis_only_feed(const Function *fn, Block block, Block target) {
  FOR_EACH_PHI (phi, fn, block)
    FOR_EACH_USE (use, fn, phi)
      if (use_row(fn, use)->incoming != block || block_of(fn, use_user(fn, use)) != target) return false;
  return true;
}

/* A loop keeps its one latch and its one way in, and its hints stay on its back edge. */
static bool shapes_loop(Flow *flow, Block block, Block target) {
  Function *fn = flow->fn;
  Block source = sole_predecessor(fn, block);
  if (!source) return flow_flags(flow, block)->is_loop_header || flow_flags(flow, target)->is_loop_header;
  if (!has_loop_hints(fn, block_terminator(fn, block))) return false;
  Value above = block_terminator(fn, source);
  return opcode_of(fn, above) != OP_BRANCH || has_loop_hints(fn, above);
}

/* Sends the edges into a block that only jumps straight to its target. */
static bool skip_empty_block(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Block target = jump_target(fn, block);
  Value jump = block_terminator(fn, block), before = previous_instruction(fn, jump);
  if (!target || (before && opcode_of(fn, before) != OP_PHI) || target == block || block == fn->entry ||
      block_row(fn, block)->address || has_huge_phis(fn, block) || has_huge_phis(fn, target) ||
      shapes_loop(flow, block, target) || !phis_only_feed(fn, block, target))
    return false;
  FOR_EACH_PREDECESSOR (source, fn, block)
    if (!can_skip_from(fn, source, block, target)) return false;
  FOR_EACH_PHI (phi, fn, target) {
    Value value = phi_value_from(fn, phi, block);
    FOR_EACH_PREDECESSOR (source, fn, block)
      phi_add(fn, phi, forwarded_value(fn, value, block, source), source);
  }
  Metadata hints = attachment_of(fn, jump, ATTACHMENT_LOOP);
  FOR_EACH_USE (edge, fn, block_label(fn, block)) {
    flow_revisit(flow, edge_source(fn, edge));
    if (hints && !has_loop_hints(fn, use_user(fn, edge)))
      attachment_set(fn, use_user(fn, edge), ATTACHMENT_LOOP, hints);
    use_set(fn, edge, block_label(fn, target));
  }
  block_erase(fn, block);
  return true;
}

static bool erase_if_orphaned(Flow *flow, Block block) {
  Function *fn = flow->fn;
  if (block == fn->entry || (has_predecessors(fn, block) && sole_predecessor(fn, block) != block))
    return false;
  flow_revisit_successors(flow, block);
  block_erase(fn, block);
  return true;
}

static bool erase_needless_phis(Flow *flow, Block block) {
  if (!has_phis(flow->fn, block) || !sole_predecessor(flow->fn, block)) return false;
  erase_single_entry_phis(flow->fn, block);
  return true;
}

/* ---- The pass ---- */

static bool simplify_jump(Flow *flow, Block block) {
  return absorb_successor(flow, block) || remove_empty_cleanup(flow, block) ||
         skip_empty_block(flow, block) || sink_common_code(flow, block) || speculate_store(flow, block);
}

static bool simplify_branch(Flow *flow, Block block) {
  return fold_known_terminator(flow, block) || thread_jumps(flow, block) || form_switch(flow, block) ||
         hoist_common_code(flow, block) || sink_common_code(flow, block) || convert_to_selects(flow, block) ||
         merge_conditions(flow, block);
}

static bool simplify_other_end(Flow *flow, Block block) {
  return fold_known_terminator(flow, block) || remove_edges_to_unreachable(flow, block) ||
         remove_empty_cleanup(flow, block) || thread_jumps(flow, block) || form_switch(flow, block) ||
         simplify_switch(flow, block) || sink_common_code(flow, block);
}

static bool simplify_block(Flow *flow, Block block) {
  if (erase_if_orphaned(flow, block) || erase_needless_phis(flow, block)) return true;
  switch (opcode_of(flow->fn, block_terminator(flow->fn, block))) {
  case OP_JUMP: return simplify_jump(flow, block);
  case OP_BRANCH: return simplify_branch(flow, block);
  default: return simplify_other_end(flow, block);
  }
}

static bool drain_queue(PassContext *context, Flow *flow) {
  Function *fn = flow->fn;
  bool changed = false;
  for (uint64_t steps = (uint64_t)LIMIT_REVISITS * fn->nodes.count; flow->queue.count && steps; steps--) {
    Block block = array_pop(&flow->queue);
    flow_flags(flow, block)->is_queued = false;
    if (block_is_erased(fn, block)) continue;
    Block above = sole_predecessor(fn, block);
    if (REWRITE(context, simplify_block(flow, block))) {
      changed = true;
      if (above && !block_is_erased(fn, above) &&
          operand_count(fn, block_terminator(fn, above)) <= LIMIT_NEARBY)
        flow_revisit(flow, above);
      flow_revisit(flow, block);
    } else if (above && jump_target(fn, above) && !block_row(fn, block)->address) {
      flow_revisit(flow, above);
    }
  }
  return changed;
}

static bool simplify_flow(PassContext *context, Function *fn, bool threads_conditions) {
  Symbol cycle_mark = symbol_find(fn->module, STRING("llvm.experimental.convergence.loop"));
  Flow flow = {.fn = fn,
               .arena = context->scratch,
               .options = context->options,
               .shares_code = has_parameter(context, "hoist-common-insts") ||
                              has_parameter(context, "sink-common-insts"),
               .builds_tables = has_parameter(context, "switch-to-lookup"),
               .threads_conditions = threads_conditions,
               .has_convergence_cycles = cycle_mark != NO_SYMBOL,
               .copies_left = fn->blocks.count,
               .repair_steps_left = (int64_t)LIMIT_THREADING_REPAIR * fn->blocks.count};
  bool changed = false;
  FOR_EACH_BLOCK (block, fn) changed |= REWRITE(context, cut_undefined_tail(&flow, block));
  if (fn->entry == fn->last_block) return changed;
  changed |= prune_unreachable(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  for (uint32_t position = 0; position < tree->count; position++) {
    Block block = tree->reverse_postorder[position];
    flow_revisit(&flow, block);
    FOR_EACH_SUCCESSOR (successor, fn, block)
      if (dominator_node(tree, successor)->order <= position + 1)
        flow_flags(&flow, successor)->is_loop_header = true;
  }
  if (!drain_queue(context, &flow)) return changed;
  erase_unreachable_blocks(fn);
  return true;
}

bool simplifycfg_pass(PassContext *context, Function *fn) { return simplify_flow(context, fn, false); }
bool jump_threading_pass(PassContext *context, Function *fn) { return simplify_flow(context, fn, true); }
