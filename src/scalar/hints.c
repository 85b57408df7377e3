/* Turns what the front end only hints at into what the other passes read: `llvm.expect` into branch weights,
 * library names into attributes, and the questions `llvm.is.constant` and `llvm.objectsize` into answers. */
#include "scalar/hints.h"
#include "analysis/alias.h"
#include "analysis/conditions.h"
#include "analysis/library.h"
#include "pass/limits.h"
#include "pass/pass.h"
#include "scalar/control.h"
#include "simplify/simplify.h"

bool infer_attributes_pass(PassContext *context) {
  bool changed = false;
  FOR_EACH_GLOBAL (global, context->module, GLOBAL_FUNCTION)
    if (!global_row(context->module, global)->body)
      changed |= infer_library_attributes(context->module, global);
  return changed;
}

/* ---- llvm.expect ---- */

typedef struct Odds {
  uint64_t likely, unlikely;
} Odds;

static Odds odds_of(const Function *fn, Value call) {
  enum { USUAL_ODDS = 2000 };
  uint64_t bits;
  if (intrinsic_of(fn, call) == INTRINSIC_EXPECT) return (Odds){USUAL_ODDS, 1};
  double probability;
  bits = constant_words(constant_row(fn->module, constant_of(fn, operand(fn, call, 2))))[0];
  memcpy(&probability, &bits, sizeof probability);
  uint64_t likely = probability >= 1  ? INT32_MAX - 1
                    : probability > 0 ? (uint64_t)(probability * (INT32_MAX - 1))
                                      : 0;
  return (Odds){likely + 1, INT32_MAX - likely};
}

static void weigh_switch(Function *fn, Arena *arena, Value terminator, Value expected, Odds odds) {
  Module *module = fn->module;
  uint32_t count = switch_case_count(fn, terminator), likely = 0;
  Metadata *fields = arena_new(arena, Metadata, count + 2);
  fields[0] = metadata_string(module, STRING("branch_weights"));
  for (uint32_t index = 0; index < count; index++)
    if (switch_case_value(fn, terminator, index) == expected) likely = index + 1;
  for (uint32_t index = 0; index <= count; index++)
    fields[index + 1] = metadata_constant(
        module, constant_unsigned(module, TYPE_I32, index == likely ? odds.likely : odds.unlikely));
  attachment_set(fn, terminator, ATTACHMENT_PROF, metadata_tuple(module, fields, count + 2));
}

/* Weighs the branches on a value that is expected to be a constant, also through comparisons and casts. */
static void weigh_users(Function *fn, Arena *arena, Value value, Value expected, Odds odds, unsigned depth) {
  FOR_EACH_USE (use, fn, value) {
    Value user = use_user(fn, use);
    Operation operation = *operation_of(fn, user);
    bool is_true = !value_is_zero(fn, expected);
    uint32_t count = operand_count(fn, user);
    if (use_position(fn, use)) continue;
    if (operation.op == OP_BRANCH || operation.op == OP_SELECT) {
      set_branch_weights(fn, user, is_true ? odds.likely : odds.unlikely,
                         is_true ? odds.unlikely : odds.likely);
    } else if (operation.op == OP_SWITCH) {
      weigh_switch(fn, arena, user, expected, odds);
    } else if (depth && opcode_has(operation.op, OPCODE_PURE) && count <= 2 &&
               (count == 1 || is_constant(fn, operand(fn, user, 1)))) {
      Value result =
          simplify_operation(fn, operation, (Value[]){expected, operand(fn, user, count - 1)}, count);
      if (constant_kind(fn->module, constant_of(fn, result)) == CONSTANT_INTEGER)
        weigh_users(fn, arena, user, result, odds, depth - 1);
    }
  }
}

/* In `expect(a && b, 1)`, the branch on `a` that yields the constant 0 is unlikely too. */
static void weigh_sources(Function *fn, Value value, bool expected, Odds odds) {
  for (unsigned step = 0; step < LIMIT_NEARBY && opcode_of(fn, value) != OP_PHI; step++) {
    Comparison test;
    Value inverted = type_of(fn, value) == TYPE_I1 ? as_not(fn, value) : NO_VALUE;
    bool is_zero_test = as_comparison(fn, value, true, &test) && predicate_is_equality(test.predicate) &&
                        value_is_zero(fn, test.right);
    if (!inverted && !is_zero_test && opcode_of(fn, value) != OP_ZEXT && opcode_of(fn, value) != OP_SEXT)
      return;
    expected ^= inverted || (is_zero_test && test.predicate == ICMP_EQ);
    value = inverted ? inverted : is_zero_test ? test.left : operand(fn, value, 0);
  }
  for (uint32_t position = 0; opcode_of(fn, value) == OP_PHI && position < operand_count(fn, value);
       position++) {
    Value input = operand(fn, value, position), branch = block_terminator(fn, phi_block(fn, value, position));
    if (!is_constant(fn, input) || value_is_zero(fn, input) != expected || opcode_of(fn, branch) != OP_BRANCH)
      continue;
    bool true_is_unlikely = label_operand(fn, branch, 1) == block_of(fn, value);
    set_branch_weights(fn, branch, true_is_unlikely ? odds.unlikely : odds.likely,
                       true_is_unlikely ? odds.likely : odds.unlikely);
  }
}

bool lower_expect_pass(PassContext *context, Function *fn) {
  if (!mentions_intrinsic(fn, INTRINSIC_EXPECT, INTRINSIC_EXPECT_WITH_PROBABILITY)) return false;
  bool changed = false;
  for (Value call = NO_VALUE; call < fn->nodes.count; call++) {
    Intrinsic intrinsic = intrinsic_of(fn, call);
    if ((intrinsic != INTRINSIC_EXPECT && intrinsic != INTRINSIC_EXPECT_WITH_PROBABILITY) ||
        opcode_of(fn, call) != OP_CALL)
      continue;
    Value value = operand(fn, call, 0), expected = operand(fn, call, 1);
    if (constant_kind(fn->module, constant_of(fn, expected)) == CONSTANT_INTEGER && block_of(fn, call) &&
        value != call) {
      weigh_users(fn, context->scratch, call, expected, odds_of(fn, call), LIMIT_CONDITION_DEPTH);
      weigh_sources(fn, value, !value_is_zero(fn, expected), odds_of(fn, call));
    }
    instruction_replace(fn, call, value == call ? value_poison(fn, type_of(fn, call)) : value);
    changed = true;
  }
  return changed;
}

/* ---- llvm.is.constant and llvm.objectsize ---- */

/* The bytes from the pointer to the end of its object: over a choice of pointers, the least or the most. */
static bool remaining_size(Function *fn, Value pointer, int64_t offset, bool wants_least, unsigned depth,
                           uint64_t *size) {
  PointerOffset place = strip_constant_offsets(fn, pointer);
  Opcode op = opcode_of(fn, place.base);
  offset += place.offset;
  if (op != OP_SELECT && op != OP_PHI) {
    if (!object_size(fn, place.base, size)) return false;
    *size = offset < 0 || (uint64_t)offset > *size ? 0 : *size - (uint64_t)offset;
    return true;
  }
  if (!depth || operand_count(fn, place.base) > LIMIT_NEARBY) return false;
  *size = wants_least ? UINT64_MAX : 0;
  for (uint32_t position = op == OP_SELECT; position < operand_count(fn, place.base); position++) {
    uint64_t one;
    if (!remaining_size(fn, operand(fn, place.base, position), offset, wants_least, depth - 1, &one))
      return false;
    *size = wants_least ? MIN(*size, one) : MAX(*size, one);
  }
  return true;
}

/* The size of an allocation whose size is computed, for `__builtin_dynamic_object_size`. */
static Value computed_size(Builder *builder, Value call) {
  Function *fn = builder->fn;
  PointerOffset place = strip_constant_offsets(fn, operand(fn, call, 0));
  Type type = type_of(fn, call);
  Value count, element;
  if (place.offset < 0 || !object_size_factors(fn, place.base, &count, &element)) return NO_VALUE;
  Value size = build_binary(builder, OP_MUL, build_resize(builder, count, type, false),
                            build_resize(builder, element, type, false), 0);
  return build_intrinsic(builder, INTRINSIC_USUB_SAT, type,
                         (Value[]){size, value_signed(fn, type, place.offset)}, 2, 0);
}

static Value answer_object_size(Function *fn, Value call, bool is_final) {
  enum { POINTER, WANTS_LEAST, NULL_IS_UNKNOWN, MAY_COMPUTE };
  Type type = type_of(fn, call);
  Value pointer = operand(fn, call, POINTER), size;
  bool wants_least = !value_is_zero(fn, operand(fn, call, WANTS_LEAST));
  uint64_t bytes;
  if (remaining_size(fn, pointer, 0, wants_least, is_final ? LIMIT_DERIVED_FACTS : 0, &bytes) &&
      bytes <= low_bits(width_of(fn, call)))
    return value_unsigned(fn, type, bytes);
  if (!is_final) return NO_VALUE;
  if (value_is_zero(fn, pointer) && value_is_zero(fn, operand(fn, call, NULL_IS_UNKNOWN)) &&
      null_is_invalid(fn, type_of(fn, pointer)))
    return value_zero(fn, type);
  Builder builder = builder_before(fn, call);
  if (!value_is_zero(fn, operand(fn, call, MAY_COMPUTE)) && (size = computed_size(&builder, call)))
    return size;
  return value_signed(fn, type, wants_least ? 0 : -1);
}

Value answer_question(Function *fn, Value call, bool is_final) {
  if (opcode_of(fn, call) != OP_CALL) return NO_VALUE;
  if (intrinsic_of(fn, call) == INTRINSIC_OBJECTSIZE) return answer_object_size(fn, call, is_final);
  if (intrinsic_of(fn, call) != INTRINSIC_IS_CONSTANT) return NO_VALUE;
  ConstantKind kind = constant_kind(fn->module, constant_of(fn, operand(fn, call, 0)));
  bool is_known = kind >= CONSTANT_INTEGER && kind <= CONSTANT_DATA;
  return is_known || is_final ? value_bool(fn, is_known) : NO_VALUE;
}

bool lower_constant_intrinsics_pass(PassContext *context, Function *fn) {
  if (!mentions_intrinsic(fn, INTRINSIC_IS_CONSTANT, INTRINSIC_OBJECTSIZE)) return false;
  bool changed = false;
  for (Value call = NO_VALUE; call < fn->nodes.count; call++) {
    Value answer = intrinsic_of(fn, call) ? answer_question(fn, call, true) : NO_VALUE;
    if (answer) instruction_replace(fn, call, answer);
    changed |= answer;
  }
  /* Code behind a test that has failed may not even compile, so it goes at once. */
  if (changed) correlated_propagation_pass(context, fn);
  return changed;
}
