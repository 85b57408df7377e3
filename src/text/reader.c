/* The top level of a module's text. parser.h describes the design. */
#include "text/reader.h"

#include "text/parser.h"
#include "upgrade/upgrade.h"

static void set_layout(Parser *parser, const char *position, String text) {
  const char *problem = module_set_layout(parser->module, text);
  if (problem) fail_at(parser, position, "bad data layout: %s", problem);
}

/* These lines come first, since default alignments and address spaces depend on them. */
static void parse_preamble(Parser *parser) {
  Module *module = parser->module;
  Symbol triple = NO_SYMBOL, layout = NO_SYMBOL;
  const char *layout_position = here(parser);
  for (;;) {
    Symbol *setting = &module->source_filename;
    if (accept_word(parser, "target")) {
      setting = at_word(parser, "triple") ? &triple : &layout;
      if (!accept_word(parser, "triple") && !accept_word(parser, "datalayout"))
        fail_expecting(parser, "'triple' or 'datalayout'");
    } else if (!accept_word(parser, "source_filename")) {
      break;
    }
    expect(parser, '=');
    if (setting == &layout) layout_position = here(parser);
    *setting = parse_string(parser);
  }
  if (!module->triple) module->triple = triple;
  if (module->layout_text) return;
  set_layout(parser, layout_position,
             layout ? symbol_text(module, layout)
                    : layout_for_triple(&parser->arena, symbol_text(module, module->triple)));
}

/* LLVM 23's `(target_features: "...", target_cpu: "...")`, if it is there. */
static void parse_assembly_target(Parser *parser, bool is_first) {
  Module *module = parser->module;
  const char *position = here(parser);
  Symbol features = NO_SYMBOL, cpu = NO_SYMBOL;
  bool is_given = accept(parser, '(');
  for (uint32_t count = 0; is_given && list_continues(parser, count, ')'); count++) {
    Symbol *property = at_text(parser, TOKEN_LABEL, "target_cpu") ? &cpu : &features;
    if (property != &cpu && !at_text(parser, TOKEN_LABEL, "target_features"))
      fail_expecting(parser, "'target_features:' or 'target_cpu:'");
    advance(parser);
    *property = parse_string(parser);
  }
  if (!is_first && (features != module->assembly_features || cpu != module->assembly_cpu))
    fail_at(parser, position, "nanopt needs all of a module's assembly to be for one target");
  module->assembly_features = features;
  module->assembly_cpu = cpu;
}

static void parse_module_assembly(Parser *parser, Buffer *assembly) {
  expect_word(parser, "asm");
  parse_assembly_target(parser, !assembly->length);
  do {
    buffer_add(assembly, symbol_text(parser->module, parse_string(parser)));
    if (assembly->length && assembly->bytes[assembly->length - 1] != '\n') buffer_add_char(assembly, '\n');
  } while (at(parser, TOKEN_STRING));
}

/* `^0 = kind: (...)`. A ThinLTO summary describes the code as it was, so `opt` drops it too. */
static void skip_summary_entry(Parser *parser) {
  parse_uint32(parser);
  expect(parser, '=');
  parse_name(parser, TOKEN_LABEL, "the kind of a summary entry");
  if (accept(parser, TOKEN_INTEGER)) return;
  expect(parser, '(');
  for (size_t depth = 1; depth; advance(parser)) {
    if (at(parser, TOKEN_END)) fail_expecting_mark(parser, ')');
    depth += at(parser, '(');
    depth -= at(parser, ')');
  }
}

static void parse_entity(Parser *parser, Buffer *assembly) {
  if (at(parser, TOKEN_NODE) || at(parser, '!')) parse_metadata_definition(parser);
  else if (at(parser, TOKEN_GLOBAL)) parse_global_definition(parser);
  else if (at(parser, TOKEN_LOCAL)) parse_type_definition(parser);
  else if (at(parser, TOKEN_COMDAT)) parse_comdat_definition(parser);
  else if (at(parser, TOKEN_METADATA)) parse_named_metadata(parser);
  else if (at_word(parser, "define") || at_word(parser, "declare")) parse_function(parser);
  else if (accept_word(parser, "attributes")) parse_attribute_group(parser);
  else if (accept_word(parser, "module")) parse_module_assembly(parser, assembly);
  else if (at_word(parser, "uselistorder") || at_word(parser, "uselistorder_bb"))
    parse_use_list_order(parser);
  else if (accept(parser, '^')) skip_summary_entry(parser);
  else if (at_word(parser, "target") || at_word(parser, "source_filename"))
    fail(parser, "'target' and 'source_filename' must come before everything else");
  else fail_expecting(parser, "a definition or a declaration");
}

static void parse_module(Parser *parser) {
  Module *module = parser->module;
  advance(parser);
  if (parser->lexer.text.length > UINT32_MAX) fail(parser, "text is limited to 4 GiB");
  parse_preamble(parser);
  Buffer assembly = {.heap = module->heap};
  ArenaMark mark = arena_mark(&module->scratch);
  while (!at(parser, TOKEN_END)) {
    module_report_progress(parser->module, (size_t)(parser->lexer.token.start - parser->lexer.text.bytes));
    parse_entity(parser, &assembly);
    arena_release(&module->scratch, mark);
  }
  module->assembly = symbol_intern(module, buffer_contents(&assembly));
  buffer_free(&assembly);

  finish_types(parser);
  finish_attribute_groups(parser);
  declare_called_intrinsics(parser);
  finish_globals(parser);
  finish_block_addresses(parser);
  finish_metadata(parser);
}

static bool try_to_parse(Parser *parser) {
  if (setjmp(parser->lexer.on_error)) return false;
  parse_module(parser);
  return true;
}

bool text_read(Module *module, String text, const DiagnosticSink *sink) {
  ArenaMark mark = arena_mark(&module->scratch);
  Parser *parser = arena_new(&module->scratch, Parser, 1);
  parser->module = module;
  parser->arena.heap = parser->patterns.arena.heap = parser->table.heap = module->heap;
  parser->lexer.file = symbol_text(module, module->identifier);
  parser->lexer.sink = sink;
  lexer_start(&parser->lexer, &parser->arena, text);
  /* Popping an empty list then needs no special case. */
  array_reserve(&parser->arena, &parser->stack, 1);

  bool is_well_formed = try_to_parse(parser);
  function_free_workspace(module, &parser->body.workspace);
  buffer_free(&parser->lexer.unescaped);
  buffer_free(&parser->table);
  arena_destroy(&parser->patterns.arena);
  arena_destroy(&parser->arena);
  arena_release(&module->scratch, mark);
  if (is_well_formed) upgrade_module(module, sink);
  return is_well_formed;
}
