/* The bitstream container, which knows nothing of IR: see "LLVM Bitcode File Format".
 *
 * A stream is a tree of blocks, which hold records: a code and a list of numbers. Each entry begins with an
 * identifier that is built in, or that names an abbreviation: a template for the bits of a record. */
#pragma once

#include "support/base.h"

enum { ID_END_BLOCK, ID_ENTER_BLOCK, ID_DEFINE_ABBREVIATION, ID_PLAIN_RECORD, ID_FIRST_ABBREVIATION };

/* The widths of the container's own fields. All but the last three are variable. */
enum {
  WIDTH_BLOCK_ID = 8,
  WIDTH_ID_WIDTH = 4,
  WIDTH_OPERAND = 6,
  WIDTH_ABBREVIATION_LENGTH = 5,
  WIDTH_LITERAL = 8,
  WIDTH_WIDTH = 5,
  WIDTH_ENCODING = 3,
  WIDTH_OUTERMOST_ID = 2,
  WIDTH_WORD = 32,
};

/* The block that gives abbreviations to all blocks of another kind, and its record that names the kind. */
enum { BLOCK_INFO = 0, INFO_SELECT_BLOCK = 1 };

/* Only blocks of known kinds are entered, so these are set by this code, and not by its input. */
enum { MAX_BLOCK_DEPTH = 4, BLOCK_ID_LIMIT = 27 };

typedef enum Encoding : uint8_t {
  ENCODING_LITERAL,
  ENCODING_FIXED,
  ENCODING_VARIABLE, /* In chunks whose top bit says that another follows. */
  ENCODING_ARRAY,    /* A count, and then elements as the next and last field says. */
  ENCODING_CHAR6,
  ENCODING_BLOB,
} Encoding;

/* One field of an abbreviation. The first gives the record's code. */
typedef struct AbbreviationField {
  Encoding encoding;
  uint64_t value; /* The literal, or the width. */
} AbbreviationField;

typedef struct Abbreviation {
  uint32_t count;
  const AbbreviationField *fields;
} Abbreviation;

/* Converts between the host's byte order and the stream's, which is little-endian. */
static inline uint64_t little_endian(uint64_t word) {
  return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}
