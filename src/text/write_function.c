/* Writes the body of a function: its blocks, instructions and debug records. */
#include "ir/ir.h"
#include "text/writing.h"

enum { COMMENT_COLUMN = 50 };

/* Values */

static void spell_local_name(Writer *writer, uint32_t name) { put_name(writer, '%', (Symbol)name); }

static void spell_local_number(Writer *writer, uint32_t number) {
  put_char(writer, '%');
  put_number(writer, number);
}

static inline void spell_local(Writer *writer, Value value, Symbol name, uint32_t *next_number) {
  writer->values.items[value] =
      name ? spelling_of(writer, &writer->local_names, name, spell_local_name)
           : spelling_of(writer, &writer->local_numbers, (*next_number)++, spell_local_number);
}

void spell_locals(Writer *writer, Function *fn) {
  writer->fn = fn;
  writer->values.count = 0;
  array_extend(&writer->arena, &writer->values, fn->nodes.count);
  const Symbol *names = local_names_assign(&writer->unique_names, fn);
  uint32_t next_number = 0;
  for (uint32_t i = 0; i < fn->argument_count; i++)
    spell_local(writer, function_argument(fn, i), names[function_argument(fn, i)], &next_number);
  FOR_EACH_BLOCK (block, fn) {
    spell_local(writer, block_label(fn, block), names[block_label(fn, block)], &next_number);
    FOR_EACH_INSTRUCTION (value, fn, block)
      if (type_of(fn, value) != TYPE_VOID) spell_local(writer, value, names[value], &next_number);
  }
}

static void put_typed_value(Writer *writer, Value value);

void put_unspelt_value(Writer *writer, Value value) {
  Function *fn = writer->fn;
  if (is_constant(fn, value)) {
    array_extend(&writer->arena, &writer->values, fn->nodes.count);
    writer->values.items[value] =
        spelling_of(writer, &writer->constants, constant_of(fn, value), spell_constant);
    put_spelling(writer, writer->values.items[value]);
  } else if (opcode_of(fn, value) == OP_LOCAL_METADATA) {
    put_typed_value(writer, value_survivor(fn, operation_of(fn, value)->local));
  } else {
    put_text(writer, value ? "<badref>" : "<null operand!>");
  }
}

static void put_typed_value(Writer *writer, Value value) {
  put_type(writer, type_of(writer->fn, value));
  put_char(writer, ' ');
  put_value(writer, value);
}

/* None if a broken instruction lacks it. */
static Value operand_if_any(const Writer *writer, Value user, uint32_t position) {
  return position < operand_count(writer->fn, user) ? operand(writer->fn, user, position) : NO_VALUE;
}

static inline void put_operand(Writer *writer, const char *before, Value user, uint32_t position) {
  put_text(writer, before);
  put_value(writer, operand_if_any(writer, user, position));
}

static inline void put_typed_operand(Writer *writer, const char *before, Value user, uint32_t position) {
  put_text(writer, before);
  put_typed_value(writer, operand_if_any(writer, user, position));
}

/* Operands `first` to `end`, the latter left out. */
static void put_operand_list(Writer *writer, Value user, uint32_t first, uint32_t end) {
  end = MIN(end, operand_count(writer->fn, user));
  for (uint32_t i = first; i < end; i++) {
    put_comma(writer, i - first);
    put_typed_value(writer, operand(writer->fn, user, i));
  }
}

static void put_bracketed_operands(Writer *writer, Value user, uint32_t first, uint32_t end) {
  put_text(writer, " [");
  put_operand_list(writer, user, first, end);
  put_char(writer, ']');
}

static void put_all_operands(Writer *writer, Value user) {
  if (operand_count(writer->fn, user)) put_char(writer, ' ');
  put_operand_list(writer, user, 0, UINT32_MAX);
}

static inline void put_word(Writer *writer, const char *word) {
  put_char(writer, ' ');
  put_text(writer, word ? word : "<invalid>");
}

static inline void put_spaced_type(Writer *writer, Type type) {
  put_char(writer, ' ');
  put_type(writer, type);
}

/* Calls */

static void put_arguments(Writer *writer, Value call, const CallShapeRow *shape) {
  const Function *fn = writer->fn;
  put_char(writer, '(');
  for (uint32_t i = 0; i < shape->argument_count; i++) {
    Value argument = operand_if_any(writer, call, i);
    put_comma(writer, i);
    put_type(writer, type_of(fn, argument));
    put_attributes(writer, attribute_slot(fn->module, shape->attributes, SLOT_PARAMETER + i));
    put_char(writer, ' ');
    put_value(writer, argument);
  }
  if (opcode_of(fn, call) == OP_CALL && operation_of(fn, call)->tail == TAIL_MUST &&
      type_row(fn->module, function_global(fn)->value_type)->is_variadic)
    put_text(writer, shape->argument_count ? ", ..." : "...");
  put_char(writer, ')');
}

/* Returns the position of the first operand after the bundles. */
static uint32_t put_bundles(Writer *writer, Value call, const CallShapeRow *shape) {
  uint32_t position = shape->argument_count;
  for (uint32_t i = 0; i < shape->bundle_count; i++) {
    put_text(writer, i ? ", " : " [ ");
    put_quoted(writer, symbol_text(writer->module, shape->bundles[i].tag));
    put_char(writer, '(');
    put_operand_list(writer, call, position, position + shape->bundles[i].input_count);
    put_char(writer, ')');
    position += shape->bundles[i].input_count;
  }
  if (shape->bundle_count) put_text(writer, " ]");
  return position;
}

static void put_call(Writer *writer, Value call) {
  const Function *fn = writer->fn;
  const Module *module = writer->module;
  const CallShapeRow *shape = call_shape_of(fn, call);
  const TypeRow *signature = type_row(module, shape->function_type);
  uint32_t callee_position = operand_count(fn, call) - 1;
  Value callee = operand_if_any(writer, call, callee_position);
  uint32_t address_space = type_row(module, type_of(fn, callee))->address_space;

  put_calling_convention(writer, shape->calling_convention);
  put_attributes(writer, attribute_slot(module, shape->attributes, SLOT_RESULT));
  if (opcode_of(fn, call) != OP_CALLBR && (address_space || module->layout->program_address_space))
    put_address_space(writer, address_space);
  put_spaced_type(writer, signature->is_variadic ? shape->function_type : signature->element);
  put_char(writer, ' ');
  put_value(writer, callee);
  put_arguments(writer, call, shape);
  put_attribute_group_number(writer, attribute_slot(module, shape->attributes, SLOT_FUNCTION));
  uint32_t first_label = put_bundles(writer, call, shape);
  if (opcode_of(fn, call) == OP_CALL) return;

  put_typed_operand(writer, "\n          to ", call, first_label);
  if (opcode_of(fn, call) == OP_INVOKE) put_typed_operand(writer, " unwind ", call, first_label + 1);
  else put_bracketed_operands(writer, call, first_label + 1, callee_position);
}

/* Memory */

static void put_alignment(Writer *writer, Operation operation) {
  put_text(writer, ", align ");
  put_number(writer, UINT64_C(1) << (operation.align_log2 & 63));
}

static void put_alloca(Writer *writer, Value alloca, Operation operation) {
  Value count = operand_if_any(writer, alloca, 0);
  uint64_t number;
  if (operation.is_inalloca) put_text(writer, " inalloca");
  if (operation.is_swifterror) put_text(writer, " swifterror");
  put_spaced_type(writer, operation.source_type);
  if (type_of(writer->fn, count) != TYPE_I32 || !value_as_unsigned(writer->fn, count, &number) || number != 1)
    put_typed_operand(writer, ", ", alloca, 0);
  put_alignment(writer, operation);
  uint32_t address_space = type_row(writer->module, operation.type)->address_space;
  if (!address_space) return;
  put_char(writer, ',');
  put_address_space(writer, address_space);
}

static void put_ordering(Writer *writer, Operation operation) {
  if (!operation.ordering) return;
  put_option(writer, " syncscope(", operation.sync_scope);
  if (operation.sync_scope) put_char(writer, ')');
  put_word(writer, ordering_keywords[operation.ordering]);
  if (operation.op == OP_CMPXCHG) put_word(writer, ordering_keywords[operation.failure_ordering]);
}

static void put_memory_access(Writer *writer, Value access, Operation operation) {
  if (operation.ordering && (operation.op == OP_LOAD || operation.op == OP_STORE))
    put_text(writer, " atomic");
  if (operation.is_weak) put_text(writer, " weak");
  if (operation.is_volatile) put_text(writer, " volatile");
  if (operation.op == OP_ATOMICRMW) put_word(writer, atomic_update_keywords[operation.update]);
  if (operation.op == OP_LOAD) {
    put_spaced_type(writer, operation.type);
    put_char(writer, ',');
  }
  put_all_operands(writer, access);
  put_ordering(writer, operation);
  put_alignment(writer, operation);
}

/* Control flow and exceptions */

static void put_switch(Writer *writer, Value instruction) {
  put_typed_operand(writer, " ", instruction, 0);
  put_typed_operand(writer, ", ", instruction, 1);
  put_text(writer, " [");
  for (uint32_t i = 2; i < operand_count(writer->fn, instruction); i += 2) {
    put_typed_operand(writer, "\n    ", instruction, i);
    put_typed_operand(writer, ", ", instruction, i + 1);
  }
  put_text(writer, "\n  ]");
}

static void put_phi(Writer *writer, Value phi) {
  const Function *fn = writer->fn;
  put_spaced_type(writer, type_of(fn, phi));
  put_char(writer, ' ');
  for (uint32_t i = 0; i < operand_count(fn, phi); i++) {
    put_comma(writer, i);
    put_operand(writer, "[ ", phi, i);
    put_text(writer, ", ");
    put_value(writer, block_label(fn, phi_block(fn, phi, i)));
    put_text(writer, " ]");
  }
}

static void put_landing_pad(Writer *writer, Value pad, Operation operation) {
  const Function *fn = writer->fn;
  put_spaced_type(writer, operation.type);
  if (operation.is_cleanup) put_text(writer, "\n          cleanup");
  for (uint32_t i = 0; i < operand_count(fn, pad); i++) {
    bool is_filter = type_kind(fn->module, type_of(fn, operand(fn, pad, i))) == KIND_ARRAY;
    put_typed_operand(writer, is_filter ? "\n          filter " : "\n          catch ", pad, i);
  }
}

static void put_unwind_target(Writer *writer, Value instruction, bool has_label) {
  if (has_label) put_typed_operand(writer, " unwind ", instruction, 1);
  else put_text(writer, " unwind to caller");
}

static void put_funclet_instruction(Writer *writer, Value instruction, Operation operation) {
  put_operand(writer, opcode_has(operation.op, OPCODE_PAD) ? " within " : " from ", instruction, 0);
  switch (operation.op) {
  case OP_CATCHRET: put_typed_operand(writer, " to ", instruction, 1); break;
  case OP_CLEANUPRET:
    put_unwind_target(writer, instruction, operand_count(writer->fn, instruction) > 1);
    break;
  case OP_CATCHSWITCH:
    put_bracketed_operands(writer, instruction, operation.has_unwind_label ? 2 : 1, UINT32_MAX);
    put_unwind_target(writer, instruction, operation.has_unwind_label);
    break;
  default: put_bracketed_operands(writer, instruction, 1, UINT32_MAX);
  }
}

/* Instructions */

static void put_index_path(Writer *writer, IndexPath path) {
  const IndexPathRow *row = index_path_row(writer->module, path);
  for (uint32_t i = 0; i < row->count; i++) {
    put_text(writer, ", ");
    put_number(writer, row->indices[i]);
  }
}

/* The type is given once, unless a broken instruction has two. */
static void put_operand_pair(Writer *writer, Value instruction) {
  Value left = operand_if_any(writer, instruction, 0), right = operand_if_any(writer, instruction, 1);
  put_char(writer, ' ');
  put_typed_value(writer, left);
  put_text(writer, ", ");
  if (type_of(writer->fn, left) == type_of(writer->fn, right)) put_value(writer, right);
  else put_typed_value(writer, right);
}

/* What follows the keyword and flags of an instruction whose form is FORM_OTHER. */
static void put_other_details(Writer *writer, Value instruction, Operation operation) {
  switch (operation.op) {
  case OP_LOAD:
  case OP_STORE:
  case OP_CMPXCHG:
  case OP_ATOMICRMW: put_memory_access(writer, instruction, operation); break;
  case OP_ALLOCA: put_alloca(writer, instruction, operation); break;
  case OP_FENCE: put_ordering(writer, operation); break;
  case OP_GEP:
    put_spaced_type(writer, operation.source_type);
    put_char(writer, ',');
    put_all_operands(writer, instruction);
    break;
  case OP_RET:
    if (operand_count(writer->fn, instruction)) put_all_operands(writer, instruction);
    else put_text(writer, " void");
    break;
  case OP_SWITCH: put_switch(writer, instruction); break;
  case OP_INDIRECTBR:
    put_typed_operand(writer, " ", instruction, 0);
    put_char(writer, ',');
    put_bracketed_operands(writer, instruction, 1, UINT32_MAX);
    break;
  case OP_PHI: put_phi(writer, instruction); break;
  case OP_VA_ARG:
    put_all_operands(writer, instruction);
    put_text(writer, ", ");
    put_type(writer, operation.type);
    break;
  case OP_SHUFFLEVECTOR:
    put_typed_operand(writer, " ", instruction, 0);
    put_typed_operand(writer, ", ", instruction, 1);
    put_text(writer, ", ");
    put_shuffle_mask(writer, constant_of(writer->fn, operand_if_any(writer, instruction, 2)));
    break;
  case OP_EXTRACTVALUE:
  case OP_INSERTVALUE:
    put_all_operands(writer, instruction);
    put_index_path(writer, operation.path);
    break;
  case OP_LANDINGPAD: put_landing_pad(writer, instruction, operation); break;
  case OP_CATCHSWITCH:
  case OP_CATCHPAD:
  case OP_CLEANUPPAD:
  case OP_CATCHRET:
  case OP_CLEANUPRET: put_funclet_instruction(writer, instruction, operation); break;
  default: put_all_operands(writer, instruction);
  }
}

static void put_details(Writer *writer, Value instruction, Operation operation) {
  switch (opcode_form(operation.op)) {
  case FORM_OTHER: put_other_details(writer, instruction, operation); break;
  case FORM_UNARY: put_all_operands(writer, instruction); break;
  case FORM_COMPARE:
    put_word(writer,
             operation.predicate < PREDICATE_LIMIT ? predicate_keywords[operation.predicate] : nullptr);
    put_operand_pair(writer, instruction);
    break;
  case FORM_BINARY:
  case FORM_FLOAT_BINARY: put_operand_pair(writer, instruction); break;
  case FORM_CAST:
    put_typed_operand(writer, " ", instruction, 0);
    put_text(writer, " to ");
    put_type(writer, operation.type);
    break;
  case FORM_CALL: put_call(writer, instruction); break;
  }
}

void put_operation(Writer *writer, Value instruction) {
  Operation operation = *operation_of(writer->fn, instruction);
  if (operation.op == OP_CALL && operation.tail) {
    put_text(writer, tail_keywords[operation.tail]);
    put_char(writer, ' ');
  }
  put_text(writer, opcode_table[operation.op].keyword);
  if (operation.flags) put_flags(writer, operation.flags);
  put_details(writer, instruction, operation);
}

void put_instruction(Writer *writer, Value instruction) {
  NodeNotes notes = *notes_of(writer->fn, instruction);
  if (!is_instruction(writer->fn, instruction)) {
    put_typed_value(writer, instruction);
    return;
  }
  if (type_of(writer->fn, instruction) != TYPE_VOID) {
    put_value(writer, instruction);
    put_text(writer, " = ");
  }
  put_operation_quickly(writer, instruction);
  if (notes.location) {
    put_text(writer, ", !dbg ");
    put_metadata(writer, notes.location);
  }
  if (notes.attachments) put_attachments(writer, notes.attachments, ", ");
}

/* Debug records */

static void put_record_value(Writer *writer, Value value) {
  if (type_of(writer->fn, value) == TYPE_METADATA) put_value(writer, value);
  else put_typed_value(writer, value);
  put_text(writer, ", ");
}

static void put_record_metadata(Writer *writer, Metadata metadata) {
  put_metadata(writer, metadata);
  put_text(writer, ", ");
}

static void put_record(Writer *writer, Record record) {
  Function *fn = writer->fn;
  RecordRow row = *record_row(fn, record);
  put_text(writer, "    #");
  put_text(writer, record_keywords[row.kind]);
  put_char(writer, '(');
  if (row.is_list) {
    put_text(writer, "!DIArgList(");
    for (uint32_t i = 0; i < row.value_count; i++) {
      put_comma(writer, i);
      put_typed_value(writer, record_value(fn, record, i));
    }
    put_text(writer, "), ");
  } else if (row.value_count) {
    put_record_value(writer, record_value(fn, record, 0));
  }
  put_record_metadata(writer, row.variable);
  if (row.kind != RECORD_LABEL) put_record_metadata(writer, row.expression);
  if (row.kind == RECORD_ASSIGN) {
    put_record_metadata(writer, row.assign_id);
    put_record_value(writer, value_survivor(fn, row.address));
    put_record_metadata(writer, row.address_expression);
  }
  put_metadata(writer, row.location);
  put_text(writer, ")\n");
}

/* Blocks */

static void put_predecessors(Writer *writer, Block block, uint32_t column) {
  const Function *fn = writer->fn;
  size_t padding = column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1;
  memset(buffer_reserve(writer->out, COMMENT_COLUMN), ' ', COMMENT_COLUMN);
  writer->out->length += padding;
  if (has_predecessors(fn, block)) put_text(writer, "; preds = ");
  else put_text(writer, "; No predecessors!");
  uint32_t written = 0;
  FOR_EACH_PREDECESSOR (predecessor, fn, block) {
    put_comma(writer, written++);
    put_value(writer, block_label(fn, predecessor));
  }
}

static void put_block_heading(Writer *writer, Block block) {
  const Function *fn = writer->fn;
  Value label = block_label(fn, block);
  Spelling name = writer->values.items[label];
  if (block != fn->entry || notes_of(fn, label)->name) {
    put_char(writer, '\n');
    put_spelling(writer, (Spelling){name.start + 1, name.length - 1}); /* Without the %. */
    put_char(writer, ':');
  }
  if (block != fn->entry) put_predecessors(writer, block, name.length);
  put_char(writer, '\n');
}

void put_body(Writer *writer) {
  Function *fn = writer->fn;
  put_text(writer, " {");
  FOR_EACH_BLOCK (block, fn) {
    put_block_heading(writer, block);
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      FOR_EACH_RECORD (record, fn, instruction) put_record(writer, record);
      put_text(writer, "  ");
      put_instruction(writer, instruction);
      put_char(writer, '\n');
    }
  }
  put_char(writer, '}');
}
