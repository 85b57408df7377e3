#include "ir/metadata.h"

#include "ir/constant.h"

static RowBytes node_bytes(const MetadataRow *head, const uint32_t *fields) {
  return (RowBytes){head, sizeof *head, fields, head->count * sizeof *fields};
}

static inline Metadata with_kind(Module *module, Metadata node, MetadataKind kind) {
  if (node == module->metadata_kinds.count) table_push(module->heap, &module->metadata_kinds, kind);
  return node;
}

Metadata metadata_uniqued(Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count) {
  MetadataRow head = {.kind = kind, .count = count};
  return with_kind(module, pool_intern(&module->arena, &module->metadata, node_bytes(&head, fields)), kind);
}

void metadata_prefetch(const Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count) {
  MetadataRow head = {.kind = kind, .count = count};
  hash_set_prefetch(&module->metadata.interned, pool_hash(node_bytes(&head, fields)));
}

static Metadata add_node(Module *module, const MetadataRow *head, const uint32_t *fields) {
  return with_kind(module, pool_add(&module->arena, &module->metadata, node_bytes(head, fields)), head->kind);
}

Metadata metadata_distinct(Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count) {
  return add_node(module, &(MetadataRow){.kind = kind, .is_distinct = true, .count = count}, fields);
}

Metadata metadata_novel(Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count) {
  return add_node(module, &(MetadataRow){.kind = kind, .count = count}, fields);
}

Metadata metadata_string(Module *module, String text) {
  Symbol symbol = symbol_intern(module, text);
  table_extend(module->heap, &module->metadata_strings, (size_t)symbol + 1);
  Metadata *node = &module->metadata_strings.items[symbol];
  return *node ? *node : (*node = metadata_novel(module, METADATA_STRING, &(uint32_t){symbol}, 1));
}

Metadata metadata_constant(Module *module, Constant constant) {
  return metadata_uniqued(module, METADATA_CONSTANT, &(uint32_t){constant}, 1);
}

Metadata metadata_tuple(Module *module, const Metadata *operands, uint32_t count) {
  return metadata_uniqued(module, METADATA_TUPLE, (const uint32_t *)operands, count);
}

Metadata metadata_reserve(Module *module) {
  table_push(module->heap, &module->metadata.rows, module->metadata.rows.items[NO_METADATA]);
  return with_kind(module, module->metadata.rows.count - 1, METADATA_NONE);
}

void metadata_define(Module *module, Metadata reserved, MetadataKind kind, bool is_distinct,
                     const uint32_t *fields, uint32_t count) {
  MetadataRow head = {.kind = kind, .is_distinct = is_distinct, .count = count};
  pool_replace(&module->arena, &module->metadata, reserved, node_bytes(&head, fields));
  module->metadata_kinds.items[reserved] = kind;
}

Metadata metadata_adopt(Module *module, Metadata defined) {
  const MetadataRow *row = metadata_row(module, defined);
  return pool_adopt(&module->arena, &module->metadata, defined, node_bytes(row, row->fields));
}

void metadata_set_field(Module *module, Metadata node, uint32_t position, uint32_t field) {
  MetadataRow *row = module->metadata.rows.items[node];
  assert(position < row->count);
  row->fields[position] = field;
}

void metadata_forget_constant(Module *module, Constant constant) {
  MetadataRow head = {.kind = METADATA_CONSTANT, .count = 1};
  Metadata node = pool_find(&module->metadata, node_bytes(&head, &(uint32_t){constant}));
  module->metadata.rows.items[node] = module->metadata.rows.items[NO_METADATA];
  module->metadata_kinds.items[node] = METADATA_NONE;
}

uint32_t metadata_operand_count(const Module *module, Metadata tuple) {
  const MetadataRow *row = metadata_row(module, tuple);
  return row->kind == METADATA_TUPLE ? row->count : 0;
}

Metadata metadata_operand(const Module *module, Metadata tuple, uint32_t position) {
  return position < metadata_operand_count(module, tuple) ? metadata_row(module, tuple)->fields[position]
                                                          : NO_METADATA;
}

String metadata_as_string(const Module *module, Metadata metadata) {
  const MetadataRow *row = metadata_row(module, metadata);
  return symbol_text(module, row->kind == METADATA_STRING ? row->fields[0] : NO_SYMBOL);
}

Constant metadata_as_constant(const Module *module, Metadata metadata) {
  const MetadataRow *row = metadata_row(module, metadata);
  return row->kind == METADATA_CONSTANT ? row->fields[0] : NO_CONSTANT;
}

bool metadata_as_unsigned(const Module *module, Metadata metadata, uint64_t *number) {
  return constant_as_unsigned(module, metadata_as_constant(module, metadata), number);
}

NamedMetadata *named_metadata_find(const Module *module, String name) {
  Symbol symbol = symbol_find(module, name);
  for (uint32_t i = 0; symbol && i < module->named_metadata.count; i++)
    if (module->named_metadata.items[i].name == symbol) return &module->named_metadata.items[i];
  return nullptr;
}

Metadata module_flag(const Module *module, const char *key) {
  enum { FLAG_KEY = 1, FLAG_VALUE };
  if (!symbol_find(module, string_from(key))) return NO_METADATA;
  const NamedMetadata *flags = named_metadata_find(module, STRING("llvm.module.flags"));
  for (uint32_t i = 0; flags && i < flags->operands.count; i++) {
    Metadata flag = flags->operands.items[i];
    if (string_is(metadata_as_string(module, metadata_operand(module, flag, FLAG_KEY)), key))
      return metadata_operand(module, flag, FLAG_VALUE);
  }
  return NO_METADATA;
}

static const struct {
  const char *name;
  AttachmentRole role;
} fixed_attachments[FIXED_ATTACHMENT_COUNT] = {
#define ATTACHMENT(identifier, name, role) {name, ROLE_##role},
#include "ir/attachments.def"
};

void attachment_kinds_start(Module *module) {
  for (size_t i = 0; i < FIXED_ATTACHMENT_COUNT; i++)
    attachment_kind(module, symbol_intern(module, string_from(fixed_attachments[i].name)));
}

AttachmentKind attachment_kind(Module *module, Symbol name) {
  /* The map holds each kind plus one, since kind 0 is a real one. */
  uint32_t known = map_get(&module->attachment_by_name, name);
  if (known) return known - 1;
  array_push(&module->arena, &module->attachment_names, name);
  map_set(&module->arena, &module->attachment_by_name, name, module->attachment_names.count);
  return module->attachment_names.count - 1;
}

AttachmentRole attachment_role(AttachmentKind kind) {
  return kind < FIXED_ATTACHMENT_COUNT ? fixed_attachments[kind].role : ROLE_OTHER;
}

Attachments attachments_from(Module *module, Attachment *items, uint32_t count) {
  if (!count) return NO_ATTACHMENTS;
  for (uint32_t i = 1; i < count; i++)
    for (uint32_t j = i; j && items[j - 1].kind > items[j].kind; j--) SWAP(items[j - 1], items[j]);
  AttachmentsRow head = {count};
  return pool_intern(&module->arena, &module->attachments,
                     (RowBytes){&head, sizeof head, items, count * sizeof *items});
}

Metadata attachments_get(const Module *module, Attachments attachments, AttachmentKind kind) {
  const AttachmentsRow *row = attachments_row(module, attachments);
  for (uint32_t i = 0; i < row->count; i++)
    if (row->items[i].kind == kind) return row->items[i].node;
  return NO_METADATA;
}

/* The items that `keep` accepts, and `added` if it has a node. */
static Attachments rebuild(Module *module, Attachments attachments, bool (*keep)(Attachment, const void *),
                           const void *state, Attachment added) {
  const AttachmentsRow *row = attachments_row(module, attachments);
  ArenaMark mark = arena_mark(&module->scratch);
  Attachment *items = arena_new(&module->scratch, Attachment, row->count + 1);
  uint32_t count = 0;
  for (uint32_t i = 0; i < row->count; i++)
    if (keep(row->items[i], state)) items[count++] = row->items[i];
  if (added.node) items[count++] = added;
  if (added.node || count < row->count) attachments = attachments_from(module, items, count);
  arena_release(&module->scratch, mark);
  return attachments;
}

static bool is_of_another_kind(Attachment item, const void *kind) {
  return item.kind != *(const AttachmentKind *)kind;
}

Attachments attachments_with(Module *module, Attachments attachments, AttachmentKind kind, Metadata node) {
  return rebuild(module, attachments, is_of_another_kind, &kind, (Attachment){kind, node});
}

Attachments attachments_filter(Module *module, Attachments attachments,
                               bool (*keep)(Attachment item, const void *state), const void *state) {
  return attachments ? rebuild(module, attachments, keep, state, (Attachment){}) : NO_ATTACHMENTS;
}
