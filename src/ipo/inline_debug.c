#include "ipo/inline_debug.h"

#include "ir/debug_info.h"

Relocator relocator_for(Function *caller, Value call, const Function *callee, Arena *arena) {
  Attachments attachments = function_global(callee)->attachments;
  return (Relocator){.fn = caller,
                     .arena = arena,
                     .call_location = notes_of(caller, call)->location,
                     .callee_has_locations = attachments_get(caller->module, attachments, ATTACHMENT_DBG)};
}

/* Each call has a distinct node of its own, so no location that leads to it can exist yet. */
static Metadata location_inlined_at(Module *module, Metadata location, Metadata inlined_at,
                                    bool is_distinct) {
  const MetadataRow *row = metadata_row(module, location);
  uint32_t fields[MAX_DEBUG_POSITIONS];
  memcpy(fields, row->fields, row->count * sizeof *fields);
  fields[DI_LOCATION_INLINED_AT] = inlined_at;
  return (is_distinct ? metadata_distinct : metadata_novel)(module, METADATA_LOCATION, fields, row->count);
}

/* A copy of a chain of calls that were inlined into the callee, with this call at its far end. */
static Metadata extend_chain(Relocator *relocator, Metadata chain) {
  Module *module = relocator->fn->module;
  if (!relocator->site)
    relocator->site = location_inlined_at(module, relocator->call_location,
                                          inlined_at_of(module, relocator->call_location), true);
  MetadataArray links = {};
  for (; chain && !map_get(&relocator->inlined_chains, chain); chain = inlined_at_of(module, chain))
    array_push(relocator->arena, &links, chain);
  Metadata extended = chain ? (Metadata)map_get(&relocator->inlined_chains, chain) : relocator->site;
  while (links.count) {
    Metadata link = array_pop(&links);
    extended = location_inlined_at(module, link, extended, true);
    map_set(relocator->arena, &relocator->inlined_chains, link, extended);
  }
  return extended;
}

/* A caller without debug information keeps none of the callee's. */
static Metadata relocate(Relocator *relocator, Metadata location) {
  if (!location || !relocator->call_location) return NO_METADATA;
  Metadata moved = (Metadata)map_get(&relocator->locations, location);
  if (moved) return moved;
  Module *module = relocator->fn->module;
  moved =
      location_inlined_at(module, location, extend_chain(relocator, inlined_at_of(module, location)), false);
  map_set(relocator->arena, &relocator->locations, location, moved);
  return moved;
}

/* A loop's node lists the locations at which it begins and ends. All its back edges share the new node. */
static Metadata relocate_loop_id(Relocator *relocator, Metadata id) {
  Module *module = relocator->fn->module;
  Metadata fresh = (Metadata)map_get(&relocator->locations, id);
  if (fresh) return fresh;
  IndexArray fields = {};
  array_push(relocator->arena, &fields, fresh = metadata_reserve(module));
  for (uint32_t i = 1; i < metadata_operand_count(module, id); i++) {
    Metadata entry = metadata_operand(module, id, i);
    if (metadata_kind(module, entry) == METADATA_LOCATION) entry = relocate(relocator, entry);
    if (entry) array_push(relocator->arena, &fields, entry);
  }
  metadata_define(module, fresh, METADATA_TUPLE, true, fields.items, fields.count);
  map_set(relocator->arena, &relocator->locations, id, fresh);
  return fresh;
}

void relocate_instruction(Relocator *relocator, Value instruction) {
  Function *fn = relocator->fn;
  NodeNotes *notes = notes_of(fn, instruction);
  if (!relocator->callee_has_locations) {
    if (opcode_of(fn, instruction) != OP_ALLOCA) notes->location = relocator->call_location;
    return;
  }
  notes->location = relocate(relocator, notes->location);
  if (!notes->location && is_call(fn, instruction)) notes->location = relocator->call_location;
  Metadata id = attachment_of(fn, instruction, ATTACHMENT_LOOP);
  if (id) attachment_set(fn, instruction, ATTACHMENT_LOOP, relocate_loop_id(relocator, id));
  if (notes->attachments) attachment_set(fn, instruction, ATTACHMENT_ASSIGN_ID, NO_METADATA);
}

/* An assignment's identity cannot span functions, so its record goes on as a plain value. */
void relocate_record(Relocator *relocator, Record record) {
  RecordRow *row = record_row(relocator->fn, record);
  row->location = relocate(relocator, row->location);
  if (row->kind == RECORD_ASSIGN) {
    row->kind = RECORD_VALUE;
    row->assign_id = row->address_expression = NO_METADATA;
    row->address = NO_VALUE;
  }
  if (!row->location) row->kind = RECORD_ERASED;
}
