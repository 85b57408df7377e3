/* The steps that the readers of a function's records share. */
#pragma once

#include "bitcode/reader.h"

/* ---- read_function.c ---- */

/* For a constant that the function has no row for yet, or a value that is defined later. */
Value find_or_await_value(Reader *reader, uint32_t number, Type type);
/* Appends an instruction with the operands that have been added, and gives it a number if it has a result. */
Value finish_instruction(Reader *reader, Operation operation);

static inline Value value_numbered(Reader *reader, uint32_t number, Type type) {
  Value value = number < reader->values.count ? reader->values.items[number] : NO_VALUE;
  return value ? value : find_or_await_value(reader, number, type);
}

static inline Value value_of_type(Reader *reader, uint32_t number, Type type) {
  Value value = value_numbered(reader, number, type);
  if (type_of(reader->body.fn, value) != type) fail(reader, "an operand has the wrong type");
  return value;
}

/* Most operands are stored as a distance, which wraps around in 32 bits if the value comes later. */
static inline uint32_t take_value_number(Reader *reader) {
  return reader->next_value - (uint32_t)take(&reader->stream);
}

static inline Value take_value(Reader *reader, Type type) {
  return value_of_type(reader, take_value_number(reader), type);
}

static inline Value take_typed(Reader *reader) {
  uint32_t number = take_value_number(reader);
  if (number < reader->next_value) return value_numbered(reader, number, NO_TYPE);
  return value_of_type(reader, number, take_value_type(reader));
}

static inline Block take_block(Reader *reader) {
  return take_below(&reader->stream, reader->body.block_count, "block number") + 1;
}

static inline Value take_label(Reader *reader) { return block_label(reader->body.fn, take_block(reader)); }

/* Returns the operand's type. */
static inline Type add_operand(Reader *reader, Value value) {
  array_push(&reader->arena, &reader->body.operands, value);
  return type_of(reader->body.fn, value);
}

/* ---- read_instruction.c and read_call.c ---- */

void bitcode_read_instruction(Reader *reader);
void bitcode_read_bundle(Reader *reader);
void bitcode_read_call(Reader *reader);

/* ---- read_debug_records.c ---- */

void bitcode_read_location(Reader *reader);
void bitcode_finish_locations(Reader *reader);
void bitcode_read_debug_record(Reader *reader);
/* A call's argument of type `metadata`. */
Value take_metadata_argument(Reader *reader);
/* If the callee is llvm.dbg.*, takes the arguments and makes a debug record in place of the call. */
bool take_debug_intrinsic(Reader *reader, Value callee);
