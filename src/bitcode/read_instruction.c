/* The records of all instructions but calls: codes.h has their layouts. Each `take_` function here adds the
 * operands in the IR's order, and fills in what the typing rules cannot derive from them. */
#include "bitcode/body_reader.h"

static inline Type add_typed(Reader *reader) { return add_operand(reader, take_typed(reader)); }
static inline void add_value(Reader *reader, Type type) { add_operand(reader, take_value(reader, type)); }
static inline void add_label(Reader *reader) { add_operand(reader, take_label(reader)); }

/* For the records that give the first operand last. */
static inline void rotate_last_to_front(Reader *reader) {
  ValueArray *operands = &reader->body.operands;
  for (uint32_t i = operands->count - 1; i; i--) SWAP(operands->items[i], operands->items[i - 1]);
}

static inline void take_flags(Reader *reader, Operation *operation) {
  if (operands_left(&reader->stream)) operation->flags = decode_flags(operation->op, take(&reader->stream));
}

/* Arithmetic */

Opcode take_predicate(Reader *reader, Operation *operation) {
  operation->predicate = (Predicate)take_below(&reader->stream, PREDICATE_LIMIT, "predicate");
  if (!predicate_keywords[operation->predicate])
    stream_fail_range(&reader->stream, operation->predicate, "predicate");
  return predicate_is_float(operation->predicate) ? OP_FCMP : OP_ICMP;
}

static void take_arithmetic(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  Type type = add_typed(reader);
  if (stream->code == BODY_CAST) {
    operation->type = take_value_type(reader);
    operation->op = decode_cast(take(stream));
  } else if (stream->code == BODY_NEGATE) {
    operation->op = take(stream) ? OP_ERASED : OP_FNEG;
  } else {
    add_value(reader, type);
    operation->op = stream->code == BODY_COMPARE
                        ? take_predicate(reader, operation)
                        : decode_binary(take(stream), type_scalar_kind(reader->module, type) == KIND_FLOAT);
  }
  if (!operation->op) fail(reader, "an instruction has an unknown opcode");
  take_flags(reader, operation);
}

static void take_field_access(Reader *reader, Operation *operation) {
  add_typed(reader);
  if (operation->op == OP_INSERTVALUE) add_typed(reader);
  reader->handles.count = 0;
  do push_handle(reader, take_32(&reader->stream, "index"));
  while (operands_left(&reader->stream));
  operation->path = index_path(reader->module, reader->handles.items, reader->handles.count);
}

/* Memory */

static inline uint8_t decode_alignment(Reader *reader, uint64_t stored) {
  if (!stored || stored >= STORED_ALIGNMENT_LIMIT) stream_fail_range(&reader->stream, stored, "alignment");
  return (uint8_t)(stored - 1);
}

static Ordering take_ordering(Reader *reader) {
  Ordering ordering = (Ordering)take_below(&reader->stream, ORDERING_COUNT, "ordering");
  if (!ordering) fail(reader, "an atomic instruction has no ordering");
  return ordering;
}

static void take_ordering_and_scope(Reader *reader, Operation *operation) {
  operation->ordering = take_ordering(reader);
  operation->sync_scope =
      reader->sync_scopes
          .items[take_below(&reader->stream, reader->sync_scopes.count, "synchronization scope")];
}

static inline void take_access(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  add_typed(reader);
  if (operation->op == OP_LOAD) {
    operation->type = take_type(reader);
  } else {
    add_typed(reader);
    rotate_last_to_front(reader);
  }
  operation->align_log2 = decode_alignment(reader, take(stream));
  operation->is_volatile = take(stream);
  if (stream->code == BODY_ATOMIC_LOAD || stream->code == BODY_ATOMIC_STORE)
    take_ordering_and_scope(reader, operation);
}

static AtomicUpdate take_update(Reader *reader) {
  enum { ELEMENTWISE = 1 << 5 };
  uint64_t stored = take(&reader->stream);
  if (stored & ELEMENTWISE) fail(reader, "nanopt does not read 'atomicrmw elementwise'");
  return (AtomicUpdate)check_below(&reader->stream, stored, UPDATE_COUNT, "atomic operation");
}

static void take_atomic_change(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  add_typed(reader);
  Type type = add_typed(reader);
  if (operation->op == OP_CMPXCHG) add_value(reader, type);
  else operation->update = take_update(reader);
  operation->is_volatile = take(stream);
  take_ordering_and_scope(reader, operation);
  if (operation->op == OP_CMPXCHG) {
    operation->failure_ordering = take_ordering(reader);
    operation->is_weak = take(stream);
  }
  operation->align_log2 = decode_alignment(reader, take(stream));
}

static void take_alloca(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  operation->source_type = take_type(reader);
  Type count_type = take_value_type(reader);
  add_operand(reader, value_of_type(reader, take_32(stream, "value number"), count_type));
  uint64_t options = take(stream);
  if (!(options & ALLOCA_HAS_TYPE)) fail(reader, "an 'alloca' does not give the type that it holds");
  operation->align_log2 =
      decode_alignment(reader, (options & low_bits(ALLOCA_LOW_ALIGNMENT_BITS)) |
                                   options >> ALLOCA_HIGH_ALIGNMENT_SHIFT << ALLOCA_LOW_ALIGNMENT_BITS);
  operation->is_inalloca = options & ALLOCA_INALLOCA;
  operation->is_swifterror = options & ALLOCA_SWIFTERROR;
  uint32_t address_space = reader->module->layout->alloca_address_space;
  if (operands_left(stream)) address_space = take_below(stream, ADDRESS_SPACE_LIMIT, "address space");
  operation->type = type_pointer(reader->module, address_space);
}

static void take_gep(Reader *reader, Operation *operation) {
  operation->flags = decode_flags(OP_GEP, take(&reader->stream));
  operation->source_type = take_type(reader);
  do add_typed(reader);
  while (operands_left(&reader->stream));
}

/* Control flow */

static void take_branch(Reader *reader, Operation *operation) {
  add_label(reader);
  if (!operands_left(&reader->stream)) return;
  operation->op = OP_BRANCH;
  add_label(reader);
  add_value(reader, TYPE_I1);
  rotate_last_to_front(reader);
}

static void take_switch(Reader *reader) {
  Type type = take_value_type(reader);
  add_value(reader, type);
  add_label(reader);
  while (operands_left(&reader->stream)) {
    add_operand(reader, value_numbered(reader, take_32(&reader->stream, "value number"), NO_TYPE));
    add_label(reader);
  }
}

static void take_landingpad(Reader *reader, Operation *operation) {
  operation->type = take_value_type(reader);
  operation->is_cleanup = take(&reader->stream);
  for (uint64_t count = take(&reader->stream); count; count--) {
    bool is_filter = take(&reader->stream);
    if (is_filter != (type_kind(reader->module, add_typed(reader)) == KIND_ARRAY))
      fail(reader, "a filter must be an array, and no other clause may be");
  }
}

/* Each of these begins with a token. */
static void take_funclet_instruction(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  ValueArray *operands = &reader->body.operands;
  add_value(reader, TYPE_TOKEN);
  if (operation->op == OP_CATCHRET || operation->op == OP_CLEANUPRET) {
    if (operation->op == OP_CATCHRET || operands_left(stream)) add_label(reader);
    return;
  }
  for (uint64_t count = take(stream); count; count--)
    add_operand(reader, operation->op == OP_CATCHSWITCH ? take_label(reader) : take_typed(reader));
  if (operation->op != OP_CATCHSWITCH || !operands_left(stream)) return;
  operation->has_unwind_label = true;
  add_label(reader);
  rotate_last_to_front(reader);
  SWAP(operands->items[0], operands->items[1]);
}

static void read_phi(Reader *reader) {
  StreamReader *stream = &reader->stream;
  Operation operation = {.op = OP_PHI, .type = take_value_type(reader)};
  reader->handles.count = 0;
  while (operands_left(stream) >= 2) {
    uint32_t number = reader->next_value - (uint32_t)decode_signed(take(stream));
    add_operand(reader, value_of_type(reader, number, operation.type));
    push_handle(reader, take_block(reader));
  }
  take_flags(reader, &operation);
  Value phi = finish_instruction(reader, operation);
  for (uint32_t i = 0; i < reader->handles.count; i++)
    use_row(reader->body.fn, operand_use(reader->body.fn, phi, i))->incoming = reader->handles.items[i];
}

/* Any instruction */

static inline void take_operation(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  switch (operation->op) {
  case OP_LOAD:
  case OP_STORE: take_access(reader, operation); break;
  case OP_GEP: take_gep(reader, operation); break;
  case OP_ALLOCA: take_alloca(reader, operation); break;
  case OP_FENCE: take_ordering_and_scope(reader, operation); break;
  case OP_CMPXCHG:
  case OP_ATOMICRMW: take_atomic_change(reader, operation); break;
  case OP_VA_ARG:
    add_value(reader, take_value_type(reader));
    operation->type = take_value_type(reader);
    break;

  case OP_JUMP: take_branch(reader, operation); break;
  case OP_SWITCH: take_switch(reader); break;
  case OP_INDIRECTBR:
    add_value(reader, take_value_type(reader));
    while (operands_left(stream)) add_label(reader);
    break;
  case OP_RET:
    if (operands_left(stream)) add_typed(reader);
    break;
  case OP_UNREACHABLE: break;
  case OP_LANDINGPAD: take_landingpad(reader, operation); break;
  case OP_CLEANUPRET:
  case OP_CATCHRET:
  case OP_CATCHSWITCH:
  case OP_CATCHPAD:
  case OP_CLEANUPPAD: take_funclet_instruction(reader, operation); break;

  case OP_RESUME:
  case OP_FREEZE: add_typed(reader); break;
  case OP_SELECT:
  case OP_SHUFFLEVECTOR:
    add_value(reader, add_typed(reader));
    add_typed(reader);
    if (operation->op == OP_SELECT) rotate_last_to_front(reader);
    take_flags(reader, operation);
    break;
  case OP_EXTRACTELEMENT:
  case OP_INSERTELEMENT: {
    Type vector = add_typed(reader);
    if (operation->op == OP_INSERTELEMENT) add_value(reader, type_scalar(reader->module, vector));
    add_typed(reader);
    break;
  }
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: take_field_access(reader, operation); break;
  default: take_arithmetic(reader, operation);
  }
}

static inline void check_types(Reader *reader, Operation *operation) {
  BodyReader *body = &reader->body;
  array_reserve(&reader->arena, &body->typed_operands, body->operands.count);
  for (uint32_t i = 0; i < body->operands.count; i++) {
    Value value = body->operands.items[i];
    body->typed_operands.items[i] = (TypedOperand){type_of(body->fn, value), constant_of(body->fn, value)};
  }
  const char *error =
      operation_check_types(reader->module, operation, body->typed_operands.items, body->operands.count);
  if (error) fail(reader, "in '%s', %s", opcode_table[operation->op].keyword, error);
}

void bitcode_read_instruction(Reader *reader) {
  /* Where one code serves several opcodes, its operands settle which. */
  static const Opcode opcodes[] = {[BODY_BINARY] = OP_ADD,
                                   [BODY_CAST] = OP_TRUNC,
                                   [BODY_COMPARE] = OP_ICMP,
                                   [BODY_NEGATE] = OP_FNEG,
                                   [BODY_FREEZE] = OP_FREEZE,
                                   [BODY_SELECT] = OP_SELECT,
                                   [BODY_PHI] = OP_PHI,
                                   [BODY_EXTRACTELEMENT] = OP_EXTRACTELEMENT,
                                   [BODY_INSERTELEMENT] = OP_INSERTELEMENT,
                                   [BODY_SHUFFLE] = OP_SHUFFLEVECTOR,
                                   [BODY_EXTRACTVALUE] = OP_EXTRACTVALUE,
                                   [BODY_INSERTVALUE] = OP_INSERTVALUE,
                                   [BODY_ALLOCA] = OP_ALLOCA,
                                   [BODY_GEP] = OP_GEP,
                                   [BODY_LOAD] = OP_LOAD,
                                   [BODY_ATOMIC_LOAD] = OP_LOAD,
                                   [BODY_STORE] = OP_STORE,
                                   [BODY_ATOMIC_STORE] = OP_STORE,
                                   [BODY_FENCE] = OP_FENCE,
                                   [BODY_CMPXCHG] = OP_CMPXCHG,
                                   [BODY_ATOMICRMW] = OP_ATOMICRMW,
                                   [BODY_VA_ARG] = OP_VA_ARG,
                                   [BODY_RET] = OP_RET,
                                   [BODY_BRANCH] = OP_JUMP,
                                   [BODY_SWITCH] = OP_SWITCH,
                                   [BODY_INDIRECTBR] = OP_INDIRECTBR,
                                   [BODY_UNREACHABLE] = OP_UNREACHABLE,
                                   [BODY_RESUME] = OP_RESUME,
                                   [BODY_LANDINGPAD] = OP_LANDINGPAD,
                                   [BODY_CLEANUPRET] = OP_CLEANUPRET,
                                   [BODY_CATCHRET] = OP_CATCHRET,
                                   [BODY_CATCHSWITCH] = OP_CATCHSWITCH,
                                   [BODY_CATCHPAD] = OP_CATCHPAD,
                                   [BODY_CLEANUPPAD] = OP_CLEANUPPAD};
  uint32_t code = reader->stream.code;
  Operation operation = {.op = code < COUNT_OF(opcodes) ? opcodes[code] : OP_ERASED};
  if (!operation.op) fail_on_code(reader, "an instruction");
  if (operation.op == OP_PHI) {
    read_phi(reader);
    return;
  }
  take_operation(reader, &operation);
  if (operands_left(&reader->stream))
    fail(reader, "the record of '%s' is too long", opcode_table[operation.op].keyword);
  check_types(reader, &operation);
  finish_instruction(reader, operation);
}
