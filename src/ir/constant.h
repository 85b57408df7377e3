/* Constants, interned in one canonical form each, so that equal handles mean equal constants.
 * Nothing here computes: see fold/fold.h. */
#pragma once

#include "ir/operation.h"
#include "ir/type.h"

typedef enum ConstantKind : uint8_t {
  CONSTANT_NONE,
  CONSTANT_INTEGER, /* Words. Byte types use it too. */
  CONSTANT_FLOAT,   /* Words: the bit pattern. */
  CONSTANT_ZERO,    /* null, none or zeroinitializer; never of a scalar integer or float type. */
  CONSTANT_UNDEF,
  CONSTANT_POISON,
  CONSTANT_SPLAT,      /* One operand: a vector whose lanes are equal, and not zero, undef or poison. */
  CONSTANT_AGGREGATE,  /* Operands: any other vector, a struct, or an array that is not DATA. */
  CONSTANT_DATA,       /* Bytes, little-endian: an array of i8, i16, i32, i64, or floats of those sizes. */
  CONSTANT_GLOBAL,     /* The address of `global`. */
  CONSTANT_EXPRESSION, /* Operands, with `op`, `flags`, and for getelementptr `source_type` and `in_range`. */
  CONSTANT_BLOCK_ADDRESS,        /* `global` and `block`. Not interned: see `block_address`. */
  CONSTANT_DSO_LOCAL_EQUIVALENT, /* One operand. */
  CONSTANT_NO_CFI,               /* One operand. */
  CONSTANT_PTRAUTH,              /* Operands, the optional ones included. */
  CONSTANT_INLINE_ASM,           /* See `constant_inline_asm`. */
  CONSTANT_METADATA,             /* `metadata`, as a call argument. */
} ConstantKind;

/* The words, operands or bytes follow the row. */
typedef struct ConstantRow {
  ConstantKind kind;
  Opcode op;
  Flags flags;
  Type type;
  uint32_t count; /* Of words, operands or bytes. */
  Global global;
  Type source_type;
  union {
    Constant in_range; /* The array of both bounds, or none. */
    Block block;       /* None once the block is erased. */
    Metadata metadata;
  };
} ConstantRow;

static inline const ConstantRow *constant_row(const Module *module, Constant constant) {
  return module->constants.rows.items[constant];
}

static inline ConstantKind constant_kind(const Module *module, Constant constant) {
  return constant_row(module, constant)->kind;
}
static inline Type constant_type(const Module *module, Constant constant) {
  return constant_row(module, constant)->type;
}

/* Little-endian, with the bits above the type's width clear. */
static inline const uint64_t *constant_words(const ConstantRow *row) { return (const void *)(row + 1); }
static inline const Constant *constant_operands(const ConstantRow *row) { return (const void *)(row + 1); }
static inline String constant_bytes(const ConstantRow *row) {
  return (String){(const void *)(row + 1), row->count};
}
/* The number of operands that are Constants: 0 for the kinds that hold words or bytes. */
uint32_t constant_operand_count(const ConstantRow *row);

/* The next three make an integer or float from its bits, or for a vector type a splat of one. */

/* Reads as many words as the width needs, and ignores the bits above it. */
Constant constant_from_words(Module *module, Type type, const uint64_t *words);
/* Zero-extended or truncated to the type. */
Constant constant_unsigned(Module *module, Type type, uint64_t bits);
/* Sign-extended or truncated to the type. */
Constant constant_signed(Module *module, Type type, int64_t value);

static inline Constant constant_bool(Module *module, bool truth) {
  return constant_unsigned(module, TYPE_I1, truth);
}

/* Of any type. */
Constant constant_zero(Module *module, Type type);
Constant constant_undef(Module *module, Type type);
Constant constant_poison(Module *module, Type type);
Constant constant_splat(Module *module, Type vector, Constant element);
/* A vector, array or struct from all of its elements. */
Constant constant_aggregate(Module *module, Type type, const Constant *elements);
/* An array whose element type passes `type_packs_as_data`. */
Constant constant_data(Module *module, Type array, String bytes);
bool type_packs_as_data(Type element);

/* Interns a row with `head.count` operands as it stands: for expressions and the rare kinds. */
Constant constant_compose(Module *module, ConstantRow head, const Constant *operands);

/* Whether LLVM 22 has a constant expression with the opcode. */
bool opcode_has_constant_form(Opcode op);
/* A well-typed expression as a reader meets it. Nothing is computed, but what only spells another constant
 * becomes that constant. `in_range` may be none. */
Constant constant_expression(Module *module, Operation operation, Constant in_range, const Constant *operands,
                             uint32_t count);

enum { ASM_SIDE_EFFECTS = 1, ASM_ALIGN_STACK = 2, ASM_INTEL_DIALECT = 4, ASM_MAY_UNWIND = 8 };

/* Stored in the row's `source_type` and `flags`, and two symbols after it. */
typedef struct InlineAsm {
  Type function_type;
  Symbol text, constraints;
  uint16_t options;
} InlineAsm;

Constant constant_inline_asm(Module *module, InlineAsm assembly);
InlineAsm constant_as_inline_asm(const ConstantRow *row);
Constant constant_metadata(Module *module, Metadata metadata);

/* An element of a vector, array or struct; none if it is out of range or hidden in an expression. */
Constant constant_element(Module *module, Constant constant, uint64_t position);
/* A scalar itself, the element of a vector whose lanes are all the same, and otherwise none. */
Constant constant_scalar(Module *module, Constant constant);

/* Whether all bits are zero, which -0.0's are not. */
bool constant_is_zero(const Module *module, Constant constant);
bool constant_is_all_ones(const Module *module, Constant constant);

static inline bool constant_is_undef_or_poison(const Module *module, Constant constant) {
  return constant_kind(module, constant) == CONSTANT_UNDEF ||
         constant_kind(module, constant) == CONSTANT_POISON;
}

/* These read an integer of at most 64 bits, or a splat of one; they fail on anything else. */
bool constant_as_unsigned(const Module *module, Constant constant, uint64_t *value);
bool constant_as_signed(const Module *module, Constant constant, int64_t *value);
