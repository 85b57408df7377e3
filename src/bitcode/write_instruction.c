/* The record of each instruction: codes.h has their layouts. Each `put_` function that returns a number puts
 * the operands of one record, and returns its code. */
#include "bitcode/body_writer.h"

/* The operands of the instruction that is being written. */
typedef const UseRow *Operands;

static inline void put_typed(BodyWriter *body, Value value) {
  put_value(body, value);
  if (number_of(body, value) >= body->next_number) put_type(body->writer, type_of(body->fn, value));
}

static inline void put_typed_range(BodyWriter *body, Operands operands, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++) put_typed(body, operands[i].value);
}

/* Blocks, and the few operands that are not stored as a distance. */
static inline void put_absolute_range(BodyWriter *body, Operands operands, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++) put(body->stream, number_of(body, operands[i].value));
}

static inline void put_type_and_value(BodyWriter *body, Value value) {
  put_type(body->writer, type_of(body->fn, value));
  put_value(body, value);
}

static inline void put_flags(BodyWriter *body, Operation operation) {
  if (operation.flags) put_optional(body->stream, encode_flags(operation.op, operation.flags));
}

/* Calls */

static void write_bundles(BodyWriter *body, const CallShapeRow *shape, Operands operands) {
  Writer *writer = body->writer;
  Operands input = operands + shape->argument_count;
  for (const Bundle *bundle = shape->bundles; bundle < shape->bundles + shape->bundle_count; bundle++) {
    put(body->stream, enumerate(writer, &writer->bundle_tags, bundle->tag));
    for (Operands end = input + bundle->input_count; input < end; input++) {
      if (type_of(body->fn, input->value) == TYPE_METADATA) {
        put(body->stream, BUNDLE_METADATA_MARK);
        put_value(body, input->value);
      } else {
        put_typed(body, input->value);
      }
    }
    emit_record(body->stream, BODY_BUNDLE);
  }
}

static uint32_t put_call(BodyWriter *body, Value call, Operation operation, Operands operands,
                         uint32_t count) {
  static const uint32_t tail_options[TAIL_KIND_COUNT] = {[TAIL_MAY] = CALL_MAY_TAIL,
                                                         [TAIL_MUST] = CALL_MAY_TAIL | CALL_MUST_TAIL,
                                                         [TAIL_NEVER] = CALL_NEVER_TAIL};
  StreamWriter *stream = body->stream;
  const CallShapeRow *shape = call_shape_row(body->fn->module, operation.shape);
  uint32_t options = shape->calling_convention << CALL_CONVENTION_SHIFT | CALL_HAS_TYPE;
  write_bundles(body, shape, operands);
  put_attributes(body->writer, shape->attributes);
  if (operation.op == OP_CALL) {
    put(stream, options | tail_options[operation.tail] | (operation.flags ? CALL_HAS_FLAGS : 0));
    put_flags(body, operation);
  } else if (operation.op == OP_INVOKE) {
    put(stream, shape->calling_convention | INVOKE_HAS_TYPE);
    put_absolute_range(body, operands, count - 3, count - 1);
  } else {
    uint32_t first_label = call_input_count(body->fn, call);
    put(stream, options);
    put(stream, number_of(body, operands[first_label].value));
    put(stream, count - first_label - 2);
    put_absolute_range(body, operands, first_label + 1, count - 1);
  }
  put_type(body->writer, shape->function_type);
  put_typed(body, operands[count - 1].value);

  const TypeRow *signature = type_row(body->fn->module, shape->function_type);
  for (uint32_t i = 0; i < signature->member_count; i++) put_value(body, operands[i].value);
  put_typed_range(body, operands, signature->member_count, shape->argument_count);
  return operation.op == OP_CALL ? BODY_CALL : operation.op == OP_INVOKE ? BODY_INVOKE : BODY_CALLBR;
}

/* Memory */

static void put_ordering(BodyWriter *body, Operation operation) {
  put(body->stream, operation.ordering);
  put(body->stream, enumerate(body->writer, &body->writer->sync_scopes, operation.sync_scope));
}

static inline void put_access(BodyWriter *body, Operation operation) {
  put(body->stream, operation.align_log2 + 1u);
  put(body->stream, operation.is_volatile);
  if (operation.ordering) put_ordering(body, operation);
}

static uint32_t put_alloca(BodyWriter *body, Operation operation, Value count) {
  Module *module = body->fn->module;
  uint64_t alignment = operation.align_log2 + 1u;
  put_type(body->writer, operation.source_type);
  put_type(body->writer, type_of(body->fn, count));
  put(body->stream, number_of(body, count));
  put(body->stream, (alignment & low_bits(ALLOCA_LOW_ALIGNMENT_BITS)) |
                        alignment >> ALLOCA_LOW_ALIGNMENT_BITS << ALLOCA_HIGH_ALIGNMENT_SHIFT |
                        ALLOCA_HAS_TYPE | (operation.is_inalloca ? ALLOCA_INALLOCA : 0) |
                        (operation.is_swifterror ? ALLOCA_SWIFTERROR : 0));
  uint32_t address_space = type_row(module, operation.type)->address_space;
  if (address_space != module->layout->alloca_address_space) put(body->stream, address_space);
  return BODY_ALLOCA;
}

static uint32_t put_atomic_change(BodyWriter *body, Operation operation, Operands operands) {
  StreamWriter *stream = body->stream;
  put_typed_range(body, operands, 0, 2);
  if (operation.op == OP_CMPXCHG) put_value(body, operands[2].value);
  else put(stream, operation.update);
  put(stream, operation.is_volatile);
  put_ordering(body, operation);
  if (operation.op == OP_CMPXCHG) {
    put(stream, operation.failure_ordering);
    put(stream, operation.is_weak);
  }
  put(stream, operation.align_log2 + 1u);
  return operation.op == OP_CMPXCHG ? BODY_CMPXCHG : BODY_ATOMICRMW;
}

/* Control flow */

static uint32_t put_phi(BodyWriter *body, Operation operation, Operands operands, uint32_t count) {
  put_type(body->writer, operation.type);
  for (uint32_t i = 0; i < count; i++) {
    put(body->stream, encode_signed((int64_t)body->next_number - number_of(body, operands[i].value)));
    put(body->stream, number_of(body, block_label(body->fn, operands[i].incoming)));
  }
  put_flags(body, operation);
  return BODY_PHI;
}

static uint32_t put_landingpad(BodyWriter *body, Operation operation, Operands operands, uint32_t count) {
  put_type(body->writer, operation.type);
  put(body->stream, operation.is_cleanup);
  put(body->stream, count);
  for (uint32_t i = 0; i < count; i++) {
    put(body->stream, type_kind(body->fn->module, type_of(body->fn, operands[i].value)) == KIND_ARRAY);
    put_typed(body, operands[i].value);
  }
  return BODY_LANDINGPAD;
}

/* Each of these begins with a token. */
static uint32_t put_funclet_instruction(BodyWriter *body, Operation operation, Operands operands,
                                        uint32_t count) {
  put_value(body, operands[0].value);
  switch (operation.op) {
  case OP_CLEANUPRET:
  case OP_CATCHRET:
    put_absolute_range(body, operands, 1, count);
    return operation.op == OP_CATCHRET ? BODY_CATCHRET : BODY_CLEANUPRET;
  case OP_CATCHSWITCH: {
    uint32_t first_handler = 1u + operation.has_unwind_label;
    put(body->stream, count - first_handler);
    put_absolute_range(body, operands, first_handler, count);
    put_absolute_range(body, operands, 1, first_handler);
    return BODY_CATCHSWITCH;
  }
  default:
    assert(operation.op == OP_CATCHPAD || operation.op == OP_CLEANUPPAD);
    put(body->stream, count - 1);
    put_typed_range(body, operands, 1, count);
    return operation.op == OP_CATCHPAD ? BODY_CATCHPAD : BODY_CLEANUPPAD;
  }
}

/* The rest */

static uint32_t put_path(BodyWriter *body, Operation operation) {
  const IndexPathRow *path = index_path_row(body->fn->module, operation.path);
  for (uint32_t i = 0; i < path->count; i++) put(body->stream, path->indices[i]);
  return operation.op == OP_EXTRACTVALUE ? BODY_EXTRACTVALUE : BODY_INSERTVALUE;
}

static uint32_t put_arithmetic(BodyWriter *body, Operation operation, Operands operands) {
  OpcodeForm form = opcode_form(operation.op);
  put_typed(body, operands[0].value);
  if (form == FORM_CAST) put_type(body->writer, operation.type);
  else put_value(body, operands[1].value);
  put(body->stream, form == FORM_COMPARE ? operation.predicate : encode_opcode(operation.op));
  put_flags(body, operation);
  return form == FORM_CAST ? BODY_CAST : form == FORM_COMPARE ? BODY_COMPARE : BODY_BINARY;
}

static uint32_t put_other(BodyWriter *body, Operation operation, Operands operands, uint32_t count) {
  StreamWriter *stream = body->stream;
  switch (operation.op) {
  case OP_LOAD:
    put_typed(body, operands[0].value);
    put_type(body->writer, operation.type);
    put_access(body, operation);
    return operation.ordering ? BODY_ATOMIC_LOAD : BODY_LOAD;
  case OP_STORE:
    put_typed(body, operands[1].value);
    put_typed(body, operands[0].value);
    put_access(body, operation);
    return operation.ordering ? BODY_ATOMIC_STORE : BODY_STORE;
  case OP_GEP:
    put(stream, encode_flags(OP_GEP, operation.flags));
    put_type(body->writer, operation.source_type);
    put_typed_range(body, operands, 0, count);
    return BODY_GEP;
  case OP_ALLOCA: return put_alloca(body, operation, operands[0].value);
  case OP_FENCE: put_ordering(body, operation); return BODY_FENCE;
  case OP_CMPXCHG:
  case OP_ATOMICRMW: return put_atomic_change(body, operation, operands);
  case OP_VA_ARG:
    put_type_and_value(body, operands[0].value);
    put_type(body->writer, operation.type);
    return BODY_VA_ARG;

  case OP_JUMP: put_absolute_range(body, operands, 0, 1); return BODY_BRANCH;
  case OP_BRANCH:
    put_absolute_range(body, operands, 1, 3);
    put_value(body, operands[0].value);
    return BODY_BRANCH;
  case OP_SWITCH:
  case OP_INDIRECTBR:
    put_type_and_value(body, operands[0].value);
    put_absolute_range(body, operands, 1, count);
    return operation.op == OP_SWITCH ? BODY_SWITCH : BODY_INDIRECTBR;
  case OP_RET: put_typed_range(body, operands, 0, count); return BODY_RET;
  case OP_RESUME: put_typed(body, operands[0].value); return BODY_RESUME;
  case OP_UNREACHABLE: return BODY_UNREACHABLE;
  case OP_PHI: return put_phi(body, operation, operands, count);
  case OP_LANDINGPAD: return put_landingpad(body, operation, operands, count);

  case OP_FREEZE: put_typed(body, operands[0].value); return BODY_FREEZE;
  case OP_FNEG:
    put_typed(body, operands[0].value);
    put(stream, 0);
    put_flags(body, operation);
    return BODY_NEGATE;
  case OP_SELECT:
    put_typed(body, operands[1].value);
    put_value(body, operands[2].value);
    put_typed(body, operands[0].value);
    put_flags(body, operation);
    return BODY_SELECT;
  case OP_EXTRACTELEMENT: put_typed_range(body, operands, 0, 2); return BODY_EXTRACTELEMENT;
  case OP_INSERTELEMENT:
  case OP_SHUFFLEVECTOR:
    put_typed(body, operands[0].value);
    put_value(body, operands[1].value);
    put_typed(body, operands[2].value);
    return operation.op == OP_INSERTELEMENT ? BODY_INSERTELEMENT : BODY_SHUFFLE;
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: put_typed_range(body, operands, 0, count); return put_path(body, operation);
  default: return put_funclet_instruction(body, operation, operands, count);
  }
}

void bitcode_write_instruction(BodyWriter *body, Value instruction) {
  const Node *node = node_of(body->fn, instruction);
  Operation operation = node->operation;
  Operands operands = use_row(body->fn, node->operands);
  OpcodeForm form = opcode_form(operation.op);
  uint32_t code;
  if (form == FORM_CALL) code = put_call(body, instruction, operation, operands, node->operand_count);
  else if (form == FORM_OTHER || form == FORM_UNARY)
    code = put_other(body, operation, operands, node->operand_count);
  else code = put_arithmetic(body, operation, operands);
  emit_record(body->stream, code);
  body->next_number += operation.type != TYPE_VOID;
}
