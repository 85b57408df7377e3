/* The nodes of debug information, `!DIName(field: value, ...)`, as the schema in ir/debug_info.h describes
 * them. */
#include "text/parser.h"

#include "ir/debug_info.h"

/* A node whose positions stand on the stack from `base`. */
typedef struct OpenNode {
  MetadataKind kind;
  const char *position;
  uint32_t base;
  uint64_t given;          /* A bit for each position. */
  uint32_t old_flags;      /* What a DISubprogram says in place of spFlags. */
  bool has_negative_value; /* In a FIELD_INTEGER. */
} OpenNode;

static uint32_t *field_at(Parser *parser, const OpenNode *node, uint32_t position) {
  return &parser->stack.items[node->base + position];
}

static bool is_given(const OpenNode *node, uint32_t position) { return node->given >> position & 1; }

/* ---- Values ---- */

static bool parse_bool(Parser *parser) {
  if (accept_word(parser, "true")) return true;
  if (!accept_word(parser, "false")) fail_expecting(parser, "'true' or 'false'");
  return false;
}

static uint32_t largest_in(KeywordTable table) {
  switch (table) {
  case KEYWORDS_DWARF_TAG:
  case KEYWORDS_DWARF_LANGUAGE:
  case KEYWORDS_DWARF_LANGUAGE_NAME: return UINT16_MAX;
  case KEYWORDS_DWARF_ENCODING:
  case KEYWORDS_DWARF_CONVENTION:
  case KEYWORDS_DWARF_MACRO: return UINT8_MAX;
  case KEYWORDS_DEBUG_FLAG:
  case KEYWORDS_SUBPROGRAM_FLAG:
  case KEYWORDS_DWARF_ENUM_KIND: return UINT32_MAX;
  default: break;
  }
  uint32_t largest = 0;
  while (keyword_for(table, largest + 1).length) largest++;
  return largest;
}

static uint32_t parse_keyword_or_number(Parser *parser, KeywordTable table) {
  if (at(parser, TOKEN_INTEGER)) return (uint32_t)parse_unsigned(parser, largest_in(table));
  return expect_listed(parser, table, "a keyword that this field takes, or a number");
}

static uint32_t parse_flag_set(Parser *parser, KeywordTable table) {
  uint32_t flags = 0;
  do flags |= parse_keyword_or_number(parser, table);
  while (accept(parser, '|'));
  return flags;
}

static uint32_t parse_int32(Parser *parser) {
  const char *position = here(parser);
  int64_t number = parse_signed(parser);
  if (number < INT32_MIN || number > INT32_MAX)
    fail_at(parser, position, "this number does not fit in 32 bits");
  return (uint32_t)number;
}

/* A constant of 64 bits, or of as many more as the number needs. */
static Metadata parse_any_integer(Parser *parser, OpenNode *node) {
  Module *module = parser->module;
  Integer number = parse_integer(parser);
  node->has_negative_value = integer_is_negative(number);
  uint32_t width = MAX(integer_needed_width(number, AS_SIGNED), 64U);
  number = integer_resize(&module->scratch, number, width, AS_SIGNED);
  return metadata_constant(module,
                           constant_from_words(module, type_integer(module, width), integer_words(&number)));
}

static Metadata parse_bound(Parser *parser, DebugFieldKind kind) {
  Module *module = parser->module;
  uint64_t bits = kind == FIELD_SIZE ? parse_unsigned(parser, UINT64_MAX) : (uint64_t)parse_signed(parser);
  if (kind == FIELD_EXPRESSION_BOUND) return debug_expression(module, (uint64_t[]){DW_OP_consts, bits}, 2);
  return kind == FIELD_SIZE && !bits ? NO_METADATA
                                     : metadata_constant(module, small_integer(parser, TYPE_I64, bits));
}

static Metadata parse_string_field(Parser *parser, const DebugField *field) {
  if (!at(parser, TOKEN_STRING)) fail_expecting(parser, "a string");
  String text = token_of(parser)->text;
  Metadata string =
      text.length || field->rules & FIELD_KEEPS_EMPTY ? metadata_string(parser->module, text) : NO_METADATA;
  advance(parser);
  return string;
}

static uint32_t parse_field_value(Parser *parser, OpenNode *node, const DebugField *field) {
  switch (field->kind) {
  case FIELD_UNSIGNED: return (uint32_t)parse_unsigned(parser, field->limit ? field->limit : UINT32_MAX);
  case FIELD_SIGNED: return parse_int32(parser);
  case FIELD_BOOL: return parse_bool(parser);
  case FIELD_KEYWORD: return parse_keyword_or_number(parser, field->keywords);
  case FIELD_FLAGS: return parse_flag_set(parser, field->keywords);
  case FIELD_STRING: return parse_string_field(parser, field);
  case FIELD_INTEGER: return parse_any_integer(parser, node);
  default:
    if (field->kind != FIELD_NODE && at(parser, TOKEN_INTEGER)) return parse_bound(parser, field->kind);
    return accept_word(parser, "null") ? NO_METADATA : parse_metadata(parser);
  }
}

/* ---- Fields ---- */

static void parse_field(Parser *parser, OpenNode *node, const DebugField *field) {
  if (is_given(node, field->position)) fail(parser, "'%s' is given twice", field->keyword.bytes);
  node->given |= UINT64_C(1) << field->position;
  advance(parser);
  const char *position = here(parser);
  if (field->kind == FIELD_LIST) {
    parse_tuple_operands(parser);
  } else if (field->kind == FIELD_WIDE) {
    uint64_t number = parse_unsigned(parser, UINT64_MAX);
    *field_at(parser, node, field->position) = (uint32_t)number;
    *field_at(parser, node, field->position + 1U) = (uint32_t)(number >> 32);
  } else {
    uint32_t value = parse_field_value(parser, node, field);
    if (!value && field->rules & FIELD_NOT_NULL)
      fail_at(parser, position, "'%s' cannot be null or empty", field->keyword.bytes);
    *field_at(parser, node, field->position) = value;
  }
}

static bool accept_old_subprogram_field(Parser *parser, OpenNode *node) {
  static const char *const keywords[] = {"isLocal", "isDefinition", "isOptimized", "virtuality"};
  static const uint32_t masks[] = {DISPFlagLocalToUnit, DISPFlagDefinition, DISPFlagOptimized,
                                   DISPFlagVirtual | DISPFlagPureVirtual};
  int found = find_keyword(token_of(parser)->text, keywords, COUNT_OF(keywords));
  if (node->kind != METADATA_SUBPROGRAM || found == NO_KEYWORD) return false;
  advance(parser);
  uint32_t mask = masks[found];
  uint32_t flags = is_power_of_two(mask) ? parse_bool(parser) * mask
                                         : parse_keyword_or_number(parser, KEYWORDS_DWARF_VIRTUALITY);
  node->old_flags = (node->old_flags & ~mask) | flags;
  return true;
}

static void parse_fields(Parser *parser, OpenNode *node) {
  const DebugField *expected = debug_node_table[node->kind].fields;
  for (uint32_t count = 0; list_continues(parser, count, ')'); count++) {
    if (!at(parser, TOKEN_LABEL) || token_of(parser)->is_numbered)
      fail_expecting(parser, "the name of a field");
    /* Fields nearly always come in the order of the schema. */
    String keyword = token_of(parser)->text;
    const DebugField *field = expected;
    while (field->keyword.length && !(field->keyword.length == keyword.length &&
                                      bytes_equal(field->keyword.bytes, keyword.bytes, keyword.length)))
      field++;
    if (field->keyword.length) expected = field + 1;
    else field = debug_field_find(node->kind, keyword);
    if (field) parse_field(parser, node, field);
    else if (!accept_old_subprogram_field(parser, node))
      fail(parser, "'!%s' has no field '%.*s'", debug_node_table[node->kind].keyword.bytes,
           STRING_ARGUMENTS(keyword));
  }
  FOR_EACH_DEBUG_FIELD (field, node->kind)
    if (field->rules & FIELD_REQUIRED && !is_given(node, field->position))
      fail_at(parser, node->position, "this node needs the field '%s'", field->keyword.bytes);
}

/* The rule about its fields together that the node breaks, or null. */
static const char *broken_rule(Parser *parser, const OpenNode *node, bool is_distinct) {
  switch (node->kind) {
  case METADATA_ASSIGN_ID: return is_distinct ? nullptr : "a !DIAssignID must be distinct";
  case METADATA_SUBPROGRAM:
    return is_distinct || !(*field_at(parser, node, DI_SUBPROGRAM_SP_FLAGS) & DISPFlagDefinition)
               ? nullptr
               : "a !DISubprogram that is a definition must be distinct";
  case METADATA_COMPILE_UNIT:
    if (is_given(node, DI_UNIT_LANGUAGE) == is_given(node, DI_UNIT_SOURCE_LANGUAGE_NAME))
      return "a !DICompileUnit needs either 'language' or 'sourceLanguageName'";
    if (is_given(node, DI_UNIT_LANGUAGE) && is_given(node, DI_UNIT_SOURCE_LANGUAGE_VERSION))
      return "'sourceLanguageVersion' needs 'sourceLanguageName'";
    return is_distinct ? nullptr : "a !DICompileUnit must be distinct";
  case METADATA_FILE:
    return is_given(node, DI_FILE_CHECKSUMKIND) == is_given(node, DI_FILE_CHECKSUM)
               ? nullptr
               : "'checksumkind' and 'checksum' go together";
  case METADATA_ENUMERATOR:
    return node->has_negative_value && *field_at(parser, node, DI_ENUMERATOR_IS_UNSIGNED)
               ? "an unsigned enumerator cannot be negative"
               : nullptr;
  default: return nullptr;
  }
}

static void parse_expression_elements(Parser *parser) {
  for (uint32_t count = 0; list_continues(parser, count, ')'); count++) {
    uint32_t named;
    bool is_named = accept_listed(parser, KEYWORDS_DWARF_OPERATION, &named) ||
                    accept_listed(parser, KEYWORDS_DWARF_ENCODING, &named);
    if (!is_named && at(parser, TOKEN_WORD)) fail_expecting(parser, "a DWARF operation or a number");
    uint64_t element = is_named ? named : parse_unsigned(parser, UINT64_MAX);
    stack_push(parser, (uint32_t)element);
    stack_push(parser, (uint32_t)(element >> 32));
  }
}

MetadataKind parse_debug_node(Parser *parser, bool is_distinct) {
  OpenNode node = {.kind = debug_kind_find(token_of(parser)->text),
                   .position = here(parser),
                   .base = parser->stack.count,
                   .old_flags = DISPFlagDefinition};
  if (at_text(parser, TOKEN_METADATA, "DIArgList"))
    fail(parser, "a !DIArgList can only be the location in a debug record");
  if (!node.kind) fail_expecting(parser, "a kind of debug information node");
  advance(parser);
  expect(parser, '(');
  if (node.kind == METADATA_EXPRESSION) {
    parse_expression_elements(parser);
    return node.kind;
  }
  array_reserve(&parser->arena, &parser->stack, MAX_DEBUG_POSITIONS);
  parser->stack.count += debug_fields_preset(node.kind, field_at(parser, &node, 0));
  parse_fields(parser, &node);
  if (node.kind == METADATA_SUBPROGRAM && !is_given(&node, DI_SUBPROGRAM_SP_FLAGS))
    *field_at(parser, &node, DI_SUBPROGRAM_SP_FLAGS) = node.old_flags;
  const char *rule = broken_rule(parser, &node, is_distinct);
  if (rule) fail_at(parser, node.position, "%s", rule);
  return node.kind;
}
