/* Computes a whole expression in the type that it is cast to, when its leaves are casts and constants:
 * trunc(zext(a) * zext(b) + 1) is a * b + 1. The cast at the root goes, and no leaf costs more than it did.
 */
#include "simplify/subject.h"

typedef struct Resize {
  Builder *builder;
  Type type;
  uint32_t width;
  bool widens;
  unsigned vanishing_casts;
} Resize;

static bool is_integer_cast(Opcode op) { return op == OP_TRUNC || op == OP_ZEXT || op == OP_SEXT; }

static bool fits(const Resize *resize, Value value, Flags flag) {
  const Function *fn = resize->builder->fn;
  return !resize->widens && has_facts(fn, value) &&
         facts_cast_flags(OP_TRUNC, value_facts(fn, value), resize->width) & flag;
}

/* Whether the low bits of the operation, in the narrower of the two types, come from those of its operands.
 */
static bool keeps_low_bits(const Resize *resize, Value value) {
  const Function *fn = resize->builder->fn;
  Opcode op = opcode_of(fn, value);
  if (op == OP_SELECT ||
      (opcode_form(op) == FORM_BINARY && (op == OP_SUB || opcode_has(op, OPCODE_COMMUTES))))
    return true;
  if (opcode_form(op) != FORM_BINARY) return false;
  Value left = operand(fn, value, 0), right = operand(fn, value, 1);
  if (op == OP_UDIV || op == OP_UREM) return fits(resize, left, FLAG_NUW) && fits(resize, right, FLAG_NUW);
  if (op == OP_SDIV || op == OP_SREM || !has_facts(fn, right) ||
      (resize->widens && !is_constant(fn, right)) ||
      value_facts(fn, right).unsigned_max >= MIN(resize->width, width_of(fn, value)))
    return false;
  return op == OP_SHL || fits(resize, left, op == OP_LSHR ? FLAG_NUW : FLAG_NSW);
}

static bool can_resize(Resize *resize, Value value, unsigned depth) {
  const Function *fn = resize->builder->fn;
  Opcode op = opcode_of(fn, value);
  if (op == OP_CONSTANT) return is_literal(fn, value);
  if (is_integer_cast(op)) {
    bool vanishes = type_of(fn, operand(fn, value, 0)) == resize->type;
    resize->vanishing_casts += vanishes && has_one_use(fn, value);
    return vanishes || (!resize->widens && has_one_use(fn, value));
  }
  if (depth > LIMIT_TREE_DEPTH || !has_one_use(fn, value) || !keeps_low_bits(resize, value)) return false;
  for (uint32_t i = op == OP_SELECT; i < operand_count(fn, value); i++)
    if (!can_resize(resize, operand(fn, value, i), depth + 1)) return false;
  return true;
}

static Value build_resized(const Resize *resize, Value value) {
  Builder *builder = resize->builder;
  Function *fn = builder->fn;
  Opcode op = opcode_of(fn, value);
  if (op == OP_CONSTANT) return build_resize(builder, value, resize->type, false);
  if (is_integer_cast(op)) return build_resize(builder, operand(fn, value, 0), resize->type, op == OP_SEXT);
  SubjectCopy copy;
  copy_subject(fn, value, 0, &copy);
  for (uint32_t i = op == OP_SELECT; i < copy.subject.count; i++)
    copy.operands[i] = build_resized(resize, copy.operands[i]);
  return build(builder, (Operation){.op = op, .type = resize->type}, copy.operands, copy.subject.count);
}

/* Arithmetic does not move from a type that the machine has to an odd one. */
static bool is_welcome_type(const Module *module, Type from, Type to) {
  uint32_t width = type_width(module, to);
  return type_is_vector(module, to) || width == 1 || width == 8 || width == 16 || width == 32 ||
         width_is_native(module, width) || !width_is_native(module, type_width(module, from));
}

Value combine_resize(Builder *builder, Value cast) {
  Function *fn = builder->fn;
  Value source = operand(fn, cast, 0);
  Resize resize = {builder, type_of(fn, cast), width_of(fn, cast), opcode_of(fn, cast) == OP_ZEXT, 0};
  if (is_constant(fn, source) || is_integer_cast(opcode_of(fn, source)) || !can_resize(&resize, source, 0) ||
      !is_welcome_type(fn->module, type_of(fn, source), resize.type))
    return NO_VALUE;
  if (!resize.widens) return build_resized(&resize, source);
  if (!resize.vanishing_casts || is_vector(fn, cast) || width_of(fn, source) > MAX_FACTS_WIDTH)
    return NO_VALUE;
  return build_binary(builder, OP_AND, build_resized(&resize, source),
                      value_unsigned(fn, resize.type, low_bits(width_of(fn, source))), 0);
}
