/* Writes a module: its heading, its globals, and then what those have mentioned by number. */
#include "text/writer.h"

#include "ir/layout.h"
#include "text/writing.h"

/* Setting up */

static void number_unnamed_globals(Writer *writer) {
  const Module *module = writer->module;
  for (unsigned kind = 0; kind < GLOBAL_KIND_COUNT; kind++)
    FOR_EACH_GLOBAL (global, module, kind)
      if (!global_row(module, global)->name)
        map_set(&writer->arena, &writer->global_numbers, global, writer->global_numbers.count + 1);
}

/* A `blockaddress` may be written anywhere, and needs the name that its block has within its function. */
static void spell_taken_blocks(Writer *writer) {
  const Module *module = writer->module;
  for (Constant constant = 1; constant < module->constants.rows.count; constant++) {
    const ConstantRow *row = constant_row(module, constant);
    if (row->kind != CONSTANT_BLOCK_ADDRESS || !row->block || map_get(&writer->block_addresses, constant))
      continue;
    Function *fn = global_row(module, row->global)->body;
    if (!fn) continue;
    if (writer->fn != fn) spell_locals(writer, fn);
    array_push(&writer->arena, &writer->taken_blocks, writer->values.items[block_label(fn, row->block)]);
    map_set(&writer->arena, &writer->block_addresses, constant, writer->taken_blocks.count);
  }
}

static void writer_start(Writer *writer, Module *module, Buffer *out) {
  *writer = (Writer){.module = module,
                     .arena = {.heap = module->heap},
                     .out = out,
                     .spellings = {.heap = module->heap},
                     .draft = {.heap = module->heap},
                     .unique_names = {.arena = &writer->arena}};
  writer->metadata_numbers = arena_new(&writer->arena, uint32_t, module->metadata.rows.count);
  writer->metadata_walk = metadata_walk_start(module, &writer->arena);
  number_unnamed_globals(writer);
  spell_taken_blocks(writer);
}

static void writer_finish(Writer *writer) {
  buffer_free(&writer->spellings);
  buffer_free(&writer->draft);
  arena_destroy(&writer->arena);
}

/* Globals */

static void put_keyword(Writer *writer, const char *keyword) {
  if (!keyword || !*keyword) return;
  put_char(writer, ' ');
  put_text(writer, keyword);
}

static void put_linkage(Writer *writer, const GlobalRow *row) {
  bool is_implicitly_local = global_is_local(row) || (row->visibility && row->linkage != LINKAGE_EXTERN_WEAK);
  if (row->linkage != LINKAGE_EXTERNAL) put_keyword(writer, linkage_keywords[row->linkage]);
  else if (row->kind == GLOBAL_VARIABLE && !row->initializer) put_text(writer, " external");
  if (row->is_dso_local && !is_implicitly_local) put_text(writer, " dso_local");
  if (row->visibility) put_keyword(writer, visibility_keywords[row->visibility]);
  if (row->dll_storage) put_keyword(writer, dll_storage_keywords[row->dll_storage]);
}

static void put_thread_local_mode(Writer *writer, ThreadLocalMode mode) {
  if (mode != NOT_THREAD_LOCAL) put_text(writer, " thread_local");
  if (mode <= TLS_GENERAL_DYNAMIC) return;
  put_char(writer, '(');
  put_text(writer, thread_local_keywords[mode]);
  put_char(writer, ')');
}

static uint32_t address_space_of(const Module *module, const GlobalRow *row) {
  return type_row(module, constant_type(module, row->address))->address_space;
}

/* A variable's options are set apart by commas, and a function's by spaces. */
static void put_separator(Writer *writer, const GlobalRow *row) {
  put_text(writer, row->kind == GLOBAL_FUNCTION ? " " : ", ");
}

static void put_placement(Writer *writer, const GlobalRow *row) {
  if (row->section) put_separator(writer, row);
  put_option(writer, "section ", row->section);
  if (row->partition) put_separator(writer, row);
  put_option(writer, "partition ", row->partition);
  if (row->code_model) {
    put_text(writer, ", code_model ");
    put_quoted(writer, string_from(code_model_keywords[row->code_model]));
  }
  if (row->sanitizer_flags) put_text(writer, ", ");
  put_keyword_set(writer, KEYWORDS_SANITIZER, row->sanitizer_flags, ", ");
  if (row->comdat) {
    Symbol name = comdat_row(writer->module, row->comdat)->name;
    put_separator(writer, row);
    put_text(writer, "comdat");
    if (name != row->name) {
      put_char(writer, '(');
      put_name(writer, '$', name);
      put_char(writer, ')');
    }
  }
  if (row->alignment) {
    put_separator(writer, row);
    put_text(writer, "align ");
    put_number(writer, row->alignment);
  }
  if (row->preferred_alignment) {
    put_text(writer, " prefalign(");
    put_number(writer, row->preferred_alignment);
    put_char(writer, ')');
  }
}

static void put_variable_contents(Writer *writer, const GlobalRow *row) {
  if (address_space_of(writer->module, row)) put_address_space(writer, address_space_of(writer->module, row));
  if (row->is_externally_initialized) put_text(writer, " externally_initialized");
  put_text(writer, row->is_constant ? " constant " : " global ");
  spell_type(writer, row->value_type);
  if (!row->initializer) return;
  put_char(writer, ' ');
  spell_constant(writer, row->initializer);
}

static void put_alias_target(Writer *writer, const GlobalRow *row) {
  const ConstantRow *target = constant_row(writer->module, row->initializer);
  put_text(writer, row->kind == GLOBAL_ALIAS ? " alias " : " ifunc ");
  put_type(writer, row->value_type);
  put_text(writer, ", ");
  /* The grammar takes only these expressions without a type. */
  if (target->kind == CONSTANT_EXPRESSION && (target->op == OP_GEP || target->op == OP_BITCAST ||
                                              target->op == OP_ADDRSPACECAST || target->op == OP_INTTOPTR))
    spell_constant(writer, row->initializer);
  else put_typed_constant(writer, row->initializer);
}

/* A variable, alias or ifunc. */
static void put_data_global(Writer *writer, Global global) {
  const GlobalRow *row = global_row(writer->module, global);
  put_global_name(writer, global);
  put_text(writer, " =");
  put_linkage(writer, row);
  if (row->kind != GLOBAL_IFUNC) {
    put_thread_local_mode(writer, row->thread_local_mode);
    put_keyword(writer, unnamed_address_keywords[row->unnamed_address]);
  }
  if (row->kind == GLOBAL_VARIABLE) put_variable_contents(writer, row);
  else put_alias_target(writer, row);
  put_placement(writer, row);
  put_attachments(writer, row->attachments, ", ");
  put_attribute_group_number(writer, attribute_slot(writer->module, row->attributes, SLOT_FUNCTION));
}

static void put_parameters(Writer *writer, const GlobalRow *row) {
  const TypeRow *signature = type_row(writer->module, row->value_type);
  put_char(writer, '(');
  for (uint32_t i = 0; i < signature->member_count; i++) {
    put_comma(writer, i);
    put_type(writer, signature->members[i]);
    put_attributes(writer, attribute_slot(writer->module, row->attributes, SLOT_PARAMETER + i));
    if (!row->body || i >= row->body->argument_count) continue;
    put_char(writer, ' ');
    put_value(writer, function_argument(row->body, i));
  }
  if (signature->is_variadic) put_text(writer, signature->member_count ? ", ..." : "...");
  put_char(writer, ')');
}

static void put_constant_option(Writer *writer, const char *before, Constant constant) {
  if (!constant) return;
  put_text(writer, before);
  put_typed_constant(writer, constant);
}

/* Up to the body. The function, if it has one, is current. */
static void put_function_heading(Writer *writer, Global global) {
  const Module *module = writer->module;
  const GlobalRow *row = global_row(module, global);
  put_text(writer, row->body ? "define" : "declare");
  if (!row->body) put_attachments(writer, row->attachments, " ");
  put_linkage(writer, row);
  put_calling_convention(writer, row->calling_convention);
  put_attributes(writer, attribute_slot(module, row->attributes, SLOT_RESULT));
  put_char(writer, ' ');
  put_type(writer, type_row(module, row->value_type)->element);
  put_char(writer, ' ');
  put_global_name(writer, global);
  put_parameters(writer, row);
  put_keyword(writer, unnamed_address_keywords[row->unnamed_address]);
  if (address_space_of(module, row) || module->layout->program_address_space)
    put_address_space(writer, address_space_of(module, row));
  put_attribute_group_number(writer, attribute_slot(module, row->attributes, SLOT_FUNCTION));
  put_placement(writer, row);
  put_option(writer, " gc ", row->garbage_collector);
  put_constant_option(writer, " prefix ", row->prefix);
  put_constant_option(writer, " prologue ", row->prologue);
  put_constant_option(writer, " personality ", row->personality);
  if (row->body) put_attachments(writer, row->attachments, " ");
}

static void put_function(Writer *writer, Global global) {
  const GlobalRow *row = global_row(writer->module, global);
  if (row->body) spell_locals(writer, row->body);
  put_attribute_comment(writer, attribute_slot(writer->module, row->attributes, SLOT_FUNCTION));
  put_function_heading(writer, global);
  if (row->body) put_body(writer);
  put_char(writer, '\n');
}

/* The module */

static void put_setting(Writer *writer, const char *before, Symbol text) {
  put_option(writer, before, text);
  if (text) put_char(writer, '\n');
}

static void put_assembly(Writer *writer) {
  const Module *module = writer->module;
  bool has_target = module->assembly_features || module->assembly_cpu;
  put_char(writer, '\n');
  if (has_target) {
    put_text(writer, "module asm(");
    put_option(writer, "target_features: ", module->assembly_features);
    put_option(writer, module->assembly_features ? ", target_cpu: " : "target_cpu: ", module->assembly_cpu);
    put_text(writer, ")\n");
  }
  for (String rest = symbol_text(module, module->assembly); rest.length;) {
    put_text(writer, has_target ? "    " : "module asm ");
    put_quoted(writer, string_split(&rest, '\n'));
    put_char(writer, '\n');
  }
}

static void put_module_heading(Writer *writer) {
  const Module *module = writer->module;
  String identifier = symbol_text(module, module->identifier);
  if (identifier.length && !memchr(identifier.bytes, '\n', identifier.length) &&
      !memchr(identifier.bytes, '\r', identifier.length)) {
    put_text(writer, "; ModuleID = '");
    put(writer, identifier);
    put_text(writer, "'\n");
  }
  put_setting(writer, "source_filename = ", module->source_filename);
  put_setting(writer, "target datalayout = ", module->layout_text);
  put_setting(writer, "target triple = ", module->triple);
  if (module->assembly) put_assembly(writer);
}

static void put_comdats_of(Writer *writer, GlobalKind kind, bool *is_written) {
  const Module *module = writer->module;
  FOR_EACH_GLOBAL (global, module, kind) {
    Comdat comdat = global_row(module, global)->comdat;
    if (!comdat || is_written[comdat]) continue;
    is_written[comdat] = true;
    put_char(writer, '\n');
    put_name(writer, '$', comdat_row(module, comdat)->name);
    put_text(writer, " = comdat ");
    put_text(writer, comdat_selection_keywords[comdat_row(module, comdat)->selection]);
    put_char(writer, '\n');
  }
}

/* LLVM numbers named metadata, and the attributes of all functions, before anything within a function. */
static void number_ahead_of_functions(Writer *writer) {
  const Module *module = writer->module;
  for (uint32_t i = 0; i < module->named_metadata.count; i++) {
    const MetadataArray *operands = &module->named_metadata.items[i].operands;
    for (uint32_t j = 0; j < operands->count; j++) number_metadata(writer, operands->items[j]);
  }
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    AttributeSet set = attribute_slot(module, global_row(module, global)->attributes, SLOT_FUNCTION);
    if (set) attribute_group_number(writer, set);
  }
}

void text_write_module(Module *module, Buffer *out) {
  Writer state, *writer = &state;
  writer_start(writer, module, out);
  put_module_heading(writer);
  put_struct_definitions(writer);
  bool *is_written = arena_new(&writer->arena, bool, module->comdats.rows.count);
  put_comdats_of(writer, GLOBAL_FUNCTION, is_written);
  put_comdats_of(writer, GLOBAL_VARIABLE, is_written);
  for (unsigned kind = GLOBAL_VARIABLE; kind < GLOBAL_FUNCTION; kind++) {
    if (module->global_order[kind].first) put_char(writer, '\n');
    FOR_EACH_GLOBAL (global, module, kind) {
      put_data_global(writer, global);
      put_char(writer, '\n');
    }
  }
  number_ahead_of_functions(writer);
  FOR_EACH_GLOBAL (global, module, GLOBAL_FUNCTION) {
    prefetch_functions_after(module, global);
    put_char(writer, '\n');
    put_function(writer, global);
  }
  put_attribute_groups(writer);
  put_metadata_definitions(writer);
  writer_finish(writer);
}

/* Parts */

void text_write_function(Function *fn, Buffer *out) {
  Writer writer;
  writer_start(&writer, fn->module, out);
  put_function(&writer, fn->global);
  writer_finish(&writer);
}

void text_write_instruction(Function *fn, Value instruction, Buffer *out) {
  Writer writer;
  writer_start(&writer, fn->module, out);
  spell_locals(&writer, fn);
  put_instruction(&writer, instruction);
  writer_finish(&writer);
}

void text_write_constant(Module *module, Constant constant, Buffer *out) {
  Writer writer;
  writer_start(&writer, module, out);
  put_typed_constant(&writer, constant);
  writer_finish(&writer);
}

void text_write_type(Module *module, Type type, Buffer *out) {
  /* Types need none of the tables that take time to set up. */
  Writer writer = {
      .module = module, .arena = {.heap = module->heap}, .out = out, .spellings = {.heap = module->heap}};
  spell_type(&writer, type);
  writer_finish(&writer);
}

void text_write_global_name(Module *module, Global global, Buffer *out) {
  Writer writer;
  writer_start(&writer, module, out);
  put_global_name(&writer, global);
  writer_finish(&writer);
}

void text_write_metadata(Module *module, Metadata node, Buffer *out) {
  Writer writer;
  writer_start(&writer, module, out);
  put_metadata_node(&writer, node);
  writer_finish(&writer);
}
