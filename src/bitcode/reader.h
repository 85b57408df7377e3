/* What the parts of the bitcode reader share.
 *
 * The reader makes one pass and builds the module as it goes. Each `take_` function consumes operands of the
 * current record, and checks them before the IR core sees them; each `read_` function handles a whole record
 * or block. The first fault ends the work through `longjmp`, and the module's heap still owns everything.
 *
 * Values and metadata are numbered through the module, and each function goes on from where the module's
 * numbers end. */
#pragma once

#include "bitcode/codes.h"
#include "bitcode/debug_layout.h"
#include "bitcode/stream_reader.h"
#include "ir/ir.h"
#include "ir/typing.h"

/* How much there is to a type or a constant when it is spelled out. Records can share their parts, so a short
 * file could otherwise describe something that takes for ever to walk or print. */
typedef struct Extent {
  uint32_t depth, size;
} Extent;

/* A constant with operands, which may come later in its block. It remains a draft if it is an expression that
 * LLVM 22 has only as an instruction. */
typedef struct Draft {
  ConstantKind kind;
  Operation operation; /* Its type is set for all kinds. */
  Constant in_range;
  uint32_t block; /* Of a CONSTANT_BLOCK_ADDRESS. */
  uint32_t count;
  const uint32_t *operands; /* Value numbers. */
  uint64_t start;           /* Of its record. */
} Draft;

typedef struct ConstantEntry {
  Constant constant;
  Extent extent; /* Its depth is 0 until it is finished. */
  const Draft *draft;
} ConstantEntry;

/* A `blockaddress` that waits for its function's blocks. */
typedef struct BlockRequest {
  Constant address;
  uint32_t block;
  uint32_t previous; /* For the same function, counted from 1. */
} BlockRequest;

/* Metadata that mentions a function's values: one of them, or a list of metadata that each wrap one. */
typedef struct LocalMetadata {
  bool is_list;
  Type type;
  uint32_t value;
  uint32_t count;
  const uint32_t *members;
} LocalMetadata;

/* A location that waits for the end of its function, so that all of them can be fetched together. */
typedef struct PendingLocation {
  Value instruction;
  Record record;                               /* If there is no instruction. */
  uint32_t fields[DI_LOCATION_INLINED_AT + 1]; /* Without a scope, it is the same as the one before. */
} PendingLocation;

/* The function whose body is being read. Block N of the file is Block N + 1. */
typedef struct BodyReader {
  Function *fn, workspace;
  Block block;
  uint32_t block_count;
  uint32_t placeholder_count;
  uint32_t first_value;
  IndexArray borrowed;     /* The module's values that have a row in this function. */
  ValueArray instructions; /* In order. A debug intrinsic, which becomes a record, is NO_VALUE. */
  Record intrinsic_record; /* What the latest of those became. */
  Array(PendingLocation) locations;
  Value last_expansion; /* Of an old constant expression. */
  Array(LocalMetadata) local_metadata;

  /* The parts of the current instruction. */
  ValueArray operands, bundle_inputs;
  Array(TypedOperand) typed_operands;
  Array(Bundle) bundles;
} BodyReader;

typedef struct Reader {
  StreamReader stream;
  Module *module;
  Arena arena;        /* Lives as long as the reader. */
  unsigned release;   /* Of the LLVM that wrote the file. */
  uint32_t allowance; /* See `charge_allowance`. It also bounds the size of each Extent. */
  uint64_t charged;

  TypeArray types;
  Array(AttributeList) attribute_lists;
  Array(Symbol) bundle_tags, sync_scopes;
  Map attachment_kinds; /* Each plus one. */

  uint32_t next_value;
  Array(ConstantEntry) constants; /* By value number. */
  ValueArray values; /* By value number, in the current function; placeholders lie ahead. */
  Array(BlockRequest) block_requests;
  Map last_block_request, block_addresses;

  uint32_t next_node;
  MetadataArray nodes; /* By number; reserved handles lie ahead. See read_metadata.c. */
  Array(bool) is_unsettled; /* By Metadata. */
  Map metadata_names;
  const DebugLayout *debug_layouts[DEBUG_CODE_LIMIT];

  IndexArray handles; /* Scratch, for the parts of one type, constant or node. */
  BodyReader body;
} Reader;

#define fail(reader, ...) stream_fail(&(reader)->stream, __VA_ARGS__)
/* For a record that this reader does not know. */
[[noreturn]] void fail_on_code(Reader *reader, const char *what);

/* Accounts for memory that a few bits of input can ask for. The total is in proportion to the file. */
void charge_allowance(Reader *reader, uint64_t bytes);
/* Adds a part to the extent of a whole, which starts as {1, 1}. */
void extent_add(Reader *reader, Extent *whole, Extent part);

static inline Symbol take_symbol(Reader *reader) {
  return symbol_intern(reader->module, take_text(&reader->stream));
}

static inline void push_handle(Reader *reader, uint32_t handle) {
  array_push(&reader->arena, &reader->handles, handle);
}

/* ---- read_types.c ---- */

void bitcode_read_types(Reader *reader);

static inline Type take_type(Reader *reader) {
  return reader->types.items[take_below(&reader->stream, reader->types.count, "type number")];
}

/* One that a constant or an instruction's result may have. */
Type take_value_type(Reader *reader);
Type take_function_type(Reader *reader);

/* ---- read_attributes.c ---- */

typedef struct AttributeGroups {
  Map sets, slots; /* By the group's number; the sets are plus one. */
} AttributeGroups;

void bitcode_read_attribute_groups(Reader *reader, AttributeGroups *groups);
void bitcode_read_attribute_lists(Reader *reader, const AttributeGroups *groups);

static inline AttributeList take_attributes(Reader *reader) {
  uint32_t number = take_optional_below(&reader->stream, reader->attribute_lists.count + 1, "attribute list");
  return number ? reader->attribute_lists.items[number - 1] : NO_ATTRIBUTE_LIST;
}

/* ---- read_constants.c ---- */

/* Gives the next value number to a global's address, or to another constant without operands. */
void define_constant(Reader *reader, Constant constant);
void bitcode_read_constants(Reader *reader);
/* Fails if the number is not that of a finished constant. */
Constant constant_numbered(Reader *reader, uint64_t number);
/* Call it once the current function has its blocks. */
void bind_requested_blocks(Reader *reader);

Type take_integer_type(Reader *reader);
/* An integer of any width, from as many of its low words. */
Constant take_words(Reader *reader, Type type, uint64_t count);
/* Pushes both bounds of a range onto `handles`. */
void take_bounds(Reader *reader, Type type);
/* A width and two bounds, as an array. */
Constant take_range(Reader *reader);

/* ---- read_metadata.c and read_debug_nodes.c ---- */

void bitcode_read_attachment_kinds(Reader *reader);
void bitcode_read_metadata(Reader *reader);
/* Null for metadata that is not local to the function. Fails unless the number is defined. */
const LocalMetadata *local_metadata_numbered(Reader *reader, uint64_t number);
/* Any metadata that is defined, and not local. */
Metadata metadata_numbered(Reader *reader, uint64_t number);
/* Likewise, but not a string or a constant. */
Metadata node_numbered(Reader *reader, uint64_t number);
/* For a node's field: it may be defined later. */
Metadata field_numbered(Reader *reader, uint64_t number);
/* Makes a node, under a reserved handle if there is one. It is interned now if its operands allow that. */
Metadata settle_or_defer(Reader *reader, Metadata reserved, const MetadataRow *head, const uint32_t *fields);
/* The rest of the record. */
Attachments take_attachments(Reader *reader);

static inline Metadata take_optional_field(Reader *reader) {
  uint64_t stored = take(&reader->stream);
  return stored ? field_numbered(reader, stored - 1) : NO_METADATA;
}

/* Leaves the node's fields in `handles`. */
MetadataKind take_debug_node(Reader *reader, bool *is_distinct);

/* ---- read_function.c and read_instruction.c ---- */

void bitcode_read_function(Reader *reader, Global global);
/* Sets the predicate, and returns the opcode that it belongs to. */
Opcode take_predicate(Reader *reader, Operation *operation);
