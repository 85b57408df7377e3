/* Values that need no frame: constants, the globals that they name, and pure operations. */
#include "interpret/machine.h"

enum {
  ASSUMED_SIZE = 1 << 16, /* Of a variable whose size is unknown. */
  GLOBAL_ALIGNMENT = 4096,
  LARGE_GLOBAL_ALIGNMENT = 16, /* What the back end gives to anything larger that asks for none. */
};

/* ---- Pure operations ---- */

Lane select_lane(Machine *machine, Lane condition, Lane if_true, Lane if_false, uint32_t width) {
  condition = use_lane(machine, condition);
  if (condition.is_poison) return POISON_LANE;
  if (!condition.open) return condition.bits ? if_true : if_false;
  Lane both = lane_join(if_true, if_false, width);
  both.is_undef |= condition.is_undef;
  return both;
}

static Lane freeze(Machine *machine, Lane lane, uint32_t width) {
  lane = use_lane(machine, lane.is_poison ? lane_open(width) : lane);
  lane.is_undef = false;
  return lane;
}

/* The lane that an index selects, or `count` if it may be out of range. */
static uint32_t selected_lane(Machine *machine, Lane index, uint32_t count) {
  index = use_lane(machine, index);
  return lane_is_exact(index) && index.bits < count ? (uint32_t)index.bits : count;
}

static void insert_element(Machine *machine, const Datum *operands, Datum result) {
  uint32_t count = result.shape->count, position = selected_lane(machine, operands[2].lanes[0], count);
  for (uint32_t i = 0; i < count; i++)
    result.lanes[i] = position == count ? POISON_LANE
                      : i == position   ? operands[1].lanes[0]
                                        : operands[0].lanes[i];
}

static Lane shuffled_lane(const Datum *operands, uint32_t position) {
  Lane index = operands[2].lanes[position];
  uint32_t count = operands[0].shape->count;
  return lane_is_exact(index) ? operands[index.bits >= count].lanes[(uint32_t)index.bits % count]
                              : POISON_LANE;
}

static uint32_t first_lane_at_path(Machine *machine, Type type, IndexPath path) {
  Module *module = machine_module(machine);
  const IndexPathRow *row = index_path_row(module, path);
  uint32_t first = 0;
  for (uint32_t level = 0; level < row->count; level++) {
    for (uint32_t i = 0; i < row->indices[level]; i++)
      first += shape_of(machine, type_element(module, type, i))->count;
    type = type_element(module, type, row->indices[level]);
  }
  return first;
}

static Lane cast_pointer(Machine *machine, Opcode op, Lane lane, const Slot *from, const Slot *to) {
  uint32_t width = MIN(from->width, to->width);
  if (op == OP_PTRTOINT || op == OP_PTRTOADDR) return address_bits(machine, lane, width);
  lane.bits &= bits_mask(width);
  lane.open &= bits_mask(width);
  if (op == OP_INTTOPTR) return pointer_from_bits(machine, lane);
  /* What becomes of a bare address in another space is up to the target. */
  return machine->is_covering && !lane.object && !lane.is_poison
             ? (Lane){.open = bits_mask(to->width), .is_undef = lane.is_undef}
             : lane;
}

/* The operations that make each lane of their result on its own. */
static Lane evaluate_lane(Machine *machine, Opcode op, const Datum *operands, const Slot *slot, uint32_t i) {
  switch (op) {
  case OP_FREEZE: return freeze(machine, operands[0].lanes[i], slot->width);
  case OP_SELECT:
    return select_lane(machine, lane_at(operands[0], i), operands[1].lanes[i], operands[2].lanes[i],
                       slot->width);
  case OP_SHUFFLEVECTOR: return shuffled_lane(operands, i);
  case OP_EXTRACTELEMENT: {
    uint32_t count = operands[0].shape->count, position = selected_lane(machine, operands[1].lanes[0], count);
    return position < count ? operands[0].lanes[position] : POISON_LANE;
  }
  default: return cast_pointer(machine, op, operands[0].lanes[i], operands[0].shape->slots, slot);
  }
}

/* An older spelling of `nsz`, for a whole function. */
static Flags implied_flags(const Machine *machine, Operation operation) {
  const Module *module = machine_module(machine);
  bool applies =
      machine->is_covering && operation.op == OP_SELECT && type_is_float(type_scalar(module, operation.type));
  return applies && string_is(attributes_string(module, function_attributes(machine->fn),
                                                "no-signed-zeros-fp-math"),
                              "true")
             ? FLAG_NSZ
             : 0;
}

void interpret_operation(Machine *machine, Operation operation, const Datum *operands, uint32_t count,
                         Datum result) {
  Primitive primitive = primitive_of(operation);
  if (operation.op == OP_ICMP && operands[0].shape->slots->kind == KIND_POINTER) {
    compare_pointers(machine, operation, operands, result);
  } else if (primitive.kind) {
    apply_primitive(machine, primitive, operation.flags, operands, result);
  } else if (operation.op == OP_GEP) {
    compute_address(machine, operation, operands, count, result);
  } else if (operation.op == OP_BITCAST) {
    decode_value(machine, encode_value(machine, operands[0]), result);
  } else if (operation.op == OP_INSERTELEMENT) {
    insert_element(machine, operands, result);
  } else if (operation.op == OP_EXTRACTVALUE) {
    copy_lanes(result,
               operands[0].lanes + first_lane_at_path(machine, operands[0].shape->type, operation.path));
  } else if (operation.op == OP_INSERTVALUE) {
    Lane *place = result.lanes + first_lane_at_path(machine, operation.type, operation.path);
    copy_lanes(result, operands[0].lanes);
    copy_lanes((Datum){operands[1].shape, place}, operands[1].lanes);
  } else {
    for (uint32_t i = 0; i < result.shape->count; i++)
      result.lanes[i] = evaluate_lane(machine, operation.op, operands, &result.shape->slots[i], i);
    apply_float_flags(machine, operation.flags | implied_flags(machine, operation), result);
  }
}

/* ---- Globals ---- */

static Object *create_global(Machine *machine, const GlobalRow *row, bool is_private) {
  Module *module = machine_module(machine);
  bool is_variable = row->kind == GLOBAL_VARIABLE;
  uint64_t size =
      is_variable && type_layout(module, row->value_type)->is_sized ? size_of(machine, row->value_type) : 0;
  if (is_variable && !size && !row->initializer) size = ASSUMED_SIZE;
  /* An optimizer may raise the alignment of a public global, so it gets more than it asks for. */
  uint64_t alignment = row->alignment;
  if (!is_private) alignment = MAX(alignment, (uint64_t)GLOBAL_ALIGNMENT);
  else if (!alignment) alignment = UINT64_C(1) << type_layout(module, row->value_type)->preferred_align_log2;
  if (!row->alignment && size > LARGE_GLOBAL_ALIGNMENT)
    alignment = MAX(alignment, (uint64_t)LARGE_GLOBAL_ALIGNMENT);
  Object *object = machine_allocate(machine, OBJECT_GLOBAL, size, alignment);
  object->name = symbol_text(module, row->name);
  object->is_private = is_private;
  object->is_constant = row->is_constant || !is_variable;
  object->is_public = !is_private && !object->is_constant;
  if (object->is_constant) object->epoch = 0;
  return object;
}

/* A variable that other modules can change may hold anything when the function is called. */
static Object *global_object(Machine *machine, Global global) {
  Memory *memory = machine->memory;
  Object *object = object_at(memory, (ObjectId)map_get(&machine->object_by_global, global));
  if (object) return object;
  const GlobalRow *row = global_row(machine_module(machine), global);
  if (row->kind == GLOBAL_IFUNC) unsupported(machine, "it uses an ifunc");
  bool is_private = row->kind == GLOBAL_VARIABLE && global_is_local(row);
  String name = symbol_text(machine_module(machine), row->name);
  uint64_t key = hash_bytes(0, name.bytes, name.length);
  if (!is_private && !name.length) unsupported(machine, "it uses a global that has no name");
  if (!is_private) object = object_at(memory, (ObjectId)map_get(&memory->globals_by_name, key));
  if (!object) object = create_global(machine, row, is_private);
  if (!is_private) map_set(memory->arena, &memory->globals_by_name, key, object->id);
  map_set(memory->arena, &machine->object_by_global, global, object->id);
  map_set(memory->arena, &machine->global_by_object, object->id, global);
  if (row->initializer && !object->is_public) array_push(memory->arena, &machine->uninitialized, global);
  return object;
}

/* ---- Constants ---- */

static void evaluate_nested(Machine *machine, Constant constant, Datum result, uint32_t depth);

static void evaluate_expression(Machine *machine, const ConstantRow *row, Datum result, uint32_t depth) {
  Datum *operands = arena_new(machine->stack, Datum, row->count);
  for (uint32_t i = 0; i < row->count; i++) {
    Constant operand = constant_operands(row)[i];
    operands[i] = temporary_value(machine, constant_type(machine_module(machine), operand));
    evaluate_nested(machine, operand, operands[i], depth + 1);
  }
  Operation operation = {
      .op = row->op, .flags = row->flags, .type = row->type, .source_type = row->source_type};
  interpret_operation(machine, operation, operands, row->count, result);
}

static void evaluate_elements(Machine *machine, Constant constant, Datum result, uint32_t depth) {
  Module *module = machine_module(machine);
  bool is_splat = constant_kind(module, constant) == CONSTANT_SPLAT;
  for (uint32_t position = 0, done = 0; done < result.shape->count; position++) {
    Constant element = constant_element(module, constant, is_splat ? 0 : position);
    Datum part = {shape_of(machine, constant_type(module, element)), result.lanes + done};
    evaluate_nested(machine, element, part, depth + 1);
    done += part.shape->count;
  }
}

static void evaluate_nested(Machine *machine, Constant constant, Datum result, uint32_t depth) {
  Module *module = machine_module(machine);
  const ConstantRow *row = constant_row(module, constant);
  if (depth > MAX_NESTING) unsupported(machine, "it has constants nested more than %d deep", MAX_NESTING);
  machine_spend(machine, depth > 0);
  switch (row->kind) {
  case CONSTANT_INTEGER:
  case CONSTANT_FLOAT:
    result.lanes[0] = lane_of(bits_from_words(constant_words(row), result.shape->slots->width));
    break;
  case CONSTANT_ZERO:
  case CONSTANT_UNDEF:
  case CONSTANT_POISON:
    for (uint32_t i = 0; i < result.shape->count; i++)
      result.lanes[i] = row->kind == CONSTANT_UNDEF ? lane_undef(result.shape->slots[i].width)
                                                    : (Lane){.is_poison = row->kind == CONSTANT_POISON};
    break;
  case CONSTANT_SPLAT:
  case CONSTANT_AGGREGATE:
  case CONSTANT_DATA: evaluate_elements(machine, constant, result, depth); break;
  case CONSTANT_GLOBAL:
    if (global_row(module, row->global)->kind == GLOBAL_ALIAS)
      evaluate_nested(machine, global_row(module, row->global)->initializer, result, depth + 1);
    else result.lanes[0] = object_pointer(global_object(machine, row->global));
    break;
  case CONSTANT_EXPRESSION: evaluate_expression(machine, row, result, depth); break;
  case CONSTANT_DSO_LOCAL_EQUIVALENT:
  case CONSTANT_NO_CFI: evaluate_nested(machine, constant_operands(row)[0], result, depth + 1); break;
  case CONSTANT_INLINE_ASM: result.lanes[0] = lane_of(0); break;
  case CONSTANT_METADATA: break;
  default: unsupported(machine, "it uses the address of a block, or a signed pointer");
  }
}

/* The object starts as zeros. */
static void write_initializer(Machine *machine, Object *object, uint64_t address, Constant constant,
                              uint32_t depth) {
  Module *module = machine_module(machine);
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind == CONSTANT_ZERO) return;
  if (type_is_aggregate(module, row->type) && depth < MAX_NESTING) {
    for (uint64_t i = 0; i < type_element_count(module, row->type); i++)
      write_initializer(machine, object, address + element_offset(machine, row->type, i),
                        constant_element(module, constant, i), depth + 1);
    return;
  }
  Datum value = temporary_value(machine, row->type);
  evaluate_nested(machine, constant, value, depth + 1);
  store_unchecked(machine, object, address, value);
}

void interpret_constant(Machine *machine, Constant constant, Datum result) {
  evaluate_nested(machine, constant, result, 0);
  while (machine->uninitialized.count) {
    Global global = array_pop(&machine->uninitialized);
    Object *object = global_object(machine, global);
    object_reset(object, BACKGROUND_ZERO);
    write_initializer(machine, object, object->start,
                      global_row(machine_module(machine), global)->initializer, 0);
  }
}
