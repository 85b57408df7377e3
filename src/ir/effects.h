/* The one answer to "what may this instruction do?", conservative for whatever it does not know, and the
 * edits that moving or merging instructions calls for. */
#pragma once

#include "ir/function.h"

typedef unsigned Effects;
enum {
  EFFECT_READS = 1 << 0,
  EFFECT_WRITES = 1 << 1,
  EFFECT_UNWINDS = 1 << 2,
  EFFECT_HANGS = 1 << 3,      /* May never return. */
  EFFECT_TRAPS = 1 << 4,      /* Undefined on some inputs, so it may not run where it would not have. */
  EFFECT_ORDERED = 1 << 5,    /* Volatile, or atomic and stronger than unordered. Also reads and writes. */
  EFFECT_CONVERGENT = 1 << 6, /* May not gain or lose a control dependence. */
  EFFECT_PINNED = 1 << 7,     /* Its place or identity matters: a phi, alloca, token or `musttail` call. */
  EFFECT_CONTROLS = 1 << 8,   /* A terminator or exception pad. */

  /* With none of these, execution goes on to the next instruction. */
  EFFECTS_LEAVING = EFFECT_UNWINDS | EFFECT_HANGS,
  /* With none of these, an unused instruction may be erased. */
  EFFECTS_OBSERVABLE = EFFECT_WRITES | EFFECTS_LEAVING | EFFECT_ORDERED | EFFECT_CONTROLS,
};

Effects effects_of(const Function *fn, Value instruction);

static inline bool is_dead(const Function *fn, Value value) {
  return !has_uses(fn, value) && is_instruction(fn, value) && !(effects_of(fn, value) & EFFECTS_OBSERVABLE);
}

/* Whether it may run anywhere that its operands are available, after `prepare_for_speculation`. A load never
 * passes, since that takes facts about its address. */
static inline bool can_speculate(const Function *fn, Value instruction) {
  return !effects_of(fn, instruction);
}

/* False for what must not be copied, as unrolling and threading do: `noduplicate` and convergent calls,
 * tokens, and terminators whose targets are named by address. */
bool can_duplicate(const Function *fn, Value instruction);

/* False where the IR demands a literal or a particular value, so that no phi or select may stand there. */
bool operand_may_vary(const Function *fn, Value instruction, uint32_t position);

/* Drops the attachments and attributes whose violation is undefined behaviour. */
void prepare_for_speculation(Function *fn, Value instruction);
/* Drops the flags, attachments and attributes whose violation makes the result poison. */
void drop_poison_annotations(Function *fn, Value instruction);
/* Weakens `kept` to the flags, alignment, attachments and attributes that it shares with an equivalent
 * instruction that it is about to replace. Fails, changing nothing, if two calls cannot be reconciled. */
bool intersect_annotations(Function *fn, Value kept, Value replaced);

/* Erases the value if it is dead, and then the operands that this leaves dead. */
void erase_if_dead(Function *fn, Value value);
