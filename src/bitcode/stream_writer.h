/* Writes a bitstream into memory, where the length of each block is filled in as it ends.
 *
 * The caller puts a record's operands, and then names its code. The stream uses the first abbreviation for
 * that code that the operands fit, or none, so no choice of abbreviations can change what a reader sees. */
#pragma once

#include "bitcode/stream.h"
#include "support/array.h"
#include "support/buffer.h"

enum { ABBREVIATED_CODE_LIMIT = 72 };

typedef Array(String) StringArray;

/* How one kind of block is written. */
typedef struct BlockFormat {
  unsigned id_width;
  bool is_repeated; /* Its abbreviations are defined once, in the block information. */
  uint32_t abbreviation_count;
  const Abbreviation *abbreviations; /* Each begins with a literal code; those for one code are adjacent. */
} BlockFormat;

/* The end of the output. The `count` bits of an unfinished byte are in `bits`. */
typedef struct BitSink {
  char *next;
  uint64_t bits;
  unsigned count;
} BitSink;

typedef struct WriteScope {
  uint32_t block;
  unsigned id_width;
  char *length_word;
  size_t start; /* The offset of its first byte after that word. */
} WriteScope;

typedef struct StreamWriter {
  Arena *arena;
  const BlockFormat *formats; /* By block. */
  /* By block and code: one more than the index of the first abbreviation, or 0. */
  uint8_t first_abbreviation[BLOCK_ID_LIMIT][ABBREVIATED_CODE_LIMIT];
  /* The output is in pieces that never move. */
  StringArray full_pieces;
  size_t full_size;
  char *piece, *piece_end;
  BitSink sink;
  WriteScope scope, outer_scopes[MAX_BLOCK_DEPTH];
  unsigned depth;
  Array(uint64_t) operands;
} StreamWriter;

void stream_start(StreamWriter *stream, Arena *arena, const BlockFormat formats[BLOCK_ID_LIMIT]);
/* At the outermost level, before any block. */
void stream_write_magic(StreamWriter *stream, uint32_t magic);
void stream_write_block_information(StreamWriter *stream);
void stream_begin_block(StreamWriter *stream, uint32_t block);
void stream_end_block(StreamWriter *stream);

/* Contents that have to be written before what precedes them go to a second stream: it starts as if inside
 * the block, and ends that block. Then `stream_end_block_with` sends the first stream's output and the
 * second's to `out`, and leaves the first one empty. */
void stream_resume_block(StreamWriter *stream, uint32_t block);
void stream_end_block_with(StreamWriter *stream, StreamWriter *rest, Buffer *out);
/* Sends the output so far to `out`. */
void stream_drain(StreamWriter *stream, Buffer *out);

static inline void put(StreamWriter *stream, uint64_t operand) {
  array_push(stream->arena, &stream->operands, operand);
}

/* For a last operand that readers take as zero when it is missing. */
static inline void put_optional(StreamWriter *stream, uint64_t operand) {
  if (operand) put(stream, operand);
}

/* An operand for each little-endian number of `size` bytes. */
void put_packed(StreamWriter *stream, String bytes, unsigned size);
static inline void put_text(StreamWriter *stream, String text) { put_packed(stream, text, 1); }

/* Writes the operands that have been put as one record. */
void emit_record(StreamWriter *stream, uint32_t code);
/* Likewise, with a blob after them that is joined from parts. The code's abbreviation ends in a blob,
 * and the parts' bytes last until the stream is drained. */
void emit_with_blob(StreamWriter *stream, uint32_t code, const String *parts, uint32_t count);

static inline void emit_number(StreamWriter *stream, uint32_t code, uint64_t number) {
  put(stream, number);
  emit_record(stream, code);
}

static inline void emit_text(StreamWriter *stream, uint32_t code, String text) {
  put_text(stream, text);
  emit_record(stream, code);
}

/* For a blob: the lengths of the strings in variable chunks, padded to a whole word. */
String pack_lengths(Arena *arena, const String *strings, uint32_t count, unsigned width);
