/* Writes constants. */
#include "number/float_text.h"
#include "text/writing.h"

void put_global_name(Writer *writer, Global global) {
  Symbol name = global_row(writer->module, global)->name;
  uint32_t number = name ? 0 : map_get(&writer->global_numbers, global);
  if (name) {
    put_name(writer, '@', name);
  } else if (number) {
    put_char(writer, '@');
    put_number(writer, number - 1);
  } else {
    put_text(writer, "<badref>");
  }
}

void put_flags(Writer *writer, Flags flags) {
  if ((flags & FAST_MATH_FLAGS) == FAST_MATH_FLAGS) {
    put_text(writer, " fast");
    flags &= (Flags)~FAST_MATH_FLAGS;
  }
  if (flags & FLAG_INBOUNDS) flags &= (Flags)~FLAG_NUSW;
  for (const FlagInfo *info = flag_table; flags && info < flag_table + FLAG_COUNT; info++) {
    if (!(flags & info->flag)) continue;
    put_char(writer, ' ');
    put_text(writer, info->keyword);
    flags &= (Flags)~info->flag;
  }
}

static void put_scalar(Writer *writer, Type type, const uint64_t *words) {
  if (type == TYPE_I1) {
    put_text(writer, words[0] ? "true" : "false");
  } else if (type_is_float(type)) {
    FloatSpelling spelling =
        writer->module->producer_version >= 23 ? FLOAT_SPELLING_LLVM_23 : FLOAT_SPELLING_LLVM_22;
    float_print(writer->out, float_from_words((FloatFormat)(type - TYPE_HALF), words), spelling);
  } else {
    integer_print(writer->out, integer_from_words(type_width(writer->module, type), words), AS_SIGNED);
  }
}

void put_typed_constant(Writer *writer, Constant constant) {
  put_type(writer, constant_type(writer->module, constant));
  put_char(writer, ' ');
  spell_constant(writer, constant);
}

static void put_constant_list(Writer *writer, const Constant *constants, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    put_comma(writer, i);
    put_typed_constant(writer, constants[i]);
  }
}

static void put_data(Writer *writer, const ConstantRow *row) {
  Type element = type_row(writer->module, row->type)->element;
  String bytes = constant_bytes(row);
  if (element == TYPE_I8) {
    put_char(writer, 'c');
    put_quoted(writer, bytes);
    return;
  }
  size_t size = type_width(writer->module, element) / 8;
  put_char(writer, '[');
  for (size_t at = 0; at < bytes.length; at += size) {
    uint64_t word = 0;
    for (size_t i = size; i--;) word = word << 8 | (unsigned char)bytes.bytes[at + i];
    put_comma(writer, at);
    put_type(writer, element);
    put_char(writer, ' ');
    put_scalar(writer, element, &word);
  }
  put_char(writer, ']');
}

static void put_aggregate(Writer *writer, const ConstantRow *row) {
  const TypeRow *type = type_row(writer->module, row->type);
  const char *open = type->is_packed ? "<{ " : "{ ", *close = type->is_packed ? " }>" : " }";
  if (type->kind == KIND_ARRAY) open = "[", close = "]";
  if (type->kind == KIND_VECTOR) open = "<", close = ">";
  put_text(writer, open);
  put_constant_list(writer, constant_operands(row), row->count);
  put_text(writer, close);
}

/* LLVM says `splat` only of numbers. A scalable vector of anything else is a shuffle. */
static void put_splat(Writer *writer, const ConstantRow *row) {
  const TypeRow *type = type_row(writer->module, row->type);
  Constant element = constant_operands(row)[0];
  ConstantKind kind = constant_kind(writer->module, element);
  if (kind == CONSTANT_INTEGER || kind == CONSTANT_FLOAT) {
    put_text(writer, "splat (");
    put_typed_constant(writer, element);
    put_char(writer, ')');
  } else if (type->is_scalable) {
    put_text(writer, "shufflevector (");
    put_type(writer, row->type);
    put_text(writer, " insertelement (");
    put_type(writer, row->type);
    put_text(writer, " poison, ");
    put_typed_constant(writer, element);
    put_text(writer, ", i64 0), ");
    put_type(writer, row->type);
    put_text(writer, " poison, <vscale x ");
    put_number(writer, type->length);
    put_text(writer, " x i32> zeroinitializer)");
  } else {
    put_char(writer, '<');
    for (uint64_t lane = 0; lane < type->length; lane++) {
      put_comma(writer, lane);
      put_typed_constant(writer, element);
    }
    put_char(writer, '>');
  }
}

void put_shuffle_mask(Writer *writer, Constant mask) {
  Module *module = writer->module;
  const ConstantRow *row = constant_row(module, mask);
  put_type(writer, row->type);
  if (constant_is_undef_or_poison(module, mask)) {
    put_text(writer, " poison");
  } else if (row->kind == CONSTANT_SPLAT || row->kind == CONSTANT_AGGREGATE) {
    put_text(writer, " <");
    for (uint32_t lane = 0; lane < type_lanes(module, row->type); lane++) {
      Constant element = constant_operands(row)[row->kind == CONSTANT_SPLAT ? 0 : lane];
      put_comma(writer, lane);
      if (constant_is_undef_or_poison(module, element)) put_text(writer, "i32 poison");
      else put_typed_constant(writer, element);
    }
    put_char(writer, '>');
  } else {
    put_char(writer, ' ');
    spell_constant(writer, mask);
  }
}

static void put_expression(Writer *writer, const ConstantRow *row) {
  put_text(writer, opcode_table[row->op].keyword);
  put_flags(writer, row->flags);
  if (row->op == OP_GEP && row->in_range) {
    put_text(writer, " inrange(");
    spell_constant(writer, constant_element(writer->module, row->in_range, 0));
    put_text(writer, ", ");
    spell_constant(writer, constant_element(writer->module, row->in_range, 1));
    put_char(writer, ')');
  }
  put_text(writer, " (");
  if (row->op == OP_GEP) {
    put_type(writer, row->source_type);
    put_text(writer, ", ");
  }
  bool has_mask = row->op == OP_SHUFFLEVECTOR && row->count == 3;
  put_constant_list(writer, constant_operands(row), row->count - has_mask);
  if (has_mask) {
    put_text(writer, ", ");
    put_shuffle_mask(writer, constant_operands(row)[2]);
  }
  if (opcode_form(row->op) == FORM_CAST) {
    put_text(writer, " to ");
    put_type(writer, row->type);
  }
  put_char(writer, ')');
}

static void put_block_address(Writer *writer, Constant constant, const ConstantRow *row) {
  uint32_t place = map_get(&writer->block_addresses, constant);
  if (place) {
    put_text(writer, "blockaddress(");
    put_global_name(writer, row->global);
    put_text(writer, ", ");
    put_spelling(writer, writer->taken_blocks.items[place - 1]);
  } else { /* The block is gone. Its address must still differ from null. */
    put_text(writer, "inttoptr (i32 1 to ");
    put_type(writer, row->type);
  }
  put_char(writer, ')');
}

static void put_signed_pointer(Writer *writer, const ConstantRow *row) {
  enum { REQUIRED_OPERANDS = 2 };
  uint32_t count = row->count;
  while (count > REQUIRED_OPERANDS && constant_is_zero(writer->module, constant_operands(row)[count - 1]))
    count--;
  put_text(writer, "ptrauth (");
  put_constant_list(writer, constant_operands(row), count);
  put_char(writer, ')');
}

static void put_inline_asm(Writer *writer, InlineAsm assembly) {
  put_text(writer, "asm ");
  if (assembly.options & ASM_SIDE_EFFECTS) put_text(writer, "sideeffect ");
  if (assembly.options & ASM_ALIGN_STACK) put_text(writer, "alignstack ");
  if (assembly.options & ASM_INTEL_DIALECT) put_text(writer, "inteldialect ");
  if (assembly.options & ASM_MAY_UNWIND) put_text(writer, "unwind ");
  put_quoted(writer, symbol_text(writer->module, assembly.text));
  put_text(writer, ", ");
  put_quoted(writer, symbol_text(writer->module, assembly.constraints));
}

static const char *zero_keyword(TypeKind kind) {
  return kind == KIND_POINTER ? "null" : kind == KIND_TOKEN ? "none" : "zeroinitializer";
}

void spell_constant(Writer *writer, uint32_t constant) {
  const ConstantRow *row = constant_row(writer->module, (Constant)constant);
  switch (row->kind) {
  case CONSTANT_NONE: put_text(writer, "<null operand!>"); break;
  case CONSTANT_INTEGER:
  case CONSTANT_FLOAT: put_scalar(writer, row->type, constant_words(row)); break;
  case CONSTANT_ZERO: put_text(writer, zero_keyword(type_kind(writer->module, row->type))); break;
  case CONSTANT_UNDEF: put_text(writer, "undef"); break;
  case CONSTANT_POISON: put_text(writer, "poison"); break;
  case CONSTANT_SPLAT: put_splat(writer, row); break;
  case CONSTANT_AGGREGATE: put_aggregate(writer, row); break;
  case CONSTANT_DATA: put_data(writer, row); break;
  case CONSTANT_GLOBAL: put_global_name(writer, row->global); break;
  case CONSTANT_EXPRESSION: put_expression(writer, row); break;
  case CONSTANT_BLOCK_ADDRESS: put_block_address(writer, (Constant)constant, row); break;
  case CONSTANT_DSO_LOCAL_EQUIVALENT:
  case CONSTANT_NO_CFI:
    put_text(writer, row->kind == CONSTANT_NO_CFI ? "no_cfi " : "dso_local_equivalent ");
    spell_constant(writer, constant_operands(row)[0]);
    break;
  case CONSTANT_PTRAUTH: put_signed_pointer(writer, row); break;
  case CONSTANT_INLINE_ASM: put_inline_asm(writer, constant_as_inline_asm(row)); break;
  case CONSTANT_METADATA: put_metadata(writer, row->metadata); break;
  }
}
