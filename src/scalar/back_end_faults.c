/* Rewrites the correct IR that LLVM 22's back end is known to compile wrongly, and that optimizing may
 * produce.
 *
 * With AVX-512, a scalar `minimumnum` or `maximumnum` returns its NaN operand if the back end can tell that
 * the other is a number. Unrolling `m = fminimum_num(m, x[i])` from a constant start is enough to meet that.
 */
#include "pass/pass.h"
#include "simplify/builder.h"
#include "target/target.h"

static bool skips_nan(const Function *fn, Value value) {
  Intrinsic intrinsic = intrinsic_of(fn, value);
  return (intrinsic == INTRINSIC_MINIMUMNUM || intrinsic == INTRINSIC_MAXIMUMNUM) &&
         opcode_of(fn, value) == OP_CALL && type_is_float(type_of(fn, value)) &&
         !(flags_of(fn, value) & FLAG_NNAN);
}

/* Whether no analysis within a block could rule out a NaN. */
static bool is_opaque(const Function *fn, Value value) {
  if (flags_of(fn, value) & FLAG_NNAN) return false;
  switch (opcode_of(fn, value)) {
  case OP_ARGUMENT: return !attributes_have(fn->module, argument_attributes(fn, value), ATTRIBUTE_NOFPCLASS);
  case OP_PHI: return !sole_predecessor(fn, block_of(fn, value));
  case OP_LOAD:
  case OP_FADD:
  case OP_FSUB:
  case OP_FMUL:
  case OP_FDIV: return true;
  default: return skips_nan(fn, value); /* It was left alone, so its own operands are opaque. */
  }
}

static Value unless_nan(Builder *builder, Value value, Value other) {
  return build_select(builder, build_compare(builder, FCMP_UNO, value, value), other, value);
}

/* minimumnum(x, y)  =>  minimum(isnan(x) ? y : x, isnan(y) ? x : y) */
static bool spell_out(Function *fn, Value call) {
  Value x = operand(fn, call, 0), y = operand(fn, call, 1);
  if (is_opaque(fn, x) && is_opaque(fn, y)) return false;
  Builder builder = builder_before(fn, call);
  Value numbers[] = {unless_nan(&builder, x, y), unless_nan(&builder, y, x)};
  Intrinsic extreme = intrinsic_of(fn, call) == INTRINSIC_MINIMUMNUM ? INTRINSIC_MINIMUM : INTRINSIC_MAXIMUM;
  instruction_replace(fn, call,
                      build_intrinsic(&builder, extreme, type_of(fn, call), numbers, 2, flags_of(fn, call)));
  return true;
}

bool avoid_back_end_faults(PassContext *context, Function *fn) {
  if (!mentions_intrinsic(fn, INTRINSIC_MINIMUMNUM, INTRINSIC_MAXIMUMNUM)) return false;
  Target target = target_of(fn);
  if (!target_has(&target, TARGET_MASK_REGISTERS)) return false;
  const Dominators *tree = dominators_of(context, fn);
  bool changed = false;
  for (uint32_t position = 0; position < tree->count; position++)
    FOR_EACH_INSTRUCTION (value, fn, tree->preorder[position])
      changed |= skips_nan(fn, value) && spell_out(fn, value);
  return changed;
}
