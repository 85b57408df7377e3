/* Walks a function's body, and checks its shape: blocks, phis, and that definitions dominate their uses.
 * The rules of each instruction are checked on the way, so one walk is enough. */
#include "verify/verifying.h"

/* Of the edges from one block to the block being checked. */
typedef struct Edges {
  uint32_t count;
  uint32_t listed; /* By `phi`, which has `value` for them. */
  Value phi, value;
} Edges;

static void check_block_shape(Verifier *verifier, Block block) {
  const Function *fn = verifier->fn;
  verifier->instruction = block_terminator(fn, block);
  require(verifier, verifier->instruction, "a block is empty");
  require(verifier, is_terminator(fn, verifier->instruction), "a block must end with a terminator");
  FOR_EACH_SUCCESSOR (successor, fn, block) {
    require(verifier, successor && !block_is_erased(fn, successor), "a branch leads to an erased block");
    require(verifier, successor != fn->entry, "the entry block cannot be branched to");
  }
}

static void check_phi(Verifier *verifier, Value phi, Edges *edges, uint32_t edge_count) {
  const Function *fn = verifier->fn;
  verifier->instruction = phi;
  require(verifier, operand_count(fn, phi) == edge_count,
          "a phi needs one value for each of its block's %u incoming edges", edge_count);
  for (uint32_t i = 0; i < edge_count; i++) {
    Value value = operand(fn, phi, i);
    Edges *from = &edges[phi_block(fn, phi, i)];
    if (from->phi != phi) *from = (Edges){.count = from->count, .phi = phi, .value = value};
    require(verifier, ++from->listed <= from->count, "a phi's blocks must be its block's predecessors");
    require(verifier, from->value == value, "a phi has different values for one predecessor");
  }
}

/* `edges`, by Block, has counts of zero before and after. */
static void check_phis(Verifier *verifier, Block block, Edges *edges) {
  const Function *fn = verifier->fn;
  uint32_t edge_count = 0;
  FOR_EACH_PREDECESSOR (predecessor, fn, block) {
    edges[predecessor].count++;
    edge_count++;
  }
  FOR_EACH_PHI (phi, fn, block) check_phi(verifier, phi, edges, edge_count);
  FOR_EACH_PREDECESSOR (predecessor, fn, block) edges[predecessor].count = 0;
}

static bool is_available(const Verifier *verifier, Value definition, const UseRow *use, Block user_block) {
  const Function *fn = verifier->fn;
  const Dominators *tree = verifier->dominators;
  Block home = block_of(fn, definition), needed_in = use->incoming ? use->incoming : user_block;
  if (!tree) return verifier->is_checked[definition];
  if (!is_reachable(tree, needed_in)) return true;
  if (opcode_of(fn, definition) == OP_INVOKE) { /* Its result exists only on the normal edge. */
    Block normal = invoke_normal_block(fn, definition);
    return (use->incoming == home && user_block == normal) ||
           edge_dominates(fn, tree, home, normal, needed_in);
  }
  if (home == needed_in) return use->incoming || verifier->is_checked[definition];
  return dominates(tree, home, needed_in);
}

/* Whether an intrinsic may stand here: it has no address, but a bundle may ask for a call of it. */
static bool is_called(const Function *fn, Value user, uint32_t position) {
  if (!is_call(fn, user)) return false;
  uint32_t first, count;
  return position == operand_count(fn, user) - 1 ||
         (find_bundle(fn, user, "clang.arc.attachedcall", &first, &count) && position - first < count);
}

static void check_constant_operand(Verifier *verifier, Value user, uint32_t position, Value value) {
  const Function *fn = verifier->fn;
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
  if (row->kind == CONSTANT_INLINE_ASM) {
    require(verifier, is_call(fn, user) && position == operand_count(fn, user) - 1,
            "inline assembly can only be called");
  } else if (row->kind == CONSTANT_GLOBAL && global_row(fn->module, row->global)->intrinsic &&
             is_called(fn, user, position)) {
    require(verifier, global_row(fn->module, row->global)->is_listed, "the callee has been erased");
  } else {
    check_constant(verifier, constant_of(fn, value));
    verifier->is_checked[value] = true;
  }
}

static void check_operands(Verifier *verifier, Value user) {
  const Function *fn = verifier->fn;
  const Node *node = node_of(fn, user);
  const UseRow *use = use_row(fn, node->operands);
  for (uint32_t i = 0; i < node->operand_count; i++, use++) {
    const Node *used = node_of(fn, use->value);
    switch (used->operation.op) {
    case OP_CONSTANT:
      if (!verifier->is_checked[use->value]) check_constant_operand(verifier, user, i, use->value);
      break;
    case OP_LABEL:
      require(verifier, opcode_has(node->operation.op, OPCODE_TERMINATES),
              "only a terminator can name a block");
      break;
    case OP_ARGUMENT:
    case OP_LOCAL_METADATA: break;
    case OP_ERASED:
    case OP_PLACEHOLDER: verifier_fail(verifier, "operand %u is missing or has been erased", i + 1);
    default:
      if (used->block == node->block && verifier->is_checked[use->value] && !use->incoming) break;
      require(verifier, used->block, "operand %u stands in no block", i + 1);
      require(verifier, is_available(verifier, use->value, use, node->block),
              "the definition of operand %u does not dominate this use", i + 1);
    }
  }
}

static void check_block(Verifier *verifier, Block block) {
  const Function *fn = verifier->fn;
  Opcode previous = OP_PHI;
  FOR_EACH_INSTRUCTION (instruction, fn, block) {
    Opcode op = opcode_of(fn, instruction);
    verifier->instruction = instruction;
    require(verifier, op != OP_PHI || previous == OP_PHI, "phis must come first in their block");
    require(verifier, !opcode_has(op, OPCODE_PAD) || previous == OP_PHI,
            "an exception pad must come right after its block's phis");
    require(verifier, !opcode_has(op, OPCODE_TERMINATES) || !next_instruction(fn, instruction),
            "a terminator must be the last instruction of its block");
    check_operand_count(verifier, instruction);
    check_operands(verifier, instruction);
    check_instruction(verifier, instruction);
    const NodeNotes *notes = notes_of(fn, instruction);
    if (notes->attachments) check_instruction_attachments(verifier, instruction);
    if (notes->location || notes->last_record) check_instruction_debug_info(verifier, instruction);
    verifier->is_checked[instruction] = true;
    previous = op;
  }
}

void check_body(Verifier *verifier) {
  Function *fn = verifier->fn;
  Arena *scratch = &fn->module->scratch;
  ArenaMark mark = arena_mark(scratch);
#ifndef NDEBUG
  check_storage(verifier);
#endif
  require(verifier, fn->entry, "a function body needs a block");
  require(verifier, !block_row(fn, fn->entry)->address, "the entry block cannot have its address taken");
  FOR_EACH_BLOCK (block, fn) check_block_shape(verifier, block);

  verifier->dominators = fn->entry == fn->last_block ? nullptr : dominators_compute(fn, scratch);
  verifier->is_checked = arena_new(scratch, bool, fn->nodes.count);
  verifier->case_of = nullptr;
  verifier->exception_type = NO_TYPE;
  verifier->has_pads = verifier->has_convergence_tokens = false;
  Edges *edges = nullptr;
  FOR_EACH_BLOCK (block, fn) {
    if (opcode_of(fn, block_first(fn, block)) == OP_PHI) {
      if (!edges) edges = arena_new(scratch, Edges, fn->blocks.count);
      check_phis(verifier, block, edges);
    }
    check_block(verifier, block);
  }
  if (verifier->has_pads) check_funclets(verifier);
  if (verifier->has_convergence_tokens) check_convergence(verifier);
  verifier->instruction = NO_VALUE;
  arena_release(scratch, mark);
}
