/*   while (*p) p++;            runs strlen(p) times,
 *   while (x) x >>= 1;         as often as x has significant bits,
 *   while (x) x &= x - 1;      and ctpop(x) times.
 *
 * Each count is that of the back edges, which is the first iteration in which the tested value lets the loop
 * go. */
#include "loop/closed_counts.h"

#include "analysis/alias.h"
#include "analysis/conditions.h"
#include "analysis/library.h"
#include "loop/exit_values.h"
#include "pass/emit.h"

/* The loop goes on while `tested >> ignored_bits` is not zero. */
typedef struct Ending {
  Evolutions *all;
  const Loop *loop;
  Builder builder; /* In the preheader. */
  Value tested;
  uint32_t ignored_bits;
} Ending;

static bool read_test(Ending *ending, Value branch) {
  const Function *fn = ending->all->fn;
  Comparison stays;
  uint64_t bound;
  if (!as_comparison(fn, operand(fn, branch, 0), label_operand(fn, branch, 1) == ending->loop->header,
                     &stays) ||
      !type_is_integer(fn->module, type_of(fn, stays.left)) || width_of(fn, stays.left) > 64 ||
      !value_as_unsigned(fn, stays.right, &bound))
    return false;
  if (stays.predicate == ICMP_UGT || (stays.predicate == ICMP_NE && !bound)) bound++;
  else if (stays.predicate != ICMP_UGE) return false;
  if (!is_power_of_two(bound)) return false;
  ending->tested = stays.left;
  ending->ignored_bits = floor_log2(bound);
  return ending->ignored_bits < width_of(fn, stays.left);
}

static Value build_text_length(Ending *ending) {
  Function *fn = ending->all->fn;
  Value address = operand(fn, ending->tested, 0);
  Evolution evolution = evolution_of(ending->all, ending->loop, address);
  if (!is_plain_access(fn, ending->tested) || type_of(fn, ending->tested) != TYPE_I8 ||
      type_of(fn, address) != TYPE_PTR || ending->ignored_bits || !expression_is(evolution.step, 1) ||
      !expression_base(&ending->all->expressions, evolution.start))
    return NO_VALUE;
  Type type =
      type_function(fn->module, pointer_index_type(fn->module, TYPE_PTR), (Type[]){TYPE_PTR}, 1, false);
  Global callee = declare_library_function(fn->module, "strlen", type);
  if (!callee) return NO_VALUE;
  Value start = emit_expression(&ending->builder, &ending->all->expressions, evolution.start, TYPE_PTR);
  return build_call(&ending->builder, callee, &start, 1, 0);
}

static Value build_predecessor(Builder *builder, Value value) {
  return build_binary(builder, OP_ADD, value, value_signed(builder->fn, type_of(builder->fn, value), -1), 0);
}

static bool clears_lowest_bit(const Function *fn, Value next, Value phi) {
  if (opcode_of(fn, next) != OP_AND || (operand(fn, next, 0) != phi && operand(fn, next, 1) != phi))
    return false;
  Value less = operand(fn, next, operand(fn, next, 0) == phi);
  return opcode_of(fn, less) == OP_ADD && operand(fn, less, 0) == phi &&
         value_is_all_ones(fn, operand(fn, less, 1));
}

static Value build_population(Ending *ending, Value phi, Value start) {
  Builder *builder = &ending->builder;
  if (ending->tested != phi)
    start = build_binary(builder, OP_AND, start, build_predecessor(builder, start), 0);
  return build_intrinsic(builder, INTRINSIC_CTPOP, type_of(builder->fn, phi), &start, 1, 0);
}

/* The significant bits, divided by the shift and rounded up. */
static Value build_shift_count(Ending *ending, Value phi, Value start, uint64_t shift) {
  Builder *builder = &ending->builder;
  Function *fn = builder->fn;
  Type type = type_of(fn, phi);
  if (ending->tested != phi)
    start = build_binary(builder, OP_LSHR, start, value_unsigned(fn, type, shift), 0);
  Value arguments[] = {
      build_binary(builder, OP_LSHR, start, value_unsigned(fn, type, ending->ignored_bits), 0),
      value_bool(fn, false)};
  Value zeros = build_intrinsic(builder, INTRINSIC_CTLZ, type, arguments, COUNT_OF(arguments), 0);
  Value padded =
      build_binary(builder, OP_SUB, value_unsigned(fn, type, width_of(fn, phi) + shift - 1), zeros, 0);
  return build_binary(builder, OP_UDIV, padded, value_unsigned(fn, type, shift), 0);
}

/* The tested value is a phi, or what that becomes. */
static Value build_bit_count(Ending *ending) {
  Function *fn = ending->all->fn;
  Block header = ending->loop->header;
  FOR_EACH_PHI (phi, fn, header) {
    Value next = phi_value_from(fn, phi, header),
          start = phi_value_from(fn, phi, ending->builder.position.block);
    uint64_t shift;
    if ((phi != ending->tested && next != ending->tested) || width_of(fn, phi) < 8) continue;
    if (!ending->ignored_bits && clears_lowest_bit(fn, next, phi))
      return build_population(ending, phi, start);
    if (opcode_of(fn, next) == OP_LSHR && operand(fn, next, 0) == phi &&
        value_as_unsigned(fn, operand(fn, next, 1), &shift) && shift && shift < width_of(fn, phi))
      return build_shift_count(ending, phi, start, shift);
  }
  return NO_VALUE;
}

static void end_by_count(const Ending *ending, Value branch, Value count) {
  Function *fn = ending->all->fn;
  Block header = ending->loop->header;
  Type type = type_of(fn, count);
  Builder builder = builder_before(fn, branch);
  Value counter = phi_create(fn, header, type);
  Value next = build_binary(&builder, OP_ADD, counter, value_unsigned(fn, type, 1), 0);
  phi_add(fn, counter, value_zero(fn, type), ending->builder.position.block);
  phi_add(fn, counter, next, header);
  Predicate first_way = label_operand(fn, branch, 1) == header ? ICMP_NE : ICMP_EQ;
  operand_set(fn, branch, 0, build_compare(&builder, first_way, counter, count));
}

bool count_loop_ahead(Evolutions *all, const Loop *loop, bool may_call_strlen) {
  Function *fn = all->fn;
  Value branch = block_terminator(fn, loop->header);
  Ending ending = {.all = all,
                   .loop = loop,
                   .builder = builder_before(fn, block_terminator(fn, loop_preheader(fn, loop)))};
  if (!read_test(&ending, branch)) return false;
  FOR_EACH_INSTRUCTION (value, fn, loop->header)
    if (leaves_loop(fn, loop, value) && !evolution_of(all, loop, value).start) return false;
  ending.builder.location = notes_of(fn, branch)->location;
  Value count = opcode_of(fn, ending.tested) != OP_LOAD ? build_bit_count(&ending)
                : may_call_strlen                       ? build_text_length(&ending)
                                                        : NO_VALUE;
  if (count) end_by_count(&ending, branch, count);
  return count;
}
