/* Blocks of constants.
 *
 * LLVM sorts constants by type, so an operand may come after its user. A constant without operands is made at
 * once; any other is drafted, and made at the end of the block, operands first. */
#include "bitcode/reader.h"

/* Numbers and data */

static void charge_for_number(Reader *reader, Type type) {
  uint32_t width = type_width(reader->module, type);
  if (width > 128) charge_allowance(reader, width / 8);
}

Constant take_words(Reader *reader, Type type, uint64_t count) {
  Module *module = reader->module;
  charge_for_number(reader, type);
  uint32_t room = (type_width(module, type) + 63) / 64;
  if (count > room) fail(reader, "an integer has more words than its type");
  ArenaMark mark = arena_mark(&module->scratch);
  uint64_t *words = arena_new(&module->scratch, uint64_t, room);
  for (uint64_t i = 0; i < count; i++) words[i] = (uint64_t)decode_signed(take(&reader->stream));
  Constant constant = constant_from_words(module, type, words);
  arena_release(&module->scratch, mark);
  return constant;
}

static Constant take_signed(Reader *reader, Type type) {
  charge_for_number(reader, type);
  return constant_signed(reader->module, type, decode_signed(take(&reader->stream)));
}

void take_bounds(Reader *reader, Type type) {
  bool is_wide = type_width(reader->module, type) > 64;
  uint64_t counts = is_wide ? take(&reader->stream) : 0;
  push_handle(reader, is_wide ? take_words(reader, type, (uint32_t)counts) : take_signed(reader, type));
  push_handle(reader, is_wide ? take_words(reader, type, counts >> 32) : take_signed(reader, type));
}

Constant take_range(Reader *reader) {
  Type type = take_integer_type(reader);
  reader->handles.count = 0;
  take_bounds(reader, type);
  return constant_aggregate(reader->module, type_array(reader->module, type, 2),
                            (const Constant *)reader->handles.items);
}

/* A number under a vector type is a splat. */
static void need_scalar_kind(Reader *reader, Type type, TypeKind kind) {
  if (type_scalar_kind(reader->module, type) != kind) fail(reader, "a constant does not suit its type");
  if (type_lanes(reader->module, type) > SPLAT_LANE_LIMIT)
    fail(reader, "a splat is limited to %d lanes", SPLAT_LANE_LIMIT);
}

static Constant take_float(Reader *reader, Type type) {
  need_scalar_kind(reader, type, KIND_FLOAT);
  uint64_t words[2] = {take(&reader->stream)};
  if (type_width(reader->module, type) > 64) words[1] = take(&reader->stream);
  decode_float_words(type_scalar(reader->module, type), words);
  return constant_from_words(reader->module, type, words);
}

/* The elements of an array or vector, which are numbers of at most 64 bits. */
static Constant take_data(Reader *reader, Type type) {
  Module *module = reader->module;
  StreamReader *stream = &reader->stream;
  if (stream->code == CONSTANTS_TERMINATED_STRING) array_push(&reader->arena, &stream->operands, 0);
  const TypeRow *row = type_row(module, type);
  uint32_t width = type_row(module, row->element)->width;
  if (!width || width > 64 || row->is_scalable || row->length != operands_left(stream))
    fail(reader, "a constant does not suit its type");
  if (row->kind == KIND_ARRAY && type_packs_as_data(row->element))
    return constant_data(module, type, take_packed(stream, row->length, width / 8));
  reader->handles.count = 0;
  while (operands_left(stream)) push_handle(reader, constant_unsigned(module, row->element, take(stream)));
  return constant_aggregate(module, type, (const Constant *)reader->handles.items);
}

static Symbol take_counted_text(Reader *reader) {
  return symbol_intern(reader->module, take_packed(&reader->stream, take(&reader->stream), 1));
}

static Constant take_inline_asm(Reader *reader) {
  InlineAsm assembly = {.function_type = take_function_type(reader)};
  assembly.options = (uint16_t)take_below(&reader->stream, 2 * ASM_MAY_UNWIND, "assembly options");
  assembly.text = take_counted_text(reader);
  assembly.constraints = take_counted_text(reader);
  return constant_inline_asm(reader->module, assembly);
}

/* None if the record is of a constant with operands. */
static Constant take_plain_constant(Reader *reader, Type type) {
  Module *module = reader->module;
  uint32_t code = reader->stream.code;
  switch (code) {
  case CONSTANTS_ZERO: charge_for_number(reader, type); return constant_zero(module, type);
  case CONSTANTS_UNDEF: return constant_undef(module, type);
  case CONSTANTS_POISON: return constant_poison(module, type);
  case CONSTANTS_INTEGER:
  case CONSTANTS_BYTE:
    need_scalar_kind(reader, type, code == CONSTANTS_BYTE ? KIND_BYTE : KIND_INTEGER);
    return take_signed(reader, type);
  case CONSTANTS_WIDE_INTEGER:
  case CONSTANTS_WIDE_BYTE:
    need_scalar_kind(reader, type, code == CONSTANTS_WIDE_BYTE ? KIND_BYTE : KIND_INTEGER);
    return take_words(reader, type, operands_left(&reader->stream));
  case CONSTANTS_FLOAT: return take_float(reader, type);
  case CONSTANTS_STRING:
  case CONSTANTS_TERMINATED_STRING:
  case CONSTANTS_DATA: return take_data(reader, type);
  case CONSTANTS_INLINE_ASM: return take_inline_asm(reader);
  default: return NO_CONSTANT;
  }
}

/* Drafts. The numbers of the operands collect in `handles`. */

static void take_operands(Reader *reader, uint32_t count) {
  while (count--) push_handle(reader, take_32(&reader->stream, "value number"));
}

/* The operand will say what its type is. */
static void take_typed_operand(Reader *reader) {
  take_type(reader);
  take_operands(reader, 1);
}

static void draft_gep(Reader *reader, Draft *draft) {
  StreamReader *stream = &reader->stream;
  draft->operation.source_type = take_type(reader);
  uint64_t flags = stream->code == CONSTANTS_OLD_INBOUNDS_GEP;
  if (stream->code != CONSTANTS_OLD_GEP && stream->code != CONSTANTS_OLD_INBOUNDS_GEP) flags = take(stream);
  /* Up to LLVM 18 `inrange` marked an index. Dropping the promise is always correct. */
  if (stream->code == CONSTANTS_OLD_RANGED_GEP) flags &= 1;
  draft->operation.flags = decode_flags(OP_GEP, flags);
  if (stream->code == CONSTANTS_RANGED_GEP) draft->in_range = take_range(reader);
  reader->handles.count = 0;
  do take_typed_operand(reader);
  while (operands_left(stream));
}

/* Returns the opcode, or OP_ERASED for one that is unknown. */
static Opcode draft_expression(Reader *reader, Draft *draft) {
  StreamReader *stream = &reader->stream;
  Opcode op;
  switch (stream->code) {
  case CONSTANTS_BINARY:
    op = decode_binary(take(stream), type_scalar_kind(reader->module, draft->operation.type) == KIND_FLOAT);
    take_operands(reader, 2);
    draft->operation.flags = decode_flags(op, take_optional(stream));
    return op;
  case CONSTANTS_CAST:
    op = decode_cast(take(stream));
    take_typed_operand(reader);
    return op;
  case CONSTANTS_GEP:
  case CONSTANTS_RANGED_GEP:
  case CONSTANTS_OLD_GEP:
  case CONSTANTS_OLD_INBOUNDS_GEP:
  case CONSTANTS_OLD_RANGED_GEP: draft_gep(reader, draft); return OP_GEP;
  case CONSTANTS_EXTRACTELEMENT:
    take_typed_operand(reader);
    take_typed_operand(reader);
    return OP_EXTRACTELEMENT;
  case CONSTANTS_INSERTELEMENT:
    take_operands(reader, 2);
    take_typed_operand(reader);
    return OP_INSERTELEMENT;
  case CONSTANTS_RESIZING_SHUFFLE: take_type(reader); [[fallthrough]];
  case CONSTANTS_SHUFFLE: take_operands(reader, 3); return OP_SHUFFLEVECTOR;
  case CONSTANTS_SELECT: take_operands(reader, 3); return OP_SELECT;
  case CONSTANTS_NEGATE:
    take(stream);
    take_operands(reader, 1);
    return OP_FNEG;
  case CONSTANTS_COMPARE:
    take_type(reader);
    take_operands(reader, 2);
    return take_predicate(reader, &draft->operation);
  default: fail_on_code(reader, "a constant");
  }
}

static ConstantKind draft_operands(Reader *reader, Draft *draft) {
  StreamReader *stream = &reader->stream;
  switch (stream->code) {
  case CONSTANTS_AGGREGATE: take_operands(reader, operands_left(stream)); return CONSTANT_AGGREGATE;
  case CONSTANTS_DSO_LOCAL_EQUIVALENT: take_typed_operand(reader); return CONSTANT_DSO_LOCAL_EQUIVALENT;
  case CONSTANTS_NO_CFI: take_typed_operand(reader); return CONSTANT_NO_CFI;
  case CONSTANTS_OLD_PTRAUTH: take_operands(reader, PTRAUTH_OPERANDS - 1); return CONSTANT_PTRAUTH;
  case CONSTANTS_PTRAUTH: take_operands(reader, PTRAUTH_OPERANDS); return CONSTANT_PTRAUTH;
  case CONSTANTS_BLOCK_ADDRESS:
    take_typed_operand(reader);
    draft->block = take_32(stream, "block number");
    return CONSTANT_BLOCK_ADDRESS;
  default:
    if (!(draft->operation.op = draft_expression(reader, draft)))
      fail(reader, "a constant has an unknown opcode");
    return CONSTANT_EXPRESSION;
  }
}

static const Draft *take_draft(Reader *reader, Type type) {
  Draft draft = {.operation.type = type, .start = reader->stream.start};
  reader->handles.count = 0;
  draft.kind = draft_operands(reader, &draft);
  draft.count = reader->handles.count;
  draft.operands = arena_copy(&reader->arena, reader->handles.items, draft.count * sizeof(uint32_t));
  return arena_copy(&reader->arena, &draft, sizeof draft);
}

/* Block addresses */

static Block check_block(Reader *reader, const Function *fn, uint32_t number) {
  return check_below(&reader->stream, number, fn->blocks.count - 1, "block number") + 1;
}

static Constant request_block_address(Reader *reader, const ConstantRow *function, uint32_t block) {
  Function *fn = global_row(reader->module, function->global)->body;
  if (fn && fn->entry) return block_address(fn, check_block(reader, fn, block));
  uint64_t key = map_key_pair(function->global, block);
  Constant address = map_get(&reader->block_addresses, key);
  if (address) return address;
  address = block_address_reserve(reader->module, function->global, function->type);
  map_set(&reader->arena, &reader->block_addresses, key, address);
  array_push(&reader->arena, &reader->block_requests,
             (BlockRequest){address, block, map_get(&reader->last_block_request, function->global)});
  map_set(&reader->arena, &reader->last_block_request, function->global, reader->block_requests.count);
  return address;
}

void bind_requested_blocks(Reader *reader) {
  Function *fn = reader->body.fn;
  for (uint32_t next = map_get(&reader->last_block_request, fn->global); next;) {
    BlockRequest request = reader->block_requests.items[next - 1];
    block_address_bind(fn, check_block(reader, fn, request.block), request.address);
    next = request.previous;
  }
}

/* Finishing drafts */

Constant constant_numbered(Reader *reader, uint64_t number) {
  const ConstantEntry *entry =
      &reader->constants
           .items[check_below(&reader->stream, number, reader->constants.count, "constant number")];
  if (!entry->constant)
    fail(reader, entry->draft ? "LLVM 22 cannot express this old kind of constant expression here"
                              : "expected a constant");
  if (constant_kind(reader->module, entry->constant) == CONSTANT_INLINE_ASM)
    fail(reader, "inline assembly can only be called");
  return entry->constant;
}

/* Into `handles`. */
static const Constant *finished_operands(Reader *reader, const Draft *draft) {
  reader->handles.count = 0;
  for (uint32_t i = 0; i < draft->count; i++)
    push_handle(reader, constant_numbered(reader, draft->operands[i]));
  return (const Constant *)reader->handles.items;
}

static Constant make_aggregate(Reader *reader, const Draft *draft) {
  Module *module = reader->module;
  Type type = draft->operation.type;
  const Constant *elements = finished_operands(reader, draft);
  if ((!type_is_aggregate(module, type) && !type_is_vector(module, type)) ||
      type_row(module, type)->is_scalable || type_element_count(module, type) != draft->count)
    fail(reader, "a constant does not suit its type");
  for (uint32_t i = 0; i < draft->count; i++)
    if (constant_type(module, elements[i]) != type_element(module, type, i))
      fail(reader, "element %u of a constant has the wrong type", i);
  return constant_aggregate(module, type, elements);
}

/* None if the expression has to become an instruction. */
static Constant make_expression(Reader *reader, const Draft *draft) {
  Module *module = reader->module;
  bool is_expressible = operation_has_constant_form(module, draft->operation);
  ArenaMark mark = arena_mark(&module->scratch);
  TypedOperand *typed = arena_new(&module->scratch, TypedOperand, draft->count);
  for (uint32_t i = 0; i < draft->count; i++) {
    const ConstantEntry *entry = &reader->constants.items[draft->operands[i]];
    is_expressible &= !entry->draft;
    typed[i].constant = entry->draft ? NO_CONSTANT : constant_numbered(reader, draft->operands[i]);
    typed[i].type = entry->draft ? entry->draft->operation.type : constant_type(module, entry->constant);
  }
  Operation operation = draft->operation;
  const char *error = operation_check_types(module, &operation, typed, draft->count);
  if (error) fail(reader, "in a constant '%s', %s", opcode_table[operation.op].keyword, error);
  if (operation.type != draft->operation.type) fail(reader, "a constant does not suit its type");
  arena_release(&module->scratch, mark);
  if (!is_expressible) return NO_CONSTANT;
  return constant_expression(module, operation, draft->in_range, finished_operands(reader, draft),
                             draft->count);
}

static Constant make_signed_pointer(Reader *reader, const Draft *draft) {
  Module *module = reader->module;
  finished_operands(reader, draft);
  if (draft->count < PTRAUTH_OPERANDS) push_handle(reader, constant_zero(module, TYPE_PTR));
  const Constant *operands = (const Constant *)reader->handles.items;
  static const Type integers[PTRAUTH_OPERANDS] = {[1] = TYPE_I32, [2] = TYPE_I64};
  for (uint32_t i = 0; i < PTRAUTH_OPERANDS; i++) {
    const ConstantRow *row = constant_row(module, operands[i]);
    if (integers[i] ? row->type != integers[i] || row->kind != CONSTANT_INTEGER
                    : !type_is_pointer(module, row->type))
      fail(reader, "operand %u of 'ptrauth' is of the wrong kind", i);
  }
  ConstantRow head = {
      .kind = CONSTANT_PTRAUTH, .type = constant_type(module, operands[0]), .count = PTRAUTH_OPERANDS};
  return constant_compose(module, head, operands);
}

static Constant make_constant(Reader *reader, const Draft *draft) {
  if (draft->kind == CONSTANT_AGGREGATE) return make_aggregate(reader, draft);
  if (draft->kind == CONSTANT_EXPRESSION) return make_expression(reader, draft);
  if (draft->kind == CONSTANT_PTRAUTH) return make_signed_pointer(reader, draft);
  Constant address = constant_numbered(reader, draft->operands[0]);
  const ConstantRow *row = constant_row(reader->module, address);
  if (row->kind != CONSTANT_GLOBAL) fail(reader, "expected the address of a global");
  if (draft->kind == CONSTANT_BLOCK_ADDRESS) return request_block_address(reader, row, draft->block);
  return constant_compose(reader->module, (ConstantRow){.kind = draft->kind, .type = row->type, .count = 1},
                          &address);
}

/* The limit on nesting bounds the recursion, and catches cycles. */
static Extent finish_constant(Reader *reader, uint32_t number, uint32_t depth) {
  ConstantEntry *entry =
      &reader->constants
           .items[check_below(&reader->stream, number, reader->constants.count, "constant number")];
  const Draft *draft = entry->draft;
  if (entry->extent.depth || !draft) return entry->extent;
  if (depth > NESTING_LIMIT)
    fail(reader, "a constant contains itself, or more than %d levels", NESTING_LIMIT);
  Extent extent = {1, 1};
  for (uint32_t i = 0; i < draft->count; i++) {
    reader->stream.start = draft->start;
    extent_add(reader, &extent, finish_constant(reader, draft->operands[i], depth + 1));
  }
  reader->stream.start = draft->start;
  Constant constant = make_constant(reader, draft);
  *entry = (ConstantEntry){constant, extent, constant ? nullptr : draft};
  return extent;
}

/* The block */

static void define_entry(Reader *reader, ConstantEntry entry) {
  array_extend(&reader->arena, &reader->constants, reader->next_value);
  array_push(&reader->arena, &reader->constants, entry);
  reader->next_value++;
}

void define_constant(Reader *reader, Constant constant) {
  const ConstantRow *row = constant_row(reader->module, constant);
  uint32_t size = row->kind == CONSTANT_DATA || row->kind == CONSTANT_AGGREGATE ? row->count : 1;
  define_entry(reader, (ConstantEntry){constant, {1, size}, nullptr});
}

void bitcode_read_constants(Reader *reader) {
  StreamReader *stream = &reader->stream;
  uint32_t first = reader->next_value;
  Type type = TYPE_I32;
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code == CONSTANTS_SET_TYPE) {
      type = take_value_type(reader);
      continue;
    }
    Constant constant = take_plain_constant(reader, type);
    if (constant) define_constant(reader, constant);
    else define_entry(reader, (ConstantEntry){.draft = take_draft(reader, type)});
  }
  for (uint32_t number = first; number < reader->next_value; number++) finish_constant(reader, number, 1);
}
