/* An Operation is everything about an instruction except its operands and its place. It is a small value,
 * so the builder, the folder, value numbering and the vectorizer all pass it around and compare it whole. */
#pragma once

#include "ir/ids.h"

typedef enum Opcode : uint8_t {
  /* Rows of a function that are not instructions. */
  OP_ERASED,
  OP_CONSTANT,
  OP_ARGUMENT,
  OP_LABEL,
  OP_LOCAL_METADATA, /* `metadata T %x` as a call argument. Like a debug record, it is no use of %x. */
  OP_PLACEHOLDER,    /* A forward reference, while a function is being read or built. */
#define OPCODE(identifier, ...) OP_##identifier,
#include "ir/opcodes.def"
  OPCODE_COUNT,
} Opcode;

/* Promises that an instruction makes. Dropping any of them is always correct. */
typedef uint16_t Flags;
enum {
  FLAG_NUW = 1 << 0,
  FLAG_NSW = 1 << 1,
  FLAG_EXACT = 1 << 2,
  FLAG_DISJOINT = 1 << 3,
  FLAG_NNEG = 1 << 4,
  FLAG_SAMESIGN = 1 << 5,
  FLAG_INBOUNDS = 1 << 6, /* Always together with FLAG_NUSW. */
  FLAG_NUSW = 1 << 7,
  FLAG_REASSOC = 1 << 8,
  FLAG_NNAN = 1 << 9,
  FLAG_NINF = 1 << 10,
  FLAG_NSZ = 1 << 11,
  FLAG_ARCP = 1 << 12,
  FLAG_CONTRACT = 1 << 13,
  FLAG_AFN = 1 << 14,

  WRAP_FLAGS = FLAG_NUW | FLAG_NSW,
  INBOUNDS_FLAGS = FLAG_INBOUNDS | FLAG_NUSW,
  GEP_FLAGS = INBOUNDS_FLAGS | FLAG_NUW,
  FAST_MATH_FLAGS = FLAG_REASSOC | FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN,
  POISON_FLAGS =
      WRAP_FLAGS | GEP_FLAGS | FLAG_EXACT | FLAG_DISJOINT | FLAG_NNEG | FLAG_SAMESIGN | FLAG_NNAN | FLAG_NINF,
};

typedef struct FlagInfo {
  Flags flag;
  const char *keyword;
} FlagInfo;

enum { FLAG_COUNT = 15 };
/* In printing order. The text says `fast` for all fast-math flags, and omits `nusw` after `inbounds`. */
extern const FlagInfo flag_table[FLAG_COUNT];

typedef enum OpcodeForm : uint8_t {
  FORM_OTHER,
  FORM_UNARY,
  FORM_BINARY,
  FORM_FLOAT_BINARY,
  FORM_CAST,
  FORM_COMPARE,
  FORM_CALL
} OpcodeForm;

enum {
  OPCODE_TERMINATES = 1 << 0,
  OPCODE_PAD = 1 << 1,     /* Begins an exception handler. */
  OPCODE_PURE = 1 << 2,    /* Has no effects and is never undefined. */
  OPCODE_DIVIDES = 1 << 3, /* Pure, but undefined for some divisors. */
  OPCODE_COMMUTES = 1 << 4,
  OPCODE_ASSOCIATES = 1 << 5,
};

typedef struct OpcodeInfo {
  const char *keyword; /* Null for rows that are not instructions. */
  OpcodeForm form;
  uint8_t properties;
  Flags allowed_flags;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_COUNT];

static inline OpcodeForm opcode_form(Opcode op) { return opcode_table[op].form; }
static inline bool opcode_has(Opcode op, unsigned properties) {
  return opcode_table[op].properties & properties;
}

/* Numbered as in bitcode. A float predicate is the set of outcomes for which it is true. */
typedef enum Predicate : uint8_t {
  FCMP_FALSE,
  FCMP_OEQ,
  FCMP_OGT,
  FCMP_OGE,
  FCMP_OLT,
  FCMP_OLE,
  FCMP_ONE,
  FCMP_ORD,
  FCMP_UNO,
  FCMP_UEQ,
  FCMP_UGT,
  FCMP_UGE,
  FCMP_ULT,
  FCMP_ULE,
  FCMP_UNE,
  FCMP_TRUE,
  ICMP_EQ = 32,
  ICMP_NE,
  ICMP_UGT,
  ICMP_UGE,
  ICMP_ULT,
  ICMP_ULE,
  ICMP_SGT,
  ICMP_SGE,
  ICMP_SLT,
  ICMP_SLE,
  PREDICATE_LIMIT,
} Predicate;

enum { OUTCOME_EQUAL = 1, OUTCOME_GREATER = 2, OUTCOME_LESS = 4, OUTCOME_UNORDERED = 8 };

/* Null for the numbers between the two families. */
extern const char *const predicate_keywords[PREDICATE_LIMIT];

static inline bool predicate_is_float(Predicate predicate) { return predicate <= FCMP_TRUE; }
static inline bool predicate_is_signed(Predicate predicate) { return predicate >= ICMP_SGT; }
static inline bool predicate_is_equality(Predicate predicate) {
  return predicate == ICMP_EQ || predicate == ICMP_NE;
}
/* The OUTCOME bits for which a predicate of either family is true. */
unsigned predicate_outcomes(Predicate predicate);
/* The predicate of `family`'s kind and signedness with these outcomes. For integers the set must be
 * neither empty nor full. */
Predicate predicate_with_outcomes(Predicate family, unsigned outcomes);
/* !(a P b) */
Predicate predicate_inverse(Predicate predicate);
/* b P a */
Predicate predicate_swapped(Predicate predicate);

/* These three are numbered as in bitcode. */
typedef enum Ordering : uint8_t {
  ORDERING_NONE,
  ORDERING_UNORDERED,
  ORDERING_MONOTONIC,
  ORDERING_ACQUIRE,
  ORDERING_RELEASE,
  ORDERING_ACQ_REL,
  ORDERING_SEQ_CST,
  ORDERING_COUNT,
} Ordering;

typedef enum AtomicUpdate : uint8_t {
  UPDATE_XCHG,
  UPDATE_ADD,
  UPDATE_SUB,
  UPDATE_AND,
  UPDATE_NAND,
  UPDATE_OR,
  UPDATE_XOR,
  UPDATE_MAX,
  UPDATE_MIN,
  UPDATE_UMAX,
  UPDATE_UMIN,
  UPDATE_FADD,
  UPDATE_FSUB,
  UPDATE_FMAX,
  UPDATE_FMIN,
  UPDATE_UINC_WRAP,
  UPDATE_UDEC_WRAP,
  UPDATE_USUB_COND,
  UPDATE_USUB_SAT,
  UPDATE_FMAXIMUM,
  UPDATE_FMINIMUM,
  UPDATE_FMAXIMUMNUM, /* LLVM 23, like the next. */
  UPDATE_FMINIMUMNUM,
  UPDATE_COUNT,
} AtomicUpdate;

typedef enum TailKind : uint8_t { TAIL_NONE, TAIL_MAY, TAIL_MUST, TAIL_NEVER, TAIL_KIND_COUNT } TailKind;

extern const char *const ordering_keywords[ORDERING_COUNT];
extern const char *const atomic_update_keywords[UPDATE_COUNT];
extern const char *const tail_keywords[TAIL_KIND_COUNT];

typedef enum Intrinsic : uint16_t {
  NOT_INTRINSIC,
  INTRINSIC_UNKNOWN, /* Named llvm.*, but not in the table. */
#define INTRINSIC(identifier, ...) INTRINSIC_##identifier,
#include "ir/intrinsics.def"
  INTRINSIC_COUNT,
} Intrinsic;

/* Fields that the opcode does not use are zero. */
typedef struct Operation {
  Opcode op;
  union {
    Predicate predicate;       /* icmp, fcmp */
    AtomicUpdate update;       /* atomicrmw */
    Ordering failure_ordering; /* cmpxchg */
    TailKind tail;             /* call */
    bool is_cleanup;           /* landingpad */
    bool has_unwind_label;     /* catchswitch */
  };
  Flags flags;
  Intrinsic intrinsic; /* Calls: that of the callee. `instruction_create` fills it in. */
  uint8_t align_log2;  /* alloca and memory accesses */
  Ordering ordering : 4;
  bool is_volatile : 1, is_weak : 1, is_inalloca : 1, is_swifterror : 1;
  Type type; /* Of the result. */
  union {
    Type source_type;  /* getelementptr: what the indices step through. alloca: what it holds. */
    Symbol sync_scope; /* Atomics. None is the whole system. */
    CallShape shape;   /* Calls. */
    IndexPath path;    /* extractvalue, insertvalue */
    Constant constant; /* OP_CONSTANT */
    uint32_t position; /* OP_ARGUMENT */
    Value local;       /* OP_LOCAL_METADATA: read it through `value_survivor`. */
  };
} Operation;

static_assert(sizeof(Operation) == 16, "an Operation has no padding, and travels in two registers");

/* Whether both do the same, if flags are set aside. */
static inline bool operation_equal(Operation a, Operation b) {
  a.flags = b.flags;
  return !memcmp(&a, &b, sizeof a); /* NOLINT(bugprone-suspicious-memory-comparison): no padding */
}
