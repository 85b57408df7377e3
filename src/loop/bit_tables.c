/* The loop is run on symbols: each bit of each value is an exclusive or of the bits that the phis start with.
 * However it is spelt, the result is then a matrix over GF(2), which may be a shift plus a function of one
 * byte:
 *
 *   for (k = 0; k < 8; k++) c = c & 1 ? c >> 1 ^ P : c >> 1;    =>    c = c >> 8 ^ table[c & 255]
 */
#include "loop/bit_tables.h"

#include "analysis/range.h"
#include "loop/exit_values.h"
#include "simplify/builder.h"

enum { STEPS = 8, TABLE_LENGTH = 1 << STEPS, MOST_INPUTS = 2, MOST_WIDTH = 64 };

/* The exclusive or of `constant` and of the columns of all input bits that are set. */
typedef struct Affine {
  uint64_t constant, columns[MOST_INPUTS][MOST_WIDTH];
} Affine;

typedef struct Register {
  Function *fn;
  Arena *arena;
  Map positions; /* By Value: in `forms`, from 1; 0 if the value is not affine. */
  Array(Affine) forms;
  uint32_t input_count;
  Value inputs[MOST_INPUTS];
} Register;

#define FOR_EACH_COLUMN(input, bit)                                                                          \
  for (uint32_t input = 0; input < MOST_INPUTS; input++)                                                     \
    for (uint32_t bit = 0; bit < MOST_WIDTH; bit++)

static bool is_word(const Function *fn, Value value) {
  return type_is_integer(fn->module, type_of(fn, value)) && width_of(fn, value) <= MOST_WIDTH;
}

static bool form_of(const Register *state, Value value, Affine *form) {
  uint32_t position = map_get(&state->positions, value);
  *form = position ? state->forms.items[position - 1] : (Affine){};
  return position || (is_word(state->fn, value) && value_as_unsigned(state->fn, value, &form->constant));
}

static void set_form(Register *state, Value value, const Affine *form) {
  if (form) array_push(state->arena, &state->forms, *form);
  map_set(state->arena, &state->positions, value, form ? state->forms.count : 0);
}

static uint64_t varying_bits(const Affine *form) {
  uint64_t bits = 0;
  FOR_EACH_COLUMN (input, bit) bits |= form->columns[input][bit];
  return bits;
}

static void add_form(Affine *sum, const Affine *term) {
  sum->constant ^= term->constant;
  FOR_EACH_COLUMN (input, bit) sum->columns[input][bit] ^= term->columns[input][bit];
}

/* A linear map of words: `(word & mask) >> down << up`, and then `spread` in place of a result that is not 0,
 * if that is given. */
typedef struct Move {
  uint64_t mask, spread;
  uint64_t down, up;
} Move;

static uint64_t moved(uint64_t word, Move move) {
  word = (word & move.mask) >> move.down << move.up;
  return word && move.spread ? move.spread : word;
}

static void move_form(Affine *form, Move move) {
  form->constant = moved(form->constant, move);
  FOR_EACH_COLUMN (input, bit) form->columns[input][bit] = moved(form->columns[input][bit], move);
}

/* Gives `if_set` where the only bit that the form may have is set, and otherwise 0. */
static bool spread_bit(Affine *form, uint64_t if_set) {
  uint64_t bit = varying_bits(form) | form->constant;
  move_form(form, (Move){.mask = if_set ? bit : 0, .spread = if_set});
  return is_power_of_two(bit);
}

static bool test_bit(const Function *fn, Value compare, uint64_t constant, Affine *form) {
  Predicate predicate = predicate_of(fn, compare);
  uint32_t width = width_of(fn, operand(fn, compare, 0));
  bool tests_sign = predicate == ICMP_SLT ? !constant : predicate == ICMP_SGT && constant == low_bits(width);
  if (tests_sign) move_form(form, (Move){.mask = sign_bit(width)});
  else if (constant || !predicate_is_equality(predicate)) return false;
  if (!spread_bit(form, 1)) return false;
  form->constant ^= predicate == ICMP_EQ || predicate == ICMP_SGT;
  return true;
}

/* `c ? a : b` is `b ^ (c ? a ^ b : 0)`. */
static bool choose(const Register *state, Value select, Affine *form) {
  Affine difference, otherwise;
  if (!form_of(state, operand(state->fn, select, 1), &difference) ||
      !form_of(state, operand(state->fn, select, 2), &otherwise))
    return false;
  add_form(&difference, &otherwise);
  if (varying_bits(&difference) || !spread_bit(form, difference.constant)) return false;
  add_form(form, &otherwise);
  return true;
}

/* `form` comes in as that of the first operand. */
static bool apply_with_constant(const Function *fn, Value value, uint64_t constant, Affine *form) {
  uint32_t width = width_of(fn, value);
  Opcode op = opcode_of(fn, value);
  if (op == OP_ICMP) return test_bit(fn, value, constant, form);
  if (op == OP_AND || op == OP_OR) move_form(form, (Move){.mask = op == OP_AND ? constant : ~constant});
  else if (constant >= width) return false;
  else if (op == OP_LSHR) move_form(form, (Move){.mask = UINT64_MAX, .down = constant});
  else if (op == OP_SHL) move_form(form, (Move){.mask = low_bits(width) >> constant, .up = constant});
  else return false;
  if (op == OP_OR) form->constant |= constant;
  return true;
}

static bool compute_form(const Register *state, Value value, Affine *form) {
  const Function *fn = state->fn;
  Opcode op = opcode_of(fn, value);
  Affine second;
  if (!is_word(fn, value) || !opcode_has(op, OPCODE_PURE) || !form_of(state, operand(fn, value, 0), form))
    return false;
  if (op == OP_SELECT) return choose(state, value, form);
  if (op == OP_TRUNC || op == OP_ZEXT) {
    move_form(form, (Move){.mask = low_bits(width_of(fn, value))});
    return true;
  }
  if (operand_count(fn, value) != 2 || !form_of(state, operand(fn, value, 1), &second)) return false;
  if (op == OP_XOR) {
    add_form(form, &second);
    return true;
  }
  /* The mask in `P & -(c & 1)`. */
  if (op == OP_SUB && value_is_zero(fn, operand(fn, value, 0))) {
    *form = second;
    return spread_bit(form, -(varying_bits(form) | form->constant) & low_bits(width_of(fn, value)));
  }
  return !varying_bits(&second) && apply_with_constant(fn, value, second.constant, form);
}

/* Each phi but a counter is an input. */
static bool start_register(Register *state, const Loop *loop) {
  Function *fn = state->fn;
  FOR_EACH_PHI (phi, fn, loop->header) {
    if (phi_increment(fn, loop, phi)) continue;
    if (state->input_count == MOST_INPUTS || !is_word(fn, phi)) return false;
    Affine form = {};
    for (uint32_t bit = 0; bit < width_of(fn, phi); bit++)
      form.columns[state->input_count][bit] = UINT64_C(1) << bit;
    set_form(state, state->inputs[state->input_count++] = phi, &form);
  }
  return true;
}

static void run_register(Register *state, Block block) {
  Function *fn = state->fn;
  Affine form;
  for (uint32_t step = 0; step < STEPS; step++) {
    uint32_t next[MOST_INPUTS];
    for (uint32_t i = 0; step && i < state->input_count; i++)
      next[i] = map_get(&state->positions, phi_value_from(fn, state->inputs[i], block));
    for (uint32_t i = 0; step && i < state->input_count; i++)
      map_set(state->arena, &state->positions, state->inputs[i], next[i]);
    for (Value value = first_after_phis(fn, block); value; value = next_instruction(fn, value))
      set_form(state, value, compute_form(state, value, &form) ? &form : nullptr);
  }
}

/* What is left of a result once the shifted input is taken away: the same eight columns for one byte of each
 * input that matters. */
typedef struct Table {
  uint64_t columns[STEPS];
  uint32_t shifts[MOST_INPUTS]; /* To the byte; MOST_WIDTH if the input does not matter. */
} Table;

static bool find_table(Affine rest, uint32_t shifted, Move move, Table *table) {
  bool has_columns = false;
  for (uint32_t bit = 0; bit < MOST_WIDTH; bit++)
    rest.columns[shifted][bit] ^= moved(UINT64_C(1) << bit, move);
  for (uint32_t input = 0; input < MOST_INPUTS; input++) {
    table->shifts[input] = MOST_WIDTH;
    for (uint32_t shift = 0; shift < MOST_WIDTH; shift += STEPS) {
      const uint64_t *columns = rest.columns[input] + shift;
      if (!memcmp(columns, (uint64_t[STEPS]){}, sizeof table->columns)) continue;
      if (table->shifts[input] != MOST_WIDTH ||
          (has_columns && memcmp(columns, table->columns, sizeof table->columns)))
        return false;
      memcpy(table->columns, columns, sizeof table->columns);
      table->shifts[input] = shift;
      has_columns = true;
    }
  }
  return has_columns;
}

static Value build_lookup(Builder *builder, const Register *state, const Table *table, uint64_t constant,
                          Type type) {
  Function *fn = state->fn;
  Constant entries[TABLE_LENGTH];
  for (uint32_t byte = 0; byte < TABLE_LENGTH; byte++) {
    uint64_t entry = constant;
    for (uint32_t bit = 0; bit < STEPS; bit++) entry ^= byte >> bit & 1 ? table->columns[bit] : 0;
    entries[byte] = constant_unsigned(fn->module, type, entry);
  }
  Value index = value_zero(fn, TYPE_I8);
  for (uint32_t i = 0; i < state->input_count; i++) {
    if (table->shifts[i] == MOST_WIDTH) continue;
    Value start = phi_value_from(fn, state->inputs[i], builder->position.block);
    Value high =
        build_binary(builder, OP_LSHR, start, value_unsigned(fn, type_of(fn, start), table->shifts[i]), 0);
    index = build_binary(builder, OP_XOR, index, build_resize(builder, high, TYPE_I8, false), 0);
  }
  return build_table_lookup(builder, STRING("crc.table"), entries, TABLE_LENGTH,
                            build_unary(builder, OP_FREEZE, index, 0));
}

/* None unless the result is a table's entry plus an input of its type, shifted by a byte. */
static Value build_result(Builder *builder, const Register *state, Value result) {
  Function *fn = state->fn;
  Type type = type_of(fn, result);
  Affine form;
  Table table;
  if (!form_of(state, result, &form) || width_of(fn, result) < STEPS) return NO_VALUE;
  uint64_t all = low_bits(width_of(fn, result));
  for (uint32_t i = 0; i < state->input_count; i++)
    for (unsigned goes_up = 0; type_of(fn, state->inputs[i]) == type && goes_up < 2; goes_up++) {
      Move move = goes_up ? (Move){.mask = all >> STEPS, .up = STEPS} : (Move){.mask = all, .down = STEPS};
      if (!find_table(form, i, move, &table)) continue;
      Value entry = build_lookup(builder, state, &table, form.constant, type);
      if (width_of(fn, result) == STEPS) return entry;
      Value start = phi_value_from(fn, state->inputs[i], builder->position.block);
      Value rest =
          build_binary(builder, goes_up ? OP_SHL : OP_LSHR, start, value_unsigned(fn, type, STEPS), 0);
      return build_binary(builder, OP_XOR, rest, entry, 0);
    }
  return NO_VALUE;
}

bool tabulate_bit_loop(Evolutions *all, const Loop *loop) {
  Function *fn = all->fn;
  Value result = NO_VALUE;
  uint32_t size = 0, xor_count = 0;
  FOR_EACH_INSTRUCTION (value, fn, loop->header) {
    if (++size > LIMIT_TABULATED_LOOP || (result && leaves_loop(fn, loop, value))) return false;
    if (leaves_loop(fn, loop, value)) result = value;
    xor_count += opcode_of(fn, value) == OP_XOR;
  }
  Register state = {.fn = fn, .arena = all->expressions.arena};
  if (!result || !xor_count || !loop_counts(all, loop)->is_exact ||
      !expression_is(loop_counts(all, loop)->limit, STEPS - 1) || !start_register(&state, loop))
    return false;
  run_register(&state, loop->header);
  Builder builder = builder_before(fn, block_terminator(fn, loop_preheader(fn, loop)));
  Value replacement = build_result(&builder, &state, result);
  if (replacement) replace_after_loop(fn, loop, result, replacement);
  return replacement;
}
