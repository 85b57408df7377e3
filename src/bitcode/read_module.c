/* The outline of a bitcode file, and the records of the module itself. */
#include "bitcode/bitcode.h"
#include "bitcode/reader.h"
#include "ir/uniquing.h"
#include "upgrade/upgrade.h"

#include <inttypes.h>

/* The allowance of a file is the base, and the factor times its size. */
enum { ALLOWANCE_BASE = 64 << 20, ALLOWANCE_FACTOR = 64 };

void fail_on_code(Reader *reader, const char *what) {
  fail(reader, "%s with code %u is unknown to nanopt, which reads the bitcode of LLVM %d to %d", what,
       reader->stream.code, OLDEST_RELEASE, NEWEST_RELEASE);
}

void charge_allowance(Reader *reader, uint64_t bytes) {
  reader->charged += bytes;
  if (reader->charged > reader->allowance)
    fail(reader, "a file may expand to at most %d MiB plus %d times its size", ALLOWANCE_BASE >> 20,
         ALLOWANCE_FACTOR);
}

void extent_add(Reader *reader, Extent *whole, Extent part) {
  if (part.depth >= NESTING_LIMIT) fail(reader, "nesting is limited to %d levels", NESTING_LIMIT);
  if (part.size > reader->allowance - whole->size)
    fail(reader, "a type or constant would have over %u parts when spelled out", reader->allowance);
  *whole = (Extent){MAX(whole->depth, part.depth + 1), whole->size + part.size};
}

/* Globals */

/* A constant that a global's record names before it is defined. */
typedef struct AwaitedConstant {
  Constant *place;
  uint64_t number;
  uint64_t start; /* Of the record. */
} AwaitedConstant;

typedef struct ModuleReader {
  Reader *reader;
  String string_table;
  bool keeps_triple, keeps_layout; /* The caller has set them. */
  AttributeGroups groups;
  IndexArray sections, collectors, comdats;
  Array(AwaitedConstant) awaited;
  GlobalArray definitions; /* The functions whose bodies follow, in order. */
  uint32_t bodies_read;
  Symbol assembly_features, assembly_cpu; /* For the next piece. */
  Buffer assembly;
} ModuleReader;

static Symbol take_name(ModuleReader *state) {
  StreamReader *stream = &state->reader->stream;
  size_t size = state->string_table.length;
  uint64_t offset = take_optional(stream), length = take_optional(stream);
  if (offset > size || length > size - offset) stream_fail(stream, "a name lies outside the string table");
  charge_allowance(state->reader, length);
  return symbol_intern(state->reader->module, (String){state->string_table.bytes + offset, length});
}

/* An entry of a table that counts from 1, or 0 for none. */
static uint32_t take_entry(StreamReader *stream, const IndexArray *table, const char *what) {
  uint32_t number = take_optional_below(stream, table->count + 1, what);
  return number ? table->items[number - 1] : 0;
}

static void await_constant(ModuleReader *state, Constant *place, uint64_t number) {
  array_push(&state->reader->arena, &state->awaited,
             (AwaitedConstant){place, number, state->reader->stream.start});
}

static void take_optional_constant(ModuleReader *state, Constant *place) {
  uint64_t stored = take_optional(&state->reader->stream);
  if (stored) await_constant(state, place, stored - 1);
}

static Linkage take_linkage(StreamReader *stream) {
  uint64_t code = take(stream);
  for (unsigned linkage = 0; linkage < LINKAGE_COUNT; linkage++)
    if (linkage_codes[linkage] == code) return (Linkage)linkage;
  stream_fail_range(stream, code, "linkage");
}

static uint64_t take_alignment(StreamReader *stream) {
  uint32_t stored = take_optional_below(stream, STORED_ALIGNMENT_LIMIT, "alignment");
  return stored ? UINT64_C(1) << (stored - 1) : 0;
}

#define TAKE_ENUM(stream, T, limit) ((T)take_optional_below(stream, limit, #T))

static GlobalRow *define_global(ModuleReader *state, GlobalKind kind, Symbol name, uint64_t address_space) {
  Reader *reader = state->reader;
  Module *module = reader->module;
  if (global_find(module, name))
    fail(reader, "'%.*s' is defined twice", STRING_ARGUMENTS(symbol_text(module, name)));
  Global global = global_create(
      module, name, check_below(&reader->stream, address_space, ADDRESS_SPACE_LIMIT, "address space"));
  global_append(module, global, kind);
  define_constant(reader, global_row(module, global)->address);
  return global_row(module, global);
}

static void take_locality(ModuleReader *state, GlobalRow *row) {
  bool is_implied = global_is_local(row) || (row->visibility && row->linkage != LINKAGE_EXTERN_WEAK);
  row->is_dso_local = take_optional(&state->reader->stream) || is_implied;
}

static void read_variable(ModuleReader *state) {
  Reader *reader = state->reader;
  StreamReader *stream = &reader->stream;
  Symbol name = take_name(state);
  Type type = take_value_type(reader);
  uint64_t options = take(stream);
  if (!(options & VARIABLE_HAS_VALUE_TYPE)) fail(reader, "a variable does not give the type of its value");
  GlobalRow *row = define_global(state, GLOBAL_VARIABLE, name, options >> VARIABLE_ADDRESS_SPACE_SHIFT);
  row->value_type = type;
  row->is_constant = options & VARIABLE_IS_CONSTANT;
  take_optional_constant(state, &row->initializer);
  row->linkage = take_linkage(stream);
  row->alignment = take_alignment(stream);
  row->section = take_entry(stream, &state->sections, "section number");
  row->visibility = TAKE_ENUM(stream, Visibility, VISIBILITY_COUNT);
  row->thread_local_mode = TAKE_ENUM(stream, ThreadLocalMode, THREAD_LOCAL_MODE_COUNT);
  row->unnamed_address = TAKE_ENUM(stream, UnnamedAddress, UNNAMED_ADDRESS_COUNT);
  row->is_externally_initialized = take_optional(stream);
  row->dll_storage = TAKE_ENUM(stream, DllStorage, DLL_STORAGE_COUNT);
  row->comdat = take_entry(stream, &state->comdats, "comdat number");
  row->attributes = take_attributes(reader);
  take_locality(state, row);
  row->partition = take_name(state);
  row->sanitizer_flags =
      (uint8_t)take_optional_below(stream, 2 * SANITIZER_DYNAMIC_INIT, "sanitizer options");
  row->code_model = TAKE_ENUM(stream, CodeModel, CODE_MODEL_COUNT);
}

static void read_function_header(ModuleReader *state) {
  enum { ADDRESS_SPACE_POSITION = 18 };
  Reader *reader = state->reader;
  StreamReader *stream = &reader->stream;
  if (stream->operands.count <= ADDRESS_SPACE_POSITION) fail(reader, "a function's record is too short");
  GlobalRow *row =
      define_global(state, GLOBAL_FUNCTION, take_name(state), stream->operands.items[ADDRESS_SPACE_POSITION]);
  row->value_type = take_function_type(reader);
  row->calling_convention = (uint16_t)take_below(stream, CONVENTION_LIMIT, "calling convention");
  if (!take(stream))
    array_push(&reader->arena, &state->definitions, constant_row(reader->module, row->address)->global);
  row->linkage = take_linkage(stream);
  row->attributes = take_attributes(reader);
  row->alignment = take_alignment(stream);
  row->section = take_entry(stream, &state->sections, "section number");
  row->visibility = TAKE_ENUM(stream, Visibility, VISIBILITY_COUNT);
  row->garbage_collector = take_entry(stream, &state->collectors, "garbage collector number");
  row->unnamed_address = TAKE_ENUM(stream, UnnamedAddress, UNNAMED_ADDRESS_COUNT);
  take_optional_constant(state, &row->prologue);
  row->dll_storage = TAKE_ENUM(stream, DllStorage, DLL_STORAGE_COUNT);
  row->comdat = take_entry(stream, &state->comdats, "comdat number");
  take_optional_constant(state, &row->prefix);
  take_optional_constant(state, &row->personality);
  take_locality(state, row);
  take(stream); /* The address space. */
  row->partition = take_name(state);
  row->preferred_alignment = check_below(stream, take_alignment(stream), UINT32_MAX, "preferred alignment");
}

static void read_alias_or_ifunc(ModuleReader *state, GlobalKind kind) {
  StreamReader *stream = &state->reader->stream;
  Symbol name = take_name(state);
  Type type = take_type(state->reader);
  GlobalRow *row = define_global(state, kind, name, take(stream));
  row->value_type = type;
  await_constant(state, &row->initializer, take(stream));
  row->linkage = take_linkage(stream);
  row->visibility = TAKE_ENUM(stream, Visibility, VISIBILITY_COUNT);
  if (kind == GLOBAL_ALIAS) {
    row->dll_storage = TAKE_ENUM(stream, DllStorage, DLL_STORAGE_COUNT);
    row->thread_local_mode = TAKE_ENUM(stream, ThreadLocalMode, THREAD_LOCAL_MODE_COUNT);
    row->unnamed_address = TAKE_ENUM(stream, UnnamedAddress, UNNAMED_ADDRESS_COUNT);
  }
  take_locality(state, row);
  row->partition = take_name(state);
}

static void read_comdat(ModuleReader *state) {
  Reader *reader = state->reader;
  Comdat comdat = comdat_named(reader->module, take_name(state));
  comdat_row(reader->module, comdat)->selection = (ComdatSelection)check_below(
      &reader->stream, take(&reader->stream) - 1, COMDAT_SELECTION_COUNT, "comdat selection");
  array_push(&reader->arena, &state->comdats, comdat);
}

/* The module */

static void set_layout(Reader *reader, String text) {
  const char *problem = module_set_layout(reader->module, text);
  if (problem) fail(reader, "bad data layout: %s", problem);
}

static void read_assembly_property(ModuleReader *state) {
  Reader *reader = state->reader;
  String key = take_terminated_text(&reader->stream);
  if (string_is(key, ASSEMBLY_FEATURES_KEY)) state->assembly_features = take_symbol(reader);
  else if (string_is(key, ASSEMBLY_CPU_KEY)) state->assembly_cpu = take_symbol(reader);
  else fail(reader, "module-level assembly has a property that is unknown to nanopt");
}

/* LLVM 23 has pieces of assembly, each after its properties. */
static void read_assembly(ModuleReader *state) {
  Reader *reader = state->reader;
  Module *module = reader->module;
  if (module->assembly &&
      (module->assembly_features != state->assembly_features || module->assembly_cpu != state->assembly_cpu))
    fail(reader, "all module-level assembly must be for one processor and one set of features");
  module->assembly_features = state->assembly_features;
  module->assembly_cpu = state->assembly_cpu;
  state->assembly_features = state->assembly_cpu = NO_SYMBOL;
  buffer_add(&state->assembly, take_text(&reader->stream));
  charge_allowance(reader, state->assembly.length);
  module->assembly = symbol_intern(module, buffer_contents(&state->assembly));
}

static void read_module_record(ModuleReader *state) {
  Reader *reader = state->reader;
  Module *module = reader->module;
  StreamReader *stream = &reader->stream;
  switch (stream->code) {
  case MODULE_VERSION:
    if (take(stream) != FORMAT_VERSION)
      fail(reader, "only version %d of the module format is known", FORMAT_VERSION);
    break;
  case MODULE_TRIPLE:
    if (!state->keeps_triple) module->triple = take_symbol(reader);
    break;
  case MODULE_LAYOUT:
    if (!state->keeps_layout)
      set_layout(reader,
                 upgrade_layout(&reader->arena, symbol_text(module, module->triple), take_text(stream)));
    break;
  case MODULE_ASSEMBLY: read_assembly(state); break;
  case MODULE_ASSEMBLY_PROPERTY: read_assembly_property(state); break;
  case MODULE_SOURCE_FILENAME: module->source_filename = take_symbol(reader); break;
  case MODULE_SECTION: array_push(&reader->arena, &state->sections, take_symbol(reader)); break;
  case MODULE_COLLECTOR: array_push(&reader->arena, &state->collectors, take_symbol(reader)); break;
  case MODULE_COMDAT: read_comdat(state); break;
  case MODULE_VARIABLE: read_variable(state); break;
  case MODULE_FUNCTION: read_function_header(state); break;
  case MODULE_ALIAS: read_alias_or_ifunc(state, GLOBAL_ALIAS); break;
  case MODULE_IFUNC: read_alias_or_ifunc(state, GLOBAL_IFUNC); break;
  case MODULE_NAMES_OFFSET:
  case MODULE_HASH:
  case MODULE_GUIDS: break; /* LLVM derives these from the rest. */
  default: fail_on_code(reader, "a module record");
  }
}

static void read_symbols(Reader *reader, bool are_scopes) {
  stream_enter(&reader->stream);
  while (stream_next_record(&reader->stream)) {
    if (are_scopes) array_push(&reader->arena, &reader->sync_scopes, take_symbol(reader));
    else array_push(&reader->arena, &reader->bundle_tags, take_symbol(reader));
  }
}

static void read_module_part(ModuleReader *state) {
  Reader *reader = state->reader;
  switch (reader->stream.code) {
  case BLOCK_INFO: stream_read_block_information(&reader->stream); break;
  case BLOCK_TYPES: bitcode_read_types(reader); break;
  case BLOCK_ATTRIBUTE_GROUPS: bitcode_read_attribute_groups(reader, &state->groups); break;
  case BLOCK_ATTRIBUTE_LISTS: bitcode_read_attribute_lists(reader, &state->groups); break;
  case BLOCK_CONSTANTS: bitcode_read_constants(reader); break;
  case BLOCK_ATTACHMENT_KINDS: bitcode_read_attachment_kinds(reader); break;
  case BLOCK_METADATA: bitcode_read_metadata(reader); break;
  case BLOCK_BUNDLE_TAGS:
  case BLOCK_SYNC_SCOPES: read_symbols(reader, reader->stream.code == BLOCK_SYNC_SCOPES); break;
  case BLOCK_FUNCTION:
    if (state->bodies_read == state->definitions.count) fail(reader, "there are more bodies than functions");
    module_report_progress(reader->module, reader->stream.start / 8);
    bitcode_read_function(reader, state->definitions.items[state->bodies_read++]);
    break;
  default: stream_skip(&reader->stream); /* Offsets of bodies, orders of use lists, and summaries. */
  }
}

static void read_module(Reader *reader, String string_table) {
  Module *module = reader->module;
  StreamReader *stream = &reader->stream;
  ModuleReader state = {reader, string_table, .keeps_triple = module->triple,
                        .keeps_layout = module->layout_text, .assembly.heap = module->heap};
  stream_enter(stream);
  for (Entry entry; (entry = stream_next(stream)) != ENTRY_END;) {
    if (entry == ENTRY_BLOCK) read_module_part(&state);
    else read_module_record(&state);
  }
  buffer_free(&state.assembly);
  if (state.bodies_read < state.definitions.count)
    fail(reader, "the module ends without the body of a function");
  for (uint32_t i = 0; i < reader->block_requests.count; i++)
    if (!constant_row(module, reader->block_requests.items[i].address)->block)
      fail(reader, "a block address names a function without a body");
  for (uint32_t i = 0; i < state.awaited.count; i++) {
    stream->start = state.awaited.items[i].start;
    *state.awaited.items[i].place = constant_numbered(reader, state.awaited.items[i].number);
  }
  metadata_settle(module, reader->is_unsettled.items, reader->is_unsettled.count);
  if (!module->layout_text)
    set_layout(reader, layout_for_triple(&reader->arena, symbol_text(module, module->triple)));
}

/* The file */

/* From a producer such as "LLVM22.1.8". Those that do not say are taken to be current. */
static unsigned release_of(String producer) {
  if (!string_starts_with(producer, STRING("LLVM"))) return BASE_RELEASE;
  unsigned release = 0;
  for (String rest = string_skip(producer, 4);
       rest.length && release < 100 && *rest.bytes >= '0' && *rest.bytes <= '9'; rest = string_skip(rest, 1))
    release = 10 * release + (unsigned)(*rest.bytes - '0');
  return release ? release : BASE_RELEASE;
}

static void read_identification(Reader *reader) {
  StreamReader *stream = &reader->stream;
  stream_enter(stream);
  while (stream_next_record(stream)) {
    if (stream->code == IDENTIFICATION_PRODUCER) reader->release = release_of(take_text(stream));
    if (stream->code == IDENTIFICATION_EPOCH && take(stream))
      fail(reader, "the bitcode is of a later epoch than 0");
  }
}

static void check_release(Reader *reader) {
  if (reader->release < OLDEST_RELEASE)
    fail(reader, "this bitcode is older than LLVM %d; a later LLVM's `opt` can bring it up to date",
         OLDEST_RELEASE);
  if (reader->release > BASE_RELEASE) reader->module->producer_version = NEWEST_RELEASE;
}

static uint32_t word_at(String bytes, size_t index) {
  uint64_t word = 0;
  if (bytes.length >= 4 * (index + 1)) memcpy(&word, bytes.bytes + 4 * index, 4);
  return (uint32_t)little_endian(word);
}

/* The names are in a block after the module, so the outermost level is read first. */
static void read_file(Reader *reader, String bytes) {
  enum { SMALLEST_BLOCK_BITS = 3 * WIDTH_WORD };
  StreamReader *stream = &reader->stream;
  if (word_at(bytes, 0) != BITCODE_MAGIC) fail(reader, "the wrapper holds no bitcode");
  stream_open(stream, &reader->arena, bytes, sizeof(uint32_t));
  uint64_t module_position = 0;
  String string_table = {};
  bool has_string_table = false;
  /* Archives and wrappers pad with zeros or with a few other bytes. */
  while (stream_bits_left(stream) >= SMALLEST_BLOCK_BITS &&
         word_at(bytes, stream->cursor.position / WIDTH_WORD)) {
    if (stream_next(stream) != ENTRY_BLOCK) fail(reader, "expected a block");
    if (stream->code == BLOCK_IDENTIFICATION) {
      read_identification(reader);
    } else if (stream->code == BLOCK_STRING_TABLE) {
      has_string_table = true;
      for (stream_enter(stream); stream_next_record(stream);) string_table = stream->blob;
    } else {
      if (stream->code == BLOCK_MODULE) {
        if (module_position)
          fail(reader, "the file holds several modules; `llvm-modextract` can separate them");
        check_release(reader);
        module_position = stream->cursor.position;
      }
      stream_skip(stream);
    }
  }
  stream->start = stream->cursor.position;
  if (!module_position || !has_string_table) fail(reader, "the file is cut short");
  stream->cursor.position = module_position;
  stream->code = BLOCK_MODULE;
  read_module(reader, string_table.length ? string_table : STRING(""));
}

bool bitcode_recognize(String bytes) {
  return word_at(bytes, 0) == BITCODE_MAGIC || word_at(bytes, 0) == WRAPPER_MAGIC;
}

/* Apple's targets put a header first, which says where the bitcode is. */
static String unwrap(String bytes) {
  enum { OFFSET_WORD = 2, SIZE_WORD };
  if (word_at(bytes, 0) != WRAPPER_MAGIC) return bytes;
  String rest = string_skip(bytes, MIN(word_at(bytes, OFFSET_WORD), bytes.length));
  return (String){rest.bytes, MIN(word_at(bytes, SIZE_WORD), rest.length)};
}

static bool read_or_fail(Reader *reader, String bytes) {
  if (setjmp(reader->stream.on_failure)) return false;
  read_file(reader, bytes);
  return true;
}

bool bitcode_read(Module *module, String bytes, const DiagnosticSink *sink) {
  uint64_t allowance = ALLOWANCE_BASE + (uint64_t)ALLOWANCE_FACTOR * bytes.length;
  Reader reader = {
      .module = module, .arena.heap = module->heap, .allowance = (uint32_t)MIN(allowance, UINT32_MAX)};
  String contents = unwrap(bytes);
  ArenaMark mark = arena_mark(&module->scratch);
  bool succeeded = read_or_fail(&reader, contents);
  if (!succeeded) {
    uint64_t position = (uint64_t)(contents.bytes - bytes.bytes) + reader.stream.start / 8;
    String message = arena_format(&reader.arena, "at byte %" PRIu64 " of the bitcode: %s", position,
                                  reader.stream.failure);
    diagnose(sink, (Diagnostic){.file = symbol_text(module, module->identifier), .message = message});
  }
  arena_release(&module->scratch, mark);
  function_free_workspace(module, &reader.body.workspace);
  arena_destroy(&reader.arena);
  if (succeeded) upgrade_module(module, sink);
  return succeeded;
}
