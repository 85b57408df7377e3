/* Reads a bitstream, one entry at a time.
 *
 * No count or length is believed until the bits that it claims are seen to be there. Any fault leaves by
 * `longjmp` to `on_failure`, so nothing here returns an error. */
#pragma once

#include "bitcode/stream.h"
#include "support/array.h"

/* A place in some bytes. Bits past the end read as zero. */
typedef struct BitCursor {
  const char *bytes;
  uint64_t size;     /* Bytes. */
  uint64_t position; /* Bits. */
} BitCursor;

typedef Array(Abbreviation) AbbreviationArray;

typedef struct ReadScope {
  unsigned id_width;
  uint64_t end;                /* Bits. */
  AbbreviationArray inherited; /* From the block information; the block's own are numbered after them. */
  uint32_t first_own;          /* In `abbreviations`. */
} ReadScope;

typedef enum Entry { ENTRY_END, ENTRY_BLOCK, ENTRY_RECORD } Entry;

typedef struct StreamReader {
  Arena *arena;
  BitCursor cursor;
  ReadScope scope, outer_scopes[MAX_BLOCK_DEPTH];
  unsigned depth;
  AbbreviationArray abbreviations, block_information[BLOCK_ID_LIMIT];

  /* The latest entry. */
  uint64_t start; /* Bits. */
  uint32_t code; /* A record's code, or a block's kind. */
  Array(uint64_t) operands;
  uint32_t taken; /* How many operands have been consumed. */
  String blob;

  jmp_buf on_failure;
  char failure[240]; /* It is about the entry at `start`. */
} StreamReader;

/* Starts at a byte of the outermost level. */
void stream_open(StreamReader *stream, Arena *arena, String bytes, size_t offset);
[[noreturn, gnu::format(printf, 2, 3)]] void stream_fail(StreamReader *stream, const char *format, ...);

/* After ENTRY_BLOCK, the caller enters the block or skips it. ENTRY_END leaves the current one. */
Entry stream_next(StreamReader *stream);
void stream_enter(StreamReader *stream);
void stream_skip(StreamReader *stream);
/* Moves to the block's next record, past any blocks within it. False at its end. */
bool stream_next_record(StreamReader *stream);
/* Takes in the BLOCK_INFO that `stream_next` has just met. */
void stream_read_block_information(StreamReader *stream);

/* For bits inside a blob. */
uint64_t stream_read_variable(StreamReader *stream, BitCursor *cursor, unsigned width);

/* In the current block: a bound on how many more things it can define. */
static inline uint64_t stream_bits_left(const StreamReader *stream) {
  return stream->scope.end - stream->cursor.position;
}

/* The operands of the latest record are consumed from the front. */

static inline uint32_t operands_left(const StreamReader *stream) {
  return stream->operands.count - stream->taken;
}

static inline uint64_t take(StreamReader *stream) {
  if (!operands_left(stream)) stream_fail(stream, "a record with code %u is too short", stream->code);
  return stream->operands.items[stream->taken++];
}

/* For an operand that later releases added, or that is left out when it is zero. */
static inline uint64_t take_optional(StreamReader *stream) {
  return operands_left(stream) ? take(stream) : 0;
}

[[noreturn]] void stream_fail_range(StreamReader *stream, uint64_t number, const char *what);

static inline uint32_t check_below(StreamReader *stream, uint64_t number, uint64_t limit, const char *what) {
  assert(limit <= UINT64_C(1) << 32);
  if (number >= limit) stream_fail_range(stream, number, what);
  return (uint32_t)number;
}

static inline uint32_t take_below(StreamReader *stream, uint64_t limit, const char *what) {
  return check_below(stream, take(stream), limit, what);
}

static inline uint32_t take_optional_below(StreamReader *stream, uint64_t limit, const char *what) {
  return check_below(stream, take_optional(stream), limit, what);
}

static inline uint32_t take_32(StreamReader *stream, const char *what) {
  return take_below(stream, UINT64_C(1) << 32, what);
}

/* Packs the low `size` bytes of each of `count` operands. The result lasts until the next entry. */
String take_packed(StreamReader *stream, uint64_t count, unsigned size);
static inline String take_text(StreamReader *stream) { return take_packed(stream, operands_left(stream), 1); }
/* Up to a zero, which is consumed too. */
String take_terminated_text(StreamReader *stream);
