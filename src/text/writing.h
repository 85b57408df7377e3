/* What the parts of the text writer share.
 *
 * Output is mostly the same few words again and again, so each type, constant operand, name and attribute set
 * is spelt once, into `spellings`, and copied from there. Numbers for metadata and attribute groups are
 * handed out at first mention, which is LLVM's order too.
 *
 * Nothing here assumes valid IR. Only types and constants are written by recursion, and the readers limit how
 * deeply those nest. */
#pragma once

#include "ir/local_names.h"
#include "ir/metadata_walk.h"
#include "support/buffer.h"

/* A run of `Writer.spellings`. One of length 0 has not been spelt yet. */
typedef struct Spelling {
  uint32_t start, length;
} Spelling;

typedef Array(Spelling) SpellingArray;

typedef struct WritePattern WritePattern;

typedef struct Writer {
  Module *module;
  Arena arena;
  Buffer *out; /* The destination, or `spellings` while something is being spelt. */
  Buffer spellings, draft;

  /* By handle or number. */
  SpellingArray types, constants, attribute_sets, attribute_comments, attachment_kinds;
  SpellingArray debug_fields;
  SpellingArray local_names, local_numbers; /* %name by Symbol, and %N by N. */
  Map block_addresses;                      /* From the Constant to 1 + its place in `taken_blocks`. */
  SpellingArray taken_blocks;

  Array(const WritePattern *)patterns;
  HashSet patterns_by_outline; /* Positions in `patterns`, from 1. */

  /* These hold the number plus one. */
  Map global_numbers, struct_numbers;
  uint32_t *metadata_numbers; /* By Metadata. */
  IndexArray group_numbers;   /* By AttributeSet. */

  MetadataWalk metadata_walk;
  MetadataArray numbered_metadata;
  Array(AttributeSet) groups;

  Function *fn; /* The function whose values `values` spells. */
  SpellingArray values;
  LocalNames unique_names;
} Writer;

static inline void put(Writer *writer, String text) { buffer_add(writer->out, text); }
static inline void put_text(Writer *writer, const char *text) { buffer_add_text(writer->out, text); }
static inline void put_char(Writer *writer, char character) { buffer_add_char(writer->out, character); }
static inline void put_number(Writer *writer, uint64_t number) { buffer_add_unsigned(writer->out, number); }
/* Goes before each item of a list. */
static inline void put_comma(Writer *writer, uint64_t position) {
  if (position) put_text(writer, ", ");
}

/* Most spellings are this short, and are copied in one step together with whatever follows them. */
enum { SHORT_SPELLING = 32 };

static inline void put_spelling(Writer *writer, Spelling spelling) {
  Buffer *out = writer->out;
  char *room = buffer_reserve(out, (size_t)spelling.length + SHORT_SPELLING);
  const char *bytes = writer->spellings.bytes + spelling.start;
  char piece[SHORT_SPELLING]; /* The source and the room may be that close. */
  out->length += spelling.length;
  memcpy(piece, bytes, sizeof piece);
  memcpy(room, piece, sizeof piece);
  if (spelling.length > SHORT_SPELLING) memcpy(room, bytes, spelling.length);
}

static inline Spelling spelling_if_any(const SpellingArray *cache, uint32_t handle) {
  return handle < cache->count ? cache->items[handle] : (Spelling){};
}

/* write_spelling.c */

Spelling spelling_keep(Writer *writer, String text);

typedef void SpellFunction(Writer *writer, uint32_t handle);
Spelling spelling_add(Writer *writer, SpellingArray *cache, uint32_t handle, SpellFunction *spell);
void put_uncached(Writer *writer, SpellingArray *cache, uint32_t handle, SpellFunction *spell);

/* The entry of a cache, which `spell` writes if it is not there yet. */
static inline Spelling spelling_of(Writer *writer, SpellingArray *cache, uint32_t handle,
                                   SpellFunction *spell) {
  Spelling known = spelling_if_any(cache, handle);
  return known.length ? known : spelling_add(writer, cache, handle, spell);
}

static inline void put_cached(Writer *writer, SpellingArray *cache, uint32_t handle, SpellFunction *spell) {
  Spelling known = spelling_if_any(cache, handle);
  if (known.length) put_spelling(writer, known);
  else put_uncached(writer, cache, handle, spell);
}

void put_quoted(Writer *writer, String text);
/* A name after its sigil, in quotes if it needs them. */
void put_name(Writer *writer, char sigil, Symbol name);
/* !name, for named metadata and kinds of attachment. */
void put_metadata_name(Writer *writer, Symbol name);
/* `before` and the quoted text, unless the text is empty. */
void put_option(Writer *writer, const char *before, Symbol text);
/* Writes the words for a set, apart by `separator`, and returns the bits that have none. */
uint32_t put_keyword_set(Writer *writer, KeywordTable table, uint32_t bits, const char *separator);

/* write_types.c */

void spell_type(Writer *writer, uint32_t type);
static inline void put_type(Writer *writer, Type type) {
  put_cached(writer, &writer->types, type, spell_type);
}
/* " addrspace(N)" */
void put_address_space(Writer *writer, uint32_t address_space);
/* Defines the identified structs that the module uses. */
void put_struct_definitions(Writer *writer);

/* write_constants.c */

void spell_constant(Writer *writer, uint32_t constant);
void put_typed_constant(Writer *writer, Constant constant);
void put_global_name(Writer *writer, Global global);
/* Each with a space before it. */
void put_flags(Writer *writer, Flags flags);
void put_shuffle_mask(Writer *writer, Constant mask);

/* write_attributes.c */

/* These write a space first, or else nothing at all. */
void put_attributes(Writer *writer, AttributeSet set);
void put_attribute_group_number(Writer *writer, AttributeSet set);
void put_calling_convention(Writer *writer, uint32_t convention);

uint32_t attribute_group_number(Writer *writer, AttributeSet set);
void put_attribute_comment(Writer *writer, AttributeSet set);
void put_attribute_groups(Writer *writer);

/* write_metadata.c */

void number_metadata(Writer *writer, Metadata root);
void put_metadata(Writer *writer, Metadata metadata);
void put_attachments(Writer *writer, Attachments attachments, const char *separator);
/* What follows `!N = `. */
void put_metadata_node(Writer *writer, Metadata node);
void put_metadata_definitions(Writer *writer);

/* write_function.c */

/* Makes the function current, and spells its arguments, labels and instructions. */
void spell_locals(Writer *writer, Function *fn);
void put_instruction(Writer *writer, Value instruction);
/* What stands between an instruction's result and its attachments. */
void put_operation(Writer *writer, Value instruction);
void put_unspelt_value(Writer *writer, Value value);

static inline void put_value(Writer *writer, Value value) {
  Spelling known = spelling_if_any(&writer->values, value);
  if (known.length) put_spelling(writer, known);
  else put_unspelt_value(writer, value);
}

/* From the opening brace on. */
void put_body(Writer *writer);

/* write_patterns.c */

void put_operation_quickly(Writer *writer, Value instruction);
