#include "simplify/builder.h"

#include "simplify/simplify.h"

Value build_unfolded(Builder *builder, Operation operation, const Value *operands, uint32_t count) {
  Value instruction = instruction_create(builder->fn, operation, operands, count);
  notes_of(builder->fn, instruction)->location = builder->location;
  instruction_insert(builder->fn, instruction, builder->position);
  return instruction;
}

Value build(Builder *builder, Operation operation, const Value *operands, uint32_t count) {
  Value simpler = simplify_operation(builder->fn, operation, operands, count);
  return simpler ? simpler : build_unfolded(builder, operation, operands, count);
}

Value build_unary(Builder *builder, Opcode op, Value value, Flags flags) {
  return build(builder, (Operation){.op = op, .flags = flags, .type = type_of(builder->fn, value)}, &value,
               1);
}

Value build_binary(Builder *builder, Opcode op, Value left, Value right, Flags flags) {
  assert(type_of(builder->fn, left) == type_of(builder->fn, right));
  return build(builder, (Operation){.op = op, .flags = flags, .type = type_of(builder->fn, left)},
               (Value[]){left, right}, 2);
}

Value build_not(Builder *builder, Value value) {
  return build_binary(builder, OP_XOR, value, value_signed(builder->fn, type_of(builder->fn, value), -1), 0);
}

Value build_compare(Builder *builder, Predicate predicate, Value left, Value right) {
  Function *fn = builder->fn;
  assert(type_of(fn, left) == type_of(fn, right));
  Operation operation = {
      .op = predicate_is_float(predicate) ? OP_FCMP : OP_ICMP,
      .predicate = predicate,
      .type = type_with_scalar(fn->module, type_of(fn, left), TYPE_I1),
  };
  return build(builder, operation, (Value[]){left, right}, 2);
}

Value build_select(Builder *builder, Value condition, Value if_true, Value if_false) {
  Operation operation = {.op = OP_SELECT, .type = type_of(builder->fn, if_true)};
  return build(builder, operation, (Value[]){condition, if_true, if_false}, 3);
}

Value build_cast(Builder *builder, Opcode op, Value value, Type type, Flags flags) {
  if (type_of(builder->fn, value) == type) return value;
  return build(builder, (Operation){.op = op, .flags = flags, .type = type}, &value, 1);
}

Value build_resize(Builder *builder, Value value, Type type, bool is_signed) {
  Opcode extension = is_signed ? OP_SEXT : OP_ZEXT;
  bool narrows = type_width(builder->fn->module, type) < width_of(builder->fn, value);
  return build_cast(builder, narrows ? OP_TRUNC : extension, value, type, 0);
}

Value build_gep(Builder *builder, Type element, Value base, Value index, Flags flags) {
  Function *fn = builder->fn;
  Type type = type_of(fn, base);
  if (!type_is_vector(fn->module, type)) type = type_with_scalar(fn->module, type_of(fn, index), type);
  Operation operation = {.op = OP_GEP, .flags = flags, .type = type, .source_type = element};
  return build(builder, operation, (Value[]){base, index}, 2);
}

Value build_load(Builder *builder, Type type, Value address, uint8_t align_log2) {
  return build(builder, (Operation){.op = OP_LOAD, .align_log2 = align_log2, .type = type}, &address, 1);
}

Value build_load_byte(Builder *builder, Type type, Value address) {
  return build_resize(builder, build_load(builder, TYPE_I8, address, 0), type, false);
}

static Global table_holding(Module *module, String stem, Constant entries, uint8_t align_log2) {
  Global table = (Global)map_get(&module->lookup_tables, entries);
  if (global_row(module, table)->is_listed && global_row(module, table)->initializer == entries) return table;
  table = global_create(module, symbol_intern(module, stem), module->layout->globals_address_space);
  GlobalRow *row = global_row(module, table);
  row->value_type = constant_type(module, entries);
  row->initializer = entries;
  row->linkage = LINKAGE_PRIVATE;
  row->unnamed_address = ADDRESS_UNNAMED;
  row->is_constant = row->is_dso_local = true;
  row->alignment = UINT64_C(1) << align_log2;
  global_append(module, table, GLOBAL_VARIABLE);
  map_set(&module->arena, &module->lookup_tables, entries, table);
  return table;
}

Value build_table_lookup(Builder *builder, String stem, const Constant *entries, uint32_t length,
                         Value index) {
  Function *fn = builder->fn;
  Module *module = fn->module;
  Type type = constant_type(module, entries[0]);
  uint8_t align_log2 = type_layout(module, type)->align_log2;
  Global table = table_holding(
      module, stem, constant_aggregate(module, type_array(module, type, length), entries), align_log2);
  Value base = value_constant(fn, global_row(module, table)->address);
  index = build_resize(builder, index, pointer_index_type(module, type_of(fn, base)), false);
  return build_load(builder, type, build_gep(builder, type, base, index, GEP_FLAGS), align_log2);
}

Value build_store(Builder *builder, Value value, Value address, uint8_t align_log2) {
  Operation operation = {.op = OP_STORE, .align_log2 = align_log2, .type = TYPE_VOID};
  return build_unfolded(builder, operation, (Value[]){value, address}, 2);
}

Value build_extract_element(Builder *builder, Value vector, uint32_t lane) {
  Function *fn = builder->fn;
  Operation operation = {.op = OP_EXTRACTELEMENT, .type = type_scalar(fn->module, type_of(fn, vector))};
  return build(builder, operation, (Value[]){vector, value_unsigned(fn, TYPE_I64, lane)}, 2);
}

Value build_insert_element(Builder *builder, Value vector, Value element, uint32_t lane) {
  Function *fn = builder->fn;
  Operation operation = {.op = OP_INSERTELEMENT, .type = type_of(fn, vector)};
  return build(builder, operation, (Value[]){vector, element, value_unsigned(fn, TYPE_I64, lane)}, 3);
}

static Value shuffle_by_constant(Builder *builder, Value first, Value second, Constant mask) {
  Function *fn = builder->fn;
  Module *module = fn->module;
  Type element = type_scalar(module, type_of(fn, first));
  Operation operation = {.op = OP_SHUFFLEVECTOR,
                         .type = type_with_scalar(module, constant_type(module, mask), element)};
  if (!second) second = value_poison(fn, type_of(fn, first));
  return build(builder, operation, (Value[]){first, second, value_constant(fn, mask)}, 3);
}

Value build_shuffle(Builder *builder, Value first, Value second, const int32_t *mask, uint32_t lanes) {
  Module *module = builder->fn->module;
  ArenaMark mark = arena_mark(&module->scratch);
  Constant *elements = arena_new(&module->scratch, Constant, lanes);
  for (uint32_t i = 0; i < lanes; i++)
    elements[i] =
        mask[i] < 0 ? constant_poison(module, TYPE_I32) : constant_signed(module, TYPE_I32, mask[i]);
  Constant constant = constant_aggregate(module, type_vector(module, TYPE_I32, lanes), elements);
  arena_release(&module->scratch, mark);
  return shuffle_by_constant(builder, first, second, constant);
}

Value build_splat(Builder *builder, Value scalar, uint32_t lanes) {
  Function *fn = builder->fn;
  Module *module = fn->module;
  Type vector = type_vector(module, type_of(fn, scalar), lanes);
  if (is_constant(fn, scalar))
    return value_constant(fn, constant_splat(module, vector, constant_of(fn, scalar)));
  Value first_lane = build_insert_element(builder, value_poison(fn, vector), scalar, 0);
  return shuffle_by_constant(builder, first_lane, NO_VALUE,
                             constant_zero(module, type_vector(module, TYPE_I32, lanes)));
}

Value build_extract_value(Builder *builder, Value aggregate, uint32_t position) {
  Module *module = builder->fn->module;
  Type type = type_element(module, type_of(builder->fn, aggregate), position);
  return build(builder,
               (Operation){.op = OP_EXTRACTVALUE, .type = type, .path = index_path(module, &position, 1)},
               &aggregate, 1);
}

Value build_insert_value(Builder *builder, Value aggregate, Value element, uint32_t position) {
  Function *fn = builder->fn;
  Operation operation = {
      .op = OP_INSERTVALUE, .type = type_of(fn, aggregate), .path = index_path(fn->module, &position, 1)};
  return build(builder, operation, (Value[]){aggregate, element}, 2);
}

Value build_call(Builder *builder, Global callee, const Value *arguments, uint32_t count, Flags flags) {
  Module *module = builder->fn->module;
  const GlobalRow *row = global_row(module, callee);
  CallShapeRow shape = {.function_type = row->value_type,
                        .calling_convention = row->calling_convention,
                        .argument_count = count};
  Operation operation = {
      .op = OP_CALL,
      .flags = flags,
      .intrinsic = row->intrinsic,
      .type = type_row(module, row->value_type)->element,
      .shape = call_shape(module, &shape, nullptr),
  };
  ArenaMark mark = arena_mark(&module->scratch);
  Value *operands = arena_new(&module->scratch, Value, count + 1);
  for (uint32_t i = 0; i < count; i++) operands[i] = arguments[i];
  operands[count] = value_constant(builder->fn, row->address);
  Value call = build(builder, operation, operands, count + 1);
  arena_release(&module->scratch, mark);
  return call;
}

Value build_intrinsic(Builder *builder, Intrinsic intrinsic, Type result, const Value *arguments,
                      uint32_t count, Flags flags) {
  Module *module = builder->fn->module;
  ArenaMark mark = arena_mark(&module->scratch);
  Type *parameters = arena_new(&module->scratch, Type, count);
  for (uint32_t i = 0; i < count; i++) parameters[i] = type_of(builder->fn, arguments[i]);
  Type type = type_function(module, result, parameters, count, false);
  arena_release(&module->scratch, mark);
  return build_call(builder, intrinsic_declare(module, intrinsic, type), arguments, count, flags);
}
