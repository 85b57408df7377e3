/* The state of the writer within one function. */
#pragma once

#include "bitcode/writer.h"

typedef struct BodyWriter {
  Writer *writer;
  StreamWriter *stream;
  Function *fn;
  uint32_t next_number; /* That the next instruction with a result has. */
  /* By Value. Blocks are numbered by their labels, and metadata as it is among other metadata. */
  IndexArray numbers;
} BodyWriter;

static inline uint32_t number_of(const BodyWriter *body, Value value) { return body->numbers.items[value]; }

/* Most operands are stored as a distance, which wraps around in 32 bits if the value comes later. */
static inline void put_value(BodyWriter *body, Value value) {
  put(body->stream, body->next_number - number_of(body, value));
}

/* With its operand bundles. */
void bitcode_write_instruction(BodyWriter *body, Value instruction);
