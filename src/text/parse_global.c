/* Global variables, aliases, ifuncs, function headers and comdats. */
#include "text/parser.h"

/* ---- Names ---- */

Global find_global(const Parser *parser, Name name) {
  return name.symbol ? global_find(parser->module, name.symbol)
                     : (Global)numbering_get(&parser->numbered_globals, name.number);
}

static Global create_global(Parser *parser, Name name, uint32_t address_space) {
  Global global = global_create(parser->module, name.symbol, address_space);
  if (!name.symbol)
    numbering_set(parser, &parser->numbered_globals, parser->lexer.text.bytes, name.number, global);
  return global;
}

Global mention_global(Parser *parser, Name name, Type type) {
  Module *module = parser->module;
  if (!type_is_pointer(module, type))
    fail_at(parser, name.position, "a global is a pointer, but '%s' is expected", type_name(parser, type));
  Global global = find_global(parser, name);
  if (!global) {
    global = create_global(parser, name, type_row(module, type)->address_space);
    note_mention(parser, &parser->global_mentions, name.position, global);
  }
  const GlobalRow *row = global_row(module, global);
  if (constant_type(module, row->address) != type)
    fail_on_type(parser, name.position, constant_type(module, row->address), type);
  if (row->intrinsic && !row->is_listed)
    map_set(&parser->arena, &parser->intrinsic_mentions, global,
            map_get(&parser->intrinsic_mentions, global) + 1);
  return global;
}

/* Lists the global, and gives it what `head` has collected. */
static Global define_global(Parser *parser, Name name, GlobalKind kind, uint32_t address_space,
                            GlobalRow head) {
  Module *module = parser->module;
  numbering_claim(parser, &parser->numbered_globals, &name);
  Global global = find_global(parser, name);
  if (!global) global = create_global(parser, name, address_space);
  GlobalRow *row = global_row(module, global);
  if (row->is_listed) fail_on_name(parser, name.position, "is defined twice");
  if (type_row(module, constant_type(module, row->address))->address_space != address_space)
    fail_on_name(parser, name.position, "was used earlier with another address space");
  head.name = row->name;
  head.address = row->address;
  head.intrinsic = row->intrinsic;
  *row = head;
  global_append(module, global, kind);
  return global;
}

void finish_globals(Parser *parser) {
  for (uint32_t i = 0; i < parser->comdat_mentions.count; i++) {
    Mention mention = parser->comdat_mentions.items[i];
    if (!map_get(&parser->defined_comdats, mention.handle))
      fail_at(
          parser, mention_position(parser, mention), "the comdat '$%.*s' is not defined",
          STRING_ARGUMENTS(symbol_text(parser->module, comdat_row(parser->module, mention.handle)->name)));
  }
  for (uint32_t i = 0; i < parser->global_mentions.count; i++) {
    Mention mention = parser->global_mentions.items[i];
    const GlobalRow *row = global_row(parser->module, mention.handle);
    bool is_only_called = row->intrinsic && !map_get(&parser->intrinsic_mentions, mention.handle);
    if (!row->is_listed && !is_only_called)
      fail_on_name(parser, mention_position(parser, mention), "is not defined");
  }
}

/* ---- What all kinds share ---- */

static uint8_t accept_or_default(Parser *parser, const char *const *keywords, size_t count) {
  int found = accept_keyword(parser, keywords, count);
  return found == NO_KEYWORD ? 0 : (uint8_t)found;
}

/* Linkage, preemption, visibility and DLL storage. Returns whether the linkage is spelled out. */
static bool parse_binding(Parser *parser, GlobalRow *head) {
  const char *position = here(parser);
  head->linkage = accept_or_default(parser, linkage_keywords, LINKAGE_COUNT);
  bool has_linkage = here(parser) != position;
  head->is_dso_local = accept_word(parser, "dso_local");
  if (!head->is_dso_local) accept_word(parser, "dso_preemptable");
  head->visibility = accept_or_default(parser, visibility_keywords, VISIBILITY_COUNT);
  head->dll_storage = accept_or_default(parser, dll_storage_keywords, DLL_STORAGE_COUNT);
  if (head->is_dso_local && head->dll_storage == DLL_IMPORT)
    fail_at(parser, position, "a 'dllimport' cannot be 'dso_local'");
  if (global_is_local(head) && (head->visibility || head->dll_storage))
    fail_at(parser, position, "a private or internal global can have no visibility or DLL storage class");
  head->is_dso_local |= global_is_local(head) || (head->visibility && head->linkage != LINKAGE_EXTERN_WEAK);
  return has_linkage;
}

static ThreadLocalMode parse_thread_local_mode(Parser *parser) {
  if (!accept_word(parser, "thread_local")) return NOT_THREAD_LOCAL;
  if (!accept(parser, '(')) return TLS_GENERAL_DYNAMIC;
  uint32_t mode = expect_keyword(parser, thread_local_keywords, THREAD_LOCAL_MODE_COUNT,
                                 "'localdynamic', 'initialexec' or 'localexec'");
  expect(parser, ')');
  return (ThreadLocalMode)mode;
}

/* `comdat($name)`, or a bare `comdat` for the one that has the global's name. */
static bool accept_comdat(Parser *parser, GlobalRow *row) {
  const char *position = here(parser);
  if (!accept_word(parser, "comdat")) return false;
  Symbol name = row->name;
  if (accept(parser, '(')) {
    name = parse_name(parser, TOKEN_COMDAT, "the name of a comdat").symbol;
    expect(parser, ')');
  }
  if (!name) fail_at(parser, position, "a comdat needs a name");
  row->comdat = comdat_named(parser->module, name);
  if (!map_get(&parser->defined_comdats, row->comdat))
    note_mention(parser, &parser->comdat_mentions, position, row->comdat);
  return true;
}

void parse_comdat_definition(Parser *parser) {
  Name name = parse_name(parser, TOKEN_COMDAT, "the name of a comdat");
  if (!name.symbol) fail_at(parser, name.position, "a comdat needs a name");
  expect(parser, '=');
  expect_word(parser, "comdat");
  Comdat comdat = comdat_named(parser->module, name.symbol);
  if (map_get(&parser->defined_comdats, comdat)) fail_on_name(parser, name.position, "is defined twice");
  map_set(&parser->arena, &parser->defined_comdats, comdat, true);
  comdat_row(parser->module, comdat)->selection = (ComdatSelection)expect_keyword(
      parser, comdat_selection_keywords, COMDAT_SELECTION_COUNT, "a selection kind");
}

static bool accept_placement(Parser *parser, GlobalRow *row) {
  if (accept_word(parser, "align")) row->alignment = parse_alignment(parser);
  else if (accept_word(parser, "section")) row->section = parse_string(parser);
  else if (accept_word(parser, "partition")) row->partition = parse_string(parser);
  else return accept_comdat(parser, row);
  return true;
}

static bool accept_attachment(Parser *parser) {
  if (!at(parser, TOKEN_METADATA)) return false;
  if (parser->attachments.count == ATTACHMENT_LIMIT)
    fail(parser, "a global is limited to %d attachments", ATTACHMENT_LIMIT);
  array_push(&parser->arena, &parser->attachments, parse_attachment(parser));
  return true;
}

static Attachments collected_attachments(Parser *parser) {
  uint32_t count = parser->attachments.count;
  parser->attachments.count = 0;
  return attachments_from(parser->module, parser->attachments.items, count);
}

/* ---- Variables, aliases and ifuncs ---- */

static void parse_variable_property(Parser *parser, GlobalRow *row) {
  uint32_t sanitizer;
  if (accept_placement(parser, row) || accept_attachment(parser)) return;
  if (accept_listed(parser, KEYWORDS_SANITIZER, &sanitizer)) {
    row->sanitizer_flags |= (uint8_t)sanitizer;
    return;
  }
  if (!accept_word(parser, "code_model")) fail_expecting(parser, "a property of a variable");
  int model = at(parser, TOKEN_STRING)
                  ? find_keyword(token_of(parser)->text, code_model_keywords, CODE_MODEL_COUNT)
                  : NO_KEYWORD;
  if (model == NO_KEYWORD) fail_expecting(parser, "a code model");
  row->code_model = (CodeModel)model;
  advance(parser);
}

static void parse_variable(Parser *parser, Name name, GlobalRow head, bool is_declaration) {
  Module *module = parser->module;
  uint32_t address_space = parse_address_space(parser, 0);
  head.is_externally_initialized = accept_word(parser, "externally_initialized");
  head.is_constant = accept_word(parser, "constant");
  if (!head.is_constant && !accept_word(parser, "global")) fail_expecting(parser, "'global' or 'constant'");
  const char *position = here(parser);
  head.value_type = parse_type(parser);
  if (!type_can_be_member(module, KIND_ARRAY, head.value_type))
    fail_at(parser, position, "a variable cannot have type '%s'", type_name(parser, head.value_type));
  Global global = define_global(parser, name, GLOBAL_VARIABLE, address_space, head);
  GlobalRow *row = global_row(module, global);
  if (!is_declaration) row->initializer = parse_constant(parser, head.value_type);
  while (accept(parser, ',')) parse_variable_property(parser, row);
  row->attachments = collected_attachments(parser);
  row->attributes = attribute_list(module, (AttributeSet[]){parse_function_attributes(parser)}, 1);
  claim_groups(parser, global, NO_VALUE);
}

static void parse_indirect_symbol(Parser *parser, Name name, GlobalRow head, GlobalKind kind) {
  Module *module = parser->module;
  head.value_type = parse_type(parser);
  expect(parser, ',');
  const char *position = here(parser);
  head.initializer =
      token_of(parser)->meaning.op ? parse_constant_expression(parser) : parse_typed_constant(parser);
  const TypeRow *pointer = type_row(module, constant_type(module, head.initializer));
  if (pointer->kind != KIND_POINTER) fail_at(parser, position, "the target must be a pointer");
  GlobalRow *row = global_row(module, define_global(parser, name, kind, pointer->address_space, head));
  while (accept(parser, ',')) {
    if (kind == GLOBAL_IFUNC && accept_attachment(parser)) continue;
    expect_word(parser, "partition");
    row->partition = parse_string(parser);
  }
  row->attachments = collected_attachments(parser);
}

void parse_global_definition(Parser *parser) {
  Name name = parse_name(parser, TOKEN_GLOBAL, "the name of a global");
  expect(parser, '=');
  GlobalRow head = {};
  bool has_linkage = parse_binding(parser, &head);
  head.thread_local_mode = parse_thread_local_mode(parser);
  head.unnamed_address = accept_or_default(parser, unnamed_address_keywords, UNNAMED_ADDRESS_COUNT);
  if (accept_word(parser, "alias")) parse_indirect_symbol(parser, name, head, GLOBAL_ALIAS);
  else if (accept_word(parser, "ifunc")) parse_indirect_symbol(parser, name, head, GLOBAL_IFUNC);
  else
    parse_variable(parser, name, head,
                   has_linkage && (head.linkage == LINKAGE_EXTERNAL || head.linkage == LINKAGE_EXTERN_WEAK));
}

/* ---- Functions ---- */

/* Collects the parameters' attributes and names, and returns the function's type. */
static Type parse_parameters(Parser *parser, Type result) {
  uint32_t base = parser->stack.count, count = 0;
  bool is_variadic = false;
  parser->parameter_names.count = 0;
  expect(parser, '(');
  for (; list_continues(parser, count, ')'); count++) {
    if ((is_variadic = accept(parser, TOKEN_ELLIPSIS))) {
      expect(parser, ')');
      break;
    }
    Name name = {here(parser), NO_SYMBOL, IMPLICIT_NUMBER};
    Type type = parse_type(parser);
    if (!type_can_be_member(parser->module, KIND_FUNCTION, type))
      fail_at(parser, name.position, "'%s' cannot be a parameter", type_name(parser, type));
    stack_push(parser, type);
    array_push(&parser->arena, &parser->attribute_slots, parse_attributes(parser, PLACE_PARAMETER));
    if (at(parser, TOKEN_LOCAL)) name = parse_name(parser, TOKEN_LOCAL, "a name");
    array_push(&parser->arena, &parser->parameter_names, name);
  }
  return type_function(parser->module, result, (const Type *)stack_pop_to(parser, base), count, is_variadic);
}

static void check_function_linkage(Parser *parser, const char *position, Linkage linkage, bool has_body) {
  bool suits =
      has_body ? linkage != LINKAGE_EXTERN_WEAK && linkage != LINKAGE_COMMON && linkage != LINKAGE_APPENDING
               : linkage == LINKAGE_EXTERNAL || linkage == LINKAGE_EXTERN_WEAK;
  if (!suits)
    fail_at(parser, position, "a function's %s cannot be '%s'", has_body ? "definition" : "declaration",
            linkage_keywords[linkage]);
}

static Global parse_function_header(Parser *parser, bool has_body) {
  Module *module = parser->module;
  GlobalRow head = {};
  const char *position = here(parser);
  parse_binding(parser, &head);
  check_function_linkage(parser, position, head.linkage, has_body);
  head.calling_convention = parse_calling_convention(parser);
  parser->attribute_slots.count = 0;
  array_extend(&parser->arena, &parser->attribute_slots, SLOT_PARAMETER);
  parser->attribute_slots.items[SLOT_RESULT] = parse_attributes(parser, PLACE_RESULT);
  position = here(parser);
  Type result = parse_result_type(parser);
  if (!type_can_be_result(module, result))
    fail_at(parser, position, "a function cannot return '%s'", type_name(parser, result));
  Name name = parse_name(parser, TOKEN_GLOBAL, "the name of the function");
  head.value_type = parse_parameters(parser, result);
  head.unnamed_address = accept_or_default(parser, unnamed_address_keywords, UNNAMED_ADDRESS_COUNT);
  uint32_t address_space = parse_address_space(parser, module->layout->program_address_space);
  parser->attribute_slots.items[SLOT_FUNCTION] = parse_function_attributes(parser);
  head.attributes = attribute_list(module, parser->attribute_slots.items, parser->attribute_slots.count);

  Global global = define_global(parser, name, GLOBAL_FUNCTION, address_space, head);
  claim_groups(parser, global, NO_VALUE);
  GlobalRow *row = global_row(module, global);
  while (accept_placement(parser, row)) continue;
  if (accept_word(parser, "prefalign")) {
    expect(parser, '(');
    row->preferred_alignment = (uint32_t)parse_alignment(parser);
    expect(parser, ')');
  }
  if (accept_word(parser, "gc")) row->garbage_collector = parse_string(parser);
  if (accept_word(parser, "prefix")) row->prefix = parse_typed_constant(parser);
  if (accept_word(parser, "prologue")) row->prologue = parse_typed_constant(parser);
  if (accept_word(parser, "personality")) row->personality = parse_typed_constant(parser);
  return global;
}

/* A declaration's attachments precede its header, and a definition's follow it. */
void parse_function(Parser *parser) {
  bool has_body = at_word(parser, "define");
  advance(parser);
  while (!has_body && accept_attachment(parser)) continue;
  Global global = parse_function_header(parser, has_body);
  while (has_body && accept_attachment(parser)) continue;
  global_row(parser->module, global)->attachments = collected_attachments(parser);
  if (has_body) parse_body(parser, global);
}
