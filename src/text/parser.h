/* The state and the small steps that the parts of the text reader share.
 *
 * The reader is a recursive descent with one token of lookahead, which builds the module as it goes. Each
 * `parse_` function is named after what it reads, starts at its first token and stops after its last. The
 * first error ends the work through `longjmp`; the module's heap still owns everything.
 *
 * Whatever may be used before it is defined is created at its first mention, and noted so that an error can
 * point there if no definition follows. */
#pragma once

#include "ir/ir.h"
#include "ir/keywords.h"
#include "ir/typing.h"
#include "number/integer.h"
#include "text/lexer.h"

/* Handles by the numbers that the text gives them, which are nearly always dense. */
typedef struct Numbering {
  IndexArray dense;
  Map sparse;
  uint32_t next; /* The least number that a definition may take. */
} Numbering;

typedef struct Mention {
  uint32_t offset; /* In the text. */
  uint32_t handle;
} Mention;

typedef Array(Mention) MentionArray;

/* What follows a sigil: a name, or else a number. */
typedef struct Name {
  const char *position;
  Symbol symbol;
  uint32_t number;
} Name;

/* Stands for the next free number, where the text gives neither name nor number. */
enum { IMPLICIT_NUMBER = UINT32_MAX };

/* A `#N` on a global, or on a call in its body. Groups are defined at the end of the text. */
typedef struct GroupUse {
  Global global;
  Value call;
  uint32_t group;
} GroupUse;

/* A `blockaddress` that waits for the end of its function. */
typedef struct BlockRequest {
  Name label;
  Constant address;
  uint32_t previous; /* For the same function, counted from 1. */
} BlockRequest;

/* A recent result of interning something, which is much quicker to find again here. */
typedef struct Memo {
  uint64_t key;
  uint32_t other_key, result;
} Memo;

enum { MEMO_COUNT = 256 };

/* Its result is 0 unless it had these keys already. */
static inline Memo *memo_for(Memo memos[MEMO_COUNT], uint32_t other_key, uint64_t key) {
  Memo *memo = &memos[hash_mix(key, (uint64_t)other_key << 24) % MEMO_COUNT];
  if (memo->key != key || memo->other_key != other_key) *memo = (Memo){key, other_key, 0};
  return memo;
}

/* What the lines that have been read so far meant: see parse_patterns.c. */
typedef struct Pattern Pattern;

typedef struct Patterns {
  Arena arena;
  Array(const Pattern *)all;
  HashSet by_outline; /* Positions in `all`, from 1. */
} Patterns;

/* The function whose body is being read. */
typedef struct Body {
  Function *fn, workspace;
  Block block;
  const char *start;
  bool is_at_attachment; /* The comma before the first attachment has been passed. */
  Array(Attachment) attachments; /* Of the last instruction, in the order of the text. */
  Numbering numbered;
  IndexArray by_name; /* By Symbol. */
  Array(Symbol) names;         /* Those that `by_name` holds. */
  MentionArray forward; /* Placeholders and labels. */
} Body;

typedef struct Parser {
  Lexer lexer;
  Module *module;
  Arena arena; /* Lives as long as the parser. */
  uint32_t depth;
  uint64_t wide_literal_bytes;
  Body body;
  Patterns patterns;

  IndexArray types_by_name; /* By Symbol. */
  Numbering numbered_types, numbered_globals, numbered_nodes, groups;
  MentionArray struct_mentions, global_mentions, comdat_mentions, node_mentions;
  Map defined_structs, defined_comdats;
  Array(GroupUse) group_uses;
  Array(BlockRequest) block_requests;
  Map last_block_request, block_addresses, blocks_by_name;
  Map intrinsic_mentions; /* How often each was mentioned before any declaration. */
  Map named_metadata;     /* By name: its position in the module, from 1. */

  /* A node is unsettled while it may yet turn out equal to another: see parse_metadata.c. */
  Array(bool)
      is_unsettled; /* By Metadata. */
  uint32_t unsettled_mentions;

  /* A stack on which nested lists collect their handles. */
  IndexArray stack;
  Buffer table; /* The bytes of an array of numbers. */
  /* The parts of the current instruction or function header. */
  ValueArray operands;
  Array(TypedOperand) typed_operands;
  Array(Attribute) attributes;
  Array(AttributeSet) attribute_slots;
  Array(Attachment) attachments;
  Array(Bundle) bundles;
  Array(Name) parameter_names;

  Memo integer_memos[MEMO_COUNT], attachment_memos[MEMO_COUNT], attribute_memos[MEMO_COUNT],
      symbol_memos[MEMO_COUNT];
} Parser;

/* ---- Tokens ---- */

static inline const Token *token_of(const Parser *parser) { return &parser->lexer.token; }
static inline const char *here(const Parser *parser) { return token_of(parser)->start; }
static inline void advance(Parser *parser) { lexer_advance(&parser->lexer); }

static inline void go_back_to(Parser *parser, const char *position) {
  parser->lexer.next = position;
  advance(parser);
}

#define fail_at(parser, position, ...) lexer_fail(&(parser)->lexer, position, __VA_ARGS__)
#define fail(parser, ...) fail_at(parser, here(parser), __VA_ARGS__)
/* "expected `what`, found ..." */
[[noreturn]] void fail_expecting(Parser *parser, const char *what);
[[noreturn]] void fail_expecting_mark(Parser *parser, char mark);
[[noreturn]] void fail_expecting_word(Parser *parser, const char *word);
/* The token at the position, followed by the complaint. */
[[noreturn]] void fail_on_name(Parser *parser, const char *position, const char *complaint);
[[noreturn]] void fail_on_type(Parser *parser, const char *position, Type found, Type expected);
/* For messages. */
const char *type_name(Parser *parser, Type type);

static inline bool at(const Parser *parser, int kind) { return token_of(parser)->kind == kind; }

static inline bool accept(Parser *parser, int kind) {
  if (!at(parser, kind)) return false;
  advance(parser);
  return true;
}

static inline void expect(Parser *parser, char mark) {
  if (!accept(parser, mark)) fail_expecting_mark(parser, mark);
}

/* With a literal, this compiles to a few comparisons. */
[[gnu::always_inline]] static inline bool at_text(const Parser *parser, int kind, const char *text) {
  const Token *token = token_of(parser);
  return token->kind == kind && token->text.length == strlen(text) &&
         !memcmp(token->text.bytes, text, strlen(text));
}

[[gnu::always_inline]] static inline bool at_word(const Parser *parser, const char *word) {
  return at_text(parser, TOKEN_WORD, word);
}

[[gnu::always_inline]] static inline bool accept_word(Parser *parser, const char *word) {
  if (!at_word(parser, word)) return false;
  advance(parser);
  return true;
}

static inline void expect_word(Parser *parser, const char *word) {
  if (!accept_word(parser, word)) fail_expecting_word(parser, word);
}

/* Passes several tokens in one step, if they are spelt and spaced exactly so. The phrase ends in a space. */
[[gnu::always_inline]] static inline bool accept_phrase(Parser *parser, const char *phrase) {
  size_t length = strlen(phrase);
  if ((size_t)(parser->lexer.end - here(parser)) <= length || memcmp(here(parser), phrase, length))
    return false;
  go_back_to(parser, here(parser) + length);
  return true;
}

/* For the loop over a bracketed list, after the opening mark: `for (n = 0; list_continues(p, n, ')'); n++)`.
 */
static inline bool list_continues(Parser *parser, size_t items_read, char closing) {
  if (items_read ? accept(parser, ',') : !at(parser, closing)) return true;
  expect(parser, closing);
  return false;
}

/* ---- Small pieces: parser.c ---- */

enum { NO_KEYWORD = -1 };
/* The position of the text among the keywords, which may be null or empty; or NO_KEYWORD. */
int find_keyword(String text, const char *const *keywords, size_t count);
/* Likewise for the current word, which it passes if it is there. */
int accept_keyword(Parser *parser, const char *const *keywords, size_t count);
uint32_t expect_keyword(Parser *parser, const char *const *keywords, size_t count, const char *what);

bool accept_listed(Parser *parser, KeywordTable table, uint32_t *number);
uint32_t expect_listed(Parser *parser, KeywordTable table, const char *what);

/* One that is long or hexadecimal, or else an error. */
uint64_t parse_unusual_unsigned(Parser *parser, uint64_t largest);

static inline uint64_t parse_unsigned(Parser *parser, uint64_t largest) {
  const Token *token = token_of(parser);
  uint64_t number = token->number;
  if (token->kind != TOKEN_INTEGER || token->is_negative || token->is_wide || number > largest)
    return parse_unusual_unsigned(parser, largest);
  advance(parser);
  return number;
}
static inline uint32_t parse_uint32(Parser *parser) { return (uint32_t)parse_unsigned(parser, UINT32_MAX); }
/* An integer literal as a signed number, in as many bits as it needs or more. Lives in the scratch arena. */
Integer parse_integer(Parser *parser);
int64_t parse_signed(Parser *parser);
/* In bytes, after the word `align`. */
uint64_t parse_alignment(Parser *parser);
Symbol parse_string(Parser *parser);

/* Short names recur soon, and mostly in every function. */
static inline Symbol symbol_of_token(Parser *parser) {
  String text = token_of(parser)->text;
  if (text.length > sizeof(uint64_t)) return symbol_intern(parser->module, text);
  Memo *memo =
      memo_for(parser->symbol_memos, (uint32_t)text.length, short_bytes_as_word(text.bytes, text.length));
  return memo->result ? memo->result : (memo->result = symbol_intern(parser->module, text));
}

static inline Name name_of_token(Parser *parser) {
  const Token *token = token_of(parser);
  Name name = {token->start, NO_SYMBOL, IMPLICIT_NUMBER};
  if (token->is_numbered) name.number = (uint32_t)token->number;
  else name.symbol = symbol_of_token(parser);
  return name;
}

static inline Name parse_name(Parser *parser, TokenKind kind, const char *what) {
  if (!at(parser, (int)kind)) fail_expecting(parser, what);
  Name name = name_of_token(parser);
  advance(parser);
  return name;
}

static inline void enter_nested(Parser *parser) {
  if (++parser->depth > NESTING_LIMIT) fail(parser, "nesting is limited to %d levels", NESTING_LIMIT);
}
static inline void leave_nested(Parser *parser) { parser->depth--; }

static inline void stack_push(Parser *parser, uint32_t item) {
  array_push(&parser->arena, &parser->stack, item);
}

/* Removes the items from `base` up. They stay readable until the next push. */
static inline const uint32_t *stack_pop_to(Parser *parser, uint32_t base) {
  parser->stack.count = base;
  return parser->stack.items + base;
}

static inline uint32_t numbering_get(const Numbering *numbering, uint32_t number) {
  uint32_t handle = number < numbering->dense.count ? numbering->dense.items[number] : 0;
  return handle ? handle : map_get(&numbering->sparse, number);
}

/* The numbering covers the text from `start`, whose length so far bounds the array that it may use. */
void numbering_set_any(Parser *parser, Numbering *numbering, const char *start, uint32_t number,
                       uint32_t handle);

static inline void numbering_set(Parser *parser, Numbering *numbering, const char *start, uint32_t number,
                                 uint32_t handle) {
  if (number < numbering->dense.count) numbering->dense.items[number] = handle;
  else if (number == numbering->dense.count) array_push(&parser->arena, &numbering->dense, handle);
  else numbering_set_any(parser, numbering, start, number, handle);
}

/* Numbers an unnamed definition: numbers may be skipped, but must rise. */
static inline void numbering_claim(Parser *parser, Numbering *numbering, Name *name) {
  if (name->symbol) return;
  if (name->number == IMPLICIT_NUMBER) name->number = numbering->next;
  if (name->number < numbering->next || name->number == IMPLICIT_NUMBER)
    fail_at(parser, name->position, "numbers must rise: this one must be at least %u", numbering->next);
  numbering->next = name->number + 1;
}

static inline void note_mention(Parser *parser, MentionArray *mentions, const char *position,
                                uint32_t handle) {
  array_push(&parser->arena, mentions, (Mention){(uint32_t)(position - parser->lexer.text.bytes), handle});
}
static inline const char *mention_position(const Parser *parser, Mention mention) {
  return parser->lexer.text.bytes + mention.offset;
}

/* ---- parse_type.c ---- */

/* None if the text has not mentioned the name. */
static inline Type find_named_type(const Parser *parser, Name name) {
  if (!name.symbol) return (Type)numbering_get(&parser->numbered_types, name.number);
  return name.symbol < parser->types_by_name.count ? (Type)parser->types_by_name.items[name.symbol] : NO_TYPE;
}

/* What may follow a type and change it: parameters, an address space, or a star. */
static inline bool at_type_suffix(const Parser *parser) {
  return at(parser, '(') || at(parser, '*') || at_word(parser, "addrspace");
}
/* The rest of a type whose first word, if that names a built-in type, has been passed. */
Type parse_rest_of_type(Parser *parser, Type built_in);

/* May be void. */
static inline Type parse_result_type(Parser *parser) {
  Type built_in = (Type)token_of(parser)->meaning.type;
  if (built_in) advance(parser);
  return built_in && !at_type_suffix(parser) ? built_in : parse_rest_of_type(parser, built_in);
}

static inline Type parse_type(Parser *parser) {
  const char *position = here(parser);
  Type type = parse_result_type(parser);
  if (type == TYPE_VOID) fail_at(parser, position, "only the result of a function can be void");
  return type;
}
/* An optional `addrspace(N)`. */
uint32_t parse_address_space(Parser *parser, uint32_t otherwise);
void parse_type_definition(Parser *parser);
void finish_types(Parser *parser);

/* ---- parse_constant.c ---- */

static inline Constant small_integer(Parser *parser, Type type, uint64_t bits) {
  Memo *memo = memo_for(parser->integer_memos, type, bits);
  if (!memo->result) memo->result = constant_unsigned(parser->module, type, bits);
  return (Constant)memo->result;
}

Constant parse_constant(Parser *parser, Type type);
Constant parse_typed_constant(Parser *parser);
/* One that gives its own type. */
Constant parse_constant_expression(Parser *parser);
Flags parse_flags(Parser *parser, Flags allowed);
/* A block of a function that has been read, whose numbers are forgotten. */
Block find_finished_block(Parser *parser, Function *fn, Name label);
/* Binds the addresses that were taken of the current function's blocks. */
void bind_block_addresses(Parser *parser);
void finish_block_addresses(Parser *parser);

/* ---- parse_attribute.c ---- */

/* Those of a parameter or a result, as `place` says. */
AttributeSet parse_attributes(Parser *parser, unsigned place);
/* Those of a global or a call. Any `#N` is noted in `group_uses`, for the caller to claim. */
AttributeSet parse_function_attributes(Parser *parser);
/* Names the owner of the groups that were noted last. */
void claim_groups(Parser *parser, Global global, Value call);
uint16_t parse_calling_convention(Parser *parser);
void parse_attribute_group(Parser *parser);
void finish_attribute_groups(Parser *parser);

/* ---- parse_global.c ---- */

/* None if the text has not mentioned the name. */
Global find_global(const Parser *parser, Name name);
/* The global of this name, whose address has the type. */
Global mention_global(Parser *parser, Name name, Type type);
void parse_global_definition(Parser *parser);
void parse_function(Parser *parser);
void parse_comdat_definition(Parser *parser);
void finish_globals(Parser *parser);

/* ---- parse_body.c ---- */

/* From the opening brace. The arguments' names are in `parameter_names`. */
void parse_body(Parser *parser, Global global);
/* None if the current function has not mentioned the name. */
static inline Value find_local(const Parser *parser, Name name) {
  const Body *body = &parser->body;
  if (!name.symbol) return (Value)numbering_get(&body->numbered, name.number);
  return name.symbol < body->by_name.count ? (Value)body->by_name.items[name.symbol] : NO_VALUE;
}

Value mention_local_early(Parser *parser, Name name, Type type);

/* The value or label of this name, which has the type. */
static inline Value mention_local(Parser *parser, Name name, Type type) {
  Value value = find_local(parser, name);
  if (!value) return mention_local_early(parser, name, type);
  if (type_of(parser->body.fn, value) != type)
    fail_on_type(parser, name.position, type_of(parser->body.fn, value), type);
  return value;
}

Value parse_value(Parser *parser, Type type);
/* %name, without the word `label`. */
Block parse_block_name(Parser *parser);
/* A directive at the end of a body, or outside any. */
void parse_use_list_order(Parser *parser);

/* ---- parse_instruction.c, parse_call.c and parse_patterns.c ---- */

/* Appends it, with its attachments, to the current block. None if it was a debug intrinsic. */
Value parse_instruction(Parser *parser);
/* The same from a place in the text, and quicker if the line is like an earlier one. */
Value parse_instruction_at(Parser *parser, const char *start);

/* Of two of one kind, the later wins. */
static inline void attach(Parser *parser, Value instruction, Attachment attachment) {
  NodeNotes *notes = notes_of(parser->body.fn, instruction);
  if (attachment.kind == ATTACHMENT_DBG) {
    notes->location = attachment.node;
    return;
  }
  Memo *memo =
      memo_for(parser->attachment_memos, notes->attachments, map_key_pair(attachment.kind, attachment.node));
  if (!memo->result)
    memo->result = attachments_with(parser->module, notes->attachments, attachment.kind, attachment.node);
  notes->attachments = (Attachments)memo->result;
}

static inline void add_operand(Parser *parser, Value value) {
  array_push(&parser->arena, &parser->operands, value);
}
/* `label %name` */
void parse_label_operand(Parser *parser);
/* `[label %a, label %b]` */
void parse_label_list(Parser *parser);
/* Of any type, metadata included. */
void parse_argument_operand(Parser *parser, Type type);
/* After the opcode and flags; collects the operands. False if it was a debug intrinsic, and is a record now.
 */
bool parse_call(Parser *parser, Operation *operation);
/* Declares the intrinsics that were called without a declaration. */
void declare_called_intrinsics(Parser *parser);

/* ---- parse_metadata.c, parse_debug_node.c and parse_record.c ---- */

/* The node of this number. */
Metadata mention_node(Parser *parser, Name name);
/* Whether a node or a string begins here. */
bool at_metadata(const Parser *parser);
/* `{a, null, b}`, onto the stack. */
void parse_tuple_operands(Parser *parser);
/* A node, a string or a typed constant. */
Metadata parse_metadata(Parser *parser);
Metadata parse_node(Parser *parser);
/* After the word `metadata`: as above, or a typed local value. */
Value parse_metadata_value(Parser *parser);
/* `!kind !node` */
Attachment parse_attachment(Parser *parser);
void parse_metadata_definition(Parser *parser);
void parse_named_metadata(Parser *parser);
void finish_metadata(Parser *parser);

/* `!DIName(...)`. Leaves the fields on the stack. */
MetadataKind parse_debug_node(Parser *parser, bool is_distinct);

/* From the `#`. */
void parse_record(Parser *parser);
/* If the callee at the current token is llvm.dbg.*, reads the rest of the call as a record. */
bool parse_debug_intrinsic(Parser *parser);
