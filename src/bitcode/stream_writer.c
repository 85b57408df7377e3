/* Every field is one unaligned 64-bit store, whose spare bytes the next field overwrites. So writing has no
 * branches, and a record that turns out not to fit its abbreviation is undone by dropping a copy of the sink.
 */
#include "bitcode/stream_writer.h"

enum {
  FIELD_ROOM = 16,   /* Bytes that any one field may take, or touch. */
  HEADER_FIELDS = 4, /* The most fields of an entry that are no operands. */
  PIECE_SIZE = 64 * 1024,
};

/* Fields */

static inline void write_fixed(BitSink *sink, uint64_t number, unsigned width) {
  assert(width <= WIDTH_WORD && !(number >> width));
  sink->bits |= number << sink->count;
  sink->count += width;
  uint64_t word = little_endian(sink->bits);
  memcpy(sink->next, &word, sizeof word);
  sink->next += sink->count / 8;
  sink->bits >>= sink->count & ~7u;
  sink->count %= 8;
}

static inline void write_variable(BitSink *sink, uint64_t number, unsigned width) {
  uint64_t more = UINT64_C(1) << (width - 1);
  for (; number >= more; number >>= width - 1) write_fixed(sink, (number & (more - 1)) | more, width);
  write_fixed(sink, number, width);
}

static void pad_after(BitSink *sink, size_t bytes) {
  uint64_t position = 8 * (uint64_t)bytes + sink->count;
  write_fixed(sink, 0, (unsigned)(round_up(position, WIDTH_WORD) - position));
}

String pack_lengths(Arena *arena, const String *strings, uint32_t count, unsigned width) {
  char *start = arena_allocate(arena, sizeof(uint64_t) * count + FIELD_ROOM);
  BitSink sink = {.next = start};
  for (uint32_t i = 0; i < count; i++) write_variable(&sink, strings[i].length, width);
  pad_after(&sink, (size_t)(sink.next - start));
  return (String){start, (size_t)(sink.next - start)};
}

/* Pieces */

static size_t bytes_written(const StreamWriter *stream) {
  return stream->full_size + (size_t)(stream->sink.next - stream->piece);
}

static void pad_to_word(StreamWriter *stream) { pad_after(&stream->sink, bytes_written(stream)); }

/* Ends the current piece; an unfinished byte goes on to the next. */
static void cut_piece(StreamWriter *stream) {
  array_push(stream->arena, &stream->full_pieces,
             (String){stream->piece, (size_t)(stream->sink.next - stream->piece)});
  stream->full_size = bytes_written(stream);
  stream->piece = stream->sink.next;
}

static void start_piece(StreamWriter *stream, size_t size) {
  stream->sink.next = stream->piece = arena_allocate(stream->arena, size);
  stream->piece_end = stream->piece + size;
}

static inline void make_room(StreamWriter *stream, size_t fields) {
  size_t size = FIELD_ROOM * (fields + HEADER_FIELDS);
  if (size <= (size_t)(stream->piece_end - stream->sink.next)) return;
  cut_piece(stream);
  start_piece(stream, MAX(size, (size_t)PIECE_SIZE));
}

/* Records */

void put_packed(StreamWriter *stream, String bytes, unsigned size) {
  size_t count = bytes.length / size;
  array_reserve(stream->arena, &stream->operands, count);
  uint64_t *operands = stream->operands.items + stream->operands.count;
  for (size_t i = 0; i < count; i++) {
    uint64_t number = 0;
    for (unsigned byte = 0; byte < size; byte++)
      number |= (uint64_t)(unsigned char)bytes.bytes[i * size + byte] << 8 * byte;
    operands[i] = number;
  }
  stream->operands.count += (uint32_t)count;
}

/* False if the number does not fit the field. */
static inline bool write_scalar(BitSink *sink, AbbreviationField field, uint64_t number) {
  if (field.encoding == ENCODING_LITERAL) return number == field.value;
  if (field.encoding == ENCODING_VARIABLE) write_variable(sink, number, (unsigned)field.value);
  else if (number >> field.value) return false;
  else write_fixed(sink, number, (unsigned)field.value);
  return true;
}

/* Writes the record up to any blob, or nothing if it does not fit. */
static bool write_abbreviated(StreamWriter *stream, uint32_t index) {
  Abbreviation abbreviation = stream->formats[stream->scope.block].abbreviations[index];
  const AbbreviationField *field = abbreviation.fields + 1, *end = abbreviation.fields + abbreviation.count;
  const uint64_t *operand = stream->operands.items, *last = operand + stream->operands.count;
  BitSink sink = stream->sink;
  write_fixed(&sink, ID_FIRST_ABBREVIATION + index, stream->scope.id_width);
  for (; field < end && field->encoding < ENCODING_ARRAY; field++)
    if (operand == last || !write_scalar(&sink, *field, *operand++)) return false;
  if (field < end && field->encoding == ENCODING_ARRAY) {
    write_variable(&sink, (uint64_t)(last - operand), WIDTH_OPERAND);
    for (AbbreviationField element = field[1]; operand < last; operand++)
      if (!write_scalar(&sink, element, *operand)) return false;
  }
  if (operand < last) return false;
  stream->sink = sink;
  return true;
}

static bool write_with_some_abbreviation(StreamWriter *stream, uint32_t code) {
  assert(code < ABBREVIATED_CODE_LIMIT);
  const BlockFormat *format = &stream->formats[stream->scope.block];
  for (uint32_t index = stream->first_abbreviation[stream->scope.block][code] - 1u;
       index < format->abbreviation_count && format->abbreviations[index].fields[0].value == code; index++)
    if (write_abbreviated(stream, index)) return true;
  return false;
}

static void write_plain(StreamWriter *stream, uint32_t code) {
  const uint64_t *operands = stream->operands.items;
  uint32_t count = stream->operands.count;
  BitSink sink = stream->sink;
  write_fixed(&sink, ID_PLAIN_RECORD, stream->scope.id_width);
  write_variable(&sink, code, WIDTH_OPERAND);
  write_variable(&sink, count, WIDTH_OPERAND);
  for (uint32_t i = 0; i < count; i++) write_variable(&sink, operands[i], WIDTH_OPERAND);
  stream->sink = sink;
}

void emit_record(StreamWriter *stream, uint32_t code) {
  make_room(stream, stream->operands.count);
  if (!write_with_some_abbreviation(stream, code)) write_plain(stream, code);
  stream->operands.count = 0;
}

/* The parts become pieces as they stand. */
void emit_with_blob(StreamWriter *stream, uint32_t code, const String *parts, uint32_t count) {
  size_t length = 0;
  for (uint32_t i = 0; i < count; i++) length += parts[i].length;
  emit_record(stream, code);
  make_room(stream, 0);
  write_variable(&stream->sink, length, WIDTH_OPERAND);
  pad_to_word(stream);
  cut_piece(stream);
  array_reserve(stream->arena, &stream->full_pieces, count);
  for (uint32_t i = 0; i < count; i++) array_push(stream->arena, &stream->full_pieces, parts[i]);
  stream->full_size += length;
  pad_to_word(stream);
}

/* Blocks */

static void define_abbreviations(StreamWriter *stream, const BlockFormat *format) {
  BitSink *sink = &stream->sink;
  for (uint32_t i = 0; i < format->abbreviation_count; i++) {
    Abbreviation abbreviation = format->abbreviations[i];
    make_room(stream, abbreviation.count);
    write_fixed(sink, ID_DEFINE_ABBREVIATION, stream->scope.id_width);
    write_variable(sink, abbreviation.count, WIDTH_ABBREVIATION_LENGTH);
    for (uint32_t j = 0; j < abbreviation.count; j++) {
      AbbreviationField field = abbreviation.fields[j];
      write_fixed(sink, field.encoding == ENCODING_LITERAL, 1);
      if (field.encoding == ENCODING_LITERAL) {
        write_variable(sink, field.value, WIDTH_LITERAL);
      } else {
        write_fixed(sink, field.encoding, WIDTH_ENCODING);
        if (field.encoding < ENCODING_ARRAY) write_variable(sink, field.value, WIDTH_WIDTH);
      }
    }
  }
}

void stream_write_block_information(StreamWriter *stream) {
  stream_begin_block(stream, BLOCK_INFO);
  for (uint32_t block = 0; block < BLOCK_ID_LIMIT; block++) {
    if (!stream->formats[block].is_repeated) continue;
    emit_number(stream, INFO_SELECT_BLOCK, block);
    define_abbreviations(stream, &stream->formats[block]);
  }
  stream_end_block(stream);
}

void stream_resume_block(StreamWriter *stream, uint32_t block) {
  assert(stream->depth < MAX_BLOCK_DEPTH);
  stream->outer_scopes[stream->depth++] = stream->scope;
  stream->scope = (WriteScope){block, stream->formats[block].id_width, nullptr, bytes_written(stream)};
}

void stream_begin_block(StreamWriter *stream, uint32_t block) {
  const BlockFormat *format = &stream->formats[block];
  make_room(stream, 0);
  write_fixed(&stream->sink, ID_ENTER_BLOCK, stream->scope.id_width);
  write_variable(&stream->sink, block, WIDTH_BLOCK_ID);
  write_variable(&stream->sink, format->id_width, WIDTH_ID_WIDTH);
  pad_to_word(stream);
  write_fixed(&stream->sink, 0, WIDTH_WORD);
  stream_resume_block(stream, block);
  stream->scope.length_word = stream->sink.next - sizeof(uint32_t);
  if (!format->is_repeated) define_abbreviations(stream, format);
}

/* Fills in the length of the current block, which has `later_bytes` more elsewhere, and leaves it. */
static void close_scope(StreamWriter *stream, size_t later_bytes) {
  uint64_t words =
      little_endian((bytes_written(stream) - stream->scope.start + later_bytes) / sizeof(uint32_t));
  if (stream->scope.length_word) memcpy(stream->scope.length_word, &words, sizeof(uint32_t));
  stream->scope = stream->outer_scopes[--stream->depth];
}

void stream_end_block(StreamWriter *stream) {
  make_room(stream, 0);
  write_fixed(&stream->sink, ID_END_BLOCK, stream->scope.id_width);
  pad_to_word(stream);
  close_scope(stream, 0);
}

/* Streams */

void stream_start(StreamWriter *stream, Arena *arena, const BlockFormat formats[BLOCK_ID_LIMIT]) {
  *stream = (StreamWriter){.arena = arena, .formats = formats, .scope.id_width = WIDTH_OUTERMOST_ID};
  start_piece(stream, PIECE_SIZE);
  array_reserve(arena, &stream->operands, 1);
  for (uint32_t block = 0; block < BLOCK_ID_LIMIT; block++)
    for (uint32_t index = formats[block].abbreviation_count; index; index--)
      stream->first_abbreviation[block][formats[block].abbreviations[index - 1].fields[0].value] =
          (uint8_t)index;
}

void stream_write_magic(StreamWriter *stream, uint32_t magic) {
  make_room(stream, 0);
  write_fixed(&stream->sink, magic, WIDTH_WORD);
}

void stream_drain(StreamWriter *stream, Buffer *out) {
  assert(!stream->sink.count && bytes_written(stream) % sizeof(uint32_t) == 0);
  cut_piece(stream);
  for (uint32_t i = 0; i < stream->full_pieces.count; i++) buffer_add(out, stream->full_pieces.items[i]);
  stream->full_pieces.count = 0;
}

void stream_end_block_with(StreamWriter *stream, StreamWriter *rest, Buffer *out) {
  assert(!rest->depth);
  close_scope(stream, bytes_written(rest));
  stream_drain(stream, out);
  stream_drain(rest, out);
}
