/* Gives calls of the C library a path that needs no call:
 *
 *   pow(x, 2.0)        x * x, unless that overflows or underflows, for which the call has to set errno
 *   strcmp(s, "ab")    the first difference of bytes that is not zero, for a constant of a few bytes
 */
#include "analysis/float_facts.h"
#include "pass/pass.h"
#include "scalar/bytes.h"
#include "scalar/control.h"
#include "simplify/library.h"

enum { LONGEST_COMPARED = 3, RARITY = 2000 };

/* Puts the call into a block of its own, and returns a phi after it that has taken over its uses. The phi has
 * no operands yet. */
static Value isolate(Function *fn, Value call) {
  block_split(fn, call);
  Value result = phi_create(fn, block_split(fn, next_instruction(fn, call)), type_of(fn, call));
  value_replace_uses(fn, call, result);
  return result;
}

/* Ends the builder's block, which jumps, with a branch that may go to the phi with a value instead. */
static Value add_way_out(Builder *builder, Value goes_on, Value result, Value value) {
  Function *fn = builder->fn;
  Block block = builder->position.block, next = jump_target(fn, block);
  instruction_erase(fn, block_terminator(fn, block));
  Value branch = append_branch(fn, block, goes_on, next, block_of(fn, result));
  notes_of(fn, branch)->location = builder->location;
  phi_add(fn, result, value, block);
  return branch;
}

static Builder builder_above(Function *fn, Value call) {
  return (Builder){fn, position_before_terminator(fn, sole_predecessor(fn, block_of(fn, call))),
                   notes_of(fn, call)->location};
}

static bool square_in_line(Function *fn, Value call) {
  Float exponent;
  if (call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_COLD) || !as_float(fn, operand(fn, call, 1), &exponent) ||
      exponent.format == FLOAT_PPC_FP128 || !float_identical(exponent, float_from_signed(exponent.format, 2)))
    return false;
  Type type = type_of(fn, call);
  Value result = isolate(fn, call);
  Builder builder = builder_above(fn, call);
  Value base = build_unary(&builder, OP_FREEZE, operand(fn, call, 0), 0);
  Value square = build_binary(&builder, OP_FMUL, base, base, 0);
  Value test[] = {
      square, value_unsigned(fn, TYPE_I32, FLOAT_CLASS_INFINITY | FLOAT_CLASS_SUBNORMAL | FLOAT_CLASS_ZERO)};
  Value is_extreme = build_intrinsic(&builder, INTRINSIC_IS_FPCLASS, TYPE_I1, test, COUNT_OF(test), 0);
  Value may_fail = build_binary(&builder, OP_AND, is_extreme,
                                build_compare(&builder, FCMP_UNE, base, value_zero(fn, type)), 0);
  set_branch_weights(fn, add_way_out(&builder, may_fail, result, square), 1, RARITY);
  phi_add(fn, result, call, block_of(fn, call));
  call_set_attributes(fn, call,
                      attribute_list_with(fn->module, call_shape_of(fn, call)->attributes, SLOT_FUNCTION,
                                          (Attribute){.kind = ATTRIBUTE_COLD}));
  return true;
}

static Value build_difference(Builder *builder, Value call, uint64_t offset) {
  Value bytes[2];
  for (uint32_t i = 0; i < 2; i++) {
    Value address = build_byte_offset(builder, operand(builder->fn, call, i), offset);
    bytes[i] = build_load_byte(builder, type_of(builder->fn, call), address);
  }
  return build_binary(builder, OP_SUB, bytes[0], bytes[1], FLAG_NSW);
}

/* A byte is read only after those before it have matched the constant's, and so were no NUL. */
static bool compare_in_line(Function *fn, Value call) {
  String text;
  uint64_t count = UINT64_MAX;
  if ((!constant_text_at(fn, operand(fn, call, 0), &text) &&
       !constant_text_at(fn, operand(fn, call, 1), &text)) ||
      (call_argument_count(fn, call) > 2 && !value_as_unsigned(fn, operand(fn, call, 2), &count)))
    return false;
  count = MIN(count, text.length + 1);
  if (!count || count > LONGEST_COMPARED) return false;
  Value result = isolate(fn, call);
  for (uint64_t offset = 0; offset + 1 < count; offset++) {
    block_split(fn, call);
    Builder builder = builder_above(fn, call);
    Value difference = build_difference(&builder, call, offset);
    add_way_out(&builder, build_compare(&builder, ICMP_EQ, difference, value_zero(fn, type_of(fn, call))),
                result, difference);
  }
  Builder builder = builder_before(fn, call);
  phi_add(fn, result, build_difference(&builder, call, count - 1), block_of(fn, call));
  instruction_erase(fn, call);
  return true;
}

typedef bool Inliner(Function *fn, Value call);

static Inliner *inliner_for(String name) {
  if (string_is(name, "strcmp") || string_is(name, "strncmp")) return compare_in_line;
  return string_is(name, "pow") || string_is(name, "powf") || string_is(name, "powl") ? square_in_line
                                                                                      : nullptr;
}

bool inline_library_paths(PassContext *context, Function *fn) {
  if (size_level_of(context, fn) || function_has(fn, ATTRIBUTE_STRICTFP)) return false;
  bool changed = false;
  FOR_EACH_USED_CONSTANT (callee, fn) {
    const GlobalRow *row = global_row(fn->module, global_of(fn, callee));
    Inliner *inliner = row->kind == GLOBAL_FUNCTION && !row->body
                           ? inliner_for(symbol_text(fn->module, row->name))
                           : nullptr;
    if (!inliner) continue;
    ValueArray calls = {};
    FOR_EACH_USE (use, fn, callee) {
      Value user = use_user(fn, use);
      if (use_position(fn, use) + 1 == operand_count(fn, user) && is_library_call(fn, user))
        array_push(context->scratch, &calls, user);
    }
    for (uint32_t i = 0; i < calls.count; i++) changed |= REWRITE(context, inliner(fn, calls.items[i]));
  }
  return changed;
}
