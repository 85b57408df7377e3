/* Draws a function's control-flow graph for Graphviz.
 *
 * The function is printed once and cut at the empty lines between its blocks, so the boxes read exactly as
 * the IR does. Names are escaped both in the graph and in the name of its file. */
#include <ctype.h>

#include "pipeline/runner.h"
#include "text/writer.h"

enum { MAX_STEM_LENGTH = 200 };

/* ".NAME.dot", as in LLVM. A name that is no plain file name is altered, and numbered to keep it apart. */
static String file_name(Arena *arena, const Function *fn) {
  String name = function_name(fn);
  size_t length = MIN(name.length, (size_t)MAX_STEM_LENGTH);
  char *stem = arena_new(arena, char, length + 1);
  for (size_t i = 0; i < length; i++) stem[i] = isalnum((unsigned char)name.bytes[i]) ? name.bytes[i] : '_';
  if (length && string_is(name, stem)) return arena_format(arena, ".%s.dot", stem);
  return arena_format(arena, ".%s.%u.dot", stem, fn->global);
}

static void add_escaped(Buffer *out, String text) {
  for (size_t i = 0; i < text.length; i++) {
    char character = text.bytes[i];
    if (character == '"' || character == '\\') buffer_add_char(out, '\\');
    buffer_add_char(out, character);
    if (character == '&') buffer_add_text(out, "amp;");
  }
}

/* A label's line, less the comment on its predecessors, which the arrows show. */
static String bare_label(String line) {
  const char *name_end = line.bytes[0] == '"' ? memchr(line.bytes + 1, '"', line.length - 1) : line.bytes;
  while (*name_end != ':') name_end++;
  return (String){line.bytes, (size_t)(name_end + 1 - line.bytes)};
}

/* Takes the block's lines off `*text`. */
static void add_box(Buffer *out, Block block, String *text, bool with_instructions) {
  buffer_add_format(out, "  b%u [label=\"", block);
  for (String line; (line = string_split(text, '\n')).length && !string_is(line, "}");) {
    bool is_label = line.bytes[0] != ' ';
    if (!is_label && !with_instructions) continue;
    add_escaped(out, is_label ? bare_label(line) : line);
    buffer_add_text(out, "\\l");
  }
  buffer_add_text(out, "\"];\n");
}

static void add_arrow(Buffer *out, Function *fn, Use edge) {
  Value terminator = use_user(fn, edge);
  uint32_t position = use_position(fn, edge);
  buffer_add_format(out, "  b%u -> b%u [label=\"", edge_source(fn, edge), edge_target(fn, edge));
  if (opcode_of(fn, terminator) == OP_BRANCH) buffer_add_text(out, position == 1 ? "true" : "false");
  else if (opcode_of(fn, terminator) == OP_SWITCH && position == 1) buffer_add_text(out, "default");
  else if (opcode_of(fn, terminator) == OP_SWITCH)
    text_write_constant(fn->module, constant_of(fn, operand(fn, terminator, position - 1)), out);
  buffer_add_text(out, "\"];\n");
}

void report_graph(Runner *runner, Function *fn, bool with_instructions) {
  Buffer printed = {.heap = fn->module->heap}, *out = &runner->text;
  text_write_function(fn, &printed);
  String text = buffer_contents(&printed), header;
  do header = string_split(&text, '\n');
  while (!string_starts_with(header, STRING("define ")));

  buffer_add_text(
      out, "digraph {\n  labelloc=t; fontname=Courier; node [shape=box, fontname=Courier];\n  label=\"");
  add_escaped(out, (String){header.bytes, header.length - strlen(" {")});
  buffer_add_text(out, "\";\n");
  FOR_EACH_BLOCK (block, fn) {
    add_box(out, block, &text, with_instructions);
    for (Use edge = NO_USE; (edge = edge_at_or_after(fn, block, (Use)(edge + 1)));) add_arrow(out, fn, edge);
  }
  buffer_add_text(out, "}\n");
  buffer_free(&printed);
  send_report(runner, file_name(&runner->scratch, fn));
}
