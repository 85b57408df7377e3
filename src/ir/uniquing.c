/* Nodes are interned after their operands, in a depth-first walk with an explicit stack. Text that a compiler
 * wrote has no equal nodes, so the walk over the whole module that merges them is seldom needed. */
#include "ir/uniquing.h"

#include "ir/debug_info.h"
#include "ir/record.h"

typedef enum Progress : uint8_t { SETTLED, WAITING, OPEN, OPEN_IN_CYCLE } Progress;

typedef struct Visit {
  Metadata node;
  uint32_t next_field;
} Visit;

typedef struct Settling {
  Module *module;
  Progress *progress; /* By Metadata. */
  Map survivors; /* Of the nodes that equal an earlier one. */
  Array(Visit) path;
} Settling;

static Metadata survivor_of(const Settling *settling, Metadata node) {
  Metadata survivor = (Metadata)map_get(&settling->survivors, node);
  return survivor ? survivor : node;
}

static void redirect_fields(const Settling *settling, Metadata node) {
  const MetadataRow *row = metadata_row(settling->module, node);
  for (uint32_t i = metadata_first_reference(row); settling->survivors.count && i < row->count; i++)
    metadata_set_field(settling->module, node, i, survivor_of(settling, (Metadata)row->fields[i]));
}

static void open_node(Settling *settling, Metadata node) {
  settling->progress[node] = OPEN;
  array_push(&settling->module->scratch, &settling->path,
             (Visit){node, metadata_first_reference(metadata_row(settling->module, node))});
}

static void close_node(Settling *settling, Metadata node) {
  Module *module = settling->module;
  if (!metadata_row(module, node)->is_distinct) {
    redirect_fields(settling, node);
    Metadata survivor = metadata_adopt(module, node);
    /* Within a cycle an interned node refers to this one already, so it has to stay. */
    if (survivor != node && settling->progress[node] == OPEN)
      map_set(&module->scratch, &settling->survivors, node, survivor);
  }
  settling->progress[node] = SETTLED;
}

static void settle_from(Settling *settling, Metadata root) {
  open_node(settling, root);
  while (settling->path.count) {
    Visit *visit = &array_last(&settling->path);
    const MetadataRow *row = metadata_row(settling->module, visit->node);
    while (visit->next_field < row->count && !settling->progress[row->fields[visit->next_field]])
      visit->next_field++;
    if (visit->next_field == row->count) {
      close_node(settling, array_pop(&settling->path).node);
      continue;
    }
    Metadata child = (Metadata)row->fields[visit->next_field++];
    if (settling->progress[child] == WAITING) open_node(settling, child);
    else settling->progress[child] = OPEN_IN_CYCLE;
    if (child == array_last(&settling->path).node && settling->progress[child] == OPEN_IN_CYCLE &&
        !row->is_distinct)
      metadata_define(settling->module, child, row->kind, true, row->fields, row->count);
  }
}

/* ---- Merging ---- */

static Attachments redirected_attachments(const Settling *settling, Attachments attachments) {
  if (!attachments) return NO_ATTACHMENTS;
  Module *module = settling->module;
  const AttachmentsRow *row = attachments_row(module, attachments);
  ArenaMark mark = arena_mark(&module->scratch);
  Attachment *items = arena_copy(&module->scratch, row->items, row->count * sizeof *items);
  for (uint32_t i = 0; i < row->count; i++) items[i].node = survivor_of(settling, items[i].node);
  attachments = attachments_from(module, items, row->count);
  arena_release(&module->scratch, mark);
  return attachments;
}

static Value redirected_value(const Settling *settling, Function *fn, Value value) {
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
  if (row->kind != CONSTANT_METADATA) return value;
  return value_constant(fn, constant_metadata(fn->module, survivor_of(settling, row->metadata)));
}

static void redirect_body(const Settling *settling, Function *fn) {
  for (Value value = NO_VALUE; value < fn->nodes.count; value++) {
    NodeNotes *notes = notes_of(fn, value);
    notes->location = survivor_of(settling, notes->location);
    notes->attachments = redirected_attachments(settling, notes->attachments);
    Value redirected = redirected_value(settling, fn, value);
    if (redirected != value) value_replace_uses(fn, value, redirected);
  }
  for (uint32_t i = 0; i < fn->record_values.count; i++)
    fn->record_values.items[i] = redirected_value(settling, fn, fn->record_values.items[i]);
  for (Record record = NO_RECORD; record < fn->records.count; record++) {
    RecordRow *row = record_row(fn, record);
    Metadata *nodes[] = {&row->variable, &row->expression, &row->location, &row->assign_id,
                         &row->address_expression};
    for (size_t i = 0; i < COUNT_OF(nodes); i++) *nodes[i] = survivor_of(settling, *nodes[i]);
    row->address = redirected_value(settling, fn, row->address);
  }
}

static void redirect_module(const Settling *settling) {
  Module *module = settling->module;
  for (Metadata node = NO_METADATA; node < module->metadata.rows.count; node++)
    redirect_fields(settling, node);
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    MetadataArray *operands = &module->named_metadata.items[i].operands;
    for (uint32_t j = 0; j < operands->count; j++)
      operands->items[j] = survivor_of(settling, operands->items[j]);
  }
  for (Global global = NO_GLOBAL; global < module->globals.rows.count; global++) {
    GlobalRow *row = global_row(module, global);
    row->attachments = redirected_attachments(settling, row->attachments);
    if (row->body) redirect_body(settling, row->body);
  }
}

void metadata_settle(Module *module, const bool *is_unsettled, uint32_t count) {
  ArenaMark mark = arena_mark(&module->scratch);
  Settling settling = {.module = module,
                       .progress = arena_new(&module->scratch, Progress, module->metadata.rows.count)};
  for (Metadata node = NO_METADATA; node < count; node++)
    settling.progress[node] = is_unsettled[node] ? WAITING : SETTLED;
  for (Metadata node = NO_METADATA; node < count; node++)
    if (settling.progress[node]) settle_from(&settling, node);
  if (settling.survivors.count) redirect_module(&settling);
  arena_release(&module->scratch, mark);
}
