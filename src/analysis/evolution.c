/* Reads instructions as expressions, and a loop's phis as recurrences. */
#include "analysis/loop_facts.h"
#include "analysis/pointer.h"
#include "analysis/value_facts.h"

/* A value is read modulo its width, or as a true integer in one Signedness. */
typedef enum Reading { READ_UNSIGNED = AS_UNSIGNED, READ_SIGNED = AS_SIGNED, READ_WRAPPED } Reading;

Evolutions *evolutions_create(Function *fn, const Dominators *tree, const Loops *forest, Arena *arena) {
  Evolutions *all = arena_new(arena, Evolutions, 1);
  *all = (Evolutions){.expressions = {.fn = fn, .arena = arena}, .fn = fn, .tree = tree, .forest = forest};
  all->loops = arena_new(arena, LoopFacts *, forest->count);
  return all;
}

LoopFacts *loop_facts(Evolutions *all, const Loop *loop) {
  LoopFacts **facts = &all->loops[loop->index];
  if (!*facts) *facts = arena_new(all->expressions.arena, LoopFacts, 1);
  return *facts;
}

/* ---- Instructions ---- */

static Expression read_value(Evolutions *all, Value value, Reading reading);

/* Whether the operation on the operands' readings gives the result's reading. */
static bool keeps_reading(Flags flags, Reading reading) {
  return reading == READ_WRAPPED || flags & (reading == READ_SIGNED ? FLAG_NSW : FLAG_NUW);
}

static Expression read_gep_index(Evolutions *all, Value gep, Value index, Reading reading) {
  uint32_t width = expression_width_for(all->fn->module, type_of(all->fn, gep));
  uint32_t index_width = width_of(all->fn, index);
  if (reading == READ_WRAPPED)
    return expression_resize(&all->expressions,
                             read_value(all, index, index_width < width ? READ_SIGNED : READ_WRAPPED), width,
                             AS_SIGNED);
  Flags flags = flags_of(all->fn, gep);
  if (flags & FLAG_NUSW && index_width <= width) return read_value(all, index, READ_SIGNED);
  return flags & FLAG_NUW && index_width == width ? read_value(all, index, READ_UNSIGNED) : nullptr;
}

static Expression read_gep(Evolutions *all, Value gep, Reading reading) {
  Function *fn = all->fn;
  if (reading == READ_SIGNED || !(reading == READ_WRAPPED || flags_of(fn, gep))) return nullptr;
  Expression address = read_value(all, operand(fn, gep, 0), reading);
  Type type = operation_of(fn, gep)->source_type;
  if (!type_has_fixed_size(fn->module, type)) return nullptr;
  for (uint32_t i = 1; i < operand_count(fn, gep); i++) {
    Value index = operand(fn, gep, i);
    uint64_t field = 0;
    if (i > 1 && type_is_vector(fn->module, type)) return nullptr;
    if (i > 1 && type_kind(fn->module, type) == KIND_STRUCT && value_as_unsigned(fn, index, &field)) {
      address = expression_offset(&all->expressions, address, type_layout(fn->module, type)->offsets[field]);
      type = type_element(fn->module, type, field);
      continue;
    }
    if (i > 1) type = type_element(fn->module, type, 0);
    address = expression_add_multiple(&all->expressions, address, type_size(fn->module, type),
                                      read_gep_index(all, gep, index, reading));
  }
  return address;
}

/* A constant offset from a global. */
static Expression read_constant(Evolutions *all, Value value, Reading reading) {
  const Module *module = all->fn->module;
  const ConstantRow *row = constant_row(module, constant_of(all->fn, value));
  if (row->kind != CONSTANT_EXPRESSION || row->op != OP_GEP || reading == READ_SIGNED) return nullptr;
  if (constant_kind(module, constant_operands(row)[0]) != CONSTANT_GLOBAL) return nullptr;
  if (reading == READ_UNSIGNED && !(row->flags & FLAG_NUSW)) return nullptr;
  PointerOffset parts = strip_constant_offsets(all->fn, value);
  if (parts.base == value) return nullptr;
  return expression_offset(&all->expressions, read_value(all, parts.base, reading), parts.offset);
}

static Expression read_cast(Evolutions *all, Value cast, Reading reading) {
  Operation operation = *operation_of(all->fn, cast);
  Value source = operand(all->fn, cast, 0);
  uint32_t width = reading == READ_WRAPPED ? width_of(all->fn, cast) : EXACT_WIDTH;
  if (operation.op == OP_TRUNC) {
    if (!keeps_reading(operation.flags, reading)) return nullptr;
    return expression_resize(&all->expressions, read_value(all, source, reading), width, AS_UNSIGNED);
  }
  if (operation.op == OP_SEXT && reading == READ_UNSIGNED) return nullptr;
  Reading inner = operation.op == OP_SEXT || operation.flags & FLAG_NNEG ? READ_SIGNED : READ_UNSIGNED;
  return expression_resize(&all->expressions, read_value(all, source, inner), width, AS_UNSIGNED);
}

static bool have_no_common_bits(const Function *fn, Value left, Value right) {
  return !(facts_possible_ones(value_facts(fn, left)) & facts_possible_ones(value_facts(fn, right)));
}

static Expression read_binary(Evolutions *all, Value value, Reading reading) {
  Function *fn = all->fn;
  Expressions *expressions = &all->expressions;
  Opcode op = opcode_of(fn, value);
  Flags flags = flags_of(fn, value);
  Value left = operand(fn, value, 0), right = operand(fn, value, 1);
  uint64_t shift;
  if (op == OP_OR && (flags & FLAG_DISJOINT || have_no_common_bits(fn, left, right)))
    op = OP_ADD, flags = WRAP_FLAGS;
  if (op == OP_XOR && value_is_all_ones(fn, right) && reading != READ_UNSIGNED)
    return expression_offset(expressions, expression_scale(expressions, read_value(all, left, reading), -1),
                             -1);
  if (!keeps_reading(flags, reading)) return nullptr;
  if (op == OP_SHL && value_as_unsigned(fn, right, &shift) && shift < width_of(fn, value))
    return expression_scale(expressions, read_value(all, left, reading), (Wide)1 << shift);
  if (op != OP_ADD && op != OP_SUB && op != OP_MUL) return nullptr;
  Expression first = read_value(all, left, reading), second = read_value(all, right, reading);
  if (op == OP_MUL) return expression_multiply(expressions, first, second);
  return expression_add_multiple(expressions, first, op == OP_ADD ? 1 : -1, second);
}

/* Both arms of a branch may compute the same, as in `if (c) a[j++] = x; else a[j++] = y;` */
static Expression read_join(Evolutions *all, Value phi, Reading reading) {
  const Function *fn = all->fn;
  if (operand_count(fn, phi) != 2 || loop_of_phi(all, phi)) return nullptr;
  Value first = operand(fn, phi, 0), second = operand(fn, phi, 1);
  Opcode op = opcode_of(fn, first);
  if ((op != OP_ADD && op != OP_GEP) || op != opcode_of(fn, second) || operand_count(fn, first) != 2 ||
      !is_constant(fn, operand(fn, first, 1)) || operand(fn, first, 0) != operand(fn, second, 0) ||
      block_of(fn, operand(fn, first, 0)) == block_of(fn, phi))
    return nullptr;
  Expression expression = read_value(all, first, reading);
  return expression == read_value(all, second, reading) ? expression : nullptr;
}

/* Null if the value cannot be taken apart in this reading. */
static Expression take_apart(Evolutions *all, Value value, Reading reading) {
  switch (opcode_of(all->fn, value)) {
  case OP_CONSTANT: return read_constant(all, value, reading);
  case OP_GEP: return read_gep(all, value, reading);
  case OP_PHI: return read_join(all, value, reading);
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT: return read_cast(all, value, reading);
  default:
    return opcode_form(opcode_of(all->fn, value)) == FORM_BINARY ? read_binary(all, value, reading) : nullptr;
  }
}

static Expression read_value(Evolutions *all, Value value, Reading reading) {
  uint64_t key = map_key_pair(reading, value);
  uint32_t number = map_get(&all->known, key);
  if (number) return all->expressions.rows.items[number];
  if (!expression_width_for(all->fn->module, type_of(all->fn, value))) return nullptr;

  Expression expression = ++all->depth < LIMIT_EVOLUTION_DEPTH ? take_apart(all, value, reading) : nullptr;
  all->depth--;
  if (!expression && reading != READ_WRAPPED) {
    expression = make_exact(all, read_value(all, value, READ_WRAPPED), (Signedness)reading);
    if (!expression)
      expression = make_exact(all, expression_value(&all->expressions, value), (Signedness)reading);
  } else if (!expression) {
    expression = expression_value(&all->expressions, value);
  }
  if (expression) map_set(all->expressions.arena, &all->known, key, expression->number);
  return expression;
}

Expression expression_of(Evolutions *all, Value value) { return read_value(all, value, READ_WRAPPED); }

Expression exact_value(Evolutions *all, Value value, Signedness signedness) {
  return read_value(all, value, (Reading)signedness);
}

/* ---- Recurrences ---- */

bool expression_is_invariant(const Evolutions *all, const Loop *loop, Expression expression) {
  if (expression->kind == EXPRESSION_VALUE) return is_loop_invariant(all->fn, loop, expression->value);
  if (expression->kind != EXPRESSION_SUM)
    return expression_is_invariant(all, loop, expression->left) &&
           (!expression->right || expression_is_invariant(all, loop, expression->right));
  for (uint32_t i = 0; i < expression->term_count; i++)
    if (!expression_is_invariant(all, loop, expression->terms[i].atom)) return false;
  return true;
}

const Loop *loop_of_phi(const Evolutions *all, Value value) {
  if (opcode_of(all->fn, value) != OP_PHI) return nullptr;
  const Loop *loop = innermost_loop(all->forest, block_of(all->fn, value));
  return loop && loop->header == block_of(all->fn, value) ? loop : nullptr;
}

static Evolution evolution_from(Expression start, Expression step) {
  return start && step ? (Evolution){start, step} : (Evolution){};
}

static bool is_made_of_counters(const Evolutions *all, const Loop *loop, Expression sum) {
  for (uint32_t i = 0; i < sum->term_count; i++) {
    Expression atom = sum->terms[i].atom;
    if (atom->kind == EXPRESSION_TRUNCATE) atom = atom->left;
    bool is_counter = atom->kind == EXPRESSION_VALUE && loop_of_phi(all, atom->value) == loop &&
                      phi_increment(all->fn, loop, atom->value);
    if (!is_counter && !expression_is_invariant(all, loop, atom)) return false;
  }
  return true;
}

/* The edges are looked up afresh, since a pass may have given the loop a new preheader. */
static Evolution recurrence(Evolutions *all, const Loop *loop, Value phi, Reading reading) {
  Function *fn = all->fn;
  if (operand_count(fn, phi) != 2) return (Evolution){};
  uint32_t back = loop_contains(loop, phi_block(fn, phi, 1));
  if (!loop_contains(loop, phi_block(fn, phi, back))) return (Evolution){};
  Expression next = read_value(all, operand(fn, phi, back), reading);
  Expression step = expression_subtract(&all->expressions, next, read_value(all, phi, reading));
  Expression start = read_value(all, operand(fn, phi, !back), reading);
  if (step && expression_is_invariant(all, loop, step)) return evolution_from(start, step);

  /* A phi may trail the counters by one iteration. */
  if (reading != READ_WRAPPED || !next || !is_made_of_counters(all, loop, next)) return (Evolution){};
  Evolution led = evolution_in(all, loop, next);
  if (!expression_is_constant(led.step) || expression_add(&all->expressions, start, led.step) != led.start)
    return (Evolution){};
  return evolution_from(start, led.step);
}

Evolution flagged_recurrence(Evolutions *all, const Loop *loop, Value phi, Signedness signedness) {
  return recurrence(all, loop, phi, (Reading)signedness);
}

static Evolution truncate_evolution(Evolutions *all, Evolution evolution, uint32_t width) {
  return evolution_from(expression_resize(&all->expressions, evolution.start, width, AS_UNSIGNED),
                        expression_resize(&all->expressions, evolution.step, width, AS_UNSIGNED));
}

/* Whether some exit ends the loop before a value with a constant step can leave its type's range. */
static bool ends_before_wrapping(Evolutions *all, const Loop *loop, Evolution exact, Interval range) {
  const LoopCounts *counts = loop_counts(all, loop);
  for (uint32_t i = 0; i < counts->exit_count; i++) {
    if (!counts->exits[i].count || counts->exits[i].is_lower_bound) continue;
    Expression count = lift_expression(all, loop, counts->exits[i].count, AS_UNSIGNED);
    Expression last = expression_add_multiple(&all->expressions, exact.start, exact.step->constant, count);
    if (exact.step->constant > 0 ? is_at_most(all, loop, last, range.most)
                                 : is_at_least(all, loop, last, range.least))
      return true;
  }
  return false;
}

/* The exact evolution of a narrow expression in one reading. */
static Evolution extended_evolution(Evolutions *all, const Loop *loop, Expression narrow,
                                    Signedness signedness) {
  if (narrow->value && loop_of_phi(all, narrow->value) == loop) {
    Evolution exact = flagged_recurrence(all, loop, narrow->value, signedness);
    if (exact.start) return exact;
    /* The two readings agree while the top bit is clear. */
    exact = flagged_recurrence(all, loop, narrow->value, other_signedness(signedness));
    if (exact.start && expression_interval(all, loop, narrow, AS_SIGNED).least >= 0) return exact;
  }
  Evolution wrapped = evolution_in(all, loop, narrow);
  if (!expression_is_constant(wrapped.step)) return (Evolution){};
  Evolution exact = evolution_from(lift_expression(all, loop, wrapped.start, signedness),
                                   make_exact(all, wrapped.step, AS_SIGNED));
  if (!exact.start || expression_is(exact.step, 0)) return exact;
  return ends_before_wrapping(all, loop, exact, whole_interval(narrow->width, signedness)) ? exact
                                                                                           : (Evolution){};
}

static Evolution product_evolution(Evolutions *all, const Loop *loop, Expression varying, Expression factor) {
  if (expression_is_invariant(all, loop, varying)) SWAP(varying, factor);
  if (!expression_is_invariant(all, loop, factor)) return (Evolution){};
  Evolution evolution = evolution_in(all, loop, varying);
  return evolution_from(expression_multiply(&all->expressions, evolution.start, factor),
                        expression_multiply(&all->expressions, evolution.step, factor));
}

static Evolution compute_atom_evolution(Evolutions *all, const Loop *loop, Expression atom) {
  switch (atom->kind) {
  case EXPRESSION_VALUE:
    return loop_of_phi(all, atom->value) == loop ? recurrence(all, loop, atom->value, READ_WRAPPED)
                                                 : (Evolution){};
  case EXPRESSION_TRUNCATE: return truncate_evolution(all, evolution_in(all, loop, atom->left), atom->width);
  case EXPRESSION_EXTEND:
    return truncate_evolution(all, extended_evolution(all, loop, atom->left, atom->signedness), atom->width);
  case EXPRESSION_PRODUCT: return product_evolution(all, loop, atom->left, atom->right);
  default: return (Evolution){};
  }
}

/* Of an atom that is not invariant. */
static Evolution atom_evolution(Evolutions *all, const Loop *loop, Expression atom) {
  LoopFacts *facts = loop_facts(all, loop);
  uint32_t position = map_get(&facts->evolutions, atom->number);
  if (position) return facts->evolution_list.items[position - 1];
  Evolution evolution = {};
  if (++all->depth < LIMIT_EVOLUTION_DEPTH) evolution = compute_atom_evolution(all, loop, atom);
  all->depth--;
  /* A failure for want of the counts may be a success later. */
  if (evolution.start || !facts->is_counting) {
    array_push(all->expressions.arena, &facts->evolution_list, evolution);
    map_set(all->expressions.arena, &facts->evolutions, atom->number, facts->evolution_list.count);
  }
  return evolution;
}

Evolution evolution_in(Evolutions *all, const Loop *loop, Expression expression) {
  if (!expression) return (Evolution){};
  Expressions *expressions = &all->expressions;
  Expression step = expression_constant(expressions, expression->width, 0);
  Expression start = expression_offset(expressions, step, expression->constant);
  for (uint32_t i = 0; start && i < expression->term_count; i++) {
    Term term = expression->terms[i];
    Evolution part = {term.atom, nullptr};
    if (!expression_is_invariant(all, loop, term.atom)) {
      part = atom_evolution(all, loop, term.atom);
      step = expression_add_multiple(expressions, step, term.coefficient, part.step);
    }
    start = expression_add_multiple(expressions, start, term.coefficient, part.start);
  }
  return evolution_from(start, step);
}

Evolution exact_evolution_of(Evolutions *all, const Loop *loop, Value value, Signedness signedness) {
  return evolution_in(all, loop, exact_value(all, value, signedness));
}

Expression evolution_at(Evolutions *all, Evolution evolution, Expression iteration) {
  if (!evolution.start) return nullptr;
  Expressions *expressions = &all->expressions;
  if (expression_base(expressions, evolution.start))
    iteration = expression_without_pointers(expressions, iteration);
  iteration = expression_resize(expressions, iteration, evolution.start->width, AS_UNSIGNED);
  return expression_add(expressions, evolution.start,
                        expression_multiply(expressions, evolution.step, iteration));
}

bool values_differ_by(Evolutions *all, const Loop *loop, Value a, Value b, int64_t *difference) {
  if (type_of(all->fn, a) != type_of(all->fn, b)) return false;
  Expression gap = expression_subtract(&all->expressions, expression_of(all, a), expression_of(all, b));
  Evolution evolution = evolution_in(all, loop, gap);
  return expression_is(evolution.step, 0) && expression_as_signed(evolution.start, difference);
}
