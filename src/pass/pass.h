/* What a pass is, and what the pipeline gives it.
 *
 * A pass takes valid IR, which may have unreachable blocks, leaves valid IR, and returns whether it changed
 * anything. Analyses notice by themselves when the control-flow graph has changed. */
#pragma once

#include "analysis/loops.h"
#include "ir/ir.h"

typedef struct PassOptions {
  unsigned speed_level;                                 /* 0 to 3; 2 for an explicit list of passes. */
  unsigned size_level;                                  /* 1 for -Os, 2 for -Oz. */
  unsigned force_vector_width, force_vector_interleave; /* 0 leaves the choice to the cost model. */
  bool disable_loop_vectorization, disable_slp_vectorization, disable_unrolling; /* Unless a hint asks. */
} PassOptions;

typedef enum RemarkKind { REMARK_PASSED, REMARK_MISSED, REMARK_ANALYSIS, REMARK_WARNING } RemarkKind;

typedef struct Remark {
  RemarkKind kind;
  const char *pass, *name; /* Such as "loop-vectorize" and "Vectorized". */
  const Function *fn;
  Metadata location; /* A DILocation, or none. */
  String message;
} Remark;

typedef struct PassContext {
  Module *module;
  const PassOptions *options;
  const char *pass_name;
  String parameters; /* What stood between < and > in the pipeline. */
  Arena *scratch;    /* Released when the pass returns. */

  uint64_t rewrites_left; /* See REWRITE. */

  /* For a pass that is listed with PASS_CALLEES_FIRST: the order in which functions are being visited. */
  struct CallGraph *call_graph;

  /* Null unless someone listens. */
  void (*deliver_remark)(void *state, const Remark *remark);
  void *remark_state;
  bool wants_remarks; /* Of other kinds than warnings. */

  /* The cache behind `dominators_of` and `loops_of`. */
  Arena analysis_arena;
  const Function *analyzed;
  uint32_t analyzed_version;
  const Dominators *dominators;
  const Loops *loops;
  const Loops *simple_loops; /* The same, if `simplify_loops` has nothing more to do. */
} PassContext;

/* Evaluates a step that returns whether it rewrote something, unless bisection has stopped the pass. The
 * steps that a pass marks so are the units in which a fault can be located, and any of them may be its last.
 */
#define REWRITE(context, step) ((context)->rewrites_left && (step) && ((context)->rewrites_left--, true))

/* Whether the name is among the pass's parameters, which are apart by semicolons. */
static inline bool has_parameter(const PassContext *context, const char *name) {
  for (String rest = context->parameters; rest.length;)
    if (string_is(string_split(&rest, ';'), name)) return true;
  return false;
}

/* 0 for speed, 1 for -Os and 2 for -Oz, by the options or the function's attributes. */
static inline unsigned size_level_of(const PassContext *context, const Function *fn) {
  if (function_has(fn, ATTRIBUTE_MINSIZE)) return 2;
  return MAX(context->options->size_level, (unsigned)function_has(fn, ATTRIBUTE_OPTSIZE));
}

/* Up to date with the control-flow graph. An outdated result stays readable until `forget_analyses`. */
const Dominators *dominators_of(PassContext *context, const Function *fn);
const Loops *loops_of(PassContext *context, const Function *fn);
/* `erase_unreachable_blocks` by way of the dominators, which stay valid: for when those are needed next. */
bool prune_unreachable(PassContext *context, Function *fn);
/* The pipeline calls this between functions, and a module pass may too. */
void forget_analyses(PassContext *context);

[[gnu::format(printf, 6, 7)]] void remark(PassContext *context, const Function *fn, Metadata location,
                                          RemarkKind kind, const char *name, const char *format, ...);

#define FUNCTION_PASS(name, entry, ...) bool entry(PassContext *context, Function *fn);
#define MODULE_PASS(name, entry, ...) bool entry(PassContext *context);
#include "pass/passes.def"
