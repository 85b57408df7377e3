/* A loop as a state and a step function.
 *
 * The state is the header's phis, less the inductions, which are functions of the iteration's number. One
 * iteration maps the state to its `next` formulas, performs the stores, and perhaps leaves early. */
#pragma once

#include "vector/formula.h"

typedef struct State {
  Value phi;           /* None for a state of a Cell, whose start is poison. */
  Value start, result; /* The phi's operands from outside and from the latch. */
  Formula self, next;
} State;

typedef struct Store {
  Value instruction;
  Formula address, value, mask; /* A null mask means always. */
} Store;

/* A fixed place that the loop stores to, as in `*best = i`. Vector code keeps it in states instead, and
 * stores when it ends. */
typedef struct Cell {
  Value store, pointer;
  Formula contents;   /* A state. */
  Formula is_written; /* Another, or `always`. */
  bool is_read;       /* So that `contents` must start from memory. */
  bool is_merged;     /* Its accesses differ in their alias metadata. */
  uint8_t align_log2;
} Cell;

typedef struct Model {
  Function *fn;
  Arena *arena;
  Formulas *formulas;
  const Loop *loop; /* The scalar loop that the model stands for. */
  Block entering, latch;
  Type index_type; /* Of iteration numbers. */

  Array(State) states;
  Array(Store) stores;
  Array(Cell) cells;
  Formula leaves; /* Whether an iteration takes an exit that cannot be counted. */

  /* If set, the rest is right only if this holds of the state at the start. It then holds throughout. */
  Formula precondition;
  /* Vector code may begin only at an iteration for which these hold. Each is safe to evaluate if the earlier
   * ones do. */
  Array(Formula) awaited;

  /* No counted exit is taken before this iteration of `loop`. Null if there is no such exit. */
  Expression last_iteration;
  Block final_exit; /* Where the latch leads then, if its test is the only one counted. */
  /* With a final exit, the model's iterations in all; 0 if that does not fit. */
  Expression iterations;
  uint64_t most_iterations; /* A constant bound; UINT64_MAX if there is none. */

  /* Several iterations of the model make one of `loop`, so scalar code cannot take over midway. */
  bool is_reshaped;
  Expression row_length; /* Of a flattened nest. */

  bool is_parallel; /* The source promises that no iteration depends on another's memory. */

  const char *obstacle; /* Why the loop stays scalar, in the programmer's terms. */
} Model;

/* Notes the obstacle, and gives false to return. */
static inline bool refuse(Model *model, const char *obstacle) {
  model->obstacle = obstacle;
  return false;
}

static inline Expressions *model_expressions(const Model *model) {
  return &model->formulas->evolutions->expressions;
}
static inline bool model_leaves_early(const Model *model) { return model->leaves != model->formulas->never; }

/* The value from which the model's own steps have led to whatever the state holds; none if that is unknown.
 */
static inline Value known_start(const Model *model, uint32_t state) {
  return model->states.items[state].phi && !model->awaited.count ? model->states.items[state].start
                                                                 : NO_VALUE;
}

/* The evolution of a phi of the loop's header that is an induction; otherwise null. */
Evolution induction_of(const Model *model, const Loop *loop, Value phi);
bool exit_is_counted(const Model *model, const LoopExit *exit);
/* In their alignment and metadata, so that one may stand for both. */
bool stores_are_alike(const Function *fn, Value a, Value b);
/* Looks through the phis with one operand that close loops. */
Value through_closing_phis(const Function *fn, Value value);

/* Gives its `self`, or null if there are too many. */
Formula model_add_state(Model *model, Type type, State state);
/* A model that shares the formulas, but can be rewritten by itself. */
Model model_copy(const Model *model);
/* All that the states' updates are made of. */
FormulaSet model_updates(const Model *model);
/* Rewrites the updates, the stores and the exit condition. */
void model_rewrite(Model *model, Rewriter *rewriter);

/* Describes an innermost loop. */
bool model_build(Model *model, Evolutions *evolutions, const Loop *loop, Arena *arena);

/* These two give a model with more and smaller iterations, if the loop has no early exit. */

/* Undoes unrolling: a body that applies one step to several neighbouring elements becomes that step. */
bool model_reroll(const Model *model, Model *rerolled);
/* Takes in the loop around it, if that only strings contiguous rows together. */
bool model_flatten(const Model *model, Model *flat);
