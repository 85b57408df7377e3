/* Every field is cut from one unaligned 64-bit load. The decoders work on a copy of the cursor, which stays
 * in registers, and whether they ran past the end is asked once for each entry. */
#include "bitcode/stream_reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Literal fields cost no bits, so this bounds the work that a record of a few bits can cause. */
enum { MAX_ABBREVIATION_FIELDS = 64 };

void stream_open(StreamReader *stream, Arena *arena, String bytes, size_t offset) {
  stream->arena = arena;
  stream->cursor = (BitCursor){bytes.bytes, bytes.length, 8 * (uint64_t)offset};
  stream->scope = (ReadScope){.id_width = WIDTH_OUTERMOST_ID, .end = 8 * (uint64_t)bytes.length};
  stream->depth = 0;
  array_reserve(arena, &stream->operands, MAX_ABBREVIATION_FIELDS);
}

void stream_fail(StreamReader *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(stream->failure, sizeof stream->failure, format, arguments);
  va_end(arguments);
  longjmp(stream->on_failure, 1);
}

void stream_fail_range(StreamReader *stream, uint64_t number, const char *what) {
  stream_fail(stream, "%s %" PRIu64 " is out of range", what, number);
}

/* Fields */

[[gnu::noinline, gnu::cold]] static uint64_t load_last_bytes(const char *bytes, uint64_t size, uint64_t at) {
  uint64_t word = 0;
  if (at < size) memcpy(&word, bytes + at, size - at);
  return word;
}

static inline uint64_t read_fixed(BitCursor *cursor, unsigned width) {
  assert(width <= WIDTH_WORD);
  uint64_t at = cursor->position / 8, word;
  if (at + sizeof word <= cursor->size) memcpy(&word, cursor->bytes + at, sizeof word);
  else word = load_last_bytes(cursor->bytes, cursor->size, at);
  word = little_endian(word) >> cursor->position % 8;
  cursor->position += width;
  return word & ((UINT64_C(1) << width) - 1);
}

[[gnu::always_inline]] static inline uint64_t read_variable(StreamReader *stream, BitCursor *cursor,
                                                            unsigned width) {
  uint64_t more = UINT64_C(1) << (width - 1), chunk = read_fixed(cursor, width), number = chunk & (more - 1);
  for (unsigned shift = width - 1; chunk & more; shift += width - 1) {
    if (shift >= 64) stream_fail(stream, "a number has more than 64 bits");
    chunk = read_fixed(cursor, width);
    number |= (chunk & (more - 1)) << shift;
  }
  return number;
}

uint64_t stream_read_variable(StreamReader *stream, BitCursor *cursor, unsigned width) {
  return read_variable(stream, cursor, width);
}

[[gnu::always_inline]] static inline uint64_t read_scalar(StreamReader *stream, BitCursor *cursor,
                                                          AbbreviationField field) {
  static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  if (field.encoding == ENCODING_VARIABLE) return read_variable(stream, cursor, (unsigned)field.value);
  if (field.encoding == ENCODING_FIXED) return read_fixed(cursor, (unsigned)field.value);
  return field.encoding == ENCODING_LITERAL ? field.value : (uint64_t)char6[read_fixed(cursor, 6)];
}

/* Fails unless `count` things of `width` bits each lie between the position and the end of the block. */
static inline void need_bits(StreamReader *stream, uint64_t position, uint64_t count, uint64_t width) {
  if (count < UINT32_MAX - MAX_ABBREVIATION_FIELDS && position + count * width <= stream->scope.end) return;
  stream_fail(stream, stream->depth ? "an entry runs past the end of its block" : "the file is cut short");
}

/* Records */

[[gnu::always_inline]] static inline void read_array(StreamReader *stream, BitCursor *cursor,
                                                     AbbreviationField element) {
  uint64_t count = read_variable(stream, cursor, WIDTH_OPERAND);
  need_bits(stream, cursor->position, count, element.value);
  array_reserve(stream->arena, &stream->operands, count);
  uint64_t *operands = stream->operands.items + stream->operands.count;
  stream->operands.count += (uint32_t)count;
  for (uint64_t i = 0; i < count; i++) operands[i] = read_scalar(stream, cursor, element);
}

static void read_blob(StreamReader *stream) {
  BitCursor *cursor = &stream->cursor;
  uint64_t length = read_variable(stream, cursor, WIDTH_OPERAND);
  cursor->position = round_up(cursor->position, WIDTH_WORD);
  need_bits(stream, cursor->position, length, 8);
  stream->blob = (String){cursor->bytes + cursor->position / 8, length};
  cursor->position = round_up(cursor->position + 8 * length, WIDTH_WORD);
}

static void read_plain_record(StreamReader *stream) {
  BitCursor cursor = stream->cursor;
  stream->code = (uint32_t)read_variable(stream, &cursor, WIDTH_OPERAND);
  stream->operands.count = 0;
  read_array(stream, &cursor, (AbbreviationField){ENCODING_VARIABLE, WIDTH_OPERAND});
  stream->cursor.position = cursor.position;
}

static bool is_scalar(AbbreviationField field) {
  return field.encoding != ENCODING_ARRAY && field.encoding != ENCODING_BLOB;
}

static void read_abbreviated_record(StreamReader *stream, uint64_t index) {
  const ReadScope *scope = &stream->scope;
  uint64_t own = index - scope->inherited.count + scope->first_own;
  if (index >= scope->inherited.count && own >= stream->abbreviations.count)
    stream_fail(stream, "a record uses an abbreviation that is not defined");
  Abbreviation abbreviation =
      index < scope->inherited.count ? scope->inherited.items[index] : stream->abbreviations.items[own];

  BitCursor cursor = stream->cursor;
  const AbbreviationField *field = abbreviation.fields, *end = field + abbreviation.count;
  uint64_t *operand = stream->operands.items;
  stream->code = (uint32_t)read_scalar(stream, &cursor, *field++);
  while (field < end && is_scalar(*field)) *operand++ = read_scalar(stream, &cursor, *field++);
  stream->operands.count = (uint32_t)(operand - stream->operands.items);
  if (field < end && field->encoding == ENCODING_ARRAY) read_array(stream, &cursor, field[1]);
  stream->cursor.position = cursor.position;
  if (field < end && field->encoding == ENCODING_BLOB) read_blob(stream);
}

String take_packed(StreamReader *stream, uint64_t count, unsigned size) {
  if (count > operands_left(stream)) stream_fail(stream, "a record with code %u is too short", stream->code);
  /* The bytes overwrite the operands that they come from, and never catch up with those still to be read. */
  const uint64_t *operands = stream->operands.items + stream->taken;
  char *bytes = (char *)(stream->operands.items + stream->taken);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t word = little_endian(operands[i]);
    memcpy(bytes + i * size, &word, sizeof word);
  }
  stream->taken += (uint32_t)count;
  return (String){bytes, count * size};
}

String take_terminated_text(StreamReader *stream) {
  uint32_t length = 0;
  while (length < operands_left(stream) && stream->operands.items[stream->taken + length]) length++;
  String text = take_packed(stream, length, 1);
  take(stream);
  return text;
}

/* Abbreviations */

static AbbreviationField read_abbreviation_field(StreamReader *stream) {
  BitCursor *cursor = &stream->cursor;
  if (read_fixed(cursor, 1))
    return (AbbreviationField){ENCODING_LITERAL, stream_read_variable(stream, cursor, WIDTH_LITERAL)};
  Encoding encoding = (Encoding)read_fixed(cursor, WIDTH_ENCODING);
  if (encoding == ENCODING_LITERAL || encoding > ENCODING_BLOB)
    stream_fail_range(stream, encoding, "encoding");
  if (encoding != ENCODING_FIXED && encoding != ENCODING_VARIABLE)
    return (AbbreviationField){encoding, encoding == ENCODING_CHAR6 ? 6 : 0};
  uint64_t width = stream_read_variable(stream, cursor, WIDTH_WIDTH);
  if (width > WIDTH_WORD || (encoding == ENCODING_VARIABLE && width == 1))
    stream_fail_range(stream, width, "field width");
  return (AbbreviationField){width ? encoding : ENCODING_LITERAL, width};
}

static Abbreviation read_abbreviation(StreamReader *stream) {
  uint64_t count = stream_read_variable(stream, &stream->cursor, WIDTH_ABBREVIATION_LENGTH);
  if (!count || count > MAX_ABBREVIATION_FIELDS) stream_fail_range(stream, count, "abbreviation length");
  AbbreviationField *fields = arena_new(stream->arena, AbbreviationField, count);
  for (uint64_t i = 0; i < count; i++) fields[i] = read_abbreviation_field(stream);
  for (uint64_t i = 0; i < count; i++) {
    if (is_scalar(fields[i])) continue;
    bool is_array = fields[i].encoding == ENCODING_ARRAY;
    if (!i || i + 1 + is_array != count ||
        (is_array && (!is_scalar(fields[i + 1]) || fields[i + 1].encoding == ENCODING_LITERAL)))
      stream_fail(stream, "an abbreviation has a misplaced array or blob");
  }
  return (Abbreviation){(uint32_t)count, fields};
}

/* Blocks */

/* Reads the rest of a block's header, and returns where the block ends. */
static uint64_t read_block_header(StreamReader *stream, uint64_t *id_width) {
  BitCursor *cursor = &stream->cursor;
  *id_width = stream_read_variable(stream, cursor, WIDTH_ID_WIDTH);
  cursor->position = round_up(cursor->position, WIDTH_WORD);
  uint64_t words = read_fixed(cursor, WIDTH_WORD);
  need_bits(stream, cursor->position, words, WIDTH_WORD);
  return cursor->position + words * WIDTH_WORD;
}

void stream_enter(StreamReader *stream) {
  assert(stream->depth < MAX_BLOCK_DEPTH && stream->code < BLOCK_ID_LIMIT);
  uint64_t id_width, end = read_block_header(stream, &id_width);
  if (id_width < WIDTH_OUTERMOST_ID || id_width > WIDTH_WORD)
    stream_fail_range(stream, id_width, "identifier width");
  stream->outer_scopes[stream->depth++] = stream->scope;
  stream->scope = (ReadScope){(unsigned)id_width, end, stream->block_information[stream->code],
                              stream->abbreviations.count};
}

void stream_skip(StreamReader *stream) {
  uint64_t id_width;
  stream->cursor.position = read_block_header(stream, &id_width);
}

static void leave_block(StreamReader *stream) {
  stream->cursor.position = round_up(stream->cursor.position, WIDTH_WORD);
  if (!stream->depth) stream_fail(stream, "a block ends that never began");
  if (stream->cursor.position != stream->scope.end)
    stream_fail(stream, "a block does not have its stated length");
  stream->abbreviations.count = stream->scope.first_own;
  stream->scope = stream->outer_scopes[--stream->depth];
}

/* The abbreviations that are defined on the way to the entry go to `definitions`. */
static inline Entry next_entry(StreamReader *stream, AbbreviationArray *definitions) {
  for (;;) {
    stream->start = stream->cursor.position;
    stream->taken = 0;
    stream->blob.length = 0;
    uint64_t id = read_fixed(&stream->cursor, stream->scope.id_width);
    switch (id) {
    case ID_END_BLOCK: leave_block(stream); return ENTRY_END;
    case ID_ENTER_BLOCK:
      stream->code = (uint32_t)stream_read_variable(stream, &stream->cursor, WIDTH_BLOCK_ID);
      return ENTRY_BLOCK;
    case ID_DEFINE_ABBREVIATION: array_push(stream->arena, definitions, read_abbreviation(stream)); break;
    case ID_PLAIN_RECORD: read_plain_record(stream); break;
    default: read_abbreviated_record(stream, id - ID_FIRST_ABBREVIATION);
    }
    need_bits(stream, stream->cursor.position, 0, 0);
    if (id != ID_DEFINE_ABBREVIATION) return ENTRY_RECORD;
  }
}

Entry stream_next(StreamReader *stream) { return next_entry(stream, &stream->abbreviations); }

bool stream_next_record(StreamReader *stream) {
  Entry entry;
  while ((entry = stream_next(stream)) == ENTRY_BLOCK) stream_skip(stream);
  return entry == ENTRY_RECORD;
}

void stream_read_block_information(StreamReader *stream) {
  AbbreviationArray unwanted = {}, *selected = &unwanted;
  stream_enter(stream);
  for (Entry entry; (entry = next_entry(stream, selected)) != ENTRY_END;) {
    if (entry == ENTRY_BLOCK) {
      stream_skip(stream);
    } else if (stream->code == INFO_SELECT_BLOCK) {
      uint64_t block = take(stream);
      selected = block < BLOCK_ID_LIMIT ? &stream->block_information[block] : &unwanted;
    }
  }
}
