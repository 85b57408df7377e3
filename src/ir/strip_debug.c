#include "ir/strip_debug.h"

#include "ir/record.h"

/* A loop's node can hold nodes for the loops that will be made from it, and so on. */
enum { MAX_LOOP_NODE_DEPTH = 16 };

typedef struct Stripper {
  Module *module;
  Map stripped; /* Each tuple seen so far, to what stands for it. */
  AttachmentKind allocation_site;
  bool changed;
} Stripper;

static Metadata without_locations(Stripper *stripper, Metadata node, unsigned depth) {
  Module *module = stripper->module;
  if (metadata_kind(module, node) != METADATA_TUPLE || depth == MAX_LOOP_NODE_DEPTH) return node;
  if (map_get(&stripper->stripped, node)) return (Metadata)map_get(&stripper->stripped, node);
  map_set(&module->scratch, &stripper->stripped, node, node);

  const MetadataRow *row = metadata_row(module, node);
  IndexArray fields = {};
  bool differs = false;
  for (uint32_t i = 0; i < row->count; i++) {
    Metadata field = (Metadata)row->fields[i];
    bool is_location = metadata_kind(module, field) == METADATA_LOCATION;
    if (!is_location) array_push(&module->scratch, &fields, without_locations(stripper, field, depth + 1));
    differs |= is_location || array_last(&fields) != field;
  }
  if (!differs) return node;

  bool names_itself = row->fields[0] == node;
  Metadata copy = names_itself || row->is_distinct
                      ? metadata_distinct(module, METADATA_TUPLE, fields.items, fields.count)
                      : metadata_uniqued(module, METADATA_TUPLE, fields.items, fields.count);
  if (names_itself) metadata_set_field(module, copy, 0, copy);
  map_set(&module->scratch, &stripper->stripped, node, copy);
  return copy;
}

static bool is_kept(Attachment item, const void *state) {
  const Stripper *stripper = state;
  return item.kind != ATTACHMENT_DBG && item.kind != ATTACHMENT_ASSIGN_ID &&
         item.kind != stripper->allocation_site;
}

static void strip_attachments(Stripper *stripper, Attachments *attachments) {
  Module *module = stripper->module;
  if (!*attachments) return;
  Attachments kept = attachments_filter(module, *attachments, is_kept, stripper);
  Metadata loop = attachments_get(module, kept, ATTACHMENT_LOOP), bare = without_locations(stripper, loop, 0);
  if (bare != loop)
    kept = attachments_with(module, kept, ATTACHMENT_LOOP,
                            metadata_operand_count(module, bare) > 1 ? bare : NO_METADATA);
  stripper->changed |= kept != *attachments;
  *attachments = kept;
}

static void strip_body(Stripper *stripper, Function *fn) {
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INSTRUCTION (instruction, fn, block) {
      NodeNotes *notes = notes_of(fn, instruction);
      stripper->changed |= notes->location || notes->last_record;
      notes->location = NO_METADATA;
      FOR_EACH_RECORD (record, fn, instruction) record_row(fn, record)->kind = RECORD_ERASED;
      notes->last_record = NO_RECORD;
      strip_attachments(stripper, &notes->attachments);
    }
  }
}

static void strip_named_metadata(Stripper *stripper) {
  Module *module = stripper->module;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    String name = symbol_text(module, module->named_metadata.items[i].name);
    if (string_starts_with(name, STRING("llvm.dbg.")) || string_is(name, "llvm.gcov"))
      stripper->changed = true;
    else module->named_metadata.items[kept++] = module->named_metadata.items[i];
  }
  module->named_metadata.count = kept;
}

bool module_strip_debug(Module *module) {
  Stripper stripper = {module, .allocation_site =
                                   attachment_kind(module, symbol_intern(module, STRING("heapallocsite")))};
  ArenaMark mark = arena_mark(&module->scratch);
  strip_named_metadata(&stripper);
  FOR_EACH_GLOBAL (global, module, GLOBAL_VARIABLE)
    strip_attachments(&stripper, &global_row(module, global)->attachments);
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    GlobalRow *row = global_row(module, global);
    strip_attachments(&stripper, &row->attachments);
    if (row->body) strip_body(&stripper, row->body);
  }
  arena_release(&module->scratch, mark);
  return stripper.changed;
}
