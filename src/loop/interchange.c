/* Turns a nest that walks down the columns of its arrays into one that walks along their rows.
 *
 *   for (i) {                                   for (i) before(i);
 *     before(i);                                for (j)
 *     for (j) a[j][i] = f(a[j - 1][i]);           for (i) a[j][i] = f(a[j - 1][i]);
 *     after(i);                                 for (i) after(i);
 *   }
 *
 * The new nest is built afresh around a copy of the inner body. The other two loops are the old nest and a
 * copy of it, each without the stores that are not its own; later passes delete what that leaves dead. Both
 * loops must carry nothing but inductions, and the inner count must not depend on the outer loop. */
#include "analysis/alias.h"
#include "analysis/evolution.h"
#include "loop/form.h"
#include "pass/clone.h"
#include "pass/emit.h"
#include "pass/limits.h"

typedef enum Part { BEFORE, INSIDE, AFTER } Part;

/* `start + inner_step * j + outer_step * i` */
typedef struct Plane {
  Expression start, inner_step, outer_step;
} Plane;

typedef struct NestAccess {
  Value instruction;
  Part part;
  bool is_store;
  Wide size;
  Location location;
  Plane plane;       /* Null where the address is not of that form. */
  bool is_contested; /* Another access of the nest may touch the same memory, and one of them stores. */
} NestAccess;

typedef struct Nest {
  Function *fn;
  Arena *arena;
  Evolutions *evolutions;
  const Loop *inner, *outer;
  Expression inner_count, outer_count; /* Of back edges. */
  Array(NestAccess) accesses;
  uint32_t fuel;
} Nest;

static Part part_of(const Nest *nest, Block block) {
  if (loop_contains(nest->inner, block)) return INSIDE;
  return dominates(nest->evolutions->tree, nest->inner->header, block) ? AFTER : BEFORE;
}

static bool is_fixed(const Nest *nest, Expression expression) {
  return expression_is(evolution_in(nest->evolutions, nest->outer, expression).step, 0);
}

static Plane plane_of(const Nest *nest, Value value) {
  Evolution along = evolution_of(nest->evolutions, nest->inner, value);
  Evolution across = evolution_in(nest->evolutions, nest->outer, along.start);
  bool is_plane = across.start && is_fixed(nest, along.step) && type_of(nest->fn, value) != TYPE_I1 &&
                  (!type_is_pointer(nest->fn->module, type_of(nest->fn, value)) ||
                   expression_base(&nest->evolutions->expressions, across.start));
  return is_plane ? (Plane){across.start, along.step, across.step} : (Plane){};
}

/* Shape */

/* The count of back edges, if the loop leaves only at its latch, and carries nothing but inductions. */
static Expression plain_count(const Nest *nest, const Loop *loop) {
  const LoopCounts *counts = loop_counts(nest->evolutions, loop);
  if (counts->exit_count != 1 || !counts->is_exact ||
      edge_source(nest->fn, counts->exits[0].edge) != loop_latch(nest->fn, loop))
    return nullptr;
  FOR_EACH_PHI (phi, nest->fn, loop->header)
    if (!plane_of(nest, phi).start) return nullptr;
  return expression_resize(&nest->evolutions->expressions, counts->limit, 64, AS_UNSIGNED);
}

static bool collect_accesses(Nest *nest) {
  Function *fn = nest->fn;
  uint32_t size = 0;
  FOR_EACH_LOOP_BLOCK (block, nest->outer)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Opcode op = opcode_of(fn, value);
      if (++size > LIMIT_INTERCHANGE_SIZE || !can_duplicate(fn, value)) return false;
      if (op == OP_PHI || op == OP_JUMP || op == OP_BRANCH ||
          !(effects_of(fn, value) & ~(Effects)EFFECT_TRAPS))
        continue;
      if (!is_plain_access(fn, value) || !type_has_fixed_size(fn->module, access_type(fn, value)))
        return false;
      array_push(nest->arena, &nest->accesses,
                 (NestAccess){value, part_of(nest, block), op == OP_STORE,
                              (Wide)type_store_size(fn->module, access_type(fn, value)),
                              location_anywhere(location_of(fn, value)),
                              plane_of(nest, access_pointer(fn, value)), false});
    }
  return true;
}

static bool is_unit(Expression step, Wide size) {
  return expression_is(step, size) || expression_is(step, -size);
}

/* Every store must become consecutive, and more accesses must than cease to be. */
static bool pays(const Nest *nest) {
  int gain = 0, stores = 0;
  for (uint32_t i = 0; i < nest->accesses.count; i++) {
    const NestAccess *access = &nest->accesses.items[i];
    if (access->part != INSIDE) continue;
    bool was_near = is_unit(access->plane.inner_step, access->size),
         becomes_near = is_unit(access->plane.outer_step, access->size);
    if (access->is_store && (was_near || !becomes_near)) return false;
    gain += becomes_near - was_near;
    stores += access->is_store;
  }
  return stores && gain > 0;
}

/* Dependences */

static bool are_parallel(const NestAccess *a, const NestAccess *b, Wide *difference) {
  return a->plane.start && b->plane.start && a->size == b->size &&
         a->plane.inner_step == b->plane.inner_step && a->plane.outer_step == b->plane.outer_step &&
         is_unit(a->plane.outer_step, a->size) &&
         expressions_differ_by(a->plane.start, b->plane.start, difference) && *difference % a->size == 0;
}

/* Interchange reverses just the pairs of iterations of which one is in a later row and an earlier column. */
static bool keep_their_order(const Nest *nest, const NestAccess *a, Wide difference) {
  Expressions *all = &nest->evolutions->expressions;
  Expression row = a->plane.inner_step;
  Wide column = a->plane.outer_step->constant, most = (Wide)loop_counts(nest->evolutions, nest->outer)->most;
  if (!expression_is_constant(row)) {
    Expression columns = trip_count(nest->evolutions, nest->outer,
                                    loop_counts(nest->evolutions, nest->outer)->limit, row->width);
    return !difference && row == expression_scale(all, columns, a->size);
  }
  Wide pitch = row->constant;
  if (most * a->size >= MAX(pitch, -pitch)) return false;
  for (Wide rows = difference / pitch - 1; rows <= difference / pitch + 1; rows++) {
    Wide rest = difference - rows * pitch, columns = rest / column;
    if (rest % column || (MAX(columns, -columns) <= most && rows * columns < 0)) return false;
  }
  return true;
}

/* Two parts may share only memory that belongs to one iteration of the outer loop. */
static bool may_reorder(const Nest *nest, const NestAccess *a, const NestAccess *b) {
  Wide difference;
  if (a->part == b->part && a->part != INSIDE) return true;
  if (!are_parallel(a, b, &difference)) return false;
  return a->part == b->part ? keep_their_order(nest, a, difference)
                            : !difference && expression_is(a->plane.inner_step, 0);
}

static bool check_dependences(Nest *nest) {
  Aliases aliases = {.fn = nest->fn, .arena = nest->arena};
  for (uint32_t i = 0; i < nest->accesses.count; i++)
    for (uint32_t j = i; j < nest->accesses.count; j++) {
      NestAccess *a = &nest->accesses.items[i], *b = &nest->accesses.items[j];
      if ((!a->is_store && !b->is_store) || !may_alias(&aliases, &a->location, &b->location)) continue;
      if (!may_reorder(nest, a, b)) return false;
      if (i != j) a->is_contested = b->is_contested = true;
    }
  return true;
}

/* Values that pass from one part to a later one */

static const NestAccess *access_of(const Nest *nest, Value instruction) {
  const NestAccess *access = nest->accesses.items;
  while (access->instruction != instruction) access++;
  return access;
}

/* A store from which the new nest can load the value again, because nothing else stores there. */
static Value keeper_of(const Nest *nest, Value value) {
  Function *fn = nest->fn;
  Aliases aliases = {.fn = fn, .arena = nest->arena};
  for (uint32_t i = 0; i < nest->accesses.count; i++) {
    const NestAccess *store = &nest->accesses.items[i];
    bool keeps = store->is_store && store->part == BEFORE && operand(fn, store->instruction, 0) == value &&
                 is_unit(store->plane.outer_step, store->size) &&
                 dominates(nest->evolutions->tree, block_of(fn, store->instruction), nest->inner->header);
    for (uint32_t j = 0; keeps && j < nest->accesses.count; j++)
      keeps = j == i || !nest->accesses.items[j].is_store ||
              !may_alias(&aliases, &store->location, &nest->accesses.items[j].location);
    if (keeps) return store->instruction;
  }
  return NO_VALUE;
}

/* Whether a value of the first part can be had again in a later one. */
static bool can_redo(Nest *nest, Value value, Part where) {
  const Function *fn = nest->fn;
  if (is_loop_invariant(fn, nest->outer, value) || opcode_of(fn, value) == OP_LABEL ||
      plane_of(nest, value).start)
    return true;
  if (where == INSIDE && keeper_of(nest, value)) return true;
  Opcode op = opcode_of(fn, value);
  if (!nest->fuel || op == OP_PHI || op == OP_FREEZE ||
      (op == OP_LOAD && access_of(nest, value)->is_contested))
    return false;
  nest->fuel--;
  for (uint32_t i = 0; i < operand_count(fn, value); i++)
    if (!can_redo(nest, operand(fn, value, i), where)) return false;
  return true;
}

/* A copy of the outer loop still runs the other parts until they are deleted, but on other values. That is
 * harmless if no value decides where they branch or load, and they do not divide. */
static bool is_harmless(const Nest *nest, Value value) {
  Function *fn = nest->fn;
  const Loop *loop = innermost_loop(nest->outer->forest, block_of(fn, value));
  if (opcode_of(fn, value) == OP_BRANCH) {
    const LoopCounts *counts = loop_counts(nest->evolutions, loop);
    return block_of(fn, value) == loop_latch(fn, loop) && counts->exit_count == 1 && counts->is_exact &&
           (loop == nest->outer || is_fixed(nest, counts->limit));
  }
  if (opcode_of(fn, value) != OP_LOAD) return effects_of(fn, value) != EFFECT_TRAPS;
  Evolution along = evolution_of(nest->evolutions, loop, operand(fn, value, 0));
  return evolution_in(nest->evolutions, nest->outer, along.start).start && is_fixed(nest, along.step) &&
         !attachment_of(fn, value, ATTACHMENT_NOUNDEF);
}

static bool check_crossings(Nest *nest) {
  const Function *fn = nest->fn;
  FOR_EACH_LOOP_BLOCK (block, nest->outer)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      Part part = part_of(nest, block);
      if (!is_harmless(nest, value)) return false;
      FOR_EACH_USE (use, fn, value) {
        Block place = block_of(fn, use_user(fn, use));
        Part later = loop_contains(nest->outer, place) ? part_of(nest, place) : AFTER;
        if (later > part && (part == INSIDE || !can_redo(nest, value, later))) return false;
      }
    }
  return true;
}

static bool can_interchange(Nest *nest) {
  Function *fn = nest->fn;
  Block latch = loop_latch(fn, nest->outer);
  if (!latch || !loop_entering_block(fn, nest->outer) ||
      !dominates(nest->evolutions->tree, nest->inner->header, latch))
    return false;
  if (!collect_accesses(nest) || !pays(nest)) return false;
  nest->inner_count = plain_count(nest, nest->inner);
  nest->outer_count = plain_count(nest, nest->outer);
  return nest->inner_count && nest->outer_count && is_fixed(nest, nest->inner_count) &&
         check_dependences(nest) && check_crossings(nest);
}

/* The new nest */

typedef struct Rebuilder {
  const Nest *nest;
  Cloner cloner;
  Builder setup, body;
  Value row, column; /* The iterations of the old inner and outer loops. */
} Rebuilder;

static Value emit_plane(Rebuilder *rebuilder, Plane plane, Type type) {
  Function *fn = rebuilder->nest->fn;
  Expressions *all = &rebuilder->nest->evolutions->expressions;
  Type step_type = type_integer(fn->module, plane.start->width);
  Value value = emit_expression(&rebuilder->setup, all, plane.start, type);
  for (int i = 0; i < 2; i++) {
    Value step = emit_expression(&rebuilder->setup, all, i ? plane.outer_step : plane.inner_step, step_type);
    Value offset = build_binary(
        &rebuilder->body, OP_MUL,
        build_resize(&rebuilder->body, i ? rebuilder->column : rebuilder->row, step_type, false), step, 0);
    value = type == step_type ? build_binary(&rebuilder->body, OP_ADD, value, offset, 0)
                              : build_gep(&rebuilder->body, TYPE_I8, value, offset, 0);
  }
  return value;
}

/* Makes a value of the old nest available at the top of the new body, as `can_redo` foresaw. */
static void redo(Rebuilder *rebuilder, Value value) {
  const Nest *nest = rebuilder->nest;
  Function *fn = nest->fn;
  if (is_loop_invariant(fn, nest->outer, value) || opcode_of(fn, value) == OP_LABEL ||
      cloned_value(&rebuilder->cloner, value) != value)
    return;
  Plane plane = plane_of(nest, value);
  bool is_inside = part_of(nest, block_of(fn, value)) == INSIDE;
  Value keeper = plane.start || is_inside ? NO_VALUE : keeper_of(nest, value);
  if (plane.start) {
    clone_map(&rebuilder->cloner, value, emit_plane(rebuilder, plane, type_of(fn, value)));
  } else if (keeper) {
    Value address =
        emit_plane(rebuilder, access_of(nest, keeper)->plane, type_of(fn, operand(fn, keeper, 1)));
    clone_map(
        &rebuilder->cloner, value,
        build_load(&rebuilder->body, type_of(fn, value), address, operation_of(fn, keeper)->align_log2));
  } else if (!is_inside) {
    for (uint32_t i = 0; i < operand_count(fn, value); i++) redo(rebuilder, operand(fn, value, i));
    clone_instruction(&rebuilder->cloner, value, rebuilder->body.position);
  }
}

static Value open_counter(Function *fn, Block header, Block entering) {
  Value counter = phi_create(fn, header, TYPE_I64);
  phi_add(fn, counter, value_zero(fn, TYPE_I64), entering);
  append_jump(fn, entering, header);
  return counter;
}

static void close_counter(Builder *builder, Value counter, Value last, Block exit) {
  Function *fn = builder->fn;
  Block latch = builder->position.block;
  phi_add(fn, counter, build_binary(builder, OP_ADD, counter, value_unsigned(fn, TYPE_I64, 1), 0), latch);
  append_branch(fn, latch, build_compare(builder, ICMP_EQ, counter, last), exit, block_of(fn, counter));
}

/* From the open block `entering` to `exit`. */
static void build_nest(const Nest *nest, Block entering, Block exit) {
  Function *fn = nest->fn;
  Expressions *all = &nest->evolutions->expressions;
  Block old = nest->inner->header, rows = block_create(fn, exit), columns = block_create(fn, exit),
        next_row = block_create(fn, exit);
  Rebuilder rebuilder = {.nest = nest, .cloner = {.fn = fn, .arena = nest->arena}};
  rebuilder.row = open_counter(fn, rows, entering);
  rebuilder.column = open_counter(fn, columns, rows);
  Metadata location = notes_of(fn, block_terminator(fn, old))->location;
  rebuilder.setup = (Builder){fn, position_before_terminator(fn, entering), location};
  rebuilder.body = (Builder){fn, position_at_end(columns), location};
  FOR_EACH_INSTRUCTION (value, fn, old) {
    if (is_terminator(fn, value) || plane_of(nest, value).start) continue;
    for (uint32_t i = 0; i < operand_count(fn, value); i++) redo(&rebuilder, operand(fn, value, i));
    clone_instruction(&rebuilder.cloner, value, rebuilder.body.position);
  }
  close_counter(&rebuilder.body, rebuilder.column,
                emit_expression(&rebuilder.setup, all, nest->outer_count, TYPE_I64), next_row);
  rebuilder.body.position = position_at_end(next_row);
  close_counter(&rebuilder.body, rebuilder.row,
                emit_expression(&rebuilder.setup, all, nest->inner_count, TYPE_I64), exit);
}

static void keep_stores_of(const Nest *nest, const Cloner *cloner, Part part) {
  for (uint32_t i = 0; i < nest->accesses.count; i++) {
    const NestAccess *access = &nest->accesses.items[i];
    if (access->is_store && access->part != part)
      instruction_erase(nest->fn, cloned_value(cloner, access->instruction));
  }
}

static void interchange(const Nest *nest) {
  Function *fn = nest->fn;
  const Loop *outer = nest->outer;
  Block first = loop_ensure_preheader(fn, outer, nest->arena),
        last = block_split(fn, block_terminator(fn, first));
  Block exit = edge_target(fn, loop_counts(nest->evolutions, outer)->exits[0].edge),
        middle = block_create(fn, last);
  Cloner cloner = {.fn = fn, .arena = nest->arena};
  clone_blocks(&cloner, outer->blocks, outer->block_count, middle);
  Block header = cloned_block(&cloner, outer->header), latch = cloned_block(&cloner, loop_latch(fn, outer));
  edges_retarget(fn, first, last, header);
  phis_rename_predecessor(fn, header, last, first);
  phis_remove_edge(fn, exit, latch);
  edges_retarget(fn, latch, exit, middle);
  build_nest(nest, middle, last);
  keep_stores_of(nest, &cloner, BEFORE);
  keep_stores_of(nest, &(Cloner){.fn = fn}, AFTER);
}

static bool interchange_one(PassContext *context, Function *fn) {
  const Loops *forest = loops_of(context, fn);
  Evolutions *evolutions = nullptr;
  for (uint32_t i = 0; i < forest->count && !forest->has_irreducible_cycle; i++) {
    const Loop *inner = forest->loops[i];
    if (inner->block_count != 1 || !inner->parent) continue;
    if (!evolutions) evolutions = evolutions_create(fn, dominators_of(context, fn), forest, context->scratch);
    Nest nest = {.fn = fn,
                 .arena = context->scratch,
                 .evolutions = evolutions,
                 .inner = inner,
                 .outer = inner->parent,
                 .fuel = LIMIT_INTERCHANGE_SIZE};
    if (!can_interchange(&nest) ||
        !edge_can_split(fn, loop_entering_block(fn, nest.outer), nest.outer->header))
      continue;
    remark(context, fn, notes_of(fn, block_terminator(fn, inner->header))->location, REMARK_PASSED,
           "Interchanged", "loop interchanged with the loop around it");
    interchange(&nest);
    return true;
  }
  return false;
}

bool interchange_loops(PassContext *context, Function *fn) {
  uint32_t count = 0;
  while (count < LIMIT_INTERCHANGES && REWRITE(context, interchange_one(context, fn))) count++;
  return count;
}
