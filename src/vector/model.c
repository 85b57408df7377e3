/* Builds the model of an innermost loop, turning its control flow into selects.
 *
 * Both a phi's value and a block's mask come from one descent through the branches above them, so the selects
 * nest exactly as the branches did. Exits play no part in that: vector code only ever keeps the work of
 * iterations that stay in the loop. */
#include "vector/model.h"

#include "analysis/alias.h"
#include "pass/limits.h"
#include "vector/cells.h"

typedef struct Translator {
  Model *model;
  const LoopCounts *counts;
  Map formula_ids;         /* By Value. */
  bool is_last_store_read; /* Some load has to come after it. */
  CellTracker cells;
} Translator;

static bool is_lane_type(const Module *module, Type type) {
  if (type_is_integer(module, type)) return type_width(module, type) <= 64;
  return type == TYPE_PTR || (type >= TYPE_HALF && type <= TYPE_DOUBLE);
}

/* Whether a vector of the type is laid out like an array. */
static bool is_memory_type(Type type) { return type == TYPE_PTR || type_packs_as_data(type); }

static Formula formula_of(Translator *translator, Value value) {
  Formulas *all = translator->model->formulas;
  uint32_t id = map_get(&translator->formula_ids, value);
  return id ? all->rows.items[id] : formula_invariant(all, value);
}

static Evolution emittable_evolution(const Model *model, const Loop *loop, Value value) {
  Type type = type_of(model->fn, value);
  Evolution evolution =
      type == TYPE_I1 ? (Evolution){} : evolution_of(model->formulas->evolutions, loop, value);
  bool lacks_base =
      evolution.start && type == TYPE_PTR && !expression_base(model_expressions(model), evolution.start);
  return lacks_base ? (Evolution){} : evolution;
}

Evolution induction_of(const Model *model, const Loop *loop, Value phi) {
  return is_lane_type(model->fn->module, type_of(model->fn, phi)) ? emittable_evolution(model, loop, phi)
                                                                  : (Evolution){};
}

Value through_closing_phis(const Function *fn, Value value) {
  while (opcode_of(fn, value) == OP_PHI && operand_count(fn, value) == 1) value = operand(fn, value, 0);
  return value;
}

Formula model_add_state(Model *model, Type type, State state) {
  if (model->states.count == MAX_STATES) return nullptr;
  state.self = formula_state(model->formulas, type, model->states.count);
  array_push(model->arena, &model->states, state);
  return state.self;
}

/* Control flow */

/* Finds what arrives at `target`: the operands of `phi`, or without one, whether anything does. */
typedef struct Descent {
  Translator *translator;
  Block target;
  Value phi;
  Map done;
} Descent;

static Formula descend(Descent *descent, Block block);

/* Null stands for "does not matter". */
static Formula descend_edge(Descent *descent, Block source, Block successor) {
  const Model *model = descent->translator->model;
  const Dominators *tree = model->formulas->evolutions->tree;
  if (!loop_contains(model->loop, successor)) return nullptr;
  if (successor == descent->target)
    return descent->phi ? formula_of(descent->translator, phi_value_from(model->fn, descent->phi, source))
                        : model->formulas->always;
  if (successor != model->loop->header &&
      dominator_node(tree, successor)->order < dominator_node(tree, descent->target)->order)
    return descend(descent, successor);
  return descent->phi ? nullptr : model->formulas->never;
}

static Formula choose(Formulas *all, Formula condition, Formula if_true, Formula if_false) {
  if (if_true && if_false) return formula_select(all, condition, if_true, if_false);
  return if_true ? if_true : if_false;
}

static Formula case_test(Translator *translator, Value terminator, uint32_t position) {
  const Function *fn = translator->model->fn;
  Formula subject = formula_of(translator, operand(fn, terminator, 0));
  return formula_compare(translator->model->formulas, ICMP_EQ, subject,
                         formula_of(translator, operand(fn, terminator, position)));
}

static Formula descend(Descent *descent, Block block) {
  Translator *translator = descent->translator;
  Formulas *all = translator->model->formulas;
  const Function *fn = all->fn;
  uint32_t done = map_get(&descent->done, block);
  if (done) return all->rows.items[done - 1];

  Value terminator = block_terminator(fn, block);
  Opcode op = opcode_of(fn, terminator);
  Formula result = descend_edge(descent, block, label_operand(fn, terminator, op != OP_JUMP));
  if (op == OP_BRANCH) {
    Formula if_false = descend_edge(descent, block, label_operand(fn, terminator, 2));
    result = choose(all, formula_of(translator, operand(fn, terminator, 0)), result, if_false);
  }
  for (uint32_t i = 2; op == OP_SWITCH && i < operand_count(fn, terminator); i += 2)
    result = choose(all, case_test(translator, terminator, i),
                    descend_edge(descent, block, label_operand(fn, terminator, i + 1)), result);
  map_set(all->arena, &descent->done, block, 1 + (result ? result->id : 0));
  return result;
}

static Formula block_mask(Translator *translator, Block block) {
  const Model *model = translator->model;
  if (dominates(model->formulas->evolutions->tree, block, model->latch)) return model->formulas->always;
  return descend(&(Descent){.translator = translator, .target = block}, model->loop->header);
}

static Formula translate_phi(Translator *translator, Value phi) {
  Block block = block_of(translator->model->fn, phi);
  Block above = immediate_dominator(translator->model->formulas->evolutions->tree, block);
  return descend(&(Descent){.translator = translator, .target = block, .phi = phi}, above);
}

static Formula exit_test(Translator *translator, const LoopExit *exit) {
  Formulas *all = translator->model->formulas;
  if (exit->condition) {
    Formula condition = formula_of(translator, exit->condition);
    return exit->leaves_if ? condition : formula_not(all, condition);
  }
  Value terminator = use_user(all->fn, exit->edge);
  uint32_t position = use_position(all->fn, exit->edge);
  if (position > 1) return case_test(translator, terminator, position - 1);
  Formula any_case = all->never;
  for (uint32_t i = 2; i < operand_count(all->fn, terminator); i += 2)
    any_case = formula_or(all, any_case, case_test(translator, terminator, i));
  return formula_not(all, any_case);
}

bool exit_is_counted(const Model *model, const LoopExit *exit) {
  return exit->count && exit->count->width <= type_width(model->fn->module, model->index_type);
}

static void translate_exits(Translator *translator, Block block, Formula mask) {
  Model *model = translator->model;
  Formulas *all = model->formulas;
  for (uint32_t i = 0; i < translator->counts->exit_count; i++) {
    const LoopExit *exit = &translator->counts->exits[i];
    if (edge_source(model->fn, exit->edge) != block || exit_is_counted(model, exit)) continue;
    model->leaves = formula_or(all, model->leaves, formula_and(all, mask, exit_test(translator, exit)));
    all->is_after_exit = true;
  }
}

/* Instructions */

/* Splits a getelementptr into steps of one index each. */
static Formula translate_address(Translator *translator, Value gep) {
  Formulas *all = translator->model->formulas;
  Function *fn = all->fn;
  Module *module = fn->module;
  Type index_type = translator->model->index_type, stepped = operation_of(fn, gep)->source_type;
  if (!type_has_fixed_size(module, stepped)) return nullptr;
  Formula address = formula_of(translator, operand(fn, gep, 0));
  for (uint32_t i = 1; i < operand_count(fn, gep); i++) {
    Formula index = formula_of(translator, operand(fn, gep, i));
    Operation step = {.op = OP_GEP, .type = TYPE_PTR, .source_type = TYPE_I8};
    uint64_t field = 0;
    if (i > 1 && type_is_tight_vector(module, stepped)) return nullptr;
    if (i > 1 && type_kind(module, stepped) == KIND_STRUCT) {
      value_as_unsigned(fn, index->value, &field);
      index = formula_constant(
          all, constant_unsigned(module, index_type, type_layout(module, stepped)->offsets[field]));
      stepped = type_element(module, stepped, field);
    } else {
      step.source_type = stepped = i > 1 ? type_element(module, stepped, 0) : stepped;
    }
    if (!constant_is_zero(module, formula_as_constant(all, index)))
      address = formula_operation(all, step, (Formula[]){address, index}, 2, nullptr);
  }
  return address;
}

static Formula translate_operation(Translator *translator, Value value, Formula mask) {
  Model *model = translator->model;
  const Function *fn = model->fn;
  Operation operation = *operation_of(fn, value);
  uint32_t count = operation.op == OP_CALL ? call_input_count(fn, value) : operand_count(fn, value);
  if (operation.op == OP_CALL) {
    if (!intrinsic_has(operation.intrinsic, INTRINSIC_IS_LANEWISE) || call_shape_of(fn, value)->bundle_count)
      return nullptr;
    operation = (Operation){
        .op = OP_CALL, .flags = operation.flags, .intrinsic = operation.intrinsic, .type = operation.type};
  } else if (opcode_form(operation.op) == FORM_OTHER && operation.op != OP_SELECT) {
    return nullptr;
  }
  Formula operands[MAX_FORMULA_OPERANDS];
  for (uint32_t i = 0; i < count; i++) operands[i] = formula_of(translator, operand(fn, value, i));
  return formula_operation(model->formulas, operation, operands, count, mask);
}

/* Stores on other paths need not come before a load. */
static Formula translate_load(Translator *translator, Value load, Formula mask) {
  const Model *model = translator->model;
  Formulas *all = model->formulas;
  Formula contents = read_cell(&translator->cells, load, mask);
  if (contents) return contents;
  uint32_t count = model->stores.count;
  while (count && model->stores.items[count - 1].mask &&
         formula_and(all, model->stores.items[count - 1].mask, mask) == all->never)
    count--;
  translator->is_last_store_read |= count == model->stores.count;
  return formula_load(all, load, formula_of(translator, operand(model->fn, load, 0)), mask, count);
}

bool stores_are_alike(const Function *fn, Value a, Value b) {
  return operation_equal(*operation_of(fn, a), *operation_of(fn, b)) &&
         notes_of(fn, a)->attachments == notes_of(fn, b)->attachments;
}

/* Stores to one place with nothing between them, as in the arms of a branch, become one. */
static void translate_store(Translator *translator, Value instruction, Formula mask) {
  Model *model = translator->model;
  Formulas *all = model->formulas;
  const Function *fn = model->fn;
  Store store = {instruction, formula_of(translator, operand(fn, instruction, 1)),
                 formula_of(translator, operand(fn, instruction, 0)), mask};
  if (write_cell(&translator->cells, instruction, store.value, mask)) return;
  const Store *last =
      model->stores.count && !translator->is_last_store_read ? &array_last(&model->stores) : nullptr;
  if (last && last->address == store.address && formula_type(last->value) == formula_type(store.value) &&
      stores_are_alike(fn, last->instruction, instruction)) {
    store.value = formula_select(all, mask, store.value, last->value);
    store.mask = last->mask ? formula_or(all, last->mask, mask) : all->always;
    model->stores.count--;
  }
  if (store.mask == all->always) store.mask = nullptr;
  array_push(model->arena, &model->stores, store);
  translator->is_last_store_read = false;
}

static Formula translate_value(Translator *translator, Value value, Formula mask) {
  Model *model = translator->model;
  Function *fn = model->fn;
  Evolution evolution = emittable_evolution(model, model->loop, value);
  if (evolution.start) return formula_affine(model->formulas, type_of(fn, value), evolution, nullptr, value);
  switch (opcode_of(fn, value)) {
  case OP_LOAD: return translate_load(translator, value, mask);
  case OP_GEP: return translate_address(translator, value);
  case OP_PHI:
    if (block_of(fn, value) != model->loop->header) return translate_phi(translator, value);
    return model_add_state(model, type_of(fn, value),
                           (State){.phi = value,
                                   .start = phi_value_from(fn, value, model->entering),
                                   .result = phi_value_from(fn, value, model->latch)});
  default: return translate_operation(translator, value, mask);
  }
}

static bool is_mere_hint(const Function *fn, Value value) {
  return intrinsic_of(fn, value) == INTRINSIC_ASSUME ||
         intrinsic_of(fn, value) == INTRINSIC_NOALIAS_SCOPE_DECL;
}

static bool translate_block(Translator *translator, Block block) {
  Model *model = translator->model;
  const Function *fn = model->fn;
  Formula mask = block_mask(translator, block);
  FOR_EACH_INSTRUCTION (value, fn, block) {
    if (is_terminator(fn, value) || is_mere_hint(fn, value)) continue;
    if (opcode_of(fn, value) == OP_STORE) {
      translate_store(translator, value, mask);
      continue;
    }
    Formula formula = translate_value(translator, value, mask);
    if (!formula) return refuse(model, "it has an operation that has no vector form");
    map_set(model->arena, &translator->formula_ids, value, formula->id);
  }
  translate_exits(translator, block, mask);
  return true;
}

Model model_copy(const Model *model) {
  Model copy = *model;
  copy.states.items = arena_copy(model->arena, model->states.items, model->states.count * sizeof(State));
  copy.stores.items = arena_copy(model->arena, model->stores.items, model->stores.count * sizeof(Store));
  copy.states.capacity = copy.states.count;
  copy.stores.capacity = copy.stores.count;
  return copy;
}

FormulaSet model_updates(const Model *model) {
  FormulaSet used = {};
  for (uint32_t i = 0; i < model->states.count; i++)
    formula_set_add(model->formulas, &used, model->states.items[i].next);
  return used;
}

/* Loads on every path */

void model_rewrite(Model *model, Rewriter *rewriter) {
  for (uint32_t i = 0; i < model->states.count; i++)
    model->states.items[i].next = formula_rewrite(rewriter, model->states.items[i].next);
  for (uint32_t i = 0; i < model->stores.count; i++) {
    Store *store = &model->stores.items[i];
    store->address = formula_rewrite(rewriter, store->address);
    store->value = formula_rewrite(rewriter, store->value);
    if (store->mask) store->mask = formula_rewrite(rewriter, store->mask);
  }
  model->leaves = formula_rewrite(rewriter, model->leaves);
}

typedef struct Coverage {
  Formulas *all;
  Map masks; /* By address and type: the paths on which it is loaded before any exit. */
} Coverage;

static uint64_t place_key(Formula load) { return map_key_pair(load->operands[0]->id, formula_type(load)); }

static Formula unmask_if_covered(void *state, Formula formula) {
  const Coverage *coverage = state;
  Formulas *all = coverage->all;
  if (formula->kind != FORMULA_LOAD || !formula->mask ||
      map_get(&coverage->masks, place_key(formula)) != all->always->id)
    return formula;
  return formula_load(all, formula->value, formula->operands[0], all->always, formula->number);
}

/* An address that every path loads from needs no mask on any. */
static void unmask_covered_loads(Model *model) {
  Formulas *all = model->formulas;
  all->is_after_exit = false;
  Coverage coverage = {.all = all};
  bool has_mask = false;
  for (uint32_t i = 1, count = all->rows.count; i < count; i++) {
    Formula load = all->rows.items[i];
    if (load->kind != FORMULA_LOAD || load->follows_exit) continue;
    uint32_t earlier = map_get(&coverage.masks, place_key(load));
    Formula paths = load->mask ? formula_or(all, earlier ? all->rows.items[earlier] : all->never, load->mask)
                               : all->always;
    map_set(all->arena, &coverage.masks, place_key(load), paths->id);
    has_mask |= load->mask != nullptr;
  }
  if (has_mask)
    model_rewrite(model, &(Rewriter){.all = all, .replace = unmask_if_covered, .state = &coverage});
}

/* The loop as a whole */

static const char *obstacle_in(const Function *fn, Value value) {
  Opcode op = opcode_of(fn, value);
  if (is_mere_hint(fn, value)) return nullptr;
  if (is_call(fn, value) && !intrinsic_has(intrinsic_of(fn, value), INTRINSIC_IS_LANEWISE))
    return "it calls a function; make the function visible for inlining, or for a math function use "
           "-fno-math-errno";
  if (is_terminator(fn, value) && op != OP_JUMP && op != OP_BRANCH && op != OP_SWITCH)
    return "its control flow is computed";
  if (effects_of(fn, value) & (EFFECT_READS | EFFECT_WRITES)) {
    if (!is_plain_access(fn, value)) return "it has a volatile or atomic access";
    if (!is_memory_type(access_type(fn, value))) return "it loads or stores a type that vectors cannot hold";
  }
  for (uint32_t i = 0; i <= operand_count(fn, value); i++) {
    Type type = type_of(fn, i ? operand(fn, value, i - 1) : value);
    if (type != TYPE_VOID && type != TYPE_LABEL && !is_lane_type(fn->module, type))
      return "it works on a type that vectors cannot hold";
  }
  return nullptr;
}

/* A quick look that spares most loops the analysis. */
static bool screen(Model *model) {
  uint32_t size = 0;
  if (!model->entering || !model->latch)
    return refuse(model, "it has several ways in or several ways back to its top");
  FOR_EACH_LOOP_BLOCK (block, model->loop) {
    const Dominators *tree = model->formulas->evolutions->tree;
    FOR_EACH_SUCCESSOR (successor, model->fn, block) {
      bool goes_back = dominator_node(tree, successor)->order <= dominator_node(tree, block)->order;
      if (goes_back && successor != model->loop->header && loop_contains(model->loop, successor))
        return refuse(model, "it has a cycle inside");
      size++;
    }
    FOR_EACH_INSTRUCTION (value, model->fn, block) {
      const char *obstacle = obstacle_in(model->fn, value);
      if (obstacle) return refuse(model, obstacle);
      if (++size > LIMIT_VECTOR_BODY) return refuse(model, "its body is too long");
    }
  }
  return model->loop->block_count <= LIMIT_VECTOR_BLOCKS || refuse(model, "it has too many branches");
}

static bool is_in_group(const Module *module, Metadata groups, Metadata group) {
  for (uint32_t i = 0; i < metadata_operand_count(module, groups); i++)
    if (metadata_operand(module, groups, i) == group) return true;
  return groups == group;
}

/* As after `#pragma omp simd`: each access belongs to a group that the loop lists as parallel. */
static bool is_parallel(const Model *model) {
  const Function *fn = model->fn;
  Metadata parallel = loop_hint(fn->module, loop_id(fn, model->loop), "llvm.loop.parallel_accesses");
  FOR_EACH_LOOP_BLOCK (block, model->loop)
    FOR_EACH_INSTRUCTION (value, fn, block) {
      bool is_covered = !is_plain_access(fn, value);
      for (uint32_t i = 1; i < metadata_operand_count(fn->module, parallel); i++)
        is_covered |= is_in_group(fn->module, attachment_of(fn, value, ATTACHMENT_ACCESS_GROUP),
                                  metadata_operand(fn->module, parallel, i));
      if (!is_covered) return false;
    }
  return true;
}

static void count_iterations(Model *model, const LoopCounts *counts) {
  Expressions *expressions = model_expressions(model);
  uint32_t width = type_width(model->fn->module, model->index_type), counted = 0;
  const LoopExit *final = nullptr;
  for (uint32_t i = 0; i < counts->exit_count; i++) {
    const LoopExit *exit = &counts->exits[i];
    if (!exit_is_counted(model, exit)) continue;
    Expression count = counts->exit_count > 1 ? expression_freeze(expressions, exit->count) : exit->count;
    count = expression_resize(expressions, count, width, AS_UNSIGNED);
    model->last_iteration =
        counted++ ? expression_extreme(expressions, EXPRESSION_MIN, AS_UNSIGNED, model->last_iteration, count)
                  : count;
    final = exit;
  }
  model->most_iterations = counts->most + (counts->most < UINT64_MAX);
  if (counted && !model->last_iteration) model->most_iterations = 0;
  if (counted != 1 || final->is_lower_bound || edge_source(model->fn, final->edge) != model->latch) return;
  model->iterations = counts->exit_count > 1
                          ? expression_offset(expressions, model->last_iteration, 1)
                          : trip_count(model->formulas->evolutions, model->loop, final->count, width);
  if (model->iterations) model->final_exit = edge_target(model->fn, final->edge);
}

bool model_build(Model *model, Evolutions *evolutions, const Loop *loop, Arena *arena) {
  Function *fn = evolutions->fn;
  *model = (Model){
      .fn = fn,
      .arena = arena,
      .formulas = formulas_create(evolutions, loop, arena),
      .loop = loop,
      .entering = loop_entering_block(fn, loop),
      .latch = loop_latch(fn, loop),
      .index_type = pointer_index_type(fn->module, TYPE_PTR),
  };
  if (!screen(model)) return false;
  Translator translator = {.model = model, .counts = loop_counts(evolutions, loop)};
  if (!translator.counts->exit_count) return refuse(model, "it never ends");
  count_iterations(model, translator.counts);
  if (!model->most_iterations) return refuse(model, "the number of its iterations is too complex");

  model->is_parallel = is_parallel(model);
  model->leaves = model->formulas->never;
  translator.cells = find_cells(model);
  FOR_EACH_LOOP_BLOCK (block, loop)
    if (!translate_block(&translator, block)) return false;
  for (uint32_t i = 0; i < model->states.count; i++)
    if (model->states.items[i].phi)
      model->states.items[i].next = formula_of(&translator, model->states.items[i].result);
  if (!close_cells(&translator.cells)) return false;
  unmask_covered_loads(model);
  return true;
}
