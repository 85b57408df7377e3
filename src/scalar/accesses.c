/* The walk's rules for loads, stores and the calls that manage memory. */
#include "fold/fold.h"
#include "pass/limits.h"
#include "scalar/walk.h"

/* ---- Loads ---- */

static Value load_like(Builder *builder, Value model, Value pointer) {
  return build(builder, *operation_of(builder->fn, model), &pointer, 1);
}

/* *(c ? p : q) becomes c ? *p : *q, as after std::max. */
static Value load_both_choices(Function *fn, Value load) {
  Value choice = operand(fn, load, 0);
  Builder builder = builder_before(fn, load);
  if (opcode_of(fn, choice) != OP_SELECT || !has_one_use(fn, choice) ||
      !can_speculate_load_from(fn, load, operand(fn, choice, 1), builder.position) ||
      !can_speculate_load_from(fn, load, operand(fn, choice, 2), builder.position))
    return NO_VALUE;
  Value if_true = load_like(&builder, load, operand(fn, choice, 1));
  return build_select(&builder, operand(fn, choice, 0), if_true,
                      load_like(&builder, load, operand(fn, choice, 2)));
}

static Value load_constant(Function *fn, Value load) {
  if (!is_constant(fn, operand(fn, load, 0))) return NO_VALUE;
  PointerOffset place = strip_constant_offsets(fn, operand(fn, load, 0));
  Global global = global_of(fn, place.base);
  const GlobalRow *row = global_row(fn->module, global);
  if (!global || !row->is_constant || !global_has_definitive_initializer(fn->module, row)) return NO_VALUE;
  Constant folded = fold_load_from(fn->module, type_of(fn, load), row->initializer, place.offset);
  return folded ? value_constant(fn, folded) : NO_VALUE;
}

Value simplify_load(Walk *walk, Value load) {
  Function *fn = walk->fn;
  if (!is_plain_access(fn, load)) return NO_VALUE;
  Value result = load_constant(fn, load);
  if (!result && walk->parts & PART_LOCAL_MEMORY && (walk->is_fresh || walk->parts & PART_THOROUGH))
    result = find_loaded_value(walk, load);
  return !result && walk->parts & PART_COMBINE ? load_both_choices(fn, load) : result;
}

/* ---- Stores ---- */

/* Erases a store shortly before this one that it overwrites unseen. `dse` searches further. */
static void erase_overwritten_store(Walk *walk, Value store) {
  Function *fn = walk->fn;
  Value earlier = previous_instruction(fn, store);
  for (unsigned step = 0; earlier && step < LIMIT_NEARBY;
       step++, earlier = previous_instruction(fn, earlier)) {
    if (opcode_of(fn, earlier) != OP_STORE || !is_plain_access(fn, earlier)) {
      if (effects_of(fn, earlier) & (EFFECT_READS | EFFECTS_OBSERVABLE)) return;
    } else if (access_pointer(fn, earlier) == access_pointer(fn, store) &&
               access_type(fn, earlier) == access_type(fn, store)) {
      return walk_erase(walk, earlier);
    }
  }
}

bool store_is_needless(Walk *walk, Value store) {
  Function *fn = walk->fn;
  if (!(walk->parts & PART_LOCAL_MEMORY) || !is_plain_access(fn, store)) return false;
  Value stored = operand(fn, store, 0), pointer = operand(fn, store, 1);
  if (opcode_of(fn, pointer) == OP_ALLOCA && has_one_use(fn, pointer)) return true;
  /* Leaving the old bytes refines undef only if they are not poison, which LLVM too assumes of memory. */
  if (constant_is_undef_or_poison(fn->module, constant_of(fn, stored)) && !is_constant(fn, pointer))
    return true;
  if (store_repeats_contents(walk, store)) return true;
  erase_overwritten_store(walk, store);
  return false;
}

/* ---- Calls ---- */

/* Markers are all that is left of an alloca: they go together. */
static bool marks_unused_object(Walk *walk, Value marker) {
  Function *fn = walk->fn;
  if (function_has(fn, ATTRIBUTE_SANITIZE_ADDRESS) || function_has(fn, ATTRIBUTE_SANITIZE_MEMORY) ||
      function_has(fn, ATTRIBUTE_SANITIZE_HWADDRESS) || function_has(fn, ATTRIBUTE_SANITIZE_MEMTAG))
    return false;
  Value pointer = operand(fn, marker, 0);
  if (opcode_of(fn, pointer) != OP_ALLOCA) return false;
  unsigned steps = 0;
  FOR_EACH_USE (use, fn, pointer)
    if (++steps > LIMIT_NEARBY || !is_lifetime_marker(fn, use_user(fn, use))) return false;
  FOR_EACH_USE (use, fn, pointer)
    if (use_user(fn, use) != marker) walk_erase(walk, use_user(fn, use));
  return true;
}

static bool copy_is_needless(const Function *fn, Value call) {
  Value source = operand(fn, call, 1);
  if (value_is_zero(fn, operand(fn, call, 2))) return true;
  return is_memory_copy(fn, call) ? source == operand(fn, call, 0)
                                  : constant_is_undef_or_poison(fn->module, constant_of(fn, source));
}

bool call_is_needless(Walk *walk, Value call) {
  Function *fn = walk->fn;
  if (intrinsic_of(fn, call) == INTRINSIC_ASSUME)
    return !call_shape_of(fn, call)->bundle_count && value_is_all_ones(fn, operand(fn, call, 0));
  if (!(walk->parts & PART_COMBINE)) return false;
  if (is_lifetime_marker(fn, call))
    return is_constant(fn, operand(fn, call, 0)) || marks_unused_object(walk, call);
  return is_plain_copy_or_fill(fn, call) && copy_is_needless(fn, call);
}
