/* Keeps source variables visible to a debugger while the allocas that hold them are split and promoted. */
#pragma once

#include "ir/ir.h"

/* The `#dbg_declare` records of each alloca. */
typedef struct Declarations {
  Map first, next; /* By alloca, and by Record. */
} Declarations;

Declarations find_declarations(Function *fn, Arena *arena);
void add_declaration(Declarations *declarations, Arena *arena, Value alloca, Record record);

#define FOR_EACH_DECLARATION(record, declarations, alloca)                                                   \
  for (Record record = (Record)map_get(&(declarations)->first, alloca); record;                              \
       record = (Record)map_get(&(declarations)->next, record))

/* Says at the position that the declared variable now has this value. */
void describe_variable_value(Function *fn, Record declaration, Value value, Position position);
/* Declares that `piece` holds these bytes of what the declaration described. None if it holds only padding.
 */
Record declare_variable_piece(Function *fn, Record declaration, Value piece, uint64_t offset, uint64_t size);
