/* Decides what a module's bitcode holds, and in what order. No walk here is recursive. */
#include "bitcode/writer.h"

void enumerate_new(Writer *writer, Enumeration *enumeration, uint32_t handle) {
  array_push(&writer->arena, &enumeration->handles, handle);
  array_extend(&writer->arena, &enumeration->numbers, (size_t)handle + 1);
  enumeration->numbers.items[handle] = enumeration->handles.count;
}

/* Marks a handle that has been met, and that gets its number later. */
static void mark_seen(Writer *writer, Enumeration *enumeration, uint32_t handle) {
  array_extend(&writer->arena, &enumeration->numbers, (size_t)handle + 1);
  enumeration->numbers.items[handle] = UINT32_MAX;
}

/* A row on the stack of a depth-first walk, and the next of its parts to look at. */
typedef struct Visit {
  uint32_t handle, position;
} Visit;

typedef Array(Visit) VisitArray;

/* Types */

void enumerate_new_type(Writer *writer, Type type) {
  Arena *scratch = &writer->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  VisitArray stack = {};
  array_push(scratch, &stack, (Visit){type, 0});
  mark_seen(writer, &writer->types, type);
  while (stack.count) {
    Visit visit = array_last(&stack);
    const TypeRow *row = type_row(writer->module, (Type)visit.handle);
    if (visit.position > row->member_count) {
      enumerate_new(writer, &writer->types, array_pop(&stack).handle);
      continue;
    }
    array_last(&stack).position++;
    Type part = visit.position ? row->members[visit.position - 1] : row->element;
    if (!part || is_enumerated(&writer->types, part)) continue;
    mark_seen(writer, &writer->types, part);
    array_push(scratch, &stack, (Visit){part, 0});
  }
  arena_release(scratch, mark);
}

/* Constants */

static Constant compose_expression(Module *module, Opcode op, Type type, const Constant *operands,
                                   uint32_t count) {
  ConstantRow head = {.kind = CONSTANT_EXPRESSION, .op = op, .type = type, .count = count};
  return constant_compose(module, head, operands);
}

/* splat (ptr @g)  =>  shufflevector (insertelement (poison, @g, 0), poison, zeroinitializer) */
static Constant spell_out_scalable_splat(Module *module, Type type, Constant element) {
  Constant poison = constant_poison(module, type);
  Constant inserting[] = {poison, element, constant_zero(module, TYPE_I64)};
  Constant shuffling[] = {compose_expression(module, OP_INSERTELEMENT, type, inserting, 3), poison,
                          constant_zero(module, type_with_scalar(module, type, TYPE_I32))};
  return compose_expression(module, OP_SHUFFLEVECTOR, type, shuffling, 3);
}

const ConstantRow *storable_constant(Module *module, Constant constant) {
  const ConstantRow *row = constant_row(module, constant);
  if (row->kind == CONSTANT_BLOCK_ADDRESS && !row->block) {
    /* The address of an erased block still differs from null. */
    Constant one = constant_unsigned(module, TYPE_I32, 1);
    return constant_row(module, compose_expression(module, OP_INTTOPTR, row->type, &one, 1));
  }
  if (row->kind != CONSTANT_SPLAT) return row;
  /* The record of a number, under a vector type, is its splat. */
  Constant element = constant_operands(row)[0];
  if (constant_kind(module, element) == CONSTANT_INTEGER || constant_kind(module, element) == CONSTANT_FLOAT)
    return constant_row(module, element);
  if (!type_row(module, row->type)->is_scalable) return row;
  return constant_row(module, spell_out_scalable_splat(module, row->type, element));
}

static void survey_constant(Writer *writer, Constant constant) {
  if (constant) enumerate(writer, &writer->values, constant);
}

/* Adds the operands of the constants found so far, and then reverses the order. So operands mostly come
 * before their users, and the constants that were met first, which are the common ones, lie nearest to the
 * instructions that name them by distance. */
static void finish_constants(Writer *writer) {
  Enumeration *values = &writer->values;
  for (uint32_t i = writer->global_count; i < values->handles.count; i++) {
    const ConstantRow *row = storable_constant(writer->module, (Constant)values->handles.items[i]);
    for (uint32_t j = 0, count = constant_operand_count(row); j < count; j++)
      survey_constant(writer, constant_operands(row)[j]);
  }
  uint32_t *handles = values->handles.items;
  for (uint32_t low = writer->global_count, high = values->handles.count; low + 1 < high; low++, high--) {
    SWAP(values->numbers.items[handles[low]], values->numbers.items[handles[high - 1]]);
    SWAP(handles[low], handles[high - 1]);
  }
}

/* Metadata. LLVM reads a uniqued node quickly only if its operands are known by then, and a distinct node
 * quickly in any case. So distinct nodes go first, and only cycles of uniqued nodes refer forward. */

typedef enum Group { GROUP_STRINGS, GROUP_CONSTANTS, GROUP_DISTINCT, GROUP_UNIQUED, GROUP_COUNT } Group;

typedef struct Survey {
  Writer *writer;
  Arena arena;
  MetadataArray groups[GROUP_COUNT];
  VisitArray stack;
} Survey;

/* Files metadata that is met for the first time, or puts it on the stack if it is a uniqued node. */
static void meet_metadata(Survey *survey, Metadata node) {
  Writer *writer = survey->writer;
  const MetadataRow *row = metadata_row(writer->module, node);
  MetadataKind kind = metadata_kind(writer->module, node);
  if (kind == METADATA_NONE) return;
  if (kind == METADATA_CONSTANT) survey_constant(writer, (Constant)row->fields[0]);
  mark_seen(writer, &writer->metadata, node);
  Group group = kind == METADATA_STRING     ? GROUP_STRINGS
                : kind == METADATA_CONSTANT ? GROUP_CONSTANTS
                : row->is_distinct          ? GROUP_DISTINCT
                                            : GROUP_UNIQUED;
  if (group == GROUP_UNIQUED)
    array_push(&survey->arena, &survey->stack, (Visit){node, metadata_first_reference(row)});
  else array_push(&survey->arena, &survey->groups[group], node);
}

static void survey_new_metadata(Survey *survey, Metadata root) {
  Writer *writer = survey->writer;
  meet_metadata(survey, root);
  while (survey->stack.count) {
    Visit *visit = &array_last(&survey->stack);
    const MetadataRow *row = metadata_row(writer->module, (Metadata)visit->handle);
    Metadata next = NO_METADATA;
    while (!next && visit->position < row->count) {
      next = (Metadata)row->fields[visit->position++];
      if (is_enumerated(&writer->metadata, next)) next = NO_METADATA;
    }
    if (next) meet_metadata(survey, next);
    else
      array_push(&survey->arena, &survey->groups[GROUP_UNIQUED], (Metadata)array_pop(&survey->stack).handle);
  }
}

static inline void survey_metadata(Survey *survey, Metadata node) {
  if (node && !is_enumerated(&survey->writer->metadata, node)) survey_new_metadata(survey, node);
}

static void survey_references(Survey *survey, Metadata node) {
  const MetadataRow *row = metadata_row(survey->writer->module, node);
  for (uint32_t i = metadata_first_reference(row); i < row->count; i++)
    survey_metadata(survey, (Metadata)row->fields[i]);
}

static void survey_attachments(Survey *survey, Attachments attachments) {
  const AttachmentsRow *row = attachments_row(survey->writer->module, attachments);
  for (uint32_t i = 0; i < row->count; i++) survey_metadata(survey, row->items[i].node);
}

static void finish_metadata(Survey *survey) {
  Writer *writer = survey->writer;
  for (uint32_t i = 0; i < survey->groups[GROUP_DISTINCT].count; i++)
    survey_references(survey, survey->groups[GROUP_DISTINCT].items[i]);
  array_reserve(&writer->arena, &writer->metadata.handles, writer->module->metadata.rows.count);
  for (Group group = 0; group < GROUP_COUNT; group++)
    for (uint32_t i = 0; i < survey->groups[group].count; i++)
      enumerate_new(writer, &writer->metadata, survey->groups[group].items[i]);
}

/* Functions and globals */

Metadata storable_argument(Module *module, Constant argument) {
  Metadata node = constant_row(module, argument)->metadata;
  return metadata_kind(module, node) ? node : metadata_tuple(module, nullptr, 0);
}

static void survey_value(Survey *survey, Function *fn, Value value) {
  if (opcode_of(fn, value) == OP_LOCAL_METADATA) value = value_survivor(fn, operation_of(fn, value)->local);
  if (!is_constant(fn, value)) return;
  if (type_of(fn, value) != TYPE_METADATA) survey_constant(survey->writer, constant_of(fn, value));
  else survey_metadata(survey, storable_argument(fn->module, constant_of(fn, value)));
}

static void survey_records(Survey *survey, Function *fn, Value instruction) {
  FOR_EACH_RECORD (record, fn, instruction) {
    RecordRow row = *record_row(fn, record);
    Metadata nodes[] = {row.location, row.variable, row.expression, row.assign_id, row.address_expression};
    for (size_t i = 0; i < COUNT_OF(nodes); i++) survey_metadata(survey, nodes[i]);
    for (uint32_t i = 0; i < row.value_count; i++) survey_value(survey, fn, record_value(fn, record, i));
    if (row.kind == RECORD_ASSIGN) survey_value(survey, fn, value_survivor(fn, row.address));
  }
}

/* Goes through the rows in the order of their table, which is quicker than that of the blocks. */
static void survey_function(Survey *survey, Function *fn) {
  Metadata last_location = NO_METADATA;
  for (Value value = 1; value < fn->nodes.count; value++) {
    if (!block_of(fn, value)) {
      if (has_uses(fn, value)) survey_value(survey, fn, value);
      continue;
    }
    NodeNotes notes = *notes_of(fn, value);
    /* An instruction's location is written in line, so only its scopes are numbered. */
    if (notes.location != last_location) survey_references(survey, last_location = notes.location);
    if (notes.attachments) survey_attachments(survey, notes.attachments);
    if (notes.last_record) survey_records(survey, fn, value);
  }
  uint32_t number = 0;
  FOR_EACH_BLOCK (block, fn) {
    if (block_row(fn, block)->address)
      map_set(&survey->writer->arena, &survey->writer->block_numbers, map_key_pair(fn->global, block),
              number);
    number++;
  }
}

static void survey_global(Survey *survey, const GlobalRow *row) {
  Constant constants[] = {row->initializer, row->prefix, row->prologue, row->personality};
  for (size_t i = 0; i < COUNT_OF(constants); i++) survey_constant(survey->writer, constants[i]);
  survey_attachments(survey, row->attachments);
}

void enumerate_module(Writer *writer) {
  Module *module = writer->module;
  array_extend(&writer->arena, &writer->values.numbers, module->constants.rows.count);
  array_extend(&writer->arena, &writer->metadata.numbers, module->metadata.rows.count);
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind)
      enumerate_new(writer, &writer->values, global_row(module, global)->address);
  writer->global_count = writer->values.handles.count;

  Survey survey = {.writer = writer, .arena.heap = module->heap};
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    prefetch_functions_after(module, global);
    if (global_row(module, global)->body) survey_function(&survey, global_row(module, global)->body);
  }
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind) survey_global(&survey, global_row(module, global));
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    MetadataArray operands = module->named_metadata.items[i].operands;
    for (uint32_t j = 0; j < operands.count; j++) survey_metadata(&survey, operands.items[j]);
  }
  finish_metadata(&survey);
  arena_destroy(&survey.arena);
  finish_constants(writer);
}
