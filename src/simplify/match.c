/* The decision tree narrows the rules to those of the right shape. Each of them, the most saving first, is
 * then bound to the values, its flags, types and guards are checked, and its result is built.
 *
 * All operations in rules act lane by lane, so a rule applies to vectors whose constants differ by lane if it
 * applies in each lane. */
#include "simplify/match.h"

enum { MAX_CANDIDATES = 48 };

/* A value at one place in the expression, and what the tree asks about it. */
typedef struct Slot {
  Value value;
  uint16_t shape;
  Predicate predicate;
  uint8_t traits;
  bool is_open; /* Its operands' slots are filled in. */
} Slot;

typedef struct Search {
  const Subject *subject;
  uint32_t candidate_count;
  Candidate candidates[MAX_CANDIDATES];
  Slot slots[SLOT_COUNT];
} Search;

/* ---- Walking the tree ---- */

static uint16_t shape_of_operation(const Module *module, const Operation *operation) {
  if (operation->op != OP_CALL) return operation->op;
  return shape_of(OP_CALL, operation->intrinsic && is_ordinary_call(module, *operation) ? operation->intrinsic
                                                                                        : NOT_INTRINSIC);
}

static const Operation *slot_operation(const Search *search, unsigned slot) {
  return slot ? operation_of(search->subject->fn, search->slots[slot].value) : &search->subject->operation;
}

static Value slot_operand(const Search *search, unsigned slot, uint32_t position) {
  return slot ? operand(search->subject->fn, search->slots[slot].value, position)
              : search->subject->operands[position];
}

static unsigned traits_of_word(uint64_t word, uint32_t width) {
  return (word == low_bits(width) ? TRAIT_ALL_ONES : 0U) | (word == 0 ? TRAIT_ZERO : 0U) |
         (word == 1 ? TRAIT_ONE : 0U) | (word == sign_bit(width) ? TRAIT_SIGNED_MIN : 0U) |
         (word == sign_bit(width) - 1 ? TRAIT_SIGNED_MAX : 0U);
}

static unsigned traits_of_constant(const Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind == CONSTANT_INTEGER) {
    Integer value = scalar_of(module, row).integer;
    if (integer_is_narrow(value)) return traits_of_word(value.word, value.width);
    bool is_max = integer_trailing_ones(value) == value.width - 1;
    return (integer_is_all_ones(value) ? TRAIT_ALL_ONES : 0U) | (integer_is_zero(value) ? TRAIT_ZERO : 0U) |
           (integer_is_one(value) ? TRAIT_ONE : 0U) | (integer_is_sign_mask(value) ? TRAIT_SIGNED_MIN : 0U) |
           (is_max ? TRAIT_SIGNED_MAX : 0U);
  }
  if (row->kind == CONSTANT_ZERO)
    return TRAIT_ZERO | (type_width(module, row->type) == 1 ? TRAIT_SIGNED_MAX : 0U);
  if ((row->kind != CONSTANT_SPLAT && row->kind != CONSTANT_AGGREGATE) || !type_is_vector(module, row->type))
    return 0;
  unsigned traits = TRAIT_MAY_BE_BOOLEAN - 1;
  for (uint32_t i = 0; i < row->count && traits; i++)
    if (!constant_is_undef_or_poison(module, constant_operands(row)[i]))
      traits &= traits_of_constant(module, constant_operands(row)[i]);
  return traits;
}

/* Fills in the operands, with a constant on the right if their order is free. */
static void open_slot(Search *search, unsigned slot) {
  const Function *fn = search->subject->fn;
  const Operation *operation = slot_operation(search, slot);
  uint32_t count = slot ? operand_count(fn, search->slots[slot].value) : search->subject->count;
  Slot *operands = &search->slots[operand_slot(slot, 0)];
  for (uint32_t i = 0; i < MIN(count, MAX_TERM_OPERANDS); i++) {
    Value value = slot_operand(search, slot, i);
    const Operation *inner = operation_of(fn, value);
    unsigned traits = inner->op == OP_CONSTANT ? traits_of_constant(fn->module, inner->constant) : 0;
    if (inner->type == TYPE_I1 || inner->type >= BUILT_IN_TYPE_COUNT) traits |= TRAIT_MAY_BE_BOOLEAN;
    operands[i] =
        (Slot){value, shape_of_operation(fn->module, inner), inner->predicate, (uint8_t)traits, false};
  }
  search->slots[slot].is_open = true;
  if (count < 2 || operands[0].shape != OP_CONSTANT || operands[1].shape == OP_CONSTANT) return;
  if (opcode_form(operation->op) == FORM_COMPARE)
    search->slots[slot].predicate = predicate_swapped(operation->predicate);
  else if (!operation_commutes(*operation)) return;
  SWAP(operands[0], operands[1]);
}

static uint32_t follow_edge(const Decision *decision, uint16_t key) {
  if (!(decision->keys >> key % 64 & 1)) return 0;
  const DecisionEdge *edge = &rule_edges[decision->next], *end = edge + decision->argument;
  while (edge < end && edge->key < key) edge++;
  return edge < end && edge->key == key ? edge->next : 0;
}

static void add_candidate(Search *search, Candidate candidate) {
  if (search->candidate_count == MAX_CANDIDATES) return;
  uint32_t at = search->candidate_count++;
  for (; at && search->candidates[at - 1].rule > candidate.rule; at--)
    search->candidates[at] = search->candidates[at - 1];
  search->candidates[at] = candidate;
}

static void collect_candidates(Search *search, uint32_t index) {
  for (const Decision *decision; index; index = decision->sibling) {
    decision = &rule_decisions[index];
    const Slot *slot = search->slots + decision->slot;
    uint32_t next = 0;
    switch (decision->test) {
    case TEST_SHAPE:
      next = follow_edge(decision, slot->shape);
      if (next && !slot->is_open && slot->shape != OP_CONSTANT) open_slot(search, decision->slot);
      break;
    case TEST_PREDICATE: next = follow_edge(decision, slot->predicate); break;
    case TEST_FAMILY: next = decision->argument & predicate_bit(slot->predicate) ? decision->next : 0; break;
    case TEST_FLAGS:
      next = decision->argument & ~slot_operation(search, decision->slot)->flags ? 0 : decision->next;
      break;
    case TEST_TRAITS: next = decision->argument & slot->traits ? decision->next : 0; break;
    case TEST_SAME:
      if (slot->value == search->slots[decision->argument].value) next = decision->next;
      break;
    case TEST_NONE: add_candidate(search, (Candidate){decision->next, decision->argument}); break;
    }
    if (next) collect_candidates(search, next);
  }
}

/* ---- Binding ---- */

static bool bind_type(Match *match, uint8_t number, Type type) {
  if (match->types[number]) return match->types[number] == type;
  const Module *module = match->fn->module;
  Type scalar = type_scalar(module, type);
  TypeKind kind = type_kind(module, scalar);
  unsigned sort = kind == KIND_INTEGER ? SORT_INTEGER : kind == KIND_POINTER ? SORT_POINTER : SORT_FLOAT;
  match->types[number] = type;
  if (number == RULE_BOOLEAN) return scalar == TYPE_I1;
  if (sort == SORT_FLOAT && (kind != KIND_FLOAT || scalar == TYPE_PPC_FP128))
    return match->rule->sorts[number] == SORT_ANY;
  return match->rule->sorts[number] & sort;
}

/* Accepts numbers, and vectors of them with the holes that the rule tolerates. */
static bool bind_constant(Match *match, Constant constant) {
  const Module *module = match->fn->module;
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind == CONSTANT_SPLAT) return bind_constant(match, constant_operands(row)[0]);
  if (row->kind == CONSTANT_FLOAT) return float_is_canonical(scalar_of(module, row).real);
  if (row->kind != CONSTANT_AGGREGATE) return row->kind == CONSTANT_INTEGER || row->kind == CONSTANT_ZERO;
  bool has_number = false;
  for (uint32_t i = 0; i < row->count; i++) {
    Constant lane = constant_operands(row)[i];
    ConstantKind kind = constant_kind(module, lane);
    if (!constant_is_undef_or_poison(module, lane)) {
      if (!(has_number = bind_constant(match, lane))) return false;
    } else if (match->rule->holes < (kind == CONSTANT_UNDEF ? HOLES_UNDEF : HOLES_POISON)) {
      return false;
    }
  }
  match->lane_count = row->count;
  return has_number;
}

static bool bind_predicate(Match *match, unsigned index, Predicate predicate) {
  const Term *term = &match->terms[index];
  if (term->kind == TERM_NUMBER) return true;
  if (match->bound >> index & 1) return match->values[index] == (Value)predicate;
  match->bound |= UINT64_C(1) << index;
  match->values[index] = (Value)predicate;
  return (uint16_t)term->number & predicate_bit(predicate);
}

static bool bind(Match *match, const Search *search, uint16_t swaps, unsigned index, unsigned slot) {
  const Function *fn = match->fn;
  const Term *term = &match->terms[index];
  const Operation *operation = slot_operation(search, slot);
  if (match->bound >> index & 1) return true;
  match->bound |= UINT64_C(1) << index;
  match->values[index] = search->slots[slot].value;
  if (!bind_type(match, term->type, operation->type)) return false;
  if (term->kind != TERM_OPERATION) return !term->is_constant || bind_constant(match, operation->constant);

  Flags flags = operation->flags;
  if (has_edge_argument(term->code) && !value_is_zero(fn, slot_operand(search, slot, 1)))
    flags = FLAG_EDGE_IS_POISON;
  if (term->flags & ~flags) return false;
  if (term->is_exact && (flags & (POISON_FLAGS | FLAG_NSZ) & ~(term->flags | term->optional) ||
                         (term->op == OP_CALL && call_has_annotations(fn, match->values[index]))))
    return false;
  match->optional_seen |= term->optional;
  match->optional_missing |= term->optional & (Flags)~flags;

  bool swapped = swaps >> term->number & 1, is_compare = opcode_form(term->op) == FORM_COMPARE;
  for (unsigned i = 0; i < term->count - (unsigned)is_compare; i++)
    if (!bind(match, search, swaps, term->operands[i], operand_slot(slot, i < 2 ? i ^ swapped : i)))
      return false;
  Predicate predicate = search->slots[slot].predicate;
  return !is_compare || bind_predicate(match, term->operands[PREDICATE_OPERAND],
                                       swapped ? predicate_swapped(predicate) : predicate);
}

/* ---- Deciding ---- */

static bool is_stated_poison(const Term *term) {
  return term->kind == TERM_FUNCTION && term->code == FUNCTION_POISON;
}

static bool result_constants_exist(Match *match, unsigned index) {
  const Term *term = &match->terms[index];
  Scalar value;
  if (index < match->rule->pattern_count || is_stated_poison(term)) return true;
  if (term->is_constant) return evaluate_constant(match, index, &value);
  for (unsigned i = 0; i < term->count; i++)
    if (!result_constants_exist(match, term->operands[i])) return false;
  return true;
}

static bool holds_in_all_lanes(Match *match) {
  for (match->lane = 0; match->lane < match->lane_count; match->lane++) {
    for (unsigned i = 0; i < match->rule->guard_count; i++)
      if (!guard_holds(match, match->rule->guards[i])) return false;
    if (!result_constants_exist(match, match->rule->result)) return false;
  }
  return true;
}

/* Marks the terms that the result needs, and weighs the instructions that it makes. */
static int weigh_new(const Match *match, unsigned index, uint64_t *needed) {
  const Term *term = &match->terms[index];
  if (term->is_constant || *needed >> index & 1) return 0;
  *needed |= UINT64_C(1) << index;
  if (index < match->rule->pattern_count) return 0;
  bool vanishes = opcode_form(term->op) == FORM_CAST &&
                  match->types[term->type] == match->types[match->terms[term->operands[0]].type];
  int count = vanishes ? 0 : operation_weight(term->op);
  for (unsigned i = 0; i < term->count; i++) count += weigh_new(match, term->operands[i], needed);
  return count;
}

static bool is_among(Value value, const Value *values, unsigned count) {
  while (count--)
    if (values[count] == value) return true;
  return false;
}

static bool is_used_only_by(const Function *fn, Value value, const Value *users, unsigned count) {
  FOR_EACH_USE (use, fn, value)
    if (!is_among(use_user(fn, use), users, count)) return false;
  return true;
}

/* Whether the instructions that die weigh at least as much as those that are made. */
static bool pays(const Match *match) {
  uint64_t needed = 0;
  unsigned root = match->rule->pattern_count - 1U;
  int growth = weigh_new(match, match->rule->result, &needed) - operation_weight(match->terms[root].op);
  Value dying[MAX_RULE_TERMS], kept[MAX_RULE_TERMS];
  unsigned dying_count = 0, kept_count = 0;
  for (unsigned i = 0; i < root; i++)
    if (needed >> i & 1) kept[kept_count++] = match->values[i];
  dying[dying_count++] = match->values[root];
  for (unsigned i = root; i-- && growth > 0;) {
    Value value = match->values[i];
    if (match->terms[i].kind == TERM_OPERATION && !is_among(value, kept, kept_count) &&
        !is_among(value, dying, dying_count) && is_used_only_by(match->fn, value, dying, dying_count)) {
      dying[dying_count++] = value;
      growth -= operation_weight(match->terms[i].op);
    }
  }
  return growth <= 0;
}

/* ---- Building ---- */

static Value build_constant(Match *match, unsigned index) {
  Module *module = match->fn->module;
  Type type = match->types[match->terms[index].type], scalar = type_scalar(module, type);
  if (is_stated_poison(&match->terms[index])) return value_poison(match->fn, type);
  if (type_is_pointer(module, scalar)) return value_zero(match->fn, type);
  Constant *lanes = arena_new(&module->scratch, Constant, match->lane_count);
  for (match->lane = 0; match->lane < match->lane_count; match->lane++) {
    Scalar value;
    if (!evaluate_constant(match, index, &value)) UNREACHABLE();
    lanes[match->lane] =
        constant_from_words(module, match->lane_count > 1 ? scalar : type,
                            type_is_float(scalar) ? value.real.words : integer_words(&value.integer));
  }
  return value_constant(match->fn,
                        match->lane_count > 1 ? constant_aggregate(module, type, lanes) : lanes[0]);
}

/* A cast goes in whichever direction its types call for. */
static Value build_resizing(Builder *builder, Operation operation, Value source) {
  Opcode op = operation.op;
  bool widens = type_width(builder->fn->module, operation.type) > width_of(builder->fn, source);
  if (op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT)
    op = !widens ? OP_TRUNC : op == OP_SEXT ? OP_SEXT : OP_ZEXT;
  if (op == OP_FPTRUNC || op == OP_FPEXT) op = widens ? OP_FPEXT : OP_FPTRUNC;
  return build_cast(builder, op, source, operation.type, operation.flags & opcode_table[op].allowed_flags);
}

static Value build_term(Match *match, Builder *builder, unsigned index) {
  const Term *term = &match->terms[index];
  if (term->is_constant) return build_constant(match, index);
  if (match->bound >> index & 1) return match->values[index];
  Operation operation = {.op = term->op, .flags = term_flags(match, term), .type = match->types[term->type]};
  Value operands[MAX_TERM_OPERANDS] = {};
  uint32_t count = term->count;
  Scalar predicate;
  if (opcode_form(term->op) == FORM_COMPARE && evaluate_constant(match, term->operands[--count], &predicate))
    operation.predicate = (Predicate)predicate.integer.word;
  for (unsigned i = 0; i < count; i++) operands[i] = build_term(match, builder, term->operands[i]);
  if (has_edge_argument(term->code)) {
    operands[count++] = value_bool(match->fn, operation.flags);
    operation.flags = 0;
  }
  match->bound |= UINT64_C(1) << index;
  if (opcode_form(term->op) == FORM_CAST)
    return match->values[index] = build_resizing(builder, operation, operands[0]);
  if (term->op != OP_CALL) return match->values[index] = build(builder, operation, operands, count);
  return match->values[index] = build_intrinsic(builder, (Intrinsic)term->code, operation.type, operands,
                                                count, operation.flags);
}

/* half and bfloat have one width, so no cast leads from one to the other. */
static bool has_usable_types(Match *match, Type root) {
  Module *module = match->fn->module;
  bool has_half = false, has_bfloat = false;
  for (unsigned i = FIRST_MATCHED_TYPE; i < match->rule->type_count; i++) {
    if (type_is_vector(module, match->types[i]) != type_is_vector(module, root)) return false;
    has_half |= type_scalar(module, match->types[i]) == TYPE_HALF;
    has_bfloat |= type_scalar(module, match->types[i]) == TYPE_BFLOAT;
  }
  return !has_half || !has_bfloat;
}

static Value apply_candidate(Match *match, const Search *search, Candidate candidate, Builder *builder) {
  Module *module = match->fn->module;
  Type root = search->subject->operation.type;
  match->rule = &rule_table[candidate.rule];
  match->terms = &rule_terms[match->rule->first_term];
  match->bound = match->optional_seen = match->optional_missing = 0;
  match->lane_count = 1;
  memset(match->types, 0, sizeof match->types);
  match->types[RULE_BOOLEAN] =
      type_is_vector(module, root) ? type_with_scalar(module, root, TYPE_I1) : TYPE_I1;
  match->types[RULE_PREDICATE] = TYPE_I8;
  match->types[RULE_COUNT] = TYPE_I32;
  if (!bind(match, search, candidate.swaps, match->rule->pattern_count - 1U, 0) ||
      !has_usable_types(match, root) || (builder && !pays(match)) || !holds_in_all_lanes(match))
    return NO_VALUE;
  return build_term(match, builder, match->rule->result);
}

static Value apply_rules(const Subject *subject, Value instruction, Builder *builder) {
  Module *module = subject->fn->module;
  uint16_t shape = shape_of_operation(module, &subject->operation);
  uint32_t root = rule_roots[builder ? RULES_REWRITING : RULES_REDUCING][shape];
  if (!root) return NO_VALUE;
  Search search;
  search.subject = subject;
  search.candidate_count = 0;
  search.slots[0] = (Slot){instruction, shape, subject->operation.predicate, 0, false};
  open_slot(&search, 0);
  collect_candidates(&search, root);
  if (!search.candidate_count) return NO_VALUE;

  Match match;
  match.fn = subject->fn;
  match.facts_count = 0;
  ArenaMark mark = arena_mark(&module->scratch);
  Value result = NO_VALUE;
  for (uint32_t i = 0; i < search.candidate_count && !result; i++)
    result = apply_candidate(&match, &search, search.candidates[i], builder);
  arena_release(&module->scratch, mark);
  return result;
}

Value reduce_by_rules(const Subject *subject) { return apply_rules(subject, NO_VALUE, nullptr); }

Value combine_by_rules(Builder *builder, Value instruction) {
  SubjectCopy copy;
  return copy_subject(builder->fn, instruction, 0, &copy) ? apply_rules(&copy.subject, instruction, builder)
                                                          : NO_VALUE;
}
