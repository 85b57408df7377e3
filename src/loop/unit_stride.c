/* Gives a loop whose stride is a variable a copy for when it is 1, as it usually is in BLAS-like code.
 *
 *   for (i = 0; i < n; i++) y[i * step] += x[i];      if (step == 1) for (...) y[i] += x[i];
 *                                                     else the loop as it was
 *
 * The copy is worth its size only if the vectorizer can take it, so all of its accesses must become
 * consecutive. */
#include "analysis/alias.h"
#include "analysis/evolution.h"
#include "loop/peel.h"
#include "pass/limits.h"
#include "simplify/builder.h"

/* The variable in a step of plus or minus `size` times a variable. */
static Value stride_variable(Expression step, Wide size) {
  if (step->term_count != 1 || step->constant) return NO_VALUE;
  Term term = step->terms[0];
  Expression atom = term.atom->kind == EXPRESSION_EXTEND ? term.atom->left : term.atom;
  return (term.coefficient == size || term.coefficient == -size) && atom->kind == EXPRESSION_VALUE
             ? atom->value
             : NO_VALUE;
}

/* The one variable that keeps the loop's accesses from being consecutive. */
static Value common_stride(Evolutions *all, const Loop *loop) {
  Function *fn = all->fn;
  Value stride = NO_VALUE;
  uint32_t size = 0;
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      if (++size > LIMIT_UNIT_STRIDE_SIZE || !can_duplicate(fn, value)) return NO_VALUE;
      if (!(effects_of(fn, value) & (EFFECT_READS | EFFECT_WRITES))) continue;
      if (!is_plain_access(fn, value) || !type_packs_as_data(access_type(fn, value))) return NO_VALUE;
      Expression step = evolution_of(all, loop, access_pointer(fn, value)).step;
      Wide bytes = (Wide)type_size(fn->module, access_type(fn, value));
      if (expression_is(step, 0) || expression_is(step, bytes) || expression_is(step, -bytes)) continue;
      /* A stride in bytes is more likely a pitch than a count of elements. */
      Value variable = step && bytes > 1 ? stride_variable(step, bytes) : NO_VALUE;
      if (!variable || (stride && stride != variable)) return NO_VALUE;
      stride = variable;
    }
  return stride;
}

/* In a nest, a stride of 1 would mean a matrix with one column. */
static bool walks_a_column(Evolutions *all, const Loop *loop) {
  Function *fn = all->fn;
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      if (!loop->parent || !is_plain_access(fn, value)) continue;
      Evolution along = evolution_of(all, loop, access_pointer(fn, value));
      if (!expression_is_constant(along.step) &&
          !expression_is(evolution_in(all, loop->parent, along.start).step, 0))
        return true;
    }
  return false;
}

static void copy_for_unit_stride(Function *fn, const Loop *loop, Block preheader, Value stride,
                                 Arena *arena) {
  Value one = value_unsigned(fn, type_of(fn, stride), 1);
  Builder builder = builder_before(fn, block_terminator(fn, preheader));
  Cloner cloner = iteration_cloner(fn, loop, arena);
  clone_map(&cloner, stride, one);
  /* What has been hoisted out of the loop may already have widened it. */
  FOR_EACH_USE (use, fn, stride) {
    Value user = use_user(fn, use);
    bool is_extension = opcode_of(fn, user) == OP_SEXT || opcode_of(fn, user) == OP_ZEXT;
    if (is_extension && is_loop_invariant(fn, loop, user))
      clone_map(&cloner, user, value_unsigned(fn, type_of(fn, user), 1));
  }
  clone_blocks(&cloner, loop->blocks, loop->block_count, loop->header);
  Value is_unit = build_compare(&builder, ICMP_EQ, build_unary(&builder, OP_FREEZE, stride, 0), one);
  instruction_erase(fn, block_terminator(fn, preheader));
  Value choice = append_branch(fn, preheader, is_unit, cloned_block(&cloner, loop->header), loop->header);
  notes_of(fn, choice)->location = builder.location;
}

bool version_unit_strides(PassContext *context, Function *fn) {
  if (context->options->disable_loop_vectorization || function_has(fn, ATTRIBUTE_OPTSIZE)) return false;
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  Evolutions *all = evolutions_create(fn, tree, forest, context->scratch);
  Value *strides = arena_new(context->scratch, Value, forest->count);
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    Value stride = loop->first_child ? NO_VALUE : common_stride(all, loop);
    /* A single bit is never 1 to a sign extension. */
    if (stride && width_of(fn, stride) > 1 && !walks_a_column(all, loop)) strides[i] = stride;
  }
  uint32_t version = fn->cfg_version;
  for (uint32_t i = 0; i < forest->count; i++) {
    const Loop *loop = forest->loops[i];
    /* A stride that another loop computes may be out of reach once that loop has a copy. */
    const Loop *source = strides[i] ? innermost_loop(forest, block_of(fn, strides[i])) : nullptr;
    if (!strides[i] || (source && !loop_contains(source, loop->header))) continue;
    Block preheader = loop_ensure_preheader(fn, loop, context->scratch);
    if (!preheader || !loop_ensure_dedicated_exits(fn, loop, context->scratch)) continue;
    loop_close(fn, dominators_of(context, fn), loop, context->scratch);
    copy_for_unit_stride(fn, loop, preheader, strides[i], context->scratch);
  }
  return fn->cfg_version != version;
}
