/* Blocks of metadata, and the lookup of metadata by number.
 *
 * A node that is mentioned before its record gets a reserved handle. A uniqued node is interned at once if
 * its operands are settled, as they are outside cycles in what LLVM writes; ir/uniquing.h takes the rest at
 * the end of the module. */
#include "bitcode/reader.h"

/* An entry of `nodes` with this bit is a position in the body's `local_metadata`. */
constexpr uint32_t IS_LOCAL = UINT32_C(1) << 31;

/* Lookup */

static inline uint32_t entry_numbered(Reader *reader, uint64_t number) {
  return reader->nodes.items[check_below(&reader->stream, number, reader->next_node, "metadata number")];
}

const LocalMetadata *local_metadata_numbered(Reader *reader, uint64_t number) {
  uint32_t entry = entry_numbered(reader, number);
  return entry & IS_LOCAL ? &reader->body.local_metadata.items[entry & ~IS_LOCAL] : nullptr;
}

Metadata metadata_numbered(Reader *reader, uint64_t number) {
  uint32_t entry = entry_numbered(reader, number);
  if (entry & IS_LOCAL) fail(reader, "metadata that wraps a function's value stands where it may not");
  return entry;
}

Metadata node_numbered(Reader *reader, uint64_t number) {
  Metadata node = metadata_numbered(reader, number);
  if (metadata_kind(reader->module, node) < METADATA_TUPLE) fail(reader, "expected a metadata node");
  return node;
}

static inline bool is_unsettled(const Reader *reader, Metadata node) {
  return node < reader->is_unsettled.count && reader->is_unsettled.items[node];
}

static Metadata reserve_node(Reader *reader) {
  Metadata node = metadata_reserve(reader->module);
  array_extend(&reader->arena, &reader->is_unsettled, (size_t)node + 1);
  reader->is_unsettled.items[node] = true;
  return node;
}

Metadata field_numbered(Reader *reader, uint64_t number) {
  if (number < reader->next_node) return metadata_numbered(reader, number);
  if (number - reader->next_node > stream_bits_left(&reader->stream))
    stream_fail_range(&reader->stream, number, "metadata number");
  array_extend(&reader->arena, &reader->nodes, number + 1);
  Metadata *node = &reader->nodes.items[number];
  return *node ? *node : (*node = reserve_node(reader));
}

Attachments take_attachments(Reader *reader) {
  StreamReader *stream = &reader->stream;
  Arena *scratch = &reader->module->scratch;
  ArenaMark mark = arena_mark(scratch);
  uint32_t count =
      check_below(stream, (operands_left(stream) + 1) / 2, ATTACHMENT_LIMIT + 1, "count of attachments");
  Attachment *items = arena_allocate(scratch, count * sizeof *items);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t number = take(stream);
    uint32_t kind = map_get(&reader->attachment_kinds, number);
    if (!kind) stream_fail_range(stream, number, "attachment kind");
    items[i] = (Attachment){kind - 1, node_numbered(reader, take(stream))};
  }
  Attachments attachments = attachments_from(reader->module, items, count);
  arena_release(scratch, mark);
  return attachments;
}

/* Definitions */

/* Bitcode holds each node once, so only the kinds that may be made again, by a pass or in line, are interned.
 */
static inline bool needs_interning(const MetadataRow *head) {
  return !head->is_distinct && (head->kind == METADATA_TUPLE || head->kind == METADATA_LOCATION ||
                                head->kind == METADATA_EXPRESSION);
}

Metadata settle_or_defer(Reader *reader, Metadata reserved, const MetadataRow *head, const uint32_t *fields) {
  Module *module = reader->module;
  bool is_interned = needs_interning(head), must_wait = false;
  for (uint32_t i = metadata_first_reference(head); is_interned && i < head->count; i++)
    must_wait |= is_unsettled(reader, fields[i]);
  if (!reserved && !is_interned)
    return (head->is_distinct ? metadata_distinct : metadata_novel)(module, head->kind, fields, head->count);
  if (!reserved && !must_wait) return metadata_uniqued(module, head->kind, fields, head->count);
  Metadata node = reserved ? reserved : reserve_node(reader);
  metadata_define(module, node, head->kind, head->is_distinct, fields, head->count);
  /* If it equals an interned node, its earlier mentions have to be redirected, so it waits as well. */
  reader->is_unsettled.items[node] = is_interned && (must_wait || metadata_adopt(module, node) != node);
  return node;
}

/* The handle that was reserved for the next number, or none. */
static inline Metadata reserved_for_next(const Reader *reader) {
  return reader->next_node < reader->nodes.count ? reader->nodes.items[reader->next_node] : NO_METADATA;
}

static inline void define_entry(Reader *reader, uint32_t entry) {
  if (reader->next_node == reader->nodes.count) array_push(&reader->arena, &reader->nodes, NO_METADATA);
  reader->nodes.items[reader->next_node++] = entry;
}

static void define_node(Reader *reader, MetadataKind kind, bool is_distinct, const uint32_t *fields,
                        uint32_t count) {
  MetadataRow head = {.kind = kind, .is_distinct = is_distinct, .count = count};
  define_entry(reader, settle_or_defer(reader, reserved_for_next(reader), &head, fields));
}

/* Strings and values. LLVM writes them before any node that holds them. */
static void define_leaf(Reader *reader, uint32_t entry) {
  if (reserved_for_next(reader)) fail(reader, "a string or a value comes after a node that holds it");
  define_entry(reader, entry);
}

static void define_local(Reader *reader, LocalMetadata local) {
  if (!reader->body.fn) fail(reader, "metadata outside a function wraps what is no constant");
  define_leaf(reader, IS_LOCAL | reader->body.local_metadata.count);
  array_push(&reader->arena, &reader->body.local_metadata, local);
}

/* Records */

static void read_strings(Reader *reader) {
  StreamReader *stream = &reader->stream;
  String blob = stream->blob;
  uint64_t count = take(stream), lengths_size = take(stream);
  if (lengths_size > blob.length || count > 8 * lengths_size / WIDTH_STRING_LENGTH)
    fail(reader, "the lengths of the metadata's strings are cut short");
  BitCursor lengths = {blob.bytes, lengths_size, 0};
  String rest = count ? string_skip(blob, lengths_size) : blob;
  for (uint64_t i = 0; i < count; i++) {
    uint64_t length = stream_read_variable(stream, &lengths, WIDTH_STRING_LENGTH);
    if (length > rest.length) fail(reader, "the metadata's strings are cut short");
    define_leaf(reader, metadata_string(reader->module, (String){rest.bytes, length}));
    rest = string_skip(rest, length);
  }
}

static void read_value(Reader *reader) {
  Type type = take_value_type(reader);
  uint32_t number = take_32(&reader->stream, "value number");
  ConstantEntry entry =
      number < reader->constants.count ? reader->constants.items[number] : (ConstantEntry){};
  /* An expression that needs an instruction is given up, since metadata never adds to the code. */
  if (entry.draft)
    define_leaf(reader, metadata_constant(reader->module, constant_poison(reader->module, type)));
  else if (entry.constant)
    define_leaf(reader, metadata_constant(reader->module, constant_numbered(reader, number)));
  else define_local(reader, (LocalMetadata){.type = type, .value = number});
}

static void read_argument_list(Reader *reader) {
  uint32_t count = operands_left(&reader->stream), *members = arena_new(&reader->arena, uint32_t, count);
  for (uint32_t i = 0; i < count; i++) {
    members[i] = take_32(&reader->stream, "metadata number");
    if (!local_metadata_numbered(reader, members[i]) &&
        !metadata_as_constant(reader->module, metadata_numbered(reader, members[i])))
      fail(reader, "a list of values holds a string or a node");
  }
  define_local(reader, (LocalMetadata){.is_list = true, .count = count, .members = members});
}

static void read_tuple(Reader *reader) {
  reader->handles.count = 0;
  while (operands_left(&reader->stream)) push_handle(reader, take_optional_field(reader));
  define_node(reader, METADATA_TUPLE, reader->stream.code == NODES_DISTINCT_TUPLE, reader->handles.items,
              reader->handles.count);
}

static void read_named_metadata(Reader *reader) {
  Module *module = reader->module;
  StreamReader *stream = &reader->stream;
  NamedMetadata named = {.name = take_symbol(reader)};
  if (!named.name || map_get(&reader->metadata_names, named.name))
    fail(reader, "a name of metadata is empty or repeated");
  map_set(&reader->arena, &reader->metadata_names, named.name, true);
  if (!stream_next_record(stream) || stream->code != NODES_NAMED)
    fail(reader, "a name of metadata names nothing");
  while (operands_left(stream))
    array_push(&module->arena, &named.operands, node_numbered(reader, take(stream)));
  array_push(&module->arena, &module->named_metadata, named);
}

static void read_global_attachments(Reader *reader) {
  const ConstantRow *address = constant_row(reader->module, constant_numbered(reader, take(&reader->stream)));
  if (address->kind != CONSTANT_GLOBAL) fail(reader, "expected the address of a global");
  global_row(reader->module, address->global)->attachments = take_attachments(reader);
}

static void read_metadata_record(Reader *reader) {
  switch (reader->stream.code) {
  case NODES_STRINGS: read_strings(reader); break;
  case NODES_VALUE: read_value(reader); break;
  case NODES_ARGUMENT_LIST: read_argument_list(reader); break;
  case NODES_TUPLE:
  case NODES_DISTINCT_TUPLE: read_tuple(reader); break;
  case NODES_NAME: read_named_metadata(reader); break;
  case NODES_GLOBAL_ATTACHMENTS: read_global_attachments(reader); break;
  case NODES_INDEX_OFFSET:
  case NODES_INDEX: break; /* For readers that load one node at a time. */
  default: {
    bool is_distinct;
    MetadataKind kind = take_debug_node(reader, &is_distinct);
    define_node(reader, kind, is_distinct, reader->handles.items, reader->handles.count);
  }
  }
}

void bitcode_read_metadata(Reader *reader) {
  for (stream_enter(&reader->stream); stream_next_record(&reader->stream);) read_metadata_record(reader);
  if (reader->next_node < reader->nodes.count) fail(reader, "metadata is mentioned, but never defined");
}

void bitcode_read_attachment_kinds(Reader *reader) {
  StreamReader *stream = &reader->stream;
  for (stream_enter(stream); stream_next_record(stream);) {
    if (stream->code != NODES_ATTACHMENT_KIND) fail_on_code(reader, "an attachment kind");
    uint64_t number = take(stream);
    Symbol name = take_symbol(reader);
    if (!name) fail(reader, "an attachment kind has no name");
    map_set(&reader->arena, &reader->attachment_kinds, number, attachment_kind(reader->module, name) + 1);
  }
}
