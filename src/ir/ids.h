/* The handles of the IR. Each is a 32-bit index into one table, and 0 always means "none".
 *
 * They are enumerations so that the compiler rejects one kind of handle where another is expected, while
 * `==` and array indexing work as on integers. */
#pragma once

#include "support/array.h"

/* Per module. Unless stated otherwise they are interned: equal contents have equal handles. */

typedef enum Symbol { NO_SYMBOL } Symbol; /* A string. The empty one is NO_SYMBOL. */
typedef enum Constant { NO_CONSTANT } Constant;
typedef enum Global { NO_GLOBAL } Global;
typedef enum Comdat { NO_COMDAT } Comdat;
typedef enum Metadata { NO_METADATA } Metadata;
typedef enum Attachments { NO_ATTACHMENTS } Attachments;
typedef enum AttributeSet { NO_ATTRIBUTES } AttributeSet;
typedef enum AttributeList { NO_ATTRIBUTE_LIST } AttributeList;
typedef enum CallShape { NO_CALL_SHAPE } CallShape;
typedef enum IndexPath { NO_INDEX_PATH } IndexPath;

/* Every module starts with these types. */
typedef enum Type {
  NO_TYPE,
  TYPE_VOID,
  TYPE_LABEL,
  TYPE_METADATA,
  TYPE_TOKEN,
  TYPE_X86_AMX,
  TYPE_HALF,
  TYPE_BFLOAT,
  TYPE_FLOAT,
  TYPE_DOUBLE,
  TYPE_X86_FP80,
  TYPE_FP128,
  TYPE_PPC_FP128,
  TYPE_I1,
  TYPE_I8,
  TYPE_I16,
  TYPE_I32,
  TYPE_I64,
  TYPE_PTR,
  BUILT_IN_TYPE_COUNT
} Type;

/* Per function. They stay valid, and are never reused, until `function_compact`. */

typedef enum Value { NO_VALUE } Value;
typedef enum Block { NO_BLOCK } Block;
typedef enum Use { NO_USE } Use;          /* One operand slot of an instruction. */
typedef enum Record { NO_RECORD } Record; /* A debug record. */

typedef struct Module Module;
typedef struct Function Function;

typedef Array(Value) ValueArray;
typedef Array(Block) BlockArray;
typedef Array(Type) TypeArray;
typedef Array(Constant) ConstantArray;
typedef Array(Global) GlobalArray;
typedef Array(Metadata) MetadataArray;
