#include "support/bitcode_edit.h"

#include "bitcode/codes.h"
#include "bitcode/stream_reader.h"

typedef struct Editing {
  StreamReader in;
  StreamWriter out;
  RecordEditor *editor;
  void *state;
} Editing;

/* Only a blob needs an abbreviation. */
static void choose_formats(BlockFormat formats[BLOCK_ID_LIMIT]) {
  static const AbbreviationField strings[] = {
      {ENCODING_LITERAL, NODES_STRINGS}, {ENCODING_VARIABLE, 6}, {ENCODING_VARIABLE, 6}, {ENCODING_BLOB, 0}};
  static const AbbreviationField table[] = {{ENCODING_LITERAL, TABLE_ENTRY}, {ENCODING_BLOB, 0}};
  static const Abbreviation with_blobs[] = {{COUNT_OF(strings), strings}, {COUNT_OF(table), table}};
  for (size_t block = 0; block < BLOCK_ID_LIMIT; block++) formats[block] = (BlockFormat){.id_width = 3};
  formats[BLOCK_METADATA] = (BlockFormat){3, false, 1, &with_blobs[0]};
  formats[BLOCK_STRING_TABLE] = (BlockFormat){3, false, 1, &with_blobs[1]};
}

static void copy_record(Editing *editing) {
  StreamReader *in = &editing->in;
  StreamWriter *out = &editing->out;
  if (in->code >= ABBREVIATED_CODE_LIMIT) return;
  while (operands_left(in)) put(out, take(in));
  const BlockFormat *format = &out->formats[out->scope.block];
  if (format->abbreviation_count && format->abbreviations->fields->value == in->code)
    emit_with_blob(out, in->code, &in->blob, 1);
  else editing->editor(editing->state, out, in->code);
}

static void copy_entry(Editing *editing) {
  StreamReader *in = &editing->in;
  Entry entry = stream_next(in);
  if (entry == ENTRY_END) {
    stream_end_block(&editing->out);
  } else if (entry == ENTRY_RECORD) {
    if (in->depth) copy_record(editing);
  } else if (in->code >= BLOCK_ID_LIMIT || in->depth == MAX_BLOCK_DEPTH) {
    stream_skip(in);
  } else if (in->code == BLOCK_INFO) {
    stream_read_block_information(in);
  } else {
    stream_begin_block(&editing->out, in->code);
    stream_enter(in);
  }
}

static bool copy_stream(Editing *editing) {
  if (setjmp(editing->in.on_failure)) return false;
  while (editing->in.depth || stream_bits_left(&editing->in)) copy_entry(editing);
  return true;
}

bool edit_bitcode(Heap *heap, String bytes, RecordEditor *editor, void *state, Buffer *out) {
  if (bytes.length < sizeof(uint32_t)) return false;
  Arena arena = {.heap = heap};
  BlockFormat formats[BLOCK_ID_LIMIT];
  choose_formats(formats);
  Editing editing = {.editor = editor, .state = state};
  stream_open(&editing.in, &arena, bytes, sizeof(uint32_t));
  stream_start(&editing.out, &arena, formats);
  stream_write_magic(&editing.out, BITCODE_MAGIC);
  bool is_sound = copy_stream(&editing);
  if (is_sound) stream_drain(&editing.out, out);
  arena_destroy(&arena);
  return is_sound;
}

/* Random damage */

typedef struct Damage {
  Random *random;
  uint32_t seen, victim;
} Damage;

static uint64_t damaged_number(Random *random, uint64_t number) {
  switch (random_below(random, 6)) {
  case 0: return number + 1;
  case 1: return number - 1;
  case 2: return random_below(random, 8);
  case 3: return random_below(random, 80);
  case 4: return number ^ UINT64_C(1) << random_below(random, 64);
  default: return UINT32_MAX - random_below(random, 8); /* A value that is defined a little later. */
  }
}

static void damage_record(void *state, StreamWriter *out, uint32_t code) {
  Damage *damage = state;
  Random *random = damage->random;
  uint32_t count = out->operands.count;
  /* Every file has many of these, and they are all alike. */
  bool is_victim = out->scope.block != BLOCK_ATTACHMENT_KINDS && damage->seen++ == damage->victim;
  if (is_victim) {
    switch (random_below(random, 10)) {
    case 0: out->operands.count = 0; return;
    case 1:
      emit_record(out, code);
      out->operands.count = count;
      break;
    case 2: code = random_below(random, ABBREVIATED_CODE_LIMIT); break;
    case 3: out->operands.count = random_below(random, count + 1); break;
    case 4: put(out, damaged_number(random, 0)); break;
    default:
      if (!count) break;
      uint64_t *operand = &out->operands.items[random_below(random, count)];
      *operand = damaged_number(random, *operand);
    }
  }
  emit_record(out, code);
}

bool damage_bitcode(Heap *heap, String bytes, Random *random, Buffer *out) {
  Damage damage = {random, 0, UINT32_MAX};
  Buffer unchanged = {.heap = heap};
  bool is_sound = edit_bitcode(heap, bytes, damage_record, &damage, &unchanged);
  buffer_free(&unchanged);
  if (!is_sound || !damage.seen) return false;
  damage = (Damage){random, 0, random_below(random, damage.seen)};
  return edit_bitcode(heap, bytes, damage_record, &damage, out);
}
