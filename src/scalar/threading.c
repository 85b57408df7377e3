/* Jump threading: where the way into a block decides the way out, that path gets a copy of the block that
 * jumps straight on. Loop headers are left alone, since a copy of one would give its loop a second entry. */
#include "analysis/conditions.h"
#include "pass/clone.h"
#include "pass/limits.h"
#include "pass/ssa.h"
#include "scalar/flow.h"
#include "simplify/simplify.h"

typedef struct Entry {
  Flow *flow;
  Block source, block;
} Entry;

/* ---- What an edge decides ---- */

/* The one case of a switch that leads to the block, or none. */
static Value case_leading_to(const Function *fn, Value terminator, Block block) {
  Value found = NO_VALUE;
  if (switch_case_count(fn, terminator) > LIMIT_PHI_WEB || label_operand(fn, terminator, 1) == block)
    return NO_VALUE;
  for (uint32_t index = 0; index < switch_case_count(fn, terminator); index++) {
    if (switch_case_block(fn, terminator, index) != block) continue;
    if (found) return NO_VALUE;
    found = switch_case_value(fn, terminator, index);
  }
  return found;
}

static Truth truth_on_edge(const Function *fn, Block source, Block target, Comparison query) {
  Value terminator = block_terminator(fn, source), constant;
  if (opcode_of(fn, terminator) == OP_SWITCH && (constant = case_leading_to(fn, terminator, target)))
    return comparison_implies(fn, (Comparison){ICMP_EQ, operand(fn, terminator, 0), constant}, query);
  if (opcode_of(fn, terminator) != OP_BRANCH || operand(fn, terminator, 1) == operand(fn, terminator, 2))
    return NOT_KNOWN;
  bool truth = label_operand(fn, terminator, 1) == target;
  if (query.left == operand(fn, terminator, 0) && query.predicate == ICMP_NE &&
      value_is_zero(fn, query.right))
    return truth_from(truth);
  return condition_implies_comparison(fn, operand(fn, terminator, 0), truth, query);
}

/* Asks the branches on the only path to the edge, about values as they are at its source. */
static Value decide_on_entry(Entry entry, Comparison query) {
  Function *fn = entry.flow->fn;
  Block source = entry.source, target = entry.block;
  for (unsigned step = 0; source && source != entry.block && step < LIMIT_IMPLYING_BRANCHES; step++) {
    Truth truth = truth_on_edge(fn, source, target, query);
    if (truth != NOT_KNOWN) return value_bool(fn, truth == KNOWN_TRUE);
    target = source;
    source = sole_predecessor(fn, source);
  }
  return NO_VALUE;
}

static Value refine_on_entry(Entry entry, Value value) {
  Function *fn = entry.flow->fn;
  Value terminator = block_terminator(fn, entry.source), known = NO_VALUE;
  if (is_constant(fn, value) || !entry.flow->threads_conditions) return value;
  if (type_of(fn, value) == TYPE_I1) {
    Comparison query = {ICMP_NE, value, value_bool(fn, false)};
    known = decide_on_entry(entry, query);
    if (!known && as_comparison(fn, value, true, &query)) known = decide_on_entry(entry, query);
  } else if (opcode_of(fn, terminator) == OP_SWITCH && operand(fn, terminator, 0) == value) {
    known = case_leading_to(fn, terminator, entry.block);
  }
  return known ? known : value;
}

/* A constant, or a value at the end of the source, that the value will equal in the block; or none. */
static Value evaluate(Entry entry, Value value, unsigned depth) {
  Function *fn = entry.flow->fn;
  if (block_of(fn, value) != entry.block) return refine_on_entry(entry, value);
  Operation operation = *operation_of(fn, value);
  if (operation.op == OP_PHI) return refine_on_entry(entry, phi_value_from(fn, value, entry.source));
  Value operands[3];
  uint32_t count = operand_count(fn, value), unknown = 0, constant = 0;
  if (!depth || !opcode_has(operation.op, OPCODE_PURE) || count > COUNT_OF(operands)) return NO_VALUE;
  for (uint32_t position = 0; position < count; position++) {
    Value input = evaluate(entry, operand(fn, value, position), depth - 1);
    operands[position] = input ? input : operand(fn, value, position);
    unknown += !input;
    constant += is_constant(fn, operands[position]);
  }
  /* Values from before the edge and from after it may belong to different iterations, and must not meet. */
  if (unknown && (operation.type != TYPE_I1 || !constant || unknown + constant != count)) return NO_VALUE;
  Value result = simplify_operation(fn, operation, operands, count);
  if (unknown) return result && is_constant(fn, result) ? result : NO_VALUE;
  if (result || opcode_form(operation.op) != FORM_COMPARE || operation.type != TYPE_I1 ||
      !entry.flow->threads_conditions)
    return result;
  return decide_on_entry(entry, (Comparison){operation.predicate, operands[0], operands[1]});
}

static Block exit_for(Entry entry) {
  Function *fn = entry.flow->fn;
  if (!edge_can_split(fn, entry.source, entry.block) || entry.source == entry.block) return NO_BLOCK;
  /* Such a phi marks a loop that has come about since the headers were found. */
  FOR_EACH_PHI (phi, fn, entry.block)
    if (block_of(fn, phi_value_from(fn, phi, entry.source)) == entry.block) return NO_BLOCK;
  Value decided = evaluate(entry, operand(fn, block_terminator(fn, entry.block), 0), LIMIT_THREADING_DEPTH);
  return decided ? successor_for(fn, entry.block, decided) : NO_BLOCK;
}

/* ---- Copying ---- */

/* The instructions that a copy would keep, or UINT32_MAX. */
static uint32_t copy_cost(const Function *fn, Block block) {
  enum { CALL_COST = 4 };
  Value terminator = block_terminator(fn, block);
  uint32_t cost = 0, steps = 0;
  for (Value value = block_first(fn, block); value != terminator; value = next_instruction(fn, value)) {
    if (++steps > LIMIT_THREADED_STEPS || !can_duplicate(fn, value) || opcode_of(fn, value) == OP_ALLOCA)
      return UINT32_MAX;
    bool is_condition = value == operand(fn, terminator, 0) && has_one_use(fn, value) &&
                        opcode_form(opcode_of(fn, value)) == FORM_COMPARE;
    if (opcode_of(fn, value) == OP_PHI || is_condition ||
        intrinsic_has(intrinsic_of(fn, value), INTRINSIC_IS_FREE))
      continue;
    cost += is_call(fn, value) && !intrinsic_of(fn, value) ? CALL_COST : 1;
  }
  return cost;
}

static void thread_through(Flow *flow, BlockArray sources, Block block, Block exit) {
  Function *fn = flow->fn;
  Block copy = block_split_predecessors(fn, block, sources.items, sources.count);
  Value jump = block_terminator(fn, copy), terminator = block_terminator(fn, block);
  Cloner cloner = {.fn = fn, .arena = flow->arena, .folds = true};
  for (Value value = block_first(fn, block); value != terminator; value = next_instruction(fn, value)) {
    if (opcode_of(fn, value) == OP_PHI) clone_map(&cloner, value, phi_value_from(fn, value, copy));
    else clone_instruction(&cloner, value, position_before(fn, jump));
  }
  clone_records(&cloner, terminator, position_before(fn, jump));
  FOR_EACH_PHI (phi, fn, exit) phi_add(fn, phi, cloned_value(&cloner, phi_value_from(fn, phi, block)), copy);
  phis_remove_edge(fn, block, copy);
  operand_set(fn, jump, 0, block_label(fn, exit));
  notes_of(fn, jump)->location = notes_of(fn, terminator)->location;
  if (flow_flags(flow, exit)->is_loop_header)
    attachment_set(fn, jump, ATTACHMENT_LOOP, attachment_of(fn, terminator, ATTACHMENT_LOOP));
  ValueArray originals = {};
  for (Value value = block_first(fn, block); value != terminator; value = next_instruction(fn, value))
    if (has_uses(fn, value)) array_push(flow->arena, &originals, value);
  for (uint32_t position = 0; position < originals.count; position++)
    flow->repair_steps_left -= ssa_merge_twin(fn, flow->arena, originals.items[position], copy,
                                              cloned_value(&cloner, originals.items[position]));
  erase_if_dead(fn, cloned_value(&cloner, operand(fn, terminator, 0)));
  flow_revisit(flow, exit);
  flow_revisit(flow, copy);
}

/* Whether a copy for this exit is allowed. A second way back would spoil a loop that counts, unless the block
 * is a mere junction. */
static bool may_thread_to(Flow *flow, Block block, Block exit, uint32_t cost) {
  bool is_junction = !cost && has_phis(flow->fn, block);
  return exit != block && !has_huge_phis(flow->fn, exit) &&
         (is_junction || !flow_flags(flow, exit)->is_loop_header);
}

/* The phi that the terminator tests, itself or against a constant; or none. */
static Value tested_phi(const Function *fn, Block block) {
  Value tested = operand(fn, block_terminator(fn, block), 0);
  if (opcode_of(fn, tested) == OP_ICMP && block_of(fn, tested) == block &&
      is_constant(fn, operand(fn, tested, 1)))
    tested = operand(fn, tested, 0);
  return opcode_of(fn, tested) == OP_PHI && block_of(fn, tested) == block ? tested : NO_VALUE;
}

/* A select that feeds the test becomes a branch again, if one of its arms decides the exit. That arm's edge
 * is threaded at once. Poison in the condition would have reached the terminator anyway. */
static bool unfold_select(Flow *flow, Block block, uint32_t cost) {
  Function *fn = flow->fn;
  Value phi = cost ? NO_VALUE : tested_phi(fn, block);
  for (uint32_t position = 0; phi && position < operand_count(fn, phi); position++) {
    Value select = operand(fn, phi, position);
    Block source = phi_block(fn, phi, position), exit = NO_BLOCK;
    if (opcode_of(fn, select) != OP_SELECT || !has_one_use(fn, select) || !jump_target(fn, source) ||
        source == block || type_of(fn, select) == TYPE_I1 ||
        attachment_of(fn, select, ATTACHMENT_UNPREDICTABLE))
      continue;
    uint32_t arm = 0;
    while (!exit && ++arm <= 2) {
      if (!is_constant(fn, operand(fn, select, arm))) continue;
      operand_set(fn, phi, position, operand(fn, select, arm));
      exit = exit_for((Entry){flow, source, block});
    }
    if (!exit || !may_thread_to(flow, block, exit, cost)) {
      if (operand(fn, phi, position) != select) operand_set(fn, phi, position, select);
      continue;
    }
    Block decided = block_create(fn, block);
    append_jump(fn, decided, block);
    phis_copy_edge(fn, block, decided, source);
    operand_set(fn, phi, position, operand(fn, select, 3 - arm));
    instruction_erase(fn, block_terminator(fn, source));
    Value branch = append_branch(fn, source, operand(fn, select, 0), arm == 1 ? decided : block,
                                 arm == 1 ? block : decided);
    notes_of(fn, branch)->location = notes_of(fn, select)->location;
    attachment_set(fn, branch, ATTACHMENT_PROF, attachment_of(fn, select, ATTACHMENT_PROF));
    instruction_erase(fn, select);
    flow->copies_left--;
    thread_through(flow, (BlockArray){&decided, 1, 1}, block, exit);
    return true;
  }
  return false;
}

bool thread_jumps(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value terminator = block_terminator(fn, block);
  Opcode op = opcode_of(fn, terminator);
  if ((op != OP_BRANCH && op != OP_SWITCH) || !has_predecessors(fn, block) || sole_predecessor(fn, block) ||
      flow_flags(flow, block)->is_loop_header || !(flow->threads_conditions || has_phis(fn, block)) ||
      operand_count(fn, terminator) > LIMIT_PHI_SIZE || !flow->copies_left || flow->repair_steps_left <= 0)
    return false;
  uint32_t cost = copy_cost(fn, block), count = 0;
  if (cost > (!flow->threads_conditions || flow->options->size_level > 1 ? LIMIT_THREADED_COST / 3
                                                                         : LIMIT_THREADED_COST))
    return false;
  FOR_EACH_USE (edge, fn, block_label(fn, block))
    if (++count > LIMIT_THREADED_EDGES) return false;
  Block chosen = NO_BLOCK;
  BlockArray sources = {};
  uint32_t agreeing = 0;
  FOR_EACH_PREDECESSOR (source, fn, block) {
    Block exit = exit_for((Entry){flow, source, block});
    if (!chosen && exit && may_thread_to(flow, block, exit, cost)) chosen = exit;
    if (!exit || exit != chosen) continue;
    uint32_t seen = 0;
    while (seen < sources.count && sources.items[seen] != source) seen++;
    if (seen == sources.count) array_push(flow->arena, &sources, source);
    agreeing++;
  }
  if (!chosen) return flow->threads_conditions && unfold_select(flow, block, cost);
  flow->copies_left--;
  if (agreeing == count) flow_fold(flow, block, chosen);
  else thread_through(flow, sources, block, chosen);
  return true;
}
