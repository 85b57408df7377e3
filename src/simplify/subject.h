/* What the files of the simplifier share.
 *
 * A `reduce_` function is a part of `simplify_operation`, and a `combine_` function a part of
 * `combine_instruction`; each gives none if nothing applies. No combination leaves more instructions than it
 * found, once the dead ones are gone. */
#pragma once

#include "analysis/float_facts.h"
#include "analysis/poison.h"
#include "simplify/simplify.h"

/* An operation on operands, which need not exist as an instruction. */
typedef struct Subject {
  Function *fn;
  Operation operation;
  const Value *operands;
  uint32_t count;
} Subject;

/* ---- match.c ---- */

Value reduce_by_rules(const Subject *subject);
Value combine_by_rules(Builder *builder, Value instruction);

/* ---- Reading ---- */

enum { MAX_SUBJECT_OPERANDS = 6 };

/* Fails if the instruction has more operands than that. */
static inline bool read_subject(Function *fn, Value instruction, Value operands[MAX_SUBJECT_OPERANDS],
                                Subject *subject) {
  *subject = (Subject){fn, *operation_of(fn, instruction), operands, operand_count(fn, instruction)};
  if (subject->count > MAX_SUBJECT_OPERANDS) return false;
  for (uint32_t i = 0; i < subject->count; i++) operands[i] = operand(fn, instruction, i);
  return true;
}

/* In its first two operands. */
static inline bool operation_commutes(Operation operation) {
  return opcode_has(operation.op, OPCODE_COMMUTES) ||
         (operation.op == OP_CALL && intrinsic_has(operation.intrinsic, INTRINSIC_COMMUTES));
}
