/* Folds the operations that choose, move or regroup the elements of vectors and aggregates. */
#include "fold/folder.h"
#include "ir/layout.h"

/* The elements of a constant in an array that may be changed, or null. */
static Constant *copy_elements(Module *module, Constant constant) {
  Type type = constant_type(module, constant);
  Constant *elements = elements_for(module, type);
  for (uint64_t i = 0; elements && i < type_element_count(module, type); i++)
    elements[i] = constant_element(module, constant, i);
  return elements;
}

/* An index of any width, made no larger than any vector's length. False if it is no number. */
static bool read_index(const Module *module, Constant constant, uint64_t *index) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind == CONSTANT_INTEGER) *index = integer_clamp(scalar_of(module, row).integer, UINT32_MAX);
  return row->kind == CONSTANT_INTEGER;
}

/* ---- select and freeze ---- */

static Constant select_one(Module *module, Constant condition, Constant if_true, Constant if_false) {
  if (!if_true || !if_false) return NO_CONSTANT;
  switch (constant_kind(module, condition)) {
  case CONSTANT_INTEGER: return constant_is_zero(module, condition) ? if_false : if_true;
  case CONSTANT_POISON: return constant_poison(module, constant_type(module, if_true));
  case CONSTANT_UNDEF: return constant_is_undef_or_poison(module, if_true) ? if_true : if_false;
  default: return if_true == if_false ? if_true : NO_CONSTANT;
  }
}

Constant fold_select(Module *module, Type type, const Constant *operands) {
  Constant uniform = constant_scalar(module, operands[0]);
  if (uniform) return select_one(module, uniform, operands[1], operands[2]);
  Constant *lanes = copy_elements(module, operands[0]);
  if (!lanes) return NO_CONSTANT;
  for (uint32_t i = 0; i < type_lanes(module, type); i++)
    lanes[i] = select_one(module, lanes[i], constant_element(module, operands[1], i),
                          constant_element(module, operands[2], i));
  return aggregate_if_complete(module, type, lanes);
}

/* The budget counts the constants that have operands. */
static bool is_fully_defined(const Module *module, Constant constant, uint32_t *budget) {
  const ConstantRow *row = constant_row(module, constant);
  if (!constant_operand_count(row)) return !constant_is_undef_or_poison(module, constant);
  if (!*budget || (row->kind == CONSTANT_EXPRESSION && (row->flags || opcode_form(row->op) == FORM_OTHER)))
    return false;
  --*budget;
  for (uint32_t i = 0; i < constant_operand_count(row); i++)
    if (!is_fully_defined(module, constant_operands(row)[i], budget)) return false;
  return true;
}

/* A value for undef is not chosen here, since all uses must agree on it and the caller may see only one. */
Constant fold_freeze(Module *module, Constant operand) {
  uint32_t budget = LIMIT_FOLDED_DEPTH;
  return is_fully_defined(module, operand, &budget) ? operand : NO_CONSTANT;
}

/* ---- bitcast ---- */

/* Whether the lanes have a known place in the bits of the whole. The two doubles of a ppc_fp128 keep their
 * order in memory, so on a big-endian target they are not the halves of one integer. */
static bool has_plain_bits(const Module *module, Type type) {
  Type scalar = type_scalar(module, type);
  return type_is_integer(module, scalar) ||
         (type_is_float(scalar) && !(scalar == TYPE_PPC_FP128 && module->layout->is_big_endian));
}

/* Where the bits of a lane begin, counted in lanes from the least significant end. */
static uint32_t significance(const Module *module, Type type, uint32_t position) {
  return module->layout->is_big_endian ? type_lanes(module, type) - 1 - position : position;
}

/* Gathers one lane of `type`, from bit `start` of the operand. Undefined bits among defined ones become 0. */
static Constant regroup_lane(Module *module, Type type, Constant operand, uint64_t start) {
  Arena *arena = &module->scratch;
  Type source = constant_type(module, operand);
  uint32_t width = type_width(module, type), source_width = type_width(module, source);
  Integer bits = integer_zero(arena, width);
  bool has_number = false, has_undef = false;
  for (uint32_t filled = 0, taken; filled < width; filled += taken) {
    uint32_t position = significance(module, source, (uint32_t)((start + filled) / source_width));
    uint32_t skipped = (uint32_t)((start + filled) % source_width);
    taken = source_width - skipped;
    const ConstantRow *row = constant_row(module, lane_of(module, operand, position));
    has_undef |= row->kind == CONSTANT_UNDEF;
    if (row->kind == CONSTANT_UNDEF || row->kind == CONSTANT_POISON) continue;
    if (row->kind != CONSTANT_INTEGER && row->kind != CONSTANT_FLOAT) return NO_CONSTANT;
    has_number = true;
    Integer part =
        integer_extract(arena, integer_from_words(source_width, constant_words(row)), skipped, width);
    bits = integer_or(arena, bits, integer_shift_left(arena, part, filled));
  }
  if (has_number) return constant_from_integer(module, type, bits);
  return has_undef ? constant_undef(module, type) : constant_poison(module, type);
}

Constant fold_bitcast(Module *module, Type type, Constant operand) {
  Type source = constant_type(module, operand), scalar = type_scalar(module, type);
  if (source == type) return operand;
  if (type == TYPE_X86_AMX) return NO_CONSTANT;
  if (constant_kind(module, operand) == CONSTANT_POISON) return constant_poison(module, type);
  if (constant_kind(module, operand) == CONSTANT_UNDEF) return constant_undef(module, type);
  if (!has_plain_bits(module, type) || !has_plain_bits(module, source)) return NO_CONSTANT;
  if (constant_is_zero(module, operand)) return constant_zero(module, type);

  uint32_t width = type_width(module, type);
  if (MAX(type_lanes(module, source), type_lanes(module, type)) > LIMIT_FOLDED_ELEMENTS) return NO_CONSTANT;
  if (!type_is_vector(module, type)) return regroup_lane(module, type, operand, 0);
  if (constant_kind(module, operand) == CONSTANT_SPLAT && width % type_width(module, source) == 0) {
    Constant lane = regroup_lane(module, scalar, operand, 0);
    return lane ? constant_splat(module, type, lane) : NO_CONSTANT;
  }
  Constant *lanes = elements_for(module, type);
  if (!lanes) return NO_CONSTANT;
  for (uint32_t i = 0; i < type_lanes(module, type); i++)
    lanes[i] = regroup_lane(module, scalar, operand, (uint64_t)significance(module, type, i) * width);
  return aggregate_if_complete(module, type, lanes);
}

/* ---- Instructions on elements ---- */

static Constant extract_element(Module *module, Type type, Constant vector, Constant position) {
  const TypeRow *row = type_row(module, constant_type(module, vector));
  uint64_t index = 0;
  if (constant_is_undef_or_poison(module, position)) return constant_poison(module, type);
  bool is_known = read_index(module, position, &index);
  if (is_known && index < row->length) return constant_element(module, vector, index);
  return is_known && !row->is_scalable ? constant_poison(module, type) : constant_scalar(module, vector);
}

static Constant insert_element(Module *module, Operation operation, const Constant *operands) {
  Type type = operation.type;
  uint64_t index = 0;
  if (constant_is_undef_or_poison(module, operands[2])) return constant_poison(module, type);
  if (constant_scalar(module, operands[0]) == operands[1]) return operands[0];
  /* The first half of a splat, which `shuffle` completes. */
  if (type_row(module, type)->is_scalable && constant_is_undef_or_poison(module, operands[0]) &&
      constant_is_zero(module, operands[2]))
    return small_expression(module, operation, operands, 3);
  Constant *lanes = copy_elements(module, operands[0]);
  if (!lanes || !read_index(module, operands[2], &index)) return NO_CONSTANT;
  if (index >= type_lanes(module, type)) return constant_poison(module, type);
  lanes[index] = operands[1];
  return aggregate_if_complete(module, type, lanes);
}

/* Lane `index` of two vectors put end to end. */
static Constant joined_lane(Module *module, const Constant *vectors, uint64_t index) {
  uint32_t length = type_lanes(module, constant_type(module, vectors[0]));
  return constant_element(module, vectors[index >= length], index % length);
}

static Constant first_lane(Module *module, Constant vector) {
  const ConstantRow *row = constant_row(module, vector);
  bool is_inserted = row->kind == CONSTANT_EXPRESSION && row->op == OP_INSERTELEMENT &&
                     constant_is_zero(module, constant_operands(row)[2]);
  return is_inserted ? constant_operands(row)[1] : constant_element(module, vector, 0);
}

static Constant shuffle(Module *module, Type type, const Constant *operands) {
  if (constant_is_undef_or_poison(module, operands[2])) return constant_poison(module, type);
  if (constant_is_zero(module, operands[2])) {
    Constant first = first_lane(module, operands[0]);
    return first ? constant_splat(module, type, first) : NO_CONSTANT;
  }
  Constant *lanes = copy_elements(module, operands[2]);
  if (!lanes) return NO_CONSTANT;
  for (uint32_t i = 0; i < type_lanes(module, type); i++) {
    uint64_t index = 0;
    lanes[i] = read_index(module, lanes[i], &index) ? joined_lane(module, operands, index)
                                                    : constant_poison(module, type_scalar(module, type));
  }
  return aggregate_if_complete(module, type, lanes);
}

static Constant extract_value(Module *module, Constant aggregate, const IndexPathRow *path) {
  for (uint32_t i = 0; aggregate && i < path->count; i++)
    aggregate = constant_element(module, aggregate, path->indices[i]);
  return aggregate;
}

static Constant insert_value(Module *module, Constant aggregate, Constant element, const IndexPathRow *path,
                             uint32_t depth) {
  if (depth == path->count) return element;
  Constant *elements = aggregate && depth < LIMIT_FOLDED_DEPTH ? copy_elements(module, aggregate) : nullptr;
  if (!elements) return NO_CONSTANT;
  Constant *slot = &elements[path->indices[depth]];
  *slot = insert_value(module, *slot, element, path, depth + 1);
  return aggregate_if_complete(module, constant_type(module, aggregate), elements);
}

Constant fold_elements(Module *module, Operation operation, const Constant *operands) {
  switch (operation.op) {
  case OP_EXTRACTELEMENT: return extract_element(module, operation.type, operands[0], operands[1]);
  case OP_INSERTELEMENT: return insert_element(module, operation, operands);
  case OP_SHUFFLEVECTOR: return shuffle(module, operation.type, operands);
  case OP_EXTRACTVALUE: return extract_value(module, operands[0], index_path_row(module, operation.path));
  case OP_INSERTVALUE:
    return insert_value(module, operands[0], operands[1], index_path_row(module, operation.path), 0);
  default: return NO_CONSTANT;
  }
}

/* ---- Intrinsics on whole vectors ---- */

static Constant reduce(const Function *fn, Primitive primitive, Type type, const Constant *operands) {
  Module *module = fn->module;
  bool has_start = primitive.kind == PRIMITIVE_FADD || primitive.kind == PRIMITIVE_FMUL;
  Folding folding = folding_start(module, function_attributes(fn), primitive, type);
  Constant vector = operands[has_start], *lanes = copy_elements(module, vector);
  if (!lanes) {
    /* However many lanes a splat has, its result is known if one more changes nothing. */
    Constant lane = constant_scalar(module, vector), total = has_start ? operands[0] : lane;
    return lane && fold_lanes(&folding, type, (Constant[]){total, lane}) == total ? total : NO_CONSTANT;
  }
  Constant total = has_start ? operands[0] : lanes[0];
  for (uint32_t i = !has_start; total && i < type_lanes(module, constant_type(module, vector)); i++)
    total = fold_lanes(&folding, type, (Constant[]){total, lanes[i]});
  return total;
}

static Constant active_lane(Module *module, Constant base, Constant limit, uint32_t position) {
  if (constant_is_zero(module, limit)) return constant_bool(module, false);
  if (constant_kind(module, base) != CONSTANT_INTEGER || constant_kind(module, limit) != CONSTANT_INTEGER)
    return NO_CONSTANT;
  Integer room =
      integer_subtract_saturating(&module->scratch, scalar_of(module, constant_row(module, limit)).integer,
                                  scalar_of(module, constant_row(module, base)).integer, AS_UNSIGNED);
  return constant_bool(module, position < integer_clamp(room, UINT32_MAX));
}

static Constant masked_lane(Module *module, Type type, const Constant *operands, uint32_t position) {
  Constant mask = constant_element(module, operands[1], position);
  Type scalar = type_scalar(module, type);
  if (constant_kind(module, mask) != CONSTANT_INTEGER) return NO_CONSTANT;
  if (constant_is_zero(module, mask)) return constant_element(module, operands[2], position);
  if (type_layout(module, scalar)->bits != 8 * type_size(module, scalar)) return NO_CONSTANT;
  Operation step = {.op = OP_GEP, .type = constant_type(module, operands[0]), .source_type = scalar};
  Constant address =
      fold_gep(module, step, (Constant[]){operands[0], constant_unsigned(module, TYPE_I64, position)}, 2);
  return address ? fold_load(module, scalar, address) : NO_CONSTANT;
}

/* Lane `position` of the result of a call whose result is a fixed vector. */
static Constant intrinsic_lane(Module *module, Operation operation, const Constant *operands,
                               uint32_t position) {
  uint32_t length = type_lanes(module, operation.type);
  uint64_t start = 0;
  switch (operation.intrinsic) {
  case INTRINSIC_STEPVECTOR: return constant_unsigned(module, type_scalar(module, operation.type), position);
  case INTRINSIC_VECTOR_REVERSE: return constant_element(module, operands[0], length - 1 - position);
  case INTRINSIC_ACTIVE_LANE_MASK: return active_lane(module, operands[0], operands[1], position);
  case INTRINSIC_MASKED_LOAD: return masked_lane(module, operation.type, operands, position);
  case INTRINSIC_VECTOR_EXTRACT:
    return read_index(module, operands[1], &start) ? constant_element(module, operands[0], start + position)
                                                   : NO_CONSTANT;
  case INTRINSIC_VECTOR_INSERT:
    if (!read_index(module, operands[2], &start)) return NO_CONSTANT;
    if (position - start < type_lanes(module, constant_type(module, operands[1])))
      return constant_element(module, operands[1], position - start);
    return constant_element(module, operands[0], position);
  default: return NO_CONSTANT;
  }
}

Constant fold_vector_intrinsic(const Function *fn, Operation operation, const Constant *operands) {
  Module *module = fn->module;
  Type type = operation.type;
  Primitive reduction = primitive_of_reduction(operation.intrinsic);
  if (reduction.kind) return reduce(fn, reduction, type, operands);
  if (!type_is_vector(module, type)) return NO_CONSTANT;
  if (operation.intrinsic == INTRINSIC_VECTOR_REVERSE && constant_scalar(module, operands[0]))
    return operands[0];
  if (operation.intrinsic == INTRINSIC_ACTIVE_LANE_MASK &&
      active_lane(module, operands[0], operands[1], 0) == constant_bool(module, false))
    return constant_zero(module, type);
  Constant *lanes = elements_for(module, type);
  if (!lanes) return NO_CONSTANT;
  for (uint32_t i = 0; i < type_lanes(module, type); i++)
    lanes[i] = intrinsic_lane(module, operation, operands, i);
  return aggregate_if_complete(module, type, lanes);
}
