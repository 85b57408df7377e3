/* Where undef and poison can arise, and where poison spreads. */
#pragma once

#include "ir/function.h"

/* In any lane or element. */
bool is_never_poison(const Function *fn, Value value);
/* Whether all uses see the same value, or else poison. */
bool is_never_undef(const Function *fn, Value value);
/* Neither undef nor poison, so that `freeze` would do nothing. */
bool is_well_defined(const Function *fn, Value value);

/* Whether the instruction may give poison or undef for well-defined operands. Without `with_annotations`,
 * the answer is for the instruction after `drop_poison_annotations`. */
bool can_create_poison(const Function *fn, Value instruction, bool with_annotations);
/* Whether the call site has attributes or attachments, which may make its result poison. */
bool call_has_annotations(const Function *fn, Value call);
/* Whether poison in a lane of this operand makes that lane of the result poison. */
bool operation_spreads_poison(Operation operation, uint32_t position);
/* Whether `consequence` is poison in every lane in which `cause` is. */
bool poison_implies(const Function *fn, Value cause, Value consequence);
