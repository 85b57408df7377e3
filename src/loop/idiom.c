/* Turns the stores of a counted loop that fill or copy consecutive memory into one call before it:
 *
 *   for (i = 0; i < n; i++) a[i] = 0;       =>    memset(a, 0, n * sizeof *a)
 *   for (i = 0; i < n; i++) a[i] = b[i];    =>    memcpy(a, b, n * sizeof *a), or memmove
 *
 * closed_counts.c and bit_tables.c take the loops that store nothing. What is left of a loop is for
 * `loop-deletion`. */
#include "analysis/evolution.h"
#include "loop/bit_tables.h"
#include "loop/closed_counts.h"
#include "loop/survey.h"
#include "pass/emit.h"
#include "scalar/bytes.h"

typedef struct Finder {
  LoopSurvey survey;
  Evolutions *all;
  Expression count; /* Of back edges. */
  bool may_fill, may_copy;
  ValueArray *leftovers; /* Operands of erased stores. The analysis may mention them, so they go last. */
} Finder;

/* The memory that one load or store goes through, without gaps. */
typedef struct Sweep {
  Value access;
  int64_t stride;
  Expression lowest, length;
} Sweep;

static bool find_sweep(const Finder *finder, Value access, Sweep *sweep) {
  Function *fn = finder->survey.fn;
  Expressions *expressions = &finder->all->expressions;
  const TypeLayout *layout = type_layout(fn->module, access_type(fn, access));
  Evolution address = evolution_of(finder->all, finder->survey.loop, access_pointer(fn, access));
  *sweep = (Sweep){.access = access};
  if (layout->is_scalable || layout->bits != 8 * layout->store_size ||
      !expression_as_signed(address.step, &sweep->stride) || !sweep->stride ||
      (uint64_t)(sweep->stride < 0 ? -(Wide)sweep->stride : sweep->stride) != layout->store_size)
    return false;
  Expression trips = trip_count(finder->all, finder->survey.loop, finder->count, address.start->width);
  sweep->length = expression_scale(expressions, trips, layout->store_size);
  sweep->lowest = sweep->stride > 0 ? address.start : evolution_at(finder->all, address, finder->count);
  return sweep->length && expression_base(expressions, sweep->lowest);
}

/* Whether any access but these two may touch, in one of the ways, what the first does at any time. */
static bool is_disturbed(Finder *finder, Value access, Value partner, Access ways) {
  LoopSurvey *survey = &finder->survey;
  Location location = location_anywhere(invariant_location(survey, access));
  for (uint32_t i = 0; i < survey->accesses.count; i++) {
    LoopAccess *other = &survey->accesses.items[i];
    if (other->instruction != access && other->instruction != partner &&
        access_conflict(survey, other, &location, ways))
      return true;
  }
  return false;
}

/* `source` is the sweep that is copied, or else null and `byte` fills. */
static void emit_transfer(const Finder *finder, Intrinsic intrinsic, const Sweep *target, const Sweep *source,
                          Value byte) {
  Function *fn = finder->survey.fn;
  Expressions *expressions = &finder->all->expressions;
  Builder builder = builder_before(fn, block_terminator(fn, finder->survey.shape.preheader));
  builder.location = notes_of(fn, target->access)->location;
  const Sweep *sweeps[] = {target, source};
  Value arguments[] = {NO_VALUE, byte, NO_VALUE, value_bool(fn, false)};
  for (unsigned i = 0; i < 2 && sweeps[i]; i++)
    arguments[i] = emit_expression(&builder, expressions, sweeps[i]->lowest,
                                   type_of(fn, access_pointer(fn, sweeps[i]->access)));
  arguments[2] =
      emit_expression(&builder, expressions, target->length, type_integer(fn->module, target->length->width));
  Value call = build_intrinsic(&builder, intrinsic, TYPE_VOID, arguments, COUNT_OF(arguments), 0);
  for (unsigned i = 0; i < 2 && sweeps[i]; i++)
    set_aligned_argument(fn, call, i,
                         (AlignedPointer){arguments[i], operation_of(fn, sweeps[i]->access)->align_log2});
}

static bool try_to_copy(Finder *finder, const Sweep *target, Value load) {
  LoopSurvey *survey = &finder->survey;
  Sweep source;
  if (!find_sweep(finder, load, &source) || source.stride != target->stride) return false;
  if (is_disturbed(finder, target->access, load, ACCESS_READ_WRITE) ||
      is_disturbed(finder, load, target->access, ACCESS_WRITE))
    return false;
  Location written = location_anywhere(invariant_location(survey, target->access));
  Location read = location_anywhere(invariant_location(survey, load));
  bool overlaps = may_alias(survey->aliases, &written, &read);
  /* Where they overlap, the loop must read each element before it writes it, and for nothing but the copy. */
  Wide lead;
  if (overlaps && !(expressions_differ_by(source.lowest, target->lowest, &lead) &&
                    (lead > 0) == (source.stride > 0) && has_one_use(survey->fn, load)))
    return false;
  emit_transfer(finder, overlaps ? INTRINSIC_MEMMOVE : INTRINSIC_MEMCPY, target, &source, NO_VALUE);
  return true;
}

static bool try_store(Finder *finder, Value store) {
  Function *fn = finder->survey.fn;
  Value value = operand(fn, store, 0);
  bool is_copy = !is_loop_invariant(fn, finder->survey.loop, value);
  Value byte = is_copy ? NO_VALUE : repeated_byte_of(fn, value);
  Sweep target;
  if (is_copy ? !finder->may_copy || !is_plain_access(fn, value) : !finder->may_fill || !byte) return false;
  if (attachment_of(fn, store, ATTACHMENT_NONTEMPORAL) || !find_sweep(finder, store, &target)) return false;
  if (is_copy) return try_to_copy(finder, &target, value);
  if (is_disturbed(finder, store, NO_VALUE, ACCESS_READ_WRITE)) return false;
  emit_transfer(finder, INTRINSIC_MEMSET, &target, nullptr, byte);
  return true;
}

static bool has_candidate(const Function *fn, const Loop *loop) {
  FOR_EACH_LOOP_BLOCK (block, loop)
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (opcode_of(fn, value) == OP_STORE && (is_loop_invariant(fn, loop, operand(fn, value, 0)) ||
                                               opcode_of(fn, operand(fn, value, 0)) == OP_LOAD))
        return true;
  return false;
}

/* With its one exit at the latch and nothing to stop it, the loop runs each certain store once per trip. */
static void replace_stores(Finder *finder) {
  LoopSurvey *survey = &finder->survey;
  Function *fn = survey->fn;
  if (!shape_is_simple(&survey->shape) || survey->last_certain != UINT32_MAX ||
      survey->shape.exit_edges.count != 1 ||
      edge_source(fn, survey->shape.exit_edges.items[0]) != survey->shape.latch)
    return;
  const LoopCounts *counts = loop_counts(finder->all, survey->loop);
  if (!counts->is_exact || !counts->most) return;
  finder->count = counts->limit;
  for (uint32_t i = 0; i < survey->writers.count; i++) {
    LoopAccess *access = &survey->accesses.items[survey->writers.items[i]];
    Value store = access->instruction;
    if (!access->is_certain || !is_plain_access(fn, store) || !try_store(finder, store)) continue;
    for (uint32_t j = 0; j < 2; j++) array_push(survey->arena, finder->leftovers, operand(fn, store, j));
    instruction_erase(fn, store);
    access->instruction = NO_VALUE;
  }
}

/* The library's own function must not come to call itself. */
static bool may_call(const Function *fn, const char *name) {
  return !string_is(function_name(fn), name) &&
         attributes_allow_builtin(fn->module, function_attributes(fn), string_from(name));
}

static bool only_computes(const Function *fn, const Loop *loop, Arena *arena) {
  if (loop->block_count > 1 || opcode_of(fn, block_terminator(fn, loop->header)) != OP_BRANCH) return false;
  FOR_EACH_INSTRUCTION (value, fn, loop->header)
    if (!is_terminator(fn, value) && effects_of(fn, value) & EFFECTS_OBSERVABLE) return false;
  return loop_is_simple(fn, loop, arena);
}

static bool replace_computation(PassContext *context, Evolutions *all, const Loop *loop) {
  return only_computes(all->fn, loop, context->scratch) &&
         (count_loop_ahead(all, loop, may_call(all->fn, "strlen")) ||
          (!size_level_of(context, all->fn) && tabulate_bit_loop(all, loop)));
}

bool recognize_loop_idioms(PassContext *context, Function *fn) {
  bool changed = simplify_loops(context, fn);
  const Loops *forest = loops_of(context, fn);
  const Dominators *tree = dominators_of(context, fn);
  Aliases aliases = {.fn = fn, .arena = context->scratch};
  ValueArray leftovers = {};
  Finder finder = {.all = evolutions_create(fn, tree, forest, context->scratch), .leftovers = &leftovers};
  finder.may_fill = may_call(fn, "memset");
  finder.may_copy = may_call(fn, "memcpy") && may_call(fn, "memmove");
  for (uint32_t i = 0; i < forest->count; i++) {
    changed |= REWRITE(context, replace_computation(context, finder.all, forest->loops[i]));
    if (forest->loops[i]->height || !REWRITE(context, has_candidate(fn, forest->loops[i]))) continue;
    finder.survey = survey_loop(fn, tree, forest->loops[i], &aliases, context->scratch);
    replace_stores(&finder);
  }
  for (uint32_t i = 0; i < leftovers.count; i++) erase_if_dead(fn, leftovers.items[i]);
  return changed || leftovers.count;
}
