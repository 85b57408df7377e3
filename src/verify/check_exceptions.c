/* The rules of both models of exception handling: landing pads, and funclets. */
#include "verify/verifying.h"

/* The pad that begins a block, or none. */
static Value pad_of(const Function *fn, Block block) {
  Value first = block_first(fn, block);
  while (opcode_of(fn, first) == OP_PHI) first = next_instruction(fn, first);
  return opcode_has(opcode_of(fn, first), OPCODE_PAD) ? first : NO_VALUE;
}

static bool is_funclet(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_CATCHPAD || opcode_of(fn, value) == OP_CLEANUPPAD;
}

/* The pad within which another stands; none for the function itself. */
static Value parent_of(const Function *fn, Value pad) {
  if (opcode_of(fn, pad) == OP_LANDINGPAD || is_constant(fn, operand(fn, pad, 0))) return NO_VALUE;
  return operand(fn, pad, 0);
}

/* The operand by which a terminator unwinds, or none. */
static Use unwind_edge(const Function *fn, Value terminator) {
  switch (opcode_of(fn, terminator)) {
  case OP_INVOKE: return operand_use(fn, terminator, operand_count(fn, terminator) - 2);
  case OP_CLEANUPRET: return operand_count(fn, terminator) > 1 ? operand_use(fn, terminator, 1) : NO_USE;
  case OP_CATCHSWITCH:
    return operation_of(fn, terminator)->has_unwind_label ? operand_use(fn, terminator, 1) : NO_USE;
  default: return NO_USE;
  }
}

static void check_unwind_target(Verifier *verifier, Value terminator) {
  const Function *fn = verifier->fn;
  Use edge = unwind_edge(fn, terminator);
  if (!edge) return;
  Value pad = pad_of(fn, edge_target(fn, edge));
  require(verifier, pad, "the block that is unwound to must begin with an exception pad");
  require(verifier, opcode_of(fn, terminator) == OP_INVOKE || opcode_of(fn, pad) != OP_LANDINGPAD,
          "only 'invoke' can unwind to a 'landingpad'");
}

static void check_exception_type(Verifier *verifier, Type type) {
  if (!verifier->exception_type) verifier->exception_type = type;
  require(verifier, type == verifier->exception_type, "all exceptions in a function must have one type");
}

static void check_landing_pad(Verifier *verifier, Value pad) {
  const Function *fn = verifier->fn;
  require(verifier, operand_count(fn, pad) || operation_of(fn, pad)->is_cleanup,
          "a 'landingpad' needs a clause or 'cleanup'");
  check_exception_type(verifier, type_of(fn, pad));
  for (uint32_t i = 0; i < operand_count(fn, pad); i++) {
    TypeKind kind = type_kind(fn->module, operand_type(fn, pad, i));
    require(verifier, is_constant(fn, operand(fn, pad, i)) && (kind == KIND_POINTER || kind == KIND_ARRAY),
            "a clause must be a constant pointer or array");
  }
}

static void check_catch_switch(Verifier *verifier, Value dispatch) {
  const Function *fn = verifier->fn;
  uint32_t first_handler = operation_of(fn, dispatch)->has_unwind_label ? 2 : 1;
  require(verifier, first_handler < operand_count(fn, dispatch), "a 'catchswitch' needs a handler");
  for (uint32_t i = first_handler; i < operand_count(fn, dispatch); i++)
    require(verifier, opcode_of(fn, pad_of(fn, label_operand(fn, dispatch, i))) == OP_CATCHPAD,
            "each handler must begin with a 'catchpad'");
}

static void check_first_operand(Verifier *verifier, Value instruction, Opcode expected) {
  require(verifier, opcode_of(verifier->fn, operand(verifier->fn, instruction, 0)) == expected,
          "the token must be that of a '%s'", opcode_table[expected].keyword);
}

void check_exception_instruction(Verifier *verifier, Value instruction) {
  const Function *fn = verifier->fn;
  Opcode op = opcode_of(fn, instruction);
  if (opcode_has(op, OPCODE_PAD) || op == OP_RESUME)
    require(verifier, function_global(fn)->personality, "'%s' needs a function with a personality",
            opcode_table[op].keyword);
  verifier->has_pads |= opcode_has(op, OPCODE_PAD);
  check_unwind_target(verifier, instruction);
  if (op == OP_CLEANUPPAD || op == OP_CATCHSWITCH) {
    Value parent = operand(fn, instruction, 0);
    require(verifier,
            is_funclet(fn, parent) || (type_of(fn, parent) == TYPE_TOKEN && value_is_zero(fn, parent)),
            "a pad must be within a 'catchpad', a 'cleanuppad' or none");
  }
  switch (op) {
  case OP_RESUME: check_exception_type(verifier, operand_type(fn, instruction, 0)); break;
  case OP_LANDINGPAD: check_landing_pad(verifier, instruction); break;
  case OP_CATCHSWITCH: check_catch_switch(verifier, instruction); break;
  case OP_CATCHPAD: check_first_operand(verifier, instruction, OP_CATCHSWITCH); break;
  case OP_CATCHRET: check_first_operand(verifier, instruction, OP_CATCHPAD); break;
  case OP_CLEANUPRET: check_first_operand(verifier, instruction, OP_CLEANUPPAD); break;
  default: break;
  }
}

/* Edges into pads. These rules run once every instruction is known to be well formed. */

/* By Value. */
typedef struct PadExit {
  Value target; /* The pad that this one unwinds to, or the pad itself if it unwinds to the caller. */
  uint32_t walk;
} PadExit;

static void record_exit(Verifier *verifier, PadExit *exits, Value pad, Value target) {
  require(verifier, !exits[pad].target || exits[pad].target == target,
          "all edges that unwind out of a pad must lead to the same place");
  exits[pad].target = target;
}

/* The innermost pad in which an unwinding terminator stands, or none. */
static Value enclosing_pad(const Function *fn, Value terminator) {
  uint32_t first, count;
  if (opcode_of(fn, terminator) == OP_CATCHSWITCH) return terminator;
  if (opcode_of(fn, terminator) == OP_CLEANUPRET) return operand(fn, terminator, 0);
  return find_bundle(fn, terminator, "funclet", &first, &count) ? operand(fn, terminator, first) : NO_VALUE;
}

/* An edge may leave any number of pads, and enters exactly one. */
static void check_unwinding(Verifier *verifier, PadExit *exits, Value terminator, Value target) {
  const Function *fn = verifier->fn;
  Value parent = parent_of(fn, target), pad = enclosing_pad(fn, terminator);
  if (intrinsic_of(fn, terminator) && call_has(fn, terminator, SLOT_FUNCTION, ATTRIBUTE_NOUNWIND)) return;
  require(verifier, opcode_of(fn, terminator) != OP_CLEANUPRET || pad != parent,
          "'cleanupret' must leave its pad");
  for (uint32_t steps = 0; pad != parent; pad = parent_of(fn, pad), steps++) {
    require(verifier, pad, "an edge can enter only one pad");
    require(verifier, pad != target, "a pad cannot handle exceptions raised within it");
    require(verifier, steps < fn->blocks.count, "pads cannot be within each other");
    record_exit(verifier, exits, pad, target);
  }
}

static void check_edges_into(Verifier *verifier, PadExit *exits, Value pad) {
  const Function *fn = verifier->fn;
  verifier->instruction = pad;
  require(verifier, block_of(fn, pad) != fn->entry, "the entry block cannot be an exception pad");
  FOR_EACH_USE (edge, fn, block_label(fn, block_of(fn, pad))) {
    Value source = use_user(fn, edge);
    bool unwinds = unwind_edge(fn, source) == edge;
    if (opcode_of(fn, pad) == OP_CATCHPAD) {
      require(verifier, source == operand(fn, pad, 0) && !unwinds,
              "only its 'catchswitch' can lead to a 'catchpad'");
      continue;
    }
    require(verifier, unwinds, "only unwinding can lead to an exception pad");
    if (opcode_of(fn, pad) != OP_LANDINGPAD) check_unwinding(verifier, exits, source, pad);
  }
}

/* A cleanup that unwinds to the caller leaves every pad around it. */
static void check_exit_to_caller(Verifier *verifier, PadExit *exits, Value terminator) {
  const Function *fn = verifier->fn;
  verifier->instruction = terminator;
  for (Value pad = operand(fn, terminator, 0); pad && exits[pad].target != pad; pad = parent_of(fn, pad))
    record_exit(verifier, exits, pad, pad);
}

static void check_no_cycle(Verifier *verifier, PadExit *exits, Value start) {
  verifier->instruction = start;
  for (Value pad = start; pad && !exits[pad].walk && exits[pad].target != pad; pad = exits[pad].target) {
    exits[pad].walk = start;
    require(verifier, exits[exits[pad].target].walk != start, "pads cannot handle each other's exceptions");
  }
}

void check_funclets(Verifier *verifier) {
  const Function *fn = verifier->fn;
  PadExit *exits = arena_new(&fn->module->scratch, PadExit, fn->nodes.count);
  FOR_EACH_BLOCK (block, fn) {
    Value pad = pad_of(fn, block), last = block_terminator(fn, block);
    if (pad) check_edges_into(verifier, exits, pad);
    if (opcode_of(fn, last) == OP_CLEANUPRET && !unwind_edge(fn, last))
      check_exit_to_caller(verifier, exits, last);
  }
  FOR_EACH_BLOCK (block, fn) check_no_cycle(verifier, exits, pad_of(fn, block));
}
