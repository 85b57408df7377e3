/* Metadata: nodes, their definitions, and attachments.
 *
 * Equal nodes must have one handle, but a node may name others that are defined later. Such a node is
 * "unsettled": it is stored without being interned, and ir/uniquing.h settles them all at the end. */
#include "text/parser.h"

#include "ir/uniquing.h"

/* Bounds the attachments of one instruction, which are added one at a time. */
enum { OWN_KIND_LIMIT = 1024 };

static bool is_unsettled(const Parser *parser, Metadata node) {
  return node < parser->is_unsettled.count && parser->is_unsettled.items[node];
}

static Metadata reserve_node(Parser *parser) {
  Metadata node = metadata_reserve(parser->module);
  array_extend(&parser->arena, &parser->is_unsettled, node + 1);
  parser->is_unsettled.items[node] = true;
  return node;
}

void parse_tuple_operands(Parser *parser) {
  expect(parser, '{');
  for (uint32_t count = 0; list_continues(parser, count, '}'); count++)
    stack_push(parser, accept_word(parser, "null") ? NO_METADATA : parse_metadata(parser));
}

/* `!DIName(...)`, or the `{...}` after a `!`. If the node has been mentioned, it gets the `reserved` handle.
 */
static Metadata parse_node_contents(Parser *parser, bool is_distinct, Metadata reserved) {
  Module *module = parser->module;
  uint32_t base = parser->stack.count, unsettled_before = parser->unsettled_mentions;
  MetadataKind kind = METADATA_TUPLE;
  enter_nested(parser);
  if (at(parser, TOKEN_METADATA)) kind = parse_debug_node(parser, is_distinct);
  else parse_tuple_operands(parser);
  leave_nested(parser);
  uint32_t count = parser->stack.count - base;
  const uint32_t *fields = stack_pop_to(parser, base);
  if (!reserved && is_distinct) return metadata_distinct(module, kind, fields, count);
  bool is_complete = parser->unsettled_mentions == unsettled_before;
  if (!reserved && is_complete) return metadata_uniqued(module, kind, fields, count);
  Metadata node = reserved ? reserved : reserve_node(parser);
  metadata_define(module, node, kind, is_distinct, fields, count);
  parser->is_unsettled.items[node] = !is_distinct && (!is_complete || metadata_adopt(module, node) != node);
  return node;
}

static uint32_t parse_node_number(Parser *parser) {
  if (!at(parser, TOKEN_NODE)) return parse_uint32(parser);
  uint32_t number = (uint32_t)token_of(parser)->number;
  advance(parser);
  return number;
}

Metadata mention_node(Parser *parser, Name name) {
  Metadata node = (Metadata)numbering_get(&parser->numbered_nodes, name.number);
  if (node) return node;
  node = reserve_node(parser);
  numbering_set(parser, &parser->numbered_nodes, parser->lexer.text.bytes, name.number, node);
  note_mention(parser, &parser->node_mentions, name.position, node);
  return node;
}

static Metadata parse_node_mention(Parser *parser) {
  const char *position = here(parser);
  Metadata node = mention_node(parser, (Name){.position = position, .number = parse_node_number(parser)});
  parser->unsettled_mentions += is_unsettled(parser, node);
  return node;
}

/* After a lone `!`. */
static Metadata parse_spaced_node(Parser *parser) {
  return at(parser, TOKEN_INTEGER) ? parse_node_mention(parser)
                                   : parse_node_contents(parser, false, NO_METADATA);
}

Metadata parse_node(Parser *parser) {
  if (at(parser, TOKEN_NODE)) return parse_node_mention(parser);
  if (at(parser, TOKEN_METADATA)) return parse_node_contents(parser, false, NO_METADATA);
  if (!accept(parser, '!')) fail_expecting(parser, "a metadata node");
  return parse_spaced_node(parser);
}

bool at_metadata(const Parser *parser) {
  return at(parser, TOKEN_NODE) || at(parser, TOKEN_METADATA) || at(parser, '!');
}

Metadata parse_metadata(Parser *parser) {
  if (!at_metadata(parser)) return metadata_constant(parser->module, parse_typed_constant(parser));
  if (!accept(parser, '!')) return parse_node(parser);
  if (!at(parser, TOKEN_STRING)) return parse_spaced_node(parser);
  Metadata string = metadata_string(parser->module, token_of(parser)->text);
  advance(parser);
  return string;
}

Value parse_metadata_value(Parser *parser) {
  Module *module = parser->module;
  Function *fn = parser->body.fn;
  if (at_metadata(parser)) return value_constant(fn, constant_metadata(module, parse_metadata(parser)));
  Type type = parse_type(parser);
  if (!at(parser, TOKEN_LOCAL))
    return value_constant(fn,
                          constant_metadata(module, metadata_constant(module, parse_constant(parser, type))));
  return value_create(
      fn, (Operation){.op = OP_LOCAL_METADATA, .type = TYPE_METADATA, .local = parse_value(parser, type)});
}

/* Nearly all are of two kinds, which need no search. */
Attachment parse_attachment(Parser *parser) {
  AttachmentKind kind = ATTACHMENT_DBG;
  if (at_text(parser, TOKEN_METADATA, "dbg")) {
    advance(parser);
  } else if (at_text(parser, TOKEN_METADATA, "tbaa")) {
    kind = ATTACHMENT_TBAA;
    advance(parser);
  } else {
    kind = attachment_kind(parser->module,
                           parse_name(parser, TOKEN_METADATA, "an attachment, such as !dbg").symbol);
  }
  if (kind >= FIXED_ATTACHMENT_COUNT + OWN_KIND_LIMIT)
    fail(parser, "a module is limited to %d kinds of attachment of its own", OWN_KIND_LIMIT);
  return (Attachment){kind, parse_node(parser)};
}

void parse_metadata_definition(Parser *parser) {
  Module *module = parser->module;
  const char *position = here(parser);
  accept(parser, '!');
  uint32_t number = parse_node_number(parser);
  expect(parser, '=');
  bool is_distinct = accept_word(parser, "distinct");
  if (!at(parser, TOKEN_METADATA) && !accept(parser, '!')) fail_expecting(parser, "a metadata node");
  Metadata reserved = (Metadata)numbering_get(&parser->numbered_nodes, number);
  if (metadata_kind(module, reserved)) fail_at(parser, position, "'!%u' is defined twice", number);
  Metadata node = parse_node_contents(parser, is_distinct, reserved);
  if (reserved) return;

  /* A node that names itself has reserved its handle only now. */
  reserved = (Metadata)numbering_get(&parser->numbered_nodes, number);
  if (reserved) {
    const MetadataRow *row = metadata_row(module, node);
    metadata_define(module, reserved, row->kind, is_distinct, row->fields, row->count);
    parser->is_unsettled.items[reserved] = !is_distinct;
  } else {
    numbering_set(parser, &parser->numbered_nodes, parser->lexer.text.bytes, number, node);
  }
}

/* A repeated name adds to its list. */
void parse_named_metadata(Parser *parser) {
  Module *module = parser->module;
  Symbol name = parse_name(parser, TOKEN_METADATA, "a name").symbol;
  if (!map_get(&parser->named_metadata, name)) {
    array_push(&module->arena, &module->named_metadata, (NamedMetadata){.name = name});
    map_set(&parser->arena, &parser->named_metadata, name, module->named_metadata.count);
  }
  MetadataArray *operands =
      &module->named_metadata.items[map_get(&parser->named_metadata, name) - 1].operands;
  expect(parser, '=');
  expect(parser, '!');
  expect(parser, '{');
  for (uint32_t count = 0; list_continues(parser, count, '}'); count++)
    array_push(&module->arena, operands, parse_node(parser));
}

void finish_metadata(Parser *parser) {
  for (uint32_t i = 0; i < parser->node_mentions.count; i++) {
    Mention mention = parser->node_mentions.items[i];
    if (!metadata_kind(parser->module, (Metadata)mention.handle))
      fail_on_name(parser, mention_position(parser, mention), "is not defined");
  }
  metadata_settle(parser->module, parser->is_unsettled.items, parser->is_unsettled.count);
}
