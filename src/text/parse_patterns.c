/* Reads an instruction by likeness to an earlier one.
 *
 * Most lines differ from some earlier line only in the names of their values and the numbers of their nodes:
 *
 *   load ptr, ptr %5, align 8, !tbaa !36    has the outline    load ptr, ptr %, align 8, !tbaa !
 *
 * When the grammar has read a line, what it made of the outline is kept as a pattern. Another line with that
 * outline then needs only its names looked up. A line is left to the grammar if it holds a string or a
 * comment, if its instruction goes on below, or if any name is not simply an operand or an attachment. */
#include "text/chunks.h"
#include "text/parser.h"
#include "upgrade/upgrade.h"

enum { MOST_CHUNKS = 32, MOST_NAMES = 12, MOST_OPERANDS = 10, MOST_ATTACHMENTS = 6, MOST_PATTERNS = 4096 };

typedef struct Line {
  uint64_t hash;
  uint32_t chunk_count, name_count;
  const char *end; /* Null if the line has no outline. */
  Name names[MOST_NAMES];
  Chunk outline[MOST_CHUNKS]; /* Padded with zeros after each sigil. */
} Line;

/* An operand: the constant if it is a literal, and otherwise the type that its name must have. */
typedef struct Slot {
  Constant literal;
  Type type;
} Slot;

struct Pattern {
  Operation operation;
  uint8_t chunk_count, operand_count, attachment_count;
  bool has_group;
  uint32_t group;
  AttachmentKind kinds[MOST_ATTACHMENTS];
  Slot slots[MOST_OPERANDS]; /* In the order of the text. */
  char outline[];
};

/* ---- Outlines ---- */

static inline void add_chunk(Line *line, Chunk chunk) {
  line->outline[line->chunk_count++] = chunk;
  line->hash = hash_mix(line->hash ^ chunk_half(chunk, 0) * 3, chunk_half(chunk, 1));
}

/* Marks the sigils, the end of the line, and whatever starts a string or a comment. */
static inline Chunk stops_at(const char *text) {
  Chunk chunk = chunk_at(text);
  return (Chunk)((chunk == '%') | (chunk == '@') | (chunk == '\n') | (chunk == '"') | (chunk == ';') |
                 (chunk == '/')) |
         ((Chunk)(chunk == '!') & chunk_within(chunk_at(text + 1), '0', 10));
}

/* Returns what follows the name, or null for a debug intrinsic, whose call is no instruction. The name of a
 * type is part of the outline. */
static inline const char *take_name(Parser *parser, Line *line, const char *sigil) {
  enum { DIGITS_THAT_FIT = 9 };
  uint64_t number;
  const char *end = scan_digits(&number, sigil + 1);
  Name name = {sigil, NO_SYMBOL, (uint32_t)number};
  if (end == sigil + 1 || end > sigil + 1 + DIGITS_THAT_FIT) {
    go_back_to(parser, sigil);
    if (*sigil == '@' && record_kind_of_intrinsic(token_of(parser)->text)) return nullptr;
    name = name_of_token(parser);
    end = parser->lexer.next;
  }
  Type type = *sigil == '%' ? find_named_type(parser, name) : NO_TYPE;
  if (type) add_chunk(line, chunk_of_halves('%', type));
  else line->names[line->name_count++] = name;
  return end;
}

/* Leaves the lexer anywhere. */
static inline void scan_line(Parser *parser, const char *next, Line *line) {
  line->hash = line->chunk_count = line->name_count = 0;
  line->end = nullptr;
  while ((size_t)(parser->lexer.end - next) > sizeof(Chunk) && line->chunk_count + 2 <= MOST_CHUNKS) {
    unsigned stop = chunk_first_marked(stops_at(next));
    add_chunk(line, chunk_up_to(chunk_at(next), stop));
    next += stop;
    if (stop == sizeof(Chunk)) continue;
    if (*next == '\n') line->end = next;
    if (*next != '%' && *next != '@' && *next != '!') return;
    if (line->name_count == MOST_NAMES || !(next = take_name(parser, line, next))) return;
  }
}

/* Whether the current token is one that no complete instruction could go on with. */
static inline bool at_next_statement(const Parser *parser) {
  return at(parser, TOKEN_LOCAL) || token_of(parser)->meaning.op || at(parser, TOKEN_LABEL) ||
         at(parser, '#') || at(parser, '}') || at_word(parser, "tail");
}

/* The callee comes first in the text, and is the last operand. */
static inline uint32_t position_of_slot(const Pattern *pattern, uint32_t slot) {
  return pattern->operation.op != OP_CALL ? slot : slot ? slot - 1 : pattern->operand_count - 1U;
}

/* ---- Following a pattern ---- */

static inline const Pattern *find_pattern(const Patterns *patterns, const Line *line) {
  HashProbe probe = hash_probe(&patterns->by_outline, line->hash);
  for (uint32_t index; (index = hash_probe_next(&patterns->by_outline, &probe));) {
    const Pattern *pattern = patterns->all.items[index - 1];
    if (pattern->chunk_count == line->chunk_count &&
        chunks_equal(line->outline, pattern->outline, line->chunk_count))
      return pattern;
  }
  return nullptr;
}

static inline Value named_operand(Parser *parser, Name name, Type type) {
  if (*name.position == '%') return mention_local(parser, name, type);
  return value_constant(parser->body.fn,
                        global_row(parser->module, mention_global(parser, name, type))->address);
}

static inline Value follow(Parser *parser, const Pattern *pattern, const Name *names) {
  Function *fn = parser->body.fn;
  Value operands[MOST_OPERANDS];
  for (uint32_t i = 0; i < pattern->operand_count; i++) {
    Slot slot = pattern->slots[i];
    operands[position_of_slot(pattern, i)] =
        slot.literal ? value_constant(fn, slot.literal) : named_operand(parser, *names++, slot.type);
  }
  Value instruction =
      instruction_append(fn, parser->body.block, pattern->operation, operands, pattern->operand_count);
  if (pattern->has_group)
    array_push(&parser->arena, &parser->group_uses, (GroupUse){fn->global, instruction, pattern->group});
  for (uint32_t i = 0; i < pattern->attachment_count; i++)
    attach(parser, instruction, (Attachment){pattern->kinds[i], mention_node(parser, names[i])});
  return instruction;
}

/* ---- Making a pattern ---- */

static bool is_name_of(const Parser *parser, Name name, Value value) {
  if (*name.position == '%') return find_local(parser, name) == value;
  return *name.position == '@' && find_global(parser, name) == global_of(parser->body.fn, value);
}

/* False unless the names are exactly the operands that are no literals, and then the attachments. */
static bool fill_pattern(const Parser *parser, const Line *line, Value instruction, Pattern *pattern) {
  const Function *fn = parser->body.fn;
  const Name *name = line->names, *end = name + line->name_count;
  for (uint32_t i = 0; i < pattern->operand_count; i++) {
    Value value = operand(fn, instruction, position_of_slot(pattern, i));
    Slot slot = {global_of(fn, value) ? NO_CONSTANT : constant_of(fn, value), type_of(fn, value)};
    if (slot.type == TYPE_METADATA) return false;
    if (!slot.literal && (name == end || !is_name_of(parser, *name++, value))) return false;
    pattern->slots[i] = slot;
  }
  for (uint32_t i = 0; i < pattern->attachment_count; i++, name++) {
    Attachment attachment = parser->body.attachments.items[i];
    if (name == end || *name->position != '!') return false;
    if (numbering_get(&parser->numbered_nodes, name->number) != attachment.node) return false;
    pattern->kinds[i] = attachment.kind;
  }
  return name == end;
}

/* The rest depend on their function's type, or store their operands in another order than the text's. */
static bool may_have_pattern(Operation operation) {
  if (opcode_form(operation.op) == FORM_CALL) return operation.op == OP_CALL && operation.tail != TAIL_MUST;
  return operation.op != OP_RET && operation.op != OP_PHI && operation.op != OP_CATCHSWITCH;
}

static void keep(Patterns *patterns, const Pattern *pattern, const Line *line) {
  if (patterns->all.count == MOST_PATTERNS) {
    arena_release(&patterns->arena, (ArenaMark){});
    *patterns = (Patterns){.arena = patterns->arena};
  }
  size_t outline_size = line->chunk_count * sizeof(Chunk);
  Pattern *kept = arena_allocate(&patterns->arena, sizeof *kept + outline_size);
  *kept = *pattern;
  memcpy(kept->outline, line->outline, outline_size);
  array_push(&patterns->arena, &patterns->all, kept);
  hash_set_add(&patterns->arena, &patterns->by_outline, line->hash, patterns->all.count);
}

/* Whether the grammar has read the line and nothing beyond it. */
static bool has_stopped_after(Parser *parser, const Line *line) {
  const char *position = here(parser);
  go_back_to(parser, line->end);
  if (here(parser) == position) return true;
  go_back_to(parser, position);
  return false;
}

[[gnu::noinline]] static Value parse_and_learn(Parser *parser, const char *start, const Line *line) {
  const Function *fn = parser->body.fn;
  uint32_t first_group = parser->group_uses.count;
  go_back_to(parser, start);
  Value instruction = parse_instruction(parser);
  uint32_t group_count = parser->group_uses.count - first_group;
  if (!line->end || !instruction || !may_have_pattern(*operation_of(fn, instruction)) || group_count > 1 ||
      operand_count(fn, instruction) > MOST_OPERANDS || parser->body.attachments.count > MOST_ATTACHMENTS)
    return instruction;
  Pattern pattern = {.operation = *operation_of(fn, instruction),
                     .chunk_count = (uint8_t)line->chunk_count,
                     .operand_count = (uint8_t)operand_count(fn, instruction),
                     .attachment_count = (uint8_t)parser->body.attachments.count,
                     .has_group = group_count,
                     .group = group_count ? parser->group_uses.items[first_group].group : 0};
  if (fill_pattern(parser, line, instruction, &pattern) && here(parser) > line->end &&
      at_next_statement(parser) && has_stopped_after(parser, line))
    keep(&parser->patterns, &pattern, line);
  return instruction;
}

Value parse_instruction_at(Parser *parser, const char *start) {
  enum { LOOKAHEAD = 512 };
  Line line;
  if (parser->lexer.end - start > LOOKAHEAD) prefetch(start + LOOKAHEAD);
  scan_line(parser, start, &line);
  const Pattern *pattern = line.end ? find_pattern(&parser->patterns, &line) : nullptr;
  if (pattern) {
    go_back_to(parser, line.end + 1);
    if (at_next_statement(parser)) return follow(parser, pattern, line.names);
    line.end = nullptr;
  }
  return parse_and_learn(parser, start, &line);
}
