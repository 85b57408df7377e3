/* What the parts of the bitcode writer share.
 *
 * Records name everything by number. Constants and metadata are numbered by one survey before anything is
 * written, and are all written at the level of the module, each once; a function adds only its arguments, its
 * instructions and the metadata that wraps them. Types, attributes and tags take their numbers as records
 * first mention them. Their tables have to come first in the file, so they are written last, to a stream of
 * their own. Only what the module uses is written. */
#pragma once

#include "bitcode/codes.h"
#include "bitcode/debug_layout.h"
#include "bitcode/stream_writer.h"
#include "ir/ir.h"

/* Gives handles of one kind consecutive numbers. */
typedef struct Enumeration {
  IndexArray handles; /* By number. */
  IndexArray numbers; /* By handle: the number plus one, or 0. */
} Enumeration;

typedef struct Writer {
  Module *module;
  Arena arena;
  StreamWriter stream;

  Enumeration values; /* Of Constants: the addresses of the globals, and then the rest. */
  uint32_t global_count;
  Enumeration metadata; /* Strings, constants, distinct nodes, and uniqued nodes after their operands. */
  Map block_numbers;    /* By function and block, for those whose address is taken. */
  Enumeration types, attribute_lists, bundle_tags, sync_scopes;
  const DebugLayout *debug_layouts[METADATA_KIND_COUNT];
} Writer;

static inline bool is_enumerated(const Enumeration *enumeration, uint32_t handle) {
  return handle < enumeration->numbers.count && enumeration->numbers.items[handle];
}

static inline uint32_t number_in(const Enumeration *enumeration, uint32_t handle) {
  assert(is_enumerated(enumeration, handle));
  return enumeration->numbers.items[handle] - 1;
}

/* ---- enumerate.c ---- */

void enumerate_new(Writer *writer, Enumeration *enumeration, uint32_t handle);
/* Its members come before it. */
void enumerate_new_type(Writer *writer, Type type);
/* Numbers the globals, constants and metadata. */
void enumerate_module(Writer *writer);
/* The constant itself, or an equal one that bitcode has a record for. */
const ConstantRow *storable_constant(Module *module, Constant constant);
/* What a CONSTANT_METADATA holds; `!{}` if that was an erased global. */
Metadata storable_argument(Module *module, Constant argument);

static inline uint32_t enumerate(Writer *writer, Enumeration *enumeration, uint32_t handle) {
  if (!is_enumerated(enumeration, handle)) enumerate_new(writer, enumeration, handle);
  return number_in(enumeration, handle);
}

static inline uint32_t enumerate_type(Writer *writer, Type type) {
  if (!is_enumerated(&writer->types, type)) enumerate_new_type(writer, type);
  return number_in(&writer->types, type);
}

static inline void put_type(Writer *writer, Type type) { put(&writer->stream, enumerate_type(writer, type)); }

static inline void put_attributes(Writer *writer, AttributeList list) {
  put(&writer->stream, list ? enumerate(writer, &writer->attribute_lists, list) + 1 : 0);
}

static inline void put_constant(Writer *writer, Constant constant) {
  put(&writer->stream, number_in(&writer->values, constant));
}

static inline void put_node(Writer *writer, Metadata node) {
  put(&writer->stream, number_in(&writer->metadata, node));
}

/* Null is 0, and so is metadata that mentions an erased global. */
static inline void put_optional_node(Writer *writer, Metadata node) {
  put(&writer->stream, is_enumerated(&writer->metadata, node) ? number_in(&writer->metadata, node) + 1 : 0);
}

/* ---- The other parts, each in the file of its name ---- */

/* By block. */
extern const BlockFormat block_formats[BLOCK_ID_LIMIT];

/* The tables of types, attributes, bundle tags and synchronization scopes. */
void bitcode_write_tables(Writer *writer);

void bitcode_write_constants(Writer *writer);
/* How many words an integer has, less the zeros at the top; and those words. */
uint32_t significant_word_count(const ConstantRow *integer);
void put_significant_words(Writer *writer, const ConstantRow *integer);
/* An element of an array of integers and the next one, without their width. */
void put_bounds(Writer *writer, Constant bounds, uint64_t position);
/* Their width, and the two elements of the array. */
void put_width_and_bounds(Writer *writer, Constant bounds);

void bitcode_write_metadata(Writer *writer);
void put_attachment_pairs(Writer *writer, Attachments attachments);

void bitcode_write_functions(Writer *writer);
