/* Debug records, and the calls of llvm.dbg.* that stood for them up to LLVM 18:
 *
 *   #dbg_value(i32 %x, !1, !DIExpression(), !2)
 *   call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !DIExpression()), !dbg !2 */
#include "text/parser.h"

#include "upgrade/upgrade.h"

static Value parse_described_value(Parser *parser) {
  if (!at_metadata(parser)) return parse_value(parser, parse_type(parser));
  return value_constant(parser->body.fn, constant_metadata(parser->module, parse_metadata(parser)));
}

/* Collects the values as operands. */
static void parse_described_values(Parser *parser, RecordRow *row) {
  row->is_list = at_text(parser, TOKEN_METADATA, "DIArgList");
  if (!row->is_list) {
    add_operand(parser, parse_described_value(parser));
    return;
  }
  advance(parser);
  expect(parser, '(');
  while (list_continues(parser, parser->operands.count, ')'))
    add_operand(parser, parse_value(parser, parse_type(parser)));
}

static void start_operand(Parser *parser, char mark, bool is_call) {
  expect(parser, mark);
  if (is_call) expect_word(parser, "metadata");
}

static Metadata parse_next_node(Parser *parser, bool is_call) {
  start_operand(parser, ',', is_call);
  return parse_node(parser);
}

/* Up to LLVM 5, an offset came before the variable. A call in which it is not 0 is dropped. */
static Metadata parse_variable_of_call(Parser *parser, RecordRow *row) {
  expect(parser, ',');
  if (row->kind == RECORD_VALUE && !at_word(parser, "metadata")) {
    if (!constant_is_zero(parser->module, parse_typed_constant(parser))) row->kind = RECORD_ERASED;
    expect(parser, ',');
  }
  expect_word(parser, "metadata");
  return parse_node(parser);
}

/* From the opening parenthesis to just before the location. */
static RecordRow parse_record_operands(Parser *parser, RecordKind kind, bool is_call) {
  RecordRow row = {.kind = kind};
  parser->operands.count = 0;
  start_operand(parser, '(', is_call);
  if (kind == RECORD_LABEL) {
    row.variable = parse_node(parser);
    return row;
  }
  parse_described_values(parser, &row);
  row.value_count = parser->operands.count;
  row.variable = is_call ? parse_variable_of_call(parser, &row) : parse_next_node(parser, false);
  row.expression = parse_next_node(parser, is_call);
  if (kind == RECORD_ASSIGN) {
    row.assign_id = parse_next_node(parser, is_call);
    start_operand(parser, ',', is_call);
    row.address = parse_described_value(parser);
    row.address_expression = parse_next_node(parser, is_call);
  }
  return row;
}

static void append_record(Parser *parser, RecordRow row) {
  record_insert(parser->body.fn, row, parser->operands.items, position_at_end(parser->body.block));
}

void parse_record(Parser *parser) {
  expect(parser, '#');
  uint32_t kind = expect_keyword(parser, record_keywords, RECORD_KIND_COUNT, "a kind of debug record");
  RecordRow row = parse_record_operands(parser, (RecordKind)kind, false);
  row.location = parse_next_node(parser, false);
  expect(parser, ')');
  append_record(parser, row);
}

bool parse_debug_intrinsic(Parser *parser) {
  if (!at(parser, TOKEN_GLOBAL) || token_of(parser)->is_numbered) return false;
  RecordKind kind = record_kind_of_intrinsic(token_of(parser)->text);
  if (!kind) return false;
  advance(parser);
  RecordRow row = parse_record_operands(parser, kind, true);
  expect(parser, ')');
  uint32_t group_uses = parser->group_uses.count;
  parse_function_attributes(parser);
  parser->group_uses.count = group_uses;
  while (accept(parser, ',')) {
    Attachment attachment = parse_attachment(parser);
    if (attachment.kind == ATTACHMENT_DBG) row.location = attachment.node;
  }
  if (row.location) append_record(parser, row);
  return true;
}
