/* Instructions. The syntax of each opcode fills in an Operation and collects the operands in their stored
 * order; ir/typing.h then checks them and gives the result's type. */
#include "text/parser.h"

/* ---- Operands ---- */

/* Returns the type. */
static Type parse_typed_operand(Parser *parser) {
  Type type = parse_type(parser);
  add_operand(parser, parse_value(parser, type));
  return type;
}

/* Returns the type of the last. */
static Type parse_typed_operands(Parser *parser, uint32_t count) {
  while (--count) {
    parse_typed_operand(parser);
    expect(parser, ',');
  }
  return parse_typed_operand(parser);
}

void parse_label_operand(Parser *parser) {
  if (token_of(parser)->meaning.type != TYPE_LABEL) fail_expecting_word(parser, "label");
  advance(parser);
  add_operand(parser, block_label(parser->body.fn, parse_block_name(parser)));
}

void parse_label_list(Parser *parser) {
  expect(parser, '[');
  for (uint32_t count = 0; list_continues(parser, count, ']'); count++) parse_label_operand(parser);
}

void parse_argument_operand(Parser *parser, Type type) {
  add_operand(parser, type == TYPE_METADATA ? parse_metadata_value(parser) : parse_value(parser, type));
}

/* Whether a comma follows that begins more of the instruction, and not its attachments. Passes that comma. */
static bool accept_inner_comma(Parser *parser) {
  if (parser->body.is_at_attachment || !accept(parser, ',')) return false;
  parser->body.is_at_attachment = at(parser, TOKEN_METADATA);
  return !parser->body.is_at_attachment;
}

/* ---- Terminators ---- */

static void parse_return(Parser *parser) {
  const char *position = here(parser);
  Type type = parse_result_type(parser);
  Type expected = type_row(parser->module, function_global(parser->body.fn)->value_type)->element;
  if (type != expected) fail_on_type(parser, position, type, expected);
  if (type != TYPE_VOID) add_operand(parser, parse_value(parser, type));
}

static void parse_branch(Parser *parser, Operation *operation) {
  operation->op = at_word(parser, "label") ? OP_JUMP : OP_BRANCH;
  if (operation->op == OP_BRANCH) {
    parse_typed_operand(parser);
    expect(parser, ',');
    parse_label_operand(parser);
    expect(parser, ',');
  }
  parse_label_operand(parser);
}

static void parse_switch(Parser *parser) {
  for (bool is_default = true; is_default || !accept(parser, ']'); is_default = false) {
    parse_typed_operand(parser);
    expect(parser, ',');
    parse_label_operand(parser);
    if (is_default) expect(parser, '[');
  }
}

/* ---- Exceptions ---- */

static void parse_pad_operand(Parser *parser, const char *preposition) {
  expect_word(parser, preposition);
  add_operand(parser, parse_value(parser, TYPE_TOKEN));
}

/* Returns whether it names a block. */
static bool parse_unwind_target(Parser *parser) {
  expect_word(parser, "unwind");
  bool has_label = !accept_word(parser, "to");
  if (has_label) parse_label_operand(parser);
  else expect_word(parser, "caller");
  return has_label;
}

static void parse_catch_switch(Parser *parser, Operation *operation) {
  parse_pad_operand(parser, "within");
  parse_label_list(parser);
  if (parser->operands.count == 1) fail(parser, "a 'catchswitch' needs a handler");
  operation->has_unwind_label = parse_unwind_target(parser);
  /* The unwind label is written last, and stored before the handlers. */
  for (uint32_t i = parser->operands.count - 1; operation->has_unwind_label && i > 1; i--)
    SWAP(parser->operands.items[i], parser->operands.items[i - 1]);
}

static void parse_funclet_pad(Parser *parser) {
  parse_pad_operand(parser, "within");
  expect(parser, '[');
  for (uint32_t count = 0; list_continues(parser, count, ']'); count++)
    parse_argument_operand(parser, parse_type(parser));
}

static void parse_landing_pad(Parser *parser, Operation *operation) {
  operation->type = parse_type(parser);
  operation->is_cleanup = accept_word(parser, "cleanup");
  for (bool is_filter; (is_filter = accept_word(parser, "filter")) || accept_word(parser, "catch");) {
    const char *position = here(parser);
    Constant clause = parse_typed_constant(parser);
    if (is_filter != (type_kind(parser->module, constant_type(parser->module, clause)) == KIND_ARRAY))
      fail_at(parser, position, "a 'filter' takes an array, and a 'catch' does not");
    add_operand(parser, value_constant(parser->body.fn, clause));
  }
}

/* ---- Memory ---- */

/* After the word `align`. */
static uint8_t parse_align_log2(Parser *parser) {
  bool is_enclosed = accept(parser, '(');
  uint64_t alignment = parse_alignment(parser);
  if (is_enclosed) expect(parser, ')');
  return (uint8_t)floor_log2(alignment);
}

/* An optional `, align N`. */
static bool accept_alignment(Parser *parser, Operation *operation) {
  if (!accept_phrase(parser, ", align ")) {
    if (!accept_inner_comma(parser)) return false;
    expect_word(parser, "align");
  }
  operation->align_log2 = parse_align_log2(parser);
  return true;
}

static void parse_alloca(Parser *parser, Operation *operation) {
  operation->is_inalloca = accept_word(parser, "inalloca");
  operation->is_swifterror = accept_word(parser, "swifterror");
  operation->source_type = parse_type(parser);
  operation->align_log2 = type_layout(parser->module, operation->source_type)->preferred_align_log2;
  bool has_more = accept_inner_comma(parser);
  if (has_more && !at_word(parser, "align") && !at_word(parser, "addrspace")) {
    parse_typed_operand(parser);
    has_more = accept_inner_comma(parser);
  } else {
    add_operand(parser, value_constant(parser->body.fn, small_integer(parser, TYPE_I32, 1)));
  }
  if (has_more && !at_word(parser, "addrspace")) {
    expect_word(parser, "align");
    operation->align_log2 = parse_align_log2(parser);
    has_more = accept_inner_comma(parser);
  }
  if (has_more && !at_word(parser, "addrspace")) fail_expecting_word(parser, "addrspace");
  operation->type = type_pointer(parser->module, has_more ? parse_address_space(parser, 0) : 0);
}

static Ordering parse_ordering(Parser *parser) {
  return (Ordering)expect_keyword(parser, ordering_keywords, ORDERING_COUNT, "an atomic ordering");
}

static void parse_scope_and_ordering(Parser *parser, Operation *operation) {
  if (accept_word(parser, "syncscope")) {
    expect(parser, '(');
    operation->sync_scope = parse_string(parser);
    expect(parser, ')');
  }
  operation->ordering = parse_ordering(parser);
}

static void parse_load_or_store(Parser *parser, Operation *operation) {
  bool is_atomic = accept_word(parser, "atomic");
  operation->is_volatile = accept_word(parser, "volatile");
  Type accessed =
      operation->op == OP_LOAD ? operation->type = parse_type(parser) : parse_typed_operand(parser);
  expect(parser, ',');
  parse_typed_operand(parser);
  if (is_atomic) parse_scope_and_ordering(parser, operation);
  if (accept_alignment(parser, operation)) return;
  if (is_atomic) fail_expecting(parser, "the alignment that an atomic access needs");
  operation->align_log2 = type_layout(parser->module, accessed)->align_log2;
}

/* cmpxchg and atomicrmw, which are aligned to their size by default. */
static void parse_atomic_update(Parser *parser, Operation *operation) {
  bool compares = operation->op == OP_CMPXCHG;
  operation->is_weak = compares && accept_word(parser, "weak");
  operation->is_volatile = accept_word(parser, "volatile");
  if (!compares)
    operation->update =
        (AtomicUpdate)expect_keyword(parser, atomic_update_keywords, UPDATE_COUNT, "an atomic operation");
  Type accessed = parse_typed_operands(parser, compares ? 3 : 2);
  parse_scope_and_ordering(parser, operation);
  if (compares) operation->failure_ordering = parse_ordering(parser);
  if (!accept_alignment(parser, operation))
    operation->align_log2 = (uint8_t)floor_log2(type_store_size(parser->module, accessed) | 1);
}

static void parse_gep(Parser *parser, Operation *operation) {
  operation->source_type = parse_type(parser);
  expect(parser, ',');
  do parse_typed_operand(parser);
  while (accept_inner_comma(parser));
}

/* ---- Computations ---- */

static void parse_operand_pair(Parser *parser) {
  Type type = parse_typed_operand(parser);
  expect(parser, ',');
  add_operand(parser, parse_value(parser, type));
}

static void parse_comparison(Parser *parser, Operation *operation) {
  uint32_t first = operation->op == OP_ICMP ? ICMP_EQ : FCMP_FALSE;
  uint32_t end = operation->op == OP_ICMP ? PREDICATE_LIMIT : FCMP_TRUE + 1;
  operation->predicate =
      (Predicate)(first + expect_keyword(parser, predicate_keywords + first, end - first, "a predicate"));
  parse_operand_pair(parser);
}

static void parse_field_access(Parser *parser, Operation *operation) {
  parse_typed_operands(parser, operation->op == OP_INSERTVALUE ? 2 : 1);
  uint32_t base = parser->stack.count, count = 0;
  for (; accept_inner_comma(parser); count++) stack_push(parser, parse_uint32(parser));
  if (!count) fail_expecting(parser, "an index");
  operation->path = index_path(parser->module, stack_pop_to(parser, base), count);
}

/* Leaves the incoming blocks on the stack. */
static void parse_phi(Parser *parser, Operation *operation) {
  operation->type = parse_type(parser);
  for (bool has_more = at(parser, '['); has_more; has_more = accept_inner_comma(parser)) {
    expect(parser, '[');
    add_operand(parser, parse_value(parser, operation->type));
    expect(parser, ',');
    stack_push(parser, parse_block_name(parser));
    expect(parser, ']');
  }
}

/* An undefined lane of a mask is poison. */
static void parse_shuffle(Parser *parser) {
  Module *module = parser->module;
  parse_typed_operands(parser, 2);
  expect(parser, ',');
  Constant mask = parse_typed_constant(parser);
  const ConstantRow *row = constant_row(module, mask);
  if (row->kind == CONSTANT_UNDEF) mask = constant_poison(module, row->type);
  if (row->kind == CONSTANT_AGGREGATE) {
    uint32_t base = parser->stack.count;
    for (uint32_t i = 0; i < row->count; i++) {
      Constant lane = constant_operands(row)[i];
      stack_push(parser, constant_kind(module, lane) == CONSTANT_UNDEF
                             ? constant_poison(module, constant_type(module, lane))
                             : lane);
    }
    mask = constant_aggregate(module, row->type, (const Constant *)stack_pop_to(parser, base));
  }
  add_operand(parser, value_constant(parser->body.fn, mask));
}

/* ---- Any instruction ---- */

static void parse_irregular(Parser *parser, Operation *operation) {
  switch (operation->op) {
  case OP_LOAD:
  case OP_STORE: parse_load_or_store(parser, operation); break;
  case OP_ALLOCA: parse_alloca(parser, operation); break;
  case OP_GEP: parse_gep(parser, operation); break;
  case OP_FENCE: parse_scope_and_ordering(parser, operation); break;
  case OP_CMPXCHG:
  case OP_ATOMICRMW: parse_atomic_update(parser, operation); break;
  case OP_RET: parse_return(parser); break;
  case OP_JUMP:
  case OP_BRANCH: parse_branch(parser, operation); break;
  case OP_SWITCH: parse_switch(parser); break;
  case OP_INDIRECTBR:
    parse_typed_operand(parser);
    expect(parser, ',');
    parse_label_list(parser);
    break;
  case OP_UNREACHABLE: break;
  case OP_RESUME: parse_typed_operand(parser); break;
  case OP_CLEANUPRET:
    parse_pad_operand(parser, "from");
    parse_unwind_target(parser);
    break;
  case OP_CATCHRET:
    parse_pad_operand(parser, "from");
    expect_word(parser, "to");
    parse_label_operand(parser);
    break;
  case OP_CATCHSWITCH: parse_catch_switch(parser, operation); break;
  case OP_CLEANUPPAD:
  case OP_CATCHPAD: parse_funclet_pad(parser); break;
  case OP_LANDINGPAD: parse_landing_pad(parser, operation); break;
  case OP_PHI: parse_phi(parser, operation); break;
  case OP_VA_ARG:
    parse_typed_operand(parser);
    expect(parser, ',');
    operation->type = parse_type(parser);
    break;
  case OP_EXTRACTELEMENT: parse_typed_operands(parser, 2); break;
  case OP_SELECT:
  case OP_INSERTELEMENT: parse_typed_operands(parser, 3); break;
  case OP_SHUFFLEVECTOR: parse_shuffle(parser); break;
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE: parse_field_access(parser, operation); break;
  default: UNREACHABLE();
  }
}

static Operation parse_opcode(Parser *parser) {
  Operation operation = {.op = token_of(parser)->meaning.op};
  if (!operation.op) {
    operation.tail = (TailKind)expect_keyword(parser, tail_keywords, TAIL_KIND_COUNT, "an instruction");
    operation.op = OP_CALL;
    if (!at_word(parser, "call")) fail_expecting_word(parser, "call");
  }
  advance(parser);
  /* LLVM 23 allows fast-math flags on these two. Dropping a flag is always correct. */
  Flags allowed = opcode_table[operation.op].allowed_flags;
  Flags ignored = operation.op == OP_UITOFP || operation.op == OP_SITOFP ? FAST_MATH_FLAGS : 0;
  operation.flags = parse_flags(parser, allowed | ignored) & allowed;
  return operation;
}

static void parse_attachments(Parser *parser, Value instruction) {
  parser->body.attachments.count = 0;
  if (!parser->body.is_at_attachment && !accept(parser, ',')) return;
  parser->body.is_at_attachment = false;
  do {
    Attachment attachment = parse_attachment(parser);
    attach(parser, instruction, attachment);
    array_push(&parser->arena, &parser->body.attachments, attachment);
  } while (accept(parser, ','));
}

static void check_types(Parser *parser, const char *position, Operation *operation) {
  const Function *fn = parser->body.fn;
  uint32_t count = parser->operands.count;
  array_reserve(&parser->arena, &parser->typed_operands, count);
  TypedOperand *typed = parser->typed_operands.items;
  for (uint32_t i = 0; i < count; i++)
    typed[i] =
        (TypedOperand){type_of(fn, parser->operands.items[i]), constant_of(fn, parser->operands.items[i])};
  const char *error = operation_check_types(parser->module, operation, typed, count);
  if (error) fail_at(parser, position, "in this '%s', %s", opcode_table[operation->op].keyword, error);
}

static Value append_instruction(Parser *parser, Operation operation) {
  Function *fn = parser->body.fn;
  uint32_t count = parser->operands.count;
  Value instruction = instruction_append(fn, parser->body.block, operation, parser->operands.items, count);
  if (operation.op == OP_PHI) {
    const uint32_t *blocks = stack_pop_to(parser, parser->stack.count - count);
    for (uint32_t i = 0; i < count; i++)
      use_row(fn, operand_use(fn, instruction, i))->incoming = (Block)blocks[i];
  }
  if (opcode_form(operation.op) == FORM_CALL) claim_groups(parser, fn->global, instruction);
  return instruction;
}

Value parse_instruction(Parser *parser) {
  const char *position = here(parser);
  Operation operation = parse_opcode(parser);
  parser->operands.count = 0;
  switch (opcode_form(operation.op)) {
  case FORM_OTHER: parse_irregular(parser, &operation); break;
  case FORM_UNARY: parse_typed_operand(parser); break;
  case FORM_BINARY:
  case FORM_FLOAT_BINARY: parse_operand_pair(parser); break;
  case FORM_COMPARE: parse_comparison(parser, &operation); break;
  case FORM_CAST:
    parse_typed_operand(parser);
    expect_word(parser, "to");
    operation.type = parse_type(parser);
    break;
  case FORM_CALL:
    if (!parse_call(parser, &operation)) return NO_VALUE;
  }
  if (opcode_form(operation.op) != FORM_CALL) check_types(parser, position, &operation);
  Value instruction = append_instruction(parser, operation);
  parse_attachments(parser, instruction);
  return instruction;
}
