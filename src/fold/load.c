/* Folds loads from constant data.
 *
 * A load that meets one element exactly gives that element, whatever it is. Any other is put together from
 * bytes, which only numbers have; padding and undefined bytes among them read as zero. */
#include "fold/folder.h"
#include "ir/layout.h"

/* A byte offset into a constant. */
typedef struct Place {
  Constant constant;
  uint64_t offset;
} Place;

/* The distance between the elements of an array or vector; 0 if they do not start on bytes. */
static uint64_t stride_of(Module *module, Type type) {
  const TypeLayout *element = type_layout(module, type_element(module, type, 0));
  if (!type_is_vector(module, type)) return element->size;
  return element->bits % 8 ? 0 : element->bits / 8;
}

static uint64_t element_offset(Module *module, Type type, uint64_t position) {
  return type_kind(module, type) == KIND_STRUCT ? type_layout(module, type)->offsets[position]
                                                : position * stride_of(module, type);
}

static bool has_addressable_elements(Module *module, Type type) {
  if (!type_is_aggregate(module, type) && !type_is_vector(module, type)) return false;
  return type_element_count(module, type) &&
         (type_kind(module, type) == KIND_STRUCT || stride_of(module, type));
}

/* The same place, in the last element that starts at or before it. */
static Place enter_element(Module *module, Place place) {
  Type type = constant_type(module, place.constant);
  uint64_t low = 0, high = type_element_count(module, type);
  if (type_kind(module, type) != KIND_STRUCT) low = MIN(place.offset / stride_of(module, type), high - 1);
  else
    while (high - low > 1) {
      uint64_t middle = (low + high) / 2;
      if (element_offset(module, type, middle) <= place.offset) low = middle;
      else high = middle;
    }
  return (Place){constant_element(module, place.constant, low),
                 place.offset - element_offset(module, type, low)};
}

static bool is_uniform(const Module *module, Constant constant) {
  return constant_kind(module, constant) == CONSTANT_ZERO || constant_is_undef_or_poison(module, constant);
}

/* Whether its bytes are the bytes of one integer in the target's order. */
static bool is_whole_bytes(const Module *module, Type type) {
  if (type == TYPE_PPC_FP128) return !module->layout->is_big_endian;
  return type_is_float(type) || (type_is_integer(module, type) && type_width(module, type) % 8 == 0);
}

/* Of the byte at `offset` in a number of `size` bytes, counted from the least significant. */
static uint64_t byte_significance(const Module *module, uint64_t offset, uint64_t size) {
  return module->layout->is_big_endian ? size - 1 - offset : offset;
}

static bool read_byte(Module *module, Place place, uint64_t *byte) {
  for (uint32_t depth = 0; place.constant && depth < LIMIT_FOLDED_DEPTH; depth++) {
    const ConstantRow *row = constant_row(module, place.constant);
    uint64_t size = type_store_size(module, row->type);
    *byte = 0;
    if (place.offset >= size || is_uniform(module, place.constant)) return true;
    if (row->kind == CONSTANT_INTEGER || row->kind == CONSTANT_FLOAT) {
      uint64_t position = byte_significance(module, place.offset, size);
      *byte = constant_words(row)[position / 8] >> (position % 8 * 8) & 0xFF;
      return is_whole_bytes(module, row->type);
    }
    if (!has_addressable_elements(module, row->type)) break;
    place = enter_element(module, place);
  }
  return false;
}

static Constant cast_to(Module *module, Opcode op, Type type, Constant operand) {
  return operand ? fold_symbolic(module, (Operation){.op = op, .type = type}, &operand, 1) : NO_CONSTANT;
}

static Constant assemble_number(Module *module, Type type, Place place) {
  uint64_t size = type_store_size(module, type), words[LIMIT_FOLDED_LOAD / 8] = {};
  if (!is_whole_bytes(module, type) || size > LIMIT_FOLDED_LOAD) return NO_CONSTANT;
  for (uint64_t i = 0; i < size; i++) {
    uint64_t byte = 0, position = byte_significance(module, i, size);
    if (!read_byte(module, (Place){place.constant, place.offset + i}, &byte)) return NO_CONSTANT;
    words[position / 8] |= byte << (position % 8 * 8);
  }
  return constant_from_words(module, type, words);
}

/* The integer type that has all of a pointer's bits, or none. */
static Type integer_for_pointer(Module *module, Type type) {
  if (!type_is_pointer(module, type) || pointer_rule(module, type)->is_non_integral) return NO_TYPE;
  return type_integer(module, pointer_rule(module, type)->width);
}

/* The innermost part of a constant that holds `size` bytes, stopping at one of `type`. */
static Place narrow_down(Module *module, Place place, Type type, uint64_t size) {
  for (uint32_t depth = 0; depth < LIMIT_FOLDED_DEPTH; depth++) {
    Type outer = constant_type(module, place.constant);
    if (outer == type || is_uniform(module, place.constant) || !has_addressable_elements(module, outer))
      break;
    Place inner = enter_element(module, place);
    if (!inner.constant ||
        inner.offset + size > type_store_size(module, constant_type(module, inner.constant)))
      break;
    place = inner;
  }
  return place;
}

/* The bytes lie within the constant. The budget counts the elements of the result, however nested. */
static Constant load(Module *module, Type type, Place place, uint32_t *budget) {
  place = narrow_down(module, place, type, type_store_size(module, type));
  const ConstantRow *row = constant_row(module, place.constant);
  if (row->type == type) return place.constant;
  if (type == TYPE_X86_AMX || type_kind(module, type) == KIND_TARGET) return NO_CONSTANT;
  if (row->kind == CONSTANT_POISON) return constant_poison(module, type);
  if (row->kind == CONSTANT_UNDEF) return constant_undef(module, type);
  if (row->kind == CONSTANT_ZERO) return constant_zero(module, type);
  if (integer_for_pointer(module, row->type) == type)
    return cast_to(module, OP_PTRTOINT, type, place.constant);
  Type integer = integer_for_pointer(module, type);
  if (integer) return cast_to(module, OP_INTTOPTR, type, assemble_number(module, integer, place));
  if (!has_addressable_elements(module, type)) return assemble_number(module, type, place);

  uint64_t count = type_element_count(module, type);
  if (count > *budget) return NO_CONSTANT;
  *budget -= (uint32_t)count;
  Constant *elements = elements_for(module, type);
  for (uint64_t i = 0; i < count; i++) {
    Place part = {place.constant, place.offset + element_offset(module, type, i)};
    if (!(elements[i] = load(module, type_element(module, type, i), part, budget))) return NO_CONSTANT;
  }
  return constant_aggregate(module, type, elements);
}

Constant fold_load_from(Module *module, Type type, Constant contents, int64_t offset) {
  Type stored = constant_type(module, contents);
  if (stored == type && !offset) return contents;
  if (offset < 0 || !type_has_fixed_size(module, type) || !type_has_fixed_size(module, stored) ||
      (uint64_t)offset + type_store_size(module, type) > type_store_size(module, stored))
    return NO_CONSTANT;
  ArenaMark mark = arena_mark(&module->scratch);
  uint32_t budget = LIMIT_FOLDED_LOAD;
  Constant loaded = load(module, type, (Place){contents, (uint64_t)offset}, &budget);
  arena_release(&module->scratch, mark);
  return loaded;
}

/* What the variable at the base of an address always holds, or none. */
static Constant contents_at(const Module *module, ConstantAddress address) {
  const ConstantRow *row = constant_row(module, address.base);
  if (row->kind != CONSTANT_GLOBAL) return NO_CONSTANT;
  const GlobalRow *global = global_row(module, row->global);
  bool is_fixed = global->kind == GLOBAL_VARIABLE && global->is_constant &&
                  global_has_definitive_initializer(module, global);
  return is_fixed ? global->initializer : NO_CONSTANT;
}

Constant fold_load(Module *module, Type type, Constant address) {
  ConstantAddress start = constant_address(module, address);
  const ConstantRow *base = constant_row(module, start.base);
  if (base->kind == CONSTANT_EXPRESSION && base->op == OP_ADDRSPACECAST) {
    int64_t offset = start.offset;
    start = constant_address(module, constant_operands(base)[0]);
    if (ckd_add(&start.offset, start.offset, offset)) return NO_CONSTANT;
  }
  Constant contents = contents_at(module, start);
  return contents ? fold_load_from(module, type, contents, start.offset) : NO_CONSTANT;
}

bool fold_string(Module *module, Constant address, String *text) {
  ConstantAddress start = constant_address(module, address);
  Constant contents = contents_at(module, start),
           first = contents ? fold_load_from(module, TYPE_I8, contents, start.offset) : NO_CONSTANT;
  if (!first) return false;
  *text = STRING("");
  if (constant_is_zero(module, first)) return true;
  Place place = {contents, (uint64_t)start.offset};
  for (uint32_t depth = 0;
       constant_kind(module, place.constant) == CONSTANT_AGGREGATE && depth < LIMIT_FOLDED_DEPTH; depth++) {
    if (!has_addressable_elements(module, constant_type(module, place.constant))) return false;
    place = enter_element(module, place);
  }
  const ConstantRow *row = constant_row(module, place.constant);
  if (row->kind != CONSTANT_DATA || type_element(module, row->type, 0) != TYPE_I8 ||
      place.offset >= row->count)
    return false;
  String rest = string_skip(constant_bytes(row), place.offset);
  *text = string_split(&rest, '\0');
  return place.offset + text->length < row->count;
}
