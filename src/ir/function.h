/* The body of a function: its storage, and the ways to read it. edit.h and cfg.h change it.
 *
 * Every value that the function mentions is a row of `nodes`: its arguments, its instructions, the labels of
 * its blocks, and one row for each constant. So use lists are local, a block's predecessors are the users of
 * its label, and an analysis is an array indexed by Value or Block.
 *
 * The tables move as they grow: a pointer into one dies when a value, constant, operand or block is added. */
#pragma once

#include "ir/attribute.h"
#include "ir/constant.h"
#include "ir/global.h"
#include "ir/metadata.h"

typedef struct Node {
  Operation operation;
  Block block;          /* Where an instruction stands, if anywhere. For a label, its block. */
  Value previous, next; /* In the block. Constants are chained through `next` for lookup. */
  Use operands;         /* The first of `operand_count` consecutive slots. */
  uint32_t operand_count : 31;
  /* The rules had nothing to say about the instruction, and its operands have not changed since. Only a hint.
   */
  bool is_settled : 1;
  Use first_use; /* The most recent first. */
} Node;

/* The part of a value that most passes never read. */
typedef struct NodeNotes {
  Symbol name; /* Need not be unique: writers add a suffix to repeats. */
  Metadata location;
  Attachments attachments;
  Record last_record; /* Of the debug records that precede the instruction. */
} NodeNotes;

typedef struct UseRow {
  Value value, user;
  Use previous, next; /* Among the uses of `value`. */
  Block incoming;     /* Phi operands only. */
} UseRow;

typedef struct BlockRow {
  Value label; /* None once the block is erased. */
  Value first, last;
  Block previous, next;
  Record last_record; /* Of those waiting for the next instruction to be appended. */
  Constant address;   /* Its `blockaddress`, if that was ever taken. */
} BlockRow;

struct Function {
  Module *module;
  Global global;
  uint32_t argument_count;
  Block entry, last_block;
  uint32_t cfg_version; /* Changes whenever a block or an edge does. */

  Array(Node) nodes;
  Array(NodeNotes) notes; /* Parallel to `nodes`. */
  Array(UseRow) uses;
  Array(BlockRow) blocks;
  ValueArray constants; /* Their rows, in order of creation. */
  ValueArray constant_buckets;

  /* See record.h. */
  Array(struct RecordRow) records;
  ValueArray record_values;
  ValueArray replacements; /* By Value; kept only if `has_weak_references`. */
  bool has_weak_references;
};

/* Gives the global, whose `value_type` is set, a body with arguments and no blocks. */
Function *function_create(Module *module, Global global);
/* Makes the global a declaration again. */
void function_destroy(Function *fn);
/* Gives back spare table room. Handles stay valid. */
void function_trim(Function *fn);
/* For building many bodies in a row: they grow in the tables of a workspace, which starts zeroed, and take
 * exact copies when they leave it. That saves most allocations. */
Function *function_create_in(Module *module, Global global, Function *workspace);
void function_leave_workspace(Function *fn, Function *workspace);
void function_free_workspace(Module *module, Function *workspace);
/* For rebuilding a body beside the old one, which then takes its tables. */
Function function_without_blocks(const Function *fn);
void function_take_tables(Function *fn, const Function *fresh);
/* Drops erased and unused rows, and renumbers the rest: constants first, and then in layout order. All
 * handles die. */
void function_compact(Function *fn);

/* Starts to fetch all of a body's rows at once, which is much quicker than missing them one by one. */
void function_prefetch(const Function *fn);
/* For a sweep over a whole module, which would find each function out of cache: fetches the next ones while
 * this one is worked on. */
void prefetch_functions_after(const Module *module, Global global);

static inline GlobalRow *function_global(const Function *fn) { return global_row(fn->module, fn->global); }
static inline String function_name(const Function *fn) {
  return symbol_text(fn->module, function_global(fn)->name);
}

static inline AttributeSet function_attributes(const Function *fn) {
  return attribute_slot(fn->module, function_global(fn)->attributes, SLOT_FUNCTION);
}

static inline bool function_has(const Function *fn, AttributeKind kind) {
  return attributes_have(fn->module, function_attributes(fn), kind);
}

static inline Value function_argument(const Function *fn, uint32_t position) {
  assert(position < fn->argument_count);
  (void)fn;
  return (Value)(position + 1);
}

/* Values */

static inline Node *node_of(const Function *fn, Value value) {
  assert(value < fn->nodes.count);
  return &fn->nodes.items[value];
}

static inline NodeNotes *notes_of(const Function *fn, Value value) { return &fn->notes.items[value]; }
/* Flags, predicates and the like may be changed through the pointer. */
static inline Operation *operation_of(const Function *fn, Value value) {
  return &node_of(fn, value)->operation;
}
static inline Opcode opcode_of(const Function *fn, Value value) { return operation_of(fn, value)->op; }
static inline Type type_of(const Function *fn, Value value) { return operation_of(fn, value)->type; }
static inline Flags flags_of(const Function *fn, Value value) { return operation_of(fn, value)->flags; }
static inline Predicate predicate_of(const Function *fn, Value value) {
  return operation_of(fn, value)->predicate;
}
/* NOT_INTRINSIC for anything but a call of one. */
static inline Intrinsic intrinsic_of(const Function *fn, Value value) {
  return operation_of(fn, value)->intrinsic;
}
static inline uint32_t width_of(const Function *fn, Value value) {
  return type_width(fn->module, type_of(fn, value));
}
/* None for arguments and constants. */
static inline Block block_of(const Function *fn, Value value) { return node_of(fn, value)->block; }
static inline bool is_instruction(const Function *fn, Value value) {
  return opcode_table[opcode_of(fn, value)].keyword;
}
static inline bool is_terminator(const Function *fn, Value value) {
  return opcode_has(opcode_of(fn, value), OPCODE_TERMINATES);
}
static inline bool is_constant(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_CONSTANT;
}

static inline AttributeSet argument_attributes(const Function *fn, Value argument) {
  return attribute_slot(fn->module, function_global(fn)->attributes,
                        SLOT_PARAMETER + operation_of(fn, argument)->position);
}

static inline Metadata attachment_of(const Function *fn, Value value, AttachmentKind kind) {
  Attachments attachments = notes_of(fn, value)->attachments;
  return attachments ? attachments_get(fn->module, attachments, kind) : NO_METADATA;
}

/* Constants */

/* The function's row for a constant. */
Value value_constant(Function *fn, Constant constant);

static inline Value value_unsigned(Function *fn, Type type, uint64_t bits) {
  return value_constant(fn, constant_unsigned(fn->module, type, bits));
}
static inline Value value_signed(Function *fn, Type type, int64_t number) {
  return value_constant(fn, constant_signed(fn->module, type, number));
}
static inline Value value_bool(Function *fn, bool truth) { return value_unsigned(fn, TYPE_I1, truth); }
static inline Value value_zero(Function *fn, Type type) {
  return value_constant(fn, constant_zero(fn->module, type));
}
static inline Value value_poison(Function *fn, Type type) {
  return value_constant(fn, constant_poison(fn->module, type));
}
static inline Value value_undef(Function *fn, Type type) {
  return value_constant(fn, constant_undef(fn->module, type));
}

/* The rows of the constants that are operands, in order of creation. */
#define FOR_EACH_USED_CONSTANT(value, fn)                                                                    \
  for (Value value, value##_index = NO_VALUE; (value = next_used_constant(fn, &value##_index));)
Value next_used_constant(const Function *fn, Value *index);

/* Whether the function calls one of the two; much quicker to tell than where. */
bool mentions_intrinsic(const Function *fn, Intrinsic one, Intrinsic other);

/* None if the value is not constant. */
static inline Constant constant_of(const Function *fn, Value value) {
  return is_constant(fn, value) ? operation_of(fn, value)->constant : NO_CONSTANT;
}

/* None unless the value is exactly the address of a global. */
static inline Global global_of(const Function *fn, Value value) {
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, value));
  return row->kind == CONSTANT_GLOBAL ? row->global : NO_GLOBAL;
}

static inline bool value_as_unsigned(const Function *fn, Value value, uint64_t *number) {
  return is_constant(fn, value) && constant_as_unsigned(fn->module, constant_of(fn, value), number);
}

static inline bool value_as_signed(const Function *fn, Value value, int64_t *number) {
  return is_constant(fn, value) && constant_as_signed(fn->module, constant_of(fn, value), number);
}

static inline bool value_is_zero(const Function *fn, Value value) {
  return is_constant(fn, value) && constant_is_zero(fn->module, constant_of(fn, value));
}
static inline bool value_is_all_ones(const Function *fn, Value value) {
  return is_constant(fn, value) && constant_is_all_ones(fn->module, constant_of(fn, value));
}

/* Operands and uses */

static inline UseRow *use_row(const Function *fn, Use use) { return &fn->uses.items[use]; }
static inline uint32_t operand_count(const Function *fn, Value user) {
  return node_of(fn, user)->operand_count;
}

static inline Use operand_use(const Function *fn, Value user, uint32_t position) {
  assert(position < operand_count(fn, user));
  return (Use)(node_of(fn, user)->operands + position);
}

static inline Value operand(const Function *fn, Value user, uint32_t position) {
  return use_row(fn, operand_use(fn, user, position))->value;
}
static inline Value use_user(const Function *fn, Use use) { return use_row(fn, use)->user; }
static inline uint32_t use_position(const Function *fn, Use use) {
  return use - node_of(fn, use_user(fn, use))->operands;
}

/* Where the value is needed: for a phi operand, that is the end of the incoming block. */
static inline Block use_block(const Function *fn, Use use) {
  const UseRow *row = use_row(fn, use);
  return row->incoming ? row->incoming : block_of(fn, row->user);
}

static inline bool has_uses(const Function *fn, Value value) { return node_of(fn, value)->first_use; }
static inline bool has_one_use(const Function *fn, Value value) {
  return has_uses(fn, value) && !use_row(fn, node_of(fn, value)->first_use)->next;
}

/* The current use may be pointed at another value. */
#define FOR_EACH_USE(use, fn, used)                                                                          \
  for (Use use = node_of(fn, used)->first_use, use##_next;                                                   \
       use && (use##_next = use_row(fn, use)->next, true); use = use##_next)

/* Blocks */

static inline BlockRow *block_row(const Function *fn, Block block) {
  assert(block < fn->blocks.count);
  return &fn->blocks.items[block];
}

static inline Value block_label(const Function *fn, Block block) { return block_row(fn, block)->label; }
static inline bool block_is_erased(const Function *fn, Block block) { return !block_label(fn, block); }
static inline Value block_first(const Function *fn, Block block) { return block_row(fn, block)->first; }
static inline Value block_terminator(const Function *fn, Block block) { return block_row(fn, block)->last; }
static inline Value next_instruction(const Function *fn, Value instruction) {
  return node_of(fn, instruction)->next;
}
static inline Value previous_instruction(const Function *fn, Value instruction) {
  return node_of(fn, instruction)->previous;
}

/* In layout order. Any block may be erased meanwhile. */
Block block_after(const Function *fn, Block block);
#define FOR_EACH_BLOCK(block, fn) for (Block block = (fn)->entry; block; block = block_after(fn, block))

/* The current instruction may be erased or moved, but not the next. What is inserted right after the current
 * one is not visited. */
#define FOR_EACH_INSTRUCTION(value, fn, block)                                                               \
  for (Value value = block_first(fn, block), value##_next;                                                   \
       value && (value##_next = next_instruction(fn, value), true); value = value##_next)

#define FOR_EACH_PHI(phi, fn, block)                                                                         \
  for (Value phi = block_first(fn, block), phi##_next;                                                       \
       opcode_of(fn, phi) == OP_PHI && (phi##_next = next_instruction(fn, phi), true); phi = phi##_next)

/* Phis have one operand for each edge, so a block that reaches the phi twice is listed twice. */

static inline Block phi_block(const Function *fn, Value phi, uint32_t position) {
  return use_row(fn, operand_use(fn, phi, position))->incoming;
}
/* None if the block is not listed. These take time in proportion to the phi's size. */
Use phi_use_from(const Function *fn, Value phi, Block predecessor);
static inline Value phi_value_from(const Function *fn, Value phi, Block predecessor) {
  return use_row(fn, phi_use_from(fn, phi, predecessor))->value;
}
