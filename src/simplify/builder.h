/* The folding builder. Every pass creates instructions through it, so that what is trivial never comes to
 * exist. A result may therefore be a constant or an older value rather than a new instruction. */
#pragma once

#include "ir/ir.h"

typedef struct Builder {
  Function *fn;
  Position position;
  Metadata location; /* For the new instructions. */
} Builder;

/* Builds before an instruction, at its source location. */
static inline Builder builder_before(Function *fn, Value instruction) {
  return (Builder){fn, position_before(fn, instruction), notes_of(fn, instruction)->location};
}

Value build(Builder *builder, Operation operation, const Value *operands, uint32_t count);
/* Always a new instruction. */
Value build_unfolded(Builder *builder, Operation operation, const Value *operands, uint32_t count);

/* fneg and freeze. */
Value build_unary(Builder *builder, Opcode op, Value value, Flags flags);
Value build_binary(Builder *builder, Opcode op, Value left, Value right, Flags flags);
Value build_not(Builder *builder, Value value);
/* icmp or fcmp, as the predicate says. */
Value build_compare(Builder *builder, Predicate predicate, Value left, Value right);
Value build_select(Builder *builder, Value condition, Value if_true, Value if_false);
/* The value itself if it has the type already. */
Value build_cast(Builder *builder, Opcode op, Value value, Type type, Flags flags);
/* Truncates or extends an integer. */
Value build_resize(Builder *builder, Value value, Type type, bool is_signed);
/* `base + index * sizeof(element)` */
Value build_gep(Builder *builder, Type element, Value base, Value index, Flags flags);
Value build_load(Builder *builder, Type type, Value address, uint8_t align_log2);
/* An unsigned byte, widened to the type. */
Value build_load_byte(Builder *builder, Type type, Value address);
/* Loads an entry of a private constant array, which is named after `stem`. The index is unsigned. */
Value build_table_lookup(Builder *builder, String stem, const Constant *entries, uint32_t length,
                         Value index);
Value build_store(Builder *builder, Value value, Value address, uint8_t align_log2);
Value build_extract_element(Builder *builder, Value vector, uint32_t lane);
Value build_insert_element(Builder *builder, Value vector, Value element, uint32_t lane);
/* A negative mask entry is a poison lane, and `second` may be none. */
Value build_shuffle(Builder *builder, Value first, Value second, const int32_t *mask, uint32_t lanes);
Value build_splat(Builder *builder, Value scalar, uint32_t lanes);
Value build_extract_value(Builder *builder, Value aggregate, uint32_t position);
Value build_insert_value(Builder *builder, Value aggregate, Value element, uint32_t position);
/* A direct call with the callee's own type and calling convention. */
Value build_call(Builder *builder, Global callee, const Value *arguments, uint32_t count, Flags flags);
/* Declares the intrinsic for these types if need be. */
Value build_intrinsic(Builder *builder, Intrinsic intrinsic, Type result, const Value *arguments,
                      uint32_t count, Flags flags);
