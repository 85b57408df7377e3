/* Checks that a function's tables agree with each other: its chains of blocks and instructions, and its use
 * lists. Messages quote no instruction, since printing one relies on those chains. */
#include "verify/verifying.h"

static void check_chain_of_instructions(Verifier *verifier, Block block) {
  const Function *fn = verifier->fn;
  Value previous = NO_VALUE;
  for (Value value = block_first(fn, block); value; previous = value, value = next_instruction(fn, value)) {
    require(verifier, is_instruction(fn, value), "value %u stands in a block but is no instruction", value);
    require(verifier, block_of(fn, value) == block && previous_instruction(fn, value) == previous,
            "value %u is wrongly linked into its block", value);
  }
  require(verifier, block_row(fn, block)->last == previous, "block %u names the wrong last instruction",
          block);
  require(verifier, !block_row(fn, block)->last_record, "block %u has debug records after its end", block);
}

static void check_chain_of_blocks(Verifier *verifier) {
  const Function *fn = verifier->fn;
  Block previous = NO_BLOCK;
  for (Block block = fn->entry; block; previous = block, block = block_row(fn, block)->next) {
    require(verifier, !block_is_erased(fn, block) && block_row(fn, block)->previous == previous,
            "block %u is wrongly linked into its function", block);
    require(verifier, block_of(fn, block_label(fn, block)) == block, "block %u has another's label", block);
    check_chain_of_instructions(verifier, block);
  }
  require(verifier, fn->last_block == previous, "the function names the wrong last block");
}

/* Returns the number of uses. */
static uint32_t check_use_list(Verifier *verifier, Value value) {
  const Function *fn = verifier->fn;
  uint32_t count = 0;
  Use previous = NO_USE;
  for (Use use = node_of(fn, value)->first_use; use; previous = use, use = use_row(fn, use)->next, count++) {
    const UseRow *row = use_row(fn, use);
    require(verifier, row->value == value && row->previous == previous, "the use list of value %u is broken",
            value);
    require(verifier, use_position(fn, use) < operand_count(fn, row->user),
            "value %u has a use that is no operand", value);
    require(verifier, block_of(fn, row->user),
            "an instruction (%s) was created or detached, but never placed",
            opcode_table[opcode_of(fn, row->user)].keyword);
  }
  return count;
}

void check_storage(Verifier *verifier) {
  const Function *fn = verifier->fn;
  check_chain_of_blocks(verifier);
  uint32_t listed_uses = 0, operands = 0;
  for (Value value = 1; value < fn->nodes.count; value++) {
    listed_uses += check_use_list(verifier, value);
    for (uint32_t i = 0; i < operand_count(fn, value); i++) operands += operand(fn, value, i) != NO_VALUE;
  }
  require(verifier, listed_uses == operands, "an operand is missing from its value's use list");
}
