/* Metadata nodes, and the lists that attach them to instructions and globals.
 *
 * A node is a kind and an array of 32-bit fields. In a tuple each field is a Metadata; the fields of the
 * debug information kinds are described in debug_info.h. Uniqued nodes are immutable, and most are interned.
 */
#pragma once

#include "ir/module.h"

typedef enum MetadataKind : uint8_t {
  METADATA_NONE,     /* Null, or reserved and not yet defined. */
  METADATA_STRING,   /* One field: a Symbol. */
  METADATA_CONSTANT, /* One field: a Constant. */
  METADATA_TUPLE,
#define DEBUG_NODE(identifier, ...) METADATA_##identifier,
#include "ir/debug_nodes.def"
  METADATA_KIND_COUNT,
} MetadataKind;

typedef struct MetadataRow {
  MetadataKind kind;
  bool is_distinct;
  uint16_t unused;
  uint32_t count;
  uint32_t fields[];
} MetadataRow;

static inline const MetadataRow *metadata_row(const Module *module, Metadata metadata) {
  return module->metadata.rows.items[metadata];
}
static inline MetadataKind metadata_kind(const Module *module, Metadata metadata) {
  return (MetadataKind)module->metadata_kinds.items[metadata];
}

Metadata metadata_string(Module *module, String text);
Metadata metadata_constant(Module *module, Constant constant);
Metadata metadata_tuple(Module *module, const Metadata *operands, uint32_t count);
Metadata metadata_uniqued(Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count);
Metadata metadata_distinct(Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count);
/* Starts to fetch what `metadata_uniqued` will look at. */
void metadata_prefetch(const Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count);
/* A uniqued node that the caller knows to be new. It is not interned, which spares a cache miss. */
Metadata metadata_novel(Module *module, MetadataKind kind, const uint32_t *fields, uint32_t count);

/* For forward references and cycles: reserve a handle, and define it later. The result is not interned. */
Metadata metadata_reserve(Module *module);
void metadata_define(Module *module, Metadata reserved, MetadataKind kind, bool is_distinct,
                     const uint32_t *fields, uint32_t count);
/* Interns a node that `metadata_define` made, or returns the equal one that is interned already. */
Metadata metadata_adopt(Module *module, Metadata defined);
/* Only for a node that is not interned. */
void metadata_set_field(Module *module, Metadata node, uint32_t position, uint32_t field);

/* These readers accept any node, and give nothing if it is of another kind or too short. */
uint32_t metadata_operand_count(const Module *module, Metadata tuple);
Metadata metadata_operand(const Module *module, Metadata tuple, uint32_t position);
String metadata_as_string(const Module *module, Metadata metadata);
Constant metadata_as_constant(const Module *module, Metadata metadata);
bool metadata_as_unsigned(const Module *module, Metadata metadata, uint64_t *number);

/* Turns the node that wraps a constant into METADATA_NONE, which readers of metadata take as null. */
void metadata_forget_constant(Module *module, Constant constant);

/* Null if there is none. The pointer dies when another is added. */
NamedMetadata *named_metadata_find(const Module *module, String name);
/* The value of an entry in !llvm.module.flags, or none. */
Metadata module_flag(const Module *module, const char *key);

/* A module adds kinds of its own after the fixed ones. */
typedef enum AttachmentKind {
#define ATTACHMENT(identifier, ...) ATTACHMENT_##identifier,
#include "ir/attachments.def"
  FIXED_ATTACHMENT_COUNT
} AttachmentKind;

typedef enum AttachmentRole { ROLE_HINT, ROLE_POISON, ROLE_OTHER } AttachmentRole;

void attachment_kinds_start(Module *module);
AttachmentKind attachment_kind(Module *module, Symbol name);
AttachmentRole attachment_role(AttachmentKind kind);

typedef struct Attachment {
  AttachmentKind kind;
  Metadata node;
} Attachment;

/* Only a global may have several of one kind. An instruction's !dbg is its location, and is not here. */
typedef struct AttachmentsRow {
  uint32_t count;
  Attachment items[]; /* By kind. */
} AttachmentsRow;

static inline const AttachmentsRow *attachments_row(const Module *module, Attachments attachments) {
  return module->attachments.rows.items[attachments];
}

/* The most that the readers accept in one list, which is sorted by insertion. */
enum { ATTACHMENT_LIMIT = 1 << 14 };

/* Sorts the items in place, keeping the order within a kind. */
Attachments attachments_from(Module *module, Attachment *items, uint32_t count);
Metadata attachments_get(const Module *module, Attachments attachments, AttachmentKind kind);
/* Replaces all of that kind; NO_METADATA removes them. */
Attachments attachments_with(Module *module, Attachments attachments, AttachmentKind kind, Metadata node);
/* Keeps the items for which `keep` is true. */
Attachments attachments_filter(Module *module, Attachments attachments,
                               bool (*keep)(Attachment item, const void *state), const void *state);
