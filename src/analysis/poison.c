#include "analysis/poison.h"

#include "analysis/value_facts.h"
#include "ir/call.h"
#include "ir/intrinsic.h"

enum { UNDEF = 1, POISON = 2 };

static bool constant_may_be(const Module *module, Constant constant, unsigned kinds, unsigned depth) {
  const ConstantRow *row = constant_row(module, constant);
  switch (row->kind) {
  case CONSTANT_UNDEF: return kinds & UNDEF;
  case CONSTANT_POISON: return kinds & POISON;
  case CONSTANT_EXPRESSION:
    if (row->flags || row->op == OP_EXTRACTELEMENT || row->op == OP_INSERTELEMENT ||
        row->op == OP_SHUFFLEVECTOR)
      return true;
    break;
  case CONSTANT_SPLAT:
  case CONSTANT_AGGREGATE: break;
  default: return false;
  }
  if (depth == LIMIT_FACTS_DEPTH) return true;
  for (uint32_t i = 0; i < row->count; i++)
    if (constant_may_be(module, constant_operands(row)[i], kinds, depth + 1)) return true;
  return false;
}

static bool is_below(const Function *fn, Value value, uint64_t limit) {
  return has_facts(fn, value) && is_constant(fn, value) && value_facts(fn, value).unsigned_max < limit;
}

bool call_has_annotations(const Function *fn, Value call) {
  const AttributeListRow *row = attribute_list_row(fn->module, call_shape_of(fn, call)->attributes);
  for (uint32_t slot = SLOT_RESULT; slot < row->count; slot++)
    if (row->slots[slot]) return true;
  return notes_of(fn, call)->attachments;
}

static bool call_can_create_poison(const Function *fn, Value call) {
  switch (intrinsic_of(fn, call)) {
  case INTRINSIC_ABS:
  case INTRINSIC_CTLZ:
  case INTRINSIC_CTTZ: return !value_is_zero(fn, operand(fn, call, 1));
  case INTRINSIC_SSHL_SAT:
  case INTRINSIC_USHL_SAT: return !is_below(fn, operand(fn, call, 1), width_of(fn, call));
  case NOT_INTRINSIC:
  case INTRINSIC_UNKNOWN: return true;
  default: return !call_has(fn, call, SLOT_FUNCTION, ATTRIBUTE_NOCREATEUNDEFORPOISON);
  }
}

bool can_create_poison(const Function *fn, Value instruction, bool with_annotations) {
  if (with_annotations && flags_of(fn, instruction) & POISON_FLAGS) return true;
  Opcode op = opcode_of(fn, instruction);
  switch (op) {
  case OP_SHL:
  case OP_LSHR:
  case OP_ASHR: return !is_below(fn, operand(fn, instruction, 1), width_of(fn, instruction));
  case OP_FPTOSI:
  case OP_FPTOUI:
  case OP_ADDRSPACECAST: return true;
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT:
    return !is_below(fn, operand(fn, instruction, operand_count(fn, instruction) - 1),
                     type_lanes(fn->module, type_of(fn, operand(fn, instruction, 0))));
  case OP_SHUFFLEVECTOR:
    return constant_may_be(fn->module, constant_of(fn, operand(fn, instruction, 2)), UNDEF | POISON, 0);
  case OP_CALL:
    return call_can_create_poison(fn, instruction) ||
           (with_annotations && call_has_annotations(fn, instruction));
  case OP_PHI: return false;
  default: return !opcode_has(op, OPCODE_PURE | OPCODE_DIVIDES);
  }
}

static bool is_declared_defined(const Function *fn, Value value) {
  switch (opcode_of(fn, value)) {
  case OP_FREEZE:
  case OP_ALLOCA: return true;
  case OP_ARGUMENT:
    return attributes_have(fn->module, argument_attributes(fn, value), ATTRIBUTE_NOUNDEF) ||
           attributes_have(fn->module, argument_attributes(fn, value), ATTRIBUTE_DEREFERENCEABLE);
  case OP_LOAD: return attachment_of(fn, value, ATTACHMENT_NOUNDEF);
  default: return is_call(fn, value) && call_has(fn, value, SLOT_RESULT, ATTRIBUTE_NOUNDEF);
  }
}

typedef struct Search {
  const Function *fn;
  unsigned kinds;
  uint32_t count;
  Value seen[LIMIT_POISON_VISITS];
} Search;

/* A value that was seen before is either cleared or on a cycle, which adds no undef or poison of its own. */
static bool may_be(Search *search, Value value) {
  const Function *fn = search->fn;
  if (!value) return true;
  if (is_constant(fn, value)) return constant_may_be(fn->module, constant_of(fn, value), search->kinds, 0);
  if (is_declared_defined(fn, value)) return false;
  for (uint32_t i = 0; i < search->count; i++)
    if (search->seen[i] == value) return false;
  if (!is_instruction(fn, value) || !operand_count(fn, value) || search->count == LIMIT_POISON_VISITS)
    return true;
  if (opcode_of(fn, value) == OP_PHI && !phi_is_transparent(fn, value)) return true;
  search->seen[search->count++] = value;

  bool creates_no_undef = opcode_has(opcode_of(fn, value), OPCODE_PURE);
  if ((search->kinds & POISON || !creates_no_undef) && can_create_poison(fn, value, search->kinds & POISON))
    return true;
  for (uint32_t i = 0; i < operand_count(fn, value); i++)
    if (may_be(search, operand(fn, value, i))) return true;
  return false;
}

static bool is_never(const Function *fn, Value value, unsigned kinds) {
  Search search;
  search.fn = fn;
  search.kinds = kinds;
  search.count = 0;
  return !may_be(&search, value);
}

bool is_never_poison(const Function *fn, Value value) { return is_never(fn, value, POISON); }
bool is_never_undef(const Function *fn, Value value) { return is_never(fn, value, UNDEF); }
bool is_well_defined(const Function *fn, Value value) { return is_never(fn, value, UNDEF | POISON); }

bool operation_spreads_poison(Operation operation, uint32_t position) {
  switch (opcode_form(operation.op)) {
  case FORM_BINARY:
  case FORM_FLOAT_BINARY:
  case FORM_COMPARE: return true;
  case FORM_CAST: return operation.op != OP_BITCAST;
  case FORM_CALL: return intrinsic_has(operation.intrinsic, INTRINSIC_IS_LANEWISE);
  default:
    return operation.op == OP_FNEG || operation.op == OP_GEP || (operation.op == OP_SELECT && !position);
  }
}

static bool spreads_to(const Function *fn, Value cause, Value consequence, unsigned depth) {
  if (cause == consequence) return true;
  if (depth == LIMIT_POISON_DEPTH) return false;
  for (uint32_t i = 0; i < operand_count(fn, consequence); i++) {
    if (!operation_spreads_poison(*operation_of(fn, consequence), i)) break;
    if (spreads_to(fn, cause, operand(fn, consequence, i), depth + 1)) return true;
  }
  return false;
}

static bool implies_at_depth(const Function *fn, Value cause, Value consequence, unsigned depth) {
  if (spreads_to(fn, cause, consequence, 0) || is_never_poison(fn, cause)) return true;
  if (depth == LIMIT_POISON_DEPTH || !is_instruction(fn, cause)) return false;
  if (!operation_spreads_poison(*operation_of(fn, cause), 0) || can_create_poison(fn, cause, true))
    return false;
  for (uint32_t i = 0; i < operand_count(fn, cause); i++)
    if (!implies_at_depth(fn, operand(fn, cause, i), consequence, depth + 1)) return false;
  return true;
}

bool poison_implies(const Function *fn, Value cause, Value consequence) {
  return implies_at_depth(fn, cause, consequence, 0);
}
