#include "analysis/value_facts.h"

#include "analysis/conditions.h"
#include "analysis/poison.h"
#include "ir/ir.h"

bool null_is_invalid(const Function *fn, Type pointer) {
  return !type_row(fn->module, type_scalar(fn->module, pointer))->address_space &&
         !function_has(fn, ATTRIBUTE_NULL_POINTER_IS_VALID);
}

static IntegerFacts facts_of_address(uint32_t width, uint64_t alignment, bool is_nonnull) {
  IntegerFacts facts = facts_unknown(width);
  facts.zeros = alignment ? (alignment - 1) & (low_bits(width) >> 1) : 0;
  facts.unsigned_min = is_nonnull;
  return facts;
}

static IntegerFacts constant_facts(const Function *fn, Constant constant, uint32_t width) {
  const ConstantRow *row = constant_row(fn->module, constant);
  switch (row->kind) {
  case CONSTANT_INTEGER: return facts_exactly(width, constant_words(row)[0]);
  case CONSTANT_ZERO:
  case CONSTANT_POISON: return facts_exactly(width, 0);
  case CONSTANT_SPLAT:
  case CONSTANT_AGGREGATE: {
    IntegerFacts facts = facts_unknown(width);
    for (uint32_t i = 0, counted = 0; i < row->count; i++) {
      if (constant_kind(fn->module, constant_operands(row)[i]) == CONSTANT_POISON) continue;
      IntegerFacts lane = constant_facts(fn, constant_operands(row)[i], width);
      facts = counted++ ? facts_either(facts, lane) : lane;
    }
    return facts;
  }
  case CONSTANT_GLOBAL: {
    const GlobalRow *global = global_row(fn->module, row->global);
    if (attachments_get(fn->module, global->attachments, ATTACHMENT_ABSOLUTE_SYMBOL)) break;
    return facts_of_address(width, global->kind == GLOBAL_VARIABLE ? global->alignment : 0,
                            global->linkage != LINKAGE_EXTERN_WEAK && null_is_invalid(fn, row->type));
  }
  default: break;
  }
  return facts_unknown(width);
}

/* ---- What attributes and attachments promise ---- */

static IntegerFacts half_open_facts(const Module *module, Constant lower, Constant upper, uint32_t width) {
  uint64_t first, end;
  if (!constant_as_unsigned(module, lower, &first) || !constant_as_unsigned(module, upper, &end))
    return facts_unknown(width);
  return facts_of_range(range_between(width, first, end - 1));
}

static IntegerFacts attribute_facts(const Function *fn, Value value, AttributeSet set, uint32_t width) {
  Module *module = fn->module;
  if (attributes_have(module, set, ATTRIBUTE_RANGE)) {
    Constant bounds = (Constant)attributes_value(module, set, ATTRIBUTE_RANGE, 0);
    return half_open_facts(module, constant_element(module, bounds, 0), constant_element(module, bounds, 1),
                           width);
  }
  if (!set || type_scalar_kind(module, type_of(fn, value)) != KIND_POINTER) return facts_unknown(width);
  bool is_object = attributes_have(module, set, ATTRIBUTE_DEREFERENCEABLE) ||
                   attributes_have(module, set, ATTRIBUTE_BYVAL);
  return facts_of_address(width, attributes_value(module, set, ATTRIBUTE_ALIGN, 0),
                          attributes_have(module, set, ATTRIBUTE_NONNULL) ||
                              (is_object && null_is_invalid(fn, type_of(fn, value))));
}

static IntegerFacts attachment_facts(const Function *fn, Value value, uint32_t width) {
  const Module *module = fn->module;
  if (!notes_of(fn, value)->attachments) return facts_unknown(width);
  if (attachment_of(fn, value, ATTACHMENT_NONNULL)) return facts_of_address(width, 0, true);
  Metadata ranges = attachment_of(fn, value, ATTACHMENT_RANGE);
  IntegerFacts facts = facts_unknown(width);
  for (uint32_t i = 0; ranges && i + 1 < metadata_operand_count(module, ranges); i += 2) {
    IntegerFacts part =
        half_open_facts(module, metadata_as_constant(module, metadata_operand(module, ranges, i)),
                        metadata_as_constant(module, metadata_operand(module, ranges, i + 1)), width);
    facts = i ? facts_either(facts, part) : part;
  }
  return facts;
}

/* ---- Instructions ---- */

static IntegerFacts operand_facts(const Function *fn, Value user, uint32_t position, unsigned depth) {
  return value_facts_at_depth(fn, operand(fn, user, position), depth + 1);
}

static IntegerFacts intrinsic_facts(const Function *fn, Value call, uint32_t width, unsigned depth) {
  IntegerFacts arguments[3];
  uint32_t count = call_argument_count(fn, call);
  switch (intrinsic_of(fn, call)) {
  case INTRINSIC_VSCALE: {
    uint64_t bounds = attributes_value(fn->module, function_attributes(fn), ATTRIBUTE_VSCALE_RANGE, 0);
    uint64_t least = MAX(bounds >> 32, 1), most = (uint32_t)bounds ? (uint32_t)bounds : UINT64_MAX;
    return least > low_bits(width) ? facts_unknown(width)
                                   : facts_of_range(range_between(width, least, MIN(most, low_bits(width))));
  }
  case INTRINSIC_REDUCE_AND:
  case INTRINSIC_REDUCE_OR: {
    IntegerFacts lanes = operand_facts(fn, call, 0, depth);
    return facts_of_bits(width, lanes.zeros, lanes.ones);
  }
  case INTRINSIC_REDUCE_SMAX:
  case INTRINSIC_REDUCE_SMIN:
  case INTRINSIC_REDUCE_UMAX:
  case INTRINSIC_REDUCE_UMIN:
  case INTRINSIC_VECTOR_REVERSE: return operand_facts(fn, call, 0, depth);
  default: break;
  }
  if (!intrinsic_has(intrinsic_of(fn, call), INTRINSIC_IS_LANEWISE) || !count || count > COUNT_OF(arguments))
    return facts_unknown(width);
  for (uint32_t i = 0; i < count; i++) {
    if (!has_facts(fn, operand(fn, call, i))) return facts_unknown(width);
    arguments[i] = operand_facts(fn, call, i, depth);
  }
  return facts_intrinsic(intrinsic_of(fn, call), arguments, width);
}

static IntegerFacts call_facts(const Function *fn, Value call, uint32_t width, unsigned depth) {
  const Module *module = fn->module;
  IntegerFacts facts =
      intrinsic_of(fn, call) ? intrinsic_facts(fn, call, width, depth) : facts_unknown(width);
  AttributeList lists[] = {call_shape_of(fn, call)->attributes,
                           global_row(module, call_target(fn, call))->attributes};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    AttributeSet set = attribute_slot(module, lists[i], SLOT_RESULT);
    if (set) facts = facts_both(facts, attribute_facts(fn, call, set, width));
  }
  return notes_of(fn, call)->attachments ? facts_both(facts, attachment_facts(fn, call, width)) : facts;
}

static IntegerFacts select_facts(const Function *fn, Value select, unsigned depth) {
  IntegerFacts arms[2];
  for (uint32_t i = 0; i < 2; i++) {
    Value arm = operand(fn, select, 1 + i);
    arms[i] = operand_facts(fn, select, 1 + i, depth);
    if (is_constant(fn, arm)) continue;
    IntegerFacts sharper = facts_given(fn, arm, arms[i], operand(fn, select, 0), !i, depth + 1);
    bool gained = sharper.zeros != arms[i].zeros || sharper.ones != arms[i].ones ||
                  sharper.unsigned_min != arms[i].unsigned_min ||
                  sharper.unsigned_max != arms[i].unsigned_max || sharper.signed_min != arms[i].signed_min ||
                  sharper.signed_max != arms[i].signed_max;
    if (gained && is_never_undef(fn, arm)) arms[i] = sharper;
  }
  return facts_either(arms[0], arms[1]);
}

/* The facts that survive any number of steps `phi = phi op step` from a start value. */
static IntegerFacts recurrence_facts(Operation operation, IntegerFacts start, IntegerFacts step) {
  IntegerFacts facts = facts_unknown(start.width);
  uint32_t zeros = facts_trailing_zeros(start);
  bool rises = operation.flags & FLAG_NUW, falls = false;
  switch (operation.op) {
  case OP_ADD:
  case OP_SUB:
    if (operation.flags & FLAG_NSW && (step.signed_min >= 0 || step.signed_max <= 0))
      facts =
          facts_where(facts, (operation.op == OP_ADD) == (step.signed_min >= 0) ? ICMP_SGE : ICMP_SLE, start);
    zeros = MIN(zeros, facts_trailing_zeros(step));
    if (operation.op == OP_SUB) SWAP(rises, falls);
    break;
  case OP_MUL: rises &= step.unsigned_min > 0; [[fallthrough]];
  case OP_SHL:
    if (operation.flags & FLAG_NSW && (operation.op == OP_SHL || step.signed_min > 0) &&
        start.signed_min >= 0)
      facts = facts_where(facts, ICMP_SGE, start);
    break;
  case OP_AND: falls = true; break;
  case OP_OR:
    return facts_where(facts_of_bits(start.width, start.zeros & step.zeros, start.ones), ICMP_UGE, start);
  case OP_LSHR:
  case OP_UDIV:
  case OP_UREM: return facts_where(facts, ICMP_ULE, start);
  default: return facts;
  }
  if (rises || falls) facts = facts_where(facts, rises ? ICMP_UGE : ICMP_ULE, start);
  return facts_both(facts, facts_of_bits(start.width, low_bits(zeros), 0));
}

/* The other operand, if `next` is a binary operation on the phi. */
static Value recurrence_step(const Function *fn, Value phi, Value next) {
  Opcode op = opcode_of(fn, next);
  if (opcode_form(op) != FORM_BINARY) return NO_VALUE;
  if (operand(fn, next, 0) == phi) return operand(fn, next, 1);
  return operand(fn, next, 1) == phi && opcode_has(op, OPCODE_COMMUTES) ? operand(fn, next, 0) : NO_VALUE;
}

/* Sharpens the facts of a phi's operand by the branch that leads to the phi. */
static IntegerFacts facts_on_edge(const Function *fn, Value phi, uint32_t position, IntegerFacts facts,
                                  unsigned depth) {
  Value branch = block_terminator(fn, phi_block(fn, phi, position));
  if (opcode_of(fn, branch) != OP_BRANCH || operand(fn, branch, 1) == operand(fn, branch, 2)) return facts;
  Value label = block_label(fn, block_of(fn, phi));
  if (operand(fn, branch, 1) != label && operand(fn, branch, 2) != label) return facts;
  return facts_given(fn, operand(fn, phi, position), facts, operand(fn, branch, 0),
                     operand(fn, branch, 1) == label, depth);
}

bool phi_is_transparent(const Function *fn, Value phi) {
  uint32_t count = operand_count(fn, phi), edges = 0;
  if (!block_of(fn, phi) || count < 2 || count > LIMIT_FACTS_PHI) return false;
  for (uint32_t i = 0; i < count; i++)
    if (!operand(fn, phi, i)) return false;
  FOR_EACH_USE (edge, fn, block_label(fn, block_of(fn, phi)))
    if (++edges > count) break;
  return edges == count;
}

/* Phis multiply the work, so a query looks only a little way past one. */
static IntegerFacts phi_facts(const Function *fn, Value phi, uint32_t width, unsigned depth) {
  if (!phi_is_transparent(fn, phi)) return facts_unknown(width);
  uint32_t count = operand_count(fn, phi);
  depth = MAX(depth + 1, LIMIT_FACTS_DEPTH - 1);
  for (uint32_t i = 0; count == 2 && i < 2; i++) {
    Value next = operand(fn, phi, i), step = recurrence_step(fn, phi, next);
    if (!step) continue;
    IntegerFacts start = value_facts_at_depth(fn, operand(fn, phi, 1 - i), depth);
    IntegerFacts all =
        recurrence_facts(*operation_of(fn, next), start, value_facts_at_depth(fn, step, depth));
    return facts_either(start, facts_on_edge(fn, phi, i, all, LIMIT_FACTS_DEPTH));
  }
  IntegerFacts facts = facts_unknown(width);
  for (uint32_t i = 0; i < count; i++) {
    IntegerFacts incoming =
        facts_on_edge(fn, phi, i, value_facts_at_depth(fn, operand(fn, phi, i), depth), LIMIT_FACTS_DEPTH);
    facts = i ? facts_either(facts, incoming) : incoming;
    if (facts_are_unknown(facts)) return facts_unknown(width);
  }
  return facts;
}

/* An address that stays within an object, or does not wrap, is null only if its base is and it adds nothing.
 */
static IntegerFacts gep_facts(const Function *fn, Value gep, uint32_t width, unsigned depth) {
  Flags flags = flags_of(fn, gep);
  bool keeps_nonnull = flags & FLAG_NUW || (flags & FLAG_INBOUNDS && null_is_invalid(fn, type_of(fn, gep)));
  uint64_t offset;
  bool moves = operation_of(fn, gep)->source_type == TYPE_I8 && operand_count(fn, gep) == 2 &&
               value_as_unsigned(fn, operand(fn, gep, 1), &offset) && offset &&
               width_of(fn, operand(fn, gep, 1)) <= pointer_rule(fn->module, type_of(fn, gep))->index_width;
  return facts_of_address(width, 0,
                          keeps_nonnull && (moves || operand_facts(fn, gep, 0, depth).unsigned_min));
}

static IntegerFacts cast_facts(const Function *fn, Value cast, uint32_t width, unsigned depth) {
  Value source = operand(fn, cast, 0);
  Opcode op = opcode_of(fn, cast);
  if (!has_facts(fn, source)) return facts_unknown(width);
  IntegerFacts facts = value_facts_at_depth(fn, source, depth + 1);
  if (op != OP_TRUNC && op != OP_SEXT && op != OP_ZEXT) op = width < facts.width ? OP_TRUNC : OP_ZEXT;
  return facts_cast(op, flags_of(fn, cast), facts, width);
}

static IntegerFacts lane_facts(const Function *fn, Value value, unsigned depth) {
  IntegerFacts first = operand_facts(fn, value, 0, depth);
  if (opcode_of(fn, value) == OP_EXTRACTELEMENT) return first;
  for (uint32_t i = 0; i < 2; i++)
    if (constant_kind(fn->module, constant_of(fn, operand(fn, value, i))) == CONSTANT_POISON)
      return i ? first : operand_facts(fn, value, 1, depth);
  return facts_either(first, operand_facts(fn, value, 1, depth));
}

static IntegerFacts binary_facts(const Function *fn, Value value, unsigned depth) {
  const Operation *operation = operation_of(fn, value);
  IntegerFacts left = operand_facts(fn, value, 0, depth);
  bool can_reach_all = operation->op == OP_ADD || operation->op == OP_SUB || operation->op == OP_XOR;
  if (can_reach_all && !operation->flags && facts_are_unknown(left)) return left;
  return facts_binary(operation->op, operation->flags, left, operand_facts(fn, value, 1, depth));
}

IntegerFacts value_facts_at_depth(const Function *fn, Value value, unsigned depth) {
  const Operation *operation = operation_of(fn, value);
  uint32_t width = facts_width(fn->module, operation->type);
  assert(width);
  switch (operation->op) {
  case OP_CONSTANT: return constant_facts(fn, operation->constant, width);
  case OP_ARGUMENT: return attribute_facts(fn, value, argument_attributes(fn, value), width);
  case OP_LOAD: return attachment_facts(fn, value, width);
  case OP_ALLOCA:
    return facts_of_address(width, UINT64_C(1) << operation->align_log2,
                            null_is_invalid(fn, operation->type));
  default: break;
  }
  if (depth >= LIMIT_FACTS_DEPTH) return facts_unknown(width);
  switch (operation->op) {
  case OP_TRUNC:
  case OP_ZEXT:
  case OP_SEXT:
  case OP_PTRTOINT:
  case OP_PTRTOADDR:
  case OP_INTTOPTR: return cast_facts(fn, value, width, depth);
  case OP_SELECT: return select_facts(fn, value, depth);
  case OP_PHI: return phi_facts(fn, value, width, depth);
  case OP_GEP: return gep_facts(fn, value, width, depth);
  case OP_CALL:
  case OP_INVOKE: return call_facts(fn, value, width, depth);
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR: return lane_facts(fn, value, depth);
  case OP_FREEZE:
    return is_never_poison(fn, operand(fn, value, 0)) ? operand_facts(fn, value, 0, depth)
                                                      : facts_unknown(width);
  default:
    return opcode_form(operation->op) == FORM_BINARY ? binary_facts(fn, value, depth) : facts_unknown(width);
  }
}

bool is_known_nonzero(const Function *fn, Value value) {
  return has_facts(fn, value) && value_facts(fn, value).unsigned_min;
}

bool is_known_nonnegative(const Function *fn, Value value) {
  return has_facts(fn, value) && value_facts(fn, value).signed_min >= 0;
}

static bool is_negation_of(const Function *fn, Value negation, Value value) {
  return opcode_of(fn, negation) == OP_SUB && value_is_zero(fn, operand(fn, negation, 0)) &&
         operand(fn, negation, 1) == value;
}

/* Whether at most one bit is set; `*nonzero` is cleared unless one surely is. */
static bool has_single_bit(const Function *fn, Value value, bool *nonzero, unsigned depth) {
  uint64_t bits;
  if (as_bits(fn, value, &bits)) return *nonzero &= bits != 0, !(bits & (bits - 1));
  if (depth == LIMIT_FACTS_DEPTH || !operand_count(fn, value)) return false;
  Value first = operand(fn, value, 0), second = operand(fn, value, operand_count(fn, value) > 1);
  Flags flags = flags_of(fn, value);
  depth++;
  switch (opcode_of(fn, value)) {
  case OP_SHL:
  case OP_LSHR: {
    uint64_t edge = opcode_of(fn, value) == OP_SHL ? 1 : sign_bit(width_of(fn, value));
    *nonzero &= flags || (as_bits(fn, first, &bits) && bits == edge);
    return has_single_bit(fn, first, nonzero, depth);
  }
  case OP_TRUNC: *nonzero &= flags != 0; [[fallthrough]];
  case OP_ZEXT: return has_facts(fn, first) && has_single_bit(fn, first, nonzero, depth);
  case OP_MUL:
    *nonzero &= flags != 0;
    return has_single_bit(fn, first, nonzero, depth) && has_single_bit(fn, second, nonzero, depth);
  case OP_AND:
    *nonzero = false;
    if (is_negation_of(fn, first, second) || is_negation_of(fn, second, first))
      return is_never_undef(fn, value);
    return has_single_bit(fn, second, nonzero, depth) || has_single_bit(fn, first, nonzero, depth);
  case OP_SELECT:
    return has_single_bit(fn, second, nonzero, depth) &&
           has_single_bit(fn, operand(fn, value, 2), nonzero, depth);
  default: break;
  }
  switch (intrinsic_of(fn, value)) {
  case INTRINSIC_SMAX:
  case INTRINSIC_SMIN:
  case INTRINSIC_UMAX:
  case INTRINSIC_UMIN:
    return has_single_bit(fn, first, nonzero, depth) && has_single_bit(fn, second, nonzero, depth);
  case INTRINSIC_BSWAP:
  case INTRINSIC_BITREVERSE: return has_single_bit(fn, first, nonzero, depth);
  default: return false;
  }
}

bool is_known_power_of_two(const Function *fn, Value value, bool or_zero) {
  bool nonzero = true;
  if (!has_facts(fn, value) || !has_single_bit(fn, value, &nonzero, 0)) return false;
  return or_zero || nonzero || is_known_nonzero(fn, value);
}
