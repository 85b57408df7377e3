/* The search goes through variables, aliases, ifuncs, functions and named metadata, in that order. It stops
 * as soon as every identified struct has turned up, and enters metadata only if some constant there could
 * hold one. */
#include "text/struct_order.h"

#include "ir/call.h"
#include "ir/metadata_walk.h"

typedef struct Search {
  Module *module;
  Arena *arena;
  TypeArray found, pending;
  uint32_t struct_count;
  bool *has_seen_type, *has_seen_constant, *has_seen_attributes;

  bool enters_metadata;
  MetadataWalk metadata;
} Search;

static void enqueue_type(Search *search, Type type) {
  if (search->has_seen_type[type]) return;
  search->has_seen_type[type] = true;
  array_push(search->arena, &search->pending, type);
}

static void search_new_type(Search *search, Type root) {
  enqueue_type(search, root);
  while (search->pending.count) {
    Type type = array_pop(&search->pending);
    const TypeRow *row = type_row(search->module, type);
    if (row->is_identified) array_push(search->arena, &search->found, type);
    for (uint32_t i = row->member_count; i--;) enqueue_type(search, row->members[i]);
    enqueue_type(search, row->element);
  }
}

static inline void search_type(Search *search, Type type) {
  if (!search->has_seen_type[type]) search_new_type(search, type);
}

static void search_metadata(Search *search, Metadata root);

static void search_constant(Search *search, Constant constant) {
  const ConstantRow *row = constant_row(search->module, constant);
  search_type(search, row->type);
  if (search->has_seen_constant[constant]) return;
  search->has_seen_constant[constant] = true;
  if (row->kind == CONSTANT_METADATA) search_metadata(search, row->metadata);
  if (row->kind == CONSTANT_EXPRESSION) search_type(search, row->source_type);
  for (uint32_t i = 0, count = constant_operand_count(row); i < count; i++)
    search_constant(search, constant_operands(row)[i]);
}

static void search_metadata(Search *search, Metadata root) {
  if (!search->enters_metadata) return;
  metadata_walk_add(&search->metadata, root);
  for (Metadata node; (node = metadata_walk_next(&search->metadata));)
    search_constant(search, metadata_as_constant(search->module, node));
}

static void search_attachments(Search *search, Attachments attachments) {
  const AttachmentsRow *row = attachments_row(search->module, attachments);
  for (uint32_t i = 0; i < row->count; i++) search_metadata(search, row->items[i].node);
}

static void search_attributes(Search *search, AttributeList list) {
  if (search->has_seen_attributes[list]) return;
  search->has_seen_attributes[list] = true;
  const AttributeListRow *slots = attribute_list_row(search->module, list);
  for (uint32_t slot = 0; slot < slots->count; slot++) {
    const AttributeSetRow *set = attribute_set_row(search->module, slots->slots[slot]);
    for (const Attribute *item = set->items; item < set->items + set->count; item++)
      if (item->kind != ATTRIBUTE_STRING && attribute_table[item->kind].form == ATTRIBUTE_FORM_TYPE)
        search_type(search, (Type)item->value);
  }
}

/* Goes through the rows in the order of their table, which is much quicker than following blocks and
 * operands, and for a body that has just been read is nearly the same. */
static void search_body(Search *search, Function *fn) {
  for (Value value = 1; value < fn->nodes.count; value++) {
    const Node *node = node_of(fn, value);
    Operation operation = node->operation;
    /* A debug record may name any row, and an erased one as poison of its type. */
    if (!node->block && !node->first_use && !fn->has_weak_references) continue;
    search_type(search, operation.type);
    if (operation.op == OP_CONSTANT) search_constant(search, operation.constant);
    search_type(search,
                operation.op == OP_GEP || operation.op == OP_ALLOCA ? operation.source_type : NO_TYPE);
    if (is_call(fn, value)) search_attributes(search, call_shape_of(fn, value)->attributes);
    if (search->enters_metadata) search_attachments(search, notes_of(fn, value)->attachments);
  }
}

static void search_global(Search *search, const GlobalRow *row) {
  search_type(search, row->value_type);
  search_attributes(search, row->attributes);
  Constant operands[] = {row->initializer, row->personality, row->prefix, row->prologue};
  for (size_t i = 0; i < COUNT_OF(operands); i++) search_constant(search, operands[i]);
  if (row->body && search->found.count < search->struct_count) search_body(search, row->body);
}

static bool metadata_may_mention_structs(const Module *module) {
  for (Metadata node = 1; node < module->metadata.rows.count; node++) {
    if (metadata_kind(module, node) != METADATA_CONSTANT) continue;
    ConstantKind kind = constant_kind(module, metadata_as_constant(module, node));
    if (kind != CONSTANT_INTEGER && kind != CONSTANT_FLOAT && kind != CONSTANT_GLOBAL) return true;
  }
  return false;
}

/* LLVM looks no further, and then writes text that it cannot read. */
static void search_remaining_metadata(Search *search) {
  const Module *module = search->module;
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind)
      search_attachments(search, global_row(module, global)->attachments);
}

TypeArray structs_in_order_of_use(Module *module, Arena *arena) {
  Search search = {.module = module, .arena = arena};
  for (Type type = BUILT_IN_TYPE_COUNT; type < module->types.rows.count; type++)
    search.struct_count += type_row(module, type)->is_identified;
  if (!search.struct_count) return search.found;

  search.has_seen_type = arena_new(arena, bool, module->types.rows.count);
  search.has_seen_constant = arena_new(arena, bool, module->constants.rows.count);
  search.has_seen_attributes = arena_new(arena, bool, module->attribute_lists.rows.count);
  search.enters_metadata = metadata_may_mention_structs(module);
  if (search.enters_metadata) search.metadata = metadata_walk_start(module, arena);

  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) {
      prefetch_functions_after(module, global);
      search_global(&search, global_row(module, global));
    }
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    const MetadataArray *operands = &module->named_metadata.items[i].operands;
    for (uint32_t j = 0; j < operands->count; j++) search_metadata(&search, operands->items[j]);
  }
  search_remaining_metadata(&search);
  return search.found;
}
