#include "bitcode/codes.h"

const uint8_t plain_type_codes[TYPE_PPC_FP128 + 1] = {
    [TYPE_VOID] = 2,     [TYPE_LABEL] = 5,     [TYPE_METADATA] = 16, [TYPE_TOKEN] = 22,
    [TYPE_X86_AMX] = 24, [TYPE_HALF] = 10,     [TYPE_BFLOAT] = 23,   [TYPE_FLOAT] = 3,
    [TYPE_DOUBLE] = 4,   [TYPE_X86_FP80] = 13, [TYPE_FP128] = 14,    [TYPE_PPC_FP128] = 15,
};

const uint8_t linkage_codes[LINKAGE_COUNT] = {
    [LINKAGE_EXTERNAL] = 0,    [LINKAGE_PRIVATE] = 9,
    [LINKAGE_INTERNAL] = 3,    [LINKAGE_AVAILABLE_EXTERNALLY] = 12,
    [LINKAGE_LINKONCE] = 18,   [LINKAGE_LINKONCE_ODR] = 19,
    [LINKAGE_WEAK] = 16,       [LINKAGE_WEAK_ODR] = 17,
    [LINKAGE_COMMON] = 8,      [LINKAGE_APPENDING] = 2,
    [LINKAGE_EXTERN_WEAK] = 7,
};

const uint8_t debug_record_codes[RECORD_KIND_COUNT] = {[RECORD_VALUE] = BODY_DEBUG_VALUE,
                                                       [RECORD_DECLARE] = BODY_DEBUG_DECLARE,
                                                       [RECORD_ASSIGN] = BODY_DEBUG_ASSIGN,
                                                       [RECORD_DECLARE_VALUE] = BODY_DEBUG_DECLARE_VALUE,
                                                       [RECORD_LABEL] = BODY_DEBUG_LABEL};

/* Opcodes */

/* clang-format off */
#define INTEGER_OPCODES(X) \
  X(ADD, 0) X(SUB, 1) X(MUL, 2) X(UDIV, 3) X(SDIV, 4) X(UREM, 5) X(SREM, 6) X(SHL, 7) X(LSHR, 8) X(ASHR, 9) \
  X(AND, 10) X(OR, 11) X(XOR, 12)
#define FLOAT_OPCODES(X) X(FADD, 0) X(FSUB, 1) X(FMUL, 2) X(FDIV, 4) X(FREM, 6)
#define CAST_OPCODES(X) \
  X(TRUNC, 0) X(ZEXT, 1) X(SEXT, 2) X(FPTOUI, 3) X(FPTOSI, 4) X(UITOFP, 5) X(SITOFP, 6) X(FPTRUNC, 7) \
  X(FPEXT, 8) X(PTRTOINT, 9) X(INTTOPTR, 10) X(BITCAST, 11) X(ADDRSPACECAST, 12) X(PTRTOADDR, 13)
/* clang-format on */

#define BY_OPCODE(name, code) [OP_##name] = (code),
#define BY_CODE(name, code) [code] = OP_##name,

uint64_t encode_opcode(Opcode op) {
  static const uint8_t codes[OPCODE_COUNT] = {INTEGER_OPCODES(BY_OPCODE) FLOAT_OPCODES(BY_OPCODE)
                                                  CAST_OPCODES(BY_OPCODE)};
  return codes[op];
}

Opcode decode_binary(uint64_t stored, bool is_float) {
  static const Opcode opcodes[2][13] = {{INTEGER_OPCODES(BY_CODE)}, {FLOAT_OPCODES(BY_CODE)}};
  return stored < COUNT_OF(opcodes[0]) ? opcodes[is_float][stored] : OP_ERASED;
}

Opcode decode_cast(uint64_t stored) {
  static const Opcode opcodes[] = {CAST_OPCODES(BY_CODE)};
  return stored < COUNT_OF(opcodes) ? opcodes[stored] : OP_ERASED;
}

/* Flags. A bit means different things for different opcodes, but each opcode allows only one of those. */

static const Flags usual_flag_bits[] = {FLAG_NUW | FLAG_EXACT | FLAG_DISJOINT | FLAG_NNEG | FLAG_SAMESIGN,
                                        FLAG_NSW | FLAG_NNAN,
                                        FLAG_NINF,
                                        FLAG_NSZ,
                                        FLAG_ARCP,
                                        FLAG_CONTRACT,
                                        FLAG_AFN,
                                        FLAG_REASSOC,
                                        0};
static const Flags gep_flag_bits[] = {FLAG_INBOUNDS, FLAG_NUSW, FLAG_NUW, 0};
/* LLVM 23 gives `uitofp` the fast-math flags, one bit higher than usual. */
static const Flags uitofp_flag_bits[] = {FLAG_NNEG, FLAG_NUW,      FLAG_NNAN, FLAG_NINF,    FLAG_NSZ,
                                         FLAG_ARCP, FLAG_CONTRACT, FLAG_AFN,  FLAG_REASSOC, 0};

static const Flags *flag_bits(Opcode op) {
  return op == OP_GEP ? gep_flag_bits : op == OP_UITOFP ? uitofp_flag_bits : usual_flag_bits;
}

uint64_t encode_flags(Opcode op, Flags flags) {
  const Flags *bits = flag_bits(op);
  uint64_t stored = 0;
  for (unsigned bit = 0; flags && bits[bit]; bit++) {
    stored |= (uint64_t)!!(flags & bits[bit]) << bit;
    flags &= (Flags)~bits[bit];
  }
  return stored;
}

Flags decode_flags(Opcode op, uint64_t stored) {
  Flags flags = 0;
  for (const Flags *bits = flag_bits(op); stored && *bits; bits++, stored >>= 1)
    if (stored & 1) flags |= *bits;
  if (flags & FLAG_INBOUNDS) flags |= FLAG_NUSW;
  return flags & opcode_table[op].allowed_flags;
}

/* Floats. An x86_fp80 is stored as its top 64 bits, and then its bottom 16. */

void encode_float_words(Type type, uint64_t words[2]) {
  if (type != TYPE_X86_FP80) return;
  uint64_t low = words[0];
  words[0] = words[1] << 48 | low >> 16;
  words[1] = low & 0xFFFF;
}

void decode_float_words(Type type, uint64_t words[2]) {
  if (type != TYPE_X86_FP80) return;
  uint64_t high = words[0];
  words[0] = high << 16 | (words[1] & 0xFFFF);
  words[1] = high >> 48;
}
