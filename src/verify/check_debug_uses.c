/* The rules for how globals, instructions and debug records refer to debug information.
 *
 * The nodes met here may not have been checked themselves, so each step tests a node's kind before it reads.
 */
#include "verify/verifying.h"

static void require_kind(Verifier *verifier, Metadata node, MetadataKind kind, const char *role) {
  require(verifier, metadata_kind(verifier->module, node) == kind, "%s must be a %s", role,
          debug_node_table[kind].keyword.bytes);
}

static void check_function_subprogram(Verifier *verifier, Global global, Metadata subprogram) {
  const Module *module = verifier->module;
  bool is_distinct = metadata_row(module, subprogram)->is_distinct;
  if (!global_row(module, global)->body) {
    require(verifier, !is_distinct, "the !dbg of a declaration cannot be distinct");
    return;
  }
  require_kind(verifier, subprogram, METADATA_SUBPROGRAM, "a function's !dbg");
  require(verifier, !verifier->subprogram, "a function can have only one !dbg");
  require(verifier, is_distinct, "the !dbg of a definition must be distinct");
  require(verifier, is_first_key(verifier, &verifier->subprogram_owners, subprogram),
          "two functions have the same DISubprogram");
  verifier->subprogram = subprogram;
}

void check_global_debug_info(Verifier *verifier, Global global) {
  const GlobalRow *row = global_row(verifier->module, global);
  const AttachmentsRow *list = attachments_row(verifier->module, row->attachments);
  verifier->subprogram = verifier->last_scope = NO_METADATA;
  verifier->parameter_variables.count = 0;
  verifier->is_in_debug_info = true;
  for (uint32_t i = 0; i < list->count && list->items[i].kind == ATTACHMENT_DBG; i++) {
    if (row->kind == GLOBAL_FUNCTION) check_function_subprogram(verifier, global, list->items[i].node);
    else
      require_kind(verifier, list->items[i].node, METADATA_GLOBAL_VARIABLE_EXPRESSION, "a variable's !dbg");
  }
  verifier->is_in_debug_info = false;
}

/* A location, or the last call site of its chain of inlining, must be in the function's own subprogram. */
static void check_location(Verifier *verifier, Metadata location) {
  const Module *module = verifier->module;
  require_kind(verifier, location, METADATA_LOCATION, "a location");
  check_metadata_graph(verifier, location, true);
  if (!verifier->subprogram) return;
  for (uint32_t steps = 0; inlined_at_of(module, location); steps++) {
    location = inlined_at_of(module, location);
    require_kind(verifier, location, METADATA_LOCATION, "'inlinedAt'");
    require(verifier, steps < module->metadata.rows.count, "locations cannot be inlined at each other");
  }
  Metadata scope = debug_reference(module, location, DI_LOCATION_SCOPE);
  if (scope == verifier->last_scope) return;
  require(verifier, debug_scope_subprogram(module, scope) == verifier->subprogram,
          "a location belongs to another function");
  verifier->last_scope = scope;
}

static void check_parameter_number(Verifier *verifier, Metadata variable, Metadata location) {
  const Module *module = verifier->module;
  uint32_t number = debug_number(module, variable, DI_LOCAL_ARG);
  if (!number || number > UINT16_MAX || !verifier->subprogram || inlined_at_of(module, location)) return;
  array_extend(&verifier->arena, &verifier->parameter_variables, number);
  Metadata *known = &verifier->parameter_variables.items[number - 1];
  require(verifier, !*known || *known == variable, "two variables describe parameter %u", number);
  *known = variable;
}

/* In bits; 0 if it is not known. */
static uint64_t variable_size(const Module *module, Metadata variable) {
  enum { MAX_TYPEDEFS = 64 };
  uint64_t size = 0;
  Metadata type = debug_reference(module, variable, DI_LOCAL_TYPE);
  for (unsigned steps = 0; steps < MAX_TYPEDEFS; steps++) {
    const DebugField *field = debug_field_find(metadata_kind(module, type), STRING("size"));
    if (field) metadata_as_unsigned(module, debug_reference(module, type, field->position), &size);
    if (size || metadata_kind(module, type) != METADATA_DERIVED_TYPE) break;
    type = debug_reference(module, type, DI_DERIVED_BASE_TYPE);
  }
  return size;
}

static void check_fragment(Verifier *verifier, Metadata variable, const MetadataRow *expression) {
  const Module *module = verifier->module;
  uint32_t length = debug_expression_length(expression), at = 0;
  while (at < length && debug_expression_element(expression, at) != DW_OP_LLVM_fragment)
    at += debug_operation_length(debug_expression_element(expression, at));
  if (at + 3 != length || debug_number(module, variable, DI_LOCAL_FLAGS) & DIFlagArtificial) return;
  uint64_t start = debug_expression_element(expression, at + 1),
           size = debug_expression_element(expression, at + 2);
  uint64_t whole = variable_size(module, variable);
  require(verifier, !whole || (size < whole && start <= whole - size),
          "a fragment must be a proper part of its variable");
}

static void check_reference(Verifier *verifier, Metadata node, MetadataKind kind, const char *role) {
  require_kind(verifier, node, kind, role);
  check_metadata_graph(verifier, node, false);
}

static void check_record(Verifier *verifier, const RecordRow *record) {
  const Module *module = verifier->module;
  bool is_label = record->kind == RECORD_LABEL;
  check_reference(verifier, record->variable, is_label ? METADATA_LABEL : METADATA_LOCAL_VARIABLE,
                  "what a debug record describes");
  check_location(verifier, record->location);
  Metadata scope = debug_reference(module, record->variable, is_label ? DI_LABEL_SCOPE : DI_LOCAL_SCOPE);
  Metadata place = debug_reference(module, record->location, DI_LOCATION_SCOPE);
  require(verifier,
          scope == place || debug_scope_subprogram(module, scope) == debug_scope_subprogram(module, place),
          "a debug record's location is in another subprogram than what it describes");
  if (is_label) return;
  check_reference(verifier, record->expression, METADATA_EXPRESSION, "a debug record's expression");
  check_fragment(verifier, record->variable, metadata_row(module, record->expression));
  check_parameter_number(verifier, record->variable, record->location);
  if (record->kind != RECORD_ASSIGN) return;
  check_reference(verifier, record->assign_id, METADATA_ASSIGN_ID, "an assignment's identity");
  check_reference(verifier, record->address_expression, METADATA_EXPRESSION, "an address's expression");
}

void check_instruction_debug_info(Verifier *verifier, Value instruction) {
  const Function *fn = verifier->fn;
  const NodeNotes *notes = notes_of(fn, instruction);
  require(verifier, opcode_of(fn, instruction) != OP_PHI || !record_after(fn, instruction, NO_RECORD),
          "a debug record cannot precede a phi");
  verifier->is_in_debug_info = true;
  if (notes->location) check_location(verifier, notes->location);
  FOR_EACH_RECORD (record, fn, instruction) check_record(verifier, record_row(fn, record));
  verifier->is_in_debug_info = false;
}

/* Inlining would leave the callee's locations with no call site to refer to. */
void check_unlocated_call(Verifier *verifier, Value call) {
  const Module *module = verifier->module;
  const GlobalRow *callee = global_row(module, call_target(verifier->fn, call));
  verifier->is_in_debug_info = true;
  require(verifier,
          !attachments_get(module, callee->attachments, ATTACHMENT_DBG) ||
              global_is_interposable(module, callee),
          "a call that could be inlined needs a location");
  verifier->is_in_debug_info = false;
}

void check_assignment_id(Verifier *verifier, Value instruction, Metadata id) {
  Opcode op = opcode_of(verifier->fn, instruction);
  verifier->is_in_debug_info = true;
  require_kind(verifier, id, METADATA_ASSIGN_ID, "!DIAssignID");
  require(verifier, op == OP_ALLOCA || op == OP_STORE || intrinsic_of(verifier->fn, instruction),
          "!DIAssignID belongs on an alloca, a store or an intrinsic");
  verifier->is_in_debug_info = false;
}

void check_compile_unit_list(Verifier *verifier) {
  const NamedMetadata *list = named_metadata_find(verifier->module, STRING("llvm.dbg.cu"));
  verifier->is_in_debug_info = true;
  for (uint32_t i = 0; list && i < list->operands.count; i++)
    require_kind(verifier, list->operands.items[i], METADATA_COMPILE_UNIT, "each entry of !llvm.dbg.cu");
}
