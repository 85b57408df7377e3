/* What the branches and assumptions that dominate an instruction say about its operands.
 *
 * Each fact is a comparison, filed under the values that it constrains. A value's facts form a chain from the
 * innermost outward, and those that the cursor has left behind are unlinked as they are met. */
#include "pass/limits.h"
#include "scalar/walk.h"

/* ---- Learning ---- */

static inline uint32_t innermost_fact(Walk *walk, Value value) {
  if (value >= walk->states.count) return 0;
  ValueState *state = &walk->states.items[value];
  while (state->fact && !dominates(walk->tree, walk->facts.items[state->fact].block, walk->block))
    state->fact = walk->facts.items[state->fact].outer;
  return state->fact;
}

static void file_under(Walk *walk, Value subject, Comparison comparison) {
  if (is_constant(walk->fn, subject)) return;
  array_push(walk->arena, &walk->facts,
             (Fact){comparison, walk->block, walk->clock, innermost_fact(walk, subject)});
  walk_state(walk, subject)->fact = walk->facts.count - 1;
}

static bool is_offset(const Function *fn, Value value) {
  return opcode_form(opcode_of(fn, value)) == FORM_BINARY;
}

static void learn_comparison(Walk *walk, Comparison comparison) {
  Value subject;
  Range range;
  file_under(walk, comparison.left, comparison);
  file_under(walk, comparison.right, comparison_swapped(comparison));
  if (is_offset(walk->fn, comparison.left) && as_range_test(walk->fn, comparison, &subject, &range) &&
      subject != comparison.left)
    file_under(walk, subject, comparison);
}

static void learn_condition(Walk *walk, Value condition, bool truth, unsigned depth) {
  Function *fn = walk->fn;
  Comparison comparison;
  Value parts[2];
  bool is_comparison = as_comparison(fn, condition, truth, &comparison);
  if (!is_comparison || !has_one_use(fn, condition))
    file_under(walk, condition, (Comparison){ICMP_EQ, condition, value_bool(fn, truth)});
  if (is_comparison) return learn_comparison(walk, comparison);
  if (depth == LIMIT_CONDITION_DEPTH) return;
  if ((parts[0] = as_not(fn, condition))) return learn_condition(walk, parts[0], !truth, depth + 1);
  if (!as_junction(fn, condition, truth, parts)) return;
  learn_condition(walk, parts[0], truth, depth + 1);
  learn_condition(walk, parts[1], truth, depth + 1);
}

/* The only edge into the block other than back edges, or none. */
static Use entering_edge(const Walk *walk, Block block) {
  Use entering = NO_USE;
  FOR_EACH_USE (edge, walk->fn, block_label(walk->fn, block)) {
    if (dominates(walk->tree, block, edge_source(walk->fn, edge))) continue;
    if (entering) return NO_USE;
    entering = edge;
  }
  return entering;
}

void learn_from_entry(Walk *walk, Block block) {
  Function *fn = walk->fn;
  Use edge = entering_edge(walk, block);
  if (!edge) return;
  Value terminator = use_user(fn, edge);
  uint32_t position = use_position(fn, edge), count = operand_count(fn, terminator);
  if (opcode_of(fn, terminator) == OP_BRANCH)
    learn_condition(walk, operand(fn, terminator, 0), position == 1, 0);
  if (opcode_of(fn, terminator) != OP_SWITCH) return;
  Value subject = operand(fn, terminator, 0);
  if (position > 1)
    return learn_comparison(walk, (Comparison){ICMP_EQ, subject, operand(fn, terminator, position - 1)});
  for (position = 2; position < count && count <= LIMIT_FACTS; position += 2)
    learn_comparison(walk, (Comparison){ICMP_NE, subject, operand(fn, terminator, position)});
}

void learn_from_assumption(Walk *walk, Value assumption) {
  learn_condition(walk, operand(walk->fn, assumption, 0), true, 0);
}

/* ---- Asking ---- */

typedef struct Known {
  Comparison items[LIMIT_FACTS];
  uint32_t count;
} Known;

static bool holds_at(Walk *walk, const Fact *fact, Value user) {
  Block block = block_of(walk->fn, user);
  return block == fact->block ? walk_state(walk, user)->stamp > fact->stamp
                              : dominates(walk->tree, fact->block, block);
}

static void add_known(Walk *walk, Value subject, Value user, Known *known) {
  uint32_t index = innermost_fact(walk, subject);
  for (unsigned step = 0; index && step < LIMIT_FACTS && known->count < LIMIT_FACTS; step++) {
    const Fact *fact = &walk->facts.items[index];
    if (holds_at(walk, fact, user)) known->items[known->count++] = fact->comparison;
    index = fact->outer;
  }
}

/* Equal floats may differ in sign and equal pointers in provenance, so only integers and null qualify. */
static Value known_constant(Walk *walk, Value value, Value user) {
  Function *fn = walk->fn;
  uint32_t index = innermost_fact(walk, value);
  if (!index) return NO_VALUE;
  const Fact *fact = &walk->facts.items[index];
  Comparison comparison = fact->comparison;
  if (comparison.predicate != ICMP_EQ || comparison.left != value || !holds_at(walk, fact, user))
    return NO_VALUE;
  bool is_null = value_is_zero(fn, comparison.right) && null_is_invalid(fn, type_of(fn, value));
  return constant_kind(fn->module, constant_of(fn, comparison.right)) == CONSTANT_INTEGER ||
                 (type_is_pointer(fn->module, type_of(fn, value)) && is_null)
             ? comparison.right
             : NO_VALUE;
}

/* That constant, or the arm of a select whose condition is known. */
static Value known_equal(Walk *walk, Value value, Value user) {
  Function *fn = walk->fn;
  Value constant = known_constant(walk, value, user);
  if (constant || opcode_of(fn, value) != OP_SELECT ||
      !(constant = known_constant(walk, operand(fn, value, 0), user)))
    return constant;
  return operand(fn, value, value_is_zero(fn, constant) ? 2 : 1);
}

static bool is_constrained(Walk *walk, Value value, unsigned depth) {
  Function *fn = walk->fn;
  if (innermost_fact(walk, value)) return true;
  OpcodeForm form = opcode_form(opcode_of(fn, value));
  return depth && (form == FORM_BINARY || form == FORM_CAST) &&
         is_constrained(walk, operand(fn, value, 0), depth - 1);
}

static IntegerFacts facts_at(Walk *walk, Value value, Value user, unsigned depth);

/* Recomputes a value's facts from the sharper ones that its first operand has at the user. */
static IntegerFacts derived_facts_at(Walk *walk, Value value, Value user, unsigned depth) {
  Function *fn = walk->fn;
  Operation operation = *operation_of(fn, value);
  bool is_resize = operation.op == OP_TRUNC || operation.op == OP_ZEXT || operation.op == OP_SEXT;
  if (!depth || !(is_resize || opcode_form(operation.op) == FORM_BINARY) ||
      !has_facts(fn, operand(fn, value, 0)) || !is_constrained(walk, operand(fn, value, 0), depth - 1))
    return value_facts(fn, value);
  IntegerFacts first = facts_at(walk, operand(fn, value, 0), user, depth - 1);
  if (is_resize) return facts_cast(operation.op, operation.flags, first, width_of(fn, value));
  return facts_binary(operation.op, operation.flags, first, value_facts(fn, operand(fn, value, 1)));
}

static IntegerFacts facts_at(Walk *walk, Value value, Value user, unsigned depth) {
  Function *fn = walk->fn;
  IntegerFacts facts = derived_facts_at(walk, value, user, depth);
  Known known;
  known.count = 0;
  add_known(walk, value, user, &known);
  while (known.count) {
    Comparison comparison = known.items[--known.count];
    Value subject;
    Range range;
    if (comparison.left == value)
      facts = facts_where(facts, comparison.predicate,
                          value_facts_at_depth(fn, comparison.right, LIMIT_FACTS_DEPTH - 2));
    else if (as_range_test(fn, comparison, &subject, &range) && subject == value && !range.is_empty)
      facts = facts_both(facts, facts_of_range(range));
  }
  return facts;
}

static bool has_constrained_operand(Walk *walk, Value instruction) {
  for (uint32_t position = 0; position < MIN(operand_count(walk->fn, instruction), 2); position++)
    if (is_constrained(walk, operand(walk->fn, instruction, position), LIMIT_DERIVED_FACTS)) return true;
  return false;
}

static IntegerFacts operand_facts(Walk *walk, Value instruction, uint32_t position) {
  return facts_at(walk, operand(walk->fn, instruction, position), instruction, LIMIT_DERIVED_FACTS);
}

static Truth truth_at(Walk *walk, Comparison query, Value user) {
  Function *fn = walk->fn;
  Known known;
  known.count = 0;
  Value subject;
  Range range;
  add_known(walk, query.left, user, &known);
  if (is_offset(fn, query.left) && as_range_test(fn, query, &subject, &range) && subject != query.left)
    add_known(walk, subject, user, &known);
  for (uint32_t position = 0; position < known.count; position++) {
    Truth truth = comparison_implies(fn, known.items[position], query);
    if (truth != NOT_KNOWN) return truth;
  }
  if (predicate_is_float(query.predicate) || !type_is_integer(fn->module, type_of(fn, query.left)) ||
      !has_facts(fn, query.left))
    return NOT_KNOWN;
  return facts_compare(query.predicate, facts_at(walk, query.left, user, LIMIT_DERIVED_FACTS),
                       facts_at(walk, query.right, user, LIMIT_DERIVED_FACTS));
}

/* ---- Applying ---- */

/* Whether a dominating load or store would have been undefined had the pointer been null. */
static bool was_accessed(Walk *walk, Value pointer, Value user, unsigned depth) {
  Function *fn = walk->fn;
  unsigned steps = 0;
  FOR_EACH_USE (use, fn, pointer) {
    Value other = use_user(fn, use);
    if (++steps > LIMIT_ACCESS_USES) break;
    if (!walk_state(walk, other)->stamp) continue;
    if (opcode_of(fn, other) == OP_GEP
            ? depth && flags_of(fn, other) & FLAG_INBOUNDS && was_accessed(walk, other, user, depth - 1)
            : is_plain_access(fn, other) && access_pointer(fn, other) == pointer &&
                  walk_dominates(walk, other, user))
      return true;
  }
  return false;
}

static Value decide_null_test(Walk *walk, Value compare) {
  Function *fn = walk->fn;
  Value pointer = operand(fn, compare, 0);
  if (!type_is_pointer(fn->module, type_of(fn, pointer)) || !value_is_zero(fn, operand(fn, compare, 1)) ||
      !predicate_is_equality(predicate_of(fn, compare)) || !null_is_invalid(fn, type_of(fn, pointer)) ||
      !was_accessed(walk, pointer, compare, 1))
    return NO_VALUE;
  return value_bool(fn, predicate_of(fn, compare) == ICMP_NE);
}

static Value decide_comparison(Walk *walk, Value compare) {
  Comparison query;
  if (type_of(walk->fn, compare) != TYPE_I1 || !as_comparison(walk->fn, compare, true, &query))
    return NO_VALUE;
  Truth truth = truth_at(walk, query, compare);
  return truth == NOT_KNOWN ? NO_VALUE : value_bool(walk->fn, truth == KNOWN_TRUE);
}

/* A condition that was computed earlier may be decided where a branch or select uses it. */
static Value decide_condition(Walk *walk, Value user) {
  Function *fn = walk->fn;
  Value condition = operand(fn, user, 0);
  Comparison query;
  if (block_of(fn, condition) == block_of(fn, user) || type_of(fn, condition) != TYPE_I1 ||
      !as_comparison(fn, condition, true, &query) || !has_constrained_operand(walk, condition))
    return NO_VALUE;
  Truth truth = truth_at(walk, query, user);
  if (truth == NOT_KNOWN) return NO_VALUE;
  walk_set_operand(walk, user, 0, value_bool(fn, truth == KNOWN_TRUE));
  return user;
}

static Value decide_extreme(Walk *walk, Value call) {
  Function *fn = walk->fn;
  Predicate first_wins;
  switch (intrinsic_of(fn, call)) {
  case INTRINSIC_SMAX: first_wins = ICMP_SGE; break;
  case INTRINSIC_SMIN: first_wins = ICMP_SLE; break;
  case INTRINSIC_UMAX: first_wins = ICMP_UGE; break;
  case INTRINSIC_UMIN: first_wins = ICMP_ULE; break;
  default: return NO_VALUE;
  }
  Comparison query = {first_wins, operand(fn, call, 0), operand(fn, call, 1)};
  if (truth_at(walk, query, call) == KNOWN_TRUE) return query.left;
  query.predicate = predicate_swapped(first_wins);
  return truth_at(walk, query, call) == KNOWN_TRUE ? query.right : NO_VALUE;
}

static Value add_flags(Function *fn, Value instruction, Flags flags) {
  Operation *operation = operation_of(fn, instruction);
  flags &= opcode_table[operation->op].allowed_flags & (Flags)~operation->flags;
  operation->flags |= flags;
  return flags ? instruction : NO_VALUE;
}

static Value narrow_cast(Walk *walk, Value cast) {
  Function *fn = walk->fn;
  if (!has_facts(fn, operand(fn, cast, 0))) return NO_VALUE;
  IntegerFacts source = operand_facts(walk, cast, 0);
  Operation *operation = operation_of(fn, cast);
  if (operation->op == OP_SEXT && source.signed_min >= 0) operation->op = OP_ZEXT;
  return operation->op == OP_SEXT
             ? NO_VALUE
             : add_flags(fn, cast, facts_cast_flags(operation->op, source, width_of(fn, cast)));
}

static Value narrow_binary(Walk *walk, Value instruction) {
  static const Opcode unsigned_forms[OPCODE_COUNT] = {
      [OP_SDIV] = OP_UDIV, [OP_SREM] = OP_UREM, [OP_ASHR] = OP_LSHR};
  Function *fn = walk->fn;
  Opcode op = opcode_of(fn, instruction);
  IntegerFacts left = operand_facts(walk, instruction, 0), right = operand_facts(walk, instruction, 1);
  if (unsigned_forms[op] && left.signed_min >= 0 && (op == OP_ASHR || right.signed_min >= 0)) {
    operation_of(fn, instruction)->op = unsigned_forms[op];
    return instruction;
  }
  if ((op == OP_UREM && left.unsigned_max < right.unsigned_min) ||
      (op == OP_AND && !(facts_possible_ones(left) & ~right.ones)))
    return operand(fn, instruction, 0);
  return add_flags(fn, instruction, facts_binary_flags(op, left, right));
}

Value apply_facts(Walk *walk, Value instruction) {
  Function *fn = walk->fn;
  Opcode op = opcode_of(fn, instruction);
  Value result = op == OP_ICMP ? decide_null_test(walk, instruction) : NO_VALUE;
  if (result || walk->facts.count <= 1) return result;
  for (uint32_t position = 0; position < operand_count(fn, instruction); position++) {
    Value input = operand(fn, instruction, position);
    if (!walk_state(walk, input)->fact && opcode_of(fn, input) != OP_SELECT) continue;
    Value known = known_equal(walk, input, instruction);
    if (!known || !operand_may_vary(fn, instruction, position)) continue;
    walk_set_operand(walk, instruction, position, known);
    result = instruction;
  }
  if (result) return result;
  if (op == OP_BRANCH || op == OP_SELECT) return decide_condition(walk, instruction);
  OpcodeForm form = opcode_form(op);
  bool may_narrow = walk->parts & PART_NARROW && (walk->is_fresh || walk->parts & PART_THOROUGH) &&
                    (form == FORM_BINARY || op == OP_SEXT || op == OP_ZEXT || op == OP_TRUNC);
  if (!(may_narrow || form == FORM_COMPARE || intrinsic_of(fn, instruction)) ||
      !has_constrained_operand(walk, instruction))
    return NO_VALUE;
  if (form == FORM_COMPARE) return decide_comparison(walk, instruction);
  if (!type_is_integer(fn->module, type_of(fn, instruction)) || !has_facts(fn, instruction)) return NO_VALUE;
  if (form == FORM_CALL) return decide_extreme(walk, instruction);
  return form == FORM_BINARY ? narrow_binary(walk, instruction) : narrow_cast(walk, instruction);
}
