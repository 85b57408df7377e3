/* The outline of a bitcode file, and the records of the globals. */
#include "bitcode/bitcode.h"
#include "bitcode/writer.h"

/* What only the records of globals refer to. */
typedef struct GlobalWriter {
  Writer *writer;
  Enumeration sections, collectors, comdats;
  StringArray string_table;
  size_t string_table_size;
  Symbol last_name; /* A comdat and the global after it mostly have the same one. */
  size_t last_name_offset;
} GlobalWriter;

static void put_name(GlobalWriter *globals, Symbol name) {
  String text = symbol_text(globals->writer->module, name);
  if (name && name != globals->last_name) {
    globals->last_name = name;
    globals->last_name_offset = globals->string_table_size;
    globals->string_table_size += text.length;
    array_push(&globals->writer->arena, &globals->string_table, text);
  }
  put(&globals->writer->stream, name ? globals->last_name_offset : 0);
  put(&globals->writer->stream, text.length);
}

/* The next two return 0 for none, and otherwise count from 1. They write a record at the first mention. */

static uint32_t declare_text(Writer *writer, Enumeration *texts, uint32_t code, Symbol text) {
  if (!text) return 0;
  if (!is_enumerated(texts, text)) emit_text(&writer->stream, code, symbol_text(writer->module, text));
  return enumerate(writer, texts, text) + 1;
}

static uint32_t declare_comdat(GlobalWriter *globals, Comdat comdat) {
  Writer *writer = globals->writer;
  if (!comdat) return 0;
  if (!is_enumerated(&globals->comdats, comdat)) {
    const ComdatRow *row = comdat_row(writer->module, comdat);
    put_name(globals, row->name);
    emit_number(&writer->stream, MODULE_COMDAT, row->selection + 1u);
  }
  return enumerate(writer, &globals->comdats, comdat) + 1;
}

static void put_optional_constant(Writer *writer, Constant constant) {
  put(&writer->stream, constant ? number_in(&writer->values, constant) + 1 : 0);
}

static uint32_t stored_alignment(uint64_t bytes) { return bytes ? floor_log2(bytes) + 1 : 0; }

static uint32_t address_space_of(const Module *module, const GlobalRow *row) {
  return type_row(module, constant_type(module, row->address))->address_space;
}

static void write_variable(GlobalWriter *globals, const GlobalRow *row) {
  Writer *writer = globals->writer;
  StreamWriter *stream = &writer->stream;
  uint32_t section = declare_text(writer, &globals->sections, MODULE_SECTION, row->section);
  uint32_t comdat = declare_comdat(globals, row->comdat);
  put_name(globals, row->name);
  put_type(writer, row->value_type);
  put(stream, address_space_of(writer->module, row) << VARIABLE_ADDRESS_SPACE_SHIFT |
                  VARIABLE_HAS_VALUE_TYPE | (row->is_constant ? VARIABLE_IS_CONSTANT : 0));
  put_optional_constant(writer, row->initializer);
  put(stream, linkage_codes[row->linkage]);
  put(stream, stored_alignment(row->alignment));
  put(stream, section);
  put(stream, row->visibility);
  put(stream, row->thread_local_mode);
  put(stream, row->unnamed_address);
  put(stream, row->is_externally_initialized);
  put(stream, row->dll_storage);
  put(stream, comdat);
  put_attributes(writer, row->attributes);
  put(stream, row->is_dso_local);
  put_name(globals, row->partition);
  put(stream, row->sanitizer_flags);
  put(stream, row->code_model);
  emit_record(stream, MODULE_VARIABLE);
}

static void write_function_header(GlobalWriter *globals, const GlobalRow *row) {
  Writer *writer = globals->writer;
  StreamWriter *stream = &writer->stream;
  uint32_t section = declare_text(writer, &globals->sections, MODULE_SECTION, row->section);
  uint32_t collector = declare_text(writer, &globals->collectors, MODULE_COLLECTOR, row->garbage_collector);
  uint32_t comdat = declare_comdat(globals, row->comdat);
  put_name(globals, row->name);
  put_type(writer, row->value_type);
  put(stream, row->calling_convention);
  put(stream, !row->body);
  put(stream, linkage_codes[row->linkage]);
  put_attributes(writer, row->attributes);
  put(stream, stored_alignment(row->alignment));
  put(stream, section);
  put(stream, row->visibility);
  put(stream, collector);
  put(stream, row->unnamed_address);
  put_optional_constant(writer, row->prologue);
  put(stream, row->dll_storage);
  put(stream, comdat);
  put_optional_constant(writer, row->prefix);
  put_optional_constant(writer, row->personality);
  put(stream, row->is_dso_local);
  put(stream, address_space_of(writer->module, row));
  put_name(globals, row->partition);
  put_optional(stream, stored_alignment(row->preferred_alignment));
  emit_record(stream, MODULE_FUNCTION);
}

static void write_alias_or_ifunc(GlobalWriter *globals, const GlobalRow *row) {
  Writer *writer = globals->writer;
  StreamWriter *stream = &writer->stream;
  put_name(globals, row->name);
  put_type(writer, row->value_type);
  put(stream, address_space_of(writer->module, row));
  put_constant(writer, row->initializer);
  put(stream, linkage_codes[row->linkage]);
  put(stream, row->visibility);
  if (row->kind == GLOBAL_ALIAS) {
    put(stream, row->dll_storage);
    put(stream, row->thread_local_mode);
    put(stream, row->unnamed_address);
  }
  put(stream, row->is_dso_local);
  put_name(globals, row->partition);
  emit_record(stream, row->kind == GLOBAL_ALIAS ? MODULE_ALIAS : MODULE_IFUNC);
}

/* Returns the string table. */
static StringArray write_globals(Writer *writer) {
  Module *module = writer->module;
  GlobalWriter globals = {.writer = writer};
  for (uint32_t i = 0; i < writer->global_count; i++) {
    const GlobalRow *row =
        global_row(module, constant_row(module, (Constant)writer->values.handles.items[i])->global);
    if (row->kind == GLOBAL_VARIABLE) write_variable(&globals, row);
    else if (row->kind == GLOBAL_FUNCTION) write_function_header(&globals, row);
    else write_alias_or_ifunc(&globals, row);
  }
  return globals.string_table;
}

static void write_identification(Writer *writer) {
  StreamWriter *stream = &writer->stream;
  unsigned release = MAX(writer->module->producer_version, (unsigned)BASE_RELEASE);
  stream_write_magic(stream, BITCODE_MAGIC);
  stream_begin_block(stream, BLOCK_IDENTIFICATION);
  emit_text(stream, IDENTIFICATION_PRODUCER, arena_format(&writer->arena, "LLVM%u-nanopt", release));
  emit_number(stream, IDENTIFICATION_EPOCH, 0);
  stream_end_block(stream);
}

static void write_assembly_property(Writer *writer, const char *key, Symbol value) {
  if (!value) return;
  put_text(&writer->stream, string_from(key));
  put(&writer->stream, 0);
  emit_text(&writer->stream, MODULE_ASSEMBLY_PROPERTY, symbol_text(writer->module, value));
}

static void write_description(Writer *writer) {
  Module *module = writer->module;
  StreamWriter *stream = &writer->stream;
  emit_number(stream, MODULE_VERSION, FORMAT_VERSION);
  if (module->triple) emit_text(stream, MODULE_TRIPLE, symbol_text(module, module->triple));
  if (module->layout_text) emit_text(stream, MODULE_LAYOUT, symbol_text(module, module->layout_text));
  write_assembly_property(writer, ASSEMBLY_FEATURES_KEY, module->assembly_features);
  write_assembly_property(writer, ASSEMBLY_CPU_KEY, module->assembly_cpu);
  if (module->assembly) emit_text(stream, MODULE_ASSEMBLY, symbol_text(module, module->assembly));
  emit_text(stream, MODULE_SOURCE_FILENAME, symbol_text(module, module->source_filename));
}

void bitcode_write(Module *module, Buffer *out) {
  Writer writer = {.module = module, .arena.heap = module->heap};
  StreamWriter *stream = &writer.stream;
  enumerate_module(&writer);
  /* These two scopes have fixed numbers. */
  enumerate(&writer, &writer.sync_scopes, symbol_intern(module, STRING("singlethread")));
  enumerate(&writer, &writer.sync_scopes, NO_SYMBOL);

  stream_start(stream, &writer.arena, block_formats);
  stream_resume_block(stream, BLOCK_MODULE);
  StringArray string_table = write_globals(&writer);
  bitcode_write_constants(&writer);
  bitcode_write_metadata(&writer);
  bitcode_write_functions(&writer);
  stream_end_block(stream);
  StreamWriter contents = *stream;

  stream_start(stream, &writer.arena, block_formats);
  write_identification(&writer);
  stream_begin_block(stream, BLOCK_MODULE);
  write_description(&writer);
  stream_write_block_information(stream);
  bitcode_write_tables(&writer);
  stream_end_block_with(stream, &contents, out);

  stream_begin_block(stream, BLOCK_STRING_TABLE);
  emit_with_blob(stream, TABLE_ENTRY, string_table.items, string_table.count);
  stream_end_block(stream);
  stream_drain(stream, out);
  arena_destroy(&writer.arena);
}
