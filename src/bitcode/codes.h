/* The numbers by which bitcode names blocks, records and operations, and the small encodings that the reader
 * and the writer share. Codes that LLVM stopped writing before release 14 are left out.
 *
 * In the comments, `value` is relative to the next instruction's number, `typed` is a value followed by its
 * type if it is defined later, `?` marks what may be missing, and `name` is an offset and a length in the
 * string table. */
#pragma once

#include "ir/record.h"

constexpr uint32_t BITCODE_MAGIC = 0xDEC04342;
constexpr uint32_t WRAPPER_MAGIC = 0x0B17C0DE;

enum { OLDEST_RELEASE = 14, BASE_RELEASE = 22, NEWEST_RELEASE = 23 };

enum {
  BLOCK_MODULE = 8,
  BLOCK_ATTRIBUTE_LISTS = 9,
  BLOCK_ATTRIBUTE_GROUPS = 10,
  BLOCK_CONSTANTS = 11,
  BLOCK_FUNCTION = 12,
  BLOCK_IDENTIFICATION = 13,
  BLOCK_NAMES = 14,
  BLOCK_METADATA = 15,
  BLOCK_ATTACHMENTS = 16,
  BLOCK_TYPES = 17,
  BLOCK_BUNDLE_TAGS = 21,
  BLOCK_ATTACHMENT_KINDS = 22,
  BLOCK_STRING_TABLE = 23,
  BLOCK_SYNC_SCOPES = 26,
};

enum { IDENTIFICATION_PRODUCER = 1, IDENTIFICATION_EPOCH = 2 };
/* The one record of the string table, the bundle tags and the synchronization scopes. */
enum { TABLE_ENTRY = 1 };
enum { NAME_OF_VALUE = 1, NAME_OF_BLOCK = 2 };

enum {
  MODULE_VERSION = 1,
  MODULE_TRIPLE = 2,
  MODULE_LAYOUT = 3,
  MODULE_ASSEMBLY = 4,
  MODULE_SECTION = 5,
  MODULE_VARIABLE = 7,
  MODULE_FUNCTION = 8,
  MODULE_COLLECTOR = 11,
  MODULE_COMDAT = 12, /* name, selection + 1 */
  MODULE_NAMES_OFFSET = 13,
  MODULE_ALIAS = 14,
  MODULE_SOURCE_FILENAME = 16,
  MODULE_HASH = 17,
  MODULE_IFUNC = 18,
  MODULE_ASSEMBLY_PROPERTY = 19, /* key, 0, value; LLVM 23 */
  MODULE_GUIDS = 20,             /* LLVM 23 */
};

#define ASSEMBLY_FEATURES_KEY "target_features"
#define ASSEMBLY_CPU_KEY "target_cpu"

enum { FORMAT_VERSION = 2 }; /* Relative values, and names in the string table. */
enum { VARIABLE_IS_CONSTANT = 1, VARIABLE_HAS_VALUE_TYPE = 2, VARIABLE_ADDRESS_SPACE_SHIFT = 2 };

enum { ATTRIBUTES_LIST = 2 /* group... */, ATTRIBUTES_GROUP = 3 /* number, slot - 1, attribute... */ };

/* What begins each attribute of a group. All but the strings go on with the attribute's code. */
enum {
  STORED_FLAG = 0,
  STORED_NUMBER = 1,
  STORED_KEY = 3,
  STORED_KEY_AND_VALUE = 4,
  STORED_TYPE = 6,
  STORED_RANGE = 7,      /* width, lower, upper */
  STORED_RANGE_LIST = 8, /* count, width, (lower, upper)... */
};

/* The top byte of `memory` says how the rest is laid out. */
enum { MEMORY_VERSION_SHIFT = 56, MEMORY_VERSION_BASE = 1, MEMORY_VERSION_NEWEST = 2 };

enum {
  TYPES_COUNT = 1,
  TYPES_OPAQUE = 6,
  TYPES_INTEGER = 7,
  TYPES_TYPED_POINTER = 8, /* pointee, address space */
  TYPES_ARRAY = 11,        /* length, element */
  TYPES_VECTOR = 12,       /* length, element, is scalable? */
  TYPES_MMX = 17,
  TYPES_LITERAL_STRUCT = 18,    /* is packed, member... */
  TYPES_NAME = 19,              /* Of the next opaque, identified or target type. */
  TYPES_IDENTIFIED_STRUCT = 20, /* is packed, member... */
  TYPES_FUNCTION = 21,          /* is variadic, result, parameter... */
  TYPES_POINTER = 25,
  TYPES_TARGET = 26, /* type count, type..., integer... */
  TYPES_BYTE = 27,   /* LLVM 23 */
};

/* By Type, for those that are nothing but a code. */
extern const uint8_t plain_type_codes[TYPE_PPC_FP128 + 1];

/* Here operands are absolute value numbers. */
enum {
  CONSTANTS_SET_TYPE = 1,
  CONSTANTS_ZERO = 2,
  CONSTANTS_UNDEF = 3,
  CONSTANTS_INTEGER = 4,
  CONSTANTS_WIDE_INTEGER = 5,
  CONSTANTS_FLOAT = 6,
  CONSTANTS_AGGREGATE = 7,
  CONSTANTS_STRING = 8,
  CONSTANTS_TERMINATED_STRING = 9,
  CONSTANTS_BINARY = 10,           /* opcode, left, right, flags? */
  CONSTANTS_CAST = 11,             /* opcode, type, operand */
  CONSTANTS_OLD_GEP = 12,          /* source type, (type, operand)... */
  CONSTANTS_SELECT = 13,           /* condition, if true, if false */
  CONSTANTS_EXTRACTELEMENT = 14,   /* type, vector, type, lane */
  CONSTANTS_INSERTELEMENT = 15,    /* vector, element, type, lane */
  CONSTANTS_SHUFFLE = 16,          /* vector, vector, mask */
  CONSTANTS_COMPARE = 17,          /* type, left, right, predicate */
  CONSTANTS_RESIZING_SHUFFLE = 19, /* type, vector, vector, mask */
  CONSTANTS_OLD_INBOUNDS_GEP = 20,
  CONSTANTS_BLOCK_ADDRESS = 21, /* type, function, block */
  CONSTANTS_DATA = 22,
  CONSTANTS_OLD_RANGED_GEP = 24, /* source type, is inbounds + 2 * index, (type, operand)... */
  CONSTANTS_NEGATE = 25,         /* opcode, operand */
  CONSTANTS_POISON = 26,
  CONSTANTS_DSO_LOCAL_EQUIVALENT = 27, /* type, global */
  CONSTANTS_NO_CFI = 29,               /* type, global */
  CONSTANTS_INLINE_ASM = 30,           /* type, options, length, text, length, constraints */
  CONSTANTS_RANGED_GEP = 31,           /* source type, flags, range, (type, operand)... */
  CONSTANTS_GEP = 32,                  /* source type, flags, (type, operand)... */
  CONSTANTS_OLD_PTRAUTH = 33,
  CONSTANTS_PTRAUTH = 34,
  CONSTANTS_BYTE = 35, /* LLVM 23, like the next. */
  CONSTANTS_WIDE_BYTE = 36,
};

enum { PTRAUTH_OPERANDS = 5 }; /* Before LLVM 22 there was one less. */

/* The debug information nodes are in debug_layout.c. */
enum {
  NODES_VALUE = 2, /* type, absolute value */
  NODES_TUPLE = 3, /* (node + 1)... */
  NODES_NAME = 4,
  NODES_DISTINCT_TUPLE = 5,
  NODES_ATTACHMENT_KIND = 6,
  NODES_LOCATION = 7,
  NODES_NAMED = 10,              /* node...; after its name */
  NODES_ATTACHMENTS = 11,        /* instruction?, (kind, node)... */
  NODES_STRINGS = 35,            /* count, size of the lengths, blob of lengths and then bytes */
  NODES_GLOBAL_ATTACHMENTS = 36, /* global, (kind, node)... */
  NODES_INDEX_OFFSET = 38,
  NODES_INDEX = 39,
  NODES_ARGUMENT_LIST = 46, /* node... */
};

enum { WIDTH_STRING_LENGTH = 6 };

enum {
  BODY_BLOCK_COUNT = 1,
  BODY_BINARY = 2,         /* typed, value, opcode, flags? */
  BODY_CAST = 3,           /* typed, type, opcode, flags? */
  BODY_EXTRACTELEMENT = 6, /* typed, typed */
  BODY_INSERTELEMENT = 7,  /* typed, value, typed */
  BODY_SHUFFLE = 8,        /* typed, value, typed */
  BODY_RET = 10,           /* typed? */
  BODY_BRANCH = 11,        /* block, (block, value)? */
  BODY_SWITCH = 12,        /* type, value, block, (absolute value, block)... */
  BODY_INVOKE = 13,        /* attributes, convention, block, block, type, typed callee, argument... */
  BODY_UNREACHABLE = 15,
  BODY_PHI = 16,          /* type, (signed value, block)..., flags? */
  BODY_ALLOCA = 19,       /* type, type, absolute value, options, address space? */
  BODY_LOAD = 20,         /* typed, type, alignment, is volatile */
  BODY_VA_ARG = 23,       /* type, value, type */
  BODY_EXTRACTVALUE = 26, /* typed, index... */
  BODY_INSERTVALUE = 27,  /* typed, typed, index... */
  BODY_COMPARE = 28,      /* typed, value, predicate, flags? */
  BODY_SELECT = 29,       /* typed, value, typed condition, flags? */
  BODY_INDIRECTBR = 31,   /* type, value, block... */
  BODY_SAME_LOCATION = 33,
  BODY_CALL = 34,     /* attributes, options, flags if the options say so, type, typed callee, argument... */
  BODY_LOCATION = 35, /* line, column, scope + 1, inlined at + 1, is implicit, atom group?, atom rank? */
  BODY_FENCE = 36,    /* ordering, scope */
  BODY_RESUME = 39,   /* typed */
  BODY_ATOMIC_LOAD = 41,  /* As a load, and then ordering, scope. */
  BODY_GEP = 43,          /* flags, type, typed... */
  BODY_STORE = 44,        /* typed address, typed, alignment, is volatile */
  BODY_ATOMIC_STORE = 45, /* As a store, and then ordering, scope. */
  BODY_CMPXCHG = 46,     /* typed, typed, value, is volatile, ordering, scope, ordering, is weak, alignment */
  BODY_LANDINGPAD = 47,  /* type, is cleanup, count, (is filter, typed)... */
  BODY_CLEANUPRET = 48,  /* value, block? */
  BODY_CATCHRET = 49,    /* value, block */
  BODY_CATCHPAD = 50,    /* value, count, typed... */
  BODY_CLEANUPPAD = 51,  /* value, count, typed... */
  BODY_CATCHSWITCH = 52, /* value, count, block..., unwind block? */
  BODY_BUNDLE = 55,      /* tag, typed...; before its call */
  BODY_NEGATE = 56,      /* typed, 0, flags? */
  BODY_CALLBR = 57,      /* attributes, options, block, count, block..., type, typed callee, argument... */
  BODY_FREEZE = 58,      /* typed */
  BODY_ATOMICRMW = 59,   /* typed, typed, update, is volatile, ordering, scope, alignment */
  BODY_BLOCK_ADDRESS_USERS = 60,
  /* A debug record follows the instruction that it stands before. */
  BODY_DEBUG_VALUE = 61,        /* location, variable, expression, node */
  BODY_DEBUG_DECLARE = 62,      /* Likewise. */
  BODY_DEBUG_ASSIGN = 63,       /* Likewise, and then identifier, expression, address node. */
  BODY_DEBUG_DIRECT_VALUE = 64, /* location, variable, expression, value */
  BODY_DEBUG_LABEL = 65,        /* location, label */
  BODY_DEBUG_DECLARE_VALUE = 66,
};

enum {
  CALL_MAY_TAIL = 1,
  CALL_CONVENTION_SHIFT = 1,
  CALL_MUST_TAIL = 1 << 14,
  CALL_HAS_TYPE = 1 << 15,
  CALL_NEVER_TAIL = 1 << 16,
  CALL_HAS_FLAGS = 1 << 17,
  INVOKE_HAS_TYPE = 1 << 13,
  CONVENTION_LIMIT = 1 << 10,
};

/* The alignment is in two parts. */
enum {
  ALLOCA_LOW_ALIGNMENT_BITS = 5,
  ALLOCA_INALLOCA = 1 << 5,
  ALLOCA_HAS_TYPE = 1 << 6,
  ALLOCA_SWIFTERROR = 1 << 7,
  ALLOCA_HIGH_ALIGNMENT_SHIFT = 8,
};

/* Precedes a bundle's input that is metadata. */
constexpr uint32_t BUNDLE_METADATA_MARK = 0x80000000;

/* An alignment is stored as its logarithm plus one, or as 0 if there is none. */
enum { STORED_ALIGNMENT_LIMIT = 34, ADDRESS_SPACE_LIMIT = 1 << 24 };

/* The sign goes in the lowest bit, and the most negative number is "minus zero". */
static inline uint64_t encode_signed(int64_t number) {
  return number >= 0 ? (uint64_t)number << 1 : -(uint64_t)number << 1 | 1;
}

static inline int64_t decode_signed(uint64_t stored) {
  if (stored == 1) return INT64_MIN;
  return stored & 1 ? -(int64_t)(stored >> 1) : (int64_t)(stored >> 1);
}

/* Binary operations and casts are numbered separately. The decoders give OP_ERASED for an unknown number. */
uint64_t encode_opcode(Opcode op);
Opcode decode_binary(uint64_t stored, bool is_float);
Opcode decode_cast(uint64_t stored);

uint64_t encode_flags(Opcode op, Flags flags);
/* Drops the flags that the opcode cannot have. */
Flags decode_flags(Opcode op, uint64_t stored);

extern const uint8_t linkage_codes[LINKAGE_COUNT];
extern const uint8_t debug_record_codes[RECORD_KIND_COUNT];

/* The words of a float, as stored and as held: only x86_fp80's differ. */
void encode_float_words(Type type, uint64_t words[2]);
void decode_float_words(Type type, uint64_t words[2]);
