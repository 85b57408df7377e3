/* The abbreviations that the writer offers. They bear only on size and speed: a record that fits none of
 * them is written plainly. */
#include "bitcode/writer.h"

/* clang-format off */
#define IS(number) {ENCODING_LITERAL, number}
#define BITS(width) {ENCODING_FIXED, width}
#define CHUNKS(width) {ENCODING_VARIABLE, width}
#define MANY {ENCODING_ARRAY, 0}
#define BLOB {ENCODING_BLOB, 0}

#define VALUE CHUNKS(6)
#define TYPE CHUNKS(6)
#define BLOCK CHUNKS(6)
#define NODE CHUNKS(8)
#define TEXT MANY, BITS(8)

#define LIST_OF(T, ...) sizeof((T[]){__VA_ARGS__}) / sizeof(T), (const T[]){__VA_ARGS__}
#define RECORD(code, ...) {LIST_OF(AbbreviationField, IS(code), __VA_ARGS__)}
#define EMPTY_RECORD(code) {LIST_OF(AbbreviationField, IS(code))}
#define ABBREVIATIONS(list) COUNT_OF(list), list

static const Abbreviation identification[] = {RECORD(IDENTIFICATION_PRODUCER, TEXT)};
static const Abbreviation string_table[] = {RECORD(TABLE_ENTRY, BLOB)};
static const Abbreviation attachment_kinds[] = {RECORD(NODES_ATTACHMENT_KIND, CHUNKS(7), TEXT)};
static const Abbreviation attachments[] = {RECORD(NODES_ATTACHMENTS, CHUNKS(8), CHUNKS(4), NODE)};
static const Abbreviation names[] = {
  RECORD(NAME_OF_VALUE, CHUNKS(8), TEXT),
  RECORD(NAME_OF_BLOCK, BLOCK, TEXT),
};

static const Abbreviation types[] = {
  RECORD(TYPES_NAME, TEXT),
  RECORD(TYPES_IDENTIFIED_STRUCT, BITS(1), MANY, TYPE),
  RECORD(TYPES_FUNCTION, BITS(1), MANY, TYPE),
};

static const Abbreviation constants[] = {
  RECORD(CONSTANTS_SET_TYPE, TYPE),
  RECORD(CONSTANTS_INTEGER, CHUNKS(8)),
  RECORD(CONSTANTS_AGGREGATE, MANY, CHUNKS(8)),
  RECORD(CONSTANTS_STRING, TEXT),
  RECORD(CONSTANTS_TERMINATED_STRING, TEXT),
};

static const Abbreviation metadata[] = {
  RECORD(NODES_STRINGS, CHUNKS(6), CHUNKS(6), BLOB),
  RECORD(NODES_VALUE, TYPE, CHUNKS(8)),
  RECORD(NODES_TUPLE, MANY, NODE),
  RECORD(NODES_LOCATION, BITS(1), CHUNKS(8), CHUNKS(7), NODE, NODE, IS(0), CHUNKS(6), CHUNKS(2)),
};

static const Abbreviation body[] = {
  RECORD(BODY_BLOCK_COUNT, BLOCK),
  RECORD(BODY_LOAD, VALUE, TYPE, BITS(3), IS(0)),
  RECORD(BODY_STORE, VALUE, VALUE, BITS(3), IS(0)),
  RECORD(BODY_ALLOCA, TYPE, TYPE, CHUNKS(8), BITS(7)),
  RECORD(BODY_GEP, BITS(3), TYPE, MANY, VALUE),
  RECORD(BODY_CALL, CHUNKS(6), IS(CALL_HAS_TYPE), TYPE, CHUNKS(8), MANY, VALUE),
  RECORD(BODY_CALL, CHUNKS(6), BITS(18), MANY, VALUE),
  RECORD(BODY_INVOKE, CHUNKS(6), BITS(14), MANY, VALUE),
  RECORD(BODY_BINARY, VALUE, VALUE, BITS(4)),
  RECORD(BODY_BINARY, VALUE, VALUE, BITS(4), CHUNKS(3)),
  RECORD(BODY_CAST, VALUE, TYPE, BITS(4)),
  RECORD(BODY_CAST, VALUE, TYPE, BITS(4), CHUNKS(3)),
  RECORD(BODY_COMPARE, VALUE, VALUE, BITS(6)),
  RECORD(BODY_SELECT, VALUE, VALUE, VALUE),
  RECORD(BODY_EXTRACTVALUE, VALUE, BITS(2)),
  RECORD(BODY_PHI, TYPE, MANY, VALUE),
  RECORD(BODY_BRANCH, BLOCK),
  RECORD(BODY_BRANCH, BLOCK, BLOCK, VALUE),
  EMPTY_RECORD(BODY_RET),
  RECORD(BODY_RET, VALUE),
  EMPTY_RECORD(BODY_UNREACHABLE),
  RECORD(BODY_LOCATION, CHUNKS(8), CHUNKS(7), NODE, NODE, IS(0), IS(0), IS(0)),
  RECORD(BODY_LOCATION, CHUNKS(8), CHUNKS(7), NODE, NODE, IS(0), CHUNKS(6), BITS(3)),
  EMPTY_RECORD(BODY_SAME_LOCATION),
  RECORD(BODY_DEBUG_DIRECT_VALUE, NODE, NODE, NODE, VALUE),
  RECORD(BODY_DEBUG_VALUE, NODE, NODE, NODE, NODE),
  RECORD(BODY_DEBUG_DECLARE, NODE, NODE, NODE, NODE),
  RECORD(BODY_DEBUG_ASSIGN, NODE, NODE, NODE, NODE, NODE, NODE, NODE),
};

/* The width of identifiers, and whether the block is repeated. */
const BlockFormat block_formats[BLOCK_ID_LIMIT] = {
  [BLOCK_INFO]             = {.id_width = 2},
  [BLOCK_MODULE]           = {.id_width = 2},
  [BLOCK_ATTRIBUTE_LISTS]  = {.id_width = 2},
  [BLOCK_ATTRIBUTE_GROUPS] = {.id_width = 2},
  [BLOCK_BUNDLE_TAGS]      = {.id_width = 2},
  [BLOCK_SYNC_SCOPES]      = {.id_width = 2},
  [BLOCK_IDENTIFICATION]   = {3, false, ABBREVIATIONS(identification)},
  [BLOCK_STRING_TABLE]     = {3, false, ABBREVIATIONS(string_table)},
  [BLOCK_ATTACHMENT_KINDS] = {3, false, ABBREVIATIONS(attachment_kinds)},
  [BLOCK_TYPES]            = {3, false, ABBREVIATIONS(types)},
  [BLOCK_CONSTANTS]        = {4, false, ABBREVIATIONS(constants)},
  [BLOCK_METADATA]         = {3, true, ABBREVIATIONS(metadata)},
  [BLOCK_FUNCTION]         = {5, true, ABBREVIATIONS(body)},
  [BLOCK_NAMES]            = {3, true, ABBREVIATIONS(names)},
  [BLOCK_ATTACHMENTS]      = {3, true, ABBREVIATIONS(attachments)},
};
/* clang-format on */
