/* Folds constant addresses: `getelementptr`, casts, comparisons and differences.
 *
 * The canonical form is LLVM's: a base and one offset in bytes, `getelementptr (i8, ptr @g, i64 8)`. What
 * depends on where the linker puts things stays an expression, if LLVM has one for the operation. */
#include "fold/folder.h"
#include "ir/layout.h"
#include "ir/typing.h"

/* ---- Taking addresses apart ---- */

static uint32_t index_width(const Module *module, Constant pointer) {
  return pointer_rule(module, constant_type(module, pointer))->index_width;
}

/* Whether a pointer of this type is an integer address and nothing more. */
static bool is_plain_pointer(const Module *module, Type type) {
  const PointerRule *rule = pointer_rule(module, type);
  return !rule->is_non_integral && rule->width == rule->index_width && rule->width <= 64;
}

/* Adds the bytes that the indices of a scalar `getelementptr` step over, if they are known. */
static bool add_indices(Module *module, Type type, const Constant *indices, uint32_t count,
                        uint64_t *offset) {
  uint64_t sum = *offset;
  for (uint32_t i = 0; i < count; i++) {
    const ConstantRow *row = constant_row(module, indices[i]);
    if (row->kind != CONSTANT_INTEGER) return false;
    uint64_t index = (uint64_t)integer_to_signed(scalar_of(module, row).integer);
    bool is_field = i && type_kind(module, type) == KIND_STRUCT;
    Type measured = is_field || !i ? type : type_element(module, type, 0);
    if (index && (!type_has_fixed_size(module, measured) || (i && type_is_tight_vector(module, type))))
      return false;
    if (index)
      sum += is_field ? type_layout(module, type)->offsets[index] : index * type_size(module, measured);
    type = is_field ? type_element(module, type, index) : measured;
  }
  *offset = sum;
  return true;
}

/* Moves one `getelementptr` into the offset. `operands[0]` becomes the base. */
static bool absorb(Module *module, ConstantAddress *address, Type source, Flags flags,
                   const Constant *operands, uint32_t count) {
  if (!type_is_pointer(module, constant_type(module, operands[0]))) return false;
  uint64_t offset = (uint64_t)address->offset;
  uint32_t width = index_width(module, operands[0]);
  if (width > 64 || !add_indices(module, source, operands + 1, count - 1, &offset)) return false;
  /* Two steps that do not wrap may have a sum that does, unless they stay within one object. */
  if (address->offset && !(flags & address->flags & FLAG_INBOUNDS)) flags &= FLAG_NUW;
  *address = (ConstantAddress){operands[0], sign_extend(offset, width), address->flags & flags};
  return true;
}

static ConstantAddress strip(Module *module, ConstantAddress address, bool through_aliases) {
  for (uint32_t depth = 0; depth < LIMIT_FOLDED_DEPTH; depth++) {
    const ConstantRow *row = constant_row(module, address.base);
    const GlobalRow *global = row->kind == CONSTANT_GLOBAL ? global_row(module, row->global) : nullptr;
    if (through_aliases && global && global->kind == GLOBAL_ALIAS && global->initializer &&
        !global_is_interposable(module, global))
      address.base = global->initializer;
    else if (row->kind != CONSTANT_EXPRESSION || row->op != OP_GEP ||
             !absorb(module, &address, row->source_type, row->flags, constant_operands(row), row->count))
      break;
  }
  return address;
}

ConstantAddress constant_address(Module *module, Constant pointer) {
  ConstantAddress start = {pointer, 0, GEP_FLAGS}, address = strip(module, start, true);
  /* An alias goes on naming this module's copy of a global that has been replaced. */
  const ConstantRow *base = constant_row(module, address.base);
  bool is_replaceable =
      base->kind == CONSTANT_GLOBAL && global_is_interposable(module, global_row(module, base->global));
  return is_replaceable ? strip(module, start, false) : address;
}

/* The operand of a constant that is a cast with this opcode, or none. */
static Constant cast_operand(const Module *module, Constant constant, Opcode op) {
  const ConstantRow *row = constant_row(module, constant);
  return row->kind == CONSTANT_EXPRESSION && row->op == op ? constant_operands(row)[0] : NO_CONSTANT;
}

/* The number that an address is, if its base is null or an integer. */
static bool numeric_address(const Module *module, ConstantAddress address, Integer *number) {
  const ConstantRow *base = constant_row(module, address.base);
  const ConstantRow *integer = constant_row(module, cast_operand(module, address.base, OP_INTTOPTR));
  if (!is_plain_pointer(module, base->type) ||
      (base->kind != CONSTANT_ZERO && integer->kind != CONSTANT_INTEGER))
    return false;
  uint64_t start = base->kind == CONSTANT_ZERO ? 0 : constant_words(integer)[0];
  *number = integer_narrow(index_width(module, address.base), start + (uint64_t)address.offset);
  return true;
}

/* The variable or function at the base, if it is sure to exist. */
static const GlobalRow *object_at(const Module *module, ConstantAddress address) {
  const ConstantRow *row = constant_row(module, address.base);
  const GlobalRow *global = row->kind == CONSTANT_GLOBAL ? global_row(module, row->global) : nullptr;
  if (!global || (global->kind != GLOBAL_VARIABLE && global->kind != GLOBAL_FUNCTION)) return nullptr;
  bool is_absolute =
      global->attachments && attachments_get(module, global->attachments, ATTACHMENT_ABSOLUTE_SYMBOL);
  return global->linkage == LINKAGE_EXTERN_WEAK || is_absolute ? nullptr : global;
}

/* The bytes that an object is sure to have. */
static uint64_t least_size(Module *module, const GlobalRow *object) {
  if (object->kind == GLOBAL_FUNCTION) return 1;
  return type_has_fixed_size(module, object->value_type) ? type_size(module, object->value_type) : 0;
}

/* ---- Making expressions ---- */

/* Counts down the operations in a constant, as text would show them. */
static bool is_small(const Module *module, Constant constant, uint32_t *budget) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind != CONSTANT_EXPRESSION) return true;
  if (!*budget) return false;
  --*budget;
  for (uint32_t i = 0; i < row->count; i++)
    if (!is_small(module, constant_operands(row)[i], budget)) return false;
  return true;
}

Constant small_expression(Module *module, Operation operation, const Constant *operands, uint32_t count) {
  if (!operation_has_constant_form(module, operation)) return NO_CONSTANT;
  uint32_t budget = LIMIT_FOLDED_EXPRESSION;
  for (uint32_t i = 0; i < count; i++)
    if (!is_small(module, operands[i], &budget)) return NO_CONSTANT;
  bool is_gep = operation.op == OP_GEP;
  ConstantRow head = {.kind = CONSTANT_EXPRESSION,
                      .op = operation.op,
                      .flags = is_gep ? operation.flags : 0,
                      .type = operation.type,
                      .count = count,
                      .source_type = is_gep ? operation.source_type : NO_TYPE};
  return constant_compose(module, head, operands);
}

static Constant pointer_from_number(Module *module, Type type, Integer number) {
  if (integer_is_zero(number)) return constant_zero(module, type);
  Constant integer = constant_from_integer(module, type_integer(module, number.width), number);
  return small_expression(module, (Operation){.op = OP_INTTOPTR, .type = type}, &integer, 1);
}

static Constant pointer_from_address(Module *module, ConstantAddress address) {
  Type type = constant_type(module, address.base);
  Integer number;
  if (!address.offset) return address.base;
  if (numeric_address(module, address, &number) && !integer_is_zero(number))
    return pointer_from_number(module, type, number);
  const GlobalRow *object = object_at(module, address);
  if (object && object->kind == GLOBAL_VARIABLE && address.offset > 0 &&
      (uint64_t)address.offset <= least_size(module, object))
    address.flags |= INBOUNDS_FLAGS;
  if (address.flags & FLAG_NUSW && address.offset > 0) address.flags |= FLAG_NUW;
  Constant operands[] = {address.base,
                         constant_signed(module, pointer_index_type(module, type), address.offset)};
  return small_expression(
      module, (Operation){.op = OP_GEP, .flags = address.flags, .type = type, .source_type = TYPE_I8},
      operands, 2);
}

typedef Constant Folder(Module *module, Operation operation, const Constant *operands, uint32_t count);

/* Applies a folder of scalars to each lane. */
static Constant fold_each_lane(Folder *folder, Module *module, Operation operation, const Constant *operands,
                               uint32_t count) {
  Type type = operation.type;
  operation.type = type_scalar(module, type);
  Constant *lanes = elements_for(module, type), *scalars = arena_new(&module->scratch, Constant, count);
  for (uint32_t position = 0; position < (lanes ? type_lanes(module, type) : 1); position++) {
    for (uint32_t i = 0; i < count; i++)
      if (!(scalars[i] =
                lanes ? lane_of(module, operands[i], position) : constant_scalar(module, operands[i])))
        return NO_CONSTANT;
    Constant lane = folder(module, operation, scalars, count);
    if (!lane || !lanes) return lane ? constant_splat(module, type, lane) : NO_CONSTANT;
    lanes[position] = lane;
  }
  return constant_aggregate(module, type, lanes);
}

Constant fold_gep(Module *module, Operation operation, const Constant *operands, uint32_t count) {
  bool stays = true;
  for (uint32_t i = 0; i < count; i++) {
    ConstantKind kind = constant_kind(module, operands[i]);
    if (kind == CONSTANT_POISON) return constant_poison(module, operation.type);
    stays &= !i || kind == CONSTANT_UNDEF || constant_is_zero(module, operands[i]);
  }
  if (constant_kind(module, operands[0]) == CONSTANT_UNDEF) return constant_undef(module, operation.type);
  if (type_is_vector(module, operation.type))
    return fold_each_lane(fold_gep, module, operation, operands, count);
  if (stays) return operands[0];
  ConstantAddress address = {.flags = GEP_FLAGS};
  if (!absorb(module, &address, operation.source_type, operation.flags, operands, count))
    return small_expression(module, operation, operands, count);
  return pointer_from_address(module, strip(module, address, false));
}

/* ---- Comparisons ---- */

enum { OUTCOMES_UNEQUAL = OUTCOME_LESS | OUTCOME_GREATER, OUTCOMES_ANY = OUTCOMES_UNEQUAL | OUTCOME_EQUAL };

static bool is_never_null(Module *module, ConstantAddress address) {
  const ConstantRow *base = constant_row(module, address.base);
  if (type_row(module, base->type)->address_space) return false;
  if (base->kind == CONSTANT_BLOCK_ADDRESS) return !address.offset;
  const GlobalRow *object = object_at(module, address);
  return object && (address.flags & FLAG_INBOUNDS || (uint64_t)address.offset <= least_size(module, object));
}

/* Whether it points at a byte that no other global can share. */
static bool has_own_address(Module *module, ConstantAddress address) {
  const GlobalRow *object = object_at(module, address);
  return object && object->unnamed_address != ADDRESS_UNNAMED && !global_is_interposable(module, object) &&
         (uint64_t)address.offset < least_size(module, object);
}

static bool is_null(const Module *module, ConstantAddress address) {
  return constant_kind(module, address.base) == CONSTANT_ZERO && !address.offset;
}

/* The outcomes that comparing two pointers may have. */
static unsigned possible_outcomes(Module *module, ConstantAddress a, ConstantAddress b, bool is_signed) {
  if (a.base == b.base) {
    if (a.offset == b.offset) return OUTCOME_EQUAL;
    if (is_signed || !(a.flags & b.flags & FLAG_INBOUNDS)) return OUTCOMES_UNEQUAL;
    return a.offset < b.offset ? OUTCOME_LESS : OUTCOME_GREATER;
  }
  if (is_null(module, a) || is_null(module, b)) {
    unsigned order = is_null(module, a) ? OUTCOME_LESS : OUTCOME_GREATER;
    return (is_signed ? OUTCOMES_UNEQUAL : order) |
           (is_never_null(module, is_null(module, a) ? b : a) ? 0 : OUTCOME_EQUAL);
  }
  return has_own_address(module, a) && has_own_address(module, b) ? OUTCOMES_UNEQUAL : OUTCOMES_ANY;
}

/* The pointer that an integer is all of, or none. */
static Constant whole_pointer(const Module *module, Constant integer) {
  Constant pointer = cast_operand(module, integer, OP_PTRTOINT);
  if (!pointer) pointer = cast_operand(module, integer, OP_PTRTOADDR);
  bool is_whole = pointer && is_plain_pointer(module, constant_type(module, pointer)) &&
                  index_width(module, pointer) == type_width(module, constant_type(module, integer));
  return is_whole ? pointer : NO_CONSTANT;
}

static Constant compare(Module *module, Predicate predicate, Constant a, Constant b) {
  unsigned wanted = predicate_outcomes(predicate);
  if (a == b || constant_kind(module, a) == CONSTANT_UNDEF || constant_kind(module, b) == CONSTANT_UNDEF)
    return constant_bool(module, wanted & OUTCOME_EQUAL);
  if (!type_is_pointer(module, constant_type(module, a))) {
    if (constant_is_zero(module, a)) return compare(module, predicate_swapped(predicate), b, a);
    if (!(a = whole_pointer(module, a))) return NO_CONSTANT;
    b = constant_is_zero(module, b) ? constant_zero(module, constant_type(module, a))
                                    : whole_pointer(module, b);
    if (!b || constant_type(module, a) != constant_type(module, b)) return NO_CONSTANT;
  }
  ConstantAddress left = constant_address(module, a), right = constant_address(module, b);
  Integer left_number, right_number;
  if (numeric_address(module, left, &left_number) && numeric_address(module, right, &right_number))
    return constant_bool(module, integer_predicate_holds(predicate, left_number, right_number));
  unsigned possible = possible_outcomes(module, left, right, predicate_is_signed(predicate));
  return possible & wanted && possible & ~wanted ? NO_CONSTANT : constant_bool(module, possible & wanted);
}

/* ---- Casts and arithmetic ---- */

static Constant cast(Module *module, Operation operation, Constant operand) {
  const ConstantRow *row = constant_row(module, operand);
  Type type = operation.type;
  Integer number;
  if (row->kind == CONSTANT_UNDEF) { /* Extending it would make some bits known. */
    bool widens = type_layout(module, type)->bits > type_layout(module, row->type)->bits;
    if (!widens || operation.op == OP_ADDRSPACECAST) return constant_undef(module, type);
    return constant_zero(module, type);
  }
  if (operation.op == OP_INTTOPTR && row->kind == CONSTANT_INTEGER && is_plain_pointer(module, type))
    return pointer_from_number(module, type,
                               integer_narrow(pointer_rule(module, type)->width, constant_words(row)[0]));
  if (operation.op != OP_ADDRSPACECAST && constant_is_zero(module, operand))
    return constant_zero(module, type);
  if ((operation.op == OP_PTRTOINT || operation.op == OP_PTRTOADDR) &&
      numeric_address(module, constant_address(module, operand), &number))
    return constant_unsigned(module, type, number.word);
  return small_expression(module, operation, &operand, 1);
}

static Constant difference(Module *module, Type type, Constant a, Constant b) {
  if (a == b) return constant_zero(module, type);
  if (!(a = whole_pointer(module, a)) || !(b = whole_pointer(module, b))) return NO_CONSTANT;
  ConstantAddress left = constant_address(module, a), right = constant_address(module, b);
  return left.base == right.base
             ? constant_unsigned(module, type, (uint64_t)left.offset - (uint64_t)right.offset)
             : NO_CONSTANT;
}

/* The bits of an address that its variable's alignment decides. */
static Constant low_address_bits(Module *module, Type type, Constant integer, Constant mask) {
  Constant pointer = whole_pointer(module, integer);
  uint64_t bits = 0;
  if (!pointer || !constant_as_unsigned(module, mask, &bits)) return NO_CONSTANT;
  ConstantAddress address = constant_address(module, pointer);
  const GlobalRow *object = object_at(module, address);
  if (!object || object->kind != GLOBAL_VARIABLE || bits >= object->alignment) return NO_CONSTANT;
  return constant_unsigned(module, type, (uint64_t)address.offset & bits);
}

Constant fold_symbolic(Module *module, Operation operation, const Constant *operands, uint32_t count) {
  Type type = operation.type;
  if (type_is_vector(module, type)) return fold_each_lane(fold_symbolic, module, operation, operands, count);
  Constant a = operands[0], b = operands[count - 1], folded = NO_CONSTANT;
  if (constant_kind(module, a) == CONSTANT_POISON || constant_kind(module, b) == CONSTANT_POISON)
    return constant_poison(module, type);
  Primitive primitive = primitive_of(operation);
  if (primitive.kind && !primitive_is_float(primitive)) { /* A vector may have numbers among its addresses. */
    Folding folding = folding_start(module, NO_ATTRIBUTES, primitive, type);
    if ((folded = fold_lanes(&folding, type, operands))) return folded;
  }
  switch (operation.op) {
  case OP_ICMP: return compare(module, operation.predicate, a, b);
  case OP_AND: return low_address_bits(module, type, a, b);
  case OP_SUB: folded = difference(module, type, a, b); break;
  case OP_ADD:
  case OP_XOR: folded = constant_is_zero(module, a) ? b : NO_CONSTANT; break;
  case OP_TRUNC:
  case OP_PTRTOINT:
  case OP_PTRTOADDR:
  case OP_INTTOPTR:
  case OP_ADDRSPACECAST: return cast(module, operation, a);
  default: return NO_CONSTANT;
  }
  if (folded) return folded;
  return constant_is_zero(module, b) ? a : small_expression(module, operation, operands, count);
}
