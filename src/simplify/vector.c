/* Instructions that move lanes. Each lane of a result is followed back to where it was computed; then the
 * moves in between are skipped, or replaced by a single shuffle. */
#include "simplify/subject.h"

enum { MAX_LANES = 64, SCALAR = -1 };

/* A lane of a vector, a scalar, or with no source poison. */
typedef struct Lane {
  Value source;
  int32_t index;
} Lane;

/* 0 for a scalar, and for a vector that is scalable or too long. */
static uint32_t fixed_lanes(const Function *fn, Type type) {
  const TypeRow *row = type_row(fn->module, type);
  return row->kind == KIND_VECTOR && !row->is_scalable && row->length <= MAX_LANES ? (uint32_t)row->length
                                                                                   : 0;
}

static uint32_t lanes_of(const Function *fn, Value value) { return fixed_lanes(fn, type_of(fn, value)); }

/* Negative for poison. */
static int32_t mask_entry(const Function *fn, Value mask, uint32_t lane) {
  uint64_t entry;
  return constant_as_unsigned(fn->module, constant_element(fn->module, constant_of(fn, mask), lane), &entry)
             ? (int32_t)entry
             : -1;
}

static Lane shuffled_lane(const Function *fn, const Value operands[3], uint32_t lane) {
  int32_t entry = mask_entry(fn, operands[2], lane),
          count = (int32_t)type_lanes(fn->module, type_of(fn, operands[0]));
  return entry < 0 ? (Lane){NO_VALUE, SCALAR} : (Lane){operands[entry >= count], entry % count};
}

static bool read_index(const Function *fn, Value index, Value vector, int32_t *lane) {
  uint64_t number;
  if (!value_as_unsigned(fn, index, &number) || number >= type_lanes(fn->module, type_of(fn, vector)))
    return false;
  *lane = (int32_t)number;
  return true;
}

/* Goes back through one instruction, or reads a constant's lane. */
static bool step_back(Function *fn, Lane *lane) {
  Value value = lane->source;
  Opcode op = opcode_of(fn, value);
  int32_t index;
  if (lane->index == SCALAR) {
    if (is_poison(fn, value)) *lane = (Lane){NO_VALUE, SCALAR};
    else if (op == OP_EXTRACTELEMENT && read_index(fn, operand(fn, value, 1), operand(fn, value, 0), &index))
      *lane = (Lane){operand(fn, value, 0), index};
    else return false;
  } else if (op == OP_INSERTELEMENT && read_index(fn, operand(fn, value, 2), value, &index)) {
    *lane = index == lane->index ? (Lane){operand(fn, value, 1), SCALAR}
                                 : (Lane){operand(fn, value, 0), lane->index};
  } else if (op == OP_SHUFFLEVECTOR) {
    *lane = shuffled_lane(fn, (Value[]){operand(fn, value, 0), operand(fn, value, 1), operand(fn, value, 2)},
                          (uint32_t)lane->index);
  } else {
    Constant element = op == OP_CONSTANT
                           ? constant_element(fn->module, constant_of(fn, value), (uint64_t)lane->index)
                           : NO_CONSTANT;
    if (!element) return false;
    *lane = (Lane){value_constant(fn, element), SCALAR};
  }
  return true;
}

/* Follows a lane until it reaches a scalar, or `goal`, or can go no further. */
static Lane follow(Function *fn, Lane lane, Value goal) {
  for (unsigned step = 0;
       step < LIMIT_LANE_STEPS && lane.index != SCALAR && lane.source != goal && step_back(fn, &lane);)
    step++;
  return lane;
}

/* The scalar in every lane that is not poison, or none. */
static Value splatted_scalar(Function *fn, Value vector) {
  if (is_constant(fn, vector)) {
    Constant element = constant_scalar(fn->module, constant_of(fn, vector));
    return element ? value_constant(fn, element) : NO_VALUE;
  }
  if (opcode_of(fn, vector) != OP_SHUFFLEVECTOR || !value_is_zero(fn, operand(fn, vector, 2)))
    return NO_VALUE;
  Lane lane = follow(fn, (Lane){operand(fn, vector, 0), 0}, NO_VALUE);
  return lane.index == SCALAR ? lane.source : NO_VALUE;
}

/* ---- Reducing ---- */

static bool is_out_of_range(const Function *fn, Value index, Value vector) {
  const TypeRow *row = type_row(fn->module, type_of(fn, vector));
  return is_undef(fn, index) || is_poison(fn, index) ||
         (!row->is_scalable && has_facts(fn, index) && value_facts(fn, index).unsigned_min >= row->length);
}

static Value reduce_extraction(const Subject *subject) {
  Function *fn = subject->fn;
  Value vector = subject->operands[0], index = subject->operands[1];
  Lane lane = {vector, 0};
  if (is_out_of_range(fn, index, vector)) return value_poison(fn, subject->operation.type);
  if (opcode_of(fn, vector) == OP_INSERTELEMENT && operand(fn, vector, 2) == index)
    return operand(fn, vector, 1);
  if (!read_index(fn, index, vector, &lane.index)) return splatted_scalar(fn, vector);
  lane = follow(fn, lane, NO_VALUE);
  if (lane.index != SCALAR) return NO_VALUE;
  return lane.source ? lane.source : value_poison(fn, subject->operation.type);
}

static Value reduce_insertion(const Subject *subject) {
  Function *fn = subject->fn;
  Value vector = subject->operands[0], element = subject->operands[1], index = subject->operands[2];
  if (is_out_of_range(fn, index, vector)) return value_poison(fn, subject->operation.type);
  bool is_there_already = (opcode_of(fn, element) == OP_EXTRACTELEMENT && operand(fn, element, 0) == vector &&
                           operand(fn, element, 1) == index) ||
                          (is_constant(fn, vector) && splatted_scalar(fn, vector) == element);
  return is_there_already || is_poison(fn, element) || (is_undef(fn, element) && is_never_poison(fn, vector))
             ? vector
             : NO_VALUE;
}

static bool shuffle_gives(const Subject *subject, Value candidate) {
  Function *fn = subject->fn;
  if (type_of(fn, candidate) != subject->operation.type) return false;
  for (int32_t i = 0; i < (int32_t)lanes_of(fn, candidate); i++) {
    Lane lane = follow(fn, shuffled_lane(fn, subject->operands, (uint32_t)i), candidate);
    if (!lane.source || (lane.source == candidate && lane.index == i)) continue;
    Lane ours = follow(fn, lane, NO_VALUE), theirs = follow(fn, (Lane){candidate, i}, NO_VALUE);
    if (ours.source && (ours.source != theirs.source || ours.index != theirs.index)) return false;
  }
  return true;
}

static Value constant_shuffle(const Subject *subject, uint32_t count) {
  Function *fn = subject->fn;
  Constant elements[MAX_LANES] = {NO_CONSTANT};
  for (uint32_t i = 0; i < count; i++) {
    Lane lane = follow(fn, shuffled_lane(fn, subject->operands, i), NO_VALUE);
    if (lane.source && (lane.index != SCALAR || !is_constant(fn, lane.source))) return NO_VALUE;
    elements[i] = lane.source ? constant_of(fn, lane.source)
                              : constant_poison(fn->module, type_scalar(fn->module, subject->operation.type));
  }
  return value_constant(fn, constant_aggregate(fn->module, subject->operation.type, elements));
}

/* The candidates are the vectors that the first lane passes through. */
static Value reduce_shuffle(const Subject *subject) {
  Function *fn = subject->fn;
  uint32_t count = fixed_lanes(fn, subject->operation.type);
  if (!count) return NO_VALUE;
  Value result = constant_shuffle(subject, count);
  Lane lane = {NO_VALUE, SCALAR};
  for (uint32_t i = 0; i < count && !lane.source; i++) lane = shuffled_lane(fn, subject->operands, i);
  for (unsigned step = 0; !result && lane.index != SCALAR && step < LIMIT_TREE_DEPTH; step++) {
    if (shuffle_gives(subject, lane.source)) return lane.source;
    if (!step_back(fn, &lane)) break;
  }
  return result;
}

Value reduce_lanes(const Subject *subject) {
  if (subject->operation.op == OP_EXTRACTELEMENT) return reduce_extraction(subject);
  return subject->operation.op == OP_INSERTELEMENT ? reduce_insertion(subject) : reduce_shuffle(subject);
}

/* ---- Lanes that nobody reads ---- */

static uint64_t lanes_read_from(const Function *fn, Value user, uint32_t position, uint64_t wanted) {
  int32_t index, count = (int32_t)lanes_of(fn, operand(fn, user, 0));
  uint64_t read = 0;
  switch (opcode_of(fn, user)) {
  case OP_EXTRACTELEMENT:
    return read_index(fn, operand(fn, user, 1), operand(fn, user, 0), &index) ? UINT64_C(1) << index
                                                                              : UINT64_MAX;
  case OP_INSERTELEMENT:
    return read_index(fn, operand(fn, user, 2), user, &index) ? wanted & ~(UINT64_C(1) << index) : wanted;
  case OP_SHUFFLEVECTOR:
    if (position == 2 || !lanes_of(fn, user)) return UINT64_MAX;
    for (uint32_t i = 0; i < lanes_of(fn, user); i++)
      if (wanted >> i & 1 && (index = mask_entry(fn, operand(fn, user, 2), i)) >= 0 &&
          (uint32_t)(index / count) == position)
        read |= UINT64_C(1) << index % count;
    return read;
  default: return wanted;
  }
}

/* An operand that holds the wanted lanes where the value does. */
static Value bypass(Function *fn, Value value, uint64_t wanted) {
  for (uint32_t position = 0; position < 2; position++) {
    Value source = operand(fn, value, position);
    bool is_same = type_of(fn, source) == type_of(fn, value);
    for (uint64_t rest = wanted; rest && is_same; rest &= rest - 1) {
      int32_t index = (int32_t)trailing_zeros(rest);
      Lane lane = {value, index};
      is_same = step_back(fn, &lane) && (!lane.source || (lane.source == source && lane.index == index));
    }
    if (is_same) return source;
  }
  return NO_VALUE;
}

static Value demand_lanes(Builder *builder, Value value, uint64_t wanted, unsigned depth);

static Value demand_of_operands(Builder *builder, Value value, uint64_t wanted, unsigned depth) {
  Function *fn = builder->fn;
  SubjectCopy copy;
  if (!copy_subject(fn, value, 0, &copy)) return NO_VALUE;
  for (uint32_t i = 0; i < copy.subject.count; i++) {
    uint64_t all = low_bits(lanes_of(fn, copy.operands[i])),
             read = all ? lanes_read_from(fn, value, i, wanted) & all : 0;
    Value simpler = read != all ? demand_lanes(builder, copy.operands[i], read, depth + 1) : NO_VALUE;
    if (!simpler) continue;
    copy.operands[i] = simpler;
    return build_like(builder, copy.subject.operation, type_of(fn, value), copy.operands, copy.subject.count);
  }
  return NO_VALUE;
}

/* A simpler vector with the same wanted lanes, or none. */
static Value demand_lanes(Builder *builder, Value value, uint64_t wanted, unsigned depth) {
  Function *fn = builder->fn;
  Operation operation = *operation_of(fn, value);
  if (operation.op == OP_CONSTANT || depth > 2 * LIMIT_TREE_DEPTH) return NO_VALUE;
  if (!wanted) return value_poison(fn, operation.type);
  bool moves_lanes = operation.op == OP_INSERTELEMENT || operation.op == OP_SHUFFLEVECTOR;
  Value result = moves_lanes ? bypass(fn, value, wanted) : NO_VALUE;
  if (result || !has_one_use(fn, value)) return result;
  if (!moves_lanes && (!is_lanewise(fn->module, operation) || opcode_has(operation.op, OPCODE_DIVIDES)))
    return NO_VALUE;
  return demand_of_operands(builder, value, wanted, depth);
}

/* ---- One shuffle for many moves ---- */

typedef struct Gathering {
  uint32_t count, dying_count;
  Lane lanes[MAX_LANES];
  Value dying[MAX_LANES];
  bool merges_shuffles;
} Gathering;

static bool is_lane_move(Opcode op) {
  return op == OP_INSERTELEMENT || op == OP_SHUFFLEVECTOR || op == OP_EXTRACTELEMENT;
}

/* Follows a lane through the moves that die with the root, and through any extraction. */
static Lane gather_lane(Function *fn, Gathering *gathering, Value root, int32_t index) {
  Lane lane = {root, index};
  for (unsigned step = 0; step < LIMIT_LANE_STEPS && lane.source; step++) {
    Value value = lane.source;
    Opcode op = opcode_of(fn, value);
    bool dies = is_lane_move(op) && (value == root || has_one_use(fn, value));
    if ((!dies && op != OP_EXTRACTELEMENT && op != OP_CONSTANT) || !step_back(fn, &lane)) break;
    uint32_t i = 0;
    while (i < gathering->dying_count && gathering->dying[i] != value) i++;
    if (dies && i == gathering->dying_count && i < MAX_LANES)
      gathering->dying[gathering->dying_count++] = value;
    gathering->merges_shuffles |= op == OP_SHUFFLEVECTOR && value != root;
  }
  return lane;
}

static Value gather_splat(Builder *builder, const Gathering *gathering, Type type) {
  Function *fn = builder->fn;
  Value scalar = NO_VALUE;
  int32_t mask[MAX_LANES];
  for (uint32_t i = 0; i < gathering->count; i++) {
    Lane lane = gathering->lanes[i];
    if (lane.source && (lane.index != SCALAR || (scalar && scalar != lane.source))) return NO_VALUE;
    if (lane.source) scalar = lane.source;
    mask[i] = lane.source ? 0 : -1;
  }
  if (!scalar || gathering->dying_count <= 2) return NO_VALUE;
  return build_shuffle(builder, build_insert_element(builder, value_poison(fn, type), scalar, 0), NO_VALUE,
                       mask, gathering->count);
}

/* All lanes are constants, but for one scalar. */
static Value gather_insertion(Builder *builder, const Gathering *gathering, Type type) {
  Function *fn = builder->fn;
  Constant elements[MAX_LANES] = {NO_CONSTANT};
  uint32_t variable = MAX_LANES;
  for (uint32_t i = 0; i < gathering->count; i++) {
    Lane lane = gathering->lanes[i];
    bool is_variable = lane.source && !is_constant(fn, lane.source);
    if (lane.index != SCALAR || (is_variable && variable != MAX_LANES)) return NO_VALUE;
    if (is_variable) variable = i;
    elements[i] = lane.source && !is_variable ? constant_of(fn, lane.source)
                                              : constant_poison(fn->module, type_scalar(fn->module, type));
  }
  Value rest = value_constant(fn, constant_aggregate(fn->module, type, elements));
  return variable == MAX_LANES
             ? rest
             : build_insert_element(builder, rest, gathering->lanes[variable].source, variable);
}

/* The lanes come from two vectors, or from one and from constants. Shuffles merge only into a kind that every
 * machine does well: one source, or each lane staying in its place. */
static Value gather_shuffle(Builder *builder, const Gathering *gathering) {
  Function *fn = builder->fn;
  Value sources[2] = {NO_VALUE, NO_VALUE};
  for (uint32_t i = 0; i < gathering->count; i++) {
    Lane lane = gathering->lanes[i];
    if (lane.index == SCALAR || lane.source == sources[0]) continue;
    if (sources[1] && lane.source != sources[1]) return NO_VALUE;
    sources[sources[0] != NO_VALUE] = lane.source;
  }
  uint32_t length = sources[0] ? lanes_of(fn, sources[0]) : 0;
  if (!length || (sources[1] && type_of(fn, sources[1]) != type_of(fn, sources[0]))) return NO_VALUE;
  Type type = type_of(fn, sources[0]);
  Constant elements[MAX_LANES] = {NO_CONSTANT};
  int32_t mask[MAX_LANES];
  bool has_constants = false, moves = false;
  for (uint32_t i = 0; i < length; i++)
    elements[i] = constant_poison(fn->module, type_scalar(fn->module, type));
  for (uint32_t i = 0; i < gathering->count; i++) {
    Lane lane = gathering->lanes[i];
    mask[i] = lane.index + (lane.source && lane.source == sources[1] ? (int32_t)length : 0);
    moves |= lane.index != SCALAR && lane.index != (int32_t)i;
    if (!lane.source || lane.index != SCALAR) continue;
    if (sources[1] || i >= length || !is_constant(fn, lane.source)) return NO_VALUE;
    elements[i] = constant_of(fn, lane.source);
    mask[i] = (int32_t)(length + i);
    has_constants = true;
  }
  if (has_constants) sources[1] = value_constant(fn, constant_aggregate(fn->module, type, elements));
  if (gathering->merges_shuffles && sources[1] && moves) return NO_VALUE;
  return build_shuffle(builder, sources[0], sources[1], mask, gathering->count);
}

static Value gather(Builder *builder, Value root) {
  Function *fn = builder->fn;
  bool chain_goes_on =
      has_one_use(fn, root) && opcode_of(fn, use_user(fn, node_of(fn, root)->first_use)) == OP_INSERTELEMENT;
  if (chain_goes_on) return NO_VALUE;
  Gathering gathering = {.count = lanes_of(fn, root)};
  for (uint32_t i = 0; i < gathering.count; i++)
    gathering.lanes[i] = gather_lane(fn, &gathering, root, (int32_t)i);
  if (gathering.dying_count < 2) return NO_VALUE;
  Value result = gather_insertion(builder, &gathering, type_of(fn, root));
  if (!result) result = gather_splat(builder, &gathering, type_of(fn, root));
  return result ? result : gather_shuffle(builder, &gathering);
}

/* ---- Arithmetic around moves ---- */

/* extract(v + c, i) becomes extract(v, i) + c[i], if at most one operand needs an extraction. */
static Value scalarize(Builder *builder, Value extraction) {
  Function *fn = builder->fn;
  Value vector = operand(fn, extraction, 0), index = operand(fn, extraction, 1);
  SubjectCopy copy;
  int32_t lane;
  if (!has_one_use(fn, vector) || !is_lanewise(fn->module, *operation_of(fn, vector)) ||
      !copy_subject(fn, vector, 0, &copy) ||
      (!read_index(fn, index, vector, &lane) && opcode_has(opcode_of(fn, vector), OPCODE_DIVIDES)))
    return NO_VALUE;
  Operation extract = {.op = OP_EXTRACTELEMENT};
  uint32_t costly = copy.subject.count;
  for (uint32_t i = 0; i < copy.subject.count; i++) {
    if (!is_vector(fn, copy.operands[i])) continue;
    extract.type = type_scalar(fn->module, type_of(fn, copy.operands[i]));
    Value scalar = simplify_operation(fn, extract, (Value[]){copy.operands[i], index}, 2);
    if (!scalar && costly != copy.subject.count) return NO_VALUE;
    if (scalar) copy.operands[i] = scalar;
    else costly = i;
  }
  if (costly != copy.subject.count) {
    extract.type = type_scalar(fn->module, type_of(fn, copy.operands[costly]));
    copy.operands[costly] = build(builder, extract, (Value[]){copy.operands[costly], index}, 2);
  }
  return build_like(builder, copy.subject.operation, type_of(fn, extraction), copy.operands,
                    copy.subject.count);
}

static Value combine_extraction(Builder *builder, Value extraction) {
  Function *fn = builder->fn;
  Lane lane = {operand(fn, extraction, 0), 0};
  if (read_index(fn, operand(fn, extraction, 1), lane.source, &lane.index)) {
    lane = follow(fn, lane, NO_VALUE);
    if (lane.index != SCALAR && lane.source != operand(fn, extraction, 0))
      return build_extract_element(builder, lane.source, (uint32_t)lane.index);
  }
  return scalarize(builder, extraction);
}

/* A shuffle that takes each lane from the same place in x op C or in y op D becomes one operation. Where one
 * side is x itself, its constant is the operation's identity. */
static Value blend_operations(Builder *builder, Value shuffle) {
  Function *fn = builder->fn;
  Value sides[] = {operand(fn, shuffle, 0), operand(fn, shuffle, 1)}, variables[2], constants[2];
  Value model = sides[opcode_form(opcode_of(fn, sides[0])) != FORM_BINARY &&
                      opcode_form(opcode_of(fn, sides[0])) != FORM_FLOAT_BINARY];
  Operation operation = *operation_of(fn, model);
  uint32_t count = lanes_of(fn, shuffle);
  int32_t mask[MAX_LANES];
  if ((opcode_form(operation.op) != FORM_BINARY && opcode_form(operation.op) != FORM_FLOAT_BINARY) ||
      operation.type != type_of(fn, shuffle))
    return NO_VALUE;
  for (uint32_t i = 0; i < count; i++) {
    mask[i] = mask_entry(fn, operand(fn, shuffle, 2), i);
    if (mask[i] < 0) mask[i] = (int32_t)i;
    if ((uint32_t)mask[i] % count != i) return NO_VALUE;
  }
  uint32_t fixed = !is_constant(fn, operand(fn, model, 0));
  for (unsigned side = 0; side < 2; side++) {
    if (opcode_of(fn, sides[side]) == operation.op && is_literal(fn, operand(fn, sides[side], fixed))) {
      variables[side] = operand(fn, sides[side], !fixed);
      constants[side] = operand(fn, sides[side], fixed);
      operation.flags &= flags_of(fn, sides[side]);
    } else if (fixed && sides[side] == operand(fn, model, 0) && opcode_form(operation.op) == FORM_BINARY &&
               operation.op != OP_UREM && operation.op != OP_SREM) {
      variables[side] = sides[side];
      constants[side] = value_signed(
          fn, operation.type,
          operation.op == OP_AND ? -1 : operation.op == OP_MUL || opcode_has(operation.op, OPCODE_DIVIDES));
    } else {
      return NO_VALUE;
    }
  }
  if (variables[0] != variables[1] && !has_one_use(fn, sides[0]) && !has_one_use(fn, sides[1]))
    return NO_VALUE;
  Value operands[2];
  operands[fixed] = build_shuffle(builder, constants[0], constants[1], mask, count);
  operands[!fixed] = variables[0] == variables[1]
                         ? variables[0]
                         : build_shuffle(builder, variables[0], variables[1], mask, count);
  return build(builder, operation, operands, 2);
}

Value combine_lanes(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Opcode op = opcode_of(fn, instruction);
  Value result = op == OP_EXTRACTELEMENT ? combine_extraction(builder, instruction) : NO_VALUE;
  if (result || !lanes_of(fn, operand(fn, instruction, 0)) ||
      (op != OP_EXTRACTELEMENT && !lanes_of(fn, instruction)))
    return result;
  if ((result = demand_of_operands(builder, instruction, low_bits(lanes_of(fn, instruction)), 0)) ||
      op == OP_EXTRACTELEMENT)
    return result;
  return (result = gather(builder, instruction)) || op == OP_INSERTELEMENT
             ? result
             : blend_operations(builder, instruction);
}

/* The vector that is rearranged by a shuffle of one source or by `llvm.vector.reverse`, or none. */
static Value rearranged(const Function *fn, Value value) {
  bool is_unary_shuffle = opcode_of(fn, value) == OP_SHUFFLEVECTOR && is_poison(fn, operand(fn, value, 1));
  return is_unary_shuffle || intrinsic_of(fn, value) == INTRINSIC_VECTOR_REVERSE ? operand(fn, value, 0)
                                                                                 : NO_VALUE;
}

/* shuffle(a) + shuffle(b) becomes shuffle(a + b). That computes lanes which were dropped, so no division. */
Value combine_shuffled_operands(Builder *builder, Value instruction) {
  Function *fn = builder->fn;
  Module *module = fn->module;
  SubjectCopy copy, move;
  Value first = operand(fn, instruction, 0);
  if (!rearranged(fn, first) || opcode_has(opcode_of(fn, instruction), OPCODE_DIVIDES) ||
      opcode_of(fn, instruction) == OP_GEP || !copy_subject(fn, instruction, 0, &copy) ||
      !copy_subject(fn, first, 0, &move))
    return NO_VALUE;
  Type shape = type_of(fn, move.operands[0]);
  unsigned moves = 0, dying = 0;
  for (uint32_t i = 0; i < copy.subject.count; i++) {
    Value value = copy.operands[i], source = rearranged(fn, value);
    if (!is_vector(fn, value)) continue;
    Type type = type_with_scalar(module, shape, type_scalar(module, type_of(fn, value)));
    Constant splat = is_constant(fn, value) ? constant_scalar(module, constant_of(fn, value)) : NO_CONSTANT;
    if (!splat &&
        (!source || type_of(fn, source) != type || opcode_of(fn, value) != move.subject.operation.op ||
         (opcode_of(fn, value) == OP_SHUFFLEVECTOR && operand(fn, value, 2) != move.operands[2])))
      return NO_VALUE;
    copy.operands[i] = splat ? value_constant(fn, constant_splat(module, type, splat)) : source;
    moves += !splat;
    dying += !splat && has_one_use(fn, value);
  }
  if (moves < 2 || !dying || type_lanes(module, shape) > type_lanes(module, type_of(fn, instruction)))
    return NO_VALUE;
  Type type = type_with_scalar(module, shape, type_scalar(module, type_of(fn, instruction)));
  move.operands[0] = build_like(builder, copy.subject.operation, type, copy.operands, copy.subject.count);
  if (move.subject.operation.op == OP_SHUFFLEVECTOR) move.operands[1] = value_poison(fn, type);
  move.subject.operation.flags = 0;
  return build_like(builder, move.subject.operation, type_of(fn, instruction), move.operands,
                    move.subject.count);
}
