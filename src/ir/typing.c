#include "ir/typing.h"

#include "ir/layout.h"

#define KIND_BIT(name) (1u << KIND_##name)

enum {
  NEVER_STORED = KIND_BIT(NONE) | KIND_BIT(VOID) | KIND_BIT(LABEL) | KIND_BIT(METADATA) | KIND_BIT(TOKEN) |
                 KIND_BIT(FUNCTION),
  LANE_KINDS = KIND_BIT(INTEGER) | KIND_BIT(BYTE) | KIND_BIT(FLOAT) | KIND_BIT(POINTER),
};

static bool kind_among(TypeKind kind, unsigned kinds) { return kinds >> kind & 1; }

bool type_is_first_class(const Module *module, Type type) {
  const TypeRow *row = type_row(module, type);
  return !kind_among(row->kind, KIND_BIT(NONE) | KIND_BIT(VOID) | KIND_BIT(FUNCTION)) && !row->is_opaque;
}

bool type_can_be_member(const Module *module, TypeKind container, Type member) {
  TypeKind kind = type_kind(module, member);
  switch (container) {
  case KIND_VECTOR: return kind_among(kind, LANE_KINDS | KIND_BIT(TARGET));
  case KIND_ARRAY: return !kind_among(kind, NEVER_STORED | KIND_BIT(X86_AMX));
  case KIND_STRUCT: return !kind_among(kind, NEVER_STORED);
  default: return type_is_first_class(module, member) && kind != KIND_LABEL;
  }
}

bool type_can_be_result(const Module *module, Type type) {
  return !kind_among(type_kind(module, type), NEVER_STORED & ~(KIND_BIT(VOID) | KIND_BIT(TOKEN)));
}

/* Both are scalars, or vectors of one length. */
static bool same_shape(const Module *module, Type a, Type b) {
  const TypeRow *first = type_row(module, a), *second = type_row(module, b);
  if (first->kind != KIND_VECTOR || second->kind != KIND_VECTOR)
    return first->kind != KIND_VECTOR && second->kind != KIND_VECTOR;
  return first->length == second->length && first->is_scalable == second->is_scalable;
}

/* ---- Casts ---- */

typedef enum Resizing { ANY_WIDTH, NARROWS, WIDENS } Resizing;

static const struct {
  TypeKind from, to;
  Resizing resizing;
} cast_rules[OPCODE_COUNT] = {
    [OP_TRUNC] = {KIND_INTEGER, KIND_INTEGER, NARROWS},
    [OP_ZEXT] = {KIND_INTEGER, KIND_INTEGER, WIDENS},
    [OP_SEXT] = {KIND_INTEGER, KIND_INTEGER, WIDENS},
    [OP_FPTOUI] = {KIND_FLOAT, KIND_INTEGER, ANY_WIDTH},
    [OP_FPTOSI] = {KIND_FLOAT, KIND_INTEGER, ANY_WIDTH},
    [OP_UITOFP] = {KIND_INTEGER, KIND_FLOAT, ANY_WIDTH},
    [OP_SITOFP] = {KIND_INTEGER, KIND_FLOAT, ANY_WIDTH},
    [OP_FPTRUNC] = {KIND_FLOAT, KIND_FLOAT, NARROWS},
    [OP_FPEXT] = {KIND_FLOAT, KIND_FLOAT, WIDENS},
    [OP_PTRTOINT] = {KIND_POINTER, KIND_INTEGER, ANY_WIDTH},
    [OP_PTRTOADDR] = {KIND_POINTER, KIND_INTEGER, ANY_WIDTH},
    [OP_INTTOPTR] = {KIND_INTEGER, KIND_POINTER, ANY_WIDTH},
    [OP_ADDRSPACECAST] = {KIND_POINTER, KIND_POINTER, ANY_WIDTH},
};

static uint64_t bitcast_width(const Module *module, Type type) {
  enum { AMX_TILE_BITS = 8192 };
  return type == TYPE_X86_AMX ? AMX_TILE_BITS : (uint64_t)type_width(module, type) * type_lanes(module, type);
}

static bool bitcast_is_valid(const Module *module, Type from, Type to) {
  if (type_row(module, from)->is_scalable != type_row(module, to)->is_scalable) return false;
  TypeKind source = type_scalar_kind(module, from), target = type_scalar_kind(module, to);
  if (source == KIND_POINTER || target == KIND_POINTER) {
    if (source == KIND_BYTE || target == KIND_BYTE) return true;
    return type_scalar(module, from) == type_scalar(module, to) &&
           type_lanes(module, from) == type_lanes(module, to);
  }
  if (from == to && source == KIND_TARGET) return true;
  return bitcast_width(module, from) && bitcast_width(module, from) == bitcast_width(module, to);
}

bool cast_is_valid(const Module *module, Opcode op, Type from, Type to) {
  if (op == OP_BITCAST) return bitcast_is_valid(module, from, to);
  if (type_scalar_kind(module, from) != cast_rules[op].from ||
      type_scalar_kind(module, to) != cast_rules[op].to)
    return false;
  if (from == to || !same_shape(module, from, to)) return false;
  uint32_t before = type_width(module, from), after = type_width(module, to);
  return cast_rules[op].resizing == ANY_WIDTH ||
         (cast_rules[op].resizing == NARROWS ? after < before : after > before);
}

/* ---- Operations ---- */

static const char *check_arithmetic(Module *module, Operation *operation, const TypedOperand *operands,
                                    uint32_t count) {
  Type type = operands[0].type;
  TypeKind kind = type_scalar_kind(module, type);
  if (count == 2 && operands[1].type != type) return "both operands must have the same type";
  if (operation->op == OP_ICMP) {
    if (kind != KIND_INTEGER && kind != KIND_POINTER) return "the operands must be integers or pointers";
  } else if (opcode_form(operation->op) == FORM_BINARY) {
    if (kind != KIND_INTEGER) return "the operands must be integers";
  } else if (operation->op != OP_FREEZE && kind != KIND_FLOAT) {
    return "the operands must be floats";
  }
  operation->type =
      opcode_form(operation->op) == FORM_COMPARE ? type_with_scalar(module, type, TYPE_I1) : type;
  return nullptr;
}

static const char *check_select(Module *module, Operation *operation, const TypedOperand *operands) {
  Type condition = operands[0].type, type = operands[1].type;
  if (operands[2].type != type) return "both choices must have the same type";
  if (type == TYPE_TOKEN) return "the choices cannot be tokens";
  if (type_scalar(module, condition) != TYPE_I1) return "the condition must be an i1 or a vector of them";
  if (condition != TYPE_I1 && !same_shape(module, condition, type))
    return "a vector condition needs choices with as many lanes";
  operation->type = type;
  return nullptr;
}

bool operation_has_constant_form(Module *module, Operation operation) {
  return opcode_has_constant_form(operation.op) &&
         (operation.op != OP_GEP || !type_layout(module, operation.source_type)->is_scalable);
}

static const char *check_gep(Module *module, Operation *operation, const TypedOperand *operands,
                             uint32_t count) {
  Type base = operands[0].type, shape = base, reached = operation->source_type;
  if (type_scalar_kind(module, base) != KIND_POINTER) return "the base must be a pointer";
  if (count > 1 && !type_layout(module, reached)->is_sized) return "the indexed type must have a size";
  for (uint32_t i = 1; i < count; i++) {
    Type index = operands[i].type;
    if (type_scalar_kind(module, index) != KIND_INTEGER) return "an index must be an integer";
    if (type_is_vector(module, index)) {
      if (type_is_vector(module, shape) && !same_shape(module, shape, index))
        return "all vector operands must have as many lanes";
      shape = index;
    }
    if (i == 1) continue;
    const TypeRow *row = type_row(module, reached);
    uint64_t field = 0;
    if (row->kind == KIND_STRUCT) {
      if (type_scalar(module, index) != TYPE_I32 || type_row(module, index)->is_scalable ||
          !constant_as_unsigned(module, operands[i].constant, &field) || field >= row->member_count)
        return "an index into a struct must be an i32 constant that names a field";
    } else if (row->kind != KIND_ARRAY && row->kind != KIND_VECTOR) {
      return "there are more indices than the type has levels";
    }
    reached = type_element(module, reached, field);
  }
  operation->type = shape == base ? base : type_with_scalar(module, shape, type_scalar(module, base));
  return nullptr;
}

static const char *check_lane_access(Module *module, Operation *operation, const TypedOperand *operands,
                                     uint32_t count) {
  Type vector = operands[0].type, lane = type_scalar(module, vector);
  if (vector == lane) return "the first operand must be a vector";
  if (!type_is_integer(module, operands[count - 1].type)) return "the lane number must be an integer";
  bool inserts = operation->op == OP_INSERTELEMENT;
  if (inserts && operands[1].type != lane) return "the new element must have the vector's element type";
  operation->type = inserts ? vector : lane;
  return nullptr;
}

static bool shuffle_mask_is_valid(Module *module, Constant mask, uint64_t lanes) {
  const ConstantRow *row = constant_row(module, mask);
  if (row->kind == CONSTANT_ZERO || constant_is_undef_or_poison(module, mask)) return true;
  if (row->kind != CONSTANT_SPLAT && row->kind != CONSTANT_AGGREGATE) return false;
  if (type_row(module, row->type)->is_scalable) return false;
  for (uint32_t i = 0; i < row->count; i++) {
    Constant element = constant_operands(row)[i];
    uint64_t lane;
    if (constant_is_undef_or_poison(module, element)) continue;
    if (!constant_as_unsigned(module, element, &lane) || lane >= 2 * lanes) return false;
  }
  return true;
}

static const char *check_shuffle(Module *module, Operation *operation, const TypedOperand *operands) {
  const TypeRow *vector = type_row(module, operands[0].type), *mask = type_row(module, operands[2].type);
  if (vector->kind != KIND_VECTOR || operands[1].type != operands[0].type)
    return "the first two operands must be vectors of one type";
  if (mask->kind != KIND_VECTOR || mask->element != TYPE_I32 || mask->is_scalable != vector->is_scalable ||
      !shuffle_mask_is_valid(module, operands[2].constant, vector->length))
    return "the mask must be a constant vector of i32 that names lanes of the operands";
  operation->type = type_with_scalar(module, operands[2].type, vector->element);
  return nullptr;
}

static const char *check_field_access(Module *module, Operation *operation, const TypedOperand *operands) {
  Type aggregate = operands[0].type;
  if (!type_is_aggregate(module, aggregate)) return "the first operand must be a struct or an array";
  Type field = type_at_path(module, aggregate, operation->path);
  if (!field) return "the indices name no field";
  bool inserts = operation->op == OP_INSERTVALUE;
  if (inserts && operands[1].type != field) return "the new value must have the field's type";
  operation->type = inserts ? aggregate : field;
  return nullptr;
}

static const char *check_access(Module *module, Type address, Type accessed) {
  if (!type_is_pointer(module, address)) return "the address must be a pointer";
  return type_layout(module, accessed)->is_sized ? nullptr : "the accessed type must have a size";
}

static const char *check_exchange(Module *module, Operation *operation, const TypedOperand *operands) {
  if (operands[1].type != operands[2].type) return "the expected and the new value must have the same type";
  const char *error = check_access(module, operands[0].type, operands[1].type);
  if (!error) operation->type = type_struct(module, (Type[]){operands[1].type, TYPE_I1}, 2, false);
  return error;
}

static const char *check_switch(Module *module, const TypedOperand *operands, uint32_t count) {
  if (!type_is_integer(module, operands[0].type)) return "the condition must be an integer";
  for (uint32_t i = 2; i < count; i += 2)
    if (operands[i].type != operands[0].type ||
        constant_kind(module, operands[i].constant) != CONSTANT_INTEGER)
      return "each case must be an integer constant of the condition's type";
  return nullptr;
}

const char *operation_check_types(Module *module, Operation *operation, const TypedOperand *operands,
                                  uint32_t count) {
  switch (opcode_form(operation->op)) {
  case FORM_OTHER: break;
  case FORM_CALL: return nullptr;
  case FORM_CAST:
    return cast_is_valid(module, operation->op, operands[0].type, operation->type)
               ? nullptr
               : "this cast cannot convert between these types";
  default: return check_arithmetic(module, operation, operands, count);
  }
  if (!operation->type) operation->type = opcode_has(operation->op, OPCODE_PAD) ? TYPE_TOKEN : TYPE_VOID;
  switch (operation->op) {
  case OP_SELECT: return check_select(module, operation, operands);
  case OP_GEP: return check_gep(module, operation, operands, count);
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT: return check_lane_access(module, operation, operands, count);
  case OP_SHUFFLEVECTOR: return check_shuffle(module, operation, operands);
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: return check_field_access(module, operation, operands);
  case OP_ALLOCA:
    if (!type_is_integer(module, operands[0].type)) return "the element count must be an integer";
    return check_access(module, operation->type, operation->source_type);
  case OP_LOAD: return check_access(module, operands[0].type, operation->type);
  case OP_STORE: return check_access(module, operands[1].type, operands[0].type);
  case OP_ATOMICRMW:
    operation->type = operands[1].type;
    return check_access(module, operands[0].type, operands[1].type);
  case OP_CMPXCHG: return check_exchange(module, operation, operands);
  case OP_BRANCH: return operands[0].type == TYPE_I1 ? nullptr : "the condition must be an i1";
  case OP_SWITCH: return check_switch(module, operands, count);
  case OP_INDIRECTBR:
    return type_is_pointer(module, operands[0].type) ? nullptr : "the address must be a pointer";
  case OP_PHI:
  case OP_VA_ARG:
  case OP_LANDINGPAD:
    return type_is_first_class(module, operation->type) && type_can_be_result(module, operation->type)
               ? nullptr
               : "no value can have the result's type";
  default: return nullptr;
  }
}
