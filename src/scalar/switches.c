/* Forms switches from chains of comparisons, and simplifies them or turns them back into branches. */
#include "analysis/conditions.h"
#include "pass/limits.h"
#include "scalar/flow.h"

/* Whether distinct constants are consecutive. */
static bool as_one_range(const Function *fn, const Value *values, uint32_t count, Range *range) {
  int64_t least = INT64_MAX, greatest = INT64_MIN, number;
  for (uint32_t position = 0; position < count; position++) {
    if (!value_as_signed(fn, values[position], &number)) return false;
    least = MIN(least, number);
    greatest = MAX(greatest, number);
  }
  *range = range_between(width_of(fn, values[0]), (uint64_t)least, (uint64_t)greatest);
  return range->span == count - 1;
}

/* ---- Forming ---- */

/* `subject` is one of `values` exactly if the branch goes to `if_listed`. */
typedef struct ListTest {
  Value subject;
  Value values[LIMIT_LISTED_VALUES];
  uint32_t count, comparisons;
  Block if_listed, otherwise;
} ListTest;

static bool list_value(Function *fn, ListTest *test, uint64_t number) {
  Value value = value_unsigned(fn, type_of(fn, test->subject), number);
  for (uint32_t position = 0; position < test->count; position++)
    if (test->values[position] == value) return true;
  if (test->count == LIMIT_LISTED_VALUES) return false;
  test->values[test->count++] = value;
  return true;
}

/* Lists the values for which the condition is `truth`. Recurs once for each comparison that it lists. */
static bool list_values(Function *fn, Value condition, bool truth, ListTest *test, uint32_t depth) {
  Comparison comparison;
  Value parts[2], subject;
  Range range;
  if (depth == LIMIT_LISTED_VALUES) return false;
  if (as_junction(fn, condition, !truth, parts))
    return has_one_use(fn, condition) && list_values(fn, parts[0], truth, test, depth + 1) &&
           list_values(fn, parts[1], truth, test, depth + 1);
  if (!as_comparison(fn, condition, truth, &comparison) || predicate_is_float(comparison.predicate) ||
      !as_range_test(fn, comparison, &subject, &range) || range.is_empty ||
      range.span >= (depth ? LIMIT_LISTED_RANGE : 1) || !type_is_integer(fn->module, type_of(fn, subject)) ||
      (test->subject && test->subject != subject))
    return false;
  test->subject = subject;
  test->comparisons++;
  for (uint64_t step = 0; step <= range.span; step++)
    if (!list_value(fn, test, range.first + step)) return false;
  return true;
}

static bool as_list_test(Function *fn, Value branch, ListTest *test) {
  if (opcode_of(fn, branch) != OP_BRANCH || operand(fn, branch, 1) == operand(fn, branch, 2)) return false;
  for (uint32_t side = 1; side <= 2; side++) {
    test->subject = NO_VALUE;
    test->count = test->comparisons = 0;
    test->if_listed = label_operand(fn, branch, side);
    test->otherwise = label_operand(fn, branch, 3 - side);
    if (list_values(fn, operand(fn, branch, 0), side == 1, test, 0)) return true;
  }
  return false;
}

static bool can_add_edges(const Function *fn, const ListTest *test) {
  return !has_huge_phis(fn, test->if_listed) && !has_huge_phis(fn, test->otherwise);
}

/* The subject and the default of a switch, or of a branch that could be one. */
static bool as_switch(Function *fn, Value terminator, ListTest *test) {
  if (attachment_of(fn, terminator, ATTACHMENT_PROF)) return false;
  if (opcode_of(fn, terminator) != OP_SWITCH)
    return as_list_test(fn, terminator, test) && can_add_edges(fn, test);
  test->subject = operand(fn, terminator, 0);
  test->otherwise = label_operand(fn, terminator, 1);
  return true;
}

static void become_switch(Flow *flow, Block block, const ListTest *test) {
  Function *fn = flow->fn;
  Value branch = block_terminator(fn, block), condition = operand(fn, branch, 0);
  Builder builder = builder_before(fn, branch);
  Value terminator = build_unfolded(&builder, (Operation){.op = OP_SWITCH, .type = TYPE_VOID},
                                    (Value[]){test->subject, block_label(fn, test->otherwise)}, 2);
  attachment_set(fn, terminator, ATTACHMENT_LOOP, attachment_of(fn, branch, ATTACHMENT_LOOP));
  notes_of(fn, terminator)->last_record = notes_of(fn, branch)->last_record;
  notes_of(fn, branch)->last_record = NO_RECORD;
  for (uint32_t position = 0; position < test->count; position++) {
    operand_append(fn, terminator, test->values[position]);
    operand_append(fn, terminator, block_label(fn, test->if_listed));
    if (position) phis_copy_edge(fn, test->if_listed, block, block);
  }
  instruction_erase(fn, branch);
  erase_if_dead(fn, condition);
}

/* Whether the block only computes its branch's condition. */
static bool only_tests(const Function *fn, Block block) {
  uint32_t steps = 0;
  for (Value value = block_first(fn, block); !is_terminator(fn, value); value = next_instruction(fn, value))
    if (++steps > LIMIT_NEARBY || !opcode_has(opcode_of(fn, value), OPCODE_PURE) || !has_one_use(fn, value) ||
        use_row(fn, node_of(fn, value)->first_use)->incoming ||
        block_of(fn, use_user(fn, node_of(fn, value)->first_use)) != block)
      return false;
  return true;
}

static bool is_case_of(Flow *flow, Value terminator, Value value) {
  Function *fn = flow->fn;
  /* The entry for no value counts the cases that have been entered. */
  uint32_t entered = map_get(&flow->switch_cases, map_key_pair(terminator, NO_VALUE));
  for (; entered < switch_case_count(fn, terminator); entered++)
    map_set(flow->arena, &flow->switch_cases,
            map_key_pair(terminator, switch_case_value(fn, terminator, entered)), true);
  map_set(flow->arena, &flow->switch_cases, map_key_pair(terminator, NO_VALUE), entered);
  return map_get(&flow->switch_cases, map_key_pair(terminator, value));
}

/* Whether the default of `test`, which ends `head`, does nothing but test the same subject as `next` says. */
static bool can_extend(Function *fn, Block head, const ListTest *test, ListTest *next) {
  Block block = test->otherwise;
  Value subject = test->subject, terminator = block_terminator(fn, block);
  if (sole_predecessor(fn, block) != head || block == head || block_row(fn, block)->address ||
      !only_tests(fn, block) || has_loop_hints(fn, terminator) || !as_switch(fn, terminator, next) ||
      next->subject != subject)
    return false;
  FOR_EACH_SUCCESSOR (successor, fn, block)
    if (has_huge_phis(fn, successor) ||
        (has_phis(fn, successor) && phi_use_from(fn, block_first(fn, successor), head) &&
         !phis_agree(fn, successor, head, block)))
      return false;
  return true;
}

static void absorb_default(Flow *flow, Block head, Block block) {
  Function *fn = flow->fn;
  Value outer = block_terminator(fn, head), inner = block_terminator(fn, block);
  for (uint32_t index = 0; index < switch_case_count(fn, inner); index++) {
    if (is_case_of(flow, outer, switch_case_value(fn, inner, index))) continue;
    operand_append(fn, outer, switch_case_value(fn, inner, index));
    operand_append(fn, outer, block_label(fn, switch_case_block(fn, inner, index)));
    phis_copy_edge(fn, switch_case_block(fn, inner, index), head, block);
  }
  operand_set(fn, outer, 1, operand(fn, inner, 1));
  phis_copy_edge(fn, label_operand(fn, inner, 1), head, block);
  flow_revisit_successors(flow, block);
  block_erase(fn, block);
}

/* A quick test that spares most branches a closer look. */
static bool may_start_chain(const Function *fn, Value branch) {
  if (opcode_of(fn, operand(fn, branch, 0)) != OP_ICMP) return true;
  for (uint32_t side = 1; side <= 2; side++)
    if (!jump_target(fn, label_operand(fn, branch, side)) && only_tests(fn, label_operand(fn, branch, side)))
      return true;
  return false;
}

/* `x == 1 || x == 5`, and tests of x that follow one another, become one switch. */
bool form_switch(Flow *flow, Block head) {
  Function *fn = flow->fn;
  ListTest test, next;
  Range range;
  bool is_branch = opcode_of(fn, block_terminator(fn, head)) == OP_BRANCH;
  if ((is_branch && !may_start_chain(fn, block_terminator(fn, head))) ||
      !as_switch(fn, block_terminator(fn, head), &test))
    return false;
  /* Starting from the top of a chain moves each case once. */
  Block above = sole_predecessor(fn, head);
  if (above && above != head && as_switch(fn, block_terminator(fn, above), &next) &&
      next.subject == test.subject && next.otherwise == head && can_extend(fn, above, &next, &next)) {
    flow_revisit(flow, above);
    return false;
  }
  bool extends = can_extend(fn, head, &test, &next);
  if (!extends && !(is_branch && test.comparisons > 1 && !as_one_range(fn, test.values, test.count, &range)))
    return false;
  if (is_branch) become_switch(flow, head, &test);
  if (!extends) return true;
  if (opcode_of(fn, block_terminator(fn, test.otherwise)) == OP_BRANCH)
    become_switch(flow, test.otherwise, &next);
  absorb_default(flow, head, test.otherwise);
  return true;
}

/* ---- Simplifying ---- */

static void become_branch(Flow *flow, Block block, Value condition, Block if_true, Block if_false) {
  Function *fn = flow->fn;
  Value old = block_terminator(fn, block), subject = operand(fn, old, 0);
  bool keeps_true = false, keeps_false = false;
  flow_revisit_successors(flow, block);
  FOR_EACH_SUCCESSOR (successor, fn, block) {
    if (successor == if_true && !keeps_true) keeps_true = true;
    else if (successor == if_false && !keeps_false) keeps_false = true;
    else phis_remove_edge(fn, successor, block);
  }
  instruction_erase(fn, old);
  Value branch = append_branch(fn, block, condition, if_true, if_false);
  notes_of(fn, branch)->location = notes_of(fn, old)->location;
  attachment_set(fn, branch, ATTACHMENT_LOOP, attachment_of(fn, old, ATTACHMENT_LOOP));
  erase_if_dead(fn, subject);
}

static bool branch_on_select(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value select = operand(fn, block_terminator(fn, block), 0);
  if (opcode_of(fn, select) != OP_SELECT) return false;
  Block if_true = successor_for(fn, block, operand(fn, select, 1)),
        if_false = successor_for(fn, block, operand(fn, select, 2));
  if (!if_true || !if_false) return false;
  if (if_true == if_false) flow_fold(flow, block, if_true);
  else become_branch(flow, block, operand(fn, select, 0), if_true, if_false);
  return true;
}

/* Cases that are one range and have one target are a comparison. */
static bool branch_on_range(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value terminator = block_terminator(fn, block), subject = operand(fn, terminator, 0),
        values[LIMIT_LISTED_VALUES];
  uint32_t count = switch_case_count(fn, terminator);
  Range range;
  if (!count || count > COUNT_OF(values)) return false;
  Block target = switch_case_block(fn, terminator, 0), otherwise = label_operand(fn, terminator, 1);
  for (uint32_t index = 0; index < count; index++) {
    if (switch_case_block(fn, terminator, index) != target) return false;
    values[index] = switch_case_value(fn, terminator, index);
  }
  if (target == otherwise || !as_one_range(fn, values, count, &range) || range_is_full(range)) return false;
  uint64_t weights[2];
  bool has_weights = count == 1 && branch_weights(fn, terminator, weights);
  RangeTest test = range_test(range);
  Builder builder = builder_before(fn, terminator);
  Type type = type_of(fn, subject);
  if (test.offset)
    subject = build_binary(&builder, OP_ADD, subject, value_unsigned(fn, type, test.offset), 0);
  become_branch(flow, block,
                build_compare(&builder, test.predicate, subject, value_unsigned(fn, type, test.constant)),
                target, otherwise);
  if (has_weights) set_branch_weights(fn, block_terminator(fn, block), weights[1], weights[0]);
  return true;
}

static bool is_possible(const Function *fn, IntegerFacts facts, Value constant) {
  uint64_t number;
  return !value_as_unsigned(fn, constant, &number) ||
         facts_compare(ICMP_EQ, facts, facts_exactly(facts.width, number)) != KNOWN_FALSE;
}

static bool cases_cover(IntegerFacts facts, uint32_t count) {
  unsigned unknown_bits = count_ones(facts_possible_ones(facts) & ~facts.ones);
  return facts.unsigned_max - facts.unsigned_min < count ||
         (unknown_bits < 32 && UINT32_C(1) << unknown_bits <= count);
}

static void retarget_default(Flow *flow, Block block, Block target) {
  Function *fn = flow->fn;
  Value terminator = block_terminator(fn, block);
  flow_revisit(flow, label_operand(fn, terminator, 1));
  phis_copy_edge(fn, target, block, block);
  phis_remove_edge(fn, label_operand(fn, terminator, 1), block);
  operand_set(fn, terminator, 1, block_label(fn, target));
}

/* With an impossible default and only two targets, one of them can be the default. */
static Block commoner_of_two_targets(const Function *fn, Value terminator) {
  Block targets[2] = {NO_BLOCK, NO_BLOCK};
  uint32_t counts[2] = {0, 0};
  for (uint32_t index = 0; index < switch_case_count(fn, terminator); index++) {
    Block target = switch_case_block(fn, terminator, index);
    bool is_other = targets[0] && target != targets[0];
    if (targets[is_other] && targets[is_other] != target) return NO_BLOCK;
    targets[is_other] = target;
    counts[is_other]++;
  }
  return targets[counts[1] >= counts[0] && targets[1]];
}

static bool remove_needless_cases(Flow *flow, Block block) {
  Function *fn = flow->fn;
  Value terminator = block_terminator(fn, block), subject = operand(fn, terminator, 0);
  bool knows = has_facts(fn, subject), changed = false;
  IntegerFacts facts = knows ? value_facts(fn, subject) : facts_unknown(1);
  Block otherwise = label_operand(fn, terminator, 1), commoner;
  if (is_unreachable_end(fn, otherwise) && (commoner = commoner_of_two_targets(fn, terminator)) &&
      !is_unreachable_end(fn, commoner))
    retarget_default(flow, block, otherwise = commoner);
  uint32_t possible = 0;
  bool has_all = true;
  for (uint32_t index = switch_case_count(fn, terminator); index--;) {
    Block target = switch_case_block(fn, terminator, index);
    bool is_live = (!knows || is_possible(fn, facts, switch_case_value(fn, terminator, index))) &&
                   !is_unreachable_end(fn, target);
    possible += is_live;
    if ((is_live && target != otherwise) || has_huge_phis(fn, target)) continue;
    has_all &= !is_live;
    flow_revisit(flow, target);
    switch_remove_case(fn, terminator, index);
    changed = true;
  }
  if (changed) flow->switch_cases = (Map){};
  if (!knows || !has_all || is_unreachable_end(fn, otherwise) || !cases_cover(facts, possible))
    return changed;
  Block impossible = block_create(fn, NO_BLOCK);
  append_unreachable(fn, impossible);
  retarget_default(flow, block, impossible);
  return true;
}

bool simplify_switch(Flow *flow, Block block) {
  Opcode op = opcode_of(flow->fn, block_terminator(flow->fn, block));
  if (op == OP_INDIRECTBR) return branch_on_select(flow, block);
  return op == OP_SWITCH &&
         (branch_on_select(flow, block) || remove_needless_cases(flow, block) ||
          branch_on_range(flow, block) || (flow->builds_tables && build_lookup_tables(flow, block)));
}
