/* The records of `call`, `invoke` and `callbr`, and of the operand bundles that precede them. */
#include "bitcode/body_reader.h"

void bitcode_read_bundle(Reader *reader) {
  BodyReader *body = &reader->body;
  StreamReader *stream = &reader->stream;
  Bundle bundle = {
      .tag = reader->bundle_tags.items[take_below(stream, reader->bundle_tags.count, "bundle tag")]};
  for (; operands_left(stream); bundle.input_count++) {
    bool is_metadata = stream->operands.items[stream->taken] == BUNDLE_METADATA_MARK;
    stream->taken += is_metadata;
    array_push(&reader->arena, &body->bundle_inputs,
               is_metadata ? take_metadata_argument(reader) : take_typed(reader));
  }
  array_push(&reader->arena, &body->bundles, bundle);
}

/* Everything before the function's type. Returns the calling convention, and leaves any labels in `handles`.
 */
static uint32_t take_options(Reader *reader, Operation *operation) {
  StreamReader *stream = &reader->stream;
  uint64_t options = take(stream);
  if (!(options & (stream->code == BODY_INVOKE ? INVOKE_HAS_TYPE : CALL_HAS_TYPE)))
    fail(reader, "a call does not give the type of its callee");
  reader->handles.count = 0;
  if (stream->code == BODY_INVOKE) {
    operation->op = OP_INVOKE;
    push_handle(reader, take_label(reader));
    push_handle(reader, take_label(reader));
    return options % CONVENTION_LIMIT;
  }
  if (stream->code == BODY_CALLBR) {
    if (reader->release == OLDEST_RELEASE)
      fail(reader, "nanopt does not read LLVM %d's form of 'callbr' (asm goto)", OLDEST_RELEASE);
    operation->op = OP_CALLBR;
    push_handle(reader, take_label(reader));
    for (uint64_t count = take(stream); count; count--) push_handle(reader, take_label(reader));
  } else {
    operation->op = OP_CALL;
    operation->tail = options & CALL_NEVER_TAIL  ? TAIL_NEVER
                      : options & CALL_MUST_TAIL ? TAIL_MUST
                      : options & CALL_MAY_TAIL  ? TAIL_MAY
                                                 : TAIL_NONE;
    if (options & CALL_HAS_FLAGS) operation->flags = decode_flags(OP_CALL, take(stream));
  }
  return (options >> CALL_CONVENTION_SHIFT) % CONVENTION_LIMIT;
}

static void take_arguments(Reader *reader, const TypeRow *signature) {
  for (uint32_t i = 0; i < signature->member_count; i++) {
    Type type = signature->members[i];
    add_operand(reader, type == TYPE_METADATA ? take_metadata_argument(reader) : take_value(reader, type));
  }
  if (operands_left(&reader->stream) && !signature->is_variadic)
    fail(reader, "a call has too many arguments");
  while (operands_left(&reader->stream)) add_operand(reader, take_typed(reader));
}

void bitcode_read_call(Reader *reader) {
  Module *module = reader->module;
  BodyReader *body = &reader->body;
  Operation operation = {};
  CallShapeRow shape = {.attributes = take_attributes(reader), .bundle_count = body->bundles.count};
  shape.calling_convention = take_options(reader, &operation);
  shape.function_type = take_function_type(reader);
  const TypeRow *signature = type_row(module, shape.function_type);
  Value callee = take_typed(reader);
  if (!type_is_pointer(module, type_of(body->fn, callee))) fail(reader, "a callee must be a pointer");
  if (operation.op == OP_CALL && signature->member_count && signature->members[0] == TYPE_METADATA &&
      signature->element == TYPE_VOID && take_debug_intrinsic(reader, callee))
    return;

  take_arguments(reader, signature);
  shape.argument_count = body->operands.count;
  for (uint32_t i = 0; i < body->bundle_inputs.count; i++) add_operand(reader, body->bundle_inputs.items[i]);
  for (uint32_t i = 0; i < reader->handles.count; i++) add_operand(reader, reader->handles.items[i]);
  add_operand(reader, callee);
  operation.type = signature->element;
  operation.shape = call_shape(module, &shape, body->bundles.items);
  body->bundles.count = body->bundle_inputs.count = 0;
  finish_instruction(reader, operation);
}
