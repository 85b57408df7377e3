/* The rules for metadata attached to instructions and globals: where each kind may stand, and what it holds.
 */
#include "number/integer.h"
#include "verify/verifying.h"

static const char *kind_name(Verifier *verifier, AttachmentKind kind) {
  String name = symbol_text(verifier->module, verifier->module->attachment_names.items[kind]);
  return arena_format(&verifier->arena, "!%.*s", STRING_ARGUMENTS(name)).bytes;
}

static uint32_t length(const Verifier *verifier, Metadata tuple) {
  return metadata_operand_count(verifier->module, tuple);
}
static Metadata item(const Verifier *verifier, Metadata tuple, uint32_t position) {
  return metadata_operand(verifier->module, tuple, position);
}
static bool is_string(const Verifier *verifier, Metadata node) {
  return metadata_kind(verifier->module, node) == METADATA_STRING;
}
static bool is_tuple(const Verifier *verifier, Metadata node) {
  return metadata_kind(verifier->module, node) == METADATA_TUPLE;
}
static const ConstantRow *constant_item(const Verifier *verifier, Metadata tuple, uint32_t position) {
  return constant_row(verifier->module,
                      metadata_as_constant(verifier->module, item(verifier, tuple, position)));
}

/* What each kind holds */

static void check_empty(Verifier *verifier, Metadata node) {
  require(verifier, !length(verifier, node), "this metadata must be empty");
}

static void check_byte_count(Verifier *verifier, Metadata node) {
  const ConstantRow *count = constant_item(verifier, node, 0);
  require(verifier, length(verifier, node) == 1 && count->kind == CONSTANT_INTEGER && count->type == TYPE_I64,
          "this metadata must be one i64");
}

static void check_alignment(Verifier *verifier, Metadata node) {
  check_byte_count(verifier, node);
  uint64_t alignment = constant_words(constant_item(verifier, node, 0))[0];
  require(verifier, is_power_of_two(alignment) && floor_log2(alignment) <= MAX_ALIGN_LOG2,
          "an alignment must be a power of two up to 2^32");
}

static void check_accuracy(Verifier *verifier, Metadata node) {
  enum { FLOAT_INFINITY = 0x7F800000 };
  const ConstantRow *units = constant_item(verifier, node, 0);
  require(verifier,
          length(verifier, node) == 1 && units->kind == CONSTANT_FLOAT && units->type == TYPE_FLOAT &&
              constant_words(units)[0] && constant_words(units)[0] < FLOAT_INFINITY,
          "an accuracy must be one positive, finite float");
}

static void check_scope_head(Verifier *verifier, Metadata node, uint32_t least_length) {
  Metadata identity = item(verifier, node, 0);
  uint32_t count = length(verifier, node);
  require(verifier,
          count == least_length ||
              (count == least_length + 1 && is_string(verifier, item(verifier, node, least_length))),
          "an alias scope or domain has the wrong operands");
  require(verifier, identity == node || is_string(verifier, identity),
          "an alias scope or domain must begin with itself or a string");
}

void check_scope_list(Verifier *verifier, Metadata list) {
  for (uint32_t i = 0; i < length(verifier, list); i++) {
    check_scope_head(verifier, item(verifier, list, i), 2);
    check_scope_head(verifier, item(verifier, item(verifier, list, i), 1), 1);
  }
}

static bool is_access_group(const Verifier *verifier, Metadata node) {
  return is_tuple(verifier, node) && !length(verifier, node) &&
         metadata_row(verifier->module, node)->is_distinct;
}

static void check_access_groups(Verifier *verifier, Metadata node) {
  for (uint32_t i = 0; i < length(verifier, node); i++)
    require(verifier, is_access_group(verifier, item(verifier, node, i)),
            "an access group must be distinct and empty");
}

static void check_annotations(Verifier *verifier, Metadata node) {
  require(verifier, length(verifier, node), "an annotation cannot be empty");
  for (uint32_t i = 0; i < length(verifier, node); i++) {
    Metadata annotation = item(verifier, node, i);
    require(verifier, is_string(verifier, annotation) || is_tuple(verifier, annotation),
            "an annotation must be made of strings");
    for (uint32_t j = 0; j < length(verifier, annotation); j++)
      require(verifier, is_string(verifier, item(verifier, annotation, j)),
              "an annotation must be made of strings");
  }
}

static void check_callee_types(Verifier *verifier, Metadata node) {
  for (uint32_t i = 0; i < length(verifier, node); i++)
    require(verifier,
            length(verifier, item(verifier, node, i)) == 2 &&
                is_string(verifier, item(verifier, item(verifier, node, i), 1)),
            "a callee type must be an offset and a name");
}

static void check_captures(Verifier *verifier, Metadata node) {
  require(verifier, length(verifier, node), "captures cannot be empty");
  uint32_t bits;
  for (uint32_t i = 0; i < length(verifier, node); i++)
    require(verifier,
            keyword_find(KEYWORDS_CAPTURES, metadata_as_string(verifier->module, item(verifier, node, i)),
                         &bits) &&
                bits,
            "each operand must name a way to capture");
}

static bool is_relaxation_tag(const Verifier *verifier, Metadata node) {
  return length(verifier, node) == 2 && is_string(verifier, item(verifier, node, 0)) &&
         is_string(verifier, item(verifier, node, 1));
}

static void check_relaxations(Verifier *verifier, Metadata node) {
  for (uint32_t i = 0; !is_relaxation_tag(verifier, node) && i < length(verifier, node); i++)
    require(verifier, is_relaxation_tag(verifier, item(verifier, node, i)),
            "a memory model tag must be two strings");
}

static void check_call_stack(Verifier *verifier, Metadata node) {
  require(verifier, length(verifier, node), "a call stack cannot be empty");
  for (uint32_t i = 0; i < length(verifier, node); i++)
    require(verifier, constant_item(verifier, node, i)->kind == CONSTANT_INTEGER,
            "a call stack must be made of integers");
}

static void check_memory_profile(Verifier *verifier, Metadata node) {
  require(verifier, length(verifier, node), "a memory profile cannot be empty");
  for (uint32_t i = 0; i < length(verifier, node); i++) {
    require(verifier, is_string(verifier, item(verifier, item(verifier, node, i), 1)),
            "an entry of a memory profile needs a call stack and a string");
    check_call_stack(verifier, item(verifier, item(verifier, node, i), 0));
  }
}

static void check_allocation_token(Verifier *verifier, Metadata node) {
  require(verifier,
          length(verifier, node) == 2 && is_string(verifier, item(verifier, node, 0)) &&
              constant_item(verifier, node, 1)->kind == CONSTANT_INTEGER,
          "an allocation token must be a string and an integer");
}

static Integer bound(Verifier *verifier, Metadata node, uint32_t position, Type type) {
  const ConstantRow *row = constant_item(verifier, node, position);
  require(verifier, row->kind == CONSTANT_INTEGER && row->type == type,
          "a range's bounds must be integers of its value's type");
  return integer_from_words(type_width(verifier->module, type), constant_words(row));
}

/* Whether the point is in the range, which may wrap, or at its end. */
static bool touches(Integer lower, Integer upper, Integer point) {
  bool is_above = integer_compare(point, lower, AS_SIGNED) >= 0,
       is_below = integer_compare(point, upper, AS_SIGNED) <= 0;
  return integer_compare(lower, upper, AS_SIGNED) < 0 ? is_above && is_below : is_above || is_below;
}

static void check_ranges(Verifier *verifier, Metadata node, Type type, bool may_be_full) {
  uint32_t count = length(verifier, node);
  require(verifier, count && count % 2 == 0, "ranges must be one or more pairs of bounds");
  for (uint32_t i = 0; i < count; i += 2) {
    Integer lower = bound(verifier, node, i, type), upper = bound(verifier, node, i + 1, type);
    require(verifier, integer_compare(lower, upper, AS_SIGNED) || (may_be_full && integer_is_all_ones(lower)),
            "a range can be neither empty nor full");
    if (!i) continue;
    Integer previous = bound(verifier, node, i - 2, type);
    require(verifier,
            integer_compare(previous, lower, AS_SIGNED) < 0 &&
                !touches(previous, bound(verifier, node, i - 1, type), lower) &&
                !touches(lower, upper, bound(verifier, node, 0, type)),
            "ranges must be in order and apart");
  }
}

static void check_address_spaces(Verifier *verifier, Metadata node) {
  check_ranges(verifier, node, TYPE_I32, false);
}

/* Instructions */

enum {
  ON_LOAD = 1 << 0,
  ON_STORE = 1 << 1,
  ON_UPDATE = 1 << 2, /* atomicrmw and cmpxchg */
  ON_CALL = 1 << 3,
  ON_INTTOPTR = 1 << 4,
  ON_ALLOCA = 1 << 5,
  ON_FENCE = 1 << 6,
  ON_VA_ARG = 1 << 7,
  ON_ACCESS = ON_LOAD | ON_STORE | ON_UPDATE | ON_CALL,
};

static const uint8_t opcode_places[OPCODE_COUNT] = {
    [OP_LOAD] = ON_LOAD,     [OP_STORE] = ON_STORE, [OP_ATOMICRMW] = ON_UPDATE, [OP_CMPXCHG] = ON_UPDATE,
    [OP_CALL] = ON_CALL,     [OP_INVOKE] = ON_CALL, [OP_CALLBR] = ON_CALL,      [OP_INTTOPTR] = ON_INTTOPTR,
    [OP_ALLOCA] = ON_ALLOCA, [OP_FENCE] = ON_FENCE, [OP_VA_ARG] = ON_VA_ARG,
};

static const struct AttachmentRule {
  void (*check_node)(Verifier *verifier, Metadata node);
  uint8_t places; /* 0 for anywhere. */
  bool needs_pointer;
} attachment_rules[FIXED_ATTACHMENT_COUNT] = {
    [ATTACHMENT_TBAA] = {check_access_tag, ON_ACCESS | ON_VA_ARG, false},
    [ATTACHMENT_FPMATH] = {check_accuracy, 0, false},
    [ATTACHMENT_RANGE] = {nullptr, ON_LOAD | ON_CALL, false},
    [ATTACHMENT_ALIAS_SCOPE] = {check_scope_list, 0, false},
    [ATTACHMENT_NOALIAS] = {check_scope_list, 0, false},
    [ATTACHMENT_NONNULL] = {check_empty, ON_LOAD, true},
    [ATTACHMENT_DEREFERENCEABLE] = {check_byte_count, ON_LOAD | ON_INTTOPTR, true},
    [ATTACHMENT_DEREFERENCEABLE_OR_NULL] = {check_byte_count, ON_LOAD | ON_INTTOPTR, true},
    [ATTACHMENT_NOFREE] = {check_empty, ON_INTTOPTR, true},
    [ATTACHMENT_ALIGN] = {check_alignment, ON_LOAD, true},
    [ATTACHMENT_INVARIANT_GROUP] = {nullptr, ON_LOAD | ON_STORE, false},
    [ATTACHMENT_ACCESS_GROUP] = {check_access_groups, 0, false},
    [ATTACHMENT_ANNOTATION] = {check_annotations, 0, false},
    [ATTACHMENT_MEMPROF] = {check_memory_profile, ON_CALL, false},
    [ATTACHMENT_CALLSITE] = {check_call_stack, ON_CALL, false},
    [ATTACHMENT_MMRA] = {check_relaxations, ON_ACCESS | ON_FENCE, false},
    [ATTACHMENT_NOALIAS_ADDRSPACE] = {check_address_spaces, ON_ACCESS, false},
    [ATTACHMENT_CALLEE_TYPE] = {check_callee_types, ON_CALL, false},
    [ATTACHMENT_CAPTURES] = {check_captures, ON_STORE, false},
    [ATTACHMENT_ALLOC_TOKEN] = {check_allocation_token, ON_CALL, false},
};

static uint32_t weight_count(Verifier *verifier, Value instruction, uint32_t given) {
  const Function *fn = verifier->fn;
  uint32_t successors = 0;
  switch (opcode_of(fn, instruction)) {
  case OP_CALL: return 1;
  case OP_SELECT: return 2;
  case OP_INVOKE: return given == 1 ? 1 : 2;
  case OP_JUMP:
  case OP_BRANCH:
  case OP_SWITCH:
  case OP_INDIRECTBR:
  case OP_CALLBR:
    FOR_EACH_SUCCESSOR (successor, fn, block_of(fn, instruction)) successors += successor != NO_BLOCK;
    return successors;
  default: verifier_fail(verifier, "this instruction cannot have branch weights");
  }
}

static void check_profile(Verifier *verifier, Value instruction, Metadata node) {
  String name = metadata_as_string(verifier->module, item(verifier, node, 0));
  require(verifier, name.length, "a profile must begin with its name");
  if (!string_is(name, "branch_weights")) return;
  uint32_t first = is_string(verifier, item(verifier, node, 1)) ? 2 : 1,
           given = length(verifier, node) - first;
  require(verifier, given == weight_count(verifier, instruction, given),
          "there must be one weight for each way to go");
  for (uint32_t i = first; i < length(verifier, node); i++)
    require(verifier, constant_item(verifier, node, i)->kind == CONSTANT_INTEGER,
            "a weight must be an integer");
}

static void check_instruction_attachment(Verifier *verifier, Value instruction, Attachment attachment) {
  const Module *module = verifier->module;
  Operation operation = *operation_of(verifier->fn, instruction);
  const struct AttachmentRule *rule = &attachment_rules[attachment.kind];
  require(verifier, !rule->places || rule->places & opcode_places[operation.op],
          "%s cannot be attached to '%s'", kind_name(verifier, attachment.kind),
          opcode_table[operation.op].keyword);
  require(verifier, !rule->needs_pointer || type_is_pointer(module, operation.type),
          "%s applies only to a pointer", kind_name(verifier, attachment.kind));
  if (rule->check_node &&
      is_first_key(verifier, &verifier->checked_attachments, map_key_pair(attachment.kind, attachment.node)))
    rule->check_node(verifier, attachment.node);
  switch (attachment.kind) {
  case ATTACHMENT_PROF: check_profile(verifier, instruction, attachment.node); break;
  case ATTACHMENT_RANGE:
    check_ranges(verifier, attachment.node, type_scalar(module, operation.type), false);
    break;
  case ATTACHMENT_FPMATH:
    require(verifier, type_holds_floats(module, operation.type), "!fpmath needs a floating-point result");
    break;
  case ATTACHMENT_ASSIGN_ID: check_assignment_id(verifier, instruction, attachment.node); break;
  default: break;
  }
}

void check_instruction_attachments(Verifier *verifier, Value instruction) {
  const AttachmentsRow *row =
      attachments_row(verifier->module, notes_of(verifier->fn, instruction)->attachments);
  for (const Attachment *attachment = row->items; attachment < row->items + row->count; attachment++) {
    verifier->node = attachment->node;
    require(verifier, metadata_kind(verifier->module, attachment->node) >= METADATA_TUPLE,
            "an attachment must be a node");
    if (attachment->kind < FIXED_ATTACHMENT_COUNT)
      check_instruction_attachment(verifier, instruction, *attachment);
    check_metadata_graph(verifier, attachment->node, attachment->kind == ATTACHMENT_LOOP);
  }
  verifier->node = NO_METADATA;
}

/* Globals */

static void check_other_global(Verifier *verifier, const GlobalRow *row, Attachment attachment) {
  const char *name = kind_name(verifier, attachment.kind);
  Constant other = metadata_as_constant(verifier->module, item(verifier, attachment.node, 0));
  require(verifier, length(verifier, attachment.node) == 1, "%s must have one operand", name);
  require(verifier, type_is_pointer(verifier->module, constant_type(verifier->module, other)),
          "%s must hold a pointer", name);
  require(verifier, other != row->address, "%s must name another global", name);
}

static void check_entry_count(Verifier *verifier, const GlobalRow *row, Metadata node) {
  String name = metadata_as_string(verifier->module, item(verifier, node, 0));
  require(verifier, row->body, "a declaration cannot have a profile");
  if (string_is(name, "unknown")) return;
  require(verifier,
          is_among(name, "function_entry_count synthetic_function_entry_count") &&
              constant_item(verifier, node, 1)->kind,
          "a function's profile must be an entry count");
}

static void check_global_attachment(Verifier *verifier, const GlobalRow *row, Attachment attachment) {
  Module *module = verifier->module;
  switch (attachment.kind) {
  case ATTACHMENT_ASSOCIATED:
  case ATTACHMENT_IMPLICIT_REF: check_other_global(verifier, row, attachment); break;
  case ATTACHMENT_ABSOLUTE_SYMBOL:
    check_ranges(verifier, attachment.node,
                 type_integer(module, pointer_rule(module, constant_type(module, row->address))->width),
                 true);
    break;
  case ATTACHMENT_PROF:
    if (row->kind == GLOBAL_FUNCTION) check_entry_count(verifier, row, attachment.node);
    break;
  case ATTACHMENT_KCFI_TYPE:
    require(verifier,
            length(verifier, attachment.node) == 1 &&
                constant_item(verifier, attachment.node, 0)->type == TYPE_I32,
            "!kcfi_type must be one i32");
    break;
  default: break;
  }
}

void check_global_attachments(Verifier *verifier, const GlobalRow *row) {
  const AttachmentsRow *list = attachments_row(verifier->module, row->attachments);
  for (uint32_t i = 0; i < list->count; i++) {
    Attachment attachment = list->items[i];
    verifier->node = attachment.node;
    if (row->body && (attachment.kind == ATTACHMENT_PROF || attachment.kind == ATTACHMENT_KCFI_TYPE))
      require(verifier, !i || list->items[i - 1].kind != attachment.kind, "a function can have only one %s",
              kind_name(verifier, attachment.kind));
    check_global_attachment(verifier, row, attachment);
    check_metadata_graph(verifier, attachment.node, attachment.kind == ATTACHMENT_DBG);
  }
  verifier->node = NO_METADATA;
}
